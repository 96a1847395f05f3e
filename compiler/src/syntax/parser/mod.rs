//! The grammar, as chumsky parsers over tokens.
//!
//! A rule is chosen by looking ahead (`switch!`), never by trying it and backing out. So parsing takes linear time, and
//! a rule can add its nodes and diagnostics straight to the [`Builder`], which is the parser's state. For the same
//! reason chumsky's own errors carry nothing.
//!
//! There are three ways to recover, from the gentlest:
//!
//! - A habit from another language is reported and read as what was meant (`habits`).
//! - A missing expression, type, pattern or block is reported and becomes an `Error` node. Those rules never fail.
//! - Any other rule fails, and the list or block around it skips to the next entry (`sequence`).

mod builder;
mod combinator;
mod control;
mod declaration;
mod expression;
mod habits;
mod lookahead;
mod operand;
mod pattern;
mod sequence;
mod signature;
mod statement;
mod string;
mod types;

use chumsky::prelude::*;

use self::builder::Builder;
use self::combinator::{Rule, token};
use super::ast::{Arguments, Ast, BlockId, ExprId, PatternId, TypeExprId};
use super::token::{Kind, Token};
use crate::diagnostics::Diagnostic;
use crate::source::Names;

/// Adds the declarations of `tokens` to `tree`, which so far holds only the comments.
pub fn parse(tree: Ast, text: &str, tokens: &[Token], names: &mut Names, diagnostics: &mut Vec<Diagnostic>) -> Ast {
    let mut builder = Builder::new(tree, text, tokens, names, diagnostics);
    let ty = types::ty();
    let expression = recursive(|expression| expression::expression(&Grammar::around(expression.boxed(), ty.clone())));
    let file = declaration::items(&Grammar::around(expression.boxed(), ty)).then_ignore(token(Kind::End));
    let items = file.parse_with_state(tokens, &mut builder).into_output();
    Ast { items: items.expect("the items of a file are skipped rather than refused"), ..builder.tree }
}

/// The rules that most other rules are made of.
struct Grammar<'a> {
    expression: Rule<'a, ExprId>,
    ty: Rule<'a, TypeExprId>,
    /// A pattern of a `match` arm.
    pattern: Rule<'a, PatternId>,
    /// A pattern that a colon or a bar is not part of, and the type that may follow it.
    binding: Rule<'a, (PatternId, Option<TypeExprId>)>,
    /// A block, which must be there.
    block: Rule<'a, BlockId>,
    /// The block of a branch or a loop.
    body: Rule<'a, BlockId>,
    /// Arguments in parentheses, or none if no `(` follows on the line.
    arguments: Rule<'a, Arguments>,
}

impl<'a> Grammar<'a> {
    fn around(expression: Rule<'a, ExprId>, ty: Rule<'a, TypeExprId>) -> Self {
        let (pattern, binding) = pattern::patterns(&expression, &ty);
        let statement = statement::statement(&expression, &ty, &binding);
        let (block, body) = statement::blocks(statement);
        let arguments = expression::arguments(&expression);
        Self { expression, ty, pattern, binding, block, body, arguments }
    }
}
