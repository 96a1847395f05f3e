//! Long list literals, whose constant elements become data instead of code.

use cranelift_codegen::ir::{InstructionData, Opcode};
use gambol_bytecode::{Instr, Reg, Step};

use super::Translator;
use crate::runtime::{Elements, Service};

/// A shorter literal is faster inline.
const LEAST_ELEMENTS: usize = 8;

/// If `steps` start with many `Push`es to one list and only `Const`s between, the list and the number of those steps.
pub(super) fn long_literal(steps: &[Step]) -> Option<(Reg, usize)> {
    let Instr::Push { list, .. } = steps.first()?.instr else { return None };
    let (mut pushes, mut length) = (0, 0);
    for (position, step) in steps.iter().enumerate() {
        match step.instr {
            Instr::Push { list: other, ref cells } if other == list && !cells.is_empty() => {
                (pushes, length) = (pushes + 1, position + 1);
            }
            Instr::Const { .. } => {}
            _ => break,
        }
    }
    (pushes >= LEAST_ELEMENTS).then_some((list, length))
}

impl Translator<'_> {
    /// Translates the steps of a [`long_literal`], the first of which is at `start` in its block.
    pub(super) fn fill_list(&mut self, list: Reg, start: usize, steps: &[Step]) {
        let mut pending = Elements::default();
        for (position, step) in (start..).zip(steps) {
            let Instr::Push { ref cells, .. } = step.instr else {
                self.instruction(&step.instr);
                continue;
            };
            self.start_step(position, step);
            if let Some(words) = self.constant_words(cells) {
                pending.words.extend(words);
                pending.sites.push(step.site);
            } else {
                self.append(list, std::mem::take(&mut pending));
                self.instruction(&step.instr);
            }
        }
        self.append(list, pending);
    }

    fn append(&mut self, list: Reg, elements: Elements) {
        if !elements.sites.is_empty() {
            self.request_with_roots(Service::Append(elements.into()), Some(self.values[list]));
            self.known.forget_contents();
        }
    }

    /// The words of `cells`, if all are constants.
    fn constant_words(&mut self, cells: &[Reg]) -> Option<Vec<u64>> {
        let mut words = Vec::new();
        for &cell in cells {
            let (value, size) = (self.values[cell], self.cell(cell).bytes);
            match self.emit.definition(value)? {
                InstructionData::UnaryIeee64 { imm, .. } => words.push(imm.bits()),
                InstructionData::UnaryConst { opcode: Opcode::Vconst, constant_handle } => {
                    let bytes = &self.emit.function().dfg.constants.get(constant_handle).as_slice()[..size];
                    words.extend(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
                }
                _ => words.push(self.emit.constant(value)? as u64),
            }
        }
        Some(words)
    }
}
