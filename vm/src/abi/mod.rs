//! What a back end needs from the runtime: its duties, the layout of what it touches directly, and its slow paths.
//!
//! **Words.** A cell is one 64-bit word, or two for a vector of three or four lanes; words are aligned to 8 bytes only.
//! A reference is an address, and `none` is zero. Arguments and results cross this boundary as arrays of words.
//!
//! **Roots.** Objects never move, but one that the collector cannot see is freed. It may run in
//! [`Machine::allocate`], [`Machine::grow_list`], a primitive whose [`Effects`] say so, and a function for which
//! [`Program::may_collect`] holds. Across those, a back end shows it every live reference, and also the operands of a
//! `New`, `Push` or `CallImport`. The arguments of a script call are the callee's to show.
//!
//! **The write barrier.** Before overwriting a reference in a field or an element while [`offsets::MARKING`] is set,
//! pass the old one to [`Machine::shade`]. Globals, and the cells of a new object or element, need no barrier.
//!
//! **Faults.** Record one with [`Machine::trap`], or learn of one from a slow path, primitive or callee. Then pass the
//! step's site, if it has one, to [`Machine::trace`], and return [`Stop`].
//!
//! # Messages
//!
//! Machine code may deliver a message by itself, where [`Program::receptions_of_send`] and [`Machine::sole_handler`]
//! allow it. It calls the handler with the cells of the message after the first argument, and [`offsets::ACTIVITY`] zero.
//! Then it puts back the activity, and passes a fault to [`Machine::contain_fault`]. That is all that a call from the
//! world takes here, because the sender runs inside one already, and so no fault is unwinding.

mod divisor;
mod shortcuts;

use std::sync::OnceLock;

use gambol_bytecode::{ClassId, FunctionId, GlobalId, SiteId, StringId, Unit};

pub use self::divisor::Reciprocal;
pub(crate) use self::divisor::biased;
pub use self::shortcuts::{Shortcut, map, part, text};
use crate::FaultKind;
pub use crate::fault::{Outcome, Stop};
pub use crate::heap::Run;
use crate::heap::{List, Ref, Str};
use crate::link::Program;
pub use crate::link::{Allocation, CellLayout, ClassSet, Dispatch, Effects, LinkedImport, NativeCode, Receptions};
pub use crate::machine::Machine;

/// Something that runs the functions of one program.
///
/// # Safety
/// It must keep the duties that this module describes, and `program` must always give the same program.
pub unsafe trait Backend: Send + Sync {
    /// The program that it runs.
    fn program(&self) -> &Program;

    /// Runs a function. It may be called again, on the same machine, from a primitive that this call reaches.
    ///
    /// # Safety
    /// The machine was made for this back end, `arguments` points at well-typed words for the function's parameters,
    /// and `results` at room for its results.
    unsafe fn call(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: *const u64,
        results: *mut u64,
    ) -> Outcome;

    /// By function, the machine code that does what `call` would. Where there is some, the world calls it directly.
    fn machine_code(&self) -> &[OnceLock<MachineCode>] {
        &[]
    }
}

/// How Rust calls one compiled function.
#[derive(Clone, Copy)]
pub struct MachineCode {
    /// That for its signature.
    pub entry: Entry,
    /// The address of its code.
    pub address: usize,
}

/// Calls the script function at `address`, and gives `true` if it faulted.
pub type Entry =
    unsafe extern "C" fn(machine: *mut Machine, address: usize, arguments: *const u64, results: *mut u64) -> bool;

impl MachineCode {
    /// # Safety
    /// As for [`Backend::call`], of the back end that made it.
    #[inline(always)]
    pub unsafe fn call(self, machine: &mut Machine, arguments: *const u64, results: *mut u64) -> Outcome {
        // SAFETY: the back end vouches for the code, and the caller for the words.
        outcome(unsafe { (self.entry)(machine, self.address, arguments, results) })
    }
}

/// The outcome of machine code that says whether it `faulted`, and has recorded the fault if so.
#[inline]
pub fn outcome(faulted: bool) -> Outcome {
    if faulted { Err(Stop(())) } else { Ok(()) }
}

