//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use gambol::{Backend, Bundle, CompileOptions, LinkError, Program, Settings};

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
    /// Take this many steps [default: until `main` has ended]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub frames: Option<u64>,
    /// Spawn the entities of this scene before `main` runs
    #[arg(long, value_name = "FILE.json")]
    pub scene: Option<PathBuf>,
    /// At the end, show the time and allocations of each component, hook and task
    #[arg(long)]
    pub profile: bool,
    /// Save the world after the last step
    #[arg(long, value_name = "FILE", value_parser = save_path)]
    pub save: Option<PathBuf>,
    /// Start from a save, in place of the globals, the scene and `main`, and count `--frames` from there
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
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
    /// End after this many steps [default: when the window is closed]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub frames: Option<u64>,
    /// Write a picture of the last frame
    #[arg(long, value_name = "FILE.png", requires = "frames", value_parser = picture_path)]
    pub screenshot: Option<PathBuf>,
    /// Spawn the entities of this scene before `main` runs
    #[arg(long, value_name = "FILE.json")]
    pub scene: Option<PathBuf>,
    /// Start from a save, in place of the globals, the scene and `main`, and count `--frames` from there
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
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
    /// Spawn the entities of this scene before `main` runs
    #[arg(long, value_name = "FILE.json")]
    pub scene: Option<PathBuf>,
    /// Start from a save, in place of the globals, the scene and `main`
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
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
    /// Where to write the bundle or the program
    #[arg(short, long, value_name = "FILE.gamb", value_parser = bundle_path)]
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

/// The flags of every command that makes bytecode.
#[derive(Args)]
pub struct CompilerFlags {
    /// Compile without inlining or simplifying anything
    #[arg(long)]
    no_optimise: bool,
}

impl CompilerFlags {
    pub fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.optimise = !self.no_optimise;
        options
    }
}

/// The flags of every command that runs scripts.
#[derive(Args, Clone)]
pub struct WorldFlags {
    /// What runs the bytecode
    #[arg(long, value_enum, default_value_t)]
    backend: BackendName,
    /// The time that each step stands for, such as `0.02` or `1/30` [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1/60", hide_default_value = true, allow_negative_numbers = true)]
    pub dt: f64,
    /// Where the random numbers start
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true, default_value_t = 0)]
    seed: u64,
    /// How much work one hook, handler or turn of a task may do, which stops an endless loop [default: no limit]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    fuel: Option<u64>,
    /// The limit of the heap, such as `64M` [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = bytes, allow_hyphen_values = true)]
    max_memory: Option<usize>,
}

impl WorldFlags {
    /// Links `bundle` with the `play` modules, for worlds with these flags.
    pub fn link(&self, bundle: Bundle) -> Result<Program, LinkError> {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Jit => Backend::Jit,
            BackendName::Interp => Backend::Interpreter,
        };
        gambol_play::host().link(bundle, backend, &self.settings())
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.seed = self.seed;
        settings.fuel = self.fuel;
        settings.max_memory = self.max_memory.unwrap_or(settings.max_memory);
        settings
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum BackendName {
    /// The JIT where the platform has one, and else the interpreter
    #[default]
    Auto,
    /// Machine code only
    Jit,
    /// The interpreter
    Interp,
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

fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number that is not negative, and fits in 64 bits")
}

/// A decimal or a fraction.
fn seconds(text: &str) -> Result<f64, &'static str> {
    let (dividend, divisor) = text.split_once('/').unwrap_or((text, "1"));
    let quotient = dividend.parse::<f64>().and_then(|dividend| Ok(dividend / divisor.parse::<f64>()?));
    let is_duration = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
    quotient.ok().filter(is_duration).ok_or("expected a number of seconds above zero, such as `0.02` or `1/30`")
}

/// A whole number with a binary unit, or without one.
fn bytes(text: &str) -> Result<usize, &'static str> {
    let (count, unit) = text.split_at(text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len()));
    let power = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let (count, power) =
        count.parse::<usize>().ok().zip(power).ok_or("expected a size such as `512K`, `64M` or `2G`")?;
    count.checked_mul(1 << power).ok_or("that is more than this machine can address")
}

fn bundle_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_source = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gam"))
        || path.ends_with("gambol.toml");
    if is_source { Err("that names a source file; a bundle's name ends in `.gamb`") } else { Ok(path) }
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_picture = text.to_ascii_lowercase().ends_with(".png");
    if is_picture { Ok(text.into()) } else { Err("a screenshot's name ends in `.png`") }
}

pub fn save_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_program =
        [".gam", ".cues", ".gamb", "gambol.toml"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    if is_program { Err("that names a file of the program, which a save would replace") } else { Ok(text.into()) }
}
