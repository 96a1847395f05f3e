//! The first walk over each file, which gives every item and member its row and its name.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::markers::Preamble;
use super::{BodySyntax, ParsedModule, Resolver, Scope, TypeSyntax, Within};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Alias, Blueprint, BodyOwner, Bound, Definition, Generic, GenericId, Header, Inferred, Module, ModuleId, Prefab,
    StateInfo, Test, Type, TypeDef, TypeDefId, TypeDefKind, TypeKind, Variant, VectorKind, Visibility,
};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, Ast, DeclarationId, DeclarationKind, ModifierKind, TypeDeclarationKind};

impl Resolver {
    pub(super) fn declare_module(&mut self, parsed: ParsedModule) -> ModuleId {
        let ParsedModule { path, ast, is_library } = parsed;
        let (file, package) = (ast.file, ast.package);
        let module = Module { path, file, is_library, package, items: FxHashMap::default(), globals: Vec::new() };
        let module = self.program.modules.push(module);
        let ast = Rc::new(ast);
        self.asts.push(Rc::clone(&ast));
        let mut test_titles = FxHashMap::default();
        for &item in &ast.items {
            if !self.admit(&ast[item], None) {
                continue;
            }
            match &ast[item].kind {
                DeclarationKind::Variable(variable) => self.declare_variable(module, None, &ast[item], variable),
                DeclarationKind::Function(function) => self.declare_function(module, None, item, function),
                DeclarationKind::Type(declared) => self.declare_type(module, item, declared),
                DeclarationKind::Alias(alias) => self.declare_alias(module, &ast[item], alias),
                DeclarationKind::Prefab(prefab) => {
                    let header = self.header(module, prefab.name, (&ast[item]).into(), &[]);
                    self.prefab_syntax.push(item);
                    let id = self.program.prefabs.push(Prefab { header, base: None, blueprint: Blueprint::default() });
                    self.define(None, Definition::Prefab(id));
                }
                other => {
                    self.check_attributes(module, &ast[item].attributes, |_| false);
                    if let DeclarationKind::Test(test) = other {
                        self.declare_test(module, test, &mut test_titles);
                    }
                }
            }
        }
        module
    }

    /// Files a definition under its name, in a type or else in its module.
    pub(super) fn define(&mut self, owner: Option<TypeDefId>, definition: Definition) {
        let Some(&Header { name, span, module, visibility, .. }) = self.program.header(definition) else { return };
        let is_prelude = owner.is_none() && visibility != Visibility::Private && self.is_core(module);
        let table = match owner {
            Some(owner) => &mut self.resolution.program.type_defs[owner].members,
            None => &mut self.resolution.program.modules[module].items,
        };
        let mut first = *table.entry(name).or_insert(definition);
        if is_prelude {
            first = *self.program.prelude.entry(name).or_insert(first);
        }
        if let Some(earlier) = self.program.header(first).filter(|_| first != definition) {
            let place = match (first, definition, owner) {
                (Definition::Function(_), Definition::Function(_), _) => "here, and there is no overloading".to_owned(),
                (.., Some(owner)) => format!("in `{}`", self.type_name(owner)),
                (.., None) => "in this file".to_owned(),
            };
            self.duplicate(ast::Name { symbol: name, span }, earlier.span, &place);
        }
    }

    /// Reports each name that repeats an earlier one of the list.
    pub(super) fn check_distinct(&self, names: impl IntoIterator<Item = ast::Name>, place: &str) {
        let mut seen = FxHashMap::<Symbol, Span>::default();
        for name in names.into_iter().filter(|name| self.text(name.symbol) != "_") {
            if let Some(first) = seen.insert(name.symbol, name.span) {
                self.duplicate(name, first, place);
            }
        }
    }

    pub(super) fn declare_generics(&mut self, scope: Scope, written: &[ast::GenericParameter]) -> Vec<GenericId> {
        self.check_distinct(written.iter().map(|generic| generic.name), "as a type parameter");
        let declare = |generic: &ast::GenericParameter| {
            let ast::Name { symbol: name, span } = generic.name;
            let id = self.program.generics.push(Generic { name, span, bounds: Vec::new() });
            self.bounds.extend(generic.bounds.iter().map(|&bound| (id, scope, bound)));
            id
        };
        written.iter().map(declare).collect()
    }

