//! Finds, reads and parses the modules of a program by following its imports.

use std::borrow::Cow;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::resolve::{Input, ParsedModule};
use crate::source::{FileId, Names, Span};
use crate::syntax::ast::{Ast, DeclarationKind, Name};
use crate::{Library, syntax};

/// Where the compiler gets a program's text, since it does no I/O itself. A module is named by its dotted path.
pub trait Modules {
    /// The module whose `main` runs.
    fn entry(&self) -> Option<&str>;

    /// The modules that belong to the program even if nothing imports them.
    fn roots(&self) -> Vec<String>;

    /// The file of `module`, if there is one with exactly that name.
    fn read(&self, module: &str) -> Option<ModuleFile<'_>>;

    /// The name of the package in which `importer` looks for `imported`, unless that is the program's own. An
    /// `import util` in the dependency `combat` means `combat.util`.
    fn qualifier<'a>(&self, importer: &'a str, imported: &str) -> Option<&'a str>;

    /// Modules that exist, for hints about a failed or forgotten import. They include those close to each of `missing`.
    fn known(&self, missing: &[String]) -> Vec<String>;

    /// The dependency or mod that `module` belongs to, unless it is the program's own or the host's.
    fn membership<'a>(&'a self, _module: &'a str) -> Option<Membership<'a>> {
        None
    }
}

/// The package of a module, and what that package may do.
#[derive(Clone, Copy, Debug)]
pub struct Membership<'a> {
    /// The name of the package.
    pub package: &'a str,
    /// Whether the host added it.
    pub is_mod: bool,
    /// The modules of others that it may import, or `None` for all.
    pub grants: Option<&'a [String]>,
}

/// The file of a module.
pub struct ModuleFile<'a> {
    /// The path, as diagnostics and stack traces show it.
    pub path: String,
    /// The bytes as they were saved, or the reason why they cannot be read.
    pub contents: Result<Cow<'a, [u8]>, String>,
}

/// Parses the roots of `modules`, all that they import, and the library's core. Gives nothing if a file cannot be read,
/// because every use of what it declares would then be reported too.
pub(crate) fn load(modules: &dyn Modules, library: Library<'_>, report: &mut Report) -> Option<Input> {
    let (input, is_complete) = load_readable(modules, library, report);
    is_complete.then_some(input)
}

/// As [`load`], but it gives whatever could be read, and tells whether that is everything.
pub(crate) fn load_readable(modules: &dyn Modules, library: Library<'_>, report: &mut Report) -> (Input, bool) {
    let mut loader = Loader {
        modules,
        library,
        report,
        names: Names::default(),
        parsed: Vec::new(),
        wanted: VecDeque::new(),
        seen: FxHashSet::default(),
        missing: Vec::new(),
        is_complete: true,
    };
    for &(path, text) in library.iter().filter(|(path, _)| is_core(path)) {
        loader.add_library(path, text);
    }
    modules.roots().into_iter().for_each(|root| loader.want(root));
    while let Some(path) = loader.wanted.pop_front() {
        loader.load(path);
    }
    let Loader { names, parsed, seen, missing, is_complete, .. } = loader;
    let optional_library = library.iter().filter(|(path, _)| !is_core(path)).map(|(path, _)| path.to_string());
    let unloaded_modules =
        modules.known(&missing).into_iter().chain(optional_library).filter(|path| !seen.contains(path)).collect();
    let entry = parsed.iter().position(|module| !module.is_library && Some(&*module.path) == modules.entry());
    (Input { modules: parsed, entry, names, unloaded_modules }, is_complete)
}

/// A program together with every module of the library, imported or not.
pub(crate) struct WithWholeLibrary<'a>(pub &'a dyn Modules, pub Library<'a>);

