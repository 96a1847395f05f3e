//! What a name in a body stands for.

use super::calls::Callable;
use super::members::Special;
use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BodyOwner, Definition, ExprId, ExprKind, Input, ModuleId, Referent, Type, TypeDefId, TypeDefKind, TypeKind,
    TypeList, Value,
};
use crate::resolve::Lookup;
use crate::source::{Span, Symbol};
use crate::stack::with_room;
use crate::syntax::ast::{self, ExprKind as Syntax};

/// What a name, or a name after a dot, stands for. Only some of these are values.
pub(super) enum Meaning {
    Value(ExprId),
    Module(ModuleId),
    /// A type, with its type arguments unless they are to be inferred.
    Type(TypeDefId, Option<TypeList>),
    /// The variant at this position of such a type.
    Variant(TypeDefId, Option<TypeList>, u32),
    Function(Callable),
    /// A method that the compiler provides.
    Special(Special),
    Super,
}

/// What is done with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Value,
    Call,
    /// A dot follows.
    Qualifier,
}

impl Checker<'_> {
    pub(super) fn meaning(&mut self, expr: ast::ExprId, expect: Expect, usage: Usage) -> Meaning {
        if let Some(stand_in) = self.meaning_at_cursor(expr, expect) {
            return stand_in;
        }
        let (ast, span) = (self.ast, self.ast[expr].span);
        with_room(|| match &ast[expr].kind {
            Syntax::Name(symbol) => self.name(ast::Name { symbol: *symbol, span }, expect, usage),
            Syntax::Member { receiver, name, optional } => self.member(*receiver, *name, *optional, span),
            Syntax::Generic { base, arguments } => self.with_type_arguments(*base, arguments, usage, span),
            Syntax::Super => Meaning::Super,
            _ => Meaning::Value(self.postfix_operand(expr)),
        })
    }

    pub(super) fn no_meaning(&mut self, span: Span) -> Meaning {
        Meaning::Value(self.invalid(span))
    }

    pub(super) fn value_of(&mut self, meaning: Meaning, expect: Expect, span: Span) -> ExprId {
        let (found, help) = match meaning {
            Meaning::Value(value) => return value,
            Meaning::Function(callable) => return self.function_value(callable, expect, span),
            Meaning::Variant(def, arguments, position) => {
                return self.variant_value(def, arguments, position, expect, span);
            }
            Meaning::Special(_) => {
                return self.fail(Code::WrongKindOfName, span, "this built-in method can only be called");
            }
            Meaning::Super => {
                return self.fail(Code::InvalidSuper, span, "`super` is written as `super.name()` or `super()`");
            }
            Meaning::Module(module) => (Definition::Module(module), "name something in it after a dot"),
            Meaning::Type(def, _) => (
                Definition::Type(def),
                match self.program[def].kind {
                    TypeDefKind::Enum => "name one of its variants after a dot",
                    TypeDefKind::Component | TypeDefKind::Interface => {
                        "to look one up, write it in `< >`, as in `get<Body>()`"
                    }
                    _ => "to build one, add `( )`",
                },
            ),
        };
        let message = format!("{} is not a value", self.resolution.describe(found));
        let error = Diagnostic::new(Code::WrongKindOfName, span, message);
        self.reject(match found {
            Definition::Type(def) if self.is_built_from_nothing(def) => error.with_fix(help, span.after(), "()"),
            _ => error.with_help(help),
        })
    }

    fn is_built_from_nothing(&self, def: TypeDefId) -> bool {
        let (program, declared) = (self.program, &self.program[def]);
        matches!(declared.kind, TypeDefKind::Struct | TypeDefKind::Message | TypeDefKind::Class)
            && program.named(declared.ty).is_some()
            && !(declared.is_abstract || declared.is_extern)
            && program.all_fields(def).into_iter().all(|field| program.default_of(def, field).is_some())
    }

    /// Whether no value in scope has this name, so that it can only be a variant of an expected enum.
    pub(super) fn is_unknown(&self, name: Symbol) -> bool {
        !self.is_near(name)
            && match self.resolution.lookup(self.scope, name) {
                Lookup::Found(Definition::Module(module)) => self.resolution.task_of_cues(module).is_none(),
                found => matches!(found, Lookup::Missing),
            }
    }

    /// Whether this name stands for nothing at all, not even for a variant.
    pub(super) fn is_undeclared(&self, name: ast::Name, expect: Expect) -> bool {
        !self.is_near(name.symbol)
            && matches!(self.resolution.lookup(self.scope, name.symbol), Lookup::Missing)
            && self.expected_variant(name, expect).is_none()
            && self.enum_with_variant(name.symbol).is_none()
    }

    pub(super) fn is_unknown_or_generic(&self, name: Symbol) -> bool {
        !self.is_near(name)
            && match self.resolution.lookup(self.scope, name) {
                Lookup::Found(Definition::Function(function)) => !self.program[function].generics.is_empty(),
                found => matches!(found, Lookup::Missing | Lookup::Found(Definition::Type(_) | Definition::Module(_))),
            }
    }

    /// Whether `expr` is the name of a generic type, without its type arguments.
    pub(super) fn names_generic_type(&self, expr: ast::ExprId) -> bool {
        matches!(self.ast[expr].kind, Syntax::Name(name) if !self.is_near(name) && matches!(
            self.resolution.lookup(self.scope, name),
            Lookup::Found(Definition::Type(def)) if !self.program[def].generics.is_empty()
        ))
    }

    fn is_near(&self, name: Symbol) -> bool {
        self.visible_local(name).is_some() || self.earlier_parameter(name).is_some() || self.own_member(name).is_some()
    }

    fn name(&mut self, name: ast::Name, expect: Expect, usage: Usage) -> Meaning {
        let (symbol, span) = (name.symbol, name.span);
        // A number called `max` does not get in the way of calling `max`.
        let calls_outer = |checker: &Self| {
            usage == Usage::Call
                && matches!(
                    checker.resolution.lookup(checker.scope, symbol),
                    Lookup::Found(Definition::Function(_) | Definition::Type(_))
                )
        };
        let is_callable = |checker: &Self, ty| {
            matches!(checker.types.kind(checker.typing.peel(ty).1), TypeKind::Function(_) | TypeKind::Error)
        };
        let parameter = self.earlier_parameter(symbol).filter(|_| self.visible_local(symbol).is_none());
        let parameter =
            parameter.map(|(position, ty, at)| self.input(Input::Parameter(position), Some(symbol), ty, at));
        if let Some(local) = self.visible_local(symbol).or(parameter) {
            let calls_method =
                || usage == Usage::Call && matches!(self.own_member(symbol), Some(Definition::Function(_)));
            if is_callable(self, self.body[local].ty) || !calls_outer(self) && !calls_method() {
                self.body.references.push((span, Referent::Local(local)));
                return Meaning::Value(self.read_narrowed(local, span));
            }
        }
        match self.own_member(symbol) {
            Some(Definition::Field(field))
                if calls_outer(self)
                    && (self.is_out_of_reach(field) || !is_callable(self, self.analysis.field_type(field))) => {}
            Some(member) => return self.bare_member(member, name),
            None => {}
        }
        let found =
            self.hidden_by_own_global(symbol).map_or_else(|| self.resolution.lookup(self.scope, symbol), Lookup::Found);
        let yields_to_variant = !matches!(found, Lookup::Found(Definition::Global(_) | Definition::Constant(_)));
        if let Some(variant) = self.expected_variant(name, expect).filter(|_| yields_to_variant) {
            return variant;
        }
        let is_component = self.host.is_some_and(|host| self.program[host].kind == TypeDefKind::Component);
        if is_component && self.is_component_builtin(symbol) && (usage == Usage::Call || self.text(symbol) == "entity")
        {
            let Some(receiver) = self.receiver(&format!("`{}`", self.text(symbol)), span) else {
                return self.no_meaning(span);
            };
            return self.member_of_value(receiver, name, span);
        }
        match found {
            Lookup::Found(definition) => {
                self.resolution.refer(span, definition);
                self.item(definition, usage, span)
            }
            Lookup::Failed => self.no_meaning(span),
            Lookup::Missing => self.unknown(name, expect),
        }
    }

    /// In a parameter's default: the position, type and place of an earlier parameter.
    fn earlier_parameter(&self, name: Symbol) -> Option<(u32, Type, Span)> {
        let BodyOwner::ParameterDefault(function, position) = self.owner else { return None };
        let mut earlier = (0..position).zip(&self.program[function].parameters);
        earlier
            .find(|(_, parameter)| parameter.name == name)
            .map(|(position, parameter)| (position, parameter.ty, parameter.span))
    }

    fn expected_enum(&self, expect: Expect) -> Option<TypeDefId> {
        self.program.named(self.typing.peel(expect.ty()?).1).filter(|&def| self.program[def].kind == TypeDefKind::Enum)
    }

    fn expected_variant(&self, name: ast::Name, expect: Expect) -> Option<Meaning> {
        let found = *self.program[self.expected_enum(expect)?].members.get(&name.symbol)?;
        let Definition::Variant(def, position) = found else { return None };
        self.resolution.refer(name.span, found);
        Some(Meaning::Variant(def, None, position))
    }

    /// What something declared outside the body means in it.
    pub(super) fn item(&mut self, definition: Definition, usage: Usage, span: Span) -> Meaning {
        let program = self.program;
        Meaning::Value(match definition {
            Definition::Module(module) => return Meaning::Module(module),
            Definition::Type(def) => return Meaning::Type(def, None),
            Definition::Function(function) => return Meaning::Function(Callable::free(program, function, span)),
            Definition::Variant(def, position) => return Meaning::Variant(def, None, position),
            Definition::Alias(_) if usage != Usage::Value => {
                return self.applied_type(definition, TypeList::default(), span);
            }
            Definition::Prefab(prefab) => self.constant(Value::Prefab(prefab), Type::PREFAB, span),
            Definition::Constant(constant) => match self.analysis.constant(constant) {
                Some((value, ty)) => self.constant(value, ty, span),
                None => self.invalid(span),
            },
            Definition::Global(global) => {
                let read = self.add(ExprKind::Global(global), self.analysis.global_type(global), span);
                self.write_only_reads
                    .extend(program[global].is_write_only.then_some((read, program[global].header.name)));
                read
            }
            Definition::Alias(_) | Definition::Generic(_) | Definition::Field(_) => {
                self.resolution.wrong_kind(span, definition, "a value");
                self.invalid(span)
            }
        })
    }

    fn applied_type(&mut self, definition: Definition, arguments: TypeList, span: Span) -> Meaning {
        let ty = self.resolution.apply_type(self.scope, definition, arguments, span);
        match self.program.declaration(ty) {
            Some((def, arguments)) => Meaning::Type(def, Some(arguments)),
            None if ty == Type::ERROR => self.no_meaning(span),
            None => Meaning::Value(self.fail(
                Code::WrongKindOfName,
                span,
                format!("the type `{}` is not a value", self.show(ty)),
            )),
        }
    }

    fn with_type_arguments(
        &mut self,
        base: ast::ExprId,
        written: &[ast::TypeExprId],
        usage: Usage,
        span: Span,
    ) -> Meaning {
        let arguments: TypeList = written.iter().map(|&argument| self.resolve_type(argument)).collect();
        if let Syntax::Name(name) = self.ast[base].kind
            && let Lookup::Found(alias @ Definition::Alias(_)) = self.resolution.lookup(self.scope, name)
            && !self.is_near(name)
        {
            self.resolution.refer(self.ast[base].span, alias);
            return self.applied_type(alias, arguments, span);
        }
        match self.meaning(base, Expect::Any, usage) {
            Meaning::Type(def, None) => self.applied_type(Definition::Type(def), arguments, span),
            Meaning::Function(callable) => match self.give_type_arguments(callable, &arguments, span) {
                Some(callable) => Meaning::Function(callable),
                None => self.no_meaning(span),
            },
            Meaning::Value(value) if self.is_invalid(value) => Meaning::Value(value),
            _ => Meaning::Value(self.fail(
                Code::TypeArgumentCount,
                span,
                "only a generic function or type takes type arguments",
            )),
        }
    }

    fn unknown(&mut self, name: ast::Name, expect: Expect) -> Meaning {
        let (program, written) = (self.program, self.text(name.symbol));
        // After a mistake nothing is known of the place, which might have taken a variant or a state.
        let may_fit = expect.ty() == Some(Type::ERROR)
            && (self.enum_with_variant(name.symbol).is_some() || self.is_some_state(name.symbol));
        if may_fit || self.state.into_iter().chain(self.host).any(|def| self.resolution.damaged_types.contains(&def)) {
            return self.no_meaning(name.span);
        }
        let error = if let Some(def) =
            self.enum_with_variant(name.symbol).filter(|_| self.expected_enum(expect).is_none())
        {
            let full = format!("{}.{written}", self.resolution.type_name(def));
            let message = format!("nothing here tells which enum `{written}` belongs to; write `{full}`");
            Diagnostic::new(Code::UnknownName, name.span, message).with_fix(format!("write `{full}`"), name.span, full)
        } else {
            let types = self.state.into_iter().chain(self.host).chain(self.expected_enum(expect));
            let members =
                types.filter(|_| self.resolution.can_suggest()).flat_map(|def| self.member_names(program[def].ty));
            let locals = self.visible_names().iter().take_while(|_| self.resolution.can_suggest());
            self.resolution.unknown_name(
                self.scope,
                name,
                "name",
                locals.map(|&name| self.text(name)).chain(members).collect(),
            )
        };
        Meaning::Value(self.reject(error))
    }

    fn is_some_state(&self, name: Symbol) -> bool {
        let mut candidates = self.program.type_defs.iter().take_while(|_| self.resolution.can_suggest());
        candidates.any(|(_, def)| def.kind == TypeDefKind::State && def.header.name == name)
    }

    fn enum_with_variant(&self, name: Symbol) -> Option<TypeDefId> {
        let candidates = self.program.type_defs.iter().take_while(|_| self.resolution.can_suggest());
        let mut enums = candidates.filter(|(_, def)| matches!(def.members.get(&name), Some(Definition::Variant(..))));
        enums.next().map(|(id, _)| id)
    }
}
