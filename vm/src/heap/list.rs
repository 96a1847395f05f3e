//! Lists: a length, a capacity and a buffer of elements that lie in place, unboxed.
//!
//! The methods take elements as words, and check their number. That the words are well typed is the caller's promise.

use std::ops::Range;

use gambol_bytecode::TypeId;

use super::{Heap, Ref, Shape};
use crate::abi::offsets;
use crate::fault::Outcome;
use crate::link::CellLayout;
use crate::machine::Machine;

pub(super) const LENGTH: usize = offsets::LENGTH / 8;
pub(super) const BUFFER: usize = offsets::BUFFER / 8;
pub(super) const CAPACITY: usize = offsets::CAPACITY / 8;

/// The most elements of a collection. It also bounds those whose elements take no memory.
pub(super) const MOST_ELEMENTS: usize = 1 << 30;
pub(super) const LIMIT: &str = "one collection is limited to 2^30 elements";

/// Sets the length of a list, map or set, and moves its version on if that is a change.
///
/// # Safety
/// The collection holds that many elements.
#[inline]
pub(super) unsafe fn set_length(collection: Ref, length: usize) {
    // SAFETY: every collection has its length and its version in these places.
    unsafe {
        let changed = collection.word(LENGTH) != length as u64;
        collection.set_extra(collection.extra().wrapping_add(u32::from(changed)));
        collection.set_word(LENGTH, length as u64);
    }
}

/// A live list.
#[derive(Clone, Copy)]
pub(crate) struct List(Ref);

impl List {
    /// The words of a list itself.
    pub const WORDS: usize = 4;
    /// That of its first buffer.
    pub const LEAST_CAPACITY: usize = 3;

    /// # Safety
    /// `object` is a list.
    #[inline]
    pub unsafe fn new(object: Ref) -> Self {
        Self(object)
    }

    /// Makes an empty list of type `ty`, with room for `capacity` elements, and adds it to `Machine::held`.
    pub fn allocate(machine: &mut Machine, ty: TypeId, capacity: usize) -> Outcome<Self> {
        let list = Self(machine.allocate_zeroed(machine.program.collection_allocation(ty))?);
        machine.held.push(list.0);
        list.reserve(machine, capacity).map(|()| list)
    }

    #[inline]
    pub fn object(self) -> Ref {
        self.0
    }

    #[inline]
    pub fn len(self) -> usize {
        // SAFETY: a list has this word.
        unsafe { self.0.word(LENGTH) as usize }
    }

    #[inline]
    fn capacity(self) -> usize {
        // SAFETY: a list has this word.
        unsafe { self.0.word(CAPACITY) as usize }
    }

    #[inline]
    pub(super) fn buffer(self) -> Option<Ref> {
        // SAFETY: a list has this reference.
        unsafe { self.0.reference(BUFFER) }
    }

