//! Operations on numbers and `bool`s, as [`gambol_bytecode::arithmetic`] defines them.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};

use super::Translator;
use super::division::Division;
use crate::runtime;

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        let emit = &mut self.emit;
        match op {
            UnaryOp::Not => emit.ins().bxor_imm_u(a, 1),
            UnaryOp::NegateInt => emit.ins().ineg(a),
            UnaryOp::NotInt => emit.ins().bnot(a),
            UnaryOp::AbsInt => emit.ins().iabs(a),
            UnaryOp::CountOnes => emit.ins().popcnt(a),
            UnaryOp::NegateFloat => emit.ins().fneg(a),
            UnaryOp::AbsFloat => emit.ins().fabs(a),
            UnaryOp::Sqrt => emit.ins().sqrt(a),
            UnaryOp::Floor => emit.ins().floor(a),
            UnaryOp::Ceil => emit.ins().ceil(a),
            UnaryOp::Trunc => emit.ins().trunc(a),
            UnaryOp::RoundToLane => {
                let lane = emit.ins().fdemote(F32, a);
                emit.ins().fpromote(F64, lane)
            }
            UnaryOp::IntToFloat => emit.ins().fcvt_from_sint(F64, a),
            UnaryOp::FloatToInt => emit.ins().fcvt_to_sint_sat(I64, a),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let emit = &mut self.emit;
        match op {
            BinaryOp::AddInt => emit.ins().iadd(a, b),
            BinaryOp::SubInt => emit.ins().isub(a, b),
            BinaryOp::MulInt => match emit.constant(b) {
                Some(factor) => emit.scaled(a, factor),
                None => emit.ins().imul(a, b),
            },
            BinaryOp::DivInt => self.divide(Division::Quotient, a, b),
            BinaryOp::RemInt => self.divide(Division::Remainder, a, b),
            BinaryOp::AndInt | BinaryOp::AndBool => emit.ins().band(a, b),
            BinaryOp::OrInt | BinaryOp::OrBool => emit.ins().bor(a, b),
            BinaryOp::XorInt => emit.ins().bxor(a, b),
            BinaryOp::ShiftLeft => emit.ins().ishl(a, b),
            BinaryOp::ShiftRight => emit.ins().sshr(a, b),
            BinaryOp::ShiftRightUnsigned => emit.ins().ushr(a, b),
            BinaryOp::MinInt => emit.ins().smin(a, b),
            BinaryOp::MaxInt => emit.ins().smax(a, b),
            BinaryOp::EqualInt | BinaryOp::EqualBool => self.compare(IntCC::Equal, a, b),
            BinaryOp::NotEqualInt | BinaryOp::NotEqualBool => self.compare(IntCC::NotEqual, a, b),
            BinaryOp::LessInt => self.compare(IntCC::SignedLessThan, a, b),
            BinaryOp::LessOrEqualInt => self.compare(IntCC::SignedLessThanOrEqual, a, b),

            BinaryOp::AddFloat => emit.ins().fadd(a, b),
            BinaryOp::SubFloat => emit.ins().fsub(a, b),
            BinaryOp::MulFloat => emit.ins().fmul(a, b),
            BinaryOp::DivFloat => emit.ins().fdiv(a, b),
            BinaryOp::RemFloat => emit.call_rust(runtime::float_remainder as *const (), &[a, b], &[F64])[0],
            BinaryOp::MinFloat => emit.ins().fmin(a, b),
            BinaryOp::MaxFloat => emit.ins().fmax(a, b),
            BinaryOp::EqualFloat => self.compare_floats(FloatCC::Equal, a, b),
            BinaryOp::NotEqualFloat => self.compare_floats(FloatCC::NotEqual, a, b),
            BinaryOp::LessFloat => self.compare_floats(FloatCC::LessThan, a, b),
            BinaryOp::LessOrEqualFloat => self.compare_floats(FloatCC::LessThanOrEqual, a, b),
        }
    }

    /// Compares two words, and gives a `bool`.
    pub(super) fn compare(&mut self, condition: IntCC, a: Value, b: Value) -> Value {
        let holds = self.emit.ins().icmp(condition, a, b);
        self.emit.ins().uextend(I64, holds)
    }

    fn compare_floats(&mut self, condition: FloatCC, a: Value, b: Value) -> Value {
        let holds = self.emit.ins().fcmp(condition, a, b);
        self.emit.ins().uextend(I64, holds)
    }
}
