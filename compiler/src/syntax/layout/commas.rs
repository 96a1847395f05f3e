//! Warns of a comma that seems to be missing at a line end.
//!
//! Inside `( )` and `[ ]` a line end means nothing. A missing comma is mostly a syntax error, but not when the next item
//! starts with a token that can also go on from the last: `-2` then subtracts, `(a, b)` calls and `[0]` indexes.

use crate::diagnostics::{Code, Diagnostic};
use crate::syntax::token::{Kind, MINUS, Token};

/// `tokens` are [arranged](super::arrange), and parse without errors.
pub fn warn_of_missing_commas(tokens: &[Token], diagnostics: &mut Vec<Diagnostic>) {
    let mut open = Vec::new();
    for [last, token, next] in tokens.array_windows() {
        if last.kind.closer().is_some() {
            open.push(last.kind);
        } else if last.kind.is_closer() {
            open.pop();
        }
        let is_in_list = matches!(open.last(), Some(Kind::OpenParen | Kind::OpenBracket));
        if !(token.starts_line && is_in_list && ends_operand(last.kind)) {
            continue;
        }
        let (does, otherwise) = match token.kind {
            MINUS if next.span.start == token.span.end => ("subtracts from", "put a space after the `-`"),
            Kind::OpenParen => ("calls", "move the `(` to the end of that line"),
            Kind::OpenBracket => ("indexes", "move the `[` to the end of that line"),
            _ => continue,
        };
        let message = format!("this {does} the end of the line before, since no comma stands between them");
        let help = format!("add a comma; or if that is meant, {otherwise}");
        diagnostics.push(Diagnostic::new(Code::Suspicious, token.span, message).with_help(help));
    }
}

/// Whether a line that ends with a token of this kind may lack a comma.
pub fn ends_operand(kind: Kind) -> bool {
    matches!(kind, Kind::Name | Kind::Number | Kind::CloseParen | Kind::CloseBracket | Kind::CloseQuote | Kind::Bang)
}
