//! `gambol test`.

use gambol::{CompileOptions, Headless, Program};

use super::run::Terminal;
use super::{compile, open, refuse, reject};
use crate::arguments::Test;
use crate::{Status, console};

pub fn test(arguments: &Test) -> Result<(), Status> {
    let package = open(arguments.path.as_deref()).map_err(reject)?;
    let bundle = compile(&package, CompileOptions { tests: true, ..arguments.compiler.options() })?;
    let program = Program::link(bundle, arguments.world.backend(), &arguments.world.settings()).map_err(refuse)?;
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for (index, (module, name)) in program.tests().enumerate() {
        let title = format!("{module}: {name}");
        if !title.contains(arguments.filter.as_deref().unwrap_or_default()) {
            skipped += 1;
            continue;
        }
        let (count, verdict) =
            if passes(&program, index, arguments) { (&mut passed, "ok  ") } else { (&mut failed, "FAIL") };
        *count += 1;
        console::tell(&format!("{verdict} {title}\n"));
    }
    let filtered = if skipped > 0 { format!(", {skipped} filtered out") } else { String::new() };
    console::tell(&format!("{passed} passed, {failed} failed{filtered}\n"));
    if failed == 0 { Ok(()) } else { Err(Status::Failure) }
}

fn passes(program: &Program, index: usize, arguments: &Test) -> bool {
    let terminal = Terminal::for_tests();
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
