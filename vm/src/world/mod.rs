//! The world: entities, components, messages, states, tasks and the frame that drives them.
//!
//! Its state is the heap and the flat [`Tables`] here. Scripts run in the middle of nearly every operation, and may
//! start any other, so all of this module keeps three rules:
//!
//! 1. An operation fixes its recipients first, in `Machine::held` or as keys, and checks each again at its turn.
//! 2. Tables are consistent whenever a script runs. [`Key`]s are kept across one. An index is kept only with
//!    something that keeps its record there (an entity is dying, a task is running), or that tells when it has gone (the
//!    number of a ticket).
//! 3. Bookkeeping does not stop for a fault. While one that ends its callers is unwinding, scripts simply do not run.

mod assembly;
mod calendar;
mod calling;
mod clock;
mod disabling;
mod dormant;
mod emptying;
mod ending;
mod entity;
mod frame;
mod hosting;
mod internals;
mod invariants;
mod listing;
mod message;
mod origin;
mod part;
mod population;
mod prefab;
mod roster;
pub(crate) mod saved;
mod schedule;
mod slab;
mod sleepers;
mod state;
mod task;
mod task_runner;
mod wait;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use gambol_bytecode::{FunctionId, PackageId, Scalar};

use self::calling::Activity;
pub(crate) use self::calling::Owner;
pub(crate) use self::clock::Clock;
use self::clock::Clocks;
use self::dormant::Dormant;
use self::entity::Entity;
pub(crate) use self::entity::EntityId;
pub use self::internals::Internals;
use self::message::Post;
use self::part::PartQueue;
pub(crate) use self::part::{NEXT_PART, Part};
pub use self::population::{Blueprint, Cell, PopulateError};
use self::roster::Rosters;
use self::schedule::Schedule;
pub(crate) use self::slab::Key;
use self::slab::{Index, Slab};
use self::task::Task;
pub(crate) use self::task::TaskId;
use crate::abi::Backend;
use crate::heap::Heap;
use crate::host::{Context, HostTables};
use crate::link::{Entry, Program};
use crate::machine::{Machine, Output, Settings};
use crate::stack::NativeStack;

/// Everything about a world that is not in its heap.
#[derive(Clone)]
pub(crate) struct Tables {
    pub clocks: Clocks,
    pub seed: u64,
    pub random: Option<[u64; 4]>,
    pub quit_requested: bool,
    pub activity: Activity,
    pub host: HostTables,

    entities: Slab<Entity>,
    entities_created: u64,
    /// How many of the entities each mod has spawned.
    spawned_by: BTreeMap<PackageId, usize>,
    /// The living entities that have a name, by its hash and then oldest first.
    /// Snapshots share it until it changes.
    named: Arc<BTreeSet<(u32, u64, Index)>>,
    /// Entities whose hooks come back on when the next phase begins.
    reenabled: Vec<EntityId>,
    rosters: Rosters,
    unstarted: PartQueue,
    /// These are all older than those in `unstarted`.
    dormant: Dormant,
    changed_slots: PartQueue,

    post: Post,
    tasks: Slab<Task>,
    schedule: Schedule,
    /// Branches that were woken while another branch of their task was running.
    overdue_branches: Vec<TaskId>,
    /// The task of `main` or of a test, which it is a fault to cancel.
    lead_task: Option<TaskId>,
}

impl Tables {
    pub fn new(program: &Program, settings: &Settings) -> Self {
        Self {
            clocks: Clocks::default(),
            seed: settings.seed,
            random: None,
            quit_requested: false,
            activity: Activity::default(),
            host: HostTables::default(),
            entities: Slab::default(),
            entities_created: 0,
            spawned_by: BTreeMap::new(),
            named: Arc::default(),
            reenabled: Vec::new(),
            rosters: Rosters::new(program),
            unstarted: PartQueue::default(),
            dormant: Dormant::default(),
            changed_slots: PartQueue::default(),
            post: Post::default(),
            tasks: Slab::default(),
            schedule: Schedule::default(),
            overdue_branches: Vec::new(),
            lead_task: None,
        }
    }

    /// About how many bytes a clone copies.
    pub fn size(&self) -> usize {
        self.entities.size() + self.tasks.size() + self.post.letters.size()
    }

    /// Marks what a slice of each large table refers to, and tells whether any goes on beyond it.
    pub fn shade_records(&self, heap: &mut Heap, range: Range<usize>) -> bool {
        self.entities.shade(heap, &range) | self.tasks.shade(heap, &range) | self.post.letters.shade(heap, &range)
    }

    /// Marks the parts that wait for a phase. These queues have no barrier, so they are read at once.
    pub fn shade_queues(&self, heap: &mut Heap) {
        for queue in [&self.unstarted, &self.changed_slots] {
            queue.parts().iter().for_each(|part| heap.shade(part.object()));
        }
    }
}

