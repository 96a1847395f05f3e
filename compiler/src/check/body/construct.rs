//! Building structs, messages, objects and variants from their fields.

use super::arguments::{Arguments, Slot};
use super::calls::Callable;
use super::inference::Inference;
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, ExprId, ExprKind, FieldId, FieldValue, Type, TypeDefId, TypeDefKind, TypeKind, TypeList};
use crate::resolve::Within;
use crate::source::Span;
use crate::syntax::ast;

impl Checker<'_> {
    /// `Type(arguments)`.
    pub(super) fn construct(
        &mut self,
        def: TypeDefId,
        known: Option<TypeList>,
        arguments: &Arguments,
        expect: Expect,
    ) -> ExprId {
        let (program, span) = (self.program, arguments.span);
        let is_builtin = program.named(program[def].ty).is_none();
        if let Some((new, _)) = self.method_named(program[def].ty, "new").filter(|_| is_builtin) {
            let callable = Callable::free(program, new, span).inheriting(known.as_deref().unwrap_or_default());
            return self.call_named(callable, arguments, expect);
        }
        let is_hidden = |&field: &FieldId| self.resolution.is_hidden(self.scope.module, Definition::Field(field));
        let (hidden, fields): (Vec<_>, Vec<_>) = program.all_fields(def).into_iter().partition(is_hidden);
        let is_sealed = is_builtin || hidden.iter().any(|&field| program.default_of(def, field).is_none());
        if let Some(error) = self.refusal_to_build(def, is_sealed, span) {
            self.report(error);
        } else if self.resolution.check_buildable(def, span) {
            return self.build(Definition::Type(def), def, known, &fields, arguments, expect);
        }
        self.abandon(arguments)
    }

    fn refusal_to_build(&self, def: TypeDefId, is_sealed: bool, span: Span) -> Option<Diagnostic> {
        let name = self.resolution.type_name(def);
        if self.program[def].is_extern && self.program[def].kind == TypeDefKind::Class {
            let message = format!("only the host can build `{name}`, which is declared `extern`");
            let error = Diagnostic::new(Code::NeedsHost, span, message);
            return Some(error.with_help("get one from a function of the host"));
        }
        let help = match self.program[def].kind {
            _ if self.program[def].ty == Type::STRING => "any value turns into text as `\"{value}\"`".to_owned(),
            _ if self.program[def].ty == Type::ENTITY => "`spawn { }` makes an entity".to_owned(),
            _ if is_sealed => "only the library makes these".to_owned(),
            TypeDefKind::Struct | TypeDefKind::Message | TypeDefKind::Class => return None,
            TypeDefKind::Enum => "name one of its variants after a dot".to_owned(),
            TypeDefKind::Interface => "build a class that implements it".to_owned(),
            TypeDefKind::State => format!("enter it with `goto {name}`"),
            TypeDefKind::Component => {
                format!("a component lives on an entity: write `spawn {{ {name}() }}` or `entity.add({name}())`")
            }
        };
        let message = format!("{} cannot be built by a call", self.resolution.describe(Definition::Type(def)));
        Some(Diagnostic::new(Code::NotConstructible, span, message).with_help(help))
    }

    /// `Variant(arguments)`.
    pub(super) fn construct_variant(
        &mut self,
        def: TypeDefId,
        known: Option<TypeList>,
        position: u32,
        arguments: &Arguments,
        expect: Expect,
    ) -> ExprId {
        let fields = &self.program[def].variants[position as usize].fields;
        self.build(Definition::Variant(def, position), def, known, fields, arguments, expect)
    }

    fn build(
        &mut self,
        callee: Definition,
        def: TypeDefId,
        known: Option<TypeList>,
        fields: &[FieldId],
        arguments: &Arguments,
        expect: Expect,
    ) -> ExprId {
        let (program, span) = (self.program, arguments.span);
        let slot = |&field: &FieldId| Slot {
            name: program[field].header.name,
            has_default: program.default_of(def, field).is_some(),
        };
        let slots: Vec<_> = fields.iter().map(slot).collect();
        let Some(pairs) = self.pair_arguments(callee, "field", &slots, arguments) else { return self.invalid(span) };
        for (&(position, operand), (name, _)) in pairs.iter().zip(&arguments.list) {
            let field = Definition::Field(fields[position]);
            if name.is_some() || !self.resolution.is_visible(self.scope.module, field) {
                self.resolution.note_use(
                    self.scope.module,
                    name.map_or(self.operand_span(operand), |name| name.span),
                    field,
                );
            }
        }
        let (declared, generics) = (program[def].ty, &program[def].generics);
        let wanted: Vec<_> =
            pairs.iter().map(|&(position, operand)| (self.field_type(declared, fields[position]), operand)).collect();
        let given: Vec<_> = known.iter().flat_map(|known| known.iter().copied().map(Some)).collect();
        let mut inference = Inference::new(generics, &given);
        self.learn_from_expectation(&mut inference, declared, expect);
        let (values, types) = match self.check_values(&mut inference, &wanted) {
            Ok(checked) => checked,
            Err(why) => return self.undecided(why, Definition::Type(def), expect, span),
        };
        self.resolution.note_instantiation(self.scope, Within::Type(def), given.len(), &types, span);
        let field_value = |((position, _), value): ((usize, Operand), _)| FieldValue { field: fields[position], value };
        let values = pairs.into_iter().zip(values).map(field_value).collect();
        let kind = match callee {
            Definition::Variant(_, position) => ExprKind::Variant(position, values),
            _ => ExprKind::Construct(values),
        };
        self.add(kind, self.types.substitute(declared, generics, &types), span)
    }

    /// Checks arguments that have to name the fields of `def` that they set in a value of type `ty`. It gives nothing if
    /// one names no field.
    pub(super) fn named_fields(
        &mut self,
        def: TypeDefId,
        ty: Type,
        written: &ast::Arguments,
    ) -> Option<Vec<FieldValue>> {
        let mut values: Vec<FieldValue> = Vec::new();
        for argument in &written.list {
            let Some(field) = self.resolution.named_field(self.scope, def, argument) else {
                self.check_loosely(Operand::Written(argument.value));
                continue;
            };
            if let Some(name) = argument.name.filter(|_| values.iter().any(|earlier| earlier.field == field)) {
                self.error(
                    Code::InvalidArgument,
                    name.span,
                    format!("`{}` is given a value twice", self.text(name.symbol)),
                );
            }
            values.push(FieldValue { field, value: self.check(argument.value, self.field_type(ty, field)) });
        }
        (values.len() == written.list.len()).then_some(values)
    }

    /// `original.with(field: value)`.
    pub(super) fn with(&mut self, original: ExprId, written: &ast::Arguments, span: Span) -> ExprId {
        let ty = self.ty(original);
        match self.program.named(ty).and_then(|def| self.named_fields(def, ty, written)) {
            Some(values) => self.add(ExprKind::With(original, values), ty, span),
            None => self.invalid(span),
        }
    }

    /// `Enum.values()`.
    pub(super) fn values(&mut self, def: TypeDefId, span: Span) -> ExprId {
        let (ty, count) = (self.program[def].ty, self.program[def].variants.len() as u32);
        let variants = (0..count).map(|position| self.add(ExprKind::Variant(position, Vec::new()), ty, span)).collect();
        self.add(ExprKind::List(variants), self.types.intern(TypeKind::List(ty)), span)
    }

    /// `start..end` or `start..=end`.
    pub(super) fn range(&mut self, start: ast::ExprId, end: ast::ExprId, is_inclusive: bool, span: Span) -> ExprId {
        use crate::hir::Value::{Bool, Int};
        let Some(Definition::Type(def)) = self.program.library_item("Range") else {
            return self.library_lacks("Range", span);
        };
        let Some([start, end]) = self.range_ends(start, end, span) else { return self.invalid(span) };
        let values = [
            start,
            end,
            self.constant(Bool(is_inclusive), Type::BOOL, span),
            self.constant(Int(1), Type::INT, span),
            self.constant(Bool(false), Type::BOOL, span),
        ];
        let values = self.program[def].fields.iter().zip(values).map(|(&field, value)| FieldValue { field, value });
        self.add(ExprKind::Construct(values.collect()), self.program[def].ty, span)
    }

    pub(super) fn is_range(&self, ty: Type) -> bool {
        self.program.named(ty).is_some_and(|def| self.program.library_item("Range") == Some(Definition::Type(def)))
    }
}
