//! Habits in declaring variables, functions and types.

use chumsky::prelude::*;

use super::{habit, replace};
use crate::diagnostics::{Diagnostic, Edit};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::parser::Grammar;
use crate::syntax::parser::builder::Builder;
use crate::syntax::parser::combinator::*;
use crate::syntax::parser::lookahead::Ahead;
use crate::syntax::parser::signature::function;
use crate::syntax::token::{Kind, LESS};

/// Whether `word` is another language's `fn`, or the `async` in front of one.
pub fn is_function_word(word: Ahead<'_>) -> bool {
    matches!(word.text(), "func" | "function" | "def" | "fun" | "async")
}

/// The words for which [`is_function_word`] holds: whether they declare a task, and where they are.
pub fn function_word<'a>() -> Rule<'a, (bool, Span)> {
    let after_async =
        token_where(|ahead| (ahead.previous().is("async") && ahead.next().continuing().is_word()).then_some(()));
    keyword().then_ignore(after_async.or_not()).build(|builder, first, span| {
        let is_task = builder.text(first) == "async";
        let (ours, what) = if is_task { ("task", "a function that waits") } else { ("fn", "a function") };
        builder.report(replace(span, ours, format!("{what} is declared with `{ours}`, not `{}`", builder.text(first))));
        (is_task, span)
    })
}

/// The error for `word`, if it is a modifier that Gambol does without.
pub fn modifier(word: Ahead<'_>) -> Option<Diagnostic> {
    let reason = match word.text() {
        "public" | "pub" | "export" | "protected" | "internal" => "everything is public unless it is `private`",
        "virtual" | "open" => "any method can be replaced, with `override`",
        _ => return None,
    };
    word.next().continuing().is_word().then(|| {
        habit(word.span(), format!("Gambol has no `{}`: {reason}", word.text())).with_fix(
            "remove it",
            word.span().until(word.next().span()),
            "",
        )
    })
}

/// The error for GDScript's `signal`, which is at `word`.
pub fn signal(word: Span) -> Diagnostic {
    habit(word, "an event is declared with `message`, at the top level of a file, not with `signal`")
        .with_help("declare `message Died`, send it with `entity.send(Died())`, and handle it with `on Died`")
}

/// `extends` or `implements`.
pub fn inheritance_word<'a>() -> Rule<'a, Span> {
    let word = token_where(|ahead| {
        (ahead.continuing() == Kind::Name && matches!(ahead.text(), "extends" | "implements")).then(|| {
            let follows_name = ahead.previous().previous().kind().is_reserved() || ahead.is("extends");
            if follows_name { ":" } else { "," }
        })
    });
    word.build(|builder, (ours, span), _| {
        let message = format!("Gambol has no `{}`: write `class Potion : Item, Usable`", builder.text(span));
        builder.report(replace(span, ours, message));
        span
    })
}

/// `let mut`: that the variable may be assigned, and where the words are.
pub fn let_mut<'a>() -> Rule<'a, (bool, Span)> {
    keyword().then(keyword()).build(|builder, _, span| {
        builder.report(replace(span, "var", "a variable that may be assigned is declared with `var`"));
        (true, span)
    })
}

/// Reports `self` in a list of parameters, and gives up on that parameter.
pub fn self_parameter<'a, T: 'a>() -> Rule<'a, T> {
    rule(|stream| {
        let word = stream.ahead();
        let next = if word.next().kind() == Kind::Comma { word.next().next() } else { word.next() };
        let diagnostic = habit(stream.advance(), "`self` is not listed as a parameter: every method has it");
        stream.state().report(diagnostic.with_fix("remove it", word.span().until(next.span()), ""));
        fail()
    })
}

/// The name that follows the type which starts at `start`, as in `List<int> scores`.
pub fn name_after_type(start: Ahead<'_>) -> Option<Ahead<'_>> {
    let mut next = start.next();
    if next.kind() == LESS && next.token().closer.is_some() {
        next = next.after_group();
    }
    if next.kind() == Kind::Question {
        next = next.next();
    } else if next.kind() == Kind::OpenBracket && next.next().kind() == Kind::CloseBracket {
        next = next.after_group();
    }
    (next.continuing() == Kind::Name && !next.token().starts_line).then_some(next)
}

pub fn is_variable_with_type_first(start: Ahead<'_>) -> bool {
    name_after_type(start).is_some_and(|name| {
        let is_surely_type =
            matches!(start.text(), "int" | "float" | "bool" | "string") || start.text().starts_with(char::is_uppercase);
        let is_keyword = keyword_for(start.text()).is_some();
        name.next().kind() == Kind::Assign
            || (is_surely_type && name.next().ends_statement())
            || (is_keyword && name.next().kind() == Kind::Colon)
    })
}

pub fn is_declaration_with_type_first(start: Ahead<'_>) -> bool {
    is_variable_with_type_first(start)
        || name_after_type(start).is_some_and(|name| name.next().kind() == Kind::OpenParen)
}

/// Gambol's keyword for a word that declares a variable elsewhere.
fn keyword_for(word: &str) -> Option<&'static str> {
    match word {
        "val" | "final" => Some("let"),
        "local" | "auto" => Some("var"),
        _ => None,
    }
}

