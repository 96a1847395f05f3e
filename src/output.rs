//! Places for a world's prints and faults to go.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gambol_vm::{Fault, Output};

/// Sends prints to standard output, and faults to standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stdio;

// A game must not stop because nobody reads its output, so errors are dropped.
impl Output for Stdio {
    fn print(&mut self, line: &str) {
        _ = writeln!(std::io::stdout(), "{line}");
    }

    fn fault(&mut self, fault: Fault) {
        _ = writeln!(std::io::stderr(), "{fault}");
    }
}

/// Keeps prints and faults as data until they are taken. Give the world a clone.
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<Vec<LogEntry>>>);

/// One thing that a world has said.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogEntry {
    /// A line that a script printed.
    Print(String),
    /// A fault that ended a hook, a handler or a task.
    Fault(Fault),
}

impl Log {
    /// A log that is empty.
    pub fn new() -> Self {
        Self::default()
    }

    /// Everything since the last call, in order.
    pub fn take(&self) -> Vec<LogEntry> {
        std::mem::take(&mut self.entries())
    }

    fn entries(&self) -> MutexGuard<'_, Vec<LogEntry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Output for Log {
    fn print(&mut self, line: &str) {
        self.entries().push(LogEntry::Print(line.to_owned()));
    }

    fn fault(&mut self, fault: Fault) {
        self.entries().push(LogEntry::Fault(fault));
    }
}
