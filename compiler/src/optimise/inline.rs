//! Chooses the calls to inline.
//!
//! Functions are optimised callees first, so a callee is judged by its final size and arrives already simplified.

use std::cmp::Reverse;
use std::sync::Mutex;

use gambol_bytecode::{BlockId, ClassKind, Function, FunctionId, Instr, Referent, Reg, Site, SiteId, Table, Unit};

use super::effects::Context;
use super::graph::{Graph, filled};
use super::splice::{CallSite, splice};

// The largest callee, by [`Graph::size`], that is inlined in each situation.
/// No larger than the call itself, so it is inlined even on the way to a fault.
const WRAPPER: usize = 2;
/// Hardly larger than the call, so it does not count against the budget.
const TINY: usize = 10;
const ANYWHERE: usize = 24;
const RECURSIVE: usize = 24;
const IN_LOOP: usize = 120;
const ONLY_CALL: usize = 120;
const GIVEN_CLOSURE: usize = 200;
const HOOK: usize = 2_000;

/// How much any function may grow. It may also grow by its own size.
const BUDGET: usize = 400;

/// What inlining needs to know of a whole unit.
pub struct Inliner<'a> {
    /// Inlined code adds to these.
    sites: &'a Mutex<Table<SiteId, Site>>,
    /// How many calls of each function the lowered code has.
    call_counts: Table<FunctionId, u32>,
    is_method: Table<FunctionId, bool>,
}

/// The optimised body of a function that can be inlined.
pub struct Callee {
    graph: Graph,
    size: usize,
}

impl Callee {
    /// That of the function `id`, if any caller could want it.
    pub fn of(id: FunctionId, graph: &Graph) -> Option<Self> {
        let size = graph.size();
        (size <= HOOK && calls_of(graph, id).next().is_none()).then(|| Self { graph: graph.compacted(), size })
    }
}

/// How much more one function may grow.
pub struct Budget {
    left: usize,
    /// Whether it is the loop of a phase, whose calls of hooks have not been inlined yet. Those are free.
    awaits_hooks: bool,
}

impl Budget {
    /// The budget of a function that starts as `graph`.
    pub fn of(graph: &Graph) -> Self {
        let awaits_hooks = graph.instructions().any(|instr| matches!(instr, Instr::NextTurn { .. }));
        Self { left: BUDGET + graph.size(), awaits_hooks }
    }

    fn pay(&mut self, size: usize) -> bool {
        self.left.checked_sub(size).map(|left| self.left = left).is_some()
    }
}

fn calls_of(graph: &Graph, wanted: FunctionId) -> impl Iterator<Item = (BlockId, usize)> {
    calls(graph).filter(move |call| call.2 == wanted).map(|(block, position, ..)| (block, position))
}

/// Each `Call`, with its block, its position there, its function and its arguments.
fn calls(graph: &Graph) -> impl Iterator<Item = (BlockId, usize, FunctionId, &[Reg])> {
    graph.blocks.iter().flat_map(|(id, node)| {
        node.steps.iter().enumerate().filter_map(move |(position, step)| match &step.instr {
            Instr::Call { function, arguments, .. } => Some((id, position, *function, &arguments[..])),
            _ => None,
        })
    })
}

impl<'a> Inliner<'a> {
    /// Counts the calls in the lowered `functions` of `unit`.
    pub fn new(unit: &Unit, functions: &Table<FunctionId, Function>, sites: &'a Mutex<Table<SiteId, Site>>) -> Self {
        let mut call_counts = filled(functions, 0);
        for step in functions.values().iter().flat_map(Function::steps) {
            if let Instr::Call { function, .. } = step.instr {
                call_counts[function] += 1;
            }
        }
        let mut is_method = filled(functions, false);
        unit.classes.values().iter().flat_map(|class| &class.methods).for_each(|entry| is_method[entry.1] = true);
        Self { sites, call_counts, is_method }
    }

    /// Whether code, and not only the world or the host, may call a function.
    pub fn may_be_called(&self, id: FunctionId) -> bool {
        self.call_counts[id] > 0 || self.is_method[id]
    }

    /// Inlines the calls in `graph` that are worth it, those in the deepest loops first. Tells whether there were any.
    pub fn inline_calls(&self, graph: &mut Graph, budget: &mut Budget, context: Context) -> bool {
        let mut candidates: Vec<_> =
            calls(graph).filter_map(|call| Some((call, context.finding(call.2)?.callee.as_ref()?))).collect();
        if candidates.is_empty() {
            return false;
        }
        let (shape, doomed) = (graph.shape(), graph.doomed_blocks());
        let are_hooks = std::mem::take(&mut budget.awaits_hooks);
        candidates.sort_by_key(|(call, callee)| (Reverse(shape.depth(call.0)), callee.size));

        let mut chosen = Vec::new();
        for ((block, position, function, arguments), callee) in candidates {
            let limit = match () {
                () if doomed[block] => WRAPPER,
                () if is_given_closure(graph, arguments, &callee.graph, context.program.unit) => GIVEN_CLOSURE,
                () if shape.depth(block) > 0 => IN_LOOP,
                () if self.call_counts[function] == 1 => ONLY_CALL,
                () => ANYWHERE,
            };
            if are_hooks || (callee.size <= limit && (callee.size <= TINY || budget.pay(callee.size))) {
                chosen.push(CallSite { block, position, callee: &callee.graph });
            }
        }
        splice(graph, chosen, self.sites)
    }

    /// Inlines a small function into itself once, which halves its calls. Tells whether it did.
    pub fn unroll_recursion(&self, graph: &mut Graph, id: FunctionId) -> bool {
        if graph.size() > RECURSIVE || calls_of(graph, id).next().is_none() {
            return false;
        }
        let callee = &graph.compacted();
        let chosen = calls_of(graph, id).map(|(block, position)| CallSite { block, position, callee }).collect();
        splice(graph, chosen, self.sites)
    }
}

/// Whether an object of a known class is passed as an interface, so that inlining will reveal the methods called on it.
fn is_given_closure(graph: &Graph, arguments: &[Reg], callee: &Graph, unit: &Unit) -> bool {
    let kind = |graph: &Graph, reg: Reg| match graph.values.types[reg].referent() {
        Some(Referent::Object(class)) => Some(unit.classes[class].kind),
        _ => None,
    };
    arguments.iter().zip(&callee.blocks[BlockId::ENTRY].parameters).any(|(&argument, &parameter)| {
        kind(graph, argument) == Some(ClassKind::Concrete) && kind(callee, parameter) == Some(ClassKind::Interface)
    })
}
