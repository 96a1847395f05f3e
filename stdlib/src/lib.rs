//! Gambol's built-in names: their source, and the Rust behind their primitives.

mod modules;

pub use modules::MODULES;
