//! A type against its base: where its fields go, and what its members replace.

use super::{BodySyntax, Resolver};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BodyOwner, Definition, FieldId, FieldKind, FunctionId, Implementation, Receiver, Type, TypeDefId, TypeDefKind,
};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, DeclarationId, DeclarationKind, ModifierKind, VariableKind};

impl Resolver {
    /// Relates the members of `def` to those of its base, which has been through this already.
    pub(super) fn inherit(&mut self, def: TypeDefId) {
        let inherited: usize = self.program.lineage(def).skip(1).map(|base| self.program[base].fields.len()).sum();
        for field in self.program[def].fields.clone() {
            self.program.fields[field].position += inherited as u32;
        }
        let mut members: Vec<_> = self.program[def].members.iter().map(|(&name, &member)| (name, member)).collect();
        members.sort_by_key(|&(name, _)| name);
        for (name, member) in members {
            match (member, self.inherited_member(def, name)) {
                (Definition::Function(method), inherited) => self.inherit_method(def, method, inherited),
                (_, Some(inherited)) => self.hides_inherited(member, inherited),
                (_, None) => {}
            }
            if self.program[def].kind == TypeDefKind::Component && self.text(name) == "entity" {
                let span = self.program.header(member).map_or_else(Span::default, |header| header.span);
                self.error(Code::DuplicateName, span, "every component already has `entity`, the entity that it is on");
            }
        }
        for declaration in std::mem::take(&mut self.type_syntax[def].overridden_fields) {
            self.override_default(def, declaration);
        }
    }

    fn inherited_member(&self, def: TypeDefId, name: Symbol) -> Option<Definition> {
        self.program.class_member(self.program.lineage(def).nth(1)?, name)
    }

    fn hides_inherited(&self, member: Definition, inherited: Definition) {
        let (Some(own), Some(theirs)) = (self.program.header(member), self.program.header(inherited)) else { return };
        let name = self.text(own.name);
        let error = if let (Definition::Field(_), Definition::Field(_)) = (member, inherited) {
            let message = format!("the field `{name}` is inherited; to change its default, write `override` in front");
            Diagnostic::new(Code::MissingOverride, own.span, message)
        } else {
            Diagnostic::new(Code::DuplicateName, own.span, format!("{} is inherited already", self.describe(inherited)))
        };
        self.report(error.with_related(theirs.span, "inherited from here"));
    }

    /// The error for `what`, which replaces something at `replaced` without saying so.
    pub(super) fn missing_override(&self, what: &str, span: Span, keyword: Span, replaced: Span) {
        let message = format!("{what} replaces an inherited one, so it needs `override`");
        self.report(
            Diagnostic::new(Code::MissingOverride, span, message)
                .with_related(replaced, "this is what it replaces")
                .with_fix("add `override`", keyword.before(), "override "),
        );
    }

    /// Reports an `override` in `def` that replaces nothing, unless its bases are in doubt.
    pub(super) fn needless_override(&self, def: TypeDefId, noun: &str, name: &str, span: Span, known: Vec<&str>) {
        if !self.damaged_types.contains(&def) {
            let message = format!("`{}` inherits no {noun} `{name}` to override", self.type_name(def));
            self.report(self.suggest(Diagnostic::new(Code::InvalidOverride, span, message), name, known));
        }
    }

    fn inherited_names(&self, def: TypeDefId) -> Vec<&str> {
        let bases = self.program.lineage(def).skip(1).filter(|_| self.can_suggest());
        bases.flat_map(|base| self.program[base].members.keys()).map(|&name| self.text(name)).collect()
    }

    fn inherit_method(&mut self, def: TypeDefId, id: FunctionId, inherited: Option<Definition>) {
        let program = &self.program;
        let (method, ast) = (&program[id], self.ast(program[def].header.module));
        let declaration = &ast[self.function_syntax[id]];
        let DeclarationKind::Function(written) = &declaration.kind else { return };
        let (name, span) = (self.text(written.name.symbol), method.header.span);
        let says_override = declaration.is(ModifierKind::Override) && method.receiver != Receiver::None;
        let can_extend = matches!(program[def].kind, TypeDefKind::Class | TypeDefKind::Component);
        if method.implementation == Implementation::Abstract && can_extend && !program[def].is_abstract {
            let message = format!("`{name}` is abstract, so `{}` must be `abstract` too", self.type_name(def));
            let keyword = ast[self.type_syntax[def].declaration].span;
            let error = Diagnostic::new(Code::InvalidModifier, span, message);
            self.report(error.with_related(keyword.until(program[def].header.span), "write `abstract` here"));
        }
        let replaced = match inherited {
            Some(Definition::Function(replaced))
                if method.receiver != Receiver::None && program[replaced].receiver != Receiver::None =>
            {
                replaced
            }
            // A static function is found by the name of its own class, so it may hide that of a base.
            Some(Definition::Function(other)) if method.receiver == program[other].receiver => return,
            Some(other) => return self.hides_inherited(Definition::Function(id), other),
            None => {
                if says_override && program.interface_methods(def, method.header.name).is_empty() {
                    self.needless_override(def, "method", name, span, self.inherited_names(def));
                }
                return;
            }
        };
        let is_generic = |function: FunctionId| program[function].generics.len() > program[function].inherited_generics;
        if !self.is_visible(method.header.module, Definition::Function(replaced)) {
            return self.note_use(method.header.module, span, Definition::Function(replaced));
        } else if is_generic(replaced) || is_generic(id) {
            let message = format!("`{name}` cannot be overridden this way, since a generic method is never virtual");
            let error = Diagnostic::new(Code::InvalidOverride, span, message);
            return self.report(error.with_related(program[replaced].header.span, "the inherited method"));
        } else if !says_override {
            self.missing_override(
                &format!("the method `{name}`"),
                span,
                written.keyword,
                program[replaced].header.span,
            );
        } else {
            self.check_same_signature(program[def].ty, id, replaced, true);
        }
        self.program.functions[id].overrides = Some(replaced);
    }

