//! Each test optimises a unit that is written by hand, verifies it, and looks at what is left of its function `f`.

mod calls;
mod loops;
mod values;

use gambol_bytecode::disassemble::disassemble_function;
use gambol_bytecode::{Function, Unit, Verified, assemble, verify};

use super::{finish, optimise};

/// Optimises `text` for the sake of its function `f`, whatever the signature of that.
fn optimised(text: &str) -> Verified {
    let mut unit = assemble(text).unwrap();
    finished(unit.clone());
    unit.main = unit.functions.iter().find(|(_, function)| function.name == "f").map(|(id, _)| id);
    optimise(&mut unit);
    unit.main = None;
    finished(unit)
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
