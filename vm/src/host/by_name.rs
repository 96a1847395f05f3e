//! Calls and messages whose types the host learns only while it runs, as a console or a binding to another language does.

use gambol_bytecode::Type;

use super::callable::Callee;
use super::value::Kind;
use super::{Context, Dynamic, DynamicCallback, Entity, Error, Sink, Value};
use crate::heap::Ref;
use crate::machine::Machine;

impl Context {
    /// Calls a public, top-level function, and checks each argument as it crosses. Defaults are not filled in.
    ///
    /// A task is run to its first wait, and gives a [`Dynamic::Task`]. A function without a result gives `Dynamic::None`.
    pub fn call_by_name(&mut self, function: &str, arguments: &[Dynamic]) -> Result<Dynamic, Error> {
        let (program, machine) = (self.machine().program, self.machine_mut());
        let callee = Callee::of_export(program, program.directory().functions.find(function)?);
        // SAFETY: the verifier has checked the function against its signature.
        unsafe { machine.call_dynamically(callee, None, &format_args!("`{function}`"), arguments) }
    }

    /// Does what [`send`](Self::send) does, with the message of a name. `fields` is a [`Dynamic::Struct`] of them all.
    pub fn send_by_name(&mut self, entity: Entity, message: &str, fields: &Dynamic) -> Result<(), Error> {
        self.post_by_name(Some(entity), message, fields)
    }

    /// Does what [`broadcast`](Self::broadcast) does, in the same way.
    pub fn broadcast_by_name(&mut self, message: &str, fields: &Dynamic) -> Result<(), Error> {
        self.post_by_name(None, message, fields)
    }

    fn post_by_name(&mut self, recipient: Option<Entity>, message: &str, fields: &Dynamic) -> Result<(), Error> {
        let ty = self.machine().program.directory().messages.find(message)?;
        let write = |to: Sink<'_>| fields.write(to).map_err(|error| error.within(format_args!("`{message}`")));
        self.machine_mut().post_as(recipient.map(Entity::id), ty, write)
    }
}

impl DynamicCallback {
    /// Calls it as [`Context::call_by_name`] calls a function.
    pub fn call(&self, context: &mut Context, arguments: &[Dynamic]) -> Result<Dynamic, Error> {
        let machine = context.machine_mut();
        let (closure, ty) = self.closure(machine, |_| true)?;
        let callee = Callee::of_closure(machine.program, closure, ty);
        // SAFETY: this world kept the closure as a value of this type, whose method the verifier has checked.
        unsafe { machine.call_dynamically(callee, Some(closure), &"the callback", arguments) }
    }
}

impl Machine {
    /// # Safety
    /// As for [`Self::call_for_host`].
    unsafe fn call_dynamically(
        &mut self,
        callee: Callee,
        closure: Option<Ref>,
        name: &dyn std::fmt::Display,
        arguments: &[Dynamic],
    ) -> Result<Dynamic, Error> {
        let taken =
            if let Kind::Record(each) = &self.program.host.forms[callee.parameters].kind { each.len() } else { 0 };
        let given = arguments.len();
        if taken != given {
            let noun = if taken == 1 { "argument" } else { "arguments" };
            return Err(Error::mismatch(format!("{name} takes {taken} {noun}, and is given {given}")));
        }
        let write = |to: Sink<'_>| {
            let mut fields = to.fields()?;
            (1..).zip(arguments).try_for_each(|(number, argument)| {
                fields.put(argument).map_err(|error| error.within(format_args!("argument {number} of {name}")))
            })
        };
        // SAFETY: as the caller says.
        let result = unsafe { self.call_for_host(callee, closure, write) }?;
        let is_unit = matches!(self.program.unit().types.table().get(callee.result), Some(Type::Tuple(items)) if items.is_empty());
        Ok(if is_unit { Dynamic::None } else { result })
    }
}
