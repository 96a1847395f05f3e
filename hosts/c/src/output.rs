//! A world's prints and faults, on their way to the engine.

use std::ffi::c_void;

use gambol::{Fault, FaultKind, Output, Stdio};

use crate::foreign::{GambolString, UserData};
use crate::value::{Arena, GambolText};

/// Takes a line that a script printed, without a line end. It cannot use the world.
pub type GambolPrintHook = Option<unsafe extern "C-unwind" fn(data: *mut c_void, line: GambolText)>;

/// Takes a fault that ended a hook, a handler or a task. It cannot use the world, which goes on.
pub type GambolFaultHook = Option<unsafe extern "C-unwind" fn(data: *mut c_void, fault: *const GambolFault)>;

/// What went wrong in a script. Later versions may add kinds.
pub type GambolFaultKind = u32;

/// A mistake of the script, such as an index out of range.
pub const GAMBOL_FAULT_SCRIPT: GambolFaultKind = 0;
/// Calls were nested too deep.
pub const GAMBOL_FAULT_DEPTH: GambolFaultKind = 1;
/// The fuel ran out.
pub const GAMBOL_FAULT_FUEL: GambolFaultKind = 2;
/// The heap reached its limit.
pub const GAMBOL_FAULT_MEMORY: GambolFaultKind = 3;

/// A fault. It lasts until the hook returns. Later versions may add fields.
#[repr(C)]
pub struct GambolFault {
    kind: GambolFaultKind,
    /// A sentence for the script's author.
    message: GambolString,
    /// That sentence and the whole trace, for a log.
    report: GambolString,
    /// The mod or dependency at fault, or null.
    package: GambolString,
    /// The file of the innermost call, or "".
    file: GambolString,
    /// From 1, or 0 if it is not known.
    line: u32,
    /// The same.
    column: u32,
    /// How often it has happened in this place. After ten times, only the 100th is reported, the 1,000th and so on.
    occurrences: u64,
}

pub(crate) struct Hooks {
    pub data: UserData,
    pub print: GambolPrintHook,
    pub fault: GambolFaultHook,
}

impl Output for Hooks {
    fn print(&mut self, line: &str) {
        let Some(hook) = self.print else { return Stdio.print(line) };
        let mut arena = Arena::default();
        // SAFETY: C vouches for its hook, and the arena outlasts the call.
        unsafe { hook(self.data.0, arena.text(line.to_owned())) }
    }

    fn fault(&mut self, fault: Fault) {
        let Some(hook) = self.fault else { return Stdio.fault(fault) };
        let mut arena = Arena::default();
        let (file, line, column) = fault.trace.first().map_or(("", 0, 0), |it| (&it.file, it.line, it.column));
        let shown = GambolFault {
            kind: match fault.kind {
                FaultKind::Depth => GAMBOL_FAULT_DEPTH,
                FaultKind::Fuel => GAMBOL_FAULT_FUEL,
                FaultKind::Memory => GAMBOL_FAULT_MEMORY,
                _ => GAMBOL_FAULT_SCRIPT,
            },
            message: arena.name(&fault.message),
            report: arena.name(&fault.to_string()),
            package: fault.package.as_ref().map_or(GambolString::NULL, |package| arena.name(package)),
            file: arena.name(file),
            line,
            column,
            occurrences: fault.occurrences,
        };
        // SAFETY: C vouches for its hook, and the arena outlasts the call.
        unsafe { hook(self.data.0, &shown) }
    }
}
