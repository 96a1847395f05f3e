//! Finds each `<` after which the text up to a `>` reads as types.
//!
//! That tells `get<Body>()` from `a < b` in one pass over the file, where trying the grammar of types at every `<`
//! would take quadratic time.

use crate::syntax::token::{Kind, LESS, Token};

/// Gives each such `<` the index of its `>`.
pub fn pair(tokens: &mut [Token]) {
    // The `<` and `(` that are open in the text which could still be types.
    let mut open: Vec<usize> = Vec::new();
    for index in 1..tokens.len() {
        let kind = tokens[index].kind;
        if !open.is_empty() && !may_follow_in_type(tokens[index - 1].kind, kind) {
            open.clear();
        }
        if kind == LESS || (kind == Kind::OpenParen && !open.is_empty()) {
            open.push(index);
        } else if kind == Kind::CloseParen || kind.closes_angle() {
            match open.pop() {
                Some(opener) if tokens[opener].kind == LESS && kind.closes_angle() => {
                    tokens[opener].closer = Some(index as u32);
                }
                Some(opener) if tokens[opener].kind == Kind::OpenParen && kind == Kind::CloseParen => {}
                _ => open.clear(),
            }
        }
    }
}

fn may_follow_in_type(previous: Kind, next: Kind) -> bool {
    let type_may_start = matches!(previous, LESS | Kind::Comma | Kind::OpenParen | Kind::Arrow);
    let type_has_ended = matches!(previous, Kind::Name | Kind::CloseParen | Kind::Question) || previous.closes_angle();
    match next {
        Kind::Name => type_may_start || previous == Kind::Dot,
        Kind::Fn | Kind::Task => type_may_start,
        Kind::OpenParen => type_may_start || matches!(previous, Kind::Fn | Kind::Task),
        Kind::Dot | LESS => previous == Kind::Name,
        Kind::Arrow => previous == Kind::CloseParen,
        Kind::Comma | Kind::Question => type_has_ended,
        Kind::CloseParen => type_has_ended || matches!(previous, Kind::Comma | Kind::OpenParen),
        _ => next.closes_angle() && (type_has_ended || previous == Kind::Comma),
    }
}
