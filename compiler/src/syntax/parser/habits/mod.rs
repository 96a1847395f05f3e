//! Habits from other languages. Each gets one error that shows Gambol's way, and is then read as what was meant.
//!
//! None of the words involved is reserved, so a habit is recognised only where the text could not be valid Gambol.

mod declaration;
mod expression;

pub use declaration::*;
pub use expression::*;

use super::combinator::*;
use super::lookahead::Ahead;
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{BinaryOperator, StatementKind};
use crate::syntax::token::{DOTS, Kind};

fn habit(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, span, message)
}

/// A habit that is mended by writing `ours` in place of `span`.
fn replace(span: Span, ours: &str, message: impl Into<String>) -> Diagnostic {
    habit(span, message).with_fix(format!("write `{}`", ours.trim()), span, ours)
}

/// Takes a `theirs` where `what` is introduced by `ours`.
pub fn instead_of<'a>(theirs: Kind, ours: &'static str, what: &'static str) -> Rule<'a, Span> {
    mark(theirs).build(move |builder, span, _| {
        let spaced = if theirs == Kind::Colon { format!(" {ours}") } else { ours.to_owned() };
        builder.report(replace(span, &spaced, format!("{what} takes `{ours}`, not `{}`", theirs.text())));
        span
    })
}

/// Whether `word` starts a `not in`.
pub fn is_not_in(word: Ahead<'_>) -> bool {
    word.is("not") && word.next().kind() == Kind::In
}

/// What may have been meant by a token that the grammar did not expect.
pub fn hint(found: Ahead<'_>) -> Option<&'static str> {
    let previous = found.previous().kind();
    Some(match found.kind() {
        Kind::FatArrow | Kind::Arrow if matches!(previous, Kind::Name | Kind::CloseParen) => {
            "a lambda is written `|x| x + 1`"
        }
        Kind::Fn if found.next().kind() == Kind::OpenParen => "a lambda is written `|x| x + 1`",
        Kind::Assign | Kind::Compound(_) if previous.ends_operand() => {
            "an assignment is a statement, and has no value; `==` compares"
        }
        Kind::OpenBrace if previous == Kind::Name => {
            "a value is built as `Point(x: 1, y: 2)`, and a callback is passed as `map(|x| x + 1)`"
        }
        Kind::OpenBrace if !previous.ends_operand() => {
            "a list is `[1, 2]`, a map is `[\"a\": 1]`, and a block with a value is `do { .. }`"
        }
        Kind::Name if is_not_in(found) => "the opposite of `x in xs` is `!(x in xs)`",
        Kind::Name if matches!(previous, Kind::Break | Kind::Continue) => {
            "loops have no labels; to leave several at once, put them in a function and `return`"
        }
        DOTS if found.next().kind() == Kind::CloseParen && matches!(previous, Kind::OpenParen | Kind::Comma) => {
            "a pattern has a `_` for each field that it ignores, as in `Weapon(_, _)`"
        }
        DOTS if previous == Kind::OpenBracket => "a part is taken with `xs.slice(0, to)`",
        Kind::CloseBracket if previous == DOTS => "the rest is taken with `xs.slice(from)`",
        Kind::Question => "an optional is opened with `?.`, `??` or `!`",
        Kind::Else if found.next().kind() == Kind::FatArrow => "the arm for every other value is `_ =>`",
        Kind::Else => "an `else` follows the `}` of an `if`, with no `;` between",
        Kind::Operator(BinaryOperator::Multiply) if previous == found.kind() => "a power is written `pow(x, 2)`",
        Kind::Operator(_) if found.token().breaks => {
            "to go on from the line before, put the operator at the end of that line"
        }
        _ => return None,
    })
}

/// What Gambol has in place of the statement that starts with `word` elsewhere.
fn our_statement(word: &str) -> Option<&'static str> {
    Some(match word {
        "switch" | "when" => "write `match value { pattern => result }`",
        "foreach" => "write `for item in items { .. }`",
        "loop" | "repeat" => "write `while true { .. }`",
        "try" | "throw" | "raise" => {
            "return an optional for what may fail, and call `fault(\"why\")` for what must not"
        }
        "yield" => "in a task, `wait_frames(1)` goes on in the next frame",
        _ => return None,
    })
}

pub fn is_foreign_statement(word: Ahead<'_>) -> bool {
    let next = word.next();
    let is_no_expression = match next.continuing() {
        Kind::OpenParen => next.after_group().kind() == Kind::OpenBrace,
        kind => kind.only_starts_operand() || matches!(kind, Kind::OpenBrace | Kind::Return),
    };
    is_no_expression && our_statement(word.text()).is_some()
}

/// Whether the whole header of the loop at `keyword` stands in parentheses.
pub fn is_parenthesised_for(keyword: Ahead<'_>) -> bool {
    let open = keyword.next();
    open.kind() == Kind::OpenParen && open.token().closer.is_some() && open.after_group().kind() == Kind::OpenBrace
}

/// Explains a statement that has no counterpart close enough to read it as, and gives up.
pub fn statement<'a>() -> Rule<'a, StatementKind> {
    rule(|stream| {
        let word = stream.ahead();
        stream.state().lose_way(match our_statement(word.text()) {
            Some(help) => habit(word.span(), format!("Gambol has no `{}`", word.text())).with_help(help),
            None => habit(word.next().span(), "a `for` loop is written `for x in xs`, without parentheses")
                .with_help("to count, loop over a range: `for i in 0..n { .. }`"),
        });
        fail()
    })
}
