//! What Gambol's own crates need of this one: the command, the language server, the derive, the hosts and the tests.
//!
//! None of it is stable. Each of those crates depends on exactly one version of this.

pub use gambol_vm::host::{Arguments, Declaration, DeclarationKind, Duty, Member, Variant};
pub use gambol_vm::{Collector, Internals};

#[cfg(feature = "compiler")]
pub use self::with_compiler::*;
use crate::Bundle;
pub use crate::headless::Headless;
pub use crate::outline::Outline;

/// The bytecode of `bundle` as text.
pub fn disassemble(bundle: &Bundle) -> String {
    gambol_bytecode::disassemble(&bundle.unit)
}

#[cfg(feature = "compiler")]
mod with_compiler {
    pub use gambol_compiler::{diagnostics, source};

    use crate::Report;
    pub use crate::host::StatedHost;
    pub use crate::package::{Reformatted, covers, format, open_current};

    /// The compiler's own form of `report`, with its spans, its fixes and every file that was read.
    pub fn details(report: &Report) -> &diagnostics::Report {
        &report.0
    }
}
