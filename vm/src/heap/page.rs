//! Pages: aligned blocks of equal cells, with their mark bits in front.
//!
//! A page has two bitmaps, with a bit for each word, set at the start of a cell. `occupied` is what the last finished
//! collection found, and is where the allocator looks for runs. `marked` belongs to the collection under way. Sweeping
//! a page moves one into the other, and touches no object.

use super::{Ref, Run};

pub(super) const SIZE: usize = 32 << 10;
pub(super) const FIRST_CELL: usize = size_of::<Header>().next_multiple_of(16);
const BITMAP_WORDS: usize = SIZE / 8 / 64;

/// Fills dead cells in the test modes. As a reference it points nowhere, and as a header it names no shape.
const POISON: u8 = 0xDB;

#[repr(C)]
struct Header {
    marked: [u64; BITMAP_WORDS],
    occupied: [u64; BITMAP_WORDS],
    space: usize,
    cell_size: usize,
}

/// The address of a page that is in use.
#[derive(Clone, Copy)]
pub(super) struct Page(usize);

/// What sweeping left of a page.
pub(super) enum Swept {
    Empty,
    HasRoom { space: usize },
    Full,
}

/// The word and the bit of a bitmap that stand for the cell at `offset`.
#[inline]
fn bit(offset: usize) -> (usize, u64) {
    (offset / 8 / 64 % BITMAP_WORDS, 1 << (offset / 8 % 64))
}

impl Page {
    /// Starts an empty page for a space.
    ///
    /// # Safety
    /// `address` is that of [`SIZE`] unused bytes, aligned as much, which last as long as the heap.
    pub unsafe fn new(address: usize, space: usize, cell_size: usize) -> Self {
        let header = Header { marked: [0; BITMAP_WORDS], occupied: [0; BITMAP_WORDS], space, cell_size };
        // SAFETY: as the caller says.
        unsafe { std::ptr::with_exposed_provenance_mut::<Header>(address).write(header) };
        Self(address)
    }

    #[inline]
    fn around(address: usize) -> Self {
        Self(address & !(SIZE - 1))
    }

    pub fn start(self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    #[inline]
    fn header(&mut self) -> &mut Header {
        // SAFETY: `new` wrote a header here. Only this module reads it, one short borrow at a time.
        unsafe { &mut *std::ptr::with_exposed_provenance_mut(self.0) }
    }

    /// Takes the first free cells at or after `offset`, and moves that past them.
    pub fn next_run(&mut self, offset: &mut usize, one_cell: bool) -> Option<Run> {
        let base = self.0;
        let Header { occupied, cell_size, .. } = self.header();
        let cells_end = SIZE - (SIZE - FIRST_CELL) % *cell_size;
        let start = (*offset..cells_end).step_by(*cell_size).find(|&cell| occupied[bit(cell).0] & bit(cell).1 == 0)?;
        let (first_word, first_bit) = bit(start);
        *offset = if one_cell {
            // Recording the cell lets sweeping tell when it dies, and poison it.
            occupied[first_word] |= first_bit;
            start + *cell_size
        } else {
            let later = |word: usize| occupied[word] & if word == first_word { !(first_bit - 1) } else { !0 };
            let next = (first_word..BITMAP_WORDS).find(|&word| later(word) != 0);
            next.map_or(cells_end, |word| (word * 64 + later(word).trailing_zeros() as usize) * 8)
        };
        Some(Run { cursor: base + start, limit: base + *offset })
    }

    /// Frees every cell that is not marked, and clears the marks.
    pub fn sweep(mut self, poison: bool) -> Swept {
        if poison {
            self.poison_dead_cells();
        }
        let header = self.header();
        header.occupied = std::mem::replace(&mut header.marked, [0; BITMAP_WORDS]);
        match header.occupied.iter().map(|word| word.count_ones() as usize).sum() {
            0 => Swept::Empty,
            cells if cells < (SIZE - FIRST_CELL) / header.cell_size => Swept::HasRoom { space: header.space },
            _ => Swept::Full,
        }
    }

    fn poison_dead_cells(mut self) {
        let base = self.0;
        let header = self.header();
        for word in 0..BITMAP_WORDS {
            let mut dead = header.occupied[word] & !header.marked[word];
            while dead != 0 {
                let cell = base + (word * 64 + dead.trailing_zeros() as usize) * 8;
                // SAFETY: a set bit stands for a whole cell of this page, and nothing can reach this one.
                unsafe { std::ptr::with_exposed_provenance_mut::<u8>(cell).write_bytes(POISON, header.cell_size) };
                dead &= dead - 1;
            }
        }
    }
}

/// Marks an object, and tells whether it was unmarked.
///
/// # Safety
/// The object lies in a page.
#[inline]
pub(super) unsafe fn mark(object: Ref) -> bool {
    let (word, bit) = bit(object.address());
    let mut page = Page::around(object.address());
    let marks = &mut page.header().marked[word];
    let was_unmarked = *marks & bit == 0;
    *marks |= bit;
    was_unmarked
}

/// Whether an object has been marked.
///
/// # Safety
/// The object lies in a page.
pub(super) unsafe fn is_marked(object: Ref) -> bool {
    let (word, bit) = bit(object.address());
    Page::around(object.address()).header().marked[word] & bit != 0
}

/// The size of the cell that holds an object.
///
/// # Safety
/// The object lies in a page.
#[inline]
pub(super) unsafe fn cell_size(object: Ref) -> usize {
    Page::around(object.address()).header().cell_size
}

/// Marks the cells of a run ahead of their use, since whatever is made during a collection survives it.
pub(super) fn mark_run(run: Run, cell_size: usize) {
    for cell in (run.cursor..run.limit).step_by(cell_size) {
        let (word, bit) = bit(cell);
        Page::around(cell).header().marked[word] |= bit;
    }
}
