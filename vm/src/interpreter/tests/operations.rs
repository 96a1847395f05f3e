//! Each operation, in each form that the translator may give it, against the one definition of arithmetic.

use gambol_bytecode::Scalar;
use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};

use super::Rig;

const INTS: [i64; 17] =
    [0, 1, -1, 2, -2, 3, 7, -7, 64, -65, 256, 10_007, i32::MAX as i64, 1 << 62, i64::MAX, i64::MIN, i64::MIN + 1];
const FLOATS: [f64; 9] = [0.0, -0.0, 1.0, -1.5, 0.25, 3.0, 1e300, f64::NEG_INFINITY, f64::NAN];

fn name_of(ty: Scalar) -> String {
    format!("{ty:?}").to_lowercase()
}

/// Values of a type, each as its word and as a literal.
fn samples(ty: Scalar) -> Vec<(i64, String)> {
    match ty {
        Scalar::Int => INTS.map(|value| (value, value.to_string())).into(),
        Scalar::Float => FLOATS.map(|value| (value.to_bits() as i64, format!("{value:?}"))).into(),
        _ => [false, true].map(|value| (value.into(), value.to_string())).into(),
    }
}

/// Makes all NaNs one.
fn canonical(ty: Scalar, word: u64) -> u64 {
    if ty == Scalar::Float && f64::from_bits(word).is_nan() { f64::NAN.to_bits() } else { word }
}

fn result_of(rig: &mut Rig, function: &str, arguments: &[i64], ty: Scalar) -> Option<u64> {
    rig.call(function, arguments).ok().map(|results| canonical(ty, results[0] as u64))
}

#[test]
fn every_unary_operation_has_its_meaning() {
    for &op in UnaryOp::ALL {
        let (operand, result) = op.signature();
        let (from, to) = (name_of(operand), name_of(result));
        let mut rig = Rig::new(&format!("fn f(a: {from}) -> {to}\n r: {to} = {op:?} a\n Return r"));
        for (a, _) in samples(operand) {
            assert_eq!(
                result_of(&mut rig, "f", &[a], result),
                Some(canonical(result, op.apply(a as u64))),
                "{op:?} {a}"
            );
        }
    }
}

#[test]
fn every_binary_operation_has_its_meaning_with_constants_and_in_branches() {
    let yes = "yes:\n t: bool = Const(true)\n Return t";
    let no = "no:\n f: bool = Const(false)\n Return f";
    let endings =
        ["Return r".into(), format!("Branch r, yes, no\n{yes}\n{no}"), format!("Branch r, yes, no\n{no}\n{yes}")];
    for &op in BinaryOp::ALL {
        let (operand, result) = op.signature();
        let (from, to) = (name_of(operand), name_of(result));
        for ending in &endings[..if result == Scalar::Bool { 3 } else { 1 }] {
            for (constant, literal) in samples(operand) {
                let rest = |operands| format!("r: {to} = {op:?} {operands}\n {ending}");
                let head = format!("(a: {from}) -> {to}\n k: {from} = Const({literal})");
                let mut rig = Rig::new(&format!(
                    "fn plain(a: {from}, b: {from}) -> {to}\n {}\n fn left{head}\n {}\n fn right{head}\n {}",
                    rest("a, b"),
                    rest("k, a"),
                    rest("a, k"),
                ));
                for (value, _) in samples(operand) {
                    let expected = |a, b| op.apply(a as u64, b as u64).map(|word| canonical(result, word));
                    let found = [("plain", &[value, constant][..]), ("right", &[value]), ("left", &[value])]
                        .map(|(function, arguments)| result_of(&mut rig, function, arguments, result));
                    let wanted = [expected(value, constant), expected(value, constant), expected(constant, value)];
                    assert_eq!(found, wanted, "{op:?} of {value} and {literal}, then {ending}");
                }
            }
        }
    }
}

#[test]
fn vectors_keep_their_lanes_through_fields_elements_and_calls() {
    let mut rig = Rig::new(
        "class Body
            var at: vec3
        fn swap(a: vec3, n: int, b: ivec2) -> ivec2, int, vec3
            Return b, n, a
        fn f(x: int, y: int) -> int, int, int
            Spend(1)
            fx: float = IntToFloat x
            fy: float = IntToFloat y
            v: vec3 = MakeVector fx, fy, fx
            twos: vec3 = MakeVector fy, fy, fy
            cell: ivec2 = MakeVector x, y
            body: Body = New(Body) v
            list: List<vec3> = NewCollection
            Push list, twos
            cell, x, v = Call(swap) v, x, cell
            zero: int = Const(0)
            twos = GetElement(0) list, zero
            v = Lanewise(Mul) v, twos
            SetField(at) body, v
            v = GetField(at) body
            v = WithLane(0) v, fy
            dot: float = Dot v, twos
            whole: int = FloatToInt dot
            cell = Lanewise(Sub) cell, cell
            cell = WithLane(1) cell, x
            first: int = GetLane(0) cell
            second: int = GetLane(1) cell
            Return whole, first, second",
    );
    assert_eq!(rig.call("f", &[-4, 2]), Ok(vec![2 * (2 + 4 - 8), 0, -4]));
}

#[test]
fn a_switch_takes_its_last_way_for_any_value_out_of_range() {
    let arm = |name, value| format!("{name}:\n r{name}: int = Const({value})\n Return r{name}\n");
    let mut rig =
        Rig::new(&format!("fn f(n: int) -> int\n Switch n, b, a, c\n{}{}{}", arm("a", 10), arm("b", 20), arm("c", 30)));
    let results = [0, 1, 2, -1, 1 << 32].map(|value| rig.call("f", &[value]).unwrap()[0]);
    assert_eq!(results, [20, 10, 30, 30, 30]);
}
