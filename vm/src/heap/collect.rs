//! The collector: incremental mark and sweep, paced by allocation.
//!
//! It marks a *snapshot*: whatever was reachable when the cycle began survives it, and so does whatever is made during
//! it. The stacks and globals are therefore read once, at the start, and new objects need no barrier. The price is
//! that a reference which is overwritten or dropped from an object or a table must be shown to
//! [`Heap::before_dropping`], in case it was the last way to something that the snapshot holds.
//!
//! Work is counted in words looked at, never in time, so a run is repeatable. Collections and the world's tables are
//! scanned in slices, so no single piece of work is large.

use super::object::{LARGE, STATIC};
use super::page::{self, Page, Swept};
use super::{Heap, List, Map, Ref, Run, Shape, prefetch, references_in};
use crate::link::{Program, TypeLayout};
use crate::machine::Machine;

/// Allocating a word pays for looking at this many, so marking ends before the heap grows by another fifth.
const WORK_PER_WORD: usize = 5;
/// The work that each step of the world adds, so that a cycle ends even if scripts stop allocating.
const WORK_PER_STEP: usize = 16 << 10;
const WORK_PER_PAGE_SWEPT: usize = 128;
/// The elements of a collection, or the records of a table, that are scanned at a time.
const SLICE: usize = 256;
/// The work after which a test mode gives way to pacing, since collecting a large heap every time would never end.
const STRESS_WORK: usize = 40_000_000;

/// In place of an element: the object has been reached, but not yet looked at or marked. By the time that it is, the
/// processor has fetched it.
const UNSEEN: usize = usize::MAX;

/// The bytes that are allocated between the end of one cycle and the start of the next.
///
/// A large heap grows by half, which keeps it under twice its live data. A smaller one trades a few megabytes for fewer
/// cycles, and a tiny one stays in the processor's caches.
fn growth(live: usize) -> usize {
    (live / 2).max(live.saturating_mul(3).clamp(1 << 20, 12 << 20))
}

/// When the collector runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collector {
    /// In slices, in proportion to allocation.
    #[default]
    Paced,
    /// A test mode that finds missing roots: a full collection at every allocation, with dead objects overwritten.
    /// After about a second's worth of collecting, it becomes `Paced`.
    AtEveryAllocation,
    /// A test mode that finds missing barriers: a cycle is always under way, and takes a tiny step at every allocation.
    /// It becomes `Paced` in the same way.
    Interleaved,
}

/// How far the current collection has got.
#[derive(Clone)]
pub(super) struct Cycle {
    mode: Collector,
    /// Marked objects whose references have not been looked at, each with the element at which to go on, and objects
    /// that are [`UNSEEN`].
    grey: Vec<(Ref, usize)>,
    /// How many records of the world's tables have been scanned, or `None` once all have.
    table_cursor: Option<usize>,
    pub unswept_pages: Vec<Page>,
    pub unswept_large: Vec<Ref>,
    /// The bytes allocated since the last cycle ended, or since the collector last worked on this one.
    allocated: usize,
    /// The bytes that marking has found so far.
    live: usize,
    stress_work: usize,
}

impl Cycle {
    pub fn new(mode: Collector) -> Self {
        Self {
            mode,
            grey: Vec::new(),
            table_cursor: None,
            unswept_pages: Vec::new(),
            unswept_large: Vec::new(),
            allocated: 0,
            live: 0,
            stress_work: 0,
        }
    }

    pub fn is_stressing(&self) -> bool {
        self.mode != Collector::Paced
    }
}

impl Heap {
    pub(super) fn count_allocation(&mut self, bytes: usize) {
        self.cycle.allocated = self.cycle.allocated.saturating_add(bytes);
        self.handed_out += bytes as u64;
    }

    /// Takes all that has been allocated to be alive, as it is after a load, so that no cycle starts on its account.
    pub fn presume_alive(&mut self) {
        self.cycle.live += std::mem::take(&mut self.cycle.allocated);
    }

    /// The write barrier: call it with a reference that an object or a table is about to lose.
    #[inline]
    pub fn before_dropping(&mut self, old: Option<Ref>) {
        if self.marking
            && let Some(old) = old
        {
            self.shade(old);
        }
    }

    /// Whether marking has found an instance of a class.
    pub fn is_marked(&self, instance: Ref) -> bool {
        assert!(matches!(instance.shape(), Shape::Instance(_)));
        // SAFETY: only strings and buffers lie outside pages.
        unsafe { page::is_marked(instance) }
    }

    /// Marks an object, and queues it to have its references marked.
    #[inline(always)]
    pub fn shade(&mut self, object: Ref) {
        if self.mark(object) {
            self.cycle.grey.push((object, 0));
        }
    }

