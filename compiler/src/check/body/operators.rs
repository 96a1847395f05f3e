//! Operators: arithmetic, comparison, `in` and `??`.

use super::{Checker, Expect, Operand};
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BinaryOp, Bound, Comparison, Conversion, Definition, ExprId, ExprKind, NEGATE, Type, TypeKind, UnaryOp, Value,
    VectorKind,
};
use crate::resolve::{Demand, DemandSource};
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOperator, UnaryOperator};

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: ast::ExprId, span: Span) -> ExprId {
        if operator == UnaryOperator::Negate {
            self.warn_of_decrement(operand, span);
        }
        let value = self.infer(operand, Expect::Any);
        let ty = self.ty(value);
        let is_vector = matches!(self.types.kind(ty), TypeKind::Vector(kind) if kind != VectorKind::Quat);
        let op = match operator {
            _ if self.is_invalid(value) || ty == Type::NEVER => return value,
            UnaryOperator::Negate if self.typing.is_number(ty) || is_vector => UnaryOp::Negate,
            UnaryOperator::Negate if self.method_named(ty, NEGATE).is_some() => {
                return self.call_operator(value, NEGATE, &[], span);
            }
            UnaryOperator::BitNot if ty == Type::INT => UnaryOp::Complement,
            _ if self.types.inside_optional(ty).is_some() => return self.reject(self.unchecked_optional(value)),
            _ => {
                let message = format!("`{}` does not work on `{}`", operator.as_str(), self.show(ty));
                return self.fail(Code::InvalidOperands, span, message);
            }
        };
        match &self.body[value].kind {
            ExprKind::Constant(known) if let Some(folded) = constant::unary(op, known) => {
                self.constant(folded, ty, span)
            }
            _ => self.add(ExprKind::Unary(op, value), ty, span),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: ast::ExprId,
        right: ast::ExprId,
        expect: Expect,
        span: Span,
    ) -> ExprId {
        let comparison = match operator {
            BinaryOperator::Range => return self.range(left, right, false, span),
            BinaryOperator::RangeInclusive => return self.range(left, right, true, span),
            BinaryOperator::Coalesce => return self.coalesce(left, right, expect, span),
            BinaryOperator::In => return self.out_of_order(span, |checker| checker.membership(left, right, span)),
            BinaryOperator::Equal => Comparison::Equal,
            BinaryOperator::NotEqual => Comparison::NotEqual,
            BinaryOperator::Less => Comparison::Less,
            BinaryOperator::LessEqual => Comparison::LessOrEqual,
            BinaryOperator::Greater => Comparison::Greater,
            BinaryOperator::GreaterEqual => Comparison::GreaterOrEqual,
            _ if self.needs_context(left) => {
                let (left, right) = self.operand_pair(left, right, expect.softened());
                return self.arithmetic(operator, left, Operand::Checked(right), span);
            }
            _ => {
                // Only a list takes its type from the result: a number that did would change what `/` means.
                let is_list = expect.ty().is_some_and(|ty| matches!(self.types.kind(ty), TypeKind::List(_)));
                let left = self.infer(left, if is_list { expect.softened() } else { Expect::Any });
                return self.arithmetic(operator, left, Operand::Written(right), span);
            }
        };
        let (left, right) = self.operand_pair(left, right, Expect::Any);
        self.compare(comparison, operator, left, right, span)
    }

    /// Checks two operands that are likely to have one type, first the one that can tell it to the other.
    fn operand_pair(&mut self, left: ast::ExprId, right: ast::ExprId, expect: Expect) -> (ExprId, ExprId) {
        if self.needs_context(left) && !self.needs_context(right) {
            return self.out_of_order(self.ast[left].span, |checker| {
                let right = checker.infer(right, expect);
                (checker.infer(left, checker.like(right)), right)
            });
        }
        let left = self.infer(left, expect);
        (left, self.infer(right, self.like(left)))
    }

    fn like(&self, value: ExprId) -> Expect {
        match self.ty(value) {
            Type::ERROR => Expect::Exactly(Type::ERROR),
            Type::NEVER => Expect::Any,
            ty => Expect::Hint(ty),
        }
    }

    fn call_operator(&mut self, receiver: ExprId, name: &str, operands: &[Operand], span: Span) -> ExprId {
        if let Some((method, _)) = self.method_named(self.ty(receiver), name)
            && !self.resolution.is_visible(self.scope.module, Definition::Function(method))
        {
            self.resolution.note_use(self.scope.module, span, Definition::Function(method));
        }
        self.call_method(receiver, name, operands, span)
    }

    /// An operator that has a `+=` form.
    pub(super) fn arithmetic(&mut self, operator: BinaryOperator, left: ExprId, right: Operand, span: Span) -> ExprId {
        let symbol = operator.as_str();
        if self.method_named(self.ty(left), symbol).is_some() {
            if !self.is_literal(left) {
                return self.call_operator(left, symbol, &[right], span);
            }
            let right = self.infer_operand(right, self.like(left));
            let left = self.coerce(left, self.joined(left, right).unwrap_or(self.ty(left)));
            return self.call_operator(left, symbol, &[Operand::Checked(right)], span);
        }
        let right = self.infer_operand(right, if self.is_invalid(left) { self.like(left) } else { Expect::Any });
        if self.is_invalid(left) || self.is_invalid(right) {
            return self.invalid(span);
        }
        let (op, quat) = (arithmetic_op(operator), TypeKind::Vector(VectorKind::Quat));
        if op == BinaryOp::Multiply && self.types.kind(self.ty(left)) == quat {
            match self.types.kind(self.ty(right)) {
                TypeKind::Vector(VectorKind::Quat) => {
                    return self.call_method(left, "times", &[Operand::Checked(right)], span);
                }
                TypeKind::Vector(VectorKind::Vec3) => {
                    return self.call_method(left, "rotate", &[Operand::Checked(right)], span);
                }
                _ => {}
            }
        }
        let Some(ty) = self.arithmetic_type(op, self.ty(left), self.ty(right)) else {
            return self.reject(self.unfit_operands(operator, left, right, span));
        };
        let (left, right) = (self.arithmetic_operand(left, ty), self.arithmetic_operand(right, ty));
        self.add(ExprKind::Binary(op, left, right), ty, span)
    }

    /// The type in which `op` works on operands of these types.
    fn arithmetic_type(&self, op: BinaryOp, left: Type, right: Type) -> Option<Type> {
        use BinaryOp::{Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, Subtract};
        let spreads = |vector: Type, number: Type| match self.types.kind(vector) {
            TypeKind::Vector(kind) => self.typing.converts(number, kind.lane_type()).then_some(vector),
            _ => None,
        };
        let ty =
            spreads(left, right).or_else(|| spreads(right, left)).or_else(|| self.typing.join(left, right, false))?;
        let is_defined = match self.types.kind(ty) {
            TypeKind::Int => true,
            TypeKind::Bool => matches!(op, BitAnd | BitOr | BitXor),
            TypeKind::String => op == Add,
            TypeKind::Vector(kind) => kind != VectorKind::Quat && matches!(op, Add | Subtract | Multiply | Divide),
            _ => self.typing.is_number(ty) && matches!(op, Add | Subtract | Multiply | Divide | Remainder),
        };
        is_defined.then_some(ty)
    }

    fn arithmetic_operand(&mut self, value: ExprId, ty: Type) -> ExprId {
        match self.types.kind(ty) {
            TypeKind::Vector(kind) if self.typing.is_number(self.ty(value)) => {
                let lane = self.convert(value, kind.lane_type());
                self.add(ExprKind::Convert(Conversion::Splat, lane), ty, self.span(value))
            }
            _ => self.convert(value, ty),
        }
    }

    fn unfit_operands(&self, operator: BinaryOperator, left: ExprId, right: ExprId, span: Span) -> Diagnostic {
        let is_optional = |&value: &ExprId| self.types.inside_optional(self.ty(value)).is_some();
        let is_equality = matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual);
        if let Some(optional) = [left, right].into_iter().find(is_optional).filter(|_| !is_equality) {
            return self.unchecked_optional(optional);
        }
        let (symbol, left, right) = (operator.as_str(), self.ty(left), self.ty(right));
        let message = format!("`{symbol}` does not work on `{}` and `{}`", self.show(left), self.show(right));
        let error = Diagnostic::new(Code::InvalidOperands, span, message);
        let is_vector = |ty| matches!(self.types.kind(ty), TypeKind::Vector(_));
        match operator {
            BinaryOperator::Add if left == Type::STRING || right == Type::STRING => {
                error.with_help("put the value inside the string: `\"score: {score}\"`")
            }
            BinaryOperator::BitXor if left == Type::FLOAT || right == Type::FLOAT => {
                error.with_help("a power is `pow(x, y)`")
            }
            _ if is_vector(left) && is_vector(right) => {
                error.with_help("`to_float()` and `to_int()` convert between vectors")
            }
            _ if self.method_named(right, symbol).is_some() => {
                error.with_note("an operator is a method of the value on its left")
            }
            _ => error,
        }
    }

    fn joined(&self, left: ExprId, right: ExprId) -> Option<Type> {
        self.typing.join(self.ty(left), self.ty(right), self.is_literal(left) || self.is_literal(right))
    }

    fn compare(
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
    fn membership(&mut self, item: ast::ExprId, collection: ast::ExprId, span: Span) -> ExprId {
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
                self.error(Code::InvalidOperands, self.span(collection), message);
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

    /// `optional ?? fallback`.
    fn coalesce(&mut self, optional: ast::ExprId, fallback: ast::ExprId, expect: Expect, span: Span) -> ExprId {
        let optional = self.infer(optional, Expect::Any);
        let Some(optional) = self.optional_operand(optional, "`??`") else {
            self.check_loosely(Operand::Written(fallback));
            return self.invalid(span);
        };
        let (test, present) = self.test_presence(optional);
        let fallback = self.infer(fallback, self.like(present));
        let joined = self.join(self.ty(present), fallback, expect.ty());
        // A literal can be converted part by part, but the value inside the optional cannot.
        let ty = joined.filter(|&ty| self.typing.converts(self.ty(present), ty)).unwrap_or(self.ty(present));
        let (present, fallback) = (self.convert(present, ty), self.coerce(fallback, ty));
        self.add(ExprKind::If(test, present, Some(fallback)), ty, span)
    }
}

fn arithmetic_op(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Subtract => BinaryOp::Subtract,
        BinaryOperator::Multiply => BinaryOp::Multiply,
        BinaryOperator::Divide => BinaryOp::Divide,
        BinaryOperator::Remainder => BinaryOp::Remainder,
        BinaryOperator::BitAnd => BinaryOp::BitAnd,
        BinaryOperator::BitOr => BinaryOp::BitOr,
        BinaryOperator::BitXor => BinaryOp::BitXor,
        BinaryOperator::ShiftLeft => BinaryOp::ShiftLeft,
        BinaryOperator::ShiftRight => BinaryOp::ShiftRight,
        _ => BinaryOp::Add,
    }
}