impl Modules for WithWholeLibrary<'_> {
    fn entry(&self) -> Option<&str> {
        self.0.entry()
    }

    fn roots(&self) -> Vec<String> {
        let optional =
            self.1.iter().map(|&(path, _)| path).filter(|path| !is_core(path) && self.0.read(path).is_none());
        self.0.roots().into_iter().chain(optional.map(str::to_owned)).collect()
    }

    fn read(&self, module: &str) -> Option<ModuleFile<'_>> {
        self.0.read(module)
    }

    fn qualifier<'a>(&self, importer: &'a str, imported: &str) -> Option<&'a str> {
        self.0.qualifier(importer, imported)
    }

    fn known(&self, missing: &[String]) -> Vec<String> {
        self.0.known(missing)
    }
}

fn is_core(library_path: &str) -> bool {
    library_path.starts_with("core.")
}

struct Loader<'a> {
    modules: &'a dyn Modules,
    library: Library<'a>,
    report: &'a mut Report,
    names: Names,
    parsed: Vec<ParsedModule>,
    wanted: VecDeque<String>,
    seen: FxHashSet<String>,
    missing: Vec<String>,
    is_complete: bool,
}

impl Loader<'_> {
    fn want(&mut self, path: String) {
        if self.seen.insert(path.clone()) {
            self.wanted.push_back(path);
        }
    }

    /// A module of the program hides one of the library, so that a new library module breaks nothing.
    fn load(&mut self, path: String) {
        if let Some(file) = self.modules.read(&path) {
            match self.decode(file) {
                Ok(file) => self.add(path, file, false),
                Err(refusal) => {
                    self.report.diagnostics.push(*refusal);
                    self.is_complete = false;
                }
            }
        } else if let Some(&(_, text)) = self.library.iter().find(|(name, _)| *name == path && !is_core(name)) {
            self.add_library(&path, text);
        } else {
            self.missing.push(path);
        }
    }

    fn decode(&mut self, file: ModuleFile<'_>) -> Result<FileId, Box<Diagnostic>> {
        match file.contents {
            Ok(bytes) => self.report.sources.add_bytes(file.path, &bytes),
            Err(reason) => {
                let span = Span::new(self.report.sources.add(file.path, ""), 0..0);
                Err(Box::new(Diagnostic::new(Code::UnreadableSource, span, format!("cannot read this file: {reason}"))))
            }
        }
    }

    fn add_library(&mut self, path: &str, text: &str) {
        let file = self.report.sources.add(format!("<library>/{}.gam", path.replace('.', "/")), text);
        self.add(path.to_owned(), file, true);
    }

    fn add(&mut self, path: String, file: FileId, is_library: bool) {
        let Report { sources, diagnostics } = &mut *self.report;
        let mut ast =
            syntax::parse_module(file, sources[file].path(), sources[file].text(), &mut self.names, diagnostics);
        self.is_complete &= diagnostics.last().is_none_or(|last| last.code != Code::TooManyErrors);
        for imported in qualify_imports(self.modules, self.library, &path, &mut ast, &mut self.names) {
            self.want(imported);
        }
        self.parsed.push(ParsedModule { path, ast, is_library });
    }
}

/// Writes out each import's full path, so that later stages need not know about packages, and gives those paths.
pub(crate) fn qualify_imports(
    modules: &dyn Modules,
    library: Library<'_>,
    importer: &str,
    ast: &mut Ast,
    names: &mut Names,
) -> Vec<String> {
    ast.package = modules.membership(importer).map(|membership| names.intern(membership.package));
    let mut paths = Vec::new();
    for item in &ast.items {
        let DeclarationKind::Import(import) = &mut ast.declarations[item.index()].kind else { continue };
        let segments: Vec<&str> = import.path.segments.iter().map(|name| &names[name.symbol]).collect();
        let mut path = segments.join(".");
        let is_library = library.iter().any(|(name, _)| *name == path && !is_core(name));
        if let Some(package) = modules.qualifier(importer, &path).filter(|_| !is_library) {
            let span = import.path.span().before();
            import.path.segments.insert(0, Name { symbol: names.intern(package), span });
            path = format!("{package}.{path}");
        }
        paths.push(path);
    }
    paths
}
