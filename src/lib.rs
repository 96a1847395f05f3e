//! Gambol, a statically typed, class-based scripting language for games.
//!
//! Source is a `Package`, which compiles to a [`Bundle`] of verified bytecode. Linking that gives a [`Program`], from
//! which any number of [`World`]s can be started.
//!
//! A [`Host`] is what the engine offers to its scripts, and a world's [`Context`] is what the engine can ask of them.
//!
//! ```
//! # #[cfg(feature = "compiler")]
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let scripts = tempfile::tempdir()?;
//! # std::fs::write(scripts.path().join("main.gam"), "import engine\ntask main() { wait(1); engine.add_score(10) }")?;
//! use gambol::{Host, Settings, Stdio, lend};
//!
//! struct Game { score: i64 }
//!
//! let mut host = Host::new();
//! host.module("engine").function("add_score(points)", |game: &mut Game, points: i64| game.score += points);
//!
//! let mut world = host.load(&scripts)?.start(&Settings::default(), Stdio)?;
//! world.start_main();
//!
//! let mut game = Game { score: 0 };
//! lend(&mut game, || world.step(1.0));
//! assert_eq!(game.score, 10);
//! # Ok(())
//! # }
//! # #[cfg(not(feature = "compiler"))]
//! # fn main() {}
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `compiler` | `Package`. Without it a game loads bundles |
//! | `jit` | the Cranelift back end. Without it [`Backend::Auto`] is the interpreter |
//!
//! What this documentation shows is stable. Whatever is hidden from it is not, and nor is any `gambol-*` crate that this
//! one depends on.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bundle;
#[cfg(feature = "compiler")]
mod console;
mod executable;
mod files;
mod headless;
mod host;
#[doc(hidden)]
pub mod internal;
mod outline;
mod output;
#[cfg(feature = "compiler")]
mod package;
mod program;
#[cfg(feature = "compiler")]
mod report;
mod save;
mod scene;

#[cfg(feature = "compiler")]
pub use gambol_compiler::{Options as CompileOptions, diagnostics::Format};
pub use gambol_derive::Value;
pub use gambol_vm::host::{
    Callback, Class, Color, Component, Context, Dynamic, DynamicCallback, Entity, Error, ErrorKind, Field, Function,
    Handle, Pending, Quat, Spawn, Task, Value, View, WorldTag, lend,
};
pub use gambol_vm::{Cost, Fault, FaultKind, Frame, Output, Settings, StartError, World};
pub use gambol_vm::{ForeignSnapshot, HostItem, LoadError, Migrated, SaveError, Snapshot};

pub use self::bundle::{Bundle, BundleError};
#[cfg(feature = "compiler")]
pub use self::console::{Console, ConsoleError, Suggestions};
pub use self::host::{Host, HostModule, HostType, ProgramError};
pub use self::output::{Log, LogEntry, Stdio};
#[cfg(feature = "compiler")]
pub use self::package::{Compiled, Package, PackageFiles};
pub use self::program::{Backend, LinkError, Program};
#[cfg(feature = "compiler")]
pub use self::report::{Diagnostic, Report};
pub use self::save::{read_save, write_save};
pub use self::scene::{Scene, SceneError};

/// What it takes to implement [`Value`](trait@Value) by hand, or to be generic over host functions.
///
/// Only Gambol implements the traits here.
pub mod value {
    pub use gambol_vm::host::{Argument, IntoHostFunction, Return, Shape, Signature, Sink, Source};
}

/// Compiles and runs the Rust in the manual.
#[cfg(all(doctest, feature = "compiler"))]
#[doc = concat!(include_str!("../docs/embedding.md"), include_str!("../docs/shipping.md"), include_str!("../docs/sandbox.md"))]
struct Manual;
