//! `--save`, `--load`, `--hash` and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::{Outcome, Project};

const COUNTER: &str = "var n = 0\ntask main() { print(\"start\"); while true { wait_frames(1); n += 1; print(n) } }";

#[test]
fn a_loaded_run_ends_as_an_unbroken_one_does() {
    let project = Project::with_main(COUNTER);
    let whole = project.gambol("run main.gam --frames 3 --hash").ends(0, &["hash: "]);
    project.gambol("run main.gam --frames 1 --save slot").prints("start\n1\n");
    let rest = project.gambol("run main.gam --frames 2 --load slot --save slot --hash --backend interp");
    assert_eq!((rest.out.as_str(), rest.err), ("2\n3\n", whole.err));
    project.with("renamed.gam", COUNTER).gambol("run renamed.gam --frames 1 --load slot").prints("4\n");
}

#[test]
fn a_refused_save_is_named_and_left_alone() {
    let project = Project::with_main(COUNTER).with("text", "hello");
    project.gambol("run main.gam --load nothing").ends(1, &["nothing: cannot read the save"]);
    project.gambol("run main.gam --save main.gam").ends(2, &["a file of the program"]);
    project.gambol("run main.gam --load text").ends(1, &["text: the file is not a Gambol save"]);
    project.gambol("run main.gam --frames 1 --save no/slot").ends(1, &["cannot write the save"]);
    project.gambol("run main.gam --frames 1 --save slot").ends(0, &[]);
    let before = fs::read(project.path("slot")).unwrap();
    let project = project.with("main.gam", "var n = \"\"");
    project.gambol("run main.gam --load slot --save slot").ends(1, &["`main.n`", "`int`", "`string`"]);
    assert_eq!(fs::read(project.path("slot")).unwrap(), before);
    let project = project.with("main.gam", "var n = 0");
    project.gambol("run main.gam --load slot").ends(0, &["warning: the task `main.main` was dropped"]);
}

