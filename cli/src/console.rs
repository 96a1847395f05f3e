//! Standard output and standard error.
//!
//! Output is buffered, since a script may print millions of lines, and is flushed before anything goes to standard
//! error, so the two keep their order when they share a file. A stream that cannot be written is never a panic.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gambol::{Diagnostic, Format, Report};

/// How long printed text may wait in the buffer while a program goes on running.
const LONGEST_DELAY: Duration = Duration::from_millis(50);

static OUTPUT: LazyLock<Mutex<Buffered>> = LazyLock::new(|| {
    let is_terminal = io::stdout().is_terminal();
    Mutex::new(Buffered { writer: BufWriter::new(io::stdout()), is_terminal, waiting_since: None, failure: None })
});

struct Buffered {
    writer: BufWriter<Stdout>,
    is_terminal: bool,
    waiting_since: Option<Instant>,
    /// Why nothing more is written.
    failure: Option<io::Error>,
}

impl Buffered {
    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(&mut self.writer).err();
        }
    }

    fn flush(&mut self) {
        self.waiting_since = None;
        self.attempt(BufWriter::flush);
    }
}

fn output() -> MutexGuard<'static, Buffered> {
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes `pieces` to standard output, and says whether anyone is still reading it.
pub fn print(pieces: &[&str]) -> bool {
    let mut output = output();
    output.attempt(|writer| pieces.iter().try_for_each(|piece| writer.write_all(piece.as_bytes())));
    if output.is_terminal {
        output.flush();
    } else {
        output.waiting_since.get_or_insert_with(Instant::now);
    }
    output.failure.is_none()
}

/// Flushes what has waited long enough, so that a slow program's output shows up in a pipe.
pub fn flush_if_stale() {
    let mut output = output();
    if output.waiting_since.is_some_and(|since| since.elapsed() > LONGEST_DELAY) {
        output.flush();
    }
}

/// Flushes standard output.
pub fn flush() {
    output().flush();
}

/// Flushes standard output, and gives the reason if any of it was lost. A reader that has left is no loss.
pub fn finish() -> Result<(), io::Error> {
    let mut output = output();
    output.flush();
    output.failure.take().filter(|error| error.kind() != io::ErrorKind::BrokenPipe).map_or(Ok(()), Err)
}

/// Writes `text` to standard error, after all that has been printed.
pub fn tell(text: &str) {
    output().flush();
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Whether a person is reading standard error.
pub fn is_watched() -> bool {
    io::stderr().is_terminal()
}

/// The human format, in colour if standard error is a terminal that wants it.
fn human_format() -> Format {
    let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    Format::Human { colour: is_watched() && !is_declined && !is_dumb }
}

/// Writes diagnostics for a person, how many there are of each kind, and where to learn about the first error.
pub fn report(report: &Report) {
    let errors = report.diagnostics().filter(Diagnostic::is_error).count();
    let counts = [(errors, "error"), (report.diagnostics().len() - errors, "warning")];
    let totals: Vec<String> =
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
    if !totals.is_empty() {
        tell(&format!("{}{}\n", report.render(human_format()), totals.join(" and ")));
    }
    if let Some(error) = report.diagnostics().find(Diagnostic::is_error) {
        tell(&format!("For the reason and an example, run `gambol explain {}`.\n", error.code()));
    }
}

/// `1 test` or `2 tests`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
