//! Blocks, variables, loops and jumps.

use super::flow::Changes;
use super::locals::{Frame, FrameKind, Loop, Origin, Results};
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Callee, ClosureKind, Conversion, ExprId, ExprKind, Sequence, Statement, Type, TypeKind, Value};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, BinaryOperator, ExprKind as Syntax, StatementKind};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: ast::BlockId, expect: Expect) -> ExprId {
        self.block_expecting(block, |_| expect)
    }

    /// Checks a block for which the statements before the last may change what is expected.
    pub(super) fn block_expecting(&mut self, block: ast::BlockId, expect: impl Fn(&Self) -> Expect) -> ExprId {
        let (ast, block) = (self.ast, &self.ast[block]);
        let tail = block.statements.last().filter(|_| expect(self) != Expect::Discard);
        let tail =
            tail.and_then(|&last| if let StatementKind::Expr(value) = ast[last].kind { Some(value) } else { None });
        let leading = &block.statements[..block.statements.len() - usize::from(tail.is_some())];
        with_room(|| {
            self.scoped(|checker| {
                let mut statements: Vec<_> = leading.iter().map(|&statement| checker.statement(statement)).collect();
                let exit = statements.iter().position(|&statement| checker.leaves(statement));
                if let Some(exit) = exit {
                    checker.warn_of_unreachable(&block.statements[exit..]);
                }
                let expect = expect(checker);
                let value =
                    tail.map(|tail| checker.infer_alone(tail, if exit.is_some() { expect.softened() } else { expect }));
                match value {
                    _ if exit.is_some() => {
                        statements.extend(value.map(Statement::Expr));
                        checker.add(ExprKind::Block(statements, None), Type::NEVER, block.span)
                    }
                    Some(value) => checker.block_with_value(statements, value, expect, block.span),
                    None => checker.block_without_value(statements, expect, block.span),
                }
            })
        })
    }

    fn block_with_value(
        &mut self,
        statements: Vec<Statement>,
        mut value: ExprId,
        expect: Expect,
        span: Span,
    ) -> ExprId {
        if let Expect::Exactly(ty) = expect
            && self.ty(value) != Type::NEVER
        {
            value = self.coerce(value, ty);
        }
        // A literal that stands alone stays one, so that its parts can still be converted.
        if statements.is_empty() { value } else { self.after(statements, value, span) }
    }

    fn block_without_value(&mut self, statements: Vec<Statement>, expect: Expect, span: Span) -> ExprId {
        let is_in_doubt = matches!(statements.last(), Some(&Statement::Expr(last)) if self.ty(last) == Type::ERROR);
        match expect {
            _ if is_in_doubt => self.invalid(span),
            Expect::Exactly(needed) if !self.typing.converts(Type::UNIT, needed) => {
                let message = format!("this block ends without a value, but `{}` is needed", self.show(needed));
                let closing = Span { start: span.end.saturating_sub(1).max(span.start), ..span };
                self.reject(
                    Diagnostic::new(Code::MissingValue, closing, message)
                        .with_help("end it with the value, or with a `return`"),
                )
            }
            _ => self.add(ExprKind::Block(statements, None), Type::UNIT, span),
        }
    }

    /// Whether nothing after a statement runs.
    fn leaves(&self, statement: Statement) -> bool {
        matches!(statement, Statement::Expr(value) | Statement::Let(_, value) if self.was_never(value))
    }

    /// Whether an expression does not finish, even if it has been converted since.
    pub(super) fn was_never(&self, value: ExprId) -> bool {
        self.ty(value) == Type::NEVER || matches!(self.body[value].kind, ExprKind::Convert(Conversion::FromNever, _))
    }

    /// Warns of whatever follows the first of `statements`.
    fn warn_of_unreachable(&self, statements: &[ast::StatementId]) {
        if let [exit, next, ..] = *statements {
            let warning = Diagnostic::new(Code::Unreachable, self.ast[next].span, "this code is never reached");
            self.report(warning.with_related(self.ast[exit].span, "nothing runs after this"));
        }
    }

    pub(super) fn statement(&mut self, statement: ast::StatementId) -> Statement {
        let (ast, span) = (self.ast, self.ast[statement].span);
        Statement::Expr(match &ast[statement].kind {
            StatementKind::Error => self.invalid(span),
            StatementKind::Expr(expr) if ast.echoed.contains(expr) => self.echo(*expr),
            StatementKind::Expr(expr) => self.effect(*expr),
            StatementKind::While { condition, body } => self.while_loop(*condition, *body, span),
            StatementKind::For { pattern, iterable, body } => self.for_loop(*pattern, *iterable, *body, span),
            StatementKind::Group(branches) if self.is_worded_condition(branches) => return self.statement(branches[0]),
            StatementKind::Group(branches) => self.group(branches, false, span),
            StatementKind::Race(block) => self.group(&ast[*block].statements, true, span),
            StatementKind::Defer(block) => {
                let frame = Frame::new(FrameKind::Defer, false, Results::Forbidden);
                let (code, _) = self.framed(frame, |checker| checker.block(*block, Expect::Discard));
                return Statement::Defer(code);
            }
            StatementKind::Let { mutable, keyword, pattern, ty, value } => {
                let declared = ty.map(|written| self.resolve_type(written));
                let value = self.infer_alone(*value, declared.map_or(Expect::Any, Expect::Exactly));
                let value = match declared {
                    Some(ty) => self.coerce(value, ty),
                    None => self.storable(value),
                };
                let ty = declared.unwrap_or(self.ty(value));
                return Statement::Let(
                    self.declare_pattern(*pattern, ty, Origin::Statement(*keyword), *mutable),
                    value,
                );
            }
        })
    }

    /// Checks the body of a loop, and gives what has been shown since `mark` at each `break` out of it.
    fn loop_body(&mut self, body: ast::BlockId, mark: usize) -> (ExprId, Vec<Option<Changes>>) {
        self.frame().loops.push(Loop { mark, breaks: Vec::new() });
        let body = self.block(body, Expect::Discard);
        (self.convert(body, Type::UNIT), self.frame().loops.pop().map_or_else(Vec::new, |left| left.breaks))
    }

    fn while_loop(&mut self, condition: ast::ExprId, body: ast::BlockId, span: Span) -> ExprId {
        self.out_of_order(span, |checker| {
            let condition = checker.guard(condition);
            let mark = checker.flow.mark();
            let (body, mut exits) = checker.assuming(&condition, |checker| checker.loop_body(body, mark));
            checker.flow.leave_conditional(mark);
            let always_holds = matches!(checker.body[condition.value].kind, ExprKind::Constant(Value::Bool(true)));
            exits.extend((!always_holds).then_some(Some(condition.if_false)));
            let ty = if exits.is_empty() { Type::NEVER } else { Type::UNIT };
            match exits.into_iter().collect() {
                Some(exits) => checker.flow.merge(exits),
                None => checker.forget_assigned_within(span),
            }
            checker.add(ExprKind::While(condition.value, body), ty, span)
        })
    }

    fn for_loop(&mut self, pattern: ast::PatternId, iterable: ast::ExprId, body: ast::BlockId, span: Span) -> ExprId {
        let (sequence, item) = self.sequence(iterable);
        self.out_of_order(self.ast[body].span, |checker| {
            let mark = checker.flow.mark();
            let (pattern, (body, _)) = checker.scoped(|checker| {
                (checker.declare_pattern(pattern, item, Origin::Loop, false), checker.loop_body(body, mark))
            });
            checker.flow.leave_conditional(mark);
            checker.add(ExprKind::For(sequence, pattern, body), Type::UNIT, span)
        })
    }

    /// What a `for` walks, with the type of its items.
    fn sequence(&mut self, iterable: ast::ExprId) -> (Sequence, Type) {
        if let Syntax::Binary {
            operator: operator @ (BinaryOperator::Range | BinaryOperator::RangeInclusive),
            left,
            right,
            ..
        } = self.ast[self.ast.unparenthesised(iterable)].kind
        {
            let (start, end) = (self.check(left, Type::INT), self.check(right, Type::INT));
            return (Sequence::Bounds(start, end, operator == BinaryOperator::RangeInclusive), Type::INT);
        }
        let value = self.infer(iterable, Expect::Any);
        let ty = self.ty(value);
        let error = match self.types.kind(ty) {
            TypeKind::List(item) => return (self.list_sequence(value), item),
            TypeKind::Set(member) => return (Sequence::Set(value), member),
            TypeKind::Map(key, entry) => return (Sequence::Map(value), self.types.tuple([key, entry])),
            TypeKind::String => return (Sequence::Text(value), ty),
            _ if self.is_range(ty) => return (Sequence::Range(value), Type::INT),
            _ if self.is_invalid(value) => return (Sequence::List(value), Type::ERROR),
            TypeKind::Optional(_) => self.unchecked_optional(value),
            _ => {
                let message = format!("`for` walks a range, list, set, map or string, but this is `{}`", self.show(ty));
                let error = Diagnostic::new(Code::InvalidOperands, self.span(value), message);
                match ty {
                    Type::INT => error.with_fix("count from 0", self.span(value).before(), "0.."),
                    _ => self.with_method_instead(error, ty, &["cells", "to_list"]),
                }
            }
        };
        (Sequence::List(self.reject(error)), Type::ERROR)
    }

    /// A loop directly over some of the library's lists walks what they are made from.
    fn list_sequence(&self, list: ExprId) -> Sequence {
        let ExprKind::Call(call) = &self.body[list].kind else { return Sequence::List(list) };
        let is_library = |function, name| self.program.library_function(name) == Some(function);
        match call.callee {
            Callee::Function(ref called)
                if ["all", "query", "query3"].into_iter().any(|name| is_library(called.function, name)) =>
            {
                Sequence::Living(list)
            }
            Callee::Method(ref called, receiver)
                if self
                    .method_named(self.ty(list), "enumerate")
                    .is_some_and(|(method, _)| method == called.function) =>
            {
                Sequence::Enumerate(receiver)
            }
            _ => Sequence::List(list),
        }
    }

    /// `break` or `continue`, which is written as `word`.
    pub(super) fn loop_jump(&mut self, kind: ExprKind, word: &str, span: Span) -> ExprId {
        if let Some(innermost) = self.frames.last_mut().and_then(|frame| frame.loops.last_mut()) {
            innermost.breaks.extend(matches!(kind, ExprKind::Break).then(|| self.flow.shown_since(innermost.mark)));
            return self.add(kind, Type::NEVER, span);
        }
        let message = if self.frames.iter().any(|frame| !frame.loops.is_empty()) {
            format!("`{word}` cannot leave {}", self.frame().kind.noun())
        } else {
            format!("`{word}` stands outside any loop")
        };
        self.fail(Code::InvalidJump, span, message)
    }

    pub(super) fn return_value(&mut self, written: Option<ast::ExprId>, span: Span) -> ExprId {
        let is_left = |frame: &Frame| frame.kind != FrameKind::Closure(ClosureKind::Branch);
        let position = self.frames.iter().rposition(is_left).unwrap_or(0);
        let operand =
            written.map_or_else(|| Operand::Checked(self.constant(Value::unit(), Type::UNIT, span)), Operand::Written);
        let value = match self.frames[position].results {
            Results::Known(result) if written.is_none() && !self.typing.converts(Type::UNIT, result) => self.fail(
                Code::MissingValue,
                span,
                format!("this `return` needs a value of type `{}`", self.show(result)),
            ),
            Results::Known(result) => {
                let value = self.infer_operand_alone(operand, Expect::Exactly(result));
                self.coerce(value, result)
            }
            Results::Open(..) => return self.open_return(position, operand, span),
            Results::Outer | Results::Forbidden => {
                self.check_loosely(operand);
                let message = match self.frames[position].kind {
                    FrameKind::Body => "`return` stands outside any function".to_owned(),
                    kind => format!("`return` cannot leave {}", kind.noun()),
                };
                return self.fail(Code::InvalidJump, span, message);
            }
        };
        self.add(ExprKind::Return(value), Type::NEVER, span)
    }

    fn infer_operand_alone(&mut self, operand: Operand, expect: Expect) -> ExprId {
        match operand {
            Operand::Written(expr) => self.infer_alone(expr, expect),
            Operand::Checked(value) => value,
        }
    }

    /// A `return` from the lambda at `position`, which fills the node in once it knows the type of its result.
    fn open_return(&mut self, position: usize, operand: Operand, span: Span) -> ExprId {
        // What has no type by itself can wait for the other results only if it uses no variable.
        let can_wait = matches!(operand, Operand::Written(expr) if match &self.ast[expr].kind {
            Syntax::None => true,
            Syntax::List(items) => items.is_empty(),
            Syntax::Map(entries) => entries.is_empty(),
            _ => false,
        });
        let expect = self.expected_of_result_in(position);
        let operand = if can_wait { operand } else { Operand::Checked(self.infer_operand_alone(operand, expect)) };
        let node = self.add(ExprKind::Error, Type::NEVER, span);
        if let Results::Open(_, returns) = &mut self.frames[position].results {
            returns.push((node, operand));
        }
        node
    }
}
