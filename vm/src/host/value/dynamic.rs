//! Values whose type is not known until the program runs, as an inspector or a binding to another language needs.

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::{Member, PrefabId, Scalar, Type, TypeId, Unit};

use super::{FieldSinks, FieldSources, Kind, Shape, Sink, Source, Value};
use crate::host::{DynamicCallback, Entity, Error, Task};

/// A copy of a value of any type. It is checked against the script's type each time that it crosses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dynamic {
    /// `none`, which can also be written to `()`. An optional that is present is its payload.
    None,
    /// An `int`, which can also be written to a `float`.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `bool`.
    Bool(bool),
    /// A `string`.
    Text(String),
    /// The lanes of a vector, a quaternion or a colour.
    Vector(Vec<f32>),
    /// The lanes of an `ivec2` or `ivec3`.
    IntVector(Vec<i32>),
    /// An `Entity`.
    Entity(Entity),
    /// A `Task`.
    Task(Task),
    /// A `Prefab`, by name.
    Prefab(String),
    /// The items of a tuple, a list or a set. A map is a list of pairs.
    List(Vec<Dynamic>),
    /// The fields of a struct or a message, in order.
    Struct(Vec<(String, Dynamic)>),
    /// The name of an enum's variant, and its fields in order.
    Variant(String, Vec<(String, Dynamic)>),
    /// An object of the host by its key, or a component of the host by the bits of its entity.
    Handle(u64),
    /// A function value, which the world keeps alive meanwhile.
    Function(DynamicCallback),
    /// An object of a script, which cannot be copied. This is the name of its class.
    Opaque(String),
}

