//! Script functions and closures that the host calls.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::{FunctionId, TypeId, host};

use super::value::{Kind, Matcher, with_words};
use super::{Context, Error, Shape, Sink, Source, Value};
use crate::heap::Ref;
use crate::link::Program;
use crate::machine::Machine;

/// The signature of a script function, written as a Rust function type such as `fn(Entity, f32) -> bool`.
///
/// That of a task has the result [`Task`](super::Task), whatever the task itself gives.
pub trait Signature: 'static {
    /// The arguments, as a tuple.
    type Arguments: Value;
    /// The result.
    type Result: Value;
}

macro_rules! signatures {
    () => { signatures!(@one); };
    (@one $($ty:ident)*) => {
        impl<R: Value + 'static, $($ty: Value + 'static),*> Signature for fn($($ty),*) -> R {
            type Arguments = ($($ty,)*);
            type Result = R;
        }
    };
    ($first:ident $($rest:ident)*) => {
        signatures!(@one $first $($rest)*);
        signatures!($($rest)*);
    };
}

signatures!(A B C D E F G H);

fn shapes_of<S: Signature>() -> (Vec<Shape>, Shape) {
    let parameters = match S::Arguments::shape() {
        Shape::Tuple(parameters) => parameters,
        only => vec![only],
    };
    (parameters, S::Result::shape())
}

/// A top-level function or task of the scripts, whose signature has been checked. [`Context::function`] gives one.
///
/// It serves every world of its program. With another program, as after a reload, each call finds the function again
/// by its name and checks it, so fetch the handle anew to keep calls fast.
pub struct Function<S> {
    program: Arc<()>,
    callee: Callee,
    name: Arc<str>,
    signature: PhantomData<fn() -> S>,
}

impl<S: Signature> Function<S> {
    pub(super) fn find(program: &Program, name: &str) -> Result<Self, Error> {
        let (unit, export) = (program.unit(), program.directory().functions.find(name)?);
        let host::ExportedFunction { name, signature, .. } = &unit.exports[export];
        let ((parameters, result), mut matcher) = (shapes_of::<S>(), Matcher::new(unit, &program.host.classes));
        if !matcher.fits_signature(&parameters, &result, signature) {
            let declared: Vec<_> = signature.parameters.iter().map(|&ty| source_type_name(unit, ty)).collect();
            let gives = if signature.waits { "Task".to_owned() } else { source_type_name(unit, signature.result) };
            return Err(Error::mismatch(format!(
                "`{name}` is `fn({}) -> {gives}`, but the host asks for `fn{} -> {result}`{}",
                declared.join(", "),
                Shape::Tuple(parameters),
                matcher.detail()
            )));
        }
        Ok(Self {
            program: Arc::clone(&program.host.identity),
            callee: Callee::of_export(program, export),
            name: name.as_str().into(),
            signature: PhantomData,
        })
    }

    /// Calls the function, or runs the task to its first wait. A fault of the function is returned, not reported.
    #[inline]
    pub fn call(&self, context: &mut Context, arguments: S::Arguments) -> Result<S::Result, Error> {
        let machine = context.machine_mut();
        let program = machine.program;
        let callee = match Arc::ptr_eq(&self.program, &program.host.identity) {
            true => self.callee,
            false => Self::find(program, &self.name)?.callee,
        };
        // SAFETY: the verifier has checked the function against its signature.
        unsafe { machine.call_for_host(callee, None, |to| arguments.write(to)) }
    }
}

/// A function value that a script has handed to the host. The world keeps it alive until the last clone is dropped.
///
/// It survives a reload that keeps its type. It is stale in any other world, after a load, and after a rollback to before
/// it was made.
pub struct Callback<S> {
    kept: DynamicCallback,
    /// The program against which its signature was checked.
    program: Arc<()>,
    signature: PhantomData<fn() -> S>,
}

impl<S: Signature> Callback<S> {
    /// Calls the function, or runs the task to its first wait. A fault of the function is returned, not reported.
    #[inline]
    pub fn call(&self, context: &mut Context, arguments: S::Arguments) -> Result<S::Result, Error> {
        let machine = context.machine_mut();
        let (closure, ty) = self.closure(machine)?;
        let callee = Callee::of_closure(machine.program, closure, ty);
        // SAFETY: this world kept the closure as a value of this type, whose method the verifier has checked.
        unsafe { machine.call_for_host(callee, Some(closure), |to| arguments.write(to)) }
    }

    #[inline]
    fn closure(&self, machine: &Machine) -> Result<(Ref, usize), Error> {
        let program = machine.program;
        let still_fits = |ty: usize| {
            let (parameters, result) = shapes_of::<S>();
            let mut matcher = Matcher::new(program.unit(), &program.host.classes);
            matcher.fits_signature(&parameters, &result, &program.unit().function_types[ty].signature)
        };
        self.kept.closure(machine, |ty| Arc::ptr_eq(&self.program, &program.host.identity) || still_fits(ty))
    }
}

