//! The interpreter: the back end that runs anywhere, with no machine code, threads or virtual memory.
//!
//! On its first call a function is [translated](translate) from bytecode into a private code. The [`instructions`] of
//! that code are small expression trees, and short runs of those, since dispatching costs more than computing. Script
//! calls push a frame on the world's [`Stack`], and never recurse natively.
//!
//! # Why running is safe
//!
//! Instructions check nothing that was settled before they run. The verifier has proved that each register holds a value of
//! its type wherever it is read, and the translator keeps that true of slots, names only slots inside the frame, and
//! gives each instruction the operands that it reads. Memory is touched only through [`cursor`] and [`stack`].

mod cursor;
mod instructions;
mod routine;
mod stack;
mod stack_maps;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::Arc;

use gambol_bytecode::{FunctionId, Id};

use self::routine::{Code, Routine};
pub(crate) use self::stack::Stack;
use self::translate::Catalogue;
use crate::abi::{Backend, Machine, Outcome, Trap};
use crate::heap::copy_words;
use crate::link::Program;

/// The back end that needs no machine code. Any number of worlds, on any threads, can share one.
pub struct Interpreter {
    program: Arc<Program>,
    catalogue: Catalogue,
    /// The functions as they run while globals are still starting, which check each use of one.
    starting: Box<[Routine]>,
    /// The functions as they run afterwards.
    started: Box<[Routine]>,
}

impl Interpreter {
    /// Makes an interpreter for `program`. No function is translated until it is called.
    pub fn new(program: Arc<Program>) -> Self {
        let routines = |is_early| program.unit().functions.ids().map(|id| Routine::new(id, is_early)).collect();
        Self { catalogue: Catalogue::new(), starting: routines(true), started: routines(false), program }
    }

    #[inline]
    fn routines(&self, is_early: bool) -> &[Routine] {
        if is_early { &self.starting } else { &self.started }
    }

    /// The code of `routine`, which is translated now if this is its first call.
    #[inline]
    fn code<'a>(&self, routine: &'a Routine, machine: &mut Machine) -> Outcome<&'a Code> {
        routine.code().map_or_else(|| self.translate(routine, machine), Ok)
    }

    #[cold]
    #[inline(never)]
    fn translate<'a>(&self, routine: &'a Routine, machine: &mut Machine) -> Outcome<&'a Code> {
        let code = translate::translate(self, routine).ok_or_else(|| {
            let name = &self.program.unit().functions[routine.function].name;
            machine.fault_in_backend(format!("the function `{name}` is too large for the interpreter"))
        })?;
        Ok(routine.publish(code))
    }
}

// SAFETY: the instructions use the write barrier and pause at a safepoint before anything that may collect, where the
// stack shows the collector every live reference. Faults are recorded and traced before they are returned.
unsafe impl Backend for Interpreter {
    fn program(&self) -> &Program {
        &self.program
    }

    unsafe fn call(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: *const u64,
        results: *mut u64,
    ) -> Outcome {
        let is_early = (machine.globals_started as usize) < self.program.unit().globals.len();
        let code = self.code(&self.routines(is_early)[function.index()], machine)?;
        let Some((frame, outer)) = machine.interpreter.enter(code) else { return Err(machine.trap(Trap::TooDeep)) };
        // SAFETY: the caller gives the words of the parameters, which go to the first slots of the new frame.
        let outcome = unsafe {
            copy_words(std::slice::from_raw_parts(arguments, code.parameter_words), frame.slots());
            instructions::run(self, machine, code.entry(), frame)
        };
        let outcome = outcome.map(|base| {
            // SAFETY: the function has returned its results to the base frame, and the caller has room for them.
            unsafe { copy_words(std::slice::from_raw_parts(base.slots(), code.result_words), results) }
        });
        machine.interpreter.leave(outer);
        outcome
    }
}
