//! Moves what is the same in every pass of a loop in front of the loop.

use gambol_bytecode::{BlockId, Table};

use super::effects::{Behaviour, Context};
use super::graph::{Graph, filled};
use super::memory::Memory;

/// Works on a graph in single-assignment form, and tells whether a step was moved.
pub fn hoist_invariants(graph: &mut Graph, context: Context) -> bool {
    let shape = graph.shape();
    let memory = Memory::of(graph, context, &shape);
    let preheader_of = |id| shape.is_header(id).then(|| shape.preheader(id)).flatten();
    let preheaders: Table<BlockId, _> = graph.blocks.ids().map(preheader_of).collect();
    // A write dominates its reads, so one that stands before the header of a loop is outside that loop.
    let mut written_in = filled(&graph.values.types, BlockId::ENTRY);
    let mut moved = false;
    for id in graph.blocks.ids() {
        graph.blocks[id].for_each_write(|reg| written_in[reg] = id);
        if shape.depth(id) == 0 {
            continue;
        }
        // A fault may move only if it would be the first thing that the loop does.
        let mut is_first = shape.is_header(id);
        for step in std::mem::take(&mut graph.blocks[id].steps) {
            let behaviour = context.behaviour(&step.instr, &graph.values);
            let levels = match behaviour {
                Behaviour::Computes => usize::MAX,
                Behaviour::Checks if is_first => 1,
                Behaviour::Checks | Behaviour::Allocates | Behaviour::Acts => 0,
            };
            let mut last_operand = BlockId::ENTRY;
            step.instr.for_each_read(|reg| last_operand = last_operand.max(written_in[reg]));
            let reads = memory.reads(&step.instr, &graph.values);
            let is_invariant = |&header: &BlockId| last_operand < header && !memory.loop_writes[header].overlaps(reads);
            let outermost =
                shape.loops_around(id).take(levels).take_while(is_invariant).filter_map(|at| preheaders[at]).last();

            let home = outermost.unwrap_or(id);
            moved |= home != id;
            is_first &= home != id || behaviour.is_harmless();
            step.instr.for_each_write(|reg| written_in[reg] = home);
            graph.blocks[home].steps.push(step);
        }
    }
    moved
}
