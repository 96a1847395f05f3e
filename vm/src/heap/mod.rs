//! The heap: objects that never move, and an incremental collector.
//!
//! Small objects lie in [pages](page), each of which serves one *space*: a size class, or one component class, so that
//! components lie densely. Allocating bumps a pointer through a [`Run`] of free cells, which machine code does inline.
//! Everything else happens when a run is used up, and that is also when the [collector](collect) takes its turns.
//! No object owns anything outside the heap, so there are no finalisers, and sweeping reads only bitmaps.
//!
//! # The rule that makes the handles here safe
//!
//! [`Ref`] and the typed handles around it are addresses. Making one is `unsafe`, using one is not, so the crate keeps
//! one rule: code that holds a handle across an allocation or a script call makes sure that the collector can reach the
//! object, through `Machine::held` if nothing else does. [`Collector::AtEveryAllocation`] tests that.

mod chunks;
mod collect;
mod key;
mod large;
mod list;
mod map;
mod object;
mod page;
mod shortage;
mod snapshot;
mod text;

use self::chunks::Pages;
pub use self::collect::Collector;
use self::collect::Cycle;
pub(crate) use self::list::List;
pub(crate) use self::map::Map;
pub(crate) use self::object::{Ref, Shape, copy_words, prefetch, references_in};
use self::page::Page;
use self::shortage::Shortage;
pub(crate) use self::snapshot::HeapCopy;
pub(crate) use self::text::{Characters, StaticStr, Str, hash_bits};
use crate::FaultKind;
use crate::fault::{Outcome, Stop};
use crate::link::{Allocation, Program};
use crate::machine::{Machine, Settings};

/// Up to here there is a size class for every word; past it, four for every doubling.
const FINE_CLASSES: usize = 16;
/// The number of size classes, the last of which is 8 KiB. The spaces of components come after them.
pub(crate) const SIZE_CLASSES: usize = FINE_CLASSES + 4 * 6;
/// A string or buffer larger than this gets an allocation of its own.
pub(crate) const LARGEST_PAGED_BLOB: usize = 4096;

/// The smallest size class that holds `bytes`.
#[inline]
pub(crate) fn size_class(bytes: usize) -> u32 {
    let last_word = bytes.div_ceil(8) - 1;
    if last_word < FINE_CLASSES {
        return last_word as u32;
    }
    let doublings = last_word.ilog2() - FINE_CLASSES.ilog2();
    FINE_CLASSES as u32 + 4 * doublings + (last_word >> (doublings + 2)) as u32 % 4
}

/// The size of the cells of a size class.
pub(crate) fn class_size(class: usize) -> usize {
    match class.checked_sub(FINE_CLASSES) {
        None => (class + 1) * 8,
        Some(coarse) => (5 + coarse % 4) * (32 << (coarse / 4)),
    }
}

/// Free cells that lie together: the next object goes at `cursor`, unless that has reached `limit`.
///
/// To allocate inline, check `cursor < limit`, then add the allocation's `size` to `cursor`. The memory is not zeroed.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    /// The address of the next free cell.
    pub cursor: usize,
    /// The address after the last one.
    pub limit: usize,
}

/// The pages in which one space can still allocate.
#[derive(Clone)]
struct Space {
    cell_size: usize,
    /// The page that holds the current run, and the offset at which to look for the next.
    current: Option<(Page, usize)>,
    with_room: Vec<Page>,
}

pub(crate) struct Heap {
    /// Whether the write barrier is on.
    pub marking: bool,
    /// The start of `run_storage`, with one run for each space.
    pub runs: *mut Run,
    _run_storage: Vec<Run>,
    spaces: Vec<Space>,
    pages: Pages,
    /// The pages and large objects that are not waiting to be swept.
    swept_pages: Vec<Page>,
    swept_large: Vec<Ref>,
    /// The bytes of the pages in use, the large objects, and the records in the world's tables.
    pub footprint: usize,
    /// The bytes of every run and large object that has been handed out, but for what was taken back unused.
    handed_out: u64,
    limit: usize,
    cycle: Cycle,
    shortage: Shortage,
    /// While a save is being loaded, whose objects are half built.
    pub is_collector_stopped: bool,
}

