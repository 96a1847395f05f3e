//! Makes nodes from the exits of blocks, and remembers what a branch has proved for the block that it leads to.

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::{BlockId, ClassId, Exit, Function, Instr, Reg, Scalar, Table};

use super::lower::{Lowering, counted};
use super::node::{Node, Operand};
use crate::interpreter::instructions::Kind;

/// A test that has succeeded whenever a block starts: a reference is not `none`, and perhaps is of a class.
#[derive(Clone, Copy)]
struct Fact {
    reference: Reg,
    class: Option<ClassId>,
}

/// What is known at the start of each block that only one branch leads to.
pub(super) struct Facts(Table<BlockId, Option<Fact>>);

impl Facts {
    pub fn new(function: &Function) -> Self {
        let mut ways_in: Table<BlockId, usize> = vec![0; function.blocks.len()].into();
        function.blocks.values().iter().flat_map(|block| block.exit.targets()).for_each(|target| ways_in[target] += 1);
        let mut facts: Table<_, _> = vec![None; function.blocks.len()].into();
        for block in function.blocks.values() {
            let Exit::Branch { condition, then, .. } = block.exit else { continue };
            facts[then] = match block.steps.last().map(|step| &step.instr).filter(|_| ways_in[then] == 1) {
                Some(&Instr::IsPresent { dst, src }) if dst == condition => Some(Fact { reference: src, class: None }),
                Some(&Instr::IsInstance { dst, src, class }) if dst == condition => {
                    Some(Fact { reference: src, class: Some(class) })
                }
                _ => continue,
            };
        }
        Self(facts)
    }
}

impl Lowering<'_> {
    /// Whether an `Unwrap` or a `Cast` of `src` is sure to succeed at this point of `block`.
    pub fn cannot_fail(&self, block: BlockId, instr: &Instr, src: Reg) -> bool {
        let fact = self.facts.0[block].filter(|fact| {
            let input = self.block.input(src);
            input.reg == fact.reference && input.definition.is_none()
        });
        match *instr {
            Instr::Cast { class, .. } => fact.and_then(|fact| fact.class) == Some(class),
            _ => fact.is_some() || matches!(self.type_of(src), Scalar::Ref(_)),
        }
    }

    pub fn lower_exit(&mut self, block: BlockId, exit: &Exit) {
        let next = BlockId(block.0 + 1);
        match *exit {
            Exit::Jump(target) => self.jump(target, next),
            Exit::Branch { condition, then, otherwise } => {
                // The conditional jump is the one that cannot fall through, or else the one that repeats a loop.
                let on_true = then != next && (otherwise == next || otherwise > block);
                let (taken, rest) = if on_true { (then, otherwise) } else { (otherwise, then) };
                let (word, when) = self.simplest_test(condition, on_true);
                self.push(Node::new(Kind::Branch { when }, &[word]).with([Operand::Label(taken)]));
                self.jump(rest, next);
            }
            Exit::Switch { value, ref cases, .. } => {
                let node = Node::new(Kind::Switch, &[value]).with_literals([cases.len() as u32]);
                self.push(node.with(exit.targets().map(Operand::Label)));
            }
            Exit::Return(ref values) => {
                let node = match counted(self.words_of(values)) {
                    (1, _) => Node::new(Kind::ReturnWord, values),
                    (words, count) => {
                        let node = Node::new(Kind::Return { words }, &[]).with_literals(count);
                        node.with(self.each_word(values, Operand::Read))
                    }
                };
                self.push(node);
            }
            Exit::Unreachable => self.push(Node::new(Kind::Unreachable, &[])),
        }
    }

    fn jump(&mut self, target: BlockId, next: BlockId) {
        if target != next {
            self.push(Node::new(Kind::Jump, &[]).with([Operand::Label(target)]));
        }
    }

    /// Restates "whether `word` differs from zero is `when`" in the few forms on which the table branches.
    fn simplest_test(&mut self, mut word: Reg, mut when: bool) -> (Reg, bool) {
        loop {
            let definition = self.block.definition(word);
            let Some(node) = definition.filter(|node| node.inputs.iter().all(|&input| self.block.is_current(input)))
            else {
                return (word, when);
            };
            let (op, a, b) = match (node.kind, &node.inputs[..]) {
                (Kind::Unary(UnaryOp::Not), [negated]) => {
                    (word, when) = (negated.reg, !when);
                    continue;
                }
                (Kind::Binary(op), [a, b]) => (op, a.reg, b.reg),
                _ => return (word, when),
            };
            let [constant_a, constant_b] = [a, b].map(|reg| self.block.constant(reg).map(|bits| bits as i64));
            (word, when) = match (op, constant_a, constant_b) {
                (BinaryOp::EqualInt, _, Some(0)) => (a, !when),
                (BinaryOp::NotEqualInt, _, Some(0)) => (a, when),
                (BinaryOp::NotEqualInt, ..) => return (self.compare(BinaryOp::EqualInt, a, b), !when),
                (BinaryOp::NotEqualFloat, ..) => return (self.compare(BinaryOp::EqualFloat, a, b), !when),
                (BinaryOp::LessInt, Some(limit), _) if limit < i64::MAX => return (self.at_most(b, limit), !when),
                (BinaryOp::LessOrEqualInt, _, Some(limit)) if limit < i64::MAX => {
                    return (self.at_most(a, limit), when);
                }
                (BinaryOp::LessOrEqualInt, ..) => return (self.compare(BinaryOp::LessInt, b, a), !when),
                _ => return (word, when),
            };
        }
    }

    fn at_most(&mut self, value: Reg, limit: i64) -> Reg {
        let beyond = self.constant((limit + 1) as u64);
        self.compare(BinaryOp::LessInt, value, beyond)
    }

    fn compare(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let result = self.block.temporary();
        self.push(Node::new(Kind::Binary(op), &[a, b]).giving(result));
        result
    }
}
