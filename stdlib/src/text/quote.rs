//! Writes a string as a literal that reads back the same, which is how it prints inside another value.

use gambol_vm::native::{Call, Outcome, Text};

pub(super) fn quote<'a>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Text<'a>> {
    call.spend(text.scalar_count())?;
    let mut bytes = 0_usize;
    spell(&text, |character| bytes = bytes.saturating_add(character.len_utf8()));
    call.build_text(bytes, |literal| spell(&text, |character| literal.push(character)))
}

fn spell(text: &str, mut write: impl FnMut(char)) {
    write('"');
    for character in text.chars() {
        match escape_letter(character) {
            Some(letter) => ['\\', letter].into_iter().for_each(&mut write),
            None if character.is_control() => character.escape_unicode().for_each(&mut write),
            None => write(character),
        }
    }
    write('"');
}

/// A `}` needs none: with every `{` escaped, it closes nothing.
fn escape_letter(character: char) -> Option<char> {
    match character {
        '\n' => Some('n'),
        '\r' => Some('r'),
        '\t' => Some('t'),
        '\0' => Some('0'),
        '\\' | '"' | '{' => Some(character),
        _ => None,
    }
}
