//! Vectors, which lie in SIMD registers of four lanes whatever their own number.

use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};
use gambol_bytecode::arithmetic::LaneOp;
use gambol_bytecode::{Reg, Scalar};

use super::Translator;
use crate::convention::Cell;

impl Translator<'_> {
    pub(super) fn make_vector(&mut self, cell: Cell, lanes: &[Reg]) -> Value {
        let lanes = self.values_of(lanes);
        let first = self.narrow(lanes[0]);
        let mut vector = self.emit.ins().splat(cell.ty, first);
        for (lane, &value) in (0..).zip(&lanes).filter(|&(_, &value)| value != lanes[0]) {
            vector = self.insert_lane(vector, lane, value);
        }
        vector
    }

    pub(super) fn get_lane(&mut self, vector: Reg, lane: u8) -> Value {
        let lane = self.emit.ins().extractlane(self.values[vector], lane);
        if self.emit.type_of(lane) == F32 {
            self.emit.ins().fpromote(F64, lane)
        } else {
            self.emit.ins().sextend(I64, lane)
        }
    }

    pub(super) fn with_lane(&mut self, vector: Reg, lane: u8, value: Reg) -> Value {
        self.insert_lane(self.values[vector], lane, self.values[value])
    }

    pub(super) fn lanewise(&mut self, op: LaneOp, a: Value, b: Value) -> Value {
        let has_int_lanes = self.emit.type_of(a).lane_type().is_int();
        let instruction = self.emit.ins();
        match op {
            LaneOp::Add if has_int_lanes => instruction.iadd(a, b),
            LaneOp::Sub if has_int_lanes => instruction.isub(a, b),
            LaneOp::Mul if has_int_lanes => instruction.imul(a, b),
            LaneOp::Add => instruction.fadd(a, b),
            LaneOp::Sub => instruction.fsub(a, b),
            LaneOp::Mul => instruction.fmul(a, b),
            LaneOp::Div => instruction.fdiv(a, b),
        }
    }

    pub(super) fn dot(&mut self, a: Reg, b: Reg) -> Value {
        let Scalar::Vector(kind) = self.function.registers[a] else {
            unreachable!("the verifier lets only a vector be used as one")
        };
        let products = self.emit.ins().fmul(self.values[a], self.values[b]);
        let mut sum = self.emit.ins().extractlane(products, 0);
        for lane in 1..kind.lanes() as u8 {
            let product = self.emit.ins().extractlane(products, lane);
            sum = self.emit.ins().fadd(sum, product);
        }
        self.emit.ins().fpromote(F64, sum)
    }

    fn insert_lane(&mut self, vector: Value, lane: u8, value: Value) -> Value {
        let value = self.narrow(value);
        self.emit.ins().insertlane(vector, value, lane)
    }

    /// Narrows an `int` or a `float` to a lane.
    fn narrow(&mut self, value: Value) -> Value {
        match self.emit.definition(value) {
            Some(InstructionData::Unary { opcode: Opcode::Fpromote, arg: lane }) => lane,
            Some(InstructionData::UnaryIeee64 { imm, .. }) => {
                self.emit.ins().f32const(f64::from_bits(imm.bits()) as f32)
            }
            _ if self.emit.type_of(value) == F64 => self.emit.ins().fdemote(F32, value),
            _ => self.emit.ins().ireduce(I32, value),
        }
    }
}
