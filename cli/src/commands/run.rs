//! `gambol run`.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gambol::internal::Headless;
use gambol::{Fault, Migrated, Output, Program, Scene, Settings, StartError, World, lend, read_save, write_save};
use gambol_play::{Stage, Transcript};

use super::backlog::Backlog;
use super::refuse;
use crate::arguments::{Run, StartFlags, is_same_file};
use crate::source::{Source, Version};
use crate::{Status, console, watch};

pub fn run(arguments: &Run) -> Result<(), Status> {
    run_version(Source::new(&arguments.path, &arguments.compiler).read_program()?, arguments)
}

pub fn run_version(version: Version, arguments: &Run) -> Result<(), Status> {
    lend(&mut Stage::new(&version.folder), || run_on_stage(version, arguments))
}

fn run_on_stage(version: Version, arguments: &Run) -> Result<(), Status> {
    if let (Some(save), Some(scene)) = (&arguments.save, &arguments.start.scene)
        && is_same_file(save, scene)
    {
        return Err(refuse_file(save, "that is the scene, which a save would replace"));
    }
    let mut settings = arguments.world.settings();
    settings.profile = arguments.profile;
    let watched = arguments.watch.then(|| version.clone());
    let program = arguments.world.link(version.bundle).map_err(refuse)?;
    let terminal = Terminal { outlives_reader: arguments.save.is_some() || arguments.hash, ..Terminal::default() };
    let mut world = terminal.begin(&program, &settings, &arguments.start)?;
    if arguments.start.load.is_some() && world.quit_requested() {
        console::tell("warning: this was saved after `quit()`, so no step is taken\n");
    }
    let frames = arguments.frames.map(|frames| world.frame().saturating_add(frames));
    if let Some(version) = watched {
        watch::run(&mut world, version, arguments, frames)?;
    } else {
        let headless = Headless { dt: arguments.world.dt, frames };
        while headless.step(&mut world) {
            console::flush_if_stale();
        }
    }
    if arguments.profile {
        console::tell(&super::profile::report(&world));
    }
    if let Some(path) = &arguments.save {
        write_save(path, &world.save().map_err(refuse)?).map_err(|error| refuse_file(path, error))?;
    }
    if arguments.hash {
        console::tell(&format!("hash: {:016x}\n", world.hash()));
    }
    // The system takes back a large heap much faster than dropping it would.
    terminal.status().exit()
}

fn refuse_file(path: &Path, error: impl Display) -> Status {
    refuse(format!("{}: {error}", path.display()))
}

pub fn warn_of(migrated: &Migrated) {
    migrated.warnings.iter().for_each(|warning| console::tell(&format!("warning: {warning}\n")));
}

/// Shows what a world prints and how it faults.
#[derive(Clone, Default)]
pub struct Terminal {
    has_faulted: Arc<AtomicBool>,
    /// Whether the command has an answer to give beyond what scripts print, and so goes on when nobody reads that.
    outlives_reader: bool,
    /// What a window shows of the same.
    echo: Option<Transcript>,
    /// Where prints wait until something faults, if they are of interest only then.
    backlog: Option<Backlog>,
}

impl Terminal {
    pub fn for_test(shows_output: bool) -> Self {
        Self { outlives_reader: true, backlog: (!shows_output).then(Backlog::default), ..Self::default() }
    }

    pub fn for_window(transcript: Transcript) -> Self {
        Self { outlives_reader: true, echo: Some(transcript), ..Self::default() }
    }

    pub fn start(&self, program: &Program, settings: &Settings) -> Result<World, Status> {
        program.start(settings, self.clone()).map_err(|error| match error {
            StartError::Faulted => Status::Faulted,
            other => refuse(other),
        })
    }

    /// A world that goes on from a save, or else one whose globals, scene and `main` have started.
    fn begin(&self, program: &Program, settings: &Settings, start: &StartFlags) -> Result<World, Status> {
        if let Some(path) = &start.load {
            let save = read_save(path).map_err(|error| refuse_file(path, error))?;
            let (world, migrated) =
                program.load(&save, settings, self.clone()).map_err(|error| refuse_file(path, error))?;
            warn_of(&migrated);
            return Ok(world);
        }
        let scene = start.scene.as_ref().map(Scene::read).transpose().map_err(refuse)?;
        let mut world = self.start(program, settings)?;
        scene.map_or(Ok(()), |scene| scene.spawn(&mut world)).map_err(refuse)?;
        world.start_main();
        Ok(world)
    }

    /// The same, for a person to look at, who is not sent away because the world was saved after `quit()`.
    pub fn open(&self, program: &Program, settings: &Settings, start: &StartFlags) -> Result<World, Status> {
        let mut world = self.begin(program, settings, start)?;
        if start.load.is_some() {
            world.cancel_quit();
        }
        Ok(world)
    }

    pub fn status(&self) -> Status {
        if self.has_faulted.load(Ordering::Relaxed) { Status::Faulted } else { Status::Success }
    }
}

impl Output for Terminal {
    fn print(&mut self, line: &str) {
        if let Some(backlog) = self.backlog.as_ref().filter(|_| self.status() == Status::Success) {
            return backlog.keep(line);
        }
        self.echo.iter_mut().for_each(|echo| echo.print(line));
        if !console::print(&[line, "\n"]) && !self.outlives_reader {
            self.status().exit();
        }
    }

    fn fault(&mut self, fault: Fault) {
        self.has_faulted.store(true, Ordering::Relaxed);
        self.backlog.iter().for_each(Backlog::show);
        console::tell(&format!("{fault}\n"));
        if let Some(echo) = &mut self.echo {
            echo.fault(fault);
        }
    }
}
