//! Works out the result of one instruction from the constants and types of its operands.
//!
//! Numbers go through [`arithmetic`], as they do at run time. An instruction that would fault is left to do so.

use gambol_bytecode::arithmetic::{self, BinaryOp, Lanes, Word};
use gambol_bytecode::{ClassId, ClassKind, Instr, Literal, Referent, Reg, Scalar, Unit, VectorKind};

use super::effects::Context;
use super::graph::Values;

/// The register that already holds the result of `instr`, or the constant that is its result.
pub fn fold(instr: &Instr, values: &mut Values, context: Context) -> Option<Reg> {
    let unit = context.program.unit;
    match *instr {
        Instr::Const { dst, value } => Some(values.constant(value, values.types[dst])),
        Instr::Move { src, .. } => Some(src),
        Instr::Unary { op, src, .. } => Some(values.word_constant(op.apply(values.word(src)?), op.signature().1)),
        Instr::Binary { op, a, b, .. } => binary(op, a, b, values),
        Instr::Same { a, b, .. } => (a == b).then(|| values.truth(true)),
        Instr::IsPresent { src, .. } => presence(src, values).map(|present| values.truth(present)),
        Instr::Unwrap { src, .. } => presence(src, values)?.then_some(src),
        Instr::IsInstance { src, class, .. } => is_instance(src, class, values, unit).map(|is| values.truth(is)),
        Instr::Cast { src, class, .. } => is_instance(src, class, values, unit)?.then_some(src),
        Instr::GetGlobal { global, cell, .. } if context.has_started(global) => {
            let literal = context.constant_cell(global, cell)?;
            Some(values.constant(literal, unit.types.cells(unit.globals[global].ty)[cell as usize]))
        }
        _ => vector(instr, values),
    }
}

/// Rewrites `instr` in the usual form among those that mean the same, which is never a slower one.
pub fn normalise(instr: &mut Instr, values: &mut Values) {
    let Instr::Binary { op, a, b, .. } = instr else { return };
    let rank = |reg: Reg| (values.literal(reg).is_some(), reg);
    if is_commutative(*op) && rank(*a) > rank(*b) {
        std::mem::swap(a, b);
    }
    if *op == BinaryOp::DivFloat
        && let Some(reciprocal) = values.word(*b).map(f64::from_word).and_then(exact_reciprocal)
    {
        (*op, *b) = (BinaryOp::MulFloat, values.word_constant(reciprocal.to_word(), Scalar::Float));
    }
}

/// The comparison of `a` and `b` that holds exactly when `op` does not.
pub fn opposite(op: BinaryOp, a: Reg, b: Reg) -> Option<(BinaryOp, Reg, Reg)> {
    use BinaryOp::*;
    Some(match op {
        EqualInt => (NotEqualInt, a, b),
        NotEqualInt => (EqualInt, a, b),
        LessInt => (LessOrEqualInt, b, a),
        LessOrEqualInt => (LessInt, b, a),
        EqualFloat => (NotEqualFloat, a, b),
        NotEqualFloat => (EqualFloat, a, b),
        EqualBool => (NotEqualBool, a, b),
        NotEqualBool => (EqualBool, a, b),
        // An order of floats has none, since every one is false for NaN.
        _ => return None,
    })
}

fn is_commutative(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, AddInt | MulInt | AndInt | OrInt | XorInt | MinInt | MaxInt | EqualInt | NotEqualInt)
        || matches!(op, AddFloat | MulFloat | EqualFloat | NotEqualFloat | EqualBool | NotEqualBool | AndBool | OrBool)
}

/// Multiplying by the reciprocal of a power of two rounds exactly as dividing does.
fn exact_reciprocal(divisor: f64) -> Option<f64> {
    const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    let reciprocal = 1.0 / divisor;
    (divisor.is_normal() && reciprocal.is_normal() && divisor.to_bits() & FRACTION == 0).then_some(reciprocal)
}

