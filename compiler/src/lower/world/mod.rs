//! Components, states, shared fields and prefabs, as the tables and functions of [`gambol_bytecode::world`].

mod assembly;
mod components;
mod prefabs;
mod states;

pub(super) use self::assembly::{Assembly, Notice};
