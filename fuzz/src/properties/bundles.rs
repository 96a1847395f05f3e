//! A bundle that has been tampered with, behind a valid checksum, is refused, or else runs within its budgets and the
//! same on both back ends.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::OnceLock;

use gambol::internal::{Collector, Internals, Outline, disassemble};
use gambol::{Backend, Bundle, Settings, World};
use gambol_bytecode::{BlockId, Function, FunctionId, Id, Instr, Reg, Table, Type, Types, Unit, bundle};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::scripts::UNEVEN_BUDGETS;
use crate::choices::{Choices, Chooser};
use crate::generate;
use crate::ways::{self, DT, Transcript};

/// How many generated programs serve as originals. Each is compiled once.
const ORIGINALS: usize = 96;

pub fn any_original(choices: &mut Choices) -> &'static Unit {
    static UNITS: [OnceLock<Unit>; ORIGINALS] = [const { OnceLock::new() }; ORIGINALS];
    let number = choices.below(ORIGINALS);
    let compile = || {
        let (source, _) = [generate::core, generate::world][number % 2](&mut Choices::from_seed(number as u64));
        let compiled = ways::compile(&source, !number.is_multiple_of(3)).expect("a generated program compiles");
        bundle::decode(&compiled.to_bytes()).expect("a bundle can be read back")
    };
    UNITS[number].get_or_init(compile)
}

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let (original, most) = (any_original(choices), choices.pick(&[1, 1, 1, 3]));
    let mut unit = original.clone();
    choices.many("mutation", 1..=most, |choices| mutate(&mut unit, choices));
    // Many mutations find nothing to change. The tries are counted, since a shrunk case may choose the same each time.
    for _ in 0..20 {
        if unit != *original {
            break;
        }
        choices.part("mutation", |choices| mutate(&mut unit, choices));
    }
    bundle::encode(&unit)
}

fn mutate(unit: &mut Unit, choices: &mut Choices) {
    match choices.weighted([20, 8, 3, 1, 1, 1, 1, 1, 1].into_iter()) {
        0 => {
            if let Some((function, block, at)) = step_of_any_kind(unit, choices, |_| true) {
                mutate_code(&mut unit.functions[function], block, at, choices);
            }
        }
        1 => scramble_one(unit.classes.values_mut(), choices),
        2 => {
            let mut types: Vec<Type> = unit.types.table().values().to_vec();
            scramble_one(&mut types, choices);
            unit.types = Types::try_from(types).unwrap_or_else(|_| unit.types.clone());
        }
        3 => scramble_one(unit.imports.values_mut(), choices),
        4 => scramble_one(unit.methods.values_mut(), choices),
        5 => scramble_one(unit.globals.values_mut(), choices),
        6 => scramble_one(unit.prefabs.values_mut(), choices),
        7 => scramble_one(unit.sites.values_mut(), choices),
        _ => {
            // Every table that has no case of its own is reached here.
            let functions = std::mem::take(&mut unit.functions);
            let (classes, sites) = (std::mem::take(&mut unit.classes), std::mem::take(&mut unit.sites));
            scramble_one(std::slice::from_mut(unit), choices);
            (unit.functions, unit.classes, unit.sites) = (functions, classes, sites);
        }
    }
}

/// Where one of the steps is that `suits`. A rare instruction is picked as often as a common one.
pub fn step_of_any_kind(
    unit: &Unit,
    choices: &mut Choices,
    suits: fn(&Instr) -> bool,
) -> Option<(FunctionId, BlockId, usize)> {
    let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, function) in unit.functions.iter() {
        for (block_id, block) in function.blocks.iter() {
            for (at, step) in block.steps.iter().enumerate().filter(|(_, step)| suits(&step.instr)) {
                by_kind.entry(step.instr.name()).or_default().push((id, block_id, at));
            }
        }
    }
    let places = choices.pick_any(by_kind.into_values())?;
    choices.pick_any(places)
}

/// Most of these keep the types right, so that they get past the verifier to the back ends.
fn mutate_code(function: &mut Function, block: BlockId, at: usize, choices: &mut Choices) {
    let (registers, block_count) = (function.registers.clone(), function.blocks.len());
    let block = &mut function.blocks[block];
    let other = choices.below(block.steps.len());
    match choices.weighted([8, 3, 3, 2, 2, 6, 4, 1, 3, 1].into_iter()) {
        0 => block.steps[at].instr.for_each_read_mut(|reg| replace(reg, &registers, choices)),
        1 => block.steps[at].instr.for_each_write_mut(|reg| replace(reg, &registers, choices)),
        2 => drop(block.steps.remove(at)),
        3 => block.steps.insert(other.max(at), block.steps[at].clone()),
        4 => block.steps.swap(at, other),
        5 => scramble_one(&mut block.steps[at.min(other)..=at], choices),
        6 => {
            block.exit.targets_mut().filter(|_| choices.one_in(2)).collect::<Vec<_>>().into_iter().for_each(|target| {
                *target = BlockId::from_index(choices.below(block_count));
            })
        }
        7 => block.exit.reads_mut().iter_mut().for_each(|reg| replace(reg, &registers, choices)),
        8 => scramble_one(function.registers.values_mut(), choices),
        _ => {
            let mut signature = [(function.parameter_count, function.results.clone())];
            scramble_one(&mut signature, choices);
            [(function.parameter_count, function.results)] = signature;
        }
    }
}

