//! Values that are known at compile time.

use std::rc::Rc;

use super::PrefabId;

/// A literal, or the result of a `const`. Its type is kept beside it, and gives it its meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `string`.
    Text(Rc<str>),
    /// An absent optional.
    None,
    /// A present optional.
    Some(Rc<Value>),
    /// The items of a tuple, the fields of a struct or message, or the lanes of a vector. A lane is a
    /// `Float` or an `Int` that is exact in 32 bits.
    Parts(Rc<[Value]>),
    /// A variant of an enum, by position, with its payload.
    Variant(u32, Rc<[Value]>),
    /// A prefab's name.
    Prefab(PrefabId),
}

impl Value {
    /// `()`.
    pub fn unit() -> Self {
        Self::Parts(Rc::new([]))
    }
}
