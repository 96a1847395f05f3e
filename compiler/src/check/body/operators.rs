//! Operators: arithmetic and `??`, and the way to the others.

use super::{Checker, Expect, Operand};
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BinaryOp, Comparison, Conversion, Definition, ExprId, ExprKind, NEGATE, Type, TypeKind, UnaryOp, VectorKind,
};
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

    pub(super) fn unfit_operands(
        &self,
        operator: BinaryOperator,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Diagnostic {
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
