//! Blocks and statements.

use super::{BlockId, ExprId, PatternId, StatementId, TypeExprId};
use crate::source::Span;

/// `{ statements }`. A block that is missing from the text holds one `Error` statement.
#[derive(Clone, Debug)]
pub struct Block {
    /// The statements. A `;` after the last one changes nothing.
    pub statements: Vec<StatementId>,
    /// The braces and what they hold.
    pub span: Span,
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Which statement.
    pub kind: StatementKind,
    /// Where it is written.
    pub span: Span,
}

/// The kinds of statement.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `let pattern: Type = value`, or the same with `var`. A missing value has been reported, and is an `Error`.
    Let { mutable: bool, keyword: Span, pattern: PatternId, ty: Option<TypeExprId>, value: ExprId },
    /// An expression or an assignment.
    Expr(ExprId),
    /// `while condition { .. }`
    While { condition: ExprId, body: BlockId },
    /// `for pattern in iterable { .. }`
    For { pattern: PatternId, iterable: ExprId, body: BlockId },
    /// `defer { .. }`
    Defer(BlockId),
    /// Two or more statements joined by `and`. The parser takes any statement as a branch.
    Group(Vec<StatementId>),
    /// `race { .. }`, each statement of which is a branch.
    Race(BlockId),
    /// Text that is no statement. It may have been meant to return, or to give the block's value.
    Error,
}