    #[inline]
    fn layout(self, machine: &Machine) -> &'static CellLayout {
        machine.program.element_layout(self.0.ty())
    }

    /// Where the element at `index` is or would be. It is aligned and not null even without a buffer.
    #[inline]
    fn element(self, index: usize, words: usize) -> *mut u64 {
        self.buffer().map_or(std::ptr::dangling_mut(), Ref::words).wrapping_add(1 + index * words)
    }

    /// The words of all elements.
    ///
    /// # Safety
    /// The list does not change while they are used.
    #[inline]
    pub unsafe fn words<'a>(self, machine: &Machine) -> &'a [u64] {
        // SAFETY: the buffer holds `len` elements.
        unsafe { std::slice::from_raw_parts(self.element(0, 0), self.len() * self.layout(machine).words) }
    }

    /// Makes room for `extra` more elements.
    #[inline]
    pub fn reserve(self, machine: &mut Machine, extra: usize) -> Outcome {
        if extra <= self.capacity() - self.len() { Ok(()) } else { self.grow(machine, extra) }
    }

    #[inline(never)]
    fn grow(self, machine: &mut Machine, extra: usize) -> Outcome {
        let words = self.layout(machine).words;
        let needed = self.len().saturating_add(extra);
        // One short of a power of two, so that with its header a buffer of single words fills its cell.
        let capacity = needed.max((2 * self.capacity() + 1).clamp(Self::LEAST_CAPACITY, MOST_ELEMENTS));
        let bytes = capacity.checked_mul(words * 8).filter(|_| needed <= MOST_ELEMENTS);
        let bytes = bytes.ok_or_else(|| machine.too_large(LIMIT))?;
        let buffer = machine.allocate_blob(Shape::Buffer, bytes.saturating_add(offsets::ELEMENTS))?;
        // SAFETY: the new buffer has room for all elements. They keep their indices, so a scan that is under way goes
        // on in the right place, and the old buffer needs no barrier because nothing is reached through it.
        unsafe {
            buffer.words().add(1).copy_from_nonoverlapping(self.element(0, words), self.len() * words);
            self.0.set_word(BUFFER, buffer.to_word());
            self.0.set_word(CAPACITY, capacity as u64);
        }
        Ok(())
    }

    /// Gives a new list `count` elements of zeros, and tells where they are.
    ///
    /// # Safety
    /// The caller makes them well typed before a script or the collector runs.
    pub unsafe fn lay_out(self, machine: &mut Machine, count: usize) -> Outcome<*mut u64> {
        self.reserve(machine, count)?;
        // SAFETY: there is room for that many.
        unsafe {
            self.element(0, 0).write_bytes(0, count * self.layout(machine).words);
            self.0.set_word(LENGTH, count as u64);
        }
        Ok(self.element(0, 0))
    }

    /// Adds an element at the end.
    ///
    /// # Safety
    /// `value` is a well-typed element, whose references the collector can see.
    #[inline]
    pub unsafe fn push(self, machine: &mut Machine, value: &[u64]) -> Outcome {
        // SAFETY: as the caller says.
        unsafe { self.insert(machine, self.len(), 1, value) }
    }

    /// Adds the elements that have these words at the end.
    ///
    /// # Safety
    /// They are `count` well-typed elements, whose references the collector can see.
    pub unsafe fn extend(self, machine: &mut Machine, count: usize, words: &[u64]) -> Outcome {
        let stride = self.layout(machine).words;
        assert!(count.checked_mul(stride) == Some(words.len()));
        self.reserve(machine, count)?;
        // SAFETY: the target is the room after the last element.
        unsafe {
            self.element(self.len(), stride).copy_from_nonoverlapping(words.as_ptr(), words.len());
            set_length(self.0, self.len() + count);
        }
        Ok(())
    }

    /// Puts `count` copies of an element at `index`, and moves the later ones up.
    ///
    /// # Safety
    /// `value` is a well-typed element, whose references the collector can see.
    #[inline]
    pub unsafe fn insert(self, machine: &mut Machine, index: usize, count: usize, value: &[u64]) -> Outcome {
        let words = value.len();
        assert!(index <= self.len() && words == self.layout(machine).words);
        self.reserve(machine, count)?;
        // SAFETY: there is room for `count` more. A scan goes upwards, so elements that move up are not missed.
        unsafe {
            let gap = self.element(index, words);
            if index < self.len() {
                gap.copy_to(gap.add(count * words), (self.len() - index) * words);
            }
            match *value {
                [] => {}
                [word] => (0..count).for_each(|copy| gap.add(copy).write(word)),
                _ => (0..count).for_each(|copy| gap.add(copy * words).copy_from_nonoverlapping(value.as_ptr(), words)),
            }
            set_length(self.0, self.len() + count);
        }
        Ok(())
    }

    /// Adds copies of some elements of a list of the same type, which may be this one.
    pub fn append(self, machine: &mut Machine, source: Self, range: Range<usize>) -> Outcome {
        assert!(source.0.ty() == self.0.ty() && range.start <= range.end && range.end <= source.len());
        let words = self.layout(machine).words;
        self.reserve(machine, range.len())?;
        // SAFETY: the source range is initialised, and the target is the room after this list's last element.
        unsafe {
            let target = self.element(self.len(), words);
            target.copy_from_nonoverlapping(source.element(range.start, words), range.len() * words);
            set_length(self.0, self.len() + range.len());
        }
        Ok(())
    }

    /// Removes some elements, and moves the later ones down.
    pub fn remove(self, machine: &mut Machine, range: Range<usize>) {
        assert!(range.start <= range.end && range.end <= self.len());
        let layout = self.layout(machine);
        // Those that move down could slip behind a scan that is under way, so they count as dropped too.
        self.before_dropping_from(&mut machine.heap, layout, range.start);
        // SAFETY: both ranges lie within the elements.
        unsafe {
            let later = self.element(range.end, layout.words);
            later.copy_to(self.element(range.start, layout.words), (self.len() - range.end) * layout.words);
            set_length(self.0, self.len() - range.len());
        }
    }

    fn before_dropping_from(self, heap: &mut Heap, layout: &CellLayout, from: usize) {
        if heap.marking {
            let start = self.element(from, layout.words);
            // SAFETY: these are elements of this list.
            unsafe { heap.shade_values(start, self.len() - from, layout.words, &layout.references) };
        }
    }
}
