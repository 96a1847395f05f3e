//! Compiles Gambol source text to bytecode.

pub mod diagnostics;
pub mod hir;
pub mod limits;
pub mod lower;
pub mod optimise;
pub mod source;
mod stack;
pub mod syntax;
