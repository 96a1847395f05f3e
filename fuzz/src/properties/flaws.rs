//! The verifier refuses a bundle with one known flaw.
//!
//! That a tampered bundle does no harm shows only if the changed code runs, and its result is used. This needs neither.

use std::mem::discriminant;

use gambol::{Bundle, BundleError};
use gambol_bytecode::{
    BlockId, ClassKind, Function, Instr, Literal, Referent, Reg, Scalar, Step, Unit, VectorKind, bundle,
};

use super::bundles::{any_original, step_of_any_kind};
use crate::choices::{Choices, Chooser};

/// Each gives `None`, and leaves the code meaning the same, if it finds nowhere to go.
const FLAWS: &[fn(&mut Unit, &mut Choices) -> Option<()>] = &[
    unwritten_operand,
    operand_of_another_type,
    operand_of_another_type,
    result_of_another_type,
    operand_that_may_be_none,
    free_loop,
    free_recursion,
    missing_method,
];

const STRANGERS: [Scalar; 6] = [
    Scalar::Int,
    Scalar::Float,
    Scalar::Bool,
    Scalar::Entity,
    Scalar::Vector(VectorKind::Vec3),
    Scalar::Nullable(Referent::String),
];

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let mut unit = any_original(choices).clone();
    let flaw = choices.pick(FLAWS);
    let planted = choices.part("flaw", |choices| flaw(&mut unit, choices));
    planted.or_else(|| unwritten_operand(&mut unit, choices)).expect("every program reads a register");
    bundle::encode(&unit)
}

pub fn check(bytes: &[u8]) -> Result<(), String> {
    match Bundle::from_bytes(bytes) {
        Err(BundleError::Invalid(_)) => Ok(()),
        Err(other) => Err(format!("it does not reach the verifier: {other}")),
        Ok(_) => Err("the verifier accepts it".to_owned()),
    }
}

fn reads(instr: &Instr) -> Vec<Reg> {
    let mut reads = Vec::new();
    instr.for_each_read(|reg| reads.push(reg));
    reads
}

fn writes(instr: &Instr) -> Vec<Reg> {
    let mut writes = Vec::new();
    instr.for_each_write(|reg| writes.push(reg));
    writes
}

/// Puts what `copy` makes of a step that `suits` in front of it. The original stays, so nothing else goes wrong.
fn with_flawed_copy(
    unit: &mut Unit,
    choices: &mut Choices,
    suits: fn(&Instr) -> bool,
    copy: impl FnOnce(&mut Function, Instr, &mut Choices) -> Vec<Instr>,
) -> Option<()> {
    let (function, block, at) = step_of_any_kind(unit, choices, suits)?;
    let function = &mut unit.functions[function];
    let original = function.blocks[block].steps[at].instr.clone();
    let copies = copy(function, original, choices).into_iter().map(|instr| Step { instr, site: None });
    function.blocks[block].steps.splice(at..at, copies);
    Some(())
}

/// Makes the operand at `position` a new register, of the type that `retype` gives for the old one.
fn replace_read(
    function: &mut Function,
    instr: &mut Instr,
    position: usize,
    retype: impl FnOnce(Scalar) -> Scalar,
) -> Reg {
    let ty = retype(function.registers[reads(instr)[position]]);
    let (new, mut positions) = (function.registers.push(ty), 0..);
    instr.for_each_read_mut(|reg| *reg = if positions.next() == Some(position) { new } else { *reg });
    new
}

/// A type that no instruction takes in place of `ty`.
fn stranger_to(ty: Scalar, choices: &mut Choices) -> Scalar {
    let strangers = STRANGERS.into_iter().filter(|other| discriminant(other) != discriminant(&ty.zeroable()));
    choices.pick(&strangers.collect::<Vec<_>>())
}

fn unwritten_operand(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    with_flawed_copy(
        unit,
        choices,
        |instr| !reads(instr).is_empty(),
        |function, mut instr, choices| {
            let position = choices.below(reads(&instr).len());
            replace_read(function, &mut instr, position, |ty| ty);
            vec![instr]
        },
    )
}

fn operand_of_another_type(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    with_flawed_copy(
        unit,
        choices,
        |instr| !reads(instr).is_empty(),
        |function, mut instr, choices| {
            let position = choices.below(reads(&instr).len());
            let dst = replace_read(function, &mut instr, position, |ty| stranger_to(ty, choices));
            vec![Instr::Const { dst, value: Literal::Zero }, instr]
        },
    )
}

fn result_of_another_type(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    let suits =
        |instr: &Instr| !writes(instr).is_empty() && !matches!(instr, Instr::Const { value: Literal::Zero, .. });
    with_flawed_copy(unit, choices, suits, |function, mut instr, choices| {
        let old = choices.pick(&writes(&instr));
        let new = function.registers.push(stranger_to(function.registers[old], choices));
        instr.for_each_write_mut(|reg| *reg = if *reg == old { new } else { *reg });
        vec![instr]
    })
}

fn operand_that_may_be_none(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    use Instr::*;
    let follows_its_first_operand = |instr: &Instr| {
        matches!(instr, GetField { .. } | SetField { .. } | CallMethod { .. } | Fault { .. })
            || matches!(instr, Length { .. } | Version { .. } | CheckVersion { .. } | CheckIndex { .. })
            || matches!(instr, GetElement { .. } | SetElement { .. } | Push { .. })
    };
    with_flawed_copy(unit, choices, follows_its_first_operand, |function, mut instr, _| {
        let dst = replace_read(function, &mut instr, 0, Scalar::zeroable);
        vec![Const { dst, value: Literal::Zero }, instr]
    })
}

/// Takes the `Spend` from one of the blocks that `paying` gives for some function.
fn without_a_spend(unit: &mut Unit, choices: &mut Choices, paying: fn(&Function) -> Vec<BlockId>) -> Option<()> {
    let blocks =
        unit.functions.iter().flat_map(|(id, function)| paying(function).into_iter().map(move |block| (id, block)));
    let (function, block) = choices.pick_any(blocks)?;
    unit.functions[function].blocks[block].steps.retain(|step| !matches!(step.instr, Instr::Spend { .. }));
    Some(())
}

fn free_loop(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    without_a_spend(unit, choices, |function| {
        function
            .blocks
            .iter()
            .flat_map(|(id, block)| block.exit.targets().filter(move |&target| target <= id))
            .collect()
    })
}

fn free_recursion(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    without_a_spend(unit, choices, |function| {
        let calls = function.steps().any(|step| matches!(step.instr, Instr::Call { .. } | Instr::CallMethod { .. }));
        calls.then_some(BlockId::ENTRY).into_iter().collect()
    })
}

fn missing_method(unit: &mut Unit, choices: &mut Choices) -> Option<()> {
    let classes = unit.classes.values_mut().iter_mut();
    let class =
        choices.pick_any(classes.filter(|class| class.kind == ClassKind::Concrete && !class.methods.is_empty()))?;
    class.methods.remove(choices.below(class.methods.len()));
    Some(())
}
