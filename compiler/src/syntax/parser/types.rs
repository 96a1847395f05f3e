//! Types.

use chumsky::prelude::*;

use super::combinator::*;
use super::sequence::{entries, list, trailing_entries};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{TypeExprId, TypeExprKind};
use crate::syntax::token::{Kind, LESS};

/// A type. It never fails.
pub fn ty<'a>() -> Rule<'a, TypeExprId> {
    recursive(|ty| {
        let ty = ty.boxed();
        let named = path(word())
            .then(trailing_entries(LESS, ty.clone()))
            .build(|_, (path, arguments), _| TypeExprKind::Named { path, arguments: arguments.unwrap_or_default() });
        let tuple = list(Kind::OpenParen, ty.clone())
            .build(|_, list, _| list.grouped().map_or(TypeExprKind::Tuple(list.entries), TypeExprKind::Parenthesised));
        let function = token_where(|ahead| Some(ahead.kind() == Kind::Task))
            .then(entries(Kind::OpenParen, ty.clone()))
            .then(mark(Kind::Arrow).ignore_then(ty.clone()).or_not())
            .build(|_, (((is_task, _), parameters), result), _| TypeExprKind::Function { is_task, parameters, result });
        let bracketed = entries(Kind::OpenBracket, ty).build(|builder, _, span| {
            builder.report(list_type_habit(span));
            TypeExprKind::Error
        });
        let absent = missing("a type").build(|_, (), _| TypeExprKind::Error);
        let plain = switch! { |ahead| match ahead.kind();
            Kind::Name => named,
            Kind::OpenParen => tuple,
            Kind::Fn | Kind::Task if ahead.next().continuing() == Kind::OpenParen => function,
            Kind::OpenBracket => bracketed,
            _ => absent,
        };
        nested(with_suffixes(plain), |builder, span| builder.ty(TypeExprKind::Error, span))
    })
    .boxed()
}

/// `plain`, then perhaps a `?`.
fn with_suffixes<'a>(plain: Rule<'a, TypeExprKind>) -> Rule<'a, TypeExprId> {
    rule(move |stream| {
        let start = stream.ahead();
        let mut kind = stream.parse(&plain)?;
        let suffix = stream.ahead();
        if suffix.continuing() == Kind::OpenBracket && suffix.next().kind() == Kind::CloseBracket {
            let element = stream.span_from_place(start);
            stream.advance_to(suffix.after_group());
            let (span, builder) = (stream.span_from_place(start), stream.state());
            let meant = format!("List<{}>", builder.text(element));
            builder.report(list_type_habit(span).with_fix(format!("write `{meant}`"), span, meant));
            kind = TypeExprKind::Error;
        }
        let span = stream.span_from_place(start);
        let ty = stream.state().ty(kind, span);
        Ok(match stream.parse(mark(Kind::Question)) {
            Ok(question) => stream.state().ty(TypeExprKind::Optional(ty), span.to(question)),
            Err(_) => ty,
        })
    })
}

fn list_type_habit(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, span, "the type of a list is written `List<T>`, and of a map `Map<K, V>`")
}

/// `: Type`, if a colon is next.
pub fn annotation<'a>(ty: &Rule<'a, TypeExprId>) -> Rule<'a, Option<TypeExprId>> {
    mark(Kind::Colon).ignore_then(ty.clone()).or_not().boxed()
}
