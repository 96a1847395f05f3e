//! Short runs of arithmetic, loads and stores, each done for every pair of a few awkward values.
//!
//! An optimiser goes wrong on one value in particular: a NaN, a negative zero, an index of -1, or two references that are
//! the same. The other generators seldom bring such a value to the one operation where it matters. Here the values come
//! out of lists, so no pass knows them, and nothing is printed until the end, so no call makes a pass forget the rest.

use super::{Generator, Production};
use crate::choices::Chooser;
use crate::language::builtins::BUILTINS;
use crate::language::tree::{Assignment, Block, Expr, Kind, Pattern, Step, Walk};
use crate::language::types::{Head, Type};

/// The constants that passes have rules for.
const NEUTRAL: [f64; 6] = [0.0, 1.0, -1.0, 2.0, -0.0, 4.0];

/// Each gives an expression of the wanted type, which is a number or a `bool`.
pub(super) const FORMULAS: &[Production] = &[
    ("kernel: read", 4, |g, ty| g.read(ty)),
    ("kernel: constant", 2, |g, ty| Some(g.neutral(ty))),
    ("kernel: operation", 12, |g, ty| g.operation(ty)),
    ("kernel: negation", 4, |g, ty| Some(Expr::builtin("!$0", (*ty == Type::BOOL).then_some(ty)?, [g.operation(ty)?]))),
    ("kernel: choice", 2, |g, ty| {
        Some(Expr::If(vec![(None, g.formula(&Type::BOOL))], vec![g.formula(ty)], vec![g.formula(ty)]))
    }),
    ("kernel: guarded element", 3, |g, ty| g.guarded_element(ty)),
];

