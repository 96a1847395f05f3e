//! Finds structs that contain themselves, which would have no finite size.

use rustc_hash::FxHashMap;

use super::Analysis;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{FieldId, GenericId, Type, TypeDefId, TypeDefKind, TypeKind};
use crate::stack::with_room;

struct Search<'a> {
    analysis: &'a Analysis,
    /// For each struct, the generic parameters that it holds by value; `None` while it is being searched.
    embedded: FxHashMap<TypeDefId, Option<Vec<GenericId>>>,
}

impl Analysis {
    pub(super) fn check_containment(&self) {
        let mut search = Search { analysis: self, embedded: FxHashMap::default() };
        for def in self.program().type_defs.ids() {
            if search.is_struct(def) {
                search.parameters_held_by(def);
            }
        }
    }
}

impl Search<'_> {
    fn is_struct(&self, def: TypeDefId) -> bool {
        matches!(self.analysis.program()[def].kind, TypeDefKind::Struct | TypeDefKind::Message)
    }

    fn parameters_held_by(&mut self, def: TypeDefId) -> Option<Vec<GenericId>> {
        if let Some(known) = self.embedded.get(&def) {
            return known.clone();
        }
        self.embedded.insert(def, None);
        let mut held = Vec::new();
        for &field in &self.analysis.program()[def].fields {
            self.walk(self.analysis.field_type(field), field, &mut held);
        }
        self.embedded.insert(def, Some(held.clone()));
        Some(held)
    }

    fn walk(&mut self, ty: Type, field: FieldId, held: &mut Vec<GenericId>) {
        let program = self.analysis.program();
        with_room(|| match program.types.kind(ty) {
            TypeKind::Generic(generic) if !held.contains(&generic) => held.push(generic),
            kind @ (TypeKind::Optional(_) | TypeKind::Tuple(_)) => {
                kind.parts().for_each(|part| self.walk(part, field, held))
            }
            TypeKind::Named(def, arguments) if self.is_struct(def) => {
                let Some(inner) = self.parameters_held_by(def) else { return self.report(def, field) };
                for (generic, &argument) in program[def].generics.iter().zip(arguments.iter()) {
                    if inner.contains(generic) {
                        self.walk(argument, field, held);
                    }
                }
            }
            _ => {}
        });
    }

    fn report(&self, def: TypeDefId, field: FieldId) {
        let resolution = &self.analysis.resolution;
        let field = &resolution.program[field].header;
        let (name, through) = (resolution.type_name(def), resolution.text(field.name));
        let message = format!("`{name}` contains itself through the field `{through}`, so it would have no end");
        let error = Diagnostic::new(Code::RecursiveStruct, field.span, message);
        resolution.report(error.with_help(format!("make `{name}` a class, or keep the inner ones in a list")));
    }
}
