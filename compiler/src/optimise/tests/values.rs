//! Folding, reuse of values, dead code and branches.

use super::{check, count, optimised};

#[test]
fn constants_fold_and_copies_vanish() {
    let text = "fn f(x: int) -> int
        a: int = Const(6)
        b: int = Const(7)
        c: int = MulInt a, b
        d: int = Move x
        d = AddInt c, d
        zero: int = SubInt x, x
        e: int = AddInt d, zero
        Return e";
    check(text, "r1 = Const(42); r2 = AddInt r0, r1; Return r2");
}

#[test]
fn an_unused_division_stays_unless_it_cannot_fault() {
    let text = "fn f(x: int)
        zero: int = Const(0)
        two: int = Const(2)
        a: int = DivInt x, two
        b: int = DivInt two, zero
        c: int = RemInt two, x
        Return";
    assert_eq!(count(&optimised(text), "Binary"), 2);
}

#[test]
fn float_identities_respect_negative_zero_and_rounding() {
    let text = "fn f(x: float) -> float
        zero: float = Const(0.0)
        three: float = Const(3.0)
        four: float = Const(4.0)
        x = AddFloat x, zero
        x = DivFloat x, three
        x = DivFloat x, four
        Return x";
    let expected = "r1 = Const(0.0); r2 = AddFloat r0, r1; r3 = Const(3.0); r4 = DivFloat r2, r3;
        r5 = Const(0.25); r6 = MulFloat r4, r5; Return r6";
    check(text, expected);
}

#[test]
fn vectors_fold_in_32_bits() {
    let text = "fn f() -> float
        tenth: float = Const(0.1)
        v: vec2 = MakeVector tenth, tenth
        twice: vec2 = Lanewise(Add) v, v
        y: float = GetLane(1) twice
        Return y";
    check(text, &format!("r0 = Const({:?}); Return r0", f64::from(0.1f32 + 0.1f32)));
}

const CELLS: &str = "class Base
        var hp: int
        var armor: int
        let id: int
    class Derived : Base
    import anything()
    pure nothing()
    ";

/// How many loads of `field` are left, of one before and one after `between`.
fn loads_around(field: &str, between: &str) -> usize {
    let text = format!(
        "{CELLS} fn f(a: Base, b: Derived, n: int) -> int, int
            before: int = GetField({field}) a
            {between}
            after: int = GetField({field}) a
            Return before, after"
    );
    count(&optimised(&text), "GetField")
}

#[test]
fn a_load_is_repeated_only_if_its_cell_may_have_changed() {
    assert_eq!(loads_around("hp", "SetField(armor) b, n"), 1);
    assert_eq!(loads_around("hp", "SetField(hp) a, n"), 1);
    assert_eq!(loads_around("hp", "SetField(hp) b, n"), 2);
    assert_eq!(loads_around("hp", "CallImport(nothing)"), 1);
    assert_eq!(loads_around("hp", "CallImport(anything)"), 2);
    assert_eq!(loads_around("id", "CallImport(anything)"), 1);
}

#[test]
fn a_store_on_one_path_spoils_a_load_after_the_join() {
    let between =
        "c: bool = LessInt n, before\n Branch c, store, join\n store:\n SetField(hp) b, n\n Jump join\n join:";
    assert_eq!(loads_around("hp", between), 2);
    assert_eq!(loads_around("armor", between), 1);
}

#[test]
fn an_unused_element_is_still_checked_but_only_once() {
    check("fn f(xs: List<int>, i: int)\n x: int = GetElement(0) xs, i\n Return", "CheckIndex r0, r1; Return");
    let text = "fn f(xs: List<(int, int, int)>, i: int) -> int
        a: int = GetElement(0) xs, i
        b: int = GetElement(1) xs, i
        c: int = GetElement(2) xs, i
        Return b";
    check(text, "r2 = GetElement(1) r0, r1; Return r2");
}

#[test]
fn an_index_is_checked_again_after_the_list_may_have_shrunk() {
    let text = "import list_truncate<int>(List<int>, int)
        fn f(xs: List<int>, i: int)
            CheckIndex xs, i
            Push xs, i
            CheckIndex xs, i
            CallImport(list_truncate) xs, i
            CheckIndex xs, i
            Return";
    check(text, "CheckIndex r0, r1; Push r0, r1; CallImport(list_truncate) r0, r1; CheckIndex r0, r1; Return");
}

#[test]
fn a_global_is_folded_only_once_it_has_started() {
    let seven = "fn seven() -> int\n n: int = Const(7)\n Return n";
    let read = "fn f() -> int\n n: int = GetGlobal(late, 0)\n Return n";
    check(&format!("{seven}\n{read}\nglobal let late: int = seven"), "r0 = Const(7); Return r0");
    let early = format!("{seven}\n{read}\nglobal let early: int = f\nglobal let late: int = seven");
    check(&early, "r0 = GetGlobal(late, 0); Return r0");
}

#[test]
fn a_test_that_was_just_made_is_not_made_again() {
    let text = "fn f(a: int, b: int) -> int
            less: bool = LessInt a, b
            Branch less, again, no
        again:
            opposite: bool = LessOrEqualInt b, a
            Branch opposite, no, yes
        yes:
            Return a
        no:
            Return b";
    check(text, "r2 = LessInt r0, r1; Branch r2, block1, block2; block1: Return r0; block2: Return r1");
}

#[test]
fn a_chain_of_conditions_needs_no_flag() {
    let text = "fn f(a: int, b: int, c: int) -> int
            both: bool = LessInt a, b
            Branch both, second, test
        second:
            both = LessInt b, c
            Jump test
        test:
            Branch both, yes, no
        yes:
            Return a
        no:
            Return c";
    let expected =
        "r3 = LessInt r0, r1; Branch r3, block1, block3; block1: r4 = LessInt r1, r2; Branch r4, block2, block3;
        block2: Return r0; block3: Return r2";
    check(text, expected);
}

#[test]
fn types_decide_tests_of_references() {
    let text = format!(
        "{CELLS} class Other
        fn f(b: Derived) -> bool, bool, Derived
            maybe: Base? = Move b
            present: bool = IsPresent maybe
            other: bool = IsInstance(Other) maybe
            same: Derived = Cast(Derived) maybe
            Return present, other, same"
    );
    check(&text, "r1 = Const(true); r2 = Const(false); Return r1, r2, r0");
}

#[test]
fn a_huge_function_is_optimised() {
    let body = "y = AddInt x, x\n x = XorInt y, x\n unused = MulInt x, y\n copy = Move x\n".repeat(25_000);
    let text = format!("fn f(x: int, y: int, unused: int, copy: int) -> int\n{body} Return copy");
    assert_eq!(count(&optimised(&text), "Binary"), 50_000);
}

#[test]
fn only_a_primitive_of_plain_values_is_called_once_for_equal_arguments() {
    let calls = |import: &str, operand: &str| {
        let text = format!(
            "{import}
            fn f(x: float, text: string, xs: List<int>) -> float, float
                a: float = CallImport(primitive) {operand}
                b: float = CallImport(primitive) {operand}
                Return a, b"
        );
        count(&optimised(&text), "CallImport")
    };
    assert_eq!(calls("pure primitive(float) -> float", "x"), 1);
    assert_eq!(calls("pure primitive(string) -> float", "text"), 1);
    assert_eq!(calls("pure primitive(List<int>) -> float", "xs"), 2);
    assert_eq!(calls("pure primitive() -> float", ""), 2);
    assert_eq!(calls("import primitive(float) -> float", "x"), 2);
}
