//! From syntax trees to declarations: modules, imports, signatures and inheritance.
//!
//! This pass fills in a [`Program`] without looking inside any body. It first declares every name, so that
//! order never matters, and then works out what the declarations say about each other. What is left for
//! `check` is in the [`Resolution`].

mod bases;
mod blueprint;
mod conformance;
mod declare;
mod functions;
mod handlers;
mod import_fixes;
mod imports;
mod inherit;
mod markers;
mod open;
mod placement;
mod rebase;
mod scope;
mod states;
mod types;
mod variables;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use bases::parents_first;
pub(crate) use blueprint::EntryArgument;
pub(crate) use handlers::hook_meant_by;
pub(crate) use markers::{ATTRIBUTES, EXPORT_OPTIONS};
pub(crate) use scope::{Lookup, Scope, Within, kind_noun};

use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    AliasId, BodyId, BodyOrigin, BodyOwner, Bound, Definition, FieldId, FunctionId, Generic, GenericId, ModuleId,
    PrefabId, Program, Table, Type, TypeDefId, TypeKind, TypeList,
};
use crate::source::{Names, Span, Symbol};
use crate::syntax::ast::{self, Ast, DeclarationId};

/// Everything that is to be checked together.
pub struct Input {
    /// The package's modules, the library's `core` modules, and the `std` modules that are imported.
    pub modules: Vec<ParsedModule>,
    /// The position in `modules` of the one that holds `main`.
    pub entry: Option<usize>,
    /// The names that the trees use.
    pub names: Names,
    /// The paths of modules that exist but were not parsed, for hints.
    pub unloaded_modules: Vec<String>,
}

/// One file, parsed.
pub struct ParsedModule {
    /// Its dotted path, such as `ai.steering`.
    pub path: String,
    /// Its syntax tree.
    pub ast: Ast,
    /// Whether it belongs to the library.
    pub is_library: bool,
}

/// The declarations of a program, with what it takes to check its bodies.
pub(crate) struct Resolution {
    pub program: Program,
    pub asts: Table<ModuleId, Rc<Ast>>,
    pub sources: Table<BodyId, BodySource>,
    /// The arguments of attributes, which are constants.
    pub attribute_arguments: Vec<(AttributeSlot, BodyId)>,
    /// The shared fields of every component, by name.
    pub shared_fields: FxHashMap<Symbol, Vec<FieldId>>,
    /// Types that may have members or bases that are not known, because of a reported mistake.
    pub damaged_types: FxHashSet<TypeDefId>,
    /// Prefabs that may have components that are not known, for the same reason.
    pub damaged_prefabs: FxHashSet<PrefabId>,
    /// Stands for a part of an expected type that is not known yet.
    pub hole: Type,
    /// What has been found in the piece of the program that is being worked on.
    pub findings: RefCell<Findings>,
    imports: Table<ModuleId, FxHashMap<Symbol, imports::Import>>,
    /// The paths of modules that exist but were not parsed, for hints.
    unloaded_modules: Vec<String>,
    alias_sources: Table<AliasId, (ast::TypeExprId, Cell<bool>)>,
    suggestions_left: Cell<u32>,
}

/// The by-products of resolving or checking.
#[derive(Default)]
pub(crate) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Bounds to check once the types of fields are known.
    pub demands: Vec<Demand>,
    /// Uses of generic declarations from within generic declarations.
    pub generic_uses: Vec<GenericUse>,
    /// What the names that were looked up stand for.
    pub references: Vec<(Span, Definition)>,
}

impl Findings {
    /// Adds `later` to these.
    pub fn absorb(&mut self, later: Self) {
        self.diagnostics.extend(later.diagnostics);
        self.demands.extend(later.demands);
        self.generic_uses.extend(later.generic_uses);
        self.references.extend(later.references);
    }
}

/// A type that has to satisfy some bounds.
pub(crate) struct Demand {
    pub ty: Type,
    pub source: DemandSource,
    /// The declaration in which it arises, whose `@where` bounds hold.
    pub within: Within,
    pub span: Span,
}

/// Where the bounds of a [`Demand`] come from.
pub(crate) enum DemandSource {
    /// An operator needs this one.
    Operator(Bound),
    /// The type is the argument for a generic parameter of a declaration. If it is trusted, only the
    /// `@where` bounds are in doubt.
    Parameter { generic: GenericId, of: Within, arguments: TypeList, is_trusted: bool },
}

/// One generic declaration using another, with type arguments that mention its own parameters.
pub(crate) struct GenericUse {
    pub user: Within,
    pub used: Within,
    pub arguments: TypeList,
    pub span: Span,
}

/// The text of a body, and what it has to give.
#[derive(Clone, Copy)]
pub(crate) struct BodySource {
    pub scope: Scope,
    pub syntax: BodySyntax,
    /// The field whose type a prefab's argument must have.
    pub sets: Option<FieldId>,
    /// The type that an `override var` repeats, and where.
    pub repeated_type: Option<(Type, Span)>,
    /// The name of a handler's parameter.
    pub parameter: Option<ast::Name>,
}

