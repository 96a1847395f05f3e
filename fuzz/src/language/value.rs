//! The evaluator's values, with the manual's rules for equality, order and printing.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use super::evaluate::Scope;
use super::tree::Lambda;
use super::types::{Vector, listed};

#[derive(Clone)]
pub enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(Rc<str>),
    /// Each lane is a number that 32 bits hold.
    Vector(Vector, Vec<Value>),
    Optional(Option<Box<Value>>),
    Tuple(Vec<Value>),
    Record(Box<Record>),
    Object(Rc<RefCell<Record>>),
    List(Rc<Collection>),
    Set(Rc<Collection>),
    /// Its items are pairs.
    Map(Rc<Collection>),
    Closure(Rc<Lambda>, Scope),
    /// A function of this name, or with a receiver, a method.
    Function(String, Option<Box<Value>>),
}

/// The contents of a struct, a variant or an object.
#[derive(Clone)]
pub struct Record {
    pub ty: String,
    /// Its position and its name.
    pub variant: Option<(usize, String)>,
    pub fields: Vec<(String, Value)>,
}

pub struct Collection {
    pub items: RefCell<Vec<Value>>,
    /// Counts the times that it has gained or lost items.
    pub version: Cell<u64>,
}

impl Record {
    pub fn field(&mut self, name: &str) -> &mut Value {
        &mut self.fields.iter_mut().find(|field| field.0 == name).expect("the field is declared").1
    }
}

impl Collection {
    pub fn new(items: Vec<Value>) -> Rc<Self> {
        Rc::new(Self { items: RefCell::new(items), version: Cell::new(0) })
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        let mut items = self.items.borrow_mut();
        let (before, result) = (items.len(), change(&mut items));
        self.version.set(self.version.get() + u64::from(items.len() != before));
        result
    }
}

macro_rules! accessors {
    ($($name:ident -> $ty:ty: $pattern:pat => $value:expr;)*) => {$(
        pub fn $name(&self) -> $ty {
            match self {
                $pattern => $value,
                other => panic!("the generator gave {other} where `{}` was needed", stringify!($name)),
            }
        }
    )*};
}

impl Value {
    pub const UNIT: Self = Self::Tuple(Vec::new());
    pub const NONE: Self = Self::Optional(None);

    accessors! {
        int -> i64: Self::Int(value) => *value;
        float -> f64: Self::Float(value) => *value;
        bool -> bool: Self::Bool(value) => *value;
        text -> &str: Self::Text(value) => value;
        parts -> &[Self]: Self::Tuple(parts) | Self::Vector(_, parts) => parts;
        present -> Option<Self>: Self::Optional(value) => value.as_deref().cloned();
        collection -> &Collection: Self::List(shared) | Self::Set(shared) | Self::Map(shared) => shared;
    }

    /// The name of the type of a struct, variant or object.
    pub fn type_name(&self) -> Option<String> {
        match self {
            Self::Record(record) => Some(record.ty.clone()),
            Self::Object(object) => Some(object.borrow().ty.clone()),
            Self::Optional(inner) => inner.as_ref()?.type_name(),
            _ => None,
        }
    }

    /// A copy of the items of a collection.
    pub fn items(&self) -> Vec<Self> {
        self.collection().items.borrow().clone()
    }

    /// Where a list or set has this item, or a map this key.
    pub fn position(&self, wanted: &Self) -> Option<usize> {
        let is_map = matches!(self, Self::Map(_));
        self.collection().items.borrow().iter().position(|item| wanted == if is_map { &item.parts()[0] } else { item })
    }

    /// Adds or replaces an entry of a map.
    pub fn put(&self, key: Self, value: Self) {
        let (position, entry) = (self.position(&key), Self::Tuple(vec![key, value]));
        self.collection().change(|entries| match position {
            Some(position) => entries[position] = entry,
            None => entries.push(entry),
        });
    }

