//! Each test optimises a unit that is written by hand, verifies it, and looks at what is left of its function `f`.

mod calls;
mod loops;
mod values;

use gambol_bytecode::disassemble::disassemble_function;
use gambol_bytecode::{Function, Unit, Verified, assemble, verify};

use super::{finish, optimise, optimise_on};

/// Optimises `text` for the sake of its function `f`, whatever the signature of that.
fn optimised(text: &str) -> Verified {
    let mut unit = assemble(text).unwrap();
    finished(unit.clone());
    unit.main = unit.functions.iter().find(|(_, function)| function.name == "f").map(|(id, _)| id);
    optimise(&mut unit);
    unit.main = None;
    verify(unit).unwrap()
}

fn finished(mut unit: Unit) -> Verified {
    finish(&mut unit);
    verify(unit).unwrap()
}

fn function_f(unit: &Unit) -> &Function {
    unit.functions.values().iter().find(|function| function.name == "f").unwrap()
}

/// The body of `f`, on one line and without types or sites.
fn listing(unit: &Unit) -> String {
    let text = disassemble_function(unit, function_f(unit));
    let lines = text.lines().skip(1).map(|line| {
        let line = line.split("//").next().unwrap().trim();
        let Some((results, operation)) = line.split_once(" = ") else { return line.to_string() };
        let names: Vec<_> = results.split(", ").map(|result| result.split(':').next().unwrap()).collect();
        format!("{} = {operation}", names.join(", "))
    });
    lines.collect::<Vec<_>>().join("; ").replace(":;", ":")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    let expected = expected.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(listing(&optimised(text)), expected);
}

/// How many instructions called `name` are left in `f`.
fn count(unit: &Unit, name: &str) -> usize {
    function_f(unit).steps().filter(|step| step.instr.name() == name).count()
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    // Each function inlines the one before it until that is too large, and one from far back, which adds sites.
    let function = |n: usize| match n {
        0 => "fn f0(a: int) -> int\n b: int = DivInt a, a @1\n Return b\n".to_owned(),
        _ => {
            let calls = format!("b: int = Call(f{}) a @{n}\n c: int = Call(f{}) b @{n}", n - 1, n / 50);
            format!("fn f{n}(a: int) -> int\n {calls}\n d: int = DivInt b, c @{n}\n Return d\n")
        }
    };
    let mut lowered = assemble(&(0..600).map(function).collect::<String>()).unwrap();
    lowered.main = lowered.functions.ids().next_back();
    let [alone, shared @ ..] = [1, 2, 4, 8].map(|threads| {
        let mut unit = lowered.clone();
        optimise_on(threads, &mut unit);
        unit
    });
    assert!(alone.sites.values().iter().any(|site| site.inlined_at.is_some()));
    assert!(shared.iter().all(|unit| *unit == alone));
}
