//! The members of types, with those that the compiler provides.

use super::offer::{Distance, Offer};
use crate::editor::{Description, SymbolKind};
use crate::hir::{BodyId, BodyOwner, Definition, Receiver, Type, TypeDefId, TypeDefKind, TypeKind};

impl Offer<'_> {
    /// The members that a body can name without `self`.
    pub fn own_members(&mut self, hosts: &[TypeDefId], has_receiver: bool) {
        let (view, program) = (self.view, self.view.program);
        let is_default = |body: BodyId| {
            matches!(program[body].owner, BodyOwner::FieldDefault(..)) && program[body].span.contains(self.cursor)
        };
        let is_in_default = view.analysis.bodies_in(self.module).any(is_default);
        let cursor = self.cursor;
        for &host in hosts {
            self.members(program[host].ty, |member| match member {
                Definition::Field(field) => {
                    let declared = program[field].header.span;
                    has_receiver || (is_in_default && (program[field].owner != host || declared.end < cursor.start))
                }
                Definition::Function(function) => has_receiver || program[function].receiver == Receiver::None,
                _ => true,
            });
        }
        let Some(&host) = hosts.last().filter(|_| has_receiver) else { return };
        self.add_keywords(&["self"], Some(program[host].ty));
        self.add_keywords(&["super"], None);
        if program[host].kind == TypeDefKind::Component {
            self.instance_members(Type::ANY_COMPONENT);
            self.add_keywords(&["goto"], None);
        }
    }

    /// The members of `ty`, own or inherited, that pass `test`.
    pub fn members(&mut self, ty: Type, test: impl Fn(Definition) -> bool) {
        let program = self.view.program;
        let Some((def, _)) = program.declaration(ty) else { return };
        let interfaces = program[def].interfaces.iter().filter_map(|&interface| program.named(interface));
        for &member in program.lineage(def).chain(interfaces).flat_map(|def| program[def].members.values()) {
            if test(member) && self.is_visible(member) {
                self.add_definition(member, Some(ty), Distance::Member);
            }
        }
    }

    pub fn instance_members(&mut self, ty: Type) {
        let program = self.view.program;
        self.members(ty, |member| match member {
            Definition::Function(function) => program[function].receiver != Receiver::None,
            other => matches!(other, Definition::Field(_)),
        });
        let name = program.type_text(ty);
        match (program.types.kind(ty), program.named_kind(ty)) {
            (TypeKind::Vector(vector), _) => {
                vector.lanes().iter().for_each(|lane| self.add_part(lane, vector.lane_type()))
            }
            (TypeKind::Tuple(items), _) => {
                items.iter().enumerate().for_each(|(at, &item)| self.add_part(&at.to_string(), item))
            }
            (TypeKind::AnyComponent, _) => {
                self.add_part("entity", Type::ENTITY);
                self.add_provided(
                    "fn in_state(state) -> bool",
                    "Whether it is in that state, or in one derived from it.",
                    Some(Type::BOOL),
                );
            }
            (TypeKind::Entity, _) => {
                self.add_provided("fn add(component: C) -> C", "Builds a component, adds it and gives it back.", None)
            }
            (_, Some(TypeDefKind::Struct | TypeDefKind::Message)) => {
                self.add_provided(
                    &format!("fn with(..) -> {name}"),
                    "A copy with the named fields replaced.",
                    Some(ty),
                );
            }
            _ if self.is_plain_enum(ty) => {
                self.add_provided("fn index() -> int", "The variant's position, from 0.", Some(Type::INT))
            }
            _ => {}
        }
    }

    pub fn static_members(&mut self, def: TypeDefId) {
        let (program, ty) = (self.view.program, self.view.program[def].ty);
        self.members(ty, |member| match member {
            Definition::Function(function) => program[function].receiver == Receiver::None,
            other => !matches!(other, Definition::Field(_)),
        });
        if self.is_plain_enum(ty) {
            let heading = format!("fn values() -> List<{}>", program.type_text(ty));
            self.add_provided(
                &heading,
                "A new list of the variants, in order.",
                Some(program.types.intern(TypeKind::List(ty))),
            );
        }
    }

    fn is_plain_enum(&self, ty: Type) -> bool {
        let def = self.view.program.named(ty).map(|def| &self.view.program[def]);
        def.is_some_and(|def| def.kind == TypeDefKind::Enum && def.variants.iter().all(|it| it.fields.is_empty()))
    }

    /// A field that nothing declares.
    fn add_part(&mut self, name: &str, ty: Type) {
        let description =
            Description { heading: format!("{name}: {}", self.view.program.type_text(ty)), documentation: None };
        self.add(name, SymbolKind::Field, description, Some(ty), Distance::Member);
    }

    /// A method that nothing declares.
    fn add_provided(&mut self, heading: &str, documentation: &str, result: Option<Type>) {
        let name = heading.split([' ', '(']).nth(1).unwrap_or_default();
        let description = Description { heading: heading.to_owned(), documentation: Some(documentation.to_owned()) };
        self.add(name, SymbolKind::Method, description, result, Distance::Member);
    }
}
