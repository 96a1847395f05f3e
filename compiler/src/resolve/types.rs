//! Written types and bounds.

use super::{Demand, DemandSource, GenericUse, Lookup, Resolution, Resolver, Scope, Within, counted};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{AliasId, Bound, Definition, FunctionType, GenericId, Type, TypeDefKind, TypeKind, TypeList};
use crate::limits::MAX_TYPE_SIZE;
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, TypeExprKind};

impl Resolution {
    /// The type that `written` stands for; [`Type::ERROR`] in place of any part that is wrong.
    pub fn resolve_type(&self, scope: Scope, written: ast::TypeExprId) -> Type {
        let types = &self.program.types;
        let written = &self.asts[scope.module][written];
        let resolve = |&part: &ast::TypeExprId| with_room(|| self.resolve_type(scope, part));
        let ty = match &written.kind {
            TypeExprKind::Error => Type::ERROR,
            TypeExprKind::Parenthesised(inner) => resolve(inner),
            TypeExprKind::Tuple(items) => types.tuple(items.iter().map(resolve)),
            TypeExprKind::Function { is_task, parameters, result } => types.intern(TypeKind::Function(FunctionType {
                parameters: parameters.iter().map(resolve).collect(),
                result: result.as_ref().map_or(Type::UNIT, resolve),
                waits: *is_task,
            })),
            TypeExprKind::Optional(inner) => match resolve(inner) {
                Type::ERROR => Type::ERROR,
                // Optionals nest only through generics, so `?` after an alias of an optional adds nothing.
                inner if types.inside_optional(inner).is_some() => inner,
                inner => types.optional(inner),
            },
            TypeExprKind::Named { path, arguments } => {
                let arguments: TypeList = arguments.iter().map(resolve).collect();
                if self.program[scope.module].is_library && self.text(path.last().symbol) == "never" {
                    return Type::NEVER;
                }
                let found = self.resolve_path(scope, path, "type");
                found.map_or(Type::ERROR, |found| self.apply_type(scope, found, arguments, written.span))
            }
        };
        self.limit_size(ty, written.span)
    }

    /// `ty`, unless it is too large, which is reported.
    pub fn limit_size(&self, ty: Type, span: Span) -> Type {
        if self.program.types.size(ty) <= MAX_TYPE_SIZE {
            return ty;
        }
        let error = Diagnostic::new(Code::TypeTooLarge, span, format!("this type has more than {MAX_TYPE_SIZE} parts"));
        self.report(error.with_help("give some of its parts a name by declaring a struct or class"));
        Type::ERROR
    }

    /// The type that a name with type arguments stands for.
    pub fn apply_type(&self, scope: Scope, found: Definition, arguments: TypeList, span: Span) -> Type {
        let (used, ty) = match found {
            Definition::Type(def) => (Within::Type(def), self.program[def].ty),
            Definition::Alias(alias) => (Within::Alias(alias), self.alias_target(alias)),
            Definition::Generic(generic) => (Within::Module, self.program.types.intern(TypeKind::Generic(generic))),
            _ => {
                self.wrong_kind(span, found, "a type");
                return Type::ERROR;
            }
        };
        let generics = self.generics(used);
        if !self.check_argument_count(found, generics.len(), arguments.len(), span) {
            return Type::ERROR;
        }
        self.note_instantiation(scope, used, 0, &arguments, span);
        self.program.types.substitute(ty, generics, &arguments)
    }

    /// Whether `given` is the right number of type arguments; if not, that is reported.
    pub fn check_argument_count(&self, generic: Definition, wanted: usize, given: usize, span: Span) -> bool {
        if wanted != given {
            let (takes, has) =
                (counted(wanted, "type argument"), if given == 0 { "none".to_owned() } else { given.to_string() });
            let message = format!("{} takes {takes}, but is given {has}", self.describe(generic));
            self.report(self.with_declaration(Diagnostic::new(Code::TypeArgumentCount, span, message), generic));
        }
        wanted == given
    }

