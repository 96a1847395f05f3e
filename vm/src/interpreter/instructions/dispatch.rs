//! How one instruction leads to the next.
//!
//! An instruction starts with the address of its [`Handler`], which ends by calling the next one's. An optimising
//! build makes that call a jump, with the cursor in registers and a prediction of its own for each handler. Nothing
//! depends on that: after a [`BURST`] of instructions the handlers return to the loop in [`run`], so the native stack
//! stays small even where every such call takes a frame.

use super::{Break, Instruction, execute_next};
use crate::abi::{Machine, Outcome, Stop, Trap};
use crate::interpreter::Interpreter;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::routine::Routine;
use crate::interpreter::stack::{Frame, Site};

/// The most handlers that call each other before returning. Unoptimised ones take far larger frames.
const BURST: u32 = if cfg!(debug_assertions) { 16 } else { 2048 };

/// Executes the instruction at `at`, and up to `burst` in all. It says why it stopped in [`Halt`].
///
/// # Safety
/// As for [`Cursor::new`], and the instruction is this handler's.
pub(in crate::interpreter) type Handler = unsafe fn(at: *const u32, frame: Frame, machine: &mut Machine, burst: u32);

/// Why handlers have returned to the loop. What it does for them would cost their fast paths a native frame.
#[derive(Clone, Copy)]
pub(in crate::interpreter) enum Halt {
    /// The burst has ended, before this instruction.
    Rested(*const u32),
    /// A call needs its routine translated, or more room for the callee's frame.
    Calling(*const Routine, Frame),
    /// An instruction has met a fault.
    Trapped(Trap, Site),
    /// A fault has been recorded.
    Faulted(Site),
    /// The function that was called from outside has returned its results to the base frame.
    Finished,
}

/// The [`Handler`] of `I`.
pub(super) unsafe fn handle<I: Instruction>(at: *const u32, frame: Frame, machine: &mut Machine, burst: u32) {
    // SAFETY: as the caller says.
    let mut cursor = unsafe { Cursor::new(at, frame, machine) };
    if let Ok(()) | Err(Break::Jumped) = execute_next::<I>(&mut cursor) {
        let (next, frame, machine) = cursor.into_parts();
        match burst - 1 {
            0 => rest(next, frame, machine),
            // SAFETY: an instruction leaves the cursor at another, with the frame in which that runs.
            left => unsafe { dispatch(next, frame, machine, left) },
        }
    }
}

#[cold]
#[inline(never)]
fn rest(next: *const u32, frame: Frame, machine: &mut Machine) {
    machine.interpreter.halt = (Halt::Rested(next), frame);
}

/// # Safety
/// As for [`Cursor::new`].
#[inline(always)]
unsafe fn dispatch(at: *const u32, frame: Frame, machine: &mut Machine, burst: u32) {
    // SAFETY: the translator starts each instruction with its handler.
    unsafe { at.cast::<Handler>().read_unaligned()(at, frame, machine, burst) }
}

/// Runs until the function that starts at `at` has returned, and gives the frame that has its results.
///
/// # Safety
/// As for [`Cursor::new`], and `interpreter` translated the code.
#[inline(always)]
pub(in crate::interpreter) unsafe fn run(
    interpreter: &Interpreter,
    machine: &mut Machine,
    mut at: *const u32,
    mut frame: Frame,
) -> Outcome<Frame> {
    loop {
        // SAFETY: at first as the caller says, and then as the handlers left things.
        unsafe { dispatch(at, frame, machine, BURST) };
        (at, frame) = match machine.interpreter.halt {
            (Halt::Finished, base) => return Ok(base),
            _ => go_on(interpreter, machine)?,
        };
    }
}

/// Deals with a halt, and gives the instruction and the frame with which to go on.
#[inline(never)]
fn go_on(interpreter: &Interpreter, machine: &mut Machine) -> Outcome<(*const u32, Frame)> {
    let (halt, frame) = machine.interpreter.halt;
    let site = match halt {
        Halt::Rested(next) => return Ok((next, frame)),
        // SAFETY: calls name only the routines of their own interpreter.
        Halt::Calling(routine, callee) => match prepare_call(interpreter, machine, unsafe { &*routine }, callee) {
            Ok(start) => return Ok(start),
            Err(_) => callee.caller().safepoint().site,
        },
        Halt::Trapped(trap, site) => {
            machine.trap(trap);
            site
        }
        Halt::Faulted(site) => site,
        Halt::Finished => unreachable!("the loop has ended"),
    };
    let callers = frame.caller().calls().map(|link| link.safepoint().site);
    std::iter::once(site).chain(callers).filter_map(Site::get).for_each(|site| machine.trace(site));
    Err(Stop(()))
}

/// Translates `routine` and makes room for it, as needed, and gives its start and where its frame is now.
fn prepare_call(
    interpreter: &Interpreter,
    machine: &mut Machine,
    routine: &Routine,
    callee: Frame,
) -> Outcome<(*const u32, Frame)> {
    let code = interpreter.code(routine, machine)?;
    let callee = machine.interpreter.make_room(callee, code).ok_or_else(|| machine.trap(Trap::TooDeep))?;
    Ok((code.entry(), callee))
}
