//! Tasks as records: who owns each, and how hooks, handlers and `bg` blocks start them.
//!
//! A task that waits in `and` or `race` has a record for each branch, so one task is a tree of records, with its *root*
//! at the top. A paused record holds the chain of frames that the compiler made of its calls.

use gambol_bytecode::TypeId;
use smallvec::SmallVec;

use super::part::Flag;
use super::slab::Record;
use super::task_runner::Start;
use super::{Index, Key, Owner, Part};
use crate::heap::Ref;
use crate::link::Entry;
use crate::machine::Machine;

pub(crate) type TaskId = Key<Task>;

/// A task, or one branch of one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Task {
    /// While it is paused, its outermost frame; before it has begun, its `task()`; while it runs, nothing.
    pub(super) frame: Option<Ref>,
    /// The boxed message that woke it.
    pub(super) inbox: Option<Ref>,
    /// The component in whose ring a root is.
    pub(super) owner: Option<Part>,
    /// The number of its current or last wait.
    pub(super) wait_number: u64,
    /// The message that it waits for.
    pub(super) awaited: Awaited,
    /// How many deliveries under way have it as a listener. Until they end, a `destroy` leaves it alone.
    pub(super) promised_messages: u32,
    /// For a branch, the record in whose ring it is, and the root of its task.
    pub(super) parent: Option<Index>,
    pub(super) root: Option<Index>,
    pub(super) first_branch: Option<Index>,
    /// Its neighbours among its owner's tasks or its parent's branches, which form a ring in the order started.
    previous: Option<Index>,
    next: Option<Index>,
    /// How many records lie above it.
    pub(super) depth: u16,
    pub(super) belongs_to_state: bool,
    pub(super) has_begun: bool,
    pub(super) is_waiting: bool,
    /// Whether that wait is one that a script may end, as a signal does.
    pub(super) is_parked: bool,
    /// For a branch: its end cancels the others.
    pub(super) decides_group: bool,
    /// For a root: some part of the task is on the native stack.
    pub(super) is_running: bool,
    /// For a root: it stops at its next wait.
    pub(super) is_cancelled: bool,
    /// Its wait is why its task is being cancelled.
    pub(super) caused_cancellation: bool,
    pub(super) may_have_joiners: bool,
}

/// An optional type of message in four bytes, which keeps a [`Task`] a word shorter.
#[derive(Clone, Copy, Default)]
pub(super) struct Awaited(u32);

impl Awaited {
    #[inline]
    pub fn new(message: Option<TypeId>) -> Self {
        Self(message.map_or(0, |ty| ty.0 + 1))
    }

    #[inline]
    pub fn get(self) -> Option<TypeId> {
        self.0.checked_sub(1).map(TypeId)
    }
}

impl Task {
    /// Whether a root that has just paused needs nothing more, which is the usual case.
    #[inline]
    pub(super) fn simply_waits(&self) -> bool {
        self.is_waiting && self.first_branch.is_none() && !self.is_cancelled
    }
}

impl Record for Task {
    /// Its ticket in the schedule.
    const OVERHEAD: usize = 24;

    fn references(&self) -> impl Iterator<Item = Ref> {
        [self.frame, self.inbox, self.owner.map(Part::object)].into_iter().flatten()
    }
}

impl Machine {
    #[inline]
    pub(super) fn task_mut(&mut self, task: Index) -> &mut Task {
        self.world.tasks.edit(&mut self.heap, task)
    }

    #[inline]
    pub(super) fn root_of(&self, task: Index) -> Index {
        self.world.tasks[task].root.unwrap_or(task)
    }

    pub(crate) fn has_ended(&self, task: TaskId) -> bool {
        self.world.tasks.find(task).is_none()
    }

    /// `bg`: runs a `task()` to its end or its first wait.
    pub(crate) fn start_in_background(&mut self, body: Ref, owner: Owner) -> TaskId {
        let task = self.create_task(owner, Some(body));
        let id = self.world.tasks.key(task);
        self.run_task(task, None);
        id
    }

