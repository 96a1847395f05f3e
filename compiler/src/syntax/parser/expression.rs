//! Operators, and the table of their precedence.

use chumsky::input::MapExtra;
use chumsky::pratt::{infix, left, postfix, prefix};
use chumsky::prelude::*;

use super::builder::Builder;
use super::combinator::*;
use super::lookahead::Ahead;
use super::operand::{operand, starts_minimum};
use super::sequence::{entries, trailing_entries};
use super::{Grammar, habits};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::token::{AMPERSANDS, Kind, LESS, MINUS, Token};

/// How tightly operators bind, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Conditional,
    Or,
    And,
    Comparison,
    Coalesce,
    Range,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    TypeTest,
    Unary,
    Postfix,
}

impl Level {
    fn of(operator: BinaryOperator) -> Self {
        use BinaryOperator::*;
        match operator {
            Or => Self::Or,
            And => Self::And,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | In => Self::Comparison,
            Coalesce => Self::Coalesce,
            Range | RangeInclusive => Self::Range,
            BitOr => Self::BitOr,
            BitXor => Self::BitXor,
            BitAnd => Self::BitAnd,
            ShiftLeft | ShiftRight => Self::Shift,
            Add | Subtract => Self::Sum,
            Multiply | Divide | Remainder => Self::Product,
        }
    }
}

/// What an operator in front of an operand does with it.
enum Prefix {
    Unary(UnaryOperator),
    Background,
    Let(PatternId, Option<TypeExprId>),
    /// `not`, `new` or `await`.
    Foreign(Span),
}

/// What an operator after an operand does with it.
enum Suffix {
    Call(Arguments),
    Index(ExprId),
    Member {
        name: Option<Name>,
        optional: bool,
    },
    TupleField {
        index: u32,
        index_span: Span,
        optional: bool,
    },
    Generic(Vec<TypeExprId>),
    Unwrap,
    Is(TypeExprId),
    As(TypeExprId),
    /// `? then : otherwise`, from the question mark.
    Conditional(Span, ExprId, Option<ExprId>),
    Step(BinaryOperator, Span),
}

/// An expression. It never fails.
pub fn expression<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprId> {
    let before = |level: Level, operator: Rule<'a, Prefix>| {
        prefix(level as u16, operator, |operator, operand, extra| {
            apply(extra, |builder, span| with_prefix(builder, operator, operand, span))
        })
    };
    let after = |level: Level, operator: Rule<'a, Suffix>| {
        postfix(level as u16, operator, |operand, operator, extra| {
            apply(extra, |builder, span| with_suffix(builder, operand, operator, span))
        })
    };
    let between = |level: Level| {
        let operator =
            token_where(move |ahead| binary_operator(ahead).filter(|&operator| Level::of(operator) == level));
        infix(left(level as u16), operator, |left, operator, right, extra| {
            apply(extra, |builder, span| binary(builder, left, operator, right, span))
        })
    };
    use Level::*;
    let infix_levels = [Product, Sum, Shift, BitAnd, BitXor, BitOr, Range, Coalesce, Comparison, And, Or];
    let table = (
        after(Postfix, postfix_operator(grammar)),
        before(Unary, unary_operator()),
        after(TypeTest, type_test(grammar)),
        Vec::from(infix_levels.map(between)),
        before(Comparison, condition_prefix(grammar)),
        after(Conditional, conditional(grammar)),
    );
    nested(operand(grammar).pratt(table).boxed(), |builder, span| builder.expr(ExprKind::Error, span))
}

fn apply<'a>(
    extra: &mut MapExtra<'a, '_, &'a [Token], Extra<'a>>,
    make: impl FnOnce(&mut Builder<'a>, Span) -> ExprId,
) -> ExprId {
    let (tokens, builder) = (extra.span().into_range(), extra.state());
    make(builder, builder.span_of(tokens))
}

fn binary_operator(ahead: Ahead<'_>) -> Option<BinaryOperator> {
    match ahead.continuing() {
        Kind::Operator(operator) => Some(operator),
        Kind::In => Some(BinaryOperator::In),
        Kind::And => Some(BinaryOperator::And),
        Kind::Name if ahead.is("or") => Some(BinaryOperator::Or),
        _ => None,
    }
}

fn binary(
    builder: &mut Builder<'_>,
    left: ExprId,
    operator: (BinaryOperator, Span),
    right: ExprId,
    span: Span,
) -> ExprId {
    let (operator, operator_span) = operator;
    let level = Level::of(operator);
    if matches!(level, Level::And | Level::Or) && matches!(builder.text(operator_span), "and" | "or") {
        builder.report(habits::worded_operator(operator, operator_span));
    }
    if let ExprKind::Binary { operator: first, operator_span: first_span, .. } = builder.tree[left].kind
        && Level::of(first) == level
        && matches!(level, Level::Comparison | Level::Range)
    {
        let (what, help) = match level {
            Level::Range => ("ranges", "for a range in steps, write `(0..n).step(2)`"),
            _ => ("comparisons", "join two comparisons with `&&`, as in `0 < x && x < 9`, or add parentheses"),
        };
        let diagnostic = Diagnostic::new(Code::ChainedOperator, operator_span, format!("{what} cannot be chained"));
        builder.lose_way(diagnostic.with_related(first_span, "the first is here").with_help(help));
        return builder.expr(ExprKind::Error, span);
    }
    builder.expr(ExprKind::Binary { operator, operator_span, left, right }, span)
}

