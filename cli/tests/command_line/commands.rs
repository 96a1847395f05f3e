//! `gambol check`, `build`, `test`, `inspect` and `completions`.

use std::fs;

use serde_json::Value;

use crate::Project;

#[test]
fn check_writes_each_format_to_standard_error() {
    let project = Project::with_main("fn main() {\n    print(\"é\" + oops)\n}");
    let short = project.gambol("check --format short").ends(1, &[]);
    assert!(short.err.starts_with("main.gam:2:17: error[E") && short.err.lines().count() == 1, "{short:?}");
    let json = project.gambol("check --format json").ends(1, &[]);
    assert_eq!(serde_json::from_str::<Value>(&json.err).unwrap()[0]["column"], 17);
    let human = project.gambol("check").ends(1, &["print(\"é\" + oops)"]);
    assert!(!human.err.contains('\x1B'));
    assert_eq!([short.out, json.out, human.out].concat(), "");
}

#[test]
fn warnings_do_not_fail_and_stay_out_of_a_piped_run() {
    let project = Project::with_main("fn main() { let unused = 1; print(2) }");
    project.gambol("check --format short").ends(0, &["main.gam:1:17: warning[W"]);
    project.gambol("run").prints("2\n");
    Project::with_main("fn main() { }").gambol("check").prints("");
}

#[test]
fn a_bundle_runs_without_its_source_and_builds_the_same_each_time() {
    let project = Project::with_main("fn main() {\n    print(1)\n    fault(\"x\")\n}");
    for build in ["build -o a.gamb", "build -o b.gamb", "build --strip -o stripped.gamb"] {
        project.gambol(build).prints("");
    }
    assert_eq!(fs::read(project.path("a.gamb")).unwrap(), fs::read(project.path("b.gamb")).unwrap());
    fs::remove_file(project.path("main.gam")).unwrap();
    assert_eq!(project.gambol("run a.gamb").ends(3, &["  at main (main.gam:3:5)\n"]).out, "1\n");
    assert_eq!(project.gambol("run stripped.gamb").err, "fault: x\n  at main\n");
    assert_eq!(project.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn a_failed_build_leaves_the_old_bundle() {
    let project = Project::with_main("fn main() { oops }").with("game.gamb", "old");
    project.gambol("build -o game.gamb").ends(1, &["oops"]);
    assert_eq!(fs::read(project.path("game.gamb")).unwrap(), b"old");
    Project::with_main("").gambol("build -o missing/game.gamb").ends(1, &["missing/game.gamb", "cannot write"]);
}

#[test]
fn a_damaged_bundle_is_refused() {
    let project = Project::with_main("fn main() { print(1) }");
    project.gambol("build -o game.gamb").prints("");
    let bytes = fs::read(project.path("game.gamb")).unwrap();
    let project = project.with("cut.gamb", &bytes[..bytes.len() / 2]).with("text.gamb", "fn main() { }");
    project.gambol("run cut.gamb").ends(1, &["cut.gamb", "truncated"]);
    project.gambol("inspect text.gamb").ends(1, &["not a Gambol bundle"]);
    project.gambol("run missing.gamb").ends(1, &["no such file"]);
}

const TESTS: &str = r#"var count = 0
fn main() { print("main") }
test "counts once" { count += 1; wait(1); assert_eq(count, 1) }
test "counts afresh" { count += 1; print(count) }
test "breaks" { assert_eq(1, 2) }
test "breaks behind its back" { bg { fault("late") } }
test "waits for ever" { wait_until(|| false) }
"#;

#[test]
fn each_test_gets_a_fresh_world() {
    let outcome =
        Project::with_main(TESTS).gambol("test . counts --show-output").ends(0, &["counts once", "2 passed, 0 failed"]);
    assert_eq!(outcome.out, "1\n");
}

#[test]
fn any_fault_or_endless_wait_fails_a_test_and_the_rest_still_run() {
    let words = ["main.gam:5:", "fault: late", "still waiting", "2 passed, 3 failed"];
    Project::with_main(TESTS).gambol("test --max-frames 100").ends(1, &words);
}

#[test]
fn only_a_test_that_fails_shows_what_it_printed() {
    let tests = r#"test "a" { print("calm") }; test "b" { for i in 0..1002 { print(i) }; fault("late") }"#;
    let outcome = Project::with_main(tests).gambol("test").ends(1, &["2 earlier lines", "1 passed, 1 failed"]);
    assert!(outcome.out.starts_with("2\n3\n") && outcome.out.ends_with("\n1001\n"), "{outcome:?}");
}

#[test]
fn a_filter_needs_no_path_and_has_to_match() {
    let project = Project::with_main(TESTS);
    project.gambol("test counts").ends(0, &["2 passed, 0 failed, 3 filtered out"]);
    project.gambol("test cuonts").ends(1, &["no test has `cuonts`", "no file or folder"]);
    project.gambol("test . cuonts").ends(1, &["no test has `cuonts`"]);
    project.gambol("test mian.gam").ends(1, &["did you mean `main.gam`?", "  at mian.gam\n"]);
}

#[test]
fn a_subfolder_is_part_of_the_package_around_it() {
    let project = Project::with_main("test \"outer\"   { fault(\"no\") }")
        .with("gambol.toml", "")
        .with("cave/size.gam", "const WIDTH = 3\n")
        .with("cave/sight.gam", "import cave.size\n\ntest \"inner\" { assert_eq(size.WIDTH, 3) }\n")
        .with("demo/main.gam", "fn main() { print(7) }");
    project.gambol("test cave").ends(0, &["cave.sight: inner", "1 passed, 0 failed"]);
    project.gambol("check cave").prints("");
    project.gambol("fmt --check cave").ends(0, &[]);
    project.gambol("run demo").prints("7\n");
}

#[test]
fn a_file_that_is_run_alone_is_told_to_import_its_cues() {
    let project = Project::with_main("task main() { intro() }").with("intro.cues", "print hello");
    project.gambol("run main.gam").ends(1, &["add `import intro`"]);
    project.with("gambol.toml", "").gambol("run main.gam").ends(1, &["add `import intro`"]);
}

#[test]
fn a_bundle_or_a_negative_count_is_refused_for_what_it_is() {
    let project = Project::with_main("").with("game.gamb", "");
    project.gambol("console game.gamb").ends(1, &["source is needed", "  at game.gamb\n"]);
    for flag in ["run --seed", "run --frames", "run --fuel", "test --max-frames"] {
        project.gambol(&format!("{flag} -1")).ends(2, &["not negative"]);
    }
}

#[test]
fn inspect_reads_source_and_bundles_alike() {
    let project = Project::with_main("component Door { @export var width = 2 }\nfn main() { print(7) }");
    project.gambol("build -o game.gamb").prints("");
    for path in ["main.gam", "game.gamb"] {
        project.gambol(&format!("inspect {path}")).prints("component main.Door\n    @export width: int = 2\n");
        let json: Value = serde_json::from_str(&project.gambol(&format!("inspect {path} --json")).out).unwrap();
        assert_eq!(json["components"][0]["fields"][0]["default"], 2);
        assert!(project.gambol(&format!("inspect {path} --bytecode")).out.contains("main.main"));
    }
}

#[test]
fn each_shell_gets_completions_of_commands_and_flags() {
    let project = Project::with_main("");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.gambol(&format!("completions {shell}")).ends(0, &[]).out;
        assert!(["gambol", "explain", "max-memory"].iter().all(|word| script.contains(word)), "{script}");
    }
    project.gambol("completions cmd").ends(2, &["cmd", "bash", "powershell"]);
}
