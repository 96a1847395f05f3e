//! Gives a parameter and its arguments one register wherever their values are never live at once.

use std::collections::BTreeMap;

use gambol_bytecode::{BlockId, Reg, Table};
use rustc_hash::FxHashMap;

use super::graph::{Graph, filled};
use super::shape::{Dominators, Loops};

/// Where a register is live: the start of each stretch, with its end. The blocks are numbered through, with a position
/// for the parameters of each, two for each step (it reads, then writes) and one for the exit.
type Ranges = BTreeMap<u32, u32>;

/// Works on a graph in single-assignment form, and ends that form.
pub fn coalesce(graph: &mut Graph) {
    let mut copies: Vec<(BlockId, Reg, Reg)> = Vec::new();
    for (id, node) in graph.blocks.iter() {
        let parameters = node.jump_target().map_or(&[][..], |target| &graph.blocks[target].parameters);
        let pairs = parameters.iter().zip(&node.arguments).filter(|pair| graph.values.literal(*pair.1).is_none());
        copies.extend(pairs.map(|(&parameter, &argument)| (id, parameter, argument)));
    }
    if copies.is_empty() {
        return;
    }
    widen_arguments(graph, &copies);
    let dominators = Dominators::of(graph);
    let depths = Loops::of(&dominators).depth;
    copies.sort_by_key(|copy| std::cmp::Reverse(depths[copy.0]));

    let mut ranges = live_ranges(graph, &dominators, &copies);
    let mut leaders: Table<Reg, Reg> = graph.values.types.ids().collect();
    for (_, parameter, argument) in copies {
        let mut pair = [parameter, argument].map(|reg| leader(&leaders, reg));
        pair.sort_by_key(|reg| ranges[reg].len());
        let [smaller, larger] = pair;
        let same_type = graph.values.types[smaller] == graph.values.types[larger];
        if smaller != larger && same_type && !overlap(&ranges[&smaller], &ranges[&larger]) {
            leaders[smaller] = larger;
            let moved = ranges.remove(&smaller).unwrap_or_default();
            ranges.entry(larger).or_default().extend(moved);
        }
    }
    graph.blocks.values_mut().iter_mut().for_each(|node| node.rename(|reg| leader(&leaders, reg)));
}

fn leader(leaders: &Table<Reg, Reg>, mut reg: Reg) -> Reg {
    while leaders[reg] != reg {
        reg = leaders[reg];
    }
    reg
}

fn overlap(smaller: &Ranges, larger: &Ranges) -> bool {
    smaller
        .iter()
        .any(|(&start, &end)| larger.range(..end).next_back().is_some_and(|(_, &other_end)| other_end > start))
}

/// Gives an argument that nothing else reads the type of its parameter, so that the two can share a register.
fn widen_arguments(graph: &mut Graph, copies: &[(BlockId, Reg, Reg)]) {
    let mut reads = filled(&graph.values.types, 0u32);
    graph.blocks.values().iter().for_each(|node| node.for_each_read(|reg| reads[reg] += 1));
    // The signature of the function stays as it is.
    graph.blocks[BlockId::ENTRY].parameters.iter().for_each(|&reg| reads[reg] += 1);
    for &(_, parameter, argument) in copies.iter().rev().filter(|copy| reads[copy.2] == 1) {
        graph.values.types[argument] = graph.values.types[parameter];
    }
}

/// A block and a position in it.
type Point = (BlockId, u32);

#[derive(Default)]
struct Uses {
    write: Option<Point>,
    reads: Vec<Point>,
}

fn live_ranges(graph: &Graph, dominators: &Dominators, copies: &[(BlockId, Reg, Reg)]) -> FxHashMap<Reg, Ranges> {
    let mut uses: FxHashMap<Reg, Uses> =
        copies.iter().flat_map(|copy| [copy.1, copy.2]).map(|reg| (reg, Uses::default())).collect();
    let mut extents = Table::<BlockId, _>::default();
    let mut position = 0;
    for (id, node) in graph.blocks.iter() {
        let mut note = |reg: Reg, is_write: bool, position: u32| match uses.get_mut(&reg) {
            Some(uses) if is_write => uses.write = Some((id, position)),
            Some(uses) => uses.reads.push((id, position)),
            None => {}
        };
        let start = position;
        node.parameters.iter().for_each(|&reg| note(reg, true, start));
        for step in &node.steps {
            step.instr.for_each_read(|reg| note(reg, false, position + 1));
            step.instr.for_each_write(|reg| note(reg, true, position + 2));
            position += 2;
        }
        node.final_reads().for_each(|reg| note(reg, false, position + 1));
        position += 2;
        extents.push(start..position);
    }

    let mut last_live_in = filled(&graph.blocks, None);
    let ranges_of = |(reg, Uses { write, mut reads })| {
        let (home, written_at) = write.unwrap_or((BlockId::ENTRY, 0));
        let mut ranges = Ranges::from([(written_at, written_at + 1)]);
        while let Some((block, read_at)) = reads.pop() {
            let end = ranges.entry(if block == home { written_at } else { extents[block].start }).or_default();
            *end = (*end).max(read_at + 1);
            if block != home && last_live_in[block].replace(reg) != Some(reg) {
                reads.extend(dominators.predecessors[block].iter().map(|&source| (source, extents[source].end - 1)));
            }
        }
        (reg, ranges)
    };
    uses.into_iter().map(ranges_of).collect()
}
