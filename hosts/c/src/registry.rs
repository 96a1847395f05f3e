//! The things that handles stand for.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::foreign::is_null;
use crate::status::{Failure, GAMBOL_ERROR_STALE, Outcome};

pub(crate) struct Registry<T> {
    /// What a message calls one of them.
    noun: &'static str,
    entries: Mutex<BTreeMap<u64, Arc<T>>>,
}

impl<T> Registry<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, entries: Mutex::new(BTreeMap::new()) }
    }

    pub fn add(&self, entry: T) -> u64 {
        // All registries share this, so that a handle of one kind never finds something of another.
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = LAST.fetch_add(1, Ordering::Relaxed) + 1;
        lock(&self.entries).insert(id, Arc::new(entry));
        id
    }

    pub fn get(&self, id: u64) -> Outcome<Arc<T>> {
        lock(&self.entries).get(&id).cloned().ok_or_else(|| self.missing(id))
    }

    pub fn remove(&self, id: u64) -> Outcome<Arc<T>> {
        let mut entries = lock(&self.entries);
        let removed = entries.remove(&id);
        if entries.is_empty() {
            // An emptied map keeps a node, which an engine's leak checker would report.
            *entries = BTreeMap::new();
        }
        removed.ok_or_else(|| self.missing(id))
    }

    pub fn missing(&self, id: u64) -> Failure {
        match id {
            0 => is_null(self.noun),
            _ => Failure::new(GAMBOL_ERROR_STALE, format_args!("{} has been freed, or never was one", self.noun)),
        }
    }
}

/// A panic has been reported as an error where it happened, so it poisons nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
