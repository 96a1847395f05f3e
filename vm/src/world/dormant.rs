//! Components that were disabled when their turn to start came, such as those of an object pool.
//!
//! Enabling one costs nothing for the rest. They are not roots: each leaves here when it is removed from its entity.

use rustc_hash::FxHashMap;

use super::Part;

#[derive(Clone, Default)]
pub(super) struct Dormant {
    /// Each with its place in the order of creation, by its address.
    parts: FxHashMap<usize, (u64, Part)>,
    added: u64,
    /// The addresses of those that have been enabled, and perhaps disabled or removed again.
    woken: Vec<usize>,
}

impl Dormant {
    /// Adds a component that is newer than those here, unless it is here already.
    pub fn push(&mut self, part: Part) {
        self.added += 1;
        self.parts.entry(part.object().address()).or_insert((self.added, part));
    }

    #[inline]
    pub fn remove(&mut self, part: Part) {
        if !self.parts.is_empty() {
            self.parts.remove(&part.object().address());
        }
    }

    /// Notes that a part, which need not be here, has been enabled.
    pub fn wake(&mut self, part: Part) {
        let address = part.object().address();
        self.woken.extend(self.parts.contains_key(&address).then_some(address));
    }

    pub fn any_may_start(&self) -> bool {
        self.woken.iter().any(|address| self.parts.contains_key(address))
    }

    /// Those that have been enabled since the last call, oldest first. They stay here until they are removed.
    pub fn take_woken(&mut self) -> Vec<Part> {
        let woken = std::mem::take(&mut self.woken);
        oldest_first(woken.iter().filter_map(|address| self.parts.get(address)))
    }

    pub fn contains(&self, part: Part) -> bool {
        self.parts.contains_key(&part.object().address())
    }

    /// All of them, oldest first.
    pub fn parts(&self) -> Vec<Part> {
        oldest_first(self.parts.values())
    }
}

fn oldest_first<'a>(entries: impl Iterator<Item = &'a (u64, Part)>) -> Vec<Part> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    entries.into_iter().map(|entry| entry.1).collect()
}
