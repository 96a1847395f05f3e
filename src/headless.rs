//! Runs a world on virtual time.

use gambol_vm::{Internals, World};

/// How to step a world that has no window and no clock, as `gambol run` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Headless {
    /// The seconds that each step stands for.
    pub dt: f64,
    /// The frame at which to stop. Without one, steps go on until `main` or the test has ended.
    pub frames: Option<u64>,
}

impl Default for Headless {
    fn default() -> Self {
        Self { dt: 1.0 / 60.0, frames: None }
    }
}

impl Headless {
    /// Takes the next step, and tells whether there was one to take. `quit()` ends the steps early.
    ///
    /// If the steps wait for `main` to end, and nothing is left that could wake it, that is a fault.
    pub fn step(&self, world: &mut World) -> bool {
        if self.frames.is_none() && !world.quit_requested() && world.is_stalled() {
            world.abandon_lead("waits for ever: nothing is left that could end the wait");
        }
        let goes_on =
            !world.quit_requested() && self.frames.map_or_else(|| world.is_main_waiting(), |last| world.frame() < last);
        if goes_on {
            world.step(self.dt);
        }
        goes_on
    }
}
