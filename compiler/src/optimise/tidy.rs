//! Removes blocks that do nothing, and joins those that always run together.

use gambol_bytecode::{BlockId, Exit, Reg, Regs, Table};

use super::graph::{Graph, Node, copy, filled};

/// The most arguments for which a jump is sent past an empty block, since each jump gets a copy of them.
const FORWARDED_ARGUMENTS: usize = 16;

/// Tidies a graph in single-assignment form, and tells whether that left a copy or an unused condition behind.
pub fn tidy(graph: &mut Graph) -> bool {
    if graph.blocks.len() == 1 {
        return false;
    }
    let mut ways_in = filled(&graph.blocks, 0u32);
    let mut is_header = filled(&graph.blocks, false);
    for (id, node) in graph.blocks.iter() {
        for target in node.exit.targets() {
            ways_in[target] += 1;
            is_header[target] |= target <= id;
        }
    }
    let (mut left_work, mut changed) = (false, false);
    for id in graph.blocks.ids() {
        while let Some(target) = graph.blocks[id].jump_target().filter(|&target| ways_in[target] == 1) {
            left_work |= !graph.blocks[target].parameters.is_empty();
            changed = true;
            let next = graph.remove(target);
            append(&mut graph.blocks[id], next);
        }
    }
    // Backwards, so that each block that is skipped has already been given its final target.
    graph.blocks.ids().rev().for_each(|id| changed |= skip_empty_join(graph, id, &is_header));
    for id in graph.blocks.ids().rev() {
        left_work |= remove_idle_branch(graph, id);
    }
    if changed || left_work {
        graph.sort();
    }
    left_work
}

/// Makes `node` go on with the contents of `next`, to which it jumped. No argument may be a parameter of `next`.
pub fn append(node: &mut Node, next: Node) {
    node.steps.extend(next.parameters.iter().zip(&node.arguments).map(|(&parameter, &given)| copy(parameter, given)));
    node.steps.extend(next.steps);
    node.loop_site = node.loop_site.or(next.loop_site);
    (node.exit, node.arguments) = (next.exit, next.arguments);
}

/// Sends a jump past a block that only passes values on to another join. That before a loop stays, to hoist code into.
fn skip_empty_join(graph: &mut Graph, id: BlockId, is_header: &Table<BlockId, bool>) -> bool {
    let Some(middle) = graph.blocks[id].jump_target().filter(|&middle| !is_header[middle]) else { return false };
    let (node, middle) = (&graph.blocks[id], &graph.blocks[middle]);
    let Some(target) = middle.jump_target().filter(|&target| !is_header[target]) else { return false };
    let is_skipped =
        middle.steps.is_empty() && middle.arguments.len().max(middle.parameters.len()) <= FORWARDED_ARGUMENTS;
    if is_skipped {
        let passed =
            |reg: &Reg| middle.parameters.iter().position(|own| own == reg).map_or(*reg, |at| node.arguments[at]);
        let arguments: Regs = middle.arguments.iter().map(passed).collect();
        (graph.blocks[id].exit, graph.blocks[id].arguments) = (Exit::Jump(target), arguments);
    }
    is_skipped
}

/// Replaces a branch whose sides do nothing and then make the same jump.
fn remove_idle_branch(graph: &mut Graph, id: BlockId) -> bool {
    let Exit::Branch { then, otherwise, .. } = graph.blocks[id].exit else { return false };
    let (one, other) = (&graph.blocks[then], &graph.blocks[otherwise]);
    let same_jump = one.jump_target().is_some() && one.exit == other.exit && one.arguments == other.arguments;
    let is_idle = same_jump && one.steps.is_empty() && other.steps.is_empty();
    if is_idle {
        let side = graph.remove(then);
        append(&mut graph.blocks[id], side);
    }
    is_idle
}
