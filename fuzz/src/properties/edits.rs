//! An editor can ask anything anywhere in a text that is being edited. Every span that it gets is a part of a file, and
//! the diagnostics after an edit are those of a fresh check.
//!
//! A case is the versions of a text, one after another.

use gambol::internal::details;
use gambol_compiler::diagnostics::{Code, Diagnostic, Format, Report};
use gambol_compiler::editor::Workspace;
use gambol_compiler::source::Span;

use super::text;
use crate::choices::{Choices, Chooser};
use crate::ways;

const EDIT: &str = "// edited to:\n";
const PATH: &str = "main.gam";

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let original = choices.part("original", text::original);
    let original = text::without_some_lines(&original, choices);
    let versions = choices.many("version", 1..=2, |choices| text::mutated(&original, choices));
    [vec![original], versions].concat().join(EDIT).into()
}

pub fn check(file: &[u8]) -> Result<(), String> {
    // The editor's text is decoded already.
    let file = String::from_utf8_lossy(file).replace(['\r', '\u{feff}'], "");
    let (mut workspace, mut before) = (Workspace::new(Box::new(ways::package("")), gambol_stdlib::MODULES), "");
    for text in file.split(EDIT) {
        workspace.set_text(PATH, text.to_owned());
        let edited = text.bytes().zip(before.bytes()).take_while(|(a, b)| a == b).count();
        for offset in [edited, edited + 1, edited + 4, text.len() / 3, text.len() / 2, text.len()] {
            ask(&mut workspace, text.floor_char_boundary(offset))?;
        }
        while workspace.check_another() {}
        let (diagnostics, sources) = (workspace.diagnostics().0, workspace.view().sources().clone());
        let (kept, fresh) =
            (listing(Report { diagnostics, sources }), listing(details(&ways::package(text).check()).clone()));
        if kept != fresh {
            return Err(format!("the editor shows\n{kept}\nbut a fresh check gives\n{fresh}"));
        }
        before = text;
    }
    Ok(())
}

/// The diagnostics in order, but for those of lowering, which an editor does not run.
fn listing(mut report: Report) -> String {
    report.diagnostics.retain(|diagnostic| !("E650".."E700").contains(&diagnostic.code.as_str()));
    // Only a check reads the `std` modules that nothing imports, so only it can say that a name is in one of them.
    for unknown in report.diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == Code::UnknownName) {
        unknown.message.clear();
    }
    report.diagnostics.sort_by_key(|Diagnostic { span, code, message, .. }| (span.start, *code, message.clone()));
    report.render(Format::Short)
}

fn ask(workspace: &mut Workspace, offset: usize) -> Result<(), String> {
    std::hint::black_box(workspace.complete(PATH, offset as u32));
    let view = workspace.view();
    let Some(file) = view.file(PATH) else { return Ok(()) };
    let (cursor, whole) = (Span::new(file, offset..offset), view.whole(file));
    std::hint::black_box((view.signature(cursor), view.hints(whole), view.symbols(file), view.folds(file)));
    let single = [view.hover(cursor).map(|(span, _)| span), view.definition(cursor), view.type_definition(cursor)];
    let spans = (single.into_iter().flatten().chain(view.renamable(cursor)).chain(view.implementations(cursor)))
        .chain(view.references(cursor).into_iter().map(|(span, _)| span))
        .chain(view.highlights(whole).into_iter().map(|highlight| highlight.span));
    text::lie_within(spans, view.sources()).map_err(|problem| format!("{problem}, in an answer for byte {offset}"))
}
