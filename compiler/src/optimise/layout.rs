//! Chooses the final order of blocks.

use gambol_bytecode::{BlockId, Exit, Instr};

use super::fuel::FREE_WORK;
use super::graph::{Graph, filled};
use super::shape::Shape;

/// Sends every jump to an empty block on to where that leads, and copies a bare `Return` into the blocks before it.
pub fn bypass_empty_blocks(graph: &mut Graph) {
    // Backwards, so that each block that is skipped has already been given its final target.
    for id in graph.blocks.ids().rev() {
        let mut exit = std::mem::replace(&mut graph.blocks[id].exit, Exit::Unreachable);
        for target in exit.targets_mut().filter(|target| **target > id) {
            let node = &graph.blocks[*target];
            *target =
                node.jump_target().filter(|_| node.steps.is_empty() && node.loop_site.is_none()).unwrap_or(*target);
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
    let shape = graph.shape();
    let mut members = filled(&graph.blocks, Vec::new());
    for block in graph.blocks.ids().skip(1) {
        members[if shape.is_header(block) { shape.outer(block) } else { shape.innermost(block) }].push(block);
    }
    let mut order = Vec::with_capacity(graph.blocks.len());
    let mut pending = vec![BlockId::ENTRY];
    while let Some(block) = pending.pop() {
        // The `Spend` goes to the front too, where the first pass misses it, so only a short loop is turned round.
        let steps: usize = members[block].iter().chain([&block]).map(|&id| graph.blocks[id].steps.len()).sum();
        if steps <= FREE_WORK as usize {
            order.extend(members[block].pop_if(|&mut last| is_better_first(graph, &shape, last)));
        }
        order.push(block);
        pending.extend(members[block].iter().rev());
    }
    order
}

/// Whether `last` stands between the test at the bottom of a loop and the only jump back. Placed in front of
/// the loop, it takes the branch from the test and falls into the header, which saves that jump.
fn is_better_first(graph: &Graph, shape: &Shape, last: BlockId) -> bool {
    let header = shape.innermost(last);
    let leaves_loop = |&test: &BlockId| graph.blocks[test].exit.targets().any(|to| !shape.loop_contains(header, to));
    graph.blocks[last].jump_target() == Some(header)
        && header != last
        && shape.sources(header).iter().filter(|&&source| source >= header).eq([&last])
        && shape.sources(last).iter().all(leaves_loop)
}
