//! `gambol play`.

use gambol::{Console, World, lend};
use gambol_play::{Game, PlayError, Project, Stage, Transcript};

use super::prompt::new_console;
use super::refuse;
use super::run::Terminal;
use crate::arguments::Play;
use crate::source::{Source, Version};
use crate::watch::Watch;
use crate::{Status, console};

pub fn play(arguments: Play) -> Result<(), Status> {
    let source = Source::new(&arguments.path, &arguments.compiler);
    let version = source.read_program()?;
    let watch = Watch::new(source, &arguments.world)?;
    open_window(version, Some(watch), arguments)
}

/// Plays a finished game, whose code never changes.
pub fn play_alone(version: Version, arguments: Play) -> Result<(), Status> {
    open_window(version, None, arguments)
}

fn open_window(running: Version, watch: Option<Watch>, arguments: Play) -> Result<(), Status> {
    let (mut stage, transcript) = (Stage::new(&running.folder), Transcript::default());
    let played = Played { running, watch, terminal: Terminal::for_window(transcript.clone()), arguments };
    let world = lend(&mut stage, || played.begin(&played.running))?;
    let Play { frames, screenshot, world: flags, .. } = &played.arguments;
    let (frames, screenshot) = (frames.map(|frames| world.frame().saturating_add(frames)), screenshot.clone());
    gambol_play::play(Game { world, stage, transcript, dt: flags.dt, frames, screenshot }, played)
}

/// The program in the window. All that goes wrong is reported in the terminal too.
struct Played {
    running: Version,
    watch: Option<Watch>,
    terminal: Terminal,
    arguments: Play,
}

impl Played {
    fn begin(&self, version: &Version) -> Result<World, Status> {
        let Play { world: flags, start, .. } = &self.arguments;
        let program = flags.link(version.bundle.clone()).map_err(refuse)?;
        self.terminal.open(&program, &flags.settings(), start)
    }
}

impl Project for Played {
    fn is_editable(&self) -> bool {
        self.watch.is_some()
    }

    fn reload(&mut self, world: &mut World) -> Option<Result<(), String>> {
        console::flush();
        let outcome = self.watch.as_mut()?.reload_if_changed(world, &mut self.running)?;
        Some(outcome.map_err(|refusal| refusal.to_string()))
    }

    fn restart(&mut self) -> Result<World, String> {
        let version =
            Source::new(&self.arguments.path, &self.arguments.compiler).read_quietly().map_err(|refusal| {
                refusal.report();
                refusal.to_string()
            })?;
        let world = self.begin(&version).map_err(|_| "error: the game cannot start; the terminal says why")?;
        self.running = version;
        Ok(world)
    }

    fn console(&self, world: &World) -> Option<Console> {
        Some(new_console(self.running.package.clone()?, world, &self.arguments.world, &self.arguments.compiler))
    }

    fn finish(&self, outcome: Result<(), PlayError>) -> ! {
        outcome.map_or_else(refuse, |()| self.terminal.status()).exit()
    }
}
