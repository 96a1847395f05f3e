//! Names that need no import: all of a package in its `.cues` files and at the console, and its cues everywhere.
//!
//! They are bound as if they had been imported, where nothing else has the name.

use rustc_hash::FxHashMap;

use super::{Lookup, Resolution, Resolver, Scope};
use crate::hir::{Definition, FunctionId, ModuleId, Type, TypeKind, Visibility};
use crate::source::Symbol;
use crate::syntax::ast::Dialect;

type Names = Vec<(Symbol, Definition)>;

impl Resolver {
    pub(super) fn open_scopes(&mut self) {
        let mut packages = FxHashMap::<_, Vec<_>>::default();
        for module in self.program.modules.ids().filter(|&module| !self.program[module].is_library) {
            packages.entry(self.asts[module].package).or_default().push(module);
        }
        packages.into_iter().for_each(|(package, modules)| self.open_package(package, modules));
    }

    /// Names never cross packages this way, so grants, which are about imports, still hold.
    fn open_package(&mut self, package: Option<Symbol>, modules: Vec<ModuleId>) {
        let program = &self.resolution.program;
        let (mut prompts, files): (Vec<_>, Vec<_>) =
            modules.into_iter().partition(|&module| self.dialect(module) == Dialect::Prompt);
        prompts.sort_by_key(|&module| &program[module].path);
        let cues: Vec<_> = files.iter().copied().filter(|&module| self.dialect(module) == Dialect::Cues).collect();
        if cues.is_empty() && prompts.is_empty() {
            return;
        }
        let main_of =
            |package| files.iter().copied().find(|&it| program[it].path == format!("{}.main", self.text(package)));
        let entry = package.map_or(program.entry, main_of);
        let of_entry = entry.map_or_else(Vec::new, |entry| self.names_in(entry));
        // Cues cannot import, so the entry file may do it for them alone.
        let lenders = entry.into_iter().filter(|_| !cues.is_empty());
        lenders.flat_map(|entry| self.imports[entry].values()).for_each(|import| import.is_used.set(true));
        let (public, module_names) = (self.unambiguous_items(&files), self.module_names(&files));
        let mut tasks = self.unambiguous_items(&cues);
        tasks.retain(|(name, _)| !self.program.prelude.contains_key(name));
        let everything = [of_entry, public, module_names].concat();
        for &module in &files {
            self.bind_unless_taken(module, if cues.contains(&module) { &everything } else { &tasks });
        }
        // Each input of a console sees those before it.
        let mut earlier = everything;
        for module in prompts {
            self.bind_unless_taken(module, &earlier);
            earlier = self.names_in(module);
        }
    }

    /// What a module declares and imports.
    fn names_in(&self, module: ModuleId) -> Names {
        let imported = self.imports[module].iter().filter_map(|(&name, import)| Some((name, import.definition?)));
        self.program[module].items.iter().map(|(&name, &item)| (name, item)).chain(imported).collect()
    }

    /// The public items whose names only one of `modules` has.
    fn unambiguous_items(&self, modules: &[ModuleId]) -> Names {
        let items = modules.iter().flat_map(|&module| &self.program[module].items);
        let is_public = |item| self.program.header(item).is_some_and(|it| it.visibility == Visibility::Public);
        unambiguous(items.map(|(&name, &item)| (name, item)).filter(|&(_, item)| is_public(item)))
    }

    fn module_names(&mut self, modules: &[ModuleId]) -> Names {
        let program = &mut self.resolution.program;
        unambiguous(modules.iter().map(|&module| {
            let name = program[module].path.rsplit('.').next().unwrap_or_default().to_owned();
            (program.names.intern(&name), Definition::Module(module))
        }))
    }
}

fn unambiguous(names: impl Iterator<Item = (Symbol, Definition)>) -> Names {
    let mut found = FxHashMap::default();
    names.for_each(|(name, item)| _ = found.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(item)));
    found.into_iter().filter_map(|(name, item)| Some((name, item?))).collect()
}

impl Resolution {
    pub fn dialect(&self, module: ModuleId) -> Dialect {
        self.asts[module].dialect
    }

    /// The task that a module is, if it is a `.cues` file.
    pub fn task_of_cues(&self, module: ModuleId) -> Option<FunctionId> {
        match self.program[module].items.values().next() {
            Some(&Definition::Function(task)) if self.dialect(module) == Dialect::Cues => Some(task),
            _ => None,
        }
    }

    /// The words that a command in `module` can pass as a `ty`, if they can be listed.
    pub fn words_for(&self, module: ModuleId, ty: Type) -> Vec<&str> {
        let program = &self.program;
        match program.types.kind(ty) {
            TypeKind::Bool => vec!["true", "false"],
            TypeKind::Named(def, _) => {
                let plain = program[def].variants.iter().filter(|variant| variant.fields.is_empty());
                plain.map(|variant| self.text(variant.header.name)).collect()
            }
            TypeKind::Prefab => {
                let is_prefab = |&name: &Symbol| {
                    matches!(self.lookup(Scope::of(module), name), Lookup::Found(Definition::Prefab(_)))
                };
                program
                    .prefabs
                    .iter()
                    .map(|(_, it)| it.header.name)
                    .filter(is_prefab)
                    .map(|name| self.text(name))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
