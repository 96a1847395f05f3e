//! The primitives whose usual case a back end may do by itself, and the layouts that it needs for that.
//!
//! No shortcut allocates or spends fuel. In any case but the one that is stated, the back end calls the primitive.

/// The usual case of a primitive. Each variant starts with the primitive's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// `(text)`: its [`text::SCALARS`].
    TextLength,
    /// `(text)`: its [`text::BYTES`].
    TextByteLength,
    /// `(text, index)`: that byte, if the text holds its own bytes, is ASCII, and has one there.
    TextCodeAt,
    /// `(text, index)`: in the same case, the one of [`Program::characters`](crate::Program::characters) for that byte.
    TextAt,
    /// `(text, text)`: whether they are equal, if they differ in length or are [short](text::SHORT).
    TextEqual,
    /// `(list, length)`: shortens it, if it is at least that long and the write barrier has nothing to do.
    ListTruncate,
    /// `(map, key)`: the optional value. Like the next two, it is only for [plain keys](crate::Program::plain_key), and
    /// in a metered program only until it has made [`map::FREE_PROBES`].
    MapGet,
    /// `(map, key)`: whether it is there.
    MapHas,
    /// `(map, key, value)` or `(set, key)`: stores it, if there is room and the write barrier has nothing to do. For a
    /// set, it gives whether the key is new.
    MapSet,
    /// `(map, number)`: the first entry from there on that is present, or -1. In a metered program, only if it has to
    /// pass no other.
    MapNext,
    /// `(map, number)`: the key of that entry, if it is present.
    MapKeyAt,
    /// `(map, number)`: its value.
    MapValueAt,
    /// `(component)`: its [`part::ENTITY`].
    ComponentEntity,
    /// `(component)`: whether it is [`part::ALIVE`].
    ComponentAlive,
}

/// Strings. Every one takes a whole number of words.
pub mod text {
    /// The `u32` at [`offsets::CLASS`](crate::abi::offsets::CLASS) in a string that holds its own bytes.
    pub const HOLDS_BYTES: u32 = u32::MAX;
    /// The offset of the `u32` number of bytes.
    pub const BYTES: usize = 8;
    /// The offset of the `u32` number of Unicode scalar values, which equals that of bytes just in ASCII.
    pub const SCALARS: usize = 12;
    /// The offset of the bytes, in a string that holds them.
    pub const CONTENTS: usize = 16;
    /// A string of fewer bytes holds them, and takes no fuel to compare.
    pub const SHORT: usize = 16;
    /// The size of a string of one ASCII character.
    pub const CHARACTER_SIZE: usize = CONTENTS + 8;
}

/// Maps and sets.
///
/// The [capacity](crate::abi::offsets::CAPACITY) is zero or a power of two. Unless it is zero, the buffer has room for
/// that many entries, and then an index of twice as many `u32` *slots*. An entry is a hash, a key and a value, or zeros
/// once it has been removed. A search tries each slot from `hash` on, modulo their number, until it meets a zero. Any
/// other slot is an entry's number plus one, and in the bits that this can never use, those of `hash >> TAG_SHIFT`.
pub mod map {
    /// The offset of the `u64` number of entries written, removed ones included.
    pub const USED: usize = 32;
    /// Set in every hash, so that zero can mean a removed entry.
    pub const PRESENT: u64 = 1 << 63;
    /// Where in a hash the tag of its slot starts.
    pub const TAG_SHIFT: u32 = 31;
    /// Honest keys never collide this often in a row. Keys that were chosen to collide pay for the rest of their search.
    pub const FREE_PROBES: usize = 256;
    /// See [`mix`].
    pub const MIX_SEED: u64 = 0x243F_6A88_85A3_08D3;
    /// See [`mix`].
    pub const MIX_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

    /// Stirs a word into a hash, by folding a full multiplication. The hash of a plain key is zero, with each of its
    /// masked words stirred in.
    #[inline]
    pub fn mix(hash: u64, word: u64) -> u64 {
        let product = u128::from(hash ^ word ^ MIX_SEED) * u128::from(MIX_FACTOR);
        product as u64 ^ (product >> 64) as u64
    }
}

/// Components.
pub mod part {
    /// The offset of the entity that it is or was on.
    pub const ENTITY: usize = 8;
    /// The bit of its header that is set while it is on an entity, and neither has begun to end.
    pub const ALIVE: u32 = 33;
}
