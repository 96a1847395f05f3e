//! From source or a bundle to a program that is linked with a host.

use std::fmt;
use std::path::Path;

use super::Host;
use crate::{Backend, Bundle, BundleError, LinkError, Program, Settings};

/// Why scripts could not be loaded.
#[non_exhaustive]
pub enum ProgramError {
    /// The source cannot be read, or has errors.
    #[cfg(feature = "compiler")]
    Source(crate::Report),
    /// The bundle cannot be read or written.
    Bundle(BundleError),
    /// The program does not fit the host.
    Link(LinkError),
}

impl Host {
    /// Loads a package folder, a `.gam` file or a `.gamb` bundle, for worlds with the default [`Settings`].
    ///
    /// Without the feature `compiler`, `path` is always taken for a bundle.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, ProgramError> {
        Ok(self.link(self.bundle_at(path.as_ref())?, Backend::Auto, &Settings::default())?)
    }

    fn bundle_at(&self, path: &Path) -> Result<Bundle, ProgramError> {
        #[cfg(feature = "compiler")]
        if path.extension().is_none_or(|extension| extension != Bundle::EXTENSION) {
            return Ok(self.compile(&crate::Package::open(path)?)?.bundle);
        }
        Ok(Bundle::read(path)?)
    }

    /// Compiles a package [with this host](crate::Package::with_host) and the default options.
    #[cfg(feature = "compiler")]
    pub fn compile(&self, package: &crate::Package) -> Result<crate::Compiled, crate::Report> {
        package.clone().with_host(self).compile(crate::CompileOptions::default())
    }

    /// Does what [`Program::link`] does, with this host's API. The error lists every import that the host lacks, types
    /// differently or does not grant.
    pub fn link(&self, bundle: Bundle, backend: Backend, settings: &Settings) -> Result<Program, LinkError> {
        Program::link_with(&self.bindings, bundle, backend, settings)
    }
}

#[cfg(feature = "compiler")]
impl From<crate::Report> for ProgramError {
    fn from(report: crate::Report) -> Self {
        Self::Source(report)
    }
}

impl From<BundleError> for ProgramError {
    fn from(error: BundleError) -> Self {
        Self::Bundle(error)
    }
}

impl From<LinkError> for ProgramError {
    fn from(error: LinkError) -> Self {
        Self::Link(error)
    }
}

impl fmt::Display for ProgramError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            #[cfg(feature = "compiler")]
            Self::Source(report) => report.fmt(formatter),
            Self::Bundle(error) => error.fmt(formatter),
            Self::Link(error) => error.fmt(formatter),
        }
    }
}

/// The same as [`Display`](fmt::Display), since this is what `?` in `main` and `unwrap` show.
impl fmt::Debug for ProgramError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for ProgramError {}
