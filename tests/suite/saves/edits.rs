//! Which wait or closure a world finds again, when others like it come, go, change or move.

use gambol::{Backend, CompileOptions, Package, Program};

use super::{Game, settings};
use crate::recorder::Recorder;

/// Plays the cues `before` up to the line "two", reloads into `after`, and gives any warning and the rest of the play.
/// A `/` stands for a line end.
fn cues(before: &str, after: &str) -> String {
    let link = |cues: &str| {
        let main = "task say(line: string) { print(line); wait_frames(1) }\ntask main() { intro() }";
        let package = Package::from_sources([("main.gam", main), ("intro.cues", &cues.replace('/', "\n"))]);
        let compiled = package.compile(CompileOptions::default()).unwrap_or_else(|report| panic!("{report}"));
        Program::link(compiled.bundle, Backend::Interpreter, &settings()).unwrap()
    };
    let recorder = Recorder::default();
    let mut world = link(before).start(&settings(), recorder.clone()).unwrap();
    world.start_main();
    let mut game = Game { world, recorder, source: String::new() };
    assert!((0..9).any(|_| game.run(1).contains("two")));
    game.world.reload(&link(after)).unwrap().warnings.concat() + &game.run(20)
}

#[test]
fn a_cutscene_goes_on_after_the_line_that_it_is_at() {
    for (after, rest) in [
        ("say zero/say one/say two/say three", "three"),
        ("say two/say three", "three"),
        ("say one/say new/say two/say newer/say three", "newer|three"),
        ("say one/say deux/say three", "three"),
        ("say zero/say one/say deux/say three/say four", "three|four"),
        ("say two/say three/say four", "three|four"),
        ("say one/say three", "three"),
        ("say one/say three/say four", "three|four"),
        ("say two/say one/say three", "one|three"),
        ("say one/say three/say two", ""),
        ("say un/say deux/say trois", "trois"),
        ("# It's a remark./say one//  say   two # and another/say three", "three"),
    ] {
        assert_eq!(cues("say one/say two/say three", after), rest, "{after}");
    }
}

#[test]
fn a_reworded_line_is_told_from_a_new_one_beside_it() {
    let before = "say one/say 'the two of us went home'/say three";
    assert_eq!(cues(before, "say one/say 'It rained.'/say 'the two of us ran home'/say three"), "three");
    assert_eq!(cues(before, "say one/say 'the two of us ran home'/say 'It rained.'/say three"), "It rained.|three");
}

#[test]
fn a_group_and_its_branches_are_found_together() {
    let before = "say one/say two/and wait_frames 3/say three";
    assert_eq!(cues(before, &format!("say a/and wait_frames 9/{before}/say b/and say c")), "three|b|c");
}

#[test]
fn a_deleted_wait_that_nothing_can_stand_for_drops_its_task() {
    let rest = cues("say one/print between/say two/say three", "say one/print between/say three");
    assert_eq!(rest, "the task `main.main` was dropped: the wait `say#2` of `intro.intro` is gone");
}

#[test]
fn equal_waits_are_told_apart_by_the_lines_around_them() {
    let source =
        "task main() { print(1); wait_frames(1); print(2); wait_frames(1); print(3); wait_frames(1); print(4) }";
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("print(1)", "print(0); wait_frames(1); print(1)")], "3|4"),
        (&[("print(1); wait_frames(1);", "")], "3|4"),
        (&[("print(3)", "print(2.5); wait_frames(1); print(3)")], "2.5|3|4"),
        (&[("print(3); wait_frames(1);", "")], "4"),
        (&[("print(1)", "print(0); wait_frames(1); print(1)"), ("; ", " // Laid out anew.\n")], "3|4"),
    ];
    for (edits, rest) in cases {
        let mut game = Game::start(source);
        assert_eq!(game.run(1), "1|2");
        assert_eq!((game.edit(edits), game.run(9)), (vec![], rest.to_owned()), "{edits:?}");
    }
}

#[test]
fn a_wait_that_is_tuned_to_what_another_said_keeps_its_place() {
    let mut game = Game::start("task main() { print(1); wait_frames(1); print(2); wait_frames(2); print(3) }");
    assert_eq!(game.run(1), "1|2");
    game.edit(&[("frames(2)", "frames(3)"), ("frames(1)", "frames(2)")]);
    assert_eq!(game.run(9), "3");
}