impl Generator<'_> {
    pub(super) fn kernel(&mut self) -> Block {
        self.context.variables.clear();
        self.context.depth = 0;
        let has_int = |g: &Self, name: &str| {
            let class = g.program.declaration(name);
            class.kind == Kind::Class && class.fields.iter().any(|field| field.mutable && field.ty == Type::INT)
        };
        match (self.choices.below(6), self.declared_type(has_int)) {
            (0, _) => self.over_numbers(&Type::INT),
            (1, _) => self.over_numbers(&Type::FLOAT),
            (2, Some(class)) => {
                let objects = vec![self.literal(&class), self.literal(&class)];
                self.for_each_pair(objects, &class, |g, _| g.kernel_body(&Type::INT))
            }
            (2 | 3, _) => self.over_lists(),
            _ => self.over_containers(),
        }
    }

    fn over_numbers(&mut self, ty: &Type) -> Block {
        let awkward = match ty.head {
            Head::Float => [f64::NAN.into(), (-0.0).into()],
            _ => [(-1i64).into(), i64::MIN.into()],
        };
        let others = self.many("item", 1..=2, |g| g.scalar(ty)).into_iter().flatten();
        self.for_each_pair(others.chain(awkward).map(Expr::Literal).collect(), ty, |g, _| g.kernel_body(ty))
    }

    fn over_lists(&mut self) -> Block {
        let lists = [&[3, 5][..], &[7, 11, 13]].map(|items| Expr::List(items.iter().copied().map(Expr::int).collect()));
        let last_index = self.choices.pick(&[1, 1, -1, -1, 2, 1 << 32]);
        self.for_each_pair(lists.into(), &Head::List.of([Type::INT]), |g, lists| {
            g.for_each_pair([0, last_index].map(Expr::int).into(), &Type::INT, |g, indices| {
                for (list, index) in lists.iter().flat_map(|list| indices.iter().map(move |index| (list, index))) {
                    if last_index == 1 {
                        g.bring_in_sight(
                            Expr::name(list).project(Step::Index(Expr::name(index).into())),
                            &Type::INT,
                            true,
                        );
                    }
                }
                g.kernel_body(&Type::INT)
            })
        })
    }

    /// Two loops over `values`, one inside the other, around what `body` makes of the names of their variables.
    pub(super) fn for_each_pair(
        &mut self,
        values: Vec<Expr>,
        ty: &Type,
        body: impl FnOnce(&mut Self, [String; 2]) -> Block,
    ) -> Block {
        let (pool, names) = (self.fresh_name("v"), [(); 2].map(|()| self.declare(ty, false)));
        let around = |body, name| vec![Expr::For(Pattern::Bind(name), Walk::Items(Expr::name(&pool)).into(), body)];
        let loops = names.clone().into_iter().rfold(body(self, names), around);
        [vec![Expr::bind(&pool, None, Expr::List(values))], loops].concat()
    }

    fn kernel_body(&mut self, number: &Type) -> Block {
        let mut results = Vec::new();
        let mut body = self.many("statement", 3..=8, |g| {
            let cell = g.choices.one_in(2).then(|| g.place(|ty, changes| changes && ty == number)).flatten();
            let ty = if cell.is_none() && g.choices.one_in(3) { &Type::BOOL } else { number };
            g.context.formula_depth = 1 + g.choices.below(3);
            let value = g.formula(ty);
            match cell {
                Some((cell, _)) => Expr::Assign(cell.into(), Assignment::Plain, value.into()),
                None => {
                    let name = g.declare(ty, false);
                    results.push(Expr::name(&name));
                    Expr::bind(&name, None, value)
                }
            }
        });
        results.extend([(); 2].map(|()| self.read(number)).into_iter().flatten());
        body.push(Expr::builtin("print($0)", &Type::TEXT, [Expr::Interpolation(results)]));
        body
    }

    pub(super) fn formula(&mut self, ty: &Type) -> Expr {
        self.part("formula", |g| {
            g.scoped(|g| {
                let productions = if g.context.formula_depth == 0 { &FORMULAS[..2] } else { FORMULAS };
                g.context.formula_depth = g.context.formula_depth.saturating_sub(1);
                let (name, _, make) = productions[g.choices.weighted(productions.iter().map(|own| own.1))];
                let made = make(g, ty).inspect(|_| g.coverage.count(name));
                made.or_else(|| g.read(ty)).unwrap_or_else(|| g.neutral(ty))
            })
        })
    }

    fn neutral(&mut self, ty: &Type) -> Expr {
        let number = self.choices.pick(&NEUTRAL);
        Expr::Literal(match ty.head {
            Head::Int => (number as i64).into(),
            Head::Float => number.into(),
            _ => (number > 0.0).into(),
        })
    }

    /// A built-in whose operands are all of types that variables in sight have. Operators are the likeliest.
    fn operation(&mut self, result: &Type) -> Option<Expr> {
        let is_at_hand = |ty: &Type| match ty.head {
            Head::Bool => true,
            Head::Int | Head::Float => ty == result || self.context.variables.iter().any(|own| own.ty == *ty),
            _ => false,
        };
        let rows = BUILTINS.iter().filter(|row| row.result == *result && row.parameters.iter().all(is_at_hand));
        let rows: Vec<_> = rows.collect();
        let weights = rows.iter().map(|row| if row.source.contains('(') { 1 } else { 3 });
        let row = *rows.get(self.choices.weighted(weights))?;
        let mut operands: Vec<_> = row.parameters.iter().map(|ty| self.formula(ty)).collect();
        if let [_, divisor] = &mut operands[..] {
            *divisor = self.rarely_zero(row, divisor.clone());
        }
        Some(Expr::Builtin(row, Vec::new(), operands))
    }

    /// An element, behind a test of its index that may or may not be enough.
    fn guarded_element(&mut self, ty: &Type) -> Option<Expr> {
        let list_type = Head::List.of([ty.clone()]);
        let (list, (index, _)) = (self.read(&list_type)?, self.place(|ty, changes| !changes && *ty == Type::INT)?);
        let compare =
            |g: &mut Self, sources, bound| Expr::builtin(g.choices.pick(sources), &Type::INT, [index.clone(), bound]);
        let length = Expr::builtin("$0.len()", &list_type, [list.clone()]);
        let mut tests = vec![(None, compare(self, &["$0 < $1", "$0 < $1", "$0 <= $1"][..], length))];
        if self.choices.one_in(2) {
            let least = Expr::int(self.choices.pick(&[0, -1, -2]));
            tests.insert(self.choices.below(2), (None, compare(self, &["$0 >= $1", "$0 > $1"], least)));
        }
        Some(Expr::If(tests, vec![list.project(Step::Index(index.into()))], vec![self.neutral(ty)]))
    }
}
