//! The values of numbers, of text in strings, and of formats.

use super::ast::{Align, ExprKind, Format};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;

/// Whether `text` is the one decimal integer that fits `int` only with a minus in front.
pub fn is_minimum_magnitude(text: &str) -> bool {
    text.len() >= 19 && text.replace('_', "").parse() == Ok(i64::MIN.unsigned_abs())
}

/// The value of the number token `text`.
pub fn number(text: &str, span: Span) -> Result<ExprKind, Box<Diagnostic>> {
    if let Ok(value) = text.parse() {
        return Ok(ExprKind::Int(value));
    }
    let invalid = |message: &str| Diagnostic::new(Code::InvalidNumber, span, message);
    let plain = text.replace('_', "");
    let all_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let problem = match plain.split_at_checked(2) {
        Some((prefix @ ("0x" | "0b"), digits)) => {
            let (radix, name) = if prefix == "0x" { (16, "hexadecimal") } else { (2, "binary") };
            match u64::from_str_radix(digits, radix) {
                Ok(bits) => return Ok(ExprKind::Int(bits.cast_signed())),
                Err(_) if all_digits(digits, radix) => invalid("this number is too large: it needs more than 64 bits"),
                Err(_) => invalid(&format!("`{prefix}` must be followed by {name} digits")),
            }
        }
        _ if all_digits(&plain, 10) => match plain.parse() {
            Ok(value) => return Ok(ExprKind::Int(value)),
            Err(_) => invalid("this number is too large to fit `int`")
                .with_note(format!("an `int` runs from {} to {}", i64::MIN, i64::MAX))
                .with_help("add `.0` to make it a `float`"),
        },
        _ => match plain.parse::<f64>() {
            Ok(_) if text.starts_with('.') => {
                invalid("a float needs a digit on both sides of the point").with_fix("add a zero", span.before(), "0")
            }
            Ok(value) if value.is_finite() => return Ok(ExprKind::Float(value)),
            Ok(_) => invalid("this number is too large to fit `float`").with_help("for infinity, write `INF`"),
            Err(_) => {
                match text.strip_suffix(['f', 'F', 'd', 'D', 'L', 'u']).filter(|bare| bare.parse::<f64>().is_ok()) {
                    Some(bare) => invalid("a number takes no suffix").with_fix(format!("write `{bare}`"), span, bare),
                    None => invalid(&format!("`{text}` is not a number")).with_note(
                        "numbers look like `1_000`, `0xFF`, `0b101` and `1.5e-3`; no name starts with a digit",
                    ),
                }
            }
        },
    };
    Err(Box::new(problem))
}

/// What a multi-line string drops from its text.
#[derive(Clone, Copy)]
pub struct Margins<'a> {
    /// The part of the file between the line ends that stand next to the quotes.
    kept: Span,
    /// The blanks in front of the closing quotes, if those start their line.
    indent: &'a str,
    /// Whether the kept part starts at the start of a line.
    opens_with_line_end: bool,
}

impl<'a> Margins<'a> {
    /// The margins of the string that has `body` between its quotes.
    pub fn of(source: &'a str, body: Span) -> Self {
        let text = &source[body.range()];
        let from_line_end = text.trim_start_matches(is_blank);
        let opens_with_line_end = from_line_end.starts_with('\n');
        let mut margins = Self { kept: body, indent: "", opens_with_line_end };
        if opens_with_line_end {
            margins.kept.start += (text.len() - from_line_end.len() + 1) as u32;
        }
        if let Some(kept) = text.trim_end_matches(is_blank).strip_suffix('\n') {
            margins.indent = &text[kept.len() + 1..];
            margins.kept.end = body.start + kept.len() as u32;
        }
        margins
    }
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t')
}

/// The value of the run of text at `span`: without its margins, and with its escapes resolved.
pub fn text(source: &str, span: Span, margins: Margins<'_>, diagnostics: &mut Vec<Diagnostic>) -> String {
    let (mut offset, end) = (span.start.max(margins.kept.start) as usize, span.end.min(margins.kept.end) as usize);
    let mut at_line_start = margins.opens_with_line_end && span.start <= margins.kept.start;
    let mut value = String::new();
    while offset <= end {
        if std::mem::take(&mut at_line_start) {
            offset += indent_length(source, Span::new(span.file, offset..end), margins.indent, diagnostics);
        }
        let rest = &source[offset..end];
        let plain = rest.find(['\\', '\n']).unwrap_or(rest.len());
        value.push_str(&rest[..plain]);
        offset += plain;
        if rest[plain..].starts_with('\\') {
            let (length, meaning) = escape(&rest[plain..]);
            match meaning {
                Some(character) => value.push(character),
                None => diagnostics.push(unknown_escape(source, Span::new(span.file, offset..offset + length))),
            }
            offset += length;
        } else {
            value.extend(rest[plain..].chars().next());
            (offset, at_line_start) = (offset + 1, true);
        }
    }
    value
}

