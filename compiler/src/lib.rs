//! Compiles Gambol source text to bytecode.

pub mod diagnostics;
pub mod limits;
pub mod source;
pub mod syntax;
