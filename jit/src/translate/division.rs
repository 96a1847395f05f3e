//! Integer division, which the processor is spared wherever the divisor is a constant.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_vm::abi::{Reciprocal, Trap};

use super::Translator;
use super::knowledge::Fact;

/// Which result of a division is wanted.
#[derive(Clone, Copy)]
pub(super) enum Division {
    Quotient,
    Remainder,
}

impl Translator<'_> {
    pub(super) fn divide(&mut self, division: Division, dividend: Value, divisor: Value) -> Value {
        let is_unsigned = self.is_not_negative(dividend);
        let Some(constant @ 2..) = self.emit.constant(divisor) else {
            return self.divide_by_any(division, dividend, divisor);
        };
        let result = match (division, is_unsigned && constant.count_ones() == 1) {
            (Division::Quotient, true) => self.emit.ins().ushr_imm_u(dividend, i64::from(constant.ilog2())),
            (Division::Remainder, true) => self.emit.ins().band_imm_u(dividend, constant - 1),
            (Division::Quotient, false) => self.quotient(dividend, constant, is_unsigned),
            (Division::Remainder, false) => {
                let quotient = self.quotient(dividend, constant, is_unsigned);
                let multiple = self.emit.scaled(quotient, constant);
                self.emit.ins().isub(dividend, multiple)
            }
        };
        if is_unsigned {
            self.known.learn(Fact::NotNegative(result));
        }
        result
    }

    /// As [`Reciprocal::divide`] has it.
    fn quotient(&mut self, dividend: Value, divisor: i64, is_unsigned: bool) -> Value {
        let emit = &mut self.emit;
        if divisor.count_ones() == 1 {
            let sign = emit.ins().sshr_imm_u(dividend, 63);
            let bias = emit.ins().ushr_imm_u(sign, i64::from(64 - divisor.ilog2()));
            let biased = emit.ins().iadd(dividend, bias);
            return emit.ins().sshr_imm_u(biased, i64::from(divisor.ilog2()));
        }
        let Reciprocal { multiplier, shift } = Reciprocal::of(divisor);
        let multiplier = emit.word(multiplier as u64);
        if is_unsigned {
            let high = emit.ins().umulhi(dividend, multiplier);
            return emit.ins().ushr_imm_u(high, i64::from(shift));
        }
        let high = emit.ins().smulhi(dividend, multiplier);
        let high = emit.ins().iadd(high, dividend);
        let rounded_down = emit.ins().sshr_imm_u(high, i64::from(shift));
        let sign = emit.ins().sshr_imm_u(dividend, 63);
        emit.ins().isub(rounded_down, sign)
    }

    /// The processor would trap on a divisor of 0 or -1, so neither reaches it.
    fn divide_by_any(&mut self, division: Division, dividend: Value, divisor: Value) -> Value {
        let successor = self.emit.ins().iadd_imm_u(divisor, 1);
        let is_ordinary = self.emit.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, successor, 1);
        let is_unsigned = self.is_not_negative(dividend) && self.is_not_negative(divisor);
        self.usually(
            is_ordinary,
            |this| match division {
                Division::Quotient if is_unsigned => this.emit.ins().udiv(dividend, divisor),
                Division::Remainder if is_unsigned => this.emit.ins().urem(dividend, divisor),
                Division::Quotient => this.emit.ins().sdiv(dividend, divisor),
                Division::Remainder => this.emit.ins().srem(dividend, divisor),
            },
            |this| {
                this.require(divisor, Trap::DivideByZero);
                match division {
                    Division::Quotient => this.emit.ins().ineg(dividend),
                    Division::Remainder => this.emit.word(0),
                }
            },
        )
    }
}
