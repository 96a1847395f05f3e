//! What optimising one function tells those that come after it.
//!
//! Several threads work through the functions at once, yet the result must not depend on their timing. So a function
//! learns of just those before it in the order, and waits for any of them that is still under way. The earliest one
//! under way never waits.

use std::sync::OnceLock;

use gambol_bytecode::{FunctionId, Id, Literal, Table};

use super::inline::Callee;
use super::places::Places;

/// The findings of every function.
pub struct Findings {
    /// The place of each in the order.
    turns: Table<FunctionId, usize>,
    published: Table<FunctionId, OnceLock<Box<Finding>>>,
}

/// What is known of one optimised function.
#[derive(Default)]
pub struct Finding {
    /// Its body, if that may be inlined.
    pub callee: Option<Callee>,
    /// What a call of it may write, if any code calls it.
    pub writes: Option<Places>,
    /// If it starts a global from nothing but its own expression, those cells of that which are constants.
    pub constant_cells: Vec<Option<Literal>>,
}

impl Findings {
    /// None yet, for `count` functions. Each of `order` has to be published.
    pub fn new(count: usize, order: &[FunctionId]) -> Self {
        let mut turns = vec![usize::MAX; count];
        order.iter().enumerate().for_each(|(turn, id)| turns[id.index()] = turn);
        Self { turns: turns.into(), published: (0..count).map(|_| OnceLock::new()).collect() }
    }

    /// What `asker` may know of `function`.
    pub fn of(&self, function: FunctionId, asker: FunctionId) -> Option<&Finding> {
        (self.turns[function] < self.turns[asker]).then(|| &**self.published[function].wait())
    }

    /// Lets later functions know.
    pub fn publish(&self, function: FunctionId, finding: Finding) {
        _ = self.published[function].set(finding.into());
    }

    /// Lets every thread go on, so that a panic in one is not a hang in the others.
    pub fn abandon(&self) {
        self.published.ids().for_each(|function| self.publish(function, Finding::default()));
    }
}
