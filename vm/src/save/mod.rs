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

mod capture;
mod catalogue;
mod defaults;
mod error;
mod file;
pub(crate) mod image;
mod loader;
mod plan;
mod renames;
mod values;
mod wire;

use std::sync::Arc;

use gambol_bytecode::Literal;

pub(crate) use self::capture::{Capture, Purpose};
pub(crate) use self::catalogue::Catalogue;
pub(crate) use self::error::Loading;
pub use self::error::{LoadError, Migrated, SaveError};
use self::image::Image;
pub(crate) use self::loader::Loader;
use crate::link::Program;
use crate::machine::Machine;
use crate::{Backend, Fault, Output, Settings, World};

impl World {
    /// The whole state of the world, as the contents of a save file.
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        let (image, outcome) = self.machine.capture(Purpose::Load);
        outcome.map(|()| file::encode(&image))
    }

    /// A digest of the state, which is equal for equal states on any back end and platform. It walks the whole world.
    pub fn hash(&self) -> u64 {
        twox_hash::XxHash64::oneshot(0, &file::body(&self.machine.capture(Purpose::Hash).0))
    }

    /// Makes a world from a save, in place of starting its globals.
    pub fn from_save(
        backend: Arc<dyn Backend>,
        save: &[u8],
        settings: &Settings,
        output: Box<dyn Output>,
    ) -> Result<(Self, Migrated), LoadError> {
        let image = file::decode(save)?;
        let mut world = Self::empty(backend, settings, output).map_err(LoadError::Start)?;
        world.run(|machine| machine.load(&image)).map(|migrated| (world, migrated))
    }

    /// Replaces the state of this world with that in a save, which may come from other code.
    pub fn load(&mut self, save: &[u8]) -> Result<Migrated, LoadError> {
        self.become_image(Arc::clone(&self.backend), &file::decode(save)?)
    }

    /// Moves the world to changed code, exactly as saving it and loading the save there would.
    pub fn reload(&mut self, program: impl Into<Arc<dyn Backend>>) -> Result<Migrated, LoadError> {
        let (image, outcome) = self.machine.capture(Purpose::Load);
        outcome.map_err(|error| LoadError::Incompatible(error.reason))?;
        self.become_image(program.into(), &image)
    }

    fn become_image(&mut self, backend: Arc<dyn Backend>, image: &Image) -> Loading<Migrated> {
        let mut next = Self::empty(backend, &self.settings, Box::new(NoOutput)).map_err(LoadError::Start)?;
        std::mem::swap(&mut self.machine.output, &mut next.machine.output);
        let outcome = next.run(|machine| machine.load(image));
        match outcome {
            Ok(_) => *self = next,
            Err(_) => std::mem::swap(&mut self.machine.output, &mut next.machine.output),
        }
        outcome
    }
}

impl Machine {
    /// Fills an empty machine. After an error it is good for nothing but being dropped.
    fn load(&mut self, image: &Image) -> Loading<Migrated> {
        self.heap.is_collector_stopped = true;
        let mut loader = Loader::new(self, image)?;
        let unfinished = loader.load_tables()?;
        loader.load_globals()?;
        loader.fill_objects()?;
        loader.run_defaults()?;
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
