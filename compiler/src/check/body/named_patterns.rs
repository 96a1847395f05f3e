//! Patterns that name a value: literals, constants and variants.

use super::patterns::Bindings;
use super::{Checker, Expect};
use crate::check::constant;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bound, Definition, FieldId, PatternKind, Type, TypeDefId, TypeDefKind, TypeKind, Value};
use crate::resolve::{Lookup, counted};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast;

impl Checker<'_> {
    /// The value of a literal or constant that a `ty` is compared with.
    pub(super) fn pattern_constant(&mut self, written: ast::ExprId, ty: Type) -> Option<Value> {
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
    pub(super) fn named_pattern(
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
