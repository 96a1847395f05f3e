//! The nodes that give a value. None of them allocates or changes the heap.

use std::marker::PhantomData;

use gambol_bytecode::arithmetic::{self, BinaryOp, LaneOp, Lanes, UnaryOp};
use gambol_bytecode::{ClassId, VectorKind};

use super::{Kind, Pattern, Value, Word};
use crate::abi::{ClassSet, Outcome, Trap, offsets};
use crate::abi::{Reciprocal, biased};
use crate::interpreter::cursor::{Address, Bits, Cursor, Shared, SlotId, WORD};
use crate::interpreter::stack::Site;

nodes! { Value, cursor;
    /// The word in a slot.
    Slot<>() -> u64 as Kind::Slot => cursor.next_slot().load();
    /// The vector in a slot of two words.
    WideSlot<>() -> Lanes as Kind::Slot => cursor.next_slot().load();
    /// A value that is needed again, and so is also stored in a slot.
    Keep<V: Value>(value) with (slot: SlotId) -> V::Bits as Kind::Keep => {
        cursor.slot(slot).store(value);
        value
    };
    /// A word in the code.
    Const<>() with (bits: u64) -> u64 as Kind::Const => bits;
    /// A vector of two words in the code.
    WideConst<>() with (bits: Lanes) -> Lanes as Kind::Const => bits;

    /// The operation at position `OP` of [`UnaryOp::ALL`].
    Unary[OP: usize]<A: Word>(a) -> u64 as Kind::Unary(UnaryOp::ALL[OP]) => const { UnaryOp::ALL[OP] }.apply(a);
    /// The operation at position `OP` of [`BinaryOp::ALL`]. One that can fault has a site.
    Binary[OP: usize]<A: Word, B: Word>(a, b) -> u64 as Kind::Binary(BinaryOp::ALL[OP]) => {
        let op = const { BinaryOp::ALL[OP] };
        let site = if op.can_fault() { cursor.operand() } else { Site::new(None) };
        op.apply(a, b).ok_or_else(|| cursor.trap(Trap::DivideByZero, site))?
    };
    /// `a / divisor`, for a constant of at least 2.
    Quotient<A: Word>(a) with (multiplier: i64, shift: u32) -> u64 as Kind::Quotient =>
        Reciprocal { multiplier, shift }.divide(a as i64) as u64;
    /// `a % divisor`, for a constant of at least 2.
    Remainder<A: Word>(a) with (multiplier: i64, shift: u32, divisor: u64) -> u64 as Kind::Remainder =>
        a.wrapping_sub(divisor.wrapping_mul(Reciprocal { multiplier, shift }.divide(a as i64) as u64));
    /// `a / (mask + 1)`, for a power of two.
    ShiftedQuotient<A: Word>(a) with (mask: i64, shift: u32) -> u64 as Kind::ShiftedQuotient =>
        biased(a as i64, mask).wrapping_shr(shift) as u64;
    /// `a % (mask + 1)`, for a power of two.
    MaskedRemainder<A: Word>(a) with (mask: i64) -> u64 as Kind::MaskedRemainder =>
        a.wrapping_sub((biased(a as i64, mask) & !mask) as u64);

    /// Two lanes with one number.
    Splat[INTS: bool]<A: Word>(a) -> u64 as Kind::Splat { of_ints: INTS } => u64::from_lanes([narrow(INTS, a); 4]);
    /// Three or four lanes with one number.
    WideSplat[INTS: bool]<A: Word>(a) -> Lanes as Kind::Splat { of_ints: INTS } => [narrow(INTS, a); 4];
    /// A vector of two lanes.
    Vector2[INTS: bool]<X: Word, Y: Word>(x, y) -> u64 as Kind::Vector { of_ints: INTS, lanes: 2 } =>
        u64::from_lanes([narrow(INTS, x), narrow(INTS, y), 0, 0]);
    /// A vector of three lanes.
    Vector3[INTS: bool]<X: Word, Y: Word, Z: Word>(x, y, z) -> Lanes as Kind::Vector { of_ints: INTS, lanes: 3 } =>
        [narrow(INTS, x), narrow(INTS, y), narrow(INTS, z), 0];
    /// A vector of four float lanes.
    Vector4<X: Word, Y: Word, Z: Word, W: Word>(x, y, z, w) -> Lanes as Kind::Vector { of_ints: false, lanes: 4 } =>
        [narrow(false, x), narrow(false, y), narrow(false, z), narrow(false, w)];
    /// One lane, widened.
    Lane[INTS: bool]<V: Value>(vector) with (lane: u32) -> u64 as Kind::Lane { of_ints: INTS } =>
        arithmetic::widen_lane(kind_with(INTS), vector.lane(lane));
    /// A vector with one lane replaced.
    WithLane[INTS: bool]<V: Value, A: Word>(vector, a) with (lane: u32) -> V::Bits
        as Kind::WithLane { of_ints: INTS } => {
        let (old, new) = (vector.to_lanes(), narrow(INTS, a));
        Bits::from_lanes(std::array::from_fn(|index| if index as u32 == lane { new } else { old[index] }))
    };
    /// The operation at position `OP` of [`LANE_OPS`], on each pair of lanes.
    Lanewise[INTS: bool, OP: usize]<A: Value, B: Value>(a, b) -> A::Bits
        as Kind::Lanewise { of_ints: INTS, op: LANE_OPS[OP] } => {
        let (op, a, b) = (const { LANE_OPS[OP] }, a.to_lanes(), b.to_lanes());
        Bits::from_lanes(if INTS { op.apply_to_ints(a, b).unwrap_or_default() } else { op.apply_to_floats(a, b) })
    };
    /// The dot product of the first `LANES` lanes.
    Dot[LANES: usize]<A: Value, B: Value>(a, b) -> u64 as Kind::Dot { lanes: LANES } =>
        arithmetic::dot(LANES, a.to_lanes(), b.to_lanes()).to_bits();

    /// A reference. Faults if it is `none`.
    Unwrap<A: Word>(reference) with (site: Site) -> u64 as Kind::Unwrap =>
        if reference != 0 { reference } else { return Err(cursor.trap(Trap::ForcedNone, site)) };
    /// Whether an object, which may be `none`, is of one of some classes.
    IsInstance<A: Word>(object) with (classes: Shared<ClassSet>) -> u64 as Kind::IsInstance =>
        u64::from(is_among(object, classes.get()));
    /// An object. Faults unless it is of one of some classes.
    Cast<A: Word>(object) with (classes: Shared<ClassSet>, class: u32, site: Site) -> u64 as Kind::Cast => {
        if !is_among(object, classes.get()) {
            return Err(cursor.trap(Trap::NotAnInstance(ClassId(class)), site));
        }
        object
    };

    /// A word of an object, or the length of a collection.
    Field<A: Word>(object) with (offset: u32) -> u64 as Kind::Field => Address::within(object, offset as usize).load();
    /// A vector of two words in an object.
    WideField<A: Word>(object) with (offset: u32) -> Lanes as Kind::Field =>
        Address::within(object, offset as usize).load();
    /// A word of a global.
    Global<>() with (offset: u32) -> u64 as Kind::Global => cursor.global(offset).load();
    /// A vector of two words in a global.
    WideGlobal<>() with (offset: u32) -> Lanes as Kind::Global => cursor.global(offset).load();
    /// The version of a collection.
    Version<A: Word>(collection) -> u64 as Kind::Version => version_of(collection);
    /// An element that is one word. Faults unless the index is in range.
    Element<L: Word, I: Word>(list, index) with (site: Site) -> u64 as Kind::Element =>
        cursor.element(list, index, WORD, site)?.load();
    /// A word of a larger element. Faults unless the index is in range.
    Cell<L: Word, I: Word>(list, index) with (stride: u32, offset: u32, site: Site) -> u64 as Kind::Cell =>
        cursor.element(list, index, stride, site)?.plus(offset as usize).load();
    /// A vector of two words in an element. Faults unless the index is in range.
    WideCell<L: Word, I: Word>(list, index) with (stride: u32, offset: u32, site: Site) -> Lanes as Kind::Cell =>
        cursor.element(list, index, stride, site)?.plus(offset as usize).load();
}

