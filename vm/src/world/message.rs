//! Messages: `send`, `broadcast` and `send_after`.
//!
//! A message travels as the words of its fields. It is boxed only if it has to outlast the call: for a task that waits
//! for it, or for a later frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gambol_bytecode::TypeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assembly::Parts;
use super::schedule::{Event, Ticket};
use super::slab::Record;
use super::{Clock, EntityId, Index, Key, Owner, Part, Slab};
use crate::fault::Outcome;
use crate::heap::{Ref, copy_words};
use crate::link::{ComponentInfo, Entry, Program, Reception, Receptions, TypeLayout};
use crate::machine::Machine;

/// The fewest delayed messages that are sent between two searches for those whose entity is gone.
const SWEEP_INTERVAL: usize = 256;

/// A message for a later frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Letter {
    recipient: u64,
    message: Option<Ref>,
}

impl Record for Letter {
    const OVERHEAD: usize = size_of::<(i64, u64, Index)>();

    fn references(&self) -> impl Iterator<Item = Ref> {
        self.message.into_iter()
    }
}

#[derive(Clone, Default)]
pub(super) struct Post {
    pub letters: Slab<Letter>,
    /// By due time, and then in the order sent.
    queue: BinaryHeap<Reverse<(i64, u64, Index)>>,
    sent: u64,
    /// For each message that has been broadcast, the ranks of the classes that may take it.
    audiences: FxHashMap<TypeId, Box<[usize]>>,
}

impl Post {
    /// The due time, recipient and message of each letter, in the order of delivery.
    pub fn in_order(&self) -> Vec<(i64, u64, Ref)> {
        let letters = self.queue.clone().into_sorted_vec().into_iter().rev();
        letters
            .filter_map(|Reverse((due, _, it))| Some((due, self.letters[it].recipient, self.letters[it].message?)))
            .collect()
    }

    pub fn take_due(&mut self, now: i64) -> Vec<Index> {
        let next = || self.queue.peek().is_some_and(|first| first.0.0 <= now).then(|| self.queue.pop())?;
        std::iter::from_fn(next).map(|Reverse((.., letter))| letter).collect()
    }
}

/// A message in flight. Its words are well typed, and the collector can see its references.
#[derive(Clone, Copy)]
struct Message<'a> {
    ty: TypeId,
    words: &'a [u64],
    receptions: &'a Receptions,
    host_hears: bool,
}

impl<'a> Message<'a> {
    #[inline]
    fn new(program: &'a Program, ty: TypeId, words: &'a [u64]) -> Self {
        Self { ty, words, receptions: program.receptions(ty), host_hears: true }
    }
}

/// Whether a component of this class handles `message`, in any of its states.
fn may_take(program: &Program, info: &ComponentInfo, message: Message) -> bool {
    let records = info.states.into_iter().flat_map(|states| program.instances(states.class).iter());
    records.chain([info.class]).any(|class| message.receptions.of(class).handler.is_some())
}

/// The handler that a living component has for a message now: that of its state, or else its own.
#[inline(always)]
fn handler_of(component: Part, receptions: &Receptions) -> Option<(Entry, Owner)> {
    let Reception { handler, state_word } = receptions.of(component.class());
    // SAFETY: the linker found the word of this optional object.
    let record = state_word.and_then(|word| unsafe { component.object().reference(word.get() as usize) });
    let of_state = record.and_then(|record| {
        Some((receptions.of(component.class_of_state(record)).handler?, Owner::State(component, record)))
    });
    of_state.or_else(|| Some((handler?, Owner::Component(component)))).filter(|_| component.is_alive())
}

impl Machine {
    /// # Safety
    /// `words` are a value of type `ty`, whose references the collector can see.
    #[inline(always)]
    pub(crate) unsafe fn send(&mut self, id: EntityId, ty: TypeId, words: &[u64]) -> Outcome {
        self.send_to_one(id, Message::new(self.program, ty, words))
    }

    #[inline(always)]
    fn send_to_one(&mut self, id: EntityId, message: Message) -> Outcome {
        let Some(entity) = self.living(id) else { return Ok(()) };
        if let Some(only) = self.sole_recipient(entity, message.receptions) {
            self.handle(only, message);
            return Ok(());
        }
        self.send_to_parts(id, entity, message)
    }

    /// The part that a message goes to, if nothing else can hear of it. Then there is nothing to fix, sort or hold.
    #[inline(always)]
    fn sole_recipient(&self, entity: Index, receptions: &Receptions) -> Option<Part> {
        let record = &self.world.entities[entity];
        let first = record.first_part.filter(|_| !record.may_have_listeners && !receptions.host_listens)?;
        if first.next().is_none() {
            return Some(first);
        }
        let mut recipients = record.parts().filter(|part| receptions.of(part.class()).is_possible());
        recipients.next().filter(|_| recipients.next().is_none())
    }

