//! Declarations. The same rules serve for items and members; the checker knows what may stand where.

use chumsky::prelude::*;

use super::builder::Builder;
use super::combinator::*;
use super::control::spawn_entries;
use super::lookahead::Ahead;
use super::sequence::{Lines, braces, entries, lines};
use super::signature::{Preamble, function, generics, parameters, preamble};
use super::string::string;
use super::types::annotation;
use super::{Grammar, habits};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

const DECLARATIONS: Lines = Lines { ending: "the end of the declaration", allows_commas: false };

/// The declarations of a file.
pub fn items<'a>(grammar: &Grammar<'a>) -> Rule<'a, Vec<DeclarationId>> {
    let kind = recursive(|kind| kind_of_declaration(grammar, kind.boxed())).boxed();
    declarations(grammar, kind)
}

fn declarations<'a>(grammar: &Grammar<'a>, kind: Rule<'a, Body>) -> Rule<'a, Vec<DeclarationId>> {
    let declaration =
        preamble(grammar).then(kind).build(|builder, (preamble, body), span| declare(builder, preamble, body, span));
    lines(DECLARATIONS, declaration, skipped)
}

/// A declaration after its preamble, and the modifier that follows the keyword of a `require shared`.
type Body = (DeclarationKind, Option<Modifier>);

fn declare(builder: &mut Builder<'_>, preamble: Preamble, (kind, modifier): Body, span: Span) -> DeclarationId {
    let Preamble { documentation, attributes, mut modifiers } = preamble;
    modifiers.extend(modifier);
    builder.add(Declaration { documentation, attributes, modifiers, kind, span })
}

fn skipped(builder: &mut Builder<'_>, span: Span) -> DeclarationId {
    declare(builder, Preamble::default(), (DeclarationKind::Error, None), span)
}

fn kind_of_declaration<'a>(grammar: &Grammar<'a>, kind: Rule<'a, Body>) -> Rule<'a, Body> {
    let members = nested(braces(declarations(grammar, kind.clone())), |_, _| Vec::new());
    let required_members = members.clone().or(missing("`{`").map(|()| Vec::new())).boxed();
    let function_keyword = keyword().build(|builder, word, _| (builder.text(word) == "task", word));
    let foreign_function = function(grammar, habits::function_word()).map(DeclarationKind::Function).boxed();
    let function = function(grammar, function_keyword).map(DeclarationKind::Function).boxed();
    let without_variants = |members: Rule<'a, Vec<DeclarationId>>| members.map(|members| (Vec::new(), members)).boxed();
    let class = type_declaration(grammar, without_variants(required_members.clone()));
    let message = type_declaration(grammar, without_variants(members.or_not().map(Option::unwrap_or_default).boxed()));
    let enumeration = type_declaration(grammar, enum_body(grammar, kind));
    let state = group((
        keyword(),
        name("the name of the state"),
        mark(Kind::Colon).ignore_then(name("a state")).or_not(),
        required_members,
    ))
    .build(|_, (_, name, base, members), _| DeclarationKind::State(State { name, base, members }));
    let init = keyword().then(grammar.block.clone()).build(|_, (word, body), _| DeclarationKind::Init(word, body));
    let (import, alias, prefab, test, handler) =
        (import(), alias(grammar), prefab(grammar), test(grammar), handler(grammar));
    let (type_first, other) = (habits::declaration_with_type_first(grammar), no_declaration());
    let plain = switch! { |ahead| match (ahead.kind(), ahead.text());
        (Kind::Fn | Kind::Task, _) => function,
        (Kind::Class | Kind::Struct | Kind::Interface | Kind::Component, _) => class,
        (Kind::Enum, _) => enumeration,
        (Kind::Import, _) => import,
        (Kind::Name, "init") if ahead.next().kind() == Kind::OpenBrace => init,
        (Kind::Name, "test") if ahead.next().kind() != Kind::OpenParen => test,
        (Kind::Name, _) if !ahead.next().continuing().is_word() && habits::name_after_type(ahead).is_none() => other,
        (Kind::Name, "on") => handler,
        (Kind::Name, "state") => state,
        (Kind::Name, "message") => message,
        (Kind::Name, "prefab") => prefab,
        (Kind::Name, "type") => alias,
        (Kind::Name, "signal") => other,
        (Kind::Name, _) if habits::is_function_word(ahead) => foreign_function,
        (Kind::Name, _) if habits::is_declaration_with_type_first(ahead) => type_first,
        _ => other,
    };
    let (plain, variable) = (plain.map(|kind| (kind, None)).boxed(), variable(grammar));
    switch! { |ahead| match ahead.kind();
        Kind::Const | Kind::Let | Kind::Var => variable,
        Kind::Name if ahead.is("require") && ahead.next().continuing().is_word() => variable,
        _ => plain,
    }
}

