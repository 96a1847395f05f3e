//! How waiting tasks and closures move to changed code.

use super::Game;

const CUTSCENE: &str = r#"
    task say(line: string) { print(line); wait_frames(2) }
    task scene() {
        let name = "Ada"
        var steps = 0
        defer { print("curtain") }
        say("one")
        for i in 0..2 { steps += 1; say("two {i}") }
        say("three {name} {steps}")
    }
    task main() { let playing = bg scene(); playing.join(); print("over") }
"#;

#[test]
fn a_cutscene_goes_on_with_edited_code() {
    let mut game = Game::start(CUTSCENE);
    assert_eq!(game.run(2), "one|two 0");
    let edits = [("two {i}", "deux {i}"), ("steps = 0", "steps = 0.0"), ("say(\"one\")", "wait(9); say(\"un\")")];
    assert_eq!(game.edit(&edits), [""; 0]);
    assert_eq!(game.run(6), "deux 1|three Ada 2.0|curtain|over");
}

#[test]
fn a_task_follows_the_rename_of_its_functions() {
    let mut game = Game::start(CUTSCENE);
    game.run(2);
    let names = [("say", "speak"), ("scene", "act")];
    let notes = [("task speak", "@was(\"say\") task speak"), ("task act", "@was(\"scene\") task act")];
    assert_eq!(game.edit(&[names, notes].concat()), [""; 0]);
    assert_eq!(game.run(6), "two 1|three Ada 2|curtain|over");
}

#[test]
fn an_unmatched_task_is_dropped_with_a_warning_and_its_joiner_goes_on() {
    let cases: [(&[(&str, &str)], &str); 4] = [
        (&[("wait_frames(2)", "wait(2)")], "the wait `wait_frames#1` of `main.say` is gone"),
        (&[("scene", "act")], "the wait `say#2` of `main.scene` is gone"),
        (&[("let name = \"Ada\"", "let name = 5")], "keeps `name`, whose type has changed"),
        (&[("let name", "let rank = 1; let name"), ("{name}", "{name} {rank}")], "now needs `rank`"),
    ];
    for (edits, reason) in cases {
        let mut game = Game::start(CUTSCENE);
        game.run(2);
        let warnings = game.edit(edits);
        assert!(
            matches!(&warnings[..], [only] if only.contains("`main.scene` was dropped") && only.contains(reason)),
            "{warnings:?}"
        );
        assert_eq!(game.run(9), "over");
    }
}

#[test]
fn a_state_whose_on_enter_was_dropped_is_entered_again() {
    let mut game = Game::start(
        r#"
        component Guard {
            state Idle { on enter { goto Watch(post: 7) } }
            state Watch {
                let post = 0
                var rounds = 0
                on enter {
                    rounds += 1
                    print("enter {post} {rounds}")
                    bg { defer { print("stop") }; wait(99) }
                    wait(9)
                    print("late")
                }
                on exit { print("exit") }
            }
        }
        fn main() { spawn { Guard() } }"#,
    );
    assert_eq!(game.run(1), "enter 7 1");
    let warnings = game.edit(&[("wait(9)", "wait_frames(1)")]);
    assert!(warnings[0].contains("`main.Guard.Watch.on enter` was dropped"), "{warnings:?}");
    assert_eq!(game.run(0), "stop|enter 7 1");
    assert_eq!(game.run(1), "late");
}

#[test]
fn one_unmatched_branch_drops_its_whole_task() {
    let mut game = Game::start("message M\ntask main() { race { wait(1)\nwait_for<M>() }\nprint(\"end\") }");
    let warnings = game.edit(&[("M", "N")]);
    assert!(warnings[0].contains("`main.main` was dropped"), "{warnings:?}");
    assert_eq!(game.run(70), "");
}

#[test]
fn a_closure_matches_by_place_signature_and_captures_or_faults_when_called() {
    let source = r#"
        var f: fn(int) -> int = |x| x
        component Probe { on update { print(f(1)) } }
        fn main() { var a = 10; let b = 5; f = |x| x + a; spawn { Probe() } }"#;
    let mut game = Game::start(source);
    game.edit(&[("x + a", "x * a * 2"), ("let b", "bg wait(1); let b")]);
    assert_eq!(game.run(1), "20");
    let unmatched: [&[(&str, &str)]; 4] = [
        &[("x + a", "x + a + b")],
        &[("x + a", "x")],
        &[("f = |x| x + a;", "")],
        &[("fn(int)", "fn(float)"), ("|x| x\n", "|x| 0\n"), ("x + a", "a")],
    ];
    for edits in unmatched {
        let mut game = Game::start(source);
        game.edit(edits);
        game.edit(&[]);
        let fault = game.run(1);
        assert!(fault.contains("did not survive") && fault.contains("main.main#lambda1"), "{fault}");
    }
}

#[test]
fn a_paused_loop_still_notices_that_its_collection_changed() {
    let source =
        "let m = [1: 1, 2: 2, 3: 3]\ntask main() { bg { for (k, _) in m { print(k); wait_frames(1) } }; m.remove(3) }";
    let mut game = Game::start(source);
    game.edit(&[]);
    assert_eq!(game.run(2), "1|the collection changed size while it was being walked through");
}
