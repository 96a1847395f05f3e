//! Scalar replacement: an object that nothing sees but its own loads and stores becomes a register for each cell.
//!
//! After inlining, that is true of most closures, and of the boxes of the variables that they capture.

use gambol_bytecode::{Instr, Reg, Regs, Step, Unit};
use rustc_hash::FxHashMap;

use super::graph::{Graph, copy};
use super::ssa;

/// Keeps single-assignment form, and tells whether an object was replaced.
pub fn replace_objects(graph: &mut Graph, unit: &Unit) -> bool {
    let mut objects = unshared_objects(graph);
    if objects.is_empty() {
        return false;
    }
    for node in graph.blocks.values_mut() {
        let room = Vec::with_capacity(node.steps.len());
        for step in std::mem::replace(&mut node.steps, room) {
            match step.instr {
                Instr::New { dst, class, ref cells } if let Some(variables) = objects.get_mut(&dst) => {
                    *variables = unit.class_cells(class).into_iter().map(|cell| graph.values.add(cell)).collect();
                    node.steps.extend(variables.iter().zip(cells).map(|(&variable, &value)| copy(variable, value)));
                }
                Instr::GetField { dst, object, cell } if let Some(variables) = objects.get(&object) => {
                    node.steps.push(copy(dst, variables[cell as usize]));
                }
                Instr::SetField { object, cell, value } if let Some(variables) = objects.get(&object) => {
                    node.steps.push(copy(variables[cell as usize], value));
                }
                _ => node.steps.push(step),
            }
        }
    }
    ssa::restore(graph);
    true
}

/// The objects that can be replaced, each with room for its registers.
fn unshared_objects(graph: &Graph) -> FxHashMap<Reg, Regs> {
    let made = |instr: &Instr| if let Instr::New { dst, .. } = *instr { Some((dst, Regs::new())) } else { None };
    let mut objects: FxHashMap<_, _> = graph.instructions().filter_map(made).collect();
    for node in graph.blocks.values() {
        if objects.is_empty() {
            break;
        }
        let mut share = |reg| _ = objects.remove(&reg);
        for Step { instr, .. } in &node.steps {
            match *instr {
                Instr::GetField { .. } => {}
                Instr::SetField { value, .. } => share(value),
                _ => instr.for_each_read(&mut share),
            }
        }
        node.final_reads().for_each(share);
    }
    objects
}
