//! Hashing and comparing the keys of maps and sets.
//!
//! An object is hashed by its address, which no script can observe: maps keep insertion order, and fuel is paid for
//! the size of a key, not for the luck of its hash.

use super::{Ref, Str};
use crate::abi::map::mix;
use crate::fault::Outcome;
use crate::link::KeyWord;
use crate::machine::Machine;

/// The words of a key, or of a variant inside one, with the meaning of each.
type Words<'a> = (*const u64, &'a [KeyWord]);

fn fields_of(machine: &Machine, variant: Ref) -> Words<'static> {
    (variant.words().cast_const(), &machine.program.class(variant.class()).key_words)
}

/// Hashes a key, and pays for that and for comparing it.
///
/// # Safety
/// `key` points at live words that `kinds` describes.
pub(super) unsafe fn hash(machine: &mut Machine, key: *const u64, kinds: &[KeyWord]) -> Outcome<u64> {
    let mut hash = 0;
    // A recursive enum may be deeper than any native stack.
    let mut pending: Vec<Words> = Vec::new();
    let mut next = Some((key, kinds));
    while let Some((words, kinds)) = next {
        machine.spend(kinds.len())?;
        for (index, kind) in kinds.iter().enumerate() {
            // SAFETY: the kind says what the word is.
            unsafe {
                let word = words.add(index).read();
                match (kind, kind.is_reference().then(|| Ref::from_word(word)).flatten()) {
                    (KeyWord::Bits(mask), _) => hash = mix(hash, word & mask),
                    (KeyWord::Text, Some(text)) => {
                        machine.spend_on_bytes(Str::new(text).as_str().len())?;
                        hash = mix(hash, u64::from(Str::new(text).hash()));
                    }
                    (KeyWord::Variant, Some(variant)) => pending.push(fields_of(machine, variant)),
                    (KeyWord::Text | KeyWord::Variant, None) => hash = mix(hash, 0),
                }
            }
        }
        next = pending.pop();
    }
    Ok(hash)
}

/// Whether two keys are equal. The work is at most what hashing either has paid for.
///
/// # Safety
/// Both point at live words that `kinds` describes.
pub(super) unsafe fn equal(machine: &Machine, a: *const u64, b: *const u64, kinds: &[KeyWord]) -> bool {
    let mut pending = Vec::new();
    let mut next = Some(((a, kinds), b));
    while let Some(((a, kinds), b)) = next {
        // SAFETY: the kind says what the word is, and two variants are opened only if they are of one class.
        let same = kinds.iter().enumerate().all(|(index, kind)| unsafe {
            let (a, b) = (a.add(index).read(), b.add(index).read());
            match kind {
                KeyWord::Bits(mask) => (a ^ b) & mask == 0,
                _ if a == b || a == 0 || b == 0 => a == b,
                KeyWord::Text => {
                    Str::new(Ref::from_word_unchecked(a)).as_str() == Str::new(Ref::from_word_unchecked(b)).as_str()
                }
                KeyWord::Variant => {
                    let (a, b) = (Ref::from_word_unchecked(a), Ref::from_word_unchecked(b));
                    pending.push((fields_of(machine, a), b.words().cast_const()));
                    a.class() == b.class()
                }
            }
        });
        if !same {
            return false;
        }
        next = pending.pop();
    }
    true
}
