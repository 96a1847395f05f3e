//! Parts: the components and shared slots of an entity, which form a chain in the order added.
//!
//! A part is an object with three words of the world's own in front of its fields, and flags in its header.

use gambol_bytecode::ClassId;
use gambol_bytecode::world::Role;

use super::{EntityId, Index, Key};
use crate::abi;
use crate::fault::Outcome;
use crate::heap::{Heap, Ref};
use crate::link::{ComponentInfo, PART_WORDS, Program};
use crate::machine::Machine;

const ENTITY: usize = abi::part::ENTITY / 8;
/// The word that refers to the entity's next part.
pub(crate) const NEXT_PART: usize = 2;
/// The word with a component's position in its roster, and the first of the tasks that it owns, 32 bits each.
const PLACES: usize = 3;

/// How far a part has come in its life.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    /// It has been put on an entity, and can never go on another.
    Attached,
    /// It is attached, and neither it nor its entity has begun to end.
    Alive,
    /// Its turn to run `on start` has come.
    Started,
    /// Its turn to end has come.
    Ended,
    /// It is on its way out of its state.
    Leaving,
    /// The `on exit` of that state has begun.
    Exited,
    /// A slot that is in the queue of changed ones.
    Queued,
    /// A fault of fuel, memory or depth ended its spawn before its turn to run `on create`.
    Uncreated,
}

/// The bits of the header's extra half that are flags. The rest are for [`Part::class_of_state`].
const FLAG_BITS: u32 = 8;

const _: () = assert!((Flag::Uncreated as u32) < FLAG_BITS);
const _: () = assert!(u32::BITS + Flag::Alive as u32 == abi::part::ALIVE);

/// A live component or slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Part(Ref);

impl Part {
    /// The part that `object` is, if it is one.
    pub fn new(program: &Program, object: Ref) -> Option<Self> {
        let role = &program.unit().classes.get(object.class())?.role;
        matches!(role, Role::Component(_) | Role::Slot { .. }).then_some(Self(object))
    }

    /// # Safety
    /// `object` came from [`Part::object`].
    #[inline]
    pub(super) unsafe fn new_unchecked(object: Ref) -> Self {
        Self(object)
    }

    #[inline]
    pub fn object(self) -> Ref {
        self.0
    }

    #[inline]
    pub(super) fn class(self) -> ClassId {
        self.0.class()
    }

    /// What the world knows about its class, or `None` for a slot.
    #[inline]
    pub(super) fn info(self, program: &Program) -> Option<&ComponentInfo> {
        program.roles.component(self.class())
    }

