//! Declarations and their signatures.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{
    AliasId, BodyId, ConstantId, FieldId, FunctionId, GenericId, GlobalId, HandlerId, ModuleId, PrefabId, StateInfo,
    TestId, Type, TypeDefId, TypeList, Value,
};
use crate::source::{FileId, Span, Symbol};

/// One source file.
#[derive(Debug)]
pub struct Module {
    /// Its dotted path, such as `ai.steering` or `core.list`.
    pub path: String,
    /// Its text.
    pub file: FileId,
    /// Whether it belongs to the library.
    pub is_library: bool,
    /// The dependency or mod that it belongs to.
    pub package: Option<Symbol>,
    /// What it declares, by name.
    pub items: FxHashMap<Symbol, Definition>,
    /// Its top-level `let` and `var` declarations in source order, `extern` ones included.
    pub globals: Vec<GlobalId>,
}

/// Something that a name can stand for, outside a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// An imported module.
    Module(ModuleId),
    /// A declared type, or a state.
    Type(TypeDefId),
    /// A `type` alias.
    Alias(AliasId),
    /// A generic parameter.
    Generic(GenericId),
    /// A function or method.
    Function(FunctionId),
    /// A top-level `let` or `var`.
    Global(GlobalId),
    /// A `const`.
    Constant(ConstantId),
    /// A prefab.
    Prefab(PrefabId),
    /// A field.
    Field(FieldId),
    /// A variant of an enum, by position.
    Variant(TypeDefId, u32),
}

/// What every named declaration has.
#[derive(Clone, Debug)]
pub struct Header {
    /// The name. That of an operator method is its symbol, and that of negation is [`NEGATE`].
    pub name: Symbol,
    /// Where the name is written.
    pub span: Span,
    /// The module that declares it.
    pub module: ModuleId,
    /// Who may use it.
    pub visibility: Visibility,
    /// Its `///` comment, without the slashes.
    pub doc: Option<String>,
    /// The earlier name given by `@was`.
    pub was: Option<String>,
}

/// The name under which `fn -()` is filed, to keep it apart from `fn -(other: T)`.
pub const NEGATE: &str = "unary -";

/// Who may use a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Every module.
    Public,
    /// Its own module.
    Private,
    /// The modules of the library.
    Internal,
}

/// A fact that may have to be inferred from a body. In a checked program it is always there.
#[derive(Debug)]
pub struct Inferred<T>(OnceCell<T>);

impl<T> Default for Inferred<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<T> Inferred<T> {
    /// The fact, if it has been worked out.
    pub fn known(&self) -> Option<&T> {
        self.0.get()
    }

    /// Records the fact, unless one is recorded already, and gives the one that counts.
    pub fn settle(&self, fact: T) -> &T {
        self.0.get_or_init(|| fact)
    }
}

impl Inferred<Type> {
    /// The type, written or inferred.
    pub fn get(&self) -> Type {
        self.known().copied().unwrap_or(Type::ERROR)
    }
}

/// A generic parameter.
#[derive(Debug)]
pub struct Generic {
    /// Its name.
    pub name: Symbol,
    /// Where it is declared.
    pub span: Span,
    /// What every argument for it must satisfy.
    pub bounds: Vec<Bound>,
}

/// A demand on a type argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    /// It has `==`.
    Eq,
    /// It has `<`.
    Ord,
    /// It can be a map key.
    Hash,
    /// It is `int` or `float`.
    Number,
    /// It is a message.
    Message,
    /// It is a component or an interface.
    Attached,
    /// It is this type, or extends or implements it.
    Type(Type),
}

/// The kinds of declared type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeDefKind {
    /// A `struct`.
    Struct,
    /// A `message`: a struct whose fields are all `let`.
    Message,
    /// An `enum`.
    Enum,
    /// A `class`.
    Class,
    /// A `component`.
    Component,
    /// An `interface`.
    Interface,
    /// A `state` block. As a type it is a reference to the record of one entry's fields, and it
    /// extends the state that it derives from or overrides as a class would.
    State,
}

