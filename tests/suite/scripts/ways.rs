//! The ways to run a case, all of which have to agree.

use gambol::internal::Collector;
use gambol::{Backend, Bundle, CompileOptions, Fault, FaultKind, Package, Program, World};

use super::case::Case;
use super::is_picked;
use crate::recorder::{Recorder, Transcript};

#[derive(Clone, Copy, PartialEq)]
enum Code {
    Optimised,
    Unoptimised,
    /// Optimised, then written as a bundle and read back.
    Reloaded,
    /// Optimised, with the world saved and loaded between steps.
    Saved,
    /// Optimised, with steps taken, rolled back and taken again.
    RolledBack,
}

const WAYS: [(&str, Backend, Code, Collector); 12] = [
    ("interpreter, unoptimised", Backend::Interpreter, Code::Unoptimised, Collector::Paced),
    ("interpreter", Backend::Interpreter, Code::Optimised, Collector::Paced),
    ("jit", Backend::Jit, Code::Optimised, Collector::Paced),
    ("jit, unoptimised", Backend::Jit, Code::Unoptimised, Collector::Paced),
    ("from a bundle", Backend::Auto, Code::Reloaded, Collector::Paced),
    (
        "interpreter, collecting at every allocation",
        Backend::Interpreter,
        Code::Optimised,
        Collector::AtEveryAllocation,
    ),
    ("jit, collecting at every allocation", Backend::Jit, Code::Optimised, Collector::AtEveryAllocation),
    ("interpreter, always in mid-collection", Backend::Interpreter, Code::Optimised, Collector::Interleaved),
    ("jit, always in mid-collection", Backend::Jit, Code::Optimised, Collector::Interleaved),
    ("saved and loaded", Backend::Interpreter, Code::Saved, Collector::Interleaved),
    ("jit, rolled back", Backend::Jit, Code::RolledBack, Collector::Paced),
    ("rolled back", Backend::Interpreter, Code::RolledBack, Collector::Interleaved),
];

pub fn try_all(case: &Case) -> Result<(), String> {
    let report = match Package::open(&case.path) {
        Ok(package) => match package.check() {
            report if report.has_errors() => report,
            report => return case.expect_diagnostics(&report).and_then(|()| run_all(case, &package)),
        },
        Err(report) => report,
    };
    case.expect_diagnostics(&report)
}

fn run_all(case: &Case, package: &Package) -> Result<(), String> {
    let compile = |optimise| {
        let mut options = CompileOptions::default();
        options.optimise = optimise;
        package.compile(options).map(|compiled| compiled.bundle)
    };
    let (optimised, unoptimised) = (compile(true), compile(false));
    let mut earlier: Vec<(&str, Code, Vec<Fault>)> = Vec::new();
    for (name, backend, code, collector) in WAYS.into_iter().filter(|(name, ..)| is_picked("GAMBOL_WAYS", name)) {
        let in_way = |mismatch: String| format!("{name}: {mismatch}");
        let bundle = if code == Code::Unoptimised { &unoptimised } else { &optimised };
        let mut bundle = bundle.as_ref().map_err(|report| in_way(report.to_string()))?.clone();
        if code == Code::Reloaded {
            bundle = Bundle::from_bytes(&bundle.to_bytes()).map_err(|error| in_way(error.to_string()))?;
        }
        let Transcript { printed, faults } = run(case, bundle, backend, code, collector).map_err(in_way)?;
        case.expect_run(&printed, &faults).map_err(in_way)?;
        for (other_name, other_code, other_faults) in &earlier {
            let spends_alike = (code == Code::Unoptimised) == (*other_code == Code::Unoptimised);
            let (ours, theirs) = (comparable(&faults, spends_alike), comparable(other_faults, spends_alike));
            if ours != theirs {
                return Err(in_way(format!(
                    "the faults are\n{ours}\nbut in the way \"{other_name}\" they are\n{theirs}"
                )));
            }
        }
        earlier.push((name, code, faults));
    }
    Ok(())
}

/// `faults` as text, without the traces that may differ: where depth or memory runs out, and where fuel does once the
/// optimiser has changed the code.
fn comparable(faults: &[Fault], spends_alike: bool) -> String {
    let describe = |fault: &Fault| match fault.kind {
        FaultKind::Script => fault.to_string(),
        FaultKind::Fuel if spends_alike => fault.to_string(),
        kind => format!("{kind:?}"),
    };
    faults.iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn run(case: &Case, bundle: Bundle, backend: Backend, code: Code, collector: Collector) -> Result<Transcript, String> {
    let mut settings = case.settings.clone();
    (settings.collector, settings.check_invariants) = (collector, collector != Collector::Paced);
    let program = Program::link(bundle, backend, &settings).map_err(|error| error.to_string())?;
    let recorder = Recorder::default();
    if let Ok(mut world) = program.start(&settings, recorder.clone()) {
        world.start_main();
        while interrupt(&mut world, code, case, &recorder).map(|()| case.headless.step(&mut world))? {}
    }
    Ok(recorder.take())
}

/// Does to a world what `code` says, which must leave it as it was. That happens less often as a run goes on.
fn interrupt(world: &mut World, code: Code, case: &Case, recorder: &Recorder) -> Result<(), String> {
    if !matches!(code, Code::Saved | Code::RolledBack) || world.frame() > 8 && !world.frame().is_power_of_two() {
        return Ok(());
    }
    let hash = world.hash();
    if code == Code::Saved {
        let save = world.save().map_err(|error| error.to_string())?;
        world.load(&save).map_err(|error| error.to_string())?;
    } else {
        let (snapshot, transcript) = (world.snapshot(), recorder.take());
        world.step(case.headless.dt);
        world.restore(&snapshot).map_err(|error| error.to_string())?;
        recorder.replace(transcript);
    }
    if world.hash() == hash { Ok(()) } else { Err(format!("the hash changed in frame {}", world.frame())) }
}
