//! Measures a frame in which 100,000 entities of Bevy move their `Transform` from a script, against the same in a Rust
//! system. Run it with `cargo bench --manifest-path hosts/bevy/Cargo.toml`.

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use gambol::{Backend, Package};
use gambol_bevy::{GambolPlugin, Script, ScriptApp, ScriptAsset, ScriptSource, scripts_running};

const ENTITIES: usize = 100_000;
const ROUNDS: usize = 9;
const FRAMES_A_ROUND: usize = 15;

const SOURCE: &str = "
    import bevy { Transform, Velocity }
    component Mover {
        var velocity = vec3.ZERO
        require transform: Transform
        on update(dt) { transform.translation += velocity * dt }
    }
    component Reader {
        require velocity: Velocity
        require transform: Transform
        on update(dt) { transform.translation += velocity.value * dt }
    }
";

#[derive(Component, Reflect, Default)]
struct Velocity(Vec3);

fn move_all(mut movers: Query<(&mut Transform, &Velocity)>, time: Res<Time>) {
    for (mut transform, velocity) in &mut movers {
        transform.translation += velocity.0 * time.delta_secs();
    }
}

/// An app whose clock has begun to run. Its systems share one thread, so that no time goes into waking others.
fn app() -> App {
    let mut app = App::new();
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..AssetPlugin::default() };
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64))
        .edit_schedule(Update, |update| _ = update.set_executor(SingleThreadedExecutor::new()));
    app.update();
    app.update();
    app
}

fn scripted_app(backend: Backend) -> App {
    let mut app = app();
    app.add_plugins(GambolPlugin::default().with_backend(backend)).add_script_component::<Velocity>();
    let package = Package::from_sources([("main.gam", SOURCE)]);
    let scripts = app.world_mut().resource_mut::<Assets<ScriptAsset>>().add(package);
    app.insert_resource(ScriptSource(scripts));
    let start = Instant::now();
    while !scripts_running(app.world()) {
        assert!(start.elapsed() < Duration::from_secs(60), "the scripts have not started");
        app.update();
    }
    app
}

struct Case {
    name: &'static str,
    app: App,
    entities: Vec<Entity>,
    frames: Vec<Duration>,
}

impl Case {
    fn new<B: Bundle<Effect: NoBundleEffect>>(name: &'static str, mut app: App, mover: impl Fn(Vec3) -> B) -> Self {
        let velocity = |number: usize| Vec3::new(1.0, (number % 7) as f32, (number % 11) as f32);
        let movers = (0..ENTITIES).map(|number| (Transform::default(), mover(velocity(number))));
        let entities = app.world_mut().spawn_batch(movers).collect();
        Self { name, app, entities, frames: Vec::new() }
    }

    fn run_round(&mut self) {
        for _ in 0..FRAMES_A_ROUND {
            let start = Instant::now();
            self.app.world_mut().run_schedule(Update);
            self.frames.push(start.elapsed());
        }
    }

    fn median_seconds(&self) -> f64 {
        let mut frames = self.frames.clone();
        frames.sort();
        frames[frames.len() / 2].as_secs_f64()
    }

    fn transforms(&self) -> impl Iterator<Item = Option<&Transform>> {
        self.entities.iter().map(|&entity| self.app.world().get(entity))
    }
}

fn main() {
    let mut rust = app();
    rust.add_systems(Update, move_all);
    let mover = |velocity| Script::new("Mover").set("Mover.velocity", velocity);
    let reader = |velocity| (Script::new("Reader"), Velocity(velocity));
    let mut cases = [
        Case::new("a Rust system", rust, Velocity),
        Case::new("a script, JIT", scripted_app(Backend::Jit), mover),
        Case::new("a script, interpreter", scripted_app(Backend::Interpreter), mover),
        Case::new("JIT, and the velocity is the game's component", scripted_app(Backend::Jit), reader),
    ];
    (0..ROUNDS).for_each(|_| cases.iter_mut().for_each(Case::run_round));

    println!("{:<48}{:>12}{:>14}", format!("{ENTITIES} transforms moved by"), "ms a frame", "times Rust's");
    for case in &cases {
        assert!(case.transforms().eq(cases[0].transforms()), "{} ends in other places", case.name);
        let seconds = case.median_seconds();
        println!("{:<48}{:>12.3}{:>14.1}", case.name, seconds * 1e3, seconds / cases[0].median_seconds());
    }
}