    /// A number as a lane holds it.
    pub fn narrowed(&self) -> Self {
        match self {
            Self::Int(value) => Self::Int((*value as i32).into()),
            other => Self::Float((other.float() as f32).into()),
        }
    }

    /// The value as `print` writes it. `Display` gives its form inside another value.
    pub fn shown(&self) -> String {
        match self {
            Self::Text(text) => text.to_string(),
            Self::Optional(Some(inner)) => inner.shown(),
            other => other.to_string(),
        }
    }

    /// About how much work it is to copy, compare or print.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Text(text) => text.len() / 4,
            Self::Optional(inner) => inner.as_deref().map_or(0, Self::size),
            Self::Tuple(parts) => parts.iter().map(Self::size).sum(),
            Self::Record(record) => record.fields.iter().map(|field| field.1.size()).sum(),
            Self::List(all) | Self::Set(all) | Self::Map(all) => all.items.borrow().iter().map(Self::size).sum(),
            _ => 0,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Optional(a), Self::Optional(b)) => a == b,
            (Self::Vector(_, a), Self::Vector(_, b)) | (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => a.variant == b.variant && a.fields == b.fields,
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::List(_), Self::List(_)) => self.items() == other.items(),
            (Self::Set(_) | Self::Map(_), _) => {
                let (ours, theirs) = (self.items(), other.items());
                ours.len() == theirs.len() && ours.iter().all(|item| theirs.contains(item))
            }
            _ => self.partial_cmp(other) == Some(Ordering::Equal),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.partial_cmp(b),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.partial_cmp(b),
            (Self::Tuple(a), Self::Tuple(b)) => a.partial_cmp(b),
            (Self::Record(a), Self::Record(b)) => a.variant.partial_cmp(&b.variant),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Bool(value) => value.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Vector(kind, lanes) if kind.of_ints => write!(f, "{kind}({})", listed(lanes)),
            Self::Vector(kind, lanes) => {
                write!(f, "{kind}({})", listed(lanes.iter().map(|lane| format!("{:?}", lane.float() as f32))))
            }
            Self::Optional(None) => f.write_str("none"),
            Self::Optional(Some(inner)) => inner.fmt(f),
            Self::Tuple(parts) => write!(f, "({})", listed(parts)),
            Self::Record(record) => {
                let fields = listed(record.fields.iter().map(|(name, value)| format!("{name}: {value}")));
                match &record.variant {
                    Some((_, name)) if fields.is_empty() => f.write_str(name),
                    Some((_, name)) => write!(f, "{name}({fields})"),
                    None => write!(f, "{}({fields})", record.ty),
                }
            }
            Self::Object(object) => f.write_str(&object.borrow().ty),
            Self::List(_) => write!(f, "[{}]", listed(self.items())),
            Self::Set(_) => write!(f, "Set[{}]", listed(self.items())),
            Self::Map(entries) if entries.items.borrow().is_empty() => f.write_str("[:]"),
            Self::Map(_) => {
                let entry = |pair: &Self| format!("{}: {}", pair.parts()[0], pair.parts()[1]);
                write!(f, "[{}]", listed(self.items().iter().map(entry)))
            }
            Self::Closure(..) | Self::Function(..) => f.write_str("a function"),
        }
    }
}

macro_rules! conversions {
    ($($ty:ty: |$from:ident| $value:expr;)*) => {$(
        impl From<$ty> for Value {
            fn from($from: $ty) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    (): |_unit| Self::UNIT;
    i64: |value| Self::Int(value);
    usize: |count| Self::Int(count as i64);
    f64: |value| Self::Float(value);
    bool: |value| Self::Bool(value);
    &str: |text| Self::Text(text.into());
    String: |text| Self::Text(text.into());
    Vec<Value>: |items| Self::List(Collection::new(items));
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        Self::Optional(value.map(|value| Box::new(value.into())))
    }
}
