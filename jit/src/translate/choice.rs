//! Turns a branch whose arms only compute a few integers into a selection, which cannot be mispredicted.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::{BlockId, Exit, Instr, Reg, Step};
use smallvec::SmallVec;

use super::Translator;

/// The steps of one arm, constants included. Both arms are always computed.
const MOST_STEPS: usize = 4;
/// The registers in which the arms may differ.
const MOST_SELECTIONS: usize = 2;

impl<'a> Translator<'a> {
    /// Computes both arms of a branch and selects, if that is worthwhile. Then it gives the block in which they meet.
    pub(super) fn select_arm(&mut self, condition: Value, then: BlockId, otherwise: BlockId) -> Option<BlockId> {
        let (arms, meeting) = match (self.short_arm(then), self.short_arm(otherwise)) {
            (Some(then), Some(otherwise)) if then.1 == otherwise.1 => ([then.0, otherwise.0], then.1),
            (Some((steps, meeting)), _) if meeting == otherwise => ([steps, &[]], meeting),
            (_, Some((steps, meeting))) if meeting == then => ([&[], steps], meeting),
            _ => return None,
        };
        let mut assigned = SmallVec::<[Reg; 8]>::new();
        arms.into_iter().flatten().for_each(|step| step.instr.for_each_write(|reg| assigned.push(reg)));
        assigned.sort_unstable();
        assigned.dedup();
        let mut selected = assigned.clone();
        selected.retain(|reg| self.liveness.live_in(meeting).binary_search(reg).is_ok());
        // Cranelift selects floats and vectors with a branch.
        if selected.len() > MOST_SELECTIONS || selected.iter().any(|&reg| self.cell(reg).ty != I64) {
            return None;
        }

        let before = self.values_of(&assigned);
        let [if_true, if_false] = arms.map(|steps| {
            steps.iter().for_each(|step| self.instruction(&step.instr));
            let results = self.values_of(&selected);
            self.assign(&assigned, &before);
            results
        });
        for ((reg, if_true), if_false) in selected.into_iter().zip(if_true).zip(if_false) {
            self.values[reg] = self.emit.ins().select(condition, if_true, if_false);
        }
        Some(meeting)
    }

    /// The steps of `block` and where it goes, if they are few and cheap and can be run when they are not wanted.
    fn short_arm(&self, id: BlockId) -> Option<(&'a [Step], BlockId)> {
        let block = &self.function.blocks[id];
        let Exit::Jump(next) = block.exit else { return None };
        let is_short = block.steps.len() <= MOST_STEPS && block.steps.iter().all(|step| is_cheap(&step.instr));
        (is_short && self.loops.header(id).is_none()).then_some((&block.steps, next))
    }
}

fn is_cheap(instr: &Instr) -> bool {
    use BinaryOp::{AddInt, AndInt, OrInt, ShiftLeft, ShiftRight, ShiftRightUnsigned, SubInt, XorInt};
    match instr {
        Instr::Unary { op, .. } => matches!(op, UnaryOp::Not | UnaryOp::NegateInt | UnaryOp::NotInt),
        Instr::Binary { op, .. } => {
            let compares_ints = matches!(op, BinaryOp::EqualInt | BinaryOp::NotEqualInt)
                || matches!(op, BinaryOp::LessInt | BinaryOp::LessOrEqualInt);
            let shifts = matches!(op, ShiftLeft | ShiftRight | ShiftRightUnsigned);
            compares_ints || shifts || matches!(op, AddInt | SubInt | AndInt | OrInt | XorInt)
        }
        _ => matches!(instr, Instr::Const { .. } | Instr::Move { .. }),
    }
}
