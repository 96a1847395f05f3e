//! Gambol types as Rust code describes them, and the check of one against a script's type.

use std::any;
use std::fmt;

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::{self as bytecode, ClassId, Type, TypeId, Unit, VectorKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::host::StatedType;

/// The Gambol type that a [`Value`](super::Value) stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// `int`.
    Int,
    /// `float`.
    Float,
    /// `bool`.
    Bool,
    /// `string`.
    Text,
    /// A vector, a quaternion or a colour.
    #[doc(hidden)]
    Vector(VectorKind),
    /// `Entity`.
    Entity,
    /// `Task`.
    Task,
    /// `T?`.
    Optional(Box<Shape>),
    /// A tuple, or `()`.
    Tuple(Vec<Shape>),
    /// `List<T>`.
    List(Box<Shape>),
    /// `Set<T>`.
    Set(Box<Shape>),
    /// `Map<K, V>`.
    Map(Box<Shape>, Box<Shape>),
    /// A struct, a message or an enum. It is described on demand, since it may hold a list of itself.
    #[doc(hidden)]
    Declared(fn() -> Declaration),
    /// The class or component that the host registered for the Rust type of this id and name.
    #[doc(hidden)]
    Object(any::TypeId, &'static str),
    /// A function type with these parameters and this result. A result of `Task` makes it a `task(..)`.
    Function(Vec<Shape>, Box<Shape>),
    /// A type of the declarations that the host has stated as source.
    #[doc(hidden)]
    Stated(StatedType),
    /// Whatever type the script has.
    Any,
}

/// A struct, a message or an enum.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its name in scripts, without a module.
    pub name: &'static str,
    /// Its documentation.
    pub doc: &'static str,
    /// What it is made of.
    pub kind: DeclarationKind,
}

/// What a [`Declaration`] is made of.
#[derive(Clone, Debug)]
pub enum DeclarationKind {
    /// The fields of a `struct`.
    Struct(Vec<Member>),
    /// The fields of a `message`.
    Message(Vec<Member>),
    /// The variants of an `enum`.
    Enum(Vec<Variant>),
}

/// A field of a struct, a message or a variant.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name, or nothing if Rust has none for it, in which case any fits.
    pub name: &'static str,
    /// Its documentation.
    pub doc: &'static str,
    /// Its type.
    pub shape: Shape,
}

/// One case of an enum.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// Its documentation.
    pub doc: &'static str,
    /// Its payload.
    pub fields: Vec<Member>,
}

impl Shape {
    /// Whether this is `()`.
    #[doc(hidden)]
    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Tuple(items) if items.is_empty())
    }

    /// The type as source writes it. `name` gives the name of each declared type and each class in it.
    #[doc(hidden)]
    pub fn spell(&self, name: &mut dyn FnMut(&Self) -> String) -> String {
        let mut all = |shapes: &[Self]| shapes.iter().map(|shape| shape.spell(name)).collect::<Vec<_>>().join(", ");
        match self {
            Self::Int => "int".into(),
            Self::Float => "float".into(),
            Self::Bool => "bool".into(),
            Self::Text => "string".into(),
            Self::Vector(kind) => kind.name().into(),
            Self::Entity => "Entity".into(),
            Self::Task => "Task".into(),
            Self::Optional(payload) if matches!(**payload, Self::Function(..)) => format!("({})?", payload.spell(name)),
            Self::Optional(payload) => payload.spell(name) + "?",
            Self::Tuple(items) => format!("({})", all(items)),
            Self::List(element) => format!("List<{}>", element.spell(name)),
            Self::Set(element) => format!("Set<{}>", element.spell(name)),
            Self::Map(key, value) => format!("Map<{}, {}>", key.spell(name), value.spell(name)),
            Self::Function(parameters, result) => match &**result {
                Self::Task => format!("task({})", all(parameters)),
                result if result.is_unit() => format!("fn({})", all(parameters)),
                result => format!("fn({}) -> {}", all(parameters), result.spell(name)),
            },
            Self::Stated(stated) => stated.to_string(),
            Self::Declared(_) | Self::Object(..) | Self::Any => name(self),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&mut |named| match named {
            Self::Declared(describe) => describe().name.into(),
            Self::Object(_, rust_name) => rust_name.rsplit("::").next().unwrap_or_default().into(),
            _ => "_".into(),
        }))
    }
}

