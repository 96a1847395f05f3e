//! Lists and blocks, which is where the parser finds its way again after a mistake.

use super::builder::Builder;
use super::combinator::{Reading, Rule, Stream, Syntax, fail, rule};
use super::lookahead::Ahead;
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::token::{GREATER, Kind, LESS};

/// The entries of a bracketed list.
pub struct List<T> {
    pub entries: Vec<T>,
    pub has_trailing_comma: bool,
}

impl<T: Copy> List<T> {
    /// The entry of a list in parentheses that only groups, and so is no tuple.
    pub fn grouped(&self) -> Option<T> {
        match self.entries[..] {
            [only] if !self.has_trailing_comma => Some(only),
            _ => None,
        }
    }
}

/// Entries with commas between them, in the brackets that `opener` opens. It applies only if that is next.
pub fn list<'a, T: 'a>(opener: Kind, entry: impl Syntax<'a, T>) -> Rule<'a, List<T>> {
    let (entry, closer) = (entry.boxed(), if opener == LESS { GREATER } else { opener.closer().unwrap_or(opener) });
    rule(move |stream| {
        let open = stream.ahead();
        if open.kind() != opener {
            return fail();
        }
        stream.skip();
        let mut list = List { entries: Vec::new(), has_trailing_comma: false };
        while !closes(closer, stream.ahead()) && !stream.ahead().kind().is_closer() {
            let start = stream.ahead();
            list.entries.extend(stream.parse(&entry).ok());
            list.has_trailing_comma = stream.eat(Kind::Comma);
            if !list.has_trailing_comma
                && !closes(closer, stream.ahead())
                && !find_next_entry(stream, open, closer, start)
            {
                break;
            }
        }
        if closes(closer, stream.ahead()) {
            stream.skip();
        } else {
            report_unclosed(stream, open, closer);
        }
        Ok(list)
    })
}

/// [`list`], for when only the entries matter.
pub fn entries<'a, T: 'a>(opener: Kind, entry: impl Syntax<'a, T>) -> Rule<'a, Vec<T>> {
    list(opener, entry).build(|_, list, _| list.entries)
}

/// [`entries`], if the brackets open before the statement ends.
pub fn trailing_entries<'a, T: 'a>(opener: Kind, entry: impl Syntax<'a, T>) -> Rule<'a, Option<Vec<T>>> {
    let entries = entries(opener, entry);
    rule(move |stream| Ok(if stream.ahead().continuing() == opener { Some(stream.parse(&entries)?) } else { None }))
}

fn closes(closer: Kind, place: Ahead<'_>) -> bool {
    place.kind() == closer || (closer == GREATER && place.kind().closes_angle())
}

/// Recovers where neither a comma nor the closer follows the entry at `start`. Says whether the list goes on.
fn find_next_entry<'a>(stream: &mut Stream<'a, '_>, open: Ahead<'a>, closer: Kind, start: Ahead<'a>) -> bool {
    if open.token().closer.is_none() || !closer.is_closer() {
        return false;
    }
    let found = stream.ahead();
    if found.index() > start.index() && found.kind().only_starts_operand() && !stream.state().is_lost {
        let message = format!("expected `,` or `{}`, found {}", closer.text(), found.describe());
        let diagnostic = Diagnostic::new(Code::UnexpectedToken, found.gap(), message);
        // Entries that touch, or a `not in`, are some other slip than a missing comma.
        let is_apart = found.previous().span().end < found.span().start;
        stream.state().lose_way(match super::habits::hint(found) {
            Some(hint) => diagnostic.with_help(hint),
            None if is_apart => diagnostic.with_fix("add a comma", found.gap(), ","),
            None => diagnostic,
        });
        return true;
    }
    stream.state().expected(&format!("`,` or `{}`", closer.text()), found);
    stream.skip_until(|place| place.kind() == Kind::Comma);
    stream.eat(Kind::Comma)
}

fn report_unclosed<'a>(stream: &mut Stream<'a, '_>, open: Ahead<'a>, closer: Kind) {
    let (found, opener, closer) = (stream.ahead(), open.text(), closer.text());
    let message = format!("expected `{closer}` to close the `{opener}`, found {}", found.describe());
    let is_mismatched = found.continuing() == Kind::Stray;
    let place = if is_mismatched { stream.advance() } else { found.gap() };
    if found.continuing() == Kind::Error {
        stream.state().is_lost = true;
    }
    stream.state().lose_way(
        Diagnostic::new(Code::UnbalancedBracket, place, message)
            .with_related(open.span(), format!("this `{opener}` is never closed"))
            .with_fix(format!("write `{closer}`"), place, closer),
    );
}

/// How the entries of a block are set apart, beside line ends and semicolons.
#[derive(Clone, Copy)]
pub struct Lines {
    /// What a message says is missing when an entry does not end.
    pub ending: &'static str,
    pub allows_commas: bool,
}

/// Entries that each end at a line end or a semicolon, up to the closing brace or the end of the file. An entry that
/// gives up is skipped, and `instead` stands in for it.
pub fn lines<'a, T: 'a>(
    style: Lines,
    entry: Rule<'a, T>,
    instead: fn(&mut Builder<'a>, Span) -> T,
) -> Rule<'a, Vec<T>> {
    let is_separator = move |kind| kind == Kind::Semicolon || (style.allows_commas && kind == Kind::Comma);
    let ends_entry = move |place: Ahead<'a>| place.ends_statement() || is_separator(place.kind());
    rule(move |stream| {
        let mut entries = Vec::new();
        loop {
            stream.skip_until(|place| !is_separator(place.kind()));
            let (start, checkpoint) = (stream.ahead(), stream.save());
            if start.kind().is_closer() {
                return Ok(entries);
            }
            stream.state().is_lost = false;
            let parsed = stream.parse(&entry);
            let found = stream.ahead();
            if parsed.is_err() {
                // The rule may have stopped inside brackets, and skipping has to start outside them.
                stream.rewind(checkpoint);
            } else if !ends_entry(found) {
                stream.state().expected(style.ending, found);
            }
            let read = stream.ahead().index();
            stream.skip_until(|place| place.index() > start.index() && ends_entry(place));
            let (skipped, end) = (stream.ahead().index() > read, stream.ahead().index());
            entries.extend(parsed.ok());
            if skipped {
                let span = stream.state().span_of(read..end);
                entries.push(instead(stream.state(), span));
            }
        }
    })
}

/// `inner` in braces. It applies only if a `{` is next, and `inner` has to read up to the `}`.
pub fn braces<'a, T: 'a>(inner: Rule<'a, T>) -> Rule<'a, T> {
    rule(move |stream| {
        let open = stream.ahead();
        if !stream.eat(Kind::OpenBrace) {
            return fail();
        }
        // Whatever went wrong inside, the statement around the braces goes on as it did before them.
        let was_lost = stream.state().is_lost;
        let output = stream.parse(&inner);
        stream.advance_to(open.after_group());
        stream.state().is_lost = was_lost;
        output
    })
}
