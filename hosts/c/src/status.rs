//! The boundary: every function runs inside [`guard`], which turns an error or a panic into a code and a message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gambol::{ErrorKind, ProgramError};

use crate::foreign::terminated;

/// `GAMBOL_OK`, or a `GAMBOL_ERROR_*` that `gambol_message` explains. Later versions may add errors.
pub type GambolStatus = i32;

/// It worked.
pub const GAMBOL_OK: GambolStatus = 0;
/// A null handle or pointer, text that is not UTF-8, or a constant or a `size` that this library does not know.
pub const GAMBOL_ERROR_ARGUMENT: GambolStatus = 1;
/// The host, program, world, entity or pending call is gone, or the package has been disabled.
pub const GAMBOL_ERROR_STALE: GambolStatus = 2;
/// The world is running, and cannot do this from here.
pub const GAMBOL_ERROR_BUSY: GambolStatus = 3;
/// Nothing has that name, or several things have.
pub const GAMBOL_ERROR_UNKNOWN: GambolStatus = 4;
/// A value does not fit the script's type.
pub const GAMBOL_ERROR_MISMATCH: GambolStatus = 5;
/// A script faulted. The message has the trace.
pub const GAMBOL_ERROR_FAULT: GambolStatus = 6;
/// Source cannot be read, or has errors. The message has them all.
pub const GAMBOL_ERROR_SOURCE: GambolStatus = 7;
/// A bundle cannot be read, or is damaged.
pub const GAMBOL_ERROR_BUNDLE: GambolStatus = 8;
/// The program does not fit the host. The message lists each import that is unbound or differs.
pub const GAMBOL_ERROR_LINK: GambolStatus = 9;
/// A save, a load, a reload or a scene was refused, and the world is as it was.
pub const GAMBOL_ERROR_REFUSED: GambolStatus = 10;
/// The system has no memory for a world.
pub const GAMBOL_ERROR_SYSTEM: GambolStatus = 11;
/// A bug in Gambol. If a world was running, it can now only be freed.
pub const GAMBOL_ERROR_PANIC: GambolStatus = 12;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: GambolStatus,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(status: GambolStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn argument(message: impl Display) -> Self {
        Self::new(GAMBOL_ERROR_ARGUMENT, message)
    }

    pub fn refused(message: impl Display) -> Self {
        Self::new(GAMBOL_ERROR_REFUSED, message)
    }

    fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Self::new(GAMBOL_ERROR_PANIC, format_args!("a bug in Gambol: {}", text.unwrap_or("there is no message")))
    }
}

impl From<gambol::Error> for Failure {
    fn from(error: gambol::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Unknown => GAMBOL_ERROR_UNKNOWN,
            ErrorKind::Stale => GAMBOL_ERROR_STALE,
            ErrorKind::Fault => GAMBOL_ERROR_FAULT,
            _ => GAMBOL_ERROR_MISMATCH,
        };
        Self::new(status, error)
    }
}

impl From<ProgramError> for Failure {
    fn from(error: ProgramError) -> Self {
        let status = match error {
            ProgramError::Bundle(_) => GAMBOL_ERROR_BUNDLE,
            ProgramError::Link(_) => GAMBOL_ERROR_LINK,
            _ => GAMBOL_ERROR_SOURCE,
        };
        Self::new(status, error)
    }
}

thread_local! {
    static MESSAGE: RefCell<Option<CString>> = const { RefCell::new(None) };
}

/// Runs the body of a function that C has called.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> GambolStatus {
    guard_with_warnings(|| body().map(|()| String::new()))
}

/// The same, for a body that has something to say even when it succeeds.
pub(crate) fn guard_with_warnings(body: impl FnOnce() -> Outcome<String>) -> GambolStatus {
    let (status, message) = match catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|it| Err(Failure::of_panic(it))) {
        Ok(warnings) => (GAMBOL_OK, warnings),
        Err(Failure { status, message }) => (status, message),
    };
    // The last message may have been an argument, so it lives until now. A C++ destructor can outlive the thread's own.
    _ = MESSAGE.try_with(|last| last.replace((!message.is_empty()).then(|| terminated(&message))));
    status
}

/// Why the last call on this thread failed, or after `GAMBOL_OK` its warnings, if any. It is never null, and lasts until
/// the thread's next call that gives a status.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_message() -> *const c_char {
    let last = MESSAGE.try_with(|last| last.borrow().as_deref().map(std::ffi::CStr::as_ptr));
    last.ok().flatten().unwrap_or(c"".as_ptr())
}
