//! `extern fn` and `extern var`, lent state, errors and panics.

use gambol::{Backend, Context, Fault, FaultKind, Host, Output, Settings, lend};

use super::{compile, each_way, package};

#[derive(Default)]
struct Game {
    score: i64,
    gravity: f32,
    level: u8,
    alarms: Vec<bool>,
}

struct Speaker(Vec<String>);

#[test]
fn a_function_takes_named_and_default_arguments() {
    let mut host = Host::new();
    host.module("engine")
        .function("join(left, right = \"a, b\", times = 2)", |left: &str, right: String, times: usize| {
            format!("{left}{}", right.repeat(times))
        })
        .function("add", |a: i32, b: f32| a as f32 + b)
        .function("version()", || "1.0");
    let source = r#"
        import engine { join, add, version }
        fn main() { print(join("x")); print(join(times: 1, left: "y", right: "é")); print(add(1, b: 0.5)); print(version()) }
    "#;
    each_way(&host, source, |rig| {
        rig.world.start_main();
        assert_eq!(rig.said(), ["xa, ba, b", "yé", "1.5", "1.0"]);
    });
}

#[test]
fn functions_borrow_the_states_that_are_lent() {
    let mut host = Host::new();
    host.module("engine")
        .function("score(points)", |game: &mut Game, points: i64| game.score += points)
        .function("announce()", |game: &Game, speaker: &mut Speaker| speaker.0.push(format!("{} points", game.score)));
    let source = "
        import engine
        component Coin { on update { engine.score(5); engine.announce(); entity.destroy() } }
        fn main() { spawn { Coin() }; spawn { Coin() } }
        fn unlent() { engine.score(1) }
    ";
    each_way(&host, source, |rig| {
        let (mut game, mut speaker) = (Game::default(), Speaker(Vec::new()));
        rig.world.start_main();
        lend(&mut game, || lend(&mut speaker, || rig.step()));
        assert_eq!((game.score, speaker.0), (10, vec!["5 points".to_owned(), "10 points".to_owned()]));
        let message = rig.fault_of("unlent");
        assert!(
            message.starts_with("`engine.score` cannot run: the host has not lent its `suite::host::functions::Game`")
        );
    });
}

#[test]
fn a_global_can_use_state_that_is_lent_while_the_world_starts() {
    let mut host = Host::new();
    host.module("engine").getter("level", |game: &Game| game.level);
    let bundle = compile(&host, &package("import engine\nlet first = engine.level\nfn first_level() -> int { first }"));
    let program = host.link(bundle, Backend::Auto, &Settings::default()).unwrap();
    let mut game = Game { level: 3, ..Game::default() };
    let mut world = lend(&mut game, || program.start(&Settings::default(), gambol::Stdio)).unwrap();
    assert_eq!(world.function::<fn() -> i64>("first_level").unwrap().call(&mut world, ()), Ok(3));
}

#[test]
fn variables_are_read_written_or_both() {
    let mut host = Host::new();
    host.module("engine")
        .variable("gravity", |game: &mut Game| &mut game.gravity)
        .getter("level", |game: &Game| game.level)
        .setter("alarm", |game: &mut Game, on: bool| game.alarms.push(on));
    let source =
        "import engine\nfn main() { engine.gravity *= engine.level; engine.alarm = true; engine.alarm = true }";
    each_way(&host, source, |rig| {
        let mut game = Game { gravity: 1.5, level: 4, ..Game::default() };
        lend(&mut game, || rig.world.start_main());
        assert_eq!((game.gravity, game.alarms), (6.0, vec![true, true]));
    });
    for misuse in ["engine.level = 1", "print(engine.alarm)"] {
        assert!(host.compile(&package(&format!("import engine\nfn main() {{ {misuse} }}"))).is_err(), "{misuse}");
    }
}

#[test]
fn an_error_or_a_panic_is_a_fault_at_the_call_and_the_world_goes_on() {
    let mut host = Host::new();
    host.module("engine")
        .function("parse(text)", |text: &str| text.parse::<i64>())
        .function("explode()", |game: &mut Game| -> i64 { panic!("the score is {}", game.score) })
        .function("byte(value)", |value: u8| value)
        .function("huge()", || u64::MAX);
    let source = r#"import engine
        fn good() { print(engine.parse("12")) }
        fn bad() { print(engine.parse("twelve")) }
        fn explode() { print(engine.explode()) }
        fn narrow() { print(engine.byte(256)) }
        fn wide() { print(engine.huge()) }
    "#;
    each_way(&host, source, |rig| {
        let error = rig.run("bad").unwrap_err();
        assert_eq!(error.to_string(), "fault: invalid digit found in string\n  at bad (main.gam:3:26)");
        lend(&mut Game::default(), || {
            // The second call shows that the panic gave the state back.
            for _ in 0..2 {
                assert_eq!(rig.fault_of("explode"), "the host panicked in `engine.explode`: the score is 0");
            }
        });
        assert_eq!(rig.fault_of("narrow"), "argument 1 of `engine.byte`: 256 does not fit the host's `u8`");
        assert_eq!(rig.fault_of("wide"), "the result of `engine.huge`: 18446744073709551615 does not fit an `int`");
        rig.run("good").unwrap();
        assert_eq!(rig.said(), ["12"]);
    });
}

#[test]
fn a_panic_whose_payload_panics_is_a_fault_too() {
    struct Grenade;
    impl Drop for Grenade {
        fn drop(&mut self) {
            std::panic::panic_any(Self);
        }
    }
    let mut host = Host::new();
    host.module("engine").function("throw()", || -> i64 { std::panic::panic_any(Grenade) });
    each_way(&host, "import engine\nfn throw() { print(engine.throw()) }", |rig| {
        assert_eq!(rig.fault_of("throw"), "the host panicked in `engine.throw`: there is no message");
    });
}

