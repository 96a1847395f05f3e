//! What the binary does when `gambol build --exe` has attached a game to it.

use clap::{Args, Command, FromArgMatches};
use gambol::{Bundle, BundleError};

use crate::Status;
use crate::arguments::Run;
use crate::commands::{refuse, run_bundle};

/// The arguments of `gambol run` that are about source, which a finished game does not have.
const ABOUT_SOURCE: [&str; 3] = ["path", "watch", "no_optimise"];

/// Runs the game as `gambol run` would, with the same flags.
pub fn run(bundle: Result<Bundle, BundleError>) -> Result<(), Status> {
    let command = Run::augment_args(Command::new("game")).about("A game that was built with Gambol");
    let mut command =
        ABOUT_SOURCE.iter().fold(command, |command, id| command.mut_arg(id, |argument| argument.hide(true)));
    let matches = command.get_matches_mut();
    let is_given = |id: &&str| matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine);
    if ABOUT_SOURCE.iter().any(is_given) {
        let complaint = "this program runs its own game, so it takes no path, `--watch` or `--no-optimise`";
        command.error(clap::error::ErrorKind::UnknownArgument, complaint).exit();
    }
    run_bundle(bundle.map_err(refuse)?, &Run::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}
