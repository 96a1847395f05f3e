//! Checks the body of each function: its graph, its spending of fuel, and that no register is read unwritten.

use super::instructions::{Layouts, Operands};
use super::{Checked, VerifyError, check_all_assignable, check_assignable, look_up};
use crate::flow::Liveness;
use crate::*;

pub(super) fn check(unit: &Unit) -> Result<(), VerifyError> {
    let layouts = Layouts::of(unit);
    unit.functions.values().iter().try_for_each(|function| check_function(unit, &layouts, function))
}

fn check_function(unit: &Unit, layouts: &Layouts, function: &Function) -> Result<(), VerifyError> {
    let at = |within: String, problem| VerifyError { place: format!("function `{}`{within}", function.name), problem };
    check_size(function).map_err(|problem| at(String::new(), problem))?;
    let operands = Operands { unit, layouts, function };
    for (id, block) in function.blocks.iter() {
        for (position, step) in block.steps.iter().enumerate() {
            check_step(&operands, step)
                .map_err(|problem| at(format!(", {id:?}, step {position} ({})", step.instr.name()), problem))?;
        }
        check_exit(unit, function, id).map_err(|problem| at(format!(", the exit of {id:?}"), problem))?;
    }
    check_flow(function).map_err(|problem| at(String::new(), problem))
}

fn check_size(function: &Function) -> Checked {
    require!(!function.blocks.is_empty(), "it has no blocks");
    let steps: usize = function.blocks.values().iter().map(|block| block.steps.len()).sum();
    require!(steps <= limits::FUNCTION_STEPS, "it has more than {} instructions", limits::FUNCTION_STEPS);
    Ok(())
}

fn check_step(operands: &Operands, step: &Step) -> Checked {
    if let Some(site) = step.site {
        look_up(&operands.unit.sites, site)?;
    }
    let mut highest = None;
    step.instr.for_each_read(|reg| highest = highest.max(Some(reg)));
    step.instr.for_each_write(|reg| highest = highest.max(Some(reg)));
    if let Some(reg) = highest {
        look_up(&operands.function.registers, reg)?;
    }
    operands.check(&step.instr)
}

fn check_exit(unit: &Unit, function: &Function, id: BlockId) -> Checked {
    let exit = &function.blocks[id].exit;
    exit.reads().iter().try_for_each(|&reg| look_up(&function.registers, reg).map(drop))?;
    for target in exit.targets() {
        let block = look_up(&function.blocks, target)?;
        require!(target != BlockId::ENTRY, "it leads to the entry");
        require!(target > id || spends_first(block), "it leads back to {target:?}, which does not start with `Spend`");
    }
    match exit {
        Exit::Branch { condition, .. } => check_assignable(unit, function.registers[*condition], Scalar::Bool),
        Exit::Switch { value, .. } => check_assignable(unit, function.registers[*value], Scalar::Int),
        Exit::Return(values) => {
            let given = values.iter().map(|&reg| function.registers[reg]);
            check_all_assignable(unit, "results", given, function.results.iter().copied())
        }
        Exit::Jump(_) | Exit::Unreachable => Ok(()),
    }
}

fn spends_first(block: &Block) -> bool {
    block.steps.first().is_some_and(|step| matches!(step.instr, Instr::Spend { .. }))
}

fn check_flow(function: &Function) -> Checked {
    let calls = function.steps().any(|step| matches!(step.instr, Instr::Call { .. } | Instr::CallMethod { .. }));
    require!(!calls || spends_first(&function.blocks[BlockId::ENTRY]), "it calls, but does not start with `Spend`");
    let liveness = Liveness::of(function).ok_or("it keeps too many registers live across too many blocks")?;
    match liveness.live_in(BlockId::ENTRY).iter().find(|reg| reg.0 >= function.parameter_count) {
        Some(reg) => Err(format!("{reg:?} may be read before it is written")),
        None => Ok(()),
    }
}
