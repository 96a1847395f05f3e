//! Turns any Rust closure into a host function, by the types of its parameters and its result.
//!
//! A closure's parameters say what it wants: values of the script, state that the host has lent, the [`Context`], or
//! the [`Pending`] of a task. Each is an [`Argument`], and from their types comes the signature that the linker checks.

use std::any::{self, Any};
use std::fmt::Display;

use super::function::Invocation;
use super::lend::Borrowed;
use super::{Context, Description, Dynamic, Error, Pending, Shape, Value};
use crate::machine::Machine;

/// The rest of a script's arguments, for a closure that is bound to a declaration which the host has stated as source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments(pub Vec<Dynamic>);

/// The [`tag`](crate::Settings::tag) of the world that is calling. Any host function or hook can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldTag(pub u64);

/// What a host function can take: any [`Value`], a `&str`, a `&mut S` or `&S` that has been [lent](lend), the
/// [`&mut Context`](Context), a [`Pending`] or the [`WorldTag`]. `Kind` only tells these apart.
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
    ByRest [] Arguments, Arguments, Arguments:
        |it| it.takes_rest = true,
        |call| call.take_rest(),
        |held| std::mem::take(held);
    ByLoan [S: Any] &mut S, Borrowed<S, true>, &'a mut S:
        |it| it.borrows.push(any::TypeId::of::<S>()),
        |call| Borrowed::new().map_err(|error| call.blame(error)),
        |held| held.get_mut();
    BySharedLoan [S: Any] &S, Borrowed<S, false>, &'a S:
        |it| it.borrows.push(any::TypeId::of::<S>()),
        |call| Borrowed::new().map_err(|error| call.blame(error)),
        |held| held.get();
    ByTag [] WorldTag, WorldTag, WorldTag:
        |_| (),
        |call| Ok(WorldTag(call.machine().scratch.tag)),
        |held| *held;
    ByContext [] &mut Context, *mut Machine, &'a mut Context:
        |it| assert!(!std::mem::replace(&mut it.calls_back, true), "a host function takes one `Context` at most"),
        |call| Ok(call.machine),
        // SAFETY: nothing else uses the machine while the closure runs, and `describe` has ruled out a second one.
        |held| Context::of(unsafe { &mut **held });
    ByPending [T: Value] Pending<T>, Pending<T>, Pending<T>:
        |it| it.pending = Some(T::shape()),
        |call| Ok(Pending::new(call.machine(), call.pending)),
        |held| *held;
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
