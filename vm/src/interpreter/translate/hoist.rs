//! Moves the constants that no instruction could take as an operand out of loops, into slots that stay filled.

use std::ops::RangeInclusive;

use gambol_bytecode::flow::{self, Liveness};
use gambol_bytecode::{BlockId, Function, Reg, Scalar, Table};

use super::Blocks;
use super::node::Operand;
use super::select::Selected;

/// Each constant is loaded whether or not the loop gets to it, so a huge loop keeps the rest of its own.
const MOST_CONSTANTS: usize = 32;

/// For each block, the registers that have been hoisted, and are live when it ends.
pub(super) type Hoisted = Table<BlockId, Vec<Reg>>;

pub(super) fn hoist_constants(
    function: &Function,
    registers: &Table<Reg, Scalar>,
    liveness: &Liveness,
    blocks: &mut Blocks,
) -> Hoisted {
    let mut hoisted: Hoisted = vec![Vec::new(); blocks.len()].into();
    let loops = outermost_loops(function);
    if loops.is_empty() {
        return hoisted;
    }
    let predecessors = flow::predecessors(function);
    let is_local = find_local_registers(function, registers.len(), liveness, blocks);
    // A reference is a string here, and is mostly the message of a fault.
    let constant_of = |instruction: &Selected| {
        instruction.as_constant().filter(|&reg| is_local[reg] && registers[reg].referent().is_none())
    };
    for span in &loops {
        let body = || span.clone().map(BlockId);
        let mut ways_in = body().flat_map(|block| &predecessors[block]).filter(|source| !span.contains(&source.0));
        let Some(&before) = ways_in.next().filter(|&first| ways_in.all(|other| other == first)) else { continue };
        if loops[loops.partition_point(|other| *other.end() < before.0)].contains(&before.0) {
            continue;
        }
        let mut constants = Vec::new();
        for block in body().filter(|&block| function.blocks[block].exit.targets().next().is_some()) {
            let found = blocks[block].extract_if(.., |instruction| constant_of(instruction).is_some());
            constants.extend(found.take(MOST_CONSTANTS - constants.len()));
        }
        body().chain([before]).for_each(|block| hoisted[block].extend(constants.iter().filter_map(constant_of)));
        blocks[before].splice(..0, constants);
    }
    hoisted
}

/// The longest runs of blocks that jumps lead back through.
fn outermost_loops(function: &Function) -> Vec<RangeInclusive<u32>> {
    let mut loops: Vec<RangeInclusive<u32>> = Vec::new();
    for (last, block) in function.blocks.iter() {
        let Some(BlockId(mut first)) = block.exit.targets().min().filter(|&target| target <= last) else { continue };
        while let Some(inner) = loops.pop_if(|inner| *inner.end() >= first) {
            first = first.min(*inner.start());
        }
        loops.push(first..=last.0);
    }
    loops
}

/// Whether each register is written once, and read only in the block that writes it.
fn find_local_registers(function: &Function, count: usize, liveness: &Liveness, blocks: &Blocks) -> Table<Reg, bool> {
    let mut writes: Table<Reg, usize> = vec![0; count].into();
    for operand in blocks.values().iter().flatten().flat_map(|instruction| &instruction.operands) {
        if let Operand::Write(reg, _) = *operand {
            writes[reg] += 1;
        }
    }
    let mut is_local: Table<Reg, bool> =
        writes.iter().map(|(reg, &writes)| writes == 1 && reg.0 >= function.parameter_count).collect();
    function.blocks.ids().flat_map(|block| liveness.live_in(block)).for_each(|&reg| is_local[reg] = false);
    is_local
}
