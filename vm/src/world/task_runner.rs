//! Running, waking and cancelling tasks.
//!
//! One loop drives all the branches of a task, one at a time. A branch never runs inside another, so nested groups take
//! no native stack, and "woken while another branch is running" is just a task whose root is marked as running.

use gambol_bytecode::world::{Role, TaskProtocol};
use gambol_bytecode::{FunctionId, MethodId, SiteId};
use smallvec::SmallVec;

use super::schedule::{Event, Ticket};
use super::{Index, TaskId};
use crate::fault::{Outcome, Stop};
use crate::heap::Ref;
use crate::machine::Machine;

/// The first call of a task that is a hook or handler, which has arguments in place of a closure.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    function: FunctionId,
    arguments: &'a [u64],
}

impl<'a> Start<'a> {
    /// # Safety
    /// The function takes these arguments, and gives the frame of a task without a result.
    pub unsafe fn new(function: FunctionId, arguments: &'a [u64]) -> Self {
        Self { function, arguments }
    }
}

/// The tickets of tasks whose `join` is over, last first.
pub(super) type Joiners = Vec<Ticket>;

impl Machine {
    /// Ends a wait, if the task is still in it, and runs the task. `message` is for a `wait_for`.
    #[inline]
    pub(crate) fn wake(&mut self, ticket: Ticket, message: Option<Ref>) {
        if self.end_wait(ticket, message) {
            self.run_task(ticket.task, None);
        }
    }

    /// Ends a wait, and tells whether the task is to run now.
    #[inline(always)]
    fn end_wait(&mut self, ticket: Ticket, message: Option<Ref>) -> bool {
        if !ticket.is_current(&self.world.tasks) {
            return false;
        }
        let record = self.task_mut(ticket.task);
        record.inbox = message.or(record.inbox);
        (record.is_waiting, record.promised_messages) = (false, 0);
        if self.unwinding.is_some() {
            // No script can run now, and this task did nothing wrong, so it resumes in the next frame instead.
            let ticket = self.begin_wait(ticket.task);
            self.world.schedule.at_frame(self.world.clocks.frame + 1, ticket);
            return false;
        }
        let is_running = self.world.tasks[self.root_of(ticket.task)].is_running;
        if is_running {
            self.world.overdue_branches.push(self.world.tasks.key(ticket.task));
        }
        !is_running
    }

    /// Runs a task from one of its records until all of it waits or it ends, and then whoever joined it. Tells whether
    /// the first call used `consume`.
    #[inline(never)]
    pub(super) fn run_task(&mut self, task: Index, start: Option<Start>) -> bool {
        let mut joiners = Joiners::new();
        let consumed = self.as_world(
            #[inline(always)]
            |machine| machine.drive(task, start, &mut joiners),
        );
        if !joiners.is_empty() {
            self.wake_joiners(joiners);
        }
        consumed
    }

    /// Chains of joins may be of any length, so this is a loop. They share one budget, or a chain that keeps adding to
    /// itself would never end.
    #[inline(never)]
    pub(super) fn wake_joiners(&mut self, mut joiners: Joiners) {
        self.as_world(|machine| {
            while let Some(ticket) = joiners.pop() {
                if machine.end_wait(ticket, None) {
                    machine.drive(ticket.task, None, &mut joiners);
                }
            }
        });
    }

    #[inline(always)]
    fn drive(&mut self, task: Index, start: Option<Start>, joiners: &mut Joiners) -> bool {
        let root = self.root_of(task);
        self.task_mut(root).is_running = true;
        let (outcome, consumed) = self.take_turn(task, start);
        if matches!(outcome, Ok(true)) && self.world.tasks[root].simply_waits() {
            self.task_mut(root).is_running = false;
        } else {
            self.drive_on(root, task, outcome, joiners);
        }
        consumed
    }

