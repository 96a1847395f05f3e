//! What comparisons and counting say about integers, which spares checks of indices and the sign in divisions.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{InstructionData, Opcode, Value};

use super::Translator;
use super::knowledge::Fact;

/// How many instructions back the sign of a value is traced.
const MOST_TRACED: u32 = 3;

impl Translator<'_> {
    /// What is learnt where the `bool` `condition` turns out as `holds`.
    pub(super) fn fact_from(&self, condition: Value, holds: bool) -> Option<Fact> {
        let InstructionData::Unary { opcode: Opcode::Uextend, arg } = self.emit.definition(condition)? else {
            return None;
        };
        let InstructionData::IntCompare { cond, args: [a, b], .. } = self.emit.definition(arg)? else { return None };
        match if holds { cond } else { cond.complement() } {
            IntCC::SignedLessThan => Some(Fact::Less(a, b)),
            IntCC::SignedGreaterThan => Some(Fact::Less(b, a)),
            IntCC::SignedLessThanOrEqual => self.is_not_negative(a).then_some(Fact::NotNegative(b)),
            IntCC::SignedGreaterThanOrEqual => self.is_not_negative(b).then_some(Fact::NotNegative(a)),
            _ => None,
        }
    }

    pub(super) fn is_less(&self, a: Value, b: Value) -> bool {
        let constant = self.emit.constant(a);
        let is_at_least_a = |low| low == a || constant.is_some_and(|a| Some(a) <= self.emit.constant(low));
        let bounds_b = |fact| match fact {
            Fact::Less(low, high) | Fact::InRange { index: low, length: high } => high == b && is_at_least_a(low),
            Fact::NotNegative(_) | Fact::Started(_) => false,
        };
        constant.zip(self.emit.constant(b)).is_some_and(|(a, b)| a < b) || self.known.facts().any(bounds_b)
    }

    pub(super) fn is_not_negative(&self, value: Value) -> bool {
        self.trace_sign(value, MOST_TRACED)
    }

    fn trace_sign(&self, value: Value, depth: u32) -> bool {
        if let Some(constant) = self.emit.constant(value) {
            return constant >= 0;
        }
        let is_stated = self.known.facts().any(|fact| match fact {
            Fact::NotNegative(known) => known == value,
            Fact::InRange { index, length } => value == index || value == length,
            Fact::Less(low, high) => high == value && self.emit.constant(low) >= Some(-1),
            Fact::Started(_) => false,
        });
        let Some(depth) = depth.checked_sub(1).filter(|_| !is_stated) else { return is_stated };
        let Some(InstructionData::Binary { opcode, args: [a, b] }) = self.emit.definition(value) else { return false };
        match opcode {
            Opcode::Band | Opcode::Smax => self.trace_sign(a, depth) || self.trace_sign(b, depth),
            Opcode::Sshr | Opcode::Ushr => self.trace_sign(a, depth),
            // What is less than something has a successor.
            Opcode::Iadd if self.emit.constant(b) == Some(1) => {
                let is_bounded =
                    |fact| matches!(fact, Fact::Less(low, _) | Fact::InRange { index: low, .. } if low == a);
                self.known.facts().any(is_bounded) && self.trace_sign(a, depth)
            }
            _ => false,
        }
    }
}
