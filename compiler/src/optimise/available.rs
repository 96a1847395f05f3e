//! The values that have been computed or stored already, during a walk over a graph in reverse postorder.
//!
//! A value is filed under the instruction that would compute it, and the time at which the places that it reads were
//! last written. So a store need not look for the loads that it spoils: they are never asked for again.

use std::rc::Rc;

use gambol_bytecode::{BlockId, Instr, Reg, Table};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Values, filled};
use super::memory::Memory;
use super::places::Places;
use super::shape::Shape;

/// Stands for the result in an instruction that is used as a key, and is the value of one that has no result.
pub const ANY: Reg = Reg(u32::MAX);

/// What is known at one point of the walk.
pub struct Available<'a> {
    memory: Memory<'a>,
    shape: &'a Shape,
    written_on_the_way: Table<BlockId, Places>,
    block: BlockId,
    clock: u32,
    /// At the end of each earlier block, and so far in this one.
    last_written: Table<BlockId, WriteTimes>,
    /// Each value, with the block in which it became known.
    known: FxHashMap<(Instr, u32), (Reg, BlockId)>,
}

/// When each place was last written.
#[derive(Clone, Default)]
struct WriteTimes {
    /// When all were, as most calls do.
    all: u32,
    /// For each, unless none has been written since. Blocks share this until one changes it.
    each: Option<Rc<[u32; Places::BITS]>>,
}

impl WriteTimes {
    fn latest(&self, places: Places) -> u32 {
        match &self.each {
            _ if places == Places::NONE => 0,
            Some(each) => places.bits().map(|bit| each[bit]).fold(self.all, u32::max),
            None => self.all,
        }
    }

    fn set(&mut self, places: Places, time: u32) {
        if places == Places::ALL {
            *self = Self { all: time, each: None };
        } else {
            let each = Rc::make_mut(self.each.get_or_insert_with(|| Rc::new([0; Places::BITS])));
            places.bits().for_each(|bit| each[bit] = time);
        }
    }
}

impl<'a> Available<'a> {
    /// Nothing, at the start of the entry.
    pub fn new(graph: &Graph, memory: Memory<'a>, shape: &'a Shape) -> Self {
        Self {
            written_on_the_way: memory.written_on_the_way(shape),
            memory,
            shape,
            block: BlockId::ENTRY,
            clock: 0,
            last_written: filled(&graph.blocks, WriteTimes::default()),
            known: FxHashMap::with_capacity_and_hasher(graph.size(), <_>::default()),
        }
    }

    /// Goes to the start of `block`, whose dominators have been walked.
    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        self.last_written[block] = self.last_written[self.shape.parent(block)].clone();
        self.overwrite(self.written_on_the_way[block]);
    }

    /// Forgets what `instr` may change.
    pub fn pass(&mut self, instr: &Instr, values: &Values) {
        self.overwrite(self.memory.writes(instr, self.block, values));
    }

    /// The result that `instr` would have here, or [`ANY`] for a check that would pass.
    pub fn find(&self, instr: &Instr, values: &Values) -> Option<Reg> {
        let &(value, since) = self.known.get(&self.key(instr.clone(), values))?;
        self.shape.dominates(since, self.block).then_some(value)
    }

    /// Notes that `instr` would not fault here, and would give `value`.
    pub fn remember(&mut self, instr: Instr, value: Reg, values: &Values) {
        self.known.insert(self.key(instr, values), (value, self.block));
    }

    fn key(&self, mut instr: Instr, values: &Values) -> (Instr, u32) {
        instr.for_each_write_mut(|reg| *reg = ANY);
        let time = self.last_written[self.block].latest(self.memory.reads(&instr, values));
        (instr, time)
    }

    fn overwrite(&mut self, places: Places) {
        if places != Places::NONE {
            self.clock += 1;
            self.last_written[self.block].set(places, self.clock);
        }
    }
}
