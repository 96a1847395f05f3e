//! Strings and buffers that have an allocation of their own.
//!
//! Four words lie in front of each: one for alignment, the number of its owners, its size and its mark. Its owners are
//! the heap, while the object is in it, and each snapshot that was taken meanwhile.

use std::alloc::Layout;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Heap, Ref};

const PREFIX: usize = 32;
const ALIGNMENT: usize = 16;

/// One owner's claim on the allocation of a large object.
pub(super) struct Share(Ref);

impl Share {
    /// # Safety
    /// `object` is a large object that has an owner.
    pub unsafe fn of(object: Ref) -> Self {
        let share = Self(object);
        share.owners().fetch_add(1, Ordering::Relaxed);
        share
    }

    fn owners(&self) -> &AtomicUsize {
        // SAFETY: the allocation lasts as long as the share, and this word is used in no other way.
        unsafe { AtomicUsize::from_ptr(self.0.words().sub(3).cast()) }
    }

    /// The size of the whole allocation.
    fn size(&self) -> usize {
        // SAFETY: the allocation lasts as long as the share, and this word never changes.
        unsafe { self.0.words().sub(2).read() as usize }
    }

    /// The start and length of the mark and the object.
    pub fn changing_bytes(&self) -> (*mut u8, usize) {
        (self.0.words().wrapping_sub(1).cast(), self.size() - PREFIX + 8)
    }
}

impl Clone for Share {
    fn clone(&self) -> Self {
        // SAFETY: this share is an owner.
        unsafe { Self::of(self.0) }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.owners().fetch_sub(1, Ordering::AcqRel) == 1 {
            // SAFETY: this was the last owner, and `allocate_large` used this very layout.
            unsafe {
                let layout = Layout::from_size_align_unchecked(self.size(), ALIGNMENT);
                std::alloc::dealloc(self.0.words().cast::<u8>().sub(PREFIX), layout);
            }
        }
    }
}

impl Heap {
    pub(super) fn allocate_large(&mut self, bytes: usize) -> Option<Ref> {
        let layout = Layout::from_size_align(bytes.checked_add(PREFIX)?, ALIGNMENT).ok()?;
        if !self.has_room_for(layout.size()) {
            return None;
        }
        // SAFETY: the layout is not empty, and starts with the prefix.
        let object = unsafe {
            let prefix = std::ptr::NonNull::new(std::alloc::alloc(layout))?.cast::<[u64; 4]>();
            prefix.write([0, 1, layout.size() as u64, self.marking.into()]);
            Ref::at(prefix.add(1).as_ptr().expose_provenance())
        };
        self.footprint += layout.size();
        self.swept_large.push(object);
        Some(object)
    }

    /// # Safety
    /// `object` came from `allocate_large`, has just been taken from a list of large objects, and is not used again.
    pub(super) unsafe fn free_large(&mut self, object: Ref) {
        self.footprint -= Share(object).size();
    }

    /// Only for a heap that is about to end, or to be overwritten.
    pub(super) fn free_all_large(&mut self) {
        while let Some(object) = self.swept_large.pop().or_else(|| self.cycle.unswept_large.pop()) {
            // SAFETY: each large object is in one of those lists, once.
            unsafe { self.free_large(object) };
        }
    }
}
