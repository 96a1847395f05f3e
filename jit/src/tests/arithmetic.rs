//! Every operation against its definition, on the values at which processors and languages disagree.

use gambol_bytecode::arithmetic::{self, BinaryOp, LaneOp, Lanes, UnaryOp, Word};
use gambol_bytecode::disassemble::scalar_name;
use gambol_bytecode::{Scalar, Unit, VectorKind};

use super::Script;

const INTS: [i64; 16] =
    [0, 1, -1, 2, -2, 7, -7, 63, 64, 256, -256, 1 << 31, (1 << 53) + 1, i64::MAX, i64::MIN, i64::MIN + 1];
const FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    0.1,
    -0.5,
    1.0,
    2.5,
    -7.75,
    5e-324,
    1e-40,
    9_223_372_036_854_775_808.0,
    -9_223_372_036_854_775_808.0,
    1e39,
    f64::MIN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
const KINDS: [VectorKind; 5] =
    [VectorKind::Vec2, VectorKind::Vec3, VectorKind::Vec4, VectorKind::IVec2, VectorKind::IVec3];

fn edge_values(scalar: Scalar) -> Vec<u64> {
    match scalar {
        Scalar::Int => INTS.map(i64::to_word).into(),
        Scalar::Float => FLOATS.map(f64::to_word).into(),
        _ => vec![0, 1],
    }
}

/// A word as a literal, in which all NaNs look alike.
fn show(scalar: Scalar, word: u64) -> String {
    match scalar {
        Scalar::Float => format!("{:?}", f64::from_word(word)),
        _ => i64::from_word(word).to_string(),
    }
}

fn names<const N: usize>(scalars: [Scalar; N]) -> [String; N] {
    scalars.map(|scalar| scalar_name(&Unit::default(), scalar))
}

#[test]
fn unary_operations_match_their_definition() {
    for &op in UnaryOp::ALL {
        let (operand, result) = op.signature();
        let [from, to] = names([operand, result]);
        let mut script = Script::new(&format!("fn f(a: {from}) -> {to}\n r: {to} = {op:?} a\n Return r"));
        for a in edge_values(operand) {
            let found = script.call("f", &[a]).unwrap()[0];
            assert_eq!(show(result, found), show(result, op.apply(a)), "{op:?} {}", show(operand, a));
        }
    }
}

#[test]
fn binary_operations_match_their_definition_with_variables_and_constants() {
    for &op in BinaryOp::ALL {
        let (operand, result) = op.signature();
        let [from, to] = names([operand, result]);
        let rest = format!("r: {to} = {op:?} a, b\n Return r\n");
        let mut text = format!("fn f(a: {from}, b: {from}) -> {to}\n {rest}");
        for b in edge_values(operand) {
            let literal = if operand == Scalar::Bool { (b == 1).to_string() } else { show(operand, b) };
            text += &format!("fn by{b}(a: {from}) -> {to}\n b: {from} = Const({literal})\n {rest}");
        }
        let mut script = Script::new(&text);
        for (a, b) in
            edge_values(operand).into_iter().flat_map(|a| edge_values(operand).into_iter().map(move |b| (a, b)))
        {
            let expected = op.apply(a, b).map(|word| show(result, word)).ok_or("division by zero".to_owned());
            for found in [script.call("f", &[a, b]), script.call(&format!("by{b}"), &[a])] {
                let found = found.map(|words| show(result, words[0])).map_err(|fault| fault.message);
                assert_eq!(found, expected, "{op:?} {} {}", show(operand, a), show(operand, b));
            }
        }
    }
}

#[test]
fn a_branch_on_a_negated_comparison_keeps_nan_apart() {
    let mut script = Script::new(
        "fn f(a: float, b: float) -> bool
             less: bool = LessFloat a, b
             other: bool = Not less
             Branch other, yes, no
         yes:
             r: bool = Const(true)
             Return r
         no:
             r = Const(false)
             Return r",
    );
    for (a, expected) in [(0.0, 0), (2.0, 1), (f64::NAN, 1)] {
        assert_eq!(script.call("f", &[a.to_bits(), 1f64.to_bits()]).unwrap(), [expected]);
    }
}

