//! The instructions that serve the world: fuel, the turns of a phase, and `send`.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::world::{Phases, Role};
use gambol_bytecode::{ClassId, Reg};
use gambol_vm::abi::{LinkedImport, Receptions, Trap, Turns, offsets};

use super::Translator;
use super::places::{Location, Place};
use crate::convention::{Cell, script_signature};
use crate::emitter::Address;
use crate::runtime::{self, Service, address_of};

/// What `NextTurn` reads and only a call can change. The first word also holds `doubling`.
pub(super) const PLACES_OF_A_PHASE: [Place; 3] = [
    Place::Turns(offset_of!(Turns, class) as u32),
    Place::Turns(offset_of!(Turns, end) as u32),
    Place::Turns(offset_of!(Turns, entries) as u32),
];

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
        let [class_and_doubling, end, entries] = PLACES_OF_A_PHASE.map(|place| self.read(Location::new(place, None)));
        let current_class = self.emit.ins().ireduce(I32, class_and_doubling);
        let is_current = self.emit.ins().icmp_imm_u(IntCC::Equal, current_class, i64::from(class.0));
        self.emit.go_on_if(is_current, none, &[]);
        self.emit.jump(search, &[]);

        self.emit.switch_to(search);
        let cursor = self.emit.in_machine(offsets::TURNS + offset_of!(Turns, next));
        let turn = self.emit.load(I64, cursor);
        let is_left = self.emit.ins().icmp(IntCC::UnsignedLessThan, turn, end);
        self.emit.go_on_if(is_left, none, &[]);
        let next = self.emit.ins().iadd_imm_u(turn, 1);
        self.emit.store(next, cursor);

        let doubling = has_two_turns.then(|| self.emit.ins().ushr_imm_u(class_and_doubling, 32));
        let position = doubling.map_or(turn, |doubling| self.emit.ins().ushr(turn, doubling));
        let entry = self.emit.item(entries, position, size_of::<usize>());
        let component = self.emit.load(I64, Address(entry, 0));
        let is_skipped = self.emit.ins().band_imm_u(component, 1);
        self.emit.go_on_unless(is_skipped, search, &[]);
        // Only a metered program can have a budget, and without one the fuel never runs out.
        if self.program.is_metered() {
            let budget = self.emit.load_from_machine(I64, offsets::FUEL_BUDGET);
            let fuel = self.emit.in_machine(offsets::FUEL);
            self.emit.store(budget, fuel);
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

    /// Most messages have one handler. That is called from here with the message in registers, and from a place of its
    /// own, so the processor learns what each `send` tends to reach.
    pub(super) fn send(&mut self, import: &LinkedImport, receptions: &Receptions, arguments: &[Reg]) {
        let [by_primitive, sent] = [(); 2].map(|()| self.emit.following_block());
        let (mut values, roots_before) = (self.values_of(arguments), self.known.roots.clone());
        let receiver = self.frame.words(&mut self.emit, Cell::WORD.bytes);
        let question = [self.emit.machine(), values[0], self.emit.address(address_of(receptions)), receiver];
        let code = self.emit.call_rust(runtime::sole_handler as *const (), &question, &[I64])[0];
        self.emit.go_on_if(code, by_primitive, &[]);

        values[0] = self.emit.load(I64, Address(receiver, 0));
        let (activity, none) = (self.emit.in_machine(offsets::ACTIVITY), self.emit.word(0));
        let outer = self.emit.load(I64, activity);
        self.emit.store(none, activity);
        let signature = script_signature(self.cells(arguments), []);
        let status = self.with_roots(|this| this.emit.call_indirect(signature, code, &values))[0];
        let activity = self.emit.in_machine(offsets::ACTIVITY);
        self.emit.store(outer, activity);
        self.rarely(status, |this| _ = this.request_answer(Service::ContainFault, None));
        self.emit.jump(sent, &[]);

        // Both ways fill the frame of roots alike, so what is known of it after one holds after the other.
        self.known.roots = roots_before;
        self.emit.switch_to(by_primitive);
        self.call_primitive(&[], import, arguments);
        self.emit.jump(sent, &[]);
        self.emit.switch_to(sent);
    }

    fn may_have_two_turns(&self, class: ClassId) -> bool {
        let Role::Component(component) = &self.program.unit().classes[class].role else { return false };
        let Phases { fixed_update, update, late_update, draw } = component.phases;
        [fixed_update, update, late_update, draw].into_iter().flatten().any(|phase| phase.two_turns)
    }
}
