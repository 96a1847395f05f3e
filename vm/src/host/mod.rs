//! The boundary between a world and the Rust program that embeds it.
//!
//! **Types are checked once.** Each Rust [`Value`] has a [`Shape`], which is compared with the script's type when the
//! program is linked, or when a handle is fetched. After that a value crosses as bare words. The conversions are still
//! safe code for whoever writes one: a [`Source`] or [`Sink`] knows what it points at, and refuses anything else.
//!
//! **The world owns nothing of the host's.** A host object is a key in the heap, a pending task is two numbers, and the
//! host's state is [lent](lend) for the length of a call. So saving or rolling back a world never meets a Rust value.
//!
//! **Nothing unwinds through a script.** A panic of the host is caught where it was called, and becomes a fault.

mod bindings;
mod by_name;
mod callable;
mod closure;
mod context;
mod directory;
mod error;
mod function;
mod handles;
mod inspect;
mod lend;
mod spawn;
mod stated;
mod tables;
mod tasks;
mod value;
mod view;

pub(crate) use self::bindings::Linked;
pub use self::bindings::{Bindings, ComponentHooks, EntityChange, HostClass};
pub use self::callable::{Callback, DynamicCallback, Function, Signature};
pub use self::closure::{Argument, Arguments, IntoHostFunction, Return, WorldTag};
pub use self::context::Context;
pub(crate) use self::error::without_panic;
pub use self::error::{Error, ErrorKind};
pub(crate) use self::function::LinkedFunction;
pub use self::function::{Description, HostFunction};
pub use self::handles::{Entity, Handle, Pending, Task};
pub use self::inspect::{Class, Field};
pub use self::lend::lend;
pub use self::spawn::{Component, Spawn};
pub use self::stated::{Duty, Stated, StatedType};
pub(crate) use self::tables::{HostTables, HostWait, Scratch};
pub(crate) use self::tasks::host_result;
pub use self::value::{
    Color, Declaration, DeclarationKind, Dynamic, FieldSinks, FieldSources, Member, Quat, Shape, Sink, Source, Value,
    Variant,
};
pub use self::view::View;
