//! Makes lowered code fast, and ready to be verified.
//!
//! [`optimise`] takes the functions callees first. It brings each into single-assignment form (see `graph`), inlines
//! into it, simplifies it, works on its loops, and gives it plain registers again. Whatever a script can observe stays
//! the same, faults and their stack traces included. Only the fuel, memory and depth that it uses change.
//!
//! Every pass takes about linear time, and runs a bounded number of times on a function.

mod available;
mod coalesce;
mod dead;
mod devirtualise;
mod effects;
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

use gambol_bytecode::flow::Liveness;
use gambol_bytecode::{BlockId, Exit, Function, FunctionId, GlobalId, Instr, Site, SiteId, Table, Unit, limits};
use rustc_hash::FxHashMap;

use self::effects::Context;
use self::graph::Graph;
use self::inline::{Budget, Inliner};
use self::memory::Memory;
use self::program::Program;

/// A function with more blocks is left as it is, since work grows with its blocks times its variables.
const MAX_BLOCKS: usize = 10_000;
/// Inlining a function that takes a closure reveals the call of that, which may take another, and so on.
const INLINING_ROUNDS: usize = 5;
/// How often the passes that make work for each other are repeated at most.
const CLEANING_ROUNDS: usize = 6;

/// Makes `unit` do the same with fewer instructions. It must be valid but for its `Spend`s, and [`finish`] must follow.
pub fn optimise(unit: &mut Unit) {
    let order = reach::callees_first(unit);
    let mut functions = std::mem::take(&mut unit.functions);
    let mut sites = std::mem::take(&mut unit.sites);
    let mut program = Program::of(unit, &functions);
    let mut inliner = Inliner::new(unit, &functions);
    let constants = unit.globals.iter().filter(|(_, global)| !global.mutable && stands_alone(&functions[global.start]));
    let constant_starts: FxHashMap<FunctionId, GlobalId> = constants.map(|(id, global)| (global.start, id)).collect();

    for id in order {
        if functions[id].blocks.len() > MAX_BLOCKS {
            continue;
        }
        let mut function = functions[id].clone();
        let mut graph = Graph::take_from(&mut function);
        improve(&mut graph, Context { program: &program, function: id }, &inliner, &functions, &mut sites);

        if inliner.may_be_called(id) {
            inliner.offer(id, &graph);
            let memory = Memory::of(&graph, &program, &graph.shape());
            program.function_writes[id] = memory.loop_writes[BlockId::ENTRY].shared();
        }
        if let Some(&global) = constant_starts.get(&id) {
            note_constant_cells(&mut program, global, &graph);
        }

        coalesce::coalesce(&mut graph);
        registers::spell_out(&mut graph);
        graph.store_in(&mut function);
        if is_within_limits(&function) {
            functions[id] = function;
        }
    }
    (unit.functions, unit.sites) = (functions, sites);
    reach::drop_unreached(unit);
}

/// Completes every function, optimised or not: orders its blocks, numbers its registers and makes it spend fuel.
pub fn finish(unit: &mut Unit) {
    for function in unit.functions.values_mut() {
        let mut graph = Graph::take_from(function);
        graph.sort();
        layout::bypass_empty_blocks(&mut graph);
        let order = layout::final_order(&graph);
        fuel::insert_spends(&mut graph, &order);
        graph.arrange(&order);
        graph.store_in(function);
    }
}

/// Runs the passes over a lowered function, and leaves it in single-assignment form.
fn improve(
    graph: &mut Graph,
    context: Context,
    inliner: &Inliner,
    functions: &Table<FunctionId, Function>,
    sites: &mut Table<SiteId, Site>,
) {
    ssa::restore(graph);
    let mut budget = Budget::of(graph);
    for round in 0..INLINING_ROUNDS {
        devirtualise::devirtualise(graph, context.program, functions);
        if !inliner.inline_calls(graph, &mut budget, context.program.unit, sites) && round > 0 {
            break;
        }
        clean(graph, context);
    }
    if inline::unroll_recursion(graph, context.function, sites) {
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

/// Records the cells of an immutable global that `start` gives as constants.
fn note_constant_cells(program: &mut Program, global: GlobalId, start: &Graph) {
    if let Exit::Return(cells) = &start.blocks[BlockId::ENTRY].exit {
        let constants = (0..).zip(cells).filter_map(|(cell, &reg)| Some(((global, cell), start.values.literal(reg)?)));
        program.constant_globals.extend(constants);
    }
}

/// Inlining adds steps, and reusing a value keeps it live for longer, so an optimised function may break a limit that
/// the lowered one kept.
fn is_within_limits(function: &Function) -> bool {
    let blocks = function.blocks.values();
    let steps_with_spends: usize = blocks.iter().map(|block| block.steps.len() + 1).sum();
    let edges: usize = blocks.iter().map(|block| block.exit.targets().count()).sum();
    let may_keep_too_many = (edges + 1).saturating_mul(function.registers.len()) > limits::LIVE_REGISTERS;
    steps_with_spends <= limits::FUNCTION_STEPS && !(may_keep_too_many && Liveness::of(function).is_none())
}
