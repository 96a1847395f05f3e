//! Patterns: those that only take a value apart, and those that test it.

use super::Checker;
use super::locals::Origin;
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Comparison, LocalId, PatternId, PatternKind, Referent, Type, TypeKind};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, PatternKind as Syntax};

/// The variables of a pattern that is being checked.
#[derive(Default)]
pub(super) struct Bindings {
    pub locals: Vec<LocalId>,
    /// Those of the first alternative of each `|` around the current place, which later ones bind again.
    reusable: Vec<LocalId>,
}

impl Checker<'_> {
    /// Checks a pattern that has to fit every `ty`, and brings its variables into scope.
    pub(super) fn declare_pattern(
        &mut self,
        written: ast::PatternId,
        ty: Type,
        origin: Origin,
        is_mutable: bool,
    ) -> PatternId {
        let (ast, span) = (self.ast, self.ast[written].span);
        let kind = with_room(|| match &ast[written].kind {
            Syntax::Wildcard => PatternKind::Any,
            Syntax::Parenthesised(inner) => {
                let inner = self.declare_pattern(*inner, ty, origin, is_mutable);
                self.body[inner].kind.clone()
            }
            Syntax::Name(name) => {
                let local = self.new_local(Some(name.symbol), ty, name.span, origin);
                self.body.locals[local].is_mutable = is_mutable;
                self.reveal(local);
                PatternKind::Bind(local)
            }
            Syntax::Tuple(items) => {
                let parts = items.iter().zip(self.tuple_parts(ty, items.len(), span));
                PatternKind::Tuple(
                    parts.map(|(&item, part)| self.declare_pattern(item, part, origin, is_mutable)).collect(),
                )
            }
            other => {
                if !matches!(other, Syntax::Error) {
                    let error = Diagnostic::new(
                        Code::InvalidPattern,
                        span,
                        "only names, `_` and tuples of those can stand here",
                    );
                    self.report(error.with_help("to test a value against a pattern, use `if let` or `match`"));
                }
                let mut bindings = Bindings::default();
                self.pattern(written, Type::ERROR, &mut bindings);
                bindings.locals.into_iter().for_each(|local| self.reveal(local));
                PatternKind::Any
            }
        });
        self.add_pattern(kind, ty, span)
    }

    /// The types of the items of a tuple of `count`. If `ty` is no such tuple, that is reported.
    pub(super) fn tuple_parts(&self, ty: Type, count: usize, span: Span) -> Vec<Type> {
        match self.types.kind(ty) {
            TypeKind::Tuple(parts) if parts.len() == count => return parts.to_vec(),
            _ if self.types.has_error(ty) => {}
            _ => {
                let message = format!("this takes apart a tuple of {count}, but the value is `{}`", self.show(ty));
                self.error(Code::InvalidPattern, span, message);
            }
        }
        vec![Type::ERROR; count]
    }

    /// Checks a pattern that tests a `ty`. After a mistake, some part of the result has the type of errors.
    pub(super) fn pattern(&mut self, written: ast::PatternId, ty: Type, bindings: &mut Bindings) -> PatternId {
        let (ast, span) = (self.ast, self.ast[written].span);
        let inner = self.types.inside_optional(ty);
        let kind = with_room(|| match (&ast[written].kind, inner) {
            (Syntax::Error, _) => None,
            (Syntax::Wildcard, _) => Some(PatternKind::Any),
            (Syntax::Parenthesised(inner), _) => {
                let inner = self.pattern(*inner, ty, bindings);
                self.kind_unless_wrong(inner)
            }
            (Syntax::Or(alternatives), _) => Some(self.alternatives(alternatives, ty, bindings)),
            (Syntax::None, Some(_)) => Some(PatternKind::None),
            (Syntax::None, None) => self.unfit_pattern("`none`", ty, span),
            (Syntax::Typed { name, ty: target }, _) => {
                let target = self.resolve_type(*target);
                let kind = name.map_or(PatternKind::Any, |name| self.bind(name, target, bindings));
                let inner = self.add_pattern(kind, target, span);
                let whole = self.instance_pattern(ty, inner, span);
                self.kind_unless_wrong(whole)
            }
            // A name looks inside one optional only, so that `if let item = stack.pop()` works on any list.
            (Syntax::Name(name), Some(inner)) if !self.is_capitalised(*name) => {
                let kind = self.bind(*name, inner, bindings);
                Some(PatternKind::Some(self.add_pattern(kind, inner, span)))
            }
            (_, Some(inner)) => Some(PatternKind::Some(self.pattern(written, inner, bindings))),
            (Syntax::Name(name), None) if !self.is_capitalised(*name) => Some(self.bind(*name, ty, bindings)),
            (Syntax::Name(name), None) => {
                self.named_pattern(&ast::Path { segments: [*name].into() }, None, ty, bindings)
            }
            (Syntax::Path(path), None) => self.named_pattern(path, None, ty, bindings),
            (Syntax::Variant { path, fields }, None) => self.named_pattern(path, Some(fields), ty, bindings),
            (Syntax::Literal(literal), None) => self.pattern_constant(*literal, ty).map(PatternKind::Equals),
            (Syntax::Range { .. }, None) if ty != Type::INT && ty != Type::FLOAT => {
                self.unfit_pattern("a range of numbers", ty, span)
            }
            (Syntax::Range { start, end, inclusive }, None) => {
                let (start, end) = (self.pattern_constant(*start, ty), self.pattern_constant(*end, ty));
                let (start, end) = (start?, end?);
                if !constant::compare(if *inclusive { Comparison::LessOrEqual } else { Comparison::Less }, &start, &end)
                {
                    self.error(Code::Unreachable, span, "no number lies in this range");
                }
                Some(PatternKind::Range(start, end, *inclusive))
            }
            (Syntax::Tuple(items), None) => {
                let parts = items.iter().zip(self.tuple_parts(ty, items.len(), span));
                Some(PatternKind::Tuple(parts.map(|(&item, part)| self.pattern(item, part, bindings)).collect()))
            }
        });
        match kind {
            Some(kind) => self.add_pattern(kind, ty, span),
            None => self.add_pattern(PatternKind::Any, Type::ERROR, span),
        }
    }

    fn kind_unless_wrong(&self, pattern: PatternId) -> Option<PatternKind> {
        (self.body[pattern].ty != Type::ERROR).then(|| self.body[pattern].kind.clone())
    }

    fn is_capitalised(&self, name: ast::Name) -> bool {
        self.text(name.symbol).starts_with(char::is_uppercase)
    }

    pub(super) fn unfit_pattern<T>(&self, what: &str, ty: Type, span: Span) -> Option<T> {
        if !self.types.has_error(ty) {
            self.error(
                Code::InvalidPattern,
                span,
                format!("this pattern is {what}, but the value is `{}`", self.show(ty)),
            );
        }
        None
    }

    fn bind(&mut self, name: ast::Name, ty: Type, bindings: &mut Bindings) -> PatternKind {
        self.warn_of_binding_variant(name, ty);
        let earlier = bindings.reusable.iter().copied().find(|&local| self.body[local].name == Some(name.symbol));
        let local = earlier.unwrap_or_else(|| self.new_local(Some(name.symbol), ty, name.span, Origin::Pattern));
        let first = &self.body[local];
        if first.ty != ty && !self.types.has_error(ty) && !self.types.has_error(first.ty) {
            let message = format!(
                "`{}` is `{}` here, but `{}` in the first alternative",
                self.text(name.symbol),
                self.show(ty),
                self.show(first.ty)
            );
            self.report(
                Diagnostic::new(Code::InvalidPattern, name.span, message).with_related(first.span, "first bound here"),
            );
        }
        if earlier.is_some() && bindings.locals.contains(&local) {
            self.resolution.duplicate(name, first.span, "in this pattern");
        }
        self.body.references.extend(earlier.map(|local| (name.span, Referent::Local(local))));
        bindings.locals.push(local);
        PatternKind::Bind(local)
    }

    fn alternatives(&mut self, written: &[ast::PatternId], ty: Type, bindings: &mut Bindings) -> PatternKind {
        let (outer, outer_reusable) = (bindings.locals.len(), bindings.reusable.len());
        let mut all: Vec<LocalId> = Vec::new();
        let mut patterns = Vec::new();
        for &alternative in written {
            patterns.push(self.pattern(alternative, ty, bindings));
            let own = bindings.locals.split_off(outer);
            let odd = own.iter().chain(&all).find(|local| !own.contains(local) || !all.contains(local));
            if let Some(name) = odd.filter(|_| patterns.len() > 1).and_then(|&local| self.body[local].name) {
                let message =
                    format!("every alternative has to bind the same names, but only some bind `{}`", self.text(name));
                self.error(Code::InvalidPattern, self.ast[alternative].span, message);
            }
            let new: Vec<_> = own.into_iter().filter(|local| !all.contains(local)).collect();
            bindings.reusable.extend(&new);
            all.extend(new);
        }
        bindings.reusable.truncate(outer_reusable);
        bindings.locals.extend(all);
        PatternKind::Either(patterns)
    }

    /// A pattern that tests whether a `ty` has the type of `inner`, and then tries that.
    pub(super) fn instance_pattern(&mut self, ty: Type, inner: PatternId, span: Span) -> PatternId {
        let (target, typing) = (self.body[inner].ty, self.typing);
        let is_open = |ty| matches!(self.types.kind(ty), TypeKind::Generic(_)) && !typing.is_reference(ty);
        let are_objects = typing.is_reference(ty) && typing.is_reference(target);
        let kind = match self.types.inside_optional(ty) {
            _ if self.types.has_error(ty) || self.types.has_error(target) => None,
            _ if ty == target => return inner,
            Some(present) => {
                let present = with_room(|| self.instance_pattern(present, inner, span));
                (self.body[present].ty != Type::ERROR).then_some(PatternKind::Some(present))
            }
            None if is_open(ty) || is_open(target) || are_objects && typing.may_overlap(ty, target) => {
                Some(PatternKind::Instance(inner))
            }
            None => {
                let error = Diagnostic::new(
                    Code::ImpossibleTest,
                    span,
                    format!("a value of type `{}` can never be `{}`", self.show(ty), self.show(target)),
                );
                self.report(match (ty, target) {
                    (Type::INT | Type::FLOAT, Type::INT | Type::FLOAT) => {
                        error.with_help("convert a number with `int(x)` or `float(n)`")
                    }
                    (Type::ENTITY, _) => {
                        error.with_help("ask an entity for a component with `has<Type>()` or `get<Type>()`")
                    }
                    _ => error.with_note("a type test asks for the class of an object"),
                });
                None
            }
        };
        match kind {
            Some(kind) => self.add_pattern(kind, ty, span),
            None => self.add_pattern(PatternKind::Any, Type::ERROR, span),
        }
    }
}
