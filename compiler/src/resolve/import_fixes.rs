//! Imports that are missing or are not needed, and the edits that put them right.

use super::Resolution;
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::hir::ModuleId;
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, DeclarationKind};

/// An import that would bring a name into scope.
pub(super) struct MissingImport<'a> {
    pub path: &'a str,
    /// The name to list in braces, unless it is the module's own that is wanted.
    item: Option<&'a str>,
}

impl Resolution {
    /// The imports of a module in order, each with the span of its declaration.
    fn written_imports(&self, module: ModuleId) -> impl DoubleEndedIterator<Item = (Span, &ast::Import)> {
        let ast = &self.asts[module];
        ast.items.iter().filter_map(move |&item| match &ast[item].kind {
            DeclarationKind::Import(import) => Some((ast[item].span, import)),
            _ => None,
        })
    }

    /// The import that would give `name` a meaning in `user`.
    pub(super) fn import_that_binds(&self, user: ModuleId, name: Symbol) -> Option<MissingImport<'_>> {
        let written = self.text(name);
        let is_called_so = |path: &str| path.rsplit('.').next() == Some(written);
        let others = self.program.modules.iter().filter(|&(id, _)| id != user && !self.is_core(id));
        let loaded = others.map(|(_, module)| module).find_map(|module| {
            let has_item = module.items.get(&name).is_some_and(|&item| self.is_visible(user, item));
            let import = MissingImport { path: &module.path, item: has_item.then_some(written) };
            (has_item || is_called_so(&module.path)).then_some(import)
        });
        loaded.or_else(|| {
            let path = self.unloaded_modules.iter().find(|path| is_called_so(path))?;
            Some(MissingImport { path, item: None })
        })
    }

    /// Gives `error` the fix that adds `missing` to `module`. Imports that are in order stay so.
    pub(super) fn with_import(&self, error: Diagnostic, module: ModuleId, missing: &MissingImport) -> Diagnostic {
        let &MissingImport { path, item } = missing;
        let mut same = self.written_imports(module).filter(|(_, import)| self.path_of(import) == path);
        let listed = same.find_map(|(_, import)| import.names.as_deref()).unwrap_or_default();
        if let Some((item, first)) = item.zip(listed.first()) {
            let edit = match listed.iter().rfind(|name| self.text(name.symbol) < item) {
                Some(earlier) => Edit::new(earlier.span.after(), format!(", {item}")),
                None => Edit::new(first.span.before(), format!("{item}, ")),
            };
            return error.with_edits(format!("add `{item}` to the import of `{path}`"), [edit]);
        }
        let line = item.map_or_else(|| format!("import {path}"), |item| format!("import {path} {{ {item} }}"));
        let rank = |path: &str| (!path.starts_with("std."), path.to_owned());
        // Beside another import, or else at the very top, the line cannot part a doc comment from its item.
        let edit = match self.written_imports(module).rfind(|(_, import)| rank(&self.path_of(import)) <= rank(path)) {
            Some((earlier, _)) => Edit::new(earlier.after(), format!("\n{line}")),
            None => {
                let top = Span::new(self.program[module].file, 0..0);
                let first = self.written_imports(module).next().map_or(top, |(span, _)| span.before());
                Edit::new(first, format!("{line}\n"))
            }
        };
        error.with_edits(format!("add `{line}`"), [edit])
    }

    /// Warns of the imports of `module` that no look-up has needed.
    pub fn warn_of_unused_imports(&self, module: ModuleId) {
        let is_unused = |name: ast::Name| {
            self.imports[module].get(&name.symbol).is_some_and(|bound| bound.span == name.span && !bound.is_used.get())
        };
        let warn = |name: ast::Name, fix: &str, removed: Span| {
            let message = format!("`{}` is imported but never used", self.text(name.symbol));
            self.report(Diagnostic::new(Code::UnusedImport, name.span, message).with_fix(fix, removed, ""));
        };
        for (whole, import) in self.written_imports(module) {
            let (names, last) = (import.names.as_deref().unwrap_or_default(), import.path.last());
            match import.module_name().filter(|&name| is_unused(name)) {
                Some(name) if names.is_empty() => warn(name, "remove the import", whole),
                Some(alias) => warn(alias, "remove the `as`", last.span.after().to(alias.span)),
                None => {}
            }
            let implied = self.imports[module].get(&last.symbol).filter(|bound| bound.span.range().is_empty());
            let keeps_module = import.alias.is_some() || implied.is_some_and(|bound| bound.is_used.get());
            for (position, &name) in names.iter().enumerate().filter(|&(_, &name)| is_unused(name)) {
                match (names[..position].last(), names.get(position + 1)) {
                    (_, Some(next)) => warn(name, "remove it from the list", name.span.until(next.span)),
                    (Some(previous), None) => {
                        warn(name, "remove it from the list", previous.span.after().to(name.span))
                    }
                    (None, None) if keeps_module => {
                        warn(name, "remove the list", import.alias.unwrap_or(last).span.after().to(whole.after()));
                    }
                    (None, None) => warn(name, "remove the import", whole),
                }
            }
        }
    }
}
