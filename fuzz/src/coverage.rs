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
        let instructions = Instr::NAMES.iter().map(|name| format!("instruction: {name}"));
        let unary = UnaryOp::ALL.iter().map(|op| format!("operation: {op:?}"));
        let binary = BinaryOp::ALL.iter().map(|op| format!("operation: {op:?}"));
        let names = generate::constructs().chain(instructions).chain(unary).chain(binary);
        let mut total = Self(names.map(|name| (name, 0)).collect());
        for round in 0..rounds {
            for generator in [generate::core, generate::world, generate::mistaken] {
                let (source, Self(counts)) = generator(&mut Choices::from_seed(round));
                counts.into_iter().for_each(|(name, count)| *total.0.entry(name).or_default() += count);
                if round < compiled && !source.contains("// error:") {
                    [false, true]
                        .into_iter()
                        .flat_map(|optimise| ways::compile(&source, optimise))
                        .for_each(|bundle| total.count_code(&bundle));
                }
            }
        }
        total
    }

    /// What was never reached.
    pub fn gaps(&self) -> Vec<&str> {
        self.0.iter().filter(|(_, count)| **count == 0).map(|(name, _)| name.as_str()).collect()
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
