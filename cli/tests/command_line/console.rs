//! `gambol console` with piped input, and `.cues` files under the other commands.

use std::fs::File;

use crate::{Outcome, Project};

const GAME: &str = "var gold = 2\ntask say(line: string) { print(line); wait(1) }\nfn main() { print(\"begun\") }";

fn console(input: &str) -> Outcome {
    let project = Project::with_main(GAME).with("input", input);
    Outcome::of(project.command("console main.gam").stdin(File::open(project.path("input")).unwrap()))
}

#[test]
fn piped_input_runs_line_by_line_without_a_prompt() {
    console("let n = 3\r\nif n > gold {\r\n  gold = n\r\n}\r\nsay 'two words'\r\ngold").prints("begun\ntwo words\n3\n");
    console("quit\ngold\n").prints("begun\n");
    console(":quit\ngold\n").prints("begun\n");
}

#[test]
fn the_console_goes_on_after_an_error_and_ends_with_its_status() {
    assert_eq!(console("gold = \"\"\ngold\n").ends(1, &["<console 1>"]).out, "begun\n2\n");
    assert_eq!(console("gold = 5; [1][1]\ngold\n").ends(3, &["fault: index 1"]).out, "begun\n2\n");
    console("if true {\n").ends(1, &["error"]);
}

#[test]
fn cues_are_checked_built_and_left_alone_by_the_formatter() {
    let main = "import intro\n\ntask say(line: string) { print(line) }\n\ntask main() { intro() }\n";
    let project = Project::with_main(main).with("intro.cues", "say   Hello!\r\n");
    project.gambol("run main.gam").prints("Hello!\n");
    project.gambol("fmt --check .").prints("");
    project.gambol("build . -o game.gamb").prints("");
    let project = project.with("intro.cues", "say Hello there\n");
    project.gambol("run game.gamb").prints("Hello!\n");
    project.gambol("check intro.cues --format short").ends(1, &["intro.cues:1:11: error"]);
}

#[test]
fn a_session_can_be_saved_and_loaded() {
    let project =
        Project::with_main(GAME).with("first", "let n = 3; gold += n\n:save \"slot\"\n").with("second", "gold");
    let from = |flags, input| Outcome::of(project.command(flags).stdin(File::open(project.path(input)).unwrap()));
    from("console main.gam", "first").prints("begun\n");
    from("console main.gam --load slot", "second").prints("5\n");
    console(":save main.gam").ends(1, &["a file of the program"]);
    console(":save").ends(1, &["`:save FILE`"]);
    console("component Typed {}\nspawn { Typed() }\n:save slot").ends(1, &["nothing was saved", "Typed"]);
}

#[test]
fn a_world_that_was_saved_after_quitting_can_be_looked_at() {
    let project = Project::with_main("var gold = 5\nfn main() { quit() }").with("input", "gold");
    project.gambol("run main.gam --save slot").ends(0, &[]);
    let input = File::open(project.path("input")).unwrap();
    Outcome::of(project.command("console main.gam --load slot").stdin(input)).prints("5\n");
}

#[test]
fn a_file_of_cues_is_not_a_program() {
    let project = Project::with_main(GAME).with("intro.cues", "print hello");
    project.gambol("run intro.cues").ends(1, &["a task of its package"]);
}
