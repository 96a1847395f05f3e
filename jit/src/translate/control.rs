//! Blocks and the jumps between them, in SSA form.
//!
//! A jump forwards leaves an open block of Cranelift's, with the values and the knowledge that it brings. When the
//! target's turn comes all those have arrived, so only registers in which they differ become parameters. At the head of
//! a loop, so do those that the loop assigns.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, JumpTableData, Opcode, Value};
use gambol_bytecode::{BlockId, Exit, Reg};
use gambol_vm::abi::Trap;
use rustc_hash::FxHashMap;

use super::Translator;
use super::knowledge::{Fact, Knowledge};
use super::loops::{Counter, Header};
use super::places::Location;
use crate::convention::STATUS;
use crate::emitter::{Values, block_arguments};
use crate::runtime::Cause;

/// A switch with more cases uses a table. Fewer are tested one by one, which is easier to predict.
const MOST_TESTED_CASES: usize = 4;
/// The most loads that are moved ahead of one loop.
const MOST_HOISTED: usize = 12;

/// The ways into one block.
#[derive(Default)]
pub(super) struct Junction {
    arrivals: Vec<Arrival>,
    /// For the head of a loop that has been entered: where jumps back go, and the registers that they pass.
    head: Option<(ir::Block, Vec<Reg>)>,
}

struct Arrival {
    /// It has no last instruction yet.
    block: ir::Block,
    /// Those of the registers that are live in the target.
    values: Values,
    known: Knowledge,
}

