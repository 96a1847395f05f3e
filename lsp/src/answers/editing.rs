//! The answers that change text: renames, quick fixes and formatting.

use std::collections::HashMap;

use gambol_compiler::diagnostics::Edit;
use gambol_compiler::source::FileId;
use gambol_compiler::syntax::cues_name;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use crate::diagnostics;
use crate::places::{Places, lone_source, path_of, position};
use crate::session::{Session, Subject};

pub fn prepare_rename(
    session: &mut Session,
    place: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some((Subject { view, places, .. }, cursor)) = session.cursor(&place) else { return Ok(None) };
    Ok(Some(PrepareRenameResponse::Range(places.range(view.renamable(cursor).map_err(refusal)?))))
}

/// The name may be used by every program that has its declaration, such as a dependency's own and the game's.
pub fn rename(session: &mut Session, parameters: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let Some((Subject { view, .. }, cursor)) = session.cursor(&parameters.text_document_position) else {
        return Ok(None);
    };
    view.renamable(cursor).map_err(refusal)?;
    let Some(declared) = view.definition(cursor) else { return Ok(None) };
    let path = view.sources()[declared.file].path().to_owned();
    session.open_project_of(&path);
    let mut merged = WorkspaceEdit::default();
    for project in session.projects.values_mut() {
        if !project.has_file(&path) {
            continue;
        }
        let edits = project.workspace.rename(&path, declared.start, &parameters.new_name).map_err(refusal)?;
        let places = Places { sources: project.workspace.view().sources(), documents: &session.documents };
        for (uri, edits) in workspace_edit(places, &edits).and_then(|edit| edit.changes).into_iter().flatten() {
            let all = merged.changes.get_or_insert_default().entry(uri).or_default();
            all.extend(edits);
            all.sort_by_key(|edit| edit.range.start);
            all.dedup();
        }
    }
    Ok(Some(merged))
}

pub fn code_action(session: &mut Session, parameters: CodeActionParams) -> Option<CodeActionResponse> {
    if parameters.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return None;
    }
    let (workspace, documents, path) = session.workspace(&parameters.text_document.uri)?;
    workspace.check_file(&path);
    let (found, _) = workspace.diagnostics();
    let view = workspace.view();
    let (places, file) = (Places { sources: view.sources(), documents }, view.file(&path)?);
    let area = places.span(file, parameters.range);
    let mut actions = Vec::new();
    for diagnostic in
        found.iter().filter(|it| it.span.file == file && it.span.start <= area.end && area.start <= it.span.end)
    {
        actions.extend(view.fixes(diagnostic).into_iter().enumerate().map(|(rank, fix)| {
            let mut letters = fix.message.chars();
            CodeActionOrCommand::CodeAction(CodeAction {
                title: letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostics::convert(places, diagnostic)]),
                edit: workspace_edit(places, &fix.edits),
                is_preferred: Some(rank == 0),
                ..CodeAction::default()
            })
        }));
    }
    Some(actions)
}

/// One edit, from the first line that changes to the last. A buffer that does not parse gets none.
pub fn formatting(session: &mut Session, parameters: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let path = Some(path_of(&parameters.text_document.uri)).filter(|path| cues_name(path).is_none())?;
    let document = session.documents.get(&path)?;
    let source = lone_source(document.source());
    // A byte order mark stands in the source as a space, and has to stay.
    let mark = usize::from(document.text.starts_with('\u{FEFF}') && source.text().starts_with(' '));
    let before = &source.text()[mark..];
    let after = gambol_compiler::format(FileId(0), before).ok()?;
    let same_bytes = |lines: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
        lines.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
    };
    let head = same_bytes(&mut before.split_inclusive('\n').zip(after.split_inclusive('\n')));
    let tail =
        same_bytes(&mut before[head..].split_inclusive('\n').rev().zip(after[head..].split_inclusive('\n').rev()));
    let [start, end] = [head, before.len() - tail].map(|offset| position(&source, (mark + offset) as u32));
    let edit = TextEdit::new(Range::new(start, end), document.with_line_ends(&after[head..after.len() - tail]));
    Some(Vec::from_iter((before != after).then_some(edit)))
}

fn workspace_edit(places: Places, edits: &[Edit]) -> Option<WorkspaceEdit> {
    let mut changes = HashMap::<Uri, Vec<TextEdit>>::new();
    for edit in edits {
        changes.entry(places.location(edit.span)?.uri).or_default().push(places.edit(edit.span, &edit.replacement));
    }
    Some(WorkspaceEdit::new(changes))
}

/// The protocol's `RequestFailed`, whose message an editor shows.
fn refusal(reason: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.into(), data: None }
}
