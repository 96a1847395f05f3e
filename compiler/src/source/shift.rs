//! Where the unchanged parts of a file lie after an edit.

use super::{FileId, Span};

/// An edit that replaces some stretches of one file and keeps the text between them.
pub(crate) struct Shift {
    pub file: FileId,
    /// Each stretch before and after, in order.
    pub stretches: Vec<(Span, Span)>,
}

impl Shift {
    /// Moves a span of the old text to the new. An end inside a replaced stretch goes to the start of that.
    pub fn apply(&self, span: &mut Span) {
        if span.file == self.file {
            (span.start, span.end) = (self.offset(span.start), self.offset(span.end));
        }
    }

    /// Whether a span of the old text lies in a replaced stretch.
    pub fn replaces(&self, span: Span) -> bool {
        let started = self.stretches.partition_point(|(old, _)| old.start <= span.start);
        self.stretches[..started].last().is_some_and(|(old, _)| old.contains(span))
    }

    fn offset(&self, offset: u32) -> u32 {
        match self.stretches[..self.stretches.partition_point(|(old, _)| old.start <= offset)].last() {
            None => offset,
            Some((old, new)) if offset < old.end => new.start,
            Some((old, new)) => offset - old.end + new.end,
        }
    }
}