#[test]
fn functions_that_only_read_a_state_may_nest() {
    let mut host = Host::new();
    host.module("engine")
        .function("visit(body)", |_: &u8, world: &mut gambol::Context, body: gambol::Callback<fn()>| {
            body.call(world, ())
        })
        .function("read()", |first: &u8, second: &u8| first + second)
        .function("write()", |number: &mut u8| *number += 1);
    let source = "import engine
        fn read() { engine.visit(|| print(engine.read())); engine.write() }
        fn write() { engine.visit(|| engine.write()) }";
    each_way(&host, source, |rig| {
        let mut number = 2u8;
        lend(&mut number, || {
            assert!(rig.fault_of("write").contains("another host function is reading the `u8`"));
            rig.run("read").unwrap();
        });
        assert_eq!((rig.said(), number), (vec!["4".to_owned()], 3));
    });
}

#[test]
fn a_world_inside_a_host_function_sees_the_loans_around_it() {
    let mut inner = Host::new();
    inner.module("engine").function("add()", |total: &mut u32, step: &u8| *total += u32::from(*step));
    let bundle = super::compile(&inner, &super::package("import engine\nfn main() { engine.add() }"));
    let program = inner.link(bundle, gambol::Backend::Auto, &gambol::Settings::default()).unwrap();
    let mut outer = Host::new();
    outer.module("engine").function("simulate(step)", move |mut step: u8| {
        let world = program.start(&gambol::Settings::default(), gambol::Stdio);
        world.map(|mut world| lend(&mut step, || world.start_main()))
    });
    each_way(&outer, "import engine\nfn main() { engine.simulate(2); engine.simulate(30) }", |rig| {
        let mut total = 0u32;
        lend(&mut total, || rig.world.start_main());
        assert_eq!(total, 32);
    });
}

#[test]
fn an_output_that_panics_does_not_unwind_through_scripts() {
    struct Broken;
    impl Output for Broken {
        fn print(&mut self, _: &str) {
            panic!("no console")
        }
        fn fault(&mut self, _: Fault) {
            panic!("no console")
        }
    }
    let (host, settings) = (Host::new(), Settings::default());
    let bundle = compile(&host, &package("fn main() { print(1) }"));
    for backend in [Backend::Interpreter, Backend::Jit] {
        let mut world = host.link(bundle.clone(), backend, &settings).unwrap().start(&settings, Broken).unwrap();
        world.start_main();
        let error = world.function::<fn()>("main").unwrap().call(&mut world, ()).unwrap_err();
        assert_eq!(error.fault().unwrap().message, "the host panicked in `print`: no console");
    }
}

fn calling_back() -> Host {
    fn call(context: &mut Context, name: &str, argument: i64) -> Result<i64, gambol::Error> {
        context.function::<fn(i64) -> i64>(name)?.call(context, (argument,))
    }
    let mut host = Host::new();
    host.module("engine")
        .function("call(name, argument)", call)
        .function("call_lending(name)", |context: &mut Context, game: &mut Game, name: &str| {
            lend(game, || call(context, name, 1))
        })
        .function("call_holding(name)", |context: &mut Context, _: &mut Game, name: &str| call(context, name, 1))
        .function("succeeds(name)", |context: &mut Context, name: &str| call(context, name, 0).is_ok())
        .getter("score", |game: &Game| game.score);
    host
}

#[test]
fn a_host_function_calls_back_into_scripts() {
    let source = r#"
        import engine
        var calls = 0
        fn factorial(n: int) -> int { calls += 1; if n == 0 { 1 } else { n * engine.call("fact{"orial"}", n - 1) } }
        fn score(extra: int) -> int { engine.score + extra }
        fn divide(n: int) -> int { 1 / n }
        fn main() {
            let kept = ["a{calls}"]
            print("{factorial(10)} {calls} {kept}")
            print(engine.call_lending("score"))
            print(engine.succeeds("divide"))
        }
        fn holding() { print(engine.call_holding("score")) }
    "#;
    each_way(&calling_back(), source, |rig| {
        lend(&mut Game { score: 41, ..Game::default() }, || {
            rig.world.start_main();
            assert_eq!(rig.said(), ["3628800 11 [\"a0\"]", "42", "false"]);
            assert!(rig.fault_of("holding").contains("another host function is using"));
        });
    });
}

#[test]
fn endless_recursion_through_the_host_is_a_fault_that_the_host_cannot_swallow() {
    let source = r#"
        import engine
        fn again(n: int) -> int { print(engine.succeeds("again")); n }
    "#;
    let collectors = [gambol::internal::Collector::Paced];
    super::each_way_with(&calling_back(), &package(source), Settings::default(), &collectors, |rig| {
        let error = rig.world.function::<fn(i64) -> i64>("again").unwrap().call(&mut rig.world, (0,)).unwrap_err();
        assert_eq!(error.fault().unwrap().kind, FaultKind::Depth);
    });
}

#[test]
#[should_panic = "`roll(sides, times)` names 2 parameters, but its closure takes 1 from the script"]
fn a_signature_must_name_each_parameter() {
    Host::new().module("engine").function("roll(sides, times)", |_: &mut Game, sides: i64| sides);
}

#[test]
#[should_panic = "`engine.roll` is registered twice"]
fn a_name_is_registered_once() {
    Host::new().module("engine").function("roll", || 4).getter("roll", || 4);
}