/// A declared type. The lists that its kind cannot have are empty, and none holds inherited entries.
#[derive(Debug)]
pub struct TypeDef {
    /// Its name and place.
    pub header: Header,
    /// What it is.
    pub kind: TypeDefKind,
    /// The type itself, applied to its own generic parameters. For a `@builtin` declaration this is
    /// the type that the compiler knows, such as `int` or `List<T>`.
    pub ty: Type,
    /// Its generic parameters.
    pub generics: Vec<GenericId>,
    /// For an interface, the parameter that stands for the implementing type: the type of `self`.
    pub implementer: Option<GenericId>,
    /// Whether it is `abstract`.
    pub is_abstract: bool,
    /// Whether the host provides it.
    pub is_extern: bool,
    /// Whether `@export` keeps it in a program that never mentions it.
    pub is_kept: bool,
    /// The class, component or state that it extends.
    pub base: Option<Type>,
    /// Every interface that it implements or extends, however indirectly (inherited ones too), once each.
    pub interfaces: Vec<Type>,
    /// Its fields in source order.
    pub fields: Vec<FieldId>,
    /// The defaults that `override var` gives to inherited fields.
    pub overridden_defaults: FxHashMap<FieldId, BodyId>,
    /// Its methods and static functions in source order.
    pub functions: Vec<FunctionId>,
    /// Its variants in source order.
    pub variants: Vec<Variant>,
    /// Its fields, functions, constants and variants by name.
    pub members: FxHashMap<Symbol, Definition>,
    /// Its `init` block. Construction runs the block of each class in the chain, base first.
    pub init: Option<BodyId>,
    /// Its hooks and message handlers in source order.
    pub handlers: Vec<HandlerId>,
    /// The `state` blocks written in it, `override state` included, in source order.
    pub states: Vec<TypeDefId>,
    /// The `@order` written on it; [`Program::order`](super::Program::order) inherits.
    pub order: Inferred<i64>,
    /// For a state, its place in its component.
    pub state: Option<StateInfo>,
}

/// A variant of an enum.
#[derive(Debug)]
pub struct Variant {
    /// Its name and place.
    pub header: Header,
    /// Its payload in order.
    pub fields: Vec<FieldId>,
}

/// A field of a type, of a state or of a variant.
#[derive(Debug)]
pub struct Field {
    /// Its name and place.
    pub header: Header,
    /// The type that declares it.
    pub owner: TypeDefId,
    /// Its position among all the fields of its owner, inherited ones first, or of its variant.
    pub position: u32,
    /// Its type, in terms of its owner's generic parameters.
    pub ty: Inferred<Type>,
    /// Where its value lives.
    pub kind: FieldKind,
    /// Whether it may be assigned.
    pub is_mutable: bool,
    /// Whether it is a `@write_only` field of the host's.
    pub is_write_only: bool,
    /// The default written with it; [`Program::default_of`](super::Program::default_of) knows overrides.
    pub default: Option<BodyId>,
    /// Its `@export` attribute.
    pub export: Inferred<Export>,
}

/// Where a field's value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// In the value or object itself.
    Plain,
    /// `require body: Body`: bound to a sibling component when the component is added.
    Sibling,
    /// `shared var hp`: in the entity's slot of that name, which this field may start.
    Shared,
    /// `require shared hp`: in the entity's slot of that name, which something else starts.
    RequiredShared,
}

/// What `@export` tells an editor.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The least value: an `Int` or a `Float`.
    pub min: Option<Value>,
    /// The greatest value.
    pub max: Option<Value>,
    /// The step between values.
    pub step: Option<Value>,
    /// The text to show in place of the name.
    pub label: Option<String>,
}

/// A function, task, method or static function.
#[derive(Debug)]
pub struct Function {
    /// Its name and place.
    pub header: Header,
    /// The type that it is a member of.
    pub owner: Option<TypeDefId>,
    /// How it takes `self`.
    pub receiver: Receiver,
    /// Every generic parameter in scope: its owner's, then an interface's
    /// [`implementer`](TypeDef::implementer), then its own.
    pub generics: Vec<GenericId>,
    /// How many of `generics`, from the start, come from its owner.
    pub inherited_generics: usize,
    /// The `@where` bounds that it adds to its owner's parameters.
    pub extra_bounds: Vec<(GenericId, Bound)>,
    /// Its parameters, without `self`.
    pub parameters: Vec<Parameter>,
    /// What it gives.
    pub result: Type,
    /// Whether it is a `task`.
    pub waits: bool,
    /// What runs when it is called.
    pub implementation: Implementation,
    /// The method of a base class that it directly replaces.
    pub overrides: Option<FunctionId>,
}

