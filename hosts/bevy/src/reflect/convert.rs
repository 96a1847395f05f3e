//! Reflected values as [`Dynamic`]s, and back.
//!
//! The way in has two steps. A value is borrowed from Bevy's world while it is copied, and giving an entity to scripts can
//! change that world. So a copy holds each entity as a `Dynamic::Handle`, until it is made ready for scripts.

use bevy_ecs::prelude::*;
use bevy_reflect::enums::{DynamicEnum, DynamicVariant, VariantInfo};
use bevy_reflect::list::DynamicList;
use bevy_reflect::structs::DynamicStruct;
use bevy_reflect::tuple::DynamicTuple;
use bevy_reflect::tuple_struct::DynamicTupleStruct;
use bevy_reflect::{PartialReflect, ReflectMut, TypeInfo};
use gambol::{Context, Dynamic};

use super::{Field, Info, Kind, field_at_mut, variant_fields};
use crate::{ScriptLinks, link};

type Built = Box<dyn PartialReflect>;

/// Copies a value of the type `info`.
pub fn copy(value: &dyn PartialReflect, info: Info) -> Result<Dynamic, String> {
    let misfit = || format!("`{value:?}` does not fit in a script");
    let members = |fields: Vec<Field>| -> Result<Vec<_>, String> {
        fields.into_iter().map(|field| Ok((field.name.to_string(), field.copy_from(value)?))).collect()
    };
    let variant = || value.reflect_ref().as_enum().map_err(|_| misfit());
    Ok(match Kind::of(info)? {
        Kind::Leaf(leaf) => (leaf.copy)(value).ok_or_else(misfit)?,
        Kind::Entity => Dynamic::Handle(value.try_downcast_ref::<Entity>().ok_or_else(misfit)?.to_bits()),
        Kind::Optional(payload) => variant()?.field_at(0).map_or(Ok(Dynamic::None), |value| copy(value, payload))?,
        Kind::List(item) => {
            let items = value.reflect_ref().as_list().map_err(|_| misfit())?;
            Dynamic::List(items.iter().map(|value| copy(value, item)).collect::<Result<_, _>>()?)
        }
        Kind::Tuple(items) => Dynamic::List(items.iter().map(|item| item.copy_from(value)).collect::<Result<_, _>>()?),
        Kind::Struct(fields) => Dynamic::Struct(members(fields)?),
        Kind::Enum(variants) => {
            let variant = variants.variant(variant()?.variant_name()).ok_or_else(misfit)?;
            Dynamic::Variant(variant.name().to_owned(), members(variant_fields(variant))?)
        }
    })
}

/// Turns each entity in a [`copy`] into the scripts' own.
pub fn for_scripts(world: &mut World, scripts: &mut Context, mut value: Dynamic) -> Result<Dynamic, String> {
    fn visit(world: &mut World, scripts: &mut Context, value: &mut Dynamic) -> Result<(), gambol::Error> {
        match value {
            &mut Dynamic::Handle(bits) => {
                link::introduce(world, scripts, Entity::from_bits(bits)).map(|id| *value = Dynamic::Entity(id))
            }
            Dynamic::List(items) => items.iter_mut().try_for_each(|item| visit(world, scripts, item)),
            Dynamic::Struct(fields) | Dynamic::Variant(_, fields) => {
                fields.iter_mut().try_for_each(|(_, field)| visit(world, scripts, field))
            }
            _ => Ok(()),
        }
    }
    visit(world, scripts, &mut value).map(|()| value).map_err(|error| error.to_string())
}

