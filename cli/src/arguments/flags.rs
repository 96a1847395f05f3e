//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gambol::{Backend, Bundle, CompileOptions, LinkError, Program, Settings};

use super::values::{bytes, count, seconds};

/// The flags of every command that starts a game.
#[derive(Args)]
pub struct StartFlags {
    /// Spawn the entities of this scene before `main` runs
    #[arg(long, value_name = "FILE.json")]
    pub scene: Option<PathBuf>,
    /// Start from a save, in place of the globals, the scene and `main`
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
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
    /// What runs the bytecode; `auto` is the JIT where the platform has one, and else the interpreter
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
    #[default]
    Auto,
    Jit,
    Interp,
}
