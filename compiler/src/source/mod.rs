//! Source text, places in it, and the names that it holds.

mod decode;
mod map;
mod names;
mod span;

pub use map::{Position, SourceFile, SourceMap};
pub use names::{Names, Symbol, normalised};
pub use span::{FileId, Span};
