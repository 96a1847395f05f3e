//! What the other crates of Gambol may do with a world, and an engine may not.

use std::sync::Arc;

use super::{Blueprint, PopulateError, StartError, World};
use crate::machine::Machine;
use crate::save::{self, Lead, LoadHook};
use crate::{Backend, LoadError, Migrated, Output, Program, Settings};

/// The methods of a [`World`] that are no part of its stable API. They are in a trait so that an engine, which gets the
/// type through the `gambol` crate, does not get these with it.
#[doc(hidden)]
pub trait Internals: Sized {
    /// Makes a world, and starts its globals.
    fn new(backend: Arc<dyn Backend>, settings: &Settings, output: Box<dyn Output>) -> Result<Self, StartError>;

    /// Makes a world from a save, in place of starting its globals.
    fn from_save(
        backend: Arc<dyn Backend>,
        settings: &Settings,
        output: Box<dyn Output>,
        save: &[u8],
        hook: LoadHook,
    ) -> Result<(Self, Migrated), LoadError>;

    /// The program that it runs.
    fn program(&self) -> &Program;

    /// Spawns an entity for each blueprint, or none if any cannot be built. All are built before any `on create` runs.
    fn populate(&mut self, blueprints: &[Blueprint]) -> Result<(), PopulateError>;

    /// If `main`, or the test, is still waiting, ends it with a fault that points at its wait. `why` follows its name.
    fn abandon_lead(&mut self, why: &str);

    /// Reloads, but refuses to if that would drop `main`, without which a game may have nothing left to run.
    fn reload_keeping_main(&mut self, program: impl Into<Arc<dyn Backend>>) -> Result<Migrated, LoadError>;

    /// A line for each entity, oldest first, with its components and their states. Children are indented under it.
    fn describe_entities(&self) -> Vec<String>;

    /// Lines for each task: what it waits for, and where, innermost first. Branches are indented under their task.
    fn describe_tasks(&self) -> Vec<String>;
}

impl Internals for World {
    fn new(backend: Arc<dyn Backend>, settings: &Settings, output: Box<dyn Output>) -> Result<Self, StartError> {
        let mut world = Self::empty(backend, settings, output)?;
        if world.run(Machine::start_globals) { Ok(world) } else { Err(StartError::Faulted) }
    }

    fn from_save(
        backend: Arc<dyn Backend>,
        settings: &Settings,
        output: Box<dyn Output>,
        save: &[u8],
        hook: LoadHook,
    ) -> Result<(Self, Migrated), LoadError> {
        save::world_from(save, hook, || Self::empty(backend, settings, output))
    }

    fn program(&self) -> &Program {
        self.machine.program
    }

    fn populate(&mut self, blueprints: &[Blueprint]) -> Result<(), PopulateError> {
        self.run(|machine| machine.populate(blueprints))
    }

    fn abandon_lead(&mut self, why: &str) {
        self.run(|machine| machine.abandon_lead_task(why));
    }

    fn reload_keeping_main(&mut self, program: impl Into<Arc<dyn Backend>>) -> Result<Migrated, LoadError> {
        self.move_to(program.into(), Lead::MustLast)
    }

    fn describe_entities(&self) -> Vec<String> {
        self.machine.list_entities()
    }

    fn describe_tasks(&self) -> Vec<String> {
        self.machine.list_tasks()
    }
}
