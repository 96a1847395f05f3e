//! Faults: what went wrong in a script, and where.
//!
//! A fault is a return value. Whoever meets one records it in the machine and returns [`Stop`]; each script frame on
//! the way out adds its site, and the nearest hook, handler or task reports the whole.

use std::collections::VecDeque;
use std::fmt;

use gambol_bytecode::{SiteId, Unit};

/// The frames that a trace keeps from each end. Runaway recursion would otherwise report a million.
const FRAMES_KEPT_AT_EACH_END: usize = 40;

/// Says that a fault has been recorded, and the running script must return at once.
#[derive(Debug)]
pub struct Stop(pub(crate) ());

/// A result, or the news that a fault has been recorded.
pub type Outcome<T = ()> = Result<T, Stop>;

/// A fault that ended a hook, handler, task or call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What kind of thing went wrong.
    pub kind: FaultKind,
    /// A sentence for the script's author.
    pub message: String,
    /// The calls that were under way, innermost first.
    pub trace: Vec<Frame>,
    /// How many calls were left out of the middle of a very long trace.
    pub omitted_calls: usize,
}

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// A mistake of the script, such as an index out of range. It ends only the nearest hook, handler or task.
    Script,
    /// Calls were nested too deep.
    Depth,
    /// The fuel ran out.
    Fuel,
    /// The heap reached its limit.
    Memory,
}

/// One call in a stack trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The function, hook or handler.
    pub function: String,
    /// The path of its source file; empty in a stripped bundle.
    pub file: String,
    /// From 1; 0 in a stripped bundle.
    pub line: u32,
    /// From 1, in Unicode scalar values; 0 in a stripped bundle.
    pub column: u32,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fault: {}", self.message)?;
        for (position, frame) in self.trace.iter().enumerate() {
            if self.omitted_calls > 0 && position == FRAMES_KEPT_AT_EACH_END {
                write!(f, "\n  ... {} more calls", self.omitted_calls)?;
            }
            write!(f, "\n  at {frame}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, column } = self;
        if *line == 0 { f.write_str(function) } else { write!(f, "{function} ({file}:{line}:{column})") }
    }
}

/// A fault on its way out of the scripts that it ends.
pub(crate) struct Unwinding {
    kind: FaultKind,
    message: String,
    innermost: Vec<SiteId>,
    outermost: VecDeque<SiteId>,
    omitted_calls: usize,
}

impl Unwinding {
    pub fn new(kind: FaultKind, message: String) -> Self {
        Self { kind, message, innermost: Vec::new(), outermost: VecDeque::new(), omitted_calls: 0 }
    }

    /// Whether it also ends whoever caused the faulting script to run.
    pub fn ends_callers(&self) -> bool {
        self.kind != FaultKind::Script
    }

    /// Adds the frame at `site`, and those of the calls that it was inlined into.
    pub fn pass(&mut self, unit: &Unit, site: SiteId) {
        for site in std::iter::successors(Some(site), |&site| unit.sites[site].inlined_at) {
            if self.innermost.len() < FRAMES_KEPT_AT_EACH_END {
                self.innermost.push(site);
                continue;
            }
            if self.outermost.len() == FRAMES_KEPT_AT_EACH_END {
                self.outermost.pop_front();
                self.omitted_calls += 1;
            }
            self.outermost.push_back(site);
        }
    }

    pub fn into_fault(self, unit: &Unit) -> Fault {
        let frame = |site: SiteId| {
            let site = unit.sites[site];
            let (function, file) = (unit.strings[site.function].clone(), unit.strings[site.file].clone());
            Frame { function, file, line: site.line, column: site.column }
        };
        let trace = self.innermost.into_iter().chain(self.outermost).map(frame).collect();
        Fault { kind: self.kind, message: self.message, trace, omitted_calls: self.omitted_calls }
    }
}
