//! Compiles Gambol source text to bytecode.
