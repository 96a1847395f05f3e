//! `gambol build --exe`, and bundles that do not depend on where they were built.

use std::fs;
use std::process::Command;

use crate::{Outcome, Project};

fn start(project: &Project, arguments: &str) -> Outcome {
    let mut command = Command::new(project.path(&format!("game{}", std::env::consts::EXE_SUFFIX)));
    Outcome::of(command.args(arguments.split_whitespace()).current_dir(project.path("")))
}

#[test]
fn an_executable_runs_alone_with_the_flags_of_run() {
    let source = "task main() { print(\"begun\"); wait_frames(2); fault(\"late\") }";
    let (project, name) = (Project::with_main(source), format!("game{}", std::env::consts::EXE_SUFFIX));
    project.gambol(&format!("build --exe --strip -o {name}")).prints("");
    fs::remove_file(project.path("main.gam")).unwrap();
    start(&project, "--frames 1 --backend interp").prints("begun\n");
    assert_eq!(start(&project, "").ends(3, &[]).err, "fault: late\n  at main\n");
    start(&project, "other.gam").ends(2, &["runs its own game"]);

    let mut bytes = fs::read(project.path(&name)).unwrap();
    let in_the_bundle = bytes.len() - 20;
    bytes[in_the_bundle] ^= 1;
    fs::write(project.path(&name), &bytes).unwrap();
    start(&project, "").ends(1, &["the bundle is damaged"]);

    if cfg!(not(target_os = "macos")) {
        let runner = fs::metadata(env!("CARGO_BIN_EXE_gambol")).unwrap().len();
        for length in [bytes.len() as u64 - 1, runner + 3, runner] {
            fs::File::options().write(true).open(project.path(&name)).unwrap().set_len(length).unwrap();
            start(&project, "--frames 1").ends(1, &["this program is damaged"]);
        }
    }
}

#[test]
fn a_program_that_could_not_run_alone_is_not_built() {
    let needs_a_host = Project::with_main("extern fn beep()\nfn main() { beep() }");
    needs_a_host.gambol("build --exe -o game").ends(1, &["`main.beep`, which this host does not provide"]);
    assert!(!needs_a_host.path("game").exists());
    needs_a_host.gambol("build -o game.gamb").prints("");

    let library = Project::with_main("").with("tools/util.gam", "fn one() -> int { 1 }");
    library.gambol("build tools --exe -o game").ends(1, &["no `main.gam`"]);
}

#[test]
fn a_bundle_is_the_same_from_any_folder() {
    let project = Project::with_main("").with("a/main.gam", "fn main() { print([1][2]) }");
    let project = project.with("b/c/main.gam", "fn main() { print([1][2]) }");
    project.gambol("build a -o a.gamb").prints("");
    project.gambol("build b/c/main.gam -o b.gamb").prints("");
    assert_eq!(fs::read(project.path("a.gamb")).unwrap(), fs::read(project.path("b.gamb")).unwrap());
}
