//! The plugin in a real app without a window.

mod assets;
mod components;
mod entities;
mod frame;
mod messages;
mod transforms;

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use gambol::value::Signature;
use gambol::{Backend, Package};
use gambol_bevy::{GambolPlugin, ScriptApp, ScriptAsset, ScriptEntity, ScriptReport, ScriptSource, with_scripts};

const FRAME: Duration = Duration::from_millis(125);

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
struct Health {
    points: u8,
}

impl Default for Health {
    fn default() -> Self {
        Self { points: 100 }
    }
}

struct Game {
    app: App,
    reports: MessageCursor<ScriptReport>,
    /// What has been reported, and no test has looked at yet.
    heard: Vec<String>,
}

/// Runs `test` on each back end, in a game whose scripts have started.
fn each_way(register: impl Fn(&mut App), source: &str, test: impl Fn(&mut Game)) {
    for backend in [Backend::Auto, Backend::Interpreter] {
        let assets = AssetPlugin { watch_for_changes_override: Some(false), ..AssetPlugin::default() };
        let mut game = Game::new(assets, GambolPlugin::default().with_backend(backend));
        register(&mut game.app);
        assert_eq!(game.load(source), "Started");
        test(&mut game);
        assert_eq!(game.said(), [""; 0]);
    }
}

impl Game {
    fn new(assets: AssetPlugin, plugin: GambolPlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .add_script_component::<Health>();
        Self { app, reports: MessageCursor::default(), heard: Vec::new() }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.app.world().get(entity)
    }

    fn named(&mut self, name: &str) -> Option<Entity> {
        let world = self.world();
        world.query::<(Entity, &Name)>().iter(world).find(|(_, own)| own.as_str() == name).map(|(entity, _)| entity)
    }

    fn update(&mut self) {
        self.app.update();
        self.listen();
    }

    fn listen(&mut self) {
        self.heard.extend(self.reports.read(self.app.world().resource()).map(|report| match report {
            ScriptReport::Print(line) => line.clone(),
            ScriptReport::Fault(fault) => format!("fault: {}", fault.message),
            ScriptReport::Warning(text) => format!("warning: {text}"),
            ScriptReport::Error(text) => format!("error: {text}"),
            other => format!("{other:?}"),
        }));
    }

    fn said(&mut self) -> Vec<String> {
        self.listen();
        std::mem::take(&mut self.heard)
    }

    /// Runs a frame, and gives what has been reported.
    fn frame(&mut self) -> Vec<String> {
        self.update();
        self.said()
    }

    /// Runs frames until something is reported that is `wanted`, and takes that.
    fn wait_for(&mut self, wanted: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            if let Some(position) = self.heard.iter().position(|line| wanted(line)) {
                return self.heard.remove(position);
            }
            assert!(start.elapsed() < Duration::from_secs(120), "only this was reported: {:#?}", self.heard);
            std::thread::sleep(Duration::from_millis(2));
            self.update();
        }
    }

    /// Gives the game other code, and tells what came of it.
    fn load(&mut self, source: &str) -> String {
        let package = Package::from_sources([("main.gam", source)]);
        let scripts = self.world().resource_mut::<Assets<ScriptAsset>>().add(package);
        self.app.insert_resource(ScriptSource(scripts));
        self.wait_for(|line| matches!(line, "Started" | "Reloaded") || line.starts_with("error"))
    }

    /// Calls a function of the scripts, and gives the message of its fault.
    fn try_call<S: Signature<Result = ()>>(&mut self, name: &str, arguments: S::Arguments) -> Result<(), String> {
        let called = with_scripts(self.world(), |scripts| scripts.function::<S>(name)?.call(scripts, arguments));
        called.unwrap().map_err(|error| error.fault().map_or(error.to_string(), |fault| fault.message.clone()))
    }

    fn run(&mut self, name: &str) {
        self.try_call::<fn()>(name, ()).unwrap();
    }

    fn try_on(&mut self, name: &str, entity: Entity) -> Result<(), String> {
        with_scripts(self.world(), |_| ());
        let id = self.get::<ScriptEntity>(entity).unwrap().id();
        self.try_call::<fn(gambol::Entity)>(name, (id,))
    }

    fn run_on(&mut self, name: &str, entity: Entity) {
        self.try_on(name, entity).unwrap();
    }

    /// Runs a frame, and gives the entities for which Bevy saw `C` change in it.
    fn changed_in_a_frame<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.world();
        let system = world.register_system(|changed: Query<Entity, Changed<C>>| changed.iter().collect::<Vec<_>>());
        world.run_system(system).unwrap();
        self.update();
        self.world().run_system(system).unwrap()
    }
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in: {text}");
}