    /// Marks an object, and tells whether it has yet to be scanned.
    #[inline(always)]
    fn mark(&mut self, object: Ref) -> bool {
        if matches!(object.shape(), Shape::Text | Shape::Buffer) {
            self.mark_leaf(object);
            return false;
        }
        // SAFETY: only strings and buffers lie outside pages.
        unsafe { page::mark(object) }
    }

    #[inline(never)]
    fn mark_leaf(&mut self, object: Ref) {
        match object.extra() & (LARGE | STATIC) {
            // SAFETY: with neither flag, it lies in a page.
            0 => self.cycle.live += unsafe { usize::from(page::mark(object)) * page::cell_size(object) },
            LARGE => {
                // SAFETY: a large object has its size and its mark in front.
                let [size, mark] = unsafe { &mut *object.words().sub(2).cast::<[u64; 2]>() };
                self.cycle.live += if std::mem::replace(mark, 1) == 0 { *size as usize } else { 0 };
            }
            _ => {}
        }
    }

    /// Shades the references of `count` values that lie `stride` words apart.
    ///
    /// # Safety
    /// Those values are live, and have their references at the word offsets `references`.
    #[inline]
    pub(super) unsafe fn shade_values(&mut self, start: *const u64, count: usize, stride: usize, references: &[u32]) {
        for index in 0..if references.is_empty() { 0 } else { count } {
            // SAFETY: as the caller says.
            unsafe { references_in(start.add(index * stride), references) }.for_each(|object| self.shade(object));
        }
    }

    /// Queues the references of one value. Only scanning may, since nothing else is sure to queue a reference just once.
    ///
    /// # Safety
    /// The value is live, and has its references at the word offsets `references`.
    #[inline(always)]
    unsafe fn reach(&mut self, value: *const u64, references: &[u32]) {
        // SAFETY: as the caller says.
        for object in unsafe { references_in(value, references) } {
            prefetch(object.words());
            self.cycle.grey.push((object, UNSEEN));
        }
    }

    /// Queues what one grey object refers to, or a slice of that, and gives the work done.
    #[inline(always)]
    fn scan(&mut self, program: &Program, object: Ref, from: usize) -> usize {
        if from == UNSEEN && !self.mark(object) {
            return 1;
        }
        let from = if from == UNSEEN { 0 } else { from };
        let (start, layout) = match object.shape() {
            Shape::Instance(class) => (object.words(), &program.class(class).value),
            Shape::Typed(ty) => match program.type_layout(ty) {
                TypeLayout::Boxed(layout) => (object.words().wrapping_add(1), layout),
                TypeLayout::List(element) => {
                    // SAFETY: the shape says that it is a list.
                    let list = unsafe { List::new(object) };
                    return self.scan_slice(object, list.buffer(), list.len(), element, from);
                }
                TypeLayout::Map(map) => {
                    // SAFETY: the shape says that it is a map or set.
                    let table = unsafe { Map::new(object) };
                    return self.scan_slice(object, table.buffer(), table.entries_used(), &map.entry, from);
                }
            },
            Shape::TextView | Shape::Text | Shape::Buffer => {
                // SAFETY: of these three only a view is ever grey, and its buffer is its last word.
                unsafe { object.reference(super::text::VIEW_BUFFER) }.into_iter().for_each(|it| self.mark_leaf(it));
                self.cycle.live += 24;
                return 3;
            }
        };
        // SAFETY: the layout is that of the object's own shape.
        unsafe { self.reach(start, &layout.references) };
        self.cycle.live += layout.words * 8;
        layout.words + 1
    }

    /// The collection may have changed since its last slice, so its buffer and length are given afresh.
    fn scan_slice(
        &mut self,
        owner: Ref,
        buffer: Option<Ref>,
        length: usize,
        element: &crate::link::CellLayout,
        from: usize,
    ) -> usize {
        self.cycle.live += if from == 0 { 32 } else { 0 };
        let Some(buffer) = buffer else { return 4 };
        self.mark_leaf(buffer);
        if element.references.is_empty() || from >= length {
            return 4;
        }
        let count = SLICE.min(length - from);
        if from + count < length {
            self.cycle.grey.push((owner, from + count));
        }
        for index in from..from + count {
            // SAFETY: the buffer holds `length` elements with this layout, after its header.
            unsafe { self.reach(buffer.words().add(1 + index * element.words), &element.references) };
        }
        4 + count * element.references.len()
    }

    /// Ends marking. The runs and the pages with room are forgotten, since sweeping is about to find them again.
    fn start_sweeping(&mut self) {
        self.marking = false;
        self.handed_out = self.bytes_allocated();
        for index in 0..self.spaces.len() {
            *self.run(index) = Run::default();
            self.spaces[index].current = None;
            self.spaces[index].with_room.clear();
        }
        std::mem::swap(&mut self.cycle.unswept_pages, &mut self.swept_pages);
        std::mem::swap(&mut self.cycle.unswept_large, &mut self.swept_large);
    }

