//! Brings a graph into single-assignment form.
//!
//! This serves lowered code, and also any pass that finds it easier to write a register in several places. A register
//! with several writes is a *variable*. It becomes a parameter of each join that two of its writes reach and that it is
//! live at, and then each write gets a register of its own.

use gambol_bytecode::{BlockId, Exit, Reg, Table};
use smallvec::SmallVec;

use super::graph::{Graph, Node, filled};
use super::shape::Shape;

/// Establishes single-assignment form. The blocks need not be in order.
pub fn restore(graph: &mut Graph) {
    if graph.blocks.len() > 1 {
        graph.sort();
        split_edges(graph);
    }
    let mut writes = filled(&graph.values.types, 0u32);
    graph.blocks.values().iter().for_each(|node| node.for_each_write(|reg| writes[reg] += 1));
    if writes.values().iter().any(|&count| count > 1) {
        let is_variable: Table<Reg, bool> = writes.values().iter().map(|&count| count > 1).collect();
        let shape = graph.shape();
        add_parameters(graph, &shape, &is_variable);
        rename(graph, &shape, &is_variable);
    }
}

/// Puts an empty block on each edge from a block that chooses to a block that joins.
fn split_edges(graph: &mut Graph) {
    let (shape, block_count) = (graph.shape(), graph.blocks.len());
    let mut last_split = filled(&graph.blocks, None);
    for id in graph.blocks.ids() {
        if graph.blocks[id].jump_target().is_some() {
            continue;
        }
        let mut exit = std::mem::replace(&mut graph.blocks[id].exit, Exit::Unreachable);
        for target in exit.targets_mut().filter(|target| shape.sources(**target).len() > 1) {
            let edge = match last_split[*target] {
                Some((source, edge)) if source == id => edge,
                _ => graph.blocks.push(Node::leaving_by(Exit::Jump(*target))),
            };
            last_split[*target] = Some((id, edge));
            *target = edge;
        }
        graph.blocks[id].exit = exit;
    }
    if graph.blocks.len() > block_count {
        graph.sort();
    }
}

/// What one block does with a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Touch {
    /// Reads the value that it had on entry.
    ReadsFirst,
    Writes,
}

/// What each block does with each variable, sorted by variable.
fn touches(graph: &Graph, is_variable: &Table<Reg, bool>) -> Vec<(Reg, Touch, BlockId)> {
    let mut touches = Vec::with_capacity(is_variable.len());
    let mut written_in = filled(is_variable, None);
    for (id, node) in graph.blocks.iter() {
        let mut note = |reg: Reg, touch| {
            if is_variable[reg] && written_in[reg] != Some(id) {
                touches.push((reg, touch, id));
                written_in[reg] = (touch == Touch::Writes).then_some(id);
            }
        };
        node.parameters.iter().for_each(|&reg| note(reg, Touch::Writes));
        for step in &node.steps {
            step.instr.for_each_read(|reg| note(reg, Touch::ReadsFirst));
            step.instr.for_each_write(|reg| note(reg, Touch::Writes));
        }
        node.final_reads().for_each(|reg| note(reg, Touch::ReadsFirst));
    }
    touches.sort_unstable();
    touches
}

fn add_parameters(graph: &mut Graph, shape: &Shape, is_variable: &Table<Reg, bool>) {
    let mut frontiers = filled(&graph.blocks, SmallVec::<[BlockId; 4]>::new());
    shape.for_each_frontier(|block, join| frontiers[block].push(join));
    // Each of these holds the last variable for which it was true of a block.
    let [mut writes, mut live_in] = [(); 2].map(|()| filled(&graph.blocks, None));
    let mut pending = Vec::with_capacity(graph.blocks.len());
    for touches in touches(graph, is_variable).chunk_by(|a, b| a.0 == b.0) {
        let variable = touches[0].0;
        let blocks_that = |wanted| touches.iter().filter(move |touch| touch.1 == wanted).map(|touch| touch.2);
        blocks_that(Touch::Writes).for_each(|block| writes[block] = Some(variable));

        pending.extend(blocks_that(Touch::ReadsFirst));
        while let Some(block) = pending.pop() {
            if live_in[block].replace(variable) != Some(variable) {
                pending.extend(shape.sources(block).iter().filter(|&&source| writes[source] != Some(variable)));
            }
        }

        pending.extend(blocks_that(Touch::Writes));
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if live_in[join].take() == Some(variable) {
                    graph.blocks[join].parameters.push(variable);
                    shape.sources(join).iter().for_each(|&source| graph.blocks[source].arguments.push(variable));
                    pending.push(join);
                }
            }
        }
    }
}

fn rename(graph: &mut Graph, shape: &Shape, is_variable: &Table<Reg, bool>) {
    let mut current: Table<Reg, Reg> = is_variable.ids().collect();
    // For each write in the dominators of the block at hand: where it is, its variable, and the register before it.
    let mut overwritten: Vec<(BlockId, Reg, Reg)> = Vec::with_capacity(current.len());
    for id in shape.tree_order() {
        while let Some((_, variable, earlier)) = overwritten.pop_if(|write| !shape.dominates(write.0, id)) {
            current[variable] = earlier;
        }
        let mut write = |reg: &mut Reg, current: &mut Table<Reg, Reg>| {
            if is_variable[*reg] {
                let fresh = graph.values.add(graph.values.types[*reg]);
                overwritten.push((id, *reg, std::mem::replace(&mut current[*reg], fresh)));
                *reg = fresh;
            }
        };
        let node = &mut graph.blocks[id];
        node.parameters.iter_mut().for_each(|reg| write(reg, &mut current));
        for step in &mut node.steps {
            step.instr.for_each_read_mut(|reg| *reg = current[*reg]);
            step.instr.for_each_write_mut(|reg| write(reg, &mut current));
        }
        node.final_reads_mut().for_each(|reg| *reg = current[*reg]);
    }
}
