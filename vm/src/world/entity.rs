//! Entities: their records, names, family ties and switches, and look-ups on one of them.

use std::sync::Arc;

use gambol_bytecode::ClassId;

use super::origin::Origin;
use super::part::Flag;
use super::slab::Record;
use super::{Index, Key, Part};
use crate::fault::Outcome;
use crate::heap::{Ref, Str};
use crate::host::EntityChange;
use crate::machine::Machine;

pub(crate) type EntityId = Key<Entity>;

/// An entity that is living or being destroyed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entity {
    pub(super) first_part: Option<Part>,
    pub(super) name: Option<Str>,
    /// Counts entities in the order of creation, from 1.
    pub(super) serial: u64,
    pub(super) parent: Option<Index>,
    /// Children are linked in no particular order, and sorted when they are asked for.
    first_child: Option<Index>,
    previous_sibling: Option<Index>,
    next_sibling: Option<Index>,
    pub(super) origin: Origin,
    pub(super) dying: bool,
    pub(super) enabled: bool,
    /// Whether it and all its ancestors are enabled.
    pub(super) active: bool,
    awaits_reenabling: bool,
    /// Whether tasks may be waiting for its messages. It spares `send` a look-up.
    pub(super) may_have_listeners: bool,
}

impl Record for Entity {
    /// Its components' roster entries.
    const OVERHEAD: usize = 16;

    fn references(&self) -> impl Iterator<Item = Ref> {
        self.first_part.map(Part::object).into_iter().chain(self.name.map(Str::object))
    }
}

impl Entity {
    /// Its parts, in the order added. No script may run while they are walked.
    #[inline]
    pub(super) fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        std::iter::successors(self.first_part, |part| part.next())
    }
}

impl Machine {
    #[inline]
    pub(super) fn entity_mut(&mut self, entity: Index) -> &mut Entity {
        self.world.entities.edit(&mut self.heap, entity)
    }

    /// The entity, unless `destroy` has been called on it.
    #[inline]
    pub(crate) fn living(&self, id: EntityId) -> Option<Index> {
        self.world.entities.find(id).filter(|&entity| !self.world.entities[entity].dying)
    }

    pub(super) fn living_parent(&mut self, parent: Option<EntityId>) -> Outcome<Option<Index>> {
        parent.map(|id| self.living(id).ok_or_else(|| self.fault("the parent has been destroyed"))).transpose()
    }

    /// Makes an entity without parts.
    pub(super) fn create_entity(&mut self, name: Str, parent: Option<Index>) -> Index {
        let world = &mut self.world;
        world.entities_created += 1;
        let name = Some(name).filter(|name| name.scalars() > 0);
        let active = parent.is_none_or(|parent| world.entities[parent].active);
        let record = Entity { name, serial: world.entities_created, enabled: true, active, ..Entity::default() };
        let entity = world.entities.insert(&mut self.heap, record);
        if let Some(name) = name {
            Arc::make_mut(&mut world.named).insert((name.hash(), record.serial, entity));
        }
        self.link_to_parent(entity, parent);
        self.note_origin(entity, parent);
        self.tell_watchers(EntityChange::Spawned, self.world.entities.key(entity));
        entity
    }

    /// Marks an entity as dying, after which it cannot be found.
    pub(super) fn begin_dying(&mut self, entity: Index) {
        let record = self.entity_mut(entity);
        record.dying = true;
        if let Entity { name: Some(name), serial, .. } = *record {
            Arc::make_mut(&mut self.world.named).remove(&(name.hash(), serial, entity));
        }
    }

    /// Removes the record of an entity whose parts and children have ended.
    pub(super) fn forget_entity(&mut self, entity: Index) {
        self.link_to_parent(entity, None);
        // A child is left only if it began to be destroyed first, and that is still under way.
        while let Some(child) = self.world.entities[entity].first_child {
            self.link_to_parent(child, None);
        }
        self.forget_origin(entity);
        self.world.entities.remove(&mut self.heap, entity);
    }

    pub(super) fn link_to_parent(&mut self, child: Index, parent: Option<Index>) {
        let old = self.world.entities[child];
        match (old.previous_sibling, old.parent) {
            (Some(previous), _) => self.entity_mut(previous).next_sibling = old.next_sibling,
            (None, Some(old_parent)) => self.entity_mut(old_parent).first_child = old.next_sibling,
            (None, None) => {}
        }
        if let Some(next) = old.next_sibling {
            self.entity_mut(next).previous_sibling = old.previous_sibling;
        }
        let next_sibling = parent.and_then(|parent| self.entity_mut(parent).first_child.replace(child));
        if let Some(next) = next_sibling {
            self.entity_mut(next).previous_sibling = Some(child);
        }
        *self.entity_mut(child) = Entity { parent, previous_sibling: None, next_sibling, ..old };
    }

    pub(super) fn children(&self, entity: Index) -> impl Iterator<Item = Index> {
        let entities = &self.world.entities;
        std::iter::successors(entities[entity].first_child, |&child| entities[child].next_sibling)
    }

    /// The living children, oldest first.
    pub(crate) fn children_of(&self, id: EntityId) -> Vec<EntityId> {
        let entities = &self.world.entities;
        let all = entities.find(id).into_iter().flat_map(|entity| self.children(entity));
        let mut children: Vec<_> = all.filter(|&child| !entities[child].dying).collect();
        children.sort_by_key(|&child| entities[child].serial);
        children.into_iter().map(|child| entities.key(child)).collect()
    }

    pub(crate) fn parent_of(&self, id: EntityId) -> Option<EntityId> {
        let entities = &self.world.entities;
        entities[entities.find(id)?].parent.map(|parent| entities.key(parent))
    }

