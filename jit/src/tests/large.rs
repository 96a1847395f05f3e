//! Functions that are far larger than people write.

use gambol_vm::{Collector, Settings};

use super::Script;
use crate::limits;

#[test]
fn a_function_too_long_to_optimise_keeps_its_objects() {
    let count = limits::FULL_EFFORT_STEPS as i64 / 2;
    let push = |value| format!("n = Const({value})\n it = New(Box) n\n Push all, it\n");
    let text = format!(
        "class Box\n let value: int
         fn f(index: int) -> int\n n: int = Const(-1)\n first: Box = New(Box) n\n it: Box = Move first
         all: List<Box> = NewCollection\n {} Push all, first
         it = GetElement(0) all, index\n n = GetField(value) it\n Return n",
        (0..count).map(push).collect::<String>()
    );
    let mut settings = Settings::default();
    settings.collector = Collector::Interleaved;
    let mut script = Script::with(&text, &settings);
    assert_eq!(script.ints("f", &[count - 1]), Ok(count - 1));
    assert_eq!(script.ints("f", &[count]), Ok(-1));
}

#[test]
fn too_many_live_references_are_a_fault_that_names_the_function() {
    let count = (2 * limits::SHOWN_REFERENCES).isqrt() + 10;
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let mut script = Script::new(&format!(
        "class Box\n fn crowded() -> bool\n b: bool = Const(true)\n {} {} Return b
         fn f() -> bool\n Spend(1)\n b: bool = Call(crowded) @9\n Return b",
        each(&|at| format!("r{at}: Box = New(Box)\n")),
        each(&|at| format!("b = Same r{at}, r0\n")),
    ));
    for _ in 0..2 {
        let fault = script.call("f", &[]).unwrap_err();
        assert!(fault.message.starts_with("the JIT cannot compile `crowded`: it needs more than"), "{fault}");
        assert_eq!(fault.trace[0].line, 9);
    }
}

#[test]
fn a_long_literal_keeps_its_variable_elements_in_order() {
    let element = |at| match at % 20 {
        13 => "Push all, index, half, at\n".to_owned(),
        _ => format!("n = Const({at})\n half = Const({at}.5)\n Push all, n, half, at\n"),
    };
    let mut script = Script::new(&format!(
        "fn f(index: int) -> int, float\n n: int = Const(0)\n half: float = Const(0.0)\n at: vec3 = Const(zero)
         all: List<(int, float, vec3)> = NewCollection\n {}
         n = GetElement(0) all, index\n half = GetElement(1) all, index\n Return n, half",
        (0..50).map(element).collect::<String>()
    ));
    for index in 0..50 {
        let half = (index - u64::from(index % 20 == 13)) as f64 + 0.5;
        assert_eq!(script.call("f", &[index]), Ok(vec![index, half.to_bits()]));
    }
    assert!(script.call("f", &[50]).is_err());
}
