//! `--save`, `--load`, `--hash` and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::Project;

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

/// Runs `main.gam` with `--watch`. The function reads on to a line that holds its argument.
fn watch(project: &Project) -> (Child, impl FnMut(&str) + use<>) {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = project.command("run main.gam --watch");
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
