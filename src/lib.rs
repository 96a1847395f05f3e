//! Gambol, a statically typed, class-based scripting language for games.
