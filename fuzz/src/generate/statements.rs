//! Blocks and statements.

use super::expressions::Maker;
use super::{Generator, Production};
use crate::choices::Chooser;
use crate::language::builtins::{BUILTINS, Builtin, WAIT};
use crate::language::tree::{Assignment, Block, Expr, Pattern, Step, Walk};
use crate::language::types::{Head, Type};

pub(super) const STATEMENTS: &[Production] = &[
    ("statement: print", 10, |g, _| Some(Expr::builtin("print($0)", &Type::INT, [g.shown()]))),
    ("statement: update", 16, |g, _| g.update()),
    ("statement: assignment", 14, |g, _| g.assignment()),
    ("statement: change of a collection", 6, |g, unit| {
        g.builtin_among(Some(unit), |row| row.source.starts_with("$0.") && row.result == Type::UNIT)
            .map(|(call, _)| call)
    }),
    ("statement: let", 14, |g, _| Some(g.definition())),
    ("statement: let of a built-in", 6, |g, _| g.deeper(|g| g.builtin(None)).map(|result| g.keep(result))),
    ("statement: call", 16, |g, _| g.any_call()),
    ("statement: let of a function", 2, |g, _| {
        let (_, ty) = g.choices.pick_tagged(g.function_types())?;
        g.deeper(|g| g.function_value(&ty)).map(|function| g.keep((function, ty)))
    }),
    ("statement: ??=", 3, |g, _| {
        let (place, ty) = g.place(|ty, changes| changes && ty.head == Head::Optional)?;
        Some(Expr::Assign(place.into(), Assignment::IfNone, g.fitting(&ty).into()))
    }),
    ("statement: assignment to a tuple", 2, |g, _| g.tuple_assignment()),
    ("statement: let of a tuple", 1, |g, _| {
        let ty = Head::Tuple.of([g.any_type(), g.any_type()]);
        let (value, mutable) = (g.exact(&ty).into(), g.choices.one_in(2));
        let pattern = Pattern::Tuple(ty.arguments.iter().map(|part| Pattern::Bind(g.declare(part, mutable))).collect());
        Some(Expr::Let { mutable, pattern, ty: None, value })
    }),
    ("statement: wait", 8, |g, _| g.context.can_wait.then(|| Expr::Builtin(&WAIT, Vec::new(), Vec::new()))),
    ("statement: jump", 4, |g, _| Some(Expr::If(vec![(None, g.exact(&Type::BOOL))], vec![g.jump()?], Vec::new()))),
    ("statement: if", 8, |g, unit| Some(g.nested(|g| g.conditional(unit, Generator::exact)))),
    ("statement: match", 3, |g, unit| Some(g.nested(|g| g.matching(unit, Generator::exact)))),
    ("statement: let of branches that may wait", 2, |g, _| {
        let ty = g.any_type();
        let value = g.nested(|g| g.conditional(&ty, Generator::exact));
        Some(g.keep((value, ty)))
    }),
    ("statement: for over a range", 6, |g, _| Some(g.nested(Generator::counted_loop))),
    ("statement: for over indices", 10, |g, _| g.nested(Generator::indexed_loop)),
    ("statement: for over a collection", 5, |g, _| Some(g.nested(Generator::collection_loop))),
    ("statement: while", 4, |g, _| Some(g.nested(Generator::while_loop))),
    ("statement: defer", 3, |g, _| {
        Some(Expr::Defer(g.nested(|g| {
            let context = &mut g.context;
            (context.result, context.in_loop, context.can_wait, context.states) = (None, false, false, Vec::new());
            g.statements(1..=2)
        })))
    }),
];

/// How many of [`STATEMENTS`] hold no block.
const FLAT: usize = 13;

