//! Strings. Each becomes its quotes, its runs of text, and the ordinary tokens of what it interpolates.

use super::Lexer;
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::limits::MAX_NESTING;
use crate::source::Span;
use crate::syntax::token::Kind;

const TRIPLE_QUOTE: &str = "\"\"\"";

/// Why a string could not be read to its end.
enum Breakage {
    NoClosingQuote,
    NoClosingBrace(Span),
    BackslashInBraces(Span),
    TooDeep,
}

impl Lexer<'_> {
    /// Reads an outermost string. One that is broken becomes a single error token.
    pub(super) fn string(&mut self) {
        let (offset, at_line_start) = (self.offset, self.at_line_start);
        let (tokens, comments, diagnostics) = (self.tokens.len(), self.comments.len(), self.diagnostics.len());
        let Err(breakage) = self.nested_string(false) else { return };
        let read = self.offset - offset;
        self.bytes_reread += read;
        (self.offset, self.at_line_start, self.string_depth) = (offset, at_line_start, 0);
        self.tokens.truncate(tokens);
        self.comments.truncate(comments);
        self.diagnostics.truncate(diagnostics);
        // Going back over the same text again and again would take quadratic time.
        let may_reread = self.bytes_reread <= 4 * self.text.len();
        let length = self.broken_string_length(&breakage).max(if may_reread { 0 } else { read });
        self.diagnostics.push(self.explain(&breakage, length));
        self.push(Kind::Error, length);
    }

    fn nested_string(&mut self, must_end_on_line: bool) -> Result<(), Breakage> {
        if self.string_depth == MAX_NESTING {
            return Err(Breakage::TooDeep);
        }
        let quote = if self.rest().starts_with(TRIPLE_QUOTE) { TRIPLE_QUOTE } else { "\"" };
        let must_end_on_line = must_end_on_line || quote != TRIPLE_QUOTE;
        self.string_depth += 1;
        self.push(Kind::OpenQuote, quote.len());
        loop {
            let length = text_length(self.rest(), quote, must_end_on_line);
            if length > 0 {
                self.push(Kind::Text, length);
            }
            match self.peek() {
                Some('{') => self.interpolation(must_end_on_line)?,
                Some('"') => break,
                _ => return Err(Breakage::NoClosingQuote),
            }
        }
        self.push(Kind::CloseQuote, quote.len());
        self.string_depth -= 1;
        Ok(())
    }

    fn interpolation(&mut self, must_end_on_line: bool) -> Result<(), Breakage> {
        let unclosed = Breakage::NoClosingBrace(self.span(1));
        self.push(Kind::OpenInterpolation, 1);
        let (mut braces, mut other_brackets) = (0, 0_usize);
        loop {
            let Some(next) = self.peek().filter(|&next| next != '\n' || !must_end_on_line) else {
                return Err(unclosed);
            };
            match next {
                '}' if braces == 0 => break,
                '\\' => return Err(Breakage::BackslashInBraces(self.span(1))),
                ':' if braces == 0 && other_brackets == 0 => {
                    self.push(Kind::Format, self.run_length(|next| !matches!(next, '}' | '"' | '\n')));
                    if self.peek() != Some('}') {
                        return Err(unclosed);
                    }
                }
                '"' => match self.nested_string(must_end_on_line) {
                    // That quote was more likely meant to close the string around it.
                    Err(Breakage::NoClosingQuote) => return Err(unclosed),
                    outcome => outcome?,
                },
                _ => {
                    match next {
                        '{' => braces += 1,
                        '}' => braces -= 1,
                        '(' | '[' => other_brackets += 1,
                        ')' | ']' => other_brackets = other_brackets.saturating_sub(1),
                        _ => {}
                    }
                    self.token(next);
                }
            }
        }
        self.push(Kind::CloseInterpolation, 1);
        Ok(())
    }

    /// Guesses where the broken string at the offset was meant to end.
    fn broken_string_length(&self, breakage: &Breakage) -> usize {
        if let Some(body) = self.rest().strip_prefix(TRIPLE_QUOTE) {
            return body.find(TRIPLE_QUOTE).map_or(self.rest().len(), |end| end + 2 * TRIPLE_QUOTE.len());
        }
        let line = self.rest_of_line();
        match (breakage, line.rfind('"')) {
            (Breakage::NoClosingQuote, _) | (_, None | Some(0)) => line.len(),
            (_, Some(last_quote)) => last_quote + 1,
        }
    }

    fn explain(&self, breakage: &Breakage, length: usize) -> Diagnostic {
        const LITERAL_BRACE: &str = "`{` starts an interpolation; for the brace itself, write `\\{`";
        let text = &self.rest()[..length];
        let unclosed = |span, message| Diagnostic::new(Code::UnclosedText, span, message);
        match *breakage {
            Breakage::NoClosingQuote if text.starts_with(TRIPLE_QUOTE) => {
                unclosed(self.span(TRIPLE_QUOTE.len()), "this string is never closed").with_help("end it with `\"\"\"`")
            }
            Breakage::NoClosingQuote => match text.rfind(['“', '”']) {
                Some(at) => {
                    let curly = Span::new(self.file, self.offset + at..self.offset + at + '”'.len_utf8());
                    unclosed(curly, "a curly quote does not close a string").with_fix("write `\"`", curly, "\"")
                }
                None => unclosed(self.span(length), "this string is never closed")
                    .with_help("end it with `\"` on the same line, or use `\"\"\"` for text of several lines"),
            },
            Breakage::NoClosingBrace(brace) => {
                unclosed(brace, "this `{` in a string is never closed").with_help(LITERAL_BRACE)
            }
            Breakage::BackslashInBraces(backslash) => {
                Diagnostic::new(Code::InvalidInterpolation, backslash, "a backslash cannot stand in an interpolation")
                    .with_note("the braces hold ordinary code, so quotes in there need no backslash")
                    .with_help(LITERAL_BRACE)
            }
            Breakage::TooDeep => {
                let message = format!("strings are nested too deeply: the limit is {MAX_NESTING} levels");
                Diagnostic::new(Code::NestedTooDeeply, self.span(1), message)
            }
        }
    }

    /// Reads text in the wrong kind of quotes as a string, if `opener` starts such text.
    pub(super) fn misquoted_string(&mut self, opener: char) -> bool {
        let (code, name, closers): (_, _, &[char]) = match opener {
            '\'' => (Code::ForeignSyntax, "single quotes", &['\'']),
            '`' => (Code::ForeignSyntax, "backticks", &['`']),
            '“' | '”' | '„' => (Code::LookalikeCharacter, "curly quotes", &['”', '“', '„', '"']),
            '‘' | '’' => (Code::LookalikeCharacter, "curly quotes", &['’', '‘', '\'']),
            _ => return false,
        };
        let body = &self.rest()[opener.len_utf8()..];
        let mut escaped = false;
        let end = body.char_indices().find(|&(_, next)| {
            let ends = next == '\n' || (!escaped && closers.contains(&next));
            escaped = !escaped && next == '\\';
            ends
        });
        let Some((length, closer)) = end.filter(|&(_, closer)| closer != '\n') else {
            let length = self.rest_of_line().len();
            let message = format!("this `{opener}` starts nothing: a string stands in straight double quotes (`\"`)");
            self.diagnostics.push(Diagnostic::new(Code::UnclosedText, self.span(opener.len_utf8()), message));
            self.push(Kind::Error, length);
            return true;
        };

        // Without interpolation, since a brace between such quotes is as likely to be text as not.
        let whole = self.span(opener.len_utf8() + length + closer.len_utf8());
        let edit = Edit::new(whole, format!("\"{}\"", body[..length].replace("\\'", "'").replace('"', "\\\"")));
        self.diagnostics.push(
            Diagnostic::new(code, whole, format!("a string takes straight double quotes (`\"`), not {name}"))
                .with_edits("write it in double quotes", [edit]),
        );
        self.push(Kind::OpenQuote, opener.len_utf8());
        self.offset += length;
        self.push(Kind::CloseQuote, closer.len_utf8());
        true
    }
}

/// How far the text at the start of `rest` runs before a quote, an interpolation or a line end that it may not cross.
fn text_length(rest: &str, quote: &str, must_end_on_line: bool) -> usize {
    let bytes = rest.as_bytes();
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [] | [b'{', ..] => return length,
            [b'\n', ..] if must_end_on_line => return length,
            [b'"', ..] if bytes[length..].starts_with(quote.as_bytes()) => return length,
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', b'\\' | b'"' | b'{', ..] => 2,
            _ => 1,
        };
    }
}