impl Heap {
    pub fn new(program: &Program, settings: &Settings) -> Self {
        let sizes = (0..SIZE_CLASSES).map(class_size).chain(program.component_sizes());
        let spaces: Vec<_> = sizes.map(|cell_size| Space { cell_size, current: None, with_room: Vec::new() }).collect();
        let mut run_storage = vec![Run::default(); spaces.len()];
        Self {
            marking: false,
            runs: run_storage.as_mut_ptr(),
            _run_storage: run_storage,
            spaces,
            pages: Pages::default(),
            swept_pages: Vec::new(),
            swept_large: Vec::new(),
            footprint: 0,
            handed_out: 0,
            limit: settings.max_memory,
            cycle: Cycle::new(settings.collector),
            shortage: Shortage::default(),
            is_collector_stopped: false,
        }
    }

    #[inline]
    fn run(&mut self, space: usize) -> &mut Run {
        assert!(space < self.spaces.len());
        // SAFETY: there is a run for each space, and machine code is not using it while Rust has the heap.
        unsafe { &mut *self.runs.add(space) }
    }

    /// The bytes of all the objects that have ever been made.
    pub fn bytes_allocated(&mut self) -> u64 {
        let unused: usize =
            (0..self.spaces.len()).map(|space| *self.run(space)).map(|run| run.limit - run.cursor).sum();
        self.handed_out.saturating_sub(unused as u64)
    }

    /// The most bytes that it may hold.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Changes that, and gives what it was.
    pub fn set_limit(&mut self, limit: usize) -> usize {
        std::mem::replace(&mut self.limit, limit)
    }

    /// Begins a request of the host, which may have let go of anything since the last one.
    #[inline]
    pub fn forget_shortage(&mut self) {
        self.shortage.end();
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.footprint.saturating_add(bytes) <= self.limit
    }

    /// Finds the next free cells of a space, in a new page if need be.
    fn next_run(&mut self, index: usize) -> Option<Run> {
        loop {
            let space = &mut self.spaces[index];
            if let Some((page, offset)) = &mut space.current
                && let Some(run) = page.next_run(offset, self.cycle.is_stressing())
            {
                return Some(run);
            }
            let cell_size = space.cell_size;
            let page = match space.with_room.pop() {
                Some(page) => page,
                None if self.has_room_for(page::SIZE) => {
                    let page = self.pages.take(index, cell_size)?;
                    self.footprint += page::SIZE;
                    self.swept_pages.push(page);
                    page
                }
                None => return None,
            };
            self.spaces[index].current = Some((page, page::FIRST_CELL));
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.free_all_large();
    }
}

impl Machine {
    /// Allocates an object and writes its header. It may collect, so the caller shows its roots first; the new object
    /// must be filled in before the collector can reach it.
    #[inline]
    pub fn allocate(&mut self, allocation: Allocation) -> Outcome<*mut u64> {
        let run = self.heap.run(allocation.space as usize);
        let address = if run.cursor < run.limit {
            run.cursor += allocation.size as usize;
            run.cursor - allocation.size as usize
        } else {
            self.allocate_from_new_run(allocation.space as usize)?
        };
        let object = std::ptr::with_exposed_provenance_mut::<u64>(address);
        // SAFETY: the address is that of a free cell of this space, and an `Allocation` has its space's cell size.
        unsafe { object.write(allocation.header) };
        Ok(object)
    }

