//! The state of a running instruction, and the few accessors through which instructions touch memory.
//!
//! Making a [`Cursor`] is `unsafe` and using one is not. What holds the two together is that translated code gives each
//! instruction just the operands that it reads, and that those name only what the verifier allowed the bytecode.
//!
//! No slow path takes the address of a local, which would keep that out of registers and keep a handler from jumping to
//! the next.

use gambol_bytecode::arithmetic::Lanes;

use super::instructions::Halt;
use super::routine::Routine;
use super::stack::{Frame, Link, Safepoint, Site};
use crate::abi::{Allocation, LinkedImport, Machine, Outcome, Stop, Trap, offsets};
use crate::heap::Ref;

/// The bytes of a word.
pub(super) const WORD: u32 = size_of::<u64>() as u32;

/// The contents of a slot or cell: one word, or two for a vector of three or four lanes.
pub(super) trait Bits: Copy {
    const WORDS: usize = size_of::<Self>() / size_of::<u64>();
    fn to_lanes(self) -> Lanes;
    fn from_lanes(lanes: Lanes) -> Self;
    fn lane(self, lane: u32) -> u32;
}

impl Bits for u64 {
    #[inline(always)]
    fn lane(self, lane: u32) -> u32 {
        self.wrapping_shr(lane * u32::BITS) as u32
    }

    #[inline(always)]
    fn to_lanes(self) -> Lanes {
        [self as u32, (self >> 32) as u32, 0, 0]
    }

    #[inline(always)]
    fn from_lanes(lanes: Lanes) -> Self {
        Self::from(lanes[0]) | Self::from(lanes[1]) << 32
    }
}

impl Bits for Lanes {
    #[inline(always)]
    fn lane(self, lane: u32) -> u32 {
        self[lane as usize % self.len()]
    }

    #[inline(always)]
    fn to_lanes(self) -> Lanes {
        self
    }

    #[inline(always)]
    fn from_lanes(lanes: Lanes) -> Self {
        lanes
    }
}

/// Where a slot, a cell or a part of an object lies.
#[derive(Clone, Copy)]
pub(super) struct Address(*mut u8);

