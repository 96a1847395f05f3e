//! How types relate: which converts to which, and what two have in common.

use std::iter::successors;

use crate::hir::{Bound, GenericId, Program, Type, TypeDefId, TypeDefKind, TypeKind, TypeList};
use crate::resolve::{Resolution, Within};
use crate::stack::with_room;

/// The relations between types, as they hold within one declaration.
#[derive(Clone, Copy)]
pub(super) struct Typing<'a> {
    resolution: &'a Resolution,
    program: &'a Program,
    within: Within,
}

impl<'a> Typing<'a> {
    pub fn new(resolution: &'a Resolution, within: Within) -> Self {
        Self { resolution, program: &resolution.program, within }
    }

    /// The bounds of `ty` if it is a generic parameter, `@where` included.
    pub fn bounds(self, ty: Type) -> Vec<Bound> {
        let TypeKind::Generic(generic) = self.program.types.kind(ty) else { return Vec::new() };
        self.program[generic].bounds.iter().copied().chain(extra_bounds(self.program, self.within, generic)).collect()
    }

    /// The types whose members a `ty` has: itself, or those that bound it.
    pub fn faces(self, ty: Type) -> Vec<Type> {
        if !matches!(self.program.types.kind(ty), TypeKind::Generic(_)) {
            return vec![ty];
        }
        let bounding = |bound| if let Bound::Type(face) = bound { Some(face) } else { None };
        self.bounds(ty).into_iter().filter_map(bounding).collect()
    }

    /// Whether `ty` may have members or bases that a reported mistake has hidden.
    pub fn is_damaged(self, ty: Type) -> bool {
        let is_damaged =
            |face| self.program.named(face).is_some_and(|def| self.resolution.damaged_types.contains(&def));
        self.faces(ty).into_iter().any(|face| self.program.types.has_error(face) || is_damaged(face))
    }

    pub fn is_number(self, ty: Type) -> bool {
        ty == Type::INT || ty == Type::FLOAT || self.bounds(ty).contains(&Bound::Number)
    }

    /// Whether every value of `ty` is an object. A `T` bounded by an interface may be a struct.
    pub fn is_reference(self, ty: Type) -> bool {
        let is_class =
            |face| matches!(self.program.named_kind(face), Some(TypeDefKind::Class | TypeDefKind::Component));
        self.program.is_object(ty) || self.faces(ty).into_iter().any(is_class)
    }

    /// The component class that every value of `ty` has or extends.
    pub fn component(self, ty: Type) -> Option<TypeDefId> {
        let mut declarations = self.faces(ty).into_iter().filter_map(|face| self.program.named(face));
        declarations.find(|&def| self.program[def].kind == TypeDefKind::Component)
    }

    /// The type arguments with which `ty`, or one of its bounds, is or descends from `ancestor`.
    pub fn as_ancestor(self, ty: Type, ancestor: TypeDefId) -> Option<TypeList> {
        self.faces(ty).into_iter().find_map(|face| self.program.as_ancestor(face, ancestor))
    }

    /// Whether `ty` is, extends or implements `ancestor`, be it a reference or not.
    pub fn descends(self, ty: Type, ancestor: Type) -> bool {
        match self.program.types.kind(ancestor) {
            _ if ty == ancestor || self.faces(ty).contains(&ancestor) => true,
            TypeKind::AnyComponent => self.component(ty).is_some(),
            TypeKind::Named(def, arguments) if self.program.is_object(ancestor) => {
                self.as_ancestor(ty, def) == Some(arguments) || self.is_damaged(ty)
            }
            _ => false,
        }
    }

    /// How many optionals `ty` is wrapped in, and what is inside them all.
    pub fn peel(self, ty: Type) -> (usize, Type) {
        successors(Some(ty), |&ty| self.program.types.inside_optional(ty)).enumerate().last().unwrap_or((0, ty))
    }

    /// Whether a `from` turns into a `to` by itself.
    pub fn converts(self, from: Type, to: Type) -> bool {
        let types = &self.program.types;
        if from == to || from == Type::NEVER || types.has_error(from) || types.has_error(to) {
            return true;
        }
        let ((from_depth, from), (to_depth, to)) = (self.peel(from), self.peel(to));
        from_depth <= to_depth
            && (from == to
                || from == Type::INT && self.is_number(to)
                || self.is_reference(from) && self.descends(from, to))
    }

