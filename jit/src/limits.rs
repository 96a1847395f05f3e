//! How large a function may be for the JIT, within the [limits of bytecode](gambol_bytecode::limits).

/// The instructions of a function that gets the full effort. A longer one is compiled faster, and runs slower.
pub const FULL_EFFORT_STEPS: usize = 10_000;
/// Likewise, its calls and allocations.
pub const FULL_EFFORT_CALLS: usize = 400;
/// The Cranelift instructions that one function may become.
pub const CRANELIFT_INSTRUCTIONS: usize = 6_000_000;
/// The sum, over the instructions of a function that may run the collector, of the references that are live there.
pub const SHOWN_REFERENCES: usize = 50_000_000;
/// The bytes of one native frame. A frame is made before the depth is checked, so this is a part of the room that lies
/// beyond the [limit of the stack](gambol_vm::abi::offsets::STACK_LIMIT).
pub const FRAME_BYTES: usize = 512 << 10;
