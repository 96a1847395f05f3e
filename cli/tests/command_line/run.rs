//! `gambol run`.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

use crate::{Outcome, Project};

const TICKER: &str = "component Ticker { on update(dt) { print((frame(), dt)) } }\n";

#[test]
fn frames_and_dt_set_the_steps() {
    let project = Project::with_main(format!("{TICKER}fn main() {{ spawn {{ Ticker() }} }}"));
    project.gambol("run").prints("");
    for backend in ["auto", "jit", "interp"] {
        project
            .gambol(&format!("run main.gam --frames 2 --dt 0.25 --backend {backend}"))
            .prints("(1, 0.25)\n(2, 0.25)\n");
    }
}

#[test]
fn without_frames_it_steps_until_main_ends_or_quits() {
    let project = Project::with_main("task main() { wait(1); print(frame()) }");
    project.gambol("run").prints("60\n");
    project.gambol("run --dt 1/30").prints("30\n");
    project.gambol("run --frames 59").prints("");
    let project =
        Project::with_main(format!("{TICKER}task main() {{ spawn {{ Ticker() }}; wait_frames(1); quit(); wait(9) }}"));
    project.gambol("run --dt 1 --frames 5").prints("(1, 1.0)\n");
}

#[test]
fn the_seed_decides_the_random_numbers() {
    let project = Project::with_main("fn main() { print(random()) }");
    assert_eq!(project.gambol("run"), project.gambol("run --seed 0"));
    assert_ne!(project.gambol("run"), project.gambol("run --seed 1"));
}

#[test]
fn a_fault_prints_its_trace_and_exits_with_3() {
    let project = Project::with_main("fn burn() {\n    fault(\"too hot\")\n}\nfn main() { print(1); burn() }");
    let trace = "fault: too hot\n  at burn (main.gam:2:5)\n  at main (main.gam:4:23)\n";
    assert_eq!(project.gambol("run"), Outcome { code: Some(3), out: "1\n".into(), err: trace.into() });
}

#[test]
fn a_fault_in_a_global_keeps_the_world_from_starting() {
    let outcome =
        Project::with_main("let a = [1][1]\nfn main() { print(1) }").gambol("run").ends(3, &["fault: ", "main.gam:1:"]);
    assert_eq!((outcome.out.as_str(), outcome.err.matches("fault: ").count()), ("", 1));
}

#[test]
fn budgets_end_a_runaway_script() {
    Project::with_main("fn main() { while true { } }").gambol("run --fuel 1000").ends(3, &["fuel"]);
    let hoarder = Project::with_main("fn main() { let xs = [0]; while true { xs.push(1) } }");
    hoarder.gambol("run --max-memory 8M").ends(3, &["memory"]);
}

#[test]
fn prints_and_faults_keep_their_order_in_one_file() {
    let project = Project::with_main("fn main() { print(1); bg { fault(\"x\") }; print(2) }");
    let log = File::create(project.path("log")).unwrap();
    project.command("run").stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
    let log = fs::read_to_string(project.path("log")).unwrap();
    assert!(log.starts_with("1\nfault: x\n") && log.ends_with("\n2\n"), "{log}");
}

#[test]
fn an_endless_script_ends_quietly_when_its_reader_leaves() {
    let project = Project::with_main("fn main() { while true { print(\"again\") } }");
    let mut child = project.command("run").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_default_path_is_the_package_around_the_current_folder() {
    let project = Project::with_main("import ai.brain\nfn main() { brain.think() }")
        .with("gambol.toml", "")
        .with("ai/brain.gam", "fn think() { print(\"hm\") }");
    Outcome::of(project.command("run").current_dir(project.path("ai"))).prints("hm\n");
}

#[test]
fn what_cannot_run_is_refused_with_1() {
    let project = Project::with_main("fn main() { print(1); print(oops) }").with("library/tools.gam", "fn help() { }");
    assert_eq!(project.gambol("run").ends(1, &["error[E", "oops", "1 error"]).out, "");
    project.gambol("run library").ends(1, &["main.gam"]);
    project.gambol("run missing.gam").ends(1, &["missing.gam", "no such file"]);
    Project::with_main("extern fn beep()\nfn main() { beep() }").gambol("run").ends(1, &["beep"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = Project::with_main("");
    for arguments in [
        "",
        "dance",
        "run --frames -1",
        "run --dt 0",
        "run --dt nan",
        "run --max-memory lots",
        "run --max-memory 99999999999999G",
        "run --backend fast",
        "check --format xml",
        "build",
        "build -o main.gam",
        "inspect --json --bytecode",
    ] {
        assert_eq!(project.gambol(arguments).ends(2, &[]).out, "");
    }
}

#[test]
fn a_profile_lists_each_hook_with_what_it_allocated_itself() {
    let project = Project::with_main(
        "message Ping
        component Hoarder { let pile = List<int>(); on Ping { pile.extend(List.filled(500_000, 0)) } }
        component Caller { on update { entity.send(Ping()) } }
        fn main() { spawn { Hoarder(); Caller() } }",
    );
    let Outcome { code, out, err } = project.gambol("run --frames 1 --profile");
    assert_eq!((code, out.as_str()), (Some(0), ""));
    for ending in ["7.6 MiB   Hoarder", "7.6 MiB   Hoarder.on Ping", " 0 B   Caller.on update"] {
        assert!(err.lines().any(|line| line.ends_with(ending)), "{ending}\n{err}");
    }
}
