//! A script does what its comments say, and the same in every way that it can be run.
//!
//! The comments are those of the script tests, so a case that fails here is one of them as it stands.

use gambol::internal::Collector;
use gambol::{Backend, Bundle, FaultKind, Format, Program, Settings};
use gambol_bytecode::bundle;
use gambol_compiler::optimise;

use crate::choices::Choices;
use crate::ways::{self, Event, Transcript};

/// The budgets that may run out at different points on the two back ends.
pub const UNEVEN_BUDGETS: &[FaultKind] = &[FaultKind::Depth, FaultKind::Memory];

/// Those that may, once the code or the room in collections differs too.
pub const BUDGETS: &[FaultKind] = &[FaultKind::Depth, FaultKind::Memory, FaultKind::Fuel];

/// Each makes different machine code of a program.
#[derive(Clone, Copy, Debug)]
enum Build {
    Metered,
    Unmetered,
    Unoptimised,
}

impl Build {
    const ALL: [Self; 3] = [Self::Metered, Self::Unmetered, Self::Unoptimised];

    fn comment(self) -> String {
        format!("// build: {self:?}\n")
    }

    /// The one that a comment of `source` names, or else all.
    fn wanted_by(source: &str) -> Vec<Self> {
        let named = Self::ALL.into_iter().find(|build| source.contains(&build.comment()));
        named.map_or(Self::ALL.into(), |build| vec![build])
    }
}

/// `source`, to be run in just one [`Build`]. Making machine code is most of a case's time, and three programs find more
/// than three builds of one.
pub fn for_one_build(source: String, choices: &mut Choices) -> Vec<u8> {
    (source + &choices.pick(&Build::ALL).comment()).into()
}

/// The settings that the flags of `source` ask for, and the number of frames.
pub fn flags(source: &str) -> (Settings, Option<u64>) {
    let number = |flag: &str| source.split_once(flag)?.1.split_whitespace().next()?.parse().ok();
    let mut settings = Settings::default();
    (settings.fuel, settings.max_memory, settings.check_invariants) = (number("--fuel "), 64 << 20, true);
    settings.report_every_fault = true;
    (settings, number("--frames "))
}

/// The numbers of the lines that hold `comment`.
fn lines_with(source: &str, comment: &str) -> Vec<u32> {
    (1..).zip(source.lines()).filter(|(_, line)| line.contains(comment)).map(|(number, _)| number).collect()
}

pub fn check(source: &str) -> Result<(), String> {
    let mistakes = lines_with(source, "// error:");
    if !mistakes.is_empty() {
        return is_rejected_at(source, &mistakes);
    }
    let (settings, frames) = flags(source);
    runs_alike(source, &settings, frames, |run| meets_comments(source, run))
}

/// Compares the ways to run a script of which nothing is known but that it has no errors, and which may never end.
pub fn runs_alike_briefly(source: &str) -> Result<(), String> {
    let (settings, frames) = flags("--fuel 3000 --frames 3");
    if source.contains("extern") { Ok(()) } else { runs_alike(source, &settings, frames, |_| Ok(())) }
}

pub fn is_accepted(source: &[u8]) -> Result<(), String> {
    is_rejected_at(&String::from_utf8_lossy(source), &[])
}

fn is_rejected_at(source: &str, mistakes: &[u32]) -> Result<(), String> {
    let report = ways::package(source).check();
    let errors = report.diagnostics().filter(|diagnostic| diagnostic.is_error());
    let mut lines: Vec<_> = errors.map(|error| error.line()).collect();
    lines.dedup();
    if lines == mistakes {
        Ok(())
    } else {
        Err(format!("the errors are not on the lines {mistakes:?}\n{}", errors_in(&report.render(Format::Short))))
    }
}

fn errors_in(report: &str) -> String {
    report.lines().filter(|line| line.contains(": error[")).collect::<Vec<_>>().join("\n")
}

pub fn compile(source: &str, optimise: bool) -> Result<Bundle, String> {
    ways::compile(source, optimise).map_err(|report| refusal(&report.render(Format::Short)))
}

fn refusal(report: &str) -> String {
    format!("it does not compile\n{}", errors_in(report))
}

