//! Keeps the analysis of a program in step with its text, at a cost that depends on the edit.
//!
//! | An edit changes | What is done again, besides parsing that file |
//! |---|---|
//! | only blocks of functions, handlers and tests | those blocks, in that file |
//! | a declaration or an import | resolving the program, and then every block, but each only when it is asked for |
//! | which files belong to the program | everything |
//!
//! An edit does nothing until a question is asked, so a burst of typing is analysed once.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::View;
use super::completion::{CURSOR, Unloaded};
use crate::check::Analysis;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::hir::{Bodies, Id, ModuleId};
use crate::limits::MAX_FILE_BYTES;
use crate::modules::{WithWholeLibrary, load_readable, qualify_imports};
use crate::pipeline::add_without_echoes;
use crate::resolve::Input;
use crate::source::{FileId, Names, Shift, Span};
use crate::syntax::ast::{Ast, DeclarationKind};
use crate::{Library, ModuleFile, Modules, syntax};

/// A program whose files are being edited.
pub struct Workspace {
    modules: Box<dyn Modules>,
    library: Library<'static>,
    /// The text that stands in for what `modules` holds, by path.
    edited: FxHashMap<String, String>,
    /// The paths whose text has been set since the last question.
    pending: FxHashSet<String>,
    state: Option<State>,
}

struct State {
    /// The text as it was analysed, and its syntax errors.
    report: Report,
    analysis: Analysis,
    /// Whether every file could be read. If not, the checker's findings would mislead.
    is_complete: bool,
    unloaded_modules: Vec<String>,
    unloaded: OnceCell<Vec<Unloaded>>,
    checked: FxHashSet<FileId>,
    /// Whether each handler of a module waited when it was last checked. A `super()` elsewhere depends on that.
    waits: FxHashMap<ModuleId, Vec<bool>>,
}

impl Workspace {
    /// A workspace that reads its files from `modules` when it first needs them.
    pub fn new(modules: Box<dyn Modules>, library: Library<'static>) -> Self {
        Self { modules, library, edited: FxHashMap::default(), pending: FxHashSet::default(), state: None }
    }

    /// Replaces the text of the file at `path`. Its lines end with `\n`.
    pub fn set_text(&mut self, path: &str, text: String) {
        self.edited.insert(path.to_owned(), text);
        self.pending.insert(path.to_owned());
    }

