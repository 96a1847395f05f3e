//! Finds a function's loops, and what each reads and changes.

use gambol_bytecode::arithmetic::BinaryOp;
use gambol_bytecode::{Block, BlockId, Exit, Function, Instr, Literal, Reg, Table, flow};
use gambol_vm::Program;

use super::places::{Place, collection_type};
use super::shortcuts;
use super::world::PLACES_OF_A_PHASE;

/// The steps that are looked at, once for each loop around them. Loops beyond that are treated as irregular.
const MOST_VISITS: usize = 1_000_000;

/// What the jumps back to one block make of it.
pub(super) enum Header {
    /// It is the only way into its loop.
    Regular(Loop),
    /// Nothing is known of the way round. A function that resumes in the middle of a loop has these.
    Irregular,
}

/// What happens on the way round a loop. Each list is sorted.
#[derive(Default)]
pub(super) struct Loop {
    pub counter: Option<Counter>,
    /// Once for each step that assigns it.
    assigned: Vec<Reg>,
    /// With the register that holds the owner, unless that is the machine.
    reads: Vec<(Place, Option<Reg>)>,
    writes: Vec<Place>,
    has_calls: bool,
    has_inner_loop: bool,
}

/// Each pass ends with `count += 1`, and there is another only if `count < bound`. Nothing else assigns either.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub count: Reg,
    pub bound: Reg,
}

pub(super) struct Loops(Table<BlockId, Option<Header>>);

impl Loops {
    /// `order` is the function's reverse postorder.
    pub fn find(program: &Program, function: &Function, order: &[BlockId]) -> Self {
        let predecessors = flow::predecessors(function);
        let mut rank: Table<BlockId, Option<usize>> = function.blocks.ids().map(|_| None).collect();
        order.iter().enumerate().for_each(|(position, &block)| rank[block] = Some(position));
        let mut headers: Table<BlockId, Option<Header>> = function.blocks.ids().map(|_| None).collect();
        let mut last_seen_from: Table<BlockId, Option<BlockId>> = function.blocks.ids().map(|_| None).collect();
        let mut visits = 0;

        // Inner loops come first, so they are the ones that the budget is spent on.
        for &header in order.iter().rev() {
            let leads_back = |source: &BlockId| rank[*source] >= rank[header];
            let mut pending: Vec<_> = predecessors[header].iter().copied().filter(leads_back).collect();
            if pending.is_empty() {
                continue;
            }
            let only_latch = (pending.len() == 1).then(|| &function.blocks[pending[0]]);
            let mut found = Loop::default();
            let is_regular = loop {
                let Some(block) = pending.pop() else { break true };
                if rank[block].is_none() || last_seen_from[block].replace(header) == Some(header) {
                    continue;
                }
                visits += function.blocks[block].steps.len() + predecessors[block].len();
                if rank[block] < rank[header] || visits > MOST_VISITS {
                    break false;
                }
                function.blocks[block].steps.iter().for_each(|step| found.add(program, function, &step.instr));
                if block != header {
                    found.has_inner_loop |= headers[block].is_some();
                    pending.extend(&predecessors[block]);
                }
            };
            found.sort();
            let leaves = |target: BlockId| last_seen_from[target] != Some(header);
            let latch = only_latch.filter(|latch| latch.exit.targets().any(leaves));
            found.counter = latch.and_then(|latch| found.counter_in(latch, header));
            headers[header] = Some(if is_regular { Header::Regular(found) } else { Header::Irregular });
        }
        Self(headers)
    }

    pub fn header(&self, block: BlockId) -> Option<&Header> {
        self.0[block].as_ref()
    }
}

impl Loop {
    pub fn assigns(&self, reg: Reg) -> bool {
        self.assigned.binary_search(&reg).is_ok()
    }

    /// Whether it reads `place` and cannot change it.
    pub fn only_reads(&self, place: Place) -> bool {
        let is_read = self.reads.binary_search_by_key(&place, |read| read.0).is_ok();
        is_read && !self.has_calls && self.writes.binary_search(&place).is_err()
    }

    /// What is worth loading ahead of the loop. Each can be loaded even if the loop would not have, since its owner is
    /// live and not `none`. Outer loops have no registers to spare.
    pub fn invariant_reads(&self) -> impl Iterator<Item = (Place, Option<Reg>)> {
        self.reads.iter().copied().filter(|&(place, owner)| {
            let is_worthwhile = !self.has_inner_loop && !matches!(place, Place::Element(..));
            is_worthwhile && self.only_reads(place) && owner.is_none_or(|owner| !self.assigns(owner))
        })
    }

