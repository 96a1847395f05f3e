//! Patterns.

use chumsky::prelude::*;

use super::combinator::*;
use super::lookahead::Ahead;
use super::operand::{number, starts_minimum};
use super::sequence::{list, trailing_entries};
use super::string::string;
use super::types::annotation;
use crate::diagnostics::{Code, Diagnostic};
use crate::syntax::ast::*;
use crate::syntax::token::{DOTS, DOTS_EQUAL, Kind, MINUS, PIPE};

/// The names that `let`, `for` or a lambda binds, and their type if it is written.
pub type Binding<'a> = Rule<'a, (PatternId, Option<TypeExprId>)>;

/// The pattern of an arm, and a binding. Neither ever fails.
pub fn patterns<'a>(expression: &Rule<'a, ExprId>, ty: &Rule<'a, TypeExprId>) -> (Rule<'a, PatternId>, Binding<'a>) {
    let constant = constant(expression);
    let pattern = recursive(|pattern| {
        let simple = simple(pattern.boxed(), &constant);
        let typed = choice((token(Kind::Underscore).map(|_| None), word().map(Some)))
            .then_ignore(keyword())
            .then(ty.clone())
            .build(|builder, (name, ty), span| builder.pattern(PatternKind::Typed { name, ty }, span));
        let alternative = switch! { |ahead| match (ahead.kind(), ahead.next().kind());
            (Kind::Name | Kind::Underscore, Kind::Colon) => typed,
            _ => simple,
        };
        let alternatives =
            alternative.separated_by(mark(PIPE)).collect().build(|builder, all: Vec<_>, span| match all[..] {
                [only] => only,
                _ => builder.pattern(PatternKind::Or(all), span),
            });
        nested(alternatives, |builder, span| builder.pattern(PatternKind::Error, span))
    })
    .boxed();
    let binding = simple(pattern.clone(), &constant).then(annotation(ty)).boxed();
    (pattern, binding)
}

/// A pattern with no `|` or `:` outside its parentheses.
fn simple<'a>(pattern: Rule<'a, PatternId>, constant: &Rule<'a, ExprId>) -> Rule<'a, PatternId> {
    let wildcard = keyword().build(|_, _, _| PatternKind::Wildcard);
    let none = keyword().build(|_, _, _| PatternKind::None);
    let tuple = list(Kind::OpenParen, pattern.clone())
        .build(|_, list, _| list.grouped().map_or(PatternKind::Tuple(list.entries), PatternKind::Parenthesised));
    let named =
        path(word()).then(trailing_entries(Kind::OpenParen, pattern)).build(|_, (path, fields), _| match fields {
            Some(fields) => PatternKind::Variant { path, fields },
            None if path.segments.len() == 1 => PatternKind::Name(path.last()),
            None => PatternKind::Path(path),
        });
    let range_operator = choice((mark(DOTS).to(false), mark(DOTS_EQUAL).to(true)));
    let literal = constant.clone().then(range_operator.then(constant.clone()).or_not()).build(
        |builder, (start, end), _| match end {
            Some((inclusive, end)) => PatternKind::Range { start, end, inclusive },
            None if matches!(builder.tree[start].kind, ExprKind::Error) => PatternKind::Error,
            None => PatternKind::Literal(start),
        },
    );
    let reserved = name("a name").build(|_, name, _| PatternKind::Name(name));
    let absent = missing("a name or a pattern").build(|_, (), _| PatternKind::Error);
    let kind = switch! { |ahead| match ahead.kind();
        Kind::Name if starts_range(ahead) => literal,
        Kind::Name => named,
        Kind::Underscore => wildcard,
        Kind::None => none,
        Kind::OpenParen => tuple,
        Kind::Number | MINUS | Kind::OpenQuote | Kind::True | Kind::False => literal,
        kind if kind.is_reserved() && is_meant_as_name(ahead) => reserved,
        _ => absent,
    };
    kind.build(|builder, kind, span| builder.pattern(kind, span))
}

fn starts_range(mut name: Ahead<'_>) -> bool {
    while name.next().kind() == Kind::Dot {
        name = name.next().next();
    }
    matches!(name.next().kind(), DOTS | DOTS_EQUAL)
}

/// A literal or a dotted name, perhaps negated.
fn constant<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, ExprId> {
    let number = number();
    let boolean = token_where(|ahead| Some(ahead.kind() == Kind::True)).build(|_, (value, _), _| ExprKind::Bool(value));
    let text = string(expression).build(|builder, kind, span| {
        if !matches!(kind, ExprKind::Interpolation(_)) {
            return kind;
        }
        let diagnostic = Diagnostic::new(Code::InvalidInterpolation, span, "a string in a pattern cannot interpolate");
        builder.report(diagnostic.with_help("bind a name, and compare it in a guard: `name if name == \"..\"`"));
        ExprKind::Error
    });
    let absent = missing("a number or a constant").build(|_, (), _| ExprKind::Error);
    let literal = switch! { |ahead| match ahead.kind();
        Kind::Number => number,
        MINUS if starts_minimum(ahead) => number,
        Kind::True | Kind::False => boolean,
        Kind::OpenQuote => text,
        _ => absent,
    };
    let literal = literal.build(|builder, kind, span| builder.expr(kind, span));
    let named = path(word()).build(|builder, path, _| builder.path_expr(&path));
    let unsigned = switch! { |ahead| match ahead.kind();
        Kind::Name => named,
        _ => literal,
    };
    let negated = keyword().ignore_then(unsigned.clone()).build(|builder, operand, span| {
        builder.expr(ExprKind::Unary { operator: UnaryOperator::Negate, operand }, span)
    });
    switch! { |ahead| match ahead.kind();
        MINUS if !starts_minimum(ahead) => negated,
        _ => unsigned,
    }
}