/// Builds a value that stands for one of the type `info`. An entity that is gone becomes `Entity::PLACEHOLDER`.
pub fn from_scripts(links: &ScriptLinks, value: Dynamic, info: Info) -> Result<Built, String> {
    let misfit = |value: &Dynamic| match value {
        Dynamic::Int(number) => format!("{number} does not fit in a `{}`", info.ty().short_path()),
        _ => format!("`{value:?}` is not a `{}`", info.ty().short_path()),
    };
    Ok(match (Kind::of(info)?, value) {
        (Kind::Leaf(leaf), value) => (leaf.build)(&value).ok_or_else(|| misfit(&value))?,
        (Kind::Entity, Dynamic::Entity(id)) => Box::new(links.get(id).unwrap_or(Entity::PLACEHOLDER)),
        (Kind::Optional(_), Dynamic::None) => Box::new(DynamicEnum::new("None", DynamicVariant::Unit)),
        (Kind::Optional(payload), value) => {
            Box::new(DynamicEnum::new("Some", DynamicTuple::from_iter([from_scripts(links, value, payload)?])))
        }
        (Kind::List(item), Dynamic::List(items)) => {
            let items = items.into_iter().map(|value| from_scripts(links, value, item));
            Box::new(items.collect::<Result<DynamicList, _>>()?)
        }
        (Kind::Tuple(fields), Dynamic::List(items)) if fields.len() == items.len() => {
            let items = fields.iter().zip(items).map(|(field, value)| from_scripts(links, value, field.ty()?));
            Box::new(items.collect::<Result<DynamicTuple, _>>()?)
        }
        (Kind::Struct(fields), Dynamic::Struct(given)) => {
            let members = members(links, fields, given)?;
            match info {
                TypeInfo::Struct(_) => Box::new(DynamicStruct::from_iter(members)),
                _ => Box::new(members.map(|(_, value)| value).collect::<DynamicTupleStruct>()),
            }
        }
        (Kind::Enum(variants), Dynamic::Variant(name, given)) if let Some(variant) = variants.variant(&name) => {
            let members = members(links, variant_fields(variant), given)?;
            let payload = match variant {
                VariantInfo::Struct(_) => DynamicVariant::Struct(members.collect()),
                VariantInfo::Tuple(_) => DynamicVariant::Tuple(members.map(|(_, value)| value).collect()),
                VariantInfo::Unit(_) => DynamicVariant::Unit,
            };
            Box::new(DynamicEnum::new(variant.name(), payload))
        }
        (_, value) => return Err(misfit(&value)),
    })
}

/// Builds each of `fields`, in their order. They go by name, since a bundle may have been compiled for another.
fn members(
    links: &ScriptLinks,
    fields: Vec<Field>,
    mut given: Vec<(String, Dynamic)>,
) -> Result<impl Iterator<Item = (String, Built)>, String> {
    let member = |field: Field| {
        let position = given.iter().position(|(name, _)| *name == field.name);
        let (name, value) = given.swap_remove(position.ok_or_else(|| field.missing())?);
        Ok((name, from_scripts(links, value, field.ty()?)?))
    };
    Ok(fields.into_iter().map(member).collect::<Result<Vec<_>, String>>()?.into_iter())
}

impl Field {
    /// A [`copy`] of this field of `whole`.
    pub fn copy_from(&self, whole: &dyn PartialReflect) -> Result<Dynamic, String> {
        copy(self.of(whole).ok_or_else(|| self.missing())?, self.ty()?)
    }

    /// Gives this field of `whole` a value [from scripts](from_scripts).
    pub fn assign(&self, whole: &mut dyn PartialReflect, value: &dyn PartialReflect) -> Result<(), String> {
        let place = match self.position {
            Some(position) => field_at_mut(whole, position).ok_or_else(|| self.missing())?,
            None => whole,
        };
        empty_lists(place);
        place.try_apply(value).map_err(|error| error.to_string())
    }

    fn missing(&self) -> String {
        format!("the field `{}` is missing", self.name)
    }
}

/// Applying one list to another never makes it shorter.
fn empty_lists(value: &mut dyn PartialReflect) {
    if let ReflectMut::List(list) = value.reflect_mut() {
        list.drain();
    }
    for position in 0.. {
        let Some(field) = field_at_mut(value, position) else { break };
        empty_lists(field);
    }
}