/// Why a world did not start.
#[derive(Debug)]
#[non_exhaustive]
pub enum StartError {
    /// A global's initial expression faulted. The fault has gone to the [`Output`].
    Faulted,
    /// The settings have a budget of fuel, but those that the program was linked with had none.
    NotMetered,
    /// The system refused the memory for a stack.
    NoStack(std::io::Error),
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Faulted => f.write_str("a global faulted while it started"),
            Self::NotMetered => f.write_str("a budget of fuel needs a program that was linked to count fuel"),
            Self::NoStack(cause) => write!(f, "there is no memory for the scripts' stack: {cause}"),
        }
    }
}

impl std::error::Error for StartError {}

/// One running game: globals, entities, tasks and clocks. It shares only its program, and can move between threads.
///
/// It dereferences to a [`Context`], which spawns, sends, inspects and calls.
pub struct World {
    pub(crate) machine: Box<Machine>,
    /// What it was made with, for making its successor when it is loaded or reloaded.
    pub(crate) settings: Settings,
    pub(crate) backend: Arc<dyn Backend>,
}

impl World {
    /// A world whose globals have not started.
    pub(crate) fn empty(
        backend: Arc<dyn Backend>,
        settings: &Settings,
        output: Box<dyn Output>,
    ) -> Result<Self, StartError> {
        if settings.is_metered() && !backend.program().is_metered() {
            return Err(StartError::NotMetered);
        }
        let mut machine = Box::new(Machine::new(Arc::clone(&backend), settings, output));
        machine.stack = Some(NativeStack::new().map_err(StartError::NoStack)?);
        Ok(Self { machine, settings: settings.clone(), backend })
    }

    /// Runs `main`, if there is one, to its end or its first wait.
    pub fn start_main(&mut self) {
        self.start_lead(self.program().unit().main);
    }

    /// Runs the test at `index` of its program's `tests()`, if there is one, to its end or its first wait.
    pub fn start_test(&mut self, index: usize) {
        self.start_lead(self.program().unit().tests.get(index).map(|test| test.function));
    }

    fn start_lead(&mut self, function: Option<FunctionId>) {
        if let Some(function) = function {
            let entry = Entry::new(self.program().unit(), function);
            self.run(|machine| machine.start_lead_task(entry));
        }
    }

    /// Whether `main`, or the test, has started and is still waiting.
    pub fn is_main_waiting(&self) -> bool {
        self.machine.world.lead_task.is_some_and(|task| !self.machine.has_ended(task))
    }

    /// Whether no further step can run any script, so that whatever waits will wait for ever.
    pub fn is_stalled(&self) -> bool {
        self.machine.is_stalled()
    }

    /// Whether a script has called `quit()`.
    pub fn quit_requested(&self) -> bool {
        self.machine.world.quit_requested
    }

    /// Forgets that a script has called `quit()`. A save remembers that, so a game that saves on its way out calls this.
    pub fn cancel_quit(&mut self) {
        self.machine.world.quit_requested = false;
    }

    /// The number of steps taken.
    pub fn frame(&self) -> u64 {
        self.machine.world.clocks.frame
    }

    /// Runs one frame, given the seconds of real time that have passed. A negative, infinite or NaN `dt` counts as zero.
    pub fn step(&mut self, dt: f64) {
        self.run(|machine| machine.step(if dt.is_finite() { dt } else { 0.0 }));
    }

    /// Runs the `on draw` hooks.
    pub fn draw(&mut self) {
        self.run(Machine::draw);
    }

    /// The bytes that count against the limit of memory, garbage included.
    pub fn memory_in_use(&self) -> usize {
        self.machine.heap.footprint
    }

    /// What each hook, handler and task has cost so far, dearest first. It is empty without [`Settings::profile`].
    pub fn profile(&self) -> Vec<crate::Cost> {
        self.machine.ledger.costs(self.program().unit())
    }

    /// Frees all garbage now, in one pause. Scripts cannot tell.
    pub fn collect_garbage(&mut self) {
        self.machine.collect_fully();
    }

    pub(crate) fn run<R>(&mut self, work: impl FnOnce(&mut Machine) -> R) -> R {
        let result = self.machine.enter(work);
        // A load that was refused leaves the collector stopped, and a machine that is about to be dropped.
        if self.settings.check_invariants && !self.machine.heap.is_collector_stopped {
            self.machine.check_invariants();
        }
        result
    }
}

impl std::ops::Deref for World {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        Context::of_shared(&self.machine)
    }
}

impl std::ops::DerefMut for World {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.machine)
    }
}

impl Machine {
    /// Starts each global in turn, and tells whether all did.
    fn start_globals(&mut self) -> bool {
        self.mods.waive();
        let unit = self.program.unit();
        let mut first_word = 0;
        unit.globals.values().iter().all(|global| {
            let mut value = vec![0; Scalar::total_words(unit.types.cells(global.ty))];
            // SAFETY: the verifier has checked that the function takes nothing and gives the global's cells. Globals
            // lie one after another, and the collector cannot run between the call's end and the copy.
            let started = self.as_world(|machine| unsafe {
                let outcome = machine.call(global.start, &[], &mut value);
                outcome.map(|()| crate::heap::copy_words(&value, machine.globals.add(first_word))).is_ok()
            });
            first_word += value.len();
            self.globals_started += u32::from(started);
            started
        })
    }
}
