//! `extern task`.

use gambol::{Backend, Context, Entity, ErrorKind, Host, Log, Pending, Settings, Task, lend};

use super::{compile, each_way, package};

#[derive(Default)]
struct Stage {
    lines: Vec<(Pending, String)>,
    questions: Vec<Pending<Vec<String>>>,
    cancelled: Vec<String>,
}

fn host() -> Host {
    let mut host = Host::new();
    host.module("stage")
        .task("say(line)", |stage: &mut Stage, pending: Pending, line: String| stage.lines.push((pending, line)))
        .on_cancel(|stage: &mut Stage, pending: Pending| {
            let line = stage.lines.iter().find(|line| line.0 == pending).unwrap().1.clone();
            stage.cancelled.push(line);
        })
        .task("ask()", |stage: &mut Stage, pending: Pending<Vec<String>>| stage.questions.push(pending))
        .task("cached(key)", |context: &mut Context, pending: Pending<String>, key: &str| {
            context.complete(pending, key.to_uppercase())
        })
        .task("missing()", |_: Pending| Err::<(), _>("there is no such clip"));
    host
}

#[test]
fn a_task_waits_until_the_host_completes_it() {
    let source = r#"
        import stage
        task main() { stage.say("hello"); print("said"); let answers = stage.ask(); print(answers) }
    "#;
    each_way(&host(), source, |rig| {
        let mut stage = Stage::default();
        lend(&mut stage, || rig.world.start_main());
        rig.step();
        let hello = rig.world.pending::<()>(stage.lines[0].0.to_bits()).unwrap();
        assert!(rig.said().is_empty() && rig.world.is_pending(hello) && !rig.world.is_stalled());

        lend(&mut stage, || rig.world.complete(hello, ())).unwrap();
        assert_eq!(rig.said(), ["said"]);
        assert_eq!(rig.world.complete(hello, ()).unwrap_err().kind(), ErrorKind::Stale);

        let mistyped = rig.world.pending::<Vec<i64>>(stage.questions[0].to_bits());
        assert_eq!(mistyped.unwrap_err().kind(), ErrorKind::Mismatch);
        rig.world.complete(stage.questions[0], vec!["yes".into(), "no".into()]).unwrap();
        assert_eq!(rig.said(), ["[\"yes\", \"no\"]"]);
        assert!(!rig.world.is_main_waiting());
    });
}

#[test]
fn a_pending_call_belongs_to_one_world() {
    let bundle = compile(&host(), &package("import stage\ntask main() { stage.say(\"hello\") }"));
    let program = host().link(bundle, Backend::Interpreter, &Settings::default()).unwrap();
    let (mut stage, start) = (Stage::default(), || program.start(&Settings::default(), Log::new()).unwrap());
    let mut worlds = [start(), start()];
    lend(&mut stage, || worlds.iter_mut().for_each(|world| world.start_main()));
    let (first, second, [world, _]) = (stage.lines[0].0, stage.lines[1].0, &mut worlds);
    assert!(first.to_bits() == second.to_bits() && first != second && !world.is_pending(second));
    assert!(world.complete(second, ()).unwrap_err().to_string().contains("another world"));
    assert_eq!(world.fail(second, "why").unwrap_err().kind(), ErrorKind::Stale);

    let (snapshot, save) = (world.snapshot(), world.save_with(|_| Ok(Vec::new())).unwrap());
    world.complete(first, ()).unwrap();
    world.restore(&snapshot).unwrap();
    assert!(world.is_pending(first));
    world.load_with(&save, |_, _| Ok(())).unwrap();
    assert!(!world.is_pending(first));
    let loaded = world.pending(first.to_bits()).unwrap();
    world.complete(loaded, ()).unwrap();
}

#[test]
fn a_task_that_the_host_completes_at_once_does_not_pause() {
    let source = r#"import stage
        task main() { for key in ["a", "b"] { let found = stage.cached(key); print(found) } }
    "#;
    each_way(&host(), source, |rig| {
        rig.world.start_main();
        assert_eq!(rig.said(), ["A", "B"]);
    });
}

#[test]
fn the_host_can_fail_a_task_at_its_start_or_later() {
    let source = r#"import stage
        fn main() {
            bg stage.missing()
            bg { stage.say("hello"); print("said") }
        }
    "#;
    each_way(&host(), source, |rig| {
        let mut stage = Stage::default();
        lend(&mut stage, || rig.world.start_main());
        assert_eq!(rig.said(), ["fault: there is no such clip"]);
        rig.world.fail(stage.lines[0].0, "the speaker is unplugged").unwrap();
        let fault = rig.faults().remove(0);
        assert_eq!((fault.message.as_str(), fault.trace[0].line), ("the speaker is unplugged", 4));
        assert!(stage.cancelled.is_empty());
    });
}

#[test]
fn the_host_hears_of_every_way_in_which_a_wait_is_abandoned() {
    let source = r#"
        import stage
        component Actor { on create { stage.say("destroyed") } }
        fn actor() -> Entity { spawn { Actor() } }
        task speech() -> int { defer { print("deferred") }; stage.say("cancelled"); 1 }
        fn main() {
            bg { race { stage.say("lost the race"); wait_frames(1) } }
            bg { race { stage.say("beside a fault"); do { wait_frames(1); fault("why") } } }
        }
    "#;
    each_way(&host(), source, |rig| {
        let mut stage = Stage::default();
        lend(&mut stage, || {
            let world = &mut rig.world;
            let actor = world.function::<fn() -> Entity>("actor").unwrap().call(world, ()).unwrap();
            world.destroy(actor);
            let speech = world.function::<fn() -> Task>("speech").unwrap().call(world, ()).unwrap();
            world.cancel(speech);
            world.start_main();
            rig.step();
        });
        assert_eq!(stage.cancelled, ["destroyed", "cancelled", "lost the race", "beside a fault"]);
        assert_eq!(rig.said(), ["deferred", "fault: why"]);
        assert!(stage.lines.iter().all(|line| rig.world.complete(line.0, ()).is_err()));
    });
}

#[test]
fn branches_wait_for_the_host_side_by_side() {
    let source = r#"import stage
        task main() {
            do { stage.say("first"); print(1) }
            and do { stage.say("second"); print(2) }
            print("both")
        }
    "#;
    each_way(&host(), source, |rig| {
        let mut stage = Stage::default();
        lend(&mut stage, || rig.world.start_main());
        stage.lines.iter().rev().for_each(|line| rig.world.complete(line.0, ()).unwrap());
        assert_eq!(rig.said(), ["2", "1", "both"]);
    });
}