    /// The narrowest type that both `a` and `b` convert to. Where both are `literals`, whose parts can be
    /// converted one by one, tuples and collections are joined part by part.
    pub fn join(self, a: Type, b: Type, literals: bool) -> Option<Type> {
        let types = &self.program.types;
        if types.has_error(a) || types.has_error(b) {
            return Some(Type::ERROR);
        } else if self.converts(b, a) {
            return Some(a);
        } else if self.converts(a, b) {
            return Some(b);
        }
        let ((a_depth, a), (b_depth, b)) = (self.peel(a), self.peel(b));
        let core = match (types.kind(a), types.kind(b)) {
            _ if a_depth + b_depth > 0 => self.join(a, b, literals)?,
            (TypeKind::Tuple(a), TypeKind::Tuple(b)) if a.len() != b.len() => return None,
            (left @ TypeKind::Tuple(_), right @ TypeKind::Tuple(_))
            | (left @ TypeKind::List(_), right @ TypeKind::List(_))
            | (left @ TypeKind::Map(..), right @ TypeKind::Map(..))
                if literals =>
            {
                let joined = left.parts().zip(right.parts()).map(|(a, b)| with_room(|| self.join(a, b, true)));
                let mut parts = joined.collect::<Option<Vec<_>>>()?.into_iter();
                types.intern(left.map_parts(|part| parts.next().unwrap_or(part)))
            }
            _ => self.common_ancestor(a, b)?,
        };
        Some((0..a_depth.max(b_depth)).fold(core, |inner, _| types.optional(inner)))
    }

    /// The nearest base class that two references share, or else their one most specific interface.
    fn common_ancestor(self, a: Type, b: Type) -> Option<Type> {
        if !self.is_reference(a) || !self.is_reference(b) {
            return None;
        }
        let faces = self.faces(a);
        let mut bases = faces.iter().flat_map(|&face| successors(Some(face), |&ty| self.program.base_of(ty)));
        bases.find(|&base| self.descends(b, base)).or_else(|| {
            let interfaces = faces.iter().flat_map(|&face| self.program.interfaces_of(face));
            let shared: Vec<_> = interfaces.filter(|&interface| self.descends(b, interface)).collect();
            shared.iter().copied().find(|&candidate| shared.iter().all(|&other| self.descends(candidate, other)))
        })
    }

    /// Whether one object could have both of two reference types.
    pub fn may_overlap(self, a: Type, b: Type) -> bool {
        let class = |ty| {
            let mut declarations = self.faces(ty).into_iter().filter_map(|face| self.program.named(face));
            declarations.find(|&def| self.program[def].kind != TypeDefKind::Interface)
        };
        let (Some(a_class), Some(b_class)) = (class(a), class(b)) else { return true };
        let types = &self.program.types;
        let related = self.program.descends_from(a_class, b_class) || self.program.descends_from(b_class, a_class);
        self.descends(a, b) || self.descends(b, a) || related && (types.has_generic(a) || types.has_generic(b))
    }

    /// Whether `part` occurs anywhere in `ty`; `part` is a generic parameter.
    pub fn mentions(self, ty: Type, part: Type) -> bool {
        let types = &self.program.types;
        ty == part
            || types.has_generic(ty) && with_room(|| types.kind(ty).parts().any(|inner| self.mentions(inner, part)))
    }

    /// Whether some part of an expected type is not known yet.
    pub fn has_hole(self, ty: Type) -> bool {
        self.mentions(ty, self.resolution.hole)
    }
}

/// The `@where` bounds that a declaration puts on a generic parameter.
pub(super) fn extra_bounds(program: &Program, within: Within, generic: GenericId) -> impl Iterator<Item = Bound> {
    let extra = if let Within::Function(function) = within { &program[function].extra_bounds[..] } else { &[] };
    extra.iter().filter(move |(bounded, _)| *bounded == generic).map(|&(_, bound)| bound)
}