/// Compares shapes with the types of one unit. Declared types fit by their names and those of their members, in order.
pub(crate) struct Matcher<'a> {
    unit: &'a Unit,
    /// The Rust type of each class that the host provides.
    classes: &'a FxHashMap<ClassId, any::TypeId>,
    /// The declared types that are being compared or have been, which ends recursion.
    assumed: FxHashSet<(usize, TypeId)>,
    /// The declared type of the right name that had other members.
    differing: Option<String>,
}

impl<'a> Matcher<'a> {
    pub fn new(unit: &'a Unit, classes: &'a FxHashMap<ClassId, any::TypeId>) -> Self {
        Self { unit, classes, assumed: FxHashSet::default(), differing: None }
    }

    /// What to add to a complaint whose two types might read the same.
    pub fn detail(&self) -> String {
        let explain = |name| format!("; the members of `{name}` differ in name, type or order");
        self.differing.as_ref().map(explain).unwrap_or_default()
    }

    pub fn all_fit(&mut self, shapes: &[Shape], types: &[TypeId]) -> bool {
        shapes.len() == types.len() && shapes.iter().zip(types).all(|(shape, &ty)| self.fits(shape, ty))
    }

    pub fn fits_signature(&mut self, parameters: &[Shape], result: &Shape, to: &bytecode::host::Signature) -> bool {
        self.all_fit(parameters, &to.parameters)
            && if to.waits { matches!(result, Shape::Task) } else { self.fits(result, to.result) }
    }

    pub fn fits(&mut self, shape: &Shape, id: TypeId) -> bool {
        let unit = self.unit;
        match (shape, &unit.types[id]) {
            (Shape::Any, _) | (Shape::Int, Type::Int) | (Shape::Float, Type::Float) | (Shape::Bool, Type::Bool) => true,
            (Shape::Text, Type::String) | (Shape::Entity, Type::Entity) | (Shape::Task, Type::Task) => true,
            (Shape::Vector(VectorKind::Vec4), Type::Vector(kind)) => kind.lanes() == 4,
            (Shape::Vector(wanted), Type::Vector(kind)) => wanted == kind,
            (Shape::Optional(inner), &Type::Optional(ty))
            | (Shape::List(inner), &Type::List(ty))
            | (Shape::Set(inner), &Type::Set(ty)) => self.fits(inner, ty),
            (Shape::Map(key, value), &Type::Map(k, v)) => self.fits(key, k) && self.fits(value, v),
            (Shape::Tuple(items), Type::Tuple(types)) => self.all_fit(items, types),
            (&Shape::Declared(describe), _) => {
                !self.assumed.insert((describe as usize, id)) || self.declaration_fits(&describe(), id)
            }
            (Shape::Stated(stated), _) => {
                let fits = stated.is(unit, id);
                if !fits && stated.to_string() == source_type_name(unit, id) {
                    self.differing.get_or_insert_with(|| stated.to_string());
                }
                fits
            }
            (Shape::Object(rust_type, _), Type::Object(class)) => self.classes.get(class) == Some(rust_type),
            (Shape::Function(parameters, result), &Type::Object(class)) => {
                let found = unit.function_types.iter().find(|ty| unit.methods[ty.call].owner == class);
                found.is_some_and(|ty| self.fits_signature(parameters, result, &ty.signature))
            }
            _ => false,
        }
    }

    fn declaration_fits(&mut self, declaration: &Declaration, id: TypeId) -> bool {
        let is_called = |name| Unit::short_name(name) == declaration.name;
        let fits = match (&declaration.kind, &self.unit.types[id]) {
            (DeclarationKind::Struct(fields) | DeclarationKind::Message(fields), Type::Struct(declared))
                if is_called(&declared.name) =>
            {
                self.members_fit(fields, &declared.fields)
            }
            (DeclarationKind::Enum(variants), Type::Enum(declared)) if is_called(&declared.name) => {
                let mut pairs = variants.iter().zip(&declared.variants);
                variants.len() == declared.variants.len()
                    && pairs.all(|(ours, theirs)| {
                        ours.name == theirs.name && self.members_fit(&ours.fields, &theirs.fields)
                    })
            }
            _ => return false,
        };
        if !fits {
            self.differing.get_or_insert_with(|| declaration.name.to_owned());
        }
        fits
    }

    fn members_fit(&mut self, ours: &[Member], theirs: &[bytecode::Member]) -> bool {
        let mut pairs = ours.iter().zip(theirs);
        ours.len() == theirs.len()
            && pairs
                .all(|(our, their)| (our.name.is_empty() || our.name == their.name) && self.fits(&our.shape, their.ty))
    }
}
