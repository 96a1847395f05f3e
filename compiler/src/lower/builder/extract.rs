//! Cuts a finished function out of the graph that a builder has made.

use gambol_bytecode::flow::reverse_postorder;
use gambol_bytecode::{Block, BlockId, Exit, Function, Id, Reg, Table};

/// Drops the blocks that cannot be reached, and orders the rest so that only loops lead back.
pub(super) fn reachable_part(mut function: Function) -> Function {
    let order = reverse_postorder(&function);
    let mut new_ids: Table<BlockId, BlockId> = function.blocks.ids().collect();
    for (position, &block) in order.iter().enumerate() {
        new_ids[block] = BlockId::from_index(position);
    }
    let take = |&id: &BlockId| {
        let mut block =
            std::mem::replace(&mut function.blocks[id], Block { steps: Vec::new(), exit: Exit::Unreachable });
        block.exit.targets_mut().for_each(|target| *target = new_ids[*target]);
        block
    };
    function.blocks = order.iter().map(take).collect();
    function
}

/// The part of `whole` that runs from `entry`, as a function that takes `parameters`.
pub(super) fn entered_at(whole: &Function, entry: BlockId, parameters: &[Reg]) -> Function {
    let mut function = whole.clone();
    function.blocks.values_mut().swap(BlockId::ENTRY.index(), entry.index());
    let mut function = reachable_part(function);

    let mut registers = Table::default();
    let mut new_ids = vec![None; whole.registers.len()];
    let mut renumber = |reg: &mut Reg| {
        *reg = *new_ids[reg.index()].get_or_insert_with(|| registers.push(whole.registers[*reg]));
    };
    parameters.to_vec().iter_mut().for_each(&mut renumber);
    for block in function.blocks.values_mut() {
        for step in &mut block.steps {
            step.instr.for_each_read_mut(&mut renumber);
            step.instr.for_each_write_mut(&mut renumber);
        }
        block.exit.reads_mut().iter_mut().for_each(&mut renumber);
    }
    Function { parameter_count: parameters.len() as u32, registers, ..function }
}
