//! Shortcuts for strings.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use gambol_vm::abi::text;

use super::{Attempt, Translator};
use crate::emitter::Address;

impl Translator<'_> {
    pub(super) fn byte_count(&mut self, string: Value) -> Value {
        self.emit.load_unsigned(I32, Address(string, text::BYTES))
    }

    pub(super) fn scalar_count(&mut self, string: Value) -> Value {
        self.emit.load_unsigned(I32, Address(string, text::SCALARS))
    }

    pub(super) fn ascii_code_at(&mut self, attempt: &mut Attempt) -> Value {
        let [string, index] = [0, 1].map(|position| self.values[attempt.arguments[position]]);
        let (shape, holds_bytes) = (self.class_of(string), self.emit.word(text::HOLDS_BYTES.into()));
        self.expect(attempt, IntCC::Equal, shape, holds_bytes);
        let (bytes, scalars) = (self.byte_count(string), self.scalar_count(string));
        self.expect(attempt, IntCC::Equal, bytes, scalars);
        self.expect(attempt, IntCC::UnsignedLessThan, index, bytes);
        let shifted = self.emit.ins().iadd(string, index);
        self.emit.load_unsigned(I8, Address(shifted, text::CONTENTS))
    }

    pub(super) fn ascii_character_at(&mut self, attempt: &mut Attempt) -> Value {
        let (code, characters) = (self.ascii_code_at(attempt), self.emit.word(self.program.characters()));
        self.emit.item(characters, code, text::CHARACTER_SIZE)
    }

    /// Compares the last two words' worth of bytes. For the shortest strings those reach back into the sizes, which are
    /// equal in equal strings, but never into the header, which need not be.
    pub(super) fn short_texts_are_equal(&mut self, attempt: &mut Attempt) -> Value {
        const WORD: usize = size_of::<u64>();

        let [a, b] = [0, 1].map(|position| self.values[attempt.arguments[position]]);
        let (bytes, other_bytes) = (self.byte_count(a), self.byte_count(b));
        let (may_be_equal, no) = (self.emit.ins().icmp(IntCC::Equal, bytes, other_bytes), self.emit.word(0));
        self.emit.go_on_if(may_be_equal, attempt.done, &[no]);
        let short = self.emit.word(text::SHORT as u64);
        self.expect(attempt, IntCC::UnsignedLessThan, bytes, short);

        let word = self.emit.word(WORD as u64);
        let at_least_a_word = self.emit.ins().umax(bytes, word);
        let [last, earlier] = [(bytes, WORD), (at_least_a_word, 2 * WORD)].map(|(end, back)| {
            let [a, b] = [a, b].map(|string| {
                let shifted = self.emit.ins().iadd(string, end);
                self.emit.load(I64, Address(shifted, text::CONTENTS - back))
            });
            self.emit.ins().bxor(a, b)
        });
        let (difference, zero) = (self.emit.ins().bor(last, earlier), self.emit.word(0));
        self.compare(IntCC::Equal, difference, zero)
    }
}
