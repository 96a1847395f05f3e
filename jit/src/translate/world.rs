//! The instructions that serve the world: fuel, and the turns of a phase.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::ClassId;
use gambol_bytecode::world::{Phases, Role};
use gambol_vm::abi::{Trap, Turns, offsets};

use super::Translator;
use crate::emitter::Address;

impl Translator<'_> {
    pub(super) fn spend(&mut self, amount: u32) {
        if !self.program.is_metered() {
            return;
        }
        let field = self.emit.in_machine(offsets::FUEL);
        let fuel = self.emit.load(I64, field);
        let left = self.emit.ins().iadd_imm_s(fuel, -i64::from(amount));
        // Running out sets the fuel to zero, whatever is stored here.
        self.emit.store(left, field);
        let is_enough = self.emit.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, left, 0);
        self.require(is_enough, Trap::OutOfFuel);
    }

    /// [`Machine::next_turn`](gambol_vm::abi::Machine::next_turn), inline.
    pub(super) fn next_turn(&mut self, class: ClassId) -> (Value, Value) {
        let has_two_turns = self.may_have_two_turns(class);
        let (search, none, after) = (self.emit.following_block(), self.emit.cold_block(), self.emit.following_block());
        let machine = self.emit.machine();
        let in_turns = |field| Address(machine, offsets::TURNS + field);
        self.emit.jump(search, &[]);

        self.emit.switch_to(search);
        let current_class = self.emit.load(I32, in_turns(offset_of!(Turns, class)));
        let is_current = self.emit.ins().icmp_imm_u(IntCC::Equal, current_class, i64::from(class.0));
        self.emit.go_on_if(is_current, none, &[]);
        let turn = self.emit.load(I64, in_turns(offset_of!(Turns, next)));
        let end = self.emit.load(I64, in_turns(offset_of!(Turns, end)));
        let is_left = self.emit.ins().icmp(IntCC::UnsignedLessThan, turn, end);
        self.emit.go_on_if(is_left, none, &[]);
        let next = self.emit.ins().iadd_imm_u(turn, 1);
        self.emit.store(next, in_turns(offset_of!(Turns, next)));

        let doubling = has_two_turns.then(|| {
            let doubling = self.emit.load(I32, in_turns(offset_of!(Turns, doubling)));
            self.emit.ins().uextend(I64, doubling)
        });
        let position = doubling.map_or(turn, |doubling| self.emit.ins().ushr(turn, doubling));
        let entries = self.emit.load(I64, in_turns(offset_of!(Turns, entries)));
        let distance = self.emit.ins().imul_imm_u(position, size_of::<usize>() as i64);
        let entry = self.emit.ins().iadd(entries, distance);
        let component = self.emit.load(I64, Address(entry, 0));
        let is_skipped = self.emit.ins().band_imm_u(component, 1);
        self.emit.go_on_unless(is_skipped, search, &[]);
        // Only a metered program can have a budget, and without one the fuel never runs out.
        if self.program.is_metered() {
            let budget = self.emit.load(I64, Address(machine, offsets::FUEL_BUDGET));
            self.emit.store(budget, Address(machine, offsets::FUEL));
        }
        let second = doubling.map(|doubling| self.emit.ins().band(turn, doubling));
        let found: Vec<_> = [component].into_iter().chain(second).collect();
        self.emit.jump(after, &found);

        self.emit.switch_to(none);
        let zero = self.emit.word(0);
        self.emit.jump(after, &vec![zero; found.len()]);

        self.emit.switch_to(after);
        let component = self.emit.parameter(after, I64);
        (component, if has_two_turns { self.emit.parameter(after, I64) } else { self.emit.word(0) })
    }

    fn may_have_two_turns(&self, class: ClassId) -> bool {
        let Role::Component(component) = &self.program.unit().classes[class].role else { return false };
        let Phases { fixed_update, update, late_update, draw } = component.phases;
        [fixed_update, update, late_update, draw].into_iter().flatten().any(|phase| phase.two_turns)
    }
}
