//! Answers an editor's questions about a program that is being written.
//!
//! A [`Workspace`] holds the text and keeps its analysis up to date; a [`View`] of it answers questions. Everything
//! works on code that does not parse. Places are byte offsets into text whose lines end with `\n`, and nothing here
//! knows of any protocol.

mod completion;
mod decorations;
mod describe;
mod explain;
mod fixes;
mod navigation;
mod occurrences;
mod outline;
mod rename;
mod signature;
mod workspace;

pub use completion::{Completion, Completions};
pub use decorations::{Highlight, Hint};
pub use describe::{Description, SymbolKind};
pub use outline::{Fold, FoldKind, Symbol};
pub use signature::Signature;
pub use workspace::Workspace;

use crate::check::Analysis;
use crate::hir::{Bodies, Body, ModuleId, Program};
use crate::source::{FileId, SourceMap, Span};
use crate::syntax::ast::Ast;

/// A [`Workspace`] as it stands. Its files and spans mean nothing after the next edit.
#[derive(Clone, Copy)]
pub struct View<'a> {
    sources: &'a SourceMap,
    analysis: &'a Analysis,
    program: &'a Program,
}

impl<'a> View<'a> {
    /// The text of every file, the library's included.
    pub fn sources(self) -> &'a SourceMap {
        self.sources
    }

    /// The file with this path, if it is part of the program and could be read.
    pub fn file(self, path: &str) -> Option<FileId> {
        self.files().find(|&file| self.sources[file].path() == path)
    }

    fn files(self) -> impl Iterator<Item = FileId> {
        self.program.modules.iter().map(|(_, module)| module.file)
    }

    fn module(self, file: FileId) -> ModuleId {
        let mut modules = self.program.modules.iter();
        modules.find(|(_, module)| module.file == file).expect("a view gives out only the files of modules").0
    }

    fn ast(self, file: FileId) -> &'a Ast {
        &self.analysis.resolution().asts[self.module(file)]
    }

    fn is_library(self, file: FileId) -> bool {
        self.program[self.module(file)].is_library
    }

    /// The bodies that touch `area`, which are checked if they have not been.
    fn bodies(self, area: Span) -> impl Iterator<Item = &'a Body> {
        let ids = self.analysis.bodies_in(self.module(area.file));
        ids.filter(move |&id| touch(self.program[id].span, area)).map(|id| self.analysis.body(id))
    }

    /// All of `file`.
    pub fn whole(self, file: FileId) -> Span {
        Span::new(file, 0..self.sources[file].text().len())
    }
}

/// Whether two spans overlap or meet.
fn touch(a: Span, b: Span) -> bool {
    a.file == b.file && a.start <= b.end && b.start <= a.end
}

/// The word that holds `place` or ends there. Between words it is empty.
fn word_at(text: &str, place: Span) -> Span {
    let (before, after) = text.split_at(text.floor_char_boundary(place.start as usize));
    let start = before.trim_end_matches(unicode_ident::is_xid_continue).len();
    Span::new(place.file, start..text.len() - after.trim_start_matches(unicode_ident::is_xid_continue).len())
}
