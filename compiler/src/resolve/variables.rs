//! Constants, globals and fields.

use super::markers::Preamble;
use super::{BodySyntax, Resolver, Scope};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BodyOwner, Constant, Definition, Field, FieldId, FieldKind, Global, Header, Inferred, ModuleId, Type, TypeDefId,
    TypeDefKind,
};
use crate::syntax::ast::{self, Declaration, ModifierKind, Variable, VariableKind};

impl Resolver {
    /// Whether a declaration in `def` gives an inherited field a new default, and so declares nothing.
    pub(super) fn overrides_default(&self, def: TypeDefId, declaration: &Declaration, variable: &Variable) -> bool {
        declaration.is(ModifierKind::Override)
            && matches!(variable.kind, VariableKind::Let | VariableKind::Var)
            && self.program[def].kind != TypeDefKind::Struct
    }

    pub(super) fn declare_variable(
        &mut self,
        module: ModuleId,
        owner: Option<TypeDefId>,
        declaration: &Declaration,
        variable: &Variable,
    ) {
        let scope = owner.map_or(Scope::of(module), |owner| self.scope_of(owner));
        let definition = match (variable.kind, owner) {
            (VariableKind::Const, _) => {
                let Some(value) = variable.value else { return self.lacks(variable.name, "a value", "= 1") };
                let header = self.header(module, variable.name, declaration.into(), &[]);
                let id = self.program.constants.next_id();
                let body = self.add_body(BodyOwner::Constant(id), scope, BodySyntax::Expr(value));
                let constant = Constant { header, owner, ty: Inferred::default(), body, value: Inferred::default() };
                Definition::Constant(self.program.constants.push(constant))
            }
            (_, Some(owner)) => self.declare_field(owner, declaration, variable),
            (_, None) => self.declare_global(module, declaration, variable),
        };
        if let Some(ty) = variable.ty {
            // A constant has one value, whatever the type arguments of its owner.
            let scope = if variable.kind == VariableKind::Const { Scope::of(module) } else { scope };
            self.annotations.push((definition, scope, ty));
        }
        self.define(owner, definition);
    }

    fn declare_global(&mut self, module: ModuleId, declaration: &Declaration, variable: &Variable) -> Definition {
        let is_extern = declaration.is(ModifierKind::Extern);
        let is_mutable = variable.kind == VariableKind::Var;
        let allowed: &[&str] = if is_extern && is_mutable { &["write_only"] } else { &[] };
        let header = self.header(module, variable.name, declaration.into(), allowed);
        let id = self.program.globals.next_id();
        let value = if is_extern { self.refuse_value(module, variable, "the host gives") } else { variable.value };
        let initial =
            value.map(|value| self.add_body(BodyOwner::Global(id), Scope::of(module), BodySyntax::Expr(value)));
        if !is_extern && initial.is_none() {
            self.lacks(variable.name, "an initial value", "= 0");
        } else if variable.ty.is_none() && variable.value.is_none() {
            self.lacks(variable.name, "a type", ": int");
        }
        let is_write_only = !allowed.is_empty() && self.attribute(&declaration.attributes, "write_only").is_some();
        self.program.globals.push(Global { header, ty: Inferred::default(), is_mutable, is_write_only, initial });
        self.program.modules[module].globals.push(id);
        Definition::Global(id)
    }

    fn declare_field(&mut self, owner: TypeDefId, declaration: &Declaration, variable: &Variable) -> Definition {
        let def = &self.program[owner];
        let (module, is_extern, position) = (def.header.module, def.is_extern, def.fields.len());
        let is_shared = declaration.is(ModifierKind::Shared) && def.kind == TypeDefKind::Component;
        let kind = match (variable.kind, is_shared) {
            (VariableKind::Require, true) => FieldKind::RequiredShared,
            (VariableKind::Require, false) => FieldKind::Sibling,
            (_, true) => FieldKind::Shared,
            (_, false) => FieldKind::Plain,
        };
        let is_mutable = variable.kind == VariableKind::Var || is_shared;
        let allowed: &[&str] = match variable.kind {
            VariableKind::Require => &[],
            VariableKind::Var if is_extern => &["export", "write_only"],
            _ => &["export"],
        };
        let header = self.header(module, variable.name, declaration.into(), allowed);
        let default = match variable.kind {
            VariableKind::Require => self.refuse_value(module, variable, "the entity gives"),
            _ if is_extern => self.refuse_value(module, variable, "the host gives"),
            _ => variable.value,
        };
        if variable.ty.is_none() && variable.value.is_none() {
            self.lacks(variable.name, "a type or a default", ": int");
        }
        let id = self.add_field(header, owner, position, default);
        let is_write_only = is_extern && self.attribute(&declaration.attributes, "write_only").is_some();
        let field = &mut self.program.fields[id];
        (field.kind, field.is_mutable, field.is_write_only) = (kind, is_mutable, is_write_only);
        self.program.type_defs[owner].fields.push(id);
        if is_shared {
            self.shared_fields.entry(variable.name.symbol).or_default().push(id);
        }
        self.declare_export(id, &declaration.attributes);
        Definition::Field(id)
    }

