//! The memory behind all pages. It comes from the system in chunks, and is kept until the world ends.

use std::alloc::Layout;

use super::page::{self, Page};

/// That of a huge page on x86-64 and ARM64.
const CHUNK_SIZE: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Pages {
    chunks: Vec<Chunk>,
    free: Vec<usize>,
}

/// Which pages were free at some moment: these, and all in later chunks.
pub(super) struct FreePages {
    pages: Vec<usize>,
    chunks: usize,
}

struct Chunk {
    address: usize,
    layout: Layout,
}

impl Chunk {
    /// A huge page is much cheaper to touch and to find than the 512 in its place, but it is paid for whole. So a small
    /// world, of which a host may have many, has none.
    fn new(is_huge: bool) -> Option<Self> {
        let layout = Layout::from_size_align(CHUNK_SIZE, if is_huge { CHUNK_SIZE } else { page::SIZE }).ok()?;
        // SAFETY: the layout is not empty.
        let start = std::ptr::NonNull::new(unsafe { std::alloc::alloc(layout) })?.as_ptr();
        #[cfg(target_os = "linux")]
        if is_huge {
            // SAFETY: this is advice about memory that the chunk owns, and changes nothing in it.
            unsafe { libc::madvise(start.cast(), CHUNK_SIZE, libc::MADV_HUGEPAGE) };
        }
        Some(Self { address: start.expose_provenance(), layout })
    }

    /// Last first.
    fn pages(&self) -> impl Iterator<Item = usize> + use<> {
        (self.address..self.address + CHUNK_SIZE).step_by(page::SIZE).rev()
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout, and the heap's objects die with the heap.
        unsafe { std::alloc::dealloc(std::ptr::with_exposed_provenance_mut(self.address), self.layout) };
    }
}

impl Pages {
    /// An empty page for a space, unless the system has no more memory.
    pub fn take(&mut self, space: usize, cell_size: usize) -> Option<Page> {
        if self.free.is_empty() {
            let chunk = Chunk::new(!self.chunks.is_empty())?;
            self.free.extend(chunk.pages());
            self.chunks.push(chunk);
        }
        // SAFETY: a free address is that of an unused page of a live chunk.
        self.free.pop().map(|address| unsafe { Page::new(address, space, cell_size) })
    }

    pub fn give_back(&mut self, page: Page) {
        self.free.push(page.start().addr());
    }

    pub fn note_free(&self) -> FreePages {
        FreePages { pages: self.free.clone(), chunks: self.chunks.len() }
    }

    pub fn set_free(&mut self, noted: &FreePages) {
        self.free.clear();
        self.free.extend(self.chunks[noted.chunks..].iter().flat_map(Chunk::pages));
        self.free.extend(&noted.pages);
    }
}
