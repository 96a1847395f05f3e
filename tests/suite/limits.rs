//! Large programs compile and run, and those past a limit are refused, all on a small stack.

use std::fmt::Display;

use gambol::{Backend, CompileOptions, Package, Program, Settings};

use crate::recorder::Recorder;

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn repeated<T: Display>(count: usize, separator: &str, item: impl Fn(usize) -> T) -> String {
    (0..count).map(|index| item(index).to_string()).collect::<Vec<_>>().join(separator)
}

#[track_caller]
fn assert_prints(source: String, expected: &str) {
    let printed = on_a_small_stack(|| {
        let compiled = Package::from_sources([("main.gam", source)]).compile(CompileOptions::default());
        let bundle = compiled.unwrap_or_else(|report| panic!("{report}")).bundle;
        [Backend::Interpreter, Backend::Jit].map(|backend| {
            let (settings, recorder) = (Settings::default(), Recorder::default());
            Program::link(bundle.clone(), backend, &settings)
                .unwrap()
                .start(&settings, recorder.clone())
                .unwrap()
                .start_main();
            let transcript = recorder.take();
            assert_eq!(transcript.faults, []);
            transcript.printed
        })
    });
    assert_eq!(printed, [format!("{expected}\n"), format!("{expected}\n")]);
}

#[track_caller]
fn assert_refused(source: String, code: &str) {
    let report = on_a_small_stack(|| Package::from_sources([("main.gam", source)]).check());
    let errors = report.diagnostics().filter(|diagnostic| diagnostic.is_error());
    assert_eq!(errors.map(|error| error.code()).collect::<Vec<_>>(), [code]);
}

#[test]
fn a_long_sum() {
    assert_prints(format!("var x = 2\nfn main() {{ print({}) }}", repeated(10_000, " + ", |_| "x")), "20000");
}

#[test]
fn a_long_list() {
    assert_prints(format!("fn main() {{ print([{}].sum()) }}", repeated(100_000, ", ", |index| index)), "4999950000");
}

#[test]
fn a_match_with_many_arms() {
    let (variants, arms) = (
        repeated(1000, ", ", |index| format!("V{index}")),
        repeated(1000, "\n", |index| format!("V{index} => {index}")),
    );
    let source =
        format!("enum E {{ {variants} }}\nfn main() {{ print(E.values().map(|e| match e {{\n{arms}\n}}).sum()) }}");
    assert_prints(source, "499500");
}

#[test]
fn a_long_chain_of_conditions() {
    let chain = repeated(2000, " else ", |index| format!("if x == {index} {{ {} }}", index * 2));
    assert_prints(format!("var x = 1999\nfn main() {{ print({chain} else {{ 0 }}) }}"), "3998");
}

#[test]
fn many_locals() {
    let locals = repeated(5000, "\n", |index| format!("let v{} = v{index} + step", index + 1));
    assert_prints(format!("var step = 3\nfn main() {{\nlet v0 = 0\n{locals}\nprint(v5000) }}"), "15000");
}

#[test]
fn a_long_chain_of_definitions() {
    let constants = repeated(5000, "\n", |index| format!("const C{index} = C{} + 1", index + 1));
    let functions = repeated(2000, "\n", |index| format!("fn f{index}() -> int {{ f{}() + 1 }}", index + 1));
    let source =
        format!("{constants}\nconst C5000 = 0\n{functions}\nfn f2000() -> int {{ C0 }}\nfn main() {{ print(f0()) }}");
    assert_prints(source, "7000");
}

#[test]
fn too_much_nesting() {
    assert_refused(format!("let x = {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "E601");
    assert_refused(format!("let x = {}", repeated(60_000, " + ", |_| 1)), "E601");
}

#[test]
fn too_long_a_line_of_bases() {
    assert_refused(
        format!("class C0 {{ }}\n{}", repeated(150, "\n", |index| format!("class C{} : C{index} {{ }}", index + 1))),
        "E602",
    );
}

#[test]
fn a_constant_that_doubles() {
    let doublings = repeated(60, "\n", |index| format!("const C{} = C{index} + C{index}", index + 1));
    assert_refused(format!("const C0 = \"x\"\n{doublings}"), "E603");
}

#[test]
fn a_match_with_too_many_cases() {
    // Each arm is a clause over three of the columns, as in a hard problem of satisfiability.
    let arm = |clause: usize| {
        let chosen = [clause * 7 % 60, (clause * 13 + clause / 60 + 1) % 60, (clause * 29 + clause / 7 + 2) % 60];
        let cell = |column| {
            chosen
                .iter()
                .position(|&at| at == column)
                .map_or("_", |at| ["false", "true"][((clause * clause / 3) >> at) & 1])
        };
        format!("({}) => 0", repeated(60, ", ", cell))
    };
    let source = format!(
        "fn f(x: ({})) -> int {{ match x {{\n{}\n}} }}",
        repeated(60, ", ", |_| "bool"),
        repeated(400, "\n", arm)
    );
    assert_refused(source, "E604");
}

#[test]
fn a_value_that_doubles() {
    let doublings = repeated(60, "\n", |index| format!("struct S{} {{ let a: S{index}; let b: S{index} }}", index + 1));
    assert_refused(format!("struct S0 {{ let x: int }}\n{doublings}\nlet all = List<S60>()"), "E650");
}

#[test]
fn a_type_that_doubles() {
    let doublings = repeated(60, "\n", |index| format!("let v{} = [(v{index}, v{index})]", index + 1));
    assert_refused(format!("fn main() {{\nlet v0 = 0\n{doublings}\n}}"), "E651");
}
