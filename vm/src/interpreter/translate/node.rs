//! Nodes: the steps of a block, as the parts from which instructions are put together.

use gambol_bytecode::{BlockId, Reg, SiteId};
use smallvec::SmallVec;

use crate::interpreter::instructions::Kind;

/// Nodes with more operands than this are not searched, and nothing moves past them.
const MOST_OPERANDS_SEARCHED: usize = 32;

/// An operand, before slots and distances are known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Literal(u32),
    /// The slot of one word of a register that is read. For a whole vector it is the first.
    Read(Reg, u8),
    /// The same, for one that is written.
    Write(Reg, u8),
    /// The slot of one word of the arguments that the next call takes.
    Outgoing(u32),
    /// The distance to a block.
    Label(BlockId),
    /// Where a fault of the node is reported.
    Site(Option<SiteId>),
    /// Whatever is read after this, and not written first, is live while the frame waits.
    Safepoint(Option<SiteId>),
    /// Takes no room. This word of the arguments is a root at the safepoint before it.
    Root(u32),
}

/// A part of the world's state that no other overlaps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// The fields at one offset.
    Field(u32),
    /// The global at one offset.
    Global(u32),
    Elements,
    /// The lengths and versions of collections, which change only with [`Effect::Anything`].
    Sizes,
}

/// What a node does besides using registers and faulting.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    None,
    Reads(Place),
    Writes(Place),
    Anything,
}

/// A register whose value could be computed in place instead.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Input {
    pub reg: Reg,
    /// The position of the node that wrote it, if that is in the same block.
    pub definition: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub kind: Kind,
    pub inputs: SmallVec<[Input; 3]>,
    /// What follows the inputs in the code.
    pub operands: SmallVec<[Operand; 4]>,
    /// Where its value goes, if it is a value or a `Set`.
    pub output: Option<Operand>,
    pub effect: Effect,
    /// How many times its output is read. All later blocks together count as twice.
    pub uses: u32,
}

impl Node {
    pub fn new(kind: Kind, inputs: &[Reg]) -> Self {
        let inputs = inputs.iter().map(|&reg| Input { reg, definition: None }).collect();
        Self { kind, inputs, operands: SmallVec::new(), output: None, effect: Effect::None, uses: 0 }
    }

    pub fn giving(self, dst: Reg) -> Self {
        Self { output: Some(Operand::Write(dst, 0)), ..self }
    }

    pub fn having(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub fn with(mut self, operands: impl IntoIterator<Item = Operand>) -> Self {
        self.operands.extend(operands);
        self
    }

    pub fn with_literals(self, literals: impl IntoIterator<Item = u32>) -> Self {
        self.with(literals.into_iter().map(Operand::Literal))
    }

    pub fn with_word(self, word: u64) -> Self {
        self.with_literals([word as u32, (word >> 32) as u32])
    }

    pub fn faulting_at(self, site: Option<SiteId>) -> Self {
        self.with([Operand::Site(site)])
    }

    pub fn waiting_at(self, site: Option<SiteId>) -> Self {
        self.with([Operand::Safepoint(site)]).having(Effect::Anything)
    }

    /// The register that its value goes to.
    pub fn destination(&self) -> Option<Reg> {
        if let Some(Operand::Write(reg, _)) = self.output { Some(reg) } else { None }
    }

    /// Its value, if it is a constant of one word.
    pub fn constant(&self) -> Option<u64> {
        match (self.kind, &self.operands[..]) {
            (Kind::Const, &[Operand::Literal(low), Operand::Literal(high)]) => {
                Some(u64::from(low) | u64::from(high) << 32)
            }
            _ => None,
        }
    }

    pub fn is_dead(&self) -> bool {
        self.uses == 0 && self.destination().is_some() && !self.can_fault()
    }

    fn can_fault(&self) -> bool {
        matches!(self.operands.last(), Some(Operand::Site(_)))
    }

    pub fn written(&self) -> impl Iterator<Item = Reg> {
        let operands = self.operands.iter().chain(&self.output);
        operands.filter_map(|operand| if let Operand::Write(reg, _) = *operand { Some(reg) } else { None })
    }

    fn reads(&self, wanted: Reg) -> bool {
        self.inputs.iter().any(|input| input.reg == wanted) || self.operands.contains(&Operand::Read(wanted, 0))
    }

    /// Whether this node, which is a value, can run after a `later` one with no difference that a script could see.
    pub fn can_follow(&self, later: &Self) -> bool {
        let keeps_effects = match (self.effect, later.effect) {
            (Effect::Reads(_), Effect::Anything) => false,
            (Effect::Reads(read), Effect::Writes(written)) if read == written => false,
            (_, Effect::Writes(_) | Effect::Anything) => !self.can_fault(),
            (_, Effect::None | Effect::Reads(_)) => !(self.can_fault() && later.can_fault()),
        };
        keeps_effects
            && later.operands.len() <= MOST_OPERANDS_SEARCHED
            && later.written().all(|reg| !self.reads(reg) && self.destination() != Some(reg))
            && self.destination().is_none_or(|reg| !later.reads(reg))
    }
}
