//! Patterns: those that only take a value apart, and those that test it.

use super::locals::Origin;
use super::{Checker, Expect};
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Bound, Comparison, Definition, FieldId, LocalId, PatternId, PatternKind, Referent, Type, TypeDefId, TypeDefKind,
    TypeKind, Value,
};
use crate::resolve::{Lookup, counted};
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

    fn unfit_pattern<T>(&self, what: &str, ty: Type, span: Span) -> Option<T> {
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

    /// The value of a literal or constant that a `ty` is compared with.
    fn pattern_constant(&mut self, written: ast::ExprId, ty: Type) -> Option<Value> {
        let value = self.infer(written, Expect::Hint(ty));
        if !self.typing.converts(self.ty(value), ty) {
            return self.unfit_pattern(&format!("`{}`", self.show(self.ty(value))), ty, self.span(value));
        }
        let value = self.convert(value, ty);
        let known = self.analysis.evaluate(&self.body, value).ok();
        if known.is_none() && !self.is_invalid(value) {
            self.error(Code::NotConstant, self.span(value), "a pattern takes only literals and constants");
        }
        known
    }

    /// A variant, perhaps with patterns for its payload, or a constant.
    fn named_pattern(
        &mut self,
        path: &ast::Path,
        fields: Option<&[ast::PatternId]>,
        ty: Type,
        bindings: &mut Bindings,
    ) -> Option<PatternKind> {
        self.note_pattern_at_cursor(path, ty);
        let span = path.span();
        let kind = match (self.pattern_name(path, ty), fields) {
            (Some(Definition::Variant(def, position)), _) if self.program.named(ty) == Some(def) => {
                let payload = &self.program[def].variants[position as usize].fields;
                if self.is_whole_payload(payload, fields, path) {
                    let parts = fields.unwrap_or_default().iter().zip(payload);
                    let parts = parts.map(|(&part, &field)| self.pattern(part, self.field_type(ty, field), bindings));
                    return Some(PatternKind::Variant(position, parts.collect()));
                }
                None
            }
            (Some(Definition::Variant(def, _)), _) => {
                self.unfit_pattern(&format!("a variant of `{}`", self.resolution.type_name(def)), ty, span)
            }
            (Some(Definition::Constant(constant)), None) => match self.analysis.constant(constant)? {
                (Value::Int(whole), Type::INT) if ty == Type::FLOAT => {
                    Some(PatternKind::Equals(Value::Float(constant::int_to_float(whole))))
                }
                (value, own) if own == ty => Some(self.value_pattern(&value, ty, span)),
                (_, own) => self.unfit_pattern(&format!("`{}`", self.show(own)), ty, span),
            },
            (Some(Definition::Prefab(prefab)), None) if ty == Type::PREFAB => {
                Some(PatternKind::Equals(Value::Prefab(prefab)))
            }
            (Some(found), _) => {
                let error = Diagnostic::new(
                    Code::InvalidPattern,
                    span,
                    format!("{} is not a pattern", self.resolution.describe(found)),
                );
                self.report(match found {
                    Definition::Type(def) if self.program.is_object(self.program[def].ty) => {
                        error.with_help(format!("to test for it, write `name: {}`", self.resolution.type_name(def)))
                    }
                    _ => error.with_note("a name in a pattern is a variant or a `const` if it starts with a capital"),
                });
                None
            }
            (None, _) => None,
        };
        for &field in fields.unwrap_or_default() {
            self.pattern(field, Type::ERROR, bindings);
        }
        kind
    }

    fn is_whole_payload(&self, payload: &[FieldId], written: Option<&[ast::PatternId]>, path: &ast::Path) -> bool {
        let given = written.map_or(0, <[_]>::len);
        if given != payload.len() {
            let (name, holds) = (self.text(path.last().symbol), counted(payload.len(), "value"));
            let message = format!("`{name}` holds {holds}, but this pattern takes {given}");
            let error = Diagnostic::new(Code::InvalidPattern, path.span(), message);
            let blanks = format!("({})", vec!["_"; payload.len()].join(", "));
            self.report(if written.is_none() {
                error.with_fix("ignore the payload", path.span().after(), blanks)
            } else {
                error
            });
        }
        given == payload.len()
    }

    /// What a name in a pattern for a `ty` stands for. A failure is reported.
    fn pattern_name(&self, path: &ast::Path, ty: Type) -> Option<Definition> {
        let (program, resolution, first) = (self.program, self.resolution, path.segments[0]);
        let enumeration = program.named(ty).filter(|&def| program[def].kind == TypeDefKind::Enum);
        if let [only] = path.segments[..] {
            let member_of = |def: TypeDefId| program.class_member(def, only.symbol);
            if let Some(found) = enumeration.and_then(member_of).or_else(|| self.host.and_then(member_of)) {
                resolution.note_use(self.scope.module, only.span, found);
                return Some(found);
            }
            if let Lookup::Missing = resolution.lookup(self.scope, only.symbol) {
                if let Some(def) = enumeration {
                    return self.unknown_in_pattern(def, only);
                } else if self.types.has_error(ty) {
                    return None;
                }
            }
        }
        match resolution.resolve_prefix(self.scope, path, "name")? {
            (found, []) => Some(found),
            (found @ (Definition::Type(_) | Definition::Alias(_)), [name]) => {
                let owner = match found {
                    Definition::Type(def) => def,
                    _ => {
                        program.declaration(resolution.apply_type(self.scope, found, Default::default(), first.span))?.0
                    }
                };
                let Some(member) = program.class_member(owner, name.symbol) else {
                    return self.unknown_in_pattern(owner, *name);
                };
                resolution.note_use(self.scope.module, name.span, member);
                Some(member)
            }
            (found, _) => {
                resolution.wrong_kind(first.span, found, "a module or a type");
                None
            }
        }
    }

    fn unknown_in_pattern(&self, def: TypeDefId, name: ast::Name) -> Option<Definition> {
        if !self.resolution.damaged_types.contains(&def) {
            let written = self.text(name.symbol);
            let message = format!("`{}` has no variant `{written}`", self.resolution.type_name(def));
            let variants = self.program[def].variants.iter().map(|variant| self.text(variant.header.name));
            self.report(self.resolution.suggest(
                Diagnostic::new(Code::UnknownName, name.span, message),
                written,
                variants,
            ));
        }
        None
    }

    /// The pattern that fits just `value`, spelt out so that it counts towards a complete `match`.
    fn value_pattern(&mut self, value: &Value, ty: Type, span: Span) -> PatternKind {
        let part = |checker: &mut Self, value: &Value, ty: Type| {
            let kind = with_room(|| checker.value_pattern(value, ty, span));
            checker.add_pattern(kind, ty, span)
        };
        match (value, self.types.kind(ty)) {
            (Value::None, _) => PatternKind::None,
            (Value::Some(present), TypeKind::Optional(inner)) => PatternKind::Some(part(self, present, inner)),
            (Value::Parts(items), TypeKind::Tuple(types)) => {
                PatternKind::Tuple(items.iter().zip(types.iter()).map(|(item, &ty)| part(self, item, ty)).collect())
            }
            (Value::Variant(position, payload), TypeKind::Named(def, _)) => {
                let fields = payload.iter().zip(&self.program[def].variants[*position as usize].fields);
                let typed: Vec<_> = fields.map(|(item, &field)| (item, self.field_type(ty, field))).collect();
                PatternKind::Variant(*position, typed.into_iter().map(|(item, ty)| part(self, item, ty)).collect())
            }
            _ => {
                self.demand(ty, Bound::Eq, span);
                PatternKind::Equals(value.clone())
            }
        }
    }
}