/// `int x = 1`, or `local x = 1`.
fn variable_with_type_first<'a>(expression: &Rule<'a, ExprId>, ty: &Rule<'a, TypeExprId>) -> Rule<'a, Variable> {
    let head = group((ty.clone(), word(), mark(Kind::Colon).ignore_then(ty.clone()).or_not())).build(
        |builder, (first, name, annotation), _| {
            let keyword = builder.tree[first].span;
            let written = builder.text(keyword);
            let (ours, ty) = match keyword_for(written) {
                Some(ours) => {
                    builder.report(replace(
                        keyword,
                        ours,
                        format!("a variable is declared with `let` or `var`, not `{written}`"),
                    ));
                    (ours, annotation)
                }
                None => {
                    let meant = format!("var {}: {written}", builder.text(name.span));
                    builder.report(replace(
                        keyword.to(name.span),
                        &meant,
                        format!("a variable is declared with `let` or `var`, and its type follows its name: `{meant}`"),
                    ));
                    ("var", Some(first))
                }
            };
            Variable {
                kind: if ours == "let" { VariableKind::Let } else { VariableKind::Var },
                keyword,
                name,
                ty,
                value: None,
            }
        },
    );
    let value = token(Kind::Assign).ignore_then(expression.clone()).or_not();
    head.then(value).map(|(variable, value)| Variable { value, ..variable }).boxed()
}

/// The statement for which [`is_variable_with_type_first`] holds.
pub fn local_with_type_first<'a>(expression: &Rule<'a, ExprId>, ty: &Rule<'a, TypeExprId>) -> Rule<'a, StatementKind> {
    variable_with_type_first(expression, ty).build(|builder, Variable { kind, keyword, name, ty, value }, span| {
        let pattern = builder.pattern(PatternKind::Name(name), name.span);
        let value = value.unwrap_or_else(|| builder.expr(ExprKind::Error, span.after()));
        StatementKind::Let { mutable: kind == VariableKind::Var, keyword, pattern, ty, value }
    })
}

/// The declaration for which [`is_declaration_with_type_first`] holds.
pub fn declaration_with_type_first<'a>(grammar: &Grammar<'a>) -> Rule<'a, DeclarationKind> {
    let variable = variable_with_type_first(&grammar.expression, &grammar.ty).map(DeclarationKind::Variable).boxed();
    let no_keyword = empty().build(|_, (), span| (false, span));
    let function = grammar.ty.clone().then(function(grammar, no_keyword)).build(|builder, (result, function), span| {
        DeclarationKind::Function(function_with_result_first(builder, result, function, span))
    });
    switch! { |ahead| match is_variable_with_type_first(ahead);
        true => variable,
        false => function,
    }
}

fn function_with_result_first(
    builder: &mut Builder<'_>,
    result: TypeExprId,
    function: Function,
    span: Span,
) -> Function {
    let keyword = builder.tree[result].span;
    let written = builder.text(keyword);
    let result = (written != "void").then_some(result);
    let header = function.body.map_or(span, |body| span.until(builder.tree[body].span));
    let header_end = Span { end: header.start + builder.text(header).trim_end().len() as u32, ..header }.after();
    let edits = std::iter::once(Edit::new(keyword, "fn"))
        .chain(result.map(|_| Edit::new(header_end, format!(" -> {written}"))));
    let message = "a function is declared with `fn`, and the type of its result follows `->`";
    builder.report(habit(keyword, message).with_edits("start it with `fn`", edits));
    Function { keyword, result, ..function }
}

/// `int amount` in a list of parameters.
pub fn parameter_with_type_first<'a>(ty: &Rule<'a, TypeExprId>) -> Rule<'a, (Name, Option<TypeExprId>)> {
    ty.clone().then(word()).build(|builder, (ty, name), span| {
        let meant = format!("{}: {}", builder.text(name.span), builder.text(builder.tree[ty].span));
        builder.report(replace(span, &meant, format!("the type of a parameter follows its name: `{meant}`")));
        (name, Some(ty))
    })
}