    fn declare_alias(&mut self, module: ModuleId, declaration: &ast::Declaration, alias: &ast::Alias) {
        let header = self.header(module, alias.name, declaration.into(), &[]);
        let scope = Scope { module, within: Within::Alias(self.program.aliases.next_id()) };
        let generics = self.declare_generics(scope, &alias.generics);
        self.alias_sources.push((alias.ty, Cell::new(false)));
        let id = self.program.aliases.push(Alias { header, generics, target: Inferred::default() });
        self.define(None, Definition::Alias(id));
    }

    fn declare_test(&mut self, module: ModuleId, test: &ast::Test, titles: &mut FxHashMap<Box<str>, Span>) {
        if let Some(first) = titles.insert(test.name.clone(), test.name_span) {
            let message = format!("this file already has a test called \"{}\"", test.name);
            self.report(Diagnostic::new(Code::DuplicateName, test.name_span, message).with_related(first, "the first"));
        }
        let owner = BodyOwner::Test(self.program.tests.next_id());
        let body = self.add_body(owner, Scope::of(module), BodySyntax::Block(test.body));
        self.program.tests.push(Test { title: test.name.to_string(), span: test.name_span, module, body });
    }

    fn declare_type(&mut self, module: ModuleId, id: DeclarationId, declared: &ast::TypeDeclaration) {
        let ast = self.ast(module);
        let declaration = &ast[id];
        let kind = match declared.kind {
            TypeDeclarationKind::Struct => TypeDefKind::Struct,
            TypeDeclarationKind::Enum => TypeDefKind::Enum,
            TypeDeclarationKind::Class => TypeDefKind::Class,
            TypeDeclarationKind::Interface => TypeDefKind::Interface,
            TypeDeclarationKind::Component => TypeDefKind::Component,
            TypeDeclarationKind::Message => TypeDefKind::Message,
        };
        let allowed: &[&str] = match kind {
            TypeDefKind::Component if declaration.is(ModifierKind::Extern) => &["order", "export"],
            TypeDefKind::Component => &["order"],
            _ => &[],
        };
        let header = self.header(module, declared.name, declaration.into(), allowed);
        let def = self.add_type(header, kind, id, &declared.generics);
        if self.library_attribute(module, &declaration.attributes, "builtin").is_some() {
            self.make_builtin(def);
        }
        self.define(None, Definition::Type(def));
        if matches!(kind, TypeDefKind::Component | TypeDefKind::Message) && !declared.generics.is_empty() {
            let message = format!("{} cannot be generic", self.describe(Definition::Type(def)));
            let error = Diagnostic::new(Code::InvalidGenerics, declared.generics[0].name.span, message);
            self.report(error.with_help("give it a field whose type is a generic class or struct"));
            self.damaged_types.insert(def);
        }
        if kind == TypeDefKind::Component {
            self.declare_order(def, &declaration.attributes);
            self.declare_kept(def, &declaration.attributes);
        }
        for (position, field) in declared.fields.iter().enumerate() {
            let field = self.declare_listed_field(def, position, field);
            self.program.type_defs[def].fields.push(field);
            self.define(Some(def), Definition::Field(field));
        }
        for variant in &declared.variants {
            self.declare_variant(def, variant);
        }
        self.declare_members(&ast, def, &declared.members);
    }

    fn add_type(
        &mut self,
        header: Header,
        kind: TypeDefKind,
        declaration: DeclarationId,
        generics: &[ast::GenericParameter],
    ) -> TypeDefId {
        let def = self.program.type_defs.next_id();
        let generics = self.declare_generics(Scope { module: header.module, within: Within::Type(def) }, generics);
        let types = &self.program.types;
        let arguments = generics.iter().map(|&generic| types.intern(TypeKind::Generic(generic))).collect();
        let ty = types.intern(TypeKind::Named(def, arguments));
        let implementer = (kind == TypeDefKind::Interface).then(|| {
            let name = self.program.names.intern("the type of self");
            self.program.generics.push(Generic { name, span: header.span, bounds: vec![Bound::Type(ty)] })
        });
        let ast = self.ast(header.module);
        let can_extend = matches!(kind, TypeDefKind::Class | TypeDefKind::Component);
        self.type_syntax.push(TypeSyntax { declaration, overridden_fields: Vec::new(), handlers: Vec::new() });
        self.program.type_defs.push(TypeDef {
            header,
            kind,
            ty,
            generics,
            implementer,
            is_abstract: can_extend && ast[declaration].is(ModifierKind::Abstract),
            is_extern: can_extend && ast[declaration].is(ModifierKind::Extern),
            is_kept: false,
            base: None,
            interfaces: Vec::new(),
            fields: Vec::new(),
            overridden_defaults: FxHashMap::default(),
            functions: Vec::new(),
            variants: Vec::new(),
            members: FxHashMap::default(),
            init: None,
            handlers: Vec::new(),
            states: Vec::new(),
            order: Inferred::default(),
            state: None,
        })
    }

