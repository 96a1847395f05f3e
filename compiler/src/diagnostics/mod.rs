//! Errors and warnings, as data.
//!
//! A message is one calm sentence that starts in lower case, has no full stop, and makes sense alone, because the
//! short format prints nothing else. Labels, notes and help add to it.

mod code;
mod render;

pub use code::{Code, Severity};
pub use gambol_bytecode::nearest;
pub use render::{Format, Report};

use crate::source::Span;

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What kind of problem this is. It also decides the severity.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong.
    pub span: Span,
    /// A few words to show under `span`.
    pub label: Option<String>,
    /// Other places that matter.
    pub related: Vec<Label>,
    /// Why the rule exists, or what the compiler knows.
    pub notes: Vec<String>,
    /// What to try, where no edit is certain.
    pub help: Option<String>,
    /// Changes that a tool may apply without asking.
    pub fixes: Vec<Fix>,
}

/// A place, and what it has to do with a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place, which may be in another file.
    pub span: Span,
    /// A few words to show under it.
    pub message: String,
}

/// One way to remove a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What the fix does, as an instruction: "write `else if`". It is shown as help.
    pub message: String,
    /// Edits that do not overlap.
    pub edits: Vec<Edit>,
}

/// Text to put in place of a span. An empty span inserts, and empty text deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The text that goes.
    pub span: Span,
    /// The text that comes.
    pub replacement: String,
}

impl Edit {
    /// An edit that puts `replacement` in place of `span`.
    pub fn new(span: Span, replacement: impl Into<String>) -> Self {
        Self { span, replacement: replacement.into() }
    }
}

impl Diagnostic {
    /// A diagnostic with a message and nothing more.
    #[must_use]
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message, span, label: None, related: Vec::new(), notes: Vec::new(), help: None, fixes: Vec::new() }
    }

    /// Sets the words under the primary span.
    #[must_use]
    pub fn with_label(mut self, message: impl Into<String>) -> Self {
        self.label = Some(message.into());
        self
    }

    /// Points at another place that matters.
    #[must_use]
    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Label { span, message: message.into() });
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the advice.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a fix that puts `replacement` in place of `span`.
    #[must_use]
    pub fn with_fix(self, message: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.with_edits(message, [Edit::new(span, replacement)])
    }

    /// Adds a fix that takes several edits.
    #[must_use]
    pub fn with_edits(mut self, message: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fixes.push(Fix { message: message.into(), edits: edits.into_iter().collect() });
        self
    }

    /// If one of `candidates` is close to the name `written` at the primary span, asks in the message whether it was
    /// meant, and adds the fix.
    #[must_use]
    pub fn with_nearest<'a>(mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let Some(meant) = nearest(written, candidates) else { return self };
        self.message = format!("{}; did you mean `{meant}`?", self.message);
        let span = self.span;
        self.with_fix(format!("write `{meant}`"), span, meant)
    }

    /// Whether this stops the program from compiling.
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
