//! Copies of a heap that go back to the very addresses they came from, so that no reference has to change.
//!
//! A heap keeps its pages until it ends. A large object would be freed, so a copy takes a share in its allocation.

use std::mem::MaybeUninit;

use super::chunks::FreePages;
use super::collect::Cycle;
use super::large::Share;
use super::page::{self, Page};
use super::{Heap, Ref, Run, Space};

pub(crate) struct HeapCopy {
    /// The pages in use, then the large objects, in the order of [`blocks`].
    bytes: Vec<MaybeUninit<u8>>,
    marking: bool,
    runs: Vec<Run>,
    spaces: Vec<Space>,
    free_pages: FreePages,
    swept_pages: Vec<Page>,
    swept_large: Vec<Ref>,
    footprint: usize,
    handed_out: u64,
    cycle: Cycle,
    shares: Vec<Share>,
}

/// The start and length of all that has to be copied.
fn blocks<'a>(swept: &'a [Page], cycle: &'a Cycle, shares: &'a [Share]) -> impl Iterator<Item = (*mut u8, usize)> {
    let pages = swept.iter().chain(&cycle.unswept_pages).map(|page| (page.start(), page::SIZE));
    pages.chain(shares.iter().map(Share::changing_bytes))
}

impl HeapCopy {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Gives up the copy for the sake of its buffer.
    pub fn take_buffer(&mut self) -> Vec<MaybeUninit<u8>> {
        std::mem::take(&mut self.bytes)
    }
}

impl Heap {
    /// Copies the heap, into `bytes` if that is large enough.
    pub fn copy(&self, mut bytes: Vec<MaybeUninit<u8>>) -> HeapCopy {
        // SAFETY: these are the heap's large objects.
        let share = |&object: &Ref| unsafe { Share::of(object) };
        let shares: Vec<_> = self.swept_large.iter().chain(&self.cycle.unswept_large).map(share).collect();
        bytes.clear();
        bytes.reserve(blocks(&self.swept_pages, &self.cycle, &shares).map(|(_, length)| length).sum());
        for (start, length) in blocks(&self.swept_pages, &self.cycle, &shares) {
            // SAFETY: the block is the heap's own, and no script is running.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start.cast(), length) });
        }
        HeapCopy {
            bytes,
            marking: self.marking,
            // SAFETY: there is a run for each space.
            runs: unsafe { std::slice::from_raw_parts(self.runs, self.spaces.len()) }.to_vec(),
            spaces: self.spaces.clone(),
            free_pages: self.pages.note_free(),
            swept_pages: self.swept_pages.clone(),
            swept_large: self.swept_large.clone(),
            footprint: self.footprint,
            handed_out: self.handed_out,
            cycle: self.cycle.clone(),
            shares,
        }
    }

    /// # Safety
    /// `copy` was made of this heap, and whatever else refers into the heap goes back to that moment too.
    pub unsafe fn go_back_to(&mut self, copy: &HeapCopy) {
        self.free_all_large();
        // These are the heap's own shares from now on.
        copy.shares.iter().for_each(|share| std::mem::forget(share.clone()));
        let mut source = copy.bytes.as_ptr().cast::<u8>();
        for (start, length) in blocks(&copy.swept_pages, &copy.cycle, &copy.shares) {
            // SAFETY: the block is still allocated, and these are the bytes that were taken from it.
            unsafe {
                start.copy_from_nonoverlapping(source, length);
                source = source.add(length);
            }
        }
        copy.runs.iter().enumerate().for_each(|(space, &run)| *self.run(space) = run);
        self.spaces.clone_from(&copy.spaces);
        self.pages.set_free(&copy.free_pages);
        self.swept_pages.clone_from(&copy.swept_pages);
        self.swept_large.clone_from(&copy.swept_large);
        (self.marking, self.cycle) = (copy.marking, copy.cycle.clone());
        (self.footprint, self.handed_out) = (copy.footprint, copy.handed_out);
    }
}