    fn sort(&mut self) {
        self.assigned.sort_unstable();
        self.reads.sort_unstable();
        self.reads.dedup();
        self.writes.sort_unstable();
    }

    /// `latch` is the one block that leads back, and else leaves the loop, so it runs once in each pass.
    fn counter_in(&self, latch: &Block, header: BlockId) -> Option<Counter> {
        let Exit::Branch { condition, then, .. } = latch.exit else { return None };
        let (test, earlier) = latch.steps.split_last()?;
        let Instr::Binary { dst, op: BinaryOp::LessInt, a: count, b: bound } = test.instr else { return None };
        let is_assigned_once = |reg: Reg| {
            let from_first = &self.assigned[self.assigned.partition_point(|&other| other < reg)..];
            from_first.first() == Some(&reg) && from_first.get(1) != Some(&reg)
        };
        let adds_one = earlier.array_windows().any(|[first, second]| match first.instr {
            Instr::Const { dst: one, value: Literal::Int(1) } => {
                second.instr == Instr::Binary { dst: count, op: BinaryOp::AddInt, a: count, b: one }
            }
            _ => false,
        });
        let counts = dst == condition && then == header && adds_one && is_assigned_once(count) && !self.assigns(bound);
        counts.then_some(Counter { count, bound })
    }

    fn add(&mut self, program: &Program, function: &Function, instr: &Instr) {
        instr.for_each_write(|reg| self.assigned.push(reg));
        let type_of = |collection| collection_type(function, collection);
        let storage_of = |list| [Place::Length(type_of(list)), Place::Buffer(type_of(list))].map(|at| (at, Some(list)));
        match *instr {
            Instr::GetField { object, cell, .. } => {
                self.reads.push((Place::field(program, function, object, cell), Some(object)));
            }
            Instr::SetField { object, cell, .. } => self.writes.push(Place::field(program, function, object, cell)),
            Instr::GetGlobal { global, cell, .. } => {
                self.reads.extend([(Place::Globals, None), (Place::Global(global, cell), None)]);
            }
            Instr::SetGlobal { global, cell, .. } => {
                self.reads.push((Place::Globals, None));
                self.writes.push(Place::Global(global, cell));
            }
            Instr::Length { collection, .. } | Instr::CheckIndex { list: collection, .. } => {
                self.reads.push((Place::Length(type_of(collection)), Some(collection)));
            }
            Instr::Version { collection, .. } | Instr::CheckVersion { collection, .. } => {
                self.reads.push((Place::Version(type_of(collection)), Some(collection)));
            }
            Instr::GetElement { list, cell, .. } => {
                self.reads.extend(storage_of(list));
                self.reads.push((Place::Element(type_of(list), cell), Some(list)));
            }
            Instr::SetElement { list, cell, .. } => {
                self.reads.extend(storage_of(list));
                self.writes.push(Place::Element(type_of(list), cell));
            }
            Instr::Push { list, .. } => {
                self.writes.extend([Place::Length, Place::Buffer, Place::Version].map(|place| place(type_of(list))));
            }
            Instr::NextTurn { .. } => self.reads.extend(PLACES_OF_A_PHASE.map(|place| (place, None))),
            Instr::CallImport { import, ref arguments, .. } if let Some(shortcut) = program.import(import).shortcut => {
                self.writes.extend(shortcuts::writes(shortcut, program, function, arguments));
            }
            Instr::Call { .. } | Instr::CallMethod { .. } | Instr::CallImport { .. } => self.has_calls = true,

            Instr::Const { .. }
            | Instr::Move { .. }
            | Instr::Unary { .. }
            | Instr::Binary { .. }
            | Instr::Same { .. }
            | Instr::MakeVector { .. }
            | Instr::GetLane { .. }
            | Instr::WithLane { .. }
            | Instr::Lanewise { .. }
            | Instr::Dot { .. }
            | Instr::IsPresent { .. }
            | Instr::Unwrap { .. }
            | Instr::IsInstance { .. }
            | Instr::Cast { .. }
            | Instr::New { .. }
            | Instr::NewCollection { .. }
            | Instr::Check { .. }
            | Instr::Fault { .. }
            | Instr::Spend { .. } => {}
        }
    }
}
