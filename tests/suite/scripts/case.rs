//! A case is a `.gam` file, or a folder whose entry is `main.gam`. Its comments say what must happen:
//!
//! ```text
//! // out: TEXT       the next line of output
//! // error: WORD     a compile error on this line, whose message holds WORD (which may be left out)
//! // warning: WORD   the same for a warning
//! // fault: WORD     a fault whose stack trace passes through this line
//! // flags: FLAGS    flags of `gambol run`: --frames, --dt, --seed, --fuel and --max-memory
//! ```
//!
//! An error or a fault that no comment calls for fails the case.

use std::path::{Path, PathBuf};

use gambol::internal::Headless;
use gambol::{Diagnostic, Fault, Format, Report, Settings};

pub struct Case {
    pub path: PathBuf,
    pub settings: Settings,
    pub headless: Headless,
    output: Vec<String>,
    marks: Vec<Mark>,
}

/// Something that has to happen at a line.
struct Mark {
    kind: &'static str,
    file: PathBuf,
    line: u32,
    word: String,
}

impl Mark {
    fn is_at(&self, file: &str, line: u32) -> bool {
        self.line == line && Path::new(file) == self.file
    }

    fn is_named_in(&self, text: &str) -> bool {
        text.to_lowercase().contains(&self.word)
    }

    fn missed(&self, instead: &str) -> String {
        format!("no {} with '{}' at {}:{}\n{instead}", self.kind, self.word, self.file.display(), self.line)
    }
}

impl Case {
    pub fn read(path: &Path) -> Result<Self, String> {
        let (settings, headless, output, marks) = Default::default();
        let mut case = Self { path: path.to_owned(), settings, headless, output, marks };
        case.read_comments(path)?;
        if case.output.is_empty() && case.marks.is_empty() { Err("the case expects nothing".into()) } else { Ok(case) }
    }

    fn read_comments(&mut self, path: &Path) -> Result<(), String> {
        if path.is_dir() {
            let mut children: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
            children.retain(|child| child.is_dir() || child.extension().is_some_and(|extension| extension == "gam"));
            children.sort();
            return children.iter().try_for_each(|child| self.read_comments(child));
        }
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        for (line, text) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            match directive(text) {
                Some(("out", text)) => self.output.push(text.to_owned()),
                Some(("flags", flags)) => self.read_flags(flags).ok_or(format!("cannot read the flags `{flags}`"))?,
                Some((kind, word)) => {
                    self.marks.push(Mark { kind, file: path.to_owned(), line, word: word.trim().to_lowercase() })
                }
                None => {}
            }
        }
        Ok(())
    }

    fn read_flags(&mut self, flags: &str) -> Option<()> {
        let mut words = flags.split_whitespace();
        while let Some(flag) = words.next() {
            let value = words.next()?;
            match flag {
                "--frames" => self.headless.frames = Some(value.parse().ok()?),
                "--dt" => self.headless.dt = value.parse().ok()?,
                "--seed" => self.settings.seed = value.parse().ok()?,
                "--fuel" => self.settings.fuel = Some(value.parse().ok()?),
                "--max-memory" => {
                    let (count, power) = [('K', 10), ('M', 20), ('G', 30)]
                        .iter()
                        .find_map(|&(unit, power)| Some((value.strip_suffix(unit)?, power)))?;
                    self.settings.max_memory = count.parse::<usize>().ok()? << power;
                }
                _ => return None,
            }
        }
        Some(())
    }

    pub fn expect_diagnostics(&self, report: &Report) -> Result<(), String> {
        let found = |mark: &Mark, it: Diagnostic| {
            mark.kind == if it.is_error() { "error" } else { "warning" } && mark.is_at(it.path(), it.line())
        };
        for mark in self.marks.iter().filter(|mark| mark.kind != "fault") {
            if !report.diagnostics().any(|it| found(mark, it) && mark.is_named_in(it.message())) {
                return Err(mark.missed(&report.render(Format::Short)));
            }
        }
        match report.diagnostics().find(|&it| it.is_error() && !self.marks.iter().any(|mark| found(mark, it))) {
            Some(error) => Err(format!("unexpected error: {error:?}")),
            None => Ok(()),
        }
    }

    pub fn expect_run(&self, printed: &str, faults: &[Fault]) -> Result<(), String> {
        let marks = || self.marks.iter().filter(|mark| mark.kind == "fault");
        let passes = |mark: &Mark, fault: &Fault| fault.trace.iter().any(|frame| mark.is_at(&frame.file, frame.line));
        if let Some(fault) = faults.iter().find(|fault| !marks().any(|mark| passes(mark, fault))) {
            return Err(format!("unexpected {fault}"));
        }
        let lines: Vec<&str> = printed.split_terminator('\n').collect();
        for index in 0..lines.len().max(self.output.len()) {
            let (got, wanted) = (lines.get(index).copied(), self.output.get(index).map(String::as_str));
            if got != wanted {
                return Err(format!("line {} of the output is {got:?}, and should be {wanted:?}", index + 1));
            }
        }
        match marks().find(|mark| !faults.iter().any(|fault| passes(mark, fault) && mark.is_named_in(&fault.message))) {
            Some(mark) => Err(mark.missed(&faults.iter().map(|fault| format!("{fault}\n")).collect::<String>())),
            None => Ok(()),
        }
    }
}

/// The kind and the text of the first comment in `line` that is an expectation.
fn directive(line: &str) -> Option<(&'static str, &str)> {
    line.match_indices("// ").find_map(|(start, marker)| {
        let (kind, rest) = line[start + marker.len()..].split_once(':')?;
        let kind = ["out", "error", "warning", "fault", "flags"].into_iter().find(|known| *known == kind)?;
        Some((kind, if rest.is_empty() { rest } else { rest.strip_prefix(' ')? }))
    })
}
