//! Flat tables of records with generational keys, for entities, tasks and delayed messages.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;

use crate::heap::{Heap, Ref};

/// A record of a [`Slab`]. Its references are roots.
pub(crate) trait Record: Copy + Default {
    /// About how many bytes each record causes in other tables, to be counted against the limit of memory.
    const OVERHEAD: usize;

    fn references(&self) -> impl Iterator<Item = Ref>;
}

/// The place of a record that is known to be there. It is good only until a script next runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Index(NonZeroU32);

impl Index {
    pub fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }

    pub fn to_bits(index: Option<Self>) -> u32 {
        index.map_or(0, |index| index.0.get())
    }

    #[inline]
    fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Names one record for ever: once that is gone, the key finds nothing. Any word is a key, and zero never finds one.
pub(crate) struct Key<T>(u64, PhantomData<T>);

impl<T> Key<T> {
    #[inline]
    pub fn from_word(word: u64) -> Self {
        Self(word, PhantomData)
    }

    #[inline]
    pub fn to_word(self) -> u64 {
        self.0
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[derive(Clone, Copy, Default)]
struct Slot<T> {
    /// Odd while the slot holds a record.
    generation: u32,
    record: T,
}

#[derive(Clone, Default)]
pub(crate) struct Slab<T> {
    slots: Vec<Slot<T>>,
    free: Vec<Index>,
    len: usize,
}

impl<T: Record> Slab<T> {
    const FOOTPRINT: usize = size_of::<Slot<T>>() + T::OVERHEAD;

    /// A table with a default record under each of `keys`, and their places. `free` is what [`Self::free_keys`] gave.
    /// It is `None` unless all those keys could be of one table.
    pub fn with_keys(heap: &mut Heap, keys: &[u64], free: &[u64]) -> Option<(Self, Vec<Index>)> {
        /// A slot is retired only after two billion records have used it.
        const MOST_RETIRED: usize = 1 << 12;

        let length = keys.iter().chain(free).map(|&key| key as u32 as usize).max().unwrap_or(0);
        let mut slots = (length <= keys.len() + free.len() + MOST_RETIRED).then(|| vec![Slot::default(); length])?;
        let mut claim = |key: u64, is_occupied: bool| {
            let (index, generation) = (Index::from_bits(key as u32)?, (key >> 32) as u32);
            let was_unclaimed = std::mem::replace(&mut slots[index.position()].generation, generation) == 0;
            (was_unclaimed && generation != 0 && (generation % 2 == 1) == is_occupied).then_some(index)
        };
        let places = keys.iter().map(|&key| claim(key, true)).collect::<Option<Vec<_>>>()?;
        let free = free.iter().map(|&key| claim(key, false)).collect::<Option<_>>()?;
        heap.footprint += keys.len() * Self::FOOTPRINT;
        Some((Self { slots, free, len: keys.len() }, places))
    }

    /// The place and generation of each free slot, which decide the keys of the records to come.
    pub fn free_keys(&self) -> Vec<u64> {
        self.free.iter().map(|&index| self.key(index).to_word()).collect()
    }

    /// About how many bytes it takes, with what its records cause in other tables.
    pub fn size(&self) -> usize {
        size_of_val(&self.slots[..]) + self.len * T::OVERHEAD
    }

    /// The limit of memory is not checked here but before a spawn, and at the allocation that any other record takes.
    #[inline]
    pub fn insert(&mut self, heap: &mut Heap, record: T) -> Index {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            let bits = u32::try_from(self.slots.len()).ok().and_then(Index::from_bits);
            bits.expect("four billion records do not fit in memory")
        });
        let slot = &mut self.slots[index.position()];
        *slot = Slot { generation: slot.generation + 1, record };
        self.len += 1;
        heap.footprint += Self::FOOTPRINT;
        index
    }

    #[inline]
    pub fn remove(&mut self, heap: &mut Heap, index: Index) -> T {
        let record = std::mem::take(self.edit(heap, index));
        let slot = &mut self.slots[index.position()];
        slot.generation = slot.generation.wrapping_add(1);
        // A slot that has run out of generations is never used again, so no old key can come back to life.
        if slot.generation != 0 {
            self.free.push(index);
        }
        self.len -= 1;
        heap.footprint -= Self::FOOTPRINT;
        record
    }

    /// The only way to change a record, and so the write barrier of all the world's tables.
    #[inline]
    pub fn edit(&mut self, heap: &mut Heap, index: Index) -> &mut T {
        let record = &mut self.slots[index.position()].record;
        if heap.marking {
            shade_record(heap, record);
        }
        record
    }

    #[inline]
    pub fn key(&self, index: Index) -> Key<T> {
        Key::from_word(u64::from(self.slots[index.position()].generation) << 32 | u64::from(index.0.get()))
    }

    #[inline]
    pub fn find(&self, key: Key<T>) -> Option<Index> {
        let index = Index::from_bits(key.0 as u32)?;
        let generation = self.slots.get(index.position())?.generation;
        (generation == (key.0 >> 32) as u32 && generation % 2 == 1).then_some(index)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn indices(&self) -> impl Iterator<Item = Index> {
        let occupied = (1..).zip(&self.slots).filter(|(_, slot)| slot.generation % 2 == 1);
        occupied.filter_map(|(bits, _)| Index::from_bits(bits))
    }

    /// Marks what a slice of the records refers to, and tells whether there are more.
    pub fn shade(&self, heap: &mut Heap, range: &Range<usize>) -> bool {
        self.slots.iter().take(range.end).skip(range.start).for_each(|slot| shade_record(heap, &slot.record));
        range.end < self.slots.len()
    }
}

#[inline(never)]
fn shade_record(heap: &mut Heap, record: &impl Record) {
    record.references().for_each(|object| heap.shade(object));
}

impl<T> std::ops::Index<Index> for Slab<T> {
    type Output = T;

    /// A record that has been removed reads as the default.
    #[inline]
    fn index(&self, index: Index) -> &T {
        &self.slots[index.position()].record
    }
}
