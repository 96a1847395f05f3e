//! Habits in expressions.

use super::{habit, replace};
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::parser::builder::Builder;
use crate::syntax::parser::combinator::*;
use crate::syntax::parser::lookahead::Ahead;
use crate::syntax::token::Kind;

/// `and` or `or` between two operands.
pub fn worded_operator(operator: BinaryOperator, span: Span) -> Diagnostic {
    match operator {
        BinaryOperator::And => replace(span, "&&", "conditions are joined with `&&`, not `and`")
            .with_note("`and` starts a statement of its own, which then runs side by side with the one before"),
        _ => replace(span, "||", "conditions are joined with `||`, not `or`"),
    }
}

/// Whether `word` is a `not`, `new` or `await` in front of an operand.
pub fn is_prefix_word(word: Ahead<'_>) -> bool {
    let next = word.next();
    match next.continuing() {
        Kind::OpenParen => word.is("not") && next.span().start > word.span().end,
        kind => kind.only_starts_operand() && matches!(word.text(), "not" | "new" | "await"),
    }
}

/// What was meant by `word operand`.
pub fn prefix_word(builder: &mut Builder<'_>, word: Span, operand: ExprId) -> ExprId {
    let operand_span = builder.tree[operand].span;
    let with_space = word.until(operand_span);
    let message = match builder.text(word) {
        "new" => "Gambol has no `new`: call the type, as in `Potion(count: 2)`",
        "await" => "Gambol has no `await`: calling a task waits for it",
        _ => {
            let edits = match builder.tree[operand].kind {
                ExprKind::Binary { .. } | ExprKind::Is { .. } => {
                    vec![Edit::new(with_space, "!("), Edit::new(operand_span.after(), ")")]
                }
                _ => vec![Edit::new(with_space, "!")],
            };
            builder.report(habit(word, "a condition is negated with `!`, not `not`").with_edits("write `!`", edits));
            return builder.expr(ExprKind::Unary { operator: UnaryOperator::Not, operand }, word.to(operand_span));
        }
    };
    builder.report(habit(word, message).with_fix("remove it", with_space, ""));
    operand
}

/// What was meant by `target++` or `++target`, and the same with `--`.
pub fn step(builder: &mut Builder<'_>, target: ExprId, operator: BinaryOperator, operator_span: Span) -> ExprKind {
    let (written, ours, target) =
        (builder.text(operator_span), format!("{}= 1", operator.as_str()), builder.tree[target].span);
    let diagnostic = habit(operator_span, format!("Gambol has no `{written}`: write `{ours}`"));
    let before = builder.source[..target.to(operator_span).start as usize].trim_end_matches([' ', '\t']);
    let after = builder.source[target.to(operator_span).end as usize..].trim_start_matches([' ', '\t']);
    let stands_alone =
        before.ends_with(['\n', '{', ';']) && (after.starts_with(['\n', '}', ';']) || after.starts_with("//"));
    builder.report(if stands_alone {
        let meant = format!("{} {ours}", builder.text(target));
        diagnostic.with_fix(format!("write `{meant}`"), target.to(operator_span), meant)
    } else {
        diagnostic.with_help("an assignment has no value, so make it a statement of its own")
    });
    ExprKind::Error
}

/// What was meant by `condition ? then : otherwise`.
pub fn conditional(
    builder: &mut Builder<'_>,
    condition: ExprId,
    question: Span,
    then: ExprId,
    otherwise: Option<ExprId>,
) -> ExprKind {
    let Some(otherwise) = otherwise else {
        let diagnostic = Diagnostic::new(Code::UnexpectedToken, question, "`?` alone is not an operator");
        builder.lose_way(
            diagnostic
                .with_help("an optional is opened with `?.`, `??` or `!`, and a choice is `if c { a } else { b }`"),
        );
        return ExprKind::Error;
    };
    let [first, second, third] = [condition, then, otherwise].map(|part| builder.tree[part].span);
    let edits = [
        Edit::new(first.before(), "if "),
        Edit::new(first.after().until(second), " { "),
        Edit::new(second.after().until(third), " } else { "),
        Edit::new(third.after(), " }"),
    ];
    let message = "Gambol has no `c ? a : b`: write `if c { a } else { b }`";
    builder.report(habit(question, message).with_edits("use `if`, which has a value", edits));
    let (then, last) =
        (builder.block_of(StatementKind::Expr(then), second), builder.block_of(StatementKind::Expr(otherwise), third));
    ExprKind::If { condition, then, otherwise: Some(builder.expr(ExprKind::Block(last), third)) }
}

pub fn is_else_if(word: Ahead<'_>) -> bool {
    matches!(word.text(), "elif" | "elseif" | "elsif") && word.next().continuing().starts_expression()
}

/// The word for which [`is_else_if`] holds.
pub fn else_if<'a>() -> Rule<'a, Span> {
    keyword().build(|builder, word, _| {
        builder.report(replace(word, "else if", format!("Gambol writes `else if`, not `{}`", builder.text(word))));
        word
    })
}
