//! Linked programs, from which worlds start.

use std::fmt;
use std::sync::Arc;

use gambol_vm::host::Bindings;
use gambol_vm::{Internals, Interpreter, LinkOptions, Output, Settings, StartError, World};

use crate::Bundle;

/// What runs the bytecode. Scripts behave the same on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The JIT where there is one, and else the interpreter.
    #[default]
    Auto,
    /// Machine code, made by Cranelift when each function is first called.
    Jit,
    /// The interpreter, which runs anywhere.
    Interpreter,
}

/// A program that is ready to run. Clones share it, and so may worlds on any number of threads.
#[derive(Clone)]
pub struct Program {
    pub(crate) backend: Arc<dyn gambol_vm::Backend>,
}

/// Why a bundle cannot run here.
#[derive(Debug)]
#[non_exhaustive]
pub enum LinkError {
    /// It imports something that the host lacks, types differently or does not grant. There is a sentence for each.
    Imports(Vec<String>),
    /// [`Backend::Jit`] was asked for, and is not to be had, for this reason.
    NoJit(String),
}

impl Program {
    /// Links `bundle` with the library, for worlds with `settings`. If those have no budget of fuel, the program does not
    /// count any, and so cannot start a world that has one.
    ///
    /// A program that uses `extern` declarations needs [`Host::link`](crate::Host::link).
    pub fn link(bundle: Bundle, backend: Backend, settings: &Settings) -> Result<Self, LinkError> {
        Self::link_with(&Bindings::default(), bundle, backend, settings)
    }

    pub(crate) fn link_with(
        host: &Bindings,
        bundle: Bundle,
        backend: Backend,
        settings: &Settings,
    ) -> Result<Self, LinkError> {
        let mut options = LinkOptions::default();
        options.metered = settings.is_metered();
        let linked = gambol_vm::Program::link_with_host(bundle.unit, &gambol_stdlib::natives(), host, options);
        let linked = Arc::new(linked.map_err(|error| LinkError::Imports(error.problems().to_vec()))?);
        let interpreter = || Arc::new(Interpreter::new(Arc::clone(&linked)));
        let backend = match backend {
            Backend::Auto => jit(&linked).unwrap_or_else(|_| interpreter()),
            Backend::Jit => jit(&linked).map_err(LinkError::NoJit)?,
            Backend::Interpreter => interpreter(),
        };
        Ok(Self { backend })
    }

    /// Makes a world, and starts its globals.
    pub fn start(&self, settings: &Settings, output: impl Output + 'static) -> Result<World, StartError> {
        World::new(Arc::clone(&self.backend), settings, Box::new(output))
    }

    /// The module and the name of each `test` block that was compiled in, in the order of [`World::start_test`].
    pub fn tests(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.backend.program().unit().tests.iter().map(|test| (test.module.as_str(), test.name.as_str()))
    }
}

#[cfg(feature = "jit")]
fn jit(linked: &Arc<gambol_vm::Program>) -> Result<Arc<dyn gambol_vm::Backend>, String> {
    Ok(Arc::new(gambol_jit::Jit::new(Arc::clone(linked)).map_err(|error| error.to_string())?))
}

#[cfg(not(feature = "jit"))]
fn jit(_: &Arc<gambol_vm::Program>) -> Result<Arc<dyn gambol_vm::Backend>, String> {
    Err("this build of Gambol leaves it out".to_owned())
}

impl fmt::Display for LinkError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Imports(problems) => formatter.write_str(&problems.join("\n")),
            Self::NoJit(reason) => write!(formatter, "there is no JIT: {reason}"),
        }
    }
}

impl std::error::Error for LinkError {}
