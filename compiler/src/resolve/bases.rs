//! What each type extends and implements, and an order in which bases come first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::kind_noun;
use super::{GenericUse, Resolver, Within};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, Type, TypeDefId, TypeDefKind};
use crate::limits::{MAX_INHERITANCE_DEPTH, MAX_INTERFACES};
use crate::source::Span;
use crate::syntax::ast::DeclarationKind;

/// A type after the colon of a declaration.
#[derive(Clone, Copy)]
struct Parent {
    ty: Type,
    def: TypeDefId,
    span: Span,
}

/// Orders `nodes` so that each comes after its `parents`, unless they form a cycle.
pub(crate) fn parents_first<T: Copy + Eq + std::hash::Hash, P: Iterator<Item = T>>(
    nodes: impl IntoIterator<Item = T>,
    parents: impl Fn(T) -> P,
) -> Vec<T> {
    let mut begun = FxHashSet::default();
    let mut order = Vec::new();
    for root in nodes {
        let mut path = Vec::from_iter(begun.insert(root).then(|| (root, parents(root))));
        while let Some((node, remaining)) = path.last_mut() {
            if let Some(next) = remaining.find(|&next| begun.insert(next)) {
                path.push((next, parents(next)));
            } else {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

impl Resolver {
    /// Links every type to its base and interfaces, and gives the types other than states, bases first.
    pub(super) fn resolve_bases(&mut self) -> Vec<TypeDefId> {
        let defs: Vec<_> = self.program.type_defs.ids().filter(|&def| self.program[def].state.is_none()).collect();
        let written: FxHashMap<_, _> = defs.iter().map(|&def| (def, self.written_parents(def))).collect();
        let order = parents_first(defs, |def| written[&def].iter().map(|parent| parent.def));
        let mut linked = FxHashSet::default();
        for &def in &order {
            for &parent in &written[&def] {
                if linked.contains(&parent.def) {
                    self.link(def, parent);
                } else {
                    self.inheritance_cycle(def, parent.span);
                }
            }
            linked.insert(def);
        }
        order
    }

    pub(super) fn inheritance_cycle(&mut self, def: TypeDefId, span: Span) {
        self.error(Code::CyclicDefinition, span, format!("`{}` ends up extending itself", self.type_name(def)));
        self.damaged_types.insert(def);
    }

    fn written_parents(&mut self, def: TypeDefId) -> Vec<Parent> {
        let scope = self.scope_of(def);
        let ast = self.ast(scope.module);
        let DeclarationKind::Type(declared) = &ast[self.type_syntax[def].declaration].kind else { return Vec::new() };
        let mut parents: Vec<Parent> = Vec::new();
        for &written in &declared.bases {
            let (ty, span) = (self.resolve_type(scope, written), ast[written].span);
            if !self.program.types.has_error(ty) {
                match self.accept_parent(def, ty, &parents) {
                    Ok(parent) => {
                        parents.push(Parent { ty, def: parent, span });
                        continue;
                    }
                    Err(message) => self.error(Code::InvalidBase, span, message),
                }
            }
            self.damaged_types.insert(def);
        }
        parents
    }

    fn accept_parent(&self, def: TypeDefId, ty: Type, earlier: &[Parent]) -> Result<TypeDefId, String> {
        let program = &self.program;
        let (name, kind) = (self.type_name(def), program[def].kind);
        let Some(parent) = program.named(ty) else {
            return Err(format!("`{}` cannot be extended or implemented", program.type_text(ty)));
        };
        let described = self.describe(Definition::Type(parent));
        Err(match program[parent].kind {
            _ if earlier.len() >= MAX_INTERFACES => return Ok(parent),
            _ if earlier.iter().any(|earlier| earlier.ty == ty) => format!("{described} is listed twice"),
            TypeDefKind::Interface => return Ok(parent),
            _ if !matches!(kind, TypeDefKind::Class | TypeDefKind::Component) => {
                format!("the {} `{name}` can list only interfaces, and {described} is not one", kind_noun(kind))
            }
            other if other != kind => {
                format!("a {0} can extend only a {0}, and {described} is not one", kind_noun(kind))
            }
            _ if program[parent].is_extern != program[def].is_extern => {
                format!("`{name}` cannot extend {described}, since only one of them is `extern`")
            }
            _ if earlier.iter().any(|earlier| program[earlier.def].kind == kind) => {
                format!("`{name}` already has a base; a {} has one at most, then interfaces", kind_noun(kind))
            }
            _ if !earlier.is_empty() => format!("the base comes first: move {described} in front of the interfaces"),
            _ => return Ok(parent),
        })
    }

    /// Makes `base` the base of `def`, unless the chain would get too long.
    pub(super) fn extend(&mut self, def: TypeDefId, base: Type, span: Span) -> bool {
        let Some(base_def) = self.program.named(base) else { return false };
        let fits = self.program.lineage(base_def).count() <= MAX_INHERITANCE_DEPTH;
        if fits {
            self.program.type_defs[def].base = Some(base);
        } else {
            let message = format!("`{}` has more than {MAX_INHERITANCE_DEPTH} bases above it", self.type_name(def));
            self.error(Code::InheritanceTooLarge, span, message);
        }
        if !fits || self.damaged_types.contains(&base_def) {
            self.damaged_types.insert(def);
        }
        fits
    }

    fn link(&mut self, def: TypeDefId, parent: Parent) {
        let is_interface = self.program[parent.def].kind == TypeDefKind::Interface;
        if self.damaged_types.contains(&parent.def) {
            self.damaged_types.insert(def);
        }
        if !is_interface && !self.extend(def, parent.ty, parent.span) {
            return;
        }
        for interface in is_interface.then_some(parent.ty).into_iter().chain(self.program.interfaces_of(parent.ty)) {
            let interface = self.limit_size(interface, parent.span);
            if !self.add_interface(def, interface, parent.span) {
                self.damaged_types.insert(def);
                return;
            }
        }
    }

    fn add_interface(&mut self, def: TypeDefId, interface: Type, span: Span) -> bool {
        let program = &self.program;
        let Some((interface_def, arguments)) = program.declaration(interface) else { return false };
        let known = &program[def].interfaces;
        let name = self.type_name(def);
        let error = match known.iter().find(|&&known| program.named(known) == Some(interface_def)) {
            Some(&known) if known == interface => return true,
            Some(&known) => {
                let (first, second) = (program.type_text(known), program.type_text(interface));
                Diagnostic::new(Code::InvalidBase, span, format!("`{name}` cannot be both `{first}` and `{second}`"))
            }
            None if known.len() >= MAX_INTERFACES => {
                let message = format!("`{name}` has more than {MAX_INTERFACES} interfaces");
                Diagnostic::new(Code::InheritanceTooLarge, span, message)
            }
            None => {
                // Default bodies are compiled for the implementing type, which makes it one of their type arguments.
                if !program[def].generics.is_empty() && program[def].implementer.is_none() {
                    let arguments = arguments.iter().copied().chain([program[def].ty]).collect();
                    let used =
                        GenericUse { user: Within::Type(def), used: Within::Type(interface_def), arguments, span };
                    self.findings.borrow_mut().generic_uses.push(used);
                }
                self.program.type_defs[def].interfaces.push(interface);
                return true;
            }
        };
        if !self.damaged_types.contains(&def) {
            self.report(error);
        }
        false
    }
}
