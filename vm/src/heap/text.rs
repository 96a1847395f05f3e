//! Strings: immutable UTF-8 that knows its length in bytes and in scalar values.
//!
//! Most hold their own bytes. A long string that was made by `+` is instead a *view* of the start of a buffer with room
//! to spare. Adding to the view that ends where the buffer's contents end writes into that room and makes a longer
//! view, so `+=` in a loop takes linear time, and every shorter view still sees what it saw.

use std::hash::Hasher;

use super::object::{LARGE, STATIC};
use super::{Ref, Shape};
use crate::abi::text::{BYTES, CHARACTER_SIZE, CONTENTS, SHORT};
use crate::fault::Outcome;
use crate::machine::Machine;

/// The word that holds a string's bytes and scalar values, or a buffer's used bytes and capacity, 32 bits each.
const SIZES: usize = BYTES / 8;
/// The word of a view that refers to its buffer.
pub(super) const VIEW_BUFFER: usize = 2;
/// Shorter sums are copied whole, which is cheaper than a view.
const SHORTEST_VIEW: usize = 128;
const FLAGS: u32 = LARGE | STATIC;

fn pack(low: usize, high: usize) -> u64 {
    low as u64 | (high as u64) << 32
}

/// The sizes of a string or of a view's buffer.
#[inline]
fn sizes(object: Ref) -> (usize, usize) {
    // SAFETY: this module passes only strings and their buffers, which have this word.
    let word = unsafe { object.word(SIZES) };
    (word as u32 as usize, (word >> 32) as usize)
}

#[inline]
fn contents(object: Ref) -> *mut u8 {
    object.words().cast::<u8>().wrapping_add(CONTENTS)
}

/// The hash as a header keeps it: clear of the flags, and never zero, which means that it is not known yet.
pub(crate) fn hash_bits(text: &str) -> u32 {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(text.as_bytes());
    (hasher.finish() as u32 & !FLAGS).max(FLAGS + 1)
}

