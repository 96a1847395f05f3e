//! The component that attaches scripts to an entity of Bevy.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_reflect::{PartialReflect, Typed};
use gambol::{Context, Dynamic, Spawn, lend};

use crate::api::MODULE;
use crate::{link, reflect};

/// Puts script components on its entity, by the names of their classes.
///
/// They are attached when scripts next run, all or none. Removing or replacing this removes every script component of the
/// entity.
///
/// ```
/// # use gambol_bevy::Script;
/// let patrol = Script::new("Patrol").with("Loot").set("Patrol.speed", 2.5);
/// let chief = Script::prefab("Grunt").set("Brain.title", "chief");
/// ```
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Script {
    prefab: Option<Cow<'static, str>>,
    classes: Vec<Cow<'static, str>>,
    /// Each field's path and value, or why that cannot cross.
    arguments: Vec<(Cow<'static, str>, Result<Dynamic, String>)>,
}

impl Script {
    /// One component, whose fields have their defaults. The name needs its module only if it is ambiguous.
    pub fn new(class: impl Into<Cow<'static, str>>) -> Self {
        Self { prefab: None, classes: vec![class.into()], arguments: Vec::new() }
    }

    /// The components of a prefab. Where the entity has one of those already, such as a `Transform`, it keeps its own.
    pub fn prefab(name: impl Into<Cow<'static, str>>) -> Self {
        Self { prefab: Some(name.into()), classes: Vec::new(), arguments: Vec::new() }
    }

    /// Adds another component.
    pub fn with(mut self, class: impl Into<Cow<'static, str>>) -> Self {
        self.classes.push(class.into());
        self
    }

    /// Gives a field, such as `"Patrol.speed"`, a value. Its class is added if it is not there yet.
    pub fn set<T: PartialReflect + Typed>(mut self, field: impl Into<Cow<'static, str>>, value: T) -> Self {
        let value = match value.as_partial_reflect().try_downcast_ref::<&'static str>() {
            Some(&text) => Ok(Dynamic::Text(text.to_owned())),
            None => reflect::copy(&value, T::type_info()),
        };
        self.arguments.push((field.into(), value));
        self
    }

    fn spawn(&self, world: &mut World, scripts: &mut Context) -> Result<Spawn<'_>, String> {
        let mut classes: Vec<(&str, Vec<_>)> = self.classes.iter().map(|class| (&**class, Vec::new())).collect();
        for (path, value) in &self.arguments {
            let (class, field) =
                path.rsplit_once('.').ok_or_else(|| format!("write `{path}` with its class, as `Class.{path}`"))?;
            let value = value.clone().and_then(|value| reflect::for_scripts(world, scripts, value));
            let argument = (field, value.map_err(|why| format!("`{path}`: {why}"))?);
            match classes.iter_mut().find(|known| known.0 == class) {
                Some((_, arguments)) => arguments.push(argument),
                None => classes.push((class, vec![argument])),
            }
        }
        let mut spawn = self.prefab.as_deref().map_or_else(Spawn::new, Spawn::prefab);
        for (class, arguments) in classes {
            let component = gambol::Component::new(class);
            spawn = spawn.with(arguments.into_iter().fold(component, |it, (field, value)| it.set(field, value)));
        }
        Ok(spawn)
    }
}

pub fn attach(world: &mut World, scripts: &mut Context, entity: Entity) -> Result<(), String> {
    let Some(script) = world.get::<Script>(entity).cloned() else { return Ok(()) };
    let id = link::introduce(world, scripts, entity).map_err(|error| error.to_string())?;
    // An earlier hook may have destroyed it.
    if !scripts.is_alive(id) {
        return Ok(());
    }
    let spawn = script.spawn(world, scripts)?;
    lend(world, || scripts.add_all(id, spawn)).map_err(|error| error.to_string())
}

/// Removes the components that are written in Gambol, last added first.
pub fn detach(scripts: &mut Context, id: gambol::Entity) {
    let mut classes = scripts.components(id);
    classes.retain(|class| class.path().strip_suffix(class.name()).and_then(|it| it.strip_suffix('.')) != Some(MODULE));
    for class in classes.iter().rev() {
        // The name of a class finds those below it too, so it can take several tries to reach the one that is meant.
        _ = (0..classes.len()).all(|_| scripts.remove(id, class.path()) == Ok(true));
    }
}
