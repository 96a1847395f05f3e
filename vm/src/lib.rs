//! Gambol's heap, interpreter and world.
