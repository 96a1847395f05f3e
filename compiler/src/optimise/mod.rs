//! Makes lowered code fast, and ready to be verified.

mod fuel;
mod graph;
mod layout;
mod shape;

use gambol_bytecode::Unit;

use self::graph::Graph;

/// Makes `unit` do the same with fewer instructions. [`finish`] must follow.
pub fn optimise(_unit: &mut Unit) {}

/// Completes every function, optimised or not: orders its blocks, numbers its registers and makes it spend fuel.
pub fn finish(unit: &mut Unit) {
    for function in unit.functions.values_mut() {
        let mut graph = Graph::take_from(function);
        layout::bypass_empty_blocks(&mut graph);
        let order = layout::final_order(&graph);
        fuel::insert_spends(&mut graph, &order);
        graph.arrange(&order);
        graph.store_in(function);
    }
}
