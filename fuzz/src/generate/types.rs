//! Picks types, and knows which bounds they meet.

use super::Generator;
use crate::choices::Chooser;
use crate::language::tree::Kind;
use crate::language::types::{Bound, Head, Type, Vector};

impl Generator<'_> {
    /// Any type, and often one that is in use already, so that values flow from one place to another.
    pub(super) fn any_type(&mut self) -> Type {
        self.part("type", |g| {
            let used = match g.choices.weighted(if g.is_narrow { [0, 4, 2, 1, 4] } else { [4, 3, 3, 0, 0] }.into_iter())
            {
                0 => None,
                3 => Some(Head::List.of([Type::INT])),
                4 => Some(Type::INT),
                1 => g.choices.pick_tagged(g.context.variables.iter().map(|own| (own.tag, &own.ty))).cloned(),
                _ => g.choices.pick_tagged(g.favourite_types.iter().cloned()),
            };
            used.filter(|ty| *ty != Type::UNIT).unwrap_or_else(|| g.new_type(2))
        })
    }

    /// Picks a type for this program to use more than others do.
    pub(super) fn favour_a_type(&mut self) {
        let ty = self.new_type(2);
        self.favourite_types.push((self.choices.tag(), ty));
    }

    fn new_type(&mut self, depth: usize) -> Type {
        let inner = |g: &mut Self| g.part("type", |g| g.new_type(depth - 1));
        let key = |g: &mut Self| Some(inner(g)).filter(|ty| g.meets(ty, &Bound::Hash)).unwrap_or(Type::TEXT);
        let weights = [30, 8, 5, 8, 4, 2, 1, 10, 30, 8, 5, 14, 4, 2, 5];
        match self.choices.weighted(weights[..if depth == 0 { 9 } else { weights.len() }].iter().copied()) {
            0 => Type::INT,
            1 => Type::FLOAT,
            2 => Type::BOOL,
            3 => Type::TEXT,
            4 => self.type_within(&Bound::FloatVector),
            5 => self.type_within(&Bound::IntVector),
            6 => Type::UNIT,
            7 => match self.context.generics.len() {
                0 => Type::INT,
                count => Head::Parameter(self.choices.below(count)).alone(),
            },
            8 => self.declared_type(|_, _| true).unwrap_or(Type::INT),
            9 => inner(self).optional(),
            10 => Head::Tuple.of(self.many("part", 2..=3, inner)),
            11 => Head::List.of([inner(self)]),
            12 => Head::Map.of([key(self), inner(self)]),
            13 => Head::Set.of([key(self)]),
            _ => Head::Function.of(self.many("part", 1..=3, inner)),
        }
    }

    /// One of the declared types whose names `suits` accepts.
    pub(super) fn declared_type(&mut self, suits: impl Fn(&Self, &str) -> bool) -> Option<Type> {
        let suitable: Vec<_> = self.usable_types.iter().filter(|(_, name)| suits(self, name)).cloned().collect();
        let name = self.choices.pick_tagged(suitable)?;
        let bounds = self.program.declaration(&name).generics.clone();
        let argument = |bound| {
            // An optional could come to stand before a second `?`, and a generic type could grow without end.
            let ty = self.part("type", |g| g.new_type(0));
            if ty.arguments.is_empty() && self.meets(&ty, bound) { ty } else { Type::INT }
        };
        Some(Head::Declared(name).of(bounds.iter().map(argument).collect::<Vec<_>>()))
    }

    /// A class that extends or implements `ty`.
    pub(super) fn class_below(&mut self, ty: &Type) -> Option<Type> {
        let Head::Declared(name) = &ty.head else { return None };
        let is_below = |g: &Self, other: &str| {
            other != name && g.program.declaration(other).kind == Kind::Class && g.program.is_subtype(other, name)
        };
        self.declared_type(is_below)
    }

    /// A class or interface that has a class below it, and then that class.
    pub(super) fn related_classes(&mut self) -> Option<(Type, Type)> {
        let above = self.declared_type(|g, name| {
            g.program.types.iter().any(|ty| ty.name != name && g.program.is_subtype(&ty.name, name))
        })?;
        self.class_below(&above).map(|below| (above, below))
    }

    pub(super) fn type_within(&mut self, bound: &Bound) -> Type {
        match bound {
            Bound::FloatVector => Head::Vector(self.choices.pick(&Vector::OF_FLOATS)).alone(),
            Bound::IntVector => Head::Vector(self.choices.pick(&Vector::OF_INTS)).alone(),
            Bound::Interface(name) => {
                let meets =
                    |g: &Self, other: &str| g.program.is_subtype(other, name) && g.meets(&Type::declared(other), bound);
                self.declared_type(meets).unwrap_or_else(|| Type::declared(name))
            }
            _ => Some(self.any_type()).filter(|ty| self.meets(ty, bound)).unwrap_or(Type::INT),
        }
    }

    pub(super) fn meets(&self, ty: &Type, bound: &Bound) -> bool {
        match (&ty.head, bound) {
            (_, Bound::Any) => true,
            (Head::Parameter(index), _) => match (&self.context.generics[*index], bound) {
                (_, Bound::Shown) | (Bound::Ord | Bound::Hash, Bound::Eq) => true,
                (own, _) => own == bound,
            },
            (head, Bound::FloatVector | Bound::IntVector) => {
                matches!(head, Head::Vector(kind) if kind.of_ints == (*bound == Bound::IntVector))
            }
            (head, Bound::Interface(interface)) => {
                matches!(head, Head::Declared(name) if self.program.is_subtype(name, interface))
                    && self.meets(ty, &Bound::Shown)
            }
            (Head::Declared(name), _) => {
                let declaration = self.program.declaration(name);
                let slots = declaration.fields.iter().chain(declaration.variants.iter().flat_map(|variant| &variant.1));
                match (declaration.kind, bound) {
                    (kind, Bound::Ord) => kind == Kind::Enum && slots.count() == 0,
                    (Kind::Class | Kind::Interface, _) => true,
                    _ => (slots.filter(|slot| slot.ty.head != ty.head).map(|slot| slot.ty.with(&ty.arguments)))
                        .chain(ty.arguments.iter().cloned())
                        .all(|inner| self.meets(&inner, bound)),
                }
            }
            (Head::Function, _)
            | (Head::Float | Head::List | Head::Map | Head::Set, Bound::Hash | Bound::Ord)
            | (Head::Vector(Vector { of_ints: false, .. }), Bound::Hash)
            | (Head::Bool | Head::Vector(_) | Head::Optional, Bound::Ord) => false,
            _ => ty.arguments.iter().all(|inner| self.meets(inner, bound)),
        }
    }
}
