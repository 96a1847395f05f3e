//! Moves a variable of a waiting task into or out of its box, when a closure begins or ceases to share it.

use std::rc::Rc;

use gambol_bytecode::migration::VARIABLE_BOX;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, ClassKind, Type, TypeId};

use super::error::{LoadError, Loading};
use super::image::{SavedType, TypeNumber};
use super::loader::Loader;
use super::plan::{Conversion, Planner};
use super::values::Target;
use super::wire::Reader;

/// A box is read again for each frame that holds it, so a forged one must not be long.
const LONGEST_BOX: usize = 4096;

pub(super) struct Reboxing {
    /// The types of the variable itself.
    pub from: TypeNumber,
    pub to: TypeId,
    value: Rc<Conversion>,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    Into(ClassId),
    /// Out of a box of the saved class at this position.
    OutOf(u32),
}

impl Planner<'_> {
    /// The plan for a variable, if just one of its two types is a box.
    pub fn reboxing(&mut self, from: TypeNumber, to: TypeId) -> Option<Reboxing> {
        let (image, unit) = (self.image, self.unit());
        let saved_box = match image.ty(from) {
            SavedType::Object(name) if name.starts_with(VARIABLE_BOX) => Some(*self.saved_classes.get(&**name)?),
            _ => None,
        };
        let new_box = match unit.types[to] {
            Type::Object(class) if unit.classes[class].name.starts_with(VARIABLE_BOX) => Some(class),
            _ => None,
        };
        let (from, to, way) = match (saved_box, new_box) {
            (Some(saved), None) => (image.classes[saved as usize].record.fields.first()?.ty, to, Way::OutOf(saved)),
            (None, Some(id)) => {
                let class = &unit.classes[id];
                let is_sound =
                    class.kind == ClassKind::Concrete && class.role == Role::Plain && class.fields.len() == 1;
                (from, class.fields.first().filter(|_| is_sound)?.ty, Way::Into(id))
            }
            _ => return None,
        };
        Some(Reboxing { from, to, value: self.conversion(from, to), way })
    }
}

impl Loader<'_> {
    pub(super) fn read_reboxed(&mut self, plan: &Reboxing, reader: &mut Reader, target: Target) -> Loading {
        let program = self.program;
        match plan.way {
            Way::Into(class) => {
                let object = self.attempt(|machine| machine.allocate_zeroed(program.class_allocation(class)))?;
                target.set(&[object.to_word()]);
                // SAFETY: these are the cells of the new box, whose one field has the type that the plan is for.
                let value = unsafe { Target::new(object.words(), &program.field_layout(class).offsets) };
                self.read_value(&plan.value, reader, value)
            }
            Way::OutOf(saved) => {
                let number = reader.position()?;
                if self.saved_class(number)? != saved {
                    return Err(LoadError::Damaged("a variable is not in its box"));
                }
                match self.contents[number as usize] {
                    contents if contents.len() > LONGEST_BOX => Err(self.misfit("is too large to leave its box")),
                    contents => self.read_value(&plan.value, &mut Reader(contents), target),
                }
            }
        }
    }
}
