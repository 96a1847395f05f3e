//! What a type inherits: bases, interfaces, fields, defaults and methods.

use std::iter::successors;

use super::{
    BodyId, Definition, FieldId, FunctionId, Implementation, Instance, Program, Type, TypeDefId, TypeDefKind, TypeKind,
    TypeList,
};
use crate::source::Symbol;

impl Program {
    /// The kind of a named type; `None` for every other type, built-in ones included.
    pub fn named_kind(&self, ty: Type) -> Option<TypeDefKind> {
        self.named(ty).map(|def| self[def].kind)
    }

    /// The declaration of a named type.
    pub fn named(&self, ty: Type) -> Option<TypeDefId> {
        match self.types.kind(ty) {
            TypeKind::Named(def, _) => Some(def),
            _ => None,
        }
    }

    /// Whether values of `ty` are objects that have a class and compare by identity.
    pub fn is_object(&self, ty: Type) -> bool {
        use TypeDefKind::{Class, Component, Interface, State};
        ty == Type::ANY_COMPONENT || matches!(self.named_kind(ty), Some(Class | Component | Interface | State))
    }

    /// `def`, then its base, and so on to the root.
    pub fn lineage(&self, def: TypeDefId) -> impl Iterator<Item = TypeDefId> + '_ {
        successors(Some(def), |&def| self.named(self[def].base?))
    }

    /// The [`lineage`](Self::lineage) of `def`, root first.
    pub fn lineage_from_root(&self, def: TypeDefId) -> impl Iterator<Item = TypeDefId> + use<> {
        self.lineage(def).collect::<Vec<_>>().into_iter().rev()
    }

    /// Whether `def` is `ancestor`, or extends or implements it.
    pub fn descends_from(&self, def: TypeDefId, ancestor: TypeDefId) -> bool {
        self.as_ancestor(self[def].ty, ancestor).is_some()
    }

    /// The direct base of a class, component or state, with its type arguments filled in.
    pub fn base_of(&self, ty: Type) -> Option<Type> {
        let (def, arguments) = self.declaration(ty)?;
        Some(self.types.substitute(self[def].base?, &self[def].generics, &arguments))
    }

    /// Every interface that `ty` implements or extends, with their type arguments filled in.
    pub fn interfaces_of(&self, ty: Type) -> Vec<Type> {
        let Some((def, arguments)) = self.declaration(ty) else { return Vec::new() };
        let def = &self[def];
        def.interfaces.iter().map(|&interface| self.types.substitute(interface, &def.generics, &arguments)).collect()
    }

    /// The type arguments with which `ty` is, extends or implements `ancestor`.
    pub fn as_ancestor(&self, ty: Type, ancestor: TypeDefId) -> Option<TypeList> {
        let arguments_of = |candidate| self.declaration(candidate).filter(|(def, _)| *def == ancestor);
        let found = if self[ancestor].kind == TypeDefKind::Interface {
            arguments_of(ty).or_else(|| self.interfaces_of(ty).into_iter().find_map(arguments_of))
        } else {
            successors(Some(ty), |&ty| self.base_of(ty)).find_map(arguments_of)
        };
        found.map(|(_, arguments)| arguments)
    }

    /// All the fields of a type, inherited ones first, so that each stands at its
    /// [`position`](super::Field::position).
    pub fn all_fields(&self, def: TypeDefId) -> Vec<FieldId> {
        self.lineage_from_root(def).flat_map(|def| self[def].fields.iter().copied()).collect()
    }

    /// The type of a field (own, inherited, or of a variant) in a value of type `ty`.
    pub fn field_type(&self, ty: Type, field: FieldId) -> Type {
        self.as_member_of(ty, self[field].owner, self[field].ty.get())
    }

    /// Fills in the generic parameters of `owner`, an ancestor of `ty`, in a type written inside `owner`.
    pub fn as_member_of(&self, ty: Type, owner: TypeDefId, written: Type) -> Type {
        if !self.types.has_generic(written) {
            return written;
        }
        self.as_ancestor(ty, owner)
            .map_or(Type::ERROR, |arguments| self.types.substitute(written, &self[owner].generics, &arguments))
    }

    /// The default that a field gets when a `def` is built, and the type in which that default is
    /// written. [`as_ancestor`](Self::as_ancestor) with the latter gives the body's type arguments.
    pub fn default_of(&self, def: TypeDefId, field: FieldId) -> Option<(BodyId, TypeDefId)> {
        self.lineage(def)
            .find_map(|def| Some((*self[def].overridden_defaults.get(&field)?, def)))
            .or_else(|| Some((self[field].default?, self[field].owner)))
    }

    /// The member of that name which `def` declares or inherits from a base class.
    pub fn class_member(&self, def: TypeDefId, name: Symbol) -> Option<Definition> {
        self.lineage(def).find_map(|def| self[def].members.get(&name).copied())
    }

    /// The methods of that name in the interfaces of `def`, without those that another one replaces.
    pub fn interface_methods(&self, def: TypeDefId, name: Symbol) -> Vec<FunctionId> {
        let declared = |&interface: &Type| {
            let interface = self.named(interface)?;
            match self[interface].members.get(&name)? {
                Definition::Function(function) => Some((interface, *function)),
                _ => None,
            }
        };
        let all: Vec<_> = self[def].interfaces.iter().filter_map(declared).collect();
        let is_replaced =
            |interface| all.iter().any(|&(other, _)| other != interface && self.descends_from(other, interface));
        all.iter().filter(|(interface, _)| !is_replaced(*interface)).map(|&(_, function)| function).collect()
    }

    /// The member of that name: one of the class chain, or else an interface's, preferring a default body.
    pub fn member(&self, def: TypeDefId, name: Symbol) -> Option<Definition> {
        self.class_member(def, name).or_else(|| {
            let methods = self.interface_methods(def, name);
            let with_body = methods.iter().find(|&&method| self[method].implementation != Implementation::Abstract);
            with_body.or(methods.first()).map(|&method| Definition::Function(method))
        })
    }

    /// The function of that name in `ty`, with arguments for its inherited generics only.
    pub(super) fn find_function(&self, ty: Type, name: Symbol) -> Option<Instance> {
        let Definition::Function(function) = self.member(self.declaration(ty)?.0, name)? else { return None };
        let owner = self[function].owner?;
        let implementer = self[owner].implementer.map(|_| ty);
        let arguments = self.as_ancestor(ty, owner)?.iter().copied().chain(implementer).collect();
        Some(Instance { function, arguments })
    }

    /// What runs when `method` (of a base class or an interface) is called on a value whose type is
    /// exactly `ty`. For a default body, `ty` itself is the argument for the interface's
    /// [`implementer`](super::TypeDef::implementer). `None` if `ty` leaves the method abstract.
    pub fn implementation(&self, ty: Type, method: FunctionId) -> Option<Instance> {
        let found = self.find_function(ty, self[method].header.name)?;
        (self[found.function].implementation != Implementation::Abstract).then_some(found)
    }

    /// The first declaration, in the class chain, of the method that `method` overrides or is.
    pub fn root_method(&self, method: FunctionId) -> FunctionId {
        successors(Some(method), |&method| self[method].overrides).last().unwrap_or(method)
    }

    /// The type of `self` in the members of `def`.
    pub fn self_type(&self, def: TypeDefId) -> Type {
        self[def].implementer.map_or(self[def].ty, |implementer| self.types.intern(TypeKind::Generic(implementer)))
    }
}