/// Vectors in which every edge value comes to lie in every lane.
fn edge_vectors(kind: VectorKind) -> Vec<Lanes> {
    let lanes: Vec<_> = edge_values(kind.lane()).into_iter().map(|it| arithmetic::narrow_to_lane(kind, it)).collect();
    (0..lanes.len()).map(|first| std::array::from_fn(|lane| lanes[(first + 3 * lane) % lanes.len()])).collect()
}

fn words_of(kind: VectorKind, lanes: Lanes) -> Vec<u64> {
    let pairs = lanes.chunks(2).take(Scalar::Vector(kind).words());
    pairs.map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32).collect()
}

fn show_vector(kind: VectorKind, words: &[u64]) -> Vec<String> {
    let lanes = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).take(kind.lanes());
    lanes.map(|lane| show(kind.lane(), arithmetic::widen_lane(kind, lane))).collect()
}

#[test]
fn lanewise_operations_and_dot_match_their_definition() {
    for kind in KINDS {
        let (name, is_float) = (kind.name(), kind.lane() == Scalar::Float);
        let ops = &[LaneOp::Add, LaneOp::Sub, LaneOp::Mul, LaneOp::Div][..if is_float { 4 } else { 3 }];
        let define = |op| format!("fn {op:?}(a: {name}, b: {name}) -> {name}\n a = Lanewise({op:?}) a, b\n Return a\n");
        let mut text: String = ops.iter().map(define).collect();
        if is_float {
            text += &format!("fn dot(a: {name}, b: {name}) -> float\n r: float = Dot a, b\n Return r");
        }
        let mut script = Script::new(&text);
        for (a, b) in edge_vectors(kind).into_iter().flat_map(|a| edge_vectors(kind).into_iter().map(move |b| (a, b))) {
            let arguments = [words_of(kind, a), words_of(kind, b)].concat();
            for op in ops {
                let expected = if is_float { op.apply_to_floats(a, b) } else { op.apply_to_ints(a, b).unwrap() };
                let found = script.call(&format!("{op:?}"), &arguments).unwrap();
                assert_eq!(show_vector(kind, &found), show_vector(kind, &words_of(kind, expected)), "{name} {op:?}");
            }
            if is_float {
                let (found, expected) =
                    (script.call("dot", &arguments).unwrap()[0], arithmetic::dot(kind.lanes(), a, b));
                assert_eq!(show(Scalar::Float, found), show(Scalar::Float, expected.to_word()), "{name}");
            }
        }
    }
}

#[test]
fn lanes_are_narrowed_on_the_way_in_and_widened_on_the_way_out() {
    for (kind, lane) in KINDS.into_iter().flat_map(|kind| (0..kind.lanes()).map(move |lane| (kind, lane))) {
        let [name, number] = names([Scalar::Vector(kind), kind.lane()]);
        let operands: Vec<_> = (0..kind.lanes()).map(|at| if at == lane { "x" } else { "other" }).collect();
        let mut script = Script::new(&format!(
            "fn make(x: {number}, other: {number}) -> {name}\n v: {name} = MakeVector {}\n Return v
             fn get(v: {name}) -> {number}\n x: {number} = GetLane({lane}) v\n Return x
             fn with(v: {name}, x: {number}) -> {name}\n v = WithLane({lane}) v, x\n Return v",
            operands.join(", ")
        ));
        let other = edge_values(kind.lane())[5];
        let others = [arithmetic::narrow_to_lane(kind, other); 4];
        for x in edge_values(kind.lane()) {
            let mut expected = others;
            expected[lane] = arithmetic::narrow_to_lane(kind, x);
            let expected = words_of(kind, expected);
            let made = script.call("make", &[x, other]).unwrap();
            let replaced = script.call("with", &[words_of(kind, others), vec![x]].concat()).unwrap();
            assert_eq!(show_vector(kind, &made), show_vector(kind, &expected));
            assert_eq!(show_vector(kind, &replaced), show_vector(kind, &expected));
            let read = script.call("get", &expected).unwrap()[0];
            assert_eq!(show(kind.lane(), read), show_vector(kind, &expected)[lane]);
        }
    }
}
