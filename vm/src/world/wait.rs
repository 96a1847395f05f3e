//! The primitive waits. Each puts the running task in the schedule, and tells compiled code whether to pause.
//!
//! A task that has been cancelled pauses at any of them without being scheduled. Its calls then return to the task
//! runner as for any pause, and that is where its `defer` blocks are run.

use gambol_bytecode::TypeId;

use super::schedule::{Event, Ticket};
use super::task::Awaited;
use super::{Clock, EntityId, Index, TaskId};
use crate::abi::Trap;
use crate::fault::Outcome;
use crate::heap::{Ref, Shape};
use crate::machine::Machine;

/// Groups take no native stack, so recursion through them needs a limit of its own.
pub(super) const DEEPEST_GROUP: u16 = 20_000;

impl Machine {
    #[inline]
    pub(super) fn running_task(&mut self) -> Outcome<Index> {
        self.world.activity.task.ok_or_else(|| self.fault("only a task can wait"))
    }

    /// Whether the running task has been cancelled, and so must pause even where it need not wait.
    #[inline]
    pub(crate) fn must_stop(&mut self) -> Outcome<bool> {
        self.running_task().map(|task| self.world.tasks[self.root_of(task)].is_cancelled)
    }

    /// Has the running task cancelled as soon as it pauses, which it must do now.
    pub(crate) fn cancel_running_task(&mut self) -> Outcome<bool> {
        let task = self.running_task()?;
        self.task_mut(task).caused_cancellation = true;
        self.task_mut(self.root_of(task)).is_cancelled = true;
        Ok(true)
    }

    #[inline]
    pub(super) fn begin_wait(&mut self, task: Index) -> Ticket {
        self.world.schedule.waits_begun += 1;
        let number = self.world.schedule.waits_begun;
        let record = self.task_mut(task);
        (record.wait_number, record.is_waiting, record.is_parked) = (number, true, false);
        (record.awaited, record.promised_messages) = (Awaited::default(), 0);
        Ticket { number, task }
    }

    /// Pauses the running task, and has `schedule` file its ticket unless it has been cancelled.
    #[inline]
    fn wait(&mut self, schedule: impl FnOnce(&mut Self, Ticket)) -> Outcome<bool> {
        let task = self.running_task()?;
        if !self.must_stop()? {
            let ticket = self.begin_wait(task);
            schedule(self, ticket);
        }
        Ok(true)
    }

    #[inline]
    pub(crate) fn wait_frames(&mut self, count: u64) -> Outcome<bool> {
        let frame = self.world.clocks.frame.saturating_add(count);
        self.wait(|machine, ticket| machine.world.schedule.at_frame(frame, ticket))
    }

    /// Waits for the next frame under the number of the last wait, which is how `wait_until` keeps its place.
    pub(crate) fn wait_again(&mut self) -> Outcome<bool> {
        let task = self.running_task()?;
        let record = self.task_mut(task);
        if !std::mem::replace(&mut record.is_waiting, true) {
            let ticket = Ticket { number: record.wait_number, task };
            self.world.schedule.at_frame(self.world.clocks.frame + 1, ticket);
        }
        Ok(true)
    }

    pub(crate) fn wait_seconds(&mut self, clock: Clock, seconds: f64) -> Outcome<bool> {
        let due = self.world.clocks.after(clock, seconds).map_err(|why| self.fault(why))?;
        self.wait(|machine, ticket| due.into_iter().for_each(|due| machine.world.schedule.at_time(clock, due, ticket)))
    }

    pub(crate) fn wait_for_message(&mut self, message: TypeId, at: Option<EntityId>) -> Outcome<bool> {
        if let Some(id) = at {
            let Some(entity) = self.living(id) else { return self.cancel_running_task() };
            self.entity_mut(entity).may_have_listeners = true;
        }
        self.wait(|machine, ticket| {
            machine.task_mut(ticket.task).awaited = Awaited::new(Some(message));
            let event = at.map_or(Event::Broadcast(message), |id| Event::Sent(id.to_word()));
            machine.world.schedule.at_event(event, ticket);
        })
    }

    /// The boxed message that ended the running task's last wait.
    pub(crate) fn take_message(&mut self, ty: TypeId) -> Outcome<Ref> {
        let task = self.running_task()?;
        let message = self.task_mut(task).inbox.take().filter(|boxed| boxed.shape() == Shape::Typed(ty));
        message.ok_or_else(|| self.fault("no such message has reached this task"))
    }

    pub(crate) fn wait_for_end(&mut self, id: TaskId) -> Outcome<bool> {
        let Some(other) = self.world.tasks.find(id).map(|task| self.root_of(task)) else { return self.must_stop() };
        self.task_mut(other).may_have_joiners = true;
        let event = Event::Ended(self.world.tasks.key(other).to_word());
        self.wait(|machine, ticket| machine.world.schedule.at_event(event, ticket))
    }

    /// Waits for `and` or `race`. The task runner begins the branches once this task has paused.
    pub(crate) fn wait_for_group(&mut self, bodies: impl IntoIterator<Item = Ref>, race: bool) -> Outcome<bool> {
        let task = self.running_task()?;
        if self.world.tasks[task].depth >= DEEPEST_GROUP {
            return Err(self.trap(Trap::TooDeep));
        }
        self.make_room(0)?;
        bodies.into_iter().for_each(|body| self.create_branch(task, body, race));
        Ok(self.world.tasks[task].first_branch.is_some() || self.must_stop()?)
    }

    /// Makes the end of the running branch cancel the rest of its group.
    pub(crate) fn leave_group(&mut self) -> Outcome {
        self.running_task().map(|task| self.task_mut(task).decides_group = true)
    }

    /// Waits until someone who has the ticket from [`Self::next_ticket`] wakes the task.
    pub(crate) fn park(&mut self) -> Outcome<bool> {
        self.wait(|machine, ticket| machine.task_mut(ticket.task).is_parked = true)
    }

    /// The running task, and the number that its next wait will have.
    pub(crate) fn next_ticket(&mut self) -> Outcome<(TaskId, u64)> {
        self.running_task().map(|task| (self.world.tasks.key(task), self.world.schedule.waits_begun + 1))
    }

    /// The ticket of a task that is parked in the wait with this number.
    pub(crate) fn parked(&self, id: TaskId, number: u64) -> Option<Ticket> {
        let ticket = Ticket { number, task: self.world.tasks.find(id)? };
        (ticket.is_current(&self.world.tasks) && self.world.tasks[ticket.task].is_parked).then_some(ticket)
    }
}