#[test]
fn a_task_stays_in_its_own_bg_block() {
    let first = "bg { wait_frames(2); print(\"a\") }\n";
    let source = format!("fn main() {{\n{first}bg {{ wait_frames(2); print(\"b\") }}\n}}");
    let mut game = Game::start(&source);
    assert_eq!(game.edit(&[("{\nbg", "{\nbg { wait_frames(2); print(\"new\") }\nbg")]), [""; 0]);
    assert_eq!(game.run(2), "a|b");

    let mut game = Game::start(&source);
    assert!(game.edit(&[(first, "")])[0].contains("`main.main#bg1` was dropped"));
    assert_eq!(game.run(2), "b");
}

#[test]
fn a_stored_closure_keeps_saying_what_it_said() {
    let source = "
        let rules: List<fn(int) -> int> = []
        component Probe { on update { for rule in rules { print(rule(10)) } } }
        fn half(x: int) -> int { x / 2 }
        fn third(x: int) -> int { x / 3 }
        fn main() {
            rules.push(|x| x + 1)
            rules.push(|x| x * 2)
            rules.push(half)
            spawn { Probe() }
        }";
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("rules.push(|x| x + 1)", "rules.push(|x| -x)\nrules.push(third)\nrules.push(|x| x + 1)")], "11|20|5"),
        (&[("rules.push(|x| x + 1)", "rules.push(|x| -x)\nrules.push(|x| x + 1)"), ("x * 2", "x * 3")], "11|30|5"),
        (&[("x + 1", "$"), ("x * 2", "x + 1"), ("$", "x * 2")], "11|20|5"),
        (&[("x + 1", "x + [1, 2].map(|y| y * 2).sum()")], "16|20|5"),
        (
            &[("rules.push(|x| x * 2)", "")],
            "11|this closure did not survive a change of the code: `main.main#lambda2` is gone",
        ),
    ];
    for (edits, results) in cases {
        let mut game = Game::start(source);
        game.edit(edits);
        assert_eq!(game.run(1), results, "{edits:?}");
    }
}

#[test]
fn a_save_finds_its_wait_in_a_later_version_of_the_game() {
    let source = "task say(line: int) { print(line); wait_frames(1) }\ntask main() { say(1); say(2); say(3) }";
    let mut game = Game::start(source);
    assert_eq!(game.run(1), "1|2");
    let mut patched = Game::start(&game.edited(&[("say(1)", "say(-1); say(0); say(1)")]));
    patched.world.load(&game.world.save().unwrap()).unwrap();
    assert_eq!(patched.run(9), "-1|3");
}

#[test]
fn an_edit_may_begin_to_use_the_fields_around_a_wait() {
    let source = "
        component Guard {
            var own = 1
            on create { wait_frames(3); print(\"a\") }
            state Watch {
                var rounds = 2
                on enter {
                    bg { wait_frames(3); print(\"b\") }
                    do { wait_frames(3); print(\"c\") }
                    and wait_frames(4)
                    print(\"d\")
                }
            }
        }
        fn main() { spawn { Guard() } }";
    let mut game = Game::start(source);
    game.run(1);
    let edits = [("\"a\"", "own"), ("\"b\"", "own + rounds"), ("\"c\"", "rounds"), ("\"d\"", "own - rounds")];
    assert_eq!((game.edit(&edits), game.run(9)), (vec![], "1|3|2|-1".to_owned()));
}

#[test]
fn a_variable_lasts_when_a_closure_begins_or_ceases_to_share_it() {
    let source =
        "task main() { var at = (1, [\"a\"]); wait_frames(1); at.0 += 1; print(at); wait_frames(1); print(at) }";
    let (plain, shared) = ("at.0 += 1", "let bump = || { at.0 += 5 }; bump()");
    let mut game = Game::start(source);
    assert_eq!((game.edit(&[(plain, shared)]), game.run(1)), (vec![], "(6, [\"a\"])".to_owned()));
    assert_eq!((game.edit(&[(shared, plain), ("(1, ", "(1.5, ")]), game.run(1)), (vec![], "(6.0, [\"a\"])".to_owned()));

    let mut game = Game::start(source);
    assert!(game.edit(&[(plain, shared), ("[\"a\"]", "true")])[0].contains("keeps `at`, whose type has changed"));
}
