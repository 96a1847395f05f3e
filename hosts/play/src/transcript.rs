//! What a world and its console have said lately, kept for the window to show.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gambol::{Fault, Output};

const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 2000;
const MAX_FAULTS: usize = 3;

/// Keeps the latest prints and faults of a world. Clones share them.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Record>>);

#[derive(Default)]
pub(crate) struct Record {
    pub lines: VecDeque<(Tone, String)>,
    /// The first few places that have faulted since these were last dismissed. Later faults often follow from those.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tone {
    Plain,
    Typed,
    Error,
}

impl Transcript {
    pub(crate) fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn add(&self, tone: Tone, text: &str) {
        let lines = &mut self.record().lines;
        for line in text.lines() {
            if lines.len() == MAX_LINES {
                lines.pop_front();
            }
            lines.push_back((tone, line[..line.floor_char_boundary(MAX_LINE_BYTES)].to_owned()));
        }
    }
}

impl Output for Transcript {
    fn print(&mut self, line: &str) {
        self.add(Tone::Plain, line);
    }

    fn fault(&mut self, fault: Fault) {
        self.add(Tone::Error, &fault.to_string());
        let faults = &mut self.record().faults;
        if faults.len() < MAX_FAULTS && faults.iter().all(|earlier| earlier.trace.first() != fault.trace.first()) {
            faults.push(fault);
        }
    }
}
