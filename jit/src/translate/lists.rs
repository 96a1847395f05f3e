//! Lists, and what maps and sets share with them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::{Reg, TypeId};
use gambol_vm::abi::{Trap, offsets};

use super::Translator;
use super::knowledge::Fact;
use super::places::{Location, Place, collection_type};
use crate::compiler::Effort;
use crate::emitter::Address;
use crate::runtime::{Cause, Service};

impl Translator<'_> {
    pub(super) fn new_collection(&mut self, dst: Reg) -> Value {
        let ty = collection_type(self.function, dst);
        let allocation = self.program.collection_allocation(ty);
        let collection = self.allocate(allocation, allocation.size() as usize / size_of::<u64>());
        let zero = self.emit.word(0);
        for place in [Place::Length(ty), Place::Buffer(ty)] {
            self.known.remember(Location::new(place, Some(collection)), zero);
        }
        collection
    }

    pub(super) fn length(&mut self, collection: Reg) -> Value {
        self.read(self.part_of(collection, Place::Length))
    }

    pub(super) fn version(&mut self, collection: Reg) -> Value {
        self.read(self.part_of(collection, Place::Version))
    }

    pub(super) fn check_version(&mut self, collection: Reg, expected: Reg) {
        let (version, expected) = (self.version(collection), self.values[expected]);
        if version != expected {
            let is_unchanged = self.emit.ins().icmp(IntCC::Equal, version, expected);
            self.require(is_unchanged, Trap::CollectionChanged);
        }
    }

    pub(super) fn check_index(&mut self, list: Reg, index: Reg) {
        let (index, length) = (self.values[index], self.length(list));
        let is_proven = self.is_less(index, length) && self.is_not_negative(index);
        if !is_proven {
            let is_in_range = self.emit.ins().icmp(IntCC::UnsignedLessThan, index, length);
            let failure = self.failure(Cause::OutOfRange, &[index, length]);
            self.emit.go_on_if(is_in_range, failure, &[]);
            self.known.learn(Fact::InRange { index, length });
        }
    }

    /// A cell of an element, after checking its index.
    pub(super) fn checked_element(&mut self, list: Reg, index: Reg, cell: u32) -> Location {
        self.check_index(list, index);
        self.element(list, self.values[index], cell)
    }

    pub(super) fn push(&mut self, list: Reg, cells: &[Reg]) {
        let (object, ty) = (self.values[list], collection_type(self.function, list));
        let length = self.length(list);
        self.make_room(list, length);

        let element = self.address_of(self.element(list, length, 0));
        self.emit.store_cells(self.cells(cells), &self.values_of(cells), element);
        let new_length = self.emit.ins().iadd_imm_u(length, 1);
        self.write(self.part_of(list, Place::Length), new_length);
        self.advance_version(object);
        self.known.forget(Place::Version(ty));
    }

    /// Makes room for one more element in a list of this length.
    fn make_room(&mut self, list: Reg, length: Value) {
        let (object, buffer) = (self.values[list], self.part_of(list, Place::Buffer));
        let is_new = self.known.contents_of(buffer).is_some_and(|buffer| self.emit.constant(buffer) == Some(0));
        let first_buffer = self.program.first_buffer(collection_type(self.function, list)).filter(|_| is_new);
        self.known.forget(buffer.place);
        if let Some((allocation, capacity)) = first_buffer {
            let (first, capacity) = (self.allocate(allocation, 1), self.emit.word(capacity as u64));
            self.write(buffer, first);
            self.emit.store(capacity, Address(object, offsets::CAPACITY));
        } else if self.around.effort == Effort::Quick {
            self.request_with_roots(Service::GrowList, Some(object));
        } else {
            let capacity = self.emit.load(I64, Address(object, offsets::CAPACITY));
            let is_full = self.emit.ins().icmp(IntCC::Equal, length, capacity);
            self.rarely(is_full, |this| _ = this.rare_request_with_roots(Service::GrowList, Some(object)));
        }
    }

    /// Notes that the length of a collection has changed. The caller forgets what is known of versions.
    pub(super) fn advance_version(&mut self, collection: Value) {
        let version = self.emit.load(I32, Address(collection, offsets::VERSION));
        let new_version = self.emit.ins().iadd_imm_u(version, 1);
        self.emit.store(new_version, Address(collection, offsets::VERSION));
    }

    fn part_of(&self, collection: Reg, place: impl FnOnce(TypeId) -> Place) -> Location {
        Location::new(place(collection_type(self.function, collection)), Some(self.values[collection]))
    }

    fn element(&self, list: Reg, index: Value, cell: u32) -> Location {
        Location { index: Some(index), ..self.part_of(list, |ty| Place::Element(ty, cell)) }
    }
}
