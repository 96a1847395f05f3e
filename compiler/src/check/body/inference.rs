//! Works out the type arguments of one use of a generic function or type.
//!
//! A declared type is only ever matched against an actual one, never the other way round. So a recursive call, whose
//! actual types mention the very parameters that are sought, needs no renaming.

use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bound, GenericId, Type, TypeKind, TypeList};
use crate::resolve::listed;
use crate::source::Span;
use crate::stack::with_room;

/// What is known so far of each of some generic parameters.
#[derive(Clone)]
pub(super) struct Inference<'a> {
    generics: &'a [GenericId],
    guesses: Vec<Guess>,
}

#[derive(Clone, Copy, Default)]
struct Guess {
    /// The argument, once it can no longer change.
    fixed: Option<Type>,
    /// What the values seen so far have in common.
    at_least: Option<Type>,
    /// What the surroundings would like. It may have holes.
    wish: Option<Type>,
}

/// How an actual type bears on the declared type that it is matched against.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// They are the same.
    Same,
    /// It converts to the declared type.
    Value,
    /// It is that of a literal, whose parts convert one by one.
    Literal,
    /// It would be welcome.
    Wish,
}

impl<'a> Inference<'a> {
    /// Starts from the arguments that are `known`, which may be fewer than the parameters.
    pub fn new(generics: &'a [GenericId], known: &[Option<Type>]) -> Self {
        let guess = |position| Guess { fixed: known.get(position).copied().flatten(), ..Guess::default() };
        Self { generics, guesses: (0..generics.len()).map(guess).collect() }
    }

    pub fn generics(&self) -> &'a [GenericId] {
        self.generics
    }

    pub fn is_settled(&self) -> bool {
        self.guesses.iter().all(|guess| guess.fixed.is_some())
    }

    fn guess_for(&mut self, generic: GenericId) -> Option<&mut Guess> {
        self.guesses.get_mut(self.generics.iter().position(|&known| known == generic)?)
    }
}

