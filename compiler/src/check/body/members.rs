//! What follows a dot: fields, lanes, methods, and the members of types and modules.

use super::calls::Callable;
use super::names::{Meaning, Usage};
use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Definition, ExprId, ExprKind, FieldId, Implementation, Receiver, Type, TypeDefId, TypeDefKind, TypeKind, TypeList,
};
use crate::source::{Span, Symbol};
use crate::syntax::ast;

/// A method that the compiler provides, with what it is called on.
#[derive(Clone, Copy)]
pub(super) enum Special {
    With(ExprId),
    Values(TypeDefId),
    Index(ExprId),
    InState(ExprId, TypeDefId),
    Add(ExprId),
}

/// Members that other languages have, with ours.
const FOREIGN_MEMBERS: &[(&[&str], &str)] = &[
    (&["length", "Length", "size", "Count"], "len"),
    (&["append", "add", "Add", "push_back"], "push"),
    (&["push", "insert"], "add"),
    (&["includes", "has", "contains_key", "containsKey", "ContainsKey", "has_key"], "contains"),
    (&["magnitude", "len"], "length"),
    (&["to_upper", "toUpperCase", "to_uppercase"], "upper"),
    (&["to_lower", "toLowerCase", "to_lowercase"], "lower"),
    (&["substring", "substr"], "slice"),
    (&["clone"], "copy"),
    (&["queue_free", "free", "Destroy"], "destroy"),
    (&["GetComponent", "get_component"], "get"),
];

impl<'a> Checker<'a> {
    pub(super) fn member(
        &mut self,
        receiver: ast::ExprId,
        name: Option<ast::Name>,
        is_optional: bool,
        span: Span,
    ) -> Meaning {
        let qualifier = self.meaning(receiver, Expect::Any, Usage::Qualifier);
        let Some(name) = name else { return self.no_meaning(span) };
        match qualifier {
            Meaning::Module(module) if !is_optional => match self.resolution.item_of(self.scope.module, module, name) {
                Some(item) => self.item(item, Usage::Qualifier, span),
                None => self.no_meaning(span),
            },
            Meaning::Type(def, arguments) if !is_optional => self.member_of_type(def, arguments, name),
            Meaning::Super => self.member_of_base(name, span),
            other => {
                let value = self.value_of(other, Expect::Any, self.ast[receiver].span);
                let value = if is_optional { self.enter_optional(value) } else { value };
                self.member_of_value(value, name, span)
            }
        }
    }

    /// The member of that name which a `ty` has, and the type or bound that has it.
    pub(super) fn find_member(&self, ty: Type, name: Symbol) -> Option<(Definition, Type)> {
        let builtin = self.typing.component(ty).map(|_| Type::ANY_COMPONENT);
        self.typing.faces(ty).into_iter().chain(builtin).find_map(|face| {
            let member = self.program.member(self.program.declaration(face)?.0, name)?;
            (!self.resolution.is_hidden(self.scope.module, member)).then_some((member, face))
        })
    }

    /// Whether every component has a member of this name, unless it hides it.
    pub(super) fn is_component_builtin(&self, name: Symbol) -> bool {
        matches!(self.text(name), "entity" | "in_state") || self.find_member(Type::ANY_COMPONENT, name).is_some()
    }

    pub(super) fn member_of_value(&mut self, value: ExprId, name: ast::Name, span: Span) -> Meaning {
        let value = self.viewed_to_fit(value, |checker, ty| {
            checker.find_member(ty, name.symbol).is_some()
                || checker.typing.component(ty).is_some() && checker.is_component_builtin(name.symbol)
        });
        let Some((member, face)) = self.find_member(self.ty(value), name.symbol) else {
            return self.builtin_member(value, name, span);
        };
        self.resolution.note_use(self.scope.module, name.span, member);
        match member {
            Definition::Field(field) => {
                let object = self.convert(value, face);
                Meaning::Value(self.field(object, field, span))
            }
            Definition::Function(function) if self.program[function].receiver != Receiver::None => {
                Meaning::Function(self.method(function, value, face, name.span))
            }
            _ => {
                let (written, owner) = (self.text(name.symbol), self.show(face));
                let message = format!("`{written}` belongs to the type and not to a value; write `{owner}.{written}`");
                Meaning::Value(self.fail(Code::WrongKindOfName, name.span, message))
            }
        }
    }

