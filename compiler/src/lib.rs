//! Compiles Gambol source text to bytecode.
//!
//! | Stage | Makes |
//! |---|---|
//! | [`syntax`] | a tree for each file |
//! | [`resolve`] | the modules, items and signatures of the whole program |
//! | [`check`](mod@check) | a typed [`hir`] body for each function, from signatures alone |
//! | [`lower`] | bytecode, with generics instantiated and all sugar gone |
//! | [`optimise`] | less bytecode |
//!
//! [`format()`] is the formatter, and [`editor`] answers an editor's questions.
//!
//! [`check()`] and [`compile()`] run the stages in order. The compiler does no I/O: it reads through [`Modules`].
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

#![forbid(unsafe_code)]

pub mod check;
pub mod diagnostics;
pub mod editor;
mod format;
pub mod hir;
pub mod limits;
pub mod lower;
mod modules;
pub mod optimise;
mod packages;
mod pipeline;
pub mod resolve;
pub mod source;
mod stack;
pub mod syntax;

pub use format::format;
pub use modules::{Membership, ModuleFile, Modules};
pub use pipeline::{Library, Options, check, compile, externs, lowered};
