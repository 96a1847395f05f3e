//! Rust closures that scripts call.
//!
//! A closure's parameters say what it wants: values of the script, state that the host has lent, the [`Context`], or
//! the [`Pending`] of a task. Each is an [`Argument`], and from their types comes the signature that the linker checks.

use std::any::{self, Any};
use std::fmt::Display;
use std::sync::Arc;

use gambol_bytecode::TypeId;

use super::lend::Borrowed;
use super::value::{Form, Forms, with_words};
use super::{Context, Error, Handle, Pending, Shape, Sink, Source, Value, lend, without_panic};
use crate::fault::{Outcome, Stop};
use crate::heap::copy_words;
use crate::machine::Machine;

type Code = dyn Fn(&mut Invocation) -> Result<(), Error> + Send + Sync;

/// A closure of the host, with its types.
#[derive(Clone)]
pub struct HostFunction {
    code: Arc<Code>,
    description: Description,
}

/// What a host function takes and gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Description {
    /// The arguments that come from the script.
    pub parameters: Vec<Shape>,
    /// What it gives the script at once, unless that is nothing.
    pub result: Option<Shape>,
    /// What the script will be given later, if it takes a [`Pending`].
    pub pending: Option<Shape>,
    /// The states that it borrows.
    pub borrows: Vec<any::TypeId>,
    /// Whether it takes the [`Context`], and so may run scripts.
    pub calls_back: bool,
}

impl HostFunction {
    /// Wraps a closure.
    pub fn new<Types>(function: impl IntoHostFunction<Types>) -> Self {
        let description = function.describe();
        Self { code: Arc::new(move |invocation: &mut Invocation| function.invoke(invocation)), description }
    }

    /// Wraps a closure whose first argument from the script is a handle. The closure does not see that: the object that
    /// `find` gives for it is lent to the closure instead.
    pub fn method<S: Any, T: Any, Types>(
        find: impl Fn(&mut S, Handle<T>) -> Option<&mut T> + Send + Sync + 'static,
        function: impl IntoHostFunction<Types>,
    ) -> Self {
        let mut description = function.describe();
        description.parameters.insert(0, Handle::<T>::shape());
        let code = move |invocation: &mut Invocation| {
            let handle = invocation.take(Handle::<T>::read)?;
            // SAFETY: it is dropped at the end of this closure.
            let mut state = unsafe { Borrowed::<S>::new() }.map_err(|error| invocation.blame(error))?;
            let gone = || Error::stale(format!("this `{}` no longer exists", Handle::<T>::shape()));
            lend(find(state.get(), handle).ok_or_else(gone)?, || function.invoke(invocation))
        };
        Self { code: Arc::new(code), description }
    }

    /// What it takes and gives.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The caller has checked, or will have each value check, that these are the types of its arguments and result.
    pub(super) fn link(&self, name: &str, parameters: &[TypeId], result: TypeId, forms: &Forms) -> LinkedFunction {
        let mut words = 0;
        let place = |&ty: &TypeId| {
            words += forms[ty].words;
            (words - forms[ty].words, forms[ty].clone())
        };
        let (parameters, result) = (parameters.iter().map(place).collect(), forms[result].clone());
        LinkedFunction { code: Arc::clone(&self.code), name: name.into(), parameters, result }
    }
}

/// A host function with the types that one program gives it.
pub(crate) struct LinkedFunction {
    code: Arc<Code>,
    name: Box<str>,
    /// Each with the word at which it begins. These are copies, so that a call looks in no table.
    parameters: Box<[(usize, Form)]>,
    result: Form,
}

impl LinkedFunction {
    /// Calls it, and turns an error or a panic into a fault. `pending` is what a [`Pending`] argument gets.
    ///
    /// # Safety
    /// `arguments` are the words of its parameters, which stay in place and which the collector can see. `results` has
    /// room for its result.
    #[inline(always)]
    pub unsafe fn call(
        &self,
        machine: &mut Machine,
        arguments: *const u64,
        results: *mut u64,
        pending: [u64; 2],
    ) -> Outcome {
        let held = machine.held.len();
        let mut invocation = Invocation { machine, function: self, arguments, taken: 0, results, pending };
        let outcome = without_panic(|| (self.code)(&mut invocation));
        machine.held.truncate(held);
        match outcome {
            // A script that it called may have met a fault that ends its callers.
            Ok(Ok(())) if machine.unwinding.is_some() => Err(Stop(())),
            Ok(Ok(())) => Ok(()),
            failure => Err(self.fail(machine, failure)),
        }
    }

    #[cold]
    fn in_argument(&self, position: usize, error: Error) -> Error {
        error.within(format_args!("argument {} of `{}`", position + 1, self.name))
    }

    #[cold]
    fn in_result(&self, error: Error) -> Error {
        error.within(format_args!("the result of `{}`", self.name))
    }

