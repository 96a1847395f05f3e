//! `while` and `for`.

use gambol_bytecode::arithmetic::BinaryOp;
use gambol_bytecode::{BlockId, Instr, Reg, Regs};
use smallvec::smallvec;

use super::BodyLowering;
use super::control::Loop;
use crate::hir::{ExprId, ExprKind, PatternId, PatternKind, Sequence, Type, Value};
use crate::lower::builder::{Location, Storage};
use crate::lower::imports::Primitive;

/// Where a `for` is in its sequence.
#[derive(Clone, Copy)]
enum Cursor {
    /// Counts up to, but without, `end`.
    Below {
        value: Reg,
        end: Reg,
    },
    /// Counts up to `last`, which may be the largest `int`, and so is tested before the count goes on.
    Through {
        value: Reg,
        last: Reg,
    },
    /// Takes `remaining` (unsigned) more steps.
    Strides {
        value: Reg,
        step: Reg,
        remaining: Reg,
    },
    List {
        walked: Walked,
        index: Reg,
        length: Reg,
    },
    /// Over a map or a set. `entry` is where the search for the next one starts.
    Table {
        walked: Walked,
        entry: Reg,
    },
    Text {
        text: Reg,
        offset: Reg,
        length: Reg,
    },
}

/// A collection that must not gain or lose elements during a loop.
#[derive(Clone, Copy)]
struct Walked {
    collection: Reg,
    ty: Type,
    version: Reg,
}

impl BodyLowering<'_, '_> {
    pub(super) fn while_loop(&mut self, condition: ExprId, body: ExprId) {
        self.in_loop(|walk, this| {
            walk.code.fall_into(this.next);
            walk.mark_pass();
            walk.require(condition, this.done);
            walk.loop_body(this, body);
        });
    }

    pub(super) fn for_loop(&mut self, sequence: Sequence, pattern: PatternId, body: ExprId) {
        let cursor = self.start_cursor(sequence);
        self.in_loop(|walk, this| {
            if let Cursor::Through { value, last } = cursor {
                walk.require_ints(BinaryOp::LessOrEqualInt, value, last, this.done);
            }
            let top = walk.code.new_block();
            walk.code.fall_into(top);
            walk.mark_pass();
            let item = walk.next_item(sequence, cursor, pattern, this);
            walk.destructure(pattern, &item, None);
            walk.loop_body(this, body);
            walk.code.enter(this.next);
            walk.move_cursor(cursor, this.done);
            walk.code.jump(top);
        });
    }

    /// Has `emit` fill in a loop, and goes on after it.
    fn in_loop(&mut self, emit: impl FnOnce(&mut Self, Loop)) {
        let this = Loop { next: self.code.new_block(), done: self.code.new_block(), outer_defers: self.defers.len() };
        let site = self.code.site();
        let outer = std::mem::replace(&mut self.code.landmark, site);
        self.loop_depth += 1;
        emit(self, this);
        self.loop_depth -= 1;
        self.code.landmark = outer;
        self.code.enter(this.done);
    }

    /// Tells the optimiser where to report fuel that this loop spends, even if none of its code is left.
    fn mark_pass(&mut self) {
        self.code.emit(Instr::Spend { amount: 0 });
    }

    fn loop_body(&mut self, this: Loop, body: ExprId) {
        self.loops.push(this);
        self.expr(body);
        self.loops.pop();
        self.code.jump(this.next);
    }

    fn start_cursor(&mut self, sequence: Sequence) -> Cursor {
        match sequence {
            Sequence::Bounds(start, end, is_inclusive) => {
                let value = self.kept_operand("value", start);
                match self.source.body[end].kind {
                    ExprKind::Constant(Value::Int(last)) if is_inclusive && last < i64::MAX => {
                        Cursor::Below { value, end: self.kept_int("end", last + 1) }
                    }
                    _ if is_inclusive => Cursor::Through { value, last: self.kept_operand("last", end) },
                    _ => Cursor::Below { value, end: self.kept_operand("end", end) },
                }
            }
            Sequence::Range(range) => {
                let bounds = self.expr(range);
                let parts = self.code.call_library_method(self.type_of(range), "cursor", &bounds);
                let (value, step) = (self.keep("value", parts[0]), self.keep("step", parts[1]));
                Cursor::Strides { value, step, remaining: self.keep("remaining", parts[2]) }
            }
            Sequence::List(list) | Sequence::Enumerate(list) | Sequence::Living(list) => {
                let walked = self.walked(list);
                let length = self.code.length(walked.collection);
                Cursor::List { walked, length: self.keep("length", length), index: self.kept_int("index", 0) }
            }
            Sequence::Set(table) | Sequence::Map(table) => {
                Cursor::Table { walked: self.walked(table), entry: self.kept_int("entry", 0) }
            }
            Sequence::Text(text) => {
                let text = self.kept_operand("text", text);
                let length = self.code.call_library_method(Type::STRING, "byte_len", &[text])[0];
                Cursor::Text { text, length: self.keep("length", length), offset: self.kept_int("offset", 0) }
            }
        }
    }

