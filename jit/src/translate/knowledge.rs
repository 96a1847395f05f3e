//! What is known at one point of a function: what memory holds, and which checks have passed.
//!
//! A remembered reference need not be shown to the collector. It is used again only in place of a load, and the
//! location, whose owner is then live, has held it all the while.

use cranelift_codegen::ir::Value;
use gambol_bytecode::GlobalId;

use super::places::{Location, Place};

/// Older entries are forgotten, which bounds the time spent here. There are not registers for more anyway.
const MOST_ENTRIES: usize = 32;

/// Something that stays true once it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    InRange {
        index: Value,
        length: Value,
    },
    /// As signed integers.
    Less(Value, Value),
    NotNegative(Value),
    Started(GlobalId),
}

#[derive(Clone, Default)]
pub(super) struct Knowledge {
    contents: Vec<(Location, Value)>,
    facts: Vec<Fact>,
    /// What each slot of the root frame holds.
    pub roots: Vec<Option<Value>>,
}

impl Knowledge {
    pub fn contents_of(&self, location: Location) -> Option<Value> {
        self.contents.iter().find(|known| known.0 == location).map(|known| known.1)
    }

    pub fn remember(&mut self, location: Location, value: Value) {
        push_bounded(&mut self.contents, (location, value));
    }

    /// Forgets what a store to `place` may have changed, in any object.
    pub fn forget(&mut self, place: Place) {
        self.keep_places(|other| other != place);
    }

    /// After a call. What the callee cannot change is dropped too, since loading it again is cheaper than spilling it.
    pub fn forget_contents(&mut self) {
        self.contents.clear();
    }

    pub fn keep_places(&mut self, keep: impl Fn(Place) -> bool) {
        self.contents.retain(|(location, _)| keep(location.place));
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.facts.iter().copied()
    }

    /// Adds a fact, and says whether it is new.
    pub fn learn(&mut self, fact: Fact) -> bool {
        let is_new = !self.facts.contains(&fact);
        if is_new {
            push_bounded(&mut self.facts, fact);
        }
        is_new
    }

    /// Keeps what is also known on another way here.
    pub fn meet(&mut self, other: &Self) {
        self.contents.retain(|known| other.contents.contains(known));
        self.facts.retain(|fact| other.facts.contains(fact));
        self.keep_roots_in(&other.roots);
    }

    /// Keeps the slots of the root frame that hold the same in `other`.
    pub fn keep_roots_in(&mut self, other: &[Option<Value>]) {
        self.roots.truncate(other.len());
        self.roots.iter_mut().zip(other).filter(|(slot, other)| *slot != *other).for_each(|(slot, _)| *slot = None);
    }
}

fn push_bounded<T>(entries: &mut Vec<T>, entry: T) {
    if entries.len() == MOST_ENTRIES {
        entries.remove(0);
    }
    entries.push(entry);
}
