//! The expressions that operators work on: literals, names, brackets and lambdas.

use chumsky::prelude::*;

use super::builder::Builder;
use super::combinator::*;
use super::expression::action;
use super::lookahead::Ahead;
use super::sequence::{entries, list};
use super::string::string;
use super::{Grammar, control};
use crate::diagnostics::{Code, Diagnostic};
use crate::syntax::ast::*;
use crate::syntax::literal;
use crate::syntax::token::{Kind, MINUS, PIPE, PIPES};

/// An operand. It never fails.
pub fn operand<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprId> {
    let constant = |kind: ExprKind| keyword().build(move |_, _, _| kind.clone());
    let (yes, no, none) = (constant(ExprKind::Bool(true)), constant(ExprKind::Bool(false)), constant(ExprKind::None));
    let (this, base, discard) = (constant(ExprKind::SelfValue), constant(ExprKind::Super), constant(ExprKind::Discard));
    let (leave, again, garbage) = (constant(ExprKind::Break), constant(ExprKind::Continue), garbage());
    let name = word().build(|_, name, _| ExprKind::Name(name.symbol));
    let (number, string) = (number(), string(&grammar.expression));
    let tuple = list(Kind::OpenParen, grammar.expression.clone())
        .build(|_, list, _| list.grouped().map_or(ExprKind::Tuple(list.entries), ExprKind::Parenthesised));
    let (collection, lambda) = (collection(grammar), lambda(grammar));
    let (conditional, matching) = (control::conditional(grammar), control::matching(grammar));
    let (result, goto, spawn) = (control::result(grammar), control::goto(grammar), control::spawn(grammar));
    let immediate = keyword().ignore_then(grammar.block.clone()).build(|_, block, _| ExprKind::Do(block));
    let background =
        keyword().ignore_then(block_expression(&grammar.block)).build(|_, block, _| ExprKind::Background(block));
    let absent = absent();
    let kind = switch! { |ahead| match ahead.kind();
        Kind::Name => name,
        Kind::Number | MINUS => number,
        Kind::OpenQuote => string,
        Kind::True => yes,
        Kind::False => no,
        Kind::None => none,
        Kind::SelfValue => this,
        Kind::Super => base,
        Kind::Underscore => discard,
        Kind::OpenParen => tuple,
        Kind::OpenBracket => collection,
        PIPE | PIPES => lambda,
        Kind::Task if matches!(ahead.next().kind(), PIPE | PIPES) => lambda,
        Kind::Return => result,
        Kind::Break => leave,
        Kind::Continue => again,
        Kind::If => conditional,
        Kind::Match if ahead.next().kind().starts_expression() => matching,
        Kind::Do if ahead.next().kind() == Kind::OpenBrace => immediate,
        Kind::Bg if ahead.next().kind() == Kind::OpenBrace => background,
        Kind::Goto if ahead.next().continuing() == Kind::Name => goto,
        Kind::Spawn if control::starts_spawn(ahead.next()) => spawn,
        Kind::Error => garbage,
        _ => absent,
    };
    kind.build(|builder, kind, span| builder.expr(kind, span))
}

/// Text that the lexer has complained about.
fn garbage<'a>() -> Rule<'a, ExprKind> {
    keyword().build(|builder, _, _| {
        builder.is_lost = true;
        ExprKind::Error
    })
}

/// Stands in for a missing operand.
fn absent<'a>() -> Rule<'a, ExprKind> {
    rule(|stream| {
        let found = stream.ahead();
        if stream.state().is_misused(found.kind()) && !found.next().continuing().only_starts_operand() {
            return Ok(ExprKind::Name(stream.parse(word())?.symbol));
        }
        match found.continuing() {
            Kind::Goto => stream.state().expected("the name of a state", found.next()),
            Kind::Spawn => stream.state().expected("a prefab, or components in braces", found.next()),
            Kind::Do => stream.state().expected("`{`", found.next()),
            _ => stream.state().expected("an expression", found),
        }
        Ok(ExprKind::Error)
    })
}

/// Whether the minus at `minus` is part of the one literal that has a sign.
pub fn starts_minimum(minus: Ahead<'_>) -> bool {
    minus.next().kind() == Kind::Number && literal::is_minimum_magnitude(minus.next().text())
}

/// The number that is next, or the minimum with its minus.
pub fn number<'a>() -> Rule<'a, ExprKind> {
    token(MINUS).or_not().then(keyword()).build(|builder, (minus, digits), _| match minus {
        Some(_) => ExprKind::Int(i64::MIN),
        None => literal::number(builder.text(digits), digits).unwrap_or_else(|problem| {
            builder.report(*problem);
            ExprKind::Error
        }),
    })
}

/// A list or a map.
fn collection<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let entry = grammar.expression.clone().then(token(Kind::Colon).ignore_then(grammar.expression.clone()).or_not());
    let filled = entries(Kind::OpenBracket, entry).build(|builder, entries, _| list_or_map(builder, entries));
    let empty_map = group((keyword(), keyword(), keyword())).build(|_, _, _| ExprKind::Map(Vec::new()));
    switch! { |ahead| match (ahead.next().kind(), ahead.next().next().kind());
        (Kind::Colon, Kind::CloseBracket) => empty_map,
        _ => filled,
    }
}

fn list_or_map(builder: &mut Builder<'_>, entries: Vec<(ExprId, Option<ExprId>)>) -> ExprKind {
    let is_map = entries.first().is_some_and(|(_, value)| value.is_some());
    if let Some(&(odd, _)) = entries.iter().find(|(_, value)| value.is_some() != is_map) {
        let message =
            if is_map { "expected `key: value`, as in the rest of this map" } else { "an item of a list takes no `:`" };
        let diagnostic = Diagnostic::new(Code::UnexpectedToken, builder.tree[odd].span, message);
        builder.report(
            diagnostic.with_related(builder.tree[entries[0].0].span, "the first entry decides between list and map"),
        );
        ExprKind::Error
    } else if is_map {
        ExprKind::Map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    } else {
        ExprKind::List(entries.into_iter().map(|(item, _)| item).collect())
    }
}

fn lambda<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let parameter = grammar.binding.clone().map(|(pattern, ty)| LambdaParameter { pattern, ty });
    let parameters = token(PIPES).map(|_| Vec::new()).or(entries(PIPE, parameter));
    let result = mark(Kind::Arrow).ignore_then(grammar.ty.clone()).or_not();
    group((token(Kind::Task).or_not(), parameters, result, short_body(grammar))).build(
        |_, (task, parameters, result, body), _| {
            ExprKind::Lambda(Box::new(Lambda { is_task: task.is_some(), parameters, result, body }))
        },
    )
}

/// The body of a lambda or an arm: a block, an expression or an assignment.
pub fn short_body<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprId> {
    let (block, action) = (block_expression(&grammar.block), action(&grammar.expression));
    switch! { |ahead| match ahead.kind();
        Kind::OpenBrace => block,
        _ => action,
    }
}

/// `block` as an expression.
pub fn block_expression<'a>(block: &Rule<'a, BlockId>) -> Rule<'a, ExprId> {
    block.clone().build(|builder, block, span| builder.expr(ExprKind::Block(block), span))
}