impl Translator<'_> {
    /// An arm that has become part of a selection may be left without a way in.
    pub(super) fn is_reached(&self, id: BlockId) -> bool {
        id == BlockId::ENTRY || !self.junctions[id].arrivals.is_empty()
    }

    pub(super) fn enter(&mut self, id: BlockId) {
        let arrivals = std::mem::take(&mut self.junctions[id].arrivals);
        self.merge(self.liveness.live_in(id), arrivals);
        if self.function.blocks[id].exit == Exit::Unreachable {
            let cold = self.emit.cold_block();
            self.emit.jump(cold, &[]);
            self.emit.switch_to(cold);
        }
        if let Some(header) = self.loops.header(id) {
            self.enter_loop(id, header);
        }
    }

    /// Goes on where all of `arrivals` meet. The entry has none.
    fn merge(&mut self, live: &[Reg], mut arrivals: Vec<Arrival>) {
        let Some(last) = arrivals.last_mut() else { return };
        self.assign(live, &last.values);
        self.known = std::mem::take(&mut last.known);
        self.emit.switch_to(last.block);
        let [others @ .., last] = &arrivals[..] else { return };
        if others.is_empty() {
            return;
        }
        others.iter().for_each(|other| self.known.meet(&other.known));
        let differs = |&position: &usize| others.iter().any(|other| other.values[position] != last.values[position]);
        let differing: Vec<usize> = (0..live.len()).filter(differs).collect();
        let meeting = self.emit.block();
        for arrival in &arrivals {
            self.emit.switch_to(arrival.block);
            self.emit.jump(meeting, &differing.iter().map(|&position| arrival.values[position]).collect::<Values>());
        }
        self.start_with_parameters(meeting, differing.into_iter().map(|position| live[position]));
    }

    fn enter_loop(&mut self, id: BlockId, header: &Header) {
        let mut carried = self.liveness.live_in(id).to_vec();
        let mut counting = None;
        match header {
            Header::Irregular => self.known = Knowledge::default(),
            Header::Regular(round) => {
                carried.retain(|&reg| round.assigns(reg));
                counting = round.counter.filter(|&Counter { count, bound }| {
                    let (count, bound) = (self.values[count], self.values[bound]);
                    self.is_not_negative(count) && self.is_less(count, bound)
                });
                self.known.roots.clear();
                self.known.keep_places(|place| round.only_reads(place));
                for (place, owner) in round.invariant_reads().take(MOST_HOISTED) {
                    self.read(Location::new(place, owner.map(|owner| self.values[owner])));
                }
            }
        }
        let head = self.emit.block();
        self.emit.jump(head, &self.values_of(&carried));
        self.start_with_parameters(head, carried.iter().copied());
        if let Some(Counter { count, bound }) = counting {
            self.known.learn(Fact::InRange { index: self.values[count], length: self.values[bound] });
        }
        self.junctions[id].head = Some((head, carried));
    }

    pub(super) fn start_with_parameters(&mut self, block: ir::Block, regs: impl Iterator<Item = Reg>) {
        self.emit.switch_to(block);
        for reg in regs {
            self.values[reg] = self.emit.parameter(block, self.cell(reg).ty);
        }
    }

    pub(super) fn leave(&mut self, exit: &Exit) {
        match *exit {
            Exit::Jump(target) => match self.way_back_to(target) {
                Some((head, arguments)) => self.emit.jump(head, &arguments),
                None => self.arrive(target, self.emit.current_block()),
            },
            Exit::Branch { condition, then, otherwise } => self.branch(self.values[condition], then, otherwise),
            Exit::Switch { value, ref cases, otherwise } => self.switch(self.values[value], cases, otherwise),
            Exit::Return(ref results) => {
                let mut results = self.values_of(results);
                results.insert(0, self.emit.zero(STATUS));
                self.emit.ins().return_(&results);
            }
            Exit::Unreachable => {
                let failure = self.failure(Cause::Trap(Trap::Unreachable), &[]);
                self.emit.jump(failure, &[]);
            }
        }
    }

    fn branch(&mut self, mut condition: Value, mut then: BlockId, mut otherwise: BlockId) {
        while let Some(InstructionData::Binary { opcode: Opcode::Bxor, args: [negated, _] }) =
            self.emit.definition(condition)
        {
            (condition, then, otherwise) = (negated, otherwise, then);
        }
        if let Some(meeting) = self.select_arm(condition, then, otherwise) {
            return self.leave(&Exit::Jump(meeting));
        }
        let [then, otherwise] = [(then, true), (otherwise, false)].map(|(target, holds)| {
            let way = self.way_to(target);
            // A jump back makes no arrival, and finds none left.
            if let (Some(fact), Some(arrival)) =
                (self.fact_from(condition, holds), self.junctions[target].arrivals.last_mut())
            {
                arrival.known.learn(fact);
            }
            way
        });
        self.emit.branch(condition, (then.0, &then.1), (otherwise.0, &otherwise.1));
    }

    fn switch(&mut self, value: Value, cases: &[BlockId], otherwise: BlockId) {
        if cases.len() <= MOST_TESTED_CASES {
            for (number, &case) in (0..).zip(cases).filter(|&(_, &case)| case != otherwise) {
                let (matches, way) = (self.emit.ins().icmp_imm_u(IntCC::Equal, value, number), self.way_to(case));
                self.emit.go_on_unless(matches, way.0, &way.1);
            }
            return self.leave(&Exit::Jump(otherwise));
        }
        let mut ways = FxHashMap::default();
        let mut entry = |target| {
            let (block, arguments) = ways.entry(target).or_insert_with(|| self.way_to(target));
            self.emit.function().dfg.block_call(*block, &block_arguments(arguments))
        };
        let table = JumpTableData::new(entry(otherwise), &cases.iter().copied().map(entry).collect::<Vec<_>>());
        let table = self.emit.function().create_jump_table(table);
        // A table's index has 32 bits.
        let count = self.emit.word(cases.len() as u64);
        let clamped = self.emit.ins().umin(value, count);
        let index = self.emit.ins().ireduce(I32, clamped);
        self.emit.ins().br_table(index, table);
    }

    /// Where to branch, and with what, to get to `target`.
    fn way_to(&mut self, target: BlockId) -> (ir::Block, Values) {
        self.way_back_to(target).unwrap_or_else(|| {
            let is_cold = self.function.blocks[target].exit == Exit::Unreachable;
            let block = if is_cold { self.emit.cold_block() } else { self.emit.block() };
            self.arrive(target, block);
            (block, Values::new())
        })
    }

    fn way_back_to(&self, target: BlockId) -> Option<(ir::Block, Values)> {
        self.junctions[target].head.as_ref().map(|(head, carried)| (*head, self.values_of(carried)))
    }

    fn arrive(&mut self, target: BlockId, block: ir::Block) {
        let values = self.values_of(self.liveness.live_in(target));
        self.junctions[target].arrivals.push(Arrival { block, values, known: self.known.clone() });
    }
}
