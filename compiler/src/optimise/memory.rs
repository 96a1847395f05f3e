//! What each block and loop of one function writes.
//!
//! Collections of one type may all be the same one, as far as types tell. But one that the function has just made is no
//! other until it is stored or passed on, so until then its length is a place of its own. That is what lets `map` fill
//! its result without checking the list that it reads.

use gambol_bytecode::{BlockId, Id, Instr, Reg, Table};
use rustc_hash::FxHashMap;

use super::effects::Context;
use super::graph::{Graph, Values, filled};
use super::places::Places;
use super::program::Program;
use super::shape::Shape;

/// The analysis of a graph in single-assignment form.
pub struct Memory<'a> {
    context: Context<'a>,
    local_collections: FxHashMap<Reg, LocalCollection>,
    pub block_writes: Table<BlockId, Places>,
    /// For the header of a loop, what the whole loop writes. For the entry, what the function does.
    pub loop_writes: Table<BlockId, Places>,
}

/// The result of a `NewCollection`.
struct LocalCollection {
    length: Places,
    made_in: BlockId,
    /// In the blocks before this one, its register is the only reference to it.
    shared_from: BlockId,
}

impl<'a> Memory<'a> {
    /// Analyses `graph`.
    pub fn of(graph: &Graph, context: Context<'a>, shape: &Shape) -> Self {
        let nothing = filled(&graph.blocks, Places::NONE);
        let local_collections =
            if shape.is_reducible() { local_collections(graph, context.program, shape) } else { <_>::default() };
        let mut memory = Self { context, local_collections, block_writes: nothing.clone(), loop_writes: nothing };
        for (id, node) in graph.blocks.iter().rev() {
            let writes = node.steps.iter().map(|step| memory.writes(&step.instr, id, &graph.values)).collect();
            memory.block_writes[id] = writes;
            memory.loop_writes[shape.innermost(id)] |= writes;
            let whole_loop = memory.loop_writes[id];
            memory.loop_writes[shape.outer(id)] |= whole_loop;
        }
        memory
    }

    /// The places on which the outcome of `instr` depends.
    pub fn reads(&self, instr: &Instr, values: &Values) -> Places {
        let program = self.context.program;
        program.reads(instr, &values.types, |collection| {
            let local = self.local_collections.get(&collection).map_or(Places::NONE, |local| local.length);
            program.places.length(values.types[collection]) | local
        })
    }

    /// The places that `instr`, which is in `block`, may write.
    pub fn writes(&self, instr: &Instr, block: BlockId, values: &Values) -> Places {
        if let Instr::Call { function, .. } = *instr
            && let Some(writes) = self.context.finding(function).and_then(|finding| finding.writes)
        {
            return writes;
        }
        let program = self.context.program;
        program.writes(instr, &values.types, |collection| match self.local_collections.get(&collection) {
            Some(local) if block < local.shared_from => local.length,
            _ => program.places.length(values.types[collection]),
        })
    }

    /// For each block, what may be written on the way to it from the end of its nearest dominator.
    pub fn written_on_the_way(&self, shape: &Shape) -> Table<BlockId, Places> {
        let mut written = filled(&self.block_writes, Places::NONE);
        shape.for_each_frontier(|block, join| {
            let more = if block < join {
                self.block_writes[block] | written[block]
            } else if shape.dominates(join, block) {
                self.loop_writes[join]
            } else {
                Places::ALL
            };
            written[join] |= more;
        });
        written
    }
}

fn local_collections(graph: &Graph, program: &Program, shape: &Shape) -> FxHashMap<Reg, LocalCollection> {
    let mut locals: FxHashMap<Reg, LocalCollection> = FxHashMap::default();
    let never = BlockId::from_index(graph.blocks.len());
    for (id, node) in graph.blocks.iter() {
        for step in &node.steps {
            if let Instr::NewCollection { dst } = step.instr {
                let length = Places::local_length(locals.len());
                locals.insert(dst, LocalCollection { length, made_in: id, shared_from: never });
            }
        }
        if locals.is_empty() {
            continue;
        }
        let mut share = |reg: Reg| {
            if let Some(local) = locals.get_mut(&reg) {
                // A later pass of a loop comes after this one, although its blocks stand earlier.
                let first = shape.loops_around(id).take_while(|&header| header > local.made_in).last().unwrap_or(id);
                local.shared_from = local.shared_from.min(first);
            }
        };
        for step in &node.steps {
            let mut skips_first = works_on_first_operand(&step.instr, program);
            step.instr.for_each_read(|reg| {
                if !std::mem::take(&mut skips_first) {
                    share(reg);
                }
            });
        }
        node.arguments.iter().copied().for_each(share);
    }
    locals
}

/// Whether `instr` reads or changes the collection that is its first operand, and keeps no reference to that.
fn works_on_first_operand(instr: &Instr, program: &Program) -> bool {
    use Instr::*;
    match *instr {
        Length { .. } | Version { .. } | CheckVersion { .. } | CheckIndex { .. } => true,
        GetElement { .. } | SetElement { .. } | Push { .. } => true,
        CallImport { import, .. } => program.import_effects[import].is_on_collection(),
        _ => false,
    }
}