    /// Ties a `@builtin` declaration to the type that the compiler knows by its name.
    fn make_builtin(&mut self, def: TypeDefId) {
        use TypeKind::{AnyComponent, Bool, Entity, Float, Int, List, Map, Prefab, Set, String, Task, Vector};
        use VectorKind::{Color, IVec2, IVec3, Quat, Vec2, Vec3, Vec4};
        let candidates = match self.program.types.kind(self.program[def].ty).parts().collect::<Vec<_>>()[..] {
            [item] => vec![List(item), Set(item)],
            [key, value] => vec![Map(key, value)],
            _ => [Bool, Int, Float, String, Entity, Task, Prefab, AnyComponent]
                .into_iter()
                .chain([Vec2, Vec3, Vec4, Quat, Color, IVec2, IVec3].map(Vector))
                .collect(),
        };
        let named = |kind: TypeKind| Some((kind.builtin_name().filter(|&name| name == self.type_name(def))?, kind));
        let Some((name, kind)) = candidates.into_iter().find_map(named) else {
            return self.error(Code::InvalidAttribute, self.program[def].header.span, "no such type is built in");
        };
        let ty = self.program.types.intern(kind);
        self.program.builtins.insert(name, def);
        self.program.type_defs[def].ty = ty;
        if ty == Type::ANY_COMPONENT {
            self.program.type_defs[def].header.visibility = Visibility::Internal;
        }
    }

    fn declare_variant(&mut self, def: TypeDefId, variant: &ast::Variant) {
        let documentation = variant.documentation.as_deref();
        let preamble = Preamble { documentation, attributes: &variant.attributes, is_private: false };
        let header = self.header(self.program[def].header.module, variant.name, preamble, &[]);
        self.check_distinct(variant.fields.iter().map(|field| field.name), "in this variant");
        let fields = variant.fields.iter().enumerate();
        let fields = fields.map(|(position, field)| self.declare_listed_field(def, position, field)).collect();
        let position = self.program[def].variants.len() as u32;
        self.program.type_defs[def].variants.push(Variant { header, fields });
        self.define(Some(def), Definition::Variant(def, position));
    }

    fn declare_members(&mut self, ast: &Ast, def: TypeDefId, members: &[DeclarationId]) {
        let module = self.program[def].header.module;
        for &member in members {
            let declaration = &ast[member];
            if !self.admit(declaration, Some(def)) {
                if !matches!(declaration.kind, DeclarationKind::Init(..) | DeclarationKind::Handler(_)) {
                    self.damaged_types.insert(def);
                }
                continue;
            }
            match &declaration.kind {
                DeclarationKind::Variable(variable) if self.overrides_default(def, declaration, variable) => {
                    self.check_attributes(module, &declaration.attributes, |_| false);
                    self.type_syntax[def].overridden_fields.push(member);
                }
                DeclarationKind::Variable(variable) => self.declare_variable(module, Some(def), declaration, variable),
                DeclarationKind::Function(function) => self.declare_function(module, Some(def), member, function),
                DeclarationKind::State(state) => {
                    let header = self.header(module, state.name, declaration.into(), &[]);
                    let id = self.add_type(header, TypeDefKind::State, member, &[]);
                    let is_initial = declaration.is(ModifierKind::Initial);
                    self.program.type_defs[id].state = Some(StateInfo { component: def, slot: 0, is_initial });
                    self.program.type_defs[def].states.push(id);
                    self.declare_members(ast, id, &state.members);
                }
                DeclarationKind::Init(keyword, block) => {
                    self.check_attributes(module, &declaration.attributes, |_| false);
                    let scope = self.scope_of(def);
                    let body = self.add_body(BodyOwner::Init(def), scope, BodySyntax::Block(*block));
                    if self.program.type_defs[def].init.replace(body).is_some() {
                        self.error(Code::DuplicateName, *keyword, "a class has one `init` block at most");
                    }
                }
                _ => {
                    self.check_attributes(module, &declaration.attributes, |_| false);
                    self.type_syntax[def].handlers.push(member);
                }
            }
        }
    }
}
