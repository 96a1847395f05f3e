//! Functions, methods and their signatures.

use super::{BodySyntax, Resolver, Scope, Within};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BodyOwner, Definition, Function, FunctionId, Implementation, ModuleId, NEGATE, Parameter, Receiver, Type,
    TypeDefId, TypeDefKind,
};
use crate::syntax::ast::{self, Declaration, DeclarationId, DeclarationKind, ExprKind, ModifierKind};

const OPERATORS: [&str; 5] = ["+", "-", "*", "/", "%"];

impl Resolver {
    pub(super) fn declare_function(
        &mut self,
        module: ModuleId,
        owner: Option<TypeDefId>,
        syntax: DeclarationId,
        written: &ast::Function,
    ) {
        let ast = self.ast(module);
        let declaration = &ast[syntax];
        let id = self.function_syntax.push(syntax);
        let scope = Scope { module, within: Within::Function(id) };
        let mut header = self.header(module, written.name, declaration.into(), &[]);
        if self.text(header.name) == "-" && written.parameters.is_empty() {
            header.name = self.program.names.intern(NEGATE);
        }
        let receiver = match owner.map(|owner| self.program[owner].kind) {
            None => Receiver::None,
            Some(kind) if kind != TypeDefKind::Interface && declaration.is(ModifierKind::Static) => Receiver::None,
            Some(TypeDefKind::Struct | TypeDefKind::Enum) if declaration.is(ModifierKind::Mut) => Receiver::Mutable,
            Some(_) => Receiver::Plain,
        };
        let inherited = owner.iter().map(|&owner| &self.program[owner]);
        let mut generics: Vec<_> =
            inherited.flat_map(|def| def.generics.iter().copied().chain(def.implementer)).collect();
        let inherited_generics = generics.len();
        generics.extend(self.declare_generics(scope, &written.generics));
        self.check_distinct(written.parameters.iter().map(|parameter| parameter.name), "as a parameter");
        let parameters = (0..).zip(&written.parameters).map(|(position, parameter)| {
            self.check_attributes(module, &parameter.attributes, |_| false);
            let owner = BodyOwner::ParameterDefault(id, position);
            let default = parameter.default.map(|value| self.add_body(owner, scope, BodySyntax::Expr(value)));
            Parameter { name: parameter.name.symbol, span: parameter.name.span, ty: Type::ERROR, default }
        });
        let parameters = parameters.collect();
        let implementation = self.implementation(scope, id, owner, declaration, written);
        self.program.functions.push(Function {
            header,
            owner,
            receiver,
            generics,
            inherited_generics,
            extra_bounds: Vec::new(),
            parameters,
            result: Type::UNIT,
            waits: written.is_task,
            implementation,
            overrides: None,
        });
        if let Some(owner) = owner {
            self.program.type_defs[owner].functions.push(id);
        }
        self.define(owner, Definition::Function(id));
    }

    fn implementation(
        &mut self,
        scope: Scope,
        id: FunctionId,
        owner: Option<TypeDefId>,
        declaration: &Declaration,
        written: &ast::Function,
    ) -> Implementation {
        let marked = |word| self.library_attribute(scope.module, &declaration.attributes, word);
        let primitive_name = |attribute: &ast::Attribute| {
            if attribute.arguments.list.is_empty() {
                return self.text(written.name.symbol).to_owned();
            }
            self.text_argument(scope.module, attribute).unwrap_or_default()
        };
        let def = owner.map(|owner| &self.program[owner]);
        let bodiless = if let Some(intrinsic) = marked("intrinsic") {
            Some(Implementation::Intrinsic(primitive_name(intrinsic)))
        } else if let Some(native) = marked("native") {
            Some(Implementation::Native { name: primitive_name(native), is_pure: marked("pure").is_some() })
        } else if declaration.is(ModifierKind::Extern) || def.is_some_and(|def| def.is_extern) {
            Some(Implementation::Extern)
        } else if declaration.is(ModifierKind::Abstract) {
            Some(Implementation::Abstract)
        } else {
            None
        };
        match (written.body, bodiless) {
            (None, Some(bodiless)) => bodiless,
            (None, None) if def.is_some_and(|def| def.kind == TypeDefKind::Interface) => Implementation::Abstract,
            (None, None) => {
                self.lacks(written.name, "a body", "(..) { .. }");
                Implementation::Extern
            }
            (Some(block), bodiless) => {
                if let Some(bodiless) = bodiless {
                    let word = if bodiless == Implementation::Abstract { "abstract" } else { "extern" };
                    let message = format!("`{}` is `{word}`, so it has no body", self.text(written.name.symbol));
                    self.error(Code::NeedlessDefinition, written.name.span, message);
                }
                Implementation::Body(self.add_body(BodyOwner::Function(id), scope, BodySyntax::Block(block)))
            }
        }
    }

