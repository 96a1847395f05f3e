//! Looking names up outside bodies, and explaining why one is not found.

use super::Resolution;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{AliasId, Definition, FunctionId, GenericId, ModuleId, TypeDefId, TypeDefKind, Visibility};
use crate::source::{Span, Symbol};
use crate::syntax::ast;

/// A place in the program, as far as it decides which names are visible.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub module: ModuleId,
    pub within: Within,
}

/// The innermost declaration that may have generic parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Within {
    Module,
    Type(TypeDefId),
    Function(FunctionId),
    Alias(AliasId),
}

/// The outcome of looking a name up.
#[derive(Clone, Copy)]
pub(crate) enum Lookup {
    Found(Definition),
    /// The name comes from an import that failed, which has been reported.
    Failed,
    Missing,
}

/// Names that other languages have, with ours.
const FOREIGN_NAMES: &[(&[&str], &str)] = &[
    (&["null", "nil", "None", "NULL", "nullptr", "undefined"], "none"),
    (&["this", "Self"], "self"),
    (&["True"], "true"),
    (&["False"], "false"),
    (&["println", "printf", "puts", "echo"], "print"),
    (&["randf", "rand"], "random"),
    (&["randf_range"], "random_float"),
    (&["randi_range", "randint"], "random_int"),
    (&["Int", "Integer", "integer", "long", "i32", "i64", "u32", "u64", "uint", "usize", "byte"], "int"),
    (&["Float", "Double", "double", "number", "f32", "f64"], "float"),
    (&["Bool", "Boolean", "boolean"], "bool"),
    (&["String", "str", "char"], "string"),
    (&["void", "Void", "Unit"], "()"),
    (&["Array", "ArrayList", "Vec"], "List"),
    (&["Dictionary", "Dict", "dict", "HashMap"], "Map"),
    (&["HashSet"], "Set"),
    (&["Vector2"], "vec2"),
    (&["Vector3"], "vec3"),
    (&["Quaternion"], "quat"),
    (&["GameObject", "Node"], "Entity"),
];

impl Scope {
    /// The top level of a module.
    pub fn of(module: ModuleId) -> Self {
        Self { module, within: Within::Module }
    }
}

impl Resolution {
    /// The scope inside a type's braces.
    pub fn scope_of(&self, def: TypeDefId) -> Scope {
        Scope { module: self.program[def].header.module, within: Within::Type(def) }
    }

    /// The generic parameters that are in scope within a declaration.
    pub fn generics(&self, within: Within) -> &[GenericId] {
        match within {
            Within::Module => &[],
            Within::Type(def) => &self.program[def].generics,
            Within::Function(function) => &self.program[function].generics,
            Within::Alias(alias) => &self.program[alias].generics,
        }
    }

    /// Finds a generic parameter, an item of the module, an import or a built-in name, in that order.
    pub fn lookup(&self, scope: Scope, name: Symbol) -> Lookup {
        let program = &self.program;
        if let Some(&generic) = self.generics(scope.within).iter().rfind(|&&generic| program[generic].name == name) {
            return Lookup::Found(Definition::Generic(generic));
        }
        if let Some(&item) = program[scope.module].items.get(&name) {
            return Lookup::Found(item);
        }
        if let Some(import) = self.imports[scope.module].get(&name) {
            import.is_used.set(true);
            return import.definition.map_or(Lookup::Failed, Lookup::Found);
        }
        match program.prelude.get(&name) {
            Some(&item) if self.is_visible(scope.module, item) => Lookup::Found(item),
            _ => Lookup::Missing,
        }
    }

    /// Whether code in `module` may use `definition`.
    pub fn is_visible(&self, module: ModuleId, definition: Definition) -> bool {
        self.program.header(definition).is_none_or(|header| match header.visibility {
            Visibility::Public => true,
            // A console is for looking inside.
            Visibility::Private if self.dialect(module) == ast::Dialect::Prompt => {
                !self.program[header.module].is_library
            }
            Visibility::Private => header.module == module,
            Visibility::Internal => self.program[module].is_library,
        })
    }

    /// Whether `definition` is a detail of the library, which for `module` does not exist.
    pub fn is_hidden(&self, module: ModuleId, definition: Definition) -> bool {
        !self.is_visible(module, definition)
            && self.program.header(definition).is_some_and(|header| self.program[header.module].is_library)
    }

