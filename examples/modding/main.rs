//! A game with two mods, one of which runs away. Run it with `cargo run --example modding`.
//!
//! Each mod is granted the game's `village` module and nothing else. One that faults three times is disabled.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use gambol::{Backend, Host, Log, LogEntry, Output, Package, Settings, Stdio};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/modding");
const MODS: [&str; 2] = ["lanterns", "runaway"];
const STRIKES: u32 = 3;

pub fn play(mut output: impl Output) -> Result<(), Box<dyn Error>> {
    let (mut host, mut package) = (Host::new(), Package::open(Path::new(ROOT).join("game"))?);
    for name in MODS {
        host.grant(name, ["village"]);
        package.add_mod(name, Path::new(ROOT).join("mods").join(name))?;
    }
    let mut settings = Settings::default();
    settings.fuel = Some(100_000_000);
    settings.max_memory = 16 << 20;

    let log = Log::new();
    let mut world =
        host.link(host.compile(&package)?.bundle, Backend::Auto, &settings)?.start(&settings, log.clone())?;
    world.start_main();
    for name in MODS {
        world.function::<fn()>(&format!("{name}.main.install"))?.call(&mut world, ())?;
    }

    let mut strikes = BTreeMap::new();
    for _ in 0..5 {
        world.step(1.0);
        for entry in log.take() {
            match entry {
                LogEntry::Print(line) => output.print(&line),
                LogEntry::Fault(ref fault) if let Some(name) = &fault.package => {
                    output.print(&format!("the mod `{name}` was stopped: {}", fault.message));
                    if *strikes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) == STRIKES {
                        world.disable(name)?;
                        output.print(&format!("the mod `{name}` is disabled"));
                    }
                }
                // Memory is the whole world's, so while a mod hoards it, the game can run short too.
                LogEntry::Fault(fault) => output.print(&format!("the game was stopped: {}", fault.message)),
                _ => {}
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    play(Stdio)
}