impl Value for Dynamic {
    fn shape() -> Shape {
        Shape::Any
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        let unit = from.machine.program.unit();
        Ok(match from.form.kind {
            Kind::Int => Self::Int(i64::read(from)?),
            Kind::Float => Self::Float(f64::read(from)?),
            Kind::Bool => Self::Bool(bool::read(from)?),
            Kind::Text => Self::Text(String::read(from)?),
            Kind::Vector(kind) => match (kind.lane(), from.lanes()?.into_iter().take(kind.lanes())) {
                (Scalar::Int, lanes) => Self::IntVector(lanes.map(u32::cast_signed).collect()),
                (_, lanes) => Self::Vector(lanes.map(f32::from_bits).collect()),
            },
            Kind::Entity => Self::Entity(Entity::read(from)?),
            Kind::Task => Self::Task(Task::read(from)?),
            Kind::Prefab => {
                let prefab = unit.prefabs.get(PrefabId(from.word(|_| true)? as u32));
                Self::Prefab(prefab.map(|prefab| prefab.name.clone()).unwrap_or_default())
            }
            Kind::Optional { .. } => from.optional()?.map_or(Ok(Self::None), Self::read)?,
            Kind::Record(_) => match struct_fields(unit, from.form.ty) {
                Some(members) => Self::Struct(read_members(members, from.fields()?)?),
                None => {
                    let mut items = from.fields()?;
                    Self::List((0..items.remaining()).map(|_| items.take()).collect::<Result<_, _>>()?)
                }
            },
            Kind::Enum(_) => {
                let variants = variants(unit, from.form.ty);
                from.variant(|position, fields| {
                    let variant = &variants[position];
                    Ok(Self::Variant(variant.name.clone(), read_members(&variant.fields, fields)?))
                })?
            }
            Kind::List | Kind::Map => Self::List(from.elements::<Self, _>()?),
            Kind::HostObject(_) | Kind::HostComponent(_) => Self::Handle(from.host_key()?),
            Kind::Function(_) => Self::Function(DynamicCallback::read(from)?),
            Kind::Object => {
                let object = from.reference(|_| true)?;
                let opaque = || Self::Opaque(unit.classes[object.class()].short_name().to_owned());
                from.host_key_if_any(object)?.map_or_else(opaque, Self::Handle)
            }
        })
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        let (program, ty) = (to.machine.program, to.form.ty);
        let misfit = || {
            let is_named = program.unit().types.table().get(ty).is_some();
            let wanted = if is_named { source_type_name(program.unit(), ty) } else { "(key, value)".to_owned() };
            Error::mismatch(format!("`{self:?}` is not of the script's type, `{wanted}`"))
        };
        match (self, &to.form.kind) {
            (Self::None, Kind::Optional { .. }) => Ok(()),
            (_, Kind::Optional { .. }) => self.write(to.present()?),
            (Self::None, Kind::Record(types)) if types.is_empty() => Ok(()),
            (Self::Int(number), Kind::Int) => number.write(to),
            (&Self::Int(number), Kind::Float) => (number as f64).write(to),
            (Self::Float(number), Kind::Float) => number.write(to),
            (Self::Bool(truth), Kind::Bool) => truth.write(to),
            (Self::Text(text), Kind::Text) => text.write(to),
            (Self::Vector(lanes), Kind::Vector(kind))
                if (kind.lane(), kind.lanes()) == (Scalar::Float, lanes.len()) =>
            {
                to.lanes(std::array::from_fn(|lane| lanes.get(lane).map_or(0, |value| value.to_bits())))
            }
            (Self::IntVector(lanes), Kind::Vector(kind))
                if (kind.lane(), kind.lanes()) == (Scalar::Int, lanes.len()) =>
            {
                to.lanes(std::array::from_fn(|lane| lanes.get(lane).map_or(0, |value| value.cast_unsigned())))
            }
            (Self::Entity(entity), Kind::Entity) => entity.write(to),
            (Self::Task(task), Kind::Task) => task.write(to),
            (Self::Prefab(name), Kind::Prefab) => to.word(|_| true, program.directory().prefabs.find(name)?.0.into()),
            (Self::List(items), Kind::List | Kind::Map) => to.elements(items, Self::write),
            (Self::List(items), Kind::Record(types)) if items.len() == types.len() => {
                let mut fields = to.fields()?;
                items.iter().try_for_each(|item| fields.put(item))
            }
            (Self::Struct(given), Kind::Record(_)) => {
                write_members(struct_fields(program.unit(), to.form.ty).ok_or_else(misfit)?, given, to.fields()?)
            }
            (Self::Variant(name, given), Kind::Enum(_)) => {
                let variants = variants(program.unit(), to.form.ty);
                let position = variants.iter().position(|variant| variant.name == *name).ok_or_else(misfit)?;
                to.variant(position, |fields| write_members(&variants[position].fields, given, fields))
            }
            (&Self::Handle(key), Kind::HostObject(_) | Kind::HostComponent(_)) => to.host_key(key),
            (Self::Function(function), Kind::Function(_)) => function.write(to),
            _ => Err(misfit()),
        }
    }
}

fn struct_fields(unit: &Unit, ty: TypeId) -> Option<&[Member]> {
    if let Some(Type::Struct(declared)) = unit.types.table().get(ty) { Some(&declared.fields) } else { None }
}

fn variants(unit: &Unit, ty: TypeId) -> &[gambol_bytecode::Variant] {
    if let Type::Enum(declared) = &unit.types[ty] { &declared.variants } else { &[] }
}

fn read_members(members: &[Member], mut fields: FieldSources<'_>) -> Result<Vec<(String, Dynamic)>, Error> {
    members.iter().map(|member| Ok((member.name.clone(), fields.take()?))).collect()
}

fn write_members(members: &[Member], given: &[(String, Dynamic)], mut fields: FieldSinks<'_>) -> Result<(), Error> {
    if given.len() != fields.remaining() {
        return Err(Error::mismatch(format!("{} fields are given where {} are taken", given.len(), members.len())));
    }
    members.iter().try_for_each(|Member { name, .. }| match given.iter().find(|field| field.0 == *name) {
        Some((_, value)) => fields.put(value).map_err(|error| error.within(format_args!("the field `{name}`"))),
        None => Err(Error::mismatch(format!("the field `{name}` is not given"))),
    })
}
