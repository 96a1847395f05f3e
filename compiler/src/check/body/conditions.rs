//! Tests, and what each outcome of one shows about variables.

use super::flow::Changes;
use super::locals::Origin;
use super::patterns::Bindings;
use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{ExprId, ExprKind, LocalId, PatternKind, Type, UnaryOp};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, BinaryOperator, ExprKind as Syntax, UnaryOperator};

/// A checked `bool`.
pub(super) struct Condition {
    pub value: ExprId,
    pub if_true: Changes,
    pub if_false: Changes,
    /// The variables of its `let`s, which exist where it holds.
    pub bound: Vec<LocalId>,
}

impl Condition {
    fn plain(value: ExprId) -> Self {
        Self { value, if_true: Changes::new(), if_false: Changes::new(), bound: Vec::new() }
    }
}

impl Checker<'_> {
    /// Whether an operator expression can narrow a variable.
    pub(super) fn is_test(&self, expr: ast::ExprId) -> bool {
        match self.ast[expr].kind {
            Syntax::Unary { operator: UnaryOperator::Not, .. } => true,
            Syntax::Binary { operator: BinaryOperator::And | BinaryOperator::Or, .. } => true,
            _ => self.compared_with_none(expr).is_some(),
        }
    }

    /// For `x == none` and `x != none`: `x`, and whether the test is for a value that is present.
    fn compared_with_none(&self, expr: ast::ExprId) -> Option<(ast::ExprId, bool)> {
        let Syntax::Binary {
            operator: operator @ (BinaryOperator::Equal | BinaryOperator::NotEqual), left, right, ..
        } = self.ast[expr].kind
        else {
            return None;
        };
        let is_none = |side| matches!(self.ast[self.ast.unparenthesised(side)].kind, Syntax::None);
        let subject = if is_none(right) { left } else { Some(right).filter(|_| is_none(left))? };
        Some((subject, operator == BinaryOperator::NotEqual))
    }

    /// Checks the condition of an `if`, a `while` or an arm. Its variables are out of scope again afterwards.
    pub(super) fn guard(&mut self, expr: ast::ExprId) -> Condition {
        self.scoped(|checker| checker.condition(expr, true))
    }

    /// Runs `check` where `condition` is known to hold. What that shows is left for the caller to take back.
    pub(super) fn assuming<T>(&mut self, condition: &Condition, check: impl FnOnce(&mut Self) -> T) -> T {
        self.flow.apply(&condition.if_true);
        self.scoped(|checker| {
            condition.bound.iter().for_each(|&local| checker.reveal(local));
            check(checker)
        })
    }

    pub(super) fn condition(&mut self, expr: ast::ExprId, allows_let: bool) -> Condition {
        let span = self.ast[expr].span;
        with_room(|| match self.ast[expr].kind {
            Syntax::Parenthesised(inner) => self.condition(inner, false),
            Syntax::Unary { operator: UnaryOperator::Not, operand } => {
                let Condition { value, if_true, if_false, .. } = self.condition(operand, false);
                let value = self.add(ExprKind::Unary(UnaryOp::Not, value), Type::BOOL, span);
                Condition { value, if_true: if_false, if_false: if_true, bound: Vec::new() }
            }
            Syntax::Binary { operator: operator @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                self.buried(|checker| checker.short_circuit(operator, expr, allows_let))
            }
            Syntax::Is { value, ty } => self.type_test(value, ty, span),
            Syntax::Let { pattern, ty, value } => self.binding_test(pattern, ty, value, allows_let, span),
            _ if let Some((subject, wants_present)) = self.compared_with_none(expr) => {
                self.presence_test(subject, wants_present, span)
            }
            _ => {
                let value = self.infer_alone(expr, Expect::Exactly(Type::BOOL));
                Condition::plain(self.coerce(value, Type::BOOL))
            }
        })
    }

    /// A chain of `&&`, or of `||`. Each operand is checked knowing that those before it let the chain go on.
    fn short_circuit(&mut self, operator: BinaryOperator, whole: ast::ExprId, allows_let: bool) -> Condition {
        let (is_and, mut first, mut links) = (operator == BinaryOperator::And, whole, Vec::new());
        while let Syntax::Binary { operator: own, left, right, .. } = self.ast[first].kind
            && own == operator
        {
            links.push((right, self.ast[first].span));
            first = left;
        }
        let sides =
            |test: Condition| if is_and { (test.if_true, test.if_false) } else { (test.if_false, test.if_true) };
        let mut first = self.condition(first, allows_let && is_and);
        let (mut value, mut bound) = (first.value, std::mem::take(&mut first.bound));
        let (mark, (goes_on, stops)) = (self.flow.mark(), sides(first));
        self.flow.apply(&goes_on);
        let mut second_leaves = None;
        for (operand, span) in links.into_iter().rev() {
            let mut next = self.condition(operand, allows_let && is_and);
            second_leaves.get_or_insert(self.was_never(next.value));
            value = self.add(
                if is_and { ExprKind::And(value, next.value) } else { ExprKind::Or(value, next.value) },
                Type::BOOL,
                span,
            );
            bound.append(&mut next.bound);
            self.flow.apply(&sides(next).0);
        }
        let after_all = self.flow.leave_conditional(mark);
        if second_leaves == Some(true) {
            self.flow.apply(&stops);
        }
        let test = Condition { bound, ..Condition::plain(value) };
        if is_and { Condition { if_true: after_all, ..test } } else { Condition { if_false: after_all, ..test } }
    }

    fn presence_test(&mut self, subject: ast::ExprId, wants_present: bool, span: Span) -> Condition {
        let subject = self.infer(subject, Expect::Any);
        let Some(subject) = self.optional_operand(subject, "this test") else {
            return Condition::plain(self.invalid(span));
        };
        let ty = self.ty(subject);
        let inner = self.types.inside_optional(ty).unwrap_or(Type::ERROR);
        let present = self.narrowing(subject, inner);
        let kind = if wants_present {
            PatternKind::Some(self.add_pattern(PatternKind::Any, inner, span))
        } else {
            PatternKind::None
        };
        let pattern = self.add_pattern(kind, ty, span);
        let test = Condition::plain(self.add(ExprKind::Matches(subject, pattern), Type::BOOL, span));
        if wants_present { Condition { if_true: present, ..test } } else { Condition { if_false: present, ..test } }
    }

    fn type_test(&mut self, subject: ast::ExprId, written: ast::TypeExprId, span: Span) -> Condition {
        let subject = self.tested_operand(subject, "is", span);
        if let Some(error) = self.variant_test(subject, written) {
            return Condition::plain(self.reject(error));
        }
        let (subject, target) = (self.widened(subject), self.resolve_type(written));
        let anything = self.add_pattern(PatternKind::Any, target, span);
        let pattern = self.instance_pattern(self.ty(subject), anything, span);
        let if_true = self.narrowing(subject, target);
        Condition { if_true, ..Condition::plain(self.add(ExprKind::Matches(subject, pattern), Type::BOOL, span)) }
    }

    /// `subject as Type`.
    pub(super) fn cast(&mut self, subject: ast::ExprId, written: ast::TypeExprId, span: Span) -> ExprId {
        let subject = self.infer(subject, Expect::Any);
        let (subject, target) = (self.widened(subject), self.resolve_type(written));
        let local = self.new_local(None, target, span, Origin::Hidden);
        let binding = self.add_pattern(PatternKind::Bind(local), target, span);
        let pattern = self.instance_pattern(self.ty(subject), binding, span);
        if self.types.has_error(self.body[pattern].ty) {
            return self.invalid(span);
        }
        let (test, found) = (self.add(ExprKind::Matches(subject, pattern), Type::BOOL, span), self.read(local, span));
        let found = self.convert(found, self.types.optional(target));
        self.or_none(test, found)
    }

    fn binding_test(
        &mut self,
        pattern: ast::PatternId,
        ty: Option<ast::TypeExprId>,
        value: ast::ExprId,
        is_allowed: bool,
        span: Span,
    ) -> Condition {
        if !is_allowed {
            let error =
                Diagnostic::new(Code::Misplaced, span, "this `let` would not be sure to have a value where it is used");
            self.report(
                error.with_note("a `let` is a statement, or an operand of the outermost `&&` of an `if` or `while`"),
            );
        }
        let subject = self.infer_alone(value, Expect::Any);
        let subject = self.storable(subject);
        let mut bindings = Bindings::default();
        let pattern = match ty.map(|written| self.resolve_type(written)) {
            Some(target) => {
                let inner = self.pattern(pattern, target, &mut bindings);
                self.instance_pattern(self.ty(subject), inner, span)
            }
            None => self.pattern(pattern, self.ty(subject), &mut bindings),
        };
        bindings.locals.iter().for_each(|&local| self.reveal(local));
        let test = self.add(ExprKind::Matches(subject, pattern), Type::BOOL, span);
        Condition { bound: bindings.locals, ..Condition::plain(test) }
    }
}
