//! What C passes by pointer, and the only ways to read it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;

use crate::status::{Failure, Outcome};

/// Text that ends in a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct GambolString(*const c_char);

impl GambolString {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    /// Lends text to C. This crate never reads it back.
    pub(crate) fn of(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    /// The text, which an error calls `what`.
    pub(crate) fn get(&self, what: &str) -> Outcome<&str> {
        self.optional(what)?.ok_or_else(|| is_null(what))
    }

    pub(crate) fn optional(&self, what: &str) -> Outcome<Option<&str>> {
        // SAFETY: C vouches for a pointer that is not null.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(|text| utf8(text.to_bytes(), what)).transpose()
    }
}

/// A run of bytes. With a `size` of zero, `data` may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolBytes {
    data: *const c_void,
    size: usize,
}

impl GambolBytes {
    /// Lends bytes to C. This crate never reads them back.
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr().cast(), size: bytes.len() }
    }

    pub(crate) fn get(&self, what: &str) -> Outcome<&[u8]> {
        // SAFETY: C vouches for these.
        unsafe { array(self.data.cast(), self.size, what) }
    }

    pub(crate) fn is_given(&self) -> bool {
        !self.data.is_null() || self.size > 0
    }
}

/// A pointer of the engine's, which is only ever handed back.
#[derive(Clone, Copy)]
pub(crate) struct UserData(pub *mut c_void);

// SAFETY: it is never followed here, and the engine chooses the threads on which its worlds run.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

/// The place for a result that the caller must take.
pub(crate) fn place<'a, T>(place: Option<&'a mut MaybeUninit<T>>, what: &str) -> Outcome<&'a mut MaybeUninit<T>> {
    place.ok_or_else(|| is_null(what))
}

/// # Safety
/// Unless it is null, `first` points at `count` elements that last for `'a`.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(is_null(what)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::argument(format!("{what} cannot be so long")))
        }
        // SAFETY: as the caller says.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// Reads a struct that begins with its own size, and which a newer header may have made longer. That is fine if the
/// fields which this library lacks are zero.
///
/// Every such struct still has its first size. One that grows has to accept that too, with zeros for the rest.
///
/// # Safety
/// Unless it is null, `given` points at as many bytes as its first field says.
pub(crate) unsafe fn growing<'a, T>(given: *const T, what: &str) -> Outcome<&'a T> {
    /// More than any of them will ever need, so that a `size` which was never set is noticed.
    const LARGEST: usize = 1024;

    // SAFETY: as the caller says.
    let &size = unsafe { given.cast::<usize>().as_ref() }.ok_or_else(|| is_null(what))?;
    if !(size_of::<T>()..=LARGEST).contains(&size) {
        return Err(Failure::argument(format!("the `size` of {what} is {size}; set it to the struct's `sizeof`")));
    }
    // SAFETY: there is a whole `T`, and then the rest.
    let (known, unknown) = unsafe { (&*given, array(given.add(1).cast::<u8>(), size - size_of::<T>(), what)?) };
    match unknown.iter().all(|&byte| byte == 0) {
        true => Ok(known),
        false => Err(Failure::argument(format!("a field of {what} is set that only a newer library has"))),
    }
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], what: &str) -> Outcome<&'a str> {
    str::from_utf8(bytes).map_err(|_| Failure::argument(format!("{what} is not UTF-8")))
}

/// Text for C, in which a zero would end it early.
pub(crate) fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn is_null(what: &str) -> Failure {
    Failure::argument(format!("{what} is null"))
}
