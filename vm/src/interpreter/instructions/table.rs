//! Every instruction, and the loop that runs them.
//!
//! Each kind of node has an entry whose inputs are all slots, so any function can be translated. The rest are there for
//! speed alone. The translator tries both orders of the inputs of a commutative operation, turns the subtraction of a
//! constant into an addition, and branches on `int`s only by `LessInt`, `EqualInt` and comparison with zero, so those
//! shapes need no twins. Among trees of one size that fit, the first one wins.

use super::statements::*;
use super::values::*;
use super::{ANY, Break, Flow, Form, Instruction, Listed, Reaching};
use crate::abi::Outcome;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::stack::Frame;

/// The opcodes that copy one slot to another.
pub(in crate::interpreter) const MOVES: [u32; 2] = [Move::OPCODE, Set::<WideSlot>::OPCODE];
/// The opcode that leaves the loop.
pub(in crate::interpreter) const FINISH: u32 = Finish::OPCODE;

/// Gives instructions the opcodes from `first` on, `step` apart. It halves the list, so as not to recurse deeply.
macro_rules! number {
    ($first:expr, $step:expr;) => {};
    ($first:expr, $step:expr; $([$even:ty] [$odd:ty])+) => {
        number!($first, 2 * $step; $([$even])+);
        number!($first + $step, 2 * $step; $([$odd])+);
    };
    ($first:expr, $step:expr; [$instruction:ty] $($rest:tt)*) => {
        impl Listed for $instruction {
            const OPCODE: u32 = $first;
        }
        number!($first + $step, $step; $($rest)*);
    };
}

/// Takes values, which it stores to a slot, conditions, on which it branches either way, and whole instructions.
macro_rules! table {
    (values { $($value:ty,)* } conditions { $($condition:ty,)* } instructions { $($instruction:ty,)* }) => {
        table!($([Set<$value>])* $([If<$condition>] [Unless<$condition>])* $([$instruction])*);
    };
    ($([$instruction:ty])*) => {
        number!(0, 1; $([$instruction])*);

        /// Each opcode, with what it stands for.
        pub(in crate::interpreter) static FORMS: &[(u32, Form)] = &[$((<$instruction>::OPCODE, <$instruction>::FORM)),*];

        /// Runs until the function at which `cursor` starts has returned, and gives the frame that has its results.
        #[inline(always)]
        pub(in crate::interpreter) fn run(mut cursor: Cursor) -> Outcome<Frame> {
            loop {
                match cursor.operand() {
                    $(<$instruction>::OPCODE => match execute::<$instruction>(&mut cursor) {
                        Ok(()) | Err(Break::Jumped) => {}
                        Err(Break::Faulted) => break,
                        Err(Break::Finished(base)) => return Ok(base),
                    },)*
                    // SAFETY: the translator takes every opcode from this table.
                    _ => unsafe { std::hint::unreachable_unchecked() },
                }
            }
            Err(cursor.unwind())
        }
    };
}

/// Without optimisation, one function that held every instruction would take a huge native frame.
#[cfg_attr(not(debug_assertions), inline(always))]
#[cfg_attr(debug_assertions, inline(never))]
fn execute<I: Instruction>(cursor: &mut Cursor) -> Flow {
    I::execute(cursor)
}

type Move = Set<Slot>;
type Load = Set<Field<Slot>>;
type Store = SetField<Slot, Slot>;
type Product = MulFloat<Slot, Slot>;
type Item = Element<Slot, Slot>;
/// The step and the test of a counting loop.
type Count<Limit> = If<LessInt<Keep<AddInt<Slot, Const>>, Limit>>;