/// Half the time, puts a nearby register in place of `reg`, and usually one of the same type.
fn replace(reg: &mut Reg, registers: &Table<Reg, gambol_bytecode::Scalar>, choices: &mut Choices) {
    let is_careless = choices.one_in(4);
    let others: Vec<_> =
        registers.ids().filter(|&other| is_careless || registers.get(other) == registers.get(*reg)).collect();
    let near = others.partition_point(|other| other <= reg).saturating_sub(choices.below(5));
    *reg = others.get(near).copied().filter(|_| choices.one_in(2)).unwrap_or(*reg);
}

/// Changes one thing somewhere inside one of `items`. It works on their serialised form, so it reaches whatever the
/// format comes to hold.
fn scramble_one<T: Serialize + DeserializeOwned>(items: &mut [T], choices: &mut Choices) {
    if items.is_empty() {
        return;
    }
    let [target, donor] = [(); 2].map(|()| choices.below(items.len()));
    let [original, donor] = [target, donor].map(|position| serde_json::to_value(&items[position]).unwrap_or_default());
    let (mut places, mut donations) = (Vec::new(), Vec::new());
    pointers(&original, String::new(), &mut places);
    pointers(&donor, String::new(), &mut donations);
    // Many changes give something that is no longer of the right shape.
    let changed = (0..8).find_map(|_| {
        let (mut whole, place) = (original.clone(), choices.pick(&places));
        let donation =
            donor.pointer(&place).filter(|_| choices.one_in(2)).or(donor.pointer(&choices.pick(&donations)))?;
        change(whole.pointer_mut(&place)?, donation, choices);
        (whole != original).then(|| serde_json::from_value(whole).ok())?
    });
    changed.into_iter().for_each(|changed| items[target] = changed);
}

fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| pointers(item, format!("{here}/{at}"), found))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| pointers(field, format!("{here}/{name}"), found))
        }
        _ => {}
    }
    found.push(here);
}

fn change(value: &mut Value, donation: &Value, choices: &mut Choices) {
    match value {
        _ if choices.one_in(3) => *value = donation.clone(),
        _ if choices.one_in(8) => *value = Value::Null,
        Value::Null => *value = choices.below(20).into(),
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) => {
            let (old, small) = (number.as_i64().unwrap_or(0), choices.below(40) as i64);
            *value = choices
                .pick(&[old.wrapping_add(1), old.wrapping_sub(1), small, small, 0, 255, u32::MAX.into(), i64::MIN])
                .into();
        }
        Value::Array(items) if !items.is_empty() => {
            let [a, b] = [(); 2].map(|()| choices.below(items.len()));
            match choices.below(3) {
                0 => drop(items.remove(a)),
                1 => items.insert(a, items[b].clone()),
                _ => items.swap(a, b),
            }
        }
        Value::Object(fields)
            if fields.len() == 1
                && let Some(inner) = fields.values().next() =>
        {
            let variant =
                choices.pick(&["Ref", "Nullable", "List", "Set", "Optional", "Object", "Collection", "Int", "String"]);
            *value = serde_json::json!({ variant: inner });
        }
        _ => *value = donation.clone(),
    }
}

pub fn check(bytes: &[u8]) -> Result<(), String> {
    let Ok(bundle) = Bundle::from_bytes(bytes) else { return Ok(()) };
    black_box((disassemble(&bundle), Outline::of(&bundle)));
    let mut settings = Settings::default();
    (settings.fuel, settings.max_memory, settings.check_invariants) = (Some(2_000), 4 << 20, true);
    settings.collector =
        [Collector::AtEveryAllocation, Collector::Interleaved][bytes.iter().fold(0, |a, b| a ^ b) as usize % 2];
    let [Ok(interpreter), Ok(jit)] =
        [Backend::Interpreter, Backend::Jit].map(|backend| ways::link(&bundle, backend, &settings))
    else {
        return Ok(());
    };
    let [interpreted, compiled] =
        [interpreter, jit].map(|program| Transcript::playing(&program, &settings, put_to_work));
    compiled.agrees_with(&interpreted, UNEVEN_BUDGETS).map_err(|difference| format!("jit: {difference}"))
}

/// Does all that a game does with a world. Saves and listings read tables that running does not.
fn put_to_work(world: &mut World) {
    world.step(DT);
    let snapshot = world.snapshot();
    world.step(DT);
    world.restore(&snapshot).expect("the snapshot is of this world");
    (0..3).for_each(|_| world.step(DT));
    world.draw();
    world.collect_garbage();
    black_box((world.describe_entities(), world.describe_tasks(), world.hash()));
    if world.save().is_ok_and(|save| world.load(&save).is_ok()) {
        (0..2).for_each(|_| world.step(DT));
    }
}

#[cfg(test)]
mod tests {
    use gambol_bytecode::Literal;

    use super::*;

    #[test]
    fn a_task_that_pauses_without_a_wait_faults() {
        let compiled = ways::compile("task main() { wait(1); print(1) }", true).unwrap();
        let mut unit = bundle::decode(&compiled.to_bytes()).unwrap();
        let blocks = unit.functions.values_mut().iter_mut().flat_map(|function| function.blocks.values_mut());
        for step in blocks.flat_map(|block| &mut block.steps) {
            if let Instr::CallImport { results, import, .. } = &step.instr
                && unit.imports[*import].name.starts_with("wait")
            {
                step.instr = Instr::Const { dst: results[0], value: Literal::Bool(true) };
            }
        }
        let (forged, settings) = (Bundle::from_bytes(&bundle::encode(&unit)).unwrap(), Settings::default());
        let run = Transcript::of(&ways::link(&forged, Backend::Auto, &settings).unwrap(), &settings, Some(1));
        assert_eq!(run.faults()[0].message, "this task has paused without waiting for exactly one thing");
    }
}
