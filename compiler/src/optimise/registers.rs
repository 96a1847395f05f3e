//! Turns the parameters of blocks, and constants, back into the steps that a function has for them.

use gambol_bytecode::{Instr, Reg, Step};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Values, copy};

/// Leaves a graph that can be stored in a function.
pub fn spell_out(graph: &mut Graph) {
    let (mut pairs, mut steps) = (Vec::new(), Vec::new());
    for id in graph.blocks.ids() {
        let node = &graph.blocks[id];
        let parameters = node.jump_target().map_or(&[][..], |target| &graph.blocks[target].parameters);
        pairs.clear();
        pairs.extend(parameters.iter().copied().zip(node.arguments.iter().copied()).filter(|pair| pair.0 != pair.1));

        let (node, values) = (&mut graph.blocks[id], &mut graph.values);
        for mut step in node.steps.drain(..) {
            step.instr.for_each_read_mut(|reg| load_if_constant(reg, values, &mut steps));
            steps.push(step);
        }
        node.exit.reads_mut().iter_mut().for_each(|reg| load_if_constant(reg, values, &mut steps));
        copy_at_once(&pairs, values, &mut steps);
        let constants = pairs.iter().filter_map(|&(dst, src)| Some(Instr::Const { dst, value: values.literal(src)? }));
        steps.extend(constants.map(|instr| Step { instr, site: None }));
        node.steps.append(&mut steps);
        node.arguments.clear();
    }
    graph.blocks.values_mut()[1..].iter_mut().for_each(|node| node.parameters.clear());
}

/// Each use of a constant gets its own `Const`, where a back end can make it a part of the instruction.
fn load_if_constant(reg: &mut Reg, values: &mut Values, steps: &mut Vec<Step>) {
    if let Some(value) = values.literal(*reg) {
        *reg = values.add(values.types[*reg]);
        steps.push(Step { instr: Instr::Const { dst: *reg, value }, site: None });
    }
}

/// Adds steps that give each first register of `pairs` the value that the second has before any of them, unless that
/// is a constant.
fn copy_at_once(pairs: &[(Reg, Reg)], values: &mut Values, steps: &mut Vec<Step>) {
    let mut sources: FxHashMap<Reg, Reg> =
        pairs.iter().copied().filter(|pair| values.literal(pair.1).is_none()).collect();
    if sources.is_empty() {
        return;
    }
    let mut readers: FxHashMap<Reg, u32> = FxHashMap::default();
    sources.values().for_each(|&source| *readers.entry(source).or_default() += 1);

    // A register that nothing waits to read can be written, which may in turn free the one that it was copied from.
    for &(mut dst, _) in pairs {
        while readers.get(&dst).is_none_or(|&count| count == 0)
            && let Some(src) = sources.remove(&dst)
        {
            steps.push(copy(dst, src));
            readers.entry(src).and_modify(|count| *count -= 1);
            dst = src;
        }
    }
    // What is left are cycles, each of which needs one spare register.
    for &(first, _) in pairs {
        if sources.contains_key(&first) {
            let spare = values.add(values.types[first]);
            steps.push(copy(spare, first));
            let mut dst = first;
            while let Some(src) = sources.remove(&dst) {
                steps.push(copy(dst, if src == first { spare } else { src }));
                dst = src;
            }
        }
    }
}
