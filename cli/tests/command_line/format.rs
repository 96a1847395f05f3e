//! `gambol fmt`.

use std::fs;

use crate::Project;

const UNTIDY: &str = "// A game.\nfn main( ){print(1)}";
const TIDY: &str = "// A game.\nfn main() { print(1) }\n";

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

#[test]
fn check_names_the_files_that_would_change_and_changes_none() {
    let project = Project::with_main(UNTIDY).with("tidy.gam", TIDY);
    assert_eq!(project.gambol("fmt --check").ends(1, &[]).err, "main.gam:2: not formatted\n");
    assert_eq!(read(&project, "main.gam"), UNTIDY);
    project.gambol("fmt").prints("");
    assert_eq!(read(&project, "main.gam"), TIDY);
    project.gambol("fmt --check").prints("");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_and_the_rest_are_formatted() {
    let project = Project::with_main(UNTIDY).with("broken.gam", "fn  f( {");
    project.gambol("fmt").ends(1, &["broken.gam"]);
    assert_eq!([read(&project, "broken.gam"), read(&project, "main.gam")], ["fn  f( {", TIDY]);
}

#[test]
fn only_the_named_files_and_no_dependencies_are_formatted() {
    let manifest = "[dependencies]\nlib = { path = \"lib\" }";
    let project =
        Project::with_main(UNTIDY).with("gambol.toml", manifest).with("b.gam", UNTIDY).with("lib/a.gam", UNTIDY);
    project.gambol("fmt b.gam").prints("");
    assert_eq!([read(&project, "main.gam"), read(&project, "b.gam")], [UNTIDY, TIDY]);
    project.gambol("fmt .").prints("");
    assert_eq!([read(&project, "main.gam"), read(&project, "lib/a.gam")], [TIDY, UNTIDY]);
}

#[test]
fn utf16_stays_utf16() {
    let utf16 = |text: &str| {
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let project = Project::with_main(utf16(UNTIDY));
    project.gambol("fmt").prints("");
    assert_eq!(fs::read(project.path("main.gam")).unwrap(), utf16(TIDY));
}
