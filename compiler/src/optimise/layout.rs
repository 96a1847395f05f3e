//! Chooses the final order of blocks.

use gambol_bytecode::{BlockId, Exit, Instr};

use super::graph::{Graph, filled};
use super::shape::{Dominators, Loops};

/// Sends every jump to an empty block on to where that leads, and copies a bare `Return` into the blocks before it.
pub fn bypass_empty_blocks(graph: &mut Graph) {
    // Backwards, so that each block that is skipped has already been given its final target.
    for id in graph.blocks.ids().rev() {
        let mut exit = std::mem::replace(&mut graph.blocks[id].exit, Exit::Unreachable);
        for target in exit.targets_mut().filter(|target| **target > id) {
            let node = &graph.blocks[*target];
            *target = node.jump_target().filter(|_| node.steps.is_empty()).unwrap_or(*target);
        }
        let exit = match exit {
            Exit::Branch { then, otherwise, .. } if then == otherwise => Exit::Jump(then),
            other => other,
        };
        let is_skipped = id != BlockId::ENTRY && graph.blocks[id].steps.is_empty();
        graph.blocks[id].exit = match exit {
            Exit::Jump(target) if !is_skipped && is_bare_return(graph, target) => graph.blocks[target].exit.clone(),
            other => other,
        };
        return_without_moving(graph, id);
    }
    graph.sort();
}

fn is_bare_return(graph: &Graph, id: BlockId) -> bool {
    graph.blocks[id].steps.is_empty() && matches!(graph.blocks[id].exit, Exit::Return(_))
}

/// Turns `x = y; return x` into `return y`.
fn return_without_moving(graph: &mut Graph, id: BlockId) {
    let node = &mut graph.blocks[id];
    let Exit::Return(results) = &mut node.exit else { return };
    while let Some(&Instr::Move { dst, src }) = node.steps.last().map(|step| &step.instr) {
        results.iter_mut().filter(|result| **result == dst).for_each(|result| *result = src);
        node.steps.pop();
    }
}

/// Reverse postorder, but with the blocks of each loop together, and the paths to faults last.
pub fn final_order(graph: &Graph) -> Vec<BlockId> {
    let mut order = if graph.has_cycle() { loops_together(graph) } else { graph.blocks.ids().collect() };
    let doomed = graph.doomed_blocks();
    order.sort_by_key(|&block| doomed[block]);
    order
}

fn loops_together(graph: &Graph) -> Vec<BlockId> {
    let loops = Loops::of(&Dominators::of(graph));
    let mut members = filled(&graph.blocks, Vec::new());
    for block in graph.blocks.ids().skip(1) {
        members[if loops.is_header(block) { loops.outer[block] } else { loops.innermost[block] }].push(block);
    }
    let mut order = Vec::with_capacity(graph.blocks.len());
    let mut pending = vec![BlockId::ENTRY];
    while let Some(block) = pending.pop() {
        order.push(block);
        pending.extend(members[block].iter().rev());
    }
    order
}