    /// Declares a field that is written in parentheses: one of a message or of a variant.
    pub(super) fn declare_listed_field(
        &mut self,
        owner: TypeDefId,
        position: usize,
        field: &ast::Parameter,
    ) -> FieldId {
        let scope = self.scope_of(owner);
        let header = self.header(scope.module, field.name, Preamble::from(field), &[]);
        let id = self.add_field(header, owner, position, field.default);
        match field.ty {
            Some(ty) => self.annotations.push((Definition::Field(id), scope, ty)),
            None if field.default.is_some() => {}
            None => {
                let message = "a field is written with a name and a type, as in `radius: float`";
                self.error(Code::IncompleteDeclaration, field.name.span, message);
            }
        }
        id
    }

    fn add_field(
        &mut self,
        header: Header,
        owner: TypeDefId,
        position: usize,
        default: Option<ast::ExprId>,
    ) -> FieldId {
        let (id, scope) = (self.program.fields.next_id(), self.scope_of(owner));
        let default =
            default.map(|value| self.add_body(BodyOwner::FieldDefault(owner, id), scope, BodySyntax::Expr(value)));
        self.program.fields.push(Field {
            header,
            owner,
            position: position as u32,
            ty: Inferred::default(),
            kind: FieldKind::Plain,
            is_mutable: false,
            is_write_only: false,
            default,
            export: Inferred::default(),
        })
    }

    /// Reports a value that is written although something else `gives` it.
    fn refuse_value(&self, module: ModuleId, variable: &Variable, gives: &str) -> Option<ast::ExprId> {
        let span = self.asts[module][variable.value?].span;
        let message = format!("{gives} `{}` its value, so none is written here", self.text(variable.name.symbol));
        self.error(Code::NeedlessDefinition, span, message);
        None
    }

    /// Reports that a declaration lacks `what`, of which `example` shows the form.
    pub(super) fn lacks(&self, name: ast::Name, what: &str, example: &str) {
        let written = self.text(name.symbol);
        let gap = if example.starts_with(':') { "" } else { " " };
        let error = Diagnostic::new(Code::IncompleteDeclaration, name.span, format!("`{written}` needs {what}"));
        self.report(error.with_help(format!("write it as in `{written}{gap}{example}`")));
    }

    pub(super) fn resolve_annotations(&mut self) {
        for alias in self.program.aliases.ids() {
            self.alias_target(alias);
        }
        for &(definition, scope, written) in &self.annotations {
            let mut ty = self.resolve_type(scope, written);
            let slot = match definition {
                Definition::Field(field) => {
                    if self.program[field].kind == FieldKind::Sibling && !self.can_be_required(ty) {
                        let shown = self.program.type_text(ty);
                        let message = format!("`require` binds a component or an interface, but `{shown}` is neither");
                        let error =
                            Diagnostic::new(Code::InvalidRequire, self.asts[scope.module][written].span, message);
                        self.report(error.with_help("for a shared field, write `require shared`"));
                        ty = Type::ERROR;
                    }
                    &self.program[field].ty
                }
                Definition::Global(global) => &self.program[global].ty,
                Definition::Constant(constant) => &self.program[constant].ty,
                _ => continue,
            };
            slot.settle(ty);
        }
    }

    fn can_be_required(&self, ty: Type) -> bool {
        self.program.types.has_error(ty)
            || matches!(self.program.named_kind(ty), Some(TypeDefKind::Component | TypeDefKind::Interface))
    }
}
