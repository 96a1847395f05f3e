//! Checked code: typed expressions, with every name resolved and most sugar gone.
//!
//! Operands are evaluated in the order in which they are listed, and each [`ExprId`] that can be
//! reached from the root has one parent. An operand always has exactly the type that its parent
//! needs, so types differ only across a [`Conversion`]. These forms have no node of their own:
//!
//! - `?.`, `??`, `as`, `is`, `x == none` and `if let` are [`If`](ExprKind::If) and
//!   [`Matches`](ExprKind::Matches), with unnamed locals where needed.
//! - Assigning to a tuple of places is a block that binds the right side and assigns each part.
//! - `in`, `s[i]`, reading `m[k]`, `xs + ys`, `q * q`, operator methods, formats and calling a built-in
//!   type are calls. A range is the construction of the library's `Range`.
//! - A function or method used as a value is a closure that calls it.
//! - Literals, constants and prefab names are a [`Value`].

use super::ids::index_by;
use super::{
    BinaryOp, Call, ClosureId, Comparison, Conversion, Definition, ExprId, FieldId, GlobalId, Goto, LocalId, Owner,
    Pattern, PatternId, Place, Spawn, Table, Type, UnaryOp, Value,
};
use crate::source::{Span, Symbol};

/// The code of one function, handler, default or initial value. Index it with any id of a body.
#[derive(Debug)]
pub struct Body {
    /// The locals that hold what the body is given. A function, `init` block or handler lists all that it
    /// could use, in the order of [`Input`]; a default lists only those that it does use.
    pub inputs: Vec<(Input, LocalId)>,
    /// The code, which has the type `result`.
    pub root: ExprId,
    /// What the body gives.
    pub result: Type,
    /// Whether anything in it waits, outside its lambdas and `bg` blocks. A `task` need not.
    pub waits: bool,
    /// Its expressions. Rows that the root does not reach mean nothing.
    pub exprs: Table<ExprId, Expr>,
    /// Its patterns.
    pub patterns: Table<PatternId, Pattern>,
    /// Its variables, those of its closures included.
    pub locals: Table<LocalId, Local>,
    /// Its lambdas, `bg` blocks and branches.
    pub closures: Table<ClosureId, Closure>,
    /// What each name written in it stands for, for an editor.
    pub references: Vec<(Span, Referent)>,
}

/// Something that a body is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// `self`. In a state's handler or field default it is the component; in a parameter's default, the
    /// receiver of the call. In a `mut fn` the local is mutable, and its last value is stored back.
    Receiver,
    /// In a state's handler: the record of the entry for which it runs, whose type is that state.
    State,
    /// The parameter at this position; in a parameter's default, an earlier one. A handler whose
    /// event has a parameter lists it even if it is not written.
    Parameter(u32),
    /// In a field's default: the value of an earlier field.
    Field(FieldId),
}

/// What a name in a body stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A variable of the body.
    Local(LocalId),
    /// Anything else.
    Definition(Definition),
}

/// A variable.
#[derive(Clone, Debug)]
pub struct Local {
    /// Its name; `None` for `self`, a state's record, and what the checker introduces.
    pub name: Option<Symbol>,
    /// Where it is declared.
    pub span: Span,
    /// Its declared type.
    pub ty: Type,
    /// Whether it is a `var`, or the `self` of a `mut fn`.
    pub is_mutable: bool,
    /// Whether a closure other than the one that declares it uses it.
    pub is_captured: bool,
}

/// Code that runs apart from the code around it, and shares that code's variables.
#[derive(Clone, Debug)]
pub struct Closure {
    /// How it is written.
    pub kind: ClosureKind,
    /// Its parameters.
    pub parameters: Vec<LocalId>,
    /// The outer variables that it uses, or that closures inside it use, in order of first use.
    pub captures: Vec<LocalId>,
    /// Its code, which has the type `result`.
    pub root: ExprId,
    /// What it gives; `()` for a `bg` block or a branch.
    pub result: Type,
    /// Whether anything in it waits. The type of a lambda tells whether it is a `task`.
    pub waits: bool,
    /// Its extent.
    pub span: Span,
}

/// How a closure is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClosureKind {
    /// `|x| ..` or `task |x| ..`.
    Lambda,
    /// A function, method or variant used as a value. It only makes that call.
    Forwarder,
    /// The work of a `bg`. For `bg f(x)` it is the call alone, on locals that were bound before.
    Background,
    /// A branch of `and` or `race`. A `return` or `goto` in it leaves the code around the group.
    Branch,
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// The type of its value.
    pub ty: Type,
    /// Its extent.
    pub span: Span,
}

