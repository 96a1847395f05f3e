//! Statements and blocks.

use chumsky::prelude::*;

use super::builder::Builder;
use super::combinator::*;
use super::control::condition;
use super::expression::action;
use super::habits;
use super::lookahead::Ahead;
use super::pattern::Binding;
use super::sequence::{Lines, braces, lines};
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

/// A statement, without an `and` in front.
pub fn statement<'a>(
    expression: &Rule<'a, ExprId>,
    ty: &Rule<'a, TypeExprId>,
    binding: &Binding<'a>,
) -> Rule<'a, StatementId> {
    recursive(|statement| {
        let (block, body) = blocks(statement.boxed());
        let holding_block = |rule| nested(rule, |_, _| StatementKind::Error);
        let variable = variable(expression, binding);
        let repeat = holding_block(
            group((keyword(), condition(expression), body.clone()))
                .build(|_, (_, condition, body), _| StatementKind::While { condition, body }),
        );
        let each = holding_block(each(expression, binding, body));
        let defer = holding_block(keyword().ignore_then(block.clone()).map(StatementKind::Defer).boxed());
        let race = holding_block(keyword().ignore_then(block.clone()).map(StatementKind::Race).boxed());
        let bare_block = holding_block(bare_block(block));
        let action = action(expression).map(StatementKind::Expr).boxed();
        let (type_first, foreign, misplaced) =
            (habits::local_with_type_first(expression, ty), habits::statement(), misplaced());
        let other = refuse("a statement");
        let kind = switch! { |ahead| match ahead.kind();
            Kind::Let | Kind::Var | Kind::Const => variable,
            Kind::While => repeat,
            Kind::For if habits::is_parenthesised_for(ahead) => foreign,
            Kind::For => each,
            Kind::Defer => defer,
            Kind::OpenBrace => bare_block,
            Kind::Name if ahead.is("race") && ahead.next().kind() == Kind::OpenBrace => race,
            Kind::Name if habits::is_foreign_statement(ahead) => foreign,
            _ if starts_declaration(ahead) => misplaced,
            Kind::Name if habits::is_variable_with_type_first(ahead) => type_first,
            kind if kind.starts_expression() || kind.is_reserved() && kind != Kind::Else => action,
            Kind::Step(_) => action,
            _ => other,
        };
        kind.build(|builder, kind, span| builder.statement(kind, span))
    })
    .boxed()
}

fn variable<'a>(expression: &Rule<'a, ExprId>, binding: &Binding<'a>) -> Rule<'a, StatementKind> {
    let (ours, foreign) = (keyword().build(variable_keyword), habits::let_mut());
    let introduction = switch! { |ahead| match ahead.next().next().continuing();
        Kind::Name if ahead.next().is("mut") => foreign,
        _ => ours,
    };
    group((introduction, binding.clone(), initial_value(expression))).build(
        |_, ((mutable, keyword), (pattern, ty), value), _| StatementKind::Let { mutable, keyword, pattern, ty, value },
    )
}

fn variable_keyword(builder: &mut Builder<'_>, keyword: Span, _: Span) -> (bool, Span) {
    if builder.text(keyword) == "const" {
        let diagnostic = Diagnostic::new(Code::Misplaced, keyword, "a `const` cannot be declared in a block");
        builder.report(diagnostic.with_note("constants belong to a file or a type").with_fix(
            "write `let`",
            keyword,
            "let",
        ));
    }
    (builder.text(keyword) == "var", keyword)
}

/// `= value`, which every local needs.
fn initial_value<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, ExprId> {
    let absent = rule(|stream| {
        let (found, builder) = (stream.ahead(), stream.state());
        if found.ends_statement() {
            let diagnostic = Diagnostic::new(Code::UnexpectedToken, found.gap(), "a variable needs an initial value");
            builder.report(
                diagnostic.with_help("add `=` and a value; one that comes later can start as `none` in an optional"),
            );
        } else {
            builder.expected("`=` and an initial value", found);
        }
        Ok(builder.expr(ExprKind::Error, found.gap()))
    });
    token(Kind::Assign).ignore_then(expression.clone()).or(absent).boxed()
}

fn each<'a>(expression: &Rule<'a, ExprId>, binding: &Binding<'a>, body: Rule<'a, BlockId>) -> Rule<'a, StatementKind> {
    let separator = token(Kind::In).or(refuse("`in`, as in `for x in xs` or `for (k, v) in map`"));
    group((keyword(), binding.clone(), separator, expression.clone(), body)).build(
        |builder, (_, (pattern, ty), _, iterable, body), _| {
            if let Some(ty) = ty {
                let span = builder.tree[pattern].span.after().to(builder.tree[ty].span);
                let diagnostic =
                    Diagnostic::new(Code::ForeignSyntax, builder.tree[ty].span, "a loop variable takes no type");
                builder.report(diagnostic.with_fix("remove it", span, ""));
            }
            StatementKind::For { pattern, iterable, body }
        },
    )
}