/// How much to drop from the line at the start of `rest`. A blank line may be shorter than the indent.
fn indent_length(source: &str, rest: Span, indent: &str, diagnostics: &mut Vec<Diagnostic>) -> usize {
    let text = &source[rest.range()];
    if text.starts_with(indent) {
        return indent.len();
    }
    let blanks = text.len() - text.trim_start_matches(is_blank).len();
    if !source[rest.start as usize + blanks..].starts_with('\n') {
        let span = Span { end: rest.start + blanks as u32, ..rest };
        diagnostics.push(
            Diagnostic::new(
                Code::InvalidIndent,
                span,
                "this line does not start with the indent of the closing quotes",
            )
            .with_note("that indent is dropped from every line of the string; a tab does not match spaces")
            .with_fix("indent it as the closing quotes are", span, indent),
        );
    }
    blanks
}

/// The length of the escape at the start of `text`, and the character for which it stands.
fn escape(text: &str) -> (usize, Option<char>) {
    if let Some(code) = text.strip_prefix("\\u{") {
        let digits = code.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let closed = code[digits..].starts_with('}');
        let scalar = u32::from_str_radix(&code[..digits], 16).ok().and_then(char::from_u32).filter(|_| closed);
        return ("\\u{".len() + digits + usize::from(closed), scalar);
    }
    let Some(letter) = text[1..].chars().next().filter(|&letter| letter != '\n') else { return (1, None) };
    let meaning = match letter {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        '\\' | '"' | '{' | '}' => Some(letter),
        _ => None,
    };
    (1 + letter.len_utf8(), meaning)
}

fn unknown_escape(source: &str, span: Span) -> Diagnostic {
    let written = &source[span.range()];
    let diagnostic = Diagnostic::new(Code::InvalidEscape, span, format!("unknown escape `{written}`"));
    match written {
        "\\'" => diagnostic.with_fix("a single quote needs no backslash", span, "'"),
        _ if written.starts_with("\\u") => {
            diagnostic.with_help("write a Unicode scalar value in hexadecimal, in braces: `\\u{1F600}`")
        }
        _ => diagnostic.with_note(r#"the escapes are \n \r \t \0 \\ \" \{ \} and \u{..}"#).with_fix(
            "for a backslash, write two",
            span.before(),
            "\\",
        ),
    }
}

/// The format `text`, written after a colon: `[[fill]align][+][#][0][width][.precision][kind]`.
pub fn format(text: &str, span: Span) -> Result<Format, Box<Diagnostic>> {
    parse_format(text, span).ok_or_else(|| {
        Box::new(Diagnostic::new(Code::InvalidInterpolation, span, format!("`{text}` is not a format")).with_note(
            "formats look like `{x:.2}`, `{n:5}`, `{n:05}`, `{n:08x}` and `{s:<8}`, with numbers below 65536",
        ))
    })
}

fn parse_format(text: &str, span: Span) -> Option<Format> {
    let alignment = |mark| match mark {
        Some('<') => Some(Align::Left),
        Some('^') => Some(Align::Centre),
        Some('>') => Some(Align::Right),
        _ => None,
    };
    let mut characters = text.chars();
    let (first, second) = (characters.next(), characters.next());
    let (fill, align, mut rest) = match (alignment(first), alignment(second)) {
        (_, Some(align)) => (first?, Some(align), characters.as_str()),
        (Some(align), None) => (' ', Some(align), &text[1..]),
        (None, None) => (' ', None, text),
    };
    let [plus, alternate, zero] =
        ['+', '#', '0'].map(|flag| rest.strip_prefix(flag).map(|after| rest = after).is_some());
    let numbers = rest.strip_suffix(['x', 'X', 'b', 'o', 'e', 'E']).unwrap_or(rest);
    let kind = rest[numbers.len()..].chars().next();
    let count = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
    let (width, precision) = match numbers.split_once('.') {
        Some((width, precision)) => (width, Some(count(precision)?)),
        None => (numbers, None),
    };
    let width = if width.is_empty() { 0 } else { count(width)? };
    Some(Format { fill, align, plus, alternate, zero, width, precision, kind, span })
}
