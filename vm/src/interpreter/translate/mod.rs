//! Turns a verified function into the interpreter's code, in time proportional to its size.
//!
//! 1. [`lower`] makes each step of a block a [`Node`](node::Node), with everything that the linker knows filled in.
//! 2. [`select`] covers the nodes with the largest trees that the instruction table has.
//! 3. [`hoist`] takes the constants that are left over out of loops.
//! 4. [`slots`] finds where each register that is left is live, and gives it a place in the frame.
//! 5. [`emit`] writes the words, joins neighbours into runs, and makes the stack maps.

mod block;
mod catalogue;
mod emit;
mod exits;
mod hoist;
mod lower;
mod node;
mod select;
mod slots;

use gambol_bytecode::flow::Liveness;
use gambol_bytecode::{BlockId, Table};

pub(super) use self::catalogue::Catalogue;
use self::lower::Lowering;
use self::select::Selected;
use self::slots::Slots;
use super::Interpreter;
use super::routine::{Code, Routine};

/// The instructions of each block, in the order of the bytecode.
type Blocks = Table<BlockId, Vec<Selected>>;

/// Gives `None` if the code would be too long for its jumps, which takes gigabytes.
pub(super) fn translate(interpreter: &Interpreter, routine: &Routine) -> Option<Code> {
    let function = &interpreter.program.unit().functions[routine.function];
    let liveness = Liveness::of(function)?;
    let mut lowering = Lowering::new(interpreter, routine);
    let mut blocks = Blocks::default();
    for id in function.blocks.ids() {
        let nodes = lowering.lower_block(id, &liveness);
        blocks.push(select::select(&interpreter.catalogue, nodes, lowering.registers())?);
    }
    let hoisted = hoist::hoist_constants(function, lowering.registers(), &liveness, &mut blocks);
    let live_out = |id| {
        let targets = function.blocks[id].exit.targets();
        targets.flat_map(|target| liveness.live_in(target)).chain(&hoisted[id]).copied()
    };
    let slots = Slots::assign(function.parameter_count, lowering.registers(), &blocks, live_out);
    emit::emit(&interpreter.catalogue, routine, function, &blocks, &slots, lowering.outgoing_words)
}
