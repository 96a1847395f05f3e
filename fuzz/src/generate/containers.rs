//! Kernels over two lists, maps, sets or strings, which may be the same one.
//!
//! The JIT does the usual case of a push, a pop or a look-up inline, and remembers lengths and elements across it. So
//! these are runs of such steps with no call between them, on so few positions and keys that they keep meeting.

use super::Generator;
use crate::choices::Chooser;
use crate::language::builtins::{BUILTINS, CHARACTER_AT, CLEAR, CODE_AT, HIDDEN_INT, SWAP_REMOVE};
use crate::language::tree::{Assignment, Block, Expr, Pattern, Step, Walk};
use crate::language::types::{Head, Type, Vector};

/// The length of a list at the start. A pop takes the last position away, and a push brings it back.
const LENGTH: i64 = 3;

/// The two containers that a kernel works on.
struct Pair {
    ty: Type,
    names: [String; 2],
    /// Variables that hold a list's last position and an earlier one. The JIT remembers elements by such.
    spots: [String; 2],
}

/// Its name, its weight, and a function that gives an expression and its type, unless it does not apply.
type Move = (&'static str, u64, fn(&mut Generator, &Pair) -> Option<(Expr, Type)>);

const MOVES: &[Move] = &[
    ("container: load", 6, |g, pair| Some(g.load(pair))),
    ("container: store", 3, |g, pair| g.store(pair)),
    ("container: built-in", 4, |g, pair| g.use_of_container(pair)),
    ("container: shorten and push", 4, |g, pair| (pair.ty.head == Head::List).then(|| g.shorten_and_push(pair))),
    ("container: load and change in a loop", 2, |g, pair| g.load_and_change_twice(pair)),
    ("container: copy of each entry", 1, |g, pair| (pair.ty.head == Head::Map).then(|| g.copy_entries(pair))),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    MOVES.iter().map(|own| own.0)
}

/// A `ty` that differs as `number` does.
fn made_of(ty: &Type, number: Expr) -> Expr {
    match ty.head {
        Head::Text => Expr::Interpolation(vec![number]),
        Head::Bool => Expr::builtin("$0 > $1", &Type::INT, [number, Expr::int(1)]),
        Head::Vector(_) => Expr::builtin("ivec3($0, $1, $2)", &Type::INT, [Expr::int(-1), Expr::int(7), number]),
        Head::Tuple => Expr::Tuple(ty.arguments.iter().map(|part| made_of(part, number.clone())).collect()),
        _ => number,
    }
}

impl Generator<'_> {
    pub(super) fn over_containers(&mut self) -> Block {
        let (ty, contents) = match self.choices.weighted([5, 3, 1, 1].into_iter()) {
            0 => self.two_of(Head::List, 1),
            1 => self.two_of(Head::Map, 2),
            2 => self.two_of(Head::Set, 1),
            _ => (Type::TEXT, self.nearly_equal_texts()),
        };
        self.for_each_pair([0, 1].map(Expr::int).into(), &Type::INT, |g, numbers| {
            let [names, spots] = [(); 2].map(|()| [(); 2].map(|()| g.fresh_name("v")));
            let (pool, pair) = (g.fresh_name("v"), Pair { ty, names, spots });
            let mut body = vec![Expr::bind(&pool, None, Expr::List(contents.into()))];
            body.extend(pair.spots.iter().zip([LENGTH - 1, g.choices.below(2) as i64]).map(|(name, spot)| {
                Expr::bind(name, None, Expr::Builtin(&HIDDEN_INT, Vec::new(), vec![Expr::int(spot)]))
            }));
            body.extend(pair.names.iter().zip(numbers).map(|(name, number)| {
                Expr::bind(name, None, Expr::name(&pool).project(Step::Index(Expr::Name(number).into())))
            }));
            let mut results = vec![Expr::Name(pool)];
            body.extend(g.many("statement", 4..=10, |g| g.container_statement(&pair, &mut results)));
            body.push(Expr::builtin("print($0)", &Type::TEXT, [Expr::Interpolation(results)]));
            body
        })
    }

    /// A type of collection, and two of them. What they hold has one word or several, with padding or a reference.
    fn two_of(&mut self, head: Head, arguments: usize) -> (Type, [Expr; 2]) {
        let wide = [Type::BOOL, Type::TEXT].map(|second| Head::Tuple.of([Type::INT, second]));
        let kinds =
            [&[Type::INT, Type::INT, Type::INT, Type::TEXT, Head::Vector(Vector::OF_INTS[1]).alone()], &wide[..]];
        let ty = head.of((0..arguments).map(|_| self.choices.pick(&kinds.concat())).collect::<Vec<_>>());
        let contents = [0, 2].map(|first| {
            // Four entries fill a map's first buffer.
            let count = if ty.head == Head::List { LENGTH } else { 1 + self.choices.below(4) as i64 };
            let parts =
                (first..first + count).flat_map(|n| ty.arguments.iter().map(move |ty| made_of(ty, Expr::int(n))));
            match ty.head {
                Head::Map => Expr::Map(parts.collect()),
                Head::Set => Expr::builtin("Set.of($0)", &Head::List.of(&*ty.arguments), [Expr::List(parts.collect())]),
                _ => Expr::List(parts.collect()),
            }
        });
        (ty, contents)
    }

    /// They differ in one character, and end on either side of the end of a word.
    fn nearly_equal_texts(&mut self) -> [Expr; 2] {
        let text = &"abcdefghijklmnopq"[..self.choices.pick(&[4, 7, 8, 9, 15, 16, 17])];
        let (mut other, at) = (text.to_owned(), self.choices.below(text.len()));
        other.replace_range(at..=at, self.choices.pick(&["z", "z", "é"]));
        [text, &other].map(|text| Expr::Literal(text.into()))
    }

    /// Makes a move, and adds what that gives to `results`.
    fn container_statement(&mut self, pair: &Pair, results: &mut Vec<Expr>) -> Expr {
        let (name, _, make) = MOVES[self.choices.weighted(MOVES.iter().map(|own| own.1))];
        let made = make(self, pair).inspect(|_| self.coverage.count(name));
        let (value, ty) = made.or_else(|| self.use_of_container(pair)).unwrap_or_else(|| self.load(pair));
        if ty == Type::UNIT {
            return value;
        }
        // Formulas would fault too often if they could reach into other values.
        let name = if ty == Type::INT { self.declare(&ty, false) } else { self.fresh_name("v") };
        results.push(Expr::name(&name));
        Expr::bind(&name, None, value)
    }

    fn either(&mut self, pair: &Pair) -> Expr {
        Expr::Name(self.choices.pick(&pair.names))
    }

    /// A position or a key, as an `int`.
    fn spot(&mut self, pair: &Pair) -> Expr {
        match self.choices.weighted([8, 2, 2, 1].into_iter()) {
            which @ (0 | 1) => Expr::name(&pair.spots[which]),
            2 => Expr::int(self.choices.below(LENGTH as usize) as i64),
            _ => Expr::builtin("$0 & $1", &Type::INT, [self.shallow_formula(), Expr::int(1)]),
        }
    }

    fn new_item(&mut self, ty: &Type) -> Expr {
        let offset = Expr::int(10 + self.choices.below(90) as i64);
        made_of(ty, Expr::builtin("$0 + $1", &Type::INT, [self.shallow_formula(), offset]))
    }

    fn shallow_formula(&mut self) -> Expr {
        self.context.formula_depth = self.choices.below(2);
        self.formula(&Type::INT)
    }

    fn load(&mut self, pair: &Pair) -> (Expr, Type) {
        let (container, spot) = (self.either(pair), self.spot(pair));
        match (&pair.ty.head, &pair.ty.arguments[..]) {
            (Head::List, [item]) => (container.project(Step::Index(spot.into())), item.clone()),
            (_, [key, value]) => {
                (Expr::builtin("$0.get($1)", &pair.ty, [container, made_of(key, spot)]), value.clone().optional())
            }
            (_, [key]) => (Expr::builtin("$0.contains($1)", &pair.ty, [container, made_of(key, spot)]), Type::BOOL),
            _ => match self.choices.below(4) {
                0 => (Expr::Builtin(&CODE_AT, Vec::new(), vec![container, spot]), Type::INT),
                1 => (Expr::Builtin(&CHARACTER_AT, Vec::new(), vec![container, spot]), Type::TEXT),
                _ => (Expr::builtin("$0 == $1", &pair.ty, [container, self.either(pair)]), Type::BOOL),
            },
        }
    }

    fn store(&mut self, pair: &Pair) -> Option<(Expr, Type)> {
        let (index, item) = match (&pair.ty.head, &pair.ty.arguments[..]) {
            (Head::List, [item]) => (self.spot(pair), item),
            (_, [key, value]) => (made_of(key, self.spot(pair)), value),
            _ => return None,
        };
        let place = self.either(pair).project(Step::Index(index.into()));
        Some((Expr::Assign(place.into(), Assignment::Plain, self.new_item(item).into()), Type::UNIT))
    }

    /// A built-in that takes such a container, and otherwise only what it holds, or numbers.
    fn use_of_container(&mut self, pair: &Pair) -> Option<(Expr, Type)> {
        let rows = BUILTINS.iter().filter(|row| row.result.head != Head::List).filter_map(|row| {
            let mut bindings = vec![None; row.generics.len()];
            let taker = row.parameters.iter().find(|ty| ty.head == pair.ty.head)?;
            let fits = taker.bind(&pair.ty, &mut bindings) && self.within(&row.generics, &bindings);
            Some((row, bindings.into_iter().collect::<Option<Vec<_>>>().filter(|_| fits)?))
        });
        let (row, types) = self.choices.pick_any(rows.collect::<Vec<_>>())?;
        let operands = row.parameters.iter().map(|ty| match ty.with(&types) {
            ty if ty == pair.ty => self.either(pair),
            ty if row.result == Type::UNIT => self.new_item(&ty),
            ty => made_of(&ty, self.spot(pair)),
        });
        let (operands, result) = (operands.collect(), row.result.with(&types));
        Some((Expr::Builtin(row, types, operands), result))
    }

    /// Takes elements away, and pushes as many, mostly to the same list.
    fn shorten_and_push(&mut self, pair: &Pair) -> (Expr, Type) {
        let (list, item) = (self.either(pair), &pair.ty.arguments[0]);
        let (removal, ty, count) = match self.choices.weighted([4, 2, 1].into_iter()) {
            0 => (Expr::builtin("$0.pop()", &pair.ty, [list.clone()]), item.clone().optional(), 1),
            1 => (Expr::Builtin(&SWAP_REMOVE, Vec::new(), vec![list.clone(), self.spot(pair)]), item.clone(), 1),
            _ => (Expr::Builtin(&CLEAR, Vec::new(), vec![list.clone()]), Type::UNIT, LENGTH),
        };
        let (removed, list) = (self.fresh_name("v"), if self.choices.one_in(4) { self.either(pair) } else { list });
        let mut block = vec![Expr::bind(&removed, None, removal)];
        block.extend((0..count).map(|_| Expr::builtin("$0.push($1)", &pair.ty, [list.clone(), self.new_item(item)])));
        block.extend((ty != Type::UNIT).then_some(Expr::Name(removed)));
        (Expr::Do(block), ty)
    }

    /// Gives what the second pass loads, which no pass may take from before the loop.
    fn load_and_change_twice(&mut self, pair: &Pair) -> Option<(Expr, Type)> {
        let ((load, ty), name) = (self.load(pair), self.fresh_name("v"));
        let is_resized = pair.ty.head == Head::List && !self.choices.one_in(3);
        let (change, _) = if is_resized { self.shorten_and_push(pair) } else { self.store(pair)? };
        let body = vec![
            Expr::Assign(Expr::name(&name).into(), Assignment::Plain, load.clone().into()),
            Expr::bind(&self.fresh_name("v"), None, Expr::Do(vec![change])),
        ];
        let twice = Walk::Range {
            from: Expr::int(0),
            to: Expr::name(&pair.spots[0]),
            inclusive: false,
            reversed: false,
            step: 1,
        };
        let first = Expr::Let { mutable: true, pattern: Pattern::Bind(name.clone()), ty: None, value: load.into() };
        Some((Expr::Do(vec![first, Expr::For(Pattern::Anything, twice.into(), body), Expr::Name(name)]), ty))
    }

    fn copy_entries(&mut self, pair: &Pair) -> (Expr, Type) {
        let [key, value] = [(); 2].map(|()| self.fresh_name("v"));
        let place = self.either(pair).project(Step::Index(Expr::name(&key).into()));
        let body = vec![Expr::Assign(place.into(), Assignment::Plain, Expr::name(&value).into())];
        let entry = Pattern::Tuple([key, value].map(Pattern::Bind).into());
        (Expr::For(entry, Walk::Items(self.either(pair)).into(), body), Type::UNIT)
    }
}
