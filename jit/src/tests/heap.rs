//! Objects and lists: dispatch, roots, the barrier, and loads that must not be reused.

use gambol_vm::{Collector, FaultKind, Settings};

use super::Script;

#[test]
fn classes_are_tested_and_dispatched_whatever_their_ids() {
    let mut script = Script::new(
        "class Before
         interface Named
         method Named number() -> int
         abstract Base
         class First : Base, Named
             number = one
         class Between : Base
         class Last : Base, Named
             number = two
         fn one(this: Named) -> int
             r: int = Const(1)
             Return r
         fn two(this: Named) -> int
             r: int = Const(2)
             Return r
         fn make(kind: int) -> Base?
             r: Base? = Const(zero)
             Switch kind, first, between, last, end
         first:
             r = New(First)
             Return r
         between:
             r = New(Between)
             Return r
         last:
             r = New(Last)
             Return r
         end:
             Return r
         fn tests(kind: int) -> bool, bool, bool, bool
             Spend(1)
             it: Base? = Call(make) kind
             named: bool = IsInstance(Named) it
             base: bool = IsInstance(Base) it
             last: bool = IsInstance(Last) it
             before: bool = IsInstance(Before) it
             Return named, base, last, before
         fn number(kind: int) -> int
             Spend(1)
             it: Base? = Call(make) kind
             named: Named = Cast(Named) it
             kind = CallMethod(number) named
             Return kind",
    );
    for (kind, expected) in (0..).zip([[1, 1, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0]]) {
        assert_eq!(script.call("tests", &[kind]).unwrap(), expected);
    }
    let refusal = Err("this is not a `Named`".to_owned());
    for (kind, expected) in [(0, Ok(1)), (1, refusal.clone()), (2, Ok(2)), (3, refusal), (0, Ok(1))] {
        assert_eq!(script.ints("number", &[kind]), expected);
    }
}

/// Builds `n` boxes, moving each through a field and a list while allocating, and sums them.
const BOXES: &str = "
    class Box
        var inner: Box?
        let value: int
    fn wrap(value: int) -> Box
        none: Box? = Const(zero)
        it: Box = New(Box) none, value
        Return it
    fn f(n: int) -> int
        Spend(1)
        boxes: List<Box> = NewCollection
        one: int = Const(1)
        none: Box? = Const(zero)
        sum: int = Const(0)
        holder: Box = Call(wrap) sum
        SetField(inner) holder, holder
        i: int = Const(0)
        Jump fill
    fill:
        Spend(1)
        i = AddInt i, one
        fresh: Box = Call(wrap) i
        old: Box? = GetField(inner) holder
        SetField(inner) holder, fresh
        waste: Box = Call(wrap) i
        outer: Box = New(Box) old, i
        Push boxes, outer
        more: bool = LessInt i, n
        Branch more, fill, add
    add:
        Spend(1)
        i = SubInt i, one
        outer = GetElement(0) boxes, i
        old = GetField(inner) outer
        fresh = Unwrap old
        value: int = GetField(value) fresh
        sum = AddInt sum, value
        more = LessOrEqualInt one, i
        Branch more, add, end
    end:
        Return sum";

#[test]
fn live_objects_survive_every_mode_of_the_collector() {
    for (collector, n) in
        [(Collector::Paced, 200_000), (Collector::AtEveryAllocation, 300), (Collector::Interleaved, 3_000)]
    {
        let mut settings = Settings::default();
        settings.collector = collector;
        assert_eq!(Script::with(BOXES, &settings).ints("f", &[n]), Ok(n * (n - 1) / 2), "{collector:?}");
    }
}

#[test]
fn a_full_heap_is_a_fault() {
    let mut settings = Settings::default();
    settings.max_memory = 1 << 20;
    let mut script = Script::with(BOXES, &settings);
    assert_eq!(script.call("f", &[1 << 40]).unwrap_err().kind, FaultKind::Memory);
    assert_eq!(script.ints("f", &[4]), Ok(6));
}

#[test]
fn a_change_is_seen_through_another_name_for_the_same_list() {
    let mut script = Script::new(
        "fn f(n: int, last: int) -> int
             Spend(1)
             xs: List<int> = NewCollection
             Push xs, n
             n = Call(grow) xs, xs, n, last
             Return n
         fn grow(xs: List<int>, ys: List<int>, n: int, last: int) -> int
             one: int = Const(1)
             i: int = Const(0)
             Jump again
         again:
             Spend(1)
             x: int = GetElement(0) xs, i
             x = AddInt x, one
             SetElement(0) ys, i, x
             x = GetElement(0) xs, i
             Push ys, x
             i = AddInt i, one
             length: int = Length xs
             more: bool = LessInt length, n
             Branch more, again, end
         end:
             x = GetElement(0) xs, last
             Return x
         fn walk() -> int
             xs: List<int> = NewCollection
             version: int = Version xs
             CheckVersion xs, version
             Push xs, version
             CheckVersion xs, version
             Return version",
    );
    assert_eq!(script.ints("f", &[100, 99]), Ok(199));
    assert_eq!(script.ints("f", &[100, 100]), Err("index 100 is out of range for a length of 100".into()));
    assert_eq!(script.ints("f", &[5, -1]), Err("index -1 is out of range for a length of 5".into()));
    assert!(script.ints("walk", &[]).unwrap_err().contains("changed size"));
}

#[test]
fn a_store_through_a_subclass_is_seen_through_its_base() {
    let mut script = Script::new(
        "class Base
             var count: int
         class Derived : Base
         fn f(n: int) -> int
             Spend(1)
             it: Derived = New(Derived) n
             n = Call(double) it, it
             Return n
         fn double(base: Base, derived: Derived) -> int
             n: int = GetField(count) base
             n = AddInt n, n
             SetField(count) derived, n
             n = GetField(count) base
             Return n",
    );
    assert_eq!(script.ints("f", &[21]), Ok(42));
}

#[test]
fn a_vector_of_two_lanes_leaves_its_neighbour_alone() {
    let mut script = Script::new(
        "class Pair
             var at: vec2
             let after: int
         fn f(at: vec2, after: int) -> vec2, int
             Spend(1)
             origin: vec2 = Const(zero)
             pair: Pair = New(Pair) origin, after
             SetField(at) pair, at
             at, after = Call(read) pair
             Return at, after
         fn read(pair: Pair) -> vec2, int
             at: vec2 = GetField(at) pair
             after: int = GetField(after) pair
             Return at, after",
    );
    assert_eq!(script.call("f", &[0x3f80_0000_4000_0000, 7]).unwrap(), [0x3f80_0000_4000_0000, 7]);
}
