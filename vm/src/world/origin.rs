//! Which mod has spawned each entity, so that a mod's entities can be limited, and can go when it is disabled.

use gambol_bytecode::PackageId;

use super::Index;
use crate::fault::Outcome;
use crate::machine::Machine;

/// A mod, or by default the game, in the two bytes that an entity's record has to spare.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Origin(u16);

impl Origin {
    pub fn of(package: PackageId) -> Self {
        Self(u16::try_from(package.0 + 1).unwrap_or_default())
    }

    #[inline]
    pub fn package(self) -> Option<PackageId> {
        self.0.checked_sub(1).map(|id| PackageId(id.into()))
    }
}

impl Machine {
    /// A new entity is that of the mod which is running. Otherwise it goes with its parent, as a part of that.
    #[inline]
    pub(super) fn note_origin(&mut self, entity: Index, parent: Option<Index>) {
        if let Some(package) = self.mods.running.or_else(|| self.world.entities[parent?].origin.package()) {
            self.set_origin(entity, package);
        }
    }

    /// Gives to a mod an entity that is the game's so far.
    pub(super) fn set_origin(&mut self, entity: Index, package: PackageId) {
        self.entity_mut(entity).origin = Origin::of(package);
        *self.world.spawned_by.entry(package).or_default() += 1;
    }

    /// Takes an entity that is about to go out of its mod's count.
    #[inline]
    pub(super) fn forget_origin(&mut self, entity: Index) {
        if let Some(package) = self.world.entities[entity].origin.package() {
            self.world.spawned_by.entry(package).and_modify(|count| *count -= 1);
        }
    }

    /// Faults if memory is full, which an entity without parts would never find out, or if a mod is running that may spawn
    /// no more. It may collect.
    #[inline]
    pub(super) fn check_room_for_entity(&mut self) -> Outcome {
        self.make_room(0)?;
        match self.mods.running.zip(self.mods.most_entities) {
            Some((package, most)) if self.world.spawned_by.get(&package).map_or(0, |count| *count) >= most => {
                let name = &self.program.unit().packages[package].name;
                Err(self.fault(format!("the mod `{name}` may not have more than {most} entities")))
            }
            _ => Ok(()),
        }
    }

    /// The entities of a mod, oldest first.
    pub(super) fn entities_of(&self, package: PackageId) -> Vec<Index> {
        let mut entities = self.entities_by_age();
        entities.retain(|&entity| self.world.entities[entity].origin.package() == Some(package));
        entities
    }
}