    /// The machine code of a handler and its first argument, if calling that is all that a `send` to `entity` has to do.
    /// [The ABI](crate::abi#messages) says how.
    #[inline(always)]
    pub fn sole_handler(&self, entity: u64, receptions: &Receptions) -> Option<(usize, u64)> {
        let entity = self.has_direct_code().then(|| self.living(Key::from_word(entity)))??;
        let component = self.sole_recipient(entity, receptions)?;
        let (entry, owner) = handler_of(component, receptions).filter(|(entry, _)| !entry.waits)?;
        Some((self.direct_code(entry.function)?, owner.receiver()?.to_word()))
    }

    #[inline(never)]
    fn send_to_parts(&mut self, id: EntityId, entity: Index, message: Message) -> Outcome {
        let (program, record) = (self.program, &self.world.entities[entity]);
        let has_listeners = record.may_have_listeners;
        let mut recipients = Parts::new();
        for part in record.parts().filter(|part| message.receptions.of(part.class()).is_possible()) {
            recipients.push(part);
        }
        let order = |part: &Part| part.info(program).map(|info| info.order);
        if recipients.len() > 1 && !recipients.is_sorted_by_key(order) {
            recipients.sort_by_key(order);
        }
        if !has_listeners && !message.receptions.host_listens {
            self.as_world(|machine| machine.spend(recipients.len()))?;
            self.handle_in_turn(&recipients, message);
            return Ok(());
        }
        self.deliver(Some(id), recipients, has_listeners.then_some(Event::Sent(id.to_word())), message)
    }

    /// # Safety
    /// `words` are a value of type `ty`, whose references the collector can see.
    pub(crate) unsafe fn broadcast(&mut self, ty: TypeId, words: &[u64]) -> Outcome {
        self.send_to_all(Message::new(self.program, ty, words))
    }

    /// Sends a message of the host, or broadcasts it.
    ///
    /// # Safety
    /// `words` are a value of type `ty`, whose references the collector can see.
    pub(super) unsafe fn send_for_host(&mut self, to: Option<EntityId>, ty: TypeId, words: &[u64]) -> Outcome {
        let host_hears = !self.program.host.ignores_own_messages;
        let message = Message { host_hears, ..Message::new(self.program, ty, words) };
        match to {
            Some(id) => self.send_to_one(id, message),
            None => self.send_to_all(message),
        }
    }

    fn send_to_all(&mut self, message: Message) -> Outcome {
        let (program, world, ty) = (self.program, &mut self.world, message.ty);
        let audience = world.post.audiences.entry(ty).or_insert_with(|| {
            let classes = program.roles.update_order.iter().filter_map(|&class| program.roles.component(class));
            classes.filter(|info| may_take(program, info, message)).map(|info| info.rank).collect()
        });
        let recipients: Parts = audience.iter().flat_map(|&rank| world.rosters.0[rank].components()).collect();
        self.deliver(None, recipients, Some(Event::Broadcast(ty)), message)
    }

    /// Runs the handlers of `recipients`, then resumes the tasks that were listening for `event` before the first ran,
    /// then tells the host. `to` is the entity, unless this is a broadcast.
    fn deliver(&mut self, to: Option<EntityId>, recipients: Parts, event: Option<Event>, message: Message) -> Outcome {
        let mut listeners = SmallVec::<[Ticket; 2]>::new();
        let waiting = event.map_or(&[][..], |event| self.world.schedule.waiting_for(event, &self.world.tasks));
        listeners
            .extend(waiting.iter().copied().filter(|it| self.world.tasks[it.task].awaited.get() == Some(message.ty)));
        let work = waiting.len() + recipients.len();
        // When the world itself sends, this is a call of its own, and so is each handler.
        let boxed = self.as_world(|machine| {
            machine.spend(work)?;
            (!listeners.is_empty()).then(|| machine.box_message(message)).transpose()
        })?;
        self.holding(|machine| {
            machine.held.extend(boxed);
            listeners.iter().for_each(|ticket| machine.task_mut(ticket.task).promised_messages += 1);
            let consumed = machine.handle_in_turn(&recipients, message);
            for ticket in listeners {
                if consumed { machine.break_promise(ticket, event) } else { machine.wake(ticket, boxed) }
            }
            if !consumed && message.host_hears {
                // SAFETY: a message in flight is well typed, and the collector can see it.
                unsafe { machine.tell_host(to, message.ty, message.words) };
            }
        });
        Ok(())
    }

    /// Runs the handlers of `recipients` until one consumes the message, and tells whether one did.
    fn handle_in_turn(&mut self, recipients: &[Part], message: Message) -> bool {
        self.holding(|machine| {
            machine.held.extend(recipients.iter().map(|part| part.object()));
            recipients.iter().any(|&part| machine.handle(part, message))
        })
    }

