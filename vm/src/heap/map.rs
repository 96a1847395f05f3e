//! Maps and sets: entries in the order of insertion, found through an open-addressed index.
//!
//! One buffer holds both, [as machine code knows](crate::abi::map). Removing an entry zeroes it and leaves it in place,
//! so the others keep their numbers until the next insertion that finds the buffer full and rebuilds it.

use super::list::{BUFFER, CAPACITY, LENGTH, LIMIT, MOST_ELEMENTS, set_length};
use super::{Ref, Shape, Str, copy_words, key};
use crate::abi::map::{self, FREE_PROBES, PRESENT, TAG_SHIFT, mix};
use crate::fault::Outcome;
use crate::link::{KeyWord, MapLayout};
use crate::machine::Machine;

const USED: usize = map::USED / 8;
const LEAST_CAPACITY: usize = 4;

/// A live map or set.
#[derive(Clone, Copy)]
pub(crate) struct Map(Ref);

/// The outcome of looking for a key.
struct Search {
    hash: u64,
    found: Option<usize>,
}

impl Map {
    /// The words of a map itself.
    pub const WORDS: usize = 5;

    /// # Safety
    /// `object` is a map or a set.
    #[inline]
    pub unsafe fn new(object: Ref) -> Self {
        Self(object)
    }

    #[inline]
    pub fn object(self) -> Ref {
        self.0
    }

    #[inline]
    fn count(self, word: usize) -> usize {
        // SAFETY: this module passes only words that a map has.
        unsafe { self.0.word(word) as usize }
    }

    #[inline]
    pub(super) fn entries_used(self) -> usize {
        self.count(USED)
    }

    #[inline]
    pub(super) fn buffer(self) -> Option<Ref> {
        // SAFETY: a map has this reference.
        unsafe { self.0.reference(BUFFER) }
    }

