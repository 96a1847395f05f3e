//! Every property, for the same few seeds each time.

use crate::{Coverage, Property};

fn holds(name: &str, seeds: u64) {
    let property = Property::named(name).unwrap();
    for seed in 0..seeds {
        if let Err(failure) = property.try_seed(seed, 1000, |file| property.check(file)) {
            let file = String::from_utf8(failure.file).unwrap_or_default();
            panic!(
                "{}\n\n{file}\nto get this as a file: cargo run -p gambol-fuzz -- {name} --seed {seed}",
                failure.reason
            );
        }
    }
}

#[test]
fn programs_do_what_the_evaluator_says_in_every_way() {
    holds("programs", 60);
}

#[test]
fn the_checker_accepts_what_the_generator_writes() {
    holds("typing", 100);
}

#[test]
fn worlds_play_out_the_same_in_every_way() {
    holds("worlds", 15);
}

#[test]
fn a_mistake_is_reported_on_its_line_and_nowhere_else() {
    holds("mistakes", 100);
}

#[test]
fn lists_and_maps_match_their_models() {
    holds("collections", 15);
}

#[test]
fn the_entity_store_matches_its_model() {
    holds("entities", 12);
}

#[test]
fn the_collector_frees_nothing_that_is_held() {
    holds("heap", 6);
}

#[test]
fn saving_and_rolling_back_change_nothing_and_forging_does_no_harm() {
    holds("saves", 12);
}

#[test]
fn a_reload_migrates_or_is_refused_whole() {
    holds("reloads", 15);
}

#[test]
fn no_text_upsets_the_tools() {
    holds("text", 120);
}

#[test]
fn no_edit_leads_the_editor_astray() {
    holds("edits", 25);
}

#[test]
fn no_command_does_harm_at_the_console_or_in_cues() {
    holds("commands", 10);
}

#[test]
fn a_tampered_bundle_is_refused_or_harmless() {
    holds("bundles", 150);
}

#[test]
fn the_verifier_refuses_each_known_flaw() {
    holds("flaws", 500);
}

#[test]
fn the_generator_reaches_every_construct_and_instruction() {
    assert_eq!(Coverage::gaps_after(600, 200), [""; 0]);
}

#[test]
fn a_failing_program_shrinks_to_a_few_lines() {
    let refuse =
        |file: &[u8]| if String::from_utf8_lossy(file).contains("defer") { Err("defers".to_owned()) } else { Ok(()) };
    let programs = Property::named("programs").unwrap();
    let failures = (0..).filter_map(|seed| programs.try_seed(seed, 3000, refuse).err());
    for failure in failures.take(3) {
        let source = String::from_utf8(failure.file).unwrap();
        let code = source.lines().filter(|line| !line.starts_with("//"));
        assert!(source.contains("defer") && code.count() <= 25, "{source}");
    }
}
