//! Which entity of Bevy is which of the scripts.

use std::any::TypeId;
use std::sync::Arc;

use bevy_ecs::entity::EntityHash;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};
use bevy_transform::components::Transform;
use gambol::{Context, Error, Spawn, lend};

use crate::api::{Api, Shared};
use crate::publish::Change;
use crate::transform;

/// On each entity that scripts know, with their handle for it. Despawning the entity destroys theirs.
#[derive(Component, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore)]
pub struct ScriptEntity(gambol::Entity);

impl ScriptEntity {
    /// The entity in the scripts' world.
    pub fn id(&self) -> gambol::Entity {
        self.0
    }
}

/// Finds Bevy's entity for one of the scripts. [`ScriptEntity`] leads the other way.
#[derive(Resource, Default)]
pub struct ScriptLinks {
    /// Bevy's hash keeps entities that were made together close in memory, and scripts visit them in that order.
    entities: HashMap<gambol::Entity, Entity, EntityHash>,
    /// The entity of Bevy that the scripts' next one is made for.
    adopting: Option<Entity>,
    /// What scripts have changed, and Bevy is yet to hear of.
    pub(crate) changes: Vec<Change>,
    /// The components that scripts have removed, and Bevy still has.
    pub(crate) dropped: HashSet<(gambol::Entity, TypeId)>,
}

impl ScriptLinks {
    /// Bevy's entity for `id`. In the frame of its end, it may be one that has been despawned.
    pub fn get(&self, id: gambol::Entity) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// The same, unless it is gone.
    pub(crate) fn living(world: &World, id: gambol::Entity) -> Option<Entity> {
        world.resource::<Self>().get(id).filter(|&entity| script_id(world, entity) == Some(id))
    }

    /// Gives a new entity of the scripts its twin.
    pub(crate) fn pair(world: &mut World, id: gambol::Entity) {
        let entity = world.resource_mut::<Self>().adopting.take().unwrap_or_else(|| world.spawn_empty().id());
        world.resource_mut::<Self>().entities.insert(id, entity);
        world.entity_mut(entity).insert(ScriptEntity(id));
    }

    pub(crate) fn despawn(world: &mut World, id: gambol::Entity) {
        if let Some(entity) = Self::living(world, id) {
            world.despawn(entity);
        }
        world.resource_mut::<Self>().entities.remove(&id);
    }

    pub(crate) fn despawn_all(world: &mut World) {
        let links = std::mem::take(&mut *world.resource_mut::<Self>());
        links.entities.into_values().for_each(|entity| _ = world.try_despawn(entity));
    }
}

pub fn script_id(world: &World, entity: Entity) -> Option<gambol::Entity> {
    world.get::<ScriptEntity>(entity).map(ScriptEntity::id)
}

/// Makes a change in the scripts' world that came from Bevy, and so is no news to it. `change` must run no game's script.
pub fn quietly<R>(world: &mut World, change: impl FnOnce() -> R) -> R {
    let known = world.resource::<ScriptLinks>().changes.len();
    let result = lend(world, change);
    world.resource_mut::<ScriptLinks>().changes.truncate(known);
    result
}

/// The scripts' entity for one of Bevy, which is made if need be, as are those above it. One that has been despawned is
/// a dead entity to them.
pub fn introduce(world: &mut World, scripts: &mut Context, entity: Entity) -> Result<gambol::Entity, Error> {
    if world.get_entity(entity).is_err() {
        return Ok(gambol::Entity::from_bits(0));
    }
    if let Some(known) = script_id(world, entity) {
        return Ok(known);
    }
    let id = adopt(world, scripts, entity)?;
    let mut newcomer = Some((entity, id));
    while let Some((child, child_id)) = newcomer
        && let Some(parent) = parent_of(world, child)
    {
        let known = script_id(world, parent);
        let parent_id = known.map_or_else(|| adopt(world, scripts, parent), Ok)?;
        quietly(world, || scripts.set_parent(child_id, Some(parent_id)))?;
        newcomer = known.is_none().then_some((parent, parent_id));
    }
    Ok(id)
}

pub fn parent_of(world: &World, child: Entity) -> Option<Entity> {
    world.get::<ChildOf>(child).map(ChildOf::parent).filter(|&parent| world.get_entity(parent).is_ok())
}

fn adopt(world: &mut World, scripts: &mut Context, entity: Entity) -> Result<gambol::Entity, Error> {
    let name = world.get::<Name>(entity).map(|name| name.as_str().to_owned()).unwrap_or_default();
    world.resource_mut::<ScriptLinks>().adopting = Some(entity);
    let spawned = quietly(world, || scripts.spawn(Spawn::new().name(name)));
    world.resource_mut::<ScriptLinks>().adopting = None;
    let id = spawned?;
    for shared in Arc::clone(&world.resource::<Api>().components).iter() {
        share(world, scripts, shared, entity, id)?;
    }
    if world.get::<Disabled>(entity).is_some() {
        scripts.set_enabled(id, false)?;
    }
    Ok(id)
}

/// Gives the scripts' entity a component that Bevy's has, unless it has that too or the program does not know it.
pub fn share(
    world: &mut World,
    scripts: &mut Context,
    shared: &Shared,
    entity: Entity,
    id: gambol::Entity,
) -> Result<(), Error> {
    if !(shared.is_on)(world, entity) || scripts.has(id, &shared.class).unwrap_or(true) {
        return Ok(());
    }
    let component = match world.get::<Transform>(entity) {
        Some(transform) if shared.id == TypeId::of::<Transform>() => transform::component(transform),
        _ => gambol::Component::new(&shared.class),
    };
    quietly(world, || scripts.add(id, component))
}