/// The plain bundle and the optimised one, from one run of the front end. Each has been written and read back intact.
fn compile_both_ways(source: &str) -> Result<[Bundle; 2], String> {
    let (lowered, report) = gambol_compiler::lowered(&ways::package(source), gambol_stdlib::MODULES, false);
    let mut plain = lowered.ok_or_else(|| refusal(&report.render(Format::Short)))?;
    let mut optimised = plain.clone();
    optimise::optimise(&mut optimised);
    optimise::finish(&mut plain);
    let through_bytes = |unit| {
        let bytes = bundle::encode(&unit);
        if bundle::decode(&bytes).is_ok_and(|read| read != unit) {
            return Err("its bundle reads back as another program".to_owned());
        }
        Bundle::from_bytes(&bytes).map_err(|error| format!("its bundle is refused: {error}"))
    };
    Ok([through_bytes(plain)?, through_bytes(optimised)?])
}

fn runs_alike(
    source: &str,
    settings: &Settings,
    frames: Option<u64>,
    judge: impl Fn(&Transcript) -> Result<(), String>,
) -> Result<(), String> {
    let [plain, optimised] = compile_both_ways(source)?;
    let with = |collector, fuel| {
        let mut settings = settings.clone();
        (settings.collector, settings.fuel) = (collector, fuel);
        settings
    };
    let link = |bundle, backend, fuel| ways::link(bundle, backend, &with(Collector::Paced, fuel));
    let run = |program: &Program, collector, fuel| Transcript::of(program, &with(collector, fuel), frames);

    let fuel = settings.fuel;
    let reference = run(&link(&plain, Backend::Interpreter, fuel)?, Collector::Paced, fuel);
    judge(&reference)?;
    let interpreted = run(&link(&optimised, Backend::Interpreter, fuel)?, Collector::Paced, fuel);
    (judge(&interpreted).and_then(|()| interpreted.agrees_with(&reference, BUDGETS)))
        .map_err(|difference| format!("optimised: {difference}"))?;

    // Code that counts no fuel is safe to run once the program is known to end.
    let needed_fuel = fuel.filter(|_| [&reference, &interpreted].iter().any(|run| run.ran_out_of(FaultKind::Fuel)));
    for build in Build::wanted_by(source) {
        let (bundle, fuel, expected) = match build {
            Build::Metered => (&optimised, fuel, &interpreted),
            Build::Unmetered => (&optimised, needed_fuel, &interpreted),
            Build::Unoptimised => (&plain, needed_fuel, &reference),
        };
        let (interpreter, jit) = (link(bundle, Backend::Interpreter, fuel)?, link(bundle, Backend::Jit, fuel)?);
        for collector in [Collector::Paced, Collector::AtEveryAllocation, Collector::Interleaved] {
            for (backend, program) in [("interpreter", &interpreter), ("jit", &jit)] {
                (run(program, collector, fuel).agrees_with(expected, UNEVEN_BUDGETS))
                    .map_err(|difference| format!("{backend}, {build:?}, {collector:?}: {difference}"))?;
            }
        }
        for little in [3, 10, 40, 200].into_iter().filter(|_| fuel.is_some()) {
            let [a, b] = [&jit, &interpreter].map(|program| run(program, Collector::Paced, Some(little)));
            (a.agrees_with(&b, UNEVEN_BUDGETS))
                .map_err(|difference| format!("jit, {build:?}, with {little} fuel: {difference}"))?;
        }
    }
    Ok(())
}

/// Checks the output and the places of the faults, if the source expects any.
fn meets_comments(source: &str, run: &Transcript) -> Result<(), String> {
    let expected: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("// out: ")).collect();
    let (marks, faults) = (lines_with(source, "// fault:"), run.faults());
    if expected.is_empty() && marks.is_empty() {
        return Ok(());
    }
    let printed =
        run.events().into_iter().filter_map(|event| if let Event::Printed(line) = event { Some(line) } else { None });
    let printed: Vec<_> = printed.collect();
    let passes = |fault: &gambol::Fault, line: &u32| fault.trace.iter().any(|frame| frame.line == *line);
    if let Some(fault) = faults.iter().find(|fault| !marks.iter().any(|line| passes(fault, line))) {
        return Err(format!("unexpected {fault}"));
    }
    let mut pairs = (0..printed.len().max(expected.len()))
        .map(|at| (at + 1, printed.get(at).map(String::as_str), expected.get(at).copied()));
    if let Some((number, got, wanted)) = pairs.find(|(_, got, wanted)| got != wanted) {
        return Err(format!("line {number} of the output is {got:?}, and should be {wanted:?}"));
    }
    marks
        .iter()
        .find(|line| !faults.iter().any(|fault| passes(fault, line)))
        .map_or(Ok(()), |line| Err(format!("no fault at line {line}")))
}
