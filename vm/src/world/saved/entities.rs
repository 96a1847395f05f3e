//! Entities and their parts in a save.

use std::sync::Arc;

use gambol_bytecode::ClassId;
use gambol_bytecode::world::Role;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::heap::Str;
use crate::machine::Machine;
use crate::save::image::{ObjectNumber, TextNumber};
use crate::save::{Capture, LoadError, Loader, Loading, Purpose};
use crate::world::entity::Entity;
use crate::world::part::Flag;
use crate::world::{Index, Key, Part, Slab};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedEntity {
    key: u64,
    serial: u64,
    name: TextNumber,
    parent: Option<u64>,
    enabled: bool,
    /// It decides how much fuel a `send` takes.
    may_have_listeners: bool,
    /// In the order added.
    parts: SmallVec<[(ObjectNumber, Progress); 4]>,
}

/// Which of its first hooks a part has had.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Progress {
    Uncreated,
    Created,
    Started,
}

impl Progress {
    fn of(part: Part) -> Self {
        match (part.is(Flag::Started), part.is(Flag::Uncreated)) {
            (true, _) => Self::Started,
            (false, true) => Self::Uncreated,
            (false, false) => Self::Created,
        }
    }
}

const UNSOUND: LoadError = LoadError::Damaged("its entities do not fit together");

impl Machine {
    /// The entities, oldest first.
    pub(in crate::world) fn entities_by_age(&self) -> Vec<Index> {
        let mut entities: Vec<Index> = self.world.entities.indices().collect();
        entities.sort_by_key(|&entity| self.world.entities[entity].serial);
        entities
    }

    pub(super) fn save_entities<'m>(&'m self, capture: &mut Capture<'m>) -> Vec<SavedEntity> {
        let entities = &self.world.entities;
        let save = |entity: Index| {
            let record = &entities[entity];
            SavedEntity {
                key: entities.key(entity).to_word(),
                serial: record.serial,
                name: capture.text(record.name.map_or("", Str::as_str)),
                parent: record.parent.map(|parent| entities.key(parent).to_word()),
                enabled: record.enabled,
                may_have_listeners: record.may_have_listeners && capture.purpose != Purpose::Hash,
                parts: record.parts().map(|part| (capture.object(part.object()), Progress::of(part))).collect(),
            }
        };
        self.entities_by_age().into_iter().map(save).collect()
    }

    pub(super) fn save_origins(&self) -> Vec<(String, Vec<u64>)> {
        let mods = self.world.spawned_by.iter().filter(|&(_, &count)| count > 0).map(|(&package, _)| {
            let keys = self.entities_of(package).into_iter().map(|entity| self.world.entities.key(entity).to_word());
            (self.program.unit().packages[package].name.clone(), keys.collect())
        });
        let mut mods: Vec<_> = mods.collect();
        mods.sort_unstable();
        mods
    }

    /// Adds a part at the end of an entity's chain, after `last`, without any hook.
    fn append_part(&mut self, entity: Index, last: Option<Part>, part: Part) {
        match last {
            Some(last) => last.set_next(&mut self.heap, Some(part)),
            None => self.entity_mut(entity).first_part = Some(part),
        }
        part.set_entity(self.world.entities.key(entity));
        part.set(Flag::Alive, true);
        part.set(Flag::Ended, false);
    }
}

