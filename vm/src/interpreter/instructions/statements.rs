//! The nodes that stand at the root of a tree: stores, allocations, calls, jumps and checks.

use std::marker::PhantomData;

use gambol_bytecode::{ClassId, FunctionId, GlobalId, StringId};

use super::values::{class_of, version_of};
use super::{ANY, Break, Flow, Form, Halt, Instruction, Kind, Pattern, Value, Word};
use crate::abi::{Allocation, LinkedImport, Outcome, Trap};
use crate::interpreter::cursor::{Address, Bits, Cursor, Shared, SlotId, WORD};
use crate::interpreter::routine::Routine;
use crate::interpreter::stack::Site;

nodes! { Instruction, cursor;
    /// Stores to a slot.
    Set<V: Value>(value) with (slot: SlotId) as Kind::Set => store(cursor.slot(slot), value);
    /// Stores to a field, through the write barrier if `IS_REFERENCE`.
    StoreField[IS_REFERENCE: bool]<A: Word, V: Value>(object, value) with (offset: u32)
        as Kind::SetField { is_reference: IS_REFERENCE } =>
        store_in_heap(cursor, IS_REFERENCE, Address::within(object, offset as usize), value);
    /// Stores to a global.
    SetGlobal<V: Value>(value) with (offset: u32) as Kind::SetGlobal => store(cursor.global(offset), value);
    /// Stores an element that is one word. Faults unless the index is in range.
    StoreElement[IS_REFERENCE: bool]<L: Word, I: Word, V: Word>(list, index, value) with (site: Site)
        as Kind::SetElement { is_reference: IS_REFERENCE } => {
        let element = cursor.element(list, index, WORD, site)?;
        store_in_heap(cursor, IS_REFERENCE, element, value)
    };
    /// Stores to a part of a larger element. Faults unless the index is in range.
    StoreCell[IS_REFERENCE: bool]<L: Word, I: Word, V: Value>(list, index, value)
        with (stride: u32, offset: u32, site: Site) as Kind::SetCell { is_reference: IS_REFERENCE } => {
        let element = cursor.element(list, index, stride, site)?;
        store_in_heap(cursor, IS_REFERENCE, element.plus(offset as usize), value)
    };

    /// Adds an element that is one word. A safepoint follows.
    Push<L: Word, V: Word>(list, value) with (is_reference: u32) as Kind::Push =>
        store(cursor.append(list, WORD, || if is_reference != 0 { value } else { 0 })?, value);
    /// Adds an element of any other size. A safepoint follows, and the slot of each word.
    PushWords<L: Word>(list) with (words: u32) as Kind::PushWords => {
        let element = cursor.append(list, words * WORD, || 0)?;
        gather(cursor, element, words)
    };
    /// Makes an object with only a header before its fields. A safepoint follows, the slot of each word, and its own.
    New[WORDS: usize]<>() as Kind::New { words: WORDS } => {
        let object = allocate(cursor)?;
        gather(cursor, Address::within(object, WORD as usize), WORDS as u32)?;
        store(cursor.next_slot(), object)
    };
    /// As `New`, for an object or a collection that has some words of zero between its header and any fields.
    NewZeroed<>() with (zeros: u32, words: u32) as Kind::NewZeroed => {
        let object = allocate(cursor)?;
        let word = |index: u32| Address::within(object, (index * WORD) as usize);
        (1..=zeros).for_each(|index| word(index).store(0u64));
        gather(cursor, word(1 + zeros), words)?;
        store(cursor.next_slot(), object)
    };
    /// Gives the next component to take its turn, or `none`.
    NextTurn<>() with (class: u32, component_slot: SlotId, second_slot: SlotId) as Kind::NextTurn => {
        let (component, is_second) = cursor.machine.next_turn(ClassId(class));
        cursor.slot(component_slot).store(component);
        store(cursor.slot(second_slot), u64::from(is_second))
    };

    /// Calls a function. A safepoint follows, and a slot for each word of the results, which the callee's return fills.
    Call<>() with (routine: Shared<Routine>, arguments: SlotId) as Kind::Call => {
        cursor.call(routine.get(), arguments)?;
        Err(Break::Jumped)
    };
    /// Passes a receiver as the first argument, and calls the function that its class has. Goes on as `Call`.
    CallMethod<A: Word>(receiver) with (functions: Shared<FunctionId>, routines: Shared<Routine>, arguments: SlotId)
        as Kind::CallMethod => {
        cursor.slot(arguments).store(receiver);
        cursor.call(routines.entry(functions.entry(class_of(receiver)).0), arguments)?;
        Err(Break::Jumped)
    };
    /// Calls a primitive with at most one result. A safepoint follows, and the result's slot.
    CallPrimitive<>() with (import: Shared<LinkedImport>, arguments: SlotId) as Kind::CallPrimitive => {
        let (link, result) = (cursor.safepoint(), cursor.next_slot());
        Ok(cursor.call_primitive(import.get(), link, cursor.slot(arguments), result)?)
    };
    /// Calls a primitive with more results. A safepoint follows, and the slot to which each word of them goes on.
    CallPrimitiveSpreading[WORDS: usize]<>() with (import: Shared<LinkedImport>, arguments: SlotId, results: SlotId)
        as Kind::CallPrimitiveSpreading { words: WORDS } => {
        let (words, link, results) = (word_count::<WORDS>(cursor), cursor.safepoint(), cursor.slot(results));
        cursor.call_primitive(import.get(), link, cursor.slot(arguments), results)?;
        (0..words).for_each(|word| cursor.next_slot().store(results.plus((word * WORD) as usize).load::<u64>()));
        Ok(())
    };
    /// Ends a call whose result is one word.
    ReturnWord<V: Word>(value) as Kind::ReturnWord => {
        cursor.return_to_caller();
        cursor.next_slot().store(value);
        Err(Break::Jumped)
    };
    /// Ends any other call. The slot of each word of the results follows.
    Return[WORDS: usize]<>() as Kind::Return { words: WORDS } => {
        let (words, mut callee) = (word_count::<WORDS>(cursor), cursor.return_to_caller());
        (0..words).for_each(|_| cursor.next_slot().store(callee.next_word()));
        Err(Break::Jumped)
    };
    /// Ends the activation. It is what a function that was called from outside returns to.
    Finish<>() as Kind::Finish => Err(cursor.halt(Halt::Finished).into());

    /// Jumps, by a distance from its own end.
    Jump<>() with (distance: i32) as Kind::Jump => jump(cursor, distance);
    /// Jumps if whether a word differs from zero is `WHEN`.
    Branch[WHEN: bool]<A: Word>(condition) with (distance: i32) as Kind::Branch { when: WHEN } =>
        if (condition != 0) == WHEN { jump(cursor, distance) } else { fall_through() };
    /// Takes one of the distances that follow: one for each case, and the last for any other value.
    Switch<A: Word>(value) with (cases: u32) as Kind::Switch => {
        cursor.jump(value.min(cases.into()) as isize * size_of::<i32>() as isize);
        let distance = cursor.operand();
        jump(cursor, distance)
    };

    /// Faults unless a condition holds.
    Check<A: Word>(condition) with (message: u32, site: Site) as Kind::Check =>
        require(cursor, condition != 0, Trap::Check(StringId(message)), site);
    /// Faults unless an index is in range.
    CheckIndex<L: Word, I: Word>(list, index) with (site: Site) as Kind::CheckIndex =>
        Ok(cursor.element(list, index, 0, site).map(drop)?);
    /// Faults unless a collection still has a version.
    CheckVersion<A: Word, V: Word>(collection, version) with (site: Site) as Kind::CheckVersion =>
        require(cursor, version_of(collection) == version, Trap::CollectionChanged, site);
    /// Faults unless a global has started.
    CheckStarted<>() with (global: u32, site: Site) as Kind::CheckStarted =>
        require(cursor, global < cursor.machine.globals_started, Trap::NotStarted(GlobalId(global)), site);
    /// Spends fuel, or faults if less is left.
    Spend<>() with (amount: u32, site: Site) as Kind::Spend => {
        require(cursor, cursor.machine.fuel >= amount.into(), Trap::OutOfFuel, site)?;
        cursor.machine.fuel -= i64::from(amount);
        Ok(())
    };
    /// Faults with a string.
    Fault<A: Word>(message) with (site: Site) as Kind::Fault => Err(cursor.fault(message, site).into());
    /// Faults, where no run of a sound program can get.
    Unreachable<>() as Kind::Unreachable => require(cursor, false, Trap::Unreachable, Site::new(None));
}

