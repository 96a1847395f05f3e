//! The format for people, drawn by ariadne.

use std::fmt::{Debug, Display, Write};
use std::ops::Range;

use ariadne::{Cache, Color, Config, Fmt, IndexType, Label, ReportKind, Source};
use rustc_hash::FxHashMap;

use super::{Report, on_one_line};
use crate::diagnostics::{Diagnostic, Severity};
use crate::source::{FileId, SourceMap, Span};

/// A line with more bytes than this is generated or binary, and quoting it would bury the message.
const LONGEST_QUOTED_LINE: usize = 1000;

pub fn render(report: &Report, colour: bool) -> String {
    let mut quotes = Quotes { sources: &report.sources, files: FxHashMap::default() };
    let mut text = String::new();
    for diagnostic in &report.diagnostics {
        let severity = diagnostic.code.severity();
        let tint = colour.then_some(if severity == Severity::Error { Color::Red } else { Color::Yellow });
        let heading = format!("{severity}[{}]", diagnostic.code).fg(tint);
        let _ = writeln!(text, "{heading}: {}", on_one_line(&diagnostic.message));
        let file = &report.sources[diagnostic.span.file];
        match excerpt(diagnostic, tint, &mut quotes) {
            Some(excerpt) => text.extend(excerpt.lines().skip(1).flat_map(|line| [line.trim_end(), "\n"])),
            // A problem with a whole file or folder comes without its text, and has no line to name.
            None if file.text().is_empty() => text.extend(["  at ", file.path(), "\n"]),
            None => text.extend(["  at ", &report.place(diagnostic.span), "\n"]),
        }
        let notes = diagnostic.notes.iter().map(|note| ("note", note));
        let advice = diagnostic.help.iter().chain(diagnostic.fixes.iter().map(|fix| &fix.message));
        for (kind, words) in notes.chain(advice.map(|help| ("help", help))) {
            let _ =
                writeln!(text, "  {}: {}", kind.fg(colour.then_some(Color::Cyan)), words.replace('\n', "\n        "));
        }
        text.push('\n');
    }
    text
}

/// The source lines of `diagnostic` with their labels, under a heading that has no use here.
fn excerpt(diagnostic: &Diagnostic, tint: Option<Color>, quotes: &mut Quotes<'_>) -> Option<String> {
    let primary = quotable(diagnostic.span, quotes.sources)?;
    let label = |place, message: &str, tint: Option<Color>| {
        let label = Label::new(place).with_message(on_one_line(message));
        if let Some(tint) = tint { label.with_color(tint) } else { label }
    };
    let related = diagnostic.related.iter().filter_map(|related| {
        Some(label(quotable(related.span, quotes.sources)?, &related.message, tint.and(Some(Color::Blue))))
    });
    let report = ariadne::Report::build(ReportKind::Error, primary.clone())
        .with_config(Config::new().with_index_type(IndexType::Byte).with_color(tint.is_some()))
        .with_label(label(primary, diagnostic.label.as_deref().unwrap_or("here"), tint).with_priority(1))
        .with_labels(related)
        .finish();
    let mut drawn = Vec::new();
    report.write(quotes, &mut drawn).ok()?;
    String::from_utf8(drawn).ok()
}

/// The part of `span` on its first line, if that line is worth quoting. Ariadne panics on a range that is reversed or
/// that splits a character, so this is also where those are mended.
fn quotable(span: Span, sources: &SourceMap) -> Option<(FileId, Range<usize>)> {
    let (file, text) = (&sources[span.file], sources[span.file].text());
    let start = text.floor_char_boundary(span.start as usize);
    let line_start = file.line_start(start as u32) as usize;
    let nearby = &text[line_start..text.floor_char_boundary(line_start + LONGEST_QUOTED_LINE + 4)];
    let line_length = nearby.find('\n').unwrap_or(nearby.len());
    let end = text.floor_char_boundary(span.end as usize).min(line_start + line_length).max(start);
    (line_start < text.len() && line_length <= LONGEST_QUOTED_LINE).then_some((span.file, start..end))
}

/// The files in the form that ariadne reads, each made when it is first quoted.
struct Quotes<'a> {
    sources: &'a SourceMap,
    files: FxHashMap<FileId, Source>,
}

impl Cache<FileId> for Quotes<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&Source, impl Debug> {
        let printable = || self.sources[*file].text().chars().map(printable).collect::<String>();
        Ok::<_, ()>(self.files.entry(*file).or_insert_with(|| Source::from(printable())))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl Display + 'a> {
        Some(self.sources[*file].path().to_owned())
    }
}

/// Replaces what a terminal would obey, or ariadne would count as a line end, with a character of as many bytes.
fn printable(character: char) -> char {
    match character {
        '\n' | '\t' => character,
        '\u{2028}' | '\u{2029}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_ascii_control() => '?',
        _ if character.is_control() => '¿',
        _ => character,
    }
}
