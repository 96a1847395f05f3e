//! The interpreter.

use std::sync::Arc;

use gambol_bytecode::FunctionId;

use crate::abi::{Backend, Machine, Outcome};
use crate::heap::Ref;
use crate::link::Program;

/// The back end that runs anywhere.
pub struct Interpreter {
    program: Arc<Program>,
}

impl Interpreter {
    /// Makes an interpreter for `program`.
    pub fn new(program: Arc<Program>) -> Self {
        Self { program }
    }
}

// SAFETY: it runs nothing.
unsafe impl Backend for Interpreter {
    fn program(&self) -> &Program {
        &self.program
    }

    unsafe fn call(&self, machine: &mut Machine, _: FunctionId, _: *const u64, _: *mut u64) -> Outcome {
        Err(machine.fault("the interpreter is not supported yet"))
    }
}

/// The frames of one world's interpreted calls.
#[derive(Default)]
pub(crate) struct Stack {}

impl Stack {
    /// Visits every live reference in those frames.
    pub fn for_each_root(&self, _visit: impl FnMut(Ref)) {}
}
