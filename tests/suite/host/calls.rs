//! Calling script functions, starting tasks, and keeping callbacks.

use gambol::{Backend, Callback, ErrorKind, Host, Log, Package, Settings, Task, lend};

use super::{compile, each_way, package};

#[test]
fn an_infinite_step_passes_no_time() {
    each_way(&Host::new(), "task main() { wait(0.25); print(1); wait(0.25); print(2) }", |rig| {
        rig.world.start_main();
        rig.world.step(f64::INFINITY);
        assert_eq!(rig.said(), [""; 0]);
        (0..2).for_each(|_| rig.step());
        assert_eq!(rig.said(), ["1", "2"]);
    });
}

#[test]
fn a_signature_is_checked_when_the_handle_is_fetched() {
    let source = "fn scale(x: float, by: int) -> float { x * by }\nprivate fn hidden() {}\nfn main() { hidden() }";
    each_way(&Host::new(), source, |rig| {
        let scale = rig.world.function::<fn(f32, u8) -> f64>("scale").unwrap();
        assert_eq!(scale.call(&mut rig.world, (1.5, 3)), Ok(4.5));
        let error = rig.world.function::<fn(i64) -> f64>("main.scale").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Mismatch);
        assert_eq!(
            error.to_string(),
            "`main.scale` is `fn(float, int) -> float`, but the host asks for `fn(int) -> float`"
        );
        let error = rig.world.function::<fn()>("scael").unwrap_err();
        assert_eq!(error.to_string(), "there is no function `scael`; did you mean `scale`?");
        assert_eq!(rig.world.function::<fn()>("hidden").unwrap_err().kind(), ErrorKind::Unknown);
    });
}

#[test]
fn a_handle_follows_its_name_into_another_program() {
    let (host, settings) = (Host::new(), Settings::default());
    let start = |package: &Package| {
        host.link(compile(&host, package), Backend::Auto, &settings).unwrap().start(&settings, Log::new()).unwrap()
    };
    let answer = start(&package("fn answer() -> int { 1 }")).function::<fn() -> i64>("answer").unwrap();
    let mut changed = start(&package("fn other() {}\nfn answer() -> int { 2 }"));
    assert_eq!(answer.call(&mut changed, ()), Ok(2));
    let mut retyped = start(&package("fn answer() -> string { \"3\" }"));
    assert_eq!(answer.call(&mut retyped, ()).unwrap_err().kind(), ErrorKind::Mismatch);

    let twice = start(&Package::from_sources([("a.gam", "fn answer() {}"), ("b.gam", "fn answer() {}")]));
    let error = twice.function::<fn()>("answer").unwrap_err();
    assert_eq!(error.to_string(), "`answer` could be `a.answer` or `b.answer`; write the one that is meant");
}

#[test]
fn a_task_starts_through_a_handle() {
    let source =
        r#"task count(name: string, to: int) -> int { for n in 0..to { print("{name}{n}"); wait_frames(1) }; to }"#;
    each_way(&Host::new(), source, |rig| {
        let count = rig.world.function::<fn(String, i64) -> Task>("count").unwrap();
        let [short, long] =
            [("a", 1), ("b", 9)].map(|(name, to)| count.call(&mut rig.world, (name.into(), to)).unwrap());
        rig.step();
        assert_eq!(rig.said(), ["a0", "b0", "b1"]);
        assert!(rig.world.is_done(short) && !rig.world.is_done(long));
        rig.world.cancel(long);
        assert!(rig.world.function::<fn(String, i64) -> i64>("count").is_err());
    });
}

type Click = Callback<fn(String) -> i64>;

#[derive(Default)]
struct Buttons {
    clicks: Vec<Click>,
    cutscenes: Vec<Callback<fn() -> Task>>,
}

fn buttons() -> Host {
    let mut host = Host::new();
    host.module("ui")
        .function("on_click(action)", |buttons: &mut Buttons, action: Click| buttons.clicks.push(action))
        .function("on_enter(scene)", |buttons: &mut Buttons, scene: Callback<fn() -> Task>| {
            buttons.cutscenes.push(scene)
        })
        .function("last_action()", |buttons: &Buttons| buttons.clicks.last().cloned());
    host
}

const BUTTONS: &str = r#"
    import ui
    fn main() {
        let seen = List<string>()
        ui.on_click(|who| { seen.push(who); print(seen); seen.len() })
        ui.on_enter(task || { wait_frames(1); print("later") })
        print(ui.last_action()!("script"))
    }
    fn hoard() { let ballast = (0..100_000).to_list(); ui.on_click(|_| ballast.len()) }
"#;

#[test]
fn a_callback_lives_for_as_long_as_the_host_keeps_it() {
    each_way(&buttons(), BUTTONS, |rig| {
        let mut buttons = Buttons::default();
        lend(&mut buttons, || rig.world.start_main());
        rig.world.collect_garbage();
        assert_eq!(buttons.clicks[0].clone().call(&mut rig.world, ("host".into(),)), Ok(2));
        buttons.cutscenes[0].call(&mut rig.world, ()).unwrap();
        rig.step();
        assert_eq!(rig.said(), ["[\"script\"]", "1", "[\"script\", \"host\"]", "later"]);

        lend(&mut buttons, || rig.run("hoard")).unwrap();
        rig.world.collect_garbage();
        let while_kept = rig.world.memory_in_use();
        buttons.clicks.pop();
        rig.world.collect_garbage();
        assert!(rig.world.memory_in_use() + 800_000 <= while_kept);
    });
}

#[test]
fn a_callback_is_stale_in_another_world() {
    let (host, settings, mut buttons) = (buttons(), Settings::default(), Buttons::default());
    let program = host.link(compile(&host, &package(BUTTONS)), Backend::Auto, &settings).unwrap();
    let mut worlds = [(); 2].map(|()| program.start(&settings, Log::new()).unwrap());
    lend(&mut buttons, || worlds.iter_mut().for_each(gambol::World::start_main));
    assert_eq!(buttons.clicks[0].call(&mut worlds[1], (String::new(),)).unwrap_err().kind(), ErrorKind::Stale);
    let moved = std::thread::spawn(move || buttons.clicks[1].call(&mut worlds[1], (String::new(),)));
    assert_eq!(moved.join().unwrap(), Ok(2));
}
