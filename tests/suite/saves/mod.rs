//! Saves, snapshots, the hash and hot reload.

mod edits;
mod files;
mod migration;
mod snapshots;
mod tasks;

use gambol::internal::Collector;
use gambol::{Backend, CompileOptions, Package, Program, Settings, World};

use crate::recorder::Recorder;

/// A world with something of every kind in it. The stored saves were made from it after 30 steps.
const EVERYTHING: &str = include_str!("../../saves/everything.gam");

fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.collector, settings.check_invariants) = (Collector::AtEveryAllocation, true);
    settings
}

#[track_caller]
fn link(source: &str, backend: Backend, settings: &Settings) -> Program {
    let compiled = Package::from_sources([("main.gam", source)]).compile(CompileOptions::default());
    Program::link(compiled.unwrap_or_else(|report| panic!("{report}")).bundle, backend, settings).unwrap()
}

struct Game {
    world: World,
    recorder: Recorder,
    source: String,
}

impl Game {
    #[track_caller]
    fn start(source: &str) -> Self {
        Self::start_with(source, Backend::Interpreter, &settings())
    }

    #[track_caller]
    fn start_with(source: &str, backend: Backend, settings: &Settings) -> Self {
        let recorder = Recorder::default();
        let mut world = link(source, backend, settings).start(settings, recorder.clone()).unwrap();
        world.start_main();
        Self { world, recorder, source: source.to_owned() }
    }

    /// Steps, and gives the lines printed since the last call, then the faults, with `|` between them.
    fn run(&mut self, frames: usize) -> String {
        (0..frames).for_each(|_| self.world.step(1.0 / 60.0));
        let transcript = self.recorder.take();
        let faults = transcript.faults.iter().map(|fault| fault.message.as_str());
        transcript.printed.lines().chain(faults).collect::<Vec<_>>().join("|")
    }

    #[track_caller]
    fn edited(&self, edits: &[(&str, &str)]) -> String {
        edits.iter().fold(self.source.clone(), |source, (old, new)| {
            assert!(source.contains(old), "the source has no `{old}`");
            source.replace(old, new)
        })
    }

    /// Reloads into the source with `edits` made, on the other back end, and gives the warnings.
    #[track_caller]
    fn edit(&mut self, edits: &[(&str, &str)]) -> Vec<String> {
        self.source = self.edited(edits);
        let migrated = self.world.reload(&link(&self.source, Backend::Jit, &settings()));
        migrated.unwrap_or_else(|error| panic!("{error}")).warnings
    }

    /// Checks that a reload is refused with all of `words`, and changes nothing.
    #[track_caller]
    fn refuses(&mut self, edits: &[(&str, &str)], words: &[&str]) {
        let before = self.world.save().unwrap();
        let refusal = self.world.reload(&link(&self.edited(edits), Backend::Interpreter, &settings()));
        let message = refusal.expect_err("the reload was accepted").to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
        assert!(self.world.save().unwrap() == before, "the refusal changed the world");
    }
}
