//! Bevy's clock, and what else happens in a frame.

use std::time::Duration;

use bevy_app::{App, AppExit};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use gambol::{Package, Pending, Settings};
use gambol_bevy::{GambolPlugin, Script, ScriptApp, ScriptEntity, with_scripts};

use crate::{Game, assert_says, each_way};

#[test]
fn the_world_steps_on_the_virtual_clock() {
    let source = r#"component Clock { on update(dt) { print(dt) }; on draw { print("draw") } }"#;
    each_way(
        |_| (),
        source,
        |game| {
            game.spawn(Script::new("Clock"));
            assert_eq!(game.frame(), ["0.125", "draw"]);
            game.world().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
            assert_eq!(game.frame(), ["0.0625", "draw"]);
            game.world().resource_mut::<Time<Virtual>>().pause();
            assert_eq!(game.frame(), ["0.0", "draw"]);
        },
    );
}

#[test]
fn the_fixed_step_is_bevys() {
    each_way(
        |_| (),
        "component Clock { on fixed_update(dt) { print(dt) } }",
        |game| {
            game.spawn(Script::new("Clock"));
            assert_eq!(game.frame(), ["0.015625"; 8]);
            game.world().resource_mut::<Time<Fixed>>().set_timestep(Duration::from_millis(250));
            assert_eq!([game.frame(), game.frame()].concat(), ["0.25"]);
        },
    );
}

#[test]
fn main_finds_the_entities_that_waited_for_it_and_can_end_the_app() {
    let spawn = |app: &mut App| _ = app.world_mut().spawn((Name::new("hero"), Script::new("Hero")));
    each_way(spawn, "component Hero {}\ntask main() { print(find(\"hero\") != none); wait(1); quit() }", |game| {
        assert_eq!(game.said(), ["true"]);
        assert_eq!(game.app.should_exit(), None);
        (0..8).for_each(|_| game.update());
        assert_eq!(game.app.should_exit(), Some(AppExit::Success));
    });
}

#[test]
fn a_host_task_keeps_its_call_in_bevys_world() {
    #[derive(Resource)]
    struct Question(Pending<bool>);
    let ask = |world: &mut World, pending: Pending<bool>| {
        assert!(with_scripts(world, |_| ()).is_none());
        world.insert_resource(Question(pending));
    };
    each_way(
        |app| _ = app.script_host().module("ui").task("ask", ask),
        "import ui\ntask main() { let answer = ui.ask(); print(answer) }",
        |game| {
            let Question(pending) = game.world().remove_resource().unwrap();
            assert_eq!(with_scripts(game.world(), |scripts| scripts.complete(pending, true)), Some(Ok(())));
            assert_eq!(game.said(), ["true"]);
        },
    );
}

#[test]
fn a_script_that_runs_away_faults_and_the_game_goes_on() {
    let mut settings = Settings::default();
    settings.fuel = Some(10_000);
    let mut game = Game::new(AssetPlugin::default(), GambolPlugin::default().with_settings(settings));
    assert_eq!(game.load("component Stuck { on start { while true {} }; on update { print(1) } }"), "Started");
    game.spawn(Script::new("Stuck"));
    assert_says(&game.frame()[0], "fuel");
    assert_eq!(game.frame(), ["1"]);
}

#[test]
fn a_world_that_cannot_start_leaves_no_entity_behind() {
    let mut game = Game::new(AssetPlugin::default(), GambolPlugin::default());
    let waiting = game.spawn(Script::new("Hero"));
    assert_says(&game.load("let orphan = spawn {}\nlet missing = find(\"nobody\")!"), "cannot start the scripts");
    assert_eq!(game.said(), ["fault: `!` was used on `none`"]);
    assert_eq!(game.load("component Hero { on update { print(1) } }"), "Started");
    assert_eq!(game.said(), ["1"]);
    let world = game.world();
    assert_eq!(Vec::from_iter(world.query_filtered::<Entity, With<ScriptEntity>>().iter(world)), [waiting]);
}

#[test]
fn the_scripts_in_the_manual_compile() {
    #[derive(Message, bevy_reflect::Reflect)]
    struct Hit {
        damage: u8,
    }
    let mut game = Game::new(AssetPlugin::default(), GambolPlugin::default());
    let host = game.app.add_script_message::<Hit>().script_host();
    let examples: Vec<_> = include_str!("../../../../docs/bevy.md").split("```gambol bevy\n").skip(1).collect();
    assert!(!examples.is_empty());
    for (source, _) in examples.iter().filter_map(|rest| rest.split_once("```")) {
        host.compile(&Package::from_sources([("main.gam", source)])).unwrap();
    }
}
