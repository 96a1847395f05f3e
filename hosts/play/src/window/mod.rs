//! Opens the window, and says what it needs from whoever has the game's source.

mod clock;
mod controls;
mod gpu;
mod overlay;
mod prompt;
mod session;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::rc::Rc;
use std::{fmt, io};

use emath::{Vec2, vec2};
use gambol::{Console, World, lend};
use miniquad::conf::{Conf, LinuxBackend, Platform};

use self::session::Session;
use crate::{Stage, Transcript};

/// A small screen, as pixel art has, opens at the largest whole multiple of its size that fits in this.
const COMFORTABLE_SIZE: Vec2 = vec2(1024.0, 768.0);

/// A game that has started, and how to play it.
pub struct Game {
    /// The world, whose `main` has begun.
    pub world: World,
    /// What was lent to it so far.
    pub stage: Stage,
    /// Hears what the world prints, and its faults.
    pub transcript: Transcript,
    /// The seconds that each step stands for.
    pub dt: f64,
    /// The frame after which to stop.
    pub frames: Option<u64>,
    /// Where to write a picture of the last frame.
    pub screenshot: Option<PathBuf>,
}

/// Where a game's code comes from. An error is text for the player to read.
pub trait Project {
    /// Whether the code can change while it runs. If not, the window has no keys for a developer.
    fn is_editable(&self) -> bool;

    /// Moves `world` to the new code if there is any, and tells how that went. It is called between frames.
    fn reload(&mut self, world: &mut World) -> Option<Result<(), String>>;

    /// Starts a new world, from the code as it is now.
    fn restart(&mut self) -> Result<World, String>;

    /// A console for `world`, which has just been started or reloaded, unless there is no source.
    fn console(&self, world: &World) -> Option<Console>;

    /// Ends the process. Some systems never give control back once a window has opened.
    fn finish(&self, outcome: Result<(), PlayError>) -> !;
}

/// Why a game could not be played to its end.
#[derive(Debug)]
pub enum PlayError {
    /// Nothing says which display to use.
    NoDisplay,
    /// The display or OpenGL refused, for this reason.
    NoWindow(String),
    /// The screenshot could not be written.
    Screenshot(PathBuf, io::Error),
}

/// Plays `game` in a window, until it quits, its frames are over or the window is closed.
pub fn play(mut game: Game, project: impl Project + 'static) -> ! {
    let Some(linux_backend) = display() else { project.finish(Err(PlayError::NoDisplay)) };
    let (window_title, screen) =
        lend(&mut game.stage, || (controls::title(&mut game.world), controls::screen_size(&mut game.world)));
    let size = opening_size(screen);
    let settings = Conf {
        window_title,
        window_width: size.x as i32,
        window_height: size.y as i32,
        high_dpi: true,
        sample_count: gpu::SAMPLES,
        icon: None,
        platform: Platform { linux_backend, linux_wm_class: "gambol", ..Platform::default() },
        ..Conf::default()
    };

    // A panic is the only way in which miniquad says that it cannot open a window.
    let waiting = Rc::new(Cell::new(Some(project)));
    let (project, usual_hook) = (Rc::clone(&waiting), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    let opened = move || -> Box<dyn miniquad::EventHandler> {
        panic::set_hook(usual_hook);
        Box::new(Session::new(game, project.take().expect("the window opens once")))
    };
    let ending = panic::catch_unwind(AssertUnwindSafe(|| miniquad::start(settings, opened)));
    match (waiting.take(), ending) {
        (Some(project), Err(panic)) => {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            project.finish(Err(PlayError::NoWindow(reason.unwrap_or("no reason was given").to_owned())))
        }
        (None, Err(panic)) => panic::resume_unwind(panic),
        (_, Ok(())) => unreachable!("a session ends the process before its window closes"),
    }
}

fn opening_size(screen: Vec2) -> Vec2 {
    screen * (COMFORTABLE_SIZE / screen).min_elem().floor().max(1.0)
}

/// The kind of display to use on Linux, unless there is none. Other systems always have one.
fn display() -> Option<LinuxBackend> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(target_os = "linux") || is_set("DISPLAY") {
        Some(LinuxBackend::X11Only)
    } else {
        is_set("WAYLAND_DISPLAY").then_some(LinuxBackend::WaylandOnly)
    }
}

impl fmt::Display for PlayError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDisplay => {
                write!(formatter, "there is no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set")
            }
            Self::NoWindow(reason) => {
                write!(formatter, "cannot open a window: the display does not answer, or has no OpenGL ({reason})")
            }
            Self::Screenshot(path, error) => write!(formatter, "cannot write `{}`: {error}", path.display()),
        }
    }
}

impl std::error::Error for PlayError {}

#[cfg(test)]
mod tests {
    use gambol::{Backend, Package, Settings};

    use super::*;

    pub fn start(source: &str) -> (World, Console, Transcript) {
        let package = crate::offer_to(Package::from_sources([("main.gam", source)]));
        let link = |bundle| crate::host().link(bundle, Backend::Interpreter, &Settings::default());
        let program = link(package.compile(Default::default()).unwrap().bundle).unwrap();
        let transcript = Transcript::default();
        let world = program.start(&Settings::default(), transcript.clone()).unwrap();
        let console = Console::new(package, &world, link);
        (world, console, transcript)
    }

    #[test]
    fn a_small_screen_opens_larger() {
        assert_eq!(opening_size(vec2(320.0, 180.0)), vec2(960.0, 540.0));
        assert_eq!(opening_size(vec2(1280.0, 720.0)), vec2(1280.0, 720.0));
    }
}