    #[inline]
    pub fn layout(self, machine: &Machine) -> &'static MapLayout {
        machine.program.map_layout(self.0.ty())
    }

    #[inline]
    fn entry(self, layout: &MapLayout, number: usize) -> *mut u64 {
        self.buffer()
            .map_or(std::ptr::dangling_mut(), Ref::words)
            .wrapping_add(number.wrapping_mul(layout.entry.words).wrapping_add(1))
    }

    /// The slots that `hash` may be in, in order, for ever. Each holds an entry's number plus one with that
    /// entry's [`tag`](Self::tag), or zero; at least half of them are zero. The map must have a buffer.
    #[inline]
    fn probes(self, layout: &MapLayout, hash: u64) -> impl Iterator<Item = *mut u32> {
        let capacity = self.count(CAPACITY);
        let slots = self.entry(layout, capacity).cast::<u32>();
        let next = |slot: &usize| Some(slot.wrapping_add(1));
        std::iter::successors(Some(hash as usize), next).map(move |slot| slots.wrapping_add(slot & (2 * capacity - 1)))
    }

    /// The bits of a slot that the entry's number leaves free, taken from its hash. They spare a search most of the
    /// entries that are not its own.
    #[inline]
    fn tag(self, hash: u64) -> u32 {
        (hash >> TAG_SHIFT) as u32 & !(2 * self.count(CAPACITY) - 1) as u32
    }

    /// # Safety
    /// `key` points at a well-typed key.
    #[inline(always)]
    unsafe fn search(self, machine: &mut Machine, layout: &MapLayout, key: *const u64) -> Outcome<Search> {
        // SAFETY: the layout says what the words of a key are.
        unsafe {
            match *layout.key {
                [KeyWord::Bits(u64::MAX)] => self.search_by(machine, layout, mix(0, *key), |_, stored| *stored == *key),
                _ => self.search_for_any_key(machine, layout, key),
            }
        }
    }

    /// # Safety
    /// `key` points at a well-typed key.
    #[inline(never)]
    unsafe fn search_for_any_key(self, machine: &mut Machine, layout: &MapLayout, key: *const u64) -> Outcome<Search> {
        // SAFETY: the layout says what the words of a key are. Each arm is a quicker form of the last.
        unsafe {
            match *layout.key {
                _ if let Some(masks) = &layout.plain_key => {
                    let words = |start: *const u64| (0..).zip(masks).map(move |(at, mask)| *start.add(at) & mask);
                    self.search_by(machine, layout, words(key).fold(0, mix), |_, stored| words(stored).eq(words(key)))
                }
                [KeyWord::Text] if *key != 0 => {
                    let text = Str::new(Ref::from_word_unchecked(*key));
                    machine.spend_on_bytes(text.as_str().len())?;
                    self.search_by(machine, layout, mix(0, text.hash().into()), |_, stored| {
                        *stored == *key
                            || Ref::from_word(*stored).is_some_and(|stored| Str::new(stored).as_str() == text.as_str())
                    })
                }
                _ => {
                    let hash = key::hash(machine, key, &layout.key)?;
                    self.search_by(machine, layout, hash, |machine, stored| {
                        key::equal(machine, stored, key, &layout.key)
                    })
                }
            }
        }
    }

    #[inline(always)]
    fn search_by(
        self,
        machine: &mut Machine,
        layout: &MapLayout,
        hash: u64,
        is_key: impl Fn(&Machine, *const u64) -> bool,
    ) -> Outcome<Search> {
        let hash = hash | PRESENT;
        if self.buffer().is_some() {
            for (attempt, slot) in self.probes(layout, hash).enumerate() {
                // SAFETY: the slot lies in the index.
                let slot @ 1.. = (unsafe { *slot }) else { break };
                // With another tag, bits above the number are left over.
                let number = ((slot ^ self.tag(hash)) as usize).wrapping_sub(1);
                let entry = self.entry(layout, number);
                // SAFETY: a slot names only an entry that has been written.
                if number < self.count(CAPACITY) && unsafe { *entry } == hash && is_key(machine, entry.wrapping_add(1))
                {
                    return Ok(Search { hash, found: Some(number) });
                }
                if attempt > FREE_PROBES {
                    machine.spend(1)?;
                }
            }
        }
        Ok(Search { hash, found: None })
    }

    /// The words of the value for a key, which last until the map next changes.
    ///
    /// # Safety
    /// `key` is a well-typed key.
    #[inline(always)]
    pub unsafe fn get<'a>(self, machine: &mut Machine, key: &[u64]) -> Outcome<Option<&'a [u64]>> {
        let layout = self.layout(machine);
        // SAFETY: the caller vouches for the key, and a search finds only entries that are there.
        unsafe { Ok(self.search(machine, layout, key.as_ptr())?.found.map(|number| self.split(layout, number).1)) }
    }

    /// # Safety
    /// The entry has been written.
    #[inline]
    unsafe fn split<'a>(self, layout: &MapLayout, number: usize) -> (&'a [u64], &'a [u64]) {
        // SAFETY: the key and the value follow the entry's hash.
        unsafe { std::slice::from_raw_parts(self.entry(layout, number).add(1), layout.entry.words - 1) }
            .split_at(layout.key.len())
    }

    /// The key and the value of an entry, if it is there. They last until the map next changes.
    #[inline]
    pub fn at<'a>(self, machine: &Machine, number: usize) -> Option<(&'a [u64], &'a [u64])> {
        let layout = self.layout(machine);
        // SAFETY: the entries below `used` have been written.
        unsafe { (number < self.count(USED) && *self.entry(layout, number) != 0).then(|| self.split(layout, number)) }
    }

    /// The number of the first entry at or after `from` that is there.
    pub fn next(self, machine: &mut Machine, from: usize) -> Outcome<Option<usize>> {
        let found = (from..self.count(USED)).find(|&number| self.at(machine, number).is_some());
        machine.spend(found.unwrap_or(self.count(USED)).saturating_sub(from) / 4).map(|()| found)
    }

    /// The start of each entry that is there. They last until the map next changes.
    pub fn entries(self, machine: &Machine) -> impl Iterator<Item = *const u64> {
        let present = (0..self.count(USED)).filter(move |&number| self.at(machine, number).is_some());
        present.map(move |number| self.entry(self.layout(machine), number).cast_const())
    }

    /// The number that an entry would have if there were no gaps.
    pub fn rank(self, machine: &Machine, number: u64) -> usize {
        let number = number.min(self.count(USED) as u64) as usize;
        if self.count(USED) == self.count(LENGTH) {
            return number;
        }
        (0..number).filter(|&earlier| self.at(machine, earlier).is_some()).count()
    }

    /// Gives a new map room for `count` entries of zeros, and tells where that is. It is still empty.
    pub fn lay_out(self, machine: &mut Machine, count: usize) -> Outcome<*mut u64> {
        let layout = self.layout(machine);
        if count > 0 {
            self.rebuild(machine, layout, count)?;
            // SAFETY: the new buffer has room for them.
            unsafe { self.entry(layout, 0).write_bytes(0, count * layout.entry.words) };
        }
        Ok(self.entry(layout, 0))
    }

    /// Takes in the `count` entries that were written after [`Self::lay_out`], and tells whether their keys differ.
    ///
    /// # Safety
    /// Their keys and values are well typed.
    pub unsafe fn index_entries(self, machine: &mut Machine, count: usize) -> Outcome<bool> {
        let layout = self.layout(machine);
        for number in 0..count {
            // SAFETY: the caller vouches for the entry, which is the next one.
            unsafe {
                let Search { hash, found: None } = self.search(machine, layout, self.entry(layout, number).add(1))?
                else {
                    return Ok(false);
                };
                self.0.set_word(LENGTH, self.add_entry(layout, hash) as u64 + 1);
            }
        }
        Ok(true)
    }

    /// Stores a value for a key, and tells whether the key is new.
    ///
    /// # Safety
    /// Both are well typed, and the collector can see their references.
    #[inline]
    pub unsafe fn insert(self, machine: &mut Machine, key: &[u64], value: &[u64]) -> Outcome<bool> {
        let layout = self.layout(machine);
        assert!(key.len() == layout.key.len() && 1 + key.len() + value.len() == layout.entry.words);
        // SAFETY: the caller vouches for the words, and a new entry goes where `rebuild` has left room.
        unsafe {
            let Search { hash, found } = self.search(machine, layout, key.as_ptr())?;
            let number = match found {
                Some(number) => {
                    self.before_dropping(machine, layout, number, 1);
                    number
                }
                None => {
                    if self.count(USED) == self.count(CAPACITY) {
                        self.rebuild(machine, layout, 2 * self.count(LENGTH))?;
                    }
                    set_length(self.0, self.count(LENGTH) + 1);
                    let number = self.add_entry(layout, hash);
                    copy_words(key, self.entry(layout, number).add(1));
                    number
                }
            };
            copy_words(value, self.entry(layout, number).add(1 + key.len()));
            Ok(found.is_none())
        }
    }

    /// Starts an entry at the end, and puts it in the index.
    ///
    /// # Safety
    /// There is room for it, and the caller writes its key and value before the collector next runs.
    #[inline]
    unsafe fn add_entry(self, layout: &MapLayout, hash: u64) -> usize {
        let number = self.count(USED);
        // SAFETY: the entry and the slots lie in the buffer, and there are more slots than entries.
        unsafe {
            self.entry(layout, number).write(hash);
            self.probes(layout, hash)
                .find(|&slot| *slot == 0)
                .unwrap_unchecked()
                .write((number as u32 + 1) | self.tag(hash));
            self.0.set_word(USED, number as u64 + 1);
        }
        number
    }

    /// Moves the entries that are there into a new buffer, with room for `room` or more.
    #[inline(never)]
    fn rebuild(self, machine: &mut Machine, layout: &MapLayout, room: usize) -> Outcome {
        let capacity = room.next_power_of_two().max(LEAST_CAPACITY);
        let bytes = capacity.checked_mul((layout.entry.words + 1) * 8).filter(|_| capacity <= MOST_ELEMENTS);
        let bytes = bytes.ok_or_else(|| machine.too_large(LIMIT))?;
        let buffer = machine.allocate_blob(Shape::Buffer, bytes.saturating_add(8))?;
        let (old_entries, old_used) = (self.entry(layout, 0), self.count(USED));
        if self.count(LENGTH) < old_used {
            // Closing the gaps could move entries behind a scan that is under way.
            self.before_dropping(machine, layout, 0, old_used);
        }
        // SAFETY: the new buffer has room for the entries and the index. The old one is not swept before this ends.
        unsafe {
            self.0.set_word(BUFFER, buffer.to_word());
            self.0.set_word(CAPACITY, capacity as u64);
            self.0.set_word(USED, 0);
            self.entry(layout, capacity).write_bytes(0, capacity);
            for entry in std::slice::from_raw_parts(old_entries, old_used * layout.entry.words)
                .chunks_exact(layout.entry.words)
                .filter(|entry| entry[0] != 0)
            {
                copy_words(entry, self.entry(layout, self.add_entry(layout, entry[0])));
            }
        }
        Ok(())
    }

    /// Removes a key, and tells whether it was there.
    ///
    /// # Safety
    /// `key` is a well-typed key.
    pub unsafe fn remove(self, machine: &mut Machine, key: &[u64]) -> Outcome<bool> {
        let layout = self.layout(machine);
        // SAFETY: the caller vouches for the key, and a search finds only entries that are there.
        unsafe {
            let Some(number) = self.search(machine, layout, key.as_ptr())?.found else { return Ok(false) };
            self.before_dropping(machine, layout, number, 1);
            self.entry(layout, number).write_bytes(0, layout.entry.words);
            set_length(self.0, self.count(LENGTH) - 1);
        }
        Ok(true)
    }

    /// Removes every entry. A buffer that was well used is kept, for a map that is refilled every frame.
    pub fn clear(self, machine: &mut Machine) {
        let (layout, capacity) = (self.layout(machine), self.count(CAPACITY));
        self.before_dropping(machine, layout, 0, self.count(USED));
        // SAFETY: either way the map is left empty, with an empty index or with no buffer.
        unsafe {
            if self.count(USED) > capacity / 8 {
                self.entry(layout, capacity).write_bytes(0, capacity);
            } else {
                self.0.set_word(BUFFER, 0);
                self.0.set_word(CAPACITY, 0);
            }
            self.0.set_word(USED, 0);
            set_length(self.0, 0);
        }
    }

    #[inline]
    fn before_dropping(self, machine: &mut Machine, layout: &MapLayout, first: usize, count: usize) {
        if machine.heap.marking {
            let entry = &layout.entry;
            // SAFETY: this module passes only entries that have been written.
            unsafe { machine.heap.shade_values(self.entry(layout, first), count, entry.words, &entry.references) };
        }
    }
}
