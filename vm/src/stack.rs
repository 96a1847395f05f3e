//! The native stack on which scripts run.
//!
//! Machine code recurses natively, and so does the world when a handler sends a message. The depth that scripts are
//! promised must not depend on the host's thread, so each world has a stack of its own. It is only address space until
//! it is touched. Where stacks cannot be switched, scripts borrow a modest part of the host's.

/// Kept free below the limit, for primitives, the host's callbacks and the JIT compiler itself.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const HEADROOM: usize = 2 << 20;

/// The limit of a stack that is not the world's own, where no script call may start.
pub(crate) const FOREIGN: usize = usize::MAX;

/// Roughly where the stack pointer is.
#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) struct NativeStack(corosensei::stack::DefaultStack);

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
impl NativeStack {
    /// Room for 10,000 nested calls with frames of 6 KiB.
    const SIZE: usize = 64 << 20;

    pub fn new() -> std::io::Result<Self> {
        corosensei::stack::DefaultStack::new(Self::SIZE).map(Self)
    }

    /// Runs `work` on this stack, and tells it the address below which no script call may start.
    pub fn run<R>(&mut self, work: impl FnOnce(usize) -> R) -> R {
        let limit = corosensei::stack::Stack::limit(&self.0).get() + HEADROOM;
        corosensei::on_stack(&mut self.0, || work(limit))
    }

    /// Whether this code is running on the stack for which `run` gave `limit`.
    #[inline]
    pub fn is_current(limit: usize) -> bool {
        /// A stack's size leaves out its guard, which is one page.
        const LARGEST_PAGE: usize = 64 << 10;
        limit != FOREIGN && position().wrapping_sub(limit.wrapping_sub(HEADROOM)) < Self::SIZE + LARGEST_PAGE
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) struct NativeStack;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl NativeStack {
    /// Plain calls take none of this in the interpreter; only handlers that nest do.
    const BORROWED: usize = 128 << 10;

    pub fn new() -> std::io::Result<Self> {
        Ok(Self)
    }

    /// Runs `work`, and tells it the address below which no script call may start.
    pub fn run<R>(&mut self, work: impl FnOnce(usize) -> R) -> R {
        work(position().saturating_sub(Self::BORROWED))
    }

    /// There is only the host's.
    pub fn is_current(_: usize) -> bool {
        true
    }
}
