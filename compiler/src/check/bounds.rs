//! Whether types satisfy bounds. This is asked late, because it looks at fields whose types may be inferred.

use rustc_hash::FxHashSet;

use super::Analysis;
use super::typing::{Typing, extra_bounds};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bound, Definition, FieldId, Type, TypeDefId, TypeDefKind, TypeKind};
use crate::resolve::{Demand, DemandSource, Within};

impl Analysis {
    /// Checks every demand that has come up, and those that come up meanwhile.
    pub(super) fn check_demands(&self) {
        loop {
            let Some(demand) = self.settled.borrow_mut().demands.pop() else { return };
            let typing = Typing::new(&self.resolution, demand.within);
            let unmet = |bound| Some((bound, self.obstacle(typing, demand.ty, bound)?));
            if let Some((bound, obstacle)) = self.demanded_bounds(&demand).into_iter().find_map(unmet) {
                let error = self.unmet_bound(&demand, bound, obstacle);
                self.settled.borrow_mut().diagnostics.push(error);
            }
        }
    }

    fn demanded_bounds(&self, demand: &Demand) -> Vec<Bound> {
        let program = self.program();
        let (generic, of, arguments, is_trusted) = match &demand.source {
            DemandSource::Operator(bound) => return vec![*bound],
            DemandSource::Parameter { generic, of, arguments, is_trusted } => (*generic, *of, arguments, *is_trusted),
        };
        let declared = program[generic].bounds.iter().copied().filter(|_| !is_trusted);
        let fill_in = |bound| match bound {
            Bound::Type(ty) => Bound::Type(program.types.substitute(ty, self.resolution.generics(of), arguments)),
            other => other,
        };
        declared.chain(extra_bounds(program, of, generic)).map(fill_in).collect()
    }

    /// The type, `ty` or one inside it, that keeps `ty` from satisfying `bound`.
    fn obstacle(&self, typing: Typing, ty: Type, bound: Bound) -> Option<Type> {
        let program = self.program();
        let is_met = match bound {
            _ if program.types.has_error(ty) || ty == Type::NEVER => true,
            Bound::Eq | Bound::Ord | Bound::Hash => return self.structural_obstacle(typing, ty, bound),
            _ if typing.bounds(ty).contains(&bound) => true,
            Bound::Number => typing.is_number(ty),
            Bound::Message => program.named_kind(ty) == Some(TypeDefKind::Message),
            Bound::Attached => typing.component(ty).is_some() || program.named_kind(ty) == Some(TypeDefKind::Interface),
            Bound::Type(wanted) => program.types.has_error(wanted) || typing.descends(ty, wanted),
        };
        (!is_met).then_some(ty)
    }

    /// Each declaration is looked into once, with its own parameters taken on trust and its arguments checked
    /// instead, so the search ends even if a type is recursive.
    fn structural_obstacle(&self, typing: Typing, whole: Type, bound: Bound) -> Option<Type> {
        let program = self.program();
        let mut seen = FxHashSet::default();
        let mut opened = FxHashSet::default();
        let mut pending = vec![(whole, false)];
        while let Some((ty, is_in_declaration)) = pending.pop() {
            if self.satisfied.borrow().contains(&(ty, bound)) || !seen.insert((ty, is_in_declaration)) {
                continue;
            }
            let kind = program.types.kind(ty);
            let is_met = match kind {
                TypeKind::Generic(_) if is_in_declaration => true,
                TypeKind::Named(def, ref arguments) if !program.is_object(ty) => {
                    let fields: Vec<_> = self.stored_fields(def).map(|field| self.field_type(field)).collect();
                    let parameters = program.types.kind(program[def].ty);
                    let is_stored = |parameter| fields.iter().any(|&field| typing.mentions(field, parameter));
                    let stored =
                        parameters.parts().zip(arguments.iter()).filter(|&(parameter, _)| is_stored(parameter));
                    pending.extend(stored.map(|(_, &argument)| (argument, is_in_declaration)));
                    if opened.insert(def) {
                        pending.extend(fields.iter().map(|&field| (field, true)));
                    }
                    bound != Bound::Ord || program[def].kind == TypeDefKind::Enum && fields.is_empty()
                }
                TypeKind::Named(..) => bound != Bound::Ord,
                _ => {
                    pending.extend(kind.parts().map(|part| (part, is_in_declaration)));
                    shape_satisfies(typing, ty, &kind, bound)
                }
            };
            if !is_met {
                return Some(ty);
            }
        }
        let proven = seen.into_iter().map(|(ty, _)| (ty, bound)).filter(|&(ty, _)| !program.types.has_generic(ty));
        self.satisfied.borrow_mut().extend(proven);
        None
    }

