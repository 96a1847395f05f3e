//! Expressions of a given type.
//!
//! An *exact* expression has that type wherever it stands. A *fitting* one may lean on the checker, which expects the
//! type there: it may be `none`, an empty literal, or something that converts.

use super::{Context, Generator, Production};
use crate::choices::Chooser;
use crate::language::builtins::{FAULT, IS_PRESENT};
use crate::language::tree::{Block, Callee, Condition, Conversion, Expr, Step};
use crate::language::types::{Bound, Head, Type};
use crate::language::value::Value;

/// Makes an exact or a fitting expression.
pub(super) type Maker<'a> = fn(&mut Generator<'a>, &Type) -> Expr;

pub(super) const EXACT: &[Production] = &[
    ("expression: literal", 8, |g, ty| Some(g.literal(ty))),
    ("expression: read", 30, |g, ty| g.read(ty)),
    ("expression: built-in", 40, |g, ty| g.builtin(Some(ty)).map(|(call, _)| call)),
    ("expression: call", 30, |g, ty| g.call(Some(ty), false).map(|(call, _)| call)),
    ("expression: call of a value", 4, |g, ty| Some(g.call_of_value(ty))),
    ("expression: function as a value", 8, |g, ty| g.function_value(ty)),
    ("expression: if", 4, |g, ty| Some(g.conditional(ty, Generator::exact))),
    ("expression: match", 3, |g, ty| Some(g.matching(ty, Generator::exact))),
    ("expression: do", 3, |g, ty| Some(Expr::Do(g.block(ty, Generator::exact)))),
    ("expression: narrowing", 1, |g, ty| Some(g.narrowing(ty))),
    ("expression: narrowing by is", 2, |g, ty| g.narrowing_to_class(ty)),
    ("expression: ascription", 3, |g, ty| Some(g.fitting(ty)).map(|value| g.ascribed(ty, value))),
    ("expression: ??", 3, |g, ty| Some(Expr::Coalesce(g.optional(ty)?.into(), g.exact(ty).into()))),
    ("expression: ?? with a jump", 2, |g, ty| Some(Expr::Coalesce(g.optional(ty)?.into(), g.jump()?.into()))),
    ("expression: if with a jump", 2, |g, ty| Some(Expr::If(g.test(), vec![g.jump()?], vec![g.exact(ty)]))),
    ("expression: !", 1, |g, ty| Some(g.optional(ty)?.project(Step::Force))),
    ("expression: part of a temporary", 3, |g, ty| g.part_of_temporary(ty)),
    ("expression: ?.", 8, |g, ty| g.field_if_present(ty)),
    ("expression: with", 5, |g, ty| g.with(ty)),
    ("expression: &&", 8, |g, ty| (*ty == Type::BOOL).then(|| Expr::And(g.exact(ty).into(), g.exact(ty).into()))),
    ("expression: ||", 8, |g, ty| (*ty == Type::BOOL).then(|| Expr::Or(g.exact(ty).into(), g.exact(ty).into()))),
    ("expression: comparison with a variable", 8, |g, ty| {
        let (variable, of) = (*ty == Type::BOOL)
            .then(|| g.place(|of, _| !of.arguments.is_empty() || matches!(of.head, Head::Declared(_))))??;
        g.meets(&of, &Bound::Eq).then(|| Expr::builtin("$0 == $1", &of, [variable, g.exact(&of)]))
    }),
    ("expression: comparison of numbers", 50, |g, ty| (*ty == Type::BOOL).then(|| g.comparison())),
    ("expression: is", 5, |g, ty| {
        let (above, below) = (*ty == Type::BOOL).then(|| g.related_classes())??;
        Some(Expr::Is(g.tested(above).into(), below.to_string()))
    }),
    ("expression: interpolation", 10, |g, ty| {
        (*ty == Type::TEXT).then(|| Expr::Interpolation(g.many("item", 1..=3, Generator::shown)))
    }),
];

