//! Questions at every place of real programs, and an analysis that edits do not lead astray.

use std::fs;

use gambol::Package;
use gambol::internal::details;
use gambol_compiler::diagnostics::{Format, Report};
use gambol_compiler::editor::Workspace;
use gambol_compiler::source::Span;

use super::Fixture;
use crate::format::scripts_under;

/// Asking at every position takes minutes, so unless `GAMBOL_EVERY_POSITION` is set, as it is in CI, a sample is taken.
const SAMPLE_STRIDE: usize = 23;
/// This example alone would take longer than all other tests together, so it is only ever sampled, and more thinly.
const LARGE_EXAMPLE: &str = "roguelike";
const LARGE_STRIDE: usize = 67;

/// The files of each folder of the large example, or of the others that need no host but their own, by their names.
fn examples(large: bool) -> Vec<Vec<(String, String)>> {
    let mut scripts = scripts_under("examples");
    scripts.retain(|path| path.iter().any(|part| part == LARGE_EXAMPLE) == large);
    let packages = scripts.chunk_by(|a, b| a.parent() == b.parent());
    let read = |path: &std::path::PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())
    };
    let examples = packages.map(|paths| paths.iter().map(read).collect::<Vec<(String, String)>>());
    examples.filter(|files| files.iter().all(|(_, text)| !text.contains("import play."))).collect()
}

fn open(files: &[(String, String)]) -> Fixture {
    let workspace = Workspace::new(Box::new(Package::from_sources(files.to_vec())), gambol_stdlib::MODULES);
    Fixture { workspace, path: files[0].0.clone(), offset: 0 }
}

impl Fixture {
    /// As JSON, so that related places and fixes are compared too.
    pub fn all_diagnostics(&mut self) -> String {
        while self.workspace.check_another() {}
        let (diagnostics, _) = self.workspace.diagnostics();
        rendered(Report { diagnostics, sources: self.workspace.view().sources().clone() })
    }
}

fn rendered(mut report: Report) -> String {
    report.diagnostics.sort_by_key(|it| (report.sources[it.span.file].path().to_owned(), it.span.start));
    if report.diagnostics.is_empty() { String::new() } else { report.render(Format::Json) }
}

/// Asks all over the examples, and tells how many got items and how many a hover.
fn ask_everywhere(text_for: fn(&str, usize) -> &str) -> (usize, usize) {
    let (mut completed, mut hovered) = (0, 0);
    let stride = if std::env::var_os("GAMBOL_EVERY_POSITION").is_some() { 1 } else { SAMPLE_STRIDE };
    let large = examples(true).into_iter().map(|files| (files, LARGE_STRIDE));
    for (files, stride) in examples(false).into_iter().map(|files| (files, stride)).chain(large) {
        let mut workspace = open(&files).workspace;
        for (path, text) in &files {
            // Taking turns would have each question undo the analysis for the one before.
            let offsets = (0..=text.len()).step_by(stride).filter(|&offset| text.is_char_boundary(offset));
            for offset in offsets.clone() {
                workspace.set_text(path, text_for(text, offset).to_owned());
                completed += usize::from(!workspace.complete(path, offset as u32).items.is_empty());
            }
            for offset in offsets {
                workspace.set_text(path, text_for(text, offset).to_owned());
                let view = workspace.view();
                let cursor = Span::new(view.file(path).unwrap(), offset..offset);
                hovered += usize::from(view.hover(cursor).is_some());
                view.signature(cursor);
            }
        }
    }
    (completed, hovered)
}

#[test]
fn every_position_of_the_examples_can_be_asked_about() {
    let (completed, hovered) = ask_everywhere(|text, _| text);
    assert!(completed > 100 && hovered > 50);
}

#[test]
fn so_can_every_position_at_which_they_are_cut_off() {
    let (completed, hovered) = ask_everywhere(|text, offset| &text[..offset]);
    assert!(completed > 100 && hovered > 10);
}

#[test]
fn after_any_edit_the_diagnostics_are_those_of_a_fresh_check() {
    let mut files =
        examples(false).into_iter().find(|files| files.iter().any(|(path, _)| path == "guards.gam")).unwrap();
    let mut fixture = open(&files);
    for index in 0..files.len() {
        let (path, whole) = files[index].clone();
        let lines: Vec<_> = whole.split_inclusive('\n').collect();
        for left_out in (0..lines.len()).step_by(3).chain([lines.len()]) {
            files[index].1 =
                lines.iter().enumerate().filter(|&(at, _)| at != left_out).map(|(_, line)| *line).collect();
            fixture.workspace.set_text(&path, files[index].1.clone());
            let fresh = rendered(details(&Package::from_sources(files.clone()).check()).clone());
            assert_eq!(fixture.all_diagnostics(), fresh, "{path} without line {}", left_out + 1);
        }
    }
}

#[test]
fn an_edit_in_a_block_leaves_other_files_checked_unless_a_handler_starts_to_wait() {
    let base = |body: &str| format!("message M\ncomponent A {{ on M {{ {body} }} }}");
    let heir = "import main { A, M }\ncomponent B : A { override on M { defer { super() } } }";
    let mut fixture = Fixture::new(&format!("{}//- b.gam\n{heir}", base("")));
    assert_eq!(fixture.all_diagnostics(), "");
    fixture.workspace.set_text("main.gam", base("print(1)"));
    fixture.workspace.check_file("main.gam");
    assert!(!fixture.workspace.awaits_check("b.gam"));
    fixture.workspace.set_text("main.gam", base("wait(1)"));
    assert!(fixture.all_diagnostics().contains("b.gam"));
}