fn bare_block<'a>(block: Rule<'a, BlockId>) -> Rule<'a, StatementKind> {
    block.build(|builder, block, span| {
        let diagnostic = Diagnostic::new(Code::ForeignSyntax, span.before(), "a block on its own needs `do` in front");
        builder.report(diagnostic.with_fix("write `do {`", span.before(), "do "));
        StatementKind::Expr(builder.expr(ExprKind::Do(block), span))
    })
}

fn starts_declaration(ahead: Ahead<'_>) -> bool {
    use Kind::*;
    match ahead.kind() {
        At => true,
        Fn | Task | Class | Struct | Enum | Interface | Component | Import | Extern | Private | Static | Override => {
            ahead.next().continuing().is_word()
        }
        Name => {
            ahead.next().continuing() == Name
                && (habits::is_function_word(ahead)
                    || matches!(ahead.text(), "type" | "message" | "prefab" | "state" | "on"))
        }
        _ => false,
    }
}

/// A declaration in a block. Its name is kept as a variable, so that its uses are not reported too.
fn misplaced<'a>() -> Rule<'a, StatementKind> {
    rule(|stream| {
        let start = stream.ahead();
        let help = match start.kind() {
            Kind::Fn | Kind::Task => "move it out of the block, or make it a lambda: `let name = |x: int| x + 1`",
            _ => "move it out of the block",
        };
        let message = "a block declares only variables, with `let` and `var`";
        stream.state().lose_way(Diagnostic::new(Code::Misplaced, start.span(), message).with_help(help));
        if start.next().kind() != Kind::Name {
            return fail();
        }
        let (name, builder) = (stream.parse(keyword().ignore_then(word()))?, stream.state());
        let (pattern, value) =
            (builder.pattern(PatternKind::Name(name), name.span), builder.expr(ExprKind::Error, name.span));
        Ok(StatementKind::Let { mutable: false, keyword: start.span(), pattern, ty: None, value })
    })
}

/// A block, and the body of a branch or a loop, which recovers from missing braces. Neither ever fails.
pub fn blocks<'a>(statement: Rule<'a, StatementId>) -> (Rule<'a, BlockId>, Rule<'a, BlockId>) {
    let style = Lines { ending: "the end of the statement", allows_commas: false };
    let entry = token(Kind::And).or_not().then(statement.clone()).boxed();
    let entries = lines(style, entry, |builder, span| (None, builder.statement(StatementKind::Error, span)));
    let written = braces(entries).build(|builder, entries, span| {
        let statements = join_groups(builder, &entries);
        builder.add(Block { statements, span })
    });
    let block =
        written.or(missing("`{`").build(|builder, (), span| builder.block_of(StatementKind::Error, span))).boxed();
    let (braced, unbraced) = (block.clone(), unbraced(statement));
    let body = switch! { |ahead| match ahead.kind();
        kind if kind.starts_expression() && !habits::is_not_in(ahead) => unbraced,
        _ => braced,
    };
    (block, body)
}

/// A single statement where a block belongs, as C allows.
fn unbraced<'a>(statement: Rule<'a, StatementId>) -> Rule<'a, BlockId> {
    rule(move |stream| {
        let start = stream.ahead();
        let was_lost = std::mem::replace(&mut stream.state().is_lost, true);
        let _ = stream.parse(&statement);
        let (span, is_whole) = (stream.span_from_place(start), stream.ahead().ends_statement());
        if !was_lost {
            let message = "expected `{`: the body of a branch or a loop always stands in braces";
            let diagnostic = Diagnostic::new(Code::UnexpectedToken, start.gap(), message);
            let edits = [Edit::new(start.gap(), " {"), Edit::new(span.after(), " }")];
            stream.state().diagnostics.push(if is_whole {
                diagnostic.with_edits("add the braces", edits)
            } else {
                diagnostic
            });
        }
        Ok(stream.state().block_of(StatementKind::Error, span))
    })
}

/// Joins each statement that has an `and` in front to the one before.
fn join_groups(builder: &mut Builder<'_>, entries: &[(Option<Span>, StatementId)]) -> Vec<StatementId> {
    if let Some(&(Some(and), _)) = entries.first() {
        let message = "`and` joins a statement to the one before it, but this is the first of its block";
        builder.report(Diagnostic::new(Code::Misplaced, and, message).with_fix("remove it", and, ""));
    }
    let groups = entries.chunk_by(|_, (and, _)| and.is_some());
    groups
        .map(|group| match *group {
            [(_, only)] => only,
            _ => {
                let span = builder.tree[group[0].1].span.to(builder.tree[group[group.len() - 1].1].span);
                builder.statement(StatementKind::Group(group.iter().map(|&(_, branch)| branch).collect()), span)
            }
        })
        .collect()
}
