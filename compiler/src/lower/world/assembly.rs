//! Builds the parts of an entity: components, and the slots of their shared fields.

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::{self as bytecode, ClassId, Function, Instr, Referent, Reg, Regs, Scalar, TypeId};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::hir::{FieldId, FieldKind};
use crate::lower::Lowering;
use crate::lower::builder::{Builder, Construction, Likeness, Location, Storage};
use crate::lower::classes::{ClassKey, SLOT_CHANGED, SLOT_VALUE};
use crate::lower::imports::Primitive;
use crate::lower::routines::Routine;

/// An entity whose parts are being built.
pub(in crate::lower) enum Assembly {
    /// The code knows every part, and the slots among them by class.
    Known { parts: Regs, slots: FxHashMap<ClassId, Reg> },
    /// The parts are in a list, which the code searches for slots. A draft holds the component's arguments, if those are
    /// not known until it is built.
    Listed { parts: Reg, draft: Option<Reg> },
}

impl Assembly {
    fn draft(&self) -> Option<Reg> {
        if let Self::Listed { draft, .. } = *self { draft } else { None }
    }
}

/// What giving a value to a slot that exists counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lower) enum Notice {
    /// An assignment, since the slot is on a living entity.
    Change,
    /// Nothing, since the slot is only being started.
    Nothing,
}

impl Builder<'_, '_> {
    pub(in crate::lower) fn new_list_of(&mut self, element: ClassKey) -> Reg {
        let ty = self.lowering.list_of(element);
        self.new_collection(ty)
    }

    /// Runs the defaults of a component, and adds it and the slots that it starts to the parts.
    pub(in crate::lower) fn build_component(&mut self, mut construction: Construction, assembly: &mut Assembly) -> Reg {
        let program = self.lowering.program;
        let class = self.lowering.built_class(construction.ty);
        let mut stored = FxHashMap::default();
        for field in program.all_fields(construction.def) {
            let (value, cells) = match program[field].kind {
                FieldKind::Sibling | FieldKind::RequiredShared => continue,
                FieldKind::Plain if program[construction.def].is_extern => {
                    (Regs::new(), self.argument_to_keep(&construction, field, assembly.draft()))
                }
                FieldKind::Plain => {
                    let value = self.plain_value(&construction, field, assembly.draft());
                    (value.clone(), value)
                }
                FieldKind::Shared => {
                    let (slot, class) =
                        (self.slot_for(&construction, field, assembly), self.lowering.slot_class(field));
                    let location = Location { storage: Storage::Slot(slot, class), ty: program[field].ty.get() };
                    (self.load_all(&location), smallvec![slot])
                }
            };
            construction.values.insert(field, value);
            stored.extend(self.lowering.field_place(class, field).map(|place| (place.position, cells)));
        }
        let component = self.new_sparse_object(class, stored);
        match assembly {
            Assembly::Known { parts, .. } => parts.push(component),
            Assembly::Listed { parts, .. } => self.push(*parts, &[component]),
        }
        component
    }

    fn plain_value(&mut self, construction: &Construction, field: FieldId, draft: Option<Reg>) -> Regs {
        if let Some(given) = construction.values.get(&field) {
            return given.clone();
        }
        let Some(draft) = draft else { return self.default_value(construction, field) };
        let (ty, drafted) = self.drafted(draft, field);
        let (is_given, cells) = (self.is_present(drafted[0]), self.lowering.unit.types.cells(ty).to_vec());
        self.choose(is_given, &cells, |code| code.inside(ty, &drafted), |code| code.default_value(construction, field))
    }

    /// The slot of a shared field, which its default starts unless something has before.
    fn slot_for(&mut self, construction: &Construction, field: FieldId, assembly: &mut Assembly) -> Reg {
        let class = self.lowering.slot_class(field);
        let parts = match assembly {
            Assembly::Listed { parts, .. } => *parts,
            Assembly::Known { parts, slots } => {
                return *slots.entry(class).or_insert_with(|| {
                    let value = self.default_value(construction, field);
                    let slot = self.new_slot(class, &value);
                    parts.push(slot);
                    slot
                });
            }
        };
        let start = |code: &mut Self| {
            let value = code.default_value(construction, field);
            code.start_slot(parts, class, &value)
        };
        let (found, exists) = self.find_slot(parts, class);
        let cells = [Scalar::object(class)];
        self.choose(exists, &cells, |code| smallvec![code.unwrap(found)], |code| smallvec![start(code)])[0]
    }

