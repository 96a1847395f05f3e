//! Snapshots: plain copies of a world's pages and tables, for rollback.

use std::fmt;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::World;
use crate::heap::HeapCopy;
use crate::world::Tables;

/// The buffer of the last snapshot of a machine that was dropped. Fresh memory costs several times what the copy does.
/// The address of this also tells machines apart.
pub(crate) type SpareBuffer = Mutex<Vec<MaybeUninit<u8>>>;

/// A world at one moment, to which only that world can go back. Clones share one copy.
#[derive(Clone)]
pub struct Snapshot(Arc<Copy>);

struct Copy {
    origin: Weak<SpareBuffer>,
    heap: HeapCopy,
    tables: Tables,
    globals: Vec<u64>,
}

// SAFETY: the addresses in a copy are followed only by `World::restore`, which has their world to itself, and by the
// shares in large objects, which count atomically.
unsafe impl Send for Copy {}
// SAFETY: as above; nothing changes a copy.
unsafe impl Sync for Copy {}

impl Drop for Copy {
    fn drop(&mut self) {
        if let Some(spare) = self.origin.upgrade() {
            *spare.lock().unwrap_or_else(PoisonError::into_inner) = self.heap.take_buffer();
        }
    }
}

impl Snapshot {
    /// The number of steps that the world had taken.
    pub fn frame(&self) -> u64 {
        self.0.tables.clocks.frame
    }

    /// About how many bytes it holds.
    pub fn size(&self) -> usize {
        self.0.heap.size() + self.0.tables.size() + size_of_val(&self.0.globals[..])
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("frame", &self.frame()).field("size", &self.size()).finish()
    }
}

/// A snapshot was taken of another world, or of this one before it was loaded or reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForeignSnapshot;

impl fmt::Display for ForeignSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the snapshot is of another world, or from before this one was loaded or reloaded")
    }
}

impl std::error::Error for ForeignSnapshot {}

impl World {
    /// Copies the world, at about the speed of memory.
    pub fn snapshot(&self) -> Snapshot {
        let machine = &*self.machine;
        let buffer = std::mem::take(&mut *machine.spare_buffer.lock().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: the globals are that many words.
        let globals = unsafe { std::slice::from_raw_parts(machine.globals, machine.program.global_words()) };
        Snapshot(Arc::new(Copy {
            origin: Arc::downgrade(&machine.spare_buffer),
            heap: machine.heap.copy(buffer),
            tables: machine.world.clone(),
            globals: globals.to_vec(),
        }))
    }

    /// Goes back, or forward, to a snapshot of this world. It can be used again.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), ForeignSnapshot> {
        let (machine, copy) = (&mut *self.machine, &*snapshot.0);
        // A `Weak` keeps its address from being used again, so this cannot mistake a later machine for an earlier one.
        if !std::ptr::eq(copy.origin.as_ptr(), Arc::as_ptr(&machine.spare_buffer)) {
            return Err(ForeignSnapshot);
        }
        // SAFETY: the copy is of this machine, and between steps only the globals and the tables refer into the heap.
        unsafe {
            machine.heap.go_back_to(&copy.heap);
            machine.globals.copy_from_nonoverlapping(copy.globals.as_ptr(), copy.globals.len());
        }
        machine.world = copy.tables.clone();
        Ok(())
    }
}
