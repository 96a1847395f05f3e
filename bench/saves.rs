//! Measures snapshots against a plain copy, saves and the hash, the time of a hot reload, and memory over many of them.
//! Run it with `cargo bench --bench saves`.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use gambol::{Backend, CompileOptions, Fault, Output, Package, Program, Settings, World};

const ENTITIES: usize = 10_000;

struct Strict;

impl Output for Strict {
    fn print(&mut self, _: &str) {}

    fn fault(&mut self, fault: Fault) {
        panic!("{fault}");
    }
}

/// A kind of creature in 50 lines, with `N` in place of its number.
const CREATURE: &str = r#"
/// What one has seen.
struct MemoryN {
    var place = vec2(0, 0)
    var age = 0.0
}

fn scoreN(memories: List<MemoryN>, from: vec2) -> float {
    var total = 0.0
    for memory in memories {
        let distance = memory.place.distance(from)
        if distance < 50 { total += 1 / (1 + memory.age + distance) }
    }
    total
}

component CreatureN {
    @export var speed = SPEED
    var position = vec2(0, 0)
    var memories: List<MemoryN> = []
    shared var hp = 30

    fn remember() {
        memories.push(MemoryN(place: position, age: time()))
        if memories.len() > 8 { memories.remove_at(0) }
    }

    on Damage(m) {
        hp -= m.amount
        if hp <= 0 { entity.destroy() } else { goto Flee }
    }

    state Roam {
        on enter {
            while true {
                wait(random_float(1, 3))
                remember()
                if scoreN(memories, position) > 2 { goto Flee }
            }
        }
        on update(dt) { position.x += speed * dt }
    }

    state Flee {
        on enter {
            wait(2)
            goto Roam
        }
    }
}
"#;

/// A program of `kinds` creatures, whose `main` spawns `entities` of them. Each has a waiting task.
fn source(kinds: usize, entities: usize, speed: usize) -> String {
    let mut text = "message Damage(amount: int)\n".to_owned();
    (0..kinds)
        .for_each(|kind| text += &CREATURE.replace('N', &kind.to_string()).replace("SPEED", &format!("{speed}.5")));
    writeln!(text, "fn main() {{\n    for _ in 0..{} {{", entities / kinds).unwrap();
    (0..kinds).for_each(|kind| writeln!(text, "        spawn {{ Creature{kind}() }}").unwrap());
    text + "    }\n}\n"
}

fn link(source: &str, backend: Backend) -> Program {
    link_with(source, backend, CompileOptions::default())
}

fn link_with(source: &str, backend: Backend, options: CompileOptions) -> Program {
    let compiled = Package::from_sources([("main.gam", source)]).compile(options);
    Program::link(compiled.unwrap_or_else(|report| panic!("{report}")).bundle, backend, &Settings::default()).unwrap()
}

fn started(source: &str, backend: Backend) -> World {
    let mut world = link(source, backend).start(&Settings::default(), Strict).unwrap();
    world.start_main();
    world.step(1.0 / 60.0);
    world
}

/// The milliseconds that `work` takes, and what it gives.
fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn median(runs: usize, mut work: impl FnMut()) -> f64 {
    let mut times: Vec<f64> = (0..runs).map(|_| timed(&mut work).0).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn copies() {
    let mut world = started(&source(1, ENTITIES, 1), Backend::Auto);
    let snapshot = world.snapshot();
    let (original, mut copy) = (vec![1u8; snapshot.size()], vec![2u8; snapshot.size()]);
    let plain = median(501, || black_box(&mut copy).copy_from_slice(black_box(&original)));
    println!(
        "{ENTITIES} entities with a waiting task each; a plain copy of their {} KiB takes {plain:.3} ms",
        copy.len() >> 10
    );
    let save = world.save().unwrap();
    let show = |name: &str, time: f64| println!("  {name:<10}{time:>8.3} ms{:>8.2} copies", time / plain);
    show("snapshot", median(501, || drop(black_box(world.snapshot()))));
    show("restore", median(501, || world.restore(&snapshot).unwrap()));
    show("hash", median(21, || _ = black_box(world.hash())));
    show("save", median(21, || drop(black_box(world.save()))));
    show("load", median(21, || drop(world.load(&save).unwrap())));
    println!("  the save is {} KiB", save.len() >> 10);
}

fn reloads(backend: Backend, optimise: bool) {
    let mut options = CompileOptions::default();
    options.optimise = optimise;
    let mut world = started(&source(200, ENTITIES, 1), backend);
    let mut runs: Vec<[f64; 3]> = Vec::new();
    for speed in 2..9 {
        let edited = source(200, ENTITIES, speed);
        let (compiling, program) = timed(|| link_with(&edited, backend, options));
        let (migrating, migrated) = timed(|| world.reload(&program).unwrap());
        assert!(migrated.warnings.is_empty());
        runs.push([compiling, migrating, timed(|| world.step(1.0 / 60.0)).0]);
    }
    runs.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
    let ([compiling, migrating, stepping], lines) = (runs[runs.len() / 2], source(200, ENTITIES, 1).lines().count());
    println!(
        "{backend:?}{}: {lines} lines with {ENTITIES} entities reload in {:.0} ms ({compiling:.0} to compile, {migrating:.0} to \
         migrate); the next step takes {stepping:.0} ms",
        if optimise { "" } else { ", not optimised" },
        compiling + migrating
    );
}

/// The memory of the whole process in KiB, which includes machine code, where the system tells it.
fn memory(field: &str) -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix(field)).map_or("unknown", str::trim).to_owned()
}

fn many_reloads() {
    let mut world = started(&source(5, 1000, 0), Backend::Auto);
    println!("reloading five kinds with 1000 entities, and stepping after each reload");
    for count in 1..=1000 {
        world.reload(&link(&source(5, 1000, count), Backend::Auto)).unwrap();
        world.step(1e-6);
        if [10, 100, 1000].contains(&count) {
            println!("  after {count:>4}: {} resident, {} of address space", memory("VmRSS:"), memory("VmSize:"));
        }
    }
}

fn main() {
    many_reloads();
    copies();
    reloads(Backend::Interpreter, true);
    reloads(Backend::Auto, true);
    reloads(Backend::Auto, false);
}
