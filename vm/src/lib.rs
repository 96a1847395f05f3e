//! Gambol's runtime: the linker, the heap, the interpreter and the world.
//!
//! A verified unit is linked into a [`Program`], which a [`Backend`] runs. Both are shared, and each [`World`] owns
//! everything that changes.
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

pub mod abi;
mod fault;
mod heap;
pub mod host;
mod interpreter;
mod link;
mod machine;
mod mods;
pub mod native;
mod primitives;
mod profile;
mod save;
mod snapshot;
mod stack;
mod world;

pub use abi::Backend;
pub use fault::{Fault, FaultKind, Frame};
pub use heap::Collector;
pub use interpreter::Interpreter;
pub use link::{LinkError, LinkOptions, Program};
pub use machine::{Output, Settings};
pub use profile::Cost;
pub use save::{HostItem, LoadError, Migrated, SaveError};
pub use snapshot::{ForeignSnapshot, Snapshot};
pub use world::{Blueprint, Cell, Internals, PopulateError, StartError, World};