    /// Deals with how `task` came back, and gives turns to other records of its tree until none is ready.
    #[inline(never)]
    pub(super) fn drive_on(&mut self, root: Index, mut task: Index, mut paused: Outcome<bool>, joiners: &mut Joiners) {
        let mut unbegun = SmallVec::<[TaskId; 4]>::new();
        loop {
            // A new group's first branch, and a parent whose group is over, carry on from the record that just ran.
            let successor = match paused {
                Err(Stop(())) => return self.end_task(root, false, joiners),
                Ok(false) if task == root => return self.end_task(root, false, joiners),
                Ok(false) => self.end_branch(task),
                Ok(true) => {
                    let first_new = unbegun.len();
                    let tasks = &self.world.tasks;
                    unbegun.extend(self.ring(tasks[task].first_branch).map(|branch| tasks.key(branch)));
                    unbegun[first_new..].reverse();
                    tasks[task].first_branch
                }
            };
            if self.world.tasks[root].is_cancelled {
                return self.end_task(root, true, joiners);
            }
            let next = successor.or_else(|| self.take_overdue_branch(root)).or_else(|| {
                let tasks = &self.world.tasks;
                std::iter::from_fn(|| unbegun.pop()).find_map(|id| tasks.find(id).filter(|&it| !tasks[it].has_begun))
            });
            let Some(next) = next else {
                self.task_mut(root).is_running = false;
                return;
            };
            (task, paused) = (next, self.take_turn(next, None).0);
        }
    }

    fn take_overdue_branch(&mut self, root: Index) -> Option<Index> {
        let tasks = &self.world.tasks;
        self.world.overdue_branches.retain(|&branch| tasks.find(branch).is_some());
        let is_ours = |&branch: &TaskId| tasks.find(branch).is_some_and(|branch| self.root_of(branch) == root);
        let position = self.world.overdue_branches.iter().position(is_ours)?;
        tasks.find(self.world.overdue_branches.remove(position))
    }

    /// Runs one record until it pauses (`true`) or ends. Also tells whether it used `consume`.
    #[inline(always)]
    fn take_turn(&mut self, task: Index, start: Option<Start>) -> (Outcome<bool>, bool) {
        self.with_activity(
            Some(task),
            #[inline(always)]
            |machine| {
                let record = machine.task_mut(task);
                let (receiver, has_begun) = (record.frame.take(), std::mem::replace(&mut record.has_begun, true));
                let mut frame = [0];
                // SAFETY: `Start` vouches for its call. A record holds a `task()` before it begins and a frame afterwards,
                // and the verifier has checked that both methods take nothing and give a frame.
                let outcome = unsafe {
                    match (start, receiver, machine.program.unit().tasks) {
                        (Some(start), ..) => machine.call(start.function, start.arguments, &mut frame),
                        (None, Some(receiver), Some(TaskProtocol { start, resume, .. })) => {
                            machine.call_method(if has_begun { resume } else { start }, receiver, &mut frame)
                        }
                        _ => Err(machine.fault("this task cannot be resumed")),
                    }
                };
                // SAFETY: the result is a nullable frame.
                machine.end_turn(task, outcome.map(|()| unsafe { Ref::from_word(frame[0]) }))
            },
        )
    }

    /// Takes what a record's call gave, which is a frame if it has paused, and tells whether it has.
    #[inline(always)]
    pub(super) fn end_turn(&mut self, task: Index, given: Outcome<Option<Ref>>) -> Outcome<bool> {
        let frame = given.inspect_err(|_| self.trace_waits(self.world.tasks[task].parent))?;
        let record = self.task_mut(task);
        record.frame = frame;
        if frame.is_some() && record.is_waiting == record.first_branch.is_some() {
            self.excuse_pause(task)?;
        }
        Ok(frame.is_some())
    }

    /// A record that pauses waits for just one thing, unless it is being cancelled. The compiler sees to that, but the
    /// verifier cannot, and a bundle that broke the rule would leave a task that nothing ever ends.
    #[cold]
    fn excuse_pause(&mut self, task: Index) -> Outcome {
        if self.world.tasks[self.root_of(task)].is_cancelled {
            return Ok(());
        }
        Err(self.fault("this task has paused without waiting for exactly one thing"))
    }

    /// # Safety
    /// The receiver has the method, which takes nothing else, and `results` has room for its results.
    #[inline(always)]
    unsafe fn call_method(&mut self, method: MethodId, receiver: Ref, results: &mut [u64]) -> Outcome {
        let function = self.program.dispatch(method).function(receiver.class());
        // SAFETY: as the caller says.
        unsafe { self.call(function, &[receiver.to_word()], results) }
    }

    /// Removes a branch that has ended, and gives its parent if that ends the group.
    fn end_branch(&mut self, branch: Index) -> Option<Index> {
        self.remove_branches(branch, false);
        let record = self.remove_task(branch);
        let parent = record.parent?;
        if record.decides_group {
            self.remove_branches(parent, true);
        }
        self.world.tasks[parent].first_branch.is_none().then_some(parent)
    }

