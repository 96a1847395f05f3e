//! Characters that have no meaning in code, most of which come from word processors and input methods.

use super::{Lexer, punctuation, starts_word};
use crate::diagnostics::{Code, Diagnostic};
use crate::syntax::token::Kind;

impl Lexer<'_> {
    pub(super) fn unexpected_character(&mut self, character: char) {
        if let Some(name) = space_name(character) {
            self.odd_space(character, name);
        } else if self.misquoted_string(character) {
            // Reported, and read as a string.
        } else if let Some(meant) = ascii_twin(character)
            && let Some((kind, _)) = punctuation(meant.as_bytes())
        {
            let span = self.span(character.len_utf8());
            let message = format!("`{character}` ({}) looks like `{meant}`, but is not", code_point(character));
            let diagnostic = Diagnostic::new(Code::LookalikeCharacter, span, message);
            self.diagnostics.push(diagnostic.with_fix(format!("write `{meant}`"), span, meant));
            self.push(kind, character.len_utf8());
        } else {
            self.meaningless_run(character);
        }
    }

    fn odd_space(&mut self, character: char, name: &str) {
        let length = self.run_length(|next| next == ' ' || space_name(next).is_some());
        let span = self.span(length);
        let plain: String = self.rest()[..length].chars().filter(|next| next.is_whitespace()).map(|_| ' ').collect();
        let advice = if plain.is_empty() { "remove it" } else { "write an ordinary space" };
        let message = format!("this is {name} ({}), not an ordinary space", code_point(character));
        self.diagnostics.push(
            Diagnostic::new(Code::LookalikeCharacter, span, message)
                .with_note("such characters often come with text copied from a web page or a chat")
                .with_fix(advice, span, plain),
        );
        self.offset += length;
    }

    fn meaningless_run(&mut self, first: char) {
        let length = self.run_length(|next| next == first || !(next.is_ascii() || starts_word(next)));
        let shown = match first.is_ascii_graphic() {
            true => format!("`{first}`"),
            false => format!("`{}` ({})", first.escape_debug(), code_point(first)),
        };
        let message = format!("unexpected character: {shown} has no meaning outside a string or a comment");
        let diagnostic = Diagnostic::new(Code::UnexpectedCharacter, self.span(length), message);
        self.diagnostics.push(match first {
            '$' if self.rest().starts_with("$\"") => diagnostic.with_help("every string interpolates: \"hp {hp}\""),
            '\\' => diagnostic.with_help("to go on in the next line, end this one with an operator or a comma"),
            _ => diagnostic,
        });
        self.push(Kind::Error, length);
    }
}

fn code_point(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

fn space_name(character: char) -> Option<&'static str> {
    match character {
        '\u{A0}' | '\u{2007}' | '\u{202F}' => Some("a no-break space"),
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => Some("an invisible character"),
        _ if !character.is_ascii() && character.is_whitespace() => Some("a typographic space"),
        _ => None,
    }
}

fn ascii_twin(character: char) -> Option<String> {
    const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
    let twin = match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "-",
        '\u{D7}' => "*",
        '\u{F7}' | '\u{2215}' => "/",
        '\u{37E}' => ";",
        '\u{2260}' => "!=",
        '\u{2264}' => "<=",
        '\u{2192}' => "->",
        '\u{3001}' => ",",
        '\u{3002}' => ".",
        '\u{FF01}'..='\u{FF5E}' => return char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).map(String::from),
        _ => return None,
    };
    Some(twin.to_owned())
}
