//! Runs hand-written bytecode on the JIT. Whole scripts run on both back ends in the tests of the `gambol` crate.

mod agreement;
mod arithmetic;
mod calls;
mod heap;
mod large;

use std::sync::{Arc, Mutex};

use gambol_bytecode::{FunctionId, Scalar, Unit, assemble, verify};
use gambol_vm::Internals;
use gambol_vm::abi::{Machine, Outcome};
use gambol_vm::native::Natives;
use gambol_vm::{Backend, Fault, LinkOptions, Output, Program, Settings, World};

use crate::Jit;

/// The call that a test wants, and what came of it.
#[derive(Default)]
struct Exchange {
    function: Option<FunctionId>,
    arguments: Vec<u64>,
    results: Vec<u64>,
    fault: Option<Fault>,
}

/// Stands between a world and its back end, and turns the world's call of `main` into the one that a test wants.
#[derive(Clone)]
struct Relay {
    backend: Arc<dyn Backend>,
    exchange: Arc<Mutex<Exchange>>,
}

// SAFETY: it leaves all the work to the back end, and tests give well-typed words.
unsafe impl Backend for Relay {
    fn program(&self) -> &Program {
        self.backend.program()
    }

    unsafe fn call(&self, machine: &mut Machine, id: FunctionId, arguments: *const u64, results: *mut u64) -> Outcome {
        let exchange = &mut *self.exchange.lock().unwrap();
        let (id, arguments, results) = match exchange.function.take() {
            Some(wanted) => (wanted, exchange.arguments.as_ptr(), exchange.results.as_mut_ptr()),
            None => (id, arguments, results),
        };
        // SAFETY: the words are the caller's, or those that `Script::call` sized for the function.
        unsafe { self.backend.call(machine, id, arguments, results) }
    }
}

impl Output for Relay {
    fn print(&mut self, _line: &str) {}

    fn fault(&mut self, fault: Fault) {
        self.exchange.lock().unwrap().fault = Some(fault);
    }
}

fn unit_of(text: &str) -> Unit {
    assemble(&format!("{text}\nfn main()\nReturn")).unwrap()
}

fn program_of(unit: Unit, metered: bool) -> Arc<Program> {
    let mut options = LinkOptions::default();
    options.metered = metered;
    let mut natives = Natives::default();
    natives.add_plain("mix", |a: i64, b: f64| a as f64 * b);
    Arc::new(Program::link(verify(unit).unwrap(), &natives, options).unwrap())
}

fn jit_for(unit: Unit, metered: bool) -> Arc<Jit> {
    Arc::new(Jit::new(program_of(unit, metered)).unwrap())
}

/// A world in which a test can call any function.
struct Script {
    relay: Relay,
    world: World,
}

impl Script {
    fn new(text: &str) -> Self {
        let mut settings = Settings::default();
        settings.report_every_fault = true;
        Self::with(text, &settings)
    }

    fn with(text: &str, settings: &Settings) -> Self {
        Self::on(jit_for(unit_of(text), settings.fuel.is_some()), settings)
    }

    fn on(backend: Arc<dyn Backend>, settings: &Settings) -> Self {
        let relay = Relay { backend, exchange: Arc::default() };
        Self { world: World::new(Arc::new(relay.clone()), settings, Box::new(relay.clone())).unwrap(), relay }
    }

    fn call(&mut self, name: &str, arguments: &[u64]) -> Result<Vec<u64>, Fault> {
        let (id, function) = self.world.program().unit().functions.iter().find(|(_, it)| it.name == name).unwrap();
        assert_eq!(arguments.len(), Scalar::total_words(function.parameters()));
        let results = vec![0; Scalar::total_words(&function.results)];
        *self.relay.exchange.lock().unwrap() =
            Exchange { function: Some(id), arguments: arguments.into(), results, fault: None };
        self.world.start_main();
        let exchange = std::mem::take(&mut *self.relay.exchange.lock().unwrap());
        exchange.fault.map_or(Ok(exchange.results), Err)
    }

    /// Calls a function from `int`s to one word, and gives that or the message of its fault.
    fn ints(&mut self, name: &str, arguments: &[i64]) -> Result<i64, String> {
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument as u64).collect();
        self.call(name, &arguments).map(|results| results[0] as i64).map_err(|fault| fault.message)
    }
}