/// Byte offsets of what machine code reads and writes directly.
pub mod offsets {
    use std::mem::offset_of;

    use super::Machine;

    /// In the machine: the `i64` fuel that is left. `Spend` faults if it is below the amount, and else subtracts.
    /// Primitives and callees spend it too. Code for a program that is not metered ignores it.
    pub const FUEL: usize = offset_of!(Machine, fuel);
    /// In the machine: the `i64` to which `NextTurn` refills the fuel, metered or not.
    pub const FUEL_BUDGET: usize = offset_of!(Machine, fuel_budget);
    /// In the machine: the address below which the stack pointer means [`Trap::TooDeep`](super::Trap). 2 MiB lie
    /// beyond it.
    pub const STACK_LIMIT: usize = offset_of!(Machine, stack_limit);
    /// In the machine: the innermost [`RootFrame`](super::RootFrame), or null.
    pub const ROOT_FRAMES: usize = offset_of!(Machine, root_frames);
    /// In the machine: the address of the globals' words, which never changes.
    pub const GLOBALS: usize = offset_of!(Machine, globals);
    /// In the machine: the `u32` number of globals that have started. They start in the order of their ids.
    pub const GLOBALS_STARTED: usize = offset_of!(Machine, globals_started);
    /// In the machine: the [`Turns`](super::Turns).
    pub const TURNS: usize = offset_of!(Machine, turns);
    /// In the machine: a word that describes the innermost call from the world.
    pub const ACTIVITY: usize = offset_of!(Machine, world.activity);
    /// In the machine: a byte that is not zero while the write barrier is on.
    pub const MARKING: usize = offset_of!(Machine, heap.marking);
    /// In the machine: the address, which never changes, of an array with a [`Run`](super::Run) for each space.
    pub const RUNS: usize = offset_of!(Machine, heap.runs);

    /// In an object: its `u32` class id.
    pub const CLASS: usize = 0;
    /// In a list, map or set: its `u32` version, to which `Push` adds one, wrapping.
    pub const VERSION: usize = 4;
    /// In a list, map or set: the `u64` number of elements.
    pub const LENGTH: usize = 8;
    /// In a list: the address of its buffer, which changes when the list grows.
    pub const BUFFER: usize = 16;
    /// In a list: the `u64` number of elements that its buffer has room for.
    pub const CAPACITY: usize = 24;
    /// In a list's buffer: the first element.
    pub const ELEMENTS: usize = 8;
}

/// References that machine code shows the collector: this header, then `count` words, each a reference or zero.
///
/// Code puts one on the native stack and at the head of [`offsets::ROOT_FRAMES`] around a call that may collect.
#[repr(C)]
pub struct RootFrame {
    /// What the head was before.
    pub outer: *const RootFrame,
    /// The number of words that follow.
    pub count: usize,
}

/// Where the phase under way has got to. [`Machine::next_turn`] is the meaning of `NextTurn`.
#[repr(C)]
pub struct Turns {
    /// The class whose components are taking their turns, or `u32::MAX`.
    pub class: u32,
    /// 1 if each has two turns, else 0.
    pub doubling: u32,
    /// The number of the next turn.
    pub next: usize,
    /// The number of turns.
    pub end: usize,
    /// The address of each component, with the lowest bit set if it takes no turn. Scripts may cause this to move.
    pub entries: *const usize,
}

impl Turns {
    pub(crate) const NONE: Self = Self { class: u32::MAX, doubling: 0, next: 0, end: 0, entries: std::ptr::null() };
}

/// The faults that instructions cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// `DivInt` or `RemInt` by zero.
    DivideByZero,
    /// `Unwrap` of `none`.
    ForcedNone,
    /// A `Cast` to this class failed.
    NotAnInstance(ClassId),
    /// An index is not in `0..length`.
    OutOfRange { index: i64, length: u64 },
    /// A `CheckVersion` failed.
    CollectionChanged,
    /// A global was used before it started.
    NotStarted(GlobalId),
    /// A `Check` failed.
    Check(StringId),
    /// `Exit::Unreachable` was reached.
    Unreachable,
    /// There is no room for another call.
    TooDeep,
    /// A `Spend` failed.
    OutOfFuel,
}

