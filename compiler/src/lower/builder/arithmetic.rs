//! Operators on numbers, vectors and strings, and the library's intrinsics.

use gambol_bytecode::arithmetic::{BinaryOp, LaneOp, UnaryOp};
use gambol_bytecode::{Instr, Literal, Reg, Regs, Scalar, VectorKind};
use smallvec::smallvec;

use super::{Builder, Quoting};
use crate::hir::{self, Instance, Type};

impl Builder<'_, '_> {
    pub fn unary_operator(&mut self, operator: hir::UnaryOp, operand: Reg) -> Reg {
        let op = match (operator, self.scalar_of(operand)) {
            (hir::UnaryOp::Not, _) => UnaryOp::Not,
            (hir::UnaryOp::Complement, _) => UnaryOp::NotInt,
            // Unlike subtracting from zero, this turns 0.0 into -0.0.
            (hir::UnaryOp::Negate, Scalar::Vector(kind)) => {
                let lane = if kind.lane() == Scalar::Int { u32::MAX } else { (-1.0_f32).to_bits() };
                let minus_one = self.literal(Scalar::Vector(kind), Literal::Vector([lane; 4]));
                return self.lanewise(kind, LaneOp::Mul, operand, minus_one);
            }
            (hir::UnaryOp::Negate, Scalar::Float) => UnaryOp::NegateFloat,
            (hir::UnaryOp::Negate, _) => UnaryOp::NegateInt,
        };
        self.unary(op, operand)
    }

    pub fn binary_operator(&mut self, operator: hir::BinaryOp, a: Reg, b: Reg) -> Reg {
        use hir::BinaryOp::*;
        let op = match (self.scalar_of(a), operator) {
            (Scalar::Ref(_), _) => return self.call_library("text_add", &[], &[a, b])[0],
            (Scalar::Vector(kind), Add) => return self.lanewise(kind, LaneOp::Add, a, b),
            (Scalar::Vector(kind), Subtract) => return self.lanewise(kind, LaneOp::Sub, a, b),
            (Scalar::Vector(kind), Multiply) => return self.lanewise(kind, LaneOp::Mul, a, b),
            (Scalar::Vector(kind), _) => return self.divide_lanes(kind, a, b),
            (Scalar::Bool, BitAnd) => BinaryOp::AndBool,
            (Scalar::Bool, BitOr) => BinaryOp::OrBool,
            (Scalar::Bool, _) => BinaryOp::NotEqualBool,
            (Scalar::Float, Add) => BinaryOp::AddFloat,
            (Scalar::Float, Subtract) => BinaryOp::SubFloat,
            (Scalar::Float, Multiply) => BinaryOp::MulFloat,
            (Scalar::Float, Divide) => BinaryOp::DivFloat,
            (Scalar::Float, Remainder) => BinaryOp::RemFloat,
            (_, Add) => BinaryOp::AddInt,
            (_, Subtract) => BinaryOp::SubInt,
            (_, Multiply) => BinaryOp::MulInt,
            (_, Divide) => BinaryOp::DivInt,
            (_, Remainder) => BinaryOp::RemInt,
            (_, BitAnd) => BinaryOp::AndInt,
            (_, BitOr) => BinaryOp::OrInt,
            (_, BitXor) => BinaryOp::XorInt,
            (_, ShiftLeft) => BinaryOp::ShiftLeft,
            (_, ShiftRight) => BinaryOp::ShiftRight,
        };
        self.binary(op, a, b)
    }

    fn lanewise(&mut self, kind: VectorKind, op: LaneOp, a: Reg, b: Reg) -> Reg {
        self.compute(Scalar::Vector(kind), |dst| Instr::Lanewise { dst, op, a, b })
    }

    fn divide_lanes(&mut self, kind: VectorKind, a: Reg, b: Reg) -> Reg {
        if kind.lane() == Scalar::Float {
            return self.lanewise(kind, LaneOp::Div, a, b);
        }
        let divide = |lane| {
            let (a, b) = (self.lane(a, lane), self.lane(b, lane));
            self.binary(BinaryOp::DivInt, a, b)
        };
        let lanes = (0..kind.lanes() as u8).map(divide).collect();
        self.compute(Scalar::Vector(kind), |dst| Instr::MakeVector { dst, lanes })
    }

