//! Calls of built-ins, functions and methods, generic or not.

use super::Generator;
use super::expressions::Maker;
use crate::choices::{Chooser, mix};
use crate::language::builtins::{BUILTINS, Builtin};
use crate::language::tree::{Argument, Callee, Expr, Slot};
use crate::language::types::{Bound, Head, Type};

/// A function or method of the program.
#[derive(Clone)]
pub(super) struct Callable {
    pub tag: u64,
    pub callee: Callee,
    /// For a method, those of its type.
    pub generics: Vec<Bound>,
    pub receiver: Option<Type>,
    pub parameters: Vec<Slot>,
    pub result: Type,
    pub waits: bool,
}

pub(super) fn describe(builtin: &Builtin) -> String {
    format!("built-in: {}    {}", builtin.source, builtin.signature)
}

impl<'a> Generator<'a> {
    /// What the type parameters must be for `pattern` to be `wanted`, as far as that tells, if their bounds allow it.
    fn bindings(&self, generics: &[Bound], pattern: &Type, wanted: Option<&Type>) -> Option<Vec<Option<Type>>> {
        let mut bindings = vec![None; generics.len()];
        let fits = wanted.is_none_or(|wanted| pattern.bind(wanted, &mut bindings));
        (fits && self.within(generics, &bindings)).then_some(bindings)
    }

    pub(super) fn within(&self, generics: &[Bound], bindings: &[Option<Type>]) -> bool {
        bindings.iter().zip(generics).all(|(ty, bound)| ty.as_ref().is_none_or(|ty| self.meets(ty, bound)))
    }

    /// Completes `bindings`, if it can so that a variable in sight serves as the first of `signature`.
    fn instantiate(
        &mut self,
        generics: &[Bound],
        bindings: Vec<Option<Type>>,
        signature: &[&Type],
    ) -> Option<Vec<Type>> {
        let extended = self.context.variables.iter().filter_map(|variable| {
            let mut extended = bindings.clone();
            let serves = signature[0].bind(&variable.ty, &mut extended) && self.within(generics, &extended);
            serves.then_some((variable.tag, extended))
        });
        let extended: Vec<_> = extended.collect();
        let bindings = self.choices.pick_tagged(extended).unwrap_or(bindings);
        let types = bindings.into_iter().zip(generics).map(|(ty, bound)| ty.unwrap_or_else(|| self.type_within(bound)));
        let types: Vec<_> = types.collect();
        signature.iter().all(|ty| self.is_writable(&ty.with(&types))).then_some(types)
    }

    /// Whether source can spell `ty`, and the types of whatever it holds.
    pub(super) fn is_writable(&self, ty: &Type) -> bool {
        let is_declared = matches!(ty.head, Head::Declared(_));
        ty.is_writable()
            && !self.grows_without_end(ty)
            && ty
                .arguments
                .iter()
                .all(|inner| self.is_writable(inner) && !(is_declared && inner.head == Head::Optional))
    }

    /// Whether `ty` may be the type whose methods are being written, with something around one of its own parameters.
    fn grows_without_end(&self, ty: &Type) -> bool {
        let is_newest = |name: &str| self.program.types.last().is_some_and(|newest| newest.name == name);
        matches!(&ty.head, Head::Declared(name) if is_newest(name))
            && ty.arguments.iter().flat_map(|argument| &argument.arguments).any(Type::holds_parameter)
    }

    /// A use of a built-in that gives `wanted`, or anything, and its type.
    pub(super) fn builtin(&mut self, wanted: Option<&Type>) -> Option<(Expr, Type)> {
        // `fold` can give any type, and would crowd out the rest.
        let may_fold = wanted.is_none() || self.choices.one_in(10);
        self.builtin_among(wanted, |row| may_fold || !row.source.contains("fold"))
    }

    pub(super) fn builtin_among(
        &mut self,
        wanted: Option<&Type>,
        suits: impl Fn(&Builtin) -> bool,
    ) -> Option<(Expr, Type)> {
        let rows = (0..).zip(BUILTINS.iter()).filter(|(_, row)| suits(row));
        let rows = rows.filter_map(|(tag, row)| Some((tag, (row, self.bindings(&row.generics, &row.result, wanted)?))));
        let rows: Vec<_> = rows.collect();
        let (row, bindings) = self.choices.pick_tagged(rows)?;
        let signature: Vec<_> = row.parameters.iter().chain([&row.result]).collect();
        let types = self.instantiate(&row.generics, bindings, &signature)?;
        let mut operands: Vec<_> = row.parameters.iter().map(|ty| self.exact(&ty.with(&types))).collect();
        if let [_, divisor] = &mut operands[..] {
            *divisor = self.rarely_zero(row, divisor.clone());
        }
        self.coverage.count(&describe(row));
        let result = row.result.with(&types);
        Some((Expr::Builtin(row, types, operands), result))
    }

