//! Blocks, conditions, and the ways out of them.
//!
//! A `defer` block is emitted once for each destination that code can leave it for: the end of its block, `break`,
//! `continue`, `return`, `goto`, and being cancelled. All the jumps to one destination share that copy, which leads on
//! to the copy of the `defer` before it, so the code stays linear however many exits and `defer` blocks there are.

use gambol_bytecode::{BlockId, Reg, Regs, Scalar, TypeId};
use smallvec::SmallVec;

use super::BodyLowering;
use crate::hir::{ExprId, ExprKind, Goto, Owner, Statement, Type, TypeDefId, UnaryOp, Value};
use crate::lower::imports::Primitive;
use crate::source::Span;
use crate::stack::with_room;

/// A pending `defer` block.
pub(super) struct Deferred {
    code: ExprId,
    /// Each destination so far, with the block that runs this code on the way there.
    copies: SmallVec<[(BlockId, BlockId); 4]>,
}

/// A loop that is being emitted.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub next: BlockId,
    pub done: BlockId,
    /// How many `defer` blocks are pending outside it.
    pub outer_defers: usize,
}

/// A way out of a function from the middle of its code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leave {
    /// Carries the result.
    Return,
    /// Carries the arguments of `state_goto`, for the states of this component. Each `goto` has a way of its own, so
    /// that a stack trace can point at it.
    Goto(TypeDefId, Span),
}

/// Where all the ways out of one kind meet, once the `defer` blocks have run.
pub(super) struct Departure {
    pub leave: Leave,
    pub block: BlockId,
    pub carried: Regs,
}

impl BodyLowering<'_, '_> {
    pub(super) fn block(&mut self, statements: &[Statement], value: Option<ExprId>) -> Regs {
        let outer_defers = self.defers.len();
        for &statement in statements {
            match statement {
                Statement::Let(pattern, value) => {
                    let value = self.expr(value);
                    self.destructure(pattern, &value, None);
                }
                Statement::Expr(expr) => drop(self.expr(expr)),
                Statement::Defer(code) => self.defers.push(Deferred { code, copies: SmallVec::new() }),
            }
        }
        let value = value.map(|value| self.expr(value)).unwrap_or_default();
        for deferred in self.defers.split_off(outer_defers).into_iter().rev() {
            self.expr(deferred.code);
        }
        value
    }

    pub(super) fn conditional(&mut self, ty: Type, condition: ExprId, then: ExprId, otherwise: Option<ExprId>) -> Regs {
        let (result, after) = (self.code.registers_for(ty), self.code.new_block());
        let second = if otherwise.is_some() { self.code.new_block() } else { after };
        self.require(condition, second);
        self.arm(then, &result, after);
        if let Some(otherwise) = otherwise {
            self.code.enter(second);
            self.arm(otherwise, &result, after);
        }
        self.code.enter(after);
        result
    }

    /// Emits one of the branches that give `result` its value and then meet at `after`.
    pub(super) fn arm(&mut self, code: ExprId, result: &[Reg], after: BlockId) {
        let value = self.expr(code);
        self.code.assign(result, &value);
        self.code.jump(after);
    }

    /// Goes on if `condition` holds, and else to `otherwise`.
    pub(super) fn require(&mut self, condition: ExprId, otherwise: BlockId) {
        let then = self.code.new_block();
        self.decide(condition, then, otherwise);
        self.code.enter(then);
    }

    /// Goes one way or the other without computing a `bool`, so the variables of a pattern are written on every
    /// path on which they are read.
    fn decide(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        with_room(|| match self.source.body[condition].kind {
            ExprKind::Constant(Value::Bool(holds)) => self.code.jump(if holds { then } else { otherwise }),
            ExprKind::Unary(UnaryOp::Not, operand) => self.decide(operand, otherwise, then),
            ExprKind::And(first, second) => {
                self.require(first, otherwise);
                self.decide(second, then, otherwise);
            }
            ExprKind::Or(first, second) => {
                let undecided = self.code.new_block();
                self.decide(first, then, undecided);
                self.code.enter(undecided);
                self.decide(second, then, otherwise);
            }
            ExprKind::Matches(subject, pattern) => {
                let subject = self.expr(subject);
                self.destructure(pattern, &subject, Some(otherwise));
                self.code.jump(then);
            }
            _ => {
                let holds = self.scalar(condition);
                self.code.branch(holds, then, otherwise);
            }
        });
    }

