//! Control flow, calls, faults and fuel.

use gambol_bytecode::limits::CALL_WORDS;
use gambol_vm::{FaultKind, Settings};

use super::{Script, jit_for, unit_of};

const FIBONACCI: &str = "
    fn fib(n: int) -> int
        Spend(1) @1
        two: int = Const(2)
        small: bool = LessInt n, two
        Branch small, base, recurse
    base:
        Return n
    recurse:
        one: int = Const(1)
        a: int = SubInt n, one
        a = Call(again) a @2
        b: int = SubInt n, two
        b = Call(fib) b @3
        a = AddInt a, b
        Return a
    fn again(n: int) -> int
        Spend(1) @4
        n = Call(fib) n @5
        Return n";

#[test]
fn threads_compile_and_run_one_program_together() {
    let jit = jit_for(unit_of(FIBONACCI), false);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(Script::on(jit.clone(), &Settings::default()).ints("fib", &[20]), Ok(6765)));
        }
    });
}

#[test]
fn fuel_runs_out_at_the_first_spend_that_it_does_not_cover() {
    // fib(2) calls `again`, fib(1) and fib(0).
    let run = |fuel| {
        let mut settings = Settings::default();
        settings.fuel = Some(fuel);
        Script::with(FIBONACCI, &settings).call("fib", &[2])
    };
    assert_eq!(run(4), Ok(vec![1]));
    let fault = run(2).unwrap_err();
    assert_eq!(fault.kind, FaultKind::Fuel);
    assert_eq!(fault.trace.iter().map(|frame| frame.line).collect::<Vec<_>>(), [1, 5, 2]);
}

#[test]
fn endless_recursion_is_a_fault() {
    let fault = Script::new(FIBONACCI).call("fib", &[1 << 40]).unwrap_err();
    assert_eq!(fault.kind, FaultKind::Depth);
    assert!(fault.omitted_calls > 10_000);
}

#[test]
fn the_widest_signature_passes_every_cell() {
    // Five words for every four cells.
    let types: Vec<_> = ["int", "float", "vec2", "vec4"].into_iter().cycle().take(CALL_WORDS / 5 * 4).collect();
    let list = |show: &dyn Fn(usize) -> String| (0..types.len()).map(show).collect::<Vec<_>>().join(", ");
    let signature = format!("({}) -> {}", list(&|at| format!("a{at}: {}", types[at])), types.join(", "));
    let (all, rotated) = (list(&|at| format!("a{at}")), list(&|at| format!("a{}", (at + 4) % types.len())));
    let mut script = Script::new(&format!(
        "fn rotate{signature}\n Return {rotated}\n fn twice{signature}\n Spend(1)
         {all} = Call(rotate) {all}\n {all} = Call(rotate) {all}\n Return {all}"
    ));
    let mut words: Vec<u64> = (0..types.len() as u64 / 4 * 5).collect();
    let found = script.call("twice", &words).unwrap();
    words.rotate_left(10);
    assert_eq!(found, words);
}

#[test]
fn a_primitive_takes_and_gives_words() {
    let mut script = Script::new(
        "import mix(int, float) -> float
         fn f(a: int, b: float) -> float
             b = CallImport(mix) a, b
             b = CallImport(mix) a, b
             Return b",
    );
    assert_eq!(script.call("f", &[3, 0.5f64.to_bits()]), Ok(vec![4.5f64.to_bits()]));
}

#[test]
fn a_switch_takes_the_default_for_any_value_outside_its_cases() {
    for count in [0, 1, 3, 40] {
        let labels: String = (0..count).map(|case| format!("case{}, ", case % 30)).collect();
        let arm = |case| format!("case{case}:\n r = Const({case})\n Jump end\n");
        let arms: String = (0..count.min(30)).map(arm).collect();
        let text =
            format!("fn f(n: int) -> int\n r: int = Const(-1)\n Switch n, {labels} end\n {arms} end:\n Return r");
        let mut script = Script::new(&text);
        for value in (-1..=count).chain([1 << 32, i64::MIN, i64::MAX]) {
            assert_eq!(script.ints("f", &[value]), Ok(if (0..count).contains(&value) { value % 30 } else { -1 }));
        }
    }
}

#[test]
fn a_loop_may_be_entered_in_its_middle() {
    let mut script = Script::new(
        "fn f(n: int, late: bool) -> int
             one: int = Const(1)
             sum: int = Const(0)
             step: int = Const(10)
             Branch late, side, top
         side:
             step = Const(100)
             Jump middle
         top:
             Spend(1)
             sum = AddInt sum, one
             Jump middle
         middle:
             sum = AddInt sum, step
             n = SubInt n, one
             more: bool = LessOrEqualInt one, n
             Branch more, top, end
         end:
             Return sum",
    );
    assert_eq!(script.ints("f", &[3, 0]), Ok(33));
    assert_eq!(script.ints("f", &[3, 1]), Ok(302));
}

#[test]
fn each_check_has_its_own_message() {
    let mut script = Script::new(
        r#"fn check(holds: bool) -> bool
               Check("no") holds
               Return holds
           fn fault() -> int
               text: string = Const("stop")
               Fault text
               Unreachable
           fn unwrap() -> int
               maybe: string? = Const(zero)
               text: string = Unwrap maybe
               Unreachable
           fn nowhere() -> int
               Unreachable"#,
    );
    assert_eq!(script.ints("check", &[1]), Ok(1));
    assert_eq!(script.ints("check", &[0]), Err("no".into()));
    assert_eq!(script.ints("fault", &[]), Err("stop".into()));
    assert_eq!(script.ints("unwrap", &[]), Err(gambol_bytecode::FORCED_NONE.into()));
    assert!(script.ints("nowhere", &[]).unwrap_err().contains("cannot be reached"));
}
