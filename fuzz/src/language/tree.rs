//! The tree of a generated program. Every name in one is different, and every conversion is a node.

use std::rc::Rc;

use super::builtins::Builtin;
use super::types::{Bound, Type};
use super::value::Value;

#[derive(Default)]
pub struct Program {
    pub types: Vec<Declaration>,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Messages, components and prefabs.
    pub world: Vec<Expr>,
    /// The tasks that `main` runs one after another. A fault ends only one of them.
    pub acts: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Struct,
    Class,
    Interface,
    Enum,
}

/// A struct, class, interface or enum.
#[derive(Clone, Default)]
pub struct Declaration {
    pub name: String,
    pub kind: Kind,
    pub generics: Vec<Bound>,
    pub base: Option<String>,
    pub interface: Option<String>,
    /// Those of the base come first.
    pub fields: Vec<Slot>,
    pub variants: Vec<(String, Vec<Slot>)>,
    pub init: Option<Block>,
    pub methods: Vec<Function>,
}

/// A field or a parameter.
#[derive(Clone)]
pub struct Slot {
    pub name: String,
    pub ty: Type,
    pub mutable: bool,
    pub default: Option<Expr>,
}

#[derive(Clone)]
pub struct Function {
    /// `fn` or `task`, after any modifiers.
    pub keywords: &'static str,
    pub name: String,
    pub generics: Vec<Bound>,
    pub parameters: Vec<Slot>,
    pub result: Type,
    pub body: Option<Block>,
}

pub struct Global {
    /// `let`, `var` or `const`.
    pub keyword: &'static str,
    pub name: String,
    pub ty: Type,
    pub value: Expr,
}

/// Statements, of which the last gives the value.
pub type Block = Vec<Expr>;

/// An expression or a statement.
#[derive(Clone)]
pub enum Expr {
    Literal(Value),
    Name(String),
    /// A field of `self`, by its bare name.
    Member(String),
    Project(Box<Expr>, Step<Box<Expr>>),
    /// `object?.field`, and whether the field is optional itself.
    FieldIfPresent(Box<Expr>, String, bool),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// Keys and values in turn.
    Map(Vec<Expr>),
    Interpolation(Vec<Expr>),
    /// One that the source does not show.
    Convert(Conversion, Box<Expr>),
    Builtin(&'static Builtin, Vec<Type>, Vec<Expr>),
    Call(Callee, Vec<Type>, Vec<Argument>),
    /// `object.method` as a value.
    BoundMethod(Box<Expr>, String),
    Lambda(Rc<Lambda>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Coalesce(Box<Expr>, Box<Expr>),
    Is(Box<Expr>, String),
    As(Box<Expr>, String),
    If(Vec<Condition>, Block, Block),
    Match(Box<Expr>, Vec<Arm>),
    Do(Block),
    Return(Option<Box<Expr>>),
    Break,
    Continue,
    Let {
        mutable: bool,
        pattern: Pattern,
        ty: Option<Type>,
        value: Box<Expr>,
    },
    Assign(Box<Expr>, Assignment, Box<Expr>),
    While(Vec<Condition>, Block),
    For(Pattern, Box<Walk>, Block),
    Defer(Block),
    /// Source that the evaluator does not know. In it, `$0` stands for the first operand, and so on.
    Verbatim(String, Vec<Expr>),
    /// Statements in braces, as an operand of `Verbatim`.
    Braces(Block),
}

/// From a value to something inside it.
#[derive(Clone)]
pub enum Step<Index> {
    Field(String),
    Part(usize),
    Lane(usize),
    Index(Index),
    Force,
}

#[derive(Clone, Copy)]
pub enum Conversion {
    ToFloat,
    ToOptional,
    ToOptionalFloat,
    /// A variable that a test has shown not to be `none`.
    Narrowed,
}

#[derive(Clone)]
pub enum Callee {
    Function(String),
    /// This and the next three take what stands before the dot or the brackets as their first argument.
    Method(String),
    Mutation(String),
    With,
    Value,
    /// The method that a class of this name has.
    Super(String, String),
    Construct(String),
    /// An enum, one of its variants, and whether the source names only the variant.
    Variant(String, String, bool),
}

/// A value, perhaps with its parameter's name.
pub type Argument = (Option<String>, Expr);

pub struct Lambda {
    pub parameters: Vec<(String, Option<Type>)>,
    pub body: Block,
}

/// A `bool`, or with a name, a `let`.
pub type Condition = (Option<String>, Expr);

#[derive(Clone)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Pattern {
    Anything,
    Bind(String),
    Equal(Value),
    Range(i64, i64),
    /// Looks inside an optional, which the source does not show.
    Present(Box<Pattern>),
    Tuple(Vec<Pattern>),
    Variant(String, Vec<Pattern>),
    Instance(String, String),
    Either(Box<Pattern>, Box<Pattern>),
}

#[derive(Clone, Copy)]
pub enum Assignment {
    Plain,
    IfNone,
    Update(&'static Builtin),
}

/// What a `for` walks.
#[derive(Clone)]
pub enum Walk {
    Items(Expr),
    Enumerated(Expr),
    Range { from: Expr, to: Expr, inclusive: bool, reversed: bool, step: usize },
}

impl Program {
    pub fn declaration(&self, name: &str) -> &Declaration {
        self.types.iter().find(|declaration| declaration.name == name).expect("the type is declared")
    }

    /// The type of this name, then its bases, and then their interfaces.
    pub fn supertypes(&self, name: &str) -> Vec<&Declaration> {
        let named = |name: &Option<String>| name.as_deref().map(|name| self.declaration(name));
        let lineage = std::iter::successors(Some(self.declaration(name)), |class| named(&class.base));
        lineage.clone().chain(lineage.filter_map(|class| named(&class.interface))).collect()
    }

    pub fn is_subtype(&self, name: &str, other: &str) -> bool {
        self.supertypes(name).iter().any(|above| above.name == other)
    }
}

impl Expr {
    pub fn int(value: i64) -> Self {
        Self::Literal(Value::Int(value))
    }

    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    /// A use of the built-in with this source and this type of first operand.
    pub fn builtin(source: &str, first: &Type, operands: impl Into<Vec<Self>>) -> Self {
        Self::Builtin(Builtin::find(source, first), Vec::new(), operands.into())
    }

    pub fn verbatim(source: impl Into<String>, operands: impl Into<Vec<Self>>) -> Self {
        Self::Verbatim(source.into(), operands.into())
    }

    pub fn bind(name: &str, ty: Option<Type>, value: Self) -> Self {
        Self::Let { mutable: false, pattern: Pattern::Bind(name.to_owned()), ty, value: value.into() }
    }

    pub fn project(self, step: Step<Box<Self>>) -> Self {
        Self::Project(self.into(), step)
    }

    pub fn convert(self, conversion: Conversion) -> Self {
        Self::Convert(conversion, self.into())
    }
}