    /// The second operand of `operator`, kept from zero most of the time if that would fault.
    pub(super) fn rarely_zero(&mut self, operator: &Builtin, operand: Expr) -> Expr {
        let divides =
            matches!(operator.source, "$0 / $1" | "$0 % $1" | "mod($0, $1)") && operator.parameters[1] == Type::INT;
        match self.choices.weighted([4, 3, 1].into_iter()) {
            0 if divides => Expr::int(Some(self.int()).filter(|&divisor| divisor != 0).unwrap_or(3)),
            1 if divides => Expr::builtin("$0 | $1", &Type::INT, [operand, Expr::int(1)]),
            _ => operand,
        }
    }

    /// A call of a function or method that gives `wanted`, or anything, and its type.
    pub(super) fn call(&mut self, wanted: Option<&Type>, waits: bool) -> Option<(Expr, Type)> {
        let callables = self.callables.iter().chain(&self.context.callables).filter(|own| own.waits == waits);
        let callables =
            callables.filter_map(|own| Some((own.tag, (own, self.bindings(&own.generics, &own.result, wanted)?))));
        let callables: Vec<_> = callables.collect();
        let (callable, bindings) =
            self.choices.pick_tagged(callables).map(|(own, bindings)| (own.clone(), bindings))?;
        let slots = callable.parameters.iter().map(|slot| &slot.ty);
        let signature: Vec<_> = callable.receiver.iter().chain(slots).chain([&callable.result]).collect();
        let types = self.instantiate(&callable.generics, bindings, &signature)?;
        let receiver = match (&callable.callee, callable.receiver.as_ref().map(|ty| ty.with(&types))) {
            (Callee::Mutation(_), Some(wanted)) => Some(self.place(|ty, changes| changes && *ty == wanted)?.0),
            (_, ty) => ty.map(|ty| self.exact(&ty)),
        };
        // With a type expected, the checker may infer another type argument than the one that was meant.
        let infers = wanted.is_none() && receiver.is_none() && self.choices.one_in(2);
        let rest = self.arguments(&callable.parameters, &types, if infers { Self::exact } else { Self::fitting });
        let (result, written) = (callable.result.with(&types), if infers { Vec::new() } else { types });
        let arguments = receiver.map(|receiver| (None, receiver)).into_iter().chain(rest).collect();
        Some((Expr::Call(callable.callee, written, arguments), result))
    }

    /// Arguments for `slots`: some by position, and the rest by name in any order, unless they take their defaults.
    pub(super) fn arguments(&mut self, slots: &[Slot], types: &[Type], value: Maker<'a>) -> Vec<Argument> {
        let by_name = if self.choices.one_in(2) { self.choices.below(slots.len() + 1) } else { 0 };
        let (positional, named) = slots.split_at(slots.len() - by_name);
        let mut named: Vec<_> = named.iter().filter(|slot| slot.default.is_none() || self.choices.one_in(3)).collect();
        if self.choices.one_in(2) {
            named.reverse();
        }
        let slots = positional
            .iter()
            .map(|slot| (None, slot))
            .chain(named.into_iter().map(|slot| (Some(slot.name.clone()), slot)));
        slots.map(|(name, slot)| (name, value(self, &slot.ty.with(types)))).collect()
    }

    pub(super) fn call_of_value(&mut self, result: &Type) -> Expr {
        let stored = self.place(|ty, _| ty.head == Head::Function && ty.arguments.last() == Some(result));
        let (function, ty) = stored.unwrap_or_else(|| {
            let ty = Head::Function.of([self.many("item", 0..=2, Self::any_type), vec![result.clone()]].concat());
            (self.exact(&ty), ty)
        });
        let arguments = ty.arguments[..ty.arguments.len() - 1].iter().map(|ty| (None, self.fitting(ty)));
        Expr::Call(Callee::Value, Vec::new(), [(None, function)].into_iter().chain(arguments).collect())
    }

    /// The named functions and the methods that can be values, each with its type.
    pub(super) fn function_types(&self) -> Vec<(u64, (Callable, Type))> {
        let plain = self.callables.iter().filter(|own| own.generics.is_empty() && !own.waits);
        let typed = plain.filter(|own| !matches!(own.callee, Callee::Mutation(_))).map(|own| {
            let types = own.parameters.iter().map(|slot| &slot.ty).chain([&own.result]).cloned();
            (mix(own.tag, 2), (own.clone(), Head::Function.of(types.collect::<Vec<_>>())))
        });
        typed.collect()
    }

    pub(super) fn function_value(&mut self, wanted: &Type) -> Option<Expr> {
        let suitable = self.function_types().into_iter().filter(|(_, (_, ty))| ty == wanted);
        let (callable, _) = self.choices.pick_tagged(suitable)?;
        match (callable.callee, callable.receiver) {
            (Callee::Function(name), _) => Some(Expr::Name(name)),
            (Callee::Method(name), Some(ty)) => Some(Expr::BoundMethod(self.exact(&ty).into(), name)),
            _ => None,
        }
    }
}
