//! Runs [Gambol](gambol) scripts in a Bevy app.
//!
//! [`GambolPlugin`] loads the scripts as an asset, and steps them in each `Update`. A [`Script`] puts script components
//! on an entity, and [`ScriptApp`] offers scripts the game's own components, messages and functions.
//!
//! ```no_run
//! use bevy_app::{App, Startup, TaskPoolPlugin};
//! use bevy_ecs::prelude::*;
//! use bevy_transform::components::Transform;
//! use gambol_bevy::{GambolPlugin, Script};
//!
//! App::new()
//!     .add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin, bevy_asset::AssetPlugin::default()))
//!     .add_plugins(GambolPlugin::new("scripts"))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Transform::default(), Script::new("Spinner").set("Spinner.speed", 2.0)));
//!     })
//!     .run();
//! ```
//!
//! The features `compiler` and `jit` are those of `gambol`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod asset;
mod component;
mod follow;
mod link;
mod loading;
mod message;
mod publish;
mod reflect;
mod report;
mod runtime;
mod script;
mod transform;

use bevy_app::{App, Plugin, PreStartup, Update};
use bevy_asset::{AssetApp, AssetPath, AssetServer};
use bevy_ecs::prelude::*;
pub use gambol;
use gambol::{Backend, Settings};

pub use self::api::ScriptApp;
pub use self::asset::{ScriptAsset, ScriptSource};
pub use self::link::{ScriptEntity, ScriptLinks};
pub use self::message::Addressed;
pub use self::report::ScriptReport;
pub use self::runtime::{scripts_running, with_scripts};
pub use self::script::Script;

/// Loads one program of scripts, runs it in each `Update`, and reloads it when its asset changes.
///
/// Add it after Bevy's `AssetPlugin` and `TimePlugin`. The default loads nothing, and waits for a [`ScriptSource`].
#[derive(Debug, Default)]
pub struct GambolPlugin {
    path: Option<AssetPath<'static>>,
    settings: Settings,
    backend: Backend,
}

impl GambolPlugin {
    /// Runs the scripts at a path among the assets: a folder with a `gambol.toml`, or a `.gamb` bundle.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self { path: Some(asset::file_for(path.into())), ..Self::default() }
    }

    /// Gives the scripts a seed, or budgets of fuel and memory.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Chooses between the JIT and the interpreter.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }
}

/// The systems in `Update` that run scripts, for the game's own to be ordered before or after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScriptSystems;

impl Plugin for GambolPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<AssetServer>() && app.world().contains_resource::<bevy_time::Time>(),
            "`GambolPlugin` must be added after Bevy's `AssetPlugin` and `TimePlugin`"
        );
        app.init_asset::<ScriptAsset>()
            .init_asset_loader::<asset::ScriptLoader>()
            .add_message::<ScriptReport>()
            .init_resource::<api::Api>()
            .init_resource::<ScriptLinks>()
            .init_resource::<follow::Inbox>()
            .insert_resource(loading::Loading::new(self.settings.clone(), self.backend))
            .add_systems(
                Update,
                (loading::report_failures, loading::load, runtime::step).chain().in_set(ScriptSystems),
            );
        follow::observe(app);

        // Not before, so that the files which the game writes with `write_declarations` are read as they are then.
        if let Some(path) = self.path.clone() {
            app.add_systems(PreStartup, move |server: Res<AssetServer>, mut commands: Commands| {
                commands.insert_resource(ScriptSource(server.load(path.clone())));
            });
        }
    }
}

/// Compiles the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
