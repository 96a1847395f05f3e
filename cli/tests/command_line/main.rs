//! Tests of the `gambol` binary: its flags, its exit codes and what it writes where.

mod commands;
mod console;
mod explain;
mod format;
mod lsp;
mod play;
mod run;
mod saved_files;
mod saves;
mod shipping;
mod tutorial;
mod window;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A temporary folder in which to run the binary.
struct Project(TempDir);

/// What a run of the binary left behind.
#[derive(Debug, PartialEq)]
struct Outcome {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Project {
    fn with_main(contents: impl AsRef<[u8]>) -> Self {
        Self(tempfile::Builder::new().prefix("my game ").tempdir().unwrap()).with("main.gam", contents)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gambol"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn gambol(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        // A program that a test has just changed is busy while a process that another test is starting has it open.
        let is_busy = |error: &std::io::Error| error.kind() == std::io::ErrorKind::ExecutableFileBusy;
        let mut attempts = std::iter::repeat_with(|| command.output()).take(1000);
        let output = attempts.find(|output| !output.as_ref().is_err_and(is_busy)).unwrap().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }

    /// Success, with exactly `out` and nothing on standard error.
    #[track_caller]
    fn prints(self, out: &str) {
        assert_eq!(self, Self { code: Some(0), out: out.to_owned(), err: String::new() });
    }

    /// The exit code `code`, with each of `words` on standard error.
    #[track_caller]
    fn ends(self, code: i32, words: &[&str]) -> Self {
        assert!(self.code == Some(code) && words.iter().all(|word| self.err.contains(word)), "{self:#?}");
        self
    }
}
