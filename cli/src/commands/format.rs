//! `gambol fmt`.

use gambol::Package;
use gambol::internal::{self, Reformatted};

use super::{refuse, reject};
use crate::arguments::Fmt;
use crate::{Status, console};

pub fn format(arguments: &Fmt) -> Result<(), Status> {
    let packages = match &arguments.paths[..] {
        [] => vec![internal::open_current()],
        paths => paths.iter().map(Package::open).collect(),
    };
    let mut outcome = Ok(());
    for package in packages {
        let files = package.map_or_else(|report| vec![Err(report)], |package| internal::format(&package));
        for file in files {
            // One file's trouble does not keep the others from being formatted.
            outcome = file.map_err(reject).and_then(|file| apply(&file, arguments.check)).and(outcome);
        }
    }
    outcome
}

fn apply(file: &Reformatted, only_checks: bool) -> Result<(), Status> {
    let path = file.path().display();
    if only_checks {
        console::tell(&format!("{path}:{}: not formatted\n", file.first_changed_line()));
        return Err(Status::Failure);
    }
    file.write().map_err(|error| refuse(format!("{path}: {error}")))
}
