//! Shortcuts for maps and sets, which are laid out as [`map`] says.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use gambol_bytecode::Reg;
use gambol_vm::abi::{CellLayout, map, offsets};

use super::{Attempt, Translator};
use crate::convention::Cell;
use crate::emitter::{Address, Values};
use crate::translate::places::collection_type;

const WORD: usize = size_of::<u64>();
/// From what [`Translator::entry`] gives, the offsets of the entry's hash and key.
const HASH: usize = offsets::ELEMENTS;
const KEY: usize = HASH + WORD;

/// The map that is the first argument of a call.
#[derive(Clone, Copy)]
struct Map<'a> {
    object: Value,
    entry: &'a CellLayout,
}

/// A search that has found its key.
struct Search {
    entry: Value,
    /// The offset of the value from there.
    value: usize,
    hash: Value,
    tag: Value,
    capacity: Value,
}

/// Where a search goes if the key is not there.
enum IfAbsent {
    /// To this block, also if the map has no buffer.
    End(Block),
    /// To this block, with the free slot. Without a buffer the call is the primitive's.
    Add(Block),
}

impl<'a> Translator<'a> {
    pub(super) fn map_get(&mut self, attempt: &mut Attempt) -> Values {
        let (map, cells) = (self.map_of(attempt), self.cells(attempt.results));
        let search = self.search_or_give_zeros(attempt);
        // An optional has a flag in front, unless it is a reference.
        let has_flag = search.value + self.bytes_of(attempt.results) > HASH + map.entry.words * WORD;
        let mut results: Values = has_flag.then(|| self.emit.word(1)).into_iter().collect();
        let value = cells[results.len()..].iter().copied();
        results.extend(self.emit.load_cells(value, Address(search.entry, search.value)));
        results
    }

    pub(super) fn map_has(&mut self, attempt: &mut Attempt) -> Value {
        self.search_or_give_zeros(attempt);
        self.emit.word(1)
    }

    fn search_or_give_zeros(&mut self, attempt: &mut Attempt) -> Search {
        let absent = self.emit.following_block();
        let search = self.search(attempt, IfAbsent::End(absent));
        let found = self.emit.current_block();
        self.emit.switch_to(absent);
        let zeros: Values = self.cells(attempt.results).into_iter().map(|cell| self.emit.zero(cell.ty)).collect();
        self.emit.jump(attempt.done, &zeros);
        self.emit.switch_to(found);
        search
    }

    pub(super) fn map_set(&mut self, attempt: &mut Attempt) -> Values {
        let (map, absent, stored) = (self.map_of(attempt), self.emit.following_block(), &attempt.arguments[1..]);
        let Search { entry, hash, tag, capacity, .. } = self.search(attempt, IfAbsent::Add(absent));
        self.expect_no_barrier(attempt, map.entry);
        // The key is written too, which changes no bit that matters.
        self.emit.store_cells(self.cells(stored), &self.values_of(stored), Address(entry, KEY));
        let is_not_new: Values = attempt.results.iter().map(|_| self.emit.word(0)).collect();
        self.emit.jump(attempt.done, &is_not_new);

        self.emit.switch_to(absent);
        let slot = self.emit.parameter(absent, I64);
        let used = self.emit.load(I64, Address(map.object, map::USED));
        self.expect(attempt, IntCC::UnsignedLessThan, used, capacity);
        let entry = self.entry(map, used);
        self.emit.store(hash, Address(entry, HASH));
        self.emit.store_cells(self.cells(stored), &self.values_of(stored), Address(entry, KEY));
        let now_used = self.emit.ins().iadd_imm_u(used, 1);
        self.emit.store(now_used, Address(map.object, map::USED));
        let tagged = self.emit.ins().bor(now_used, tag);
        let tagged = self.emit.ins().ireduce(I32, tagged);
        self.emit.store(tagged, Address(slot, offsets::ELEMENTS));
        let length = self.emit.load(I64, Address(map.object, offsets::LENGTH));
        let new_length = self.emit.ins().iadd_imm_u(length, 1);
        self.emit.store(new_length, Address(map.object, offsets::LENGTH));
        self.advance_version(map.object);
        attempt.results.iter().map(|_| self.emit.word(1)).collect()
    }

