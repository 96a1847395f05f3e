//! What optimising one function tells those that come after it.
//!
//! Several threads work through the functions at once, yet the result must not depend on their timing. So a function
//! learns of just those before it in the order, and whoever first asks about one optimises it. Questions lead only
//! backwards, so no two threads can wait for each other.

use std::sync::OnceLock;

use gambol_bytecode::{Function, FunctionId, Id, Literal, Table};

use super::inline::Callee;
use super::places::Places;
use crate::stack::with_room;

/// The findings of every function.
pub struct Findings {
    /// The place of each in the order.
    turns: Table<FunctionId, usize>,
    found: Table<FunctionId, OnceLock<Box<Finding>>>,
}

/// What comes of optimising one function.
#[derive(Default)]
pub struct Finding {
    /// What takes its place, unless the lowered code has to stay.
    pub function: Option<Function>,
    /// Its body, if that may be inlined.
    pub callee: Option<Callee>,
    /// What a call of it may write, if any code calls it.
    pub writes: Option<Places>,
    /// If it starts a global from nothing but its own expression, those cells of that which are constants.
    pub constant_cells: Vec<Option<Literal>>,
}

impl Findings {
    /// None yet, for `count` functions, of which those in `order` are to be optimised.
    pub fn new(count: usize, order: &[FunctionId]) -> Self {
        let mut turns = vec![usize::MAX; count];
        order.iter().enumerate().for_each(|(turn, id)| turns[id.index()] = turn);
        Self { turns: turns.into(), found: (0..count).map(|_| OnceLock::new()).collect() }
    }

    /// Whether `asker` may learn of `function`.
    pub fn is_earlier(&self, function: FunctionId, asker: FunctionId) -> bool {
        self.turns[function] < self.turns[asker]
    }

    /// That of `function`, which `find` gives if no thread has begun on it.
    pub fn get_or_find(&self, function: FunctionId, find: impl FnOnce() -> Finding) -> &Finding {
        self.found[function].get_or_init(|| with_room(find).into())
    }

    /// What takes the place of each function, in the order of their ids.
    pub fn into_functions(self) -> impl Iterator<Item = Option<Function>> {
        self.found.into_values().into_iter().map(|found| found.into_inner()?.function)
    }
}
