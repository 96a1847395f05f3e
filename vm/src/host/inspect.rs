//! Listing and editing the `@export` and shared fields of components, as an editor's inspector does.

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::world::Role;
use gambol_bytecode::{self as bytecode, ClassId, Referent, Type, TypeId, Unit, nearest};

use super::value::with_words;
use super::{Context, Entity, Error, ErrorKind, Source, Value};
use crate::heap::{Ref, Str};
use crate::link::CellLayout;
use crate::machine::Machine;

/// What an inspector needs to know about a class of components. It holds only names, so it outlasts a reload.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    path: String,
    doc: String,
    fields: Vec<Field>,
}

/// An `@export` or shared field of a component.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type, as source writes it.
    pub type_name: String,
    /// Whether it is a shared field.
    pub is_shared: bool,
    /// Whether [`Context::set`] may change it.
    pub is_mutable: bool,
    /// Its `///` comment, if it is exported.
    pub doc: String,
    /// What an editor should call it.
    pub label: Option<String>,
    /// The least value that an editor should offer.
    pub min: Option<f64>,
    /// The greatest value that an editor should offer.
    pub max: Option<f64>,
    /// The distance between the values that an editor should offer.
    pub step: Option<f64>,
}

impl Class {
    fn of(unit: &Unit, id: ClassId) -> Self {
        let class = &unit.classes[id];
        let describe = |(_, field): (usize, &bytecode::Field)| {
            let (shared, export) = (shared_type(unit, field.ty), field.export.as_deref().cloned().unwrap_or_default());
            Field {
                name: field.name.clone(),
                type_name: source_type_name(unit, shared.unwrap_or(field.ty)),
                is_shared: shared.is_some(),
                is_mutable: shared.is_some() || field.mutable,
                doc: export.doc,
                label: export.label,
                min: export.min,
                max: export.max,
                step: export.step,
            }
        };
        Self { path: class.name.clone(), doc: class.doc.clone(), fields: open_fields(unit, id).map(describe).collect() }
    }

    /// Its name without its module.
    pub fn name(&self) -> &str {
        Unit::short_name(&self.path)
    }

    /// Its name with its module, which is never ambiguous.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its `///` comment.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// Its `@export` and shared fields. An `extern component` lists none, since the host has them itself.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }
}

fn open_fields(unit: &Unit, class: ClassId) -> impl Iterator<Item = (usize, &bytecode::Field)> {
    let fields = if unit.externs.contains(&class) { &[][..] } else { &unit.classes[class].fields };
    fields.iter().enumerate().filter(|(_, field)| field.export.is_some() || shared_type(unit, field.ty).is_some())
}

/// The type of the value, if a field of type `ty` holds the slot of a shared field.
fn shared_type(unit: &Unit, ty: TypeId) -> Option<TypeId> {
    let held = if let Type::Optional(payload) = unit.types[ty] { payload } else { ty };
    let Type::Object(class) = unit.types[held] else { return None };
    let class = &unit.classes[class];
    matches!(class.role, Role::Slot { .. }).then(|| class.fields[SLOT_VALUE].ty)
}

/// The position of the field in which a slot has its value.
const SLOT_VALUE: usize = 1;

impl Context {
    /// Finds a class of components by name.
    pub fn class(&self, name: &str) -> Result<Class, Error> {
        let program = self.machine().program;
        Ok(Class::of(program.unit(), program.directory().classes.find(name)?))
    }

    /// The classes of an entity's components, in the order added.
    pub fn components(&self, entity: Entity) -> Vec<Class> {
        let unit = self.machine().program.unit();
        let classes = self.machine().parts_on(entity.id()).map(Ref::class);
        classes
            .filter(|&id| matches!(unit.classes[id].role, Role::Component(_)))
            .map(|id| Class::of(unit, id))
            .collect()
    }

    /// Whether an entity has a component of a class, or of one below it.
    pub fn has(&self, entity: Entity, class: &str) -> Result<bool, Error> {
        let class = self.machine().program.directory().classes.find(class)?;
        Ok(self.machine().first_on(entity.id(), class).is_some())
    }

    /// Reads an `@export` or shared field, such as `"Health.max"`. A shared field needs no class: `"hp"`.
    ///
    /// Ask for a [`Dynamic`](super::Dynamic) where the type is not known.
    pub fn get<T: Value>(&mut self, entity: Entity, field: &str) -> Result<T, Error> {
        self.machine_mut().request(|machine| {
            let (object, position) = machine.locate::<T>(entity, field)?;
            let ty = machine.program.unit().classes[object.class()].fields[position].ty;
            let words = machine.field_words(object, position);
            // SAFETY: these are the words of a field of this type.
            T::read(unsafe { Source::new(machine, ty, words) })
        })
    }

