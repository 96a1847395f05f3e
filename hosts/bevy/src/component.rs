//! The game's own components, as `extern component`s. They stay in Bevy, and scripts reach each field by reflection.

use std::any::TypeId;
use std::fmt::Write;

use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::{FromReflect, PartialReflect, Typed};
use gambol::{Context, Dynamic, Handle};

use crate::ScriptLinks;
use crate::api::{Api, MODULE};
use crate::follow::{self, Inbox};
use crate::link::script_id;
use crate::publish::Change;
use crate::reflect::{self, Field};

pub trait Scriptable: Component<Mutability = Mutable> + FromReflect + Typed + Default {}

impl<C: Component<Mutability = Mutable> + FromReflect + Typed + Default> Scriptable for C {}

#[track_caller]
pub fn register<C: Scriptable>(app: &mut App) {
    let (api, name) = (Api::of(app), reflect::name_of(C::type_info()));
    let (mut fields, mut members) = (Vec::new(), String::new());
    for field in reflect::component_fields(C::type_info()) {
        _ = match api.values.spell(&field) {
            Ok(ty) => writeln!(members, "    @export var {}: {ty}", fields.push_mut(field).name),
            Err(why) => writeln!(members, "    // `{}` is left out: {why}.", field.name),
        };
    }
    let body = if members.is_empty() { members } else { format!("\n{members}") };
    api.declare_component::<C>(
        name,
        format!("/// The game's `{}`.\n@export extern component {name} {{{body}}}\n", C::type_path()),
    );

    let mut module = api.host.module(MODULE);
    let mut class = module.component_with(name, |world: &mut World, id| {
        world.get_mut::<C>(ScriptLinks::living(world, id)?).map(Mut::into_inner)
    });
    class.on_add(add::<C>).on_remove(remove::<C>);
    for field in fields {
        let (name, written) = (field.name.clone(), field.clone());
        class.getter(&name, move |world: &mut World, scripts: &mut Context, component: Handle<C>| {
            let value = field.copy_from(find::<C>(world, component.entity())?)?;
            reflect::for_scripts(world, scripts, value)
        });
        class.setter(&name, move |world: &mut World, component: Handle<C>, value: Dynamic| {
            set::<C>(world, component.entity(), &written, value).map_err(|why| format!("`{}`: {why}", written.name))
        });
    }

    follow::observe_component::<C>(app);
    app.add_observer(|event: On<Remove, C>, mut world: DeferredWorld| {
        if let Some(id) = script_id(&world, event.entity)
            && let Some(last) = world.get::<C>(event.entity).and_then(|component| C::from_reflect(component))
        {
            world.resource_mut::<Inbox>().departed.insert((id, TypeId::of::<C>()), Box::new(last));
        }
    });
}

/// Bevy's entity, if it has the component.
fn holder<C: Scriptable>(world: &World, id: gambol::Entity) -> Option<Entity> {
    ScriptLinks::living(world, id).filter(|&entity| world.get::<C>(entity).is_some())
}

fn add<C: Scriptable>(world: &mut World, id: gambol::Entity) {
    let was_dropped = world.resource_mut::<ScriptLinks>().dropped.remove(&(id, TypeId::of::<C>()));
    if let Some(entity) = ScriptLinks::living(world, id)
        && (was_dropped || world.get::<C>(entity).is_none())
    {
        world.entity_mut(entity).insert(C::default());
    }
}

fn remove<C: Scriptable>(world: &mut World, id: gambol::Entity) {
    if holder::<C>(world, id).is_some() {
        world.resource_mut::<ScriptLinks>().dropped.insert((id, TypeId::of::<C>()));
        Change::Dropped(id, TypeId::of::<C>(), |mut entity| _ = entity.remove::<C>()).record(world);
    }
}

fn find<C: Scriptable>(world: &World, id: gambol::Entity) -> Result<&dyn PartialReflect, String> {
    let present = ScriptLinks::living(world, id).and_then(|entity| world.get::<C>(entity));
    let departed = || world.resource::<Inbox>().departed.get(&(id, TypeId::of::<C>())).map(Box::as_ref);
    let gone = || format!("this `{}` no longer exists", reflect::name_of(C::type_info()));
    present.map(C::as_partial_reflect).or_else(departed).ok_or_else(gone)
}

/// Writes a field, and marks the component as changed, only if the value is another.
fn set<C: Scriptable>(world: &mut World, id: gambol::Entity, field: &Field, value: Dynamic) -> Result<(), String> {
    let value = reflect::from_scripts(world.resource(), value, field.ty()?)?;
    if field.copy_from(find::<C>(world, id)?)? == reflect::copy(&*value, field.ty()?)? {
        return Ok(());
    }
    if let Some(mut component) = holder::<C>(world, id).and_then(|entity| world.get_mut::<C>(entity)) {
        return field.assign(&mut *component, &*value);
    }
    let mut inbox = world.resource_mut::<Inbox>();
    inbox.departed.get_mut(&(id, TypeId::of::<C>())).map_or(Ok(()), |departed| field.assign(&mut **departed, &*value))
}