    /// Runs `main` or a test.
    pub(super) fn start_lead_task(&mut self, entry: Entry) {
        self.world.lead_task = None;
        // SAFETY: the verifier has checked that these take nothing, and give a frame if they wait.
        unsafe {
            if entry.waits {
                let task = self.create_task(Owner::World, None);
                self.world.lead_task = Some(self.world.tasks.key(task));
                self.run_task(task, Some(Start::new(entry.function, &[])));
            } else {
                self.run_entry(entry, Owner::World, &[]);
            }
        }
    }

    pub(super) fn create_task(&mut self, owner: Owner, body: Option<Ref>) -> Index {
        let (component, owner_lives) = match owner {
            Owner::World => (None, true),
            Owner::Component(component) => (Some(component), component.is_alive()),
            Owner::State(component, record) => {
                let is_current = self.current_state(component) == Some(record) && !component.is(Flag::Leaving);
                (Some(component), component.is_alive() && is_current)
            }
        };
        self.insert_task(Task {
            frame: body,
            owner: component,
            belongs_to_state: matches!(owner, Owner::State(..)),
            is_cancelled: !owner_lives,
            ..Task::default()
        })
    }

    /// Adds a branch that has not begun.
    pub(super) fn create_branch(&mut self, parent: Index, body: Ref, decides_group: bool) {
        let (root, depth) = (Some(self.root_of(parent)), self.world.tasks[parent].depth + 1);
        self.insert_task(Task {
            frame: Some(body),
            parent: Some(parent),
            root,
            depth,
            decides_group,
            ..Task::default()
        });
    }

    /// Adds a record, at the end of its ring.
    fn insert_task(&mut self, record: Task) -> Index {
        let task = self.world.tasks.insert(&mut self.heap, record);
        self.link_task(task, &record);
        task
    }

    #[inline]
    pub(super) fn link_task(&mut self, task: Index, record: &Task) {
        let first = match (record.parent, record.owner) {
            (Some(parent), _) => self.world.tasks[parent].first_branch,
            (None, Some(owner)) => owner.first_task(),
            (None, None) => return,
        };
        let last = first.and_then(|first| self.world.tasks[first].previous);
        self.join_in_ring(last.unwrap_or(task), task);
        self.join_in_ring(task, first.unwrap_or(task));
        self.set_ring_start(record, first.or(Some(task)));
    }

    /// Removes a record that has no branches.
    pub(super) fn remove_task(&mut self, task: Index) -> Task {
        let record = self.world.tasks[task];
        if let (Some(previous), Some(next)) = (record.previous, record.next) {
            self.join_in_ring(previous, next);
            let first =
                record.parent.map_or_else(|| record.owner?.first_task(), |it| self.world.tasks[it].first_branch);
            if first == Some(task) {
                self.set_ring_start(&record, Some(next).filter(|&next| next != task));
            }
        }
        self.world.tasks.remove(&mut self.heap, task);
        if record.is_waiting {
            self.world.schedule.note_abandoned(&self.world.tasks);
            self.abandon_host_wait(record.wait_number);
        }
        record
    }

    fn join_in_ring(&mut self, earlier: Index, later: Index) {
        self.task_mut(earlier).next = Some(later);
        self.task_mut(later).previous = Some(earlier);
    }

    fn set_ring_start(&mut self, member: &Task, first: Option<Index>) {
        match (member.parent, member.owner) {
            (Some(parent), _) => self.task_mut(parent).first_branch = first,
            (None, Some(owner)) => owner.set_first_task(first),
            (None, None) => {}
        }
    }

    /// The members of the ring that starts at `first`, in order.
    pub(super) fn ring(&self, first: Option<Index>) -> impl Iterator<Item = Index> {
        std::iter::successors(first, move |&task| self.world.tasks[task].next.filter(|&next| Some(next) != first))
    }

    /// Cancels those of a component's tasks that `chosen` accepts, in the order started.
    pub(super) fn cancel_tasks_of(&mut self, component: Part, chosen: impl Fn(&Task) -> bool) {
        let tasks = &self.world.tasks;
        let owned = self.ring(component.first_task()).filter(|&task| chosen(&tasks[task]));
        let doomed: SmallVec<[TaskId; 4]> = owned.map(|task| tasks.key(task)).collect();
        doomed.into_iter().for_each(|task| self.cancel(task));
    }
}