    #[cold]
    fn fail(&self, machine: &mut Machine, failure: Result<Result<(), Error>, String>) -> Stop {
        machine.fault(match failure {
            Ok(result) => result.err().map(|error| error.to_string()).unwrap_or_default(),
            Err(panic) => format!("the host panicked in `{}`: {panic}", self.name),
        })
    }
}

/// One call of a host function. Only [`LinkedFunction::call`] makes one, which is what its methods rely on.
pub struct Invocation<'a> {
    machine: *mut Machine,
    function: &'a LinkedFunction,
    arguments: *const u64,
    taken: usize,
    results: *mut u64,
    pending: [u64; 2],
}

impl Invocation<'_> {
    #[inline(always)]
    fn take<T>(&mut self, read: impl FnOnce(Source<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let (function, position) = (self.function, self.taken);
        let (word, form) =
            function.parameters.get(position).ok_or_else(|| Error::mismatch("an argument is missing"))?;
        self.taken = position + 1;
        // SAFETY: this is the next argument, and no `Context` is made until all have been taken.
        let source = unsafe { Source::of_form(&mut *self.machine, form, self.arguments.add(*word)) };
        read(source).map_err(|error| function.in_argument(position, error))
    }

    #[inline(always)]
    fn give(&mut self, write: impl FnOnce(Sink<'_>) -> Result<(), Error>) -> Result<(), Error> {
        // SAFETY: the closure has returned, and its `Context` has ended with it.
        let (machine, function) = (unsafe { &mut *self.machine }, self.function);
        with_words(
            function.result.words,
            #[inline(always)]
            |words| {
                machine.write_form(&function.result, words, write).map_err(|error| function.in_result(error))?;
                // SAFETY: there is room for the result, and these are its words.
                unsafe { copy_words(words, self.results) };
                Ok(())
            },
        )
    }

    #[cold]
    fn blame(&self, error: Error) -> Error {
        error.within(format_args!("`{}` cannot run", self.function.name))
    }
}

/// What a host function can take: any [`Value`], a `&str`, a `&mut S` or `&S` that has been [lent](lend), the
/// [`&mut Context`](Context), or a [`Pending`]. `Kind` only tells these apart.
#[diagnostic::on_unimplemented(note = "a struct or an enum can be an argument after `#[derive(gambol::Value)]`")]
pub trait Argument<Kind> {
    /// What is kept on the stack for the length of the call.
    #[doc(hidden)]
    type Held;
    #[doc(hidden)]
    type Item<'a>;

    #[doc(hidden)]
    fn describe(description: &mut Description);

    /// # Safety
    /// The result is dropped before the invocation ends.
    #[doc(hidden)]
    unsafe fn fetch(invocation: &mut Invocation) -> Result<Self::Held, Error>;

    /// # Safety
    /// This is called once, after every argument has been fetched.
    #[doc(hidden)]
    unsafe fn item(held: &mut Self::Held) -> Self::Item<'_>;
}

/// Implements [`Argument`], given how to describe it, fetch it, and get the item from what was fetched.
macro_rules! arguments {
    ($($kind:ident [$($generics:tt)*] $ty:ty, $held:ty, $item:ty: $describe:expr, $fetch:expr, $get:expr;)*) => {$(
        #[doc(hidden)]
        pub enum $kind {}

        impl<$($generics)*> Argument<$kind> for $ty {
            type Held = $held;
            type Item<'a> = $item;

            fn describe(description: &mut Description) {
                let describe: fn(&mut Description) = $describe;
                describe(description);
            }

            #[inline(always)]
            unsafe fn fetch(invocation: &mut Invocation) -> Result<Self::Held, Error> {
                let fetch: fn(&mut Invocation) -> Result<Self::Held, Error> = $fetch;
                fetch(invocation)
            }

            #[inline(always)]
            unsafe fn item(held: &mut Self::Held) -> Self::Item<'_> {
                let get: for<'a> fn(&'a mut Self::Held) -> $item = $get;
                get(held)
            }
        }
    )*};
}