    pub(in crate::lower) fn new_slot(&mut self, class: ClassId, value: &[Reg]) -> Reg {
        let cells = [self.bool(false)].into_iter().chain(value.iter().copied()).collect();
        self.new_object(class, cells)
    }

    /// Adds a new slot to a list of parts.
    pub(in crate::lower) fn start_slot(&mut self, parts: Reg, class: ClassId, value: &[Reg]) -> Reg {
        let slot = self.new_slot(class, value);
        self.push(parts, &[slot]);
        slot
    }

    /// Gives a shared field the value of an argument, whether or not its slot is among the parts yet.
    pub(in crate::lower) fn set_or_start_slot(&mut self, parts: Reg, field: FieldId, value: &[Reg], notice: Notice) {
        let class = self.lowering.slot_class(field);
        let (found, exists) = self.find_slot(parts, class);
        let set = |code: &mut Self| {
            let object = code.unwrap(found);
            let storage = match notice {
                Notice::Change => Storage::Slot(object, class),
                Notice::Nothing => Storage::Field { object, first_cell: SLOT_VALUE },
            };
            code.store(&Location { storage, ty: code.lowering.program[field].ty.get() }, 0, value);
            Regs::new()
        };
        let start = |code: &mut Self| {
            code.start_slot(parts, class, value);
            Regs::new()
        };
        self.choose(exists, &[], set, start);
    }

    /// The slot of `class` among the parts or `none`, and whether there is one.
    fn find_slot(&mut self, parts: Reg, class: ClassId) -> (Reg, Reg) {
        let found = self.call_routine(Routine::FindSlot(class), &[parts], &[Scalar::object(class).zeroable()])[0];
        (found, self.is_present(found))
    }

    pub(super) fn parts_parameter(&mut self) -> Reg {
        let ty = self.lowering.list_of(ClassKey::Part);
        self.parameter(Scalar::Ref(Referent::Collection(ty)))
    }
}

impl Lowering<'_> {
    /// The type of a list of objects of a made-up class.
    pub(in crate::lower) fn list_of(&mut self, element: ClassKey) -> TypeId {
        let element = self.class_type(element);
        self.shape_id(bytecode::Type::List(element))
    }

    /// See [`Routine::FindSlot`].
    pub(in crate::lower) fn find_slot_function(&mut self, class: ClassId) -> Function {
        let (name, part) = (format!("{}#find", self.unit.classes[class].name), self.class(ClassKey::Part));
        let result = Scalar::object(class).zeroable();
        let mut code = Builder::new(self, name, vec![result]);
        let list = code.parts_parameter();
        let (index, length, next, missing) = (code.int(0), code.length(list), code.new_block(), code.new_block());
        code.fall_into(next);
        let is_in_range = code.binary(BinaryOp::LessInt, index, length);
        code.require(is_in_range, missing);
        let part = code.compute(Scalar::object(part), |dst| Instr::GetElement { dst, list, index, cell: 0 });
        code.advance(index, 1);
        let is_wanted = code.is_instance(part, class);
        code.require(is_wanted, next);
        let slot = code.cast(part, class);
        code.give(&[slot]);
        code.enter(missing);
        let none = code.zeros(&[result]);
        code.finish_with(&none)
    }

    /// See [`Routine::ChangeSlot`].
    pub(in crate::lower) fn change_slot_function(&mut self, class: ClassId) -> Function {
        let name = format!("{}#set", self.unit.classes[class].name);
        let ty = self.unit.classes[class].fields[SLOT_VALUE as usize].ty;
        let cells = self.unit.types.cells(ty).to_vec();
        let mut code = Builder::new(self, name, Vec::new());
        let (slot, value) = (code.parameter(Scalar::object(class)), code.parameters(&cells));
        let has_changed = code.get_field(slot, SLOT_CHANGED, Scalar::Bool);
        let is_clean = code.unary(UnaryOp::Not, has_changed);
        code.when(is_clean, |code| {
            let old = code.get_fields(slot, SLOT_VALUE, &cells);
            let is_same = code.equal(ty, Likeness::Unchanged, &old, &value);
            let differs = code.unary(UnaryOp::Not, is_same);
            code.when(differs, |code| drop(code.call_primitive(Primitive::SLOT_CHANGED, &[slot])));
        });
        code.set_fields(slot, SLOT_VALUE, &value);
        code.finish_with(&[])
    }
}
