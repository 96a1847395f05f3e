//! What the host can ask of a world, between steps or from inside one of its own functions.

use std::any::{self, Any};

use gambol_bytecode::TypeId;

use super::bindings::{declared_result, messages_called};
use super::value::{Matcher, with_words};
use super::{Entity, Error, ErrorKind, Function, Pending, Shape, Signature, Sink, Task, Value, without_panic};
use crate::heap::{Str, copy_words};
use crate::machine::Machine;
use crate::world::{EntityId, TaskId};

/// The entities, functions and tasks of a world.
///
/// A [`World`](crate::World) dereferences to its context, and a host function that takes a `&mut Context` gets that of
/// the world which called it.
///
/// A fault in a hook, handler or task that a request sets off goes to the world's [`Output`](crate::Output), as it
/// would in a step. An `Err` means that the request itself failed.
// A slice of one machine has no size, so safe code cannot swap a running world out from under its scripts.
#[repr(transparent)]
pub struct Context([Machine]);

impl Context {
    #[inline]
    pub(crate) fn of(machine: &mut Machine) -> &mut Self {
        // SAFETY: a context is a slice of machines.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(machine)) as *mut Self) }
    }

    #[inline]
    pub(crate) fn of_shared(machine: &Machine) -> &Self {
        // SAFETY: a context is a slice of machines.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(machine)) as *const Self) }
    }

    #[inline]
    pub(super) fn machine(&self) -> &Machine {
        &self.0[0]
    }

    #[inline]
    pub(super) fn machine_mut(&mut self) -> &mut Machine {
        &mut self.0[0]
    }

    /// Finds a public, top-level function or task, and checks its signature.
    ///
    /// Here and everywhere, a name needs its module (`rules.heal`) only if it is ambiguous or belongs to a mod.
    pub fn function<S: Signature>(&self, name: &str) -> Result<Function<S>, Error> {
        Function::find(self.machine().program, name)
    }

    /// Whether a task has ended in any way.
    pub fn is_done(&self, task: Task) -> bool {
        self.machine().has_ended(TaskId::from_word(task.0))
    }

    /// Cancels a task, which runs its `defer` blocks.
    pub fn cancel(&mut self, task: Task) {
        self.machine_mut().enter(|machine| machine.cancel(TaskId::from_word(task.0)));
    }

    /// Whether a call of an `extern task` still waits for the host.
    pub fn is_pending<T>(&self, pending: Pending<T>) -> bool {
        pending.wait_in(self.machine()).is_ok()
    }

    /// The handle of the call that [`Pending::to_bits`] named, if that still waits in this world, and for a `T`.
    pub fn pending<T: Value>(&self, bits: [u64; 2]) -> Result<Pending<T>, Error> {
        let (machine, pending) = (self.machine(), Pending::new(self.machine(), bits));
        let (unit, import) = (machine.program.unit(), pending.wait_in(machine)?.import);
        let (name, (result, _)) = (&unit.imports[import].name, declared_result(unit, &unit.imports[import]));
        machine.check_shape(&T::shape(), result, format_args!("the result of `{name}`")).map(|()| pending)
    }

    /// Ends a call of an `extern task` with its result. The script goes on at once, inside this call.
    ///
    /// The error is [`Stale`](ErrorKind::Stale) if it has been cancelled or has ended before.
    pub fn complete<T: Value>(&mut self, pending: Pending<T>, result: T) -> Result<(), Error> {
        self.machine_mut().enter(|machine| {
            let import = pending.wait_in(machine)?.import;
            let (program, ty) = (machine.program, machine.program.unit().imports[import].type_arguments[0]);
            let boxed = machine.attempt(|machine| {
                with_words(program.host.forms[ty].words, |words| {
                    machine.write_value(ty, words, |to| to.fields()?.put(&result))?;
                    if words.is_empty() {
                        return Ok(None);
                    }
                    let boxed = machine.allocate_zeroed(program.type_layout(ty).allocation(ty))?;
                    // SAFETY: the linker has checked that the type is a tuple, whose box has room for it.
                    unsafe { copy_words(words, boxed.words().add(1)) };
                    Ok(Some(boxed))
                })
            })?;
            machine.end_host_wait(pending.to_bits(), boxed);
            Ok(())
        })
    }

    /// Ends a call of an `extern task` with a fault, at the place where the script waits.
    pub fn fail<T>(&mut self, pending: Pending<T>, message: &str) -> Result<(), Error> {
        self.machine_mut().enter(|machine| {
            pending.wait_in(machine)?;
            let why = machine.attempt(|machine| Ok(Str::allocate(machine, message)?))?;
            machine.end_host_wait(pending.to_bits(), Some(why.object()));
            Ok(())
        })
    }

    /// Sends a message to an entity, as `entity.send(message)` does. A destroyed entity ignores it.
    pub fn send<M: Value + Any>(&mut self, entity: Entity, message: M) -> Result<(), Error> {
        self.machine_mut().post(Some(entity.id()), &message)
    }

    /// Sends a message to every component that takes it, as `broadcast(message)` does.
    pub fn broadcast<M: Value + Any>(&mut self, message: M) -> Result<(), Error> {
        self.machine_mut().post(None, &message)
    }

