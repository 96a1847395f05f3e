//! The ways into an expression, and the postfix forms that `?.` chains are made of.

use super::names::Usage;
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Conversion, ExprId, ExprKind, Statement, Type, TypeKind, Value};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, ExprKind as Syntax};

impl Checker<'_> {
    /// Checks an expression that has to be a `ty`.
    pub(super) fn check(&mut self, expr: ast::ExprId, ty: Type) -> ExprId {
        let value = self.infer(expr, Expect::Exactly(ty));
        self.coerce(value, ty)
    }

    /// Checks an expression whose place is unknown after a mistake, for the mistakes of its own.
    pub(super) fn check_loosely(&mut self, operand: Operand) {
        self.infer_operand(operand, Expect::Exactly(Type::ERROR));
    }

    pub(super) fn infer_operand(&mut self, operand: Operand, expect: Expect) -> ExprId {
        match operand {
            Operand::Written(expr) => self.infer(expr, expect),
            Operand::Checked(value) => value,
        }
    }

    /// Checks an expression that is part of a larger one. The caller converts it. What it shows does not reach its
    /// neighbours, which may run before it or without it.
    pub(super) fn infer(&mut self, expr: ast::ExprId, expect: Expect) -> ExprId {
        self.conditionally(|checker| checker.buried(|checker| checker.infer_alone(expr, expect)))
    }

    /// Runs `check` where nothing may wait.
    pub(super) fn buried<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let was_buried = std::mem::replace(&mut self.is_buried, true);
        let outcome = check(self);
        self.is_buried = was_buried;
        outcome
    }

    /// Checks an expression in one of the places where a call may wait.
    pub(super) fn infer_alone(&mut self, expr: ast::ExprId, expect: Expect) -> ExprId {
        let outer_links = std::mem::take(&mut self.links);
        let (mark, value) = (self.flow.mark(), self.link(expr, expect));
        if !self.links.is_empty() {
            self.flow.leave_conditional(mark);
        }
        let value = self.close_chain(value);
        self.links = outer_links;
        value
    }

    /// Checks an expression without ending the `?.` chain that it is part of.
    pub(super) fn link(&mut self, expr: ast::ExprId, expect: Expect) -> ExprId {
        with_room(|| self.dispatch(expr, expect))
    }

    fn dispatch(&mut self, expr: ast::ExprId, expect: Expect) -> ExprId {
        let (ast, span) = (self.ast, self.ast[expr].span);
        match &ast[expr].kind {
            Syntax::Error => self.invalid(span),
            Syntax::Int(number) => self.constant(Value::Int(*number), Type::INT, span),
            Syntax::Float(number) => self.constant(Value::Float(*number), Type::FLOAT, span),
            Syntax::Bool(truth) => self.constant(Value::Bool(*truth), Type::BOOL, span),
            Syntax::String(text) if let Some(is_quoted) = ast.word(expr) => self.word(text, is_quoted, expect, span),
            Syntax::String(text) => self.constant(Value::Text((**text).into()), Type::STRING, span),
            Syntax::None => self.none(expect, span),
            Syntax::Interpolation(parts) => self.interpolation(parts, span),
            Syntax::Tuple(items) => self.tuple(items, expect, span),
            Syntax::List(items) => self.out_of_order(span, |checker| checker.list(items, expect, span)),
            Syntax::Map(entries) => self.out_of_order(span, |checker| checker.map(entries, expect, span)),
            Syntax::Name(_) | Syntax::Member { .. } | Syntax::Generic { .. } | Syntax::Super => {
                let meaning = self.meaning(expr, expect, Usage::Value);
                self.value_of(meaning, expect, span)
            }
            Syntax::SelfValue => self.receiver("`self`", span).unwrap_or_else(|| self.invalid(span)),
            Syntax::Discard => self.fail(Code::WrongKindOfName, span, "`_` throws a value away, and cannot be read"),
            Syntax::Parenthesised(inner) => self.parenthesised(*inner, expect, span),
            Syntax::TupleField { receiver, index, index_span, optional } => {
                self.tuple_item(*receiver, *index, *optional, *index_span, span)
            }
            Syntax::Index { receiver, index } => self.index(*receiver, *index, span),
            Syntax::Unwrap(operand) => self.unwrap(*operand, span),
            Syntax::Call { callee, arguments } => self.call(*callee, arguments, expect, span),
            _ if self.is_test(expr) => self.condition(expr, false).value,
            Syntax::Unary { operator, operand } => self.unary(*operator, *operand, span),
            Syntax::Binary { operator, left, right, .. } => self.binary(*operator, *left, *right, expect, span),
            Syntax::Assign { operator, target, value, .. } => self.assign(*operator, *target, *value, span),
            Syntax::Is { .. } | Syntax::Let { .. } => self.condition(expr, false).value,
            Syntax::As { value, ty } => self.cast(*value, *ty, span),
            Syntax::Lambda(lambda) => self.lambda(lambda, expect, span),
            Syntax::If { condition, then, otherwise } => self.if_else(*condition, *then, *otherwise, expect, span),
            Syntax::Match { subject, arms } => self.match_arms(*subject, arms, expect, span),
            Syntax::Do(block) | Syntax::Block(block) => self.block(*block, expect),
            Syntax::Return(value) => self.return_value(*value, span),
            Syntax::Break => self.loop_jump(ExprKind::Break, "break", span),
            Syntax::Continue => self.loop_jump(ExprKind::Continue, "continue", span),
            Syntax::Goto { state, arguments } => self.goto(*state, arguments, span),
            Syntax::Background(work) => self.background(*work, span),
            Syntax::Spawn(spawn) => self.spawn(spawn, span),
        }
    }

    /// The node covers its parentheses, so that an edit around it does not cut through them.
    fn parenthesised(&mut self, inner: ast::ExprId, expect: Expect, span: Span) -> ExprId {
        let value = self.infer_alone(inner, expect);
        self.body.exprs[value].span = span;
        value
    }

    /// The value that the rest of a chain works on after `receiver?.`.
    pub(super) fn enter_optional(&mut self, receiver: ExprId) -> ExprId {
        let Some(optional) = self.optional_operand(receiver, "`?.`") else { return self.invalid(self.span(receiver)) };
        let (test, present) = self.test_presence(optional);
        self.links.push(test);
        present
    }

    /// `value` as the optional that `operator` needs. If it is none, that is reported.
    pub(super) fn optional_operand(&mut self, value: ExprId, operator: &str) -> Option<ExprId> {
        let value = self.viewed_to_fit(value, |checker, ty| checker.types.inside_optional(ty).is_some());
        if self.types.inside_optional(self.ty(value)).is_some() {
            return Some(value);
        }
        if self.map_entry(value).is_ok() {
            let message =
                format!("a missing key is a fault and never `none`, so {operator} does not work on `map[key]`");
            let error = Diagnostic::new(Code::NotOptional, self.span(value), message);
            self.report(error.with_help("use `map.get(key)`, `key in map` or `map.get_or_insert(key, || value)`"));
        } else if !self.is_invalid(value) {
            let message =
                format!("this is `{}`, which is never `none`, so {operator} is not needed", self.show(self.ty(value)));
            self.error(Code::NotOptional, self.span(value), message);
        }
        None
    }

    /// Makes `value` depend on the `?.` links that led to it. A chain that gives nothing is not made optional.
    fn close_chain(&mut self, value: ExprId) -> ExprId {
        let links = std::mem::take(&mut self.links);
        let Some(test) = links.into_iter().reduce(|a, b| self.add(ExprKind::And(a, b), Type::BOOL, self.span(b)))
        else {
            return value;
        };
        match self.ty(value) {
            Type::ERROR => value,
            Type::UNIT | Type::NEVER => {
                let value = self.convert(value, Type::UNIT);
                self.add(ExprKind::If(test, value, None), Type::UNIT, self.span(value))
            }
            ty if self.types.inside_optional(ty).is_some() => self.or_none(test, value),
            ty => {
                let wrapped = self.convert(value, self.types.optional(ty));
                self.or_none(test, wrapped)
            }
        }
    }

    /// Checks what a postfix operator applies to.
    pub(super) fn postfix_operand(&mut self, expr: ast::ExprId) -> ExprId {
        self.buried(|checker| checker.link(expr, Expect::Any))
    }

    fn unwrap(&mut self, operand: ast::ExprId, span: Span) -> ExprId {
        let mut value = self.postfix_operand(operand);
        if self.types.inside_optional(self.ty(value)).is_none() {
            value = self.close_chain(value);
        }
        let Some(optional) = self.optional_operand(value, "`!`") else { return self.invalid(span) };
        let inner = self.types.inside_optional(self.ty(optional)).unwrap_or(Type::ERROR);
        self.add(ExprKind::Convert(Conversion::Unwrap, optional), inner, span)
    }

    fn tuple_item(&mut self, receiver: ast::ExprId, position: u32, is_optional: bool, at: Span, span: Span) -> ExprId {
        let mut tuple = self.postfix_operand(receiver);
        if is_optional {
            tuple = self.enter_optional(tuple);
        }
        match self.types.kind(self.ty(tuple)) {
            TypeKind::Tuple(items) if (position as usize) < items.len() => {
                self.add(ExprKind::Part(tuple, position), items[position as usize], span)
            }
            TypeKind::Error => self.invalid(span),
            TypeKind::Optional(_) => self.reject(self.unchecked_optional(tuple)),
            _ => {
                self.fail(Code::UnknownMember, at, format!("`{}` has no item `.{position}`", self.show(self.ty(tuple))))
            }
        }
    }

    fn index(&mut self, receiver: ast::ExprId, index: ast::ExprId, span: Span) -> ExprId {
        let collection = self.postfix_operand(receiver);
        let error = match self.types.kind(self.ty(collection)) {
            _ if let Some(error) = self.slicing(collection, index, span) => Some(error),
            TypeKind::List(item) => {
                let index = self.check(index, Type::INT);
                return self.add(ExprKind::Element(collection, index), item, span);
            }
            TypeKind::Map(..) | TypeKind::String => {
                return self.call_method(collection, "at", &[Operand::Written(index)], span);
            }
            TypeKind::Error => None,
            TypeKind::Optional(_) => Some(self.unchecked_optional(collection)),
            kind => {
                let message =
                    format!("`{}` cannot be indexed; only lists, maps and strings can", self.show(self.ty(collection)));
                let error = Diagnostic::new(Code::InvalidOperands, span, message);
                Some(if let TypeKind::Tuple(_) = kind {
                    error.with_help("a tuple's items are `.0`, `.1` and so on")
                } else {
                    self.with_method_instead(error, self.ty(collection), &["at", "get"])
                })
            }
        };
        self.check_loosely(Operand::Written(index));
        error.into_iter().for_each(|error| self.report(error));
        self.invalid(span)
    }

    /// Checks an expression that stands as a statement, giving a node of type `()` or `never`.
    pub(super) fn effect(&mut self, expr: ast::ExprId) -> ExprId {
        let value = self.infer_alone(expr, Expect::Discard);
        let span = self.ast[expr].span;
        if !self.is_invalid(value) && !self.has_effect(expr, value) {
            let error =
                Diagnostic::new(Code::NoEffect, span, "this does nothing: its value is worked out and then dropped");
            self.report(match &self.ast[expr].kind {
                Syntax::Binary { operator: ast::BinaryOperator::Equal, .. } => error.with_help("to assign, write `=`"),
                Syntax::Unary { operator: ast::UnaryOperator::Negate, operand }
                    if !matches!(self.ast[*operand].kind, Syntax::Unary { .. }) =>
                {
                    error.with_help("to go on from the line above, put the `-` at the end of that line")
                }
                _ if matches!(self.types.kind(self.ty(value)), TypeKind::Function(_)) => {
                    error.with_help("to call it, add `( )`")
                }
                _ => {
                    error.with_help("store it or pass it on; to give it as a function's result, declare that with `->`")
                }
            });
        }
        self.warn_of_dropped_result(value);
        match self.ty(value) {
            Type::UNIT | Type::NEVER | Type::ERROR => value,
            _ => self.add(ExprKind::Block(vec![Statement::Expr(value)], None), Type::UNIT, span),
        }
    }

    fn has_effect(&self, mut expr: ast::ExprId, value: ExprId) -> bool {
        use ast::BinaryOperator::{And, Coalesce, Or};
        if matches!(self.body[value].kind, ExprKind::Construct(_) | ExprKind::Variant(..) | ExprKind::With(..)) {
            return self.program.is_object(self.ty(value));
        }
        loop {
            expr = match &self.ast[expr].kind {
                Syntax::Parenthesised(inner) | Syntax::Unwrap(inner) => *inner,
                Syntax::Binary { operator: And | Coalesce | Or, right, .. } => *right,
                Syntax::Tuple(items) => return items.is_empty(),
                Syntax::Call { .. } | Syntax::Assign { .. } | Syntax::Background(_) | Syntax::Spawn(_) => return true,
                Syntax::If { .. } | Syntax::Match { .. } | Syntax::Do(_) | Syntax::Block(_) | Syntax::Error => {
                    return true;
                }
                Syntax::Return(_) | Syntax::Break | Syntax::Continue | Syntax::Goto { .. } => return true,
                _ => return false,
            }
        }
    }
}