    /// Records a use of `definition`, and reports it if that is private to another file.
    pub fn note_use(&self, module: ModuleId, span: Span, definition: Definition) {
        self.refer(span, definition);
        let Some(header) = self.program.header(definition).filter(|_| !self.is_visible(module, definition)) else {
            return;
        };
        let message =
            format!("`{}` is private to the module `{}`", self.text(header.name), self.program[header.module].path);
        self.report(
            Diagnostic::new(Code::PrivateName, span, message)
                .with_related(header.span, "declared here")
                .with_note("what is `private` can be used only in the file that declares it"),
        );
    }

    /// The item `name` of `module`, as seen from `user`; a failure is reported.
    pub fn item_of(&self, user: ModuleId, module: ModuleId, name: ast::Name) -> Option<Definition> {
        let items = &self.program[module].items;
        let found = items.get(&name.symbol).copied().filter(|&item| !self.is_hidden(user, item));
        if let Some(item) = found {
            self.note_use(user, name.span, item);
        } else {
            let (path, written) = (&self.program[module].path, self.text(name.symbol));
            let visible = items.iter().filter(|(_, item)| self.is_visible(user, **item));
            let error =
                Diagnostic::new(Code::UnknownName, name.span, format!("the module `{path}` has no `{written}`"));
            self.report(self.suggest(error, written, visible.map(|(name, _)| self.text(*name))));
        }
        found
    }

