//! Measures how the world scales: bytes for each entity and task, the cost of what is idle, and operations in a small
//! world against a large one. Run it with `cargo bench --bench world_scale`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use gambol::{Backend, CompileOptions, Fault, Output, Package, Program, Settings, World};

const MILLION: usize = 1_000_000;

/// Counts what is asked of the system, so that the tables' spare capacity counts as well as the heap.
struct Counting;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promises are the system's conditions.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Strict;

impl Output for Strict {
    fn print(&mut self, _: &str) {}

    fn fault(&mut self, fault: Fault) {
        panic!("{fault}");
    }
}

const DECLARATIONS: &str = "
    message Nudge(by: float)
    component Point { var x = 0.0; var y = 0.0; on Nudge(m) { x += m.by } }
    component Ticker { var ticks = 0; on update { ticks += 1 } }
    component Spark { on start { wait(1000) }; state Lit { on update { } } }
    task sleeper(a: int, b: float, c: int) { wait(1e6); print((a, b, c)) }
";

/// A world whose `task main` has the statements `body`, and has not begun.
fn world(body: &str) -> World {
    let source = format!("{DECLARATIONS}\ntask main() {{\n{body}\n}}");
    let compiled = Package::from_sources([("main.gam", source.as_str())]).compile(CompileOptions::default());
    let bundle = compiled.unwrap_or_else(|report| panic!("{report}")).bundle;
    let settings = Settings::default();
    Program::link(bundle, Backend::Auto, &settings).unwrap().start(&settings, Strict).unwrap()
}

/// That world after its first frame.
fn started(body: &str) -> World {
    let mut world = world(body);
    world.start_main();
    steps(&mut world, 1);
    world
}

/// Takes some steps, and gives the seconds that they took.
fn steps(world: &mut World, count: usize) -> f64 {
    let start = Instant::now();
    (0..count).for_each(|_| world.step(1.0 / 60.0));
    start.elapsed().as_secs_f64()
}

/// The least time for `count` steps of each world, with the worlds taking turns so that a busy spell hits both.
fn race(mut worlds: [World; 2], count: usize) -> [f64; 2] {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..9 {
        worlds.iter_mut().zip(&mut best).for_each(|(world, best)| *best = best.min(steps(world, count)));
    }
    best
}

/// The bytes that each of a million runs of `statement` leaves allocated. They are spread over frames, as in a game.
fn bytes_each(statement: &str) -> f64 {
    let mut world = world(&format!("for i in 0..{MILLION} {{ {statement}; if i % 1000 == 0 {{ wait_frames(1) }} }}"));
    let before = ALLOCATED.load(Ordering::Relaxed);
    world.start_main();
    steps(&mut world, MILLION / 1000 + 2);
    (ALLOCATED.load(Ordering::Relaxed) - before) as f64 / MILLION as f64
}

fn main() {
    println!("| Measure | Result |\n|---|--:|");
    println!("| bytes for an entity with a two-field component | {:.0} |", bytes_each("spawn { Point() }"));
    println!("| bytes for a waiting task with three locals | {:.0} |", bytes_each("bg sleeper(i, 0.5, i + 1)"));

    let busy = "for _ in 0..100 { spawn { Ticker() } }";
    for (what, statement) in [("sleeping tasks", "bg sleeper(i, 0.5, i)"), ("hookless components", "spawn { Point() }")]
    {
        let crowded = format!("{busy}\nfor i in 0..100_000 {{ {statement} }}");
        let [without, with] = race([started(busy), started(&crowded)], 20_000);
        println!("| a frame of 100 updates, with 100,000 {what} / without | {:.2} |", with / without);
    }

    // Each operation works on a thousand entities, so that only the size of the world differs, not that of the caches.
    for (what, statement) in [
        ("`spawn` and `destroy`", "some[i].destroy(); some[i] = spawn { Point() }"),
        ("`get`", "some[i].get<Point>()!.y += 1"),
        ("`send`", "some[i].send(Nudge(1))"),
    ] {
        let among = |entities: usize| {
            started(&format!(
                "for _ in 1000..{entities} {{ spawn {{ Point() }} }}
                let some = List.generate(1000, |_| spawn {{ Point() }})
                while true {{ for i in 0..1000 {{ {statement} }}; wait_frames(1) }}"
            ))
        };
        let [small, large] = race([among(1000), among(MILLION)], 2000);
        let nanoseconds = small * 1e9 / 2e6;
        println!("| {what} among a million entities / among a thousand ({nanoseconds:.0} ns) | {:.2} |", large / small);
    }

    let mut churning = started(
        "while true { let batch = List.generate(50, |_| spawn(name: \"spark\") { Point(); Spark() })
        wait_frames(2); for each in batch { each.destroy() } }",
    );
    let [early, late] = [10_000, 90_000].map(|count| {
        steps(&mut churning, count);
        ALLOCATED.load(Ordering::Relaxed) as f64
    });
    println!("| memory after 100,000 frames of spawning and destroying / after 10,000 | {:.2} |", late / early);
}
