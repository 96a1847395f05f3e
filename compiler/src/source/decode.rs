//! Turns the bytes of a file into text.

use super::{FileId, SourceMap, Span};
use crate::diagnostics::{Code, Diagnostic};
use crate::limits::MAX_FILE_BYTES;

impl SourceMap {
    /// Adds a file as it was saved: UTF-8 with or without a byte order mark, or UTF-16 with one, and with any line ends.
    ///
    /// A file that is refused is added all the same, so that the diagnostic has something to point at.
    pub fn add_bytes(&mut self, path: impl Into<String>, bytes: &[u8]) -> Result<FileId, Box<Diagnostic>> {
        match decode(bytes) {
            Ok(text) => Ok(self.add(path, unify_line_ends(text))),
            Err(Refusal { code, message, help, text_before, text_after }) => {
                let mut text = unify_line_ends(text_before);
                let offset = text.len();
                text.push_str(text_after.lines().next().unwrap_or_default());
                let end = offset + text[offset..].chars().next().map_or(0, char::len_utf8);
                let span = Span::new(self.add(path, text), offset..end);
                Err(Box::new(Diagnostic::new(code, span, message).with_help(help)))
            }
        }
    }
}

struct Refusal {
    code: Code,
    message: String,
    help: &'static str,
    text_before: String,
    text_after: String,
}

impl Refusal {
    fn encoding(message: impl Into<String>) -> Self {
        let (text_before, text_after) = Default::default();
        Self { code: Code::InvalidEncoding, message: message.into(), help: "save it as UTF-8", text_before, text_after }
    }
}

fn decode(bytes: &[u8]) -> Result<String, Refusal> {
    if bytes.len() > MAX_FILE_BYTES {
        let too_large = Refusal::encoding(format!("this file is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20));
        return Err(Refusal { code: Code::FileTooLarge, help: "split it into several modules", ..too_large });
    }
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(Refusal::encoding("this file is UTF-32, not UTF-8")),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [0, ..] | [_, 0, ..] => {
            Err(Refusal::encoding("this file is not UTF-8 text: it is binary, or UTF-16 without a byte order mark"))
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => decode_utf8(rest),
    }
}

fn decode_utf8(bytes: &[u8]) -> Result<String, Refusal> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        let byte = rest[0];
        let in_latin1 = if byte >= 0xA1 { format!(", where it is `{}`", char::from(byte)) } else { String::new() };
        Refusal {
            text_before: String::from_utf8_lossy(valid).into_owned(),
            text_after: String::from_utf8_lossy(rest).replace('\r', "\n"),
            ..Refusal::encoding(format!(
                "this file is not valid UTF-8: the byte 0x{byte:02X} suggests Latin-1 or Windows-1252{in_latin1}"
            ))
        }
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Refusal> {
    let damaged = |text_before| Refusal { text_before, ..Refusal::encoding("this file's UTF-16 is damaged here") };
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(character) => text.push(character),
            Err(_) => return Err(damaged(text)),
        }
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(damaged(text)) }
}

fn unify_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Position;

    #[test]
    fn every_accepted_encoding_gives_the_same_text() {
        let saved = "\u{FEFF}é\r\n😀\rz\n";
        let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [saved.as_bytes(), &saved.as_bytes()[3..], &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
            let mut sources = SourceMap::default();
            let file = sources.add_bytes("a.gam", bytes).unwrap();
            assert_eq!(sources[file].text(), "é\n😀\nz\n");
        }
    }

    #[test]
    fn latin1_is_refused_at_its_first_byte() {
        let mut sources = SourceMap::default();
        let refusal = sources.add_bytes("a.gam", b"//\r\n// caf\xE9 noir").unwrap_err();
        assert!(refusal.message.contains("Latin-1"));
        assert_eq!(sources.position(refusal.span), Position { line: 2, column: 7 });
    }

    #[test]
    fn damaged_utf16_and_oversized_files_are_refused() {
        let code = |bytes: &[u8]| SourceMap::default().add_bytes("a.gam", bytes).unwrap_err().code;
        assert_eq!(code(b"\xFF\xFEa\0b"), Code::InvalidEncoding);
        assert_eq!(code(b"\xFF\xFEa\0\x00\xD8"), Code::InvalidEncoding);
        assert_eq!(code(b"f\0n\0"), Code::InvalidEncoding);
        assert_eq!(code(&vec![b' '; MAX_FILE_BYTES + 1]), Code::FileTooLarge);
    }
}
