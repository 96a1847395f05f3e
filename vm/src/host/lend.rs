//! Lends the host's own state to its functions for the length of a call.
//!
//! Loans form a list on the native stack, whose head belongs to the thread. They are not the world's, so that whatever
//! runs scripts (starting a world, a scene, a reload) can be given state in the one way.

use std::any::{Any, TypeId, type_name};
use std::cell::Cell;
use std::ptr::NonNull;

use super::Error;

struct Loan {
    ty: TypeId,
    /// `None` while a host function has it.
    state: Cell<Option<NonNull<()>>>,
    outer: *const Loan,
}

thread_local! {
    static INNERMOST: Cell<*const Loan> = const { Cell::new(std::ptr::null()) };
}

/// Runs `work`, during which every host function that takes a `&mut S` or a `&S` gets `state`.
///
/// Loans nest, so a host can lend several states of different types. A host function has its state to itself, so one
/// that calls back into scripts lends it on: `lend(game, || callback.call(context, ()))`.
#[inline]
pub fn lend<S: Any, R>(state: &mut S, work: impl FnOnce() -> R) -> R {
    /// Ends the loan even if `work` panics.
    struct End(*const Loan);

    impl Drop for End {
        #[inline]
        fn drop(&mut self) {
            INNERMOST.set(self.0);
        }
    }

    let state = Cell::new(Some(NonNull::from(state).cast()));
    let loan = Loan { ty: TypeId::of::<S>(), state, outer: INNERMOST.get() };
    let _end = End(INNERMOST.replace(&raw const loan));
    work()
}

/// The only access to a lent state, until it is dropped.
pub struct Borrowed<S> {
    loan: *const Loan,
    state: NonNull<S>,
}

impl<S: Any> Borrowed<S> {
    /// # Safety
    /// The result is dropped before the function that called this returns, and so within the loan.
    #[inline]
    pub(super) unsafe fn new() -> Result<Self, Error> {
        let mut next = INNERMOST.get();
        // SAFETY: the list holds only loans whose `lend` has not returned.
        while let Some(loan) = unsafe { next.as_ref() } {
            if loan.ty == TypeId::of::<S>() {
                let state = loan.state.take().ok_or_else(|| in_use(type_name::<S>()))?;
                return Ok(Self { loan, state: state.cast() });
            }
            next = loan.outer;
        }
        Err(not_lent(type_name::<S>()))
    }

    #[inline]
    pub(super) fn get(&mut self) -> &mut S {
        // SAFETY: it came from a `&mut S` that `lend` still holds, and taking it from the loan left nobody else with it.
        unsafe { self.state.as_mut() }
    }
}

impl<S> Drop for Borrowed<S> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: whoever made this drops it within the loan.
        unsafe { (*self.loan).state.set(Some(self.state.cast())) }
    }
}

#[cold]
fn not_lent(state: &str) -> Error {
    Error::stale(format!("the host has not lent its `{state}`; it must wrap this call in `gambol::lend`"))
}

#[cold]
fn in_use(state: &str) -> Error {
    Error::stale(format!("another host function is using the `{state}`; it must `gambol::lend` it on to call scripts"))
}
