//! Primitives: Rust functions that scripts call.
//!
//! A primitive is an ordinary function. Its Rust signature is its Gambol signature, which the linker checks once, so
//! writing one takes no `unsafe`:
//!
//! ```
//! use gambol_vm::native::{Call, Natives, Outcome, Text};
//!
//! fn shout<'a>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Text<'a>> {
//!     call.spend(text.len())?;
//!     call.text(&text.to_ascii_uppercase())
//! }
//!
//! let mut natives = Natives::default();
//! natives.add("shout", shout).add_plain("halve", |x: f64| x / 2.0);
//! ```

mod call;
pub(crate) mod generic;
mod value;

use rustc_hash::FxHashMap;

pub use self::call::{Call, Text, Texts};
pub use self::value::Value;
pub(crate) use self::value::{Reader, Writer};
pub use crate::fault::{Outcome, Stop};
use crate::link::{Effects, LinkedImport, NativeCode, Signature};
use crate::machine::Machine;

pub(crate) struct Native {
    pub code: NativeCode,
    pub effects: Effects,
    /// Built only for the primitives that a program imports.
    pub signature: fn() -> Signature,
}

/// Primitives by name.
#[derive(Default)]
pub struct Natives(FxHashMap<&'static str, Native>);

impl Natives {
    /// Adds a function that takes a [`Call`] first and gives an [`Outcome`]. It must not capture anything.
    pub fn add<Types, F: HasTypes<Types> + Primitive<Types>>(&mut self, name: &'static str, function: F) -> &mut Self {
        self.add_with(Effects::Allocates, name, function)
    }

    /// Adds a function of its arguments alone, which takes constant time and cannot fail. It must not capture anything.
    pub fn add_plain<Types, F: HasPlainTypes<Types> + PlainPrimitive<Types>>(
        &mut self,
        name: &'static str,
        _function: F,
    ) -> &mut Self {
        self.0.insert(name, Native { code: F::CODE.0, effects: Effects::Reads, signature: F::CODE.1 });
        self
    }

    /// Back ends rely on `effects`, so only the runtime may state them.
    pub(crate) fn add_with<Types, F: HasTypes<Types> + Primitive<Types>>(
        &mut self,
        effects: Effects,
        name: &'static str,
        _function: F,
    ) -> &mut Self {
        self.0.insert(name, Native { code: F::CODE.0, effects, signature: F::CODE.1 });
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Native> {
        self.0.get(name)
    }
}

/// A primitive's code and signature. Only this module can make one, which is what seals the two traits.
pub struct Code(NativeCode, fn() -> Signature);

/// A function that [`Natives::add`] takes.
pub trait Primitive<Types> {
    #[doc(hidden)]
    const CODE: Code;
}

/// A function that [`Natives::add_plain`] takes.
pub trait PlainPrimitive<Types> {
    #[doc(hidden)]
    const CODE: Code;
}

/// Gives the value of a function type that captures nothing, so that its code needs no pointer to it.
///
/// # Safety
/// A value of `F` has existed.
#[inline(always)]
unsafe fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a primitive must be a function, or a closure that captures nothing") };
    // SAFETY: the type has no bytes, and copying the value that existed would have given the same.
    unsafe { std::mem::zeroed() }
}

/// Lets the compiler infer a function's `Types`. It cannot do that from the bound which ties borrowed values to the
/// call, and two `Fn` bounds on one implementation would be ambiguous.
pub trait HasTypes<Types> {}

/// The same for a function without a [`Call`].
pub trait HasPlainTypes<Types> {}

macro_rules! primitives_taking {
    ($($ty:ident)*) => {
        impl<F: Fn(&mut Call<'static>, $($ty),*) -> Outcome<R>, R, $($ty),*> HasTypes<(R, $($ty,)*)> for F {}
        impl<F: Fn($($ty),*) -> R, R, $($ty),*> HasPlainTypes<(R, $($ty,)*)> for F {}

        impl<F, R: Value, $($ty: Value),*> Primitive<(R, $($ty,)*)> for F
        where
            F: Copy + for<'a> Fn(&mut Call<'a>, $($ty::In<'a>),*) -> Outcome<R::In<'a>>,
        {
            const CODE: Code = {
                unsafe extern "C" fn code<F, R: Value, $($ty: Value),*>(
                    machine: *mut Machine,
                    import: *const LinkedImport,
                    arguments: *const u64,
                    results: *mut u64,
                ) -> bool
                where
                    F: Copy + for<'a> Fn(&mut Call<'a>, $($ty::In<'a>),*) -> Outcome<R::In<'a>>,
                {
                    // SAFETY: the back end passes its machine, and words of the types that the linker matched against
                    // this signature. `Natives` was given an `F`.
                    unsafe {
                        let held = (*machine).held.len();
                        let _reader = &mut Reader::new(&*import, arguments);
                        let call = &mut Call { machine: &mut *machine, import: &*import };
                        let outcome = conjure::<F>()(call, $($ty::read(_reader)),*);
                        call.machine.held.truncate(held);
                        // A script that the primitive ran may have met a fault that ends its callers.
                        let outcome = outcome.ok().filter(|_| call.machine.unwinding.is_none());
                        outcome.map(|result| R::write(result, &mut Writer::new(&*import, results))).is_none()
                    }
                }
                let signature = || Signature { parameters: vec![$($ty::pattern()),*], result: R::pattern() };
                Code(code::<F, R, $($ty),*>, signature)
            };
        }

        impl<F, R: Value, $($ty: Value),*> PlainPrimitive<(R, $($ty,)*)> for F
        where
            F: Copy + for<'a> Fn($($ty::In<'a>),*) -> R,
            R: for<'a> Value<In<'a> = R>,
        {
            const CODE: Code = {
                unsafe extern "C" fn code<F, R: for<'a> Value<In<'a> = R>, $($ty: Value),*>(
                    _: *mut Machine,
                    import: *const LinkedImport,
                    arguments: *const u64,
                    results: *mut u64,
                ) -> bool
                where
                    F: Copy + for<'a> Fn($($ty::In<'a>),*) -> R,
                {
                    // SAFETY: as above.
                    unsafe {
                        let _reader = &mut Reader::new(&*import, arguments);
                        R::write(conjure::<F>()($($ty::read(_reader)),*), &mut Writer::new(&*import, results));
                    }
                    false
                }
                let signature = || Signature { parameters: vec![$($ty::pattern()),*], result: R::pattern() };
                Code(code::<F, R, $($ty),*>, signature)
            };
        }
    };
}

macro_rules! primitives_taking_up_to {
    () => { primitives_taking!(); };
    ($first:ident $($rest:ident)*) => {
        primitives_taking!($first $($rest)*);
        primitives_taking_up_to!($($rest)*);
    };
}

primitives_taking_up_to!(A B C D E G H I J);
