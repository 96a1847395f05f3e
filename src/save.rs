//! Saves as files, and worlds that start from them.

use std::io;
use std::path::Path;
use std::sync::Arc;

use gambol_vm::{HostItem, Internals, LoadError, Migrated, Output, Settings, World};

use crate::{Program, files};

impl Program {
    /// Makes a world from what [`World::save`] gave, in place of starting the globals. The save may come from an earlier
    /// version of the program, and from anyone: a damaged or forged one is refused, or harmless.
    pub fn load(
        &self,
        save: &[u8],
        settings: &Settings,
        output: impl Output + 'static,
    ) -> Result<(World, Migrated), LoadError> {
        self.load_with(
            save,
            settings,
            output,
            |_, _| Err("only the host can load that, through `load_with`".to_owned()),
        )
    }

    /// Makes a world from what [`World::save_with`] gave. `hook` is as for [`World::load_with`].
    pub fn load_with(
        &self,
        save: &[u8],
        settings: &Settings,
        output: impl Output + 'static,
        mut hook: impl FnMut(&mut HostItem, &[u8]) -> Result<(), String>,
    ) -> Result<(World, Migrated), LoadError> {
        World::from_save(self.into(), settings, Box::new(output), save, &mut hook)
    }
}

/// Lets [`World::reload`] take a program.
#[doc(hidden)]
impl From<&Program> for Arc<dyn gambol_vm::Backend> {
    fn from(program: &Program) -> Self {
        Arc::clone(&program.backend)
    }
}

/// Replaces the file at `path` with a save. A full disk or a kill leaves the old file whole.
pub fn write_save(path: impl AsRef<Path>, save: &[u8]) -> io::Result<()> {
    files::write_atomically(path.as_ref(), save).map_err(|error| explain("write", &error))
}

/// Reads the file at `path`, with an error that a player can be shown.
pub fn read_save(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| explain("read", &error))
}

fn explain(verb: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {verb} the save: {}", files::reason(error)))
}
