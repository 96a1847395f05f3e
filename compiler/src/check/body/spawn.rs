//! `spawn` and `add`, and whether an entity that is known in full can be built.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Arguments;
use super::names::{Meaning, Usage};
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Blueprint, ExprId, ExprKind, FieldId, FieldKind, Setting, SettingTarget, SettingValue, Spawn, SpawnOption, Type,
    TypeDefId, TypeDefKind, Value,
};
use crate::resolve::EntryArgument;
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, ExprKind as Syntax};

impl Checker<'_> {
    pub(super) fn spawn(&mut self, written: &ast::Spawn, span: Span) -> ExprId {
        let (prefab, nothing) = (written.prefab.map(|prefab| self.spawned_prefab(prefab)), Blueprint::default());
        let known = match prefab.map(|prefab| &self.body[prefab].kind) {
            None => Some(&nothing),
            Some(ExprKind::Constant(Value::Prefab(id))) if !self.resolution.damaged_prefabs.contains(id) => {
                Some(&self.program[*id].blueprint)
            }
            Some(_) => None,
        };
        let options = self.spawn_options(&written.options);
        let mut merge = self.resolution.merge_entries(self.scope, known, &written.entries);
        for argument in &merge.arguments {
            let value = self.entry_value(argument);
            merge
                .blueprint
                .settings
                .extend(argument.target.map(|target| Setting { target, value: SettingValue::Written(value) }));
        }
        if known.is_some() && !merge.is_damaged {
            let head = Span { end: span.start + "spawn".len() as u32, ..span };
            self.check_complete(&merge.blueprint, prefab.map_or(head, |prefab| head.to(self.span(prefab))));
        }
        let spawn = Spawn { prefab: prefab.filter(|_| known.is_none()), options, blueprint: merge.blueprint };
        self.add(ExprKind::Spawn(Box::new(spawn)), Type::ENTITY, span)
    }

    fn spawned_prefab(&mut self, written: ast::ExprId) -> ExprId {
        let span = self.ast[written].span;
        match self.meaning(written, Expect::Exactly(Type::PREFAB), Usage::Value) {
            Meaning::Type(def, _) if self.program[def].kind == TypeDefKind::Component => {
                let name = self.resolution.type_name(def);
                let error =
                    Diagnostic::new(Code::WrongKindOfName, span, format!("`{name}` is a component and not a prefab"));
                self.reject(error.with_help(format!("list the components in braces: `spawn {{ {name}() }}`")))
            }
            other => {
                let value = self.value_of(other, Expect::Any, span);
                self.coerce(value, Type::PREFAB)
            }
        }
    }

    fn spawn_options(&mut self, written: &ast::Arguments) -> Vec<SpawnOption> {
        let mut options: Vec<SpawnOption> = Vec::new();
        for argument in &written.list {
            let option = match argument.name.map(|name| self.text(name.symbol)) {
                Some("name") => Some(SpawnOption::Name(self.check(argument.value, Type::STRING))),
                Some("parent") => {
                    Some(SpawnOption::Parent(self.check(argument.value, self.types.optional(Type::ENTITY))))
                }
                _ => None,
            };
            let span = argument.name.map_or(self.ast[argument.value].span, |name| name.span);
            match option {
                Some(option)
                    if options
                        .iter()
                        .any(|earlier| std::mem::discriminant(earlier) == std::mem::discriminant(&option)) =>
                {
                    self.error(Code::InvalidArgument, span, "this option is given a value twice");
                }
                Some(option) => options.push(option),
                None => {
                    let error = Diagnostic::new(
                        Code::InvalidArgument,
                        span,
                        "the options of `spawn` are `name:` and `parent:`",
                    );
                    self.report(error.with_help("fields are set in the block, as in `spawn Grunt { Health(max: 5) }`"));
                    self.check_loosely(Operand::Written(argument.value));
                }
            }
        }
        options
    }

    fn entry_value(&mut self, argument: &EntryArgument) -> ExprId {
        let ty = match (argument.target, argument.field) {
            (_, Some(field)) => Some(self.analysis.field_type(field)),
            (Some(SettingTarget::Shared(name)), None) => self.shared_type(name),
            _ => Some(Type::ERROR),
        };
        if let Some(ty) = ty {
            return self.check(argument.value, ty);
        }
        let value = self.infer(argument.value, Expect::Any);
        self.storable(value)
    }

    /// The type of the shared fields of that name, if they all have one.
    fn shared_type(&self, name: Symbol) -> Option<Type> {
        let mut types = self.resolution.shared_fields.get(&name)?.iter().map(|&field| self.analysis.field_type(field));
        types.next().filter(|&first| types.all(|other| other == first))
    }

    /// Reports every field that would be left without a value, a sibling or a slot.
    fn check_complete(&self, blueprint: &Blueprint, span: Span) {
        let program = self.program;
        let given: FxHashSet<_> = blueprint.settings.iter().map(|setting| setting.target).collect();
        let fields_of = |(position, &class): (usize, &TypeDefId)| {
            program.all_fields(class).into_iter().map(move |field| (position, class, field))
        };
        let fields: Vec<_> = blueprint.components.iter().enumerate().flat_map(fields_of).collect();
        let has_default =
            |class: TypeDefId, field| program[class].is_extern || program.default_of(class, field).is_some();
        // Only the first declaration of a slot starts it, so that one is collected last.
        let declarations = fields.iter().rev().filter(|&&(_, _, field)| program[field].kind == FieldKind::Shared);
        let is_started: FxHashMap<_, _> =
            declarations.map(|&(_, class, field)| (program[field].header.name, has_default(class, field))).collect();
        let mut slots = FxHashMap::<Symbol, FieldId>::default();
        for &(position, class, field) in &fields {
            let (name, ty) = (program[field].header.name, self.analysis.field_type(field));
            let (owner, written) = (self.resolution.type_name(class), self.text(name));
            let problem = match program[field].kind {
                FieldKind::Plain
                    if has_default(class, field) || given.contains(&SettingTarget::Field(position as u32, field)) =>
                {
                    continue;
                }
                FieldKind::Plain if self.types.has_error(ty) => continue,
                FieldKind::Plain => format!("`{owner}` needs a value for `{written}`"),
                FieldKind::Sibling => {
                    let serves = |(other, &sibling): (usize, &TypeDefId)| {
                        other != position && self.typing.converts(program[sibling].ty, ty)
                    };
                    if self.types.has_error(ty) || blueprint.components.iter().enumerate().any(serves) {
                        continue;
                    }
                    format!("`{owner}` requires `{written}: {}`, and this entity has no such component", self.show(ty))
                }
                FieldKind::Shared | FieldKind::RequiredShared => match *slots.entry(name).or_insert(field) {
                    first if first != field => {
                        let other = self.analysis.field_type(first);
                        if other == ty || self.types.has_error(ty) || self.types.has_error(other) {
                            continue;
                        }
                        let rival = self.resolution.type_name(program[first].owner);
                        format!(
                            "the shared field `{written}` is `{}` in `{rival}`, but `{}` in `{owner}`",
                            self.show(other),
                            self.show(ty)
                        )
                    }
                    _ if is_started.get(&name) == Some(&true) || given.contains(&SettingTarget::Shared(name)) => {
                        continue;
                    }
                    _ => format!(
                        "`{owner}` needs the shared field `{written}`, and nothing on this entity gives it a value"
                    ),
                },
            };
            self.report(
                Diagnostic::new(Code::IncompleteEntity, span, problem)
                    .with_related(program[field].header.span, "declared here"),
            );
        }
    }

    /// `entity.add(Component(..))`.
    pub(super) fn add_component(&mut self, entity: ExprId, written: &ast::Arguments, span: Span) -> ExprId {
        let ast = self.ast;
        let refusal = || {
            Diagnostic::new(
                Code::InvalidArgument,
                written.span,
                "`add` builds a component in place, as in `add(Body(mass: 2))`",
            )
        };
        let ([ast::Argument { name: None, value }], Some(Syntax::Call { callee, arguments })) =
            (&written.list[..], written.list.first().map(|only| &ast[only.value].kind))
        else {
            self.report(refusal());
            return self.invalid(span);
        };
        let class = match self.buried(|checker| checker.meaning(*callee, Expect::Any, Usage::Call)) {
            Meaning::Type(def, _) if self.program[def].kind == TypeDefKind::Component => Some(def),
            Meaning::Value(value) if self.is_invalid(value) => None,
            _ => {
                self.report(refusal());
                None
            }
        };
        let Some(class) = class.filter(|&class| self.resolution.check_buildable(class, ast[*callee].span)) else {
            return self.abandon(&Arguments::written(arguments, span));
        };
        let values = self.required_fields(class, arguments, ast[*value].span).unwrap_or_default();
        self.add(ExprKind::Add(entity, values), self.program[class].ty, span)
    }
}
