//! Which declarations may stand where, and with which modifiers. The parser accepts them all anywhere.

use super::Resolver;
use super::scope::kind_noun;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{TypeDefId, TypeDefKind};
use crate::source::Span;
use crate::syntax::ast::{Declaration, DeclarationKind, ModifierKind, TypeDeclarationKind, VariableKind};

impl Resolver {
    /// Whether a declaration may stand in `container`, or at the top level; if not, that is reported.
    /// So are modifiers that mean nothing there.
    pub(super) fn admit(&self, declaration: &Declaration, container: Option<TypeDefId>) -> bool {
        let kind = container.map(|def| self.program[def].kind);
        let is_extern = container.is_some_and(|def| self.program[def].is_extern);
        let Some((noun, span)) = noun_of(declaration, kind) else { return false };
        if !fits(&declaration.kind, kind, is_extern) {
            let place = match kind {
                Some(kind) if is_extern => format!("in an `extern` {}", kind_noun(kind)),
                Some(kind @ (TypeDefKind::Enum | TypeDefKind::Interface)) => format!("in an {}", kind_noun(kind)),
                Some(kind) => format!("in a {}", kind_noun(kind)),
                None => "at the top level of a file".to_owned(),
            };
            let error = Diagnostic::new(Code::MisplacedDeclaration, span, format!("{noun} cannot stand {place}"));
            self.report(error.with_help(proper_place(&declaration.kind, kind)));
            return false;
        }
        for (position, modifier) in declaration.modifiers.iter().enumerate() {
            let word = modifier.kind.as_str();
            let message = if declaration.modifiers[..position].iter().any(|earlier| earlier.kind == modifier.kind) {
                format!("`{word}` is written twice")
            } else if takes(declaration, kind, modifier.kind) {
                continue;
            } else {
                format!("`{word}` is only for {}", purpose(modifier.kind))
            };
            let error = Diagnostic::new(Code::InvalidModifier, modifier.span, message);
            self.report(match (modifier.kind, &declaration.kind) {
                (ModifierKind::Static, DeclarationKind::Variable(variable))
                    if kind.is_some() && variable.kind != VariableKind::Const =>
                {
                    error.with_help(
                        "a value that all objects share is a `const`, or a `let` or `var` at the top of the file",
                    )
                }
                _ => error.with_fix(format!("remove `{word}`"), modifier.span, ""),
            });
            break;
        }
        true
    }
}

/// What to call a declaration, and where to point at it.
fn noun_of(declaration: &Declaration, container: Option<TypeDefKind>) -> Option<(&'static str, Span)> {
    Some(match &declaration.kind {
        DeclarationKind::Import(_) => ("an import", declaration.span),
        DeclarationKind::Variable(variable) => match variable.kind {
            VariableKind::Const => ("a constant", variable.name.span),
            VariableKind::Require => ("`require`", variable.keyword),
            _ if container.is_some() => ("a field", variable.name.span),
            _ => ("a global", variable.name.span),
        },
        DeclarationKind::Alias(alias) => ("a type", alias.name.span),
        DeclarationKind::Type(declared) => ("a type", declared.name.span),
        DeclarationKind::Function(function) => ("a function", function.name.span),
        DeclarationKind::Prefab(prefab) => ("a prefab", prefab.name.span),
        DeclarationKind::Test(test) => ("a test", test.name_span),
        DeclarationKind::Init(keyword, _) => ("an `init` block", *keyword),
        DeclarationKind::Handler(handler) => ("an `on` block", handler.keyword.to(handler.event.span())),
        DeclarationKind::State(state) => ("a state", state.name.span),
        DeclarationKind::Error => return None,
    })
}

