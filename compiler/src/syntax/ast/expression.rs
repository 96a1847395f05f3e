//! Expressions.

use super::{BinaryOperator, BlockId, ExprId, Name, Path, PatternId, TypeExprId, UnaryOperator};
use crate::source::{Span, Symbol};

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Which expression.
    pub kind: ExprKind,
    /// Where it is written.
    pub span: Span,
}

/// The kinds of expression.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// An integer. Only the minimum, `-9223372036854775808`, includes its sign.
    Int(i64),
    /// A float.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// `none`
    None,
    /// A string without interpolation, with its escapes resolved.
    String(Box<str>),
    /// A string with at least one `{value}`.
    Interpolation(Vec<StringPart>),
    /// A name.
    Name(Symbol),
    /// `_`, which means something only as the target of an assignment.
    Discard,
    /// `self`
    SelfValue,
    /// `super`, as in `super.name()` and `super()`.
    Super,
    /// `(inner)`
    Parenthesised(ExprId),
    /// `()`, `(a,)` or `(a, b)`.
    Tuple(Vec<ExprId>),
    /// `[a, b]`
    List(Vec<ExprId>),
    /// `[key: value]` or `[:]`.
    Map(Vec<(ExprId, ExprId)>),
    /// `-operand`, `!operand` or `~operand`.
    Unary { operator: UnaryOperator, operand: ExprId },
    /// `left + right`, and every other infix operator.
    Binary { operator: BinaryOperator, operator_span: Span, left: ExprId, right: ExprId },
    /// `target = value`, or `target += value` with an operator. It stands only as a statement, or as the body of a
    /// lambda or an arm.
    Assign { operator: Option<BinaryOperator>, operator_span: Span, target: ExprId, value: ExprId },
    /// `value is Type`
    Is { value: ExprId, ty: TypeExprId },
    /// `value as Type`
    As { value: ExprId, ty: TypeExprId },
    /// `value!`
    Unwrap(ExprId),
    /// `receiver.name`, or `receiver?.name` if optional. A half-typed `receiver.` has no name, and has been reported.
    Member { receiver: ExprId, name: Option<Name>, optional: bool },
    /// `receiver.0`, or `receiver?.0` if optional.
    TupleField { receiver: ExprId, index: u32, index_span: Span, optional: bool },
    /// `receiver[index]`
    Index { receiver: ExprId, index: ExprId },
    /// `callee(arguments)`
    Call { callee: ExprId, arguments: Arguments },
    /// `base<Types>`, where `base` is a name or a member. A call or a member access follows.
    Generic { base: ExprId, arguments: Vec<TypeExprId> },
    /// `|parameters| body` or `task |parameters| body`.
    Lambda(Box<Lambda>),
    /// `if condition { .. } else otherwise`, where `otherwise` is a `Block` or another `If`.
    If { condition: ExprId, then: BlockId, otherwise: Option<ExprId> },
    /// `let pattern: Type = value`. The parser takes it as any operand, though only conditions may hold it.
    Let { pattern: PatternId, ty: Option<TypeExprId>, value: ExprId },
    /// `match subject { arms }`
    Match { subject: ExprId, arms: Vec<Arm> },
    /// `do { .. }`
    Do(BlockId),
    /// `{ .. }` after `else` or `bg`, or as the body of a lambda or an arm.
    Block(BlockId),
    /// `return` or `return value`.
    Return(Option<ExprId>),
    /// `break`
    Break,
    /// `continue`
    Continue,
    /// `goto State` or `goto State(arguments)`.
    Goto { state: Name, arguments: Arguments },
    /// `bg call()`, or `bg { .. }` with a `Block`. The parser takes any operand.
    Background(ExprId),
    /// `spawn prefab(options) { entries }`
    Spawn(Box<Spawn>),
    /// Text that is no expression, or the gap where one is missing.
    Error,
}

/// The arguments of a call, as written.
#[derive(Clone, Debug)]
pub struct Arguments {
    /// The arguments. Named ones may stand anywhere.
    pub list: Vec<Argument>,
    /// The parentheses and what they hold. Where they may be left out and are, the empty span at their place.
    pub span: Span,
}

/// `value` or `name: value`.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// The name before the colon.
    pub name: Option<Name>,
    /// What is passed.
    pub value: ExprId,
}

/// A piece of an interpolated string.
#[derive(Clone, Debug)]
pub enum StringPart {
    /// Text, with its escapes resolved. It is never empty.
    Text(Box<str>),
    /// `{value}` or `{value:format}`.
    Value(ExprId, Option<Format>),
}

/// What follows the colon in `{value:*^+#08.2x}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// What pads the text: a space unless given.
    pub fill: char,
    /// `<`, `^` or `>`.
    pub align: Option<Align>,
    /// `+`: a sign on positive numbers too.
    pub plus: bool,
    /// `#`: a prefix such as `0x`.
    pub alternate: bool,
    /// `0`: zeros between the sign and the digits.
    pub zero: bool,
    /// The least number of characters: 0 unless given.
    pub width: u16,
    /// The number after the point.
    pub precision: Option<u16>,
    /// One of `x X b o e E`.
    pub kind: Option<char>,
    /// The text after the colon.
    pub span: Span,
}

/// Where text stands in a wider field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// `<`
    Left,
    /// `^`
    Centre,
    /// `>`
    Right,
}

/// `task |parameters| -> Result body`
#[derive(Clone, Debug)]
pub struct Lambda {
    /// Whether `task` stands in front.
    pub is_task: bool,
    /// Its parameters.
    pub parameters: Vec<LambdaParameter>,
    /// The type after `->`.
    pub result: Option<TypeExprId>,
    /// An expression, an `Assign` or a `Block`.
    pub body: ExprId,
}

/// `x`, `x: int`, `_` or `(a, b)`.
#[derive(Clone, Copy, Debug)]
pub struct LambdaParameter {
    /// The names that it binds.
    pub pattern: PatternId,
    /// The type, if written.
    pub ty: Option<TypeExprId>,
}

/// `pattern if guard => body`
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// What it matches.
    pub pattern: PatternId,
    /// The condition after `if`.
    pub guard: Option<ExprId>,
    /// An expression, an `Assign` or a `Block`.
    pub body: ExprId,
    /// The whole arm.
    pub span: Span,
}

/// `spawn prefab(options) { entries }`, in which each part may be left out.
#[derive(Clone, Debug)]
pub struct Spawn {
    /// A dotted name, perhaps indexed.
    pub prefab: Option<ExprId>,
    /// `name` and `parent`.
    pub options: Arguments,
    /// The entries in the braces.
    pub entries: Vec<SpawnEntry>,
}

/// An entry of a prefab or a spawn.
#[derive(Clone, Debug)]
pub enum SpawnEntry {
    /// `Component(arguments)`
    Component(Path, Arguments),
    /// `shared_field = value`
    Shared(Name, ExprId),
    /// Text that is no entry. It may have been meant as any component.
    Error(Span),
}