    pub fn lane(&mut self, src: Reg, lane: u8) -> Reg {
        let scalar = if let Scalar::Vector(kind) = self.scalar_of(src) { kind.lane() } else { Scalar::Float };
        self.compute(scalar, |dst| Instr::GetLane { dst, src, lane })
    }

    /// A vector of type `ty`. If `lanes` run out, they are repeated.
    pub fn make_vector(&mut self, ty: Type, lanes: &[Reg]) -> Reg {
        let scalar = self.lowering.cells(ty)[0];
        let count = if let Scalar::Vector(kind) = scalar { kind.lanes() } else { 0 };
        let lanes = lanes.iter().copied().cycle().take(count).collect();
        self.compute(scalar, |dst| Instr::MakeVector { dst, lanes })
    }

    /// A number of either type as one of type `ty`.
    pub fn convert_number(&mut self, number: Reg, ty: Type) -> Reg {
        match (self.scalar_of(number), ty) {
            (Scalar::Int, Type::FLOAT) => self.unary(UnaryOp::IntToFloat, number),
            (Scalar::Float, Type::INT) => self.unary(UnaryOp::FloatToInt, number),
            _ => number,
        }
    }

    /// Emits a call of the `@intrinsic` called `name`.
    pub(super) fn intrinsic(&mut self, name: &str, instance: &Instance, arguments: &[Reg], result: Type) -> Regs {
        let by_type = |for_int, for_float| if result == Type::INT { for_int } else { for_float };
        let value = match (name, arguments) {
            ("to_int" | "to_float", &[number]) => self.convert_number(number, result),
            ("abs", &[x]) => self.unary(if result == Type::INT { UnaryOp::AbsInt } else { UnaryOp::AbsFloat }, x),
            ("min", &[a, b]) => self.binary(by_type(BinaryOp::MinInt, BinaryOp::MinFloat), a, b),
            ("max", &[a, b]) => self.binary(by_type(BinaryOp::MaxInt, BinaryOp::MaxFloat), a, b),
            ("sqrt", &[x]) => self.unary(UnaryOp::Sqrt, x),
            ("floor", &[x]) => self.unary(UnaryOp::Floor, x),
            ("ceil", &[x]) => self.unary(UnaryOp::Ceil, x),
            ("trunc", &[x]) => self.unary(UnaryOp::Trunc, x),
            ("round_to_lane", &[x]) => self.unary(UnaryOp::RoundToLane, x),
            ("count_ones", &[n]) => self.unary(UnaryOp::CountOnes, n),
            ("shift_right_unsigned", &[n, by]) => self.binary(BinaryOp::ShiftRightUnsigned, n, by),
            ("make_vector", lanes) => self.make_vector(result, lanes),
            ("dot", &[a, b]) => self.compute(Scalar::Float, |dst| Instr::Dot { dst, a, b }),
            ("length", &[collection]) => self.length(collection),
            ("version", &[collection]) => self.version(collection),
            ("new_collection", []) => {
                let ty = self.lowering.type_id(result);
                self.new_collection(ty)
            }
            ("show", value) => self.show(instance.arguments[0], value, Quoting::Bare),
            ("show_nested", value) => self.show(instance.arguments[0], value, Quoting::Quoted),
            _ => {
                self.intrinsic_statement(name, arguments);
                return self.registers_for(result);
            }
        };
        smallvec![value]
    }

    fn intrinsic_statement(&mut self, name: &str, arguments: &[Reg]) {
        match (name, arguments) {
            ("check_version", &[collection, version]) => self.emit(Instr::CheckVersion { collection, version }),
            ("push", &[list, ref cells @ ..]) => self.push(list, cells),
            ("fault", &[message]) => self.fault(message),
            _ => self.library_mismatch(name),
        }
    }
}