    /// The program as it stands.
    pub fn view(&mut self) -> View<'_> {
        self.refreshed().view()
    }

    /// Finds the errors and warnings of the file at `path`, unless they are known.
    pub fn check_file(&mut self, path: &str) {
        if let Some(file) = self.view().file(path) {
            self.check(file);
        }
    }

    /// Whether the file at `path` is part of the program, and has errors or warnings that may not be known.
    pub fn awaits_check(&mut self, path: &str) -> bool {
        let state = self.refreshed();
        state.view().file(path).is_some_and(|file| !state.checked.contains(&file))
    }

    /// Finds the errors and warnings of one more file. Gives `false` once all are known.
    pub fn check_another(&mut self) -> bool {
        let state = self.refreshed();
        let view = state.view();
        let next = view.files().find(|file| !state.checked.contains(file));
        next.map(|file| self.check(file)).is_some()
    }

    /// The errors and warnings that are known, and the files for which more may be found.
    pub fn diagnostics(&mut self) -> (Vec<Diagnostic>, Vec<FileId>) {
        let state = self.refreshed();
        let syntax_errors = state.report.diagnostics.len();
        if state.is_complete {
            add_without_echoes(&mut state.report, state.analysis.diagnostics_so_far());
        }
        let mut diagnostics = state.report.diagnostics.clone();
        state.report.diagnostics.truncate(syntax_errors);
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        diagnostics.dedup();
        (diagnostics, state.view().files().filter(|file| !state.checked.contains(file)).collect())
    }

    /// The newest text of a file of the program, without analysing that.
    pub(super) fn text(&mut self, path: &str) -> Option<String> {
        self.edited.get(path).cloned().or_else(|| {
            let view = self.view();
            Some(view.sources[view.file(path)?].text().to_owned())
        })
    }

    /// The program, and the modules that exist but that nothing imports.
    pub(super) fn view_with_unloaded(&mut self) -> (View<'_>, &[Unloaded]) {
        self.refreshed();
        let state = self.state.as_ref().expect("it was just made");
        let read = |path: &String| Unloaded::read(&*self.modules, path);
        (state.view(), state.unloaded.get_or_init(|| state.unloaded_modules.iter().filter_map(read).collect()))
    }

    fn check(&mut self, file: FileId) {
        let state = self.refreshed();
        let (module, is_library) = (state.view().module(file), state.view().is_library(file));
        if !state.checked.insert(file) || is_library {
            return;
        }
        let analysis = &state.analysis;
        analysis.check_module(module);
        let handlers = analysis.program().handlers.iter().filter(|(_, handler)| handler.module == module);
        let waits: Vec<_> = handlers.map(|(_, handler)| analysis.body(handler.body).waits).collect();
        if state.waits.insert(module, waits.clone()).is_some_and(|before| before != waits) {
            self.state = self.state.take().map(|state| state.resolved_again(Vec::new()));
            self.check(file);
        }
    }

    fn refreshed(&mut self) -> &mut State {
        let updated = self.state.take().and_then(|state| self.updated(state));
        self.pending.clear();
        let state = updated.unwrap_or_else(|| {
            let mut report = Report::default();
            let (input, is_complete) =
                load_readable(&WithWholeLibrary(&Edited(self), self.library), self.library, &mut report);
            State::new(input, report, is_complete)
        });
        self.state.insert(state)
    }

    /// `state` with the pending edits, unless the program has to be loaded afresh.
    fn updated(&self, mut state: State) -> Option<State> {
        let mut redeclared = Vec::new();
        for path in &self.pending {
            let (view, text) = (state.view(), &self.edited[path]);
            let file = match view.file(path) {
                Some(file) if view.sources[file].text() == text => continue,
                Some(file) if state.is_complete && text.len() <= MAX_FILE_BYTES => file,
                None if state.is_complete => continue,
                _ => return None,
            };
            let module = view.module(file);
            let importer = view.program[module].path.clone();
            let (names, mut errors) = (state.analysis.names_mut(), Vec::new());
            let mut ast = syntax::parse_module(file, path, text, names, &mut errors);
            qualify_imports(&*self.modules, self.library, &importer, &mut ast, names);
            let view = state.view();
            let has_given_up = errors.last().is_some_and(|last| last.code == Code::TooManyErrors);
            if has_given_up || self.changes_modules(&state, view.ast(file), &ast) {
                return None;
            }
            match shift_of_blocks((view.ast(file), view.sources[file].text()), (&ast, text)) {
                Some(shift) => state.analysis.replace_blocks(module, ast, &shift),
                None => redeclared.push((module, ast)),
            }
            state.report.sources.replace(file, text.clone());
            state.report.diagnostics.retain(|error| error.span.file != file);
            state.report.diagnostics.append(&mut errors);
            state.checked.remove(&file);
        }
        Some(if redeclared.is_empty() { state } else { state.resolved_again(redeclared) })
    }

    /// Whether the imports that come or go from one tree to another change which files are read or known of.
    fn changes_modules(&self, state: &State, old: &Ast, new: &Ast) -> bool {
        let program = state.analysis.program();
        let [old, new] = [old, new].map(|ast| imports(ast, &program.names));
        let changed: Vec<_> = old.symmetric_difference(&new).cloned().collect();
        if changed.is_empty() {
            return false;
        }
        let (roots, loaded) = (self.modules.roots(), program.modules.iter().map(|(_, module)| &module.path));
        let known: FxHashSet<_> = loaded.chain(&state.unloaded_modules).collect();
        changed.iter().any(|path| !roots.contains(path) && self.modules.read(path).is_some())
            || self.modules.known(&changed).iter().any(|path| !known.contains(path))
    }
}

