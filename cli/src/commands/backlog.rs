//! What a test has printed, kept in case it fails.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::console;

/// A test may print for millions of frames, so only so many of the last lines are kept.
const KEPT_LINES: usize = 1000;

/// Its clones share the lines.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Lines>>);

#[derive(Default)]
struct Lines {
    last: VecDeque<String>,
    dropped: u64,
}

impl Backlog {
    pub fn keep(&self, line: &str) {
        let mut lines = self.lines();
        if lines.last.len() == KEPT_LINES {
            lines.last.pop_front();
            lines.dropped += 1;
        }
        lines.last.push_back(line.to_owned());
    }

    /// Prints the lines, and forgets them.
    pub fn show(&self) {
        let Lines { last, dropped } = std::mem::take(&mut *self.lines());
        if dropped > 0 {
            console::tell(&format!("note: {dropped} earlier lines are left out; `--show-output` shows them\n"));
        }
        last.iter().for_each(|line| _ = console::print(&[line, "\n"]));
    }

    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
