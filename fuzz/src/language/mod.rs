//! A second, much simpler Gambol: a tree, a printer, and an evaluator that follows the manual.
//!
//! Every way of running a script shares one front end, so they would all agree on its mistakes. This shares no code
//! with it. The evaluator knows the core language, and nothing of the world but that a wait goes on later.

pub mod builtins;
mod calls;
pub mod evaluate;
mod places;
pub mod print;
pub mod tree;
pub mod types;
pub mod value;