    fn is_sweeping(&self) -> bool {
        !self.cycle.unswept_pages.is_empty() || !self.cycle.unswept_large.is_empty()
    }

    fn is_collecting(&self) -> bool {
        self.marking || self.is_sweeping()
    }

    fn sweep_one(&mut self) {
        if let Some(object) = self.cycle.unswept_large.pop() {
            // SAFETY: a large object has its mark in front, and an unmarked one cannot be reached.
            unsafe {
                match object.words().sub(1).replace(0) {
                    0 => self.free_large(object),
                    _ => self.swept_large.push(object),
                }
            }
        } else if let Some(page) = self.cycle.unswept_pages.pop() {
            match page.sweep(self.cycle.is_stressing()) {
                Swept::Empty => {
                    self.footprint -= page::SIZE;
                    return self.pages.give_back(page);
                }
                Swept::HasRoom { space } => self.spaces[space].with_room.push(page),
                Swept::Full => {}
            }
            self.swept_pages.push(page);
        }
    }
}

impl Machine {
    /// Does the collector's share of work for what has been allocated since it was last asked.
    pub(super) fn pace_collector(&mut self) {
        let cycle = &self.heap.cycle;
        if self.heap.is_collector_stopped {
            return;
        }
        if cycle.is_stressing() {
            return self.stress_collector();
        }
        if !self.heap.is_collecting() {
            if cycle.allocated < growth(cycle.live) {
                return;
            }
            self.start_marking();
        }
        let owed = std::mem::take(&mut self.heap.cycle.allocated) / 8 * WORK_PER_WORD;
        self.collect_for(owed);
    }

    fn stress_collector(&mut self) {
        let work = if self.heap.cycle.mode == Collector::AtEveryAllocation {
            self.collect_fully()
        } else {
            if !self.heap.is_collecting() {
                self.start_marking();
            }
            // Sweeping at once keeps the barrier on for nearly all of the time.
            self.collect_for(8) + if self.heap.marking { 0 } else { self.collect_for(usize::MAX) }
        };
        let cycle = &mut self.heap.cycle;
        cycle.stress_work += work;
        if cycle.stress_work > STRESS_WORK {
            cycle.mode = Collector::Paced;
        }
    }

    /// Moves a cycle that is under way on by one step's share.
    pub(crate) fn collect_between_steps(&mut self) {
        if !self.heap.cycle.is_stressing() {
            self.collect_for(WORK_PER_STEP);
        }
    }

    /// Frees everything that cannot be reached now, and gives the work done.
    pub(crate) fn collect_fully(&mut self) -> usize {
        if self.heap.is_collector_stopped {
            return 0;
        }
        let earlier_cycle = self.collect_for(usize::MAX);
        self.start_marking();
        earlier_cycle + self.collect_for(usize::MAX)
    }

    /// Works on the cycle under way until about `budget` is spent or the cycle ends, and gives the work done.
    fn collect_for(&mut self, budget: usize) -> usize {
        let (heap, program) = (&mut self.heap, self.program);
        let mut work = 0;
        while heap.marking && work < budget {
            if let Some((object, from)) = heap.cycle.grey.pop() {
                work += heap.scan(program, object, from);
            } else if let Some(from) = heap.cycle.table_cursor {
                let more = self.world.shade_records(heap, from..from + SLICE);
                heap.cycle.table_cursor = more.then_some(from + SLICE);
                work += if more { 4 * SLICE } else { 4 };
            } else {
                self.world.host.forget_unmarked(heap);
                heap.start_sweeping();
            }
        }
        while heap.is_sweeping() && work < budget {
            heap.sweep_one();
            work += WORK_PER_PAGE_SWEPT;
        }
        work
    }

    /// Takes the snapshot: marks what the stacks and globals hold, and turns the barrier on.
    fn start_marking(&mut self) {
        let heap = &mut self.heap;
        heap.marking = true;
        (heap.cycle.live, heap.cycle.allocated, heap.cycle.table_cursor) = (0, 0, Some(0));
        for index in 0..heap.spaces.len() {
            page::mark_run(*heap.run(index), heap.spaces[index].cell_size);
        }

        self.held.iter().for_each(|&object| heap.shade(object));
        self.world.shade_queues(heap);
        self.world.host.shade(heap);
        self.interpreter.for_each_root(|object| heap.shade(object));
        // SAFETY: the globals have this layout, and those that have not started are zero.
        unsafe { heap.shade_values(self.globals, 1, 0, self.program.global_references()) };
        let mut frame = self.root_frames;
        while !frame.is_null() {
            // SAFETY: back ends link only whole frames of live references, and unlink each before it goes away.
            unsafe {
                heap.shade_values(frame.add(1).cast(), (*frame).count, 1, &[0]);
                frame = (*frame).outer;
            }
        }
    }
}