impl<S: Signature> Value for Callback<S> {
    fn shape() -> Shape {
        let (parameters, result) = shapes_of::<S>();
        Shape::Function(parameters, result.into())
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        let program = Arc::clone(&from.machine.program.host.identity);
        Ok(Self { kept: DynamicCallback::read(from)?, program, signature: PhantomData })
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        self.closure(to.machine)?;
        self.kept.write(to)
    }
}

/// A [`Callback`] whose signature the host does not know, as a [`Dynamic`](super::Dynamic) holds it.
#[derive(Clone, Debug)]
pub struct DynamicCallback {
    place: usize,
    token: Arc<()>,
}

impl DynamicCallback {
    /// The closure and the position of its type, if the world still has it and that `fits`.
    #[inline]
    pub(super) fn closure(&self, machine: &Machine, fits: impl FnOnce(usize) -> bool) -> Result<(Ref, usize), Error> {
        machine.world.host.kept(self.place, &self.token).filter(|&(_, ty)| fits(ty)).ok_or_else(|| {
            Error::stale("the callback comes from another world, or from before a load or a change of its type")
        })
    }

    pub(super) fn read(from: Source<'_>) -> Result<Self, Error> {
        let Kind::Function(ty) = from.form.kind else { return Err(Error::mismatch("this is not a function")) };
        let closure = from.reference(|_| true)?;
        let (place, token) = from.machine.world.host.keep(closure, ty);
        Ok(Self { place, token })
    }

    pub(super) fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        let (closure, own) = self.closure(to.machine, |_| true)?;
        to.machine.held.push(closure);
        to.word(|kind| matches!(*kind, Kind::Function(ty) if ty == own), closure.to_word())
    }
}

/// Only clones are equal.
impl PartialEq for DynamicCallback {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.token, &other.token)
    }
}

/// All that a call of one function needs to know of the program.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    function: FunctionId,
    waits: bool,
    /// The form of all the arguments after the closure, if there is one.
    pub parameters: TypeId,
    /// The form of what it gives the host, which for a task is its handle.
    pub result: TypeId,
}

impl Callee {
    pub fn of_export(program: &Program, export: usize) -> Self {
        let host::ExportedFunction { signature, function, .. } = &program.unit().exports[export];
        Self::new(program, *function, program.host.export_arguments[export], signature)
    }

    #[inline]
    pub fn of_closure(program: &Program, closure: Ref, ty: usize) -> Self {
        let host::FunctionType { call, signature } = &program.unit().function_types[ty];
        let function = program.dispatch(*call).function(closure.class());
        Self::new(program, function, program.host.callback_arguments[ty], signature)
    }

    #[inline]
    fn new(program: &Program, function: FunctionId, parameters: TypeId, signature: &host::Signature) -> Self {
        let result = if signature.waits { program.host.forms.task } else { signature.result };
        Self { function, waits: signature.waits, parameters, result }
    }
}

impl Machine {
    /// # Safety
    /// The function takes the closure, if there is one, and otherwise has the signature.
    #[inline]
    pub(super) unsafe fn call_for_host<R: Value>(
        &mut self,
        callee: Callee,
        closure: Option<Ref>,
        write_arguments: impl FnOnce(Sink<'_>) -> Result<(), Error>,
    ) -> Result<R, Error> {
        let (Callee { function, waits, .. }, program) = (callee, self.program);
        let (parameters, result) = (&program.host.forms[callee.parameters], &program.host.forms[callee.result]);
        if !self.world.host.disabled.is_empty() {
            self.check_enabled(&program.unit().functions[function].name).map_err(Error::stale)?;
        }
        self.request(move |machine| {
            let first = usize::from(closure.is_some());
            with_words(first + parameters.words + result.words, |words| {
                let (arguments, results) = words.split_at_mut(first + parameters.words);
                if let Some(closure) = closure {
                    arguments[0] = closure.to_word();
                }
                machine.write_form(parameters, &mut arguments[first..], write_arguments)?;
                // SAFETY: the arguments are well typed and held, and the results are read before anything is allocated.
                unsafe {
                    match waits {
                        true => results[0] = machine.start_for_host(function, arguments).to_word(),
                        false => machine.call(function, arguments, results)?,
                    }
                    R::read(Source::of_form(machine, result, results.as_ptr()))
                }
            })
        })
    }
}

impl<S> Clone for Function<S> {
    fn clone(&self) -> Self {
        Self { program: Arc::clone(&self.program), name: Arc::clone(&self.name), ..*self }
    }
}

impl<S> Clone for Callback<S> {
    fn clone(&self) -> Self {
        Self { kept: self.kept.clone(), program: Arc::clone(&self.program), ..*self }
    }
}

impl<S> fmt::Debug for Function<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.name).finish()
    }
}

impl<S> fmt::Debug for Callback<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Callback").field(&self.kept.place).finish()
    }
}
