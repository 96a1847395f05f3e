//! Gambol's JIT: turns verified bytecode into machine code with Cranelift, one function at a time, on its first call.
//!
//! # How the code runs
//!
//! - The [`Machine`](gambol_vm::abi::Machine) is in Cranelift's pinned register. Arguments and results are in
//!   registers, and every function has one more result, in front, which says whether it faulted.
//! - A call of a function that has no code yet reads a write-once table, and has it compiled if the entry is zero.
//! - Paths that are rare but come back, such as a full list, go through one routine that preserves every register, so
//!   they cost the code around them nothing. Paths that fault share one exit.
//! - The usual case of a common primitive, such as finding an `int` in a map, is inline too.
//! - Objects never move, so there are no stack maps. References are copied to a root frame where the collector may run.
//!
//! # Limits
//!
//! A function of more than [`limits::FULL_EFFORT_STEPS`] or [`limits::FULL_EFFORT_CALLS`] is compiled with less care.
//! Calling one that passes another of the [`limits`] is a fault that says so.
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

mod backend;
mod compiler;
mod convention;
mod emitter;
mod glue;
pub mod limits;
mod memory;
mod runtime;
#[cfg(test)]
mod tests;
mod translate;

pub use backend::{Jit, JitError};
