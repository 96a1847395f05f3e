//! Runs every case under `tests/scripts`, in every way that a program can be run.
//!
//! `GAMBOL_CASES=text` picks the cases whose paths hold that text, and `GAMBOL_WAYS=text` the ways whose names do.

mod case;
mod ways;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use self::case::Case;

/// The smallest stack that a host's thread is likely to have.
const STACK_BYTES: usize = 2 << 20;

/// A case that has not ended by then never will, and must not hide the results of the others.
const PATIENCE: Duration = Duration::from_secs(300);

#[test]
fn scripts_do_what_their_comments_say() {
    let mut cases = Vec::new();
    find_cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts"), &mut cases);
    cases.retain(|path| is_picked("GAMBOL_CASES", &path.to_string_lossy()));
    assert_all_pass(&cases);
}

fn is_picked(variable: &str, name: &str) -> bool {
    std::env::var(variable).ok().is_none_or(|wanted| name.contains(&wanted))
}

fn find_cases(path: &Path, cases: &mut Vec<PathBuf>) {
    if path.extension().is_some_and(|extension| extension == "gam") || path.join("main.gam").is_file() {
        cases.push(path.to_owned());
    } else if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| find_cases(&entry.unwrap().path(), cases));
    }
}

/// Tries `cases` in parallel, and panics with all that fail.
pub fn assert_all_pass(cases: &[PathBuf]) {
    assert!(!cases.is_empty(), "there is no case to run");
    let (waiting, failures) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                for path in std::iter::from_fn(next) {
                    let failure = try_case(path).err().map(|mismatch| format!("{}: {mismatch}", path.display()));
                    failures.lock().unwrap().extend(failure);
                }
            });
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(failures.is_empty(), "{}\n\n{} of {} cases failed", failures.join("\n\n"), failures.len(), cases.len());
}

/// Tries the file or folder at `path` on a small thread, which bears its name in case it takes the process down.
pub fn try_case(path: &Path) -> Result<(), String> {
    let (case, (sender, receiver)) = (Case::read(path)?, mpsc::channel());
    let builder = thread::Builder::new().name(path.display().to_string()).stack_size(STACK_BYTES);
    builder.spawn(move || sender.send(ways::try_all(&case))).unwrap();
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => Err("it does not end".to_owned()),
        RecvTimeoutError::Disconnected => Err("it panicked".to_owned()),
    })
}