    /// What a name, or a name inside an imported module, stands for. A failure is reported, calling
    /// what was sought a `noun`. Segments after a name that is no module are given back.
    pub fn resolve_prefix<'p>(
        &self,
        scope: Scope,
        path: &'p ast::Path,
        noun: &str,
    ) -> Option<(Definition, &'p [ast::Name])> {
        let first = path.segments[0];
        let found = match self.lookup(scope, first.symbol) {
            Lookup::Found(found) => found,
            Lookup::Failed => return None,
            Lookup::Missing => {
                self.report(self.unknown_name(scope, first, noun, Vec::new()));
                return None;
            }
        };
        self.refer(first.span, found);
        match (found, &path.segments[1..]) {
            (Definition::Module(module), [item, rest @ ..]) => Some((self.item_of(scope.module, module, *item)?, rest)),
            (_, rest) => Some((found, rest)),
        }
    }

    /// What a whole path stands for; see [`resolve_prefix`](Self::resolve_prefix).
    pub fn resolve_path(&self, scope: Scope, path: &ast::Path, noun: &str) -> Option<Definition> {
        let (found, rest) = self.resolve_prefix(scope, path, noun)?;
        if let Some(next) = rest.first() {
            let message = format!("{} holds no {noun} `{}`", self.describe(found), self.text(next.symbol));
            self.error(Code::UnknownName, next.span, message);
            return None;
        }
        Some(found)
    }

    /// Reports that `found` stands where a `wanted` (with its article) belongs.
    pub fn wrong_kind(&self, span: Span, found: Definition, wanted: &str) {
        let error = Diagnostic::new(Code::WrongKindOfName, span, format!("{} is not {wanted}", self.describe(found)));
        self.report(self.with_declaration(error, found));
    }

    /// Points at where `definition` is declared, unless that is inside the library.
    pub fn with_declaration(&self, diagnostic: Diagnostic, definition: Definition) -> Diagnostic {
        match self.program.header(definition).filter(|header| !self.program[header.module].is_library) {
            Some(header) => diagnostic.with_related(header.span, "declared here"),
            None => diagnostic,
        }
    }

    /// The text of the declaration that `definition` has in a script, where a fix may edit it.
    pub fn written(&self, definition: Definition) -> Option<&ast::Declaration> {
        let header = self.program.header(definition).filter(|header| !self.program[header.module].is_library)?;
        let is_hosts =
            matches!(definition, Definition::Field(field) if self.program[self.program[field].owner].is_extern);
        let found = self.asts[header.module].declarations.iter().find(|declaration| match &declaration.kind {
            ast::DeclarationKind::Variable(variable) => variable.name.span == header.span,
            ast::DeclarationKind::Function(function) => function.name.span == header.span,
            _ => false,
        });
        found.filter(|declaration| !is_hosts && !declaration.is(ast::ModifierKind::Extern))
    }

    /// A definition with its kind: "the class `Hero`".
    pub fn describe(&self, definition: Definition) -> String {
        let program = &self.program;
        let noun = match definition {
            Definition::Module(module) => return format!("the module `{}`", program[module].path),
            Definition::Generic(generic) => {
                return format!("the type parameter `{}`", self.text(program[generic].name));
            }
            Definition::Type(def) if program.named(program[def].ty).is_some() => kind_noun(program[def].kind),
            Definition::Type(_) | Definition::Alias(_) => "type",
            Definition::Function(function) if program[function].waits => "task",
            Definition::Function(function) if program[function].owner.is_some() => "method",
            Definition::Function(_) => "function",
            Definition::Global(_) => "global",
            Definition::Constant(_) => "constant",
            Definition::Prefab(_) => "prefab",
            Definition::Field(_) => "field",
            Definition::Variant(..) => "variant",
        };
        format!("the {noun} `{}`", program.header(definition).map_or("", |header| self.text(header.name)))
    }

    /// Adds the nearest of `candidates`, as long as the budget for such searches lasts.
    pub fn suggest<'a>(
        &self,
        diagnostic: Diagnostic,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        let Some(left) = self.suggestions_left.get().checked_sub(1) else { return diagnostic };
        self.suggestions_left.set(left);
        diagnostic.with_nearest(written, candidates)
    }

    /// Whether it is still worth gathering candidates for [`suggest`](Self::suggest).
    pub fn can_suggest(&self) -> bool {
        self.suggestions_left.get() > 0
    }

    /// The error for a name that is not in scope. `nearby` are the names that a body adds to the scope.
    pub fn unknown_name(&self, scope: Scope, name: ast::Name, noun: &str, nearby: Vec<&str>) -> Diagnostic {
        let written = self.text(name.symbol);
        let mut error = Diagnostic::new(Code::UnknownName, name.span, format!("there is no {noun} `{written}` here"));
        if !self.can_suggest() {
            return error;
        }
        if let Some(import) = self.import_that_binds(scope.module, name.symbol) {
            let path = import.path;
            if self.dialect(scope.module) == ast::Dialect::Cues {
                let module = path.rsplit('.').next().unwrap_or(path);
                return error
                    .with_help(format!("if several modules of this package have it, write `{module}.{written}`"));
            }
            error.message = format!("`{written}` needs an import of the module `{path}`");
            return self.with_import(self.suggest(error, written, []), scope.module, &import);
        }
        if let Some((_, ours)) = FOREIGN_NAMES.iter().find(|(theirs, _)| theirs.contains(&written)) {
            error.message = format!("{}; Gambol calls it `{ours}`", error.message);
            return error.with_fix(format!("write `{ours}`"), name.span, *ours);
        }
        let program = &self.program;
        let prelude = program.prelude.iter().filter(|(_, item)| self.is_visible(scope.module, **item));
        let imported = self.imports[scope.module].iter().filter_map(|(name, import)| Some((name, import.definition?)));
        let items = program[scope.module].items.iter().chain(prelude).map(|(name, item)| (name, *item));
        let fits = |item: Definition| {
            noun == "name" || !matches!(item, Definition::Function(_) | Definition::Global(_) | Definition::Constant(_))
        };
        let generics = self.generics(scope.within).iter().map(|&generic| &program[generic].name);
        let names = items.chain(imported).filter(|&(_, item)| fits(item)).map(|(name, _)| name).chain(generics);
        self.suggest(error, written, names.map(|&name| self.text(name)).chain(nearby))
    }

    /// Whether a module is one of those whose names need no import.
    pub fn is_core(&self, module: ModuleId) -> bool {
        self.program[module].is_library && self.program[module].path.starts_with("core.")
    }

    /// Reports that `name` is declared a second time `place`, such as "in this file".
    pub fn duplicate(&self, name: ast::Name, first: Span, place: &str) {
        let message = format!("`{}` is already declared {place}", self.text(name.symbol));
        self.report(
            Diagnostic::new(Code::DuplicateName, name.span, message)
                .with_related(first, "first declared here")
                .with_help("give one of them another name"),
        );
    }
}

/// The keyword that declares a type of this kind.
pub(crate) fn kind_noun(kind: TypeDefKind) -> &'static str {
    match kind {
        TypeDefKind::Struct => "struct",
        TypeDefKind::Message => "message",
        TypeDefKind::Enum => "enum",
        TypeDefKind::Class => "class",
        TypeDefKind::Component => "component",
        TypeDefKind::Interface => "interface",
        TypeDefKind::State => "state",
    }
}
