//! The files of a compilation, and the way from byte offsets to lines and columns.

use std::ops::Index;

use super::{FileId, Span};

/// How many bytes lie between two entries of [`SourceFile::scalars_before_chunk`].
const CHUNK_BYTES: usize = 128;

/// A place as people count it: from 1, with columns in Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// The decoded text of one file, in which every line ends with `\n`.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: String,
    text: String,
    line_starts: Vec<u32>,
    /// Makes a column cost the same on a very long line as on a short one.
    scalars_before_chunk: Vec<u32>,
}

impl SourceFile {
    fn new(path: String, text: String) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(line_ends).collect();
        let running_totals = text.as_bytes().chunks(CHUNK_BYTES).scan(0, |total, chunk| {
            *total += count_scalars(chunk);
            Some(*total)
        });
        let scalars_before_chunk = std::iter::once(0).chain(running_totals).collect();
        Self { path, text, line_starts, scalars_before_chunk }
    }

    /// The path as diagnostics and stack traces show it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of the byte at `offset`. An offset past the end counts as the end.
    pub fn position(&self, offset: u32) -> Position {
        let offset = offset.min(self.text.len() as u32);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.scalars_before(offset) - self.scalars_before(self.line_starts[line - 1]) + 1;
        Position { line: line as u32, column }
    }

    /// The offset at which the line that holds `offset` starts.
    pub fn line_start(&self, offset: u32) -> u32 {
        self.line_starts[self.line_starts.partition_point(|&start| start <= offset) - 1]
    }

    /// The offset at which the line numbered `line`, from 1, starts.
    pub fn start_of_line(&self, line: u32) -> Option<u32> {
        self.line_starts.get(line.checked_sub(1)? as usize).copied()
    }

    fn scalars_before(&self, offset: u32) -> u32 {
        let chunk = offset as usize / CHUNK_BYTES;
        self.scalars_before_chunk[chunk] + count_scalars(&self.text.as_bytes()[chunk * CHUNK_BYTES..offset as usize])
    }
}

fn count_scalars(utf8: &[u8]) -> u32 {
    utf8.iter().filter(|&&byte| byte & 0b1100_0000 != 0b1000_0000).count() as u32
}

/// Every file of a compilation. `sources[file]` is one of them.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    /// Adds text that is already decoded.
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<String>) -> FileId {
        self.files.push(SourceFile::new(path.into(), text.into()));
        FileId(self.files.len() as u32 - 1)
    }

    /// Gives a file new text.
    pub(crate) fn replace(&mut self, file: FileId, text: String) {
        self.files[file.index()] = SourceFile::new(self[file].path.clone(), text);
    }

    /// The files, in the order of their ids.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self[span.file].text.get(span.range()).unwrap_or_default()
    }

    /// The line and column at which `span` starts.
    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }
}

impl Index<FileId> for SourceMap {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_scalar_values_on_lines_of_any_length() {
        let text = format!("a\n{}x", "é".repeat(300));
        let file = SourceFile::new(String::new(), text.clone());
        assert_eq!(file.position(0), Position { line: 1, column: 1 });
        assert_eq!(file.position(2), Position { line: 2, column: 1 });
        assert_eq!(file.position(text.len() as u32 - 1), Position { line: 2, column: 301 });
        assert_eq!(file.position(u32::MAX), Position { line: 2, column: 302 });
    }
}
