//! Turns diagnostics into text, for people and for tools.

mod human;
mod json;

use std::fmt::{self, Write};

use super::Diagnostic;
use crate::source::{SourceMap, Span};

/// A way to write diagnostics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// With the source lines, labels, notes and help.
    Human {
        /// Whether to use the colours of a terminal.
        colour: bool,
    },
    /// One line each: `path:line:column: error[CODE]: message`.
    Short,
    /// One JSON array, on one line.
    Json,
}

/// Diagnostics, with the sources that they point into. It displays in the human format, without colour.
#[derive(Clone, Default)]
pub struct Report {
    /// The files that were read.
    pub sources: SourceMap,
    /// The errors and warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Every diagnostic in `format`. Unless it is empty, the text ends with a line end.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Human { colour } => human::render(self, colour),
            Format::Json => json::render(self),
            Format::Short => self.diagnostics.iter().fold(String::new(), |mut text, diagnostic| {
                let (place, code) = (self.place(diagnostic.span), diagnostic.code);
                let _ = writeln!(text, "{place}: {}[{code}]: {}", code.severity(), on_one_line(&diagnostic.message));
                text
            }),
        }
    }

    fn place(&self, span: Span) -> String {
        let position = self.sources.position(span);
        format!("{}:{}:{}", self.sources[span.file].path(), position.line, position.column)
    }
}

/// A message may quote source text, and so hold anything.
fn on_one_line(message: &str) -> String {
    message.replace(char::is_control, " ")
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Format::Human { colour: false }))
    }
}

/// The same as `Display`, so that an `unwrap` shows the errors and not the whole library's source.
impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}
