//! Property-based tests of Gambol: a program that compiles means the same on every back end, and no source or bundle
//! can crash the game. `docs/fuzzing.md` says how to run them.

#![forbid(unsafe_code)]

mod choices;
mod corpus;
mod coverage;
mod generate;
pub mod guided;
mod language;
mod models;
mod properties;
mod ways;

#[cfg(test)]
mod tests;

pub use coverage::Coverage;
pub use properties::{Failure, PROPERTIES, Property};
