//! Gambol's instructions, types, bundle format and verifier.
