//! Completion.
//!
//! The word at the cursor is replaced by [`CURSOR`], which turns `hero.` or `goto ` into code that parses. `place` then
//! tells from the tokens and the tree what may stand there, the checker adds what only it knows, and `offer` lists it.

mod commands;
mod declarations;
mod imports;
mod members;
mod offer;
mod place;

use rustc_hash::FxHashSet;

pub(super) use self::imports::Unloaded;
use self::offer::Offer;
use super::{Description, SymbolKind, Workspace, word_at};
use crate::diagnostics::Edit;
use crate::source::{FileId, Span};

/// The name that stands at the cursor. It starts with a capital, so that in a pattern it binds nothing.
pub(super) const CURSOR: &str = "Ω_cursor_Ω";

/// What can be written at the cursor.
#[derive(Debug, Default)]
pub struct Completions {
    /// The bytes that an item replaces: the part of the word before the cursor.
    pub replaced: std::ops::Range<usize>,
    /// The best come first.
    pub items: Vec<Completion>,
    /// Whether more letters would bring other items.
    pub is_partial: bool,
    /// Whether the place is a command's word for an entity, whose names only a running world knows.
    pub takes_entity_name: bool,
}

/// One thing that can be written at the cursor.
#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: SymbolKind,
    pub description: Description,
    /// What is written, if not the label.
    pub text: Option<String>,
    /// The module of a name that is not imported yet.
    pub module: Option<String>,
    /// Another change in the same file that the item needs, such as its import.
    pub edit: Option<Edit>,
}

impl Workspace {
    /// What can be written at `offset` in the file at `path`.
    pub fn complete(&mut self, path: &str, offset: u32) -> Completions {
        let Some(text) = self.text(path) else { return Completions::default() };
        let offset = text.floor_char_boundary(offset as usize);
        let word = word_at(&text, Span::new(FileId(0), offset..offset)).range();
        let typed = &text[word.start..offset];
        let mut completions = Completions { replaced: word.start..offset, ..Completions::default() };
        if typed.starts_with(|first: char| first.is_ascii_digit()) {
            return completions;
        }
        let Some(marked) = place::mark_command(path, &text, word.clone()).or_else(|| place::mark(&text, word.clone()))
        else {
            return completions;
        };
        // A name in an import's path would have the program resolved again, for nothing.
        if !marked.is_in_import_path() {
            self.set_text(path, marked.text.clone());
        }
        let (view, unloaded) = self.view_with_unloaded();
        if let Some(file) = view.file(path) {
            let mut offer = Offer::new(view, unloaded, Span::new(file, word.start..word.start + CURSOR.len()), typed);
            offer.fill(&marked);
            (completions.is_partial, completions.takes_entity_name) = (offer.is_partial, offer.takes_entity_name);
            let mut seen = FxHashSet::default();
            let mut items = offer.items;
            // An inner name hides an outer one, and was offered first.
            items.retain(|(_, item)| seen.insert((item.label.clone(), item.module.clone())));
            items.sort_by(|a, b| (a.0, &a.1.label).cmp(&(b.0, &b.1.label)));
            completions.items = items.into_iter().map(|(_, item)| item).collect();
        }
        for Edit { span, .. } in completions.items.iter_mut().filter_map(|item| item.edit.as_mut()) {
            if span.start as usize > word.start {
                let unmarked = |offset: u32| (offset as usize + text.len()).saturating_sub(marked.text.len());
                *span = Span::new(span.file, unmarked(span.start)..unmarked(span.end));
            }
        }
        self.set_text(path, text);
        completions
    }
}
