//! Writes random programs that are well typed by construction.
//!
//! It works from types to code: to make a value of some type, it picks a *production* that can give one, and asks for
//! the operands in turn. The productions stand in tables with their weights, and the [`Coverage`] report is made from
//! the same tables. Code mostly calls only what was declared before it, so nearly every program ends.

mod calls;
mod containers;
mod declarations;
mod expressions;
mod kernels;
mod literals;
mod mistakes;
mod patterns;
mod places;
mod statements;
mod types;
mod world;

use self::calls::Callable;
use crate::choices::{Choices, Chooser, mix};
use crate::coverage::Coverage;
use crate::language::builtins::BUILTINS;
use crate::language::evaluate::predict;
use crate::language::print;
use crate::language::tree::{Expr, Program};
use crate::language::types::{Bound, Type};

/// How deeply statements and expressions nest.
const DEPTH: usize = 4;

/// A way to make code: its name, its weight, and a function that may find that it does not apply.
type Production = (&'static str, u64, fn(&mut Generator, &Type) -> Option<Expr>);

/// Something in sight that holds a value.
#[derive(Clone)]
struct Variable {
    tag: u64,
    expr: Expr,
    ty: Type,
    is_assignable: bool,
}

/// What the code under construction may do.
#[derive(Clone, Default)]
struct Context {
    variables: Vec<Variable>,
    /// The methods that the bounds of `generics` give.
    callables: Vec<Callable>,
    generics: Vec<Bound>,
    /// The type of what `return` gives, if it is allowed.
    result: Option<Type>,
    in_lambda: bool,
    in_loop: bool,
    in_mut_fn: bool,
    in_component: bool,
    can_wait: bool,
    /// The states that `goto` may name.
    states: Vec<String>,
    /// How many more levels code may nest.
    depth: usize,
    /// How many levels it has nested all the same, since a value needs its parts.
    overdraft: usize,
    /// How many more levels the formula of a kernel may nest.
    formula_depth: usize,
}

struct Generator<'a> {
    choices: &'a mut Choices,
    coverage: Coverage,
    program: Program,
    /// The declared types of which values can be made, each with its tag.
    usable_types: Vec<(u64, String)>,
    favourite_types: Vec<(u64, Type)>,
    callables: Vec<Callable>,
    globals: Vec<Variable>,
    context: Context,
    cast: world::Cast,
    /// Unless it is 0, it picks half the productions for this program to do without, so that the rest meet more often.
    taste: u64,
    /// Whether the program keeps to a few types, for the same reason.
    is_narrow: bool,
    names: usize,
    /// The kind of the one mistake that the program is still to get.
    owed_mistake: Option<usize>,
}

/// A program of the core language, with comments that say what the evaluator expects of it.
pub fn core(choices: &mut Choices) -> (String, Coverage) {
    let mut generator = Generator::new(choices);
    generator.declarations(12);
    generator.acts();
    generator.many("kernel", 0..=3, |g| g.act(Generator::kernel));
    let (prediction, mut coverage) = (predict(&generator.program), generator.coverage);
    coverage.count(if prediction.is_some() { "program: predicted" } else { "program: only compared" });
    let fuel = if prediction.is_some() { 2_000_000 } else { 20_000 };
    (format!("// flags: --fuel {fuel}\n{}", print::source(&generator.program, prediction.as_ref())), coverage)
}

/// A program with components, messages, states and tasks.
pub fn world(choices: &mut Choices) -> (String, Coverage) {
    let mut generator = Generator::new(choices);
    generator.declarations(3);
    generator.world();
    (format!("// flags: --fuel 20000 --frames 12\n{}", print::source(&generator.program, None)), generator.coverage)
}

/// A program with one mistake, and a comment that expects an error on its line.
pub fn mistaken(choices: &mut Choices) -> (String, Coverage) {
    let mut generator = Generator::new(choices);
    generator.owe_mistake();
    generator.declarations(6);
    generator.acts();
    generator.settle_mistake();
    (mistakes::marked(&print::source(&generator.program, None)), generator.coverage)
}

/// The name of everything that the generators count.
pub fn constructs() -> impl Iterator<Item = String> {
    let tables = [
        expressions::EXACT,
        expressions::FITTING,
        statements::STATEMENTS,
        declarations::DECLARATIONS,
        kernels::FORMULAS,
    ];
    let names = tables.into_iter().flatten().map(|production| production.0);
    let builtins = BUILTINS.iter().map(calls::describe);
    let others = patterns::names().chain(containers::names()).chain(world::names()).chain(mistakes::names());
    names.chain(others).map(str::to_owned).chain(builtins)
}

