//! Inserts the `Spend` instructions.
//!
//! A function pays on entry for its longest path outside loops, and a loop pays for its longest pass at the start of
//! each. One unit of fuel is about one instruction.

use gambol_bytecode::{BlockId, Instr, SiteId, Step, Table};

use super::graph::{Graph, filled};
use super::shape::Shape;

/// The most work that goes without a `Spend` of its own, as in a short function that calls nothing.
pub const FREE_WORK: u32 = 64;

/// Makes every cycle spend fuel, given that the blocks will be put in `order`.
pub fn insert_spends(graph: &mut Graph, order: &[BlockId]) {
    let marks: Vec<_> = graph.blocks.ids().filter_map(|id| Some((id, graph.blocks[id].loop_site.take()?))).collect();
    let calls = graph.instructions().any(|instr| matches!(instr, Instr::Call { .. } | Instr::CallMethod { .. }));
    if !calls && !graph.has_cycle() && graph.size() <= FREE_WORK as usize {
        return;
    }
    let shape = graph.shape();
    let work = longest_passes(graph, &shape);
    let mut spends = filled(&graph.blocks, false);
    spends[BlockId::ENTRY] = calls || work[BlockId::ENTRY] > FREE_WORK;
    let mut placed = filled(&graph.blocks, false);
    for &block in order {
        placed[block] = true;
        graph.blocks[block].exit.targets().for_each(|target| spends[target] |= placed[target]);
    }
    let sites = nearest_sites(graph, order);
    let mut loop_sites = filled(&graph.blocks, None);
    for (block, site) in marks.into_iter().filter(|&(block, _)| shape.depth(block) > 0) {
        loop_sites[shape.innermost(block)].get_or_insert(site);
    }
    for &block in order.iter().filter(|&&block| spends[block]) {
        let own_loop = shape.innermost(block);
        let (instr, site) = (Instr::Spend { amount: work[own_loop] }, loop_sites[own_loop].or(sites[block]));
        graph.blocks[block].steps.insert(0, Step { instr, site });
    }
}

/// For each loop, the steps and exits on the longest way through it, without those of inner loops.
fn longest_passes(graph: &Graph, shape: &Shape) -> Table<BlockId, u32> {
    let mut longest = filled(&graph.blocks, 0);
    // The work done in a block's loop on reaching it. For a header, that done in the loop around its own.
    let mut before = filled(&graph.blocks, 0);
    for (block, node) in graph.blocks.iter() {
        let own_loop = shape.innermost(block);
        let after = node.steps.len() as u32 + 1 + if own_loop == block { 0 } else { before[block] };
        longest[own_loop] = longest[own_loop].max(after);
        for target in node.exit.targets().filter(|&target| target > block) {
            let outermost_left =
                shape.loops_around(block).take_while(|&header| !shape.loop_contains(header, target)).last();
            before[target] = before[target].max(outermost_left.map_or(after, |header| before[header]));
        }
    }
    longest
}

/// For each block, the first site in it or after it, or failing that the last one of the function.
fn nearest_sites(graph: &Graph, order: &[BlockId]) -> Table<BlockId, Option<SiteId>> {
    let sites_in = |block: BlockId| graph.blocks[block].steps.iter().filter_map(|step| step.site);
    let mut nearest = order.iter().rev().find_map(|&block| sites_in(block).next_back());
    let mut sites = filled(&graph.blocks, None);
    for &block in order.iter().rev() {
        nearest = sites_in(block).next().or(nearest);
        sites[block] = nearest;
    }
    sites
}
