//! `if` and `match`.

use super::conditions::Condition;
use super::flow::Changes;
use super::patterns::Bindings;
use super::{Checker, Expect};
use crate::check::exhaustive::{MAX_MISSING, TooComplex, missing_patterns};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Arm, ExprId, ExprKind, Id, PatternKind, Type};
use crate::resolve::listed;
use crate::source::Span;
use crate::syntax::ast;

/// How many missing patterns a message names.
const MISSING_SHOWN: usize = 6;

impl Checker<'_> {
    /// Checks the code of a branch, an arm or a lambda.
    pub(super) fn branch_value(&mut self, expr: ast::ExprId, expect: Expect) -> ExprId {
        if expect == Expect::Discard { self.effect(expr) } else { self.infer_alone(expr, expect) }
    }

    /// Checks one of several branches, and adds what it shows to `outcomes` if code goes on after it. One that ends in
    /// a mistake may have been meant to leave.
    fn branch(&mut self, outcomes: &mut Vec<Changes>, check: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let mark = self.flow.mark();
        let value = check(self);
        let changes = self.flow.rewind(mark);
        outcomes.extend((!matches!(self.ty(value), Type::NEVER | Type::ERROR)).then_some(changes));
        value
    }

    pub(super) fn if_else(
        &mut self,
        condition: ast::ExprId,
        then: ast::BlockId,
        otherwise: Option<ast::ExprId>,
        expect: Expect,
        span: Span,
    ) -> ExprId {
        let condition = self.guard(condition);
        let mut outcomes = Vec::new();
        let Some(otherwise) = otherwise else {
            let needed = if let Expect::Exactly(ty) = expect { Some(ty).filter(|&ty| ty != Type::UNIT) } else { None };
            let expect = needed.map_or(Expect::Discard, Expect::Hint);
            let then = self
                .branch(&mut outcomes, |checker| checker.assuming(&condition, |checker| checker.block(then, expect)));
            outcomes.push(condition.if_false);
            self.flow.merge(outcomes);
            return match needed {
                Some(ty) => self.lacks_else(ty, span),
                None => {
                    let then = self.convert(then, Type::UNIT);
                    self.add(ExprKind::If(condition.value, then, None), Type::UNIT, span)
                }
            };
        };
        let needs_context = |checker: &Self, side| {
            if side == 0 { checker.block_needs_context(then) } else { checker.needs_context(otherwise) }
        };
        let (values, ty) = self.unify(2, expect, needs_context, |checker, side, expect| {
            checker.branch(&mut outcomes, |checker| {
                if side == 0 {
                    return checker.assuming(&condition, |checker| checker.block(then, expect));
                }
                checker.flow.apply(&condition.if_false);
                checker.branch_value(otherwise, expect)
            })
        });
        self.flow.merge(outcomes);
        self.add(ExprKind::If(condition.value, values[0], Some(values[1])), ty, span)
    }

    fn lacks_else(&mut self, needed: Type, span: Span) -> ExprId {
        if self.types.has_error(needed) {
            return self.invalid(span);
        }
        let message =
            format!("`{}` is needed here, but this `if` gives nothing when its condition is false", self.show(needed));
        let keyword = Span { end: span.start + "if".len() as u32, ..span };
        self.reject(
            Diagnostic::new(Code::MissingValue, keyword, message).with_help("add an `else`, or a value after the `if`"),
        )
    }

    pub(super) fn match_arms(
        &mut self,
        subject: ast::ExprId,
        written: &[ast::Arm],
        expect: Expect,
        span: Span,
    ) -> ExprId {
        let subject = self.infer_alone(subject, Expect::Any);
        let asks_for_none = written.iter().any(|arm| matches!(self.ast[arm.pattern].kind, ast::PatternKind::None));
        let subject = if asks_for_none { self.widened(subject) } else { self.storable(subject) };
        let first_pattern = self.body.patterns.next_id();
        let pattern = |arm: &ast::Arm| {
            let mut bindings = Bindings::default();
            (self.pattern(arm.pattern, self.ty(subject), &mut bindings), bindings.locals)
        };
        let patterns: Vec<_> = written.iter().map(pattern).collect();
        let mut new_patterns = (first_pattern.index()..self.body.patterns.len()).map(Id::at);
        let is_sound =
            !self.is_invalid(subject) && new_patterns.all(|id| !self.types.has_error(self.body.patterns[id].ty));
        let (mut guards, mut outcomes) = (vec![None; written.len()], Vec::new());
        let needs_context = |checker: &Self, position: usize| checker.needs_context(written[position].body);
        written.iter().filter_map(|arm| arm.guard).for_each(|guard| self.forget_assigned_within(self.ast[guard].span));
        let (values, ty) = self.unify(written.len(), expect, needs_context, |checker, position, expect| {
            checker.scoped(|checker| {
                patterns[position].1.iter().for_each(|&local| checker.reveal(local));
                let guard = written[position].guard.map(|guard| checker.arm_guard(guard));
                guards[position] = guard.as_ref().map(|guard| guard.value);
                let body = |checker: &mut Self| checker.branch_value(written[position].body, expect);
                checker.branch(&mut outcomes, |checker| match &guard {
                    Some(guard) => checker.assuming(guard, body),
                    None => body(checker),
                })
            })
        });
        self.flow.merge(outcomes);
        let arm = |(((pattern, _), guard), value)| Arm { pattern, guard, value };
        let arms: Vec<_> = patterns.into_iter().zip(guards).zip(values).map(arm).collect();
        if !is_sound || !self.check_coverage(subject, &arms, written, span) {
            return if ty == Type::NEVER { self.invalid(span) } else { self.add(ExprKind::Error, ty, span) };
        }
        self.add(ExprKind::Match(subject, arms), ty, span)
    }

    /// Checks the guard of an arm, which runs only if the pattern fits, and perhaps before an arm that is checked already.
    fn arm_guard(&mut self, guard: ast::ExprId) -> Condition {
        let check = |checker: &mut Self| checker.buried(|checker| checker.guard(guard));
        self.conditionally(|checker| checker.out_of_order(checker.ast[guard].span, check))
    }

    /// Whether some arm fits every value. If not, that is reported.
    fn check_coverage(&self, subject: ExprId, arms: &[Arm], written: &[ast::Arm], span: Span) -> bool {
        let is_catch_all = |arm: &Arm| {
            arm.guard.is_none() && matches!(self.body[arm.pattern].kind, PatternKind::Any | PatternKind::Bind(_))
        };
        self.warn_of_covered_arm(arms);
        if arms.iter().any(is_catch_all) {
            return true;
        }
        let head = span.before().to(self.span(subject));
        let certain = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| arm.pattern);
        let missing = match missing_patterns(self.program, self.typing, &self.body, self.ty(subject), certain) {
            Ok(missing) if missing.is_empty() => return true,
            Ok(missing) => missing,
            Err(TooComplex) => {
                let error = Diagnostic::new(
                    Code::MatchTooComplex,
                    head,
                    "this `match` has too many cases to tell whether it is complete",
                );
                self.report(error.with_help("end it with a `_` arm"));
                return false;
            }
        };
        let rest = if missing.len() > MISSING_SHOWN { ", among others" } else { "" };
        let message = match &missing[..] {
            [only] if only == "_" => {
                format!("this `match` does not cover every `{}`, so it needs a `_` arm", self.show(self.ty(subject)))
            }
            _ => format!("this `match` has no arm for {}{rest}", listed(missing.iter().take(MISSING_SHOWN))),
        };
        let mut error = Diagnostic::new(Code::IncompleteMatch, head, message);
        if arms.iter().any(|arm| arm.guard.is_some()) {
            error = error.with_note("an arm with an `if` covers nothing for certain");
        }
        if missing.len() <= MAX_MISSING {
            let before_brace = Span { start: span.end - 1, end: span.end - 1, ..span };
            let added: String =
                missing.iter().map(|pattern| format!("\n{pattern} => fault(\"not handled\")")).collect();
            error = error.with_fix(
                "add the missing arms",
                written.last().map_or(before_brace, |last| last.span.after()),
                added,
            );
        }
        self.report(error);
        false
    }
}
