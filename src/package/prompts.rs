//! What a console adds to a package: each input is one more module.

use std::path::PathBuf;

use gambol_compiler::Modules;
use gambol_compiler::syntax::prompt_path;

use super::{File, Owner, Package};

/// The module of the input with this number. No import can spell it, and they sort in the order typed.
pub(crate) fn prompt_module(number: usize) -> String {
    format!("console#{number:09}")
}

impl Package {
    /// Reads `modules` now, so that later changes to their files go unseen.
    pub(crate) fn pin(&mut self, modules: &[String]) {
        for module in modules {
            let Some(file) = self.read(module) else { continue };
            let (path, contents) = (PathBuf::from(file.path), file.contents.ok().map(Vec::from));
            let pinned = File { path, owner: Owner::Package, contents: None };
            self.files.entry(module.clone()).or_insert(pinned).contents = contents;
        }
    }

    pub(crate) fn add_prompt(&mut self, number: usize, text: &str) {
        let file = File { path: prompt_path(number).into(), owner: Owner::Console, contents: Some(text.into()) };
        self.files.insert(prompt_module(number), file);
    }

    pub(crate) fn remove_prompt(&mut self, number: usize) {
        self.files.remove(&prompt_module(number));
    }
}