/// Every operation on lanes, each at the position of its discriminant.
const LANE_OPS: [LaneOp; 4] = [LaneOp::Add, LaneOp::Sub, LaneOp::Mul, LaneOp::Div];

/// Names each operation as a node, since a const parameter cannot be an enum.
macro_rules! name_operations {
    ($($node:ident<$($fixed:literal)?> $ops:ident $inputs:tt: $($name:ident $(= $op:ident)?)*;)*) => {
        $(name_operations!(@family $node [$($fixed)?] $ops $inputs $([$name $($op)? $name])*);)*
    };
    (@family $node:ident $fixed:tt $ops:ident $inputs:tt $([$name:ident $op:ident $($_same:ident)?])*) => {
        $(name_operations!(@one $node $fixed $ops $inputs $name $op);)*
    };
    (@one $node:ident [$($fixed:literal)?] $ops:ident ($($input:ident),*) $name:ident $op:ident) => {
        pub(super) type $name<$($input),*> = $node<$($fixed,)? { $ops::$op as usize }, $($input),*>;
    };
}

name_operations! {
    Unary<> UnaryOp(A): Not NegateInt NotInt AbsInt CountOnes IntToFloat FloatToInt
        NegateFloat AbsFloat Sqrt Floor Ceil Trunc RoundToLane;
    Binary<> BinaryOp(A, B): AddInt SubInt MulInt DivInt RemInt AndInt OrInt XorInt MinInt MaxInt
        ShiftLeft ShiftRight ShiftRightUnsigned EqualInt NotEqualInt LessInt LessOrEqualInt
        AddFloat SubFloat MulFloat DivFloat RemFloat MinFloat MaxFloat
        EqualFloat NotEqualFloat LessFloat LessOrEqualFloat;
    Lanewise<false> LaneOp(A, B): AddLanes = Add SubLanes = Sub MulLanes = Mul DivLanes = Div;
    Lanewise<true> LaneOp(A, B): AddIntLanes = Add SubIntLanes = Sub MulIntLanes = Mul;
}

/// Some kind of vector with lanes of the given sort.
#[inline(always)]
fn kind_with(ints: bool) -> VectorKind {
    if ints { VectorKind::IVec2 } else { VectorKind::Vec2 }
}

#[inline(always)]
fn narrow(ints: bool, word: u64) -> u32 {
    arithmetic::narrow_to_lane(kind_with(ints), word)
}

#[inline(always)]
pub(super) fn class_of(object: u64) -> u32 {
    Address::within(object, offsets::CLASS).load()
}

#[inline(always)]
fn is_among(object: u64, classes: &ClassSet) -> bool {
    object != 0 && classes.contains(ClassId(class_of(object)))
}

#[inline(always)]
pub(super) fn version_of(collection: u64) -> u64 {
    Address::within(collection, offsets::VERSION).load::<u32>().into()
}
