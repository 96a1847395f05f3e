//! A view of the tokens from the parser's place onward.

use crate::source::Span;
use crate::syntax::token::{Kind, Token};

/// A place among the tokens. Any place past the end stands for [`Kind::End`].
#[derive(Clone, Copy)]
pub struct Ahead<'a> {
    source: &'a str,
    tokens: &'a [Token],
    index: usize,
}

impl<'a> Ahead<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token], index: usize) -> Self {
        Self { source, tokens, index: index.min(tokens.len() - 1) }
    }

    pub fn index(self) -> usize {
        self.index
    }

    pub fn token(self) -> &'a Token {
        &self.tokens[self.index]
    }

    pub fn kind(self) -> Kind {
        self.token().kind
    }

    pub fn span(self) -> Span {
        self.token().span
    }

    pub fn text(self) -> &'a str {
        &self.source[self.span().range()]
    }

    pub fn next(self) -> Self {
        self.at(self.index + 1)
    }

    pub fn previous(self) -> Self {
        self.at(self.index.saturating_sub(1))
    }

    /// The place after this token, or after its closer if it has one.
    pub fn after_group(self) -> Self {
        self.at(self.token().closer.map_or(self.index, |closer| closer as usize) + 1)
    }

    fn at(self, index: usize) -> Self {
        Self::new(self.source, self.tokens, index)
    }

    /// The token's kind, unless the statement before it has ended: then [`Kind::Semicolon`], which means the same.
    pub fn continuing(self) -> Kind {
        if self.token().breaks { Kind::Semicolon } else { self.kind() }
    }

    /// Whether the token is the unreserved word `word`.
    pub fn is(self, word: &str) -> bool {
        self.kind() == Kind::Name && self.text() == word
    }

    /// Whether the statement, member or arm before this token has to end here.
    pub fn ends_statement(self) -> bool {
        self.continuing() == Kind::Semicolon || self.kind().is_closer()
    }

    /// The empty span where something that should stand before this token is missing.
    pub fn gap(self) -> Span {
        self.previous().span().after()
    }

    /// The token as a message calls it.
    pub fn describe(self) -> String {
        match self.kind() {
            Kind::End => "the end of the file".to_owned(),
            _ if self.token().breaks => "the end of the line".to_owned(),
            Kind::OpenQuote => "a string".to_owned(),
            Kind::Format => "`:`".to_owned(),
            kind if kind.is_reserved() => format!("the reserved word `{}`", kind.text()),
            kind if kind.text().is_empty() => format!("`{}`", self.text()),
            kind => format!("`{}`", kind.text()),
        }
    }
}
