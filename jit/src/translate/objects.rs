//! Making objects, and testing their class.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use gambol_bytecode::{ClassId, Reg, Scalar};
use gambol_vm::abi::{Allocation, Run, Trap, offsets};

use super::Translator;
use crate::compiler::Effort;
use crate::emitter::Address;
use crate::runtime::{Cause, Service, address_of};

const WORD: usize = size_of::<u64>();

impl Translator<'_> {
    pub(super) fn new_object(&mut self, class: ClassId, cells: &[Reg]) -> Value {
        let first_field = self.program.first_field_word(class);
        let object = self.allocate(self.program.class_allocation(class), first_field);
        self.emit.store_cells(self.cells(cells), &self.values_of(cells), Address(object, first_field * WORD));
        object
    }

    /// Allocates an object, writes its header, and zeroes the words from there up to `zeroed_words`.
    pub(super) fn allocate(&mut self, allocation: Allocation, zeroed_words: usize) -> Value {
        let object = match self.around.effort {
            Effort::Full => self.take_cell(allocation),
            Effort::Quick => self.request_with_roots(Service::Allocate(allocation), None),
        };
        for word in 0..zeroed_words {
            let contents = self.emit.word(if word == 0 { allocation.header() } else { 0 });
            self.emit.store(contents, Address(object, word * WORD));
        }
        object
    }

    fn take_cell(&mut self, allocation: Allocation) -> Value {
        let runs = self.emit.load_from_machine(I64, offsets::RUNS);
        let in_run = |field| Address(runs, allocation.space() as usize * size_of::<Run>() + field);
        let cursor = self.emit.load(I64, in_run(offset_of!(Run, cursor)));
        let limit = self.emit.load(I64, in_run(offset_of!(Run, limit)));
        let has_room = self.emit.ins().icmp(IntCC::UnsignedLessThan, cursor, limit);
        self.usually(
            has_room,
            |this| {
                let next = this.emit.ins().iadd_imm_u(cursor, i64::from(allocation.size()));
                this.emit.store(next, in_run(offset_of!(Run, cursor)));
                cursor
            },
            |this| this.rare_request_with_roots(Service::Allocate(allocation), None),
        )
    }

    /// The id of the class of an object, as a word.
    pub(super) fn class_of(&mut self, object: Value) -> Value {
        self.emit.load_unsigned(I32, Address(object, offsets::CLASS))
    }

    pub(super) fn is_instance(&mut self, object: Reg, class: ClassId) -> Value {
        let mut early_exit = None;
        let is_member =
            self.test_class(object, class, |this| *early_exit.get_or_insert_with(|| this.emit.following_block()));
        let is_member = self.emit.ins().uextend(I64, is_member);
        let Some(early_exit) = early_exit else { return is_member };
        let after = self.emit.following_block();
        self.emit.jump(after, &[is_member]);
        self.emit.switch_to(early_exit);
        let no = self.emit.word(0);
        self.emit.jump(after, &[no]);
        self.emit.switch_to(after);
        self.emit.parameter(after, I64)
    }

    pub(super) fn cast(&mut self, object: Reg, class: ClassId) -> Value {
        let failure = self.failure(Cause::Trap(Trap::NotAnInstance(class)), &[]);
        let is_member = self.test_class(object, class, |_| failure);
        self.emit.go_on_if(is_member, failure, &[]);
        self.values[object]
    }

    /// Gives a byte that says whether `object` is a `class`, or goes to `if_not` where that is clear early.
    fn test_class(&mut self, object: Reg, class: ClassId, mut if_not: impl FnMut(&mut Self) -> Block) -> Value {
        let set = self.program.instances(class);
        if matches!(self.function.registers[object], Scalar::Nullable(_)) {
            let if_not = if_not(self);
            self.emit.go_on_if(self.values[object], if_not, &[]);
        }
        let id = self.class_of(self.values[object]);
        if set.members.len() == 1 {
            return self.emit.ins().icmp_imm_u(IntCC::Equal, id, i64::from(set.first_class));
        }
        let position = self.emit.ins().iadd_imm_s(id, -i64::from(set.first_class));
        let is_within = self.emit.ins().icmp_imm_u(IntCC::UnsignedLessThan, position, set.members.len() as i64);
        if !set.members.contains(&false) {
            return is_within;
        }
        let if_not = if_not(self);
        self.emit.go_on_if(is_within, if_not, &[]);
        let members = self.emit.address(address_of(set.members.as_ptr()));
        let member = self.emit.ins().iadd(members, position);
        self.emit.load(I8, Address(member, 0))
    }
}
