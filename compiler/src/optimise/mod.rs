//! Makes lowered code fast, and ready to be verified.
//!
//! [`optimise`] takes the functions callees first. It brings each into single-assignment form (see `graph`), inlines
//! into it, simplifies it, works on its loops, and gives it plain registers again. Whatever a script can observe stays
//! the same, faults and their stack traces included. Only the fuel, memory and depth that it uses change.
//!
//! Every pass takes about linear time, and runs a bounded number of times on a function. A large program is shared among
//! threads, which changes nothing in the result (see `findings`).

mod available;
mod coalesce;
mod dead;
mod devirtualise;
mod effects;
mod findings;
mod fold;
mod fuel;
mod graph;
mod hoist;
mod inline;
mod layout;
mod memory;
mod objects;
mod places;
mod program;
mod reach;
mod registers;
mod rotate;
mod shape;
mod simplify;
mod splice;
mod ssa;
#[cfg(test)]
mod tests;
mod thread;
mod tidy;
mod workers;

use std::sync::{Mutex, PoisonError};

use gambol_bytecode::flow::Liveness;
use gambol_bytecode::{BlockId, Exit, Function, FunctionId, Instr, Table, Unit, limits};
use rustc_hash::FxHashSet;

use self::effects::Context;
use self::findings::{Finding, Findings};
use self::graph::Graph;
use self::inline::{Budget, Callee, Inliner};
use self::memory::Memory;
use self::program::Program;

/// A function with more blocks is left as it is, since work grows with its blocks times its variables.
const MAX_BLOCKS: usize = 10_000;
/// Inlining a function that takes a closure reveals the call of that, which may take another, and so on.
const INLINING_ROUNDS: usize = 5;
/// How often the passes that make work for each other are repeated at most.
const CLEANING_ROUNDS: usize = 6;

/// Makes `unit` do the same with fewer instructions, and completes it. It must be valid but for its `Spend`s.
pub fn optimise(unit: &mut Unit) {
    optimise_on(workers::count_for(unit.functions.len()), unit);
}

/// Completes `unit` without optimising it.
pub fn finish(unit: &mut Unit) {
    unit.functions.values_mut().iter_mut().for_each(finish_as_it_is);
}

fn optimise_on(threads: usize, unit: &mut Unit) {
    let mut order = reach::callees_first(unit);
    let mut functions = std::mem::take(&mut unit.functions);
    order.retain(|&id| functions[id].blocks.len() <= MAX_BLOCKS);
    let sites = Mutex::new(std::mem::take(&mut unit.sites));
    let starts = unit.globals.values().iter().filter(|global| !global.mutable).map(|global| global.start);
    let optimiser = Optimiser {
        program: Program::of(unit, &functions),
        inliner: Inliner::new(unit, &functions, &sites),
        findings: Findings::new(functions.len(), &order),
        constant_starts: starts.filter(|&start| stands_alone(&functions[start])).collect(),
        lowered: &functions,
    };
    workers::for_each(threads, &order, |&id| _ = optimiser.finding(id));
    for (optimised, function) in optimiser.findings.into_functions().zip(functions.values_mut()) {
        match optimised {
            Some(optimised) => *function = optimised,
            None => finish_as_it_is(function),
        }
    }
    (unit.functions, unit.sites) = (functions, sites.into_inner().unwrap_or_else(PoisonError::into_inner));
    reach::drop_unreached(unit);
}

/// What the threads share.
struct Optimiser<'a> {
    program: Program<'a>,
    inliner: Inliner<'a>,
    findings: Findings,
    /// The functions that start an immutable global, and [stand alone](stands_alone).
    constant_starts: FxHashSet<FunctionId>,
    lowered: &'a Table<FunctionId, Function>,
}

impl Optimiser<'_> {
    fn finding(&self, id: FunctionId) -> &Finding {
        self.findings.get_or_find(id, || self.optimise(id))
    }

    fn optimise(&self, id: FunctionId) -> Finding {
        let context = Context { program: &self.program, optimiser: self, function: id };
        let mut function = self.lowered[id].clone();
        let mut graph = Graph::take_from(&mut function);
        self.improve(&mut graph, context);
        let for_callers = self.summarise(&graph, context);

        coalesce::coalesce(&mut graph);
        registers::spell_out(&mut graph);
        complete(graph, &mut function);
        Finding { function: is_within_limits(&function).then_some(function), ..for_callers }
    }

    /// Runs the passes over a lowered function, and leaves it in single-assignment form.
    fn improve(&self, graph: &mut Graph, context: Context) {
        ssa::restore(graph);
        let mut budget = Budget::of(graph);
        for round in 0..INLINING_ROUNDS {
            devirtualise::devirtualise(graph, context.program, self.lowered);
            if !self.inliner.inline_calls(graph, &mut budget, context) && round > 0 {
                break;
            }
            clean(graph, context);
        }
        if self.inliner.unroll_recursion(graph, context.function) {
            clean(graph, context);
        }
        if graph.has_cycle() {
            if rotate::rotate_loops(graph) {
                clean(graph, context);
            }
            if hoist::hoist_invariants(graph, context) {
                clean(graph, context);
            }
        }
    }

    fn summarise(&self, graph: &Graph, context: Context) -> Finding {
        let mut finding = Finding::default();
        if self.inliner.may_be_called(context.function) {
            finding.callee = Callee::of(context.function, graph);
            finding.writes = Some(Memory::of(graph, context, &graph.shape()).loop_writes[BlockId::ENTRY].shared());
        }
        if let Exit::Return(cells) = &graph.blocks[BlockId::ENTRY].exit
            && self.constant_starts.contains(&context.function)
        {
            finding.constant_cells = cells.iter().map(|&reg| graph.values.literal(reg)).collect();
        }
        finding
    }
}

fn finish_as_it_is(function: &mut Function) {
    complete(Graph::take_from(function), function);
}

/// Orders the blocks, makes them spend fuel, and stores them in `function` with their registers numbered.
fn complete(mut graph: Graph, function: &mut Function) {
    graph.sort();
    layout::bypass_empty_blocks(&mut graph);
    let order = layout::final_order(&graph);
    fuel::insert_spends(&mut graph, &order);
    graph.arrange(&order);
    graph.store_in(function);
}

fn clean(graph: &mut Graph, context: Context) {
    for _ in 0..CLEANING_ROUNDS {
        let made_work = simplify::simplify(graph, context) | dead::remove_dead_code(graph, context) | tidy::tidy(graph);
        let rewritten = objects::replace_objects(graph, context.program.unit) || thread::thread_jumps(graph, context);
        if !rewritten && !made_work {
            break;
        }
    }
}

/// Whether the value that `start` gives follows from its own expression. Any other global keeps its old value when a
/// world moves to changed code, so that code must not assume the new one.
fn stands_alone(start: &Function) -> bool {
    !start
        .steps()
        .any(|step| matches!(step.instr, Instr::Call { .. } | Instr::CallMethod { .. } | Instr::GetGlobal { .. }))
}

/// Inlining adds steps, and reusing a value keeps it live for longer, so an optimised function may break a limit that
/// the lowered one kept.
fn is_within_limits(function: &Function) -> bool {
    let blocks = function.blocks.values();
    let steps: usize = blocks.iter().map(|block| block.steps.len()).sum();
    let edges: usize = blocks.iter().map(|block| block.exit.targets().count()).sum();
    let may_keep_too_many = (edges + 1).saturating_mul(function.registers.len()) > limits::LIVE_REGISTERS;
    steps <= limits::FUNCTION_STEPS && !(may_keep_too_many && Liveness::of(function).is_none())
}
