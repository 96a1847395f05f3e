//! What scripts and their loading have to say.

use std::fmt::Display;

use bevy_ecs::prelude::*;
use gambol::{Fault, Log, LogEntry};

/// A message about the scripts, for a console or an overlay. Each also goes to Bevy's log.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScriptReport {
    /// The first program has started.
    Started,
    /// The world has moved to changed code.
    Reloaded,
    /// A script printed a line.
    Print(String),
    /// A fault ended a hook, a handler or a task.
    Fault(Fault),
    /// The compiler warned, or a reload dropped a task.
    Warning(String),
    /// Code could not be loaded, a [`Script`](crate::Script) attached or a message delivered. What was running goes on.
    Error(String),
}

impl ScriptReport {
    pub(crate) fn write(self, world: &mut World) {
        match &self {
            Self::Started => log::info!(target: "gambol", "the scripts have started"),
            Self::Reloaded => log::info!(target: "gambol", "the scripts have been reloaded"),
            Self::Print(line) => log::info!(target: "gambol", "{line}"),
            Self::Fault(fault) => log::error!(target: "gambol", "{fault}"),
            Self::Warning(text) => log::warn!(target: "gambol", "{text}"),
            Self::Error(text) => log::error!(target: "gambol", "{text}"),
        }
        world.write_message(self);
    }
}

/// Passes on what the scripts have printed, and their faults.
pub fn relay(world: &mut World, log: &Log) {
    for entry in log.take() {
        match entry {
            LogEntry::Print(line) => ScriptReport::Print(line).write(world),
            LogEntry::Fault(fault) => ScriptReport::Fault(fault).write(world),
            _ => {}
        }
    }
}

/// Reports that the plugin cannot do something, if so. Nothing here is worth stopping the game for.
pub fn attempt<T>(world: &mut World, what: impl Display, result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| ScriptReport::Error(format!("cannot {what}: {error}")).write(world)).ok()
}
