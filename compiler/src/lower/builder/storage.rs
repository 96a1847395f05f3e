//! Reads and writes some or all of the cells of a value, wherever it is kept.

use std::ops::Range;

use gambol_bytecode::{ClassId, GlobalId, Instr, Reg, Regs, Scalar};
use smallvec::smallvec;

use super::{Builder, Target};
use crate::hir::{self, FieldId, FieldKind, Type};
use crate::lower::classes::SLOT_VALUE;
use crate::lower::routines::Routine;

/// Where a whole value of type `ty` is kept.
pub(in crate::lower) struct Location {
    pub storage: Storage,
    pub ty: Type,
}

pub(in crate::lower) enum Storage {
    /// In registers that are not written again.
    Value(Regs),
    /// In the registers of a `var`.
    Variable(Regs),
    Global(GlobalId),
    Field {
        object: Reg,
        first_cell: u32,
    },
    /// In the slot of a shared field.
    Slot(Reg, ClassId),
    Element {
        list: Reg,
        index: Reg,
    },
    /// In a map of this type. The registers are the map and the key.
    Entry(Type, Regs),
    /// With the host, which has the imports `name.get` and `name.set`. A field has its object and that object's type.
    Host {
        name: String,
        object: Option<(Reg, Type)>,
    },
}

impl Builder<'_, '_> {
    pub fn global_location(&mut self, id: hir::GlobalId) -> Location {
        let global = &self.lowering.program[id];
        let storage = match self.lowering.globals.get(&id) {
            Some(&own) => Storage::Global(own),
            None => Storage::Host { name: self.lowering.item_name(&global.header), object: None },
        };
        Location { storage, ty: global.ty.get() }
    }

    /// Where `object`, of type `owner`, keeps a field.
    pub fn field_location(&mut self, object: Reg, owner: Type, field: FieldId) -> Location {
        let program = self.lowering.program;
        let (class, ty) = (self.lowering.source_class(owner), program.field_type(owner, field));
        let declarer = &program[program[field].owner];
        let place = self.lowering.field_place(class, field).filter(|_| !declarer.is_extern);
        let Some(first_cell) = place.map(|place| place.first_cell) else {
            let name = format!("{}.{}", self.lowering.item_name(&declarer.header), self.lowering.field_name(field));
            return Location { storage: Storage::Host { name, object: Some((object, declarer.ty)) }, ty };
        };
        let storage = match program[field].kind {
            FieldKind::Plain => Storage::Field { object, first_cell },
            FieldKind::Sibling => {
                let sibling = self.lowering.source_class(ty);
                Storage::Value(smallvec![self.bound_object(object, first_cell, sibling)])
            }
            FieldKind::Shared => {
                let slot = self.lowering.slot_class(field);
                Storage::Slot(self.get_field(object, first_cell, Scalar::object(slot)), slot)
            }
            FieldKind::RequiredShared => {
                let slot = self.lowering.slot_class(field);
                Storage::Slot(self.bound_object(object, first_cell, slot), slot)
            }
        };
        Location { storage, ty }
    }

    /// Reads a `require` field. It is optional only until the world has bound it, which no script sees.
    fn bound_object(&mut self, component: Reg, cell: u32, class: ClassId) -> Reg {
        let bound = self.get_field(component, cell, Scalar::object(class).zeroable());
        self.unwrap(bound)
    }

    pub fn load_all(&mut self, location: &Location) -> Regs {
        let count = self.lowering.cells(location.ty).len();
        self.load(location, 0..count)
    }

    /// Reads some cells, as they are now.
    pub fn load(&mut self, location: &Location, cells: Range<usize>) -> Regs {
        let first = cells.start as u32;
        let scalars = self.lowering.cells(location.ty)[cells.clone()].to_vec();
        match location.storage {
            Storage::Value(ref regs) => regs[cells].into(),
            Storage::Variable(ref regs) => self.copy(&regs[cells]),
            Storage::Global(global) => {
                self.load_each(first, &scalars, |dst, cell| Instr::GetGlobal { dst, global, cell })
            }
            Storage::Field { object, first_cell } => self.get_fields(object, first_cell + first, &scalars),
            Storage::Slot(slot, _) => self.get_fields(slot, SLOT_VALUE + first, &scalars),
            Storage::Element { list, index } => {
                if cells.is_empty() {
                    self.emit(Instr::CheckIndex { list, index });
                }
                self.load_each(first, &scalars, |dst, cell| Instr::GetElement { dst, list, index, cell })
            }
            Storage::Entry(map, ref operands) => self.call_library_method(map, "at", operands)[cells].into(),
            Storage::Host { ref name, object } => {
                let (object, owner) = object.unzip();
                let getter = self.lowering.host_import(format!("{name}.get"), owner.as_slice(), location.ty);
                self.call_for(Target::Import(getter), object.into_iter().collect(), location.ty)[cells].into()
            }
        }
    }

    fn load_each(&mut self, first: u32, scalars: &[Scalar], load: impl Fn(Reg, u32) -> Instr) -> Regs {
        (first..).zip(scalars).map(|(cell, &scalar)| self.compute(scalar, |dst| load(dst, cell))).collect()
    }

    /// Writes the cells from `first` on.
    pub fn store(&mut self, location: &Location, first: usize, values: &[Reg]) {
        let numbered = (first as u32..).zip(values.iter().copied());
        match location.storage {
            // A wait keeps whole variables, so all of one has to be alive wherever a part of it is written.
            Storage::Variable(ref regs) if self.waits.is_some() => {
                let whole = self.spliced(location, first, values);
                self.assign(regs, &whole);
            }
            Storage::Value(ref regs) | Storage::Variable(ref regs) => self.assign(&regs[first..], values),
            Storage::Global(global) => {
                numbered.for_each(|(cell, value)| self.emit(Instr::SetGlobal { global, cell, value }))
            }
            Storage::Field { object, first_cell } => self.set_fields(object, first_cell + first as u32, values),
            Storage::Slot(slot, class) => {
                let whole = self.spliced(location, first, values);
                self.call_routine(Routine::ChangeSlot(class), &[&[slot], &whole[..]].concat(), &[]);
            }
            Storage::Element { list, index } if values.is_empty() => self.emit(Instr::CheckIndex { list, index }),
            Storage::Element { list, index } => {
                numbered.for_each(|(cell, value)| self.emit(Instr::SetElement { list, index, cell, value }));
            }
            Storage::Entry(map, ref operands) => {
                let whole = self.spliced(location, first, values);
                self.call_library_method(map, "set", &[&operands[..], &whole].concat());
            }
            Storage::Host { ref name, object } => {
                let whole = self.spliced(location, first, values);
                let (object, owner) = object.unzip();
                let parameters: Vec<_> = owner.into_iter().chain([location.ty]).collect();
                let setter = self.lowering.host_import(format!("{name}.set"), &parameters, Type::UNIT);
                self.call(Target::Import(setter), object.into_iter().chain(whole).collect(), &[]);
            }
        }
    }

    /// The whole value of a location, with `values` in place of the cells from `first` on.
    fn spliced(&mut self, location: &Location, first: usize, values: &[Reg]) -> Regs {
        if values.len() == self.lowering.cells(location.ty).len() {
            return values.into();
        }
        let mut whole = self.load_all(location);
        whole[first..first + values.len()].copy_from_slice(values);
        whole
    }
}
