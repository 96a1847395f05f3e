//! Every instruction.
//!
//! Each kind of node has an entry whose inputs are all slots, so any function can be translated. The rest are there for
//! speed alone. The translator tries both orders of the inputs of a commutative operation, turns the subtraction of a
//! constant into an addition, and branches on `int`s only by `LessInt`, `EqualInt` and comparison with zero, so those
//! shapes need no twins. Among trees of one size that fit, the first one wins.

use super::statements::*;
use super::values::*;
use super::{ANY, Opcode, Reaching};

/// What a function that was called from outside returns to.
pub(in crate::interpreter) static FINISH: Opcode = Opcode::of::<Finish>();

/// Takes values, which it stores to a slot; conditions, on which it branches either way; whole instructions; and pairs
/// of lists, for a run of each of the first with each of the second.
macro_rules! table {
    (
        values { $($value:ty,)* }
        conditions { $($condition:ty,)* }
        instructions { $($instruction:ty,)* }
        pairs { $([$($first:ty),*] then $seconds:tt,)* }
    ) => {
        static GROUPS: &[&[Opcode]] = &[
            &[$(Opcode::of::<Set<$value>>()),*],
            &[$(Opcode::of::<If<$condition>>(), Opcode::of::<Unless<$condition>>()),*],
            &[$(Opcode::of::<$instruction>()),*],
            $($(table!($first, $seconds),)*)*
        ];
    };
    ($first:ty, [$($second:ty),*]) => {
        &[$(Opcode::of::<($first, $second)>()),*]
    };
}

/// Every instruction that the translator may choose.
pub(in crate::interpreter) fn opcodes() -> impl Iterator<Item = &'static Opcode> {
    GROUPS.iter().copied().flatten()
}

// Inputs.
type Member = Field<Slot>;
type Item = Element<Slot, Slot>;
type Sum = AddInt<Slot, Slot>;
type Offset = AddInt<Slot, Const>;
type Distance = AbsInt<SubInt<Slot, Slot>>;
type Product = MulFloat<Slot, Slot>;
type Scaled = MulFloat<Slot, Const>;
type Difference = SubFloat<Slot, Slot>;
type TwoProducts = AddFloat<Product, Product>;
type ThreeProducts = AddFloat<TwoProducts, Product>;
type Stretched = MulLanes<Slot, Splat<false, Slot>>;
type WideStretched = MulLanes<WideSlot, WideSplat<false, Slot>>;

// The parts of runs.
type Move = Set<Slot>;
type Fill = Set<Const>;
type Load = Set<Member>;
type Store = SetField<Slot, Slot>;
type LoadCell = Set<Cell<Slot, Slot>>;
type StoreToCell = SetCell<Slot, Slot, Slot>;
type Put = SetElement<Slot, Slot, Slot>;
type Below = LessInt<Slot, Slot>;
type Unchanged = CheckVersion<Slot, Slot>;
/// The step and the test of a counting loop.
type Count<Limit> = If<LessInt<Keep<Offset>, Limit>>;

