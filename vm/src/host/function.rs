//! The functions of a host: their types, and one call of one from a script.

use std::any::{self, Any};
use std::sync::Arc;

use gambol_bytecode::TypeId;

use super::lend::Borrowed;
use super::value::{Form, Forms, with_words};
use super::{Arguments, Dynamic, Error, Handle, IntoHostFunction, Shape, Sink, Source, Value, lend, without_panic};
use crate::fault::{Outcome, Stop};
use crate::heap::copy_words;
use crate::link::{LinkedImport, NativeCode};
use crate::machine::Machine;

type Code = dyn Fn(&mut Invocation) -> Result<(), Error> + Send + Sync;

/// A closure of the host, with its types.
#[derive(Clone)]
pub struct HostFunction {
    code: Arc<Code>,
    /// [`enter`], for the type that `code` has.
    entry: NativeCode,
    description: Description,
}

/// What a host function takes and gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Description {
    /// The arguments that come from the script.
    pub parameters: Vec<Shape>,
    /// Whether it takes any further ones as [`Arguments`].
    pub takes_rest: bool,
    /// What it gives the script at once, unless that is nothing.
    pub result: Option<Shape>,
    /// What the script will be given later, if it takes a [`Pending`](super::Pending).
    pub pending: Option<Shape>,
    /// The states that it borrows.
    pub borrows: Vec<any::TypeId>,
    /// Whether it takes the [`Context`](super::Context), and so may run scripts.
    pub calls_back: bool,
}

impl HostFunction {
    /// Wraps a closure.
    pub fn new<Types>(function: impl IntoHostFunction<Types>) -> Self {
        let description = function.describe();
        Self::of_code(
            description,
            #[inline(always)]
            move |invocation| function.invoke(invocation),
        )
    }

    fn of_code<C>(description: Description, code: C) -> Self
    where
        C: Fn(&mut Invocation) -> Result<(), Error> + Send + Sync + 'static,
    {
        Self { code: Arc::new(code), entry: enter::<C>, description }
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
            let mut state = Borrowed::<S, true>::new().map_err(|error| invocation.blame(error))?;
            let gone = || Error::stale(format!("this `{}` no longer exists", Handle::<T>::shape()));
            lend(find(state.get_mut(), handle).ok_or_else(gone)?, || function.invoke(invocation))
        };
        Self::of_code(description, code)
    }

    /// What it takes and gives.
    pub fn description(&self) -> &Description {
        &self.description
    }

    pub(super) fn described_as(self, description: Description) -> Self {
        Self { description, ..self }
    }

    /// The caller has checked, or will have each value check, that these are the types of its arguments and result.
    pub(super) fn link(&self, name: &str, parameters: &[TypeId], result: TypeId, forms: &Forms) -> LinkedFunction {
        let mut words = 0;
        let place = |&ty: &TypeId| {
            words += forms[ty].words;
            (words - forms[ty].words, forms[ty].clone())
        };
        let (parameters, result) = (parameters.iter().map(place).collect(), forms[result].clone());
        LinkedFunction { code: Arc::clone(&self.code), entry: self.entry, name: name.into(), parameters, result }
    }
}

/// A host function with the types that one program gives it.
pub(crate) struct LinkedFunction {
    code: Arc<Code>,
    /// What a back end calls for an import that is linked to this, and does not wait.
    pub entry: NativeCode,
    name: Box<str>,
    /// Each with the word at which it begins. These are copies, so that a call looks in no table.
    parameters: Box<[(usize, Form)]>,
    result: Form,
}

/// Each closure has a copy of this, into which it is inlined with its conversions, so a script reaches it in one call.
///
/// # Safety
/// The import's function has this as its entry. The rest is as for any [`NativeCode`].
unsafe extern "C" fn enter<C: Fn(&mut Invocation) -> Result<(), Error>>(
    machine: *mut Machine,
    import: *const LinkedImport,
    arguments: *const u64,
    results: *mut u64,
) -> bool {
    // SAFETY: the back end passes its machine and the words of the import's types. `HostFunction::of_code` made this
    // the entry of a `C`.
    unsafe {
        let (_, function) = (*import).host.as_ref().unwrap_unchecked();
        let code = &*Arc::as_ptr(&function.code).cast::<C>();
        function.call_as(code, &mut *machine, arguments, results, [0; 2]).is_err()
    }
}

