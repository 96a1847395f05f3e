//! Writes the words of a function's code, and its stack maps.

use gambol_bytecode::{BlockId, Function, Scalar, Table};

use super::Blocks;
use super::catalogue::Catalogue;
use super::node::Operand;
use super::select::Selected;
use super::slots::Slots;
use crate::interpreter::cursor::{Shared, WORD};
use crate::interpreter::instructions::{FINISH, Opcode};
use crate::interpreter::routine::{Code, Routine};
use crate::interpreter::stack::{Link, Safepoint, Site};
use crate::interpreter::stack_maps::StackMaps;

/// An instruction that has been written.
struct Written {
    position: usize,
    opcode: &'static Opcode,
    /// The block to which its last operand leads.
    target: Option<BlockId>,
}

struct Emitter<'a> {
    routine: &'a Routine,
    slots: &'a Slots,
    words: Vec<u32>,
    written: Vec<Written>,
    /// Each word that is to hold the distance to a block.
    labels: Vec<(usize, BlockId)>,
    safepoints: u32,
    /// The slots of the references that primitives are given, each with its safepoint.
    passed_roots: Vec<(u32, u32)>,
}

/// `outgoing_words` is the most that one call takes for its arguments, and a primitive's results.
pub(super) fn emit(
    catalogue: &Catalogue,
    routine: &Routine,
    function: &Function,
    blocks: &Blocks,
    slots: &Slots,
    outgoing_words: usize,
) -> Option<Code> {
    let (words, written, labels, passed_roots) = Default::default();
    let mut emitter = Emitter { routine, slots, words, written, labels, safepoints: 0, passed_roots };
    let first_instructions = blocks.values().iter().map(|block| {
        let first = emitter.written.len();
        block.iter().for_each(|instruction| emitter.write(instruction));
        first
    });
    let first_instructions = first_instructions.collect();
    emitter.resolve_labels(&first_instructions)?;
    emitter.join_runs(catalogue, &first_instructions);

    let way_out = emitter.words.len();
    let result_words = Scalar::total_words(&function.results);
    emitter.write_safepoint(Safepoint::WAY_OUT, Site::new(None));
    emitter.words.extend((0..result_words as u32).map(|word| word * WORD).chain(FINISH.to_words()));

    let passed_roots = emitter.passed_roots.iter().map(|&(slot, safepoint)| (slot, safepoint..safepoint + 1));
    Some(Code {
        roots: StackMaps::new(emitter.safepoints, slots.roots.iter().cloned().chain(passed_roots)),
        way_out,
        frame_words: emitter.outgoing_slot(0) as usize + outgoing_words,
        parameter_words: Scalar::total_words(function.parameters()),
        result_words,
        words: emitter.words.into(),
    })
}

impl Emitter<'_> {
    /// Arguments lie after the registers, with room between for the callee's link.
    fn outgoing_slot(&self, word: u32) -> u32 {
        self.slots.words + Link::WORDS as u32 + word
    }

    fn write(&mut self, instruction: &Selected) {
        let &Selected { opcode, ref operands } = instruction;
        if instruction.as_move().is_some_and(|(src, dst)| self.slots.of[src] == self.slots.of[dst]) {
            return;
        }
        let target = if let Some(&Operand::Label(block)) = operands.last() { Some(block) } else { None };
        self.written.push(Written { position: self.words.len(), opcode, target });
        self.words.extend(opcode.to_words());
        operands.iter().for_each(|&operand| self.write_operand(operand));
    }

    fn write_operand(&mut self, operand: Operand) {
        match operand {
            Operand::Literal(word) => self.words.push(word),
            Operand::Read(reg, word) | Operand::Write(reg, word) => {
                self.words.push((self.slots.of[reg] + u32::from(word)) * WORD);
            }
            Operand::Outgoing(word) => self.words.push(self.outgoing_slot(word) * WORD),
            Operand::Label(block) => {
                self.labels.push((self.words.len(), block));
                self.words.push(0);
            }
            Operand::Site(site) => self.words.push(Site::new(site).0),
            Operand::Safepoint(site) => {
                self.write_safepoint(self.safepoints, Site::new(site));
                self.safepoints += 1;
            }
            Operand::Root(word) => self.passed_roots.push((self.outgoing_slot(word), self.safepoints - 1)),
        }
    }

    fn write_safepoint(&mut self, number: u32, site: Site) {
        self.words.extend(Safepoint { routine: Shared::word(self.routine), number, site }.to_words());
    }

    fn resolve_labels(&mut self, first_instructions: &Table<BlockId, usize>) -> Option<()> {
        for &(position, block) in &self.labels {
            let distance = self.written[first_instructions[block]].position as i64 - (position as i64 + 1);
            self.words[position] = i32::try_from(distance * size_of::<u32>() as i64).ok()? as u32;
        }
        Some(())
    }

    /// Gives each instruction the handler of the run from it that leaves the fewest dispatches to the end of the code.
    fn join_runs(&mut self, catalogue: &Catalogue, first_instructions: &Table<BlockId, usize>) {
        let written = &self.written;
        let reached_from = |last: &Written| last.target.map(|block| written[first_instructions[block]].opcode.id);
        let mut dispatches = vec![0; written.len() + 1];
        for (index, first) in written.iter().enumerate().rev() {
            let seconds = [written.get(index + 1).map(|next| next.opcode.id), reached_from(first)];
            let runs = seconds.into_iter().flatten().flat_map(|second| catalogue.runs_from(first.opcode.id, second));
            let fitting = runs.filter(|run| {
                written.get(index..index + run.parts.len()).is_some_and(|parts| {
                    parts.iter().map(|part| &part.opcode.id).eq(run.parts)
                        && (run.target.is_none() || run.target == parts.last().and_then(reached_from))
                })
            });
            let costs =
                fitting.map(|run| (dispatches[index + run.parts.len()] + u32::from(run.target.is_none()), run.opcode));
            let alone = (dispatches[index + 1] + 1, first.opcode);
            let (cost, opcode) = costs.chain([alone]).min_by_key(|choice| choice.0).unwrap_or(alone);
            dispatches[index] = cost;
            self.words[first.position..].iter_mut().zip(opcode.to_words()).for_each(|(word, new)| *word = new);
        }
    }
}
