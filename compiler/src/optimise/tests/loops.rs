//! Rotation, hoisting, registers around loops, layout and fuel.

use gambol_bytecode::assemble;

use super::{check, count, finished, listing, optimised};

/// `for i in 0..n { body }` between `head`, which declares `n`, and `tail`.
fn counting(head: &str, body: &str, tail: &str) -> String {
    format!(
        "{head}
            i: int = Const(0)
            Jump test
        test:
            more: bool = LessInt i, n
            Branch more, body, end
        body:
            {body}
            one: int = Const(1)
            next: int = AddInt i, one
            i = Move next
            Jump test
        end:
            {tail}"
    )
}

#[test]
fn a_loop_is_tested_at_the_bottom_and_loads_once() {
    let head = "class Box\n var step: int\n fn f(n: int, sum: int, box: Box) -> int";
    let text = counting(head, "step: int = GetField(step) box\n sum = AddInt sum, step", "Return sum");
    let expected = "r3 = Const(0); r4 = LessInt r3, r0; Branch r4, block1, block3;
        block1: r5 = GetField(step) r2; r6 = Const(0); Jump block2;
        block2: Spend(5); r1 = AddInt r5, r1; r7 = Const(1); r6 = AddInt r6, r7; r8 = LessInt r6, r0; Branch r8, block2, block3;
        block3: Return r1";
    check(&text, expected);
}

#[test]
fn what_the_loop_changes_stays_in_it() {
    let head = "class Box\n var step: int\n fn f(n: int, a: Box, b: Box)";
    let text =
        counting(head, "step: int = GetField(step) a\n step = AddInt step, i\n SetField(step) b, step", "Return");
    let listing = listing(&optimised(&text));
    assert!(listing.find("Spend") < listing.find("GetField"), "{listing}");
}

#[test]
fn a_fault_is_hoisted_only_if_nothing_happens_before_it() {
    let is_hoisted = |body: &str| {
        let listing = listing(&optimised(&counting("import print(int)\n fn f(n: int, d: int)", body, "Return")));
        listing.find("DivInt") < listing.find("Spend")
    };
    assert!(is_hoisted("q: int = DivInt n, d\n CallImport(print) q"));
    assert!(!is_hoisted("CallImport(print) i\n q: int = DivInt n, d\n CallImport(print) q"));
}

#[test]
fn a_version_is_checked_only_if_the_loop_may_change_that_collection() {
    let checks = |make: &str, body: &str| {
        let head = format!(
            "fn f(n: int, xs: List<int>, ys: List<int>, names: List<bool>, lists: List<List<int>>)
                {make}
                seen: int = Version xs"
        );
        count(&optimised(&counting(&head, &format!("{body}\n CheckVersion xs, seen"), "Return")), "CheckVersion")
    };
    assert_eq!(checks("", "SetElement(0) ys, i, i"), 0);
    assert_eq!(checks("", "Push names, more"), 0);
    assert_eq!(checks("", "Push ys, i"), 1);
    assert_eq!(checks("ys = NewCollection", "Push ys, i"), 0);
    assert_eq!(checks("xs = NewCollection", "Push xs, i"), 1);
    assert_eq!(checks("ys = NewCollection\n Push lists, ys\n xs = GetElement(0) lists, n", "Push ys, i"), 1);
}

#[test]
fn swapped_variables_go_through_a_spare_register() {
    let text = counting("fn f(n: int, a: int, b: int) -> int", "t: int = Move a\n a = Move b\n b = Move t", "Return a");
    let listing = listing(&optimised(&text));
    assert!(listing.contains("r6 = Move r1; r1 = Move r2; r2 = Move r6"), "{listing}");
}

#[test]
fn a_loop_that_is_entered_in_the_middle_spends_fuel() {
    let text = "import print(int)
        fn f(resumed: bool, n: int)
            Branch resumed, second, first
        first:
            n = AddInt n, n
            Jump second
        second:
            CallImport(print) n
            Jump first";
    let unit = optimised(text);
    assert_eq!((count(&unit, "Spend"), count(&unit, "Binary"), count(&unit, "Move")), (1, 1, 0));
}

#[test]
fn finishing_keeps_loops_together_and_faults_last() {
    let text = "fn f(a: bool, text: string)
            Jump test
        unused:
            Return
        test:
            Branch a, fault, choose
        fault:
            Fault text
            Unreachable
        choose:
            Branch a, end, again
        end:
            Return
        again:
            a = Not a
            Jump test";
    let expected = "Jump block2; block1: Spend(4); r0 = Not r0; Jump block2; block2: Branch r0, block5, block3; \
        block3: Branch r0, block4, block1; block4: Return; block5: Fault r1; Unreachable";
    assert_eq!(listing(&finished(assemble(text).unwrap())), expected);
}

#[test]
fn a_loop_does_not_pay_for_what_follows_it() {
    let tail = "n = AddInt n, n\n".repeat(100) + "Return n";
    let listing = listing(&finished(assemble(&counting("fn f(n: int) -> int", "", &tail)).unwrap()));
    assert!(listing.starts_with("Spend(103)") && listing.contains("block1: Spend(6)"), "{listing}");
}
