//! Modules that an engine in another language states as source, and binds piece by piece.

use gambol_bytecode::host::is_within;
use gambol_vm::host::{Duty, HostFunction, IntoHostFunction, Stated};

use super::Host;
use crate::{Error, Package, Report};

/// The methods of a [`Host`] that the library for C is built on. There, types come from the source and not from closures.
///
/// ```
/// use gambol::Dynamic;
/// use gambol::internal::{Arguments, Duty, StatedHost};
///
/// let mut host = gambol::Host::new();
/// host.declare("engine", "extern fn count(first: string, second: vec2) -> int")?;
/// host.bind(Duty::Function, "engine.count", |Arguments(all): Arguments| Dynamic::Int(all.len() as i64))?;
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
pub trait StatedHost {
    /// Does what [`declared_as`](crate::HostModule::declared_as) does, and compiles the source at once to learn its types.
    /// It can import the host's earlier modules and the library.
    fn declare(&mut self, path: &str, source: &str) -> Result<(), Report>;

    /// Has a closure do a duty for what has been [declared](Self::declare) at `path`, such as `engine.Sound.stop`.
    ///
    /// It takes what [any host function](crate::HostModule) can, and [`Arguments`](gambol_vm::host::Arguments) for the
    /// rest. An object of the host crosses as a [`Dynamic::Handle`](crate::Dynamic::Handle). Linking refuses a program that
    /// was compiled against other declarations, so the closure gets just the types that were stated.
    fn bind<Types>(&mut self, duty: Duty, path: &str, closure: impl IntoHostFunction<Types>) -> Result<(), Error>;
}

impl StatedHost for Host {
    fn declare(&mut self, path: &str, source: &str) -> Result<(), Report> {
        let package = Package::of_declarations(path, source)?.with_host(self);
        let unit = gambol_compiler::externs(&package, gambol_stdlib::MODULES).map_err(Report)?;
        self.module(path).declared_as(source);
        self.stated = Stated::new(unit, &mut self.bindings);
        Ok(())
    }

    fn bind<Types>(&mut self, duty: Duty, path: &str, closure: impl IntoHostFunction<Types>) -> Result<(), Error> {
        let module = self.modules.keys().rev().find(|module| is_within(path, module)).map_or("", String::as_str);
        self.stated.bind(&mut self.bindings, (module, path), duty, HostFunction::new(closure))
    }
}