    /// The name of a slot, or `None` for a component.
    pub(super) fn slot_name(self, program: &Program) -> Option<&str> {
        match &program.unit().classes[self.class()].role {
            Role::Slot { name } => Some(name),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is(self, flag: Flag) -> bool {
        self.0.extra() & 1 << flag as u32 != 0
    }

    #[inline]
    pub(super) fn set(self, flag: Flag, on: bool) {
        // SAFETY: the low extra bits of a part are these flags.
        unsafe { self.0.set_extra(self.0.extra() & !(1 << flag as u32) | u32::from(on) << flag as u32) }
    }

    #[inline]
    pub fn is_alive(self) -> bool {
        self.is(Flag::Alive)
    }

    /// The class of `record`, which is that of its current state.
    ///
    /// A record is rarely in the cache, and the processor cannot start on a handler until it knows which. So the part
    /// keeps a guess, which the processor follows while the record is on its way. A wrong guess only costs time.
    #[inline(always)]
    pub(super) fn class_of_state(self, record: Ref) -> ClassId {
        if record.class().0 != self.0.extra() >> FLAG_BITS {
            std::hint::cold_path();
            self.guess_state(record);
            return record.class();
        }
        // SAFETY: this is the extra half of the header. Reading it anew keeps the result independent of the record.
        ClassId(unsafe { self.0.words().cast::<u32>().add(1).read_volatile() } >> FLAG_BITS)
    }

    #[inline]
    pub(super) fn guess_state(self, record: Ref) {
        let flags = self.0.extra() & ((1 << FLAG_BITS) - 1);
        // SAFETY: the flags are kept, and the guess may be anything.
        unsafe { self.0.set_extra(flags | record.class().0 << FLAG_BITS) }
    }

    /// Makes a new part one that has been on an entity and has ended.
    pub fn mark_removed(self) {
        self.set(Flag::Attached, true);
        self.set(Flag::Ended, true);
    }

    /// The entity that it is or was on.
    #[inline]
    pub fn entity(self) -> EntityId {
        // SAFETY: a part has this word.
        Key::from_word(unsafe { self.0.word(ENTITY) })
    }

    pub fn set_entity(self, entity: EntityId) {
        // SAFETY: a part has this word.
        unsafe { self.0.set_word(ENTITY, entity.to_word()) }
    }

    #[inline]
    pub(super) fn next(self) -> Option<Self> {
        // SAFETY: only `set_next` writes this word.
        unsafe { self.0.reference(NEXT_PART) }.map(Self)
    }

    pub(super) fn set_next(self, heap: &mut Heap, next: Option<Self>) {
        // SAFETY: a part has this reference, which the linker tells the collector about.
        unsafe { self.0.set_reference(heap, NEXT_PART, next.map(Self::object)) }
    }

    #[inline]
    fn places(self) -> *mut [u32; 2] {
        self.0.words().wrapping_add(PLACES).cast()
    }

    #[inline]
    pub(super) fn roster_position(self) -> usize {
        // SAFETY: a part has this word.
        unsafe { (*self.places())[0] as usize }
    }

    pub(super) fn set_roster_position(self, position: usize) {
        // SAFETY: a part has this word.
        unsafe { (*self.places())[0] = position as u32 }
    }

    #[inline]
    pub(super) fn first_task(self) -> Option<Index> {
        // SAFETY: a part has this word.
        Index::from_bits(unsafe { (*self.places())[1] })
    }

    pub(super) fn set_first_task(self, task: Option<Index>) {
        // SAFETY: a part has this word.
        unsafe { (*self.places())[1] = Index::to_bits(task) }
    }

    /// Sets a slot's `changed` field, by which compiled code knows that it need not tell the world again.
    pub(super) fn set_changed(self, program: &Program, changed: bool) {
        assert!(self.slot_name(program).is_some());
        self.set(Flag::Queued, changed);
        // SAFETY: the verifier has checked that the first field of a slot is a mutable `bool`.
        unsafe { self.0.set_word(PART_WORDS, changed.into()) }
    }
}

impl Machine {
    /// The component that `object` is. Only a damaged program passes anything else.
    #[inline]
    pub(crate) fn component(&mut self, object: Ref) -> Outcome<Part> {
        let info = self.program.roles.component(object.class());
        info.map(|_| Part(object)).ok_or_else(|| self.fault("this object is not a component"))
    }

    /// Fixes `parts` as the recipients of something, then runs `visit` on each. They stay allocated throughout.
    #[inline]
    pub(super) fn visit_parts(
        &mut self,
        parts: impl IntoIterator<Item = Part>,
        mut visit: impl FnMut(&mut Self, Part),
    ) {
        let first = self.held.len();
        self.held.extend(parts.into_iter().map(Part::object));
        for position in first..self.held.len() {
            visit(self, Part(self.held[position]));
        }
        self.held.truncate(first);
    }
}

/// Parts that wait for a phase, in order.
#[derive(Clone, Default)]
pub(super) struct PartQueue(Vec<Part>);

impl PartQueue {
    pub fn push(&mut self, part: Part) {
        // Without this, a script that spawns and destroys for a whole frame would keep everything that it made.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|part| part.is_alive());
            self.0.reserve(self.0.len());
        }
        self.0.push(part);
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn take(&mut self) -> Vec<Part> {
        std::mem::take(&mut self.0)
    }
}
