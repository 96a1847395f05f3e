//! The tasks that wait for a frame, by that frame.

use std::collections::BTreeMap;

use super::schedule::Ticket;

/// Most waits are for a few frames. Those go in a ring, which takes no search.
const RING: u64 = 16;

#[derive(Clone, Default)]
pub(super) struct Calendar {
    /// The last frame that was taken. The ring holds the frames after it.
    today: u64,
    ring: [Vec<Ticket>; RING as usize],
    later: BTreeMap<u64, Vec<Ticket>>,
    /// The last frame's list, kept for its capacity.
    spare: Vec<Ticket>,
}

impl Calendar {
    #[inline]
    pub fn add(&mut self, frame: u64, ticket: Ticket) {
        let near = &mut self.ring[(frame % RING) as usize];
        if frame.wrapping_sub(self.today).wrapping_sub(1) < RING && near.len() < near.capacity() {
            return near.push(ticket);
        }
        self.add_slowly(frame, ticket);
    }

    #[inline(never)]
    fn add_slowly(&mut self, frame: u64, ticket: Ticket) {
        let is_near = frame > self.today && frame - self.today <= RING;
        let list = if is_near { &mut self.ring[(frame % RING) as usize] } else { self.later.entry(frame).or_default() };
        if is_near && list.capacity() == 0 {
            std::mem::swap(list, &mut self.spare);
        }
        list.push(ticket);
    }

    /// Takes the tickets for `frame`. Frames are taken in order.
    pub fn take(&mut self, frame: u64) -> Vec<Ticket> {
        self.today = frame;
        let mut due = std::mem::take(&mut self.ring[(frame % RING) as usize]);
        due.extend(self.later.remove(&frame).unwrap_or_default());
        due
    }

    pub fn recycle(&mut self, mut list: Vec<Ticket>) {
        if list.capacity() > 0 {
            list.clear();
            self.spare = list;
        }
    }

    /// Every ticket with its frame, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Ticket)> {
        let near = (1..=RING).map(|ahead| self.today.wrapping_add(ahead));
        let near = near.map(|frame| (frame, &self.ring[(frame % RING) as usize]));
        let lists = near.chain(self.later.iter().map(|(&frame, list)| (frame, list)));
        lists.flat_map(|(frame, list)| list.iter().map(move |&ticket| (frame, ticket)))
    }

    pub fn retain(&mut self, keep: impl Fn(&Ticket) -> bool) {
        self.ring.iter_mut().chain(self.later.values_mut()).for_each(|list| list.retain(&keep));
        self.later.retain(|_, list| !list.is_empty());
    }
}
