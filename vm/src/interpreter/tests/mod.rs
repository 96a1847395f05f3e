//! Runs units that are written as text. Whole scripts are tested on both back ends from the workspace's `tests/`.

mod calls;
mod fusion;
mod operations;

use std::sync::Arc;

use gambol_bytecode::{Scalar, Unit, assemble, verify};

use super::Interpreter;
use crate::native::Natives;
use crate::{Collector, Fault, LinkOptions, Output, Program, Settings, machine::Machine};

struct Silence;

impl Output for Silence {
    fn print(&mut self, _: &str) {}
    fn fault(&mut self, _: Fault) {}
}

/// A machine with one unit, whose functions a test calls by name.
struct Rig {
    machine: Machine,
}

impl Rig {
    fn new(text: &str) -> Self {
        Self::with(assemble(text).unwrap(), &Natives::default(), None)
    }

    /// It collects at every allocation, so every test also checks the stack maps.
    fn with(unit: Unit, natives: &Natives, fuel: Option<u64>) -> Self {
        let options = LinkOptions { metered: fuel.is_some() };
        let program = Program::link(verify(unit).unwrap(), natives, options).unwrap();
        let settings = Settings { fuel, collector: Collector::AtEveryAllocation, ..Settings::default() };
        Self { machine: Machine::new(Arc::new(Interpreter::new(Arc::new(program))), &settings, Box::new(Silence)) }
    }

    /// The parameters of the function must be one word each, and not references.
    fn call(&mut self, name: &str, arguments: &[i64]) -> Result<Vec<i64>, Fault> {
        let unit = self.machine.program.unit();
        let (id, function) = unit.functions.iter().find(|(_, function)| function.name == name).unwrap();
        let is_plain = |parameter: &Scalar| parameter.referent().is_none() && parameter.words() == 1;
        assert!(function.parameters().len() == arguments.len() && function.parameters().iter().all(is_plain));
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument as u64).collect();
        let mut results = vec![0; Scalar::total_words(&function.results)];
        // SAFETY: the words have just been checked against the signature.
        match unsafe { self.machine.call(id, &arguments, &mut results) } {
            Ok(()) => Ok(results.into_iter().map(|word| word as i64).collect()),
            Err(_) => Err(self.machine.unwinding.take().unwrap().into_fault(unit)),
        }
    }

    /// The message of the fault that a call meets, and the line of each frame of its trace.
    fn fault(&mut self, name: &str, arguments: &[i64]) -> (String, Vec<u32>) {
        let fault = self.call(name, arguments).unwrap_err();
        (fault.message, fault.trace.iter().map(|frame| frame.line).collect())
    }
}
