//! Calls, the stack, its roots, and faults on their way out.

use std::fmt::Write;

use gambol_bytecode::{FunctionId, assemble};

use super::Rig;
use crate::FaultKind;
use crate::abi::{Effects, Outcome};
use crate::native::{Call, Natives};

/// `sum(n)` adds up `1..=n`. Each call keeps its term in a new object while the deeper ones run.
const RECURSION: &str = "
    fn sum(n: int) -> int
        Spend(1)
        zero: int = Const(0)
        done: bool = EqualInt n, zero
        Branch done, end, deeper
    deeper:
        term: Term = New(Term) n
        one: int = Const(1)
        less: int = SubInt n, one
        rest: int = DEEPER less @2
        own: int = GetField(value) term
        total: int = AddInt own, rest
        Return total
    end:
        Return n
    class Term
        let value: int";

fn recursion() -> Rig {
    Rig::new(&RECURSION.replace("DEEPER", "Call(sum)"))
}

#[test]
fn frames_keep_their_references_while_the_stack_grows() {
    let mut rig = recursion();
    for depth in [3, 500, 50_000, 20] {
        assert_eq!(rig.call("sum", &[depth]), Ok(vec![depth * (depth + 1) / 2]));
    }
}

#[test]
fn runaway_recursion_is_a_fault_that_leaves_the_stack_usable() {
    let mut rig = recursion();
    let fault = rig.call("sum", &[-1]).unwrap_err();
    assert!(fault.kind == FaultKind::Depth && fault.omitted_calls > 10_000);
    assert_eq!(rig.call("sum", &[4]), Ok(vec![10]));
}

#[test]
fn a_primitive_keeps_its_arguments_and_results_while_scripts_outgrow_the_stack() {
    fn through_host(call: &mut Call, n: i64) -> Outcome<i64> {
        let mut results = [0];
        // SAFETY: the first function is `sum`, and the second `deep_sum`, which take and give an `int`.
        unsafe { call.machine.call(FunctionId(u32::from(n == 7)), &[n as u64], &mut results)? };
        Ok(results[0] as i64)
    }
    let mut natives = Natives::default();
    natives.add_with(Effects::RunsScripts, "through_host", through_host);
    let deep_sum = "
        fn deep_sum(n: int) -> int
            Spend(1)
            many: int = Const(2000)
            ignored: int = Call(descend) many
            total: int = Call(sum) n
            Return total
        fn descend(n: int) -> int
            Spend(1)
            one: int = Const(1)
            done: bool = LessInt n, one
            Branch done, end, deeper
        deeper:
            n = SubInt n, one
            n = Call(descend) n
            Jump end
        end:
            Return n
        import through_host(int) -> int";
    let text = RECURSION.replace("DEEPER", "CallImport(through_host)") + deep_sum;
    let mut rig = Rig::with(assemble(&text).unwrap(), &natives, None);
    assert_eq!(rig.call("sum", &[60]), Ok(vec![60 * 61 / 2]));
}

#[test]
fn ten_thousand_wide_frames_nest() {
    let mut text = String::from(
        "fn f(n: int) -> int\n Spend(1)\n one: int = Const(1)\n done: bool = LessInt n, one\n Branch done, end, on\non:\n",
    );
    (0..600).for_each(|index| writeln!(text, "v{index}: int = MulInt n, n").unwrap());
    text += "n = SubInt n, one\n n = Call(f) n\n Jump add\nadd:\n";
    (0..600).for_each(|index| writeln!(text, "n = XorInt n, v{index}").unwrap());
    text += "Jump end\nend:\n Return n";
    assert_eq!(Rig::new(&text).call("f", &[10_000]), Ok(vec![0]));
}

#[test]
fn a_function_may_keep_seventy_thousand_references_across_as_many_allocations() {
    let count = 70_000;
    let mut text = String::from("class Term\n let value: int\nfn f(n: int) -> int\n");
    (0..count).for_each(|index| writeln!(text, "t{index}: Term = New(Term) n").unwrap());
    text += "value: int = Const(0)\n";
    (0..count).for_each(|index| writeln!(text, "value = GetField(0) t{index}\n n = AddInt n, value").unwrap());
    assert_eq!(Rig::new(&(text + "Return n")).call("f", &[2]), Ok(vec![2 + 2 * count]));
}

#[test]
fn a_method_is_chosen_by_class_and_a_fault_names_each_caller() {
    let mut rig = Rig::new(
        "interface Shape
        method Shape area(int) -> int
        class Square : Shape
            let side: int
            area = Square.area
        class Hole : Shape
            area = Hole.area
        fn Square.area(this: Square, parts: int) -> int
            side: int = GetField(side) this
            side = DivInt side, parts @1
            Return side
        fn Hole.area(this: Hole, parts: int) -> int
            Return parts
        fn both(parts: int) -> int, int, bool
            Spend(1)
            twelve: int = Const(12)
            shape: Shape = New(Hole)
            a: int = CallMethod(area) shape, parts @2
            shape = New(Square) twelve
            b: int = CallMethod(area) shape, parts @3
            is_hole: bool = IsInstance(Hole) shape
            Return a, b, is_hole
        fn cast()
            shape: Shape = New(Hole)
            square: Square = Cast(Square) shape @4
            Return",
    );
    assert_eq!(rig.call("both", &[4]), Ok(vec![4, 3, 0]));
    assert_eq!(rig.fault("both", &[0]), ("division by zero".into(), vec![1, 3]));
    assert_eq!(rig.fault("cast", &[]), ("this is not a `Square`".into(), vec![4]));
}

#[test]
fn fuel_runs_out_at_the_first_spend_that_it_does_not_cover() {
    let unit = assemble(&RECURSION.replace("DEEPER", "Call(sum)")).unwrap();
    let mut rig = Rig::with(unit, &Natives::default(), Some(10));
    assert_eq!(rig.call("sum", &[5]), Ok(vec![15]));
    assert_eq!(rig.machine.fuel, 4);
    assert_eq!(rig.fault("sum", &[5]).1, [2; 4]);
}

#[test]
fn a_global_is_checked_only_until_all_have_started() {
    let mut rig = Rig::new(
        "fn start() -> int
            laps: int = GetGlobal(laps, 0) @1
            Return laps
        global var laps: int = start",
    );
    assert!(rig.fault("start", &[]).0.contains("before it has started"));
    rig.machine.globals_started = 1;
    assert_eq!(rig.call("start", &[]), Ok(vec![0]));
}
