//! Saves, the hash and hot reload, which all go through one portable [image](image) of a world.
//!
//! ```text
//! world ─ capture ─ image ─┬─ file ─ bytes ─ file ─┬─ plan ─ loader ─ defaults ─ new world
//!                          ├───────── reload ──────┘
//!                          └─ hash
//! ```
//!
//! An image describes itself and names everything, so loading it into the program that wrote it is only the easiest
//! case of migration. Loading trusts nothing in it. It builds a new machine beside the running one and swaps them at the
//! very end, which is why a refusal changes nothing. The world's own tables are the business of `world::saved`.

mod boxes;
mod capture;
mod catalogue;
mod collections;
mod defaults;
mod error;
mod file;
mod host;
pub(crate) mod image;
mod loader;
mod lookalikes;
mod memo;
mod order;
mod plan;
mod renames;
mod routes;
mod values;
mod wire;

use std::sync::Arc;

use gambol_bytecode::Literal;

pub(crate) use self::capture::{Capture, Purpose};
pub(crate) use self::catalogue::Catalogue;
pub(crate) use self::error::Loading;
pub use self::error::{LoadError, Migrated, SaveError};
pub use self::host::HostItem;
pub(crate) use self::host::LoadHook;
use self::image::Image;
pub(crate) use self::loader::Loader;
use crate::link::Program;
use crate::machine::Machine;
use crate::{Backend, Fault, Output, StartError, World};

/// What becomes of a migration that `main` cannot follow.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lead {
    MayBeDropped,
    MustLast,
}

/// Loads `save` into a world whose globals have not started. That is made only once the save has been read.
pub(crate) fn world_from(
    save: &[u8],
    hook: LoadHook,
    make_empty: impl FnOnce() -> Result<World, StartError>,
) -> Loading<(World, Migrated)> {
    let (image, mut world) = (file::decode(save)?, make_empty().map_err(LoadError::Start)?);
    world.run(|machine| machine.load(&image, Some(hook), Lead::MayBeDropped)).map(|migrated| (world, migrated))
}

impl World {
    /// The whole state of the world, as the contents of a save file. If it holds anything of the host's, that is an
    /// error, and takes [`save_with`](Self::save_with).
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        self.save_with(|_| Err("only the host can save that, through `save_with`".to_owned()))
    }

    /// Saves the world with the host's side of it: `hook` gives the bytes for each item, or says why it cannot.
    pub fn save_with(&self, mut hook: impl FnMut(HostItem) -> Result<Vec<u8>, String>) -> Result<Vec<u8>, SaveError> {
        let (mut image, objects) = self.machine.capture(Purpose::Save);
        self.machine.save_host_items(&mut image, &objects?, &mut hook)?;
        Ok(file::encode(&image))
    }

    /// A digest of the state, which is equal for equal states on any back end and platform. It walks the whole world.
    pub fn hash(&self) -> u64 {
        twox_hash::XxHash64::oneshot(0, &file::body(&self.machine.capture(Purpose::Hash).0))
    }

    /// Replaces the state of this world with that in a save, which may come from other code.
    pub fn load(&mut self, save: &[u8]) -> Result<Migrated, LoadError> {
        self.load_with(save, |_, _| Err("only the host can load that, through `load_with`".to_owned()))
    }

    /// Loads a save, and gives `hook` each item of the host's with the bytes that were saved for it. Those are as
    /// untrusted as the rest.
    ///
    /// The hook runs once the save is known to fit, and before any script. An error of its own, or a fault in a new
    /// default, still refuses the load.
    pub fn load_with(
        &mut self,
        save: &[u8],
        mut hook: impl FnMut(&mut HostItem, &[u8]) -> Result<(), String>,
    ) -> Result<Migrated, LoadError> {
        self.become_image(Arc::clone(&self.backend), &file::decode(save)?, Some(&mut hook), Lead::MayBeDropped)
    }

    /// Moves the world to changed code, as saving it and loading the save there would. The host's objects, pending tasks
    /// and callbacks go with it. `program` is a `&gambol::Program`.
    pub fn reload(&mut self, program: impl Into<Arc<dyn Backend>>) -> Result<Migrated, LoadError> {
        self.move_to(program.into(), Lead::MayBeDropped)
    }

    pub(crate) fn move_to(&mut self, backend: Arc<dyn Backend>, lead: Lead) -> Loading<Migrated> {
        // A file that an editor has emptied, in order to write it, is such code.
        if lead == Lead::MustLast
            && self.machine.program.unit().main.is_some()
            && backend.program().unit().main.is_none()
        {
            return Err(LoadError::Incompatible("the new code has no `main`. Save again to go on without it".into()));
        }
        let (image, objects) = self.machine.capture(Purpose::Reload);
        objects.map_err(|error| LoadError::Incompatible(error.reason))?;
        self.become_image(backend, &image, None, lead)
    }

    /// Only a reload goes without a `hook`.
    fn become_image(
        &mut self,
        backend: Arc<dyn Backend>,
        image: &Image,
        hook: Option<LoadHook>,
        lead: Lead,
    ) -> Loading<Migrated> {
        let (is_reload, no_output) = (hook.is_none(), Box::new(NoOutput));
        let mut next = Self::empty(backend, &self.settings, no_output).map_err(LoadError::Start)?;
        if is_reload {
            next.machine.scratch.identity = self.machine.scratch.identity;
        }
        std::mem::swap(&mut self.machine.output, &mut next.machine.output);
        let outcome = next.run(|machine| machine.load(image, hook, lead));
        std::mem::swap(&mut self.machine.output, &mut next.machine.output);
        if outcome.is_ok() {
            if is_reload {
                self.run(|machine| machine.abandon_dropped_host_waits(&next.machine));
            }
            std::mem::swap(&mut self.machine.output, &mut next.machine.output);
            *self = next;
        }
        outcome
    }
}

impl Machine {
    /// Fills an empty machine. After an error it is good for nothing but being dropped.
    fn load(&mut self, image: &Image, hook: Option<LoadHook>, lead: Lead) -> Loading<Migrated> {
        self.heap.is_collector_stopped = true;
        self.mods.waive();
        let mut loader = Loader::new(self, image)?;
        let mut unfinished = loader.load_tables()?;
        if let Some(warning) = unfinished.lost_lead.take().filter(|_| lead == Lead::MustLast) {
            return Err(LoadError::Incompatible(warning));
        }
        loader.load_globals(hook.is_none())?;
        loader.load_callbacks()?;
        loader.fill_objects()?;
        loader.bind_requirements()?;
        loader.load_host_items(hook)?;
        loader.run_defaults()?;
        unfinished.warnings.extend(loader.rename_warnings());
        unfinished.warnings.extend(loader.stranger_warning());
        Ok(self.finish_loading(unfinished))
    }
}

/// Holds the place of the output of a world that is not running.
struct NoOutput;

impl Output for NoOutput {
    fn print(&mut self, _: &str) {}
    fn fault(&mut self, _: Fault) {}
}

/// The words of a cell that holds `literal`. Only a wide vector uses the second.
fn literal_words(program: &Program, literal: Literal) -> [u64; 2] {
    match literal {
        Literal::Zero => [0, 0],
        Literal::Int(int) => [int as u64, 0],
        Literal::Float(bits) => [bits, 0],
        Literal::Bool(flag) => [flag.into(), 0],
        Literal::Vector(lanes) => [0, 2].map(|low| u64::from(lanes[low]) | u64::from(lanes[low + 1]) << 32),
        Literal::String(id) => [program.string_word(id), 0],
        Literal::Prefab(id) => [id.0.into(), 0],
    }
}
