//! Gambol for engines that are written in C or C++. `include/gambol.h` is generated from this crate, comments and all.
//!
//! **A handle is a number, not an address.** No number is used twice, so one that is null, freed or of another kind is an
//! error and never a crash.
//!
//! **Pointers are followed in one place.** The types in [`foreign`] and [`value`] have private fields, so only C can make
//! one, and in doing so it vouches for the pointers inside. The functions themselves are then safe Rust.
//!
//! **C frees nothing but handles.** What it passes in is copied at once, and what it is given lasts for a stated time.

mod callback;
mod entities;
mod foreign;
mod functions;
mod host;
mod output;
mod program;
mod registry;
mod saves;
mod scripts;
mod session;
mod status;
mod value;
mod world;

/// The version of this header. It grows when something is added, and nothing is ever changed or taken away.
pub const GAMBOL_ABI_VERSION: u32 = 1;

/// The `GAMBOL_ABI_VERSION` of the library, which serves every header up to that.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_abi_version() -> u32 {
    GAMBOL_ABI_VERSION
}
