//! Interned types. Two types are the same exactly when their [`Type`] handles are equal.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{GenericId, TypeDefId};
use crate::stack::with_room;

/// A handle to a type; [`Types::kind`] tells what it is. Aliases are already expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

/// A shared list of types, cheap to clone.
pub type TypeList = Rc<[Type]>;

/// The shape of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// Stands in after a reported mistake, and fits everywhere.
    Error,
    /// The type of what gives no value, such as `return` and `fault(..)`.
    Never,
    /// `bool`.
    Bool,
    /// `int`.
    Int,
    /// `float`.
    Float,
    /// `string`.
    String,
    /// `Entity`.
    Entity,
    /// `Task`.
    Task,
    /// `Prefab`.
    Prefab,
    /// `Component`: a reference to a component of any class.
    AnyComponent,
    /// A value with 32-bit lanes.
    Vector(VectorKind),
    /// `T?`.
    Optional(Type),
    /// `(A, B)`; the empty tuple is [`Type::UNIT`].
    Tuple(TypeList),
    /// `List<T>`.
    List(Type),
    /// `Map<K, V>`.
    Map(Type, Type),
    /// `Set<T>`.
    Set(Type),
    /// `fn(A) -> R`, or `task(A) -> R`.
    Function(FunctionType),
    /// A declared type that is not built in, with one argument for each of its generic parameters.
    Named(TypeDefId, TypeList),
    /// A generic parameter.
    Generic(GenericId),
}

/// The type of a function value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// What it takes.
    pub parameters: TypeList,
    /// What it gives.
    pub result: Type,
    /// Whether it is a `task`.
    pub waits: bool,
}

/// The types with 32-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorKind {
    /// `vec2`.
    Vec2,
    /// `vec3`.
    Vec3,
    /// `vec4`.
    Vec4,
    /// `quat`.
    Quat,
    /// `color`.
    Color,
    /// `ivec2`.
    IVec2,
    /// `ivec3`.
    IVec3,
}

impl VectorKind {
    /// The names of the lanes, in order.
    pub fn lanes(self) -> &'static [&'static str] {
        match self {
            Self::Vec2 | Self::IVec2 => &["x", "y"],
            Self::Vec3 | Self::IVec3 => &["x", "y", "z"],
            Self::Vec4 | Self::Quat => &["x", "y", "z", "w"],
            Self::Color => &["r", "g", "b", "a"],
        }
    }

    /// What a lane reads as: `int` or `float`.
    pub fn lane_type(self) -> Type {
        if matches!(self, Self::IVec2 | Self::IVec3) { Type::INT } else { Type::FLOAT }
    }
}

impl Type {
    /// See [`TypeKind::Error`].
    pub const ERROR: Self = Self(0);
    /// See [`TypeKind::Never`].
    pub const NEVER: Self = Self(1);
    /// `()`.
    pub const UNIT: Self = Self(2);
    /// `bool`.
    pub const BOOL: Self = Self(3);
    /// `int`.
    pub const INT: Self = Self(4);
    /// `float`.
    pub const FLOAT: Self = Self(5);
    /// `string`.
    pub const STRING: Self = Self(6);
    /// `Entity`.
    pub const ENTITY: Self = Self(7);
    /// `Task`.
    pub const TASK: Self = Self(8);
    /// `Prefab`.
    pub const PREFAB: Self = Self(9);
    /// See [`TypeKind::AnyComponent`].
    pub const ANY_COMPONENT: Self = Self(10);
}