pub(super) const FITTING: &[Production] = &[
    ("fitting: exact", 20, |g, ty| Some(g.exact(ty))),
    ("fitting: none", 4, |_, ty| (ty.head == Head::Optional).then_some(Expr::Literal(Value::NONE))),
    ("fitting: value as an optional", 12, |g, ty| {
        (ty.head == Head::Optional).then(|| g.present(&ty.arguments[0], Generator::fitting))
    }),
    ("fitting: int as a float", 3, |g, ty| {
        (*ty == Type::FLOAT).then_some(g.read(&Type::INT)?.convert(Conversion::ToFloat))
    }),
    ("fitting: int? as a float?", 12, |g, ty| {
        let wrapped = (*ty == Type::FLOAT.optional()).then(|| g.exact(&Type::INT.optional()))?;
        Some(g.ascribed(&Type::INT.optional(), wrapped).convert(Conversion::ToOptionalFloat))
    }),
    ("fitting: object as its base", 16, |g, ty| g.class_below(ty).map(|below| g.exact(&below))),
    ("fitting: empty collection", 1, |_, ty| match ty.head {
        Head::List => Some(Expr::List(Vec::new())),
        Head::Map => Some(Expr::Map(Vec::new())),
        _ => None,
    }),
    ("fitting: list", 4, |g, ty| {
        (ty.head == Head::List).then(|| Expr::List(g.many("item", 1..=4, |g| g.fitting(&ty.arguments[0]))))
    }),
    ("fitting: tuple", 4, |g, ty| {
        (ty.head == Head::Tuple).then(|| Expr::Tuple(ty.arguments.iter().map(|part| g.fitting(part)).collect()))
    }),
    ("fitting: lambda without types", 8, |g, ty| (ty.head == Head::Function).then(|| g.lambda(ty, false))),
    ("fitting: bare variant", 6, |g, ty| match (!g.variants(ty).is_empty()).then(|| g.deeper(|g| g.literal(ty)))? {
        Expr::Call(Callee::Variant(ty, name, _), _, fields) => {
            Some(Expr::Call(Callee::Variant(ty, name, true), Vec::new(), fields))
        }
        _ => None,
    }),
    ("fitting: if", 2, |g, ty| (g.context.depth > 0).then(|| g.deeper(|g| g.conditional(ty, Generator::fitting)))),
    ("fitting: match", 1, |g, ty| (g.context.depth > 0).then(|| g.deeper(|g| g.matching(ty, Generator::fitting)))),
];