/// Explains why what is next is no declaration, and gives up.
fn no_declaration<'a>() -> Rule<'a, DeclarationKind> {
    rule(|stream| {
        let (found, builder) = (stream.ahead(), stream.state());
        let is_member = builder.depth > 0;
        let misplaced = |message, help| Diagnostic::new(Code::Misplaced, found.span(), message).with_help(help);
        match (found.kind(), found.next().continuing()) {
            (Kind::Error, _) => builder.is_lost = true,
            (Kind::Stray, _) => builder.stray(found),
            (Kind::Name, Kind::Name) if found.is("signal") => builder.lose_way(habits::signal(found.span())),
            (Kind::Name, Kind::Colon) => builder.lose_way(
                Diagnostic::new(Code::UnexpectedToken, found.span(), "a field or global starts with `let` or `var`")
                    .with_fix("write `var` in front", found.span().before(), "var "),
            ),
            (Kind::Name, Kind::OpenParen) if is_member && found.next().after_group().kind() == Kind::OpenBrace => {
                builder.lose_way(misplaced(
                    "expected a member: a method starts with `fn`, and there are no constructors to write",
                    "a type is built from its fields, as in `Potion(count: 2)`; `init { }` runs afterwards",
                ))
            }
            (kind, _) if kind.starts_expression() || matches!(kind, Kind::For | Kind::While | Kind::Defer) => {
                builder.lose_way(if is_member {
                    misplaced(
                        "expected a member: a statement cannot stand directly in a type or a state",
                        "move it into a method or a handler",
                    )
                } else {
                    misplaced(
                        "a file holds only declarations, so a statement cannot stand at the top level",
                        "move it into a function such as `fn main() { }`",
                    )
                });
            }
            _ => builder.lose_way(Diagnostic::new(
                Code::UnexpectedToken,
                found.span(),
                format!("expected a declaration, found `{}`", found.text()),
            )),
        }
        fail()
    })
}

fn variable<'a>(grammar: &Grammar<'a>) -> Rule<'a, Body> {
    let kind = token_where(|ahead| {
        Some(match ahead.kind() {
            Kind::Const => VariableKind::Const,
            Kind::Let => VariableKind::Let,
            Kind::Var => VariableKind::Var,
            _ => VariableKind::Require,
        })
    });
    let shared = token_where(|ahead| {
        (ahead.is("shared") && ahead.next().continuing().is_word()).then_some(ModifierKind::Shared)
    });
    let value = token(Kind::Assign).ignore_then(grammar.expression.clone()).or_not();
    group((kind, shared.or_not(), name("a name"), annotation(&grammar.ty), value)).build(
        |_, ((kind, keyword), shared, name, ty, value), _| {
            (
                DeclarationKind::Variable(Variable { kind, keyword, name, ty, value }),
                shared.map(|(kind, span)| Modifier { kind, span }),
            )
        },
    )
}

fn import<'a>() -> Rule<'a, DeclarationKind> {
    let module = path(name("the name of a module, such as `ai.steering`"));
    let alias = mark(Kind::As).ignore_then(name("a name for the module")).or_not();
    let names = entries(Kind::OpenBrace, name("a name to import")).or_not();
    group((keyword(), module, alias, names))
        .build(|_, (_, path, alias, names), _| DeclarationKind::Import(Import { path, alias, names }))
}

fn alias<'a>(grammar: &Grammar<'a>) -> Rule<'a, DeclarationKind> {
    let assign = token(Kind::Assign).ignored().or(missing("`=` and a type"));
    group((keyword(), name("the name of the type"), generics(grammar), assign, grammar.ty.clone()))
        .build(|_, (_, name, generics, (), ty), _| DeclarationKind::Alias(Alias { name, generics, ty }))
}

/// What stands in the braces of a type.
type Contents = (Vec<Variant>, Vec<DeclarationId>);

