//! Between the protocol's places, which are URIs, lines and UTF-16 columns, and the compiler's paths and offsets.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use gambol_compiler::source::{FileId, SourceFile, SourceMap, Span};
use tower_lsp_server::ls_types::{Location, Position, Range, TextEdit, Uri};

use crate::document::Document;
use crate::library;

/// The path by which the compiler knows the file at `uri`. For a buffer that is no file, it is the URI itself.
pub fn path_of(uri: &Uri) -> String {
    match uri.to_file_path().filter(|_| uri.scheme().as_str().eq_ignore_ascii_case("file")) {
        Some(path) => library::source_path(&path).unwrap_or_else(|| shown(&path)),
        None => uri.as_str().to_owned(),
    }
}

/// `path` as the compiler shows it.
pub fn shown(path: &Path) -> String {
    path.components().collect::<std::path::PathBuf>().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// How many bytes the first `columns` UTF-16 units of `line` take, up to its end and without cutting a character.
pub fn bytes_of_columns(line: &str, columns: u32) -> usize {
    let mut units = 0;
    let beyond = line.char_indices().find(|&(_, character)| {
        units += character.len_utf16();
        matches!(character, '\n' | '\r') || units > columns as usize
    });
    beyond.map_or(line.len(), |(offset, _)| offset)
}

pub fn offset(source: &SourceFile, position: Position) -> u32 {
    match source.start_of_line(position.line.saturating_add(1)) {
        Some(start) => start + bytes_of_columns(&source.text()[start as usize..], position.character) as u32,
        None => source.text().len() as u32,
    }
}

pub fn position(source: &SourceFile, offset: u32) -> Position {
    let end = source.text().floor_char_boundary(offset as usize);
    let line = &source.text()[source.line_start(end as u32) as usize..end];
    let columns = if line.is_ascii() { line.len() } else { line.encode_utf16().count() };
    Position::new(source.position(end as u32).line - 1, columns as u32)
}

/// A text by itself, for its lines.
pub fn lone_source(text: String) -> SourceFile {
    let mut sources = SourceMap::default();
    let file = sources.add("", text);
    sources[file].clone()
}

/// Converts the places of one program.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub sources: &'a SourceMap,
    pub documents: &'a BTreeMap<String, Document>,
}

impl Places<'_> {
    pub fn span(self, file: FileId, range: Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| offset(&self.sources[file], position));
        Span { file, start: start.min(end), end: end.max(start) }
    }

    pub fn range(self, span: Span) -> Range {
        let source = &self.sources[span.file];
        Range::new(position(source, span.start), position(source, span.end))
    }

    pub fn location(self, span: Span) -> Option<Location> {
        Some(Location::new(uri_of(self.sources[span.file].path(), self.documents)?, self.range(span)))
    }

    pub fn edit(self, span: Span, text: &str) -> TextEdit {
        let document = self.documents.get(self.sources[span.file].path());
        TextEdit::new(
            self.range(span),
            document.map_or_else(|| text.to_owned(), |document| document.with_line_ends(text)),
        )
    }
}

pub fn uri_of(path: &str, documents: &BTreeMap<String, Document>) -> Option<Uri> {
    match documents.get(path) {
        Some(document) => Some(document.uri.clone()),
        None if library::is_source_path(path) => Uri::from_file_path(library::file(path)?),
        None => Uri::from_file_path(path),
    }
}