fn fits(declared: &DeclarationKind, container: Option<TypeDefKind>, is_extern: bool) -> bool {
    use TypeDefKind::{Class, Component, Interface, State, Struct};
    match declared {
        DeclarationKind::Variable(variable) => match variable.kind {
            VariableKind::Const => !matches!(container, Some(Interface | State)),
            VariableKind::Require => container == Some(Component) && !is_extern,
            _ => matches!(container, None | Some(Struct | Class | Component | State)),
        },
        DeclarationKind::Function(_) => container != Some(State),
        DeclarationKind::Init(..) => container == Some(Class) && !is_extern,
        DeclarationKind::Handler(_) => matches!(container, Some(Component | State)) && !is_extern,
        DeclarationKind::State(_) => container == Some(Component) && !is_extern,
        _ => container.is_none(),
    }
}

fn proper_place(declared: &DeclarationKind, container: Option<TypeDefKind>) -> &'static str {
    match (declared, container) {
        (DeclarationKind::Init(..), Some(TypeDefKind::Component)) => "write `on create` in place of `init`",
        (DeclarationKind::Init(..), _) => "only a class has `init`; for other set-up, write a `static fn`",
        (DeclarationKind::Handler(_) | DeclarationKind::State(_), _) => "it belongs directly in a script's component",
        (DeclarationKind::Variable(variable), _) if variable.kind == VariableKind::Require => {
            "only a script's component can require something of its entity"
        }
        (DeclarationKind::Variable(_) | DeclarationKind::Function(_), Some(TypeDefKind::State)) => {
            "a state holds fields and `on` blocks; move this to the component"
        }
        (DeclarationKind::Variable(_), Some(TypeDefKind::Interface)) => "an interface lists `fn` and `task` members",
        (DeclarationKind::Variable(_), Some(TypeDefKind::Message)) => "a message's fields go in its parentheses",
        (DeclarationKind::Variable(_), _) => "an enum keeps its data in its variants, as in `Circle(radius: float)`",
        _ => "move it to the top level of the file",
    }
}

fn takes(declaration: &Declaration, container: Option<TypeDefKind>, modifier: ModifierKind) -> bool {
    use ModifierKind::{Abstract, Extern, Initial, Mut, Override, Private, Shared, Static};
    use TypeDefKind::{Class, Component, Enum, Interface, State, Struct};
    let can_extend = matches!(container, Some(Class | Component));
    match (&declaration.kind, modifier) {
        (DeclarationKind::Variable(variable), _) => {
            let is_stored = matches!(variable.kind, VariableKind::Let | VariableKind::Var);
            match modifier {
                Private => true,
                Extern => container.is_none() && is_stored,
                Override => (can_extend || container == Some(State)) && is_stored,
                Shared => {
                    container == Some(Component) && matches!(variable.kind, VariableKind::Var | VariableKind::Require)
                }
                _ => false,
            }
        }
        (DeclarationKind::Function(function), _) => {
            let is_method = container.is_some() && !declaration.is(Static);
            match modifier {
                Private => container != Some(Interface),
                Extern => container.is_none(),
                Static => container.is_some_and(|kind| kind != Interface),
                Abstract => can_extend && is_method,
                Override => is_method,
                Mut => matches!(container, Some(Struct | Enum)) && is_method && !function.is_task,
                Shared | Initial => false,
            }
        }
        (DeclarationKind::Type(declared), Abstract | Extern) => {
            matches!(declared.kind, TypeDeclarationKind::Class | TypeDeclarationKind::Component)
        }
        (DeclarationKind::Type(_) | DeclarationKind::Alias(_) | DeclarationKind::Prefab(_), Private)
        | (DeclarationKind::Handler(_), Override)
        | (DeclarationKind::State(_), Override | Initial) => true,
        _ => false,
    }
}

fn purpose(modifier: ModifierKind) -> &'static str {
    match modifier {
        ModifierKind::Abstract => "classes, components and their methods",
        ModifierKind::Extern => "top-level functions, tasks, variables, classes and components",
        ModifierKind::Initial => "states",
        ModifierKind::Mut => "a `fn` that changes the struct or enum that it belongs to",
        ModifierKind::Override => "methods, fields, `on` blocks and states that replace inherited ones",
        ModifierKind::Private => "named items, and members outside interfaces",
        ModifierKind::Shared => "the `var` and `require` fields of components",
        ModifierKind::Static => "functions inside a type that is not an interface",
    }
}