#[inline]
fn count_scalars(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// A live string.
#[derive(Clone, Copy)]
pub(crate) struct Str(Ref);

impl Str {
    pub const MOST_BYTES: usize = 1 << 30;
    pub const LIMIT: &str = "one string is limited to 1 GiB";

    /// # Safety
    /// `object` is a string.
    #[inline]
    pub unsafe fn new(object: Ref) -> Self {
        Self(object)
    }

    /// Makes a string with a copy of `text`, unless the program has one.
    #[inline]
    pub fn allocate(machine: &mut Machine, text: &str) -> Outcome<Self> {
        match *text.as_bytes() {
            [] => Ok(machine.program.empty_string()),
            [character] => Ok(machine.program.characters.get(character)),
            _ => Self::join(machine, [text], count_scalars(text)),
        }
    }

    #[inline]
    fn join<const N: usize>(machine: &mut Machine, parts: [&str; N], scalars: usize) -> Outcome<Self> {
        let bytes = parts.iter().map(|part| part.len()).sum();
        Self::with_parts(machine, Shape::Text, parts, bytes, scalars).map(Self)
    }

    /// Makes a string or a buffer with room for `capacity` bytes, which starts with `parts`.
    #[inline]
    fn with_parts<const N: usize>(
        machine: &mut Machine,
        shape: Shape,
        parts: [&str; N],
        capacity: usize,
        second_size: usize,
    ) -> Outcome<Ref> {
        if capacity > Str::MOST_BYTES {
            return Err(machine.too_large(Self::LIMIT));
        }
        let object = machine.allocate_blob(shape, CONTENTS + capacity)?;
        let mut used = 0;
        for part in parts {
            assert!(part.len() <= capacity - used);
            // SAFETY: the part fits in what is left of the new object.
            unsafe { contents(object).add(used).copy_from_nonoverlapping(part.as_ptr(), part.len()) };
            used += part.len();
        }
        // SAFETY: the object is longer than this word.
        unsafe { object.set_word(SIZES, pack(used, second_size)) };
        Ok(object)
    }

    #[inline]
    pub fn object(self) -> Ref {
        self.0
    }

    #[inline]
    fn buffer(self) -> Option<Ref> {
        // SAFETY: a view has this reference.
        if self.0.shape() == Shape::TextView { unsafe { self.0.reference(VIEW_BUFFER) } } else { None }
    }

    /// The text, which lasts as long as the string does.
    #[inline]
    pub fn as_str<'a>(self) -> &'a str {
        let start = contents(self.buffer().unwrap_or(self.0));
        // SAFETY: that many bytes were copied from whole `str`s, and are never written again.
        unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(start, sizes(self.0).0)) }
    }

    /// The number of Unicode scalar values.
    #[inline]
    pub fn scalars(self) -> usize {
        sizes(self.0).1
    }

    /// A hash of the text, which is worked out once.
    #[inline]
    pub fn hash(self) -> u32 {
        if self.0.extra() & !FLAGS == 0 {
            // SAFETY: the flags are kept. A constant is never written, since it is made with its hash.
            unsafe { self.0.set_extra(self.0.extra() | hash_bits(self.as_str())) };
        }
        self.0.extra() & !FLAGS
    }

    /// `self + other`, paying for the bytes that it copies. The collector must be able to see both.
    pub fn add(self, machine: &mut Machine, other: Self) -> Outcome<Self> {
        let (front, back) = (self.as_str(), other.as_str());
        let (bytes, scalars) = (front.len() + back.len(), self.scalars() + other.scalars());
        if front.is_empty() || back.is_empty() {
            return Ok(if front.is_empty() { other } else { self });
        }
        let extends = self.buffer().filter(|&buffer| sizes(buffer).0 == front.len());
        let has_room = extends.filter(|&buffer| sizes(buffer).1 >= bytes);
        machine.spend_on_bytes(if has_room.is_some() { back.len() } else { bytes })?;
        if bytes < SHORTEST_VIEW {
            return Self::join(machine, [front, back], scalars);
        }
        let buffer = if let Some(buffer) = has_room {
            // SAFETY: the bytes go into the buffer's unused room, which no view shows.
            unsafe {
                contents(buffer).add(front.len()).copy_from_nonoverlapping(back.as_ptr(), back.len());
                buffer.set_word(SIZES, pack(bytes, sizes(buffer).1));
            }
            buffer
        } else {
            // Only a string that is added to again and again earns spare room.
            let capacity = if extends.is_some() { (2 * bytes).min(Str::MOST_BYTES).max(bytes) } else { bytes };
            Self::with_parts(machine, Shape::Buffer, [front, back], capacity, capacity)?
        };
        let view = machine.holding(|machine| {
            machine.held.push(buffer);
            machine.allocate_blob(Shape::TextView, (VIEW_BUFFER + 1) * 8)
        })?;
        // SAFETY: these are the two words of a new view.
        unsafe {
            view.set_word(SIZES, pack(bytes, scalars));
            view.set_word(VIEW_BUFFER, buffer.to_word());
        }
        Ok(Self(view))
    }
}

impl Machine {
    /// Pays for copying, comparing or hashing `bytes`.
    #[inline]
    pub(crate) fn spend_on_bytes(&mut self, bytes: usize) -> Outcome {
        self.spend(bytes / SHORT)
    }
}

/// A string constant. It lies outside every heap, so all worlds share it and machine code can name its address.
pub(crate) struct StaticStr(Box<[u64]>);

impl StaticStr {
    /// Gives `None` for text that is too long to be a string.
    pub fn new(text: &str) -> Option<Self> {
        let head = [Shape::Text.header(STATIC | hash_bits(text)), pack(text.len(), count_scalars(text))];
        let body = text.as_bytes().chunks(8).map(|chunk| {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            u64::from_ne_bytes(word)
        });
        (text.len() <= Str::MOST_BYTES).then(|| Self(head.into_iter().chain(body).collect()))
    }

    pub fn get(&self) -> Str {
        // SAFETY: the words are laid out as a string, and the program outlives its worlds.
        unsafe { Str(Ref::at(self.0.as_ptr().expose_provenance())) }
    }
}

/// The constant string of each ASCII character, so that walking through text allocates nothing.
pub(crate) struct Characters(Box<[[u64; CHARACTER_SIZE / 8]; 128]>);

impl Characters {
    pub fn new() -> Self {
        Self(Box::new(std::array::from_fn(|code| {
            let hash = hash_bits(char::from(code as u8).encode_utf8(&mut [0; 4]));
            [Shape::Text.header(STATIC | hash), pack(1, 1), code as u64]
        })))
    }

    #[inline]
    pub fn get(&self, character: u8) -> Str {
        // SAFETY: the words are laid out as a string, and the program outlives its worlds.
        unsafe { Str(Ref::at(self.0[usize::from(character)].as_ptr().expose_provenance())) }
    }
}
