//! The memory that scripts read and write, divided by type into places that cannot overlap.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::{ClassId, Function, GlobalId, Referent, Reg, Scalar, TypeId};
use gambol_vm::Program;
use gambol_vm::abi::{Trap, offsets};

use super::Translator;
use super::knowledge::Fact;
use crate::convention::Cell;
use crate::emitter::Address;
use crate::runtime::Service;

/// One cell of every object of one kind. A store to one place changes no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    /// A cell of the class that declares it.
    Field(ClassId, u32),
    Global(GlobalId, u32),
    /// The address of all globals.
    Globals,
    /// The word at this offset in the machine's [`Turns`](gambol_vm::abi::Turns).
    Turns(u32),
    Length(TypeId),
    Version(TypeId),
    Buffer(TypeId),
    Element(TypeId, u32),
}

impl Place {
    pub fn field(program: &Program, function: &Function, object: Reg, cell: u32) -> Self {
        let Some(Referent::Object(class)) = function.registers[object].referent() else {
            unreachable!("the verifier lets only an object be used as one")
        };
        let has_cell = |&class: &ClassId| (cell as usize) < program.field_layout(class).cells.len();
        Self::Field(program.unit().lineage(class).take_while(has_cell).last().unwrap_or(class), cell)
    }

    /// The type of the cell, as it is in a register.
    fn scalar(self, program: &Program) -> Scalar {
        let unit = program.unit();
        match self {
            Self::Field(class, cell) => program.field_layout(class).cells[cell as usize],
            Self::Global(global, cell) => unit.types.cells(unit.globals[global].ty)[cell as usize],
            Self::Element(list, cell) => program.element_layout(list).cells[cell as usize],
            Self::Globals | Self::Turns(_) | Self::Length(_) | Self::Version(_) | Self::Buffer(_) => Scalar::Int,
        }
    }
}

/// The type of the list, map or set in a register.
pub(super) fn collection_type(function: &Function, collection: Reg) -> TypeId {
    match function.registers[collection].referent() {
        Some(Referent::Collection(ty)) => ty,
        _ => unreachable!("the verifier lets only a collection be used as one"),
    }
}

/// One cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Location {
    pub place: Place,
    /// The object or collection. Without one, it is the machine.
    pub owner: Option<Value>,
    /// For an element, its index.
    pub index: Option<Value>,
}

impl Location {
    pub fn new(place: Place, owner: Option<Value>) -> Self {
        Self { place, owner, index: None }
    }
}

impl Translator<'_> {
    pub(super) fn field(&self, object: Reg, cell: u32) -> Location {
        Location::new(Place::field(self.program, self.function, object, cell), Some(self.values[object]))
    }

    /// A cell of a global, after checking that it has started.
    pub(super) fn started_global(&mut self, global: GlobalId, cell: u32) -> Location {
        if self.program.may_run_early(self.id) && self.known.learn(Fact::Started(global)) {
            let started = self.emit.load_from_machine(I32, offsets::GLOBALS_STARTED);
            let has_started = self.emit.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, started, i64::from(global.0));
            self.require(has_started, Trap::NotStarted(global));
        }
        Location::new(Place::Global(global, cell), None)
    }

    /// What a location holds. It is loaded unless that is known.
    pub(super) fn read(&mut self, location: Location) -> Value {
        self.known.contents_of(location).unwrap_or_else(|| {
            let address = self.address_of(location);
            let value = if let Place::Version(_) = location.place {
                self.emit.load_unsigned(I32, address)
            } else {
                self.emit.load_cell(Cell::of(location.place.scalar(self.program)), address)
            };
            self.known.remember(location, value);
            value
        })
    }

    /// Stores to a field, global, element or length.
    pub(super) fn write(&mut self, location: Location, value: Value) {
        let (scalar, address) = (location.place.scalar(self.program), self.address_of(location));
        if scalar.referent().is_some() && location.owner.is_some() {
            let is_marking = self.emit.load_from_machine(I8, offsets::MARKING);
            self.rarely(is_marking, |this| {
                let old = this.emit.load(I64, address);
                this.request(Service::Shade, Some(old));
            });
        }
        self.emit.store_cell(Cell::of(scalar), value, address);
        self.known.forget(location.place);
        self.known.remember(location, value);
    }

    pub(super) fn address_of(&mut self, Location { place, owner, index }: Location) -> Address {
        const WORD: usize = size_of::<u64>();

        let (base, offset) = match place {
            Place::Field(class, cell) => {
                (owner, self.program.field_layout(class).offsets[cell as usize] as usize * WORD)
            }
            Place::Global(global, cell) => {
                (Some(self.read(Location::new(Place::Globals, None))), self.program.global_word(global, cell) * WORD)
            }
            Place::Globals => (owner, offsets::GLOBALS),
            Place::Turns(offset) => (owner, offsets::TURNS + offset as usize),
            Place::Length(_) => (owner, offsets::LENGTH),
            Place::Version(_) => (owner, offsets::VERSION),
            Place::Buffer(_) => (owner, offsets::BUFFER),
            Place::Element(list, cell) => {
                let layout = self.program.element_layout(list);
                let buffer = self.read(Location::new(Place::Buffer(list), owner));
                let element = index.map(|index| self.emit.item(buffer, index, layout.words * WORD));
                // An element without cells has only its start.
                let word = layout.offsets.get(cell as usize).map_or(0, |&word| word as usize);
                (element, offsets::ELEMENTS + word * WORD)
            }
        };
        Address(base.unwrap_or_else(|| self.emit.machine()), offset)
    }
}
