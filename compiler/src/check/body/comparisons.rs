//! Comparisons, and `in`.

use super::{Checker, Expect, Operand};
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bound, Comparison, ExprId, ExprKind, Type, TypeKind, Value};
use crate::resolve::{Demand, DemandSource};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOperator};

impl Checker<'_> {
    pub(super) fn joined(&self, left: ExprId, right: ExprId) -> Option<Type> {
        self.typing.join(self.ty(left), self.ty(right), self.is_literal(left) || self.is_literal(right))
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        operator: BinaryOperator,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        if self.is_invalid(left) || self.is_invalid(right) {
            return self.invalid(span);
        }
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let ((left_depth, left_core), (right_depth, right_core)) =
            (self.typing.peel(self.ty(left)), self.typing.peel(self.ty(right)));
        let are_objects = self.typing.is_reference(left_core) && self.typing.is_reference(right_core);
        let (left_type, right_type) = match self.joined(left, right) {
            Some(Type::NEVER) => (Type::INT, Type::INT),
            Some(common) if is_equality || left_depth + right_depth == 0 => (common, common),
            None if is_equality && are_objects && self.typing.may_overlap(left_core, right_core) => {
                let wrap = |core| (0..left_depth.max(right_depth)).fold(core, |inner, _| self.types.optional(inner));
                (wrap(left_core), wrap(right_core))
            }
            _ => return self.reject(self.unfit_operands(operator, left, right, span)),
        };
        if is_equality {
            self.warn_of_lane_comparison(left, right, span);
        }
        self.demand(left_type, if is_equality { Bound::Eq } else { Bound::Ord }, span);
        let (left, right) = (self.coerce(left, left_type), self.coerce(right, right_type));
        self.add(ExprKind::Compare(comparison, left, right), Type::BOOL, span)
    }

    /// Has it checked, once the types of all fields are known, that `ty` satisfies `bound`.
    pub(super) fn demand(&self, ty: Type, bound: Bound, span: Span) {
        if !matches!(ty, Type::INT | Type::FLOAT | Type::STRING) {
            let demand = Demand { ty, source: DemandSource::Operator(bound), within: self.scope.within, span };
            self.resolution.findings.borrow_mut().demands.push(demand);
        }
    }

    fn warn_of_lane_comparison(&self, left: ExprId, right: ExprId, span: Span) {
        let is_lane = |value: ExprId| match self.body[value].kind {
            ExprKind::Part(whole, _) => {
                self.ty(value) == Type::FLOAT && matches!(self.types.kind(self.ty(whole)), TypeKind::Vector(_))
            }
            _ => false,
        };
        let other = match (is_lane(left), is_lane(right)) {
            (true, false) => right,
            (false, true) => left,
            _ => return,
        };
        let number = match self.analysis.evaluate(&self.body, other) {
            Ok(Value::Int(whole)) => Some(Value::Float(constant::int_to_float(whole))),
            outcome => outcome.ok(),
        };
        if number.is_none_or(|number| constant::to_lane(&number) != number) {
            let message = "a lane holds only 32 bits, so it may differ from the `float` that was stored in it";
            let help = "compare whole vectors, or test that the difference is small";
            self.report(Diagnostic::new(Code::LaneComparison, span, message).with_help(help));
        }
    }

    /// `item in collection`.
    pub(super) fn membership(&mut self, item: ast::ExprId, collection: ast::ExprId, span: Span) -> ExprId {
        let early = (!self.needs_context(item)).then(|| self.tested_operand(item, "in", span));
        let hint = early.map(|item| self.types.intern(TypeKind::List(self.ty(item))));
        let collection = self.infer(collection, hint.map_or(Expect::Any, Expect::Hint));
        let ty = self.ty(collection);
        let member_type = match self.types.kind(ty) {
            _ if self.is_invalid(collection) => Type::ERROR,
            TypeKind::List(member) | TypeKind::Set(member) | TypeKind::Map(member, _) => member,
            TypeKind::String => ty,
            _ if self.is_range(ty) => Type::INT,
            TypeKind::Optional(_) => {
                self.report(self.unchecked_optional(collection));
                Type::ERROR
            }
            _ => {
                let message =
                    format!("`in` looks in a list, set, map, range or string, but this is `{}`", self.show(ty));
                let error = Diagnostic::new(Code::InvalidOperands, self.span(collection), message);
                self.report(self.with_method_instead(error, ty, &["contains"]));
                Type::ERROR
            }
        };
        let item = early.unwrap_or_else(|| self.infer(item, Expect::Exactly(member_type)));
        if member_type == Type::ERROR {
            return self.invalid(span);
        }
        // The item is written first, so it is evaluated before the receiver of `contains`.
        let item = self.coerce(item, member_type);
        let (held, binding) = self.hold(item);
        let item = self.read(held, self.span(item));
        let test = self.call_method(collection, "contains", &[Operand::Checked(item)], span);
        self.after(vec![binding], test, span)
    }
}
