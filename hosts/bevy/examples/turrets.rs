//! A game without a window, half in Rust and half in `assets/turrets`. Save the script while it runs, and it reloads.
//!
//! Run it with `cargo run --manifest-path hosts/bevy/Cargo.toml --example turrets`.

use std::time::Duration;

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Startup, TaskPoolPlugin, Update};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_time::TimePlugin;
use bevy_transform::components::Transform;
use gambol_bevy::{GambolPlugin, Script, ScriptApp, ScriptReport, ScriptSystems, scripts_running};

#[derive(Component, Reflect, Default)]
struct Health {
    points: i32,
}

#[derive(Message, Reflect)]
struct Shot {
    damage: i32,
}

#[derive(Message, Reflect)]
struct WaveBegan {
    number: u32,
}

fn main() -> AppExit {
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60);
    let after_scripts = (announce_waves, bury_the_dead, show_reports, give_up.run_if(not(scripts_running)));
    App::new()
        .add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default(), runner))
        .add_plugins(GambolPlugin::new("turrets"))
        .add_script_component::<Health>()
        .add_script_message::<Shot>()
        .add_script_message::<WaveBegan>()
        .add_systems(Startup, build_base)
        .add_systems(Update, after_scripts.chain().after(ScriptSystems))
        .run()
}

fn build_base(mut commands: Commands) {
    commands.spawn((Transform::from_xyz(0.0, 1.0, 0.0), Script::new("Turret").set("Turret.range", 7.0)));
}

fn announce_waves(mut waves: MessageReader<WaveBegan>) {
    waves.read().for_each(|wave| println!("wave {} begins", wave.number));
}

fn bury_the_dead(hurt: Query<(Entity, &Health), Changed<Health>>, mut commands: Commands) {
    for (entity, _) in hurt.iter().filter(|(_, health)| health.points <= 0) {
        commands.entity(entity).despawn();
    }
}

/// A game with Bevy's `LogPlugin` finds these in its log.
fn show_reports(mut reports: MessageReader<ScriptReport>) {
    for report in reports.read() {
        match report {
            ScriptReport::Print(line) => println!("{line}"),
            ScriptReport::Fault(fault) => eprintln!("{fault}"),
            ScriptReport::Warning(text) | ScriptReport::Error(text) => eprintln!("{text}"),
            _ => {}
        }
    }
}

/// Ends the game if its scripts cannot be loaded in the first place.
fn give_up(mut reports: MessageReader<ScriptReport>, mut exit: MessageWriter<AppExit>) {
    if reports.read().any(|report| matches!(report, ScriptReport::Error(_))) {
        exit.write(AppExit::error());
    }
}
