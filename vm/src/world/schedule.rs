//! The schedule: which task waits for which frame, time or event.
//!
//! Every wait has a number, which gives the order of waiting. A queue holds a [`Ticket`] with that number, and is not
//! touched when the task is cancelled: the ticket is simply no longer current. So a sleeping task costs nothing until
//! it is due, and cancelling takes constant time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gambol_bytecode::TypeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calendar::Calendar;
use super::clock::Clocks;
use super::{Clock, Index, Slab, Task};

/// One wait of one task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket {
    pub(super) number: u64,
    pub(super) task: Index,
}

impl Ticket {
    /// Whether the task is still in this wait.
    #[inline]
    pub(super) fn is_current(self, tasks: &Slab<Task>) -> bool {
        tasks[self.task].is_waiting && tasks[self.task].wait_number == self.number
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event {
    /// Any message reaches the entity with this key.
    Sent(u64),
    Broadcast(TypeId),
    /// The task with this key ends.
    Ended(u64),
}

/// What ends a wait.
#[derive(Clone, Copy)]
pub(super) enum Alarm {
    Frame(u64),
    Time(Clock, i64),
    Event(Event),
}

/// Most events have one task that waits for them, and a snapshot should not have to allocate for each.
type Tickets = SmallVec<[Ticket; 1]>;

#[derive(Clone, Default)]
pub(super) struct Schedule {
    pub waits_begun: u64,
    by_frame: Calendar,
    by_time: [BinaryHeap<Reverse<(i64, Ticket)>>; 2],
    by_event: FxHashMap<Event, Tickets>,
    /// How many tickets may have stopped being current since the queues were last cleaned.
    abandoned: usize,
}

impl Schedule {
    #[inline]
    pub fn at_frame(&mut self, frame: u64, ticket: Ticket) {
        self.by_frame.add(frame, ticket);
    }

    pub fn at_time(&mut self, clock: Clock, due: i64, ticket: Ticket) {
        self.by_time[clock as usize].push(Reverse((due, ticket)));
    }

    pub fn at_event(&mut self, event: Event, ticket: Ticket) {
        self.by_event.entry(event).or_default().push(ticket);
    }

    pub fn set(&mut self, alarm: Alarm, ticket: Ticket) {
        match alarm {
            Alarm::Frame(frame) => self.at_frame(frame, ticket),
            Alarm::Time(clock, due) => self.at_time(clock, due, ticket),
            Alarm::Event(event) => self.at_event(event, ticket),
        }
    }

    /// Each task that is in a queue, with what it waits for.
    pub fn alarms(&self, tasks: &Slab<Task>) -> impl Iterator<Item = (Index, Alarm)> {
        let frames = self.by_frame.iter().map(|(frame, ticket)| (ticket, Alarm::Frame(frame)));
        let events = self.by_event.iter().flat_map(|(&at, all)| all.iter().map(move |&it| (it, Alarm::Event(at))));
        let times = [Clock::Game, Clock::Real].into_iter().flat_map(|clock| {
            self.by_time[clock as usize].iter().map(move |&Reverse((due, ticket))| (ticket, Alarm::Time(clock, due)))
        });
        let current = frames.chain(events).chain(times).filter(|(ticket, _)| ticket.is_current(tasks));
        current.map(|(ticket, alarm)| (ticket.task, alarm))
    }

    /// The current tickets for an event, in the order of waiting.
    pub fn waiting_for(&mut self, event: Event, tasks: &Slab<Task>) -> &[Ticket] {
        let Some(tickets) = self.by_event.get_mut(&event) else { return &[] };
        tickets.retain(|ticket| ticket.is_current(tasks));
        tickets
    }

    /// Takes the tickets for an event that will not come again.
    pub fn take_waiting_for(&mut self, event: Event) -> Tickets {
        self.by_event.remove(&event).unwrap_or_default()
    }

    /// Takes the tickets that are due in this frame, in the order of waiting.
    pub fn take_due(&mut self, clocks: &Clocks) -> Vec<Ticket> {
        let mut due = self.by_frame.take(clocks.frame);
        for clock in [Clock::Game, Clock::Real] {
            let queue = &mut self.by_time[clock as usize];
            while queue.peek().is_some_and(|first| first.0.0 <= clocks.now(clock)) {
                due.extend(queue.pop().map(|first| first.0.1));
            }
        }
        // Those that wait for frames are usually in order, and a sort would allocate before it found that out.
        if !due.is_sorted_by_key(|ticket| ticket.number) {
            due.sort_by_key(|ticket| ticket.number);
        }
        due
    }

    pub fn recycle(&mut self, list: Vec<Ticket>) {
        self.by_frame.recycle(list);
    }

    /// Notes that a waiting task has gone. Once such tickets could outnumber the current ones, they are cleaned out.
    pub fn note_abandoned(&mut self, tasks: &Slab<Task>) {
        self.abandoned += 1;
        if self.abandoned <= 256 + tasks.len() + self.by_event.len() / 2 {
            return;
        }
        self.abandoned = 0;
        let any_current = |tickets: &mut Tickets| {
            tickets.retain(|ticket| ticket.is_current(tasks));
            !tickets.is_empty()
        };
        self.by_frame.retain(|ticket| ticket.is_current(tasks));
        self.by_event.retain(|_, tickets| any_current(tickets));
        self.by_event.shrink_to_fit();
        self.by_time.iter_mut().for_each(|queue| queue.retain(|entry| entry.0.1.is_current(tasks)));
    }

    /// Whether the passing of time alone will wake some task.
    pub fn has_alarms(&self, tasks: &Slab<Task>, game_time_passes: bool) -> bool {
        let timed = self.by_time[usize::from(!game_time_passes)..].iter().flatten().map(|entry| entry.0.1);
        self.by_frame.iter().map(|(_, ticket)| ticket).chain(timed).any(|ticket| ticket.is_current(tasks))
    }
}
