//! Runs the stages in order, and decides which of their diagnostics are worth reading.

use gambol_bytecode::Unit;
use rustc_hash::FxHashSet;

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::modules::{self, Modules, WithWholeLibrary};
use crate::packages::Packages;
use crate::source::{SourceMap, Span};
use crate::{lower, optimise};

/// The built-in modules: the dotted path and the source of each.
pub type Library<'a> = &'a [(&'a str, &'a str)];

/// How to compile. Start from the default, and set the fields that are to differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether to inline, fold and simplify. A program means the same either way, but spends fuel differently.
    pub optimise: bool,
    /// Whether to include the `test` blocks.
    pub tests: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { optimise: true, tests: false }
    }
}

/// Finds every error and warning in a program, its tests included.
pub fn check(modules: &dyn Modules, library: Library<'_>) -> Report {
    // Some limits are met only once generics are instantiated, so this goes as far as lowering.
    translate(modules, library, lower::Options { tests: true, externs: false }).1
}

/// A unit that has an import for every `extern` declaration of a program. It is to be read, and cannot be run.
pub fn externs(modules: &dyn Modules, library: Library<'_>) -> Result<Unit, Report> {
    let (unit, report) = translate(modules, library, lower::Options { tests: false, externs: true });
    unit.ok_or(report)
}

/// Compiles a program. There is a unit exactly when the report holds no error.
pub fn compile(modules: &dyn Modules, library: Library<'_>, options: Options) -> (Option<Unit>, Report) {
    let (mut unit, report) = lowered(modules, library, options.tests);
    if let Some(unit) = &mut unit {
        if options.optimise {
            optimise::optimise(unit);
        } else {
            optimise::finish(unit);
        }
    }
    (unit, report)
}

/// The part of [`compile`] that comes before the optimiser.
pub fn lowered(modules: &dyn Modules, library: Library<'_>, tests: bool) -> (Option<Unit>, Report) {
    translate(modules, library, lower::Options { tests, externs: false })
}

fn translate(modules: &dyn Modules, library: Library<'_>, options: lower::Options) -> (Option<Unit>, Report) {
    let (unit, report) = run_stages(modules, library, options);
    // An unknown name may only lack its import, and a module that nothing imports has not been read.
    if report.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::UnknownName && diagnostic.fixes.is_empty()) {
        return run_stages(&WithWholeLibrary(modules, library), library, options);
    }
    (unit, report)
}

fn run_stages(modules: &dyn Modules, library: Library<'_>, options: lower::Options) -> (Option<Unit>, Report) {
    let mut report = Report::default();
    let unit = modules::load(modules, library, &mut report).and_then(|input| {
        let packages = Packages::check(modules, &input, &mut report);
        let analysis = crate::check::analyse(input);
        add_without_echoes(&mut report, analysis.take_diagnostics());
        if report.has_errors() {
            return None;
        }
        let lowered = lower::lower(analysis.program(), &analysis, &report.sources, options);
        report.diagnostics.extend(analysis.take_diagnostics());
        let mut unit = lowered.map_err(|refusal| report.diagnostics.push(*refusal)).ok()?;
        packages.record_in(&mut unit);
        Some(unit)
    });
    let Report { sources, diagnostics } = &mut report;
    diagnostics.sort_by_key(|diagnostic| (sources[diagnostic.span.file].path(), diagnostic.span.start));
    diagnostics.dedup();
    (unit.filter(|_| !report.has_errors()), report)
}

/// Adds the checker's findings to the parser's. Where the parser had to guess, the tree is not what the author wrote:
/// an error on that line would be a second one for the same mistake, and a warning that something in that file is
/// unused may be wrong.
pub(crate) fn add_without_echoes(report: &mut Report, checked: Vec<Diagnostic>) {
    let line_of = |sources: &SourceMap, span: Span| (span.file, sources.position(span).line);
    let guesses = report.diagnostics.iter().filter(|diagnostic| leaves_doubt(diagnostic.code));
    let lines: FxHashSet<_> = guesses.map(|guess| line_of(&report.sources, guess.span)).collect();
    let files: FxHashSet<_> = report.diagnostics.iter().map(|diagnostic| diagnostic.span.file).collect();
    report.diagnostics.extend(checked.into_iter().filter(|diagnostic| match diagnostic.is_error() {
        true => !lines.contains(&line_of(&report.sources, diagnostic.span)),
        false => !files.contains(&diagnostic.span.file),
    }));
}

fn leaves_doubt(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        UnexpectedCharacter
            | UnclosedText
            | InvalidInterpolation
            | UnexpectedToken
            | UnbalancedBracket
            | Misplaced
            | NestedTooDeeply
    )
}