    pub(super) fn field_type(&self, ty: Type, field: FieldId) -> Type {
        self.program.as_member_of(ty, self.program[field].owner, self.analysis.field_type(field))
    }

    pub(super) fn field(&mut self, object: ExprId, field: FieldId, span: Span) -> ExprId {
        let read = self.add(ExprKind::Field(object, field), self.field_type(self.ty(object), field), span);
        let field = &self.program[field];
        self.write_only_reads.extend(field.is_write_only.then_some((read, field.header.name)));
        read
    }

    fn is_plain_enum(&self, def: TypeDefId) -> bool {
        let def = &self.program[def];
        def.kind == TypeDefKind::Enum && def.variants.iter().all(|variant| variant.fields.is_empty())
    }

    fn builtin_member(&mut self, value: ExprId, name: ast::Name, span: Span) -> Meaning {
        let (ty, written) = (self.ty(value), self.text(name.symbol));
        if let TypeKind::Vector(vector) = self.types.kind(ty)
            && let Some(lane) = vector.lanes().iter().position(|&lane| lane == written)
        {
            return Meaning::Value(self.add(ExprKind::Part(value, lane as u32), vector.lane_type(), span));
        }
        let is_struct = matches!(self.program.named_kind(ty), Some(TypeDefKind::Struct | TypeDefKind::Message));
        Meaning::Special(match (written, self.typing.component(ty)) {
            ("entity", Some(_)) => return Meaning::Value(self.add(ExprKind::EntityOf(value), Type::ENTITY, span)),
            ("in_state", Some(component)) => Special::InState(value, component),
            ("with", _) if is_struct => Special::With(value),
            ("index", _) if self.program.named(ty).is_some_and(|def| self.is_plain_enum(def)) => Special::Index(value),
            ("add", _) if ty == Type::ENTITY => Special::Add(value),
            _ if self.types.inside_optional(ty).is_some() && !self.is_invalid(value) => {
                let skip = "write `?.`, which skips the rest when the value is `none`";
                let error = self.unchecked_optional(value).with_fix(skip, self.span(value).after(), "?");
                return Meaning::Value(self.reject(error));
            }
            _ => return self.unknown_member(ty, name, span),
        })
    }

    pub(super) fn member_of_type(&mut self, def: TypeDefId, arguments: Option<TypeList>, name: ast::Name) -> Meaning {
        let (program, span) = (self.program, name.span);
        let ty = arguments
            .as_ref()
            .map_or(program[def].ty, |given| self.types.substitute(program[def].ty, &program[def].generics, given));
        let Some((member, _)) = self.find_member(ty, name.symbol) else {
            if self.text(name.symbol) == "values" && self.is_plain_enum(def) && program[def].generics.is_empty() {
                return Meaning::Special(Special::Values(def));
            }
            return self.unknown_member(ty, name, span);
        };
        self.resolution.note_use(self.scope.module, span, member);
        match member {
            Definition::Variant(_, position) => Meaning::Variant(def, arguments, position),
            Definition::Constant(_) => self.item(member, Usage::Value, span),
            Definition::Function(function) if program[function].receiver == Receiver::None => {
                let is_known = arguments.is_some() || program[def].generics.is_empty();
                let inherited =
                    program[function].owner.filter(|_| is_known).and_then(|owner| program.as_ancestor(ty, owner));
                Meaning::Function(
                    Callable::free(program, function, span).inheriting(inherited.as_deref().unwrap_or_default()),
                )
            }
            _ => {
                let (written, owner) = (self.text(name.symbol), self.resolution.type_name(def));
                let message =
                    format!("`{written}` belongs to each `{owner}` and not to the type; get hold of one first");
                Meaning::Value(self.fail(Code::WrongKindOfName, span, message))
            }
        }
    }

