//! Notes what each wait and closure says, and what stands around it, so that a world finds it again after an edit.
//!
//! This reads characters and not tokens, which serves scripts and cues alike. It is only evidence for a comparison, so
//! a `//` inside a string may be taken for a comment without harm.

use std::hash::Hasher;

use gambol_bytecode::ClassId;
use gambol_bytecode::migration::{Landmark, Route};
use twox_hash::XxHash64;

use super::Lowering;
use crate::source::Span;

/// How many bytes are searched for a neighbouring line.
const NEIGHBOURHOOD: usize = 1024;
/// More words than this would set most bits of [`Landmark::words`].
const SKETCHED_WORDS: usize = 16;

/// A wait or closure that has been given a class.
pub(super) struct Sighted {
    /// The name of the function that has it.
    pub function: String,
    /// As in [`Landmark::kind`].
    pub kind: String,
    pub class: ClassId,
    pub span: Span,
}

impl Lowering<'_> {
    pub(super) fn add_routes(&mut self) {
        let mut sighted = std::mem::take(&mut self.landmarks);
        sighted.sort_by(|a, b| (&a.function, a.span.start).cmp(&(&b.function, b.span.start)));
        let route = |all: &[Sighted]| Route {
            function: all[0].function.clone(),
            landmarks: all.iter().map(|it| (it.class, landmark(it, self.sources[it.span.file].text()))).collect(),
        };
        self.unit.migration.routes = sighted.chunk_by(|a, b| a.function == b.function).map(route).collect();
    }
}

fn landmark(sighted: &Sighted, file: &str) -> Landmark {
    let (start, end) = (sighted.span.start as usize, sighted.span.end as usize);
    let stretch = |from, to| file.get(file.floor_char_boundary(from)..file.floor_char_boundary(to)).unwrap_or_default();
    let own = || phrases(stretch(start, end));
    Landmark {
        kind: sighted.kind.clone(),
        text: digest(own()),
        words: sketch(own()),
        before: digest(through_first_word(phrases(stretch(start.saturating_sub(NEIGHBOURHOOD), start)).rev())),
        after: digest(through_first_word(phrases(stretch(end, end + NEIGHBOURHOOD)))),
    }
}

/// The lines of `text` without their comments, cut at each `;`.
fn phrases(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split_once("//").map_or(line, |(code, _)| code).split(';'))
}

/// A line of brackets alone says too little, so this goes on to the first that has a word.
fn through_first_word<'t>(phrases: impl Iterator<Item = &'t str>) -> impl Iterator<Item = &'t str> {
    let mut is_done = false;
    phrases.take_while(move |phrase| !std::mem::replace(&mut is_done, phrase.contains(char::is_alphanumeric)))
}

/// It leaves out the blanks and commas that formatting changes.
fn digest<'t>(phrases: impl Iterator<Item = &'t str>) -> u32 {
    let mut digest = XxHash64::with_seed(0);
    let pieces = phrases.flat_map(|phrase| phrase.split(|it: char| it.is_whitespace() || it == ','));
    pieces.for_each(|piece| digest.write(piece.as_bytes()));
    digest.finish() as u32
}

fn sketch<'t>(phrases: impl Iterator<Item = &'t str>) -> u64 {
    let words = phrases.flat_map(|phrase| phrase.split(|it: char| !it.is_alphanumeric())).filter(|it| !it.is_empty());
    let hashes = words.take(SKETCHED_WORDS).map(|word| XxHash64::oneshot(0, word.as_bytes()));
    hashes.fold(0, |bits, hash| bits | 1 << (hash % 64) | 1 << (hash / 64 % 64))
}
