//! Imports, and the order in which modules start.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::bases::parents_first;
use super::{Lookup, Resolution, Resolver, Scope};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, ModuleId, Table};
use crate::source::{Shift, Span, Symbol};
use crate::syntax::ast::{self, DeclarationKind};

/// A name that an `import` binds.
pub(super) struct Import {
    /// `None` if the import failed.
    pub definition: Option<Definition>,
    pub is_used: Cell<bool>,
    /// Whether it was used before any block was checked. Only an editor keeps this.
    is_used_outside_blocks: bool,
    /// Where the name is written. It is empty if the name is bound without that.
    pub span: Span,
}

impl Import {
    fn new(definition: Option<Definition>, span: Span) -> Self {
        Self { definition, is_used: Cell::new(false), is_used_outside_blocks: false, span }
    }

    /// Follows an edit that replaces the module's blocks.
    pub fn rebase(&mut self, shift: &Shift) {
        self.is_used.set(self.is_used_outside_blocks);
        shift.apply(&mut self.span);
    }
}

/// The `b` of an `import a.b { c }`.
pub(super) struct ListedModule {
    importer: ModuleId,
    name: ast::Name,
    target: Option<ModuleId>,
}

impl Resolver {
    /// Binds what the imports name. Gives the modules from which they only list names, for
    /// [`bind_listed_modules`](Self::bind_listed_modules).
    pub(super) fn resolve_imports(&mut self) -> Vec<ListedModule> {
        let mut listed = Vec::new();
        let importable = self.program.modules.iter().filter(|&(id, _)| !self.is_core(id));
        let by_path: FxHashMap<_, _> = importable.map(|(id, module)| (module.path.clone(), id)).collect();
        let mut imported = Table::<ModuleId, Vec<ModuleId>>::default();
        for module in self.program.modules.ids() {
            let ast = self.ast(module);
            self.imports.push(FxHashMap::default());
            imported.push(Vec::new());
            for &item in &ast.items {
                let DeclarationKind::Import(import) = &ast[item].kind else { continue };
                let path = self.path_of(import);
                let target = by_path.get(&path).copied();
                match target {
                    Some(target) => self.refer(import.path.span(), Definition::Module(target)),
                    None => {
                        self.unknown_module(&path, import.path.span(), by_path.keys().chain(&self.unloaded_modules))
                    }
                }
                imported[module].extend(target);
                self.bind_import(module, import, target);
                if import.module_name().is_none() {
                    listed.push(ListedModule { importer: module, name: import.path.last(), target });
                }
            }
        }
        self.program.start_order = self.start_order(&imported);
        listed
    }

    /// Lets `import a.b { c }` bind `b` too. It comes last, and takes only a name that would otherwise mean nothing.
    pub(super) fn bind_listed_modules(&mut self, listed: Vec<ListedModule>) {
        let mut claims = FxHashMap::<_, Vec<_>>::default();
        for ListedModule { importer, name, target } in listed {
            let scope = Scope::of(importer);
            // Looking an import up would count as a use of it.
            let is_free = !self.imports[importer].contains_key(&name.symbol)
                && matches!(self.lookup(scope, name.symbol), Lookup::Missing)
                && self.builtin_bound(scope, name).is_none();
            if is_free {
                claims.entry((importer, name.symbol)).or_default().push(target);
            }
        }
        for ((importer, name), targets) in claims {
            if targets.iter().all(|&target| target == targets[0]) {
                let nowhere = Span::new(self.program[importer].file, 0..0);
                self.imports[importer].insert(name, Import::new(targets[0].map(Definition::Module), nowhere));
            }
        }
    }

    fn bind_import(&mut self, module: ModuleId, import: &ast::Import, target: Option<ModuleId>) {
        if let Some(name) = import.module_name() {
            self.bind(module, name, target.map(Definition::Module));
        }
        for &name in import.names.iter().flatten() {
            let definition = target.and_then(|target| self.item_of(module, target, name));
            self.bind(module, name, definition);
        }
    }

    fn bind(&mut self, module: ModuleId, name: ast::Name, definition: Option<Definition>) {
        let own = self.program[module].items.get(&name.symbol).and_then(|&item| self.program.header(item));
        if let Some(own) = own {
            return self.duplicate(name, own.span, "in this file");
        }
        if let Some(earlier) = self.imports[module].get(&name.symbol) {
            if earlier.definition.zip(definition).is_some_and(|(earlier, later)| earlier != later) {
                self.duplicate(name, earlier.span, "by another import");
            }
            return;
        }
        self.imports[module].insert(name.symbol, Import::new(definition, name.span));
    }

    /// Binds `names` in `module` as if they had been imported and used, where it has nothing else of the name.
    pub(super) fn bind_unless_taken(&mut self, module: ModuleId, names: &[(Symbol, Definition)]) {
        let (own, imports) = (&self.resolution.program[module], &mut self.resolution.imports[module]);
        // At a console, `let n = n + 1` still has to find the `n` that it hides.
        let keeps_hidden = self.resolution.asts[module].dialect == ast::Dialect::Prompt;
        for &(name, definition) in names.iter().filter(|(name, _)| keeps_hidden || !own.items.contains_key(name)) {
            let span = Span::new(own.file, 0..0);
            imports.entry(name).or_insert(Import {
                definition: Some(definition),
                is_used: Cell::new(true),
                is_used_outside_blocks: true,
                span,
            });
        }
    }

    fn unknown_module<'a>(&self, path: &str, span: Span, known: impl Iterator<Item = &'a String> + Clone) {
        let error = Diagnostic::new(Code::UnknownModule, span, format!("there is no module `{path}`"));
        if !self.can_suggest() {
            return self.report(error);
        }
        let folded = path.to_lowercase();
        let error = match known.clone().filter(|known| known.to_lowercase() == folded && *known != path).min() {
            Some(meant) => {
                let message = format!("there is no module `{path}`; letter case matters, and the module is `{meant}`");
                Diagnostic::new(Code::UnknownModule, span, message).with_fix(format!("write `{meant}`"), span, meant)
            }
            None => self.suggest(error, path, known.map(String::as_str)),
        };
        let file = path.replace('.', "/");
        self.report(error.with_note(format!("this import stands for the file `{file}.gam` under the package's root")));
    }

    fn start_order(&self, imported: &Table<ModuleId, Vec<ModuleId>>) -> Vec<ModuleId> {
        let program = &self.program;
        let (core, mut others): (Vec<_>, Vec<_>) = program.modules.ids().partition(|&module| self.is_core(module));
        others.sort_by_cached_key(|&module| format!("{}.gam", program[module].path.replace('.', "/")));
        parents_first(core.into_iter().chain(program.entry).chain(others), |module| imported[module].iter().copied())
    }
}

impl Resolution {
    pub(super) fn path_of(&self, import: &ast::Import) -> String {
        import.path.segments.iter().map(|name| self.text(name.symbol)).collect::<Vec<_>>().join(".")
    }

    /// What the imports of `module` bind. Unlike a look-up, this does not count as a use.
    pub fn imported(&self, module: ModuleId) -> impl Iterator<Item = (Symbol, Definition)> {
        self.imports[module].iter().filter_map(|(&name, import)| Some((name, import.definition?)))
    }

    /// Notes the uses so far as those that outlast an edit to a block.
    pub fn remember_used_imports(&mut self) {
        for import in self.imports.rows_mut().flat_map(|imports| imports.values_mut()) {
            import.is_used_outside_blocks = import.is_used.get();
        }
    }
}