impl Loader<'_> {
    pub(super) fn load_entities(&mut self) -> Loading {
        let saved = &self.image.world;
        let keys: Vec<u64> = saved.entities.iter().map(|entity| entity.key).collect();
        let (table, places) = Slab::with_keys(&mut self.machine.heap, &keys, &saved.free_entities).ok_or(UNSOUND)?;
        self.machine.world.entities = table;
        let mut components = Vec::new();
        for (entity, &place) in saved.entities.iter().zip(&places) {
            let name = Some(self.text(entity.name)?).filter(|name| name.scalars() > 0);
            let record = self.machine.entity_mut(place);
            (record.name, record.serial) = (name, entity.serial);
            (record.enabled, record.may_have_listeners) = (entity.enabled, entity.may_have_listeners);
            Arc::make_mut(&mut self.machine.world.named).extend(name.map(|name| (name.hash(), entity.serial, place)));
            self.load_parts(entity, place, &mut components)?;
        }
        self.load_families(&places)?;

        components.sort_unstable_by_key(|&(number, ..)| number);
        for (_, component, entity) in components {
            self.machine.enlist(component);
            let takes_turns = component.is(Flag::Started) && self.machine.world.entities[entity].active;
            self.machine.set_takes_turns(component, takes_turns);
        }
        Ok(())
    }

    /// The entities of a mod that this program lacks become the game's.
    pub(super) fn load_origins(&mut self) -> Loading {
        for (name, keys) in &self.image.world.mods_entities {
            let mut packages = self.program.unit().packages.iter();
            let Some((package, _)) = packages.find(|(_, it)| it.is_mod && it.name == *name) else { continue };
            for &key in keys {
                let entities = &self.machine.world.entities;
                let entity = entities.find(Key::from_word(key)).filter(|&it| entities[it].origin.package().is_none());
                self.machine.set_origin(entity.ok_or(UNSOUND)?, package);
            }
        }
        Ok(())
    }

    fn load_families(&mut self, places: &[Index]) -> Loading {
        let (machine, mut pending) = (&mut *self.machine, Vec::new());
        for (entity, &place) in self.image.world.entities.iter().zip(places) {
            match entity.parent.map(|key| machine.world.entities.find(Key::from_word(key))) {
                Some(parent) => machine.link_to_parent(place, Some(parent.ok_or(UNSOUND)?)),
                None => pending.push((place, true)),
            }
        }
        let mut reached = 0;
        while let Some((entity, parent_is_active)) = pending.pop() {
            let record: &mut Entity = machine.entity_mut(entity);
            record.active = record.enabled && parent_is_active;
            let active = record.active;
            pending.extend(machine.children(entity).map(|child| (child, active)));
            reached += 1;
        }
        // No root leads to a circle of parents.
        if reached == places.len() { Ok(()) } else { Err(UNSOUND) }
    }

    fn load_parts(&mut self, saved: &SavedEntity, entity: Index, components: &mut Vec<(u32, Part, Index)>) -> Loading {
        let program = self.program;
        // An entity holds one part of each class at most, which also bounds the searches below.
        if saved.parts.len() > self.image.classes.len() {
            return Err(UNSOUND);
        }
        let mut classes = SmallVec::<[ClassId; 8]>::new();
        for &(number, _) in &saved.parts {
            if !self.class_name(self.saved_class(number)?).starts_with("#shared ") {
                let class = self.instance(number, None)?.class();
                if classes.contains(&class) {
                    return Err(
                        self.misfit(format!("has an entity with two of `{}`", program.unit().classes[class].name))
                    );
                }
                classes.push(class);
            }
        }
        let mut last = None;
        for &(number, progress) in &saved.parts {
            let object = match self.built(number) {
                Some(component) => component,
                None => match self.slot_class(number, &classes)? {
                    Some(class) => self.instance(number, Some(class))?,
                    None => continue,
                },
            };
            let part = Part::new(program, object).filter(|part| !part.is_alive()).ok_or(UNSOUND)?;
            self.machine.append_part(entity, last.replace(part), part);
            if part.info(program).is_some() {
                part.set(Flag::Started, progress == Progress::Started);
                part.set(Flag::Uncreated, progress == Progress::Uncreated);
                components.push((number, part, entity));
            }
        }
        Ok(())
    }

    /// The class that a saved slot takes on an entity with these components: the one that they declare under its name.
    fn slot_class(&self, number: ObjectNumber, components: &[ClassId]) -> Loading<Option<ClassId>> {
        let (unit, saved) = (self.program.unit(), self.class_name(self.saved_class(number)?));
        let wanted = saved.trim_start_matches("#shared ").split('<').next();
        let fields = components.iter().flat_map(|&class| &unit.classes[class].fields);
        let mut declared = fields.filter_map(|field| unit.slot_of(field.ty)).map(|(class, _)| class);
        let is_wanted =
            |&class: &ClassId| matches!(&unit.classes[class].role, Role::Slot { name } if wanted == Some(name));
        Ok(declared.find(is_wanted).or_else(|| self.program.catalogue().classes.get(saved).copied()))
    }

    /// The slot of `class` on the entity of `component`, and whether it had to be made.
    pub(crate) fn slot_beside(&mut self, component: Part, class: ClassId) -> Loading<(Part, bool)> {
        let program = self.program;
        let entity = self.machine.living(component.entity()).filter(|_| component.is_alive());
        let parts = entity.map_or(Entity::default(), |entity| self.machine.world.entities[entity]);
        if let Some(slot) = parts.parts().find(|part| part.class() == class) {
            return Ok((slot, false));
        }
        let object = self.attempt(|machine| machine.allocate_zeroed(program.class_allocation(class)))?;
        let slot = Part::new(program, object).ok_or(UNSOUND)?;
        slot.mark_removed();
        if parts.parts().any(|other| other.slot_name(program) == slot.slot_name(program)) {
            return Err(self.misfit("would have two different types on one entity"));
        }
        entity.into_iter().for_each(|entity| self.machine.append_part(entity, parts.parts().last(), slot));
        Ok((slot, true))
    }

    /// The part for a new `require` field of a component, unless that has been removed.
    pub(crate) fn required_sibling(&self, component: Part, class: ClassId) -> Loading<Option<Part>> {
        let Some(entity) = self.machine.living(component.entity()).filter(|_| component.is_alive()) else {
            return Ok(None);
        };
        let (wanted, mut parts) = (self.program.instances(class), self.machine.world.entities[entity].parts());
        parts.find(|&other| other != component && wanted.contains(other.class())).map(Some).ok_or_else(|| {
            let entity = self.machine.describe(component.entity());
            self.misfit(format!("is newly required, and {entity} has nothing to bind it to"))
        })
    }
}
