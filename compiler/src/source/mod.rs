//! Source text, places in it, and the names that it holds.

mod decode;
mod map;
mod names;
mod shift;
mod span;

pub use map::{Position, SourceFile, SourceMap};
pub use names::{Names, Symbol, normalised};
pub(crate) use shift::Shift;
pub use span::{FileId, Span};
