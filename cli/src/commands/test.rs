//! `gambol test`.

use std::ffi::OsStr;
use std::path::{Path, is_separator};

use gambol::internal::{Headless, Internals, covers};
use gambol::{Program, lend};
use gambol_play::Stage;

use super::run::Terminal;
use super::{refuse, reject};
use crate::arguments::Test;
use crate::source::{Version, open};
use crate::{Status, console};

pub fn test(arguments: &Test) -> Result<(), Status> {
    let (path, filter) = match (arguments.path.as_deref(), arguments.filter.as_deref()) {
        (Some(only), None) if !is_meant_as_path(only) => (None, only.to_str()),
        both => both,
    };
    let package = open(path).map_err(reject)?;
    let mut options = arguments.compiler.options();
    options.tests = true;
    let Version { bundle, folder, .. } = Version::of(package.clone(), options)?;
    let program = arguments.world.link(bundle).map_err(refuse)?;
    let mut stage = Stage::new(folder);
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for (index, (module, name)) in program.tests().enumerate() {
        let title = format!("{module}: {name}");
        if !covers(&package, module) || !title.contains(filter.unwrap_or_default()) {
            skipped += 1;
            continue;
        }
        let has_passed = lend(&mut stage, || passes(&program, index, arguments));
        let (count, verdict) = if has_passed { (&mut passed, "ok  ") } else { (&mut failed, "FAIL") };
        *count += 1;
        console::tell(&format!("{verdict} {title}\n"));
    }
    if let Some(filter) = filter.filter(|_| passed + failed == 0) {
        let or_path = if path.is_none() { ", and no file or folder is called that" } else { "" };
        return Err(refuse(format!("no test has `{filter}` in its name or module{or_path}")));
    }
    let filtered = if skipped > 0 { format!(", {skipped} filtered out") } else { String::new() };
    console::tell(&format!("{passed} passed, {failed} failed{filtered}\n"));
    if failed == 0 { Ok(()) } else { Err(Status::Failure) }
}

fn is_meant_as_path(word: &Path) -> bool {
    let is_source = matches!(word.extension().and_then(OsStr::to_str), Some("gam" | "gamb" | "cues" | "toml"));
    is_source || word.exists() || word.to_str().is_none_or(|text| text.contains(is_separator))
}

fn passes(program: &Program, index: usize, arguments: &Test) -> bool {
    let terminal = Terminal::for_test(arguments.show_output);
    let Ok(mut world) = terminal.start(program, &arguments.world.settings()) else { return false };
    world.start_test(index);
    let headless = Headless { dt: arguments.world.dt, frames: None };
    while world.frame() < arguments.max_frames && headless.step(&mut world) {}
    // A test that stops half way has not made its assertions.
    world.abandon_lead(&match world.quit_requested() {
        true => "was still waiting when `quit()` was called".to_owned(),
        false => format!("is still waiting after {} frames", world.frame()),
    });
    terminal.status() == Status::Success
}