/// How a function takes `self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// Not at all: a free or `static` function.
    None,
    /// As a value or reference that it does not replace.
    Plain,
    /// A `mut fn`: as a copy that is stored back on return.
    Mutable,
}

/// A parameter of a function.
#[derive(Debug)]
pub struct Parameter {
    /// Its name.
    pub name: Symbol,
    /// Where the name is written.
    pub span: Span,
    /// Its type.
    pub ty: Type,
    /// What a call that leaves it out evaluates.
    pub default: Option<BodyId>,
}

/// What runs when a function is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Implementation {
    /// Gambol code.
    Body(BodyId),
    /// Nothing: it is `abstract`, or an interface member without a default body.
    Abstract,
    /// A function of the host, declared with `extern`.
    Extern,
    /// A `@native` primitive.
    Native {
        /// The name under which it is imported.
        name: String,
        /// Whether it is `@pure`.
        is_pure: bool,
    },
    /// The `@intrinsic` of this name.
    Intrinsic(String),
}

/// A function with one argument for each of its [`generics`](Function::generics).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    /// The function.
    pub function: FunctionId,
    /// Its type arguments, which may mention the generic parameters of the code that uses it.
    pub arguments: TypeList,
}

/// A top-level `let` or `var`.
#[derive(Debug)]
pub struct Global {
    /// Its name and place.
    pub header: Header,
    /// Its type.
    pub ty: Inferred<Type>,
    /// Whether it may be assigned.
    pub is_mutable: bool,
    /// Whether it is `@write_only`.
    pub is_write_only: bool,
    /// Its initial value; `None` exactly when it is `extern`.
    pub initial: Option<BodyId>,
}

/// A `const`. Bodies hold its value in place of its name.
#[derive(Debug)]
pub struct Constant {
    /// Its name and place.
    pub header: Header,
    /// The type that it is a member of.
    pub owner: Option<TypeDefId>,
    /// Its type.
    pub ty: Inferred<Type>,
    /// The expression that it is computed from.
    pub body: BodyId,
    /// Its value; `None` after an error.
    pub value: Inferred<Option<Value>>,
}

/// A `type` alias. Types hold its target in place of its name.
#[derive(Debug)]
pub struct Alias {
    /// Its name and place.
    pub header: Header,
    /// Its generic parameters.
    pub generics: Vec<GenericId>,
    /// What it stands for.
    pub target: Inferred<Type>,
}

/// A `test` block.
#[derive(Debug)]
pub struct Test {
    /// Its title.
    pub title: String,
    /// Where the title is written.
    pub span: Span,
    /// The module that declares it.
    pub module: ModuleId,
    /// Its code, which may wait.
    pub body: BodyId,
}

/// Where a body is written.
#[derive(Clone, Copy, Debug)]
pub struct BodyOrigin {
    /// What it belongs to.
    pub owner: BodyOwner,
    /// The module that holds it.
    pub module: ModuleId,
    /// Its extent.
    pub span: Span,
}

/// What a body belongs to. This also settles which generic parameters its types may mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyOwner {
    /// A function; it has that function's generics.
    Function(FunctionId),
    /// The default of the parameter at this position; it has that function's generics.
    ParameterDefault(FunctionId, u32),
    /// The default that this type gives to a field, its own or inherited; it has that type's generics.
    FieldDefault(TypeDefId, FieldId),
    /// An `init` block; it has that class's generics.
    Init(TypeDefId),
    /// A hook or message handler.
    Handler(HandlerId),
    /// A global's initial value.
    Global(GlobalId),
    /// A constant's expression.
    Constant(ConstantId),
    /// An argument written in a prefab.
    PrefabArgument(PrefabId),
    /// A test.
    Test(TestId),
    /// An argument of an attribute.
    Attribute,
}
