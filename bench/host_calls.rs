//! Measures calls between scripts and their host, against a call of a boxed Rust closure in the same run. Run it with
//! `cargo bench --bench host_calls`.

use std::hint::black_box;
use std::time::Instant;

use gambol::{Backend, Entity, Host, Package, Settings, Spawn, Stdio, Value, World, lend};

const CALLS: i64 = 5_000_000;
const RUNS: usize = 7;

const SOURCE: &str = "
    import engine
    message Nudge(by: int)
    component Counter { var count = 0; on Nudge(nudge) { count += nudge.by } }
    fn plain(calls: int, _: Entity) { var sum = 0; for n in 0..calls { sum = engine.add(sum, n) } }
    fn with_state(calls: int, _: Entity) { for n in 0..calls { engine.score(n) } }
    fn with_struct(calls: int, _: Entity) { var ray = engine.Ray(vec3(0, 0, 0), 1); for _ in 0..calls { ray = engine.bounce(ray) } }
    fn field(calls: int, entity: Entity) { let body = entity.get<engine.Body>()!; for _ in 0..calls { body.position = vec3(1, 2, 3) } }
    fn add(a: int, b: int) -> int { a + b }
";

#[derive(Default)]
struct Game {
    score: i64,
    body: [f32; 3],
}

#[derive(Value)]
struct Ray {
    from: [f32; 3],
    length: f32,
}

#[derive(Value)]
struct Nudge {
    by: i64,
}

fn host() -> Host {
    let mut host = Host::new();
    host.module("engine")
        .function("add", |a: i64, b: i64| a.wrapping_add(b))
        .function("score", |game: &mut Game, points: i64| game.score = game.score.wrapping_add(points))
        .function("bounce", |ray: Ray| Ray { length: -ray.length, ..ray })
        .component_with("Body", |game: &mut Game, _| Some(&mut game.body))
        .field("position", |position| position);
    host
}

/// The least time, in nanoseconds, for one of the `CALLS` calls that `work` makes.
fn time(mut work: impl FnMut()) -> f64 {
    let run = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
    };
    (0..RUNS).map(run).fold(f64::INFINITY, f64::min)
}

fn measure(world: &mut World) -> Vec<(&'static str, f64)> {
    let entity = world.spawn(Spawn::new().with("Body").with("Counter")).unwrap();
    let from_script = [
        ("script to host, two ints", "plain"),
        ("script to host, lent state", "with_state"),
        ("script to host, a struct each way", "with_struct"),
        ("script to host, a component's field", "field"),
    ];
    let mut times = Vec::from(from_script.map(|(title, name)| {
        let function = world.function::<fn(i64, Entity)>(name).unwrap();
        (title, time(|| function.call(world, (CALLS, entity)).unwrap()))
    }));
    let add = world.function::<fn(i64, i64) -> i64>("add").unwrap();
    times.push((
        "host to script, two ints",
        time(|| (0..CALLS).for_each(|n| _ = black_box(add.call(world, (n, 1)).unwrap()))),
    ));
    times.push((
        "host to script, a message",
        time(|| (0..CALLS).for_each(|by| world.send(entity, Nudge { by }).unwrap())),
    ));
    times
}

fn main() {
    let closure: Box<dyn Fn(i64, i64) -> i64> = black_box(Box::new(i64::wrapping_add));
    let rust = time(|| _ = black_box((0..CALLS).fold(0, &closure)));

    let (host, settings) = (host(), Settings::default());
    let bundle =
        host.compile(&Package::from_sources([("main.gam", SOURCE)])).unwrap_or_else(|report| panic!("{report}")).bundle;
    let [jit, interpreter] = [Backend::Jit, Backend::Interpreter].map(|backend| {
        let mut world = host.link(bundle.clone(), backend, &settings).unwrap().start(&settings, Stdio).unwrap();
        lend(&mut Game::default(), || measure(&mut world))
    });
    println!("a boxed Rust closure: {rust:.1} ns\n{:38}{:>16}{:>16}", "", "JIT", "interpreter");
    for ((title, jit), (_, interpreter)) in jit.into_iter().zip(interpreter) {
        let [jit, interpreter] = [jit, interpreter].map(|time| format!("{time:.1} ns, {:.1}x", time / rust));
        println!("{title:38}{jit:>16}{interpreter:>16}");
    }
}
