//! Tests of the whole language, through the public API. They share one binary, since linking one takes seconds.

#![cfg(all(feature = "compiler", feature = "jit"))]

mod console;
mod diagnostics;
mod docs;
mod editor;
mod examples;
mod format;
mod host;
mod limits;
mod outline;
mod packages;
mod recorder;
mod saves;
mod scenes;
mod scripts;
