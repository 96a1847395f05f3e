//! Covers the nodes of a block with instructions.
//!
//! From the last node back, each takes the largest tree that fits it. The nodes that a tree takes in run later than
//! they did, at its root, so it fits only if no script could tell: not by a value, and not by which fault comes first.

use gambol_bytecode::arithmetic::{BinaryOp, LaneOp};
use gambol_bytecode::{Reg, Scalar, Table};
use smallvec::SmallVec;

use super::catalogue::Catalogue;
use super::node::{Input, Node, Operand};
use crate::interpreter::instructions::{Kind, Opcode, Pattern};

/// How many nodes back a tree may reach.
const REACH: usize = 48;

/// An instruction that is a tree, with its operands in the order in which it uses them.
pub(super) struct Selected {
    pub opcode: &'static Opcode,
    pub operands: SmallVec<[Operand; 8]>,
}

impl Selected {
    /// The source and the destination, if it only copies one register to another.
    pub fn as_move(&self) -> Option<(Reg, Reg)> {
        match self.operands[..] {
            [Operand::Read(src, _), Operand::Write(dst, _)] if self.opcode.stored_kind() == Some(Kind::Slot) => {
                Some((src, dst))
            }
            _ => None,
        }
    }

    /// The destination, if it only stores a constant to a register.
    pub fn as_constant(&self) -> Option<Reg> {
        match self.operands[..] {
            [.., Operand::Write(dst, _)] if self.opcode.stored_kind() == Some(Kind::Const) => Some(dst),
            _ => None,
        }
    }
}

/// Gives `None` only if the table lacks a plain instruction for some node.
pub(super) fn select(catalogue: &Catalogue, nodes: Vec<Node>, registers: &Table<Reg, Scalar>) -> Option<Vec<Selected>> {
    let is_gone = nodes.iter().map(Node::is_dead).collect();
    let mut cover = Cover { nodes, is_gone, registers, root: 0, operands: Vec::new(), uses: Vec::new() };
    let mut selected = Vec::new();
    for root in (0..cover.nodes.len()).rev() {
        if !cover.is_gone[root] {
            cover.root = root;
            selected.push(cover.select(catalogue)?);
        }
    }
    selected.reverse();
    Some(selected)
}

/// What a tree does with the value of the node at some position.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Reads it from its slot.
    Reads(usize),
    /// Has a copy of it, since it is a constant.
    Copies(usize),
    /// Computes it.
    Runs(usize),
}

struct Cover<'a> {
    nodes: Vec<Node>,
    /// Whether each node is dead, or part of a tree with a later root.
    is_gone: Vec<bool>,
    registers: &'a Table<Reg, Scalar>,
    root: usize,
    /// Those of the tree that is being tried, so far.
    operands: Vec<Operand>,
    uses: Vec<Use>,
}

impl Cover<'_> {
    fn select(&mut self, catalogue: &Catalogue) -> Option<Selected> {
        let root = &self.nodes[self.root];
        let kinds = match root.kind {
            Kind::Set => [root.inputs[0].definition.map(|source| self.nodes[source].kind), Some(Kind::Slot)],
            kind => [Some(kind), None],
        };
        let mut trees = kinds.into_iter().flatten().flat_map(|kind| catalogue.trees(kind));
        let opcode = trees.find(|tree| self.fits(tree.pattern))?.opcode;
        for &taken in &self.uses {
            match taken {
                Use::Reads(_) => {}
                Use::Copies(position) => {
                    self.nodes[position].uses -= 1;
                    self.is_gone[position] = self.nodes[position].is_dead();
                }
                Use::Runs(position) => self.is_gone[position] = true,
            }
        }
        Some(Selected { opcode, operands: SmallVec::from_slice(&self.operands) })
    }

    fn fits(&mut self, tree: &Pattern) -> bool {
        self.operands.clear();
        self.uses.clear();
        let root = &self.nodes[self.root];
        let output = root.output;
        let fits = match root.destination() {
            Some(dst) if root.kind != Kind::Set => {
                self.has_width(dst, &tree.inputs[0]) && self.fits_node(&tree.inputs[0], self.root)
            }
            _ => self.fits_node(tree, self.root),
        };
        self.operands.extend(output);
        fits && self.keeps_order()
    }

    fn has_width(&self, reg: Reg, pattern: &Pattern) -> bool {
        self.registers[reg].words() == pattern.words
    }

    fn fits_node(&mut self, pattern: &Pattern, position: usize) -> bool {
        let node = &self.nodes[position];
        if node.kind != pattern.kind {
            return false;
        }
        let (count, before) = (node.inputs.len(), (self.operands.len(), self.uses.len()));
        let fits = self.fits_inputs(pattern, position, 0..count)
            || is_commutative(pattern.kind) && {
                self.operands.truncate(before.0);
                self.uses.truncate(before.1);
                self.fits_inputs(pattern, position, (0..count).rev())
            };
        if fits {
            self.operands.extend_from_slice(&self.nodes[position].operands);
            self.uses.push(Use::Runs(position));
        }
        fits
    }

    fn fits_inputs(&mut self, pattern: &Pattern, position: usize, order: impl Iterator<Item = usize>) -> bool {
        pattern.inputs.iter().zip(order).all(|(part, index)| self.fits_input(part, self.nodes[position].inputs[index]))
    }

    fn fits_input(&mut self, pattern: &Pattern, input: Input) -> bool {
        if !self.has_width(input.reg, pattern) {
            return false;
        }
        if pattern.kind == Kind::Slot {
            self.operands.push(Operand::Read(input.reg, 0));
            self.uses.extend(input.definition.map(Use::Reads));
            return true;
        }
        let Some(position) = input.definition else { return false };
        let node = &self.nodes[position];
        match pattern.kind {
            Kind::Const if node.kind == Kind::Const => {
                self.operands.extend_from_slice(&node.operands);
                self.uses.push(Use::Copies(position));
                true
            }
            _ if node.output.is_none() || self.root - position > REACH => false,
            Kind::Keep => {
                let is_first_use =
                    !self.uses.iter().any(|&used| [Use::Reads(position), Use::Runs(position)].contains(&used));
                let fits = is_first_use && self.fits_node(&pattern.inputs[0], position);
                self.operands.push(Operand::Write(input.reg, 0));
                fits
            }
            _ => node.uses == 1 && self.fits_node(pattern, position),
        }
    }

    /// Whether each node of the tree can follow all those that it used to come before, and now comes after.
    fn keeps_order(&self) -> bool {
        self.uses.iter().enumerate().all(|(index, &taken)| {
            let Use::Runs(position) = taken else { return true };
            let still_later = &self.uses[index + 1..];
            (position + 1..self.root)
                .filter(|&later| !self.is_gone[later] && !still_later.contains(&Use::Runs(later)))
                .all(|later| self.nodes[position].can_follow(&self.nodes[later]))
        })
    }
}

/// Which NaN an operation gives is left open, so float operations commute too.
fn is_commutative(kind: Kind) -> bool {
    use BinaryOp::*;
    match kind {
        Kind::Binary(op) => matches!(
            op,
            AddInt
                | MulInt
                | AndInt
                | OrInt
                | XorInt
                | MinInt
                | MaxInt
                | EqualInt
                | NotEqualInt
                | AddFloat
                | MulFloat
                | MinFloat
                | MaxFloat
                | EqualFloat
                | NotEqualFloat
        ),
        Kind::Lanewise { op, .. } => matches!(op, LaneOp::Add | LaneOp::Mul),
        _ => matches!(kind, Kind::Dot { .. }),
    }
}