/// What an expression does.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Stands in for a reported mistake.
    Error,
    /// A value known at compile time.
    Constant(Value),
    /// Reads a variable, as its declared type.
    Local(LocalId),
    /// Reads a global.
    Global(GlobalId),
    /// Reads a field of a struct, message, object or state record, which may inherit it.
    Field(ExprId, FieldId),
    /// Reads an item of a tuple, or a lane of a vector.
    Part(ExprId, u32),
    /// Reads `list[index]`.
    Element(ExprId, ExprId),
    /// Changes the operand's type to that of this expression.
    Convert(Conversion, ExprId),
    /// An operator on one operand of this expression's type.
    Unary(UnaryOp, ExprId),
    /// An operator on two operands of this expression's type: `int`, `float`, a `T: Number`, a vector
    /// other than `quat`, `bool` (for `& | ^`), or `string` (for `+`).
    Binary(BinaryOp, ExprId, ExprId),
    /// Compares two operands of one type. For `==` and `!=` they may instead be objects of two types,
    /// or optionals of such.
    Compare(Comparison, ExprId, ExprId),
    /// `&&`.
    And(ExprId, ExprId),
    /// `||`.
    Or(ExprId, ExprId),
    /// Whether a value fits a pattern. The pattern's variables are read only where that is known to be so:
    /// further right in a chain of [`And`](Self::And), and in the branch or loop that the chain guards.
    Matches(ExprId, PatternId),
    /// The printed forms of the operands, which may have any types, joined into a string.
    Interpolate(Vec<ExprId>),
    /// A tuple.
    Tuple(Vec<ExprId>),
    /// A new list.
    List(Vec<ExprId>),
    /// A new map.
    Map(Vec<(ExprId, ExprId)>),
    /// Builds the struct, message or class that is this expression's type: the arguments, the defaults of
    /// the other fields in field order, then any `init` blocks.
    Construct(Vec<FieldValue>),
    /// Builds the variant at this position, like [`Construct`](Self::Construct).
    Variant(u32, Vec<FieldValue>),
    /// A copy of a struct or message with some fields replaced.
    With(ExprId, Vec<FieldValue>),
    /// The position of an enum value's variant.
    VariantIndex(ExprId),
    /// A call.
    Call(Box<Call>),
    /// A function value.
    Lambda(ClosureId),
    /// Statements, then the value; without one, the block's type is `()` or `never`.
    Block(Vec<Statement>, Option<ExprId>),
    /// A condition, then one of two branches; without the second, the type is `()`.
    If(ExprId, ExprId, Option<ExprId>),
    /// The first arm that fits; one always does.
    Match(ExprId, Vec<Arm>),
    /// A condition and a body. Its type is `never` if the condition is `true` and nothing breaks out.
    While(ExprId, ExprId),
    /// What to walk, a pattern that fits every item, and a body.
    For(Sequence, PatternId, ExprId),
    /// Leaves the innermost loop, which is in the same closure. A loop's condition is outside that loop.
    Break,
    /// Starts the next pass of the innermost loop.
    Continue,
    /// Leaves the innermost closure that is not a branch, or else the body, with a value of its result type.
    Return(ExprId),
    /// Evaluates the operands of the place, then the value, then stores it.
    Assign(Box<Place>, ExprId),
    /// `+=` and its kin: evaluates the operands of the place, reads it into the local, evaluates the
    /// value (which reads that local once, first), then stores.
    Update(Box<Place>, LocalId, ExprId),
    /// `??=`: as [`Assign`](Self::Assign), but the value is evaluated and stored only if the place holds `none`.
    AssignIfNone(Box<Place>, ExprId),
    /// Starts a task, and gives its `Task`.
    Background(Owner, ClosureId),
    /// Statements joined by `and`. It waits until all have ended.
    All(Vec<ClosureId>),
    /// `race`. It waits until one branch has ended.
    Race(Vec<ClosureId>),
    /// Makes an entity.
    Spawn(Box<Spawn>),
    /// `entity.add(C(..))`, where `C` is this expression's type. The arguments may name shared fields.
    Add(ExprId, Vec<FieldValue>),
    /// The entity of a component.
    EntityOf(ExprId),
    /// Whether a component is in the state with this slot, or in one derived from it.
    InState(ExprId, u32),
    /// Evaluates the arguments, leaves as `return` does, then changes state. Never in a lambda or `bg`.
    Goto(Box<Goto>),
}

/// An argument that gives a field its value. Lists of these are in the order written.
#[derive(Clone, Copy, Debug)]
pub struct FieldValue {
    /// The field.
    pub field: FieldId,
    /// Its value.
    pub value: ExprId,
}

/// A statement of a block.
#[derive(Clone, Copy, Debug)]
pub enum Statement {
    /// Binds a value to a pattern that always fits.
    Let(PatternId, ExprId),
    /// Evaluates an expression of any type, and drops its value.
    Expr(ExprId),
    /// Evaluates an expression when the block is left. It neither waits nor jumps out.
    Defer(ExprId),
}

/// An arm of a `match`.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// What the subject must fit.
    pub pattern: PatternId,
    /// What must hold besides.
    pub guard: Option<ExprId>,
    /// The arm's value.
    pub value: ExprId,
}

/// What a `for` walks.
#[derive(Clone, Copy, Debug)]
pub enum Sequence {
    /// A range written in place: its `int` bounds, and whether the end is included.
    Bounds(ExprId, ExprId, bool),
    /// Any other `Range`.
    Range(ExprId),
    /// A list.
    List(ExprId),
    /// A list written with `.enumerate()`; the items are `(int, T)`.
    Enumerate(ExprId),
    /// The list from a call of `all` or `query`. An item is skipped if it, or any part of its tuple,
    /// is a component that has been removed.
    Living(ExprId),
    /// A set.
    Set(ExprId),
    /// A map; the items are `(K, V)`.
    Map(ExprId),
    /// A string; the items are strings of one character.
    Text(ExprId),
}

index_by! {
    Body:
    ExprId => exprs: Expr,
    PatternId => patterns: Pattern,
    LocalId => locals: Local,
    ClosureId => closures: Closure,
}
