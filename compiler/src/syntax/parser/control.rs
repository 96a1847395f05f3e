//! The expressions that start with a keyword: `if`, `match`, `return`, `goto` and `spawn`.

use chumsky::prelude::*;

use super::combinator::*;
use super::expression::index;
use super::lookahead::Ahead;
use super::operand::{block_expression, short_body};
use super::sequence::{Lines, braces, lines};
use super::{Grammar, habits};
use crate::diagnostics::{Code, Diagnostic};
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

/// The condition of an `if`, a `while` or a guard.
pub fn condition<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, ExprId> {
    expression.clone().then(mark(Kind::Assign).then(expression.clone()).or_not()).build(
        |builder, (left, rest), span| {
            let Some((operator_span, right)) = rest else { return left };
            let diagnostic =
                Diagnostic::new(Code::ForeignSyntax, operator_span, "a condition compares with `==`; `=` assigns");
            builder.report(diagnostic.with_fix("write `==`", operator_span, "=="));
            builder.expr(ExprKind::Binary { operator: BinaryOperator::Equal, operator_span, left, right }, span)
        },
    )
}

/// `if`, with all its `else if` in a loop, so that a long chain does not count as nesting.
pub fn conditional<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let branch = condition(&grammar.expression).then(grammar.body.clone()).boxed();
    let (ours, foreign, none) = (keyword().ignore_then(keyword()).boxed(), habits::else_if(), nothing());
    let else_if = switch! { |ahead| match ahead.kind();
        Kind::Else if ahead.next().kind() == Kind::If => ours,
        Kind::Name if habits::is_else_if(ahead) => foreign,
        _ => none,
    };
    let later_branches = else_if.then(branch.clone()).repeated().collect::<Vec<_>>();
    let last = token(Kind::Else).ignore_then(block_expression(&grammar.body)).or_not();
    group((keyword(), branch, later_branches, last)).build(|builder, (_, (condition, then), later, last), span| {
        let otherwise = later.into_iter().rfold(last, |otherwise, (keyword, (condition, then))| {
            Some(builder.expr(ExprKind::If { condition, then, otherwise }, keyword.to(span.after())))
        });
        ExprKind::If { condition, then, otherwise }
    })
}

pub fn matching<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let guard = token(Kind::If).ignore_then(condition(&grammar.expression)).or_not();
    let arrow = choice((token(Kind::FatArrow), habits::instead_of(Kind::Arrow, "=>", "an arm"), refuse("`=>`")));
    let arm = group((grammar.pattern.clone(), guard, arrow, short_body(grammar)))
        .build(|_, (pattern, guard, _, body), span| Arm { pattern, guard, body, span });
    let style = Lines { ending: "a comma or a new line after the arm", allows_commas: true };
    let arms = braces(lines(style, arm, |builder, span| {
        let (pattern, body) = (builder.pattern(PatternKind::Error, span), builder.expr(ExprKind::Error, span));
        Arm { pattern, guard: None, body, span }
    }));
    let arms = arms.map(Some).or(missing("`{` and the arms of the `match`").map(|()| None));
    keyword()
        .ignore_then(grammar.expression.clone())
        .then(arms)
        .build(|_, (subject, arms), _| arms.map_or(ExprKind::Error, |arms| ExprKind::Match { subject, arms }))
}

/// `return`, with a value if one starts before the statement ends.
pub fn result<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let with_value =
        keyword().ignore_then(grammar.expression.clone()).build(|_, value, _| ExprKind::Return(Some(value)));
    let bare = keyword().build(|_, _, _| ExprKind::Return(None));
    switch! { |ahead| match ahead.next().continuing();
        kind if kind.starts_expression() => with_value,
        _ => bare,
    }
}

pub fn goto<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    let target = keyword().ignore_then(word()).then(grammar.arguments.clone());
    target.build(|_, (state, arguments), _| ExprKind::Goto { state, arguments })
}

/// Whether what stands after the word `spawn` makes it a spawn.
pub fn starts_spawn(after: Ahead<'_>) -> bool {
    matches!(after.continuing(), Kind::Name | Kind::SelfValue | Kind::OpenParen | Kind::OpenBrace)
}

pub fn spawn<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprKind> {
    group((keyword(), prefab_value(grammar), grammar.arguments.clone(), spawn_entries(grammar).or_not())).build(
        |_, (_, prefab, options, entries), _| {
            ExprKind::Spawn(Box::new(Spawn { prefab, options, entries: entries.unwrap_or_default() }))
        },
    )
}

/// A dotted name, perhaps indexed or unwrapped. Parentheses after it hold the options, and so are never a call.
fn prefab_value<'a>(grammar: &Grammar<'a>) -> Rule<'a, Option<ExprId>> {
    let index = index(grammar);
    rule(move |stream| {
        let start = stream.ahead();
        let mut kind = match start.kind() {
            Kind::Name => ExprKind::Name(stream.parse(word())?.symbol),
            Kind::SelfValue => stream.parse(keyword().to(ExprKind::SelfValue))?,
            _ => return Ok(None),
        };
        loop {
            let span = stream.span_from_place(start);
            let (receiver, next) = (stream.state().expr(kind, span), stream.ahead());
            kind = match next.continuing() {
                Kind::Dot if next.next().continuing().is_word() => ExprKind::Member {
                    receiver,
                    name: Some(stream.parse(keyword().ignore_then(word()))?),
                    optional: false,
                },
                Kind::OpenBracket => ExprKind::Index { receiver, index: stream.parse(&index)? },
                Kind::Bang => stream.parse(keyword().to(ExprKind::Unwrap(receiver)))?,
                _ => return Ok(Some(receiver)),
            };
        }
    })
}

/// The braces of a spawn or a prefab. It applies only if a `{` is next.
pub fn spawn_entries<'a>(grammar: &Grammar<'a>) -> Rule<'a, Vec<SpawnEntry>> {
    let assign = token(Kind::Assign).or(habits::instead_of(Kind::Colon, "=", "a shared field"));
    let shared = group((word(), assign, grammar.expression.clone()))
        .build(|_, (name, _, value), _| SpawnEntry::Shared(name, value));
    let component = path(word()).then(grammar.arguments.clone()).build(|builder, (path, arguments), span| {
        if arguments.span.range().is_empty() {
            let diagnostic =
                Diagnostic::new(Code::UnexpectedToken, span, "a component is built with parentheses, even empty ones");
            builder.lose_way(diagnostic.with_fix("add them", span.after(), "()"));
        }
        SpawnEntry::Component(path, arguments)
    });
    let other = refuse("a component such as `Health()`, or `shared_field = value`");
    let entry = switch! { |ahead| match (ahead.kind(), ahead.next().kind());
        (Kind::Name, Kind::Assign | Kind::Colon) => shared,
        (Kind::Name, _) => component,
        _ => other,
    };
    let style = Lines { ending: "`;`, a comma or a new line after the entry", allows_commas: true };
    braces(lines(style, entry, |_, span| SpawnEntry::Error(span)))
}
