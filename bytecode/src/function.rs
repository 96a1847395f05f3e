//! Functions: typed registers and a graph of blocks.
//!
//! The compiler's IR has this same shape, so a function can be verified and disassembled after any pass, and both back
//! ends get the graph that they need without finding it again among jump offsets.

use serde::{Deserialize, Serialize};

use crate::{BlockId, Exit, Instr, Reg, Scalar, SiteId, Table};

/// A function. It starts at [`BlockId::ENTRY`], with its arguments in its first registers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The name with its module, owner and type arguments, such as `ai.steering.Seeker.step`.
    pub name: String,
    /// How many of the first registers are parameters. They may be assigned like any other.
    pub parameter_count: u32,
    pub results: Vec<Scalar>,
    /// The one type of each register. A register may be written any number of times, but not read before the first.
    pub registers: Table<Reg, Scalar>,
    /// A jump *leads back* if its target is the same block or an earlier one. None leads to the entry.
    pub blocks: Table<BlockId, Block>,
}

/// Instructions that run one after another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub steps: Vec<Step>,
    pub exit: Exit,
}

/// An instruction, and where a stack trace through it points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub instr: Instr,
    /// `None` in code that the compiler made up, which adds no frame to a trace.
    pub site: Option<SiteId>,
}

impl BlockId {
    /// The block at which a function starts.
    pub const ENTRY: Self = Self(0);
}

impl Function {
    /// The types of the parameters.
    pub fn parameters(&self) -> &[Scalar] {
        &self.registers.values()[..self.parameter_count as usize]
    }

    /// Every step of every block.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks.values().iter().flat_map(|block| &block.steps)
    }
}