table! {
    values {
        Slot, WideSlot, Const, WideConst,

        Not<Slot>, NegateInt<Slot>, NotInt<Slot>, AbsInt<Slot>, CountOnes<Slot>,
        AddInt<Slot, Slot>, AddInt<Slot, Const>, SubInt<Slot, Slot>, SubInt<Const, Slot>,
        MulInt<Slot, Slot>, MulInt<Slot, Const>, DivInt<Slot, Slot>, RemInt<Slot, Slot>,
        Quotient<Slot>, Remainder<Slot>, ShiftedQuotient<Slot>, MaskedRemainder<Slot>,
        AndInt<Slot, Slot>, AndInt<Slot, Const>, OrInt<Slot, Slot>, OrInt<Slot, Const>,
        XorInt<Slot, Slot>, XorInt<Slot, Const>,
        ShiftLeft<Slot, Slot>, ShiftLeft<Slot, Const>, ShiftRight<Slot, Slot>, ShiftRight<Slot, Const>,
        ShiftRightUnsigned<Slot, Slot>, ShiftRightUnsigned<Slot, Const>,
        MinInt<Slot, Slot>, MinInt<Slot, Const>, MaxInt<Slot, Slot>, MaxInt<Slot, Const>,
        EqualInt<Slot, Slot>, EqualInt<Slot, Const>, NotEqualInt<Slot, Slot>, NotEqualInt<Slot, Const>,
        LessInt<Slot, Slot>, LessOrEqualInt<Slot, Slot>,

        IntToFloat<Slot>, FloatToInt<Slot>,
        NegateFloat<Slot>, AbsFloat<Slot>, Sqrt<Slot>, Floor<Slot>, Ceil<Slot>, Trunc<Slot>, RoundToLane<Slot>,
        AddFloat<Slot, Slot>, AddFloat<Slot, Const>, SubFloat<Slot, Slot>, SubFloat<Const, Slot>,
        Product, MulFloat<Slot, Const>, DivFloat<Slot, Slot>, DivFloat<Slot, Const>, DivFloat<Const, Slot>,
        RemFloat<Slot, Slot>, MinFloat<Slot, Slot>, MaxFloat<Slot, Slot>,
        EqualFloat<Slot, Slot>, NotEqualFloat<Slot, Slot>, LessFloat<Slot, Slot>, LessOrEqualFloat<Slot, Slot>,
        AddFloat<Product, Slot>,

        Splat<false, Slot>, Splat<true, Slot>, WideSplat<false, Slot>, WideSplat<true, Slot>,
        Vector2<false, Slot, Slot>, Vector2<true, Slot, Slot>,
        Vector3<false, Slot, Slot, Slot>, Vector3<true, Slot, Slot, Slot>, Vector4<Slot, Slot, Slot, Slot>,
        Lane<false, Slot>, Lane<true, Slot>, Lane<false, WideSlot>, Lane<true, WideSlot>,
        WithLane<false, Slot, Slot>, WithLane<true, Slot, Slot>,
        WithLane<false, WideSlot, Slot>, WithLane<true, WideSlot, Slot>,
        AddLanes<Slot, Slot>, SubLanes<Slot, Slot>, MulLanes<Slot, Slot>, DivLanes<Slot, Slot>,
        AddLanes<WideSlot, WideSlot>, SubLanes<WideSlot, WideSlot>,
        MulLanes<WideSlot, WideSlot>, DivLanes<WideSlot, WideSlot>,
        AddIntLanes<Slot, Slot>, SubIntLanes<Slot, Slot>, MulIntLanes<Slot, Slot>,
        AddIntLanes<WideSlot, WideSlot>, SubIntLanes<WideSlot, WideSlot>, MulIntLanes<WideSlot, WideSlot>,
        Dot<2, Slot, Slot>, Dot<3, WideSlot, WideSlot>, Dot<4, WideSlot, WideSlot>,

        Unwrap<Slot>, IsInstance<Slot>, Cast<Slot>,
        Field<Slot>, WideField<Slot>, Global, WideGlobal, Version<Slot>,
        Item, Cell<Slot, Slot>, WideCell<Slot, Slot>,
    }
    conditions {
        Slot, Field<Slot>, Keep<Field<Slot>>, IsInstance<Slot>,
        EqualInt<Slot, Slot>, EqualInt<Slot, Const>, LessInt<Slot, Slot>, LessInt<Slot, Const>,
        LessInt<Keep<AddInt<Slot, Const>>, Slot>, LessInt<Keep<AddInt<Slot, Const>>, Const>,
        EqualFloat<Slot, Slot>, LessFloat<Slot, Slot>, LessOrEqualFloat<Slot, Slot>,
    }
    instructions {
        Store, SetField<Slot, WideSlot>, SetFieldReference<Slot, Slot>,
        SetGlobal<Slot>, SetGlobal<WideSlot>,
        SetElement<Slot, Slot, Slot>, SetElementReference<Slot, Slot, Slot>,
        SetCell<Slot, Slot, Slot>, SetCell<Slot, Slot, WideSlot>, SetCellReference<Slot, Slot, Slot>,
        Push<Slot, Slot>, PushWords<Slot>,
        New<0>, New<1>, New<2>, New<3>, NewZeroed, NextTurn,
        Call, CallMethod<Slot>, CallPrimitive,
        CallPrimitiveSpreading<2>, CallPrimitiveSpreading<3>, CallPrimitiveSpreading<ANY>,
        ReturnWord<Slot>, ReturnWord<Const>, Return<0>, Return<2>, Return<3>, Return<ANY>, Finish,
        Jump, Switch<Slot>,
        Check<Slot>, CheckIndex<Slot, Slot>, CheckVersion<Slot, Slot>, CheckStarted, Spend, Fault<Slot>, Unreachable,

        (Move, Move), (Move, Call), (Load, Load), (Store, Store),
        Reaching<(CheckVersion<Slot, Slot>, Count<Slot>), Set<Item>>,
    }
}
