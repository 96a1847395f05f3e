//! A buffer that is open in the editor.

use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent, Uri};

use crate::places::bytes_of_columns;
use crate::project::Root;

pub struct Document {
    /// As the client spells it, since clients differ in what they escape.
    pub uri: Uri,
    pub version: i32,
    /// Exactly what the client has, with its own line ends.
    pub text: String,
    /// The program in which its questions are answered.
    pub root: Root,
}

impl Document {
    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        let Some(range) = change.range else { return self.text = change.text };
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        self.text.replace_range(start.min(end)..end.max(start), &change.text);
    }

    /// The text as the compiler takes it. Every position means the same in it.
    pub fn source(&self) -> String {
        let text = self.text.replace("\r\n", "\n").replace('\r', "\n");
        match text.strip_prefix('\u{FEFF}') {
            Some(script) if script.starts_with("#!") => script.to_owned(),
            Some(rest) => format!(" {rest}"),
            None => text,
        }
    }

    /// `text` with this buffer's line ends.
    pub fn with_line_ends(&self, text: &str) -> String {
        let is_crlf = self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() }
    }

    /// A position past the end of its line, or of the text, counts as that end.
    fn offset(&self, position: Position) -> usize {
        let mut rest = self.text.as_str();
        for _ in 0..position.line {
            let Some(end) = rest.find(['\n', '\r']) else { return self.text.len() };
            rest = &rest[end + if rest[end..].starts_with("\r\n") { 2 } else { 1 }..];
        }
        self.text.len() - rest.len() + bytes_of_columns(rest, position.character)
    }
}
