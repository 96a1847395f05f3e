//! The one definition of arithmetic. The constant folder and the interpreter call it, and the JIT is tested against it.
//!
//! Values are passed as the bits of their register: an `int` in two's complement, a `float` in IEEE 754, a `bool` as
//! 0 or 1. Which NaN an operation gives is left open, since no script can tell NaNs apart.

use serde::{Deserialize, Serialize};

use crate::{Scalar, VectorKind};

/// A Rust type that stands for the contents of a one-word register.
pub trait Word: Copy {
    /// The type of that register.
    const SCALAR: Scalar;
    /// Reads the bits of a register.
    fn from_word(word: u64) -> Self;
    /// The bits that a register holds for this value.
    fn to_word(self) -> u64;
}

macro_rules! words {
    ($($ty:ty: $scalar:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    i64: Int, |word| word as i64, |value| value as u64;
    f64: Float, |word| f64::from_bits(word), |value| value.to_bits();
    bool: Bool, |word| word != 0, |value| u64::from(value);
}

macro_rules! unary_ops {
    ($($name:ident($a:ident: $operand:ty) -> $result:ty = $meaning:expr;)*) => {
        /// An operation on one number or `bool`. None can fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum UnaryOp {
            $(#[doc = concat!("`", stringify!($meaning), "`")] $name,)*
        }

        impl UnaryOp {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The types of the operand and of the result.
            pub fn signature(self) -> (Scalar, Scalar) {
                match self {
                    $(Self::$name => (<$operand>::SCALAR, <$result>::SCALAR),)*
                }
            }

            /// Computes the result.
            #[inline(always)]
            pub fn apply(self, a: u64) -> u64 {
                match self {
                    $(Self::$name => {
                        let $a = <$operand>::from_word(a);
                        <$result>::to_word($meaning)
                    })*
                }
            }
        }
    };
}

unary_ops! {
    Not(a: bool) -> bool = !a;
    NegateInt(a: i64) -> i64 = a.wrapping_neg();
    NotInt(a: i64) -> i64 = !a;
    AbsInt(a: i64) -> i64 = a.wrapping_abs();
    CountOnes(a: i64) -> i64 = i64::from(a.count_ones());
    NegateFloat(a: f64) -> f64 = -a;
    AbsFloat(a: f64) -> f64 = a.abs();
    Sqrt(a: f64) -> f64 = a.sqrt();
    Floor(a: f64) -> f64 = a.floor();
    Ceil(a: f64) -> f64 = a.ceil();
    Trunc(a: f64) -> f64 = a.trunc();
    RoundToLane(a: f64) -> f64 = f64::from(a as f32);
    IntToFloat(a: i64) -> f64 = a as f64;
    FloatToInt(a: f64) -> i64 = a as i64;
}

macro_rules! binary_ops {
    ($($name:ident($a:ident, $b:ident: $operand:ty) -> $result:ty = $meaning:expr;)*) => {
        /// An operation on two values of one type. `a > b` is written `b < a`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum BinaryOp {
            $(#[doc = concat!("`", stringify!($meaning), "`")] $name,)*
        }

        impl BinaryOp {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The type of both operands, and that of the result.
            pub fn signature(self) -> (Scalar, Scalar) {
                match self {
                    $(Self::$name => (<$operand>::SCALAR, <$result>::SCALAR),)*
                }
            }

            /// Computes the result. `None` is the fault of dividing an `int` by zero.
            #[inline(always)]
            pub fn apply(self, a: u64, b: u64) -> Option<u64> {
                Some(match self {
                    $(Self::$name => {
                        let ($a, $b) = (<$operand>::from_word(a), <$operand>::from_word(b));
                        <$result>::to_word($meaning)
                    })*
                })
            }
        }
    };
}

binary_ops! {
    AddInt(a, b: i64) -> i64 = a.wrapping_add(b);
    SubInt(a, b: i64) -> i64 = a.wrapping_sub(b);
    MulInt(a, b: i64) -> i64 = a.wrapping_mul(b);
    DivInt(a, b: i64) -> i64 = a.wrapping_div(nonzero(b)?);
    RemInt(a, b: i64) -> i64 = a.wrapping_rem(nonzero(b)?);
    AndInt(a, b: i64) -> i64 = a & b;
    OrInt(a, b: i64) -> i64 = a | b;
    XorInt(a, b: i64) -> i64 = a ^ b;
    ShiftLeft(a, b: i64) -> i64 = a.wrapping_shl(b as u32);
    ShiftRight(a, b: i64) -> i64 = a.wrapping_shr(b as u32);
    ShiftRightUnsigned(a, b: i64) -> i64 = (a as u64).wrapping_shr(b as u32) as i64;
    MinInt(a, b: i64) -> i64 = a.min(b);
    MaxInt(a, b: i64) -> i64 = a.max(b);
    EqualInt(a, b: i64) -> bool = a == b;
    NotEqualInt(a, b: i64) -> bool = a != b;
    LessInt(a, b: i64) -> bool = a < b;
    LessOrEqualInt(a, b: i64) -> bool = a <= b;

    AddFloat(a, b: f64) -> f64 = a + b;
    SubFloat(a, b: f64) -> f64 = a - b;
    MulFloat(a, b: f64) -> f64 = a * b;
    DivFloat(a, b: f64) -> f64 = a / b;
    RemFloat(a, b: f64) -> f64 = libm::fmod(a, b);
    MinFloat(a, b: f64) -> f64 = minimum(a, b);
    MaxFloat(a, b: f64) -> f64 = -minimum(-a, -b);
    EqualFloat(a, b: f64) -> bool = a == b;
    NotEqualFloat(a, b: f64) -> bool = a != b;
    LessFloat(a, b: f64) -> bool = a < b;
    LessOrEqualFloat(a, b: f64) -> bool = a <= b;

    EqualBool(a, b: bool) -> bool = a == b;
    NotEqualBool(a, b: bool) -> bool = a != b;
    AndBool(a, b: bool) -> bool = a & b;
    OrBool(a, b: bool) -> bool = a | b;
}

impl BinaryOp {
    /// Whether some operands make this operation fault.
    #[inline]
    pub fn can_fault(self) -> bool {
        matches!(self, Self::DivInt | Self::RemInt)
    }
}

#[inline(always)]
fn nonzero(divisor: i64) -> Option<i64> {
    (divisor != 0).then_some(divisor)
}

/// IEEE 754-2019 `minimum`: NaN if either side is, and -0.0 below 0.0.
#[inline(always)]
fn minimum(a: f64, b: f64) -> f64 {
    match a.partial_cmp(&b) {
        Some(std::cmp::Ordering::Less) => a,
        Some(std::cmp::Ordering::Greater) => b,
        Some(std::cmp::Ordering::Equal) => f64::from_bits(a.to_bits() | b.to_bits()),
        None => f64::NAN,
    }
}

/// The bits of a vector's lanes.
pub type Lanes = [u32; 4];

/// An operation on each pair of lanes of two vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LaneOp {
    Add,
    Sub,
    Mul,
    /// For float lanes only. Dividing integer lanes can fault, so it is done one lane at a time with `DivInt`.
    Div,
}

impl LaneOp {
    /// Computes the result for vectors of floats.
    #[inline(always)]
    pub fn apply_to_floats(self, a: Lanes, b: Lanes) -> Lanes {
        std::array::from_fn(|lane| {
            let (a, b) = (f32::from_bits(a[lane]), f32::from_bits(b[lane]));
            match self {
                Self::Add => a + b,
                Self::Sub => a - b,
                Self::Mul => a * b,
                Self::Div => a / b,
            }
            .to_bits()
        })
    }

    /// Computes the result for vectors of integers, which wrap. It is `None` for `Div`.
    #[inline(always)]
    pub fn apply_to_ints(self, a: Lanes, b: Lanes) -> Option<Lanes> {
        let combine = match self {
            Self::Add => u32::wrapping_add,
            Self::Sub => u32::wrapping_sub,
            Self::Mul => u32::wrapping_mul,
            Self::Div => return None,
        };
        Some(std::array::from_fn(|lane| combine(a[lane], b[lane])))
    }
}

/// Narrows the contents of an `int` or `float` register to a lane of a `kind` vector.
#[inline(always)]
pub fn narrow_to_lane(kind: VectorKind, word: u64) -> u32 {
    if kind.lane() == Scalar::Int { word as u32 } else { (f64::from_bits(word) as f32).to_bits() }
}

/// Widens a lane of a `kind` vector to the contents of an `int` or `float` register.
#[inline(always)]
pub fn widen_lane(kind: VectorKind, lane: u32) -> u64 {
    if kind.lane() == Scalar::Int {
        i64::from(lane as i32).to_word()
    } else {
        f64::from(f32::from_bits(lane)).to_word()
    }
}

/// The dot product of the first `lanes` float lanes, summed left to right in 32 bits.
#[inline(always)]
pub fn dot(lanes: usize, a: Lanes, b: Lanes) -> f64 {
    let products = LaneOp::Mul.apply_to_floats(a, b).map(f32::from_bits);
    f64::from(products[1..lanes].iter().fold(products[0], |sum, product| sum + product))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ints(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
        op.apply(a.to_word(), b.to_word()).map(i64::from_word)
    }

    fn floats(op: BinaryOp, a: f64, b: f64) -> String {
        format!("{:?}", f64::from_word(op.apply(a.to_word(), b.to_word()).unwrap()))
    }

    #[test]
    fn integer_division_wraps_and_faults_only_on_zero() {
        assert_eq!(ints(BinaryOp::DivInt, i64::MIN, -1), Some(i64::MIN));
        assert_eq!(ints(BinaryOp::RemInt, i64::MIN, -1), Some(0));
        assert_eq!(ints(BinaryOp::RemInt, -7, 3), Some(-1));
        assert_eq!(ints(BinaryOp::DivInt, 1, 0), None);
    }

    #[test]
    fn shift_counts_are_taken_modulo_64() {
        assert_eq!(ints(BinaryOp::ShiftLeft, 1, 65), Some(2));
        assert_eq!(ints(BinaryOp::ShiftLeft, 1, -1), Some(i64::MIN));
        assert_eq!(ints(BinaryOp::ShiftRight, -16, 2), Some(-4));
    }

    #[test]
    fn min_and_max_order_zeros_and_keep_nan() {
        assert_eq!(floats(BinaryOp::MinFloat, 0.0, -0.0), "-0.0");
        assert_eq!(floats(BinaryOp::MaxFloat, -0.0, 0.0), "0.0");
        assert_eq!(floats(BinaryOp::MaxFloat, 1.0, f64::NAN), "NaN");
        assert_eq!(floats(BinaryOp::MaxFloat, 1.0, 2.0), "2.0");
    }
}