    /// A listener was spared by `destroy` for the sake of a message that was then consumed, so it is cancelled now.
    fn break_promise(&mut self, ticket: Ticket, event: Option<Event>) {
        if !ticket.is_current(&self.world.tasks) {
            return;
        }
        let promised = &mut self.task_mut(ticket.task).promised_messages;
        *promised = promised.saturating_sub(1);
        let is_gone = matches!(event, Some(Event::Sent(id)) if self.world.entities.find(Key::from_word(id)).is_none());
        if is_gone {
            self.cancel_listener(ticket);
        }
    }

    /// Cancels the tasks that wait for the messages of an entity that is gone.
    pub(super) fn cancel_listeners(&mut self, id: EntityId) {
        for ticket in self.world.schedule.take_waiting_for(Event::Sent(id.to_word())) {
            self.cancel_listener(ticket);
        }
    }

    fn cancel_listener(&mut self, ticket: Ticket) {
        let tasks = &self.world.tasks;
        if ticket.is_current(tasks) && tasks[ticket.task].promised_messages == 0 {
            let id = tasks.key(ticket.task);
            self.task_mut(ticket.task).caused_cancellation = true;
            self.cancel(id);
        }
    }

    /// Runs the handler that a component has for a message now, and tells whether that consumed it.
    #[inline(always)]
    fn handle(&mut self, component: Part, message: Message) -> bool {
        let Some((entry, owner)) = handler_of(component, message.receptions) else { return false };
        // SAFETY: the handler is its owner's own, for messages of this type.
        unsafe { self.run_entry(entry, owner, message.words) }
    }

    fn box_message(&mut self, message: Message) -> Outcome<Ref> {
        let layout @ TypeLayout::Boxed(_) = self.program.type_layout(message.ty) else {
            return Err(self.fault("a collection is not a message"));
        };
        let boxed = self.allocate_zeroed(layout.allocation(message.ty))?;
        // SAFETY: the box has room for a value of this type after its header.
        unsafe { copy_words(message.words, boxed.words().add(1)) };
        Ok(boxed)
    }

    /// # Safety
    /// `words` are a value of type `ty`, whose references the collector can see.
    pub(crate) unsafe fn send_after(&mut self, id: EntityId, seconds: f64, ty: TypeId, words: &[u64]) -> Outcome {
        let due = self.world.clocks.after(Clock::Game, seconds).map_err(|why| self.fault(why))?;
        let Some(due) = due.filter(|_| self.living(id).is_some()) else { return Ok(()) };
        self.box_message(Message::new(self.program, ty, words)).map(|boxed| self.post_letter(due, id, boxed))
    }

    pub(super) fn post_letter(&mut self, due: i64, recipient: EntityId, boxed: Ref) {
        let letter = Letter { recipient: recipient.to_word(), message: Some(boxed) };
        let post = &mut self.world.post;
        post.sent += 1;
        post.queue.push(Reverse((due, post.sent, post.letters.insert(&mut self.heap, letter))));
        if post.sent.is_multiple_of(post.queue.len().next_power_of_two().max(SWEEP_INTERVAL) as u64) {
            self.drop_letters(|_| false);
        }
    }

    /// Drops the letters whose type `is_unwanted`, and those whose entity is gone. Without this, a long delay would keep
    /// a message for every entity that has come and gone meanwhile.
    #[cold]
    pub(super) fn drop_letters(&mut self, is_unwanted: impl Fn(TypeId) -> bool) {
        let (Post { queue, letters, .. }, entities) = (&mut self.world.post, &self.world.entities);
        queue.retain(|&Reverse((.., letter))| {
            let Letter { recipient, message } = letters[letter];
            let is_deliverable =
                entities.find(Key::from_word(recipient)).is_some() && !message.is_some_and(|it| is_unwanted(it.ty()));
            if !is_deliverable {
                letters.remove(&mut self.heap, letter);
            }
            is_deliverable
        });
    }

    /// Sends a delayed message that has come due.
    pub(super) fn deliver_letter(&mut self, letter: Index) {
        let Letter { recipient, message } = self.world.post.letters[letter];
        if let Some(boxed) = message
            && let TypeLayout::Boxed(value) = self.program.type_layout(boxed.ty())
        {
            // SAFETY: a box holds a value of its type after its header, never changes, and is held by its letter.
            let sent = unsafe {
                let words = std::slice::from_raw_parts(boxed.words().add(1), value.words);
                self.send(Key::from_word(recipient), boxed.ty(), words)
            };
            sent.unwrap_or_default();
        }
        self.world.post.letters.remove(&mut self.heap, letter);
    }
}
