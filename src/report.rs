//! Errors and warnings, as an engine sees them.

use std::fmt;

use gambol_compiler::diagnostics::{self as compiler, Format};
use gambol_compiler::source::SourceMap;

/// The errors and warnings of a package. It displays as `gambol check` shows them, without colour.
#[derive(Clone, Default)]
pub struct Report(pub(crate) compiler::Report);

/// One error or warning of a [`Report`]. Its notes, help and fixes are in [`Format::Json`].
#[derive(Clone, Copy)]
pub struct Diagnostic<'a> {
    found: &'a compiler::Diagnostic,
    sources: &'a SourceMap,
}

impl Report {
    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.0.diagnostics.is_empty()
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.0.has_errors()
    }

    /// The errors and warnings, in the order of their places.
    pub fn diagnostics(&self) -> impl ExactSizeIterator<Item = Diagnostic<'_>> {
        self.0.diagnostics.iter().map(|found| Diagnostic { found, sources: &self.0.sources })
    }

    /// The same report with only its errors.
    pub fn without_warnings(mut self) -> Self {
        self.0.diagnostics.retain(compiler::Diagnostic::is_error);
        self
    }

    /// Every diagnostic in `format`. Unless it is empty, the text ends with a line end.
    pub fn render(&self, format: Format) -> String {
        self.0.render(format)
    }
}

impl<'a> Diagnostic<'a> {
    /// Whether it keeps the package from compiling.
    pub fn is_error(&self) -> bool {
        self.found.is_error()
    }

    /// Its code, such as `E100`, which never changes its meaning.
    pub fn code(&self) -> &'a str {
        self.found.code.as_str()
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &'a str {
        &self.found.message
    }

    /// The file or folder that it is about, with `/` between names.
    pub fn path(&self) -> &'a str {
        self.sources[self.found.span.file].path()
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> u32 {
        self.sources.position(self.found.span).line
    }

    /// The column at which it starts, from 1, in Unicode scalar values.
    pub fn column(&self) -> u32 {
        self.sources.position(self.found.span).column
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The same as [`Display`](fmt::Display), since this is what `?` in `main` and `unwrap` show.
impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}

impl fmt::Debug for Diagnostic<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}: {}: {}", self.path(), self.line(), self.column(), self.code(), self.message())
    }
}
