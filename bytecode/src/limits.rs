//! How large the parts of a unit may be. The compiler refuses source that exceeds these, and the verifier a bundle.

/// The 64-bit words of one value: a struct, tuple, optional or enum, with everything inside it.
pub const VALUE_WORDS: usize = 512;
/// The 64-bit words of an object's fields, inherited ones included.
pub const OBJECT_WORDS: usize = 1_000;
/// The 64-bit words of a call's arguments, and of its results.
pub const CALL_WORDS: usize = 2_048;
/// The classes and interfaces above one class.
pub const SUPERTYPES: usize = 256;
/// The sum, over a function's blocks, of the registers that are live on entry. It bounds the work of every analysis.
pub const LIVE_REGISTERS: usize = 8_000_000;
/// The instructions of one function.
pub const FUNCTION_STEPS: usize = 500_000;
