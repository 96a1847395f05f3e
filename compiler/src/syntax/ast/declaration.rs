//! Declarations: the items of a file, and the members of types and states.

use super::{Arguments, BlockId, DeclarationId, ExprId, Name, Path, SpawnEntry, TypeExprId};
use crate::source::Span;

/// An item or a member.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The `///` lines in front, without their markers, joined by line ends.
    pub documentation: Option<Box<str>>,
    /// The attributes in front.
    pub attributes: Vec<Attribute>,
    /// The modifiers as written, repeats included.
    pub modifiers: Vec<Modifier>,
    /// What is declared.
    pub kind: DeclarationKind,
    /// From the first attribute or modifier to the end.
    pub span: Span,
}

impl Declaration {
    /// Where the modifier `kind` is written, if it is.
    pub fn modifier(&self, kind: ModifierKind) -> Option<Span> {
        self.modifiers.iter().find(|modifier| modifier.kind == kind).map(|modifier| modifier.span)
    }

    /// Whether the modifier `kind` is written.
    pub fn is(&self, kind: ModifierKind) -> bool {
        self.modifier(kind).is_some()
    }
}

/// `@name` or `@name(arguments)`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The name after the `@`.
    pub name: Name,
    /// Empty if there are no parentheses.
    pub arguments: Arguments,
    /// The whole attribute.
    pub span: Span,
}

/// A word in front of a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Modifier {
    /// Which word.
    pub kind: ModifierKind,
    /// Where it is written.
    pub span: Span,
}

/// The words that may stand in front of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModifierKind {
    /// `abstract`
    Abstract,
    /// `extern`
    Extern,
    /// `initial`
    Initial,
    /// `mut`
    Mut,
    /// `override`
    Override,
    /// `private`
    Private,
    /// `shared`, which in `require shared hp: int` follows the keyword.
    Shared,
    /// `static`
    Static,
}

impl ModifierKind {
    /// The word itself.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Abstract => "abstract",
            Self::Extern => "extern",
            Self::Initial => "initial",
            Self::Mut => "mut",
            Self::Override => "override",
            Self::Private => "private",
            Self::Shared => "shared",
            Self::Static => "static",
        }
    }
}

/// The kinds of declaration.
#[derive(Clone, Debug)]
pub enum DeclarationKind {
    /// `import a.b`
    Import(Import),
    /// A constant, global or field.
    Variable(Variable),
    /// `type Name = Type`
    Alias(Alias),
    /// A function, task, method or operator.
    Function(Function),
    /// A struct, enum, class, interface, component or message.
    Type(TypeDeclaration),
    /// `prefab Name : Base { entries }`
    Prefab(Prefab),
    /// `test "name" { .. }`
    Test(Test),
    /// `init { .. }`, and where the word `init` stands.
    Init(Span, BlockId),
    /// A hook or message handler: `on name(parameter) { .. }`.
    Handler(Handler),
    /// `state Name : Base { members }`
    State(State),
    /// Text that is no declaration.
    Error,
}

/// `import a.b`, `import a.b as c` or `import a.b { c, d }`.
#[derive(Clone, Debug)]
pub struct Import {
    /// The module.
    pub path: Path,
    /// The name after `as`.
    pub alias: Option<Name>,
    /// The names in braces.
    pub names: Option<Vec<Name>>,
}

impl Import {
    /// The name that it gives the module, unless it only lists names.
    pub fn module_name(&self) -> Option<Name> {
        self.alias.or(self.names.is_none().then(|| self.path.last()))
    }
}

/// `const`, `let`, `var` or `require`, then `name: Type = value`.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Which keyword declares it.
    pub kind: VariableKind,
    /// Where the keyword is written.
    pub keyword: Span,
    /// Its name.
    pub name: Name,
    /// The type, if written.
    pub ty: Option<TypeExprId>,
    /// The initial value or default, if written.
    pub value: Option<ExprId>,
}

/// The keywords that declare a constant, global or field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// `const`
    Const,
    /// `let`
    Let,
    /// `var`
    Var,
    /// `require`
    Require,
}