impl Machine {
    /// Records the fault of an instruction.
    #[cold]
    pub fn trap(&mut self, trap: Trap) -> Stop {
        let unit = self.program.unit();
        let message = match trap {
            Trap::TooDeep if self.stack_limit == crate::stack::FOREIGN => {
                return self.fault("a running world cannot be called from inside another world, or from another stack");
            }
            Trap::TooDeep => return self.raise(FaultKind::Depth, "calls are nested too deep".into()),
            Trap::OutOfFuel => {
                self.fuel = 0;
                let message = format!("out of fuel: this call spent its budget of {}", self.fuel_budget);
                return self.raise(FaultKind::Fuel, message);
            }
            Trap::DivideByZero => "division by zero".into(),
            Trap::ForcedNone => gambol_bytecode::FORCED_NONE.into(),
            Trap::NotAnInstance(class) => format!("this is not a `{}`", unit.classes[class].short_name()),
            Trap::OutOfRange { index, length } => format!("index {index} is out of range for a length of {length}"),
            Trap::CollectionChanged => "the collection changed size while it was being walked through".into(),
            Trap::NotStarted(global) => {
                let name = Unit::short_name(&unit.globals[global].name);
                format!("the global `{name}` is used before it has started; globals start in source order")
            }
            Trap::Check(message) => unit.strings[message].clone(),
            Trap::Unreachable => "this code cannot be reached, so the program is damaged".into(),
        };
        self.fault(message)
    }

    /// Records the fault of a `Fault` instruction.
    ///
    /// # Safety
    /// `message` is a live string.
    #[cold]
    pub unsafe fn fault_with_string(&mut self, message: u64) -> Stop {
        // SAFETY: as the caller says.
        self.fault(unsafe { Str::new(Ref::from_word_unchecked(message)) }.as_str())
    }

    /// Records that the back end could not run a function, such as one too large for it.
    #[cold]
    pub fn fault_in_backend(&mut self, message: String) -> Stop {
        self.fault(message)
    }

    /// Adds a frame to the trace of the fault that is unwinding.
    #[cold]
    pub fn trace(&mut self, site: SiteId) {
        if let Some(fault) = &mut self.unwinding {
            fault.pass(self.program.unit(), site);
        }
    }

    /// The write barrier's slow path, for the reference that is about to be overwritten.
    ///
    /// # Safety
    /// `old` is zero or a live reference.
    pub unsafe fn shade(&mut self, old: u64) {
        // SAFETY: as the caller says.
        self.heap.before_dropping(unsafe { Ref::from_word(old) });
    }

    /// Makes room in a list for at least one more element. It may collect.
    ///
    /// # Safety
    /// `list` is a live list that the collector can see.
    pub unsafe fn grow_list(&mut self, list: u64) -> Outcome {
        // SAFETY: as the caller says.
        unsafe { List::new(Ref::from_word_unchecked(list)) }.reserve(self, 1)
    }

    /// Runs `Push`. It may collect.
    ///
    /// # Safety
    /// `list` is a live list, `element` is the words of a well-typed element, and the collector can see both.
    pub unsafe fn push(&mut self, list: u64, element: &[u64]) -> Outcome {
        // SAFETY: as the caller says.
        unsafe { List::new(Ref::from_word_unchecked(list)).push(self, element) }
    }

    /// Runs `NextTurn`: gives the component, or zero, and whether this is its second turn.
    #[inline]
    pub fn next_turn(&mut self, class: ClassId) -> (u64, bool) {
        let turns = &mut self.turns;
        while turns.class == class.0 && turns.next < turns.end {
            let turn = turns.next;
            turns.next += 1;
            // SAFETY: while `class` is set, the world keeps `entries` pointing at an entry for each turn before `end`.
            let entry = unsafe { *turns.entries.add(turn >> turns.doubling) };
            if entry & 1 == 0 {
                self.fuel = self.fuel_budget;
                return (entry as u64, turn & turns.doubling as usize != 0);
            }
        }
        (0, false)
    }
}