impl<'a> Generator<'a> {
    /// Runs `make` one level down, in a scope of its own.
    pub(super) fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            g.context.depth = g.context.depth.saturating_sub(1);
            make(g)
        })
    }

    /// Statements, whose variables stay in sight.
    pub(super) fn statements(&mut self, counts: std::ops::RangeInclusive<usize>) -> Block {
        self.many("statement", counts, |g| {
            let productions = if g.context.depth < 2 { &STATEMENTS[..FLAT] } else { STATEMENTS };
            let special = g.mistaken_statement().or_else(|| g.effect());
            special.or_else(|| g.produce(productions, &Type::UNIT)).unwrap_or_else(|| g.definition())
        })
    }

    /// A block that gives a `ty`.
    pub(super) fn block(&mut self, ty: &Type, value: Maker<'a>) -> Block {
        self.scoped(|g| {
            if *ty == Type::UNIT {
                return g.statements(g.context.depth.min(1)..=g.context.depth + g.context.depth / 2);
            }
            let mut block = g.statements(0..=g.context.depth.saturating_sub(1));
            block.push(value(g, ty));
            block
        })
    }

    pub(super) fn definition(&mut self) -> Expr {
        let (ty, is_annotated, mutable) = (self.any_type(), self.choices.one_in(2), !self.choices.one_in(4));
        let value = if is_annotated { self.fitting(&ty) } else { self.exact(&ty) }.into();
        Expr::Let { mutable, pattern: Pattern::Bind(self.declare(&ty, mutable)), ty: is_annotated.then_some(ty), value }
    }

    /// A statement that evaluates `value`, and keeps it in a variable if it is anything.
    fn keep(&mut self, (value, ty): (Expr, Type)) -> Expr {
        if ty == Type::UNIT && matches!(value, Expr::Call(..)) {
            return value;
        }
        Expr::Let { mutable: true, pattern: Pattern::Bind(self.declare(&ty, true)), ty: None, value: value.into() }
    }

    pub(super) fn any_call(&mut self) -> Option<Expr> {
        let waits = self.context.can_wait && self.choices.one_in(4);
        self.deeper(|g| g.call(None, waits)).map(|result| self.keep(result))
    }

    fn assignment(&mut self) -> Option<Expr> {
        let (place, ty) = self.place(|_, changes| changes)?;
        Some(Expr::Assign(place.into(), Assignment::Plain, self.fitting(&ty).into()))
    }

    fn tuple_assignment(&mut self) -> Option<Expr> {
        let (first, ty) = self.place(|_, changes| changes)?;
        let (second, _) = self.place(|other, changes| changes && *other == ty)?;
        let values = Expr::Tuple(vec![self.exact(&ty), self.exact(&ty)]);
        Some(Expr::Assign(Expr::Tuple(vec![first, second]).into(), Assignment::Plain, values.into()))
    }

    fn update(&mut self) -> Option<Expr> {
        let updates =
            |ty: &Type| matches!(ty.head, Head::Int | Head::Float | Head::Text | Head::Vector(_) | Head::List);
        let (place, ty) = self.place(|ty, changes| changes && updates(ty))?;
        let bindings = |row: &Builtin| {
            let mut bindings = vec![None; row.generics.len()];
            let keeps_type =
                row.infix().is_some() && row.parameters[0] == row.result && row.result.bind(&ty, &mut bindings);
            let bindings: Vec<_> = bindings.into_iter().flatten().collect();
            (keeps_type && bindings.iter().zip(&row.generics).all(|(ty, bound)| self.meets(ty, bound)))
                .then_some(bindings)
        };
        let operators: Vec<_> = BUILTINS.iter().filter_map(|row| Some((row, bindings(row)?))).collect();
        let (operator, types) = self.choices.pick(&operators);
        let value = self.exact(&operator.parameters[1].with(&types));
        Some(Expr::Assign(place.into(), Assignment::Update(operator), self.rarely_zero(operator, value).into()))
    }

    fn loop_body(&mut self) -> Block {
        self.context.in_loop = true;
        self.block(&Type::UNIT, Self::exact)
    }

    /// An `int` from 0 to 7.
    fn small(&mut self) -> Expr {
        match self.choices.one_in(3) {
            true => Expr::builtin("$0 & $1", &Type::INT, [self.exact(&Type::INT), Expr::int(7)]),
            false => Expr::int(self.choices.below(6) as i64),
        }
    }

    fn counted_loop(&mut self) -> Expr {
        let (from, to) = match self.choices.weighted([6, 2, 2].into_iter()) {
            0 => (Expr::int(0), self.small()),
            1 => (self.small(), self.small()),
            _ => {
                let from = self.choices.pick(&[-2, i64::MIN, i64::MAX - 3, (1 << 31) - 2]);
                (Expr::int(from), Expr::int(from + 3))
            }
        };
        let (inclusive, reversed) = (self.choices.one_in(3), self.choices.one_in(4));
        let walk = Walk::Range { from, to, inclusive, reversed, step: self.choices.pick(&[1, 1, 1, 2, 3]) };
        Expr::For(Pattern::Bind(self.declare(&Type::INT, false)), walk.into(), self.loop_body())
    }

    /// The loop whose checks of range the back ends most want to drop.
    fn indexed_loop(&mut self) -> Option<Expr> {
        let lists =
            self.context.variables.iter().filter(|own| own.ty.head == Head::List && matches!(own.expr, Expr::Name(_)));
        let list = self.choices.pick_tagged(lists.map(|own| (own.tag, own)))?.clone();
        let to = Expr::builtin("$0.len()", &list.ty, [list.expr.clone()]);
        let (from, inclusive) = (Expr::int(self.choices.pick(&[0, 0, 0, 0, 1, -1])), self.choices.one_in(10));
        let walk = Walk::Range { from, to, inclusive, reversed: self.choices.one_in(4), step: 1 };
        let index = self.declare(&Type::INT, false);
        self.bring_in_sight(list.expr.project(Step::Index(Expr::name(&index).into())), &list.ty.arguments[0], true);
        Some(Expr::For(Pattern::Bind(index), walk.into(), self.loop_body()))
    }

    fn collection_loop(&mut self) -> Expr {
        let stored = self.place(|ty, _| matches!(ty.head, Head::List | Head::Map | Head::Set | Head::Text));
        let (items, ty) = stored.unwrap_or_else(|| {
            let ty = Head::List.of([self.any_type()]);
            (self.exact(&ty), ty)
        });
        let (walk, names) = match ty.head {
            Head::Text => (Walk::Items(items), vec![Type::TEXT]),
            Head::List if self.choices.one_in(3) => (Walk::Enumerated(items), vec![Type::INT, ty.arguments[0].clone()]),
            _ => (Walk::Items(items), ty.arguments),
        };
        let mut names: Vec<_> = names.iter().map(|ty| Pattern::Bind(self.declare(ty, false))).collect();
        let pattern = if names.len() == 1 { names.remove(0) } else { Pattern::Tuple(names) };
        Expr::For(pattern, walk.into(), self.loop_body())
    }

    /// A `while` with a counter, so that it ends.
    fn while_loop(&mut self) -> Expr {
        self.context.in_loop = false;
        let (limit, name) = (self.small(), self.fresh_name("n"));
        self.bring_in_sight(Expr::name(&name), &Type::INT, false);
        let counter = || Expr::name(&name);
        let mut conditions = vec![(None, Expr::builtin("$0 < $1", &Type::INT, [counter(), limit]))];
        if self.choices.one_in(3) {
            conditions.extend(self.conditions());
        }
        let count = Assignment::Update(Builtin::find("$0 + $1", &Type::INT));
        let body = [vec![Expr::Assign(counter().into(), count, Expr::int(1).into())], self.loop_body()].concat();
        let start = Expr::Let { mutable: true, pattern: Pattern::Bind(name), ty: None, value: Expr::int(0).into() };
        Expr::Do(vec![start, Expr::While(conditions, body)])
    }
}