/// `type Name<T> = Type`
#[derive(Clone, Debug)]
pub struct Alias {
    /// The new name.
    pub name: Name,
    /// Its type parameters.
    pub generics: Vec<GenericParameter>,
    /// The type that it stands for.
    pub ty: TypeExprId,
}

/// `fn name<T>(parameters) -> Result { .. }`, or the same with `task`.
#[derive(Clone, Debug)]
pub struct Function {
    /// Whether the keyword is `task`.
    pub is_task: bool,
    /// Where the keyword is written.
    pub keyword: Span,
    /// Its name. That of an operator method is the operator, such as `+`.
    pub name: Name,
    /// Its type parameters.
    pub generics: Vec<GenericParameter>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The type after `->`.
    pub result: Option<TypeExprId>,
    /// The body, if there is one.
    pub body: Option<BlockId>,
}

/// `T` or `T: Bound + Bound`.
#[derive(Clone, Debug)]
pub struct GenericParameter {
    /// Its name.
    pub name: Name,
    /// Its bounds.
    pub bounds: Vec<TypeExprId>,
}

/// `name: Type = default`: a parameter of a function or handler, or a field of a message or variant.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The `///` lines in front.
    pub documentation: Option<Box<str>>,
    /// The attributes in front.
    pub attributes: Vec<Attribute>,
    /// Its name, which may be `_`.
    pub name: Name,
    /// The type, if written.
    pub ty: Option<TypeExprId>,
    /// The default, if written.
    pub default: Option<ExprId>,
    /// The whole parameter.
    pub span: Span,
}

/// `class Name<T> : Bases { members }`, and the like.
#[derive(Clone, Debug)]
pub struct TypeDeclaration {
    /// Which keyword declares it.
    pub kind: TypeDeclarationKind,
    /// Where the keyword is written.
    pub keyword: Span,
    /// Its name.
    pub name: Name,
    /// Its type parameters.
    pub generics: Vec<GenericParameter>,
    /// The fields in parentheses. Only a message has these.
    pub fields: Vec<Parameter>,
    /// The types after the colon.
    pub bases: Vec<TypeExprId>,
    /// The variants. Only an enum has these.
    pub variants: Vec<Variant>,
    /// The declarations in the braces.
    pub members: Vec<DeclarationId>,
}

/// The keywords that declare a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeDeclarationKind {
    /// `struct`
    Struct,
    /// `enum`
    Enum,
    /// `class`
    Class,
    /// `interface`
    Interface,
    /// `component`
    Component,
    /// `message`
    Message,
}

/// `Dot` or `Circle(radius: float)`.
#[derive(Clone, Debug)]
pub struct Variant {
    /// The `///` lines in front.
    pub documentation: Option<Box<str>>,
    /// The attributes in front.
    pub attributes: Vec<Attribute>,
    /// Its name.
    pub name: Name,
    /// Its payload.
    pub fields: Vec<Parameter>,
    /// The whole variant.
    pub span: Span,
}

/// `prefab Name : Base { entries }`
#[derive(Clone, Debug)]
pub struct Prefab {
    /// Its name.
    pub name: Name,
    /// The prefab that it starts from.
    pub base: Option<Path>,
    /// Its components and shared fields.
    pub entries: Vec<SpawnEntry>,
}

/// `test "name" { .. }`
#[derive(Clone, Debug)]
pub struct Test {
    /// The text of the string.
    pub name: Box<str>,
    /// Where the string is written.
    pub name_span: Span,
    /// What the test runs.
    pub body: BlockId,
}

/// `on update(dt) { .. }`, `on combat.Damage(m) { .. }` or `on changed(hp, armor) { .. }`.
#[derive(Clone, Debug)]
pub struct Handler {
    /// Where the word `on` is written.
    pub keyword: Span,
    /// The hook or message.
    pub event: Path,
    /// The names in parentheses.
    pub parameters: Vec<Parameter>,
    /// What it runs.
    pub body: BlockId,
}

/// `state Name : Base { members }`
#[derive(Clone, Debug)]
pub struct State {
    /// Its name.
    pub name: Name,
    /// The state that it starts from.
    pub base: Option<Name>,
    /// Its fields and handlers.
    pub members: Vec<DeclarationId>,
}
