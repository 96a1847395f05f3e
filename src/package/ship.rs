//! Compiles a package to be shipped, from the command line or from a build script.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gambol_compiler::Options;
use gambol_compiler::diagnostics::Format;

use super::{Compiled, Package, folder, shown};
use crate::{ProgramError, Report};

impl Package {
    /// Does what [`compile`](Self::compile) does, but stack traces name each file by its path in its package. So the
    /// same sources give the same bytes in any folder, and the bundle says nothing of the machine that built it.
    pub fn build(&self, options: Options) -> Result<Compiled, Report> {
        self.compile_with(options, |unit| {
            let by_path: HashMap<_, _> = self.files.iter().map(|(module, file)| (shown(&file.path), module)).collect();
            let portable = |path: &str| match (by_path.get(path), &self.loose_folder) {
                (Some(module), _) => {
                    format!("{}.{}", module.replace('.', "/"), path.rsplit('.').next().unwrap_or_default())
                }
                (None, Some(root)) => shown(Path::new(path).strip_prefix(root).unwrap_or(Path::new(path))),
                (None, None) => path.to_owned(),
            };
            let mut renamed = HashMap::new();
            for site in unit.sites.values_mut() {
                site.file =
                    *renamed.entry(site.file).or_insert_with(|| unit.strings.push(portable(&unit.strings[site.file])));
            }
            unit.drop_unused_strings();
        })
    }

    /// [Builds](Self::build) the package in a Cargo build script, and writes the bundle to `output`.
    ///
    /// It passes warnings on to Cargo, and has the script run again when a source changes.
    ///
    /// ```no_run
    /// // In `build.rs`. The game then has `include_bytes!(concat!(env!("OUT_DIR"), "/game.gamb"))`.
    /// # fn main() -> Result<(), gambol::ProgramError> {
    /// let output = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("game.gamb");
    /// gambol::Package::open("scripts")?.build_for_cargo(output)
    /// # }
    /// ```
    pub fn build_for_cargo(&self, output: impl AsRef<Path>) -> Result<(), ProgramError> {
        // Cargo looks through a whole folder, which also notices a new file and a changed manifest.
        let on_disk = self.files.values().filter(|file| file.contents.is_none());
        let folders: BTreeSet<_> = on_disk.filter_map(|file| file.path.parent()).map(folder::or_current).collect();
        folders.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
        let Compiled { bundle, report } = self.build(Options::default())?;
        report.render(Format::Short).lines().for_each(|warning| println!("cargo::warning={warning}"));
        Ok(bundle.write(output)?)
    }
}
