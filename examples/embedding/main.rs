//! A small engine that embeds Gambol. Run it with `cargo run --example embedding`.
//!
//! It stores transforms and plays sounds for the scripts in `scripts/`, and hears when a guard raises the alarm.

use std::collections::HashMap;
use std::error::Error;

use gambol::{Component, Entity, Handle, Host, Output, Pending, Settings, Spawn, Stdio, Value, lend};

pub const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/embedding/scripts");

#[derive(Default)]
struct Engine {
    transforms: HashMap<Entity, Transform>,
    sounds: HashMap<u64, Sound>,
    sounds_played: u64,
    /// The lines that are being spoken, each with the frames that it has left.
    speech: Vec<(Pending, usize)>,
    light: f32,
    events: Vec<String>,
}

#[derive(Default)]
struct Transform {
    position: [f32; 2],
}

struct Sound {
    volume: f32,
}

/// Something has made a noise.
#[derive(Value)]
#[gambol(message)]
struct Noise {
    at: [f32; 2],
}

/// The scripts declare this message, and the engine only listens for it.
#[derive(Value)]
struct Alarm {
    reason: String,
}

pub fn host() -> Host {
    let mut host = Host::new();
    let mut module = host.module("engine");
    module.value::<Noise>();
    module.variable("light", |engine: &mut Engine| &mut engine.light).doc("How bright the yard is, from 0 to 1.");
    module
        .component("Transform", |engine: &mut Engine| &mut engine.transforms)
        .doc("Where an entity is.")
        .field("position", |transform| &mut transform.position);
    module
        .class("Sound", |engine: &mut Engine, key| engine.sounds.get_mut(&key))
        .doc("A sound that is playing.")
        .field("volume", |sound| &mut sound.volume)
        .method("stop()", |engine: &mut Engine, sound: Handle<Sound>| _ = engine.sounds.remove(&sound.key()));
    module.function("play(name, volume = 1.0)", Engine::play).doc("Starts a sound, which loops until it is stopped.");
    module.task("say(line)", Engine::say).doc("Speaks a line, and ends when it has been spoken.").on_cancel(
        |engine: &mut Engine, line: Pending| {
            engine.speech.retain(|spoken| spoken.0 != line);
            engine.events.push("the line is cut off".to_owned());
        },
    );
    host.on_broadcast(|engine: &mut Engine, alarm: Alarm| engine.events.push(format!("alarm: {}", alarm.reason)));
    host
}

impl Engine {
    fn play(&mut self, name: &str, volume: f32) -> Result<Handle<Sound>, String> {
        if !["steps", "bell"].contains(&name) {
            return Err(format!("there is no sound `{name}`"));
        }
        self.sounds_played += 1;
        self.sounds.insert(self.sounds_played, Sound { volume });
        Ok(Handle::new(self.sounds_played))
    }

    fn say(&mut self, pending: Pending, line: &str) {
        self.events.push(format!("\"{line}\""));
        self.speech.push((pending, line.len()));
    }

    /// Moves speech on by a frame, and gives the lines that have ended.
    fn advance_speech(&mut self) -> Vec<Pending> {
        self.speech.iter_mut().for_each(|spoken| spoken.1 -= 1);
        self.speech.extract_if(.., |spoken| spoken.1 == 0).map(|spoken| spoken.0).collect()
    }
}

pub fn play(mut output: impl Output + Clone + 'static) -> Result<(), Box<dyn Error>> {
    let mut world = host().load(SCRIPTS)?.start(&Settings::default(), output.clone())?;
    let mut engine = Engine::default();

    let hurried = Spawn::prefab("Watchman").name("Osric").with(Component::new("Guard").set("speed", 4.0));
    let guard = lend(&mut engine, || world.spawn(hurried))?;
    for frame in 0..90 {
        let ended = engine.advance_speech();
        lend(&mut engine, || {
            ended.into_iter().try_for_each(|line| world.complete(line, ()))?;
            if frame == 10 {
                world.send(guard, Noise { at: [3.0, 0.0] })?;
            }
            world.step(1.0 / 30.0);
            Ok::<_, gambol::Error>(())
        })?;
        engine.events.drain(..).for_each(|event| output.print(&format!("[{frame}] {event}")));
    }

    let report = world.function::<fn(Entity) -> String>("report")?;
    output.print(&lend(&mut engine, || report.call(&mut world, (guard,)))?);
    output.print(&format!("the light is at {}, and {} sound plays", engine.light, engine.sounds.len()));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    // This is what `gambol check` and the editor read.
    host().write_declarations(format!("{SCRIPTS}/api"))?;
    play(Stdio)
}