    fn member_of_base(&mut self, name: ast::Name, span: Span) -> Meaning {
        let program = self.program;
        let Some((receiver, host)) = self.receiver("`super`", span).zip(self.host) else {
            return self.no_meaning(span);
        };
        let receiver = self.widened(receiver);
        let has_body = |&method: &_| program.functions[method].implementation != Implementation::Abstract;
        let in_base = program.lineage(host).nth(1).and_then(|base| program.class_member(base, name.symbol));
        let default =
            || program.interface_methods(host, name.symbol).into_iter().find(has_body).map(Definition::Function);
        let written = self.text(name.symbol);
        let message = match in_base.or_else(default) {
            Some(Definition::Function(method)) if has_body(&method) && program[method].receiver != Receiver::None => {
                self.resolution.note_use(self.scope.module, name.span, Definition::Function(method));
                return Meaning::Function(self.method(method, receiver, program[host].ty, name.span).exactly());
            }
            Some(Definition::Function(method)) if !has_body(&method) => {
                format!("the inherited `{written}` is abstract, so there is nothing to call")
            }
            Some(_) => format!("`super` is only for calling a replaced method; write `{written}` by itself"),
            None if self.resolution.damaged_types.contains(&host) => return self.no_meaning(span),
            None => format!("`{}` inherits no method `{written}`", self.resolution.type_name(host)),
        };
        Meaning::Value(self.fail(Code::InvalidSuper, name.span, message))
    }

    /// The names that may follow a dot after a `ty`.
    pub(super) fn member_names(&self, ty: Type) -> Vec<&'a str> {
        let program = self.program;
        let component = self.typing.component(ty);
        let faces = self.typing.faces(ty).into_iter().chain(component.map(|_| Type::ANY_COMPONENT));
        let declarations = faces.filter_map(|face| program.declaration(face)).flat_map(|(def, _)| {
            program.lineage(def).chain(program[def].interfaces.iter().filter_map(|&interface| program.named(interface)))
        });
        let members = declarations.flat_map(|def| &program[def].members);
        let visible = members.filter(|(_, member)| self.resolution.is_visible(self.scope.module, **member));
        let provided: &[&str] = match self.types.kind(ty) {
            TypeKind::Vector(vector) => vector.lanes(),
            TypeKind::Entity => &["add"],
            _ if component.is_some() => &["entity", "in_state"],
            _ => &[],
        };
        visible.map(|(&name, _)| program.text(name)).chain(provided.iter().copied()).collect()
    }

    /// Whether arguments follow the member `name`.
    fn is_called(&self, name: ast::Name) -> bool {
        self.ast.expressions.iter().any(|expr| match expr.kind {
            ast::ExprKind::Call { callee: named, .. } | ast::ExprKind::Generic { base: named, .. } => {
                self.ast[named].span.end == name.span.end
            }
            _ => false,
        })
    }

    fn unknown_member(&mut self, ty: Type, name: ast::Name, span: Span) -> Meaning {
        if self.typing.is_damaged(ty) {
            return self.no_meaning(span);
        }
        let written = self.text(name.symbol);
        let mut error =
            Diagnostic::new(Code::UnknownMember, name.span, format!("`{}` has no member `{written}`", self.show(ty)));
        let known = if self.resolution.can_suggest() { self.member_names(ty) } else { Vec::new() };
        if let Some((_, ours)) =
            FOREIGN_MEMBERS.iter().find(|(theirs, ours)| theirs.contains(&written) && known.contains(ours))
        {
            error.message = format!("{}; Gambol calls it `{ours}()`", error.message);
            let meant = if self.is_called(name) { (*ours).to_owned() } else { format!("{ours}()") };
            let error = self.resolution.suggest(error, written, []);
            return Meaning::Value(self.reject(error.with_fix(format!("write `{meant}`"), name.span, meant)));
        }
        error = match self.types.kind(ty) {
            TypeKind::Generic(generic) => {
                error.with_related(self.program[generic].span, "a type parameter has only the members of its bounds")
            }
            TypeKind::Entity => error.with_note("to reach a component of an entity, write `get<Type>()`"),
            _ if matches!(written, "to_string" | "toString" | "ToString") => {
                error.with_help("any value turns into text as `\"{value}\"`")
            }
            _ if self.typing.component(ty).is_some() && self.find_member(Type::ENTITY, name.symbol).is_some() => {
                error.with_fix("call it on the component's entity", name.span.before(), "entity.")
            }
            _ => error,
        };
        Meaning::Value(self.reject(self.resolution.suggest(error, written, known)))
    }
}
