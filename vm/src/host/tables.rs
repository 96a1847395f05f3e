//! What a world keeps for its host.

use std::any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gambol_bytecode::{ClassId, ImportId, PackageId, TypeId};
use rustc_hash::FxHashMap;

use crate::fault::Outcome;
use crate::heap::{Heap, Ref};
use crate::machine::{Machine, Settings};
use crate::world::TaskId;

/// The part of a world's state that concerns the host. Like the other tables, it is plain data.
#[derive(Clone, Default)]
pub(crate) struct HostTables {
    /// The script object for each key of the host. It is weak: no script can tell an object that nothing refers to from
    /// a new one.
    pub objects: FxHashMap<(ClassId, u64), Ref>,
    /// The calls of `extern task`s that have not ended, by the number of their wait.
    pub waits: BTreeMap<u64, HostWait>,
    /// The closures that the host holds, each for as long as it holds a clone of the token.
    pub kept: Vec<Option<Kept>>,
    vacant: Vec<usize>,
    pub disabled: Vec<PackageId>,
}

#[derive(Clone)]
pub(crate) struct Kept {
    pub token: Arc<()>,
    pub closure: Ref,
    /// The position of its type among the unit's function types.
    pub ty: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct HostWait {
    pub task: TaskId,
    pub import: ImportId,
}

/// What the boundary needs to work, and is no part of a world's state.
pub(crate) struct Scratch {
    /// Tells this world from every other in the process. A reload keeps it, and a load does not.
    pub identity: u64,
    pub(super) tag: u64,
    /// The message that each Rust type has been found to be.
    pub(super) messages: FxHashMap<any::TypeId, TypeId>,
    /// How many more bytes may be copied out of the collection that is being read.
    pub(super) allowance: usize,
}

impl Scratch {
    pub fn new(settings: &Settings) -> Self {
        static WORLDS_MADE: AtomicU64 = AtomicU64::new(0);
        let identity = WORLDS_MADE.fetch_add(1, Ordering::Relaxed);
        Self { identity, tag: settings.tag, messages: FxHashMap::default(), allowance: 0 }
    }
}

impl HostTables {
    /// Keeps a closure alive while the token lives, and says where.
    pub(super) fn keep(&mut self, closure: Ref, ty: usize) -> (usize, Arc<()>) {
        // A host that takes and drops callbacks may never cause a collection, so a full table is tidied too.
        if self.vacant.is_empty() && self.kept.len() == self.kept.capacity() {
            self.release_dropped();
            self.kept.reserve(self.kept.len() - self.vacant.len());
        }
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.kept.push(None);
            self.kept.len() - 1
        });
        let token = Arc::new(());
        self.kept[place] = Some(Kept { token: Arc::clone(&token), closure, ty });
        (place, token)
    }

    /// The closures that the host still holds, in the order of their places.
    pub fn callbacks(&self) -> impl Iterator<Item = (usize, &Kept)> {
        let kept = self.kept.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.as_ref()?)));
        kept.filter(|(_, kept)| Arc::strong_count(&kept.token) > 1)
    }

    /// Keeps a closure in the place that it had before a reload, which is after all that are taken.
    pub fn keep_again(&mut self, place: usize, token: Arc<()>, closure: Ref, ty: usize) {
        self.vacant.extend(self.kept.len()..place);
        self.kept.resize(place, None);
        self.kept.push(Some(Kept { token, closure, ty }));
    }

    /// The closure that was kept with `token`, and its type, unless that was in another world or another timeline.
    #[inline]
    pub(super) fn kept(&self, place: usize, token: &Arc<()>) -> Option<(Ref, usize)> {
        self.kept
            .get(place)?
            .as_ref()
            .filter(|kept| Arc::ptr_eq(&kept.token, token))
            .map(|kept| (kept.closure, kept.ty))
    }

    fn release_dropped(&mut self) {
        for (place, entry) in self.kept.iter_mut().enumerate() {
            if entry.take_if(|kept| Arc::strong_count(&kept.token) == 1).is_some() {
                self.vacant.push(place);
            }
        }
    }

    /// Marks the closures that the host still holds. This table has no barrier, so it is read at once.
    pub fn shade(&mut self, heap: &mut Heap) {
        self.release_dropped();
        self.kept.iter().flatten().for_each(|entry| heap.shade(entry.closure));
    }

    /// Forgets the objects that marking has not found.
    pub fn forget_unmarked(&mut self, heap: &Heap) {
        self.objects.retain(|_, object| heap.is_marked(*object));
    }
}

impl Machine {
    /// The one script object for a key of the host. `held` has it. The class must be an `extern class`.
    pub(super) fn host_object(&mut self, class: ClassId, key: u64) -> Outcome<Ref> {
        let object = match self.world.host.objects.get(&(class, key)) {
            Some(&known) => {
                // It may have been out of reach when this collection took its snapshot.
                self.heap.before_dropping(Some(known));
                known
            }
            None => {
                let object = self.allocate_zeroed(self.program.class_allocation(class))?;
                // SAFETY: the verifier has checked that the one field of an `extern class` is an `int`.
                unsafe { object.set_word(self.program.first_field_word(class), key) };
                self.world.host.objects.insert((class, key), object);
                object
            }
        };
        self.held.push(object);
        Ok(object)
    }
}
