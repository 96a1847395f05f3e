//! `none`, tuples, collections and strings, and expressions that take their type from their neighbours.

use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{ExprId, ExprKind, Type, TypeKind, Value};
use crate::resolve::Within;
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, Align, ExprKind as Syntax, StatementKind, StringPart};

impl Checker<'_> {
    /// Whether an expression says too little to have a type by itself, so that its neighbours go first.
    pub(super) fn needs_context(&self, expr: ast::ExprId) -> bool {
        with_room(|| match &self.ast[expr].kind {
            Syntax::None => true,
            Syntax::Name(name) => self.is_unknown_or_generic(*name),
            Syntax::Call { callee, arguments } if arguments.list.is_empty() && self.names_generic_type(*callee) => true,
            Syntax::Call { callee, .. } => {
                matches!(self.ast[*callee].kind, Syntax::Name(name) if self.is_unknown(name))
            }
            Syntax::Member { receiver, optional: false, .. } => self.names_generic_type(*receiver),
            Syntax::Parenthesised(inner) => self.needs_context(*inner),
            Syntax::Tuple(items) => items.iter().any(|&item| self.needs_context(item)),
            Syntax::List(items) => items.iter().all(|&item| self.needs_context(item)),
            Syntax::Map(entries) => {
                entries.iter().all(|&(key, value)| self.needs_context(key) || self.needs_context(value))
            }
            Syntax::Lambda(lambda) => lambda.parameters.iter().any(|parameter| parameter.ty.is_none()),
            Syntax::Block(block) | Syntax::Do(block) => self.block_needs_context(*block),
            Syntax::If { then, otherwise: Some(otherwise), .. } => {
                let known = self.contextual_chains.borrow().get(&expr).copied();
                let needs = known.unwrap_or_else(|| self.block_needs_context(*then) && self.needs_context(*otherwise));
                self.contextual_chains.borrow_mut().insert(expr, needs);
                needs
            }
            Syntax::Match { arms, .. } => arms.iter().all(|arm| self.needs_context(arm.body)),
            _ => false,
        })
    }

    pub(super) fn block_needs_context(&self, block: ast::BlockId) -> bool {
        let last = self.ast[block].statements.last().map(|&last| &self.ast[last].kind);
        matches!(last, Some(StatementKind::Expr(value)) if self.needs_context(*value))
    }

    /// Checks `count` values that are to have one type, and gives them with that type. Those that need
    /// context come last, and get the type of the others.
    pub(super) fn unify(
        &mut self,
        count: usize,
        expect: Expect,
        needs_context: impl Fn(&Self, usize) -> bool,
        mut check: impl FnMut(&mut Self, usize, Expect) -> ExprId,
    ) -> (Vec<ExprId>, Type) {
        let is_open = matches!(expect, Expect::Any | Expect::Hint(_));
        let (late, early): (Vec<_>, Vec<_>) =
            (0..count).partition(|&position| is_open && needs_context(self, position));
        let mut values: Vec<_> = early.into_iter().map(|position| (position, check(self, position, expect))).collect();
        let mut common = self.common_type(values.iter().map(|&(_, value)| value), expect);
        for position in late {
            let value = check(self, position, if common == Type::NEVER { expect } else { Expect::Hint(common) });
            common = self.join(common, value, expect.ty()).unwrap_or(common);
            values.push((position, value));
        }
        values.sort_unstable_by_key(|&(position, _)| position);
        (values.into_iter().map(|(_, value)| self.coerce(value, common)).collect(), common)
    }

    /// What is expected of the parts of a literal, if what is expected of the whole has the right shape.
    fn expected_parts(&self, expect: Expect, count: usize, has_shape: impl Fn(&TypeKind) -> bool) -> Vec<Expect> {
        let Some(whole) = expect.ty().map(|ty| self.types.kind(self.typing.peel(ty).1)) else {
            return vec![Expect::Any; count];
        };
        if has_shape(&whole) && whole.parts().count() == count {
            return whole
                .parts()
                .map(if let Expect::Exactly(_) = expect { Expect::Exactly } else { Expect::Hint })
                .collect();
        }
        vec![if whole == TypeKind::Error { Expect::Exactly(Type::ERROR) } else { Expect::Any }; count]
    }

    pub(super) fn type_needed(&mut self, what: &str, example: &str, span: Span) -> ExprId {
        let error = Diagnostic::new(Code::TypeNeeded, span, format!("nothing here tells the type of {what}"));
        self.reject(error.with_help(format!("write the type, as in `{example}`")))
    }

    pub(super) fn none(&mut self, expect: Expect, span: Span) -> ExprId {
        let Some(ty) = expect.ty().filter(|&ty| !self.typing.has_hole(ty)) else {
            return self.type_needed("this `none`", "var target: Entity? = none", span);
        };
        match (self.types.inside_optional(ty), expect) {
            _ if self.types.has_error(ty) => self.invalid(span),
            (Some(_), _) => self.constant(Value::None, ty, span),
            (None, Expect::Exactly(_)) => {
                let message = format!("`{0}` is needed here, and only `{0}?` can be `none`", self.show(ty));
                self.fail(Code::TypeMismatch, span, message)
            }
            (None, _) => self.constant(Value::None, self.types.optional(ty), span),
        }
    }

    pub(super) fn tuple(&mut self, items: &[ast::ExprId], expect: Expect, span: Span) -> ExprId {
        let expected = self.expected_parts(expect, items.len(), |kind| matches!(kind, TypeKind::Tuple(_)));
        let item = |(&item, expect)| match expect {
            Expect::Exactly(ty) => self.check(item, ty),
            _ => {
                let value = self.infer(item, expect);
                self.storable(value)
            }
        };
        let items: Vec<_> = items.iter().zip(expected).map(item).collect();
        let ty = self.types.tuple(items.iter().map(|&item| self.ty(item)));
        self.add(ExprKind::Tuple(items), ty, span)
    }

    /// Checks the items of a collection, and gives them with their type unless nothing tells it.
    fn elements(&mut self, items: &[ast::ExprId], expect: Expect) -> Option<(Vec<ExprId>, Type)> {
        let needs_context = |checker: &Self, position: usize| checker.needs_context(items[position]);
        let (values, common) = self.unify(items.len(), expect, needs_context, |checker, position, expect| {
            checker.infer(items[position], expect)
        });
        let expected = expect.ty().filter(|&ty| !self.typing.has_hole(ty) && self.typing.converts(common, ty));
        let ty = expected.filter(|_| common != Type::ERROR).or(Some(common).filter(|&ty| ty != Type::NEVER))?;
        Some((values.into_iter().map(|value| self.convert(value, ty)).collect(), ty))
    }

    pub(super) fn list(&mut self, items: &[ast::ExprId], expect: Expect, span: Span) -> ExprId {
        let expected = self.expected_parts(expect, 1, |kind| matches!(kind, TypeKind::List(_)));
        match self.elements(items, expected[0]) {
            Some((items, item)) => self.add(ExprKind::List(items), self.types.intern(TypeKind::List(item)), span),
            None => self.empty_without_type("list", "let names: List<string> = []", expect, span),
        }
    }

    pub(super) fn map(&mut self, entries: &[(ast::ExprId, ast::ExprId)], expect: Expect, span: Span) -> ExprId {
        let expected = self.expected_parts(expect, 2, |kind| matches!(kind, TypeKind::Map(..)));
        let (keys, values): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
        let Some(((keys, key), (values, value))) =
            self.elements(&keys, expected[0]).zip(self.elements(&values, expected[1]))
        else {
            return self.empty_without_type("map", "let scores: Map<string, int> = [:]", expect, span);
        };
        self.warn_of_repeated_key(&keys);
        let ty = self.types.intern(TypeKind::Map(key, value));
        if let Some((def, arguments)) = self.program.declaration(ty).filter(|_| expected[0] != Expect::Exactly(key)) {
            self.resolution.note_instantiation(self.scope, Within::Type(def), 0, &arguments, span);
        }
        self.add(ExprKind::Map(keys.into_iter().zip(values).collect()), ty, span)
    }

    fn empty_without_type(&mut self, noun: &str, example: &str, expect: Expect, span: Span) -> ExprId {
        let Expect::Exactly(wanted) = expect else {
            return self.type_needed(&format!("this empty {noun}"), example, span);
        };
        let error = Diagnostic::new(
            Code::TypeMismatch,
            span,
            format!("this is a {noun}, but `{}` is needed here", self.show(wanted)),
        );
        self.reject(match self.types.kind(wanted) {
            TypeKind::Map(..) => error.with_fix("write an empty map", span, "[:]"),
            TypeKind::Set(_) => error.with_fix("write an empty set", span, "Set()"),
            _ => error,
        })
    }

    pub(super) fn interpolation(&mut self, parts: &[StringPart], span: Span) -> ExprId {
        let part = |part: &StringPart| match part {
            StringPart::Text(text) => self.constant(Value::Text((**text).into()), Type::STRING, span),
            StringPart::Value(value, format) => {
                let value = self.infer(*value, Expect::Any);
                self.warn_of_printed_function(value);
                let value = self.storable(value);
                format.map_or(value, |format| self.formatted(value, format))
            }
        };
        let parts = parts.iter().map(part).collect();
        self.add(ExprKind::Interpolate(parts), Type::STRING, span)
    }

    fn formatted(&mut self, value: ExprId, format: ast::Format) -> ExprId {
        let (ty, span) = (self.ty(value), self.span(value));
        let wants_float = matches!(format.kind, Some('e' | 'E')) || format.precision.is_some() && format.kind.is_none();
        let is_numeric = format.kind.is_some() || format.plus || format.zero || format.alternate;
        let (function, value) = match ty {
            Type::ERROR => return value,
            Type::INT if !wants_float => ("format_int", value),
            Type::INT | Type::FLOAT if wants_float || format.kind.is_none() => ("format_float", value),
            Type::STRING if !is_numeric => ("format_text", value),
            _ if !is_numeric && format.precision.is_none() => {
                ("format_text", self.add(ExprKind::Interpolate(vec![value]), Type::STRING, span))
            }
            _ => {
                let wanted = if format.kind.is_some() && !wants_float { "an `int`" } else { "a number" };
                return self.fail(
                    Code::InvalidFormat,
                    format.span,
                    format!("this format is for {wanted}, but the value is `{}`", self.show(ty)),
                );
            }
        };
        let align = format.align.map_or(0, |align| match align {
            Align::Left => 1,
            Align::Centre => 2,
            Align::Right => 3,
        });
        let (number, flag) = (|number: i64| (Value::Int(number), Type::INT), |flag| (Value::Bool(flag), Type::BOOL));
        let options = [
            number(u32::from(format.fill).into()),
            number(align),
            flag(format.plus),
            flag(format.alternate),
            flag(format.zero),
            number(format.width.into()),
            number(format.precision.map_or(-1, i64::from)),
            number(format.kind.map_or(0, |kind| u32::from(kind).into())),
        ];
        let options = options.map(|(option, ty)| self.constant(option, ty, span));
        self.call_library(function, &[value].into_iter().chain(options).map(Operand::Checked).collect::<Vec<_>>(), span)
    }
}
