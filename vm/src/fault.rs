//! Faults: what went wrong in a script, and where.
//!
//! A fault is a return value. Whoever meets one records it in the machine and returns [`Stop`]; each script frame on
//! the way out adds its site, and the nearest hook, handler or task reports the whole.

use std::collections::VecDeque;
use std::fmt;

use gambol_bytecode::{PackageId, SiteId, Unit};
use rustc_hash::FxHashMap;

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
    /// The mod or dependency at fault, or `None` for the program's own package. That is the innermost mod in the trace,
    /// which answers for whatever it called, and without one the innermost dependency.
    pub package: Option<String>,
    /// How often this fault has happened in this place, this time included.
    pub occurrences: u64,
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
        self.package.iter().try_for_each(|package| write!(f, " (in the package `{package}`)"))?;
        if self.occurrences >= Repeats::ALWAYS_REPORTED {
            write!(f, " ({} times so far; the next report comes at ten times that)", self.occurrences)?;
        }
        let gap = if self.omitted_calls > 0 { FRAMES_KEPT_AT_EACH_END.min(self.trace.len()) } else { 0 };
        let (innermost, rest) = self.trace.split_at(gap);
        write_frames(f, innermost)?;
        if self.omitted_calls > 0 {
            write!(f, "\n  ... {} more calls", self.omitted_calls)?;
        }
        write_frames(f, rest)
    }
}

/// A function that keeps calling itself from one place is shown once, so that the message stays in sight.
fn write_frames(f: &mut fmt::Formatter<'_>, frames: &[Frame]) -> fmt::Result {
    frames.chunk_by(PartialEq::eq).try_for_each(|alike| match alike {
        [frame, _, _, _, ..] => write!(f, "\n  at {frame}\n  ... {} more of the same", alike.len() - 1),
        few => few.iter().try_for_each(|frame| write!(f, "\n  at {frame}")),
    })
}

impl std::error::Error for Fault {}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, column } = self;
        if *line == 0 { f.write_str(function) } else { write!(f, "{function} ({file}:{line}:{column})") }
    }
}

/// A fault on its way out of the scripts that it ends.
#[derive(Clone)]
pub(crate) struct Unwinding {
    kind: FaultKind,
    message: String,
    innermost: Vec<SiteId>,
    outermost: VecDeque<SiteId>,
    omitted_calls: usize,
    package: Option<PackageId>,
    ends_callers: bool,
}

impl Unwinding {
    pub fn new(kind: FaultKind, message: String) -> Self {
        let (innermost, outermost, ends_callers) = (Vec::new(), VecDeque::new(), kind != FaultKind::Script);
        Self { kind, message, innermost, outermost, omitted_calls: 0, package: None, ends_callers }
    }

    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// Makes it the fault of one package alone, which ends only the nearest hook, handler or task.
    pub fn confine_to(&mut self, package: PackageId, message: String) {
        (self.package, self.message, self.ends_callers) = (Some(package), message, false);
    }

    /// Whether it also ends whoever caused the faulting script to run.
    pub fn ends_callers(&self) -> bool {
        self.ends_callers
    }

    /// Adds the frame at `site`, and those of the calls that it was inlined into.
    pub fn pass(&mut self, unit: &Unit, site: SiteId) {
        for site in std::iter::successors(Some(site), |&site| unit.sites[site].inlined_at) {
            if let Some(package) = unit.sites[site].package
                && self.package.is_none_or(|inner| unit.packages[package].is_mod && !unit.packages[inner].is_mod)
            {
                self.package = Some(package);
            }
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
        let package = self.package.map(|package| unit.packages[package].name.clone());
        let Self { kind, message, omitted_calls, .. } = self;
        Fault { kind, message, trace, omitted_calls, package, occurrences: 1 }
    }
}

/// Counts the faults at each place, so that one which comes every frame does not flood the log.
#[derive(Default)]
pub(crate) struct Repeats(FxHashMap<Place, u64>);

/// The message is no part of a place, since it may hold a number that changes.
#[derive(PartialEq, Eq, Hash)]
enum Place {
    Script([Option<SiteId>; 4]),
    /// No script was running, as when a hook of the host fails.
    Elsewhere(String),
}

impl Repeats {
    /// Up to this many are all reported. After that only the hundredth is, the thousandth, and so on.
    const ALWAYS_REPORTED: u64 = 10;
    /// Past this many places the counts start again, so that they take bounded memory.
    const MOST_PLACES: usize = 1 << 16;

    /// Counts a fault, and gives its count if it is to be reported.
    pub fn admit(&mut self, fault: &Unwinding) -> Option<u64> {
        if self.0.len() >= Self::MOST_PLACES {
            self.0.clear();
        }
        let place = match fault.innermost[..] {
            [] => Place::Elsewhere(fault.message.clone()),
            ref sites => Place::Script(std::array::from_fn(|depth| sites.get(depth).copied())),
        };
        let count = *self.0.entry(place).and_modify(|count| *count += 1).or_insert(1);
        (count <= Self::ALWAYS_REPORTED || count == 10u64.pow(count.ilog10())).then_some(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_equal_frames_is_shown_once() {
        let frame = |function: &str| Frame { function: function.into(), file: "a.gam".into(), line: 1, column: 2 };
        let trace = ["dig"; 5].into_iter().chain(["twice"; 2]).map(frame).collect();
        let (kind, message) = (FaultKind::Script, "lost".into());
        let fault = Fault { kind, message, trace, omitted_calls: 0, package: None, occurrences: 1 };
        let frames = "  at dig (a.gam:1:2)\n  ... 4 more of the same\n  at twice (a.gam:1:2)\n  at twice (a.gam:1:2)";
        assert_eq!(fault.to_string(), format!("fault: lost\n{frames}"));
    }
}
