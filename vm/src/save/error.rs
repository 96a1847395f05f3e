//! Why a world cannot be saved or loaded, and what loading had to give up.

use std::fmt;

use super::file::VERSION;
use crate::{Fault, StartError};

/// Why a world cannot be saved. It names what stands in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveError {
    pub(crate) reason: String,
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the world cannot be saved: {}", self.reason)
    }
}

impl std::error::Error for SaveError {}

/// Why a save or a reload was refused. The world that was running is as it was.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes do not start as a save does.
    NotASave,
    /// They end early.
    Truncated,
    /// They are in this version of the format, which this build does not read.
    Version(u32),
    /// They are not what was written, for this reason.
    Damaged(&'static str),
    /// The world does not fit the program. The text has the name and the reason.
    Incompatible(String),
    /// The default of a new field or global faulted, or the world does not fit in the limit of memory.
    Faulted(Fault),
    /// No world can be made for the program.
    Start(StartError),
}

/// The advice for a name that is gone.
pub(super) const IF_RENAMED: &str = "if it was renamed or moved, say so with `@was`";

pub(crate) type Loading<T = ()> = Result<T, LoadError>;

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASave => f.write_str("the file is not a Gambol save"),
            Self::Truncated => f.write_str("the save is truncated"),
            Self::Version(found) if *found > VERSION => {
                write!(f, "the save has a newer format (version {found}, not {VERSION}); update Gambol")
            }
            Self::Version(found) => write!(f, "the save has an unknown format (version {found})"),
            Self::Damaged(reason) => write!(f, "the save is damaged: {reason}"),
            Self::Incompatible(reason) => write!(f, "the world does not fit this program: {reason}"),
            Self::Faulted(fault) => write!(f, "the world cannot move to this program: {fault}"),
            Self::Start(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for LoadError {}

/// What a load or a reload had to give up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Migrated {
    /// A sentence for each kind of waiting task that was dropped, with its name and the reason, and for each field or
    /// global that lost its value and may only have been renamed.
    pub warnings: Vec<String>,
}