    /// Looks for the plain key that follows the map among the arguments, and goes on where it has been found.
    fn search(&mut self, attempt: &mut Attempt, if_absent: IfAbsent) -> Search {
        let map = self.map_of(attempt);
        let masks = self.program.plain_key(collection_type(self.function, attempt.arguments[0]));
        let masks = masks.expect("the linker gives these shortcuts only to maps with plain keys");
        let key = self.masked_words(&attempt.arguments[1..], masks);
        let hash = self.hash(&key);

        let capacity = self.emit.load(I64, Address(map.object, offsets::CAPACITY));
        let if_empty = if let IfAbsent::End(absent) = if_absent { absent } else { self.give_up(attempt) };
        self.emit.go_on_if(capacity, if_empty, &[]);
        let slots = self.entry(map, capacity);
        let slot_count = self.emit.ins().iadd(capacity, capacity);
        let slot_mask = self.emit.ins().iadd_imm_s(slot_count, -1);
        let tag = self.emit.ins().ushr_imm_u(hash, i64::from(map::TAG_SHIFT));
        let tag = self.emit.ins().band_not(tag, slot_mask);
        let tag = self.emit.ins().ireduce(I32, tag);
        let tag = self.emit.ins().uextend(I64, tag);

        let (probe, collided) = (self.emit.following_block(), self.emit.following_block());
        self.emit.jump(probe, &[hash]);
        self.emit.switch_to(probe);
        let position = self.emit.parameter(probe, I64);
        let index = self.emit.ins().band(position, slot_mask);
        let slot = self.emit.item(slots, index, size_of::<u32>());
        let tagged = self.emit.load_unsigned(I32, Address(slot, offsets::ELEMENTS));
        match if_absent {
            IfAbsent::End(absent) => self.emit.go_on_if(tagged, absent, &[]),
            IfAbsent::Add(absent) => self.emit.go_on_if(tagged, absent, &[slot]),
        }
        // With another tag, bits above the number are left over.
        let successor = self.emit.ins().bxor(tagged, tag);
        let number = self.emit.ins().iadd_imm_s(successor, -1);
        let has_tag = self.emit.ins().icmp(IntCC::UnsignedLessThan, number, capacity);
        self.emit.go_on_if(has_tag, collided, &[]);
        let entry = self.entry(map, number);
        for (word, (wanted, &mask)) in [(hash, &u64::MAX)].into_iter().chain(key.into_iter().zip(masks)).enumerate() {
            let stored = self.emit.load(I64, Address(entry, HASH + word * WORD));
            let stored = self.masked(stored, mask);
            let is_same = self.emit.ins().icmp(IntCC::Equal, stored, wanted);
            self.emit.go_on_if(is_same, collided, &[]);
        }
        let found = self.emit.current_block();

        self.emit.switch_to(collided);
        let next = self.emit.ins().iadd_imm_u(position, 1);
        if self.program.is_metered() {
            let (probes, free) = (self.emit.ins().isub(next, hash), self.emit.word(map::FREE_PROBES as u64));
            self.expect(attempt, IntCC::UnsignedLessThan, probes, free);
        }
        self.emit.jump(probe, &[next]);
        self.emit.switch_to(found);
        Search { entry, value: KEY + masks.len() * WORD, hash, tag, capacity }
    }

