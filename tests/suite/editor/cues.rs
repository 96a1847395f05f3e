//! `.cues` files in the editor.

use super::{Fixture, edited};

const GAME: &str =
    "enum Mood { Calm, Cross }\nvar hero = 1\ntask say(line: string, mood: Mood = Calm) { }\n//- intro.cues\n";

fn labels(cues: &str) -> Vec<String> {
    let mut fixture = Fixture::new(&format!("{GAME}{cues}"));
    fixture.workspace.complete(&fixture.path, fixture.offset).items.into_iter().map(|item| item.label).collect()
}

#[test]
fn completion_offers_commands_words_and_variables() {
    let has = |labels: &[String], wanted: &str| labels.iter().any(|label| label == wanted);
    let commands = labels("say don't\nand $0");
    assert!(has(&commands, "say") && has(&commands, "wait") && !has(&commands, "hero") && !has(&commands, "match"));
    assert_eq!(labels("say 'a b' $0"), ["Calm", "Cross", "mood="]);
    assert_eq!(labels("say a mood=$0"), ["Calm", "Cross"]);
    let variables = labels("say \"hi $$0\"");
    assert!(has(&variables, "hero") && !has(&variables, "say"));
    assert!(labels("# $0").is_empty());
}

#[test]
fn diagnostics_and_highlights_follow_each_edit() {
    let mut fixture = Fixture::new(&format!("{GAME}say a$0"));
    let line = "bg say \"é $hero\" Cross\nand say 'b\\";
    for text in (0..=line.len()).filter_map(|end| line.get(..end)) {
        fixture.workspace.set_text("intro.cues", text.to_owned());
        fixture.workspace.complete("intro.cues", text.len() as u32);
        while fixture.workspace.check_another() {}
        let mut fresh = Fixture::new(&format!("{GAME}{text}"));
        while fresh.workspace.check_another() {}
        assert_eq!(fixture.workspace.diagnostics(), fresh.workspace.diagnostics(), "{text}");
    }
    let (view, place) = fixture.at_cursor();
    let highlights = view.highlights(view.whole(place.file));
    let names: Vec<_> = highlights.iter().map(|it| view.sources().text(it.span)).collect();
    assert_eq!(names, ["say", "hero", "Cross", "say"]);
}

#[test]
fn a_rename_reaches_commands_but_cues_are_named_by_their_file() {
    let mut fixture = Fixture::new("task s$0ay() { intro() }\n//- intro.cues\nsay\n");
    let edits = fixture.workspace.rename("main.gam", fixture.offset, "tell").unwrap();
    assert_eq!(edited(fixture.workspace.view(), edits), "task tell() { intro() }\n//- intro.cues\ntell\n");
    assert!(fixture.workspace.rename("main.gam", 15, "outro").unwrap_err().contains("their file"));
}
