//! Where a world's time and memory go: an account of each call from the world into a script.
//!
//! It stands between the world and the back end, so a world that is not profiled pays nothing for it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gambol_bytecode::{FunctionId, Instr, Unit};
use rustc_hash::FxHashMap;

use crate::abi::Backend;
use crate::fault::Outcome;
use crate::link::Program;
use crate::machine::Machine;

/// What one hook, handler or task has cost, without the handlers and tasks that it set off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// What a stack trace calls it, such as `Ogre.on update`.
    pub name: String,
    /// All its time, which includes that of the collector and of compiling it.
    pub time: Duration,
    /// The time of its longest run. An update hook runs once for all the components of its class, and their states.
    pub longest: Duration,
    /// The bytes that it has allocated.
    pub bytes: u64,
}

#[derive(Default)]
pub(crate) struct Ledger {
    costs: FxHashMap<FunctionId, Cost>,
    /// The time and bytes of the calls that have ended inside the one under way.
    nested: (Duration, u64),
}

impl Ledger {
    /// The costs, dearest first. The start of a task and its resumptions are one.
    pub fn costs(&self, unit: &Unit) -> Vec<Cost> {
        let mut by_name = BTreeMap::<_, Cost>::new();
        for (&function, cost) in &self.costs {
            by_name.entry(title(unit, function)).or_default().add(cost.time, cost.longest, cost.bytes);
        }
        let mut costs: Vec<_> = by_name.into_iter().map(|(name, cost)| Cost { name, ..cost }).collect();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
        costs
    }
}

impl Cost {
    fn add(&mut self, time: Duration, longest: Duration, bytes: u64) {
        (self.time, self.longest, self.bytes) = (self.time + time, self.longest.max(longest), self.bytes + bytes);
    }
}

/// The name of the user's code that a function runs. One that the compiler made up may only call that.
fn title(unit: &Unit, function: FunctionId) -> String {
    if unit.globals.values().iter().any(|global| global.start == function) {
        return "(the globals)".to_owned();
    }
    let takes_turns = unit.functions[function].steps().any(|step| matches!(step.instr, Instr::NextTurn { .. }));
    if let Some((class, hook)) = unit.functions[function].name.rsplit_once('#').filter(|_| takes_turns) {
        return format!("{}.on {hook}", Unit::short_name(class));
    }
    let own_title = |function: FunctionId| {
        let site = unit.functions[function].steps().find_map(|step| step.site)?;
        let outermost = std::iter::successors(Some(site), |&site| unit.sites[site].inlined_at).last()?;
        Some(unit.strings[unit.sites[outermost].function].as_str())
    };
    let mut callees = unit.functions[function].steps().filter_map(|step| match step.instr {
        Instr::Call { function, .. } => Some(function),
        _ => None,
    });
    own_title(function).or_else(|| callees.find_map(own_title)).unwrap_or("(the library)").to_owned()
}

/// A back end that keeps the [`Ledger`] of each machine that calls it.
pub(crate) struct Profiler(pub Arc<dyn Backend>);

// SAFETY: every call goes on to the inner back end as it is.
unsafe impl Backend for Profiler {
    fn program(&self) -> &Program {
        self.0.program()
    }

    unsafe fn call(
        &self,
        machine: &mut Machine,
        function: FunctionId,
        arguments: *const u64,
        results: *mut u64,
    ) -> Outcome {
        let (outer_time, outer_bytes) = std::mem::take(&mut machine.ledger.nested);
        let (start, allocated) = (Instant::now(), machine.heap.bytes_allocated());
        // SAFETY: as the caller says.
        let outcome = unsafe { self.0.call(machine, function, arguments, results) };
        let (time, bytes) = (start.elapsed(), machine.heap.bytes_allocated().saturating_sub(allocated));
        let ledger = &mut machine.ledger;
        let (nested_time, nested_bytes) =
            std::mem::replace(&mut ledger.nested, (outer_time + time, outer_bytes + bytes));
        let own_time = time.saturating_sub(nested_time);
        ledger.costs.entry(function).or_default().add(own_time, own_time, bytes.saturating_sub(nested_bytes));
        outcome
    }
}