fn binary(op: BinaryOp, a: Reg, b: Reg, values: &mut Values) -> Option<Reg> {
    use BinaryOp::*;
    const ONE: u64 = 1f64.to_bits();
    let result = op.signature().1;
    match (op, values.word(a), values.word(b)) {
        (_, Some(a), Some(b)) => Some(values.word_constant(op.apply(a, b)?, result)),
        (_, Some(_), None) if is_commutative(op) => binary(op, b, a, values),
        (AddInt | SubInt | OrInt | XorInt | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Some(0))
        | (MulInt | DivInt | AndBool | EqualBool, _, Some(1))
        | (OrBool | NotEqualBool | SubFloat, _, Some(0))
        | (MulFloat | DivFloat, _, Some(ONE)) => Some(a),
        (MulInt | AndInt | AndBool, _, Some(0)) | (OrBool, _, Some(1)) => Some(b),
        (SubInt | XorInt | EqualInt | NotEqualInt | LessInt | LessOrEqualInt | EqualBool | NotEqualBool, ..)
            if a == b =>
        {
            Some(values.word_constant(op.apply(0, 0)?, result))
        }
        _ => None,
    }
}

/// Whether the reference `reg` is certainly present, or certainly `none`.
fn presence(reg: Reg, values: &Values) -> Option<bool> {
    match values.types[reg] {
        Scalar::Ref(_) => Some(true),
        _ => values.literal(reg).map(|_| false),
    }
}

fn is_instance(reg: Reg, class: ClassId, values: &Values, unit: &Unit) -> Option<bool> {
    let Referent::Object(known) = values.types[reg].referent()? else { return None };
    if unit.is_subclass(known, class) {
        return presence(reg, values);
    }
    let has_interface = [known, class].iter().any(|&either| unit.classes[either].kind == ClassKind::Interface);
    let may_overlap = has_interface || unit.is_subclass(class, known);
    (!may_overlap || presence(reg, values) == Some(false)).then_some(false)
}

fn lanes_of(reg: Reg, values: &Values) -> Option<(Lanes, VectorKind)> {
    match (values.literal(reg)?, values.types[reg]) {
        (Literal::Vector(lanes), Scalar::Vector(kind)) => Some((lanes, kind)),
        _ => None,
    }
}

fn vector(instr: &Instr, values: &mut Values) -> Option<Reg> {
    let (mut lanes, kind) = match *instr {
        Instr::GetLane { src, lane, .. } => {
            let (lanes, kind) = lanes_of(src, values)?;
            return Some(values.word_constant(arithmetic::widen_lane(kind, lanes[usize::from(lane)]), kind.lane()));
        }
        Instr::Dot { a, b, .. } => {
            let ((a, kind), (b, _)) = (lanes_of(a, values)?, lanes_of(b, values)?);
            return Some(values.word_constant(arithmetic::dot(kind.lanes(), a, b).to_word(), Scalar::Float));
        }
        Instr::MakeVector { dst, lanes: ref given } => {
            let Scalar::Vector(kind) = values.types[dst] else { return None };
            let mut lanes = Lanes::default();
            for (lane, &reg) in lanes.iter_mut().zip(given) {
                *lane = arithmetic::narrow_to_lane(kind, values.word(reg)?);
            }
            (lanes, kind)
        }
        Instr::WithLane { src, lane, value, .. } => {
            let (mut lanes, kind) = lanes_of(src, values)?;
            lanes[usize::from(lane)] = arithmetic::narrow_to_lane(kind, values.word(value)?);
            (lanes, kind)
        }
        Instr::Lanewise { op, a, b, .. } => {
            let ((a, kind), (b, _)) = (lanes_of(a, values)?, lanes_of(b, values)?);
            (if kind.lane() == Scalar::Int { op.apply_to_ints(a, b)? } else { op.apply_to_floats(a, b) }, kind)
        }
        _ => return None,
    };
    lanes[kind.lanes()..].fill(0);
    Some(values.constant(Literal::Vector(lanes), Scalar::Vector(kind)))
}