impl LinkedFunction {
    /// Calls it, and turns an error or a panic into a fault. `pending` is what a [`Pending`](super::Pending) argument gets.
    ///
    /// # Safety
    /// `arguments` are the words of its parameters, which stay in place and which the collector can see. `results` has
    /// room for its result.
    pub unsafe fn call(
        &self,
        machine: &mut Machine,
        arguments: *const u64,
        results: *mut u64,
        pending: [u64; 2],
    ) -> Outcome {
        // SAFETY: as the caller says.
        unsafe { self.call_as(&*self.code, machine, arguments, results, pending) }
    }

    /// # Safety
    /// As for [`Self::call`].
    #[inline(always)]
    unsafe fn call_as(
        &self,
        code: &(impl Fn(&mut Invocation) -> Result<(), Error> + ?Sized),
        machine: &mut Machine,
        arguments: *const u64,
        results: *mut u64,
        pending: [u64; 2],
    ) -> Outcome {
        let held = machine.held.len();
        let outcome = without_panic(
            #[inline(always)]
            || code(&mut Invocation { machine, function: self, arguments, taken: 0, results, pending }),
        );
        let outcome = outcome.unwrap_or_else(|panic| Err(self.in_panic(panic)));
        machine.held.truncate(held);
        outcome.map_err(|error| fail(machine, error))?;
        // A script that it called may have met a fault that ends its callers.
        if machine.unwinding.is_some() { Err(Stop(())) } else { Ok(()) }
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
    fn in_panic(&self, panic: String) -> Error {
        Error::mismatch(format!("the host panicked in `{}`: {panic}", self.name))
    }
}

#[cold]
fn fail(machine: &mut Machine, error: Error) -> Stop {
    machine.fault(error.to_string())
}

/// One call of a host function. Only a [`LinkedFunction`] makes one, which is what its methods rely on.
///
/// It is never exported. That seals the traits which name it, whose descriptions the linker has to trust.
pub struct Invocation<'a> {
    pub(super) machine: *mut Machine,
    function: &'a LinkedFunction,
    arguments: *const u64,
    taken: usize,
    results: *mut u64,
    pub(super) pending: [u64; 2],
}

impl Invocation<'_> {
    #[inline(always)]
    pub(super) fn take<T>(&mut self, read: impl FnOnce(Source<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let (function, position) = (self.function, self.taken);
        let (word, form) =
            function.parameters.get(position).ok_or_else(|| Error::mismatch("an argument is missing"))?;
        self.taken = position + 1;
        // SAFETY: this is the next argument, and no `Context` is made until all have been taken.
        let source = unsafe { Source::of_form(&mut *self.machine, form, self.arguments.add(*word)) };
        read(source).map_err(|error| function.in_argument(position, error))
    }

    #[inline(always)]
    pub(super) fn give(&mut self, write: impl FnOnce(Sink<'_>) -> Result<(), Error>) -> Result<(), Error> {
        // SAFETY: the closure has returned, and its `Context` has ended with it.
        let (machine, form, results) = (unsafe { &mut *self.machine }, &self.function.result, self.results);
        // SAFETY: whoever called the linked function has made room for a result of this form.
        let given = unsafe {
            // Most results are a word or nothing, and then stay out of memory.
            match form.words {
                0 => give_through(&mut [], machine, form, results, write),
                1 => give_through(&mut [0], machine, form, results, write),
                _ => give_many_words(machine, form, results, write),
            }
        };
        given.map_err(|error| self.function.in_result(error))
    }

    pub(super) fn take_rest(&mut self) -> Result<Arguments, Error> {
        (self.taken..self.function.parameters.len())
            .map(|_| self.take(Dynamic::read))
            .collect::<Result<_, _>>()
            .map(Arguments)
    }

    /// The machine, for as long as arguments are being fetched.
    pub(super) fn machine(&self) -> &Machine {
        // SAFETY: no `Context` is made until all have been.
        unsafe { &*self.machine }
    }

    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        error.within(format_args!("`{}` cannot run", self.function.name))
    }
}

/// Has `write` make a value in `words`, and only then copies it to `results`, where the collector may be looking.
///
/// # Safety
/// `words` and `results` both have the length of a value of this form.
#[inline(always)]
unsafe fn give_through(
    words: &mut [u64],
    machine: &mut Machine,
    form: &Form,
    results: *mut u64,
    write: impl FnOnce(Sink<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    machine.write_form(form, words, write)?;
    // SAFETY: as the caller says.
    unsafe { copy_words(words, results) };
    Ok(())
}

/// # Safety
/// `results` has room for a value of this form.
#[inline(never)]
unsafe fn give_many_words(
    machine: &mut Machine,
    form: &Form,
    results: *mut u64,
    write: impl FnOnce(Sink<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    // SAFETY: as the caller says.
    with_words(form.words, |words| unsafe { give_through(words, machine, form, results, write) })
}