fn unary_operator<'a>() -> Rule<'a, Prefix> {
    let operator = token_where(|ahead| match ahead.kind() {
        MINUS if !starts_minimum(ahead) => Some(Prefix::Unary(UnaryOperator::Negate)),
        Kind::Bang => Some(Prefix::Unary(UnaryOperator::Not)),
        Kind::Tilde => Some(Prefix::Unary(UnaryOperator::BitNot)),
        Kind::Bg if ahead.next().continuing().starts_expression() => Some(Prefix::Background),
        Kind::Name if habits::is_prefix_word(ahead) && !ahead.is("not") => Some(Prefix::Foreign(ahead.span())),
        _ => None,
    });
    operator.map(|(prefix, _)| prefix).boxed()
}

/// The prefixes that take everything up to the next `&&`.
fn condition_prefix<'a>(grammar: &Grammar<'a>) -> Rule<'a, Prefix> {
    let binding = keyword()
        .ignore_then(grammar.binding.clone())
        .then_ignore(token(Kind::Assign).ignored().or(missing("`=` and the value to bind")))
        .build(|_, (pattern, ty), _| Prefix::Let(pattern, ty));
    let not = keyword().build(|_, word, _| Prefix::Foreign(word));
    let none = nothing();
    switch! { |ahead| match ahead.kind();
        // Any other `let` at the start of a line is a statement, after one that was left unfinished.
        Kind::Let if !ahead.token().breaks || matches!(ahead.previous().kind(), AMPERSANDS | Kind::If | Kind::While) => binding,
        Kind::Name if ahead.is("not") && habits::is_prefix_word(ahead) => not,
        _ => none,
    }
}

fn with_prefix(builder: &mut Builder<'_>, prefix: Prefix, operand: ExprId, span: Span) -> ExprId {
    let kind = match prefix {
        Prefix::Unary(operator) => ExprKind::Unary { operator, operand },
        Prefix::Background => ExprKind::Background(operand),
        Prefix::Let(pattern, ty) => ExprKind::Let { pattern, ty, value: operand },
        Prefix::Foreign(word) => return habits::prefix_word(builder, word, operand),
    };
    builder.expr(kind, span)
}

fn postfix_operator<'a>(grammar: &Grammar<'a>) -> Rule<'a, Suffix> {
    let call = grammar.arguments.clone().map(Suffix::Call).boxed();
    let index = index(grammar).map(Suffix::Index).boxed();
    let generic = entries(LESS, grammar.ty.clone()).map(Suffix::Generic).boxed();
    let unwrap = keyword().map(|_| Suffix::Unwrap).boxed();
    let step = step().map(|(operator, span)| Suffix::Step(operator, span)).boxed();
    let (member, none) = (member(), nothing());
    switch! { |ahead| match ahead.continuing();
        Kind::OpenParen => call,
        Kind::OpenBracket => index,
        Kind::Dot | Kind::QuestionDot => member,
        Kind::Bang => unwrap,
        Kind::Step(_) => step,
        LESS if opens_type_arguments(ahead) => generic,
        _ => none,
    }
}

/// `++` or `--`.
fn step<'a>() -> impl Syntax<'a, (BinaryOperator, Span)> {
    token_where(|ahead| if let Kind::Step(operator) = ahead.kind() { Some(operator) } else { None })
}

fn opens_type_arguments(less: Ahead<'_>) -> bool {
    let follows_name = less.previous().kind() == Kind::Name || less.previous().previous().kind() == Kind::Dot;
    follows_name
        && less.token().closer.is_some()
        && matches!(less.after_group().continuing(), Kind::OpenParen | Kind::Dot)
}

/// `[index]`
pub fn index<'a>(grammar: &Grammar<'a>) -> Rule<'a, ExprId> {
    entries(Kind::OpenBracket, grammar.expression.clone()).build(|builder, indices, span| match indices[..] {
        [index] => index,
        _ => {
            let diagnostic = Diagnostic::new(Code::UnexpectedToken, span, "expected exactly one index in the brackets");
            builder.report(diagnostic.with_help("a list of lists takes one index after the other: `grid[y][x]`"));
            builder.expr(ExprKind::Error, span)
        }
    })
}

