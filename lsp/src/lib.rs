//! The Gambol language server.
//!
//! It is the only crate that speaks the Language Server Protocol. What a name means is the business of
//! [`gambol_compiler::editor`]; this crate knows about files, buffers, positions and time.
//!
//! ```text
//! input ─ transport ─ tower-lsp-server ─ handlers ─ queue ─ worker ─ session ─ project ─ workspace
//! ```
//!
//! Each handler puts its message in one queue before it waits for anything, so messages take effect in the order in
//! which they came. One worker thread owns all the state. It looks for errors only while the queue is empty, in slices.
//!
//! This crate is a part of the `gambol` command, and has no stable API of its own.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod answers;
mod diagnostics;
mod document;
mod handlers;
mod library;
mod places;
mod project;
mod session;
mod transport;
mod worker;

pub use transport::{Ending, serve};