    fn walked(&mut self, expr: ExprId) -> Walked {
        let collection = self.kept_operand("items", expr);
        let version = self.code.version(collection);
        Walked { collection, ty: self.type_of(expr), version: self.keep("version", version) }
    }

    /// Copies a part of a cursor to a register of its own, under a name that says only what it is and how deep its
    /// loop lies. That lets a task that waits in the loop be matched with changed code.
    fn keep(&mut self, role: &str, value: Reg) -> Reg {
        let kept = self.code.copy(&[value]);
        if self.code.cancelled().is_some() {
            let ty = self.code.lowering.scalar_type(self.code.scalar_of(value));
            self.code.name_variable(&format!("#for{}.{role}", self.loops.len() + 1), ty, &kept);
        }
        kept[0]
    }

    fn kept_operand(&mut self, role: &str, operand: ExprId) -> Reg {
        let value = self.scalar(operand);
        self.keep(role, value)
    }

    fn kept_int(&mut self, role: &str, value: i64) -> Reg {
        let value = self.code.int(value);
        self.keep(role, value)
    }

    fn require_ints(&mut self, op: BinaryOp, a: Reg, b: Reg, otherwise: BlockId) {
        let holds = self.code.binary(op, a, b);
        self.code.require(holds, otherwise);
    }

    /// Leaves the loop if the cursor is at its end, and otherwise gives the item that it is at.
    fn next_item(&mut self, sequence: Sequence, cursor: Cursor, pattern: PatternId, this: Loop) -> Regs {
        match cursor {
            Cursor::Below { value, end } => {
                self.require_ints(BinaryOp::LessInt, value, end, this.done);
                smallvec![value]
            }
            Cursor::Through { value, .. } => smallvec![value],
            Cursor::Strides { value, remaining, .. } => {
                let zero = self.code.int(0);
                self.require_ints(BinaryOp::NotEqualInt, remaining, zero, this.done);
                smallvec![value]
            }
            Cursor::List { walked, index, length } => {
                self.require_ints(BinaryOp::LessInt, index, length, this.done);
                let storage = Storage::Element { list: walked.collection, index };
                let mut item =
                    self.code.load_all(&Location { storage, ty: self.code.lowering.element_type(walked.ty) });
                match sequence {
                    Sequence::Enumerate(_) => item.insert(0, index),
                    Sequence::Living(_) => self.require_living(&item, this.next),
                    _ => {}
                }
                item
            }
            Cursor::Table { walked, entry } => {
                let found = self.code.call_library_method(walked.ty, "next_entry", &[walked.collection, entry]);
                self.code.assign(&[entry], &found);
                let zero = self.code.int(0);
                self.require_ints(BinaryOp::LessOrEqualInt, zero, entry, this.done);
                self.table_item(sequence, walked, entry, pattern)
            }
            Cursor::Text { text, offset, length } => {
                self.require_ints(BinaryOp::LessInt, offset, length, this.done);
                let character = self.code.call_library_method(Type::STRING, "char_at_byte", &[text, offset]);
                let width = self.code.call_library_method(Type::STRING, "byte_len", &character)[0];
                self.code.emit(Instr::Binary { dst: offset, op: BinaryOp::AddInt, a: offset, b: width });
                character
            }
        }
    }

    fn require_living(&mut self, components: &[Reg], otherwise: BlockId) {
        for &component in components {
            let is_alive = self.code.call_primitive(Primitive::COMPONENT_ALIVE, &[component])[0];
            self.code.require(is_alive, otherwise);
        }
    }

    /// The member of a set, or the key and value of a map. A part that the pattern discards is not fetched.
    fn table_item(&mut self, sequence: Sequence, walked: Walked, entry: Reg, pattern: PatternId) -> Regs {
        let body = self.source.body;
        let operands = [walked.collection, entry];
        if matches!(sequence, Sequence::Set(_)) {
            return self.code.call_library_method(walked.ty, "key_at", &operands);
        }
        let parts = if let PatternKind::Tuple(parts) = &body[pattern].kind { &parts[..] } else { &[] };
        let fetch = |(position, method)| match parts.get(position).map(|&part: &PatternId| &body[part]) {
            Some(part) if matches!(part.kind, PatternKind::Any) => {
                self.code.registers_for(self.source.concrete(part.ty))
            }
            _ => self.code.call_library_method(walked.ty, method, &operands),
        };
        ["key_at", "value_at"].into_iter().enumerate().flat_map(fetch).collect()
    }

    fn move_cursor(&mut self, cursor: Cursor, done: BlockId) {
        match cursor {
            Cursor::Below { value, .. } => self.code.advance(value, 1),
            Cursor::Through { value, last } => {
                self.require_ints(BinaryOp::LessInt, value, last, done);
                self.code.advance(value, 1);
            }
            Cursor::Strides { value, step, remaining } => {
                self.code.emit(Instr::Binary { dst: value, op: BinaryOp::AddInt, a: value, b: step });
                self.code.advance(remaining, -1);
            }
            Cursor::List { walked, index: position, .. } | Cursor::Table { walked, entry: position } => {
                self.code.emit(Instr::CheckVersion { collection: walked.collection, version: walked.version });
                self.code.advance(position, 1);
            }
            Cursor::Text { .. } => {}
        }
    }
}
