//! Gambol's built-in names: their source, and the Rust behind their primitives.
//!
//! Most of the library is Gambol, under `gam/`, so that it is specialised and inlined like a game's own code. The
//! compiler takes it from [`MODULES`]. What Gambol cannot say, or not quickly, is declared there as `@native` and found
//! by the linker in [`natives`]. The primitives of collections and of the world belong to the runtime instead.
//!
//! A bundle may call a primitive with any arguments of the right types, so none relies on checks made in Gambol. Each
//! pays its fuel and memory before work that grows with its input.
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

#![forbid(unsafe_code)]

mod format;
mod maths;
mod modules;
mod random;
mod text;

use gambol_vm::native::{Call, Natives, Outcome, Text};
pub use modules::MODULES;

/// The library's primitives, for linking a program.
pub fn natives() -> Natives {
    let mut natives = Natives::default();
    natives.add("print_line", print_line).add("quit", quit);
    format::register(&mut natives);
    maths::register(&mut natives);
    random::register(&mut natives);
    text::register(&mut natives);
    natives
}

fn print_line<'a>(call: &mut Call<'a>, line: Text<'a>) -> Outcome {
    call.print(&line)
}

fn quit(call: &mut Call<'_>) -> Outcome {
    call.quit();
    Ok(())
}
