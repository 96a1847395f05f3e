//! Source packages: which files make up a program, and what each is called as a module.

mod folder;
mod format;
mod manifest;
mod mods;
mod open;
mod prompts;
mod ship;
mod store;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use gambol_compiler::diagnostics::{self, Code, Diagnostic};
use gambol_compiler::limits::MAX_FILE_BYTES;
use gambol_compiler::source::Span;
use gambol_compiler::{Membership, ModuleFile, Modules, Options};

pub use self::format::{Reformatted, format};
pub(crate) use self::prompts::prompt_module;
pub use self::store::PackageFiles;
use crate::{Bundle, Report};

/// The module in which a package folder has its `main`.
const ENTRY_MODULE: &str = "main";

/// The source of a program. Opening one finds its files; they are read each time that it is checked or compiled.
#[derive(Clone, Debug, Default)]
pub struct Package {
    files: BTreeMap<String, File>,
    /// The folder that it was opened from, unless its files are in memory.
    root: Option<PathBuf>,
    entry: Option<String>,
    /// Whether the program is only the entry and what that imports, and not every file of the package.
    follows_entry: bool,
    /// The start of the names of the modules in the subfolder that it was opened from, such as `ai.`; or else empty.
    subfolder: String,
    /// The folder of a script that has no manifest. It could be a whole home folder, so it is searched, never walked.
    loose_folder: Option<PathBuf>,
    /// Each dependency, direct or not, with the names of its own.
    dependencies: BTreeMap<String, Vec<String>>,
    /// The names of the mods that the host has added.
    mods: Vec<String>,
    /// The modules that each package may import.
    grants: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    owner: Owner,
    /// The contents, unless they are on disk.
    contents: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Package,
    Host,
    /// A module of the default host, which is part of the program only if it is imported.
    DefaultHost,
    Dependency,
    Mod,
    Console,
}

/// A compiled package.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The bytecode.
    pub bundle: Bundle,
    /// The warnings.
    pub report: Report,
}

impl Package {
    /// Opens a `.gam` file with what it imports, or a folder with every `.gam` file under it.
    ///
    /// The root of a file is its own folder, unless a `gambol.toml` stands above it. A folder under one stands
    /// for that whole package, unless it has a `gambol.toml` or a `main.gam` of its own.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Report> {
        open::path(path.as_ref())
    }

    /// A package of files in memory, each with its path from the root, such as `ai/steering.gam`.
    pub fn from_sources<P: Into<PathBuf>, C: Into<Vec<u8>>>(sources: impl IntoIterator<Item = (P, C)>) -> Self {
        let files = sources.into_iter().map(|(path, contents)| {
            let file = File { path: path.into(), owner: Owner::Package, contents: Some(contents.into()) };
            (folder::module_name(&file.path), file)
        });
        let mut package = Self { files: files.collect(), ..Self::default() };
        package.choose_main_as_entry();
        package
    }

    /// Whether there is a file in which to look for `main`. A package without one is a library.
    pub fn has_entry(&self) -> bool {
        self.entry.is_some()
    }

    /// The folder that the paths of its modules start from, where a game would look for its assets. A package of files
    /// in memory has none.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref().map(folder::or_current)
    }

    /// Finds every error and warning.
    pub fn check(&self) -> Report {
        self.check_mod_names().err().unwrap_or_else(|| Report(gambol_compiler::check(self, gambol_stdlib::MODULES)))
    }

    /// Compiles the package, or gives every error and warning.
    pub fn compile(&self, options: Options) -> Result<Compiled, Report> {
        self.compile_with(options, |_| {})
    }

    /// `finish` may change the unit before it is verified.
    fn compile_with(
        &self,
        options: Options,
        finish: impl FnOnce(&mut gambol_bytecode::Unit),
    ) -> Result<Compiled, Report> {
        self.check_mod_names()?;
        let (mut unit, mut report) = gambol_compiler::compile(self, gambol_stdlib::MODULES, options);
        unit.as_mut().map(finish);
        match unit.map(gambol_bytecode::verify) {
            Some(Ok(unit)) => return Ok(Compiled { bundle: Bundle { unit }, report: Report(report) }),
            Some(Err(error)) => {
                let entry = self.entry.as_ref().and_then(|entry| self.files.get(entry)).or(self.files.values().next());
                let message =
                    format!("the compiler made bytecode that is not valid, which is a bug in Gambol: {error}");
                report_on_path(&mut report, Code::CompilerBug, entry.map_or(Path::new(""), |file| &file.path), message);
            }
            None => {}
        }
        Err(Report(report))
    }

    fn choose_main_as_entry(&mut self) {
        self.entry = self.files.contains_key(ENTRY_MODULE).then(|| ENTRY_MODULE.to_owned());
    }
}

