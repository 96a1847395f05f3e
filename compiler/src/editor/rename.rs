//! Renaming.
//!
//! A new name can clash in many ways: with a sibling, an import or an inherited member, or by hiding or being hidden
//! by another name. So the renamed program is analysed, and is taken only if it has no new error and every name in it
//! still stands for the same declaration.

use std::collections::{BTreeMap, BTreeSet};

use super::occurrences::Target;
use super::{View, Workspace};
use crate::diagnostics::Edit;
use crate::hir::{Definition, Implementation};
use crate::source::{FileId, Shift, Span, normalised};
use crate::syntax::is_name;

/// For each name in some files, where it is declared.
type Bindings = BTreeSet<(Span, Span)>;

impl View<'_> {
    /// The name at `place`, or the reason why it cannot be renamed.
    pub fn renamable(self, place: Span) -> Result<Span, String> {
        let found = self.target_at(place).ok_or("there is nothing to rename here")?;
        let name = self.name_of(found.target);
        for relative in self.family(found.target) {
            return Err(match relative {
                Target::Definition(Definition::Module(_)) => "a module is renamed by renaming its file".to_owned(),
                Target::Definition(Definition::Function(_)) if self.declaration(relative).range().is_empty() => {
                    "cues are renamed by renaming their file".to_owned()
                }
                _ if self.is_library(self.declaration(relative).file) => format!("`{name}` belongs to the library"),
                _ if self.is_extern(relative) => format!("`{name}` is `extern`, and the host knows it by that name"),
                _ if !name.starts_with(unicode_ident::is_xid_continue) => "an operator cannot be renamed".to_owned(),
                Target::Definition(Definition::Function(function))
                    if name == if self.program[function].owner.is_some() { "to_string" } else { "main" } =>
                {
                    format!("`{name}` is called by that name")
                }
                _ => continue,
            });
        }
        Ok(found.span)
    }

    fn is_extern(self, target: Target) -> bool {
        let program = self.program;
        match target {
            Target::Definition(Definition::Function(id)) => program[id].implementation == Implementation::Extern,
            Target::Definition(Definition::Global(id)) => program[id].initial.is_none(),
            Target::Definition(Definition::Type(id)) => program[id].is_extern,
            Target::Definition(Definition::Field(id)) => program[program[id].owner].is_extern,
            _ => false,
        }
    }
}

impl Workspace {
    /// The edits that give the name at `offset` in `path` the name `new`, or the reason why not.
    pub fn rename(&mut self, path: &str, offset: u32, new: &str) -> Result<Vec<Edit>, String> {
        let view = self.view();
        let file = view.file(path).ok_or("this file is not part of the program")?;
        let place = view.renamable(Span { file, start: offset, end: offset })?;
        if !is_name(new) {
            return Err(format!("`{new}` cannot be a name"));
        }
        let (old, normal) = (normalised(view.sources.text(place)), normalised(new));
        let may_change =
            |&file: &FileId| !view.is_library(file) && [&old, &normal].iter().any(|name| view.has_text(file, name));
        let mut shifts: BTreeMap<_, _> =
            view.files().filter(may_change).map(|file| (file, Shift { file, stretches: Vec::new() })).collect();
        let edits: Vec<_> = view.references(place).into_iter().map(|(span, _)| Edit::new(span, new)).collect();
        let mut versions = Vec::new();
        for (&file, shift) in &mut shifts {
            let (before, mut after, mut kept_from) = (view.sources[file].text(), String::new(), 0);
            for Edit { span, .. } in edits.iter().filter(|edit| edit.span.file == file) {
                after.extend([&before[kept_from..span.start as usize], new]);
                shift.stretches.push((*span, Span::new(file, after.len() - new.len()..after.len())));
                kept_from = span.end as usize;
            }
            versions.push((view.sources[file].path().to_owned(), before.to_owned(), after + &before[kept_from..]));
        }

        let paths: Vec<_> = versions.iter().map(|(path, ..)| path.clone()).collect();
        let (bindings, errors) = self.meaning_of(&paths);
        versions.iter().for_each(|(path, _, after)| self.set_text(path, after.clone()));
        let (new_bindings, new_errors) = self.meaning_of(&paths);
        let moved = |mut span: Span| {
            shifts.get(&span.file).inspect(|shift| shift.apply(&mut span));
            span
        };
        let known: BTreeSet<_> = errors.into_keys().map(moved).collect();
        let expected: Bindings = bindings.into_iter().map(|(name, declared)| (moved(name), moved(declared))).collect();
        let changed =
            || Some((expected.difference(&new_bindings).next()?.0, "this name would mean something else".into()));
        let clash = new_errors.into_iter().find(|(span, _)| !known.contains(span)).or_else(changed);
        let sources = self.view().sources;
        let refusal = clash.map(|(span, reason)| {
            let name = sources[span.file].path().rsplit('/').next().unwrap_or_default();
            format!("`{new}` would collide at {name}:{}: {reason}", sources.position(span).line)
        });
        versions.into_iter().for_each(|(path, before, _)| self.set_text(&path, before));
        refusal.map_or(Ok(edits), Err)
    }

    /// The bindings and errors of some files.
    fn meaning_of(&mut self, paths: &[String]) -> (Bindings, BTreeMap<Span, String>) {
        paths.iter().for_each(|path| self.check_file(path));
        let (diagnostics, _) = self.diagnostics();
        let view = self.view();
        let files: Vec<_> = paths.iter().filter_map(|path| view.file(path)).collect();
        let names = files.iter().flat_map(|&file| view.occurrences(view.whole(file)));
        let errors = diagnostics.into_iter().filter(|found| found.is_error() && files.contains(&found.span.file));
        let bindings = names.map(|name| (name.span, view.declaration(name.target))).collect();
        (bindings, errors.map(|error| (error.span, error.message)).collect())
    }
}
