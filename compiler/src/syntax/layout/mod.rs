//! Finds the shape of a file before it is parsed: which brackets belong together, and where statements end.
//!
//! Afterwards every brace, quote and interpolation has its partner, and so has every `)` and `]`. Only a `(` or `[`
//! may still lack one, because the parser knows better where that was meant to be.

mod angles;
mod braces;
mod commas;

pub use self::commas::{ends_operand, warn_of_missing_commas};
use super::ast::BinaryOperator;
use super::token::{Kind, Token};
use crate::diagnostics::Diagnostic;
use crate::limits::MAX_NESTING;

/// Repairs the braces among `tokens`, and fills in [`Token::closer`] and [`Token::breaks`].
pub fn arrange(tokens: Vec<Token>, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Token> {
    let mut tokens = braces::balance(tokens, text, diagnostics);
    pair_brackets(&mut tokens);
    mark_breaks(&mut tokens);
    angles::pair(&mut tokens);
    tokens
}

fn pair_brackets(tokens: &mut [Token]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if kind.closer().is_some() {
            open.push(index);
        } else if kind.is_closer() && kind != Kind::End {
            // A brace or quote closes whatever was left open inside it. A `)` or `]` reaches across neither.
            let is_weak = matches!(kind, Kind::CloseParen | Kind::CloseBracket);
            let reach = if is_weak { MAX_NESTING } else { usize::MAX };
            let mut openers = open
                .iter()
                .rev()
                .take(reach)
                .map(|&opener| tokens[opener].kind)
                .take_while(|opener| !is_weak || matches!(opener, Kind::OpenParen | Kind::OpenBracket));
            match openers.position(|opener| opener.closer() == Some(kind)) {
                Some(unclosed) => {
                    let depth = open.len() - 1 - unclosed;
                    tokens[open[depth]].closer = Some(index as u32);
                    open.truncate(depth);
                }
                None => tokens[index].kind = Kind::Stray,
            }
        }
    }
}

/// A line end can end a statement directly inside braces, unless the next line starts with a joiner. The other
/// exceptions, such as a line that ends with an operator, need no mark: the grammar cannot stop there anyway.
fn mark_breaks(tokens: &mut [Token]) {
    let mut holds_statements = vec![true];
    for token in tokens {
        token.breaks = token.starts_line && holds_statements.last() == Some(&true) && !joins_lines(token.kind);
        if token.closer.is_some() {
            holds_statements.push(token.kind == Kind::OpenBrace);
        } else if token.kind.is_closer() {
            holds_statements.pop();
        }
    }
}

fn joins_lines(first: Kind) -> bool {
    use BinaryOperator::*;
    matches!(first, Kind::Dot | Kind::QuestionDot | Kind::Else | Kind::OpenBrace)
        || matches!(first, Kind::Operator(And | Or | Coalesce | Add | Multiply | Divide | Range | RangeInclusive))
}