impl Chooser for Generator<'_> {
    fn choices(&mut self) -> &mut Choices {
        self.choices
    }
}

impl<'a> Generator<'a> {
    fn new(choices: &'a mut Choices) -> Self {
        let (coverage, program, usable_types, favourite_types, callables, globals) = Default::default();
        let (context, cast, names, owed_mistake) = Default::default();
        let (taste, is_narrow) = (if choices.one_in(4) { 0 } else { choices.bits() }, choices.one_in(2));
        Self {
            choices,
            coverage,
            program,
            usable_types,
            favourite_types,
            callables,
            globals,
            context,
            cast,
            taste,
            is_narrow,
            names,
            owed_mistake,
        }
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// The position of one of `weights`, among the first two and those that this program has a taste for.
    fn weighted_to_taste(&mut self, weights: impl ExactSizeIterator<Item = u64> + Clone) -> usize {
        let (taste, count) = (self.taste, weights.len() as u64);
        let is_liked =
            move |position: usize| position < 2 || taste == 0 || mix(taste, count << 8 | position as u64) >> 63 == 0;
        self.choices
            .weighted(weights.enumerate().map(move |(position, weight)| if is_liked(position) { weight } else { 0 }))
    }

    /// Tries one of `productions`, at random.
    fn produce(&mut self, productions: &[Production], ty: &Type) -> Option<Expr> {
        let (name, _, make) = productions[self.weighted_to_taste(productions.iter().map(|production| production.1))];
        make(self, ty).inspect(|_| self.coverage.count(name))
    }

    /// Runs `make`, and then undoes its changes to the context.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let made = make(self);
        self.context = outer;
        made
    }

    /// Runs `make` at the top of a declaration, where only globals are in sight.
    fn at_top<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            g.context = Context { variables: g.globals.clone(), depth: DEPTH, ..Context::default() };
            make(g)
        })
    }

    fn bring_in_sight(&mut self, expr: Expr, ty: &Type, is_assignable: bool) {
        let mut tag = self.choices.tag();
        while self.context.variables.iter().any(|variable| variable.tag == tag) {
            tag = mix(tag, 1);
        }
        self.context.variables.push(Variable { tag, expr, ty: ty.clone(), is_assignable });
    }

    /// Declares a variable in the current scope, and gives its name.
    fn declare(&mut self, ty: &Type, is_assignable: bool) -> String {
        let name = self.fresh_name("v");
        self.bring_in_sight(Expr::name(&name), ty, is_assignable);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Property;
    use crate::language::tree::Declaration;
    use crate::language::types::Head;

    /// Asserts that the checker takes each of many values that `make` gives for a `ty`, with a list of those in sight.
    fn always_fits(ty: &Type, make: impl Fn(&mut Generator) -> Expr) {
        let (mut choices, list) = (Choices::from_seed(0), Head::List.of([ty.clone()]));
        let mut generator = Generator::new(&mut choices);
        for _ in 0..100 {
            generator.act(|g| {
                g.context.depth = 0;
                let mut body = Vec::new();
                for ty in [&list, &Type::INT] {
                    let value = g.literal(ty);
                    body.push(Expr::bind(&g.declare(ty, false), None, value));
                }
                body.push(Expr::bind("made", Some(ty.clone()), make(g)));
                body
            });
        }
        let source = print::source(&generator.program, None);
        assert_eq!(Property::named("typing").unwrap().check(source.as_bytes()), Ok(()));
    }

    #[test]
    fn an_if_that_gives_nothing_can_be_an_optional() {
        always_fits(&Type::UNIT.optional(), |g| g.present(&Type::UNIT, |g, ty| g.conditional(ty, Generator::exact)));
    }

    #[test]
    fn a_method_does_not_use_its_type_with_a_larger_argument() {
        let mut choices = Choices::from_seed(0);
        let mut generator = Generator::new(&mut choices);
        generator.program.types.push(Declaration { name: "C".to_owned(), ..Declaration::default() });
        let of = |argument| Head::Declared("C".to_owned()).of([argument]);
        let own = of(Head::Parameter(0).alone());
        assert!(generator.is_writable(&own) && generator.is_writable(&of(of(Type::INT))));
        assert!(!generator.is_writable(&of(own.clone())) && !generator.is_writable(&of(Head::List.of([own]))));
    }

    #[test]
    fn a_formula_has_the_type_that_was_asked_for() {
        for ty in [Type::INT, Type::FLOAT, Type::BOOL] {
            always_fits(&ty, |g| {
                g.context.formula_depth = 2;
                g.formula(&ty)
            });
        }
    }
}
