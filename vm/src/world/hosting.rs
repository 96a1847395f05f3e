//! The world's dealings with its host: tasks that wait for it, components that it stores, and messages that it hears.

use gambol_bytecode::{FunctionId, ImportId, TypeId};
use smallvec::SmallVec;

use super::assembly::Parts;
use super::schedule::Ticket;
use super::{EntityId, Owner, Part, TaskId};
use crate::fault::Outcome;
use crate::heap::{Ref, references_in};
use crate::host::{EntityChange, HostWait, LinkedFunction};
use crate::link::TypeLayout;
use crate::machine::Machine;

impl Machine {
    /// Runs `work` as a call from the world that is no task's, so that nothing in it can wait or consume a message.
    #[inline]
    pub(crate) fn without_activity<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.with_activity(None, work).0
    }

    /// The primitive wait of an `extern task`. `start` hands the call to the host, which may end it there and then.
    pub(crate) fn wait_for_host(
        &mut self,
        import: ImportId,
        start: impl FnOnce(&mut Self, [u64; 2]) -> Outcome,
    ) -> Outcome<bool> {
        if self.must_stop()? {
            return Ok(true);
        }
        let index = self.running_task()?;
        let (task, number) = (self.world.tasks.key(index), self.begin_wait(index).number);
        self.world.host.waits.insert(number, HostWait { task, import });
        if let Err(stop) = start(self, [task.to_word(), number]) {
            self.world.host.waits.remove(&number);
            return Err(stop);
        }
        Ok(self.world.host.waits.contains_key(&number) || self.must_stop()?)
    }

    /// The wait that a `Pending` names, unless it is over.
    pub(crate) fn host_wait(&self, [task, number]: [u64; 2]) -> Option<HostWait> {
        self.world.host.waits.get(&number).copied().filter(|wait| wait.task.to_word() == task)
    }

    /// Ends such a wait with a boxed result or the text of a failure, and runs the task.
    pub(crate) fn end_host_wait(&mut self, [_, number]: [u64; 2], result: Option<Ref>) {
        let Some(task) = self.world.host.waits.remove(&number).and_then(|wait| self.world.tasks.find(wait.task)) else {
            return;
        };
        let record = self.task_mut(task);
        record.inbox = result;
        if record.frame.is_some() {
            self.wake(Ticket { number, task }, None);
        } else {
            // The host function that began the wait has not returned yet, so the task need not pause at all.
            record.is_waiting = false;
        }
    }

    /// What the running task was woken with.
    pub(crate) fn take_inbox(&mut self) -> Outcome<Option<Ref>> {
        self.running_task().map(|task| self.task_mut(task).inbox.take())
    }

    /// If the wait with this number was for the host, tells the host that its task has gone.
    #[inline]
    pub(crate) fn abandon_host_wait(&mut self, number: u64) {
        if !self.world.host.waits.is_empty()
            && let Some(HostWait { task, import }) = self.world.host.waits.remove(&number)
            && let Some(hook) = self.program.host.cancellations.get(&import)
        {
            // SAFETY: this hook takes no argument.
            unsafe { self.notify_host(hook, &[], [task.to_word(), number]) };
        }
    }

    /// Calls a hook in the middle of the world's bookkeeping, which not even an unwinding fault may hold up.
    ///
    /// # Safety
    /// The hook takes these arguments, which hold no reference, and gives nothing.
    unsafe fn notify_host(&mut self, hook: &LinkedFunction, arguments: &[u64], pending: [u64; 2]) {
        let outer = self.unwinding.take();
        // SAFETY: as the caller says. The linker has checked that a hook cannot run scripts.
        self.as_world(|machine| unsafe { hook.call(machine, arguments.as_ptr(), [].as_mut_ptr(), pending).is_ok() });
        self.unwinding = outer.or(self.unwinding.take());
    }

    #[inline]
    pub(super) fn tell_watchers(&mut self, change: EntityChange, id: EntityId) {
        for (_, hook) in self.program.host.watchers.iter().filter(|(watched, _)| *watched == change) {
            // SAFETY: this hook takes an entity.
            unsafe { self.notify_host(hook, &[id.to_word()], [0; 2]) };
        }
    }

    /// Has the host store those of some new parts that are its own, and puts them first. So they have their arguments
    /// before any script's `on create` runs.
    pub(super) fn store_host_components(&mut self, parts: &mut Parts) {
        let hosted = &self.program.host.components;
        for part in parts.iter() {
            if let Some(hook) = hosted.get(&part.class()).and_then(|hooks| hooks.add.as_ref()) {
                // SAFETY: this hook takes an entity.
                unsafe { self.notify_host(hook, &[part.entity().to_word()], [0; 2]) };
            }
        }
        parts.sort_by_key(|part| !hosted.contains_key(&part.class()));
    }

    /// Has the host drop a part that has left its entity, if that is one of its own.
    #[inline]
    pub(super) fn release_host_component(&mut self, part: Part) {
        let hosted = &self.program.host.components;
        if !hosted.is_empty()
            && let Some(hook) = hosted.get(&part.class()).and_then(|hooks| hooks.remove.as_ref())
        {
            // SAFETY: this hook takes an entity.
            unsafe { self.notify_host(hook, &[part.entity().to_word()], [0; 2]) };
        }
    }

    /// Whether `get` could still find a component, as it can while its entity is being destroyed.
    #[inline]
    pub(crate) fn is_on_entity(&self, component: Part) -> bool {
        component.is_alive() || self.parts_on(component.entity()).any(|part| part == component.object())
    }

    /// The components and slots of an entity, in the order added.
    #[inline]
    pub(crate) fn parts_on(&self, id: EntityId) -> impl Iterator<Item = Ref> + use<> {
        let entities = &self.world.entities;
        entities.find(id).map(|entity| entities[entity]).unwrap_or_default().parts().map(Part::object)
    }

    /// Gives a message that nobody has consumed to the host's listeners.
    ///
    /// # Safety
    /// `words` are a value of type `ty`, whose references the collector can see.
    pub(super) unsafe fn tell_host(&mut self, recipient: Option<EntityId>, ty: TypeId, words: &[u64]) {
        for listener in self.program.host.listeners.get(&(ty, recipient.is_some())).into_iter().flatten() {
            if self.unwinding.is_some() {
                return;
            }
            let arguments: SmallVec<[u64; 8]> =
                recipient.map(EntityId::to_word).into_iter().chain(words.iter().copied()).collect();
            // SAFETY: the listener was linked to take just these, and to give nothing.
            self.without_activity(|machine| unsafe {
                listener.call(machine, arguments.as_ptr(), [].as_mut_ptr(), [0; 2]).is_ok()
            });
        }
    }

    /// Sends a message of the host, or broadcasts it.
    ///
    /// # Safety
    /// `words` are a value of the message type `ty`, whose references are live.
    pub(crate) unsafe fn post_for_host(&mut self, recipient: Option<EntityId>, ty: TypeId, words: &[u64]) {
        let TypeLayout::Boxed(layout) = self.program.type_layout(ty) else { return };
        // SAFETY: as the caller says, and `held` keeps the references alive.
        let sent = self.holding(|machine| unsafe {
            machine.held.extend(references_in(words.as_ptr(), &layout.references));
            machine.send_for_host(recipient, ty, words)
        });
        if sent.is_err() {
            // No script made this call, so its fault has to be reported here.
            self.as_world(|_| ());
        }
    }

    /// Starts a task that the world owns.
    ///
    /// # Safety
    /// The function takes these arguments, and gives the frame of a task without a result.
    pub(crate) unsafe fn start_for_host(&mut self, function: FunctionId, arguments: &[u64]) -> TaskId {
        let task = self.create_task(Owner::World, None);
        let id = self.world.tasks.key(task);
        // SAFETY: as the caller says.
        self.run_task(task, Some(unsafe { super::task_runner::Start::new(function, arguments) }));
        id
    }
}
