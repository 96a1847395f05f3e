//! Measures the longest frame of a game that keeps the collector busy, beside LuaJIT if that is installed. Run it with
//! `cargo bench --bench worst_frame`.

use std::process::Command;
use std::time::Instant;

use gambol::{Backend, CompileOptions, Fault, Output, Package, Program, Settings};

const FRAMES: usize = 2000;

/// Each collector does the same work in the same frame of every run, and other processes do not. So the least time of
/// each frame over some runs is that of the program itself.
const RUNS: usize = 5;

struct Strict;

impl Output for Strict {
    fn print(&mut self, _: &str) {}

    fn fault(&mut self, fault: Fault) {
        panic!("{fault}");
    }
}

/// The seconds of each frame, and the largest heap over the live data.
fn gambol(backend: Backend) -> (Vec<f64>, f64) {
    let package = Package::from_sources([("main.gam", include_str!("frames/churn.gam"))]);
    let (bundle, settings) = (package.compile(CompileOptions::default()).unwrap().bundle, Settings::default());
    let mut world = Program::link(bundle, backend, &settings).unwrap().start(&settings, Strict).unwrap();
    world.start_main();
    // The first frame compiles the hook.
    world.step(1.0 / 60.0);
    world.collect_garbage();
    let (live, mut peak) = (world.memory_in_use(), 0);
    let frame = |_| {
        let start = Instant::now();
        world.step(1.0 / 60.0);
        peak = peak.max(world.memory_in_use());
        start.elapsed().as_secs_f64()
    };
    let times = (0..FRAMES).map(frame).collect();
    (times, peak as f64 / live as f64)
}

fn luajit() -> Option<Vec<f64>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/frames/churn.lua");
    let output = Command::new("luajit").args([script, &FRAMES.to_string()]).output().ok()?;
    String::from_utf8(output.stdout).ok()?.lines().map(|line| line.parse().ok()).collect()
}

fn print_row(name: &str, runs: &[Vec<f64>], heap: &str) {
    let least = |frame: usize| runs.iter().map(|run| run[frame]).fold(f64::INFINITY, f64::min) * 1e3;
    let frames: Vec<f64> = (0..FRAMES).map(least).collect();
    let (worst, mean) = (frames.iter().copied().fold(0.0, f64::max), frames.iter().sum::<f64>() / FRAMES as f64);
    println!("| {name} | {worst:.2} | {mean:.2} | {heap} |");
}

fn main() {
    println!("| | Worst frame, ms | Mean frame, ms | Largest heap / live data |\n|---|--:|--:|--:|");
    for (name, backend) in [("Gambol, JIT", Backend::Auto), ("Gambol, interpreter", Backend::Interpreter)] {
        let (runs, growth): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| gambol(backend)).unzip();
        print_row(name, &runs, &format!("{:.2}", growth[0]));
    }
    match (0..RUNS).map(|_| luajit()).collect::<Option<Vec<_>>>() {
        Some(runs) => print_row("LuaJIT", &runs, ""),
        None => eprintln!("skipping LuaJIT: `luajit` not found"),
    }
}
