//! The answers about whole files: symbols, folds, colours and hints.

#![expect(deprecated, reason = "symbols have a field `deprecated` that has to be filled in")]

use gambol_compiler::editor::{FoldKind, Highlight, Hint, Symbol, SymbolKind as Kind};
use gambol_compiler::source::Span;
use tower_lsp_server::ls_types::*;

use crate::places::Places;
use crate::session::{Session, Subject};

/// An editor asks again as the query grows, so it needs only the best few.
const MAX_SYMBOLS: usize = 500;

static TOKEN_TYPES: [(SemanticTokenType, &[Kind]); 13] = [
    (SemanticTokenType::NAMESPACE, &[Kind::Module]),
    (SemanticTokenType::TYPE, &[Kind::Alias, Kind::State]),
    (SemanticTokenType::CLASS, &[Kind::Class, Kind::Component, Kind::Prefab]),
    (SemanticTokenType::ENUM, &[Kind::Enum]),
    (SemanticTokenType::INTERFACE, &[Kind::Interface]),
    (SemanticTokenType::STRUCT, &[Kind::Struct, Kind::Message]),
    (SemanticTokenType::TYPE_PARAMETER, &[Kind::TypeParameter]),
    (SemanticTokenType::PARAMETER, &[Kind::Parameter]),
    (SemanticTokenType::VARIABLE, &[Kind::Variable, Kind::Constant]),
    (SemanticTokenType::PROPERTY, &[Kind::Field]),
    (SemanticTokenType::ENUM_MEMBER, &[Kind::Variant]),
    (SemanticTokenType::FUNCTION, &[Kind::Function]),
    (SemanticTokenType::METHOD, &[Kind::Method]),
];

type Applies = fn(&Highlight) -> bool;

static TOKEN_MODIFIERS: [(SemanticTokenModifier, Applies); 5] = [
    (SemanticTokenModifier::DECLARATION, |name| name.is_declaration),
    (SemanticTokenModifier::READONLY, |name| name.is_read_only),
    (SemanticTokenModifier::STATIC, |name| name.is_static),
    (SemanticTokenModifier::ASYNC, |name| name.waits),
    (SemanticTokenModifier::DEFAULT_LIBRARY, |name| name.is_from_library),
];

pub fn document_symbol(session: &mut Session, parameters: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let abilities = session.abilities.document_symbol.as_ref();
    let takes_trees = abilities.and_then(|abilities| abilities.hierarchical_document_symbol_support) == Some(true);
    let Subject { view, places, file } = session.subject(&parameters.text_document.uri)?;
    let symbols = view.symbols(file);
    Some(match takes_trees {
        true => DocumentSymbolResponse::Nested(symbols.into_iter().map(|symbol| tree(places, symbol)).collect()),
        false => DocumentSymbolResponse::Flat(flat(places, symbols, None)),
    })
}

pub fn symbol(session: &mut Session, parameters: WorkspaceSymbolParams) -> Option<WorkspaceSymbolResponse> {
    session.wake();
    let mut found = Vec::new();
    for project in session.projects.values_mut() {
        let view = project.workspace.view();
        let places = Places { sources: view.sources(), documents: &session.documents };
        for (symbol, container) in view.search(&parameters.query).into_iter().take(MAX_SYMBOLS) {
            let named = Symbol { span: symbol.name_span, ..symbol };
            let new = flat(places, vec![named], container.as_deref()).pop().filter(|new| !found.contains(new));
            found.extend(new);
        }
    }
    Some(WorkspaceSymbolResponse::Flat(found))
}

fn tree(places: Places, symbol: Symbol) -> DocumentSymbol {
    DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.heading),
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: places.range(symbol.span),
        selection_range: places.range(symbol.name_span),
        children: Some(symbol.members.into_iter().map(|member| tree(places, member)).collect()),
    }
}