/// Opens the package around the current folder: the nearest with a `gambol.toml`, or else that folder itself.
pub fn open_current() -> Result<Package, Report> {
    open::path(&open::root_above(Path::new("")).unwrap_or_default())
}

/// Whether `module` is among those that were asked for. All are, unless `package` was opened from a subfolder.
pub fn covers(package: &Package, module: &str) -> bool {
    module.starts_with(&package.subfolder)
}

#[doc(hidden)]
impl Modules for Package {
    fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    fn roots(&self) -> Vec<String> {
        let is_root = |&(name, file): &(&String, &File)| match file.owner {
            Owner::Mod | Owner::Console => true,
            _ if self.follows_entry => Some(name) == self.entry.as_ref(),
            owner => matches!(owner, Owner::Package | Owner::Host),
        };
        self.files.iter().filter(is_root).map(|(name, _)| name.clone()).collect()
    }

    fn read(&self, module: &str) -> Option<ModuleFile<'_>> {
        let (path, contents) = match self.files.get(module) {
            Some(file) => (file.path.clone(), file.contents.as_deref()),
            None => (folder::search(self.loose_folder.as_ref()?, module).ok()?, None),
        };
        let contents = contents.map_or_else(|| read_source(&path).map(Cow::Owned), |bytes| Ok(Cow::Borrowed(bytes)));
        Some(ModuleFile { path: shown(&path), contents })
    }

    fn qualifier<'a>(&self, importer: &'a str, imported: &str) -> Option<&'a str> {
        let owner = |module: &str| self.files.get(module).map(|file| file.owner);
        let Membership { package, is_mod, .. } = self.membership_of(importer)?;
        let package = &importer[..package.len()];
        let first_segment = imported.split('.').next()?;
        let is_own = owner(&format!("{package}.{imported}")).is_some();
        let is_foreign = is_mod
            || matches!(owner(imported), Some(Owner::Host | Owner::DefaultHost))
            || self.dependencies[package].iter().any(|name| name == first_segment);
        (is_own || !is_foreign).then_some(package)
    }

    fn membership<'a>(&'a self, module: &'a str) -> Option<Membership<'a>> {
        self.membership_of(module)
    }

    fn known(&self, missing: &[String]) -> Vec<String> {
        let searches =
            self.loose_folder.iter().flat_map(|root| missing.iter().map(|module| folder::search(root, module)));
        let cues = self.loose_folder.iter().flat_map(|root| folder::cues_in(root));
        searches.filter_map(Result::err).flatten().chain(cues).chain(self.files.keys().cloned()).collect()
    }
}

/// Reads one byte past the limit on a file's size at most, which is enough for the compiler to refuse it.
fn read_source(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| crate::files::reason(&error))
}

/// `path` as messages show it, with the same separator on every platform.
fn shown(path: &Path) -> String {
    folder::or_current(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A report of one error, about a whole file or folder.
fn refusal(code: Code, path: &Path, message: String) -> Report {
    let mut report = Report::default();
    report_on_path(&mut report.0, code, path, message);
    report
}

/// Adds a diagnostic about a whole file or folder.
fn report_on_path(report: &mut diagnostics::Report, code: Code, path: &Path, message: impl Into<String>) {
    let span = Span::new(report.sources.add(shown(path), ""), 0..0);
    report.diagnostics.push(Diagnostic::new(code, span, message));
}
