//! Rust values that cross into scripts and back, by copy.

mod dynamic;
mod form;
mod shape;
mod sink;
mod source;
mod standard;
mod vectors;

pub use self::dynamic::Dynamic;
pub(crate) use self::form::{Form, Forms, Kind, with_words};
pub(crate) use self::shape::Matcher;
pub use self::shape::{Declaration, DeclarationKind, Member, Shape, Variant};
pub use self::sink::{FieldSinks, Sink};
pub use self::source::{FieldSources, Source};
pub use self::vectors::{Color, Quat};
use super::Error;

/// A Rust type that stands for a Gambol type. Derive it for a struct or an enum.
///
/// | Rust | Gambol |
/// |---|---|
/// | `bool`, every integer up to 64 bits, `f32`, `f64`, `String` | `bool`, `int`, `float`, `string` |
/// | `[f32; 2]`, `[f32; 3]`, `[f32; 4]`, `[i32; 2]`, `[i32; 3]`, and `mint`'s vectors and points | `vec2` to `ivec3` |
/// | [`Quat`], `mint::Quaternion<f32>`, [`Color`] | `quat`, `color` |
/// | `Option`, tuples, `Vec`, `BTreeMap`, `BTreeSet` | `T?`, tuples, `List`, `Map`, `Set` |
/// | [`Entity`](super::Entity), [`Task`](super::Task) | `Entity`, `Task` |
/// | [`Handle`](super::Handle) | an `extern class` or `extern component` |
/// | [`Callback`](super::Callback) | `fn(..)`, `task(..)` |
/// | [`Dynamic`] | any type |
///
/// An integer that does not fit the other side is an error, and is never cut short.
///
/// To write one by hand, pass the work on to a type that has one. The types of these signatures are in `gambol::value`.
///
/// ```
/// # use gambol_vm::host::{Error, Shape, Sink, Source, Value};
/// struct Metres(f64);
///
/// impl Value for Metres {
///     fn shape() -> Shape { f64::shape() }
///     fn read(from: Source<'_>) -> Result<Self, Error> { f64::read(from).map(Self) }
///     fn write(&self, to: Sink<'_>) -> Result<(), Error> { self.0.write(to) }
/// }
/// ```
#[diagnostic::on_unimplemented(note = "a struct or an enum becomes one with `#[derive(gambol::Value)]`")]
pub trait Value: Sized {
    /// The Gambol type.
    fn shape() -> Shape;

    /// Copies a value out of a script.
    fn read(from: Source<'_>) -> Result<Self, Error>;

    /// Copies this value into a script.
    fn write(&self, to: Sink<'_>) -> Result<(), Error>;
}

#[cold]
fn wrong_kind() -> Error {
    Error::mismatch("the Rust value and the script's type are of different kinds")
}
