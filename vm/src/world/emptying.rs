//! Makes values let go of the memory that they lead to, while each keeps its type.
//!
//! An object that a value refers to may be the game's too, so it is never changed. The value gets a *blank* in its place:
//! a new object of the same class that is itself empty. The collector then frees whatever nobody else refers to. One blank
//! serves for each class, so this takes time in proportion to the program and not to the heap.

use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Referent, Scalar, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Part;
use crate::fault::Outcome;
use crate::heap::Ref;
use crate::machine::Machine;

/// It adds to `Machine::held`, and no script may run while it is in use.
pub(super) struct Emptier<'m> {
    machine: &'m mut Machine,
    blanks: FxHashMap<ClassId, Ref>,
    /// The parts that are, or have been, in `unemptied`.
    parts: FxHashSet<usize>,
    /// The objects whose own fields are still to be emptied.
    unemptied: Vec<Ref>,
}

impl<'m> Emptier<'m> {
    pub fn new(machine: &'m mut Machine) -> Self {
        Self { machine, blanks: FxHashMap::default(), parts: FxHashSet::default(), unemptied: Vec::new() }
    }

    /// Empties the fields of a part.
    pub fn part(&mut self, part: Part) {
        if self.parts.insert(part.object().address()) {
            self.machine.held.push(part.object());
            self.unemptied.push(part.object());
        }
    }

    /// Empties whatever has been put off.
    pub fn finish(mut self) -> Outcome {
        let program = self.machine.program;
        while let Some(object) = self.unemptied.pop() {
            let mut word = program.first_field_word(object.class());
            for field in &program.unit().classes[object.class()].fields {
                // SAFETY: fields lie one after another, and `held` has the object.
                unsafe { self.value(field.ty, object.words().add(word))? };
                word += Scalar::total_words(program.unit().types.cells(field.ty));
            }
        }
        Ok(())
    }

    /// Makes an optional `none`, and replaces the strings, collections and objects in any other value with empty ones.
    ///
    /// # Safety
    /// `words` is a value of type `ty`, which the collector can see.
    pub unsafe fn value(&mut self, ty: TypeId, mut words: *mut u64) -> Outcome {
        let (program, types) = (self.machine.program, &self.machine.program.unit().types);
        for &cell in types.cells(ty) {
            // SAFETY: these are the words of this cell, and each gets a value of its type, through the barrier.
            unsafe {
                let old = cell.referent().and_then(|_| Ref::from_word(*words));
                self.machine.heap.before_dropping(old);
                match (cell.referent(), old) {
                    (Some(Referent::Object(_)), Some(object)) if types.cells(ty).len() == 1 && self.keeps(object) => {}
                    _ if matches!(types[ty], Type::Optional(_)) => words.write_bytes(0, cell.words()),
                    (Some(Referent::String), Some(_)) => *words = program.empty_string().object().to_word(),
                    (Some(Referent::Collection(ty)), Some(_)) => {
                        *words = self.machine.allocate_zeroed(program.collection_allocation(ty))?.to_word();
                    }
                    (Some(Referent::Object(_)), Some(object)) if !self.keeps(object) => {
                        *words = self.blank_for(object, cell)?.to_word();
                    }
                    _ => {}
                }
                words = words.add(cell.words());
            }
        }
        Ok(())
    }

    /// Whether an object is one that the world or the host knows by its identity. If that is a removed component of a
    /// disabled package, it is emptied itself.
    fn keeps(&mut self, object: Ref) -> bool {
        let (program, unit) = (self.machine.program, self.machine.program.unit());
        let class = &unit.classes[object.class()];
        if let Some(part) = Part::new(program, object).filter(|_| self.machine.check_enabled(&class.name).is_err()) {
            self.part(part);
        }
        !matches!(class.role, Role::Plain | Role::Enum) || unit.externs.contains(&object.class())
    }

    fn blank_for(&mut self, mut object: Ref, cell: Scalar) -> Outcome<Ref> {
        let program = self.machine.program;
        // An enum must not come to contain itself, so it stands in for its innermost value, which holds no other.
        while let Some(inner) = self.inner_variants(object).find(|&inner| self.machine.fits(inner, cell)) {
            object = inner;
        }
        let class = object.class();
        if self.inner_variants(object).next().is_some() {
            return Ok(object);
        }
        if let Some(&blank) = self.blanks.get(&class) {
            return Ok(blank);
        }
        let (blank, first) =
            (self.machine.allocate_zeroed(program.class_allocation(class))?, program.first_field_word(class));
        let count = Scalar::total_words(&program.field_layout(class).cells);
        // SAFETY: both are of this class. The value that is being emptied still leads to `object`.
        unsafe { object.words().add(first).copy_to_nonoverlapping(blank.words().add(first), count) };
        self.machine.held.push(blank);
        self.blanks.insert(class, blank);
        self.unemptied.push(blank);
        Ok(blank)
    }

    /// If an object is the value of a recursive enum, the others that its fields hold.
    fn inner_variants(&self, object: Ref) -> impl Iterator<Item = Ref> + use<> {
        let program = self.machine.program;
        let is_enum = move |class: ClassId| program.unit().classes[class].role == Role::Enum;
        let (layout, is_variant) = (program.field_layout(object.class()), is_enum(object.class()));
        let holds_one = move |cell: &Scalar| matches!(cell.referent(), Some(Referent::Object(class)) if is_enum(class));
        let cells = layout.cells.iter().zip(&layout.offsets).filter(move |(cell, _)| is_variant && holds_one(cell));
        // SAFETY: these cells are references.
        cells.filter_map(move |(_, &word)| unsafe { object.reference(word as usize) })
    }
}
