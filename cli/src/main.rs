//! The `gambol` command.

mod arguments;
mod commands;
mod console;
mod help;
mod source;
mod standalone;
mod watch;

use clap::Parser;

use crate::arguments::{Arguments, Command};

/// How the command ends. Wrong usage is 2, and is clap's to report.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// The input was refused, or a test failed.
    Failure = 1,
    /// It ran, and a script faulted.
    Faulted = 3,
}

impl Status {
    fn exit(self) -> ! {
        let status = console::finish()
            .map_or_else(|error| commands::refuse(format!("cannot write the output: {error}")), |()| self);
        std::process::exit(status as i32)
    }
}

fn main() {
    if let Some(game) = gambol::Bundle::attached() {
        standalone::run(game).err().unwrap_or(Status::Success).exit();
    }
    let outcome = match Arguments::parse().command {
        Command::Run(arguments) => commands::run(&arguments),
        Command::Check(arguments) => commands::check(&arguments),
        Command::Explain(arguments) => commands::explain(&arguments),
        Command::Build(arguments) => commands::build(&arguments),
        Command::Test(arguments) => commands::test(&arguments),
        Command::Fmt(arguments) => commands::format(&arguments),
        Command::Lsp(_) => commands::lsp(),
        Command::Console(arguments) => commands::prompt(&arguments),
        Command::Play(arguments) => commands::play(arguments),
        Command::New(arguments) => commands::new(&arguments),
        Command::Inspect(arguments) => commands::inspect(&arguments),
        Command::Completions(arguments) => commands::completions(&arguments),
    };
    outcome.err().unwrap_or(Status::Success).exit()
}
