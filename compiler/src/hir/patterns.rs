//! Checked patterns.

use super::{LocalId, PatternId, Type, Value};
use crate::source::Span;

/// A pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// What it tests.
    pub kind: PatternKind,
    /// The type of the value that it is tried on.
    pub ty: Type,
    /// Its extent.
    pub span: Span,
}

/// What a pattern tests.
#[derive(Clone, Debug)]
pub enum PatternKind {
    /// Nothing.
    Any,
    /// Nothing; it puts the value in a variable.
    Bind(LocalId),
    /// That the value is `==` to this one, which is a number, a `bool`, a string, a vector, a struct or a prefab.
    Equals(Value),
    /// That a number lies between two others of its type; the flag tells whether the end is included.
    Range(Value, Value, bool),
    /// That an optional is absent.
    None,
    /// That an optional is present, and its value fits.
    Some(PatternId),
    /// That every item of a tuple fits.
    Tuple(Vec<PatternId>),
    /// That an enum value is the variant at this position, and all its payload fits.
    Variant(u32, Vec<PatternId>),
    /// That an object has the type of the inner pattern, and fits it as that type. The test may be one that
    /// cannot fail.
    Instance(PatternId),
    /// That one of these fits, tried in order. All bind the same variables.
    Either(Vec<PatternId>),
}
