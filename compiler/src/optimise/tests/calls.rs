//! Inlining, devirtualisation and scalar replacement.

use super::{check, count, function_f, optimised};

#[test]
fn an_inlined_optional_becomes_a_branch() {
    let text = "fn positive(n: int) -> bool, int
            zero: int = Const(0)
            ok: bool = LessInt zero, n
            Branch ok, some, none
        some:
            yes: bool = Const(true)
            Return yes, n
        none:
            no: bool = Const(false)
            Return no, zero
        fn f(n: int, fallback: int) -> int
            present: bool, value: int = Call(positive) n
            Branch present, some, none
        some:
            Return value
        none:
            Return fallback";
    check(text, "r2 = Const(0); r3 = LessInt r2, r0; Branch r3, block1, block2; block1: Return r0; block2: Return r1");
    assert_eq!(optimised(text).functions.len(), 1);
}

#[test]
fn inlined_code_keeps_every_frame_of_its_trace() {
    let text = "fn inner(n: int) -> int
            q: int = DivInt n, n @1
            Return q
        fn wrapper(n: int) -> int
            q: int = Call(inner) n
            r: int = RemInt q, n
            Return r
        fn middle(n: int) -> int
            q: int = Call(wrapper) n @2
            Return q
        fn f(n: int) -> int
            q: int = Call(middle) n @3
            Return q";
    let unit = optimised(text);
    let trace = |step: &gambol_bytecode::Step| -> Vec<_> {
        let sites = std::iter::successors(step.site, |&site| unit.sites[site].inlined_at).map(|site| unit.sites[site]);
        sites.map(|site| (unit.strings[site.function].as_str(), site.line)).collect()
    };
    let traces: Vec<_> = function_f(&unit).steps().map(trace).collect();
    assert_eq!(traces, [vec![("inner", 1), ("middle", 2), ("f", 3)], vec![("middle", 2), ("f", 3)]]);
    assert_eq!(unit.sites.len(), 3);
}

const CLOSURES: &str = "interface Action
    method Action run(int)
    class Box
        var value: int
    class Add : Action
        let total: Box
        run = Add.run
    class Idle : Action
        run = Idle.run
    import keep(Action)
    fn Add.run(this: Add, n: int)
        total: Box = GetField(total) this
        old: int = GetField(value) total
        new: int = AddInt old, n
        SetField(value) total, new
        Return
    fn Idle.run(this: Idle, n: int)
        Return
    fn run_if(action: Action, n: int, wanted: bool)
        Branch wanted, run, end
    run:
        CallMethod(run) action, n
        Jump end
    end:
        Return
    fn f(start: int, n: int, wanted: bool) -> int
        total: Box = New(Box) start
        action: Action = New(Add) total
        Call(run_if) action, n, wanted
        // more
        result: int = GetField(value) total
        Return result";

#[test]
fn a_closure_and_its_box_dissolve() {
    check(CLOSURES, "Branch r2, block1, block2; block1: r0 = AddInt r0, r1; Return r0; block2: Return r0");
}

#[test]
fn a_closure_that_escapes_keeps_its_box() {
    let unit = optimised(&CLOSURES.replace("// more", "CallImport(keep) action"));
    assert_eq!((count(&unit, "New"), count(&unit, "SetField"), count(&unit, "CallMethod")), (2, 1, 0));
}

#[test]
fn a_method_is_called_directly_only_if_it_has_one_implementation() {
    let text = "abstract Shape
        method Shape size() -> int
        class Square : Shape
            let side: int
            size = Square.size
        // more
        fn Square.size(this: Square) -> int
            side: int = GetField(side) this
            Return side
        fn Dot.size(this: Shape) -> int
            zero: int = Const(0)
            Return zero
        fn f(shape: Shape) -> int
            size: int = CallMethod(size) shape
            Return size";
    check(text, "r1 = Cast(Square) r0; r2 = GetField(side) r1; Return r2");
    let two = text.replace("// more", "class Dot : Shape\n size = Dot.size");
    check(&two, "Spend(2); r1 = CallMethod(size) r0; Return r1");
}

#[test]
fn recursion_is_unrolled_once() {
    let text = "fn f(n: int) -> int
            two: int = Const(2)
            small: bool = LessInt n, two
            Branch small, end, recur
        end:
            Return n
        recur:
            m: int = SubInt n, two
            a: int = Call(f) m
            b: int = Call(f) a
            Return b";
    assert_eq!(count(&optimised(text), "Call"), 4);
}

#[test]
fn calls_that_double_at_each_level_stay_small() {
    let level = |n: usize| format!("fn g{}(x: int) -> int\n x = Call(g{n}) x\n x = Call(g{n}) x\n Return x\n", n + 1);
    let levels: String = (0..40).map(level).collect();
    let text = format!("fn g0(x: int) -> int\n x = MulInt x, x\n Return x\n{levels}").replace("g40", "f");
    let steps: usize = optimised(&text).functions.values().iter().map(|function| function.steps().count()).sum();
    assert!(steps < 4_000, "{steps}");
}