    /// Removes everything below `top`, in the order started and innermost first. The root must be marked as running,
    /// which is what keeps `defer` blocks from changing the tree.
    fn remove_branches(&mut self, top: Index, run_defers: bool) {
        let mut task = top;
        loop {
            while let Some(first) = self.world.tasks[task].first_branch {
                task = first;
            }
            if task == top {
                return;
            }
            if run_defers {
                self.run_defers(task);
            }
            task = self.remove_task(task).parent.unwrap_or(top);
        }
    }

    fn run_defers(&mut self, task: Index) {
        let record = self.task_mut(task);
        let frame = record.frame.take().filter(|_| record.has_begun);
        if let (Some(frame), Some(protocol)) = (frame, self.program.unit().tasks) {
            // SAFETY: the verifier has checked that a frame has this method, which takes and gives nothing.
            let ran =
                self.with_activity(None, |machine| unsafe { machine.call_method(protocol.cancel, frame, &mut []) });
            ran.0.unwrap_or_default();
        }
    }

    /// Removes a whole task that is marked as running, and adds those who wait for its end to `joiners`.
    fn end_task(&mut self, root: Index, cancelled: bool, joiners: &mut Joiners) {
        let id = self.world.tasks.key(root);
        if cancelled && self.world.lead_task == Some(id) {
            self.report_lead_task(root, "was cancelled at this wait");
        }
        self.remove_branches(root, cancelled);
        if cancelled {
            self.run_defers(root);
        }
        if self.remove_task(root).may_have_joiners {
            joiners.extend(self.world.schedule.take_waiting_for(Event::Ended(id.to_word())).into_iter().rev());
        }
    }

    /// Cancels a task: at once if it is waiting, and at its next wait if it is running.
    pub(crate) fn cancel(&mut self, id: TaskId) {
        let Some(root) = self.world.tasks.find(id).map(|task| self.root_of(task)) else { return };
        let record = self.task_mut(root);
        record.is_cancelled = true;
        if !std::mem::replace(&mut record.is_running, true) {
            self.end_idle_task(root, true);
        }
    }

    fn end_idle_task(&mut self, root: Index, cancelled: bool) {
        let mut joiners = Joiners::new();
        self.end_task(root, cancelled, &mut joiners);
        if !joiners.is_empty() {
            self.wake_joiners(joiners);
        }
    }

    pub(super) fn abandon_lead_task(&mut self, why: &str) {
        if let Some(root) = self.world.lead_task.and_then(|id| self.world.tasks.find(id)) {
            self.report_lead_task(root, why);
            self.task_mut(root).is_running = true;
            self.end_idle_task(root, false);
        }
    }

    /// Reports a fault of `main` or a test, with a trace that points at its wait. It ends no script that is running.
    fn report_lead_task(&mut self, root: Index, what_happened: &str) {
        let tasks = &self.world.tasks;
        let cause = tasks.indices().find(|&task| tasks[task].caused_cancellation && self.root_of(task) == root);
        let innermost = std::iter::successors(cause.or(Some(root)), |&task| tasks[task].first_branch).last();
        let unit = self.program.unit();
        let lead = self.wait_sites(root).first().map(|&site| &unit.strings[unit.sites[site].function]);
        let message = format!("`{}` {what_happened}", lead.map_or("main", String::as_str));
        let outer = self.unwinding.take();
        self.as_world(|machine| {
            machine.fault(message);
            machine.trace_waits(innermost);
        });
        self.unwinding = outer;
    }

    /// Adds to the unwinding fault the waits at which `task` and the records above it are paused.
    #[cold]
    fn trace_waits(&mut self, mut task: Option<Index>) {
        while let Some(paused) = task {
            self.wait_sites(paused).into_iter().rev().for_each(|site| self.trace(site));
            task = self.world.tasks[paused].parent;
        }
    }

    /// Where each call of a paused record waits, outermost first.
    pub(super) fn wait_sites(&self, task: Index) -> Vec<SiteId> {
        /// A damaged program could link its frames in a circle.
        const MOST_FRAMES: usize = 1 << 16;

        let program = self.program;
        let site_of = |frame: Ref| match program.unit().classes.get(frame.class())?.role {
            Role::Wait { site } => Some((frame, site)),
            _ => None,
        };
        let inner = |&(frame, _): &(Ref, _)| {
            let layout = program.field_layout(frame.class());
            layout.cells.first()?.referent()?;
            // SAFETY: the first cell is a reference.
            site_of(unsafe { frame.reference(layout.offsets[0] as usize) }?)
        };
        let frames = std::iter::successors(self.world.tasks[task].frame.and_then(site_of), inner);
        frames.take(MOST_FRAMES).filter_map(|(_, site)| site).collect()
    }
}
