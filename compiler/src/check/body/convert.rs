//! Implicit conversions, and the errors for values that do not fit.

use super::locals::Origin;
use super::{Checker, Expect};
use crate::check::constant::int_to_float;
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::hir::{BinaryOp, Conversion, ExprId, ExprKind, PatternKind, Type, TypeDefKind, TypeKind, UnaryOp, Value};
use crate::stack::with_room;

impl Checker<'_> {
    /// `value` as a `to`; if it does not convert, that is reported.
    pub(super) fn coerce(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.ty(value) == to {
            return value;
        }
        let value = self.viewed_to_fit(value, |checker, ty| checker.typing.converts(ty, to));
        if self.typing.converts(self.ty(value), to) {
            return self.convert(value, to);
        }
        match self.reshape_literal(value, self.typing.peel(to).1) {
            Some(reshaped) => self.convert(reshaped, to),
            None => self.reject(self.mismatch(value, to)),
        }
    }

    /// Writes out a conversion that is known to exist.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let (from, span) = (self.ty(value), self.span(value));
        let conversion = match self.types.inside_optional(to) {
            _ if from == to => return value,
            _ if self.types.has_error(from) || self.types.has_error(to) => return self.invalid(span),
            _ if from == Type::NEVER => Conversion::FromNever,
            Some(inner) if self.typing.peel(from).0 < self.typing.peel(to).0 => {
                let inner = with_room(|| self.convert(value, inner));
                return self.add(ExprKind::Convert(Conversion::Wrap, inner), to, span);
            }
            Some(_) => {
                let (test, present) = self.test_presence(value);
                let converted = with_room(|| self.convert(present, to));
                return self.or_none(test, converted);
            }
            None if from != Type::INT => Conversion::Upcast,
            None => match self.body[value].kind {
                ExprKind::Constant(Value::Int(number)) if to == Type::FLOAT => {
                    return self.constant(Value::Float(int_to_float(number)), to, span);
                }
                _ => {
                    self.warn_of_division(value);
                    Conversion::FromInt
                }
            },
        };
        self.add(ExprKind::Convert(conversion, value), to, span)
    }

    /// A test that an optional is present, and a read of its value that is good where the test holds.
    pub(super) fn test_presence(&mut self, optional: ExprId) -> (ExprId, ExprId) {
        let (ty, span) = (self.ty(optional), self.span(optional));
        let inner = self.types.inside_optional(ty).unwrap_or(Type::ERROR);
        let local = self.new_local(None, inner, span, Origin::Hidden);
        let binding = self.add_pattern(PatternKind::Bind(local), inner, span);
        let pattern = self.add_pattern(PatternKind::Some(binding), ty, span);
        (self.add(ExprKind::Matches(optional, pattern), Type::BOOL, span), self.read(local, span))
    }

    /// The optional `value` if `test` holds, and otherwise `none`.
    pub(super) fn or_none(&mut self, test: ExprId, value: ExprId) -> ExprId {
        let (ty, span) = (self.ty(value), self.span(test).to(self.span(value)));
        let none = self.constant(Value::None, ty, span);
        self.add(ExprKind::If(test, value, Some(none)), ty, span)
    }

    fn warn_of_division(&self, mut value: ExprId) {
        while let ExprKind::Unary(UnaryOp::Negate, operand) | ExprKind::Binary(BinaryOp::Multiply, operand, _) =
            self.body[value].kind
        {
            value = operand;
        }
        let ExprKind::Binary(BinaryOp::Divide, left, _) = self.body[value].kind else { return };
        let message = "this divides two `int`s, so the fraction is lost before the result becomes a `float`";
        let edits = [Edit::new(self.span(left).before(), "float("), Edit::new(self.span(left).after(), ")")];
        self.report(
            Diagnostic::new(Code::IntDivisionAsFloat, self.span(value), message)
                .with_edits("divide as floats", edits)
                .with_note("to drop the fraction on purpose, put `float( )` around the whole division"),
        );
    }

    /// Whether `value` is a tuple or collection written in place, whose parts can still be converted.
    pub(super) fn is_literal(&self, value: ExprId) -> bool {
        matches!(self.body[value].kind, ExprKind::Tuple(_) | ExprKind::List(_) | ExprKind::Map(_))
    }

    fn reshape_literal(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        let span = self.span(value);
        let kind = with_room(|| match (self.body[value].kind.clone(), self.types.kind(to)) {
            (ExprKind::Tuple(items), TypeKind::Tuple(parts)) if items.len() == parts.len() => Some(ExprKind::Tuple(
                items.into_iter().zip(parts.iter()).map(|(item, &part)| self.coerce(item, part)).collect(),
            )),
            (ExprKind::List(items), TypeKind::List(part)) => {
                Some(ExprKind::List(items.into_iter().map(|item| self.coerce(item, part)).collect()))
            }
            (ExprKind::Map(entries), TypeKind::Map(keys, values)) => {
                let convert = |(key, value)| (self.coerce(key, keys), self.coerce(value, values));
                Some(ExprKind::Map(entries.into_iter().map(convert).collect()))
            }
            _ => None,
        })?;
        Some(self.add(kind, to, span))
    }

    /// The type that all of `values` convert to, as far as there is one; `never` if none of them finishes.
    pub(super) fn common_type(&self, values: impl IntoIterator<Item = ExprId>, expect: Expect) -> Type {
        let mut common = Type::NEVER;
        for value in values.into_iter().filter(|&value| self.ty(value) != Type::NEVER) {
            common = match expect {
                Expect::Discard => Type::UNIT,
                Expect::Exactly(ty) => ty,
                _ => self.join(common, value, expect.ty()).unwrap_or(common),
            };
        }
        common
    }

    /// What a type and a further value have in common, falling back on `hint` where both fit that.
    pub(super) fn join(&self, so_far: Type, value: ExprId, hint: Option<Type>) -> Option<Type> {
        let (typing, ty) = (self.typing, self.ty(value));
        let fits = |&hint: &Type| !typing.has_hole(hint) && typing.converts(so_far, hint) && typing.converts(ty, hint);
        typing.join(so_far, ty, self.is_literal(value)).or(hint.filter(fits))
    }

    /// `value`, ready to give its type to a variable.
    pub(super) fn storable(&mut self, value: ExprId) -> ExprId {
        if self.ty(value) == Type::NEVER { self.convert(value, Type::UNIT) } else { value }
    }

    pub(super) fn mismatch(&self, value: ExprId, to: Type) -> Diagnostic {
        let (from, span) = (self.ty(value), self.span(value));
        if self.types.inside_optional(from).is_some_and(|inner| self.typing.converts(inner, to)) {
            return self.unchecked_optional(value);
        }
        let (mut found, mut wanted) = (format!("`{}`", self.show(from)), format!("`{}`", self.show(to)));
        if found == wanted {
            let home = |ty| {
                self.program
                    .named(ty)
                    .map(|def| format!(" of `{}`", self.program[self.program[def].header.module].path))
            };
            found.extend(home(from));
            wanted.extend(home(to));
        }
        let message = match from {
            Type::UNIT => format!("this gives no value, but {wanted} is needed here"),
            _ if to == Type::UNIT => format!("this is {found}, but no value is wanted here"),
            _ => format!("this is {found}, but {wanted} is needed here"),
        };
        let error = Diagnostic::new(Code::TypeMismatch, span, message);
        let (from_core, to_core) = (self.typing.peel(from).1, self.typing.peel(to).1);
        // A command has no way to write the remedies below.
        if self.ast.has_commands {
            let help = (to_core == Type::STRING).then(|| "to pass it as text, put it in double quotes".to_owned());
            return Diagnostic { help, ..error };
        }
        let advice = match (self.types.kind(from), self.types.kind(to_core)) {
            (TypeKind::Optional(_), TypeKind::Bool) => "to ask whether it is there, compare it: `!= none`".to_owned(),
            (TypeKind::Int | TypeKind::Float, TypeKind::Bool) => {
                "a number is not a condition; compare it, as in `!= 0`".to_owned()
            }
            (TypeKind::Float, TypeKind::Int) => "`int(..)` drops the fraction, and `int(round(..))` rounds".to_owned(),
            (TypeKind::String, TypeKind::Int | TypeKind::Float) => {
                "read a number from text with `to_int()` or `to_float()`".to_owned()
            }
            (TypeKind::Function(function), _) if function.result == to => "to call it, add `( )`".to_owned(),
            (TypeKind::Int | TypeKind::Float | TypeKind::Bool, TypeKind::String) => {
                "put it in a string: `\"{value}\"`".to_owned()
            }
            (_, TypeKind::Entity) if self.typing.component(from).is_some() => {
                "a component's entity is its `.entity`".to_owned()
            }
            _ if self.typing.descends(from_core, to_core) && from_core != to_core => {
                format!(
                    "only objects convert to an interface; to take structs too, use a bound: `<T: {}>`",
                    self.show(to_core)
                )
            }
            _ if self.typing.is_reference(from_core) && self.typing.descends(to_core, from_core) => {
                format!("test it with `is {0}`, or convert it with `as {0}`", self.show(to_core))
            }
            _ if self.program.named_kind(from) != Some(TypeDefKind::Enum)
                && self
                    .program
                    .declaration(from)
                    .zip(self.program.declaration(to))
                    .is_some_and(|(a, b)| a.0 == b.0) =>
            {
                format!("type arguments have to match exactly; declare the value as {wanted} where it is made")
            }
            _ => return error,
        };
        error.with_help(advice)
    }

    /// The error for using an optional as if it were present.
    pub(super) fn unchecked_optional(&self, value: ExprId) -> Diagnostic {
        let message = format!("this is `{}`, so it may be `none`; check it before using it", self.show(self.ty(value)));
        let error = Diagnostic::new(Code::UncheckedOptional, self.span(value), message);
        let error = match self.body[value].kind {
            // After anything else, a `!` would apply to only the last part.
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Element(..)
            | ExprKind::Call(_)
                if !self.ast.has_commands =>
            {
                let error = error.with_help("bind it with `if let`, or give a fallback with `??`");
                error.with_fix("insist with `!`, which faults on `none`", self.span(value).after(), "!")
            }
            _ => error.with_help("bind it with `if let`, give a fallback with `??`, or insist with `!`"),
        };
        match self.body[value].kind {
            ExprKind::Field(..) | ExprKind::Global(_) => {
                error.with_note("a test does not narrow a field or a global, since other code may change it")
            }
            ExprKind::Local(local) if self.is_shared_variable(local) => {
                error.with_note("a test does not narrow a `var` that a lambda, `bg`, `defer` or task branch mentions")
            }
            ExprKind::Local(local) if self.body[local].is_mutable => {
                error.with_note("a test narrows a `var` only until it is assigned")
            }
            _ => error,
        }
    }
}
