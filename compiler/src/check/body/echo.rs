//! The values that a console shows.

use super::arguments::Arguments;
use super::names::{Meaning, Usage};
use super::{Checker, Expect, Operand};
use crate::hir::{ExprId, ExprKind, FieldId, FieldKind, Type, Value};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};

impl Checker<'_> {
    /// A statement at a console, which prints its value if it has one. The bare name of a function or method calls it.
    pub(super) fn echo(&mut self, expr: ast::ExprId) -> ExprId {
        let span = self.ast[expr].span;
        let value = match self.is_dotted_name(expr) {
            true => match self.meaning(expr, Expect::Any, Usage::Value) {
                Meaning::Function(callable) => self.call_named(callable, &Arguments::positional([], span), Expect::Any),
                other => self.value_of(other, Expect::Any, span),
            },
            false => self.infer_alone(expr, Expect::Any),
        };
        match self.ty(value) {
            Type::UNIT | Type::NEVER | Type::ERROR => value,
            _ => {
                let text = self.inspected(value, span);
                self.call_library("print", &[Operand::Checked(text)], span)
            }
        }
    }

    fn is_dotted_name(&self, mut expr: ast::ExprId) -> bool {
        while let Syntax::Member { receiver, optional: false, .. } = self.ast[expr].kind {
            expr = receiver;
        }
        matches!(self.ast[expr].kind, Syntax::Name(_))
    }

    /// The printed form of `value`. That of an object is only the name of its class, so its fields are added.
    fn inspected(&mut self, value: ExprId, span: Span) -> ExprId {
        let inner = self.types.inside_optional(self.ty(value));
        let fields = self.fields_to_show(inner.unwrap_or(self.ty(value)));
        if fields.is_empty() {
            return self.add(ExprKind::Interpolate(vec![value]), Type::STRING, span);
        }
        if inner.is_some() {
            let (is_present, object) = self.test_presence(value);
            let (text, none) = (self.inspected(object, span), self.piece("none", span));
            return self.add(ExprKind::If(is_present, text, Some(none)), Type::STRING, span);
        }
        let (local, binding) = self.hold(value);
        let (mut pieces, mut separator) = (vec![self.read(local, span)], "(");
        for field in fields {
            let label = format!("{separator}{}: ", self.text(self.program[field].header.name));
            let object = self.read(local, span);
            let value = self.field(object, field, span);
            let quote = if self.ty(value) == Type::STRING { "\"" } else { "" };
            pieces.extend([self.piece(&(label + quote), span), value, self.piece(quote, span)]);
            separator = ", ";
        }
        pieces.push(self.piece(")", span));
        let text = self.add(ExprKind::Interpolate(pieces), Type::STRING, span);
        self.after(vec![binding], text, span)
    }

    /// None for what prints its own fields, has a `to_string`, or belongs to the host or the library.
    fn fields_to_show(&self, ty: Type) -> Vec<FieldId> {
        let program = self.program;
        let def = program.named(ty).filter(|_| program.is_object(ty) && program.method(ty, "to_string").is_none());
        let def = def.filter(|&def| !program[def].is_extern && !program[program[def].header.module].is_library);
        let fields = def.into_iter().flat_map(|def| program.all_fields(def));
        fields.filter(|&field| program[field].kind != FieldKind::Sibling).collect()
    }

    fn piece(&mut self, text: &str, span: Span) -> ExprId {
        self.constant(Value::Text(text.into()), Type::STRING, span)
    }
}
