//! Removes the steps and parameters whose values nothing needs.

use gambol_bytecode::{BlockId, Instr, Reg, Step, Table};

use super::effects::Context;
use super::graph::{Graph, Values, filled};

/// Where the value of a register comes from.
#[derive(Clone, Copy)]
enum Source {
    /// A constant, or a step that stays in any case.
    Given,
    Parameter(BlockId, u32),
    HarmlessStep(BlockId, u32),
}

/// Cleans a graph in single-assignment form, and tells whether a load was cut down to a check of its index.
pub fn remove_dead_code(graph: &mut Graph, context: Context) -> bool {
    let needed = needed_registers(graph, context);
    for id in graph.blocks.ids() {
        if let Some(target) = graph.blocks[id].jump_target().filter(|_| !graph.blocks[id].arguments.is_empty()) {
            let pairs = graph.blocks[target].parameters.iter().zip(&graph.blocks[id].arguments);
            graph.blocks[id].arguments = pairs.filter(|pair| needed[*pair.0]).map(|pair| *pair.1).collect();
        }
    }
    graph.blocks.values_mut()[1..].iter_mut().for_each(|node| node.parameters.retain(|reg| needed[*reg]));

    let mut made_check = false;
    for node in graph.blocks.values_mut() {
        node.steps.retain_mut(|Step { instr, .. }| {
            let mut is_used = false;
            instr.for_each_write(|reg| is_used |= needed[reg]);
            if let (false, &Instr::GetElement { list, index, .. }) = (is_used, &*instr) {
                *instr = Instr::CheckIndex { list, index };
                made_check = true;
            }
            is_used || !context.behaviour(instr, &graph.values).is_harmless()
        });
        remove_early_checks(&mut node.steps, &graph.values, context);
    }
    made_check
}

fn needed_registers(graph: &Graph, context: Context) -> Table<Reg, bool> {
    let mut sources = filled(&graph.values.types, Source::Given);
    let mut pending = Vec::with_capacity(2 * graph.size());
    for (id, node) in graph.blocks.iter() {
        (0..).zip(&node.parameters).for_each(|(position, &reg)| sources[reg] = Source::Parameter(id, position));
        for (position, Step { instr, .. }) in (0..).zip(&node.steps) {
            if context.behaviour(instr, &graph.values).is_harmless() {
                instr.for_each_write(|reg| sources[reg] = Source::HarmlessStep(id, position));
            } else {
                instr.for_each_read(|reg| pending.push(reg));
            }
        }
        pending.extend(node.exit.reads());
    }

    let shape = graph.shape();
    let mut needed = filled(&sources, false);
    while let Some(reg) = pending.pop() {
        match sources[reg] {
            _ if std::mem::replace(&mut needed[reg], true) => {}
            Source::Given => {}
            Source::Parameter(block, position) => {
                pending.extend(
                    shape.sources(block).iter().map(|&source| graph.blocks[source].arguments[position as usize]),
                );
            }
            Source::HarmlessStep(block, position) => {
                graph.blocks[block].steps[position as usize].instr.for_each_read(|reg| pending.push(reg));
            }
        }
    }
    needed
}

/// Removes each `CheckIndex` whose fault the very next step that matters would report just the same.
fn remove_early_checks(steps: &mut Vec<Step>, values: &Values, context: Context) {
    if !steps.iter().any(|step| matches!(step.instr, Instr::CheckIndex { .. })) {
        return;
    }
    let mut checked_next = None;
    steps.reverse();
    steps.retain(|step| {
        let checked = match step.instr {
            Instr::CheckIndex { list, index } if checked_next == Some((list, index, step.site)) => return false,
            Instr::CheckIndex { list, index }
            | Instr::GetElement { list, index, .. }
            | Instr::SetElement { list, index, .. } => Some((list, index, step.site)),
            _ => checked_next.filter(|_| context.behaviour(&step.instr, values).is_harmless()),
        };
        checked_next = checked;
        true
    });
    steps.reverse();
}
