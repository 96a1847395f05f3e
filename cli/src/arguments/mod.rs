//! The commands and their flags.

mod flags;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

pub use self::flags::{CompilerFlags, StartFlags, WorldFlags};
use self::values::{bundle_path, count, picture_path};
pub use self::values::{is_same_file, save_path};
use crate::help;

/// Gambol, a statically typed scripting language for games.
#[derive(Parser)]
#[command(name = "gambol", version, after_help = help::GAMBOL)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a small game in a new folder
    #[command(after_help = help::NEW)]
    New(New),
    /// Play a game in a window, and reload it whenever it is saved
    #[command(after_help = help::PLAY)]
    Play(Play),
    /// Run a program without a window, on virtual time, as fast as it can
    #[command(after_help = help::RUN)]
    Run(Run),
    /// Report every error and warning
    #[command(after_help = help::CHECK)]
    Check(Check),
    /// Explain the code of an error or a warning, with an example
    #[command(after_help = help::EXPLAIN)]
    Explain(Explain),
    /// Run the `test` blocks, each in a fresh world
    #[command(after_help = help::TEST)]
    Test(Test),
    /// Compile a program to a `.gamb` bundle, or to one file that runs alone
    #[command(after_help = help::BUILD)]
    Build(Build),
    /// Format source files in place
    #[command(after_help = help::FMT)]
    Fmt(Fmt),
    /// Open a prompt into a live world
    #[command(after_help = help::CONSOLE)]
    Console(Prompt),
    /// List components, exported fields, messages and prefabs
    #[command(after_help = help::INSPECT)]
    Inspect(Inspect),
    /// Serve an editor, on standard input and output
    #[command(after_help = help::LSP)]
    Lsp(Lsp),
    /// Print a script with which a shell completes these commands and their flags
    #[command(after_help = help::COMPLETIONS)]
    Completions(Completions),
}

#[derive(Args)]
pub struct Run {
    /// A `.gam` file, a package folder or a `.gamb` bundle [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// Take this many steps, counted from the save if there is one [default: until `main` has ended]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub frames: Option<u64>,
    /// At the end, show the time and allocations of each component, hook and task
    #[arg(long)]
    pub profile: bool,
    /// Save the world after the last step
    #[arg(long, value_name = "FILE", value_parser = save_path)]
    pub save: Option<PathBuf>,
    #[command(flatten)]
    pub start: StartFlags,
    /// Print the hash of the final world, as the last line of standard error
    #[arg(long)]
    pub hash: bool,
    /// Run in real time, and move the world to the new code whenever its source is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Args)]
pub struct Play {
    /// A `.gam` file, a package folder or a `.gamb` bundle [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// End after this many steps, counted from the save if there is one [default: when the window is closed]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub frames: Option<u64>,
    /// Write a picture of the last frame
    #[arg(long, value_name = "FILE.png", requires = "frames", value_parser = picture_path)]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    pub start: StartFlags,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Args)]
pub struct New {
    /// The folder to make, which also names the game
    pub name: PathBuf,
}

#[derive(Args)]
pub struct Prompt {
    /// A `.gam` file or a package folder [default: the package around the current folder]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub start: StartFlags,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Args)]
pub struct Check {
    /// A `.gam` file or a package folder [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// How to write the errors and warnings
    #[arg(long, value_enum, default_value_t)]
    pub format: FormatName,
}

#[derive(Args)]
pub struct Explain {
    /// A code, such as `E100` or `W001` [default: list them all]
    pub code: Option<String>,
}

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    pub shell: Shell,
}

#[derive(Args)]
pub struct Build {
    /// A `.gam` file or a package folder [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// Where to write the bundle, whose name ends in `.gamb`, or with `--exe` the program
    #[arg(short, long, value_name = "FILE", value_parser = bundle_path)]
    pub output: PathBuf,
    /// Drop source positions, so that stack traces name only functions
    #[arg(long)]
    pub strip: bool,
    /// Write a program that runs alone, in place of a bundle
    #[arg(long)]
    pub exe: bool,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Args)]
pub struct Test {
    /// A `.gam` file or a package folder [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// Run only the tests whose names hold this text; it may stand without a PATH
    pub filter: Option<String>,
    /// Show what every test prints [default: only those that fail]
    #[arg(long)]
    pub show_output: bool,
    /// Fail a test that is still waiting after this many steps; the default is a day at 60 a second
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true, default_value_t = 24 * 60 * 60 * 60)]
    pub max_frames: u64,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Args)]
pub struct Fmt {
    /// `.gam` files or package folders [default: the package around the current folder]
    pub paths: Vec<PathBuf>,
    /// Change nothing, and fail if any file would change
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct Lsp {
    /// Changes nothing; some editors pass it to every language server
    #[arg(long)]
    stdio: bool,
}

#[derive(Args)]
pub struct Inspect {
    /// A `.gam` file, a package folder or a `.gamb` bundle [default: the package around the current folder]
    pub path: Option<PathBuf>,
    /// Write JSON, for editors
    #[arg(long, conflicts_with = "bytecode")]
    pub json: bool,
    /// Disassemble the program instead
    #[arg(long)]
    pub bytecode: bool,
    #[command(flatten)]
    pub compiler: CompilerFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum FormatName {
    /// With source lines, notes and help
    #[default]
    Human,
    /// One line each
    Short,
    /// One JSON array
    Json,
}
