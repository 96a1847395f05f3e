//! What the game offers to its scripts, and the source of the modules `bevy` and `bevy.values` that declare it.

use std::any::TypeId;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_reflect::{FromReflect, Typed};
use gambol::{Context, Host};

use crate::reflect::Values;
use crate::{component, message, publish, transform};

/// The module that declares `Transform`, and the game's components and messages.
pub const MODULE: &str = "bevy";

/// Offers scripts what is the game's own. Do that before the app runs.
///
/// The fields of a type are found by reflection, and so are their types, which are declared in `bevy.values`.
pub trait ScriptApp {
    /// Lets scripts require, add, read and write a component, as `bevy.Name`. One that they add starts as its default.
    ///
    /// A field of a type that cannot cross is left out, and a comment in the declaration says so.
    ///
    /// # Panics
    /// If the name is taken.
    fn add_script_component<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + FromReflect + Typed + Default;

    /// Adds the messages `M` and [`Addressed<M>`](crate::Addressed), which scripts know as `bevy.Name`. The first is a
    /// `broadcast` and the second a `send`, in either direction.
    ///
    /// # Panics
    /// If the name is taken, `M` is not a struct, or it has a field of a type that cannot cross.
    fn add_script_message<M: Message + FromReflect + Typed>(&mut self) -> &mut Self;

    /// The host, for modules of the game's own. A function that takes a `&mut World` gets Bevy's.
    fn script_host(&mut self) -> &mut Host;
}

impl ScriptApp for App {
    #[track_caller]
    fn add_script_component<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + FromReflect + Typed + Default,
    {
        component::register::<C>(self);
        self
    }

    #[track_caller]
    fn add_script_message<M: Message + FromReflect + Typed>(&mut self) -> &mut Self {
        message::register::<M>(self);
        self
    }

    fn script_host(&mut self) -> &mut Host {
        &mut Api::of(self).host
    }
}

/// A component that an entity has on both sides or on neither.
#[derive(Clone)]
pub struct Shared {
    pub id: TypeId,
    /// Its name with its module.
    pub class: String,
    pub is_on: fn(&World, Entity) -> bool,
}

#[derive(Resource)]
pub struct Api {
    pub host: Host,
    pub values: Values,
    pub components: Arc<Vec<Shared>>,
    /// For each message, what passes Bevy's to the scripts.
    pub deliveries: Vec<fn(&mut World, &mut Context)>,
    /// The name and the source of each thing in [`MODULE`].
    declarations: Vec<(&'static str, String)>,
}

impl Default for Api {
    fn default() -> Self {
        let mut host = Host::new();
        host.ignore_own_messages();
        publish::listen(&mut host);
        let mut api = Self {
            host,
            values: Values::default(),
            components: Arc::default(),
            deliveries: Vec::new(),
            declarations: Vec::new(),
        };
        transform::register(&mut api);
        api
    }
}

impl Api {
    pub fn of(app: &mut App) -> &mut Self {
        app.world_mut().get_resource_or_init::<Self>().into_inner()
    }

    #[track_caller]
    pub fn declare_component<C: Component>(&mut self, name: &'static str, source: String) {
        let is_on = |world: &World, entity| world.get::<C>(entity).is_some();
        let shared = Shared { id: TypeId::of::<C>(), class: format!("{MODULE}.{name}"), is_on };
        Arc::make_mut(&mut self.components).push(shared);
        self.declare(name, source);
    }

    #[track_caller]
    pub fn declare(&mut self, name: &'static str, source: String) {
        assert!(self.declarations.iter().all(|known| known.0 != name), "`{MODULE}.{name}` is registered twice");
        self.declarations.push((name, source));

        let imports = self.values.source().map(|values| {
            self.host.module(Values::MODULE).declared_as(values);
            format!("import {}\n", Values::MODULE)
        });
        let declarations = self.declarations.iter().map(|(_, source)| source.clone());
        let paragraphs: Vec<_> = imports.into_iter().chain(declarations).collect();
        self.host.module(MODULE).declared_as(paragraphs.join("\n"));
    }
}