    /// Allocates an object whose words after the header are all zero.
    #[inline]
    pub(crate) fn allocate_zeroed(&mut self, allocation: Allocation) -> Outcome<Ref> {
        let object = self.allocate(allocation)?;
        // SAFETY: the cell is `size` bytes long, and the collector takes zero for `none` in any cell.
        unsafe {
            object.add(1).write_bytes(0, allocation.size as usize / 8 - 1);
            Ok(Ref::at(object.expose_provenance()))
        }
    }

    /// Allocates a string or a buffer of `bytes`, header included. The collector does not look inside these.
    #[inline]
    fn allocate_blob(&mut self, shape: Shape, bytes: usize) -> Outcome<Ref> {
        if bytes > LARGEST_PAGED_BLOB {
            return self.allocate_large_blob(shape, bytes);
        }
        let space = size_class(bytes);
        let size = self.heap.spaces[space as usize].cell_size as u32;
        let object = self.allocate(Allocation { header: shape.header(0), space, size })?;
        // SAFETY: it has just been allocated, with a header.
        Ok(unsafe { Ref::at(object.expose_provenance()) })
    }

    #[inline(never)]
    fn allocate_large_blob(&mut self, shape: Shape, bytes: usize) -> Outcome<Ref> {
        self.pace_collector();
        let object = self.or_after_collecting(|heap| heap.allocate_large(bytes))?;
        // SAFETY: the allocation is longer than a header.
        unsafe { object.words().write(shape.header(object::LARGE)) };
        self.heap.count_allocation(bytes);
        Ok(object)
    }

    #[inline(never)]
    fn allocate_from_new_run(&mut self, space: usize) -> Outcome<usize> {
        self.pace_collector();
        let run = self.or_after_collecting(|heap| heap.has_room_for(0).then(|| heap.next_run(space))?)?;
        let cell_size = self.heap.spaces[space].cell_size;
        if self.heap.marking {
            page::mark_run(run, cell_size);
        }
        self.heap.count_allocation(run.limit - run.cursor);
        *self.heap.run(space) = Run { cursor: run.cursor + cell_size, limit: run.limit };
        Ok(run.cursor)
    }

    /// A fault of memory comes only after a full collection, so it does not depend on when the paced one last ran. In a
    /// [shortage], that may be the collection of an earlier allocation.
    fn or_after_collecting<T>(&mut self, mut attempt: impl FnMut(&mut Heap) -> Option<T>) -> Outcome<T> {
        if let Some(found) = attempt(&mut self.heap) {
            return Ok(found);
        }
        self.collect_for_room();
        attempt(&mut self.heap).ok_or_else(|| {
            self.heap.shortage.count_fault();
            self.out_of_memory()
        })
    }

    #[cold]
    fn collect_for_room(&mut self) {
        let allocated = self.heap.bytes_allocated();
        if self.heap.shortage.allows_collection(allocated, self.heap.limit) {
            self.collect_fully();
        }
    }

    /// Faults unless `bytes` more would fit in the heap. For work that is done outside it first.
    pub(crate) fn make_room(&mut self, bytes: usize) -> Outcome {
        self.or_after_collecting(|heap| heap.has_room_for(bytes).then_some(()))
    }

    /// Faults for a `limit` that holds however large the heap may be.
    #[cold]
    pub(crate) fn too_large(&mut self, limit: &str) -> Stop {
        self.raise(FaultKind::Memory, format!("out of memory: {limit}"))
    }

    #[cold]
    pub(crate) fn out_of_memory(&mut self) -> Stop {
        let limit = self.heap.limit;
        let (shift, unit) = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(shift, _)| limit > 0 && limit.trailing_zeros() >= *shift)
            .unwrap_or((0, "bytes"));
        self.raise(FaultKind::Memory, format!("out of memory: the heap is limited to {} {unit}", limit >> shift))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_the_smallest_class_that_holds_it() {
        for bytes in 1..=8192 {
            let smallest = (0..SIZE_CLASSES).find(|&class| class_size(class) >= bytes);
            assert_eq!(Some(size_class(bytes) as usize), smallest, "{bytes} bytes");
        }
    }
}
