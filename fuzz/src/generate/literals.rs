//! The plainest way to write a value of each type, with a taste for the values at the edges.

use std::rc::Rc;

use super::Generator;
use crate::choices::Chooser;
use crate::language::builtins::{Builtin, HIDDEN_FLOAT, HIDDEN_INT};
use crate::language::tree::{Callee, Expr, Kind, Lambda};
use crate::language::types::{Head, Type};
use crate::language::value::Value;

const INTS: [i64; 18] = [
    -1,
    -2,
    -7,
    10,
    16,
    63,
    64,
    65,
    255,
    1000,
    1 << 31,
    (1 << 31) - 1,
    -(1 << 31),
    1 << 32,
    (1 << 53) + 1,
    i64::MAX,
    i64::MAX - 1,
    i64::MIN,
];
const FLOATS: [f64; 12] =
    [-0.0, 0.1, -1.0, -2.5, 1e-310, 1e21, 16_777_217.0, 3.5e38, 9.3e18, f64::MAX, f64::INFINITY, f64::NEG_INFINITY];
const TEXTS: [&str; 9] = ["a", "", "bc", "12", " é ", "-7", "😀ß", "a\"b\\", "the quick brown fox jumps"];

impl Generator<'_> {
    pub(super) fn int(&mut self) -> i64 {
        match self.choices.weighted([12, 5, 1].into_iter()) {
            0 => self.choices.below(6) as i64,
            1 => self.choices.pick(&INTS),
            _ => self.choices.bits() as i64,
        }
    }

    /// A number, a `bool` or a string, if `ty` is one of those.
    pub(super) fn scalar(&mut self, ty: &Type) -> Option<Value> {
        Some(match ty.head {
            Head::Int => self.int().into(),
            Head::Float if self.choices.one_in(10) => f64::NAN.into(),
            Head::Float if self.choices.one_in(3) => self.choices.pick(&FLOATS).into(),
            Head::Float => (self.choices.below(8) as f64 / 2.0).into(),
            Head::Bool => self.choices.one_in(2).into(),
            Head::Text => self.choices.pick(&TEXTS).into(),
            _ => return None,
        })
    }

    /// A value of any type at all, built from its parts.
    pub(super) fn literal(&mut self, ty: &Type) -> Expr {
        let (inner, counts) = (&ty.arguments[..], if self.context.depth == 0 { 1..=2 } else { 1..=4 });
        match &ty.head {
            Head::Int | Head::Float | Head::Bool | Head::Text => {
                let plain = Expr::Literal(self.scalar(ty).unwrap_or(Value::UNIT));
                match ty.head {
                    Head::Int if self.choices.one_in(4) => Expr::Builtin(&HIDDEN_INT, Vec::new(), vec![plain]),
                    Head::Float if self.choices.one_in(4) => Expr::Builtin(&HIDDEN_FLOAT, Vec::new(), vec![plain]),
                    _ => plain,
                }
            }
            Head::Vector(kind) => {
                let source = format!("{kind}({})", ["$0", "$1", "$2", "$3"][..kind.lanes].join(", "));
                let lanes = (0..kind.lanes).map(|_| self.exact(&kind.lane())).collect();
                Expr::Builtin(Builtin::find(&source, &kind.lane()), Vec::new(), lanes)
            }
            Head::Optional => {
                let value = if self.choices.one_in(4)
                    || self.holds_class(&inner[0]) && (self.is_overdrawn() || !self.choices.one_in(2))
                {
                    Expr::Literal(Value::NONE)
                } else {
                    self.present(&inner[0], Self::exact)
                };
                self.ascribed(ty, value)
            }
            Head::Tuple => Expr::Tuple(inner.iter().map(|part| self.exact(part)).collect()),
            Head::List => Expr::List(self.many("item", counts, |g| g.exact(&inner[0]))),
            Head::Map => Expr::Map(self.many("item", counts, |g| [g.key(&inner[0]), g.exact(&inner[1])]).concat()),
            Head::Set => {
                let list = Head::List.of(inner);
                Expr::builtin("Set.of($0)", &list, [self.literal(&list)])
            }
            Head::Function => self.lambda(ty, true),
            Head::Declared(name) => self.built(name, ty),
            Head::Parameter(_) => {
                let holder = self.context.variables.iter().find(|variable| variable.ty == *ty);
                holder.expect("generic code has a value of each parameter").expr.clone()
            }
        }
    }

    /// Whether a value of `ty` is an object, which may hold an optional one of its own class.
    fn holds_class(&self, ty: &Type) -> bool {
        matches!(&ty.head, Head::Declared(name) if self.program.declaration(name).kind == Kind::Class)
    }

    /// A key of a map, drawn from so few that look-ups often find it.
    pub(super) fn key(&mut self, ty: &Type) -> Expr {
        match ty.head {
            _ if self.choices.one_in(4) => self.exact(ty),
            Head::Int => Expr::int(self.choices.one_in(6).into()),
            Head::Text => Expr::Literal(TEXTS[usize::from(self.choices.one_in(6))].into()),
            _ => self.exact(ty),
        }
    }

    /// `value`, which fits `ty`, as an expression that has that type wherever it stands.
    pub(super) fn ascribed(&mut self, ty: &Type, value: Expr) -> Expr {
        let name = self.fresh_name("v");
        Expr::Do(vec![Expr::bind(&name, Some(ty.clone()), value), Expr::Name(name)])
    }

    fn built(&mut self, name: &str, ty: &Type) -> Expr {
        let declaration = self.program.declaration(name);
        let (callee, slots) = match declaration.kind {
            Kind::Interface => {
                // The first class that implements it was declared before any field could have this type.
                let class = self.program.types.iter().find(|class| class.interface.as_deref() == Some(name));
                let object = self.exact(&Type::declared(&class.expect("an interface has a class").name));
                return self.ascribed(ty, object);
            }
            Kind::Enum => {
                let mut variants = declaration.variants.clone();
                variants
                    .retain(|(_, fields)| self.context.depth > 0 || fields.iter().all(|own| own.ty.head != ty.head));
                let (variant, fields) = self.choices.pick(&variants);
                (Callee::Variant(name.to_owned(), variant, false), fields)
            }
            Kind::Struct | Kind::Class => (Callee::Construct(name.to_owned()), declaration.fields.clone()),
        };
        Expr::Call(callee, ty.arguments.clone(), self.arguments(&slots, &ty.arguments, Self::fitting))
    }

    pub(super) fn lambda(&mut self, ty: &Type, is_annotated: bool) -> Expr {
        let (result, parameters) = ty.arguments.split_last().expect("a function has a result");
        self.scoped(|g| {
            g.enter_closure(Some(result));
            g.context.in_lambda = true;
            let parameters = parameters.iter().map(|ty| (g.declare(ty, false), is_annotated.then(|| ty.clone())));
            Expr::Lambda(Rc::new(Lambda { parameters: parameters.collect(), body: g.block(result, Self::exact) }))
        })
    }

    /// Makes the context that of code which runs apart from its surroundings, and may `return` a `result`.
    pub(super) fn enter_closure(&mut self, result: Option<&Type>) {
        let context = &mut self.context;
        (context.result, context.in_loop, context.can_wait, context.states) =
            (result.cloned(), false, false, Vec::new());
        if context.in_mut_fn {
            context.variables.retain(|variable| match &variable.expr {
                Expr::Name(name) => name != "self",
                other => !matches!(other, Expr::Member(_)),
            });
        }
    }
}
