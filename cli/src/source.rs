//! From the path on the command line to bytecode, once or each time that it changes.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use gambol::internal::open_current;
use gambol::{Bundle, CompileOptions, Compiled, Package, Report};

use crate::arguments::CompilerFlags;
use crate::commands::refuse;
use crate::{Status, console};

/// Opens the package at `path`, or the one around the current folder, with the `play` modules on offer.
pub fn open(path: Option<&Path>) -> Result<Package, Report> {
    path.map_or_else(open_current, Package::open).map(gambol_play::offer_to)
}

/// A package or a bundle on disk.
#[derive(Clone)]
pub struct Source {
    path: Option<PathBuf>,
    options: CompileOptions,
}

/// A program as it was at one moment.
#[derive(Clone)]
pub struct Version {
    pub bundle: Bundle,
    /// What it was compiled from, unless it came as a bundle.
    pub package: Option<Package>,
    /// The files that were read, and the warnings.
    pub report: Report,
    /// Where its images are.
    pub folder: PathBuf,
}

/// Why there is no new version to run.
pub enum Refusal {
    Source(Report),
    Other(String),
}

impl Source {
    pub fn new(path: &Option<PathBuf>, flags: &CompilerFlags) -> Self {
        Self { path: path.clone(), options: flags.options() }
    }

    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("."))
    }

    /// Reads it in order to use it, and reports what is wrong.
    pub fn read(&self) -> Result<Version, Status> {
        announce(self.read_quietly())
    }

    /// Does the same, but refuses a library.
    pub fn read_program(&self) -> Result<Version, Status> {
        if self.path().extension().is_some_and(|extension| extension == "cues") {
            return Err(refuse("a `.cues` file is a task of its package: call it from `main`, or in `gambol console`"));
        }
        match self.read()? {
            Version { package: Some(package), .. } if !package.has_entry() => {
                Err(refuse("this package has no `main.gam`; name the file to run"))
            }
            version => Ok(version),
        }
    }

    pub fn read_quietly(&self) -> Result<Version, Refusal> {
        let path = self.path();
        if is_bundle(path) {
            let bundle =
                Bundle::read(path).map_err(|error| Refusal::because(format!("{}: {error}", path.display())))?;
            Ok(Version::in_file(bundle, path))
        } else {
            Version::compile(open(self.path.as_deref()).map_err(Refusal::Source)?, self.options)
        }
    }
}

fn is_bundle(path: &Path) -> bool {
    !path.is_dir()
        && match path.extension().and_then(|extension| extension.to_str()) {
            Some(Bundle::EXTENSION) => true,
            Some("gam" | "cues" | "toml") => false,
            _ => path.exists(),
        }
}

/// Warnings are for a person only: a tool that reads standard error expects faults.
fn announce(version: Result<Version, Refusal>) -> Result<Version, Status> {
    let version = version.map_err(|refusal| refusal.report())?;
    if console::is_watched() {
        console::report(&version.report);
    }
    Ok(version)
}

impl Version {
    /// Compiles a package in order to use it, and reports what is wrong.
    pub fn of(package: Package, options: CompileOptions) -> Result<Self, Status> {
        announce(Self::compile(package, options))
    }

    /// A bundle that came from `file`, and has its images beside that.
    pub fn in_file(bundle: Bundle, file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file).to_owned();
        Self { bundle, package: None, report: Report::default(), folder }
    }

    fn compile(package: Package, options: CompileOptions) -> Result<Self, Refusal> {
        let Compiled { bundle, report, .. } = package.compile(options).map_err(Refusal::Source)?;
        let folder = package.root().map(Path::to_owned).unwrap_or_default();
        Ok(Self { bundle, package: Some(package), report, folder })
    }
}

impl Refusal {
    pub fn because(problem: impl Display) -> Self {
        Self::Other(problem.to_string())
    }

    pub fn report(&self) -> Status {
        match self {
            Self::Source(report) => console::report(report),
            Self::Other(problem) => _ = refuse(problem),
        }
        Status::Failure
    }
}

/// For a window, which has little room, so without the warnings.
impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(report) => report.clone().without_warnings().fmt(formatter),
            Self::Other(problem) => write!(formatter, "error: {problem}"),
        }
    }
}