fn flat(places: Places, symbols: Vec<Symbol>, container: Option<&str>) -> Vec<SymbolInformation> {
    let with_members = |Symbol { name, kind, span, members, .. }| {
        let members = flat(places, members, Some(&name));
        let (kind, container_name) = (symbol_kind(kind), container.map(str::to_owned));
        let own = |location| SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name };
        places.location(span).map(own).into_iter().chain(members)
    };
    symbols.into_iter().flat_map(with_members).collect()
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Module => SymbolKind::MODULE,
        Kind::Struct | Kind::Message => SymbolKind::STRUCT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Variant => SymbolKind::ENUM_MEMBER,
        Kind::Class | Kind::Component | Kind::State => SymbolKind::CLASS,
        Kind::Interface => SymbolKind::INTERFACE,
        Kind::Prefab => SymbolKind::OBJECT,
        Kind::Alias | Kind::TypeParameter => SymbolKind::TYPE_PARAMETER,
        Kind::Function | Kind::Test => SymbolKind::FUNCTION,
        Kind::Method => SymbolKind::METHOD,
        Kind::Handler => SymbolKind::EVENT,
        Kind::Field => SymbolKind::FIELD,
        Kind::Constant => SymbolKind::CONSTANT,
        Kind::Variable | Kind::Parameter | Kind::Keyword => SymbolKind::VARIABLE,
    }
}

pub fn folding_range(session: &mut Session, parameters: FoldingRangeParams) -> Option<Vec<FoldingRange>> {
    let Subject { view, places, file } = session.subject(&parameters.text_document.uri)?;
    let folds = view.folds(file).into_iter().map(|fold| {
        let Range { start, end } = places.range(fold.span);
        let kind = match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
        };
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..FoldingRange::default() }
    });
    Some(folds.collect())
}

pub fn legend() -> SemanticTokensLegend {
    let (types, modifiers) = (TOKEN_TYPES.clone().map(|(name, _)| name), TOKEN_MODIFIERS.clone().map(|(name, _)| name));
    SemanticTokensLegend { token_types: types.into(), token_modifiers: modifiers.into() }
}

pub fn semantic_tokens_full(session: &mut Session, parameters: SemanticTokensParams) -> Option<SemanticTokensResult> {
    let subject = session.subject(&parameters.text_document.uri)?;
    Some(tokens(&subject, subject.view.whole(subject.file)).into())
}

pub fn semantic_tokens_range(
    session: &mut Session,
    parameters: SemanticTokensRangeParams,
) -> Option<SemanticTokensRangeResult> {
    let subject = session.subject(&parameters.text_document.uri)?;
    Some(tokens(&subject, subject.places.span(subject.file, parameters.range)).into())
}

fn tokens(subject: &Subject, area: Span) -> SemanticTokens {
    let mut previous = Position::default();
    let data = subject.view.highlights(area).into_iter().filter_map(|name| {
        let token_type = TOKEN_TYPES.iter().position(|(_, kinds)| kinds.contains(&name.kind))? as u32;
        let Range { start, end } = Some(subject.places.range(name.span)).filter(|it| it.start.line == it.end.line)?;
        let before = std::mem::replace(&mut previous, start);
        let bits = TOKEN_MODIFIERS.iter().enumerate().map(|(bit, (_, applies))| u32::from(applies(&name)) << bit);
        Some(SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            length: end.character - start.character,
            token_type,
            token_modifiers_bitset: bits.sum(),
        })
    });
    SemanticTokens { result_id: None, data: data.collect() }
}

pub fn inlay_hint(session: &mut Session, parameters: InlayHintParams) -> Option<Vec<InlayHint>> {
    let Subject { view, places, file } = session.subject(&parameters.text_document.uri)?;
    let hints = view.hints(places.span(file, parameters.range)).into_iter().map(|hint| {
        let (span, label, kind) = match hint {
            Hint::Type(name, ty) => (name, format!(": {ty}"), Some(InlayHintKind::TYPE)),
            Hint::Waits(call) => (call, "waits".to_owned(), None),
        };
        let (text_edits, tooltip, padding_right, data) = Default::default();
        let (position, padding_left) = (places.range(span).end, Some(kind.is_none()));
        InlayHint { position, label: label.into(), kind, text_edits, tooltip, padding_left, padding_right, data }
    });
    Some(hints.collect())
}
