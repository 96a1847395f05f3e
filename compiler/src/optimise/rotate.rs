//! Loop rotation: `while c { body }` becomes `if c { do { body } while c }`.
//!
//! That saves a jump in each pass, and gives the loop a place in front of it that is reached only if the body runs.

use gambol_bytecode::{BlockId, Exit};

use super::graph::{Graph, Node};
use super::ssa;
use super::tidy::append;

/// The most steps that the test of a loop may have, since it is copied.
const TEST_STEPS: usize = 16;

/// Keeps single-assignment form, and tells whether a loop was rotated.
pub fn rotate_loops(graph: &mut Graph) -> bool {
    let shape = graph.shape();
    let doomed = graph.doomed_blocks();
    let ends_loop = |header: BlockId, block: BlockId| {
        let exit = &graph.blocks[block].exit;
        matches!(exit, Exit::Branch { .. }) && exit.targets().any(|to| !doomed[to] && !shape.loop_contains(header, to))
    };
    let is_tested_last = |header: BlockId| {
        let mut ways_back = shape.sources(header).iter().filter(|&&source| source >= header);
        ways_back.all(|&edge| match *shape.sources(edge) {
            [before] => graph.blocks[edge].steps.is_empty() && ends_loop(header, before),
            _ => false,
        })
    };
    let chosen: Vec<_> = (graph.blocks.iter())
        .filter(|&(id, node)| shape.is_header(id) && node.steps.len() <= TEST_STEPS)
        .filter(|&(header, _)| ends_loop(header, header) && !is_tested_last(header))
        .filter_map(|(header, node)| Some((shape.preheader(header)?, Node { loop_site: None, ..node.clone() })))
        .collect();
    if chosen.is_empty() {
        return false;
    }
    chosen.into_iter().for_each(|(preheader, test)| append(&mut graph.blocks[preheader], test));
    ssa::restore(graph);
    true
}
