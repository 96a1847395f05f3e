//! The parts that several kinds of declaration share: attributes, modifiers, parameters and signatures.

use chumsky::prelude::*;

use super::combinator::*;
use super::lookahead::Ahead;
use super::sequence::trailing_entries;
use super::types::annotation;
use super::{Grammar, habits};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::{Kind, LESS, PLUS};

/// What stands in front of a declaration.
#[derive(Default)]
pub struct Preamble {
    pub documentation: Option<Box<str>>,
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
}

/// Documentation, attributes and modifiers, in any order. It never fails.
pub fn preamble<'a>(grammar: &Grammar<'a>) -> Rule<'a, Preamble> {
    let attribute = group((keyword(), word(), grammar.arguments.clone()))
        .build(|_, (_, name, arguments), span| Attribute { name, arguments, span });
    rule(move |stream| {
        let (start, mut preamble) = (stream.ahead(), Preamble::default());
        loop {
            let next = stream.ahead();
            if next.kind() == Kind::At && next.next().continuing().is_word() {
                preamble.attributes.push(stream.parse(&attribute)?);
            } else if let Some(kind) = modifier(next) {
                preamble.modifiers.push(Modifier { kind, span: stream.advance() });
            } else if let Some(diagnostic) = habits::modifier(next) {
                stream.state().report(diagnostic);
                stream.skip();
            } else {
                preamble.documentation = stream.state().documentation(start, next);
                return Ok(preamble);
            }
        }
    })
}

fn modifier(ahead: Ahead<'_>) -> Option<ModifierKind> {
    use ModifierKind::*;
    let is_written = |modifier: &ModifierKind| modifier.as_str() == ahead.text();
    let modifier = [Abstract, Extern, Initial, Mut, Override, Private, Shared, Static].into_iter().find(is_written)?;
    // Before anything but a word it is the name of a parameter or a variant.
    let next = ahead.next();
    (next.continuing().is_word() || next.kind() == Kind::At || ahead.kind().is_reserved() && next.kind().is_word())
        .then_some(modifier)
}

/// `<T, U: Bound + Bound>`, or none.
pub fn generics<'a>(grammar: &Grammar<'a>) -> Rule<'a, Vec<GenericParameter>> {
    let bounds = token(Kind::Colon).ignore_then(grammar.ty.clone().separated_by(token(PLUS)).collect()).or_not();
    let parameter = name("the name of a type parameter")
        .then(bounds)
        .map(|(name, bounds)| GenericParameter { name, bounds: bounds.unwrap_or_default() });
    trailing_entries(LESS, parameter).map(Option::unwrap_or_default).boxed()
}

/// `(name: Type = default, ..)`, if a `(` follows on the line.
pub fn parameters<'a>(grammar: &Grammar<'a>) -> Rule<'a, Option<Vec<Parameter>>> {
    let name_first =
        token(Kind::Underscore).build(|builder, _, span| builder.name(span)).or(name("the name of a parameter"));
    let name_first = name_first.then(annotation(&grammar.ty)).boxed();
    let type_first = habits::parameter_with_type_first(&grammar.ty);
    let receiver = habits::self_parameter();
    let head = switch! { |ahead| match ahead.kind();
        Kind::SelfValue => receiver,
        Kind::Name if habits::name_after_type(ahead).is_some() => type_first,
        _ => name_first,
    };
    let default = token(Kind::Assign).ignore_then(grammar.expression.clone()).or_not();
    let parameter =
        group((preamble(grammar), head, default)).build(|builder, (preamble, (name, ty), default), span| {
            let Preamble { documentation, attributes, modifiers } = preamble;
            if let Some(modifier) = modifiers.first() {
                let message = format!("a parameter cannot be `{}`", modifier.kind.as_str());
                builder.report(Diagnostic::new(Code::Misplaced, modifier.span, message).with_fix(
                    "remove it",
                    modifier.span.until(name.span),
                    "",
                ));
            }
            Parameter { documentation, attributes, name, ty, default, span }
        });
    trailing_entries(Kind::OpenParen, parameter)
}

/// A function. Its `introduction` says whether it is a task, and where its keyword is.
pub fn function<'a>(grammar: &Grammar<'a>, introduction: Rule<'a, (bool, Span)>) -> Rule<'a, Function> {
    let arrow = token(Kind::Arrow).or(habits::instead_of(Kind::Colon, "->", "the type of a result"));
    let result = arrow.ignore_then(grammar.ty.clone()).or_not();
    let (written, absent) = (grammar.block.clone().map(Some).boxed(), empty().to(None).boxed());
    let body = switch! { |ahead| match ahead.ends_statement();
        true => absent,
        false => written,
    };
    let parameters = parameters(grammar).build(|builder, parameters, span| {
        parameters.unwrap_or_else(|| {
            let diagnostic = Diagnostic::new(
                Code::UnexpectedToken,
                span,
                "expected `(`: a function lists its parameters, even if it has none",
            );
            builder.lose_way(diagnostic.with_fix("add `()`", span, "()"));
            Vec::new()
        })
    });
    group((introduction, function_name(), generics(grammar), parameters, result, body)).build(
        |_, ((is_task, keyword), name, generics, parameters, result, body), _| Function {
            is_task,
            keyword,
            name,
            generics,
            parameters,
            result,
            body,
        },
    )
}

/// Any word or operator may name a method, but only a name a function.
fn function_name<'a>() -> Rule<'a, Name> {
    let name = name("the name of the function");
    rule(move |stream| {
        let found = stream.ahead();
        let is_method = stream.state().depth > 0;
        let is_operator = matches!(found.kind(), Kind::Operator(_)) && found.next().kind() != Kind::Name;
        if is_operator || (is_method && found.continuing().is_word()) {
            stream.parse(word())
        } else {
            stream.parse(&name)
        }
    })
}
