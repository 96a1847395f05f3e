//! Gambol, a statically typed, class-based scripting language for games.
//!
//! Source is a `Package`, which compiles to a [`Bundle`] of verified bytecode. Linking that gives a [`Program`], from
//! which any number of [`World`]s can be started.
//!
//! ```
//! # #[cfg(feature = "compiler")]
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use gambol::{Backend, CompileOptions, Fault, Output, Package, Program, Settings};
//!
//! struct Console;
//!
//! impl Output for Console {
//!     fn print(&mut self, line: &str) { println!("{line}") }
//!     fn fault(&mut self, fault: Fault) { eprintln!("{fault}") }
//! }
//!
//! let package = Package::from_sources([("main.gam", r#"task main() { wait(1); print("later") }"#)]);
//! let bundle = package.compile(CompileOptions::default())?.bundle;
//! let settings = Settings::default();
//! let mut world = Program::link(bundle, Backend::Auto, &settings)?.start(&settings, Console)?;
//! world.start_main();
//! world.step(1.0);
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

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bundle;
mod files;
mod headless;
pub mod outline;
#[cfg(feature = "compiler")]
mod package;
mod program;
mod save;
mod scene;

#[cfg(feature = "compiler")]
pub use gambol_compiler::{
    Options as CompileOptions, diagnostics,
    diagnostics::{Format, Report},
    source,
};
pub use gambol_vm::{Collector, Cost, Fault, FaultKind, Frame, Output, Settings, StartError, World};
pub use gambol_vm::{ForeignSnapshot, LoadError, Migrated, SaveError, Snapshot};

pub use self::bundle::{Bundle, BundleError};
pub use self::headless::Headless;
pub use self::outline::Outline;
#[cfg(feature = "compiler")]
pub use self::package::{Compiled, Package, Reformatted};
pub use self::program::{Backend, LinkError, Program};
pub use self::save::{read_save, write_save};
pub use self::scene::{Scene, SceneError};