fn type_declaration<'a>(grammar: &Grammar<'a>, contents: Rule<'a, Contents>) -> Rule<'a, DeclarationKind> {
    let kind = token_where(|ahead| {
        Some(match ahead.kind() {
            Kind::Struct => TypeDeclarationKind::Struct,
            Kind::Enum => TypeDeclarationKind::Enum,
            Kind::Class => TypeDeclarationKind::Class,
            Kind::Interface => TypeDeclarationKind::Interface,
            Kind::Component => TypeDeclarationKind::Component,
            _ => TypeDeclarationKind::Message,
        })
    });
    let fields = parameters(grammar).build(|_, fields, span| fields.map(|fields| (fields, span)));
    let base =
        choice((token(Kind::Colon), token(Kind::Comma), habits::inheritance_word())).ignore_then(grammar.ty.clone());
    group((kind, name("the name of the type"), generics(grammar), fields, base.repeated().collect(), contents)).build(
        |builder, ((kind, keyword), name, generics, fields, bases, (variants, members)), _| {
            let fields = match fields {
                Some((_, span)) if kind != TypeDeclarationKind::Message => {
                    let diagnostic =
                        Diagnostic::new(Code::ForeignSyntax, span, "only a message lists its fields in parentheses");
                    builder.report(
                        diagnostic
                            .with_help("declare each field in the braces, with `let` or `var`; bases follow a `:`"),
                    );
                    Vec::new()
                }
                _ => fields.map(|(fields, _)| fields).unwrap_or_default(),
            };
            DeclarationKind::Type(TypeDeclaration { kind, keyword, name, generics, fields, bases, variants, members })
        },
    )
}

enum EnumEntry {
    Variant(Variant),
    Member(DeclarationId),
}

fn enum_body<'a>(grammar: &Grammar<'a>, kind: Rule<'a, Body>) -> Rule<'a, Contents> {
    let (preamble, fields) = (preamble(grammar), parameters(grammar));
    let entry = rule(move |stream| {
        let start = stream.ahead();
        let preamble = stream.parse(&preamble)?;
        if !starts_variant(stream.ahead()) || !preamble.modifiers.is_empty() {
            let (body, span) = (stream.parse(&kind)?, stream.span_from_place(start));
            return Ok(EnumEntry::Member(declare(stream.state(), preamble, body, span)));
        }
        let (name, fields) = stream.parse(word().then(&fields))?;
        let (Preamble { documentation, attributes, .. }, span) = (preamble, stream.span_from_place(start));
        Ok(EnumEntry::Variant(Variant { documentation, attributes, name, fields: fields.unwrap_or_default(), span }))
    });
    let style = Lines { ending: "a comma or a new line", allows_commas: true };
    let entries =
        nested(braces(lines(style, entry, |builder, span| EnumEntry::Member(skipped(builder, span)))), |_, _| {
            Vec::new()
        });
    entries.or(missing("`{`").map(|()| Vec::new())).build(|_, entries, _| {
        let (mut variants, mut members) = Contents::default();
        for entry in entries {
            match entry {
                EnumEntry::Variant(variant) => variants.push(variant),
                EnumEntry::Member(member) => members.push(member),
            }
        }
        (variants, members)
    })
}

fn starts_variant(ahead: Ahead<'_>) -> bool {
    let next = ahead.next().continuing();
    ahead.kind() == Kind::Name
        && (ahead.text().starts_with(char::is_uppercase) || !(next.is_word() || next == Kind::OpenBrace))
}

fn prefab<'a>(grammar: &Grammar<'a>) -> Rule<'a, DeclarationKind> {
    let base = token(Kind::Colon).ignore_then(path(name("the name of a prefab"))).or_not();
    let entries = spawn_entries(grammar).or(missing("`{`").build(|_, (), span| vec![SpawnEntry::Error(span)]));
    group((keyword(), name("the name of the prefab"), base, entries))
        .build(|_, (_, name, base, entries), _| DeclarationKind::Prefab(Prefab { name, base, entries }))
}

fn test<'a>(grammar: &Grammar<'a>) -> Rule<'a, DeclarationKind> {
    let title = string(&grammar.expression).build(|builder, kind, span| match kind {
        ExprKind::String(text) => (text, span),
        _ => {
            builder.report(Diagnostic::new(Code::InvalidInterpolation, span, "the name of a test cannot interpolate"));
            (builder.text(span).into(), span)
        }
    });
    let other = refuse("the name of the test, in quotes");
    let title = switch! { |ahead| match ahead.continuing();
        Kind::OpenQuote => title,
        _ => other,
    };
    group((keyword(), title, grammar.block.clone()))
        .build(|_, (_, (name, name_span), body), _| DeclarationKind::Test(Test { name, name_span, body }))
}

fn handler<'a>(grammar: &Grammar<'a>) -> Rule<'a, DeclarationKind> {
    group((keyword(), path(word()), parameters(grammar), grammar.block.clone())).build(
        |_, (keyword, event, parameters, body), _| {
            DeclarationKind::Handler(Handler { keyword, event, parameters: parameters.unwrap_or_default(), body })
        },
    )
}
