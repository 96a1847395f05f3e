//! What an editor needs to know of a program: its components, messages and prefabs.

mod constant;
mod listing;

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::world::{self, Role};
use gambol_bytecode::{Class, ClassId, Field, StructType, Type, TypeId, Unit};
use serde::Serialize;
use serde_json::Value;

use crate::Bundle;

/// The parts of a program that scenes and editors deal in, each kind by module and then by name.
///
/// It serialises as `gambol inspect --json` prints it, and displays as the plain listing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outline {
    /// Every component that can be spawned.
    pub components: Vec<ComponentOutline>,
    /// Every message.
    pub messages: Vec<MessageOutline>,
    /// Every prefab.
    pub prefabs: Vec<PrefabOutline>,
}

/// What a declaration is called, and what it says about itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Heading {
    /// The dotted path of its module.
    pub module: String,
    /// Its name in that module.
    pub name: String,
    /// Its `///` comment, or nothing.
    pub doc: String,
}

/// A component, with what it inherits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ComponentOutline {
    /// Its name and documentation.
    #[serde(flatten)]
    pub heading: Heading,
    /// The component that it extends.
    pub base: Option<String>,
    /// Its `@export` fields.
    pub fields: Vec<FieldOutline>,
    /// Its shared fields, exported or not.
    pub shared: Vec<FieldOutline>,
    /// The types of the siblings that it requires.
    pub requires: Vec<String>,
}

/// A field of a component or a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FieldOutline {
    /// Its name.
    pub name: String,
    /// Its type, as source writes it.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its default as a scene writes it, if that is a constant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// The least value that an editor should offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Value>,
    /// The greatest value that an editor should offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Value>,
    /// The distance between the values that an editor should offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Value>,
    /// What an editor should call it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its `///` comment, if it is exported.
    pub doc: String,
}

/// A message.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MessageOutline {
    /// Its name and documentation.
    #[serde(flatten)]
    pub heading: Heading,
    /// Its fields.
    pub fields: Vec<FieldOutline>,
}

/// A prefab, with its bases merged in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PrefabOutline {
    /// Its name and documentation.
    #[serde(flatten)]
    pub heading: Heading,
    /// Its components, in order.
    pub components: Vec<String>,
}

impl Outline {
    /// The outline of a compiled program.
    pub fn of(bundle: &Bundle) -> Self {
        let unit: &Unit = &bundle.unit;
        let components = unit.classes.iter().filter_map(|(id, class)| match &class.role {
            Role::Component(role) => Some(component(unit, id, role)),
            _ => None,
        });
        let messages = unit.types.table().values().iter().filter_map(|ty| match ty {
            Type::Struct(declared) if declared.is_message => Some(message(unit, declared)),
            _ => None,
        });
        let prefabs =
            unit.prefabs.values().iter().filter(|prefab| !prefab.name.is_empty()).map(|prefab| PrefabOutline {
                heading: Heading::new(&prefab.name, &prefab.doc),
                components: prefab
                    .components
                    .iter()
                    .map(|&class| unit.classes[class].short_name().to_owned())
                    .collect(),
            });
        let mut outline =
            Self { components: components.collect(), messages: messages.collect(), prefabs: prefabs.collect() };
        outline.components.sort_by(|a, b| a.heading.cmp(&b.heading));
        outline.messages.sort_by(|a, b| a.heading.cmp(&b.heading));
        outline.prefabs.sort_by(|a, b| a.heading.cmp(&b.heading));
        outline
    }
}

impl Heading {
    fn new(qualified: &str, doc: &str) -> Self {
        let name = Unit::short_name(qualified);
        let module = qualified[..qualified.len() - name.len()].trim_end_matches('.');
        Self { module: module.to_owned(), name: name.to_owned(), doc: doc.to_owned() }
    }
}

fn component(unit: &Unit, id: ClassId, role: &world::Component) -> ComponentOutline {
    let class = &unit.classes[id];
    let fields = |is_wanted: &dyn Fn(&Field) -> bool| {
        class.fields.iter().filter(|each| is_wanted(each)).map(|each| field(unit, id, each)).collect()
    };
    let required = role.requirements.iter().filter_map(|&position| class_in(unit, class.fields[position as usize].ty));
    ComponentOutline {
        heading: Heading::new(&class.name, &class.doc),
        base: class.base.map(|base| unit.classes[base].short_name().to_owned()),
        fields: fields(&|field| field.export.is_some()),
        shared: fields(&|field| shared_type(unit, field.ty).is_some()),
        requires: required
            .filter(|class| !matches!(class.role, Role::Slot { .. }))
            .map(|class| class.short_name().to_owned())
            .collect(),
    }
}

/// The class of the object that a field of type `ty` holds, optional or not.
fn class_in(unit: &Unit, ty: TypeId) -> Option<&Class> {
    let types = unit.types.table();
    let payload = if let Type::Optional(payload) = types[ty] { payload } else { ty };
    if let Type::Object(class) = types[payload] { Some(&unit.classes[class]) } else { None }
}

/// The type of the value, if a field of type `ty` holds the slot of a shared field.
pub(crate) fn shared_type(unit: &Unit, ty: TypeId) -> Option<TypeId> {
    let slot = class_in(unit, ty).filter(|class| matches!(class.role, Role::Slot { .. }))?;
    slot.fields.last().map(|value| value.ty)
}

/// The type that the source gives a field of `class`. A shared field holds a slot, and one of the host an optional.
pub(crate) fn declared_type(unit: &Unit, class: ClassId, field: &Field) -> TypeId {
    match unit.types[field.ty] {
        Type::Optional(argument) if unit.externs.contains(&class) => argument,
        _ => shared_type(unit, field.ty).unwrap_or(field.ty),
    }
}

fn field(unit: &Unit, class: ClassId, field: &Field) -> FieldOutline {
    let ty = declared_type(unit, class, field);
    let export = field.export.as_deref().cloned().unwrap_or_default();
    let is_int = unit.types.table()[ty] == Type::Int;
    let bound =
        |bound: f64| if is_int && bound.fract() == 0.0 { Value::from(bound as i64) } else { constant::float(bound) };
    FieldOutline {
        name: field.name.clone(),
        ty: source_type_name(unit, ty),
        default: field.default.as_deref().and_then(|cells| constant::value(unit, ty, cells)),
        min: export.min.map(bound),
        max: export.max.map(bound),
        step: export.step.map(bound),
        label: export.label,
        doc: export.doc,
    }
}

fn message(unit: &Unit, declared: &StructType) -> MessageOutline {
    let fields = declared.fields.iter().map(|member| FieldOutline {
        name: member.name.clone(),
        ty: source_type_name(unit, member.ty),
        ..FieldOutline::default()
    });
    MessageOutline { heading: Heading::new(&declared.name, &declared.doc), fields: fields.collect() }
}