    pub(super) fn resolve_signatures(&mut self) {
        for id in self.program.functions.ids() {
            let module = self.program[id].header.module;
            let scope = Scope { module, within: Within::Function(id) };
            let ast = self.ast(module);
            let declaration = &ast[self.function_syntax[id]];
            let DeclarationKind::Function(written) = &declaration.kind else { continue };
            for (position, parameter) in written.parameters.iter().enumerate() {
                match parameter.ty {
                    Some(ty) => self.program.functions[id].parameters[position].ty = self.resolve_type(scope, ty),
                    None => self.lacks(parameter.name, "a type", ": int"),
                }
            }
            if let Some(result) = written.result {
                self.program.functions[id].result = self.resolve_type(scope, result);
            }
            if let Some(clause) = self.library_attribute(module, &declaration.attributes, "where") {
                self.resolve_where(id, scope, clause);
            }
            self.check_generics(id, written);
            self.check_operator(id, written);
        }
        self.check_main();
    }

    fn resolve_where(&mut self, id: FunctionId, scope: Scope, clause: &ast::Attribute) {
        for argument in &clause.arguments.list {
            let is_named =
                |generic: &&_| argument.name.is_some_and(|name| self.program.generics[**generic].name == name.symbol);
            let generic = self.program[id].generics.iter().find(is_named).copied();
            let value = &self.asts[scope.module][argument.value];
            let bound = match value.kind {
                ExprKind::Name(symbol) => self.named_bound(scope, ast::Name { symbol, span: value.span }),
                _ => None,
            };
            match generic.zip(bound) {
                Some(extra) => self.program.functions[id].extra_bounds.push(extra),
                None => self.error(Code::InvalidAttribute, clause.span, "`@where` is written as in `@where(T: Ord)`"),
            }
        }
    }

    fn check_generics(&self, id: FunctionId, written: &ast::Function) {
        let function = &self.program[id];
        let Some(generic) = written.generics.first() else { return };
        let reason = match function.implementation {
            _ if function.owner.is_some_and(|owner| self.program[owner].kind == TypeDefKind::Interface) => {
                "a member of an interface"
            }
            Implementation::Abstract => "an `abstract` method",
            Implementation::Extern if written.body.is_none() => "an `extern` function",
            _ => return,
        };
        let error = Diagnostic::new(Code::InvalidGenerics, generic.name.span, format!("{reason} cannot be generic"));
        self.report(error.with_note("generic code is compiled for each use, so its body has to be known at the call"));
    }

    fn check_operator(&self, id: FunctionId, written: &ast::Function) {
        let (function, name) = (&self.program[id], self.text(written.name.symbol));
        if name.starts_with(|first: char| first == '_' || !first.is_ascii_punctuation()) {
            return;
        }
        let problem = if !OPERATORS.contains(&name) {
            format!("`{name}` cannot be given a meaning; only `+ - * / %` can")
        } else if function.receiver != Receiver::Plain || function.waits {
            format!("the operator `{name}` must be a plain method of the type on its left")
        } else if function.parameters.len() != 1 && self.text(function.header.name) != NEGATE {
            format!("the operator `{name}` takes one parameter, for the value on its right")
        } else {
            return;
        };
        self.error(Code::InvalidSignature, written.name.span, problem);
    }

    fn check_main(&self) {
        let Some(main) = self.program.main().map(|main| &self.program[main]) else { return };
        if !main.parameters.is_empty() || !main.generics.is_empty() || ![Type::UNIT, Type::ERROR].contains(&main.result)
        {
            let error =
                Diagnostic::new(Code::InvalidSignature, main.header.span, "`main` takes nothing and gives nothing");
            self.report(error.with_help("write `fn main()`, or `task main()` if it waits"));
        }
    }
}
