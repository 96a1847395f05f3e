//! Rust's types as scripts see them, found by Bevy's reflection.
//!
//! The derive `gambol::Value` cannot serve here, since it knows neither Bevy's vectors nor its entities.

mod convert;
mod declare;
mod leaf;

use std::borrow::Cow;

use bevy_ecs::entity::Entity;
use bevy_reflect::enums::{EnumInfo, VariantInfo};
use bevy_reflect::{NamedField, PartialReflect, ReflectMut, ReflectRef, TypeInfo, UnnamedField};

pub use self::convert::{copy, for_scripts, from_scripts};
pub use self::declare::Values;
use self::leaf::Leaf;

type Info = &'static TypeInfo;

/// What a type is to scripts.
enum Kind {
    Leaf(&'static Leaf),
    Entity,
    Optional(Info),
    List(Info),
    Tuple(Vec<Field>),
    Struct(Vec<Field>),
    Enum(&'static EnumInfo),
}

impl Kind {
    fn of(info: Info) -> Result<Self, String> {
        let is_option = || info.ty().module_path() == Some("core::option");
        let kind = match info {
            _ if let Some(leaf) = Leaf::of(info) => Some(Self::Leaf(leaf)),
            _ if info.is::<Entity>() => Some(Self::Entity),
            TypeInfo::Enum(option) if is_option() => {
                option.variant("Some").and_then(|some| variant_fields(some).first()?.info).map(Self::Optional)
            }
            TypeInfo::Enum(variants) => Some(Self::Enum(variants)),
            TypeInfo::List(list) => list.item_info().map(Self::List),
            TypeInfo::Tuple(items) if items.field_len() != 1 => Some(Self::Tuple(unnamed(items.iter()))),
            _ => struct_fields(info).map(Self::Struct),
        };
        kind.ok_or_else(|| format!("scripts have no type for `{}`", info.ty().short_path()))
    }
}

/// A field of a struct, a tuple or a variant.
#[derive(Clone)]
pub struct Field {
    /// One that has no name in Rust is `value`, or `value1`, `value2` and so on.
    pub name: Cow<'static, str>,
    /// `None` for the one field of a component that is not a struct, which is all of it.
    position: Option<usize>,
    info: Option<Info>,
}

impl Field {
    pub fn ty(&self) -> Result<Info, String> {
        self.info.ok_or_else(|| format!("the type of `{}` is not known until it has a value", self.name))
    }

    fn of<'a>(&self, whole: &'a dyn PartialReflect) -> Option<&'a dyn PartialReflect> {
        let Some(position) = self.position else { return Some(whole) };
        match whole.reflect_ref() {
            ReflectRef::Struct(it) => it.field_at(position),
            ReflectRef::TupleStruct(it) => it.field(position),
            ReflectRef::Tuple(it) => it.field(position),
            ReflectRef::Enum(it) => it.field_at(position),
            _ => None,
        }
    }
}

fn field_at_mut(whole: &mut dyn PartialReflect, position: usize) -> Option<&mut dyn PartialReflect> {
    match whole.reflect_mut() {
        ReflectMut::Struct(it) => it.field_at_mut(position),
        ReflectMut::TupleStruct(it) => it.field_mut(position),
        ReflectMut::Tuple(it) => it.field_mut(position),
        ReflectMut::Enum(it) => it.field_at_mut(position),
        _ => None,
    }
}

/// The name of a type, without its module and its arguments.
pub fn name_of(info: Info) -> &'static str {
    info.ty().ident().unwrap_or(info.ty().short_path())
}

pub fn struct_fields(info: Info) -> Option<Vec<Field>> {
    match info {
        TypeInfo::Struct(fields) => Some(named(fields.iter())),
        TypeInfo::TupleStruct(fields) => Some(unnamed(fields.iter())),
        _ => None,
    }
}

pub fn component_fields(info: Info) -> Vec<Field> {
    struct_fields(info).unwrap_or_else(|| vec![Field { name: "value".into(), position: None, info: Some(info) }])
}

fn variant_fields(variant: &VariantInfo) -> Vec<Field> {
    match variant {
        VariantInfo::Struct(fields) => named(fields.iter()),
        VariantInfo::Tuple(fields) => unnamed(fields.iter()),
        VariantInfo::Unit(_) => Vec::new(),
    }
}

fn named(fields: std::slice::Iter<NamedField>) -> Vec<Field> {
    let field = |(position, field): (usize, &NamedField)| Field {
        name: field.name().into(),
        position: Some(position),
        info: field.type_info(),
    };
    fields.enumerate().map(field).collect()
}

fn unnamed(fields: std::slice::Iter<UnnamedField>) -> Vec<Field> {
    let is_alone = fields.len() == 1;
    let field = |(position, field): (usize, &UnnamedField)| Field {
        name: if is_alone { "value".into() } else { format!("value{}", position + 1).into() },
        position: Some(position),
        info: field.type_info(),
    };
    fields.enumerate().map(field).collect()
}
