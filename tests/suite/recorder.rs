//! Keeps what a world prints and how it faults.

use std::sync::{Arc, Mutex};

use gambol::{Fault, Output};

#[derive(Default)]
pub struct Transcript {
    pub printed: String,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Transcript>>);

impl Recorder {
    /// Everything since the last call.
    pub fn take(&self) -> Transcript {
        self.replace(Transcript::default())
    }

    pub fn replace(&self, transcript: Transcript) -> Transcript {
        std::mem::replace(&mut self.0.lock().unwrap(), transcript)
    }
}

impl Output for Recorder {
    fn print(&mut self, line: &str) {
        self.0.lock().unwrap().printed.extend([line, "\n"]);
    }

    fn fault(&mut self, fault: Fault) {
        self.0.lock().unwrap().faults.push(fault);
    }
}
