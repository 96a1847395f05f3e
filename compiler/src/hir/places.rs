//! What an assignment or a `mut fn` can change.

use super::{ExprId, FieldId, GlobalId, LocalId, Type};
use crate::source::Span;

/// Somewhere to store: a variable or a cell of the heap, then a path into the value that it holds.
#[derive(Clone, Debug)]
pub struct Place {
    /// Where the whole value is kept.
    pub root: PlaceRoot,
    /// The type of the whole value.
    pub root_type: Type,
    /// The steps into it, each with the type that it leads to.
    pub path: Vec<(Step, Type)>,
    /// Its extent.
    pub span: Span,
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug)]
pub enum PlaceRoot {
    /// In a variable.
    Local(LocalId),
    /// In a global.
    Global(GlobalId),
    /// In a field of an object or state record, which may inherit it.
    Field(ExprId, FieldId),
    /// In `list[index]`.
    Element(ExprId, ExprId),
    /// In `map[key]`, which is read by the library's `at` and stored by its `set`.
    Entry(ExprId, ExprId),
}

/// A step into a value.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// To a field of a struct.
    Field(FieldId),
    /// To an item of a tuple, or a lane of a vector.
    Part(u32),
    /// Into an optional, faulting on `none`.
    Unwrap,
}

impl Place {
    /// The type of what is stored.
    pub fn ty(&self) -> Type {
        self.path.last().map_or(self.root_type, |&(_, ty)| ty)
    }
}