#[derive(Clone, Copy)]
pub(crate) enum BodySyntax {
    Expr(ast::ExprId),
    Block(ast::BlockId),
}

/// What an attribute's argument is for.
#[derive(Clone, Copy)]
pub(crate) enum AttributeSlot {
    Order(TypeDefId),
    /// The option of that name of a field's `@export`.
    Export(FieldId, &'static str),
}

/// How many unknown names get a search for what was meant; each search reads every name in scope.
const MAX_SUGGESTIONS: u32 = 200;

/// The state of this pass alone.
struct Resolver {
    resolution: Resolution,
    type_syntax: Table<TypeDefId, TypeSyntax>,
    function_syntax: Table<FunctionId, DeclarationId>,
    prefab_syntax: Table<PrefabId, DeclarationId>,
    /// The written types of fields, globals and constants.
    annotations: Vec<(Definition, Scope, ast::TypeExprId)>,
    /// The written bounds of generic parameters.
    bounds: Vec<(GenericId, Scope, ast::TypeExprId)>,
}

/// The parts of a type's declaration that can be understood only once its base is.
struct TypeSyntax {
    declaration: DeclarationId,
    overridden_fields: Vec<DeclarationId>,
    handlers: Vec<DeclarationId>,
}

/// Resolves every declaration of `input`.
pub(crate) fn resolve(input: Input) -> Resolution {
    let mut resolver = Resolver {
        resolution: Resolution::new(input.names, input.unloaded_modules),
        type_syntax: Table::default(),
        function_syntax: Table::default(),
        prefab_syntax: Table::default(),
        annotations: Vec::new(),
        bounds: Vec::new(),
    };
    for (position, module) in input.modules.into_iter().enumerate() {
        let module = resolver.declare_module(module);
        if input.entry == Some(position) {
            resolver.program.entry = Some(module);
        }
    }
    let listed_modules = resolver.resolve_imports();
    resolver.open_scopes();
    resolver.bind_listed_modules(listed_modules);
    resolver.resolve_bounds();
    let bases_first = resolver.resolve_bases();
    resolver.resolve_annotations();
    resolver.resolve_signatures();
    for def in bases_first {
        resolver.inherit(def);
        resolver.check_conformance(def);
        resolver.resolve_handlers(def);
        resolver.resolve_states(def);
    }
    resolver.resolve_prefabs();
    resolver.resolution
}

impl Resolution {
    fn new(names: Names, unloaded_modules: Vec<String>) -> Self {
        let mut program = Program { names, ..Program::default() };
        let name = program.names.intern("_");
        let hole = program.generics.push(Generic { name, span: Span::default(), bounds: Vec::new() });
        Self {
            hole: program.types.intern(TypeKind::Generic(hole)),
            program,
            asts: Table::default(),
            sources: Table::default(),
            attribute_arguments: Vec::new(),
            shared_fields: FxHashMap::default(),
            damaged_types: FxHashSet::default(),
            damaged_prefabs: FxHashSet::default(),
            findings: RefCell::default(),
            imports: Table::default(),
            unloaded_modules,
            alias_sources: Table::default(),
            suggestions_left: Cell::new(MAX_SUGGESTIONS),
        }
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.findings.borrow_mut().diagnostics.push(diagnostic);
    }

    /// Reports a diagnostic that has only a message.
    pub fn error(&self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    /// Records what the name at `span` stands for.
    pub fn refer(&self, span: Span, definition: Definition) {
        self.findings.borrow_mut().references.push((span, definition));
    }

    pub fn text(&self, name: Symbol) -> &str {
        self.program.text(name)
    }

    /// The name of a declared type.
    pub fn type_name(&self, def: TypeDefId) -> &str {
        self.text(self.program[def].header.name)
    }

    fn add_body(&mut self, owner: BodyOwner, scope: Scope, syntax: BodySyntax) -> BodyId {
        let ast = &self.asts[scope.module];
        let span = match syntax {
            BodySyntax::Expr(expr) => ast[expr].span,
            BodySyntax::Block(block) => ast[block].span,
        };
        self.sources.push(BodySource { scope, syntax, sets: None, repeated_type: None, parameter: None });
        self.program.bodies.push(BodyOrigin { owner, module: scope.module, span })
    }

    /// A handle on a module's tree that can be held while the program is changed.
    fn ast(&self, module: ModuleId) -> Rc<Ast> {
        Rc::clone(&self.asts[module])
    }
}

impl std::ops::Deref for Resolver {
    type Target = Resolution;

    fn deref(&self) -> &Resolution {
        &self.resolution
    }
}

impl std::ops::DerefMut for Resolver {
    fn deref_mut(&mut self) -> &mut Resolution {
        &mut self.resolution
    }
}

/// Joins words as a sentence does: "`a`, `b` and `c`".
pub(crate) fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// A number with its noun: "no arguments", "1 argument", "2 arguments".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