impl TypeKind {
    /// The types written directly inside this one: its elements, arguments, or parameters and result.
    pub fn parts(&self) -> impl Iterator<Item = Type> + '_ {
        let (list, first, second): (&[Type], _, _) = match self {
            Self::Optional(part) | Self::List(part) | Self::Set(part) => (&[], Some(*part), None),
            Self::Map(key, value) => (&[], Some(*key), Some(*value)),
            Self::Tuple(parts) | Self::Named(_, parts) => (parts, None, None),
            Self::Function(function) => (&function.parameters, Some(function.result), None),
            _ => (&[], None, None),
        };
        list.iter().copied().chain(first).chain(second)
    }

    /// The same shape, with each of its [`parts`](Self::parts) changed.
    pub fn map_parts(&self, mut change: impl FnMut(Type) -> Type) -> Self {
        match self {
            Self::Optional(part) => Self::Optional(change(*part)),
            Self::List(part) => Self::List(change(*part)),
            Self::Set(part) => Self::Set(change(*part)),
            Self::Map(key, value) => Self::Map(change(*key), change(*value)),
            Self::Tuple(parts) => Self::Tuple(parts.iter().copied().map(change).collect()),
            Self::Named(def, parts) => Self::Named(*def, parts.iter().copied().map(change).collect()),
            Self::Function(function) => Self::Function(FunctionType {
                parameters: function.parameters.iter().copied().map(&mut change).collect(),
                result: change(function.result),
                waits: function.waits,
            }),
            simple => simple.clone(),
        }
    }
}

/// The table of all types. It grows through a shared reference, so any pass may make new ones.
#[derive(Debug)]
pub struct Types {
    rows: RefCell<Vec<Row>>,
    handles: RefCell<FxHashMap<TypeKind, Type>>,
}

#[derive(Debug)]
struct Row {
    kind: TypeKind,
    has_generic: bool,
    has_error: bool,
    size: u32,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::{AnyComponent, Bool, Entity, Error, Float, Int, Never, Prefab, String, Task, Tuple};
        let types = Self { rows: RefCell::default(), handles: RefCell::default() };
        // In the order of the constants of `Type`.
        for kind in [Error, Never, Tuple(Rc::new([])), Bool, Int, Float, String, Entity, Task, Prefab, AnyComponent] {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    /// The handle of a type.
    pub fn intern(&self, kind: TypeKind) -> Type {
        if let Some(&known) = self.handles.borrow().get(&kind) {
            return known;
        }
        let row = Row {
            has_generic: matches!(kind, TypeKind::Generic(_)) || kind.parts().any(|part| self.has_generic(part)),
            has_error: kind == TypeKind::Error || kind.parts().any(|part| self.has_error(part)),
            size: kind.parts().fold(1, |size: u32, part| size.saturating_add(self.size(part))),
            kind: kind.clone(),
        };
        let mut rows = self.rows.borrow_mut();
        let handle = Type(u32::try_from(rows.len()).expect("memory ends before type handles do"));
        rows.push(row);
        self.handles.borrow_mut().insert(kind, handle);
        handle
    }

    /// What a type is.
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.rows.borrow()[ty.0 as usize].kind.clone()
    }

    /// Whether a generic parameter occurs anywhere in `ty`.
    pub fn has_generic(&self, ty: Type) -> bool {
        self.rows.borrow()[ty.0 as usize].has_generic
    }

    /// Whether [`Type::ERROR`] occurs anywhere in `ty`.
    pub fn has_error(&self, ty: Type) -> bool {
        self.rows.borrow()[ty.0 as usize].has_error
    }

    /// How many types it takes to write `ty` out, itself included; saturating.
    pub fn size(&self, ty: Type) -> u32 {
        self.rows.borrow()[ty.0 as usize].size
    }

    /// `inner?`.
    pub fn optional(&self, inner: Type) -> Type {
        self.intern(TypeKind::Optional(inner))
    }

    /// The `T` of a `T?`.
    pub fn inside_optional(&self, ty: Type) -> Option<Type> {
        match self.rows.borrow()[ty.0 as usize].kind {
            TypeKind::Optional(inner) => Some(inner),
            _ => None,
        }
    }

    /// The tuple of `items`.
    pub fn tuple(&self, items: impl IntoIterator<Item = Type>) -> Type {
        self.intern(TypeKind::Tuple(items.into_iter().collect()))
    }

    /// Replaces each of `generics` in `ty` by the argument at the same position, all at once.
    pub fn substitute(&self, ty: Type, generics: &[GenericId], arguments: &[Type]) -> Type {
        if generics.is_empty() || !self.has_generic(ty) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Generic(generic) => {
                generics.iter().zip(arguments).find(|(known, _)| **known == generic).map_or(ty, |(_, &given)| given)
            }
            kind => with_room(|| self.intern(kind.map_parts(|part| self.substitute(part, generics, arguments)))),
        }
    }
}
