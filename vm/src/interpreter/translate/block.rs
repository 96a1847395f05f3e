//! Gathers the nodes of one block, linking each read to the node whose value it gets.

use gambol_bytecode::flow::RegSet;
use gambol_bytecode::{Function, Id, Reg, Scalar, Table};

use super::node::{Input, Node, Operand};
use crate::interpreter::instructions::Kind;

pub(super) struct BlockBuilder {
    /// The function's registers, and after them those made here, which never outlive their block.
    pub registers: Table<Reg, Scalar>,
    own_registers: usize,
    nodes: Vec<Node>,
    /// For each register, the node of this block that wrote it last, and whether a later block reads it.
    definitions: Table<Reg, Option<(usize, bool)>>,
}

impl BlockBuilder {
    pub fn new(function: &Function) -> Self {
        Self {
            registers: function.registers.clone(),
            own_registers: function.registers.len(),
            nodes: Vec::new(),
            definitions: vec![None; function.registers.len()].into(),
        }
    }

    /// A new register of one word that is not a reference.
    pub fn temporary(&mut self) -> Reg {
        self.definitions.push(None);
        self.registers.push(Scalar::Int)
    }

    /// What reading `reg` now amounts to. A copy that ends in this block is read from its source, so that it can go.
    pub fn input(&self, reg: Reg) -> Input {
        match self.definitions[reg] {
            Some((position, false)) if self.nodes[position].kind == Kind::Set => {
                Some(self.nodes[position].inputs[0]).filter(|&source| self.is_current(source))
            }
            _ => None,
        }
        .unwrap_or(Input { reg, definition: self.position_of(reg) })
    }

    fn position_of(&self, reg: Reg) -> Option<usize> {
        self.definitions[reg].map(|(position, _)| position)
    }

    /// Whether the register of `input` still has the value that it had then.
    pub fn is_current(&self, input: Input) -> bool {
        self.position_of(input.reg) == input.definition
    }

    /// The node of this block whose value `reg` has.
    pub fn definition(&self, reg: Reg) -> Option<&Node> {
        self.input(reg).definition.map(|position| &self.nodes[position])
    }

    /// The word in `reg`, if this block has made it a constant.
    pub fn constant(&self, reg: Reg) -> Option<u64> {
        self.definition(reg)?.constant()
    }

    pub fn push(&mut self, mut node: Node, live_out: &RegSet) {
        for input in &mut node.inputs {
            *input = self.use_of(input.reg);
        }
        for operand in &mut node.operands {
            if let Operand::Read(reg, _) = operand {
                *reg = self.use_of(*reg).reg;
            }
        }
        for reg in node.written() {
            let is_live_out = reg.index() < self.own_registers && live_out.contains(reg);
            self.definitions[reg] = Some((self.nodes.len(), is_live_out));
        }
        self.nodes.push(node);
    }

    fn use_of(&mut self, reg: Reg) -> Input {
        let input = self.input(reg);
        input.definition.into_iter().for_each(|position| self.nodes[position].uses += 1);
        input
    }

    /// Gives up the nodes, with their uses counted, and starts on the next block.
    pub fn finish(&mut self) -> Vec<Node> {
        let mut nodes = std::mem::take(&mut self.nodes);
        for position in (0..nodes.len()).rev() {
            let (earlier, [node, ..]) = nodes.split_at_mut(position) else { continue };
            let last_writes = node.written().filter_map(|reg| self.definitions[reg].take());
            node.uses += 2 * last_writes.filter(|&(_, is_live_out)| is_live_out).count() as u32;
            if node.is_dead() {
                node.inputs.iter().filter_map(|input| input.definition).for_each(|source| earlier[source].uses -= 1);
            }
        }
        nodes
    }
}
