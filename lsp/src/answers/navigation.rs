//! Hover, and the ways from a name to other places.

use tower_lsp_server::ls_types::*;

use super::markdown;
use crate::session::{Session, Subject};

pub fn hover(session: &mut Session, parameters: HoverParams) -> Option<Hover> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    let (span, description) = view.hover(cursor)?;
    let documentation = description.documentation.map(|text| format!("\n\n{text}")).unwrap_or_default();
    let contents = HoverContents::Markup(markdown(format!("```gambol\n{}\n```{documentation}", description.heading)));
    Some(Hover { contents, range: Some(places.range(span)) })
}

pub fn goto_definition(session: &mut Session, parameters: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    Some(places.location(view.definition(cursor)?)?.into())
}

pub fn goto_type_definition(session: &mut Session, parameters: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    Some(places.location(view.type_definition(cursor)?)?.into())
}

pub fn goto_implementation(session: &mut Session, parameters: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    Some(view.implementations(cursor).into_iter().filter_map(|span| places.location(span)).collect::<Vec<_>>().into())
}

pub fn references(session: &mut Session, parameters: ReferenceParams) -> Option<Vec<Location>> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position)?;
    let mentions = view.references(cursor).into_iter();
    let wanted = mentions.filter(|&(_, is_declaration)| parameters.context.include_declaration || !is_declaration);
    Some(wanted.filter_map(|(span, _)| places.location(span)).collect())
}

pub fn document_highlight(
    session: &mut Session,
    parameters: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let (Subject { view, places, .. }, cursor) = session.cursor(&parameters.text_document_position_params)?;
    let mentions = view.references_nearby(cursor).into_iter();
    Some(mentions.map(|(span, _)| DocumentHighlight { range: places.range(span), kind: None }).collect())
}