    pub(super) fn condition_value(&mut self, condition: ExprId) -> Reg {
        let result = self.code.register(Scalar::Bool);
        let [then, otherwise, after] = [(); 3].map(|()| self.code.new_block());
        self.decide(condition, then, otherwise);
        for (block, holds) in [(then, true), (otherwise, false)] {
            self.code.enter(block);
            let value = self.code.bool(holds);
            self.code.assign(&[result], &[value]);
            self.code.jump(after);
        }
        self.code.enter(after);
        result
    }

    /// The block that runs the pending `defer` blocks but for the `outer_defers` oldest, and goes to `destination`.
    pub(super) fn path_to(&mut self, destination: BlockId, outer_defers: usize) -> BlockId {
        let copy_of =
            |deferred: &Deferred| deferred.copies.iter().find(|copy| copy.0 == destination).map(|copy| copy.1);
        let mut pending = (outer_defers..self.defers.len()).rev();
        let known = pending.find_map(|level| Some((level + 1, copy_of(&self.defers[level])?)));
        let (first_new, mut onward) = known.unwrap_or((outer_defers, destination));
        let suspended = self.code.suspend();
        for level in first_new..self.defers.len() {
            let copy = self.code.new_block();
            self.code.enter(copy);
            self.expr(self.defers[level].code);
            self.code.jump(onward);
            self.defers[level].copies.push((destination, copy));
            onward = copy;
        }
        self.code.resume(suspended);
        onward
    }

    /// `break` or `continue`.
    pub(super) fn leave_loop(&mut self, destination: impl FnOnce(Loop) -> BlockId) {
        if let Some(&innermost) = self.loops.last() {
            let path = self.path_to(destination(innermost), innermost.outer_defers);
            self.code.jump(path);
        }
    }

    /// The type of what a way out carries.
    pub(super) fn carried_type(&mut self, leave: Leave) -> TypeId {
        match leave {
            Leave::Return => self.code.lowering.type_id(self.result),
            Leave::Goto(host, _) => self.code.lowering.transition_type(host),
        }
    }

    /// Leaves the function, after its `defer` blocks.
    pub(super) fn depart(&mut self, leave: Leave, value: &[Reg]) {
        let known = self.departures.iter().position(|departure| departure.leave == leave);
        let position = known.unwrap_or_else(|| {
            let ty = self.carried_type(leave);
            let cells = self.code.lowering.unit.types.cells(ty).to_vec();
            self.departures.push(Departure {
                leave,
                block: self.code.new_block(),
                carried: self.code.registers(&cells),
            });
            self.departures.len() - 1
        });
        self.code.assign(&self.departures[position].carried, value);
        let path = self.path_to(self.departures[position].block, 0);
        self.code.jump(path);
    }

    pub(super) fn goto(&mut self, goto: &Goto) {
        let mut arguments: Vec<_> =
            goto.arguments.iter().map(|argument| (argument.field, self.expr(argument.value))).collect();
        arguments.sort_by_key(|&(field, _)| self.source.program[field].position);
        let (Owner::Component(component) | Owner::State(component, _)) = goto.from else { return };
        let host = self.code.lowering.state_host(self.code.lowering.component_of(goto.state));
        let component = self.scalar(component);
        let target = self.code.new_record(component, goto.state, arguments);
        let from = match goto.from {
            Owner::State(_, record) => self.scalar(record),
            _ => self.code.zeros(&[self.code.scalar_of(target).zeroable()])[0],
        };
        self.depart(Leave::Goto(host, self.code.lowering.span), &[component, from, target]);
    }

    /// Ends a function that is no branch, where its code ends with `value` and at its departures.
    /// `stored_back` is the receiver of a `mut fn`.
    pub(super) fn end_function(&mut self, value: &[Reg], stored_back: &[Reg]) {
        self.code.give(&[value, stored_back].concat());
        for Departure { leave, block, carried } in std::mem::take(&mut self.departures) {
            self.code.enter(block);
            let result = match leave {
                Leave::Return => carried,
                Leave::Goto(_, span) => self.at(span, |walk| walk.code.call_primitive(Primitive::STATE_GOTO, &carried)),
            };
            self.code.give(&[&result, stored_back].concat());
        }
    }
}
