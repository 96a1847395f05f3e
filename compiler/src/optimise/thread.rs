//! Jump threading: a jump to a test whose outcome it decides goes straight to that outcome.
//!
//! This is what makes `&&`, `||`, `??` and an inlined function that gives an optional cost no more than their tests.

use gambol_bytecode::{BlockId, Exit, Reg};
use smallvec::SmallVec;

use super::effects::Context;
use super::fold::fold;
use super::graph::{Graph, Node};
use super::simplify::chosen_target;
use super::ssa;
use super::tidy::append;

/// The most steps and parameters that a test may have, since each jump that is threaded gets a copy of them.
const COPIED_STEPS: usize = 12;

/// Keeps single-assignment form, and tells whether a jump was threaded.
pub fn thread_jumps(graph: &mut Graph, context: Context) -> bool {
    if graph.blocks.values()[1..].iter().all(|node| node.parameters.is_empty()) {
        return false;
    }
    let (shape, mut threaded) = (graph.shape(), false);
    for test in graph.blocks.ids() {
        let (node, sources) = (&graph.blocks[test], shape.sources(test));
        let is_small = (1..=COPIED_STEPS.saturating_sub(node.steps.len())).contains(&node.parameters.len());
        // A way round the header of a loop would be a second way into that loop.
        let is_header = sources.iter().any(|&source| source >= test);
        if !is_small || is_header || !matches!(node.exit, Exit::Branch { .. } | Exit::Switch { .. }) {
            continue;
        }
        // Even where it is not decided, a bare branch is better off next to the comparison that it tests.
        let is_bare = node.steps.is_empty() && matches!(node.exit, Exit::Branch { .. });
        let is_bare = is_bare && node.parameters.contains(&node.exit.reads()[0]);
        for &source in sources {
            let outcome = outcome(graph, source, test, context);
            if outcome.is_some() || is_bare {
                let original = graph.blocks[test].clone();
                let copy = Node { exit: outcome.map_or(original.exit, Exit::Jump), ..original };
                append(&mut graph.blocks[source], copy);
                threaded = true;
            }
        }
    }
    if threaded {
        ssa::restore(graph);
    }
    threaded
}

/// Where `test` goes when `source` jumps to it, if the arguments decide that.
fn outcome(graph: &mut Graph, source: BlockId, test: BlockId, context: Context) -> Option<BlockId> {
    let node = &graph.blocks[test];
    let mut known: SmallVec<[(Reg, Reg); COPIED_STEPS]> =
        node.parameters.iter().copied().zip(graph.blocks[source].arguments.iter().copied()).collect();
    let resolve = |known: &[(Reg, Reg)], reg: Reg| known.iter().find(|pair| pair.0 == reg).map_or(reg, |pair| pair.1);
    for step in &node.steps {
        let mut instr = step.instr.clone();
        instr.for_each_read_mut(|reg| *reg = resolve(&known, *reg));
        if let Some(value) = fold(&instr, &mut graph.values, context) {
            instr.for_each_write(|result| known.push((result, value)));
        }
    }
    chosen_target(&node.exit, graph.values.word(resolve(&known, node.exit.reads()[0]))?)
}
