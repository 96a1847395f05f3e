//! A function as the interpreter keeps it: translated at most once, then shared by every thread.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use gambol_bytecode::FunctionId;

use super::stack_maps::StackMaps;

/// A translated function.
pub(super) struct Code {
    /// Its instructions, each an opcode and then operands.
    pub words: Box<[u32]>,
    /// Where in `words` a call from outside the interpreter returns to.
    pub way_out: usize,
    /// The words of its slots, and of the arguments that it passes on.
    pub frame_words: usize,
    pub parameter_words: usize,
    pub result_words: usize,
    pub roots: StackMaps,
}

impl Code {
    /// The first instruction.
    pub fn entry(&self) -> *const u32 {
        self.words.as_ptr()
    }
}

/// The place of one function's code. It never moves, so calls name it by its address.
pub(super) struct Routine {
    /// Until there is code this is more than any stack has, so one test sends a call to its slow path for both reasons.
    frame_bytes: AtomicUsize,
    entry: AtomicPtr<u32>,
    code: OnceLock<Box<Code>>,
    pub function: FunctionId,
    /// Whether it runs while globals are still starting.
    pub is_early: bool,
}

impl Routine {
    pub fn new(function: FunctionId, is_early: bool) -> Self {
        Self { frame_bytes: usize::MAX.into(), entry: AtomicPtr::default(), code: OnceLock::new(), function, is_early }
    }

    #[inline]
    pub fn code(&self) -> Option<&Code> {
        self.code.get().map(Box::as_ref)
    }

    /// The first instruction, if there is code and its frame fits in `room` bytes.
    #[inline(always)]
    pub fn entry_within(&self, room: usize) -> Option<*const u32> {
        (self.frame_bytes.load(Ordering::Acquire) <= room).then(|| self.entry.load(Ordering::Relaxed).cast_const())
    }

    /// Makes `code` the routine's code, unless another thread was first, and gives whichever is.
    pub fn publish(&self, code: Code) -> &Code {
        let code = self.code.get_or_init(|| Box::new(code));
        self.entry.store(code.entry().cast_mut(), Ordering::Relaxed);
        self.frame_bytes.store(code.frame_words * size_of::<u64>(), Ordering::Release);
        code
    }
}
