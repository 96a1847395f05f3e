//! What the binary does when `gambol build --exe` has attached a game to it.

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, Command};
use gambol::{Bundle, BundleError};

use crate::Status;
use crate::commands::{play_alone, refuse, run_version};
use crate::source::Version;

/// The arguments that are about source, which a finished game does not have.
const ABOUT_SOURCE: [&str; 3] = ["path", "watch", "no_optimise"];

/// Runs the game as `gambol play` would if it uses the `play` modules, and else as `gambol run` would.
pub fn run(bundle: Result<Bundle, BundleError>) -> Result<(), Status> {
    let version = Version::in_file(bundle.map_err(refuse)?, &std::env::current_exe().map_err(refuse)?);
    if gambol_play::is_used_by(&version.bundle) {
        play_alone(version, arguments())
    } else {
        run_version(version, &arguments())
    }
}

/// Parses the flags of a command, but for those about source.
fn arguments<A: Args>() -> A {
    let command = A::augment_args(Command::new("game")).about("A game that was built with Gambol");
    let mut command = command.mut_args(|argument| {
        let is_about_source = ABOUT_SOURCE.contains(&argument.get_id().as_str());
        argument.hide(is_about_source)
    });
    let matches = command.get_matches_mut();
    let mut given =
        matches.ids().map(|id| id.as_str()).filter(|id| matches.value_source(id) == Some(ValueSource::CommandLine));
    if given.any(|id| ABOUT_SOURCE.contains(&id)) {
        let complaint = "this program runs its own game, so it takes no path, `--watch` or `--no-optimise`";
        command.error(ErrorKind::UnknownArgument, complaint).exit();
    }
    A::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}
