//! Completion and signature help.

use gambol_compiler::editor::SymbolKind;
use tower_lsp_server::ls_types::*;

use super::markdown;
use crate::places::{lone_source, offset, position};
use crate::session::{Session, Subject};

pub fn completion(session: &mut Session, parameters: CompletionParams) -> Option<CompletionResponse> {
    let (workspace, documents, path) = session.workspace(&parameters.text_document_position.text_document.uri)?;
    // Asking the workspace for its lines would analyse the text once more than completion needs.
    let document = documents.get(&path)?;
    let source = lone_source(document.source());
    let range = |bytes: std::ops::Range<usize>| {
        Range::new(position(&source, bytes.start as u32), position(&source, bytes.end as u32))
    };
    let found = workspace.complete(&path, offset(&source, parameters.text_document_position.position));
    let is_after_angle = parameters.context.and_then(|context| context.trigger_character).as_deref() == Some("<");
    if is_after_angle && found.items.iter().any(|item| item.kind == SymbolKind::Keyword) {
        // That `<` compares, and nobody asked for a list.
        return None;
    }
    let replaced = range(found.replaced);
    let items = found.items.into_iter().enumerate().map(|(rank, item)| CompletionItem {
        kind: Some(completion_kind(item.kind)),
        label_details: item.module.map(|module| CompletionItemLabelDetails { detail: None, description: Some(module) }),
        detail: Some(item.description.heading).filter(|heading| !heading.is_empty()),
        documentation: item.description.documentation.map(markdown).map(Documentation::MarkupContent),
        sort_text: Some(format!("{rank:05}")),
        text_edit: Some(TextEdit::new(replaced, item.text.unwrap_or_else(|| item.label.clone())).into()),
        additional_text_edits: item
            .edit
            .map(|edit| vec![TextEdit::new(range(edit.span.range()), document.with_line_ends(&edit.replacement))]),
        label: item.label,
        ..CompletionItem::default()
    });
    Some(CompletionList { is_incomplete: found.is_partial, items: items.collect() }.into())
}

pub fn signature_help(session: &mut Session, parameters: SignatureHelpParams) -> Option<SignatureHelp> {
    let information = session.abilities.signature_help.as_ref().and_then(|help| help.signature_information.as_ref());
    let takes_offsets =
        information.and_then(|it| it.parameter_information.as_ref()?.label_offset_support) == Some(true);
    let (Subject { view, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    let signature = view.signature(cursor)?;
    let label = signature.description.heading;
    let parameter = |bytes: std::ops::Range<usize>| {
        let offsets = [bytes.start, bytes.end].map(|end| label[..end].encode_utf16().count() as u32);
        let label = if takes_offsets {
            ParameterLabel::LabelOffsets(offsets)
        } else {
            ParameterLabel::Simple(label[bytes].to_owned())
        };
        ParameterInformation { label, documentation: None }
    };
    // Leaving it out would mean the first parameter.
    let active_parameter = Some(signature.active.unwrap_or(signature.parameters.len()) as u32);
    let parameters = Some(signature.parameters.into_iter().map(parameter).collect());
    let documentation = signature.description.documentation.map(markdown).map(Documentation::MarkupContent);
    let signatures = vec![SignatureInformation { label, documentation, parameters, active_parameter }];
    Some(SignatureHelp { signatures, active_signature: Some(0), active_parameter })
}

fn completion_kind(kind: SymbolKind) -> CompletionItemKind {
    match kind {
        SymbolKind::Module => CompletionItemKind::MODULE,
        SymbolKind::Struct | SymbolKind::Message => CompletionItemKind::STRUCT,
        SymbolKind::Enum => CompletionItemKind::ENUM,
        SymbolKind::Variant => CompletionItemKind::ENUM_MEMBER,
        SymbolKind::Class | SymbolKind::Component | SymbolKind::State | SymbolKind::Alias => CompletionItemKind::CLASS,
        SymbolKind::Interface => CompletionItemKind::INTERFACE,
        SymbolKind::TypeParameter => CompletionItemKind::TYPE_PARAMETER,
        SymbolKind::Function | SymbolKind::Test => CompletionItemKind::FUNCTION,
        SymbolKind::Method => CompletionItemKind::METHOD,
        SymbolKind::Handler => CompletionItemKind::EVENT,
        SymbolKind::Field => CompletionItemKind::FIELD,
        SymbolKind::Constant | SymbolKind::Prefab => CompletionItemKind::CONSTANT,
        SymbolKind::Variable | SymbolKind::Parameter => CompletionItemKind::VARIABLE,
        SymbolKind::Keyword => CompletionItemKind::KEYWORD,
    }
}