#[test]
fn a_save_replaces_neither_the_scene_nor_the_command() {
    let project = Project::with_main(COUNTER).with("level.json", r#"{"entities": []}"#);
    project.gambol("run main.gam --frames 1 --scene level.json --save ./level.json").ends(1, &["that is the scene"]);
    // Without a program to run, a slip here could not harm the binary.
    Outcome::of(project.command("run nothing.gam --save").arg(env!("CARGO_BIN_EXE_gambol")))
        .ends(2, &["a file of the program"]);
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_permissions_of_the_one_that_it_replaces() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with_main(COUNTER).with("slot", "");
    fs::set_permissions(project.path("slot"), fs::Permissions::from_mode(0o600)).unwrap();
    project.gambol("run main.gam --frames 1 --save slot").ends(0, &[]);
    assert_eq!(project.path("slot").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn loading_warns_of_a_save_that_can_do_nothing() {
    let project = Project::with_main("var gold = 5\nfn main() { quit() }").with("other.gam", "fn main() {}");
    project.gambol("run main.gam --save slot").ends(0, &[]);
    project.gambol("run main.gam --load slot").ends(0, &["saved after `quit()`"]);
    project.gambol("run other.gam --load slot").ends(0, &["nothing of the old world", "`main.gold`"]);
    let edited = project.with("main.gam", "fn main() {}").gambol("run main.gam --load slot");
    assert!(!edited.err.contains("nothing of the old world"));
}

fn watch(project: &Project) -> (Child, impl FnMut(&str) + use<>) {
    follow(project, "run main.gam --watch")
}

/// Starts a command. The function reads on to a line that holds its argument.
fn follow(project: &Project, arguments: &str) -> (Child, impl FnMut(&str) + use<>) {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = project.command(arguments);
    let child = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    (child, move |wanted: &str| assert!(lines.any(|line| line.contains(wanted)), "no line holds `{wanted}`"))
}

#[test]
fn watching_survives_an_error_and_follows_a_save_by_rename() {
    let main = "import lines.act\nvar n = 0\ntask main() { while act.say(n) { n += 1; wait_frames(1) } }";
    let act = |body: &str| format!("fn say(n: int) -> bool {{ {body} }}");
    let project = Project::with_main(main).with("lines/act.gam", act("print(\"old\"); n < 3600"));
    let (mut child, mut expect) = watch(&project);
    expect("old");
    fs::write(project.path("lines/act.gam"), act("oops")).unwrap();
    expect("oops");
    expect("the old code keeps running");
    expect("old");
    fs::write(project.path("lines/act.tmp"), act("print(\"new {n > 0}\"); false")).unwrap();
    fs::rename(project.path("lines/act.tmp"), project.path("lines/act.gam")).unwrap();
    expect("reloaded");
    expect("new true");
    assert!(child.wait().unwrap().success());
}

#[test]
fn watching_follows_a_folder_that_is_deleted_and_made_again() {
    let main = "import lines.act\ntask main() { for _ in 0..3600 { print(act.line); wait_frames(1) }; quit() }";
    let project = Project::with_main(main).with("lines/act.gam", "let line = 1");
    let (mut child, mut expect) = watch(&project);
    expect("1");
    fs::write(project.path("lines/act.gam"), "let line = 2").unwrap();
    expect("reloaded");
    fs::remove_dir_all(project.path("lines")).unwrap();
    expect("the old code keeps running");
    fs::create_dir(project.path("lines")).unwrap();
    fs::write(project.path("lines/act.gam"), "let line = \"back\".len() * 111").unwrap();
    expect("444");
    fs::write(project.path("lines/act.gam"), "let line = 555").unwrap();
    expect("555");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn watching_drops_main_only_for_code_that_is_saved_twice() {
    let others = "component C { on update { if frame() > 3600 { quit() } } }";
    let main = |wait| format!("{others}\ntask main() {{ spawn {{ C() }}; while true {{ print(\"tick\"); {wait} }} }}");
    let project = Project::with_main(main("wait_frames(1)"));
    let (mut child, mut expect) = watch(&project);
    let save = || {
        fs::write(project.path("main.tmp"), main("wait(1)")).unwrap();
        fs::rename(project.path("main.tmp"), project.path("main.gam")).unwrap();
    };
    expect("tick");
    save();
    expect("`main.main` would be dropped");
    expect("tick");
    save();
    expect("the task `main.main` was dropped");
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// A game whose `main` has ended, and which prints its gold and `version` for a minute.
fn treasury(version: &str) -> String {
    let show = format!("print(\"{{gold}} {version}\"); if frame() > 3600 {{ quit() }}");
    format!("var gold = 0\nfn main() {{ gold = 500; bg {{ while true {{ {show}; wait_frames(1) }} }} }}")
}

#[test]
fn watching_keeps_the_world_while_its_file_is_empty() {
    let project = Project::with_main(treasury("old"));
    let (mut child, mut expect) = watch(&project);
    expect("500 old");
    fs::write(project.path("main.gam"), "").unwrap();
    expect("the new code has no `main`");
    fs::write(project.path("unrelated.gam"), "").unwrap();
    expect("the new code has no `main`");
    fs::write(project.path("main.gam"), treasury("new")).unwrap();
    expect("500 new");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn watching_follows_a_package_that_is_replaced_as_a_whole() {
    let project = Project::with_main("").with("game/main.gam", treasury("old"));
    let (mut child, mut expect) = follow(&project, "run game --watch");
    expect("500 old");
    fs::remove_dir_all(project.path("game")).unwrap();
    (0..10).for_each(|_| expect("500 old"));
    let project = project.with("game/main.gam", treasury("new"));
    expect("500 new");
    fs::write(project.path("game/main.gam"), treasury("newer")).unwrap();
    expect("500 newer");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[cfg(unix)]
#[test]
fn interrupting_a_watched_run_still_saves_it() {
    let project = Project::with_main(treasury("old"));
    let (mut child, mut expect) = follow(&project, "run main.gam --watch --save slot");
    (0..2).for_each(|_| expect("500 old"));
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert!(child.wait().unwrap().success());
    project.gambol("run main.gam --load slot --frames 1").prints("500 old\n");
}