    /// The fields of a struct, or those of all the variants of an enum.
    fn stored_fields(&self, def: TypeDefId) -> impl Iterator<Item = FieldId> {
        let def = &self.program()[def];
        def.fields.iter().chain(def.variants.iter().flat_map(|variant| &variant.fields)).copied()
    }

    fn unmet_bound(&self, demand: &Demand, bound: Bound, obstacle: Type) -> Diagnostic {
        let (program, resolution) = (self.program(), &self.resolution);
        let shown = program.type_text(demand.ty);
        let lack = match bound {
            Bound::Eq => "cannot be compared with `==`".to_owned(),
            Bound::Ord => "has no order".to_owned(),
            Bound::Hash => "cannot be a map key or a set member".to_owned(),
            Bound::Number => "is not a number".to_owned(),
            Bound::Message => "is not a message".to_owned(),
            Bound::Attached => "is not a component or an interface".to_owned(),
            Bound::Type(wanted) => format!("does not meet the bound `{}`", program.type_text(wanted)),
        };
        let mut message = format!("`{shown}` {lack}");
        if obstacle != demand.ty {
            message += &format!(", since it holds `{}`", program.type_text(obstacle));
        }
        if let DemandSource::Parameter { of, .. } = demand.source {
            let user = match of {
                Within::Function(function) if resolution.text(program[function].header.name) != "new" => {
                    Some(Definition::Function(function))
                }
                Within::Type(def) if program.named(program[def].ty).is_some() => Some(Definition::Type(def)),
                _ => None,
            };
            message.extend(user.map(|user| format!(", which {} needs", resolution.describe(user))));
        }
        let error = Diagnostic::new(Code::UnsatisfiedBound, demand.span, message);
        let missing = match bound {
            Bound::Eq | Bound::Ord | Bound::Hash => format!("{bound:?}"),
            Bound::Type(wanted) => program.type_text(wanted),
            _ => return error,
        };
        match (program.types.kind(obstacle), bound) {
            (TypeKind::Generic(generic), _) => {
                let advice = format!("add the bound `{}: {missing}` here", resolution.text(program[generic].name));
                error.with_related(program[generic].span, advice)
            }
            (_, Bound::Ord) => {
                error.with_note("numbers, strings, enums without payloads and tuples of those have an order")
            }
            (_, Bound::Hash) => {
                error.with_note("a key is an object, or a value with no float, collection or function inside")
            }
            (_, Bound::Eq) => error.with_note("functions have no `==`"),
            _ => error,
        }
    }
}

/// Whether a type that is not declared satisfies `Eq`, `Ord` or `Hash`, given that its parts do.
fn shape_satisfies(typing: Typing, ty: Type, kind: &TypeKind, bound: Bound) -> bool {
    match kind {
        TypeKind::Error | TypeKind::Never | TypeKind::Int | TypeKind::String | TypeKind::Tuple(_) => true,
        TypeKind::Function(_) => false,
        TypeKind::Float => bound != Bound::Hash,
        TypeKind::List(_) | TypeKind::Map(..) | TypeKind::Set(_) => bound == Bound::Eq,
        TypeKind::Vector(vector) if vector.lane_type() == Type::FLOAT => bound == Bound::Eq,
        TypeKind::Generic(_) => {
            let implies = |given: &Bound| match given {
                Bound::Number | Bound::Ord => bound != Bound::Hash,
                Bound::Hash | Bound::Attached => bound != Bound::Ord,
                _ => *given == bound,
            };
            typing.bounds(ty).iter().any(implies)
                || typing.is_reference(ty) && bound != Bound::Ord
                || typing.is_damaged(ty)
        }
        _ => bound != Bound::Ord,
    }
}
