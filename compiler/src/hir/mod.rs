//! The checked program: what `resolve` and `check` produce, and what lowering and the editor read.
//!
//! A [`Program`] holds every declaration with its signature. The code inside declarations comes
//! separately, one [`Body`] at a time through [`Bodies`], so that a library body costs nothing
//! until it is used. In a body every name is resolved and every conversion is written out. In a
//! program that was checked without errors, nothing has the type [`Type::ERROR`].

mod body;
mod calls;
mod display;
mod hierarchy;
mod ids;
mod items;
mod operators;
mod patterns;
mod places;
mod program;
mod types;
mod value;
mod world;

pub use body::*;
pub use calls::*;
pub use ids::*;
pub use items::*;
pub use operators::*;
pub use patterns::*;
pub use places::*;
pub use program::*;
pub use types::*;
pub use value::*;
pub use world::*;
