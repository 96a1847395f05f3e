//! Turns verified Gambol bytecode into machine code with Cranelift.
