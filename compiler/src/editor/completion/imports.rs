//! Modules, and the names that an import would bring.

use std::collections::BTreeSet;

use super::offer::{Distance, Offer, Wanted};
use crate::diagnostics::Edit;
use crate::editor::occurrences::Target;
use crate::editor::outline::{is_abbreviation, symbols};
use crate::editor::{Description, SymbolKind};
use crate::hir::Definition;
use crate::source::{Names, SourceMap, Span};
use crate::syntax::ast::{self, CommentKind, DeclarationKind, ModifierKind};
use crate::{Modules, syntax};

/// How many names of other modules are offered at once. A large package has thousands.
const MAX_UNIMPORTED: usize = 100;

/// A module of a dependency that nothing imports. Checking it could bring errors that the program does not have, so it is only parsed.
pub struct Unloaded {
    path: String,
    items: Vec<(String, SymbolKind, Description)>,
}

impl Unloaded {
    pub fn read(modules: &dyn Modules, path: &str) -> Option<Self> {
        let mut sources = SourceMap::default();
        let file = sources.add_bytes(path, &modules.read(path)?.contents.ok()?).ok()?;
        let text = sources[file].text();
        let ast = syntax::parse(file, text, &mut Names::default(), &mut Vec::new());
        let public = ast.items.iter().filter(|&&id| !ast[id].is(ModifierKind::Private));
        let items = public.filter_map(|&id| {
            let symbol = symbols(&ast, text, &[id], false).pop().filter(|symbol| symbol.kind != SymbolKind::Test)?;
            let documentation = ast[id].documentation.as_deref().map(str::to_owned);
            Some((symbol.name, symbol.kind, Description { heading: symbol.heading, documentation }))
        });
        Some(Self { path: path.to_owned(), items: items.collect() })
    }
}

/// Something that an import would bring into scope.
enum Candidate<'a> {
    Loaded(Definition),
    Unloaded(SymbolKind, &'a Description),
    Module,
}

impl<'a> Offer<'a> {
    /// The paths of the modules that this one can import.
    fn importable(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (view, own) = (self.view, self.module);
        let loaded =
            view.program.modules.iter().filter(move |&(id, _)| id != own && !view.analysis.resolution().is_core(id));
        let paths = loaded
            .map(|(_, module)| module.path.as_str())
            .chain(self.unloaded.iter().map(|module| module.path.as_str()));
        paths.filter(|path| path.split('.').all(syntax::is_name))
    }

    /// The rest of each module's path that starts with `folders`.
    pub fn module_paths(&mut self, folders: &[&str]) {
        let start: String = folders.iter().flat_map(|folder| [folder, "."]).collect();
        for path in self.importable() {
            let Some(rest) = path.strip_prefix(&start) else { continue };
            let description = Description { heading: format!("import {path}"), documentation: None };
            self.add(rest, SymbolKind::Module, description, None, Distance::Module);
        }
    }

    /// The names that the braces of `import` do not list yet.
    pub fn importable_names(&mut self, import: &ast::Import) {
        let program = self.view.program;
        let path = self.path_of(import);
        let module = program.modules.iter().find(|(_, module)| module.path == path);
        module.into_iter().for_each(|(module, _)| self.items_of(module, Wanted::Anything));
        let listed: Vec<_> = import.names.iter().flatten().map(|name| program.text(name.symbol)).collect();
        self.items.retain(|(_, item)| !listed.contains(&item.label.as_str()));
    }

