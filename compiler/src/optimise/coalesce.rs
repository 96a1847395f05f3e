//! Gives a parameter and its arguments one register wherever their values are never live at once.

use gambol_bytecode::{BlockId, Reg, Table};
use smallvec::SmallVec;

use super::graph::{Graph, filled};
use super::shape::Shape;

/// Where a register is live: the start and end of each stretch, in order. The blocks are numbered through, with a
/// position for the parameters of each, two for each step (it reads, then writes) and one for the exit.
type Ranges = SmallVec<[(u32, u32); 2]>;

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
    let shape = graph.shape();
    copies.sort_by_key(|copy| std::cmp::Reverse(shape.depth(copy.0)));

    let mut ranges = live_ranges(graph, &shape, &copies);
    let mut leaders: Table<Reg, Reg> = graph.values.types.ids().collect();
    for (_, parameter, argument) in copies {
        let mut pair = [parameter, argument].map(|reg| leader(&leaders, reg));
        pair.sort_by_key(|&reg| ranges[reg].len());
        let [smaller, larger] = pair;
        let same_type = graph.values.types[smaller] == graph.values.types[larger];
        if smaller != larger && same_type && !overlap(&ranges[smaller], &ranges[larger]) {
            leaders[smaller] = larger;
            let moved = std::mem::take(&mut ranges[smaller]);
            merge(&mut ranges[larger], &moved);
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
    smaller.iter().any(|&(start, end)| {
        let earlier = &larger[..larger.partition_point(|other| other.0 < end)];
        earlier.last().is_some_and(|other| other.1 > start)
    })
}

/// Works from the back, so that it moves only those of `ranges` that come after one of `more`.
fn merge(ranges: &mut Ranges, more: &Ranges) {
    let mut unmoved = ranges.len();
    ranges.extend_from_slice(more);
    for (others, &range) in more.iter().enumerate().rev() {
        let place = ranges[..unmoved].partition_point(|own| own.0 < range.0);
        ranges.copy_within(place..unmoved, place + others + 1);
        ranges[place + others] = range;
        unmoved = place;
    }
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

/// The ranges of the registers that `copies` name.
fn live_ranges(graph: &Graph, shape: &Shape, copies: &[(BlockId, Reg, Reg)]) -> Table<Reg, Ranges> {
    let mut writes: Table<Reg, Option<Point>> = filled(&graph.values.types, None);
    copies.iter().flat_map(|copy| [copy.1, copy.2]).for_each(|reg| writes[reg] = Some((BlockId::ENTRY, 0)));
    let mut reads: Vec<(Reg, Point)> = Vec::with_capacity(4 * copies.len());
    let mut extents = filled(&graph.blocks, 0..0);
    let mut position = 0;
    for (id, node) in graph.blocks.iter() {
        let mut note = |reg: Reg, is_write: bool, position: u32| match &mut writes[reg] {
            Some(write) if is_write => *write = (id, position),
            Some(_) => reads.push((reg, (id, position))),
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
        extents[id] = start..position;
    }
    reads.sort_unstable_by_key(|read| std::cmp::Reverse(read.0));

    // For each block, the last register that was found to be live on entry, and which of its ranges starts there.
    let mut live_in: Table<BlockId, Option<(Reg, usize)>> = filled(&graph.blocks, None);
    let ranges_of = |(reg, write): (Reg, &Option<Point>)| {
        let Some((home, written_at)) = *write else { return Ranges::new() };
        let mut ranges = Ranges::from_slice(&[(written_at, written_at + 1)]);
        while let Some((_, (block, read_at))) = reads.pop_if(|read| read.0 == reg) {
            let range = match live_in[block] {
                _ if block == home => 0,
                Some((live, range)) if live == reg => range,
                _ => {
                    reads.extend(shape.sources(block).iter().map(|&source| (reg, (source, extents[source].end - 1))));
                    live_in[block] = Some((reg, ranges.len()));
                    ranges.push((extents[block].start, 0));
                    ranges.len() - 1
                }
            };
            ranges[range].1 = ranges[range].1.max(read_at + 1);
        }
        ranges.sort_unstable();
        ranges
    };
    writes.iter().map(ranges_of).collect()
}
