//! Modules that an engine states as source, and binds piece by piece.

use gambol_bytecode::host::is_within;
use gambol_vm::host::{HostFunction, IntoHostFunction, Stated};

use super::Host;
use crate::{Duty, Error, Package, Report};

impl Host {
    /// Adds the module `path` from the source of its `extern` declarations, for an engine whose API is known only at run
    /// time. The source can also hold ordinary Gambol, and import the host's earlier modules and the library.
    ///
    /// ```
    /// use gambol::{Arguments, Duty, Dynamic};
    ///
    /// let mut host = gambol::Host::new();
    /// host.declare("engine", "extern fn count(first: string, second: vec2) -> int")?;
    /// host.bind(Duty::Function, "engine.count", |Arguments(all): Arguments| Dynamic::Int(all.len() as i64))?;
    /// # Ok::<_, Box<dyn std::error::Error>>(())
    /// ```
    pub fn declare(&mut self, path: &str, source: &str) -> Result<(), Report> {
        let package = Package::of_declarations(path, source)?.with_host(self);
        let unit = gambol_compiler::externs(&package, gambol_stdlib::MODULES)?;
        self.module(path).declared_as(source);
        self.stated = Stated::new(unit, &mut self.bindings);
        Ok(())
    }

    /// Has a closure do a duty for what has been [declared](Self::declare) at `path`, such as `engine.Sound.stop`.
    ///
    /// It takes what [any host function](crate::HostModule) can, and [`Arguments`](crate::Arguments) for the rest. An
    /// object of the host crosses as a [`Dynamic::Handle`](crate::Dynamic::Handle). Linking refuses a program that was
    /// compiled against other declarations, so the closure gets just the types that were stated.
    pub fn bind<Types>(&mut self, duty: Duty, path: &str, closure: impl IntoHostFunction<Types>) -> Result<(), Error> {
        let module = self.modules.keys().rev().find(|module| is_within(path, module)).map_or("", String::as_str);
        self.stated.bind(&mut self.bindings, (module, path), duty, HostFunction::new(closure))
    }
}
