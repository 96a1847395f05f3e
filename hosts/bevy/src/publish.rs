//! From the scripts to Bevy.
//!
//! An entity that a script spawns has its twin at once, so that the host's functions can use it. The rest waits until the
//! scripts stop: a hook cannot look into their world, and Bevy's observers should find a despawned entity whole.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use gambol::{Context, Host};

use crate::ScriptLinks;
use crate::link::parent_of;
use crate::transform::Transforms;

#[derive(Clone, Copy)]
pub enum Change {
    Spawned(gambol::Entity),
    Moved(gambol::Entity),
    Destroyed(gambol::Entity),
    /// It has gained or lost its `Transform`.
    Transform(gambol::Entity),
    /// It has lost the component of this type, which the function removes.
    Dropped(gambol::Entity, TypeId, fn(EntityWorldMut)),
}

impl Change {
    pub fn record(self, world: &mut World) {
        world.resource_mut::<ScriptLinks>().changes.push(self);
    }
}

pub fn listen(host: &mut Host) {
    host.on_spawn(|world: &mut World, id: gambol::Entity| {
        ScriptLinks::pair(world, id);
        Change::Spawned(id).record(world);
    });
    host.on_set_parent(|world: &mut World, id: gambol::Entity| Change::Moved(id).record(world));
    host.on_destroy(|world: &mut World, id: gambol::Entity| Change::Destroyed(id).record(world));
}

pub fn publish(world: &mut World, scripts: &mut Context, transforms: &Transforms) {
    let changes = std::mem::take(&mut world.resource_mut::<ScriptLinks>().changes);
    for &change in &changes {
        let (Change::Spawned(id) | Change::Moved(id) | Change::Transform(id) | Change::Dropped(id, ..)) = change else {
            continue;
        };
        // A component that was added again is not dropped after all.
        if matches!(change, Change::Dropped(_, ty, _) if !world.resource_mut::<ScriptLinks>().dropped.remove(&(id, ty)))
        {
            continue;
        }
        let Some(entity) = ScriptLinks::living(world, id).filter(|_| scripts.is_alive(id)) else { continue };
        match change {
            Change::Spawned(_) => publish_spawn(world, scripts, entity, id),
            Change::Moved(_) => publish_parent(world, entity, scripts.parent(id)),
            Change::Transform(_) => transforms.publish(world.entity_mut(entity), scripts, id),
            Change::Dropped(_, _, remove) => remove(world.entity_mut(entity)),
            Change::Destroyed(_) => {}
        }
    }
    // Last, so that a child which was moved away does not go with its old parent.
    for change in changes {
        if let Change::Destroyed(id) = change {
            ScriptLinks::despawn(world, id);
        }
    }
}

fn publish_spawn(world: &mut World, scripts: &Context, entity: Entity, id: gambol::Entity) {
    if !scripts.name(id).is_empty() {
        world.entity_mut(entity).insert(Name::new(scripts.name(id).to_owned()));
    }
    if let Some(parent) = scripts.parent(id) {
        publish_parent(world, entity, Some(parent));
    }
}

fn publish_parent(world: &mut World, entity: Entity, parent: Option<gambol::Entity>) {
    let parent = parent.and_then(|parent| ScriptLinks::living(world, parent));
    if parent != parent_of(world, entity)
        && let Ok(mut entity) = world.get_entity_mut(entity)
    {
        match parent {
            Some(parent) => entity.insert(ChildOf(parent)),
            None => entity.remove::<ChildOf>(),
        };
    }
}