    /// Reports the first way in which `method` differs from `model`, both being members of `ty`. An
    /// override has to keep names and defaults too, while the implementation of an interface does not.
    pub(super) fn check_same_signature(&self, ty: Type, method: FunctionId, model: FunctionId, is_override: bool) {
        let program = &self.program;
        let (own, theirs) = (&program[method], &program[model]);
        let (Some(own_owner), Some(their_owner)) = (own.owner, theirs.owner) else { return };
        let differs = |own: Type, theirs: Type| {
            let (own, theirs) =
                (program.as_member_of(ty, own_owner, own), program.as_member_of(ty, their_owner, theirs));
            let is_sound = !program.types.has_error(own) && !program.types.has_error(theirs);
            (own != theirs && is_sound).then(|| program.type_text(theirs))
        };
        let parameter_problem = own.parameters.iter().zip(&theirs.parameters).find_map(|(own, theirs)| {
            let name = self.text(own.name);
            let problem = if let Some(wanted) = differs(own.ty, theirs.ty) {
                format!("take `{name}` as `{wanted}`")
            } else if is_override && own.name != theirs.name && self.text(own.name) != "_" {
                format!("call this parameter `{}`", self.text(theirs.name))
            } else if is_override && own.default.is_some() != theirs.default.is_some() {
                format!("give `{name}` {}", if own.default.is_some() { "no default" } else { "the same default" })
            } else {
                return None;
            };
            Some((own.span, problem))
        });
        let (span, problem) = if own.waits != theirs.waits {
            (own.header.span, format!("be a `{}`", if theirs.waits { "task" } else { "fn" }))
        } else if own.parameters.len() != theirs.parameters.len() {
            (own.header.span, format!("take {}", super::counted(theirs.parameters.len(), "parameter")))
        } else if let Some(problem) = parameter_problem {
            problem
        } else if let Some(wanted) = differs(own.result, theirs.result) {
            (own.header.span, format!("give `{wanted}`"))
        } else {
            return;
        };
        let (name, source) = (self.text(own.header.name), self.type_name(their_owner));
        let message = format!("`{name}` must {problem}, as it does in `{source}`");
        self.report(
            Diagnostic::new(Code::SignatureMismatch, span, message).with_related(theirs.header.span, "declared here"),
        );
    }

    fn override_default(&mut self, def: TypeDefId, declaration: DeclarationId) {
        let scope = self.scope_of(def);
        let ast = self.ast(scope.module);
        let DeclarationKind::Variable(variable) = &ast[declaration].kind else { return };
        let Some(field) = self.overridden_field(def, variable) else { return };
        let Some(value) = variable.value else { return self.lacks(variable.name, "its new default", "= 1") };
        let body = self.add_body(BodyOwner::FieldDefault(def, field), scope, BodySyntax::Expr(value));
        self.sources[body].repeated_type = variable.ty.map(|ty| (self.resolve_type(scope, ty), ast[ty].span));
        if let Some(first) = self.program.type_defs[def].overridden_defaults.insert(field, body) {
            self.duplicate(variable.name, self.program[first].span, "with a new default");
        }
    }

    fn overridden_field(&self, def: TypeDefId, variable: &ast::Variable) -> Option<FieldId> {
        let (name, span) = (self.text(variable.name.symbol), variable.name.span);
        let Some(Definition::Field(id)) = self.inherited_member(def, variable.name.symbol) else {
            self.needless_override(def, "field", name, span, self.inherited_names(def));
            return None;
        };
        self.note_use(self.program[def].header.module, span, Definition::Field(id));
        let field = &self.program[id];
        let error = |message| {
            Diagnostic::new(Code::InvalidOverride, span, message).with_related(field.header.span, "declared here")
        };
        if matches!(field.kind, FieldKind::Sibling | FieldKind::RequiredShared) {
            self.report(error(format!("`{name}` is bound by `require`, so it has no default to change")));
            return None;
        }
        if field.is_mutable != (variable.kind == VariableKind::Var) {
            let keyword = if field.is_mutable { "var" } else { "let" };
            let mismatch = error(format!("`{name}` is a `{keyword}` field, and stays one"));
            self.report(mismatch.with_fix(format!("write `{keyword}`"), variable.keyword, keyword));
        }
        Some(id)
    }
}
