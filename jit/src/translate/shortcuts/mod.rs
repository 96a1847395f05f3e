//! The usual cases of common primitives, inline. Any other case is a slow path, which calls the primitive.

mod maps;
mod text;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use gambol_bytecode::{Function, Reg};
use gambol_vm::Program;
use gambol_vm::abi::{self, CellLayout, LinkedImport, Shortcut, offsets};

use super::Translator;
use super::places::{Place, collection_type};
use crate::emitter::{Address, Values};
use crate::runtime::{Service, address_of};

/// The places that a primitive with a shortcut may change, whichever way it goes.
pub(super) fn writes(shortcut: Shortcut, program: &Program, function: &Function, arguments: &[Reg]) -> Vec<Place> {
    if !matches!(shortcut, Shortcut::ListTruncate | Shortcut::MapSet) {
        return Vec::new();
    }
    let ty = collection_type(function, arguments[0]);
    let mut places = vec![Place::Length(ty), Place::Version(ty)];
    if shortcut == Shortcut::ListTruncate {
        // The elements that go are not written, but `Push` takes it that nothing is known of what lies past the end.
        places.extend((0..).zip(&program.element_layout(ty).cells).map(|(cell, _)| Place::Element(ty, cell)));
    }
    places
}

/// One call of a primitive, and the ways in which it can end. The code between may not add to what is known.
struct Attempt<'a> {
    arguments: &'a [Reg],
    results: &'a [Reg],
    /// Takes the results.
    done: Block,
    /// Calls the primitive after all. It is made when it is first needed.
    give_up: Option<Block>,
}

impl Translator<'_> {
    pub(super) fn take_shortcut(
        &mut self,
        shortcut: Shortcut,
        results: &[Reg],
        import: &LinkedImport,
        arguments: &[Reg],
    ) {
        let attempt = &mut Attempt { arguments, results, done: self.emit.following_block(), give_up: None };
        let first = self.values[arguments[0]];
        let last_results = match shortcut {
            Shortcut::TextLength => one(self.scalar_count(first)),
            Shortcut::TextByteLength => one(self.byte_count(first)),
            Shortcut::TextCodeAt => one(self.ascii_code_at(attempt)),
            Shortcut::TextAt => one(self.ascii_character_at(attempt)),
            Shortcut::TextEqual => one(self.short_texts_are_equal(attempt)),
            Shortcut::ListTruncate => self.truncate(attempt),
            Shortcut::MapGet => self.map_get(attempt),
            Shortcut::MapHas => one(self.map_has(attempt)),
            Shortcut::MapSet => self.map_set(attempt),
            Shortcut::MapNext => one(self.next_entry(attempt)),
            Shortcut::MapKeyAt => self.key_at(attempt),
            Shortcut::MapValueAt => self.value_at(attempt),
            Shortcut::ComponentEntity => one(self.emit.load(I64, Address(first, abi::part::ENTITY))),
            Shortcut::ComponentAlive => {
                let header = self.emit.load(I64, Address(first, 0));
                let flags = self.emit.ins().ushr_imm_u(header, i64::from(abi::part::ALIVE));
                one(self.emit.ins().band_imm_u(flags, 1))
            }
        };
        self.emit.jump(attempt.done, &last_results);

        if let Some(give_up) = attempt.give_up {
            self.emit.switch_to(give_up);
            let returned @ Address(words, start) = self.pass_words(arguments, results);
            self.rare_request_with_roots(
                Service::Primitive { import: address_of(import), results: start },
                Some(words),
            );
            let returned = self.emit.load_cells(self.cells(results), returned);
            self.emit.jump(attempt.done, &returned);
        }
        writes(shortcut, self.program, self.function, arguments).into_iter().for_each(|place| self.known.forget(place));
        self.start_with_parameters(attempt.done, results.iter().copied());
    }

    /// Goes on if `a` and `b` compare so, and else leaves the call to the primitive.
    fn expect(&mut self, attempt: &mut Attempt, condition: IntCC, a: Value, b: Value) {
        let (holds, give_up) = (self.emit.ins().icmp(condition, a, b), self.give_up(attempt));
        self.emit.go_on_if(holds, give_up, &[]);
    }

    fn give_up(&mut self, attempt: &mut Attempt) -> Block {
        *attempt.give_up.get_or_insert_with(|| self.emit.cold_block())
    }

    /// Goes on if values with this layout can be dropped without the write barrier.
    fn expect_no_barrier(&mut self, attempt: &mut Attempt, dropped: &CellLayout) {
        if !dropped.references.is_empty() {
            let (is_marking, give_up) = (self.emit.load_from_machine(I8, offsets::MARKING), self.give_up(attempt));
            self.emit.go_on_unless(is_marking, give_up, &[]);
        }
    }

    fn truncate(&mut self, attempt: &mut Attempt) -> Values {
        let [list, length] = [0, 1].map(|position| self.values[attempt.arguments[position]]);
        let old_length = self.emit.load(I64, Address(list, offsets::LENGTH));
        let is_unchanged = self.emit.ins().icmp(IntCC::Equal, length, old_length);
        self.emit.go_on_unless(is_unchanged, attempt.done, &[]);
        self.expect(attempt, IntCC::UnsignedLessThan, length, old_length);
        self.expect_no_barrier(
            attempt,
            self.program.element_layout(collection_type(self.function, attempt.arguments[0])),
        );
        self.emit.store(length, Address(list, offsets::LENGTH));
        self.advance_version(list);
        Values::new()
    }
}

fn one(result: Value) -> Values {
    Values::from_slice(&[result])
}
