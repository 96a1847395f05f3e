//! Calls and messages whose types the host learns only while it runs, as a console or a binding to another language does.

use gambol_bytecode::host::ExportedFunction;

use super::callable::Callee;
use super::{Context, Dynamic, Entity, Error, Sink, Value};

impl Context {
    /// Calls a public, top-level function, and checks each argument as it crosses. Defaults are not filled in.
    ///
    /// A task is run to its first wait, and gives a [`Dynamic::Task`]. A function without a result gives `Dynamic::None`.
    pub fn call_by_name(&mut self, function: &str, arguments: &[Dynamic]) -> Result<Dynamic, Error> {
        let machine = self.machine_mut();
        let (program, export) = (machine.program, machine.program.directory().functions.find(function)?);
        let ExportedFunction { name, signature, function } = &program.unit().exports[export];
        let (taken, given) = (signature.parameters.len(), arguments.len());
        if taken != given {
            return Err(Error::mismatch(format!("`{name}` takes {taken} arguments, and is given {given}")));
        }
        let write = |to: Sink<'_>| {
            let mut fields = to.fields()?;
            (1..).zip(arguments).try_for_each(|(number, argument)| {
                fields.put(argument).map_err(|error| error.within(format_args!("argument {number} of `{name}`")))
            })
        };
        let callee =
            Callee { function: *function, closure: None, parameters: program.host.export_arguments[export], signature };
        // SAFETY: the verifier has checked the function against its signature.
        let result = unsafe { machine.call_for_host(callee, write) }?;
        let gives_nothing =
            matches!(&program.unit().types[signature.result], gambol_bytecode::Type::Tuple(it) if it.is_empty());
        Ok(if gives_nothing && !signature.waits { Dynamic::None } else { result })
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