    /// Writes such a field. Giving a shared one a different value sets off `on changed`, as an assignment would.
    pub fn set<T: Value>(&mut self, entity: Entity, field: &str, value: T) -> Result<(), Error> {
        self.machine_mut().request(|machine| {
            let (program, (object, position)) = (machine.program, machine.locate::<T>(entity, field)?);
            let class = &program.unit().classes[object.class()];
            let bytecode::Field { ty, mutable, .. } = class.fields[position];
            if !mutable {
                return Err(Error::mismatch(format!("`{field}` is a `let`, and cannot change")));
            }
            with_words(program.host.forms[ty].words, |words| {
                machine
                    .write_value(ty, words, |to| value.write(to))
                    .map_err(|error| error.within(format_args!("`{field}`")))?;
                // SAFETY: both are values of the field's type.
                unsafe {
                    let old = std::slice::from_raw_parts(machine.field_words(object, position), words.len());
                    if matches!(class.role, Role::Slot { .. }) && differs(program.unit(), ty, old, words) {
                        machine.note_change(object)?;
                    }
                    machine.store_field(object, position, words);
                }
                Ok(())
            })
        })
    }
}

/// Whether an assignment is a change: strings count by content, other references by identity, and all NaNs as one.
///
/// # Safety
/// Both are values of type `ty`.
unsafe fn differs(unit: &Unit, ty: TypeId, old: &[u64], new: &[u64]) -> bool {
    use bytecode::Scalar;

    let layout = CellLayout::new(unit.types.cells(ty), 0);
    let floats_differ = |a: f64, b: f64| a != b && !(a.is_nan() && b.is_nan());
    layout.cells.iter().zip(&layout.offsets).any(|(&cell, &offset)| {
        let [old, new] = [old, new].map(|words| &words[offset as usize..]);
        match cell {
            Scalar::Float => floats_differ(f64::from_bits(old[0]), f64::from_bits(new[0])),
            Scalar::Vector(kind) => (0..kind.lanes()).any(|lane| {
                let [a, b] = [old, new].map(|words| (words[lane / 2] >> (lane % 2 * 32)) as u32);
                if kind.lane() == Scalar::Int {
                    a != b
                } else {
                    floats_differ(f32::from_bits(a).into(), f32::from_bits(b).into())
                }
            }),
            _ if cell.referent() == Some(Referent::String) => {
                // SAFETY: the cell is a string or `none`.
                let [a, b] =
                    [old, new].map(|words| unsafe { Ref::from_word(words[0]).map(|it| Str::new(it).as_str()) });
                a != b
            }
            _ => old[0] != new[0],
        }
    })
}

impl Machine {
    /// The component or slot that holds a field of type `T`, and the position of the field in that.
    fn locate<T: Value>(&self, entity: Entity, path: &str) -> Result<(Ref, usize), Error> {
        let (unit, unknown) = (self.program.unit(), |message: String| Error::new(ErrorKind::Unknown, message));
        self.living(entity.id()).ok_or_else(|| Error::stale("the entity has been destroyed"))?;
        let slot_called = |name: &str| {
            let is_called =
                |part: &Ref| matches!(&unit.classes[part.class()].role, Role::Slot { name: own } if own == name);
            let slot = self.parts_on(entity.id()).find(is_called);
            slot.map(|slot| (slot, SLOT_VALUE))
                .ok_or_else(|| unknown(format!("the entity has no shared field `{name}`")))
        };
        let (object, position) = match path.rsplit_once('.') {
            None => slot_called(path)?,
            Some((class, name)) => {
                let component = self.first_on(entity.id(), self.program.directory().classes.find(class)?);
                let component = component.ok_or_else(|| unknown(format!("the entity has no `{class}`")))?.object();
                let fields = || open_fields(unit, component.class());
                match fields().find(|(_, field)| field.name == name) {
                    Some((_, field)) if shared_type(unit, field.ty).is_some() => slot_called(name)?,
                    Some((position, _)) => (component, position),
                    None => {
                        let near = nearest(name, fields().map(|(_, field)| field.name.as_str()));
                        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                        return Err(unknown(format!("`{class}` has no `@export` or shared field `{name}`{hint}")));
                    }
                }
            }
        };
        self.check_shape(&T::shape(), unit.classes[object.class()].fields[position].ty, format_args!("`{path}`"))?;
        Ok((object, position))
    }
}