arguments! {
    ByValue [T: Value] T, Option<T>, T:
        |it| it.parameters.push(T::shape()),
        |call| call.take(T::read).map(Some),
        |held| held.take().expect("an argument is taken once");
    // The string is an argument, so it lives for the whole call, and `item` lends it for no longer.
    ByText [] &str, &'static str, &'a str:
        |it| it.parameters.push(Shape::Text),
        |call| call.take(|source| source.text()),
        |held| held;
    ByLoan [S: Any] &mut S, Borrowed<S>, &'a mut S:
        |it| it.borrows.push(any::TypeId::of::<S>()),
        // SAFETY: the caller drops it within the invocation.
        |call| unsafe { Borrowed::new() }.map_err(|error| call.blame(error)),
        |held| held.get();
    BySharedLoan [S: Any] &S, Borrowed<S>, &'a S:
        |it| it.borrows.push(any::TypeId::of::<S>()),
        // SAFETY: the caller drops it within the invocation.
        |call| unsafe { Borrowed::new() }.map_err(|error| call.blame(error)),
        |held| held.get();
    ByContext [] &mut Context, *mut Machine, &'a mut Context:
        |it| assert!(!std::mem::replace(&mut it.calls_back, true), "a host function takes one `Context` at most"),
        |call| Ok(call.machine),
        // SAFETY: nothing else uses the machine while the closure runs, and `describe` has ruled out a second one.
        |held| Context::of(unsafe { &mut **held });
    ByPending [T: Value] Pending<T>, [u64; 2], Pending<T>:
        |it| it.pending = Some(T::shape()),
        |call| Ok(call.pending),
        |held| Pending::from_bits(*held);
}

/// What a host function can give: any [`Value`], a `&'static str`, or a `Result` of one whose error becomes a fault.
#[diagnostic::on_unimplemented(note = "a struct or an enum can be a result after `#[derive(gambol::Value)]`")]
pub trait Return {
    #[doc(hidden)]
    fn result_shape() -> Shape;

    #[doc(hidden)]
    fn give(self, invocation: &mut Invocation) -> Result<(), Error>;
}

impl<T: Value> Return for T {
    fn result_shape() -> Shape {
        T::shape()
    }

    #[inline(always)]
    fn give(self, invocation: &mut Invocation) -> Result<(), Error> {
        invocation.give(|to| self.write(to))
    }
}

impl Return for &'static str {
    fn result_shape() -> Shape {
        Shape::Text
    }

    fn give(self, invocation: &mut Invocation) -> Result<(), Error> {
        invocation.give(|to| to.text(self))
    }
}

impl<T: Return, E: Display> Return for Result<T, E> {
    fn result_shape() -> Shape {
        T::result_shape()
    }

    #[inline(always)]
    fn give(self, invocation: &mut Invocation) -> Result<(), Error> {
        self.map_err(|error| Error::mismatch(error.to_string()))?.give(invocation)
    }
}

/// A function or closure of up to twelve [`Argument`]s that gives a [`Return`]. Write out the type of each parameter.
#[diagnostic::on_unimplemented(
    note = "each parameter must be a `Value`, `&str`, `&mut State`, `&State`, `&mut Context` or `Pending<T>`",
    note = "the result must be a `Value`, or a `Result` of one"
)]
pub trait IntoHostFunction<Types>: Send + Sync + 'static {
    #[doc(hidden)]
    fn describe(&self) -> Description;

    #[doc(hidden)]
    fn invoke(&self, invocation: &mut Invocation) -> Result<(), Error>;
}

macro_rules! functions_taking {
    ($($ty:ident $kind:ident $held:ident)*) => {
        // The first bound on `Fn` lets the compiler infer the types, and the second ties what they borrow to the call.
        impl<Z, R: Return, $($ty: Argument<$kind>, $kind),*> IntoHostFunction<(R, $(($ty, $kind),)*)> for Z
        where
            Z: Fn($($ty),*) -> R + Fn($($ty::Item<'_>),*) -> R + Send + Sync + 'static,
        {
            fn describe(&self) -> Description {
                let result = Some(R::result_shape()).filter(|shape| !shape.is_unit());
                #[allow(unused_mut, reason = "a function without arguments is made by the same macro")]
                let mut description = Description { result, ..Description::default() };
                $($ty::describe(&mut description);)*
                description
            }

            #[inline(always)]
            #[allow(unused_unsafe, clippy::too_many_arguments, reason = "one macro makes every arity")]
            fn invoke(&self, invocation: &mut Invocation) -> Result<(), Error> {
                /// Picks the second bound.
                #[inline(always)]
                fn apply<R, $($ty),*>(function: &impl Fn($($ty),*) -> R, $($held: $ty),*) -> R {
                    function($($held),*)
                }
                // SAFETY: all are fetched first, each item is made once, and they are dropped with this block.
                let result = unsafe {
                    $(let mut $held = $ty::fetch(invocation)?;)*
                    apply(self, $($ty::item(&mut $held)),*)
                };
                result.give(invocation)
            }
        }
    };
}

macro_rules! functions_taking_up_to {
    () => { functions_taking!(); };
    ($ty:ident $kind:ident $held:ident $($rest:ident)*) => {
        functions_taking!($ty $kind $held $($rest)*);
        functions_taking_up_to!($($rest)*);
    };
}

functions_taking_up_to!(A KA a B KB b C KC c D KD d E KE e F KF f G KG g H KH h I KI i J KJ j K KK k L KL l);
