//! The host behind `gambol play`: the modules `play.draw`, `play.input` and `play.window`, and a window to show a game in.
//!
//! ```text
//! scripts ─ api ─ stage ─ canvas ─ triangles ─ gpu ─ window
//!    └────────────── play.input ────── controls ──────┘
//! ```
//!
//! Only drawing is Rust. The input and the window's settings are ordinary Gambol, under `gam/`, so they are part of the
//! world: a test feeds input through the functions that the window calls, and a world without a window needs nothing
//! done for it between steps.
//!
//! This crate is a part of the `gambol` command. What scripts see is stable, and its Rust interface is not.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod canvas;
mod images;
mod transcript;
mod window;

pub use self::api::{Stage, host, is_used_by, offer_to};
pub use self::transcript::Transcript;
pub use self::window::{Game, PlayError, Project, play};
