//! Lends the host's own state to its functions for the length of a call.
//!
//! Loans form a list on the native stack, whose head belongs to the thread. They are not the world's, so that whatever
//! runs scripts (starting a world, a scene, a reload) can be given state in the one way.
//!
//! Worlds that nest end their loans in order, but fibers that share a thread need not. So a loan leaves the list from
//! wherever it is, and the list never leads to a frame that has returned.

use std::any::{Any, TypeId, type_name};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::Error;

struct Loan {
    ty: TypeId,
    state: NonNull<()>,
    /// How many host functions are reading the state, or [`EXCLUSIVE`].
    users: Cell<usize>,
    outer: Cell<*const Loan>,
}

/// One host function has the state to itself.
const EXCLUSIVE: usize = usize::MAX;

thread_local! {
    static INNERMOST: Cell<*const Loan> = const { Cell::new(std::ptr::null()) };
}

/// Runs `work`, during which every host function on this thread that takes a `&mut S` or a `&S` gets `state`.
///
/// Loans nest, so a host can lend several states of different types. A host function that takes a `&mut S` has it to
/// itself, so one that calls back into scripts lends it on: `lend(game, || callback.call(context, ()))`.
///
/// A function gets the newest loan of its thread, whichever fiber made it. The process aborts if `work` ends on another
/// thread than it began, or while a function on a paused fiber still has `state`.
#[inline]
pub fn lend<S: Any, R>(state: &mut S, work: impl FnOnce() -> R) -> R {
    /// Ends the loan even if `work` panics.
    struct End<'a>(&'a Loan);

    impl Drop for End<'_> {
        #[inline]
        fn drop(&mut self) {
            if std::ptr::eq(INNERMOST.get(), self.0) && self.0.users.get() == 0 {
                INNERMOST.set(self.0.outer.get());
            } else {
                self.0.end_out_of_turn();
            }
        }
    }

    let (state, outer) = (NonNull::from(state).cast(), Cell::new(INNERMOST.get()));
    let loan = Loan { ty: TypeId::of::<S>(), state, users: Cell::new(0), outer };
    INNERMOST.set(&raw const loan);
    let _end = End(&loan);
    work()
}

impl Loan {
    /// The loans of this thread, newest first. Each is good until control next leaves this module.
    #[inline]
    fn all<'a>() -> impl Iterator<Item = &'a Self> {
        // SAFETY: the list holds only loans whose `lend` has not returned.
        let follow = |loan: *const Self| unsafe { loan.as_ref() };
        std::iter::successors(follow(INNERMOST.get()), move |loan| follow(loan.outer.get()))
    }

    #[cold]
    fn end_out_of_turn(&self) {
        match Self::all().find(|newer| std::ptr::eq(newer.outer.get(), self)) {
            Some(newer) if self.users.get() == 0 => newer.outer.set(self.outer.get()),
            // Returning or unwinding would both hand the state back to its owner while it can still be reached.
            _ => {
                eprintln!("a `gambol::lend` ended on another thread, or while a paused fiber was using its state");
                std::process::abort();
            }
        }
    }
}

/// Access to a lent state, which is the only one if `IS_EXCLUSIVE`. Its loan cannot end before it is dropped.
pub struct Borrowed<S, const IS_EXCLUSIVE: bool>(NonNull<Loan>, PhantomData<*mut S>);

impl<S: Any, const IS_EXCLUSIVE: bool> Borrowed<S, IS_EXCLUSIVE> {
    #[inline]
    pub(super) fn new() -> Result<Self, Error> {
        let loan = Loan::all().find(|loan| loan.ty == TypeId::of::<S>()).ok_or_else(|| not_lent(type_name::<S>()))?;
        loan.users.set(match loan.users.get() {
            0 if IS_EXCLUSIVE => EXCLUSIVE,
            readers if !IS_EXCLUSIVE && readers != EXCLUSIVE => readers + 1,
            users => return Err(in_use(type_name::<S>(), users)),
        });
        Ok(Self(loan.into(), PhantomData))
    }

    #[inline]
    pub(super) fn get(&self) -> &S {
        // SAFETY: it came from a `&mut S` that `lend` still holds, and `users` keeps out whoever would change it.
        unsafe { self.0.as_ref().state.cast().as_ref() }
    }
}

impl<S> Borrowed<S, true> {
    #[inline]
    pub(super) fn get_mut(&mut self) -> &mut S {
        // SAFETY: it came from a `&mut S` that `lend` still holds, and `users` keeps out everyone else.
        unsafe { self.0.as_ref().state.cast().as_mut() }
    }
}

impl<S, const IS_EXCLUSIVE: bool> Drop for Borrowed<S, IS_EXCLUSIVE> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a loan does not end while it has users.
        let users = unsafe { &self.0.as_ref().users };
        users.set(if IS_EXCLUSIVE { 0 } else { users.get() - 1 });
    }
}

#[cold]
fn not_lent(state: &str) -> Error {
    Error::stale(format!("the host has not lent its `{state}`; it must wrap this call in `gambol::lend`"))
}

#[cold]
fn in_use(state: &str, users: usize) -> Error {
    Error::stale(match users {
        EXCLUSIVE => {
            format!("another host function is using the `{state}`; it must `gambol::lend` it on to call scripts")
        }
        _ => {
            format!("another host function is reading the `{state}`; it must take a `&mut` and `gambol::lend` that on")
        }
    })
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use corosensei::Coroutine;

    use super::{Borrowed, lend};

    #[test]
    fn fibers_may_end_their_loans_in_any_order() {
        let lent = || Borrowed::<u8, false>::new().ok().map(|number| *number.get());
        let mut fiber = Coroutine::new(|yielder, ()| lend(&mut 2u8, || yielder.suspend(())));
        lend(&mut 0u8, || {
            lend(&mut 1u8, || fiber.resume(()));
            assert_eq!(lent(), Some(2));
            fiber.resume(());
            assert_eq!(lent(), Some(0));
        });
        assert_eq!(lent(), None);
    }
}
