//! Counts how often the generated programs reach each construct and each instruction.

use std::collections::BTreeMap;
use std::fmt;

use gambol::Bundle;
use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::{Instr, bundle};

use crate::choices::Choices;
use crate::{generate, ways};

/// A count for each of some names.
#[derive(Default)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    /// Generates `rounds` programs of each kind, and compiles the first `compiled` of those that are well typed.
    pub fn measure(rounds: u64, compiled: u64) -> Self {
        let mut total = Self::of_nothing();
        (0..rounds).for_each(|round| total.add_round(round, round < compiled));
        total
    }

    /// What that many rounds never reach. It does only the work that can still close a gap.
    pub fn gaps_after(rounds: u64, compiled: u64) -> Vec<String> {
        let mut total = Self::of_nothing();
        for round in 0..rounds {
            if total.gaps().next().is_none() {
                break;
            }
            let lacks_code =
                total.gaps().any(|name| name.starts_with("instruction:") || name.starts_with("operation:"));
            total.add_round(round, lacks_code && round < compiled);
        }
        total.gaps().cloned().collect()
    }

    fn of_nothing() -> Self {
        let instructions = Instr::NAMES.iter().map(|name| format!("instruction: {name}"));
        let unary = UnaryOp::ALL.iter().map(|op| format!("operation: {op:?}"));
        let binary = BinaryOp::ALL.iter().map(|op| format!("operation: {op:?}"));
        let names = generate::constructs().chain(instructions).chain(unary).chain(binary);
        Self(names.map(|name| (name, 0)).collect())
    }

    fn gaps(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, count)| **count == 0).map(|(name, _)| name)
    }

    fn add_round(&mut self, seed: u64, compiles: bool) {
        for generator in [generate::core, generate::world, generate::mistaken] {
            let (source, Self(counts)) = generator(&mut Choices::from_seed(seed));
            counts.into_iter().for_each(|(name, count)| *self.0.entry(name).or_default() += count);
            if compiles && !source.contains("// error:") {
                let bundles = [false, true].into_iter().flat_map(|optimise| ways::compile(&source, optimise));
                bundles.for_each(|bundle| self.count_code(&bundle));
            }
        }
    }

    pub(crate) fn count(&mut self, name: &str) {
        *self.0.entry(name.to_owned()).or_default() += 1;
    }

    fn count_code(&mut self, code: &Bundle) {
        let unit = bundle::decode(&code.to_bytes()).expect("a bundle can be read back");
        for step in unit.functions.values().iter().flat_map(|function| function.steps()) {
            self.count(&format!("instruction: {}", step.instr.name()));
            match &step.instr {
                Instr::Unary { op, .. } => self.count(&format!("operation: {op:?}")),
                Instr::Binary { op, .. } => self.count(&format!("operation: {op:?}")),
                _ => {}
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, count)| writeln!(f, "{count:>8}  {name}"))
    }
}