    /// Offers what other modules declare, each with its import, unless the name means something else here.
    pub fn unimported(&mut self, wanted: Wanted) {
        let (view, program) = (self.view, self.view.program);
        let importable: BTreeSet<_> = self.importable().collect();
        let is_match = |name: &str| {
            let starts_alike =
                |typed: char| name.chars().next().is_some_and(|first| first.to_lowercase().eq(typed.to_lowercase()));
            self.typed.chars().next().is_none_or(starts_alike) && is_abbreviation(self.typed, name)
        };
        let mut candidates = Vec::new();
        for (_, module) in program.modules.iter().filter(|(_, module)| importable.contains(module.path.as_str())) {
            let items = module.items.iter().map(|(&name, &item)| (program.text(name), item));
            let items =
                items.filter(|&(name, item)| is_match(name) && wanted.takes(view.kind_of(Target::Definition(item))));
            candidates.extend(items.map(|(name, item)| (name, module.path.as_str(), Candidate::Loaded(item))));
        }
        for module in self.unloaded.iter().filter(|module| importable.contains(module.path.as_str())) {
            let items = module.items.iter().filter(|(name, kind, _)| is_match(name) && wanted.takes(*kind));
            candidates
                .extend(items.map(|(name, kind, about)| (&**name, &*module.path, Candidate::Unloaded(*kind, about))));
        }
        let modules = importable.iter().map(|&path| (path.rsplit('.').next().unwrap_or(path), path, Candidate::Module));
        candidates.extend(modules.filter(|(name, ..)| wanted == Wanted::Anything && is_match(name)));
        candidates.sort_unstable_by_key(|&(name, path, _)| (!name.starts_with(self.typed), name.len(), name, path));

        let taken: BTreeSet<_> = self.items.iter().map(|(_, item)| item.label.clone()).collect();
        let limit = self.items.len() + MAX_UNIMPORTED;
        for (name, path, candidate) in candidates {
            if self.items.len() == limit {
                self.is_partial = true;
                break;
            } else if taken.contains(name) || self.resolve(&[name]).is_some() {
                continue;
            }
            let edit = self.import_edit(path, Some(name).filter(|_| !matches!(candidate, Candidate::Module)));
            let item = match candidate {
                Candidate::Loaded(item) if !self.is_visible(item) => continue,
                Candidate::Loaded(item) => self.add_definition(item, None, Distance::Unimported),
                Candidate::Unloaded(kind, about) => self.add(name, kind, about.clone(), None, Distance::Unimported),
                Candidate::Module => {
                    let description = Description { heading: format!("import {path}"), documentation: None };
                    self.add(name, SymbolKind::Module, description, None, Distance::Unimported)
                }
            };
            (item.module, item.edit) = (Some(path.to_owned()), Some(edit));
        }
    }

    /// Imports the module `path`, or one `name` of it.
    fn import_edit(&self, path: &str, name: Option<&str>) -> Edit {
        let (file, ast) = (self.cursor.file, self.view.ast(self.cursor.file));
        let imports = || {
            ast.items.iter().filter_map(|&item| match &ast[item].kind {
                DeclarationKind::Import(import) => Some((ast[item].span, import)),
                _ => None,
            })
        };
        let mut lists = imports().filter(|(_, import)| self.path_of(import) == path);
        if let Some((name, last)) = name.zip(lists.find_map(|(_, import)| import.names.as_ref()?.last())) {
            return Edit::new(last.span.after(), format!(", {name}"));
        }
        let line = name.map_or_else(|| format!("import {path}"), |name| format!("import {path} {{ {name} }}"));
        let text = self.view.sources[file].text();
        let end_of_line = |span: Span| {
            let end = text[span.end as usize..].find('\n').map_or(text.len(), |length| span.end as usize + length);
            Span::new(file, end..end)
        };
        // The comment at the top of a file is about the file, and stays there.
        let mut heading_end = None;
        for comment in ast.comments.iter().take_while(|comment| comment.kind == CommentKind::Line) {
            if comment.span.start == heading_end.map_or(0, |end: Span| end.end + 1) {
                heading_end = Some(comment.span);
            }
        }
        let after =
            imports().map(|(span, _)| span).rfind(|span| end_of_line(*span).end < self.cursor.start).or(heading_end);
        match after {
            Some(span) => Edit::new(end_of_line(span), format!("\n{line}")),
            None => Edit::new(Span::new(file, 0..0), format!("{line}\n")),
        }
    }

    fn path_of(&self, import: &ast::Import) -> String {
        import.path.segments.iter().map(|name| self.view.program.text(name.symbol)).collect::<Vec<_>>().join(".")
    }
}
