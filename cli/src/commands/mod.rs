//! The commands. Each reports its own trouble, and gives the status to end with unless all went well.

mod backlog;
mod explain;
mod format;
mod new;
mod play;
mod profile;
mod prompt;
mod run;
mod test;

use std::fmt::Display;

use clap::CommandFactory;
use gambol::internal::{Outline, disassemble};
use gambol::{Backend, Format, Report, Settings};

pub use self::explain::explain;
pub use self::format::format;
pub use self::new::new;
pub use self::play::{play, play_alone};
pub use self::prompt::prompt;
pub use self::run::{run, run_version, warn_of};
pub use self::test::test;
use crate::arguments::{Arguments, Build, Check, Completions, FormatName, Inspect};
use crate::source::{Source, open};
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
        gambol_play::host().link(bundle.clone(), Backend::Interpreter, &Settings::default()).map_err(refuse)?;
        bundle.write_executable(std::env::current_exe().map_err(refuse)?, &arguments.output)
    } else {
        bundle.write(&arguments.output)
    };
    written.map_err(|error| refuse(format!("{}: {error}", arguments.output.display())))
}

pub fn inspect(arguments: &Inspect) -> Result<(), Status> {
    let bundle = Source::new(&arguments.path, &arguments.compiler).read()?.bundle;
    let text = if arguments.bytecode {
        disassemble(&bundle)
    } else if arguments.json {
        serde_json::to_string_pretty(&Outline::of(&bundle)).map_err(refuse)? + "\n"
    } else {
        Outline::of(&bundle).to_string()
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

pub fn completions(arguments: &Completions) -> Result<(), Status> {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "gambol", &mut script);
    console::print(&[&String::from_utf8_lossy(&script)]);
    Ok(())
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
