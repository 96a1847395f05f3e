//! Rosters: for each component class, its living components in the order of creation.
//!
//! A removed component leaves a gap, and gaps are closed once they are the majority, so removing takes constant time
//! and walking takes time in proportion to the living. Rosters are not roots: an entity holds its components.

use gambol_bytecode::ClassId;
use smallvec::SmallVec;

use super::Part;
use crate::abi::Turns;
use crate::heap::Ref;
use crate::link::Program;
use crate::machine::Machine;

/// The low bit of an entry: this component takes no turns, since it is disabled or has not started.
const IDLE: usize = 1;
/// An entry with no component.
const GAP: usize = IDLE;

#[derive(Clone, Default)]
pub(super) struct Roster {
    entries: Vec<usize>,
    gaps: usize,
    /// The number of gaps at the very front, so that taking the first again and again is not quadratic.
    leading_gaps: usize,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.entries.len() - self.gaps
    }

    pub fn components(&self) -> impl Iterator<Item = Part> {
        let present = self.entries[self.leading_gaps..].iter().filter(|&&entry| entry != GAP);
        // SAFETY: an entry is a part's address, and is replaced by a gap before its entity lets go of the part.
        present.map(|&entry| unsafe { Part::new_unchecked(Ref::at(entry & !IDLE)) })
    }

    /// Whether `component` is listed at its own position, and if so whether it takes turns.
    pub fn takes_turns(&self, component: Part) -> Option<bool> {
        let entry = *self.entries.get(component.roster_position())?;
        (entry & !IDLE == component.object().address()).then_some(entry & IDLE == 0)
    }

    pub fn turns(&self, class: ClassId, two_each: bool) -> Turns {
        let doubling = u32::from(two_each);
        let (next, end) = (self.leading_gaps << doubling, self.entries.len() << doubling);
        Turns { class: class.0, doubling, next, end, entries: self.entries.as_ptr() }
    }

    pub fn close_gaps_if_many(&mut self) {
        if 2 * self.gaps > self.entries.len() {
            self.entries.retain(|&entry| entry != GAP);
            (self.gaps, self.leading_gaps) = (0, 0);
            self.components().enumerate().for_each(|(position, component)| component.set_roster_position(position));
        }
    }
}

/// The rosters, in update order.
#[derive(Clone)]
pub(super) struct Rosters(pub Vec<Roster>);

impl Rosters {
    pub fn new(program: &Program) -> Self {
        Self(program.roles.update_order.iter().map(|_| Roster::default()).collect())
    }
}

impl Machine {
    /// Changes the roster of `part`, if it is a component, and keeps the phase that is walking it on track.
    fn edit_roster(&mut self, part: Part, edit: impl FnOnce(&mut Roster)) {
        let Some(info) = part.info(self.program) else { return };
        let roster = &mut self.world.rosters.0[info.rank];
        edit(roster);
        if self.turns.class == info.class.0 {
            self.turns.entries = roster.entries.as_ptr();
        } else {
            roster.close_gaps_if_many();
        }
    }

    pub(super) fn enlist(&mut self, part: Part) {
        self.edit_roster(part, |roster| {
            part.set_roster_position(roster.entries.len());
            roster.entries.push(part.object().address() | IDLE);
        });
    }

    pub(super) fn unlist(&mut self, part: Part) {
        self.world.dormant.remove(part);
        self.edit_roster(part, |roster| {
            roster.entries[part.roster_position()] = GAP;
            roster.gaps += 1;
            while roster.entries.get(roster.leading_gaps) == Some(&GAP) {
                roster.leading_gaps += 1;
            }
        });
    }

    /// Says whether a living component takes its turns in the phases.
    pub(super) fn set_takes_turns(&mut self, part: Part, takes_turns: bool) {
        let entry = part.object().address() | if takes_turns { 0 } else { IDLE };
        self.edit_roster(part, |roster| roster.entries[part.roster_position()] = entry);
    }

    /// The living components that are a `class`, in update order.
    pub(crate) fn in_update_order(&self, class: ClassId) -> impl Iterator<Item = Part> {
        let classes = self.program.instances(class).iter().filter_map(|class| self.program.roles.component(class));
        let mut ranks: SmallVec<[usize; 8]> = classes.map(|info| info.rank).collect();
        ranks.sort_unstable();
        ranks.into_iter().flat_map(|rank| self.world.rosters.0[rank].components())
    }
}
