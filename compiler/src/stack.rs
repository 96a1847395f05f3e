//! Keeps recursive passes from overflowing the stack, however small the thread's is.

/// The stack that one level of any pass may use, in an unoptimised build too.
const RED_ZONE: usize = 192 << 10;

/// The size of each further piece of stack.
const SEGMENT: usize = 2 << 20;

/// Runs one level of a recursion, on a new piece of stack if this one is nearly used up.
pub(crate) fn with_room<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}