impl Address {
    /// `bytes` into what `reference` refers to.
    #[inline(always)]
    pub fn within(reference: u64, bytes: usize) -> Self {
        Self(std::ptr::with_exposed_provenance_mut::<u8>(reference as usize).wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn load<T: Copy>(self) -> T {
        // SAFETY: instructions make addresses from slots of their frame, from live references with offsets that the
        // linker gave for their types, and from indices that they have checked. Each is written before it is read.
        unsafe { self.0.cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn store<T: Copy>(self, value: T) {
        // SAFETY: as for `load`, and the verifier has checked the value's type.
        unsafe { self.0.cast::<T>().write_unaligned(value) }
    }
}

/// The operand that names a slot: its distance in bytes from the start of the frame.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct SlotId(u32);

/// The operand that names something of the program's or the interpreter's, by its address.
#[repr(transparent)]
pub(super) struct Shared<T>(u64, std::marker::PhantomData<T>);

impl<T> Shared<T> {
    /// The operand's bits.
    pub fn word(target: *const T) -> u64 {
        target.expose_provenance() as u64
    }

    /// The entry at `index` of the table that starts here.
    #[inline(always)]
    pub fn entry<'a>(self, index: u32) -> &'a T {
        let start = std::ptr::with_exposed_provenance::<T>(self.0 as usize);
        // SAFETY: the translator takes these addresses from tables that never move or change and that outlive the
        // code, and the linker has an entry for every class that the verifier lets a method be called on.
        unsafe { &*start.wrapping_add(index as usize) }
    }

    #[inline(always)]
    pub fn get<'a>(self) -> &'a T {
        self.entry(0)
    }
}

/// A place in the code of the innermost frame.
pub(super) struct Cursor<'a> {
    next: *const u32,
    frame: Frame,
    pub machine: &'a mut Machine,
}

impl<'a> Cursor<'a> {
    /// # Safety
    /// `at` is an instruction of translated code, and `frame` is the innermost on the stack of `machine`, with room for
    /// that code and with its live slots filled.
    #[inline(always)]
    pub unsafe fn new(at: *const u32, frame: Frame, machine: &'a mut Machine) -> Self {
        Self { next: at, frame, machine }
    }

    #[inline(always)]
    pub fn into_parts(self) -> (*const u32, Frame, &'a mut Machine) {
        (self.next, self.frame, self.machine)
    }

    /// Takes the next operand.
    #[inline(always)]
    pub fn operand<T>(&mut self) -> T {
        // SAFETY: the translator wrote a `T` here, and ends every path through the code with a jump, return or fault.
        unsafe {
            let operand = self.next.cast::<T>().read_unaligned();
            self.next = self.next.byte_add(size_of::<T>());
            operand
        }
    }

    /// Moves by a distance that the code gave.
    #[inline(always)]
    pub fn jump(&mut self, bytes: isize) {
        self.next = self.next.wrapping_byte_offset(bytes);
    }

    #[inline(always)]
    pub fn slot(&self, slot: SlotId) -> Address {
        Address(self.frame.slots().cast()).plus(slot.0 as usize)
    }

    /// The slot that the next operand names.
    #[inline(always)]
    pub fn next_slot(&mut self) -> Address {
        let slot = self.operand();
        self.slot(slot)
    }

    #[inline(always)]
    pub fn global(&self, offset: u32) -> Address {
        Address(self.machine.globals.cast()).plus(offset as usize)
    }

    /// The element at `index` of a list whose elements take `stride` bytes. Faults if there is none.
    #[inline(always)]
    pub fn element(&mut self, list: u64, index: u64, stride: u32, site: Site) -> Outcome<Address> {
        let length = Address::within(list, offsets::LENGTH).load();
        if index >= length {
            return Err(self.trap(Trap::OutOfRange { index: index as i64, length }, site));
        }
        Ok(unchecked_element(list, index, stride))
    }

    /// Lengthens a list by one element, which the caller must fill in. `pending` is a reference that is to go in it
    /// and that no slot holds, or zero. Takes a safepoint.
    #[inline(always)]
    pub fn append(&mut self, list: u64, stride: u32, pending: impl FnOnce() -> u64) -> Outcome<Address> {
        let link = self.safepoint();
        let [length, version] = [offsets::LENGTH, offsets::VERSION].map(|offset| Address::within(list, offset));
        let index: u64 = length.load();
        if index == Address::within(list, offsets::CAPACITY).load::<u64>() {
            grow_list(self.machine, link, list, pending()).map_err(|_| self.fail_at(link))?;
        }
        length.store(index + 1);
        version.store(version.load::<u32>().wrapping_add(1));
        Ok(unchecked_element(list, index, stride))
    }

    /// The write barrier, for a cell in the heap that holds a reference.
    #[inline(always)]
    pub fn before_overwriting(&mut self, cell: Address) {
        if self.machine.heap.marking {
            shade(self.machine, cell);
        }
    }

    /// Makes an object, whose fields the caller must fill in. Takes a safepoint.
    #[inline(always)]
    pub fn allocate(&mut self, allocation: Allocation) -> Outcome<u64> {
        let link = self.safepoint();
        self.machine.interpreter.paused = link;
        let object = self.machine.allocate(allocation).map_err(|_| self.fail_at(link));
        Ok(object?.expose_provenance() as u64)
    }

    /// Takes the next operand, which is a safepoint, and gives the link by which this frame would wait there.
    #[inline(always)]
    pub fn safepoint(&mut self) -> Link {
        let link = Link { at: self.next.cast(), frame: self.frame };
        self.operand::<Safepoint>();
        link
    }

    /// Calls a primitive, which finds its arguments and leaves its results in slots of this frame.
    #[inline(always)]
    pub fn call_primitive(
        &mut self,
        import: &LinkedImport,
        link: Link,
        arguments: Address,
        results: Address,
    ) -> Outcome {
        self.machine.interpreter.paused = link;
        // SAFETY: the linker has matched the arguments' types. The translator keeps the two runs of slots apart, and
        // the stack neither moves nor reuses a frame that waits for a primitive.
        match unsafe { (import.code)(self.machine, import, arguments.0.cast(), results.0.cast()) } {
            false => Ok(()),
            true => Err(self.fail_at(link)),
        }
    }

    /// Goes to the start of `routine`, whose arguments are in place. Takes a safepoint, to which the callee returns.
    #[inline(always)]
    pub fn call(&mut self, routine: &Routine, arguments: SlotId) -> Outcome {
        let callee = self.frame.callee(arguments.0);
        callee.set_caller(self.safepoint());
        let Some(entry) = routine.entry_within(self.machine.interpreter.room_at(callee)) else {
            std::hint::cold_path();
            return Err(self.halt(Halt::Calling(routine, callee)));
        };
        (self.next, self.frame) = (entry, callee);
        Ok(())
    }

    /// Goes back to the caller's operands after its safepoint, and gives a cursor for the rest of the callee's.
    #[inline(always)]
    pub fn return_to_caller(&mut self) -> Returning {
        let (callee, caller) = (Returning { next: self.next, frame: self.frame }, self.frame.caller());
        (self.next, self.frame) = (caller.at.wrapping_add(1).cast(), caller.frame);
        callee
    }

    /// Says why the handlers are about to return.
    #[inline(always)]
    pub fn halt(&mut self, halt: Halt) -> Stop {
        self.machine.interpreter.halt = (halt, self.frame);
        Stop(())
    }

    /// Passes on a fault that was recorded while the frame waited.
    #[inline(always)]
    fn fail_at(&mut self, link: Link) -> Stop {
        std::hint::cold_path();
        self.halt(Halt::Faulted(link.safepoint().site))
    }

    /// Faults at `site`.
    #[inline(always)]
    pub fn trap(&mut self, trap: Trap, site: Site) -> Stop {
        std::hint::cold_path();
        self.halt(Halt::Trapped(trap, site))
    }

    /// Faults at `site`, with the string `message`.
    #[inline(always)]
    pub fn fault(&mut self, message: u64, site: Site) -> Stop {
        // SAFETY: the verifier has checked that it is a string.
        unsafe { self.machine.fault_with_string(message) };
        self.halt(Halt::Faulted(site))
    }
}

/// The operands of a return that are still to be read, once the cursor is back in the caller.
pub(super) struct Returning {
    next: *const u32,
    frame: Frame,
}

impl Returning {
    /// The word in the slot that the next operand names.
    #[inline(always)]
    pub fn next_word(&mut self) -> u64 {
        let slot: u32 = Address(self.next.cast_mut().cast()).load();
        self.next = self.next.wrapping_add(1);
        Address(self.frame.slots().cast()).plus(slot as usize).load()
    }
}

#[inline(always)]
fn unchecked_element(list: u64, index: u64, stride: u32) -> Address {
    let buffer = Address::within(list, offsets::BUFFER).load();
    Address::within(buffer, offsets::ELEMENTS + index as usize * stride as usize)
}

#[cold]
#[inline(never)]
fn shade(machine: &mut Machine, cell: Address) {
    // SAFETY: the cell is a reference in a live object.
    unsafe { machine.shade(cell.load()) }
}

#[cold]
#[inline(never)]
fn grow_list(machine: &mut Machine, link: Link, list: u64, pending: u64) -> Outcome {
    machine.interpreter.paused = link;
    // SAFETY: both are live references or zero, and are held here since they may have come from no slot.
    machine.holding(|machine| unsafe {
        machine.held.extend([list, pending].into_iter().filter_map(|word| Ref::from_word(word)));
        machine.grow_list(list)
    })
}
