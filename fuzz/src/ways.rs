//! Compiles and runs a program in one way, and keeps all that can be seen of it.

use std::sync::{Arc, Mutex};

use gambol::{Backend, Bundle, CompileOptions, Fault, FaultKind, Output, Package, Program, Report, Settings, World};

/// The seconds that a step stands for.
pub const DT: f64 = 1.0 / 60.0;

pub fn package(source: impl Into<Vec<u8>>) -> Package {
    Package::from_sources([("main.gam", source)])
}

pub fn compile(source: &str, optimise: bool) -> Result<Bundle, Report> {
    let mut options = CompileOptions::default();
    options.optimise = optimise;
    package(source).compile(options).map(|compiled| compiled.bundle)
}

pub fn link(bundle: &Bundle, backend: Backend, settings: &Settings) -> Result<Program, String> {
    Program::link(bundle.clone(), backend, settings).map_err(|error| format!("it does not link: {error}"))
}

#[derive(Clone, PartialEq)]
pub enum Event {
    Printed(String),
    Faulted(Fault),
}

/// What a world has printed and how it has faulted, in order. Clones share it.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Vec<Event>>>);

impl Output for Transcript {
    fn print(&mut self, line: &str) {
        self.0.lock().unwrap().push(Event::Printed(line.to_owned()));
    }

    fn fault(&mut self, fault: Fault) {
        self.0.lock().unwrap().push(Event::Faulted(fault));
    }
}

impl Transcript {
    /// Runs `main`, and then `frames` steps, or without a number, steps until `main` has ended.
    pub fn of(program: &Program, settings: &Settings, frames: Option<u64>) -> Self {
        Self::playing(program, settings, |world| {
            while frames.map_or(world.is_main_waiting() && !world.is_stalled(), |last| world.frame() < last) {
                world.step(DT);
            }
        })
    }

    /// Runs `main`, and then hands the world to `play`.
    pub fn playing(program: &Program, settings: &Settings, play: impl FnOnce(&mut World)) -> Self {
        let transcript = Self::default();
        if let Ok(mut world) = program.start(settings, transcript.clone()) {
            world.start_main();
            play(&mut world);
        }
        transcript
    }

    pub fn events(&self) -> Vec<Event> {
        self.0.lock().unwrap().clone()
    }

    /// Forgets all but the first `count` events.
    pub fn truncate(&self, count: usize) {
        self.0.lock().unwrap().truncate(count);
    }

    pub fn faults(&self) -> Vec<Fault> {
        self.events()
            .into_iter()
            .filter_map(|event| if let Event::Faulted(fault) = event { Some(fault) } else { None })
            .collect()
    }

    pub fn ran_out_of(&self, budget: FaultKind) -> bool {
        self.faults().iter().any(|fault| fault.kind == budget)
    }

    /// Compares two runs up to the first fault of a kind that `may_differ`.
    pub fn agrees_with(&self, other: &Self, may_differ: &[FaultKind]) -> Result<(), String> {
        let (ours, theirs) = (self.events(), other.events());
        let excuses =
            |event: Option<&Event>| matches!(event, Some(Event::Faulted(fault)) if may_differ.contains(&fault.kind));
        let pairs =
            (0..ours.len().max(theirs.len())).map(|position| (position, ours.get(position), theirs.get(position)));
        match pairs.take_while(|(_, a, b)| !excuses(*a) && !excuses(*b)).find(|(_, a, b)| a != b) {
            Some((position, a, b)) => {
                Err(format!("event {} is\n{}\ninstead of\n{}", position + 1, describe(a), describe(b)))
            }
            None => Ok(()),
        }
    }
}

fn describe(event: Option<&Event>) -> String {
    match event {
        Some(Event::Printed(line)) => line.clone(),
        Some(Event::Faulted(fault)) => fault.to_string(),
        None => "the end".to_owned(),
    }
}
