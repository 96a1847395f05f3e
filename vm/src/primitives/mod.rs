//! The runtime's own primitives: those that need the inside of the heap or the world.
//!
//! Each is safe for any well-typed arguments, since a bundle may call it in ways that the library never does.

mod collections;
mod entities;
mod tasks;
mod text;

use crate::native::Natives;

pub(crate) fn all() -> Natives {
    let mut natives = Natives::default();
    collections::add_to(&mut natives);
    entities::add_to(&mut natives);
    tasks::add_to(&mut natives);
    text::add_to(&mut natives);
    natives
}
