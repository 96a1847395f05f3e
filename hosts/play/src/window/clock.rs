//! Paces steps of one fixed length to the wall clock, so that a game plays the same in a window as in a test.

use std::time::{Duration, Instant};

/// A game that falls further behind than this slows down, and does not try to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(200);

pub struct Clock {
    period: Duration,
    /// The moment up to which the game has been stepped.
    reached: Instant,
}

impl Clock {
    /// The first step is due at once.
    pub fn new(dt: f64, now: Instant) -> Self {
        let period = Duration::try_from_secs_f64(dt).unwrap_or(Duration::MAX);
        Self { period, reached: now.checked_sub(period).unwrap_or(now) }
    }

    pub fn time_to_next_step(&self, now: Instant) -> Duration {
        self.period.saturating_sub(now - self.reached)
    }

    /// Whether a step is due. If so, it counts as taken.
    pub fn take_step(&mut self, now: Instant) -> bool {
        let Some(lag) = (now - self.reached).checked_sub(self.period) else { return false };
        self.reached = now - lag.min(LONGEST_LAG);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_catches_up_with_a_short_delay_but_not_a_long_one() {
        let start = Instant::now();
        let mut clock = Clock::new(0.02, start);
        let mut steps_at = |milliseconds| {
            std::iter::from_fn(|| clock.take_step(start + Duration::from_millis(milliseconds)).then_some(())).count()
        };
        assert_eq!([0, 19, 21, 90, 101, 60_000].map(&mut steps_at), [1, 0, 1, 3, 1, 11]);
    }
}
