//! `gambol run`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gambol::{Fault, Headless, Output, Program, Scene, Settings, StartError, World};

use super::{as_bundle, compile, open, refuse, reject};
use crate::arguments::Run;
use crate::{Status, console};

pub fn run(arguments: &Run) -> Result<(), Status> {
    let path = arguments.path.as_deref();
    let bundle = match as_bundle(path) {
        Some(bundle) => bundle?,
        None => match open(path).map_err(reject)? {
            package if package.has_entry() => compile(&package, arguments.compiler.options())?,
            _ => return Err(refuse("this package has no `main.gam`; name the file to run")),
        },
    };
    let scene = arguments.scene.as_ref().map(Scene::read).transpose().map_err(refuse)?;
    let mut settings = arguments.world.settings();
    settings.profile = arguments.profile;
    let program = Program::link(bundle, arguments.world.backend(), &settings).map_err(refuse)?;
    let terminal = Terminal::default();
    let mut world = terminal.start(&program, &settings)?;
    scene.map_or(Ok(()), |scene| scene.spawn(&mut world)).map_err(refuse)?;
    world.start_main();
    let headless = Headless { dt: arguments.world.dt, frames: arguments.frames };
    while headless.step(&mut world) {
        console::flush_if_stale();
    }
    if arguments.profile {
        console::tell(&super::profile::report(&world));
    }
    // The system takes back a large heap much faster than dropping it would.
    terminal.status().exit()
}

/// Shows what a world prints and how it faults.
#[derive(Clone, Default)]
pub struct Terminal {
    has_faulted: Arc<AtomicBool>,
    /// Whether the command has an answer to give beyond what scripts print, and so goes on when nobody reads that.
    outlives_reader: bool,
}

impl Terminal {
    pub fn for_tests() -> Self {
        Self { outlives_reader: true, ..Self::default() }
    }

    pub fn start(&self, program: &Program, settings: &Settings) -> Result<World, Status> {
        program.start(settings, self.clone()).map_err(|error| match error {
            StartError::Faulted => Status::Faulted,
            other => refuse(other),
        })
    }

    pub fn status(&self) -> Status {
        if self.has_faulted.load(Ordering::Relaxed) { Status::Faulted } else { Status::Success }
    }
}

impl Output for Terminal {
    fn print(&mut self, line: &str) {
        if !console::print(&[line, "\n"]) && !self.outlives_reader {
            self.status().exit();
        }
    }

    fn fault(&mut self, fault: Fault) {
        self.has_faulted.store(true, Ordering::Relaxed);
        console::tell(&format!("{fault}\n"));
    }
}
