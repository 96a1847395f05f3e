//! Compiled programs, in memory and as `.gamb` files.

use std::path::Path;
use std::{fmt, io};

use gambol_bytecode::{Unit, Verified, bundle, verify};

use crate::files;

/// Bytecode that has been verified, and so is safe to link and run wherever it came from.
#[derive(Clone, PartialEq)]
pub struct Bundle {
    pub(crate) unit: Verified,
}

/// Why a bundle cannot be loaded or stored.
#[derive(Debug)]
#[non_exhaustive]
pub enum BundleError {
    /// The file cannot be read.
    Read(io::Error),
    /// The file cannot be written. Whatever was there before is untouched.
    Write(io::Error),
    /// The bundle is from a version of Gambol whose format this one does not read. The text says what to do.
    Unsupported(String),
    /// The bytes are not a bundle, or not all of one, or not what was written. The text says which.
    Damaged(String),
    /// The running program was written with a bundle at its end, and has lost it.
    Detached,
    /// The bytecode breaks the rule that the text names.
    Invalid(String),
}

impl Bundle {
    /// The extension of a bundle's file.
    pub const EXTENSION: &str = "gamb";

    /// Decodes and verifies what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BundleError> {
        use bundle::BundleError::{Damaged, NotABundle, Truncated, UnknownSection, Version};
        Self::verified(bundle::decode(bytes).map_err(|error| match error {
            Version(_) | UnknownSection(_) => BundleError::Unsupported(error.to_string()),
            NotABundle | Truncated | Damaged(_) => BundleError::Damaged(error.to_string()),
        })?)
    }

    fn verified(unit: Unit) -> Result<Self, BundleError> {
        verify(unit).map(|unit| Self { unit }).map_err(|error| BundleError::Invalid(error.to_string()))
    }

    /// The contents of a `.gamb` file. The same program always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        bundle::encode(&self.unit)
    }

    /// Loads a `.gamb` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BundleError> {
        Self::from_bytes(&std::fs::read(path).map_err(BundleError::Read)?)
    }

    /// Stores a `.gamb` file. A game that reads it meanwhile gets either the old bundle or the new one.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), BundleError> {
        files::write_atomically(path.as_ref(), &self.to_bytes()).map_err(BundleError::Write)
    }

    /// The same program without source positions, so that a stack trace names only functions.
    pub fn stripped(self) -> Result<Self, BundleError> {
        let mut unit = self.unit.into_unit();
        unit.strip();
        Self::verified(unit)
    }

    /// The path of each module of the program, the host's included and the library's left out.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.unit.migration.modules.iter().map(String::as_str)
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Bundle").field("functions", &self.unit.functions.len()).finish_non_exhaustive()
    }
}

impl fmt::Display for BundleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => write!(formatter, "cannot read the bundle: {}", files::reason(error)),
            Self::Write(error) => write!(formatter, "cannot write the bundle: {}", files::reason(error)),
            Self::Unsupported(why) | Self::Damaged(why) | Self::Invalid(why) => formatter.write_str(why),
            Self::Detached => {
                formatter.write_str("this program is damaged: its end, which holds the game, is cut off or changed")
            }
        }
    }
}

impl std::error::Error for BundleError {}
