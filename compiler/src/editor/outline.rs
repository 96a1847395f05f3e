//! The symbols and folds of a file, which come from its syntax alone.

use super::{SymbolKind, View};
use crate::source::{FileId, Span};
use crate::syntax::ast::{self, Ast, DeclarationId, DeclarationKind, TypeDeclarationKind, VariableKind};
use crate::syntax::token::Kind;

/// A declaration in a file's outline.
#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The declaration as written, up to its body or the end of its first line.
    pub heading: String,
    /// Where its name is written.
    pub name_span: Span,
    /// The whole declaration.
    pub span: Span,
    pub members: Vec<Symbol>,
}

/// Lines that an editor can fold away: those after the one on which `span` starts, to the one on which it ends.
#[derive(Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub kind: FoldKind,
}

/// What a [`Fold`] hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
}

impl View<'_> {
    /// The declarations of `file`.
    pub fn symbols(self, file: FileId) -> Vec<Symbol> {
        let ast = self.ast(file);
        symbols(ast, self.sources[file].text(), &ast.items, false)
    }

    /// The declarations outside the library whose names hold the letters of `query` in order, each with the name of
    /// the declaration around it. They have no members.
    pub fn search(self, query: &str) -> Vec<(Symbol, Option<String>)> {
        let outermost = self.files().filter(|&file| !self.is_library(file)).flat_map(|file| self.symbols(file));
        let (mut pending, mut found): (Vec<_>, _) = (outermost.map(|symbol| (symbol, None)).collect(), Vec::new());
        while let Some((mut symbol, container)) = pending.pop() {
            pending.extend(symbol.members.drain(..).map(|member| (member, Some(symbol.name.clone()))));
            if is_abbreviation(query, &symbol.name) {
                found.push((symbol, container));
            }
        }
        found.sort_by_key(|(symbol, _)| (if query.is_empty() { 0 } else { symbol.name.len() }, symbol.span));
        found
    }

    /// The brackets, strings, runs of comments and runs of imports of `file` that take several lines.
    pub fn folds(self, file: FileId) -> Vec<Fold> {
        let (ast, source) = (self.ast(file), &self.sources[file]);
        let (text, line) = (source.text(), |offset| source.position(offset).line);
        let tokens = crate::syntax::tokens(file, text);
        let brackets = tokens.iter().filter(|token| token.kind.closer().is_some()).filter_map(|opener| {
            // A closer that starts its line stays in sight, as it may be followed by `else`.
            let closer = tokens[opener.closer? as usize];
            let stays = closer.starts_line || opener.kind == Kind::OpenQuote;
            let end = if stays { source.line_start(closer.span.start).saturating_sub(1) } else { closer.span.end };
            Some(Fold { span: Span { end, ..opener.span }, kind: FoldKind::Code })
        });
        let stands_alone =
            |span: &Span| text[source.line_start(span.start) as usize..span.start as usize].trim().is_empty();
        let comments: Vec<_> = ast.comments.iter().map(|comment| comment.span).filter(stands_alone).collect();
        let imports = ast.items.iter().filter(|&&item| matches!(ast[item].kind, DeclarationKind::Import(_)));
        let imports: Vec<_> = imports.map(|&item| ast[item].span).collect();
        let mut folds: Vec<_> = brackets.collect();
        for (spans, kind) in [(comments, FoldKind::Comment), (imports, FoldKind::Imports)] {
            let runs = spans.chunk_by(|a, b| line(b.start) <= line(a.end) + 1);
            folds.extend(runs.map(|run| Fold { span: run[0].to(run[run.len() - 1]), kind }));
        }
        folds.retain(|fold| line(fold.span.start) < line(fold.span.end));
        folds.sort_by_key(|fold| fold.span.start);
        folds.dedup_by_key(|fold| line(fold.span.start));
        folds
    }
}

/// Whether the letters of `query` stand in `name` in order, whatever their case.
pub(super) fn is_abbreviation(query: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
}

pub(super) fn symbols(ast: &Ast, text: &str, declarations: &[DeclarationId], are_members: bool) -> Vec<Symbol> {
    let leaf = |kind, name_span: Span, span: Span| {
        let heading = text[span.range()].split(['{', '\n']).next().unwrap_or_default().trim_end().to_owned();
        Symbol { name: text[name_span.range()].to_owned(), kind, heading, name_span, span, members: Vec::new() }
    };
    let field = |field: &ast::Parameter| leaf(SymbolKind::Field, field.name.span, field.span);
    let inner = |members| crate::stack::with_room(|| symbols(ast, text, members, true));
    let symbol = |&id: &DeclarationId| {
        let (kind, name, members) = match &ast[id].kind {
            DeclarationKind::Import(_) | DeclarationKind::Error => return None,
            DeclarationKind::Variable(variable) => {
                let kind = match variable.kind {
                    VariableKind::Const => SymbolKind::Constant,
                    _ if are_members => SymbolKind::Field,
                    _ => SymbolKind::Variable,
                };
                (kind, variable.name.span, Vec::new())
            }
            DeclarationKind::Alias(alias) => (SymbolKind::Alias, alias.name.span, Vec::new()),
            DeclarationKind::Function(function) if are_members => (SymbolKind::Method, function.name.span, Vec::new()),
            DeclarationKind::Function(function) => (SymbolKind::Function, function.name.span, Vec::new()),
            DeclarationKind::Type(declared) => {
                let kind = match declared.kind {
                    TypeDeclarationKind::Struct => SymbolKind::Struct,
                    TypeDeclarationKind::Enum => SymbolKind::Enum,
                    TypeDeclarationKind::Class => SymbolKind::Class,
                    TypeDeclarationKind::Interface => SymbolKind::Interface,
                    TypeDeclarationKind::Component => SymbolKind::Component,
                    TypeDeclarationKind::Message => SymbolKind::Message,
                };
                let variants = declared.variants.iter().map(|one| leaf(SymbolKind::Variant, one.name.span, one.span));
                let members = declared.fields.iter().map(field).chain(variants).chain(inner(&declared.members));
                (kind, declared.name.span, members.collect())
            }
            DeclarationKind::Prefab(prefab) => (SymbolKind::Prefab, prefab.name.span, Vec::new()),
            DeclarationKind::Test(test) => (SymbolKind::Test, test.name_span, Vec::new()),
            DeclarationKind::Init(keyword, _) => (SymbolKind::Method, *keyword, Vec::new()),
            DeclarationKind::Handler(on) => (SymbolKind::Handler, on.keyword.to(on.event.span()), Vec::new()),
            DeclarationKind::State(state) => (SymbolKind::State, state.name.span, inner(&state.members)),
        };
        Some(Symbol { members, ..leaf(kind, name, ast[id].span.to(name)) }).filter(|symbol| !symbol.name.is_empty())
    };
    declarations.iter().filter_map(symbol).collect()
}
