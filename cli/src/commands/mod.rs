//! The commands. Each reports its own trouble, and gives the status to end with unless all went well.

mod format;
mod profile;
mod prompt;
mod run;
mod test;

use std::fmt::Display;
use std::path::Path;

use gambol::{Backend, Bundle, CompileOptions, Format, Package, Program, Report, Settings};

pub use self::format::format;
pub use self::prompt::prompt;
pub use self::run::{run, run_bundle, warn_of};
pub use self::test::test;
use crate::arguments::{Build, Check, FormatName, Inspect};
use crate::{Status, console};

pub fn check(arguments: &Check) -> Result<(), Status> {
    let report = open(arguments.path.as_deref()).map_or_else(|report| report, |package| package.check());
    match arguments.format {
        FormatName::Human => console::report(&report),
        FormatName::Short => console::tell(&report.render(Format::Short)),
        FormatName::Json => console::tell(&report.render(Format::Json)),
    }
    if report.has_errors() { Err(Status::Failure) } else { Ok(()) }
}

pub fn build(arguments: &Build) -> Result<(), Status> {
    let package = open(arguments.path.as_deref()).map_err(reject)?;
    let compiled = package.build(arguments.compiler.options()).map_err(reject)?;
    console::report(&compiled.report);
    let bundle = if arguments.strip { compiled.bundle.stripped().map_err(refuse)? } else { compiled.bundle };
    let written = if arguments.exe {
        if !package.has_entry() {
            return Err(refuse("this package has no `main.gam`, so it cannot be a program"));
        }
        // The program will be this very binary, so what does not link here would not run there.
        Program::link(bundle.clone(), Backend::Interpreter, &Settings::default()).map_err(refuse)?;
        bundle.write_executable(std::env::current_exe().map_err(refuse)?, &arguments.output)
    } else {
        bundle.write(&arguments.output)
    };
    written.map_err(|error| refuse(format!("{}: {error}", arguments.output.display())))
}

pub fn inspect(arguments: &Inspect) -> Result<(), Status> {
    let path = arguments.path.as_deref();
    let bundle = match as_bundle(path) {
        Some(bundle) => bundle?,
        None => compile(&open(path).map_err(reject)?, arguments.compiler.options())?,
    };
    let text = if arguments.bytecode {
        bundle.disassemble()
    } else if arguments.json {
        serde_json::to_string_pretty(&bundle.outline()).map_err(refuse)? + "\n"
    } else {
        bundle.outline().to_string()
    };
    console::print(&[&text]);
    Ok(())
}

pub fn lsp() -> Result<(), Status> {
    match gambol_lsp::serve(std::io::stdin(), std::io::stdout()).map_err(refuse)? {
        gambol_lsp::Ending::Orderly => Ok(()),
        gambol_lsp::Ending::Abrupt => Err(Status::Failure),
    }
}

pub fn open(path: Option<&Path>) -> Result<Package, Report> {
    path.map_or_else(Package::open_current, Package::open)
}

/// The bundle at `path`, unless that names source.
pub fn as_bundle(path: Option<&Path>) -> Option<Result<Bundle, Status>> {
    let path = path.filter(|path| !path.is_dir())?;
    let is_bundle = match path.extension().and_then(|extension| extension.to_str()) {
        Some(Bundle::EXTENSION) => true,
        Some("gam" | "cues" | "toml") => false,
        _ => path.exists(),
    };
    is_bundle.then(|| Bundle::read(path).map_err(|error| refuse(format!("{}: {error}", path.display()))))
}

/// Compiles a package in order to use it. Warnings are for a person only: a tool that reads standard error expects faults.
fn compile(package: &Package, options: CompileOptions) -> Result<Bundle, Status> {
    let compiled = package.compile(options).map_err(reject)?;
    if console::is_watched() {
        console::report(&compiled.report);
    }
    Ok(compiled.bundle)
}

fn reject(report: Report) -> Status {
    console::report(&report);
    Status::Failure
}

/// Reports a problem that has no place in any source.
pub fn refuse(problem: impl Display) -> Status {
    console::tell(&format!("error: {problem}\n"));
    Status::Failure
}