fn member<'a>() -> Rule<'a, Suffix> {
    rule(|stream| {
        let dot = stream.ahead();
        let (found, optional) = (dot.next(), dot.kind() == Kind::QuestionDot);
        stream.skip();
        if found.continuing().is_word() {
            return Ok(Suffix::Member { name: Some(stream.parse(word())?), optional });
        }
        if let (Kind::Number, Ok(index)) = (found.continuing(), found.text().parse()) {
            return Ok(Suffix::TupleField { index, index_span: stream.advance(), optional });
        }
        if dot.previous().kind() == Kind::Number && dot.previous().previous().kind() != Kind::Dot {
            let diagnostic =
                Diagnostic::new(Code::InvalidNumber, dot.span(), "a float needs a digit on both sides of the point");
            stream.state().report(diagnostic.with_fix("add a zero", dot.span().after(), "0"));
        } else {
            stream.state().expected(&format!("a name after the `{}`", dot.kind().text()), found);
        }
        Ok(Suffix::Member { name: None, optional })
    })
}

fn type_test<'a>(grammar: &Grammar<'a>) -> Rule<'a, Suffix> {
    let is = mark(Kind::Is).ignore_then(grammar.ty.clone()).map(Suffix::Is);
    is.or(mark(Kind::As).ignore_then(grammar.ty.clone()).map(Suffix::As)).boxed()
}

fn conditional<'a>(grammar: &Grammar<'a>) -> Rule<'a, Suffix> {
    let question = token_where(|ahead| {
        (ahead.continuing() == Kind::Question && ahead.next().continuing().starts_expression()).then_some(())
    });
    question
        .then(grammar.expression.clone())
        .then(token(Kind::Colon).ignore_then(grammar.expression.clone()).or_not())
        .map(|((((), question), then), otherwise)| Suffix::Conditional(question, then, otherwise))
        .boxed()
}

fn with_suffix(builder: &mut Builder<'_>, receiver: ExprId, suffix: Suffix, span: Span) -> ExprId {
    let kind = match suffix {
        Suffix::Call(arguments) => ExprKind::Call { callee: receiver, arguments },
        Suffix::Index(index) => ExprKind::Index { receiver, index },
        Suffix::Member { name, optional } => ExprKind::Member { receiver, name, optional },
        Suffix::TupleField { index, index_span, optional } => {
            ExprKind::TupleField { receiver, index, index_span, optional }
        }
        Suffix::Generic(arguments) => ExprKind::Generic { base: receiver, arguments },
        Suffix::Unwrap => ExprKind::Unwrap(receiver),
        Suffix::Is(ty) => ExprKind::Is { value: receiver, ty },
        Suffix::As(ty) => ExprKind::As { value: receiver, ty },
        Suffix::Conditional(question, then, otherwise) => {
            habits::conditional(builder, receiver, question, then, otherwise)
        }
        Suffix::Step(operator, operator_span) => habits::step(builder, receiver, operator, operator_span),
    };
    builder.expr(kind, span)
}

/// An expression or an assignment.
pub fn action<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, ExprId> {
    let operator = token_where(|ahead| match ahead.continuing() {
        Kind::Assign => Some(None),
        Kind::Compound(operator) => Some(Some(operator)),
        _ => None,
    });
    let plain =
        expression.clone().then(operator.then(expression.clone()).or_not()).build(|builder, (target, rest), span| {
            let Some(((operator, operator_span), value)) = rest else { return target };
            builder.expr(ExprKind::Assign { operator, operator_span, target, value }, span)
        });
    let stepped = step().then(expression.clone()).build(|builder, ((operator, operator_span), target), span| {
        let kind = habits::step(builder, target, operator, operator_span);
        builder.expr(kind, span)
    });
    switch! { |ahead| match ahead.kind();
        Kind::Step(_) => stepped,
        _ => plain,
    }
}

/// The arguments of a call, or none if no `(` follows on the line.
pub fn arguments<'a>(expression: &Rule<'a, ExprId>) -> Rule<'a, Arguments> {
    let label = name("the name of a parameter").then(keyword()).build(|builder, (name, separator), _| {
        if builder.text(separator) == "=" {
            let place = name.span.after().to(separator);
            let diagnostic = Diagnostic::new(Code::ForeignSyntax, separator, "a named argument takes `:`, not `=`");
            builder.report(diagnostic.with_note("to compare two values, write `==`").with_fix("write `:`", place, ":"));
        }
        name
    });
    let named = label.then(expression.clone()).map(|(name, value)| Argument { name: Some(name), value }).boxed();
    let positional = expression.clone().map(|value| Argument { name: None, value }).boxed();
    let argument = switch! { |ahead| match ahead.next().kind();
        Kind::Colon | Kind::Assign if ahead.kind().is_word() => named,
        _ => positional,
    };
    trailing_entries(Kind::OpenParen, argument)
        .build(|_, list, span| Arguments { list: list.unwrap_or_default(), span })
}