impl<'a> Generator<'a> {
    /// Runs `make` one level down, inside an expression, where nothing may wait.
    pub(super) fn deeper<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let Context { depth, overdraft, can_wait, .. } = self.context;
        self.context.overdraft += usize::from(depth == 0);
        (self.context.depth, self.context.can_wait) = (depth.saturating_sub(1), false);
        let made = make(self);
        (self.context.depth, self.context.overdraft, self.context.can_wait) = (depth, overdraft, can_wait);
        made
    }

    /// Whether only the smallest values may be made, lest their parts go on for ever.
    pub(super) fn is_overdrawn(&self) -> bool {
        self.context.overdraft > 2
    }

    pub(super) fn exact(&mut self, ty: &Type) -> Expr {
        self.part("expression", |g| {
            let productions = if g.context.depth == 0 { &EXACT[..2] } else { EXACT };
            g.deeper(|g| g.produce(productions, ty).or_else(|| g.read(ty)).unwrap_or_else(|| g.literal(ty)))
        })
    }

    pub(super) fn fitting(&mut self, ty: &Type) -> Expr {
        if self.is_overdrawn() {
            return self.exact(ty);
        }
        self.part("fitting", |g| g.misfit().or_else(|| g.produce(FITTING, ty)).unwrap_or_else(|| g.exact(ty)))
    }

    /// A value of any type that can be printed.
    pub(super) fn shown(&mut self) -> Expr {
        let ty = self.type_within(&Bound::Shown);
        self.exact(&ty)
    }

    /// A `ty?`, unless `ty` is optional.
    fn optional(&mut self, ty: &Type) -> Option<Expr> {
        (ty.head != Head::Optional).then(|| self.exact(&ty.clone().optional()))
    }

    /// A `ty` where a `ty?` is expected. A `()` gets its type first, since it may end in an `if` without an `else`, which
    /// is refused wherever a value is expected.
    pub(super) fn present(&mut self, ty: &Type, value: Maker<'a>) -> Expr {
        let value = value(self, ty);
        if *ty == Type::UNIT { self.ascribed(ty, value) } else { value }.convert(Conversion::ToOptional)
    }

    /// An object for `is` or `as`. It is no bare variable, which the test would narrow.
    fn tested(&mut self, class: Type) -> Expr {
        let ty = if self.choices.one_in(3) { class.optional() } else { class };
        let object = self.fitting(&ty);
        self.ascribed(&ty, object)
    }

    /// What passes learn the most from, and so most often get wrong.
    fn comparison(&mut self) -> Expr {
        let ty = self.choices.pick(&[Type::INT, Type::FLOAT]);
        let source = self.choices.pick(&["$0 < $1", "$0 >= $1", "$0 == $1", "$0 != $1"]);
        let test = Expr::builtin(source, &ty, [self.exact(&ty), self.exact(&ty)]);
        if self.choices.one_in(3) { Expr::builtin("!$0", &Type::BOOL, [test]) } else { test }
    }

    fn test(&mut self) -> Vec<Condition> {
        vec![(None, self.exact(&Type::BOOL))]
    }

    /// Conditions, whose variables stay in sight.
    pub(super) fn conditions(&mut self) -> Vec<Condition> {
        self.many("condition", 1..=2, |g| match g.choices.weighted([12, 3, 2].into_iter()) {
            0 => (None, g.exact(&Type::BOOL)),
            kind => {
                let (value, ty) = match (kind == 2).then(|| g.related_classes()).flatten() {
                    Some((above, below)) => (Expr::As(g.tested(above).into(), below.to_string()), below),
                    None => {
                        let ty = g.any_type().optional();
                        (g.exact(&ty), ty.arguments[0].clone())
                    }
                };
                (Some(g.declare(&ty, false)), value)
            }
        })
    }

    pub(super) fn conditional(&mut self, ty: &Type, value: Maker<'a>) -> Expr {
        let (conditions, then) = self.scoped(|g| (g.conditions(), g.block(ty, value)));
        Expr::If(conditions, then, self.block(ty, value))
    }

    /// A `return`, `break`, `continue` or `fault`, if one may stand here.
    pub(super) fn jump(&mut self) -> Option<Expr> {
        match self.choices.weighted([8, 10, 10, 1].into_iter()) {
            1 if self.context.in_loop => Some(Expr::Break),
            2 if self.context.in_loop => Some(Expr::Continue),
            3 => Some(Expr::Builtin(&FAULT, Vec::new(), Vec::new())),
            _ => Some(Expr::Return(match self.context.result.clone()? {
                result if result == Type::UNIT => None,
                result if self.context.in_lambda => Some(self.exact(&result).into()),
                result => Some(self.fitting(&result).into()),
            })),
        }
    }

    /// Binds `value`, and gives one block if `test` holds of the variable, which is then `narrowed`, or else another.
    fn narrowed_branches(&mut self, ty: &Type, wide: Type, narrow: &Type, tested: impl Fn(Expr) -> [Expr; 2]) -> Expr {
        let (value, name) = (self.fitting(&wide), self.fresh_name("v"));
        let [test, narrowed] = tested(Expr::name(&name));
        let then: Block = self.scoped(|g| {
            g.bring_in_sight(narrowed, narrow, false);
            g.block(ty, Self::exact)
        });
        Expr::Do(vec![
            Expr::bind(&name, Some(wide), value),
            Expr::If(vec![(None, test)], then, self.block(ty, Self::exact)),
        ])
    }

    fn narrowing(&mut self, ty: &Type) -> Expr {
        let wide = self.any_type().optional();
        self.narrowed_branches(ty, wide.clone(), &wide.arguments[0], |variable| {
            [Expr::Builtin(&IS_PRESENT, Vec::new(), vec![variable.clone()]), variable.convert(Conversion::Narrowed)]
        })
    }

    fn narrowing_to_class(&mut self, ty: &Type) -> Option<Expr> {
        let (above, below) = self.related_classes()?;
        Some(self.narrowed_branches(ty, above, &below, |object| {
            [Expr::Is(object.clone().into(), below.to_string()), object]
        }))
    }
}