    /// The first words of `regs`, one for each mask.
    fn masked_words(&mut self, regs: &[Reg], masks: &[u64]) -> Values {
        let mut words = self.values_of(regs);
        if regs.iter().take(masks.len()).any(|&reg| self.cell(reg) != Cell::WORD) {
            let Address(stored, _) = self.pass_words(regs, &[]);
            words = self.emit.load_cells(masks.iter().map(|_| Cell::WORD), Address(stored, 0));
        }
        words.into_iter().zip(masks).map(|(word, &mask)| self.masked(word, mask)).collect()
    }

    fn masked(&mut self, word: Value, mask: u64) -> Value {
        if mask == u64::MAX { word } else { self.emit.ins().band_imm_u(word, mask as i64) }
    }

    /// [`map::mix`] of each word.
    fn hash(&mut self, key: &[Value]) -> Value {
        let emit = &mut self.emit;
        let hash = key.iter().fold(None, |hash, &word| {
            let word = hash.map_or(word, |hash| emit.ins().bxor(hash, word));
            let (seed, factor) = (emit.word(map::MIX_SEED), emit.word(map::MIX_FACTOR));
            let seeded = emit.ins().bxor(word, seed);
            let (low, high) = (emit.ins().imul(seeded, factor), emit.ins().umulhi(seeded, factor));
            Some(emit.ins().bxor(low, high))
        });
        let present = emit.word(map::PRESENT);
        hash.map_or(present, |hash| emit.ins().bor(hash, present))
    }

    pub(super) fn next_entry(&mut self, attempt: &mut Attempt) -> Value {
        let (map, look) = (self.map_of(attempt), self.emit.following_block());
        self.emit.jump(look, &[self.values[attempt.arguments[1]]]);
        self.emit.switch_to(look);
        let number = self.emit.parameter(look, I64);
        let used = self.emit.load(I64, Address(map.object, map::USED));
        let (is_written, end) = (self.emit.ins().icmp(IntCC::UnsignedLessThan, number, used), self.emit.word(u64::MAX));
        self.emit.go_on_if(is_written, attempt.done, &[end]);
        let entry = self.entry(map, number);
        let hash = self.emit.load(I64, Address(entry, HASH));
        if self.program.is_metered() {
            let give_up = self.give_up(attempt);
            self.emit.go_on_if(hash, give_up, &[]);
        } else {
            let next = self.emit.ins().iadd_imm_u(number, 1);
            self.emit.go_on_if(hash, look, &[next]);
        }
        number
    }

    pub(super) fn key_at(&mut self, attempt: &mut Attempt) -> Values {
        let entry = self.present_entry(attempt);
        self.emit.load_cells(self.cells(attempt.results), Address(entry, KEY))
    }

    pub(super) fn value_at(&mut self, attempt: &mut Attempt) -> Values {
        let entry = self.present_entry(attempt);
        let value = HASH + self.map_of(attempt).entry.words * WORD - self.bytes_of(attempt.results);
        self.emit.load_cells(self.cells(attempt.results), Address(entry, value))
    }

    /// The entry whose number is the second argument.
    fn present_entry(&mut self, attempt: &mut Attempt) -> Value {
        let (map, number) = (self.map_of(attempt), self.values[attempt.arguments[1]]);
        let used = self.emit.load(I64, Address(map.object, map::USED));
        self.expect(attempt, IntCC::UnsignedLessThan, number, used);
        let entry = self.entry(map, number);
        let (hash, give_up) = (self.emit.load(I64, Address(entry, HASH)), self.give_up(attempt));
        self.emit.go_on_if(hash, give_up, &[]);
        entry
    }

    fn map_of(&self, attempt: &Attempt) -> Map<'a> {
        let reg = attempt.arguments[0];
        Map { object: self.values[reg], entry: self.program.entry_layout(collection_type(self.function, reg)) }
    }

    /// The address of an entry, less [`offsets::ELEMENTS`].
    fn entry(&mut self, map: Map, number: Value) -> Value {
        let buffer = self.emit.load(I64, Address(map.object, offsets::BUFFER));
        self.emit.item(buffer, number, map.entry.words * WORD)
    }
}
