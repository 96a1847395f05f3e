//! Gives each register a place in the frame.
//!
//! Time is counted in operands, through the blocks in order. Two registers that a move joins share a slot if they are
//! never live together, so that the move can go; then one scan through time reuses the slots of those that have ended.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use gambol_bytecode::{BlockId, Id, Reg, Scalar, Table};
use smallvec::SmallVec;

use super::Blocks;
use super::node::Operand;
use super::select::Selected;

/// Registers that are live in more separate spans than this are not joined, which bounds the work for each move.
const MOST_SPANS_JOINED: usize = 128;

/// The times at which a register is live, the latest first.
type Spans = SmallVec<[Range<usize>; 2]>;

pub(super) struct Slots {
    /// The first word of each register.
    pub of: Table<Reg, u32>,
    /// The words that they take together.
    pub words: u32,
    /// The slot of each reference, with each run of safepoints at which it is live.
    pub roots: Vec<(u32, Range<u32>)>,
}

impl Slots {
    /// `live_out` gives the registers that are live when a block ends.
    pub fn assign<Live: Iterator<Item = Reg>>(
        parameter_count: u32,
        registers: &Table<Reg, Scalar>,
        blocks: &Blocks,
        live_out: impl Fn(BlockId) -> Live,
    ) -> Self {
        let (mut spans, safepoints) = find_spans(registers.len(), blocks, live_out);
        (0..parameter_count).for_each(|parameter| extend_back(&mut spans[Reg(parameter)], 0..1));
        let first_safepoint_from = |time| safepoints.partition_point(|&safepoint| safepoint < time) as u32;
        let references = spans.iter().filter(|&(reg, _)| registers[reg].referent().is_some());
        let roots: Vec<_> = references
            .flat_map(|(reg, spans)| spans.iter().map(move |span| (reg, span)))
            .map(|(reg, span)| (reg, first_safepoint_from(span.start)..first_safepoint_from(span.end)))
            .filter(|(_, run)| !run.is_empty())
            .collect();

        let mut groups = Groups { leaders: registers.ids().collect(), spans };
        for (src, dst) in blocks.values().iter().flatten().filter_map(Selected::as_move) {
            groups.try_join(src, dst);
        }
        let (of, words) = groups.place(registers);
        Self { roots: roots.into_iter().map(|(reg, run)| (of[reg], run)).collect(), of, words }
    }
}

/// Gives the spans of each register, and the time of each safepoint.
fn find_spans<Live: Iterator<Item = Reg>>(
    register_count: usize,
    blocks: &Blocks,
    live_out: impl Fn(BlockId) -> Live,
) -> (Table<Reg, Spans>, Vec<usize>) {
    let mut spans: Table<Reg, Spans> = vec![Spans::new(); register_count].into();
    let mut safepoints = Vec::new();
    let operands_of = |id| blocks[id].iter().flat_map(|instruction| &instruction.operands);
    // Time 0 is when the arguments arrive, and each block starts with a moment of its own.
    let mut time = 1 + blocks.ids().map(|id| 1 + operands_of(id).count()).sum::<usize>();
    for id in blocks.ids().rev() {
        // Until its write is found, a register is taken to be live from the start of the block.
        let start = time - 1 - operands_of(id).count();
        live_out(id).for_each(|reg| extend_back(&mut spans[reg], start..time));
        for &operand in operands_of(id).rev() {
            time -= 1;
            match operand {
                Operand::Read(reg, _) => extend_back(&mut spans[reg], start..time + 1),
                Operand::Write(reg, _) => match spans[reg].last_mut() {
                    Some(span) if span.start == start => span.start = time,
                    _ => extend_back(&mut spans[reg], time..time + 1),
                },
                Operand::Safepoint(_) => safepoints.push(time),
                _ => {}
            }
        }
        time = start;
    }
    safepoints.reverse();
    (spans, safepoints)
}

/// Adds a span that starts no later than any of the others.
fn extend_back(spans: &mut Spans, earlier: Range<usize>) {
    match spans.last_mut() {
        Some(span) if span.start <= earlier.end => span.start = earlier.start,
        _ => spans.push(earlier),
    }
}

/// Registers that share a slot. The leader of each group is its lowest register, and has the spans of all.
struct Groups {
    leaders: Table<Reg, Reg>,
    spans: Table<Reg, Spans>,
}

impl Groups {
    fn leader(&mut self, mut reg: Reg) -> Reg {
        while self.leaders[reg] != reg {
            self.leaders[reg] = self.leaders[self.leaders[reg]];
            reg = self.leaders[reg];
        }
        reg
    }

    fn try_join(&mut self, a: Reg, b: Reg) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a == b || self.spans[a].len() + self.spans[b].len() > MOST_SPANS_JOINED {
            return;
        }
        let mut both: Vec<_> = self.spans[a].iter().chain(&self.spans[b]).cloned().collect();
        both.sort_by_key(|span| Reverse(span.start));
        if both.is_sorted_by(|later, earlier| earlier.end <= later.start) {
            let (leader, follower) = (a.min(b), a.max(b));
            self.leaders[follower] = leader;
            self.spans[follower].clear();
            self.spans[leader].clear();
            both.into_iter().for_each(|span| extend_back(&mut self.spans[leader], span));
        }
    }

    /// Gives the first word of each register, and the words of all. Parameters start first, so they come out in order.
    fn place(mut self, registers: &Table<Reg, Scalar>) -> (Table<Reg, u32>, u32) {
        let extent = |(reg, spans): (Reg, &Spans)| Some((spans.last()?.start, reg, spans.first()?.end));
        let mut extents: Vec<_> = self.spans.iter().filter_map(extent).collect();
        extents.sort_unstable();

        let mut slots: Table<Reg, u32> = vec![0; registers.len()].into();
        let mut words = 0;
        // For each width, the slots that there are, with the one that is free soonest on top.
        let mut by_width = [BinaryHeap::new(), BinaryHeap::new()];
        for (start, reg, end) in extents {
            let width = registers[reg].words();
            let taken = &mut by_width[width - 1];
            slots[reg] = match taken.peek() {
                Some(&Reverse((free_from, slot))) if free_from <= start => {
                    taken.pop();
                    slot
                }
                _ => {
                    words += width as u32;
                    words - width as u32
                }
            };
            taken.push(Reverse((end, slots[reg])));
        }
        let shared = (0..registers.len()).map(|reg| slots[self.leader(Reg::from_index(reg))]).collect();
        (shared, words)
    }
}
