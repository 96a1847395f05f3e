//! Finding errors and warnings, and telling the client what has changed about them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gambol_compiler::diagnostics::{self as compiler, Code};
use tower_lsp_server::ls_types::*;

use crate::document::Document;
use crate::library;
use crate::places::{Places, uri_of};
use crate::project::{Project, WholeCheck};
use crate::session::Session;

/// How long files that are not open are checked before the queue is looked at again.
const SLICE: Duration = Duration::from_millis(8);

impl Session {
    /// Does one slice of the search, and publishes what is known.
    pub fn look_for_errors(&mut self) {
        for (root, project) in self.projects.iter_mut().filter(|(_, project)| project.is_stale) {
            let edited =
                self.unanswered.iter().filter(|path| self.documents.get(*path).is_some_and(|it| it.root == *root));
            edited.for_each(|path| project.workspace.check_file(path));
            let start = Instant::now();
            while project.is_stale && start.elapsed() < SLICE {
                match self.documents.keys().find(|path| project.workspace.awaits_check(path)) {
                    Some(path) => project.workspace.check_file(path),
                    None => project.is_stale = project.workspace.check_another(),
                }
            }
            project.gather(&self.documents);
        }
        self.publish();
    }

    /// A few limits, such as that on the size of a function, are met only when a whole program is lowered. That is too
    /// slow for every edit, so it is done on another thread once a program without errors has been left alone.
    pub fn check_whole_programs(&mut self) {
        // Until the search has ended, a program only seems to be without errors.
        if self.has_work() {
            return;
        }
        for project in self.projects.values_mut() {
            match std::mem::replace(&mut project.whole_check, WholeCheck::Done) {
                WholeCheck::Due if project.has_errors() => {}
                WholeCheck::Due => project.start_whole_check(&self.documents),
                WholeCheck::Running { thread, is_outdated: true } if thread.is_finished() => {
                    project.whole_check = WholeCheck::Due
                }
                WholeCheck::Running { thread, .. } if thread.is_finished() => {
                    let Ok(report) = thread.join() else { continue };
                    let places = Places { sources: &report.sources, documents: &self.documents };
                    add(&mut project.diagnostics, places, report.diagnostics.iter().filter(|found| found.is_error()));
                }
                unchanged => project.whole_check = unchanged,
            }
        }
        self.publish();
    }

    /// A file that is in several programs has the diagnostics of its own if it is open, and else those of the first.
    fn publish(&mut self) {
        let mut current = BTreeMap::new();
        for (root, project) in &self.projects {
            let is_own = |path: &String| self.documents.get(path).is_none_or(|document| document.root == *root);
            for (path, diagnostics) in project.diagnostics.iter().filter(|(path, _)| is_own(path)) {
                current.entry(path.clone()).or_insert_with(|| diagnostics.clone());
            }
        }
        let mut paths = std::mem::take(&mut self.unanswered);
        let all = current.keys().chain(self.published.keys());
        paths.extend(all.filter(|&path| current.get(path) != self.published.get(path)).cloned());
        for path in paths.iter().filter(|path| !library::is_source_path(path)) {
            let Some(uri) = uri_of(path, &self.documents) else { continue };
            let (diagnostics, version) = (current.get(path).cloned(), self.documents.get(path).map(|it| it.version));
            futures::executor::block_on(self.client.publish_diagnostics(uri, diagnostics.unwrap_or_default(), version));
        }
        (self.published, self.has_leftovers) = (current, false);
    }
}

impl Project {
    /// A file that has yet to be checked again keeps what it had, so that nothing flickers.
    fn gather(&mut self, documents: &BTreeMap<String, Document>) {
        if let Some(refusal) = &self.refusal {
            self.diagnostics.clear();
            return add(
                &mut self.diagnostics,
                Places { sources: &refusal.sources, documents },
                refusal.diagnostics.iter(),
            );
        }
        let (found, unchecked) = self.workspace.diagnostics();
        let sources = self.workspace.view().sources();
        self.diagnostics.retain(|path, _| unchecked.iter().any(|&file| sources[file].path() == path));
        let known = found.iter().filter(|found| !unchecked.contains(&found.span.file));
        add(&mut self.diagnostics, Places { sources, documents }, known);
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.values().flatten().any(|diagnostic| diagnostic.severity == Some(DiagnosticSeverity::ERROR))
    }
}

fn add<'a>(
    by_path: &mut BTreeMap<String, Vec<Diagnostic>>,
    places: Places,
    found: impl Iterator<Item = &'a compiler::Diagnostic>,
) {
    for diagnostic in found {
        let path = places.sources[diagnostic.span.file].path();
        by_path.entry(path.to_owned()).or_default().push(convert(places, diagnostic));
    }
}

/// The first line of the message is the one that `gambol check` prints.
pub fn convert(places: Places, diagnostic: &compiler::Diagnostic) -> Diagnostic {
    let notes = diagnostic.notes.iter().map(|note| format!("\nnote: {note}"));
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    let related = diagnostic.related.iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation { location: places.location(label.span)?, message: label.message.clone() })
    });
    let is_unused = matches!(diagnostic.code, Code::UnusedImport | Code::UnusedVariable | Code::Unreachable);
    Diagnostic {
        range: places.range(diagnostic.span),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(diagnostic.code.as_str().to_owned())),
        source: Some("gambol".to_owned()),
        message: std::iter::once(diagnostic.message.clone()).chain(notes).chain(help).collect(),
        related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        tags: is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}