pub(super) type SetField<A, V> = StoreField<false, A, V>;
pub(super) type SetFieldReference<A, V> = StoreField<true, A, V>;
pub(super) type SetElement<L, I, V> = StoreElement<false, L, I, V>;
pub(super) type SetElementReference<L, I, V> = StoreElement<true, L, I, V>;
pub(super) type SetCell<L, I, V> = StoreCell<false, L, I, V>;
pub(super) type SetCellReference<L, I, V> = StoreCell<true, L, I, V>;
pub(super) type If<A> = Branch<true, A>;
pub(super) type Unless<A> = Branch<false, A>;

#[inline(always)]
fn store(place: Address, value: impl Bits) -> Flow {
    place.store(value);
    Ok(())
}

#[inline(always)]
fn store_in_heap(cursor: &mut Cursor, is_reference: bool, cell: Address, value: impl Bits) -> Flow {
    if is_reference {
        cursor.before_overwriting(cell);
    }
    store(cell, value)
}

/// Copies a word from each of the slots that the next operands name.
#[inline(always)]
fn gather(cursor: &mut Cursor, target: Address, words: u32) -> Flow {
    (0..words).try_for_each(|word| store(target.plus((word * WORD) as usize), cursor.next_slot().load::<u64>()))
}

#[inline(always)]
fn allocate(cursor: &mut Cursor) -> Outcome<u64> {
    let allocation = Allocation { header: cursor.operand(), space: cursor.operand(), size: cursor.operand() };
    cursor.allocate(allocation)
}

#[inline(always)]
fn word_count<const WORDS: usize>(cursor: &mut Cursor) -> u32 {
    if WORDS == ANY { cursor.operand() } else { WORDS as u32 }
}

#[inline(always)]
fn jump(cursor: &mut Cursor, distance: i32) -> Flow {
    cursor.jump(distance as isize);
    Err(Break::Jumped)
}

/// The hint keeps a branch a branch. As a conditional move, it would make all later work wait for its condition.
#[inline(always)]
fn fall_through() -> Flow {
    std::hint::cold_path();
    Ok(())
}

#[inline(always)]
fn require(cursor: &mut Cursor, holds: bool, trap: Trap, site: Site) -> Flow {
    if holds { Ok(()) } else { Err(cursor.trap(trap, site).into()) }
}