    /// Every living entity, oldest first.
    pub fn entities(&self) -> Vec<Entity> {
        self.machine().living_entities().into_iter().map(Entity::of).collect()
    }

    /// The oldest living entity that has a name.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.machine().find_by_text(name).map(Entity::of)
    }

    /// Whether an entity has not been destroyed.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.machine().living(entity.id()).is_some()
    }

    /// The name of an entity, which is empty if it has none.
    pub fn name(&self, entity: Entity) -> &str {
        self.machine().name_of(entity.id()).as_str()
    }

    /// The parent of an entity.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.machine().parent_of(entity.id()).map(Entity::of)
    }

    /// The children of an entity, oldest first.
    pub fn children(&self, entity: Entity) -> Vec<Entity> {
        self.machine().children_of(entity.id()).into_iter().map(Entity::of).collect()
    }

    /// Gives an entity another parent, or none. A parent that has been destroyed, or would make a cycle, is an error.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<(), Error> {
        self.machine_mut().request(|machine| Ok(machine.set_parent(entity.id(), parent.map(Entity::id))?))
    }

    /// Takes an entity and its children out of the frame's hooks or puts them back, as `set_enabled` does in a script.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        self.machine_mut().request(|machine| Ok(machine.set_enabled(entity.id(), enabled)?))
    }

    /// Sets the seconds of game time between runs of `on fixed_update`, which must be above zero.
    pub fn set_fixed_step(&mut self, seconds: f64) -> Result<(), Error> {
        self.machine_mut().world.clocks.set_fixed_step(seconds).map_err(Error::mismatch)
    }

    /// Destroys an entity and its children at once. One that is gone already is left alone.
    pub fn destroy(&mut self, entity: Entity) {
        self.machine_mut().enter(|machine| machine.destroy(entity.id()));
    }
}

impl Entity {
    pub(super) fn of(id: EntityId) -> Self {
        Self(id.to_word())
    }

    pub(super) fn id(self) -> EntityId {
        EntityId::from_word(self.0)
    }
}

impl Machine {
    /// Does `work` for the host, on the scripts' stack.
    #[inline]
    pub(super) fn request<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R, Error>) -> Result<R, Error> {
        self.enter(|machine| machine.attempt(work))
    }

    /// Runs `work` as a call from the world, whose fault is given instead of reported. It may run conversions that the
    /// host wrote, so a panic is a fault too.
    #[inline]
    pub(super) fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R, Error>) -> Result<R, Error> {
        let held = self.held.len();
        let result = self.without_activity(|machine| match without_panic(|| work(machine)) {
            Ok(result) if machine.unwinding.is_none() => result,
            failure => Err(machine.failure(failure.err())),
        });
        self.held.truncate(held);
        result
    }

    #[cold]
    fn failure(&mut self, panic: Option<String>) -> Error {
        let stop = self.fault(format!("the host panicked: {}", panic.unwrap_or_default()));
        self.claim_fault().map_or_else(|| stop.into(), Error::from)
    }

    fn post<M: Value + Any>(&mut self, recipient: Option<EntityId>, message: &M) -> Result<(), Error> {
        let ty = self.message_type::<M>()?;
        self.post_as(recipient, ty, |to| message.write(to))
    }

    /// Sends or broadcasts the message of type `ty` that `write` makes.
    pub(super) fn post_as(
        &mut self,
        recipient: Option<EntityId>,
        ty: TypeId,
        write: impl FnOnce(Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.enter(|machine| {
            with_words(machine.program.host.forms[ty].words, |words| {
                machine.attempt(|machine| machine.write_value(ty, words, write))?;
                // SAFETY: the words have just been written as this message, and nothing has been allocated since.
                unsafe { machine.post_for_host(recipient, ty, words) };
                Ok(())
            })
        })
    }

    fn message_type<M: Value + Any>(&mut self) -> Result<TypeId, Error> {
        if let Some(&known) = self.scratch.messages.get(&any::TypeId::of::<M>()) {
            return Ok(known);
        }
        let (unit, shape) = (self.program.unit(), M::shape());
        let name = if let Shape::Declared(describe) = shape { describe().name } else { "" };
        let ty = match messages_called(unit, name).collect::<Vec<_>>()[..] {
            [(ty, _)] => ty,
            [] => return Err(Error::new(ErrorKind::Unknown, format!("there is no message `{shape}`"))),
            [(_, first), (_, second), ..] => {
                return Err(Error::new(ErrorKind::Unknown, format!("`{name}` could be `{first}` or `{second}`")));
            }
        };
        self.check_shape(&shape, ty, format_args!("the message"))?;
        self.scratch.messages.insert(any::TypeId::of::<M>(), ty);
        Ok(ty)
    }

    /// Checks that `shape` fits `ty`, the type of `what`.
    pub(super) fn check_shape(&self, shape: &Shape, ty: TypeId, what: std::fmt::Arguments) -> Result<(), Error> {
        let unit = self.program.unit();
        let mut matcher = Matcher::new(unit, &self.program.host.classes);
        if matcher.fits(shape, ty) {
            return Ok(());
        }
        let declared = gambol_bytecode::disassemble::source_type_name(unit, ty);
        Err(Error::mismatch(format!("{what} is `{declared}`, but the host has `{shape}`{}", matcher.detail())))
    }
}
