//! The sample games compile without a warning, and their own tests pass on both back ends.

use std::path::Path;

use gambol::internal::Headless;
use gambol::{Backend, CompileOptions, Package, Program, Scene, Settings, World};

use crate::recorder::Recorder;

fn folder(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)
}

fn programs(name: &str) -> [Program; 2] {
    let package = Package::open(folder(name)).unwrap();
    assert_eq!(package.check().to_string(), "");
    let mut options = CompileOptions::default();
    options.tests = true;
    let bundle = package.compile(options).unwrap().bundle;
    [Backend::Interpreter, Backend::Jit]
        .map(|backend| Program::link(bundle.clone(), backend, &Settings::default()).unwrap())
}

/// What a world prints once `begin` has started something in it. Both back ends must agree, and nothing may fault.
fn play(programs: &[Program; 2], headless: Headless, begin: impl Fn(&mut World)) -> String {
    let [interpreted, compiled] = programs.each_ref().map(|program| {
        let recorder = Recorder::default();
        let mut world = program.start(&Settings::default(), recorder.clone()).unwrap();
        begin(&mut world);
        while headless.step(&mut world) {}
        let transcript = recorder.take();
        assert_eq!(transcript.faults, []);
        transcript.printed
    });
    assert_eq!(interpreted, compiled);
    compiled
}

#[test]
fn the_swarm_makes_honey() {
    insta::assert_snapshot!(play(&programs("swarm"), Headless { dt: 0.25, frames: None }, World::start_main));
}

#[test]
fn the_heist_plays_out_with_its_scene_and_without() {
    let (programs, museum) = (programs("heist"), Scene::read(folder("heist").join("museum.json")).unwrap());
    let in_the_museum = play(&programs, Headless::default(), |world| {
        museum.spawn(world).unwrap();
        world.start_main();
    });
    insta::assert_snapshot!(format!("{}\n{in_the_museum}", play(&programs, Headless::default(), World::start_main)));
}

#[test]
fn the_heists_own_tests_pass() {
    let programs = programs("heist");
    assert_eq!(programs[0].tests().len(), 5);
    for index in 0..programs[0].tests().len() {
        play(&programs, Headless::default(), |world| world.start_test(index));
    }
}

#[test]
fn the_roguelikes_bot_wins_and_its_own_tests_pass() {
    let programs = programs("roguelike");
    let story = play(&programs, Headless::default(), World::start_main);
    assert!(story.ends_with("Far above, smoke rises from one chimney, and then from all of them.\n"), "{story}");
    assert_ne!(programs[0].tests().len(), 0);
    for index in 0..programs[0].tests().len() {
        play(&programs, Headless::default(), |world| world.start_test(index));
    }
}
