//! Why a request of the host failed.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::fault::{Fault, Stop};

/// Why the world could not do what the host asked, or why a value could not cross.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Cause>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    Refused(ErrorKind, String),
    Fault(Fault),
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing in the program has that name, or several things have.
    Unknown,
    /// A Rust type or value does not fit the script's type.
    Mismatch,
    /// An entity, object, callback or pending task is gone, or belongs to a disabled package.
    Stale,
    /// A script faulted. [`Error::fault`] says where.
    Fault,
}

impl Error {
    /// Says that a value does not fit, for an implementation of [`Value`](super::Value) to return.
    #[cold]
    pub fn mismatch(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mismatch, message)
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Cause::Refused(kind, message.into())))
    }

    #[cold]
    pub(crate) fn stale(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Stale, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        match *self.0 {
            Cause::Refused(kind, _) => kind,
            Cause::Fault(_) => ErrorKind::Fault,
        }
    }

    /// The fault, if a script faulted.
    pub fn fault(&self) -> Option<&Fault> {
        if let Cause::Fault(fault) = &*self.0 { Some(fault) } else { None }
    }

    /// The same error, saying first where it was met.
    #[cold]
    pub(crate) fn within(mut self, place: fmt::Arguments) -> Self {
        if let Cause::Refused(_, message) = &mut *self.0 {
            *message = format!("{place}: {message}");
        }
        self
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self(Box::new(Cause::Fault(fault)))
    }
}

/// The fault itself is in the machine, and takes the place of this before the host sees it.
impl From<Stop> for Error {
    #[cold]
    fn from(_: Stop) -> Self {
        Self::new(ErrorKind::Fault, "a script faulted")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Cause::Refused(_, message) => f.write_str(message),
            Cause::Fault(fault) => fault.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Runs code of the host, and gives the message of its panic instead of unwinding.
#[inline(always)]
pub(crate) fn without_panic<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(message_of)
}

#[cold]
fn message_of(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let message = text.unwrap_or("there is no message").to_owned();
    // A payload is the host's too, and can panic when it is dropped. The payload of that is not given the chance.
    catch_unwind(AssertUnwindSafe(|| drop(payload))).unwrap_or_else(std::mem::forget);
    message
}
