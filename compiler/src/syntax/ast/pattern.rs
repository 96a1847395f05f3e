//! Patterns, in `match` arms and wherever names are bound.

use super::{ExprId, Name, Path, PatternId, TypeExprId};
use crate::source::Span;

/// A pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Which pattern.
    pub kind: PatternKind,
    /// Where it is written.
    pub span: Span,
}

/// The kinds of pattern.
#[derive(Clone, Debug)]
pub enum PatternKind {
    /// `_`
    Wildcard,
    /// A bare name. In an arm it is a variant or a constant if it starts with a capital; otherwise it binds.
    Name(Name),
    /// A dotted name: a variant or a constant.
    Path(Path),
    /// `Variant(fields)`
    Variant { path: Path, fields: Vec<PatternId> },
    /// `none`
    None,
    /// A number, perhaps negated, a string or a `bool`.
    Literal(ExprId),
    /// `start..end` or `start..=end`. A bound is a literal or a dotted name, perhaps negated.
    Range { start: ExprId, end: ExprId, inclusive: bool },
    /// `(inner)`
    Parenthesised(PatternId),
    /// `()`, `(a,)` or `(a, b)`.
    Tuple(Vec<PatternId>),
    /// `name: Type`, or `_: Type` without a name.
    Typed { name: Option<Name>, ty: TypeExprId },
    /// `a | b`
    Or(Vec<PatternId>),
    /// Text that is no pattern, or the gap where one is missing.
    Error,
}