table! {
    values {
        Slot, WideSlot, Const, WideConst,

        // Integers.
        Not<Slot>, NegateInt<Slot>, NotInt<Slot>, AbsInt<Slot>, CountOnes<Slot>,
        Sum, Offset, SubInt<Slot, Slot>, SubInt<Const, Slot>,
        MulInt<Slot, Slot>, MulInt<Slot, Const>, DivInt<Slot, Slot>, RemInt<Slot, Slot>,
        Quotient<Slot>, Remainder<Slot>, ShiftedQuotient<Slot>, MaskedRemainder<Slot>,
        AndInt<Slot, Slot>, AndInt<Slot, Const>, OrInt<Slot, Slot>, OrInt<Slot, Const>,
        XorInt<Slot, Slot>, XorInt<Slot, Const>,
        ShiftLeft<Slot, Slot>, ShiftLeft<Slot, Const>, ShiftLeft<Const, Slot>,
        ShiftRight<Slot, Slot>, ShiftRight<Slot, Const>,
        ShiftRightUnsigned<Slot, Slot>, ShiftRightUnsigned<Slot, Const>,
        MinInt<Slot, Slot>, MinInt<Slot, Const>, MaxInt<Slot, Slot>, MaxInt<Slot, Const>,
        EqualInt<Slot, Slot>, EqualInt<Slot, Const>, NotEqualInt<Slot, Slot>, NotEqualInt<Slot, Const>,
        LessInt<Slot, Slot>, LessInt<Slot, Const>, LessInt<Const, Slot>, LessOrEqualInt<Slot, Slot>,
        AddInt<Member, Slot>, AddInt<Member, Const>, SubInt<Member, Slot>, SubInt<Slot, Member>,
        MulInt<Member, Slot>, AddInt<Item, Slot>, MulInt<Global, Const>,
        AddInt<Sum, Slot>, AddInt<Sum, Const>, Distance, AddInt<Distance, Slot>,
        AddInt<MulInt<Slot, Slot>, Slot>, AddInt<MulInt<Slot, Const>, Slot>, AddInt<MulInt<Slot, Const>, Const>,
        AddInt<MulInt<Slot, Member>, Slot>, Remainder<Sum>, Remainder<MulInt<Slot, Const>>,
        Remainder<AddInt<MulInt<Slot, Slot>, Slot>>, Remainder<AddInt<MulInt<Slot, Const>, Slot>>,
        ShiftedQuotient<Sum>, ShiftedQuotient<Offset>, AndInt<Sum, Const>, AndInt<ShiftRight<Slot, Const>, Const>,
        XorInt<ShiftLeft<Slot, Const>, Slot>, XorInt<ShiftRight<Slot, Const>, Slot>,
        XorInt<ShiftRightUnsigned<Slot, Const>, Slot>, OrInt<ShiftLeft<Slot, Const>, Slot>,

        // Floats.
        IntToFloat<Slot>, FloatToInt<Slot>, FloatToInt<Floor<Slot>>,
        NegateFloat<Slot>, AbsFloat<Slot>, Sqrt<Slot>, Floor<Slot>, Ceil<Slot>, Trunc<Slot>, RoundToLane<Slot>,
        AddFloat<Slot, Slot>, AddFloat<Slot, Const>, Difference, SubFloat<Const, Slot>,
        Product, Scaled, DivFloat<Slot, Slot>, DivFloat<Slot, Const>, DivFloat<Const, Slot>, RemFloat<Slot, Slot>,
        MinFloat<Slot, Slot>, MinFloat<Slot, Const>, MaxFloat<Slot, Slot>, MaxFloat<Slot, Const>,
        EqualFloat<Slot, Slot>, NotEqualFloat<Slot, Slot>, LessFloat<Slot, Slot>, LessOrEqualFloat<Slot, Slot>,
        AddFloat<Product, Slot>, AddFloat<Product, Const>, AddFloat<Scaled, Slot>, AddFloat<Scaled, Const>,
        AddFloat<Product, Member>, AddFloat<Scaled, Member>, AddFloat<MulFloat<Member, Slot>, Slot>,
        SubFloat<Slot, Product>, SubFloat<Product, Slot>, SubFloat<Product, Product>, TwoProducts, ThreeProducts,
        AddFloat<Member, Slot>, AddFloat<Member, Const>, AddFloat<Member, Member>,
        SubFloat<Member, Slot>, SubFloat<Slot, Member>, SubFloat<Member, Member>,
        MulFloat<Member, Slot>, MulFloat<Member, Const>, MulFloat<Member, Member>,
        AddFloat<AddFloat<Slot, Slot>, Slot>, MulFloat<AddFloat<Slot, Slot>, Slot>, MulFloat<Difference, Slot>,
        MulFloat<Product, Slot>, MulFloat<Scaled, Slot>, DivFloat<Slot, Product>, AbsFloat<Difference>,
        AddFloat<MulFloat<Difference, Slot>, Slot>, Sqrt<TwoProducts>, Sqrt<ThreeProducts>,
        MulFloat<IntToFloat<Slot>, Slot>, MulFloat<IntToFloat<Slot>, Const>, DivFloat<IntToFloat<Slot>, Const>,

        // Vectors.
        Splat<false, Slot>, Splat<true, Slot>, WideSplat<false, Slot>, WideSplat<true, Slot>,
        Vector2<false, Slot, Slot>, Vector2<true, Slot, Slot>,
        Vector3<false, Slot, Slot, Slot>, Vector3<true, Slot, Slot, Slot>, Vector4<Slot, Slot, Slot, Slot>,
        Lane<false, Slot>, Lane<true, Slot>, Lane<false, WideSlot>, Lane<true, WideSlot>, Lane<false, Member>,
        WithLane<false, Slot, Slot>, WithLane<true, Slot, Slot>,
        WithLane<false, WideSlot, Slot>, WithLane<true, WideSlot, Slot>,
        AddLanes<Slot, Slot>, SubLanes<Slot, Slot>, MulLanes<Slot, Slot>, DivLanes<Slot, Slot>,
        AddLanes<WideSlot, WideSlot>, SubLanes<WideSlot, WideSlot>,
        MulLanes<WideSlot, WideSlot>, DivLanes<WideSlot, WideSlot>,
        AddIntLanes<Slot, Slot>, SubIntLanes<Slot, Slot>, MulIntLanes<Slot, Slot>,
        AddIntLanes<WideSlot, WideSlot>, SubIntLanes<WideSlot, WideSlot>, MulIntLanes<WideSlot, WideSlot>,
        Dot<2, Slot, Slot>, Dot<3, WideSlot, WideSlot>, Dot<4, WideSlot, WideSlot>,
        Stretched, WideStretched, AddLanes<Stretched, Slot>, AddLanes<WideStretched, WideSlot>,
        MulLanes<Slot, Const>, MulLanes<WideSlot, WideConst>, SubLanes<Member, Slot>, SubLanes<WideField<Slot>, WideSlot>,
        Sqrt<Dot<2, Slot, Slot>>, Sqrt<Dot<3, WideSlot, WideSlot>>,

        // Objects, globals and lists.
        Unwrap<Slot>, Unwrap<Member>, IsInstance<Slot>, Cast<Slot>,
        Member, WideField<Slot>, Field<Member>, Field<Global>, Field<Item>, Field<Unwrap<Member>>,
        Global, WideGlobal, Version<Slot>,
        Item, Element<Slot, Const>, Element<Slot, Sum>, Element<Slot, Offset>, Element<Member, Slot>,
        Element<Global, Slot>, Element<Item, Slot>, Element<Slot, AddInt<MulInt<Slot, Slot>, Slot>>,
        Cell<Slot, Slot>, WideCell<Slot, Slot>,
    }
    conditions {
        Slot, Member, Global, Item, Keep<Member>, IsInstance<Slot>, AndInt<Slot, Slot>, AndInt<Slot, Const>,
        RemInt<Slot, Slot>, Remainder<Slot>, MaskedRemainder<Slot>,
        EqualInt<Slot, Slot>, EqualInt<Slot, Const>, EqualInt<Member, Slot>, EqualInt<Member, Const>,
        EqualInt<Item, Slot>, EqualInt<Item, Const>,
        LessInt<Keep<Offset>, Slot>, LessInt<Keep<Offset>, Const>, LessInt<Keep<Offset>, Member>,
        LessInt<Slot, Slot>, LessInt<Slot, Const>, LessInt<Member, Slot>, LessInt<Slot, Member>, LessInt<Member, Const>,
        LessInt<Item, Slot>, LessInt<Slot, Item>, LessInt<Keep<Item>, Slot>, LessInt<Slot, Keep<Item>>,
        LessInt<Keep<Item>, Const>,
        EqualFloat<Slot, Slot>, EqualFloat<Slot, Const>,
        LessFloat<Slot, Slot>, LessFloat<Slot, Const>, LessFloat<Const, Slot>,
        LessFloat<Member, Slot>, LessFloat<Slot, Member>, LessFloat<Member, Const>, LessFloat<Const, Member>,
        LessFloat<TwoProducts, Slot>, LessFloat<TwoProducts, Const>,
        LessOrEqualFloat<Slot, Slot>, LessOrEqualFloat<Slot, Const>, LessOrEqualFloat<Const, Slot>,
    }
    instructions {
        // Stores.
        Store, SetField<Slot, Const>, SetField<Slot, WideSlot>, SetFieldReference<Slot, Slot>,
        SetField<Slot, AddInt<Member, Slot>>, SetField<Slot, AddInt<Member, Const>>,
        SetField<Slot, SubInt<Member, Slot>>, SetField<Slot, Keep<AddInt<Member, Const>>>,
        SetField<Slot, Keep<AddInt<Member, Slot>>>, SetField<Slot, Keep<SubInt<Member, Slot>>>,
        SetField<Slot, AddFloat<Product, Member>>, SetField<Slot, SubFloat<Member, Product>>,
        SetField<Slot, AddFloat<Product, Slot>>,
        SetField<Slot, AddFloat<MulFloat<Member, Slot>, Member>>, SetField<Slot, AddFloat<Member, Slot>>,
        SetField<Slot, SubFloat<Member, Slot>>, SetField<Slot, Keep<AddFloat<Member, Const>>>,
        SetField<Slot, Keep<AddFloat<Member, Slot>>>, SetField<Slot, Keep<SubFloat<Member, Slot>>>,
        SetField<Slot, AddLanes<Slot, Member>>, SetField<Slot, AddLanes<Stretched, Member>>,
        SetField<Slot, AddLanes<WideStretched, WideField<Slot>>>,
        SetGlobal<Slot>, SetGlobal<Const>, SetGlobal<WideSlot>,
        SetGlobal<AddInt<Global, Slot>>, SetGlobal<AddInt<Global, Const>>,
        Put, SetElement<Slot, Slot, Const>, SetElement<Slot, Slot, Item>,
        SetElement<Member, Slot, Slot>, SetElement<Slot, Sum, Slot>, SetElementReference<Slot, Slot, Slot>,
        SetElement<Slot, Slot, AddInt<Item, Slot>>, SetElement<Slot, Slot, AddInt<Item, Const>>,
        StoreToCell, SetCell<Slot, Slot, WideSlot>, SetCellReference<Slot, Slot, Slot>,
        Push<Slot, Slot>, Push<Slot, Const>, Push<Member, Slot>, PushWords<Slot>,
        New<0>, New<1>, New<2>, New<3>, NewZeroed,

        // Control.
        Call, CallMethod<Slot>, CallPrimitive, NextTurn,
        CallPrimitiveSpreading<2>, CallPrimitiveSpreading<3>, CallPrimitiveSpreading<ANY>,
        ReturnWord<Slot>, ReturnWord<Const>, ReturnWord<Member>, ReturnWord<Sum>, ReturnWord<Product>,
        Return<0>, Return<2>, Return<3>, Return<ANY>,
        Jump, Switch<Slot>, Switch<Member>,
        Check<Slot>, CheckIndex<Slot, Slot>, Unchanged, CheckStarted, Spend, Fault<Slot>, Unreachable,

        // Runs.
        (Move, Move, Move), (Move, Move, Jump), (Move, Move, Call), (Move, Move, Move, Call),
        (Move, Move, CallMethod<Slot>), (Move, Move, CallPrimitive), (Move, Move, Move, CallPrimitive),
        (Move, Move, CallPrimitiveSpreading<2>),
        (Load, Load, Load), (Store, Store, Store), (LoadCell, LoadCell), (StoreToCell, StoreToCell),
        (NextTurn, Unless<Slot>), (NextTurn, If<Slot>), (Unchanged, Count<Slot>),
        Reaching<(Count<Slot>,), Set<Item>>, Reaching<(Unchanged, Count<Slot>), Set<Item>>,
        Reaching<(Count<Slot>,), Spend>, Reaching<(Count<Const>,), Spend>,
        Reaching<(Unchanged, Count<Slot>), Spend>, Reaching<(If<Below>,), Spend>, Reaching<(Jump,), Spend>,
    }
    pairs {
        [Move, Fill, Load, Store, Set<Item>, Put, Set<Sum>, Set<Offset>] then [
            Move, Fill, Load, Store, Set<Item>, Put, Set<Sum>, Set<Offset>,
            Jump, Count<Slot>, Count<Const>, If<Below>, Unless<Below>
        ],
        [Move, Fill, Load, Set<Offset>, Set<Sum>] then [Call, CallMethod<Slot>, CallPrimitive],
        [Move, Fill, Store] then [Return<0>, ReturnWord<Slot>, ReturnWord<Const>],
        [If<Below>, Unless<Below>, If<Slot>, Unless<Slot>] then [Move, Load, Set<Item>, Set<Offset>],
        [
            Set<AddFloat<Slot, Slot>>, Set<Difference>, Set<Product>, Set<Scaled>,
            Set<AddFloat<Product, Slot>>, Set<AddFloat<Scaled, Slot>>, Set<SubFloat<Member, Slot>>
        ] then [
            Set<AddFloat<Slot, Slot>>, Set<Difference>, Set<Product>, Set<Scaled>,
            Set<AddFloat<Product, Slot>>, Set<AddFloat<Scaled, Slot>>, Set<SubFloat<Member, Slot>>,
            Load, Store, Count<Slot>
        ],
    }
}
