//! From Bevy to the scripts: observers note what changes, and the scripts' world follows before it next runs.
//!
//! A note says only where to look. So one that is out of date, or an echo of the scripts' own doing, changes nothing.

use std::any::TypeId;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::HashMap;
use bevy_reflect::PartialReflect;
use bevy_transform::components::Transform;
use gambol::{Context, Error, lend};

use crate::api::Api;
use crate::link::{introduce, parent_of, quietly, script_id, share};
use crate::report::attempt;
use crate::{Script, ScriptEntity, ScriptLinks, script};

#[derive(Clone, Copy)]
enum Note {
    Attach(Entity),
    Detach(gambol::Entity),
    Despawned(gambol::Entity),
    Parent(gambol::Entity),
    Switch(gambol::Entity),
    Component(gambol::Entity, TypeId),
}

#[derive(Resource, Default)]
pub struct Inbox {
    notes: Vec<Note>,
    /// The entities whose [`Script`] has not taken effect.
    unattached: EntityHashSet,
    /// Those of them for which it has been tried, in order.
    failed: Vec<Entity>,
    /// The last value of each component that Bevy has removed and scripts still have, so that `on destroy` can read it.
    pub departed: HashMap<(gambol::Entity, TypeId), Box<dyn PartialReflect>>,
}

pub fn observe(app: &mut App) {
    app.add_observer(|event: On<Insert, Script>, mut inbox: ResMut<Inbox>| {
        inbox.unattached.insert(event.entity);
        inbox.notes.push(Note::Attach(event.entity));
    });
    app.add_observer(|event: On<Discard, Script>, mut world: DeferredWorld| {
        if !world.resource_mut::<Inbox>().unattached.remove(&event.entity) {
            note(&mut world, event.entity, Note::Detach);
        }
    });
    note_each::<Remove, ScriptEntity>(app, Note::Despawned);
    note_each::<Insert, ChildOf>(app, Note::Parent);
    note_each::<Remove, ChildOf>(app, Note::Parent);
    note_each::<Add, Disabled>(app, Note::Switch);
    note_each::<Remove, Disabled>(app, Note::Switch);
    observe_component::<Transform>(app);
}

pub fn observe_component<C: Component>(app: &mut App) {
    note_each::<Add, C>(app, |id| Note::Component(id, TypeId::of::<C>()));
    note_each::<Remove, C>(app, |id| Note::Component(id, TypeId::of::<C>()));
}

fn note_each<E: EntityEvent, C: Component>(app: &mut App, about: fn(gambol::Entity) -> Note) {
    app.add_observer(move |event: On<E, C>, mut world: DeferredWorld| note(&mut world, event.event_target(), about));
}

fn note(world: &mut DeferredWorld, entity: Entity, about: fn(gambol::Entity) -> Note) {
    if let Some(id) = script_id(world, entity) {
        world.resource_mut::<Inbox>().notes.push(about(id));
    }
}

/// While no scripts run, keeps only what the first that do will need.
pub fn keep_waiting(world: &mut World) {
    let Inbox { notes, unattached, departed, .. } = &mut *world.resource_mut::<Inbox>();
    notes.retain(|note| matches!(note, Note::Attach(entity) if unattached.contains(entity)));
    departed.clear();
}

/// Gives each [`Script`] that was refused another try, since the code has changed.
pub fn retry_failed(world: &mut World) {
    let Inbox { notes, failed, .. } = &mut *world.resource_mut::<Inbox>();
    notes.extend(failed.drain(..).map(Note::Attach));
}

/// Acts on the notes that there are now. Those that this leads to wait for the next time.
pub fn follow(world: &mut World, scripts: &mut Context) {
    let notes = std::mem::take(&mut world.resource_mut::<Inbox>().notes);
    if notes.is_empty() {
        return;
    }
    // Hooks must find all that the entities have gained, and `on destroy` all that they have lost.
    follow_parents(world, scripts, &notes);
    let lost = follow_components(world, scripts, &notes);
    notes.iter().for_each(|&note| follow_scripts(world, scripts, note));
    for (id, class) in lost {
        let removed = quietly(world, || scripts.remove(id, &class));
        attempt(world, format_args!("remove `{class}`"), removed);
    }
    let Inbox { departed, failed, unattached, .. } = &mut *world.resource_mut::<Inbox>();
    failed.retain(|entity| unattached.contains(entity));
    for note in notes {
        if let Note::Component(id, component) = note {
            departed.remove(&(id, component));
        }
    }
}

fn follow_parents(world: &mut World, scripts: &mut Context, notes: &[Note]) {
    let mut moves = Vec::new();
    for note in notes {
        let &Note::Parent(id) = note else { continue };
        let Some(entity) = ScriptLinks::living(world, id) else { continue };
        let parent = parent_of(world, entity).map(|parent| introduce(world, scripts, parent)).transpose();
        let parent = attempt(world, format_args!("show scripts the parent of {entity}"), parent);
        moves.extend(parent.filter(|&parent| parent != scripts.parent(id)).map(|parent| (id, parent)));
    }
    // All leave before any arrives, or a parent and a child that swap places could be a cycle in between.
    for (id, parent) in moves.iter().map(|&(id, _)| (id, None)).chain(moves.iter().copied()) {
        let moved = quietly(world, || scripts.set_parent(id, parent));
        attempt(world, "give an entity its parent", moved);
    }
}

/// Adds and switches at once, and gives the components that are to be removed.
fn follow_components(world: &mut World, scripts: &mut Context, notes: &[Note]) -> Vec<(gambol::Entity, String)> {
    let (components, mut lost) = (Arc::clone(&world.resource::<Api>().components), Vec::new());
    for &note in notes {
        let (Note::Component(id, _) | Note::Switch(id)) = note else { continue };
        let Some(entity) = ScriptLinks::living(world, id) else { continue };
        let followed: Result<(), Error> = match note {
            Note::Component(_, ty) => components.iter().filter(|shared| shared.id == ty).try_for_each(|shared| {
                if !(shared.is_on)(world, entity) && scripts.has(id, &shared.class) == Ok(true) {
                    lost.push((id, shared.class.clone()));
                }
                share(world, scripts, shared, entity, id)
            }),
            _ => scripts.set_enabled(id, world.get::<Disabled>(entity).is_none()),
        };
        attempt(world, format_args!("show scripts a change to {entity}"), followed);
    }
    lost
}

fn follow_scripts(world: &mut World, scripts: &mut Context, note: Note) {
    match note {
        Note::Attach(entity) if world.resource_mut::<Inbox>().unattached.remove(&entity) => {
            let attached = script::attach(world, scripts, entity);
            if attempt(world, format_args!("attach the `Script` of {entity}"), attached).is_none() {
                let mut inbox = world.resource_mut::<Inbox>();
                inbox.unattached.insert(entity);
                inbox.failed.push(entity);
            }
        }
        // One that has been despawned ends as a whole, children first.
        Note::Detach(id) if ScriptLinks::living(world, id).is_some() => lend(world, || script::detach(scripts, id)),
        Note::Despawned(id) => lend(world, || scripts.destroy(id)),
        _ => {}
    }
}
