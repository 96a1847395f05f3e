//! `match`, with arms that always cover every value.

use super::Generator;
use super::expressions::Maker;
use crate::choices::Chooser;
use crate::language::tree::{Arm, Expr, Kind, Pattern};
use crate::language::types::{Head, Type};
use crate::language::value::Value;

type Shape = (&'static str, fn(&mut Generator, &Type) -> Option<Pattern>);

/// The patterns that tell some values of a type from others.
const SHAPES: &[Shape] = &[
    ("pattern: literal", |g, ty| (ty.head != Head::Float).then_some(Pattern::Equal(g.scalar(ty)?))),
    ("pattern: range", |g, ty| {
        let ends = (*ty == Type::INT).then(|| [g.int(), g.int()])?;
        Some(Pattern::Range(ends[0].min(ends[1]), ends[0].max(ends[1])))
    }),
    ("pattern: either", |g, ty| {
        let [a, b] = [g.scalar(ty)?, g.scalar(ty)?].map(|value| Box::new(Pattern::Equal(value)));
        (ty.head != Head::Float).then_some(Pattern::Either(a, b))
    }),
    ("pattern: optional", |g, ty| {
        Some(match (ty.head == Head::Optional).then(|| g.pattern(&ty.arguments[0]))? {
            Pattern::Anything => Pattern::Equal(Value::NONE),
            inner => Pattern::Present(inner.into()),
        })
    }),
    ("pattern: tuple", |g, ty| {
        let is_tuple = ty.head == Head::Tuple && *ty != Type::UNIT;
        is_tuple.then(|| Pattern::Tuple(ty.arguments.iter().map(|part| g.pattern(part)).collect()))
    }),
    ("pattern: variant", |g, ty| {
        let variants = Some(g.variants(ty)).filter(|variants| !variants.is_empty())?;
        let (name, fields) = g.choices.pick(&variants);
        Some(Pattern::Variant(name, fields.iter().map(|field| g.pattern(field)).collect()))
    }),
    ("pattern: class", |g, ty| {
        g.class_below(ty).map(|below| Pattern::Instance(g.declare(&below, false), below.to_string()))
    }),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().map(|shape| shape.0)
}

impl<'a> Generator<'a> {
    /// The variants of an enum, with the types of their fields.
    pub(super) fn variants(&self, ty: &Type) -> Vec<(String, Vec<Type>)> {
        let Head::Declared(name) = &ty.head else { return Vec::new() };
        let variants = self.program.declaration(name).variants.iter();
        variants
            .map(|(name, fields)| (name.clone(), fields.iter().map(|own| own.ty.with(&ty.arguments)).collect()))
            .collect()
    }

    /// A pattern that fits every value, and names it where it can.
    fn catch_all(&mut self, ty: &Type) -> Pattern {
        if ty.head == Head::Optional { Pattern::Anything } else { Pattern::Bind(self.declare(ty, false)) }
    }

    fn pattern(&mut self, ty: &Type) -> Pattern {
        self.part("pattern", |g| match g.choices.weighted([1, 2, 3].into_iter()) {
            0 => Pattern::Anything,
            1 => g.catch_all(ty),
            _ => g.selective_pattern(ty),
        })
    }

    fn selective_pattern(&mut self, ty: &Type) -> Pattern {
        let first = self.choices.below(SHAPES.len());
        let mut shapes = SHAPES.iter().cycle().skip(first).take(SHAPES.len());
        shapes
            .find_map(|(name, make)| make(self, ty).inspect(|_| self.coverage.count(name)))
            .unwrap_or_else(|| self.catch_all(ty))
    }

    pub(super) fn matching(&mut self, ty: &Type, value: Maker<'a>) -> Expr {
        let is_enum = |g: &Self, name: &str| g.program.declaration(name).kind == Kind::Enum;
        let of =
            self.choices.one_in(3).then(|| self.declared_type(is_enum)).flatten().unwrap_or_else(|| self.any_type());
        let subject = self.exact(&of);
        let arm = |g: &mut Self, may_guard: bool, pattern: &dyn Fn(&mut Self) -> Pattern| {
            g.scoped(|g| {
                g.context.depth = g.context.depth.saturating_sub(1);
                let (pattern, guard) = (pattern(g), (may_guard && g.choices.one_in(3)).then(|| g.exact(&Type::BOOL)));
                Arm { pattern, guard, body: g.block(ty, value) }
            })
        };
        let mut arms = self.many("arm", 0..=4, |g| arm(g, true, &|g| g.selective_pattern(&of)));
        let variants = self.variants(&of);
        if variants.is_empty() || !self.choices.one_in(2) {
            arms.push(arm(self, false, &|_| Pattern::Anything));
        } else {
            arms.truncate(1);
            arms.extend(variants.iter().map(|(name, fields)| {
                arm(self, false, &|g| Pattern::Variant(name.clone(), fields.iter().map(|ty| g.catch_all(ty)).collect()))
            }));
        }
        Expr::Match(subject.into(), arms)
    }
}