impl Checker<'_> {
    /// Learns from the type that the surroundings expect of the `result`.
    pub(super) fn learn_from_expectation(&self, inference: &mut Inference, result: Type, expect: Expect) {
        let Some(expected) = expect.ty().filter(|_| !inference.is_settled()) else { return };
        let ((depth, core), expected_core) = (self.typing.peel(result), self.typing.peel(expected).1);
        match self.types.kind(core) {
            // A bare `T` may still be converted afterwards, so the arguments have the last word.
            TypeKind::Generic(generic) if self.program[generic].bounds.is_empty() => {
                let wish = (0..depth).fold(expected, |ty, _| self.types.inside_optional(ty).unwrap_or(ty));
                self.learn(inference, core, wish, Evidence::Wish);
            }
            TypeKind::Generic(_) => self.learn(inference, core, expected_core, Evidence::Wish),
            _ => {
                let ancestor = self.program.named(expected_core).and_then(|def| {
                    Some(self.types.intern(TypeKind::Named(def, self.program.as_ancestor(core, def)?)))
                });
                let evidence = if let Expect::Exactly(_) = expect { Evidence::Same } else { Evidence::Wish };
                self.learn(inference, ancestor.unwrap_or(core), expected_core, evidence);
            }
        }
    }

    /// Matches a `declared` type against an `actual` one. Where they differ in shape, nothing is learnt.
    pub(super) fn learn(&self, inference: &mut Inference, declared: Type, actual: Type, evidence: Evidence) {
        if !self.types.has_generic(declared) || actual == self.resolution.hole {
            return;
        }
        let converts = matches!(evidence, Evidence::Value | Evidence::Literal);
        let (shape, actual_shape) = (self.types.kind(declared), self.types.kind(actual));
        let (actual_parts, evidence): (TypeList, _) = match (&shape, &actual_shape) {
            (TypeKind::Generic(generic), _) => {
                return inference
                    .guess_for(*generic)
                    .into_iter()
                    .for_each(|guess| self.refine(guess, actual, evidence));
            }
            (_, TypeKind::Error) => (shape.parts().map(|_| Type::ERROR).collect(), evidence),
            (TypeKind::Optional(_), TypeKind::Optional(inner)) => ([*inner].into(), evidence),
            (TypeKind::Optional(_), _) if converts => ([actual].into(), evidence),
            // The mistake is a missing test for `none`, which is reported better once the types are known.
            (_, TypeKind::Optional(inner)) if converts => return self.learn(inference, declared, *inner, evidence),
            (TypeKind::Named(def, _), _) => match self.typing.as_ancestor(actual, *def) {
                Some(arguments) => (arguments, if converts { Evidence::Same } else { evidence }),
                None => return,
            },
            _ if std::mem::discriminant(&shape) != std::mem::discriminant(&actual_shape) => return,
            _ if shape.parts().count() != actual_shape.parts().count() => return,
            _ => (actual_shape.parts().collect(), if evidence == Evidence::Value { Evidence::Same } else { evidence }),
        };
        for (declared, &actual) in shape.parts().zip(actual_parts.iter()) {
            with_room(|| self.learn(inference, declared, actual, evidence));
        }
    }

    /// Learns from the bounds of the parameters that are known: an `S: Source<T>` tells the `T`.
    pub(super) fn learn_from_bounds(&self, inference: &mut Inference) {
        for (position, &generic) in inference.generics.iter().enumerate() {
            let Guess { fixed, at_least, .. } = inference.guesses[position];
            for bound in &self.program[generic].bounds {
                if let (Bound::Type(declared), Some(actual)) = (*bound, fixed.or(at_least)) {
                    self.learn(inference, declared, actual, Evidence::Value);
                }
            }
        }
    }

    /// The same inference with `float` for the parameter that a callback of the `declared` type gives, if so far only
    /// `int` values have told that.
    pub(super) fn with_float_result<'g>(&self, inference: &Inference<'g>, declared: Type) -> Option<Inference<'g>> {
        let TypeKind::Function(callback) = self.types.kind(declared) else { return None };
        let TypeKind::Generic(result) = self.types.kind(callback.result) else { return None };
        let mut widened = inference.clone();
        let guess =
            widened.guess_for(result).filter(|guess| guess.fixed.is_none() && guess.at_least == Some(Type::INT))?;
        guess.fixed = Some(Type::FLOAT);
        Some(widened)
    }

    fn refine(&self, guess: &mut Guess, actual: Type, evidence: Evidence) {
        match evidence {
            _ if guess.fixed.is_some() => {}
            _ if evidence == Evidence::Wish || self.typing.has_hole(actual) => guess.wish = guess.wish.or(Some(actual)),
            Evidence::Same => guess.fixed = Some(actual),
            _ => {
                let joined = |so_far| self.typing.join(so_far, actual, evidence == Evidence::Literal).unwrap_or(so_far);
                guess.at_least = Some(guess.at_least.map_or(actual, joined));
            }
        }
    }

    /// The best argument for a parameter, if anything tells one.
    fn best(&self, guess: Guess) -> Option<Type> {
        let wish = guess.wish.filter(|&wish| !self.typing.has_hole(wish));
        match guess.fixed.or(guess.at_least) {
            Some(Type::NEVER) => wish.or(Some(Type::UNIT)),
            known => known.or(wish),
        }
    }

    /// Settles the parameters that a callback of the `declared` type is given, since its code depends on them.
    pub(super) fn settle_callback_inputs(&self, inference: &mut Inference, declared: Type) {
        let TypeKind::Function(callback) = self.types.kind(self.typing.peel(declared).1) else { return };
        for (&generic, guess) in inference.generics.iter().zip(&mut inference.guesses) {
            let generic = self.types.intern(TypeKind::Generic(generic));
            if guess.fixed.is_none() && callback.parameters.iter().any(|&input| self.typing.mentions(input, generic)) {
                // As in `let total: float = weights.fold(0, ..)`.
                let widens = guess.at_least == Some(Type::INT) && guess.wish == Some(Type::FLOAT);
                guess.fixed = if widens { guess.wish } else { self.best(*guess) };
            }
        }
    }

    /// What to expect of a value for the `declared` type, by what is known so far.
    pub(super) fn expectation(&self, inference: &Inference, declared: Type) -> Expect {
        let fill_in = |choose: &dyn Fn(Guess) -> Option<Type>| {
            let arguments = inference.guesses.iter().map(|&guess| choose(guess).unwrap_or(self.resolution.hole));
            self.types.substitute(declared, inference.generics, &arguments.collect::<Vec<_>>())
        };
        match fill_in(&|guess| guess.fixed) {
            certain if !self.typing.has_hole(certain) => Expect::Exactly(certain),
            _ => match fill_in(&|guess| self.best(guess).or(guess.wish)) {
                hint if hint == self.resolution.hole => Expect::Any,
                hint => Expect::Hint(hint),
            },
        }
    }

    /// The type arguments, or else the parameters that nothing has told.
    pub(super) fn conclude(&self, inference: &Inference) -> Result<TypeList, Vec<GenericId>> {
        let arguments: Option<TypeList> = inference.guesses.iter().map(|&guess| self.best(guess)).collect();
        arguments.ok_or_else(|| {
            let unknown = inference.generics.iter().zip(&inference.guesses);
            unknown.filter(|(_, guess)| self.best(**guess).is_none()).map(|(&generic, _)| generic).collect()
        })
    }

    /// Reports that nothing tells the arguments for `unknown`, which are parameters of something called `name`.
    pub(super) fn report_unknown_types(&self, unknown: &[GenericId], name: &str, expect: Expect, span: Span) {
        if expect.ty().is_some_and(|ty| self.types.has_error(ty)) {
            return;
        }
        let parameters = listed(unknown.iter().map(|&generic| self.text(self.program[generic].name)));
        let message = format!("nothing here tells the type that `{name}` should use for {parameters}");
        let help = format!("write the types in `{name}< >`, or give a type to the variable that takes the result");
        self.report(Diagnostic::new(Code::TypeNeeded, span, message).with_help(help));
    }
}
