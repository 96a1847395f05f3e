//! Splits one line of assembly into words.

use super::Parsed;

const PUNCTUATION: [char; 8] = ['(', ')', '<', '>', ':', '=', '?', '@'];

/// A line, and the part of it that has not been read. Commas count as spaces.
#[derive(Clone)]
pub(super) struct Line<'a> {
    text: &'a str,
    rest: &'a str,
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.trim(), rest: text.trim() }
    }

    /// Runs `parse`, which must read all that is left, and quotes the line in an error.
    pub fn read<T>(self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.read_start(|line| {
            let value = parse(line)?;
            if line.is_done() { Ok(value) } else { Err(format!("unexpected `{}`", line.peek())) }
        })
    }

    /// As [`Self::read`], but `parse` may leave something.
    pub fn read_start<T>(mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        parse(&mut self).map_err(|problem| format!("{problem} in `{}`", self.text))
    }

    pub fn is_done(&self) -> bool {
        self.peek().is_empty()
    }

    /// The next word, which is empty at the end of the line. A string keeps its quotes, and has no escapes.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest;
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => 0,
            [b'-', b'>', ..] => 2,
            [b'"', ..] => rest[1..].find('"').map_or(rest.len(), |close| close + 2),
            _ if rest.starts_with(PUNCTUATION) => 1,
            _ => rest.find(|next| is_separator(next) || PUNCTUATION.contains(&next)).unwrap_or(rest.len()),
        };
        &rest[..length]
    }

    /// The word after the next.
    pub fn peek_second(&self) -> &'a str {
        let mut ahead = self.clone();
        ahead.word().map_or("", |_| ahead.peek())
    }

    /// Whether `word` is still to come.
    pub fn has(&self, word: &str) -> bool {
        let mut ahead = self.clone();
        std::iter::from_fn(|| ahead.word().ok()).any(|next| next == word)
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let word = self.peek();
        self.rest = self.rest[word.len()..].trim_start_matches(is_separator);
        if word.is_empty() { Err("unexpected end".into()) } else { Ok(word) }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let word = self.word()?;
        word.parse().map_err(|_| format!("`{word}` is not a number that fits"))
    }

    /// Reads `word` if it is next.
    pub fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && self.word().is_ok()
    }

    pub fn expect(&mut self, word: &str) -> Parsed {
        if self.eat(word) { Ok(()) } else { Err(format!("expected `{word}`")) }
    }
}
