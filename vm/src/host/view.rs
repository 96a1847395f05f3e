//! Copying several fields of a component at once, for a host that does so for every entity in every frame.

use std::any::type_name;
use std::marker::PhantomData;
use std::sync::Arc;

use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Field};

use super::value::{Form, Kind, with_words};
use super::{Context, Entity, Error, Shape, Source, Value};
use crate::heap::{Ref, copy_words};
use crate::link::{CellLayout, Program};
use crate::machine::Machine;

/// The first fields of one class of components, as the tuple `T`. [`Context::view`] makes one.
///
/// It is [`get`](Context::get) and [`set`](Context::set) with the names and types checked once. It does not see
/// subclasses, and has to be fetched again after a reload.
pub struct View<T> {
    program: Arc<()>,
    class: ClassId,
    first_word: usize,
    form: Form,
    tuple: PhantomData<fn(T) -> T>,
}

impl Context {
    /// Finds the first fields of a class, one for each item of the tuple `T`. Each must be an `@export var` that is not
    /// shared, and that holds no string, collection or object.
    pub fn view<T: Value>(&self, class: &str) -> Result<View<T>, Error> {
        let (machine, program) = (self.machine(), self.machine().program);
        let (unit, id) = (program.unit(), program.directory().classes.find(class)?);
        let Shape::Tuple(shapes) = T::shape() else {
            return Err(Error::mismatch(format!("a view is of a tuple, and `{}` is none", type_name::<T>())));
        };
        let is_stored = matches!(unit.classes[id].role, Role::Component(_)) && !unit.externs.contains(&id);
        let fields = unit.classes[id].fields.get(..shapes.len()).filter(|_| is_stored);
        let fields = fields.ok_or_else(|| Error::mismatch(format!("`{class}` does not store that many fields")))?;
        for (shape, field @ Field { name, .. }) in shapes.iter().zip(fields) {
            if !is_plain_export(program, field) {
                return Err(Error::mismatch(format!("`{class}.{name}` is not an `@export var` of plain data")));
            }
            machine.check_shape(shape, field.ty, format_args!("`{class}.{name}`"))?;
        }
        let types = || fields.iter().map(|field| field.ty);
        let form = Form {
            ty: program.host.forms.unit,
            kind: Kind::Record(types().collect()),
            words: CellLayout::new(&unit.types.cells_of(types()), 0).words,
            required: [].into(),
        };
        let (first_word, program) = (program.first_field_word(id), Arc::clone(&program.host.identity));
        Ok(View { program, class: id, first_word, form, tuple: PhantomData })
    }
}

/// A shared field holds a reference to its slot, so it is not plain.
fn is_plain_export(program: &Program, field: &Field) -> bool {
    let is_plain = program.unit().types.cells(field.ty).iter().all(|cell| cell.referent().is_none());
    is_plain && field.mutable && field.export.is_some()
}

impl<T: Value> View<T> {
    /// The fields of an entity's component, unless it has none.
    #[inline]
    pub fn get(&self, context: &mut Context, entity: Entity) -> Result<Option<T>, Error> {
        let machine = context.machine_mut();
        let Some(component) = self.find(machine, entity)? else { return Ok(None) };
        // SAFETY: the form is that of these fields, which lie one after another as those of a tuple do.
        T::read(unsafe { Source::of_form(machine, &self.form, component.words().add(self.first_word)) }).map(Some)
    }

    /// Writes those fields, and tells whether the entity has the component.
    pub fn set(&self, context: &mut Context, entity: Entity, fields: &T) -> Result<bool, Error> {
        context.machine_mut().request(|machine| {
            with_words(self.form.words, |words| {
                machine.write_form(&self.form, words, |to| fields.write(to))?;
                let Some(component) = self.find(machine, entity)? else { return Ok(false) };
                // SAFETY: the words are values of these fields. None is a reference, so there is no barrier to pass.
                unsafe { copy_words(words, component.words().add(self.first_word)) };
                Ok(true)
            })
        })
    }

    #[inline]
    fn find(&self, machine: &Machine, entity: Entity) -> Result<Option<Ref>, Error> {
        if !Arc::ptr_eq(&self.program, &machine.program.host.identity) {
            return Err(Error::stale("the view is of another program, or from before a reload"));
        }
        Ok(machine.parts_on(entity.id()).find(|part| part.class() == self.class))
    }
}
