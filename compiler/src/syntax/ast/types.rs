//! Types as they are written.

use super::{Path, TypeExprId};
use crate::source::Span;

/// A written type.
#[derive(Clone, Debug)]
pub struct TypeExpr {
    /// Which type.
    pub kind: TypeExprKind,
    /// Where it is written.
    pub span: Span,
}

/// The kinds of written type.
#[derive(Clone, Debug)]
pub enum TypeExprKind {
    /// `int`, `steering.Agent` or `Map<K, V>`.
    Named { path: Path, arguments: Vec<TypeExprId> },
    /// `T?`
    Optional(TypeExprId),
    /// `(T)`
    Parenthesised(TypeExprId),
    /// `()`, `(A,)` or `(A, B)`.
    Tuple(Vec<TypeExprId>),
    /// `fn(A) -> R` or `task(A) -> R`.
    Function { is_task: bool, parameters: Vec<TypeExprId>, result: Option<TypeExprId> },
    /// Text that is no type, or the gap where one is missing.
    Error,
}
