//! The world's clocks. They count whole ticks, so waits take an exact number of frames however long a game has run.

use serde::{Deserialize, Serialize};

/// The least number that every common frame rate divides.
const TICKS_PER_SECOND: i64 = 705_600_000;
/// A frame that falls further behind drops the rest, or a slow machine would never catch up.
const MOST_FIXED_STEPS: i64 = 8;

#[derive(Clone, Copy)]
pub(crate) enum Clock {
    /// Follows the time scale.
    Game,
    Real,
}

#[derive(Clone)]
pub(crate) struct Clocks {
    pub frame: u64,
    ticks: [i64; 2],
    /// The game time that the last frame covered.
    frame_ticks: i64,
    scale: f64,
    fixed_step: i64,
    /// Game time that no fixed step has covered yet.
    backlog: i64,
    /// The length of the fixed step that is under way.
    pub(super) running_step: Option<i64>,
}

/// The clocks in a save.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedClocks {
    frame: u64,
    ticks: [i64; 2],
    frame_ticks: i64,
    scale: f64,
    fixed_step: i64,
    backlog: i64,
}

impl Default for Clocks {
    fn default() -> Self {
        let fixed_step = TICKS_PER_SECOND / 60;
        Self { frame: 0, ticks: [0; 2], frame_ticks: 0, scale: 1.0, fixed_step, backlog: 0, running_step: None }
    }
}

/// Rounds to the nearest tick. A negative duration is none, and one of centuries is for ever.
fn to_ticks(seconds: f64) -> i64 {
    ((seconds * TICKS_PER_SECOND as f64).round() as i64).max(0)
}

fn to_seconds(ticks: i64) -> f64 {
    ticks as f64 / TICKS_PER_SECOND as f64
}

impl Clocks {
    pub(super) fn save(&self) -> SavedClocks {
        let Self { frame, ticks, frame_ticks, scale, fixed_step, backlog, running_step: _ } = *self;
        SavedClocks { frame, ticks, frame_ticks, scale, fixed_step, backlog }
    }

    /// Gives `None` for readings that no clocks could have.
    pub(super) fn load(saved: &SavedClocks) -> Option<Self> {
        let SavedClocks { frame, ticks, frame_ticks, scale, fixed_step, backlog } = *saved;
        let mut clocks = Self { frame, ticks, frame_ticks, fixed_step, backlog, ..Self::default() };
        clocks.set_scale(scale).ok()?;
        (fixed_step > 0 && [ticks[0], ticks[1], frame_ticks, backlog].iter().all(|&ticks| ticks >= 0)).then_some(clocks)
    }

    pub(super) fn advance(&mut self, dt: f64) {
        let real = to_ticks(dt);
        self.frame += 1;
        self.frame_ticks = (real as f64 * self.scale).round() as i64;
        self.backlog = self.backlog.saturating_add(self.frame_ticks);
        for (ticks, passed) in self.ticks.iter_mut().zip([self.frame_ticks, real]) {
            *ticks = ticks.saturating_add(passed);
        }
    }

    /// Takes the fixed steps that have built up, and gives their number and their length.
    pub(super) fn take_fixed_steps(&mut self) -> (i64, i64) {
        let steps = self.backlog / self.fixed_step;
        self.backlog %= self.fixed_step;
        (steps.min(MOST_FIXED_STEPS), self.fixed_step)
    }

    pub(super) fn now(&self, clock: Clock) -> i64 {
        self.ticks[clock as usize]
    }

    /// The tick at which `seconds` will have passed, or `None` if that is never.
    pub(super) fn after(&self, clock: Clock, seconds: f64) -> Result<Option<i64>, &'static str> {
        if seconds.is_nan() {
            return Err("the time to wait is NaN");
        }
        Ok(self.now(clock).checked_add(to_ticks(seconds)).filter(|&due| due < i64::MAX))
    }

    pub fn seconds(&self, clock: Clock) -> f64 {
        to_seconds(self.now(clock))
    }

    pub(super) fn seconds_until(&self, clock: Clock, due: i64) -> f64 {
        to_seconds(due.saturating_sub(self.now(clock)))
    }

    pub fn delta_seconds(&self) -> f64 {
        to_seconds(self.running_step.unwrap_or(self.frame_ticks))
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn set_scale(&mut self, scale: f64) -> Result<(), String> {
        if !(0.0..f64::INFINITY).contains(&scale) {
            return Err(format!("the time scale must be a finite number that is not negative, but it is {scale:?}"));
        }
        self.scale = scale;
        Ok(())
    }

    pub fn set_fixed_step(&mut self, seconds: f64) -> Result<(), String> {
        if !seconds.is_finite() || to_ticks(seconds) == 0 {
            return Err(format!("the fixed step must be a finite time above zero, but it is {seconds:?}"));
        }
        self.fixed_step = to_ticks(seconds);
        Ok(())
    }
}