    pub(crate) fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Outcome {
        let Some(child) = self.living(id) else { return Ok(()) };
        let parent = self.living_parent(parent)?;
        // Only an entity with children can be above another, which keeps building a long chain linear.
        let mut ancestor = parent.filter(|&parent| parent == child || self.world.entities[child].first_child.is_some());
        while let Some(above) = ancestor {
            if above == child {
                return Err(self.fault("an entity cannot be its own ancestor"));
            }
            self.spend(1)?;
            ancestor = self.world.entities[above].parent;
        }
        self.link_to_parent(child, parent);
        self.tell_watchers(EntityChange::Reparented, id);
        self.refresh_activity(child)
    }

    pub(crate) fn is_enabled(&self, id: EntityId) -> bool {
        self.living(id).is_some_and(|entity| self.world.entities[entity].enabled)
    }

    pub(crate) fn set_enabled(&mut self, id: EntityId, enabled: bool) -> Outcome {
        let Some(entity) = self.living(id) else { return Ok(()) };
        self.entity_mut(entity).enabled = enabled;
        self.refresh_activity(entity)
    }

    /// Passes a change of switch or parent down the family. Hooks go off at once, but come back on only when the next
    /// phase begins, since a phase fixes its recipients at its start.
    fn refresh_activity(&mut self, top: Index) -> Outcome {
        let (mut pending, mut visited) = (vec![top], 0);
        while let Some(entity) = pending.pop() {
            visited += 1;
            let record = self.world.entities[entity];
            let active = record.enabled && record.parent.is_none_or(|parent| self.world.entities[parent].active);
            if active == record.active {
                continue;
            }
            pending.extend(self.children(entity));
            *self.entity_mut(entity) =
                Entity { active, awaits_reenabling: active || record.awaits_reenabling, ..record };
            record.parts().filter(|_| active).for_each(|part| self.world.dormant.wake(part));
            if !active {
                self.refresh_turns(entity);
            } else if !record.awaits_reenabling {
                self.world.reenabled.push(self.world.entities.key(entity));
            }
        }
        self.spend(visited)
    }

    /// Gives their turns back to the components of entities that have been enabled since the last phase began.
    pub(super) fn apply_reenabling(&mut self) {
        while let Some(id) = self.world.reenabled.pop() {
            if let Some(entity) = self.living(id) {
                self.entity_mut(entity).awaits_reenabling = false;
                self.refresh_turns(entity);
            }
        }
    }

    fn refresh_turns(&mut self, entity: Index) {
        let record = self.world.entities[entity];
        for part in record.parts().filter(|part| part.is_alive()) {
            self.set_takes_turns(part, record.active && part.is(Flag::Started));
        }
    }

    pub(crate) fn name_of(&self, id: EntityId) -> Str {
        let name = self.world.entities.find(id).and_then(|entity| self.world.entities[entity].name);
        name.unwrap_or(self.program.empty_string())
    }

    /// The entity as `print` shows it.
    pub(crate) fn describe(&self, id: EntityId) -> String {
        match self.world.entities.find(id).map(|entity| self.world.entities[entity]) {
            Some(Entity { name: Some(name), serial, .. }) => format!("Entity(#{serial} {})", name.as_str()),
            Some(Entity { serial, .. }) => format!("Entity(#{serial})"),
            None => "Entity(destroyed)".into(),
        }
    }

    /// The oldest living entity with a name. The empty name finds none.
    pub(crate) fn find(&self, name: Str) -> Option<EntityId> {
        self.find_by_hash(name.as_str(), name.hash())
    }

    pub(crate) fn find_by_text(&self, name: &str) -> Option<EntityId> {
        self.find_by_hash(name, crate::heap::hash_bits(name))
    }

    /// Every living entity, oldest first.
    pub(crate) fn living_entities(&self) -> Vec<EntityId> {
        let entities = &self.world.entities;
        let mut living: Vec<_> = entities.indices().filter(|&entity| !entities[entity].dying).collect();
        living.sort_unstable_by_key(|&entity| entities[entity].serial);
        living.into_iter().map(|entity| entities.key(entity)).collect()
    }

    fn find_by_hash(&self, name: &str, hash: u32) -> Option<EntityId> {
        let entities = &self.world.entities;
        let candidates = self.world.named.range((hash, 0, Index::from_bits(1)?)..).take_while(|entry| entry.0 == hash);
        let is_called = |&entity: &Index| entities[entity].name.is_some_and(|own| own.as_str() == name);
        candidates.map(|entry| entry.2).find(is_called).map(|entity| entities.key(entity))
    }

    /// The components of an entity that are a `class`, in the order added. While the entity or one of them is ending,
    /// they are still there.
    #[inline]
    pub(crate) fn instances_on(&self, id: EntityId, class: ClassId) -> impl Iterator<Item = Part> + use<> {
        let (program, entities) = (self.program, &self.world.entities);
        let instances = program.instances(class);
        let parts = entities.find(id).map_or(Entity::default(), |entity| entities[entity]).parts();
        parts.filter(move |part| instances.contains(part.class()) && part.info(program).is_some())
    }

    /// The first of those, except that one which has ended gives way to one that has not.
    #[inline]
    pub(crate) fn first_on(&self, id: EntityId, class: ClassId) -> Option<Part> {
        let mut found = self.instances_on(id, class);
        let first = found.next()?;
        if first.is(Flag::Ended) { found.find(|part| !part.is(Flag::Ended)).or(Some(first)) } else { Some(first) }
    }
}
