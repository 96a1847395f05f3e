//! The hosts under `examples` play out as they should, and their scripts check without them.

#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../../examples/embedding/main.rs"]
mod embedding;
#[path = "../../../examples/modding/main.rs"]
mod modding;

use gambol::Package;

use crate::recorder::Recorder;

fn printed_by<E: std::fmt::Debug>(play: fn(Recorder) -> Result<(), E>) -> String {
    let recorder = Recorder::default();
    play(recorder.clone()).unwrap();
    let transcript = recorder.take();
    assert_eq!(transcript.faults, []);
    transcript.printed
}

#[test]
fn the_guard_raises_the_alarm() {
    insta::assert_snapshot!(printed_by(embedding::play));
    let written = std::fs::read_to_string(format!("{}/api/engine.gam", embedding::SCRIPTS)).unwrap();
    assert_eq!(written, embedding::host().declarations()["engine"], "run the example to write this again");
}

#[test]
fn the_village_outlives_a_runaway_mod() {
    // Whether the game itself runs short on the day of the hoard depends on how the heap is laid out.
    let is_certain = |line: &&str| !line.starts_with("the game was stopped") && !line.starts_with("day 3");
    insta::assert_snapshot!(printed_by(modding::play).lines().filter(is_certain).collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_package_checks_on_its_own() {
    for folder in ["embedding/scripts", "modding/game", "modding/mods/lanterns", "modding/mods/runaway"] {
        let package = Package::open(format!("{}/examples/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert_eq!(package.check().to_string(), "", "{folder}");
    }
}