impl State {
    fn new(mut input: Input, report: Report, is_complete: bool) -> Self {
        let (cursor, unloaded_modules) = (input.names.intern(CURSOR), input.unloaded_modules.clone());
        let (unloaded, checked, waits) = Default::default();
        let analysis = Analysis::of_declarations(input, cursor);
        Self { report, analysis, is_complete, unloaded_modules, unloaded, checked, waits }
    }

    fn resolved_again(self, trees: Vec<(ModuleId, Ast)>) -> Self {
        let mut input = self.analysis.into_resolution().into_input(self.unloaded_modules);
        for (module, ast) in trees {
            input.modules[module.index()].ast = ast;
        }
        Self { unloaded: self.unloaded, ..Self::new(input, self.report, self.is_complete) }
    }

    fn view(&self) -> View<'_> {
        View { sources: &self.report.sources, analysis: &self.analysis, program: self.analysis.program() }
    }
}

fn imports(ast: &Ast, names: &Names) -> FxHashSet<String> {
    let paths = ast.items.iter().filter_map(|&item| match &ast[item].kind {
        DeclarationKind::Import(import) => Some(import.path.segments.iter().map(|name| &names[name.symbol])),
        _ => None,
    });
    paths.map(|segments| segments.collect::<Vec<_>>().join(".")).collect()
}

/// The edit from one version of a file to another, if that leaves all but the insides of its blocks as they were.
fn shift_of_blocks((old, old_text): (&Ast, &str), (new, new_text): (&Ast, &str)) -> Option<Shift> {
    let stretches: Vec<_> = old.bodies().zip(new.bodies()).map(|(was, is)| (old[was].span, new[is].span)).collect();
    let mut kept_from = (0, 0);
    let ends = [old_text, new_text].map(|text| Span::new(old.file, text.len()..text.len()));
    for &(was, is) in stretches.iter().chain([&ends.into()]) {
        if old_text.get(kept_from.0..was.start as usize)? != new_text.get(kept_from.1..is.start as usize)? {
            return None;
        }
        kept_from = (was.end as usize, is.end as usize);
    }
    // A brace that goes missing in a block may change how the same text around it is read.
    let shift = Shift { file: old.file, stretches };
    let is_read_alike = old.declarations.len() == new.declarations.len()
        && old.bodies().count() == new.bodies().count()
        && shift.stretches.iter().all(|(was, is)| was.start < was.end && is.start < is.end)
        && old.declarations.iter().zip(&new.declarations).all(|(was, is)| {
            let mut span = was.span;
            shift.apply(&mut span);
            span == is.span && std::mem::discriminant(&was.kind) == std::mem::discriminant(&is.kind)
        });
    is_read_alike.then_some(shift)
}

/// The modules of a workspace, with its edits.
struct Edited<'a>(&'a Workspace);

impl Modules for Edited<'_> {
    fn entry(&self) -> Option<&str> {
        self.0.modules.entry()
    }

    fn roots(&self) -> Vec<String> {
        self.0.modules.roots()
    }

    fn read(&self, module: &str) -> Option<ModuleFile<'_>> {
        let ModuleFile { path, contents } = self.0.modules.read(module)?;
        let contents = self.0.edited.get(&path).map_or(contents, |text| Ok(Cow::Borrowed(text.as_bytes())));
        Some(ModuleFile { path, contents })
    }

    fn qualifier<'a>(&self, importer: &'a str, imported: &str) -> Option<&'a str> {
        self.0.modules.qualifier(importer, imported)
    }

    fn known(&self, missing: &[String]) -> Vec<String> {
        self.0.modules.known(missing)
    }
}