    /// Records that `used` is given `arguments`, of which the first `trusted` are known to meet their bounds.
    pub fn note_instantiation(&self, scope: Scope, used: Within, trusted: usize, arguments: &TypeList, span: Span) {
        let (program, generics) = (&self.program, self.generics(used));
        if generics.is_empty() {
            return;
        }
        let findings = &mut *self.findings.borrow_mut();
        for (position, (&generic, &ty)) in generics.iter().zip(arguments.iter()).enumerate() {
            // Bounds may not be resolved yet, so they are filled in when the demand is checked.
            if position >= trusted || matches!(used, Within::Function(id) if !program[id].extra_bounds.is_empty()) {
                let arguments = TypeList::clone(arguments);
                let source = DemandSource::Parameter { generic, of: used, arguments, is_trusted: position < trusted };
                findings.demands.push(Demand { ty, source, within: scope.within, span });
            }
        }
        if !program[scope.module].is_library && arguments.iter().any(|&argument| program.types.has_generic(argument)) {
            findings.generic_uses.push(GenericUse { user: scope.within, used, arguments: arguments.clone(), span });
        }
    }

    pub(super) fn alias_target(&self, id: AliasId) -> Type {
        let alias = &self.program[id];
        if let Some(&target) = alias.target.known() {
            return target;
        }
        let (written, is_in_progress) = &self.alias_sources[id];
        if is_in_progress.replace(true) {
            let message = format!("the type `{}` is defined in terms of itself", self.text(alias.header.name));
            let error = Diagnostic::new(Code::CyclicDefinition, alias.header.span, message);
            self.report(error.with_help("an alias is only another name; declare a class or an enum to build a tree"));
            return *alias.target.settle(Type::ERROR);
        }
        let scope = Scope { module: alias.header.module, within: Within::Alias(id) };
        *alias.target.settle(with_room(|| self.resolve_type(scope, *written)))
    }

    /// The built-in bound of that name, unless the scope hides it.
    pub(super) fn builtin_bound(&self, scope: Scope, name: ast::Name) -> Option<Bound> {
        let is_library = self.program[scope.module].is_library;
        let bound = match self.text(name.symbol) {
            "Eq" => Bound::Eq,
            "Ord" => Bound::Ord,
            "Hash" => Bound::Hash,
            "Number" if is_library => Bound::Number,
            "Message" if is_library => Bound::Message,
            "Attached" if is_library => Bound::Attached,
            _ => return None,
        };
        matches!(self.lookup(scope, name.symbol), Lookup::Missing).then_some(bound)
    }

    /// The bound that a single name stands for in `@where`.
    pub(super) fn named_bound(&self, scope: Scope, name: ast::Name) -> Option<Bound> {
        self.builtin_bound(scope, name).or_else(|| match self.lookup(scope, name.symbol) {
            Lookup::Found(found) => Some(Bound::Type(self.apply_type(scope, found, TypeList::default(), name.span))),
            _ => None,
        })
    }
}

impl Resolver {
    pub(super) fn resolve_bounds(&mut self) {
        for (generic, scope, written) in std::mem::take(&mut self.bounds) {
            let bound = self.resolve_bound(generic, scope, written);
            self.program.generics[generic].bounds.push(bound);
        }
    }

    fn resolve_bound(&self, generic: GenericId, scope: Scope, written: ast::TypeExprId) -> Bound {
        let syntax = &self.asts[scope.module][written];
        if let TypeExprKind::Named { path, arguments } = &syntax.kind
            && let ([name], []) = (&path.segments[..], &arguments[..])
            && let Some(bound) = self.builtin_bound(scope, *name)
        {
            return bound;
        }
        let ty = self.resolve_type(scope, written);
        let is_class = |ty| matches!(self.program.named_kind(ty), Some(TypeDefKind::Class | TypeDefKind::Component));
        let has_class =
            self.program[generic].bounds.iter().any(|bound| matches!(*bound, Bound::Type(ty) if is_class(ty)));
        let message = if is_class(ty) && has_class {
            "a type parameter has one class among its bounds at most".to_owned()
        } else if self.program.is_object(ty) || ty == Type::ERROR {
            return Bound::Type(ty);
        } else {
            let shown = self.program.type_text(ty);
            format!("`{shown}` cannot be a bound; a bound is an interface, a class, `Eq`, `Ord` or `Hash`")
        };
        self.error(Code::InvalidGenerics, syntax.span, message);
        Bound::Type(Type::ERROR)
    }
}
