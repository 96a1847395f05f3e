//! JSON as people write it, read one level at a time so that every value knows its place in the file.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// How deep a scene's arrays and objects may nest. Each level is read again for the one below it.
const DEEPEST: usize = 256;

/// What is wrong with a scene, and at which byte of its text.
pub struct Problem {
    pub offset: usize,
    pub message: String,
}

pub type Checked<T> = Result<T, Box<Problem>>;

/// Decodes a file that is UTF-8, or UTF-16 with a byte order mark, and makes every line end LF.
pub fn decode(bytes: &[u8]) -> Result<String, (String, &'static str)> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
        text.ok().filter(|_| odd.is_empty()).ok_or((String::new(), "this UTF-16 file is damaged; save it as UTF-8"))
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8(rest.to_vec()).map_err(|error| {
            let before = String::from_utf8_lossy(&rest[..error.utf8_error().valid_up_to()]);
            (before.into_owned(), "this is not UTF-8, but perhaps Latin-1; save the file as UTF-8")
        })?,
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Turns comments and trailing commas into spaces. Every other byte stays where it is, and so does every line end.
pub fn make_strict(text: &str) -> Checked<String> {
    let source = text.as_bytes();
    let mut strict = source.to_vec();
    let (mut at, mut depth, mut last_comma, mut after_value) = (0, 0usize, None, false);
    while let Some(&byte) = source.get(at) {
        let refuse = |message: &str| Err(Box::new(Problem { offset: at, message: message.to_owned() }));
        let length = match &source[at..] {
            [b'/', b'/', ..] => text[at..].find('\n').unwrap_or(text.len() - at),
            [b'/', b'*', ..] => match text[at + 2..].find("*/") {
                Some(end) => end + 4,
                None => return refuse("this comment is never closed"),
            },
            [b'"', rest @ ..] => 1 + string_length(rest),
            [0xE2, 0x80, 0x9C | 0x9D, ..] => return refuse("this is a curly quote; JSON needs a straight `\"`"),
            [0xC2, 0xA0, ..] => return refuse("this is a no-break space; JSON needs an ordinary one"),
            [b'\'', ..] => return refuse("JSON writes strings in double quotes"),
            _ => 1,
        };
        match byte {
            b'/' if length > 1 => {
                strict[at..at + length].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ')
            }
            b'[' | b'{' if depth == DEEPEST => return refuse("arrays and objects are nested too deep here"),
            b'[' | b'{' => (depth, last_comma, after_value) = (depth + 1, None, false),
            b']' | b'}' => {
                last_comma.take().into_iter().for_each(|comma: usize| strict[comma] = b' ');
                (depth, after_value) = (depth.saturating_sub(1), true);
            }
            b',' => last_comma = std::mem::take(&mut after_value).then_some(at),
            _ if byte.is_ascii_whitespace() => {}
            _ => (last_comma, after_value) = (None, true),
        }
        at += length;
    }
    Ok(String::from_utf8(strict).expect("only whole characters were replaced"))
}

/// The bytes of a string after its opening quote, up to and with its closing one.
fn string_length(rest: &[u8]) -> usize {
    let mut escaped = false;
    let is_end = |&byte: &u8| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes || byte == b'\n'
    };
    rest.iter().position(is_end).map_or(rest.len(), |end| end + 1)
}

/// One value, still as text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Node<'a> {
    /// The value that is the whole of a strict text.
    pub fn root(strict: &'a str) -> Checked<Self> {
        let whole = Self { text: strict, offset: 0 };
        serde_json::from_str(strict).map(|root| whole.child(root)).map_err(|error| {
            let line_start: usize =
                strict.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let full = error.to_string();
            let cause = full.rsplit_once(" at line ").map_or(&*full, |(cause, _)| cause);
            let cause = if error.is_eof() { "the file ends too soon" } else { cause };
            let offset = line_start + error.column().saturating_sub(1);
            Box::new(Problem { offset, message: format!("this is not valid JSON: {cause}") })
        })
    }

    fn child(self, value: &'a RawValue) -> Self {
        Self { text: value.get(), offset: self.offset + (value.get().as_ptr().addr() - self.text.as_ptr().addr()) }
    }

    pub fn offset(self) -> usize {
        self.offset
    }

    pub fn refuse(self, message: String) -> Box<Problem> {
        Box::new(Problem { offset: self.offset, message })
    }

    /// Says that this is not what was `wanted`.
    pub fn mismatch(self, wanted: &str) -> Box<Problem> {
        let found = match self.text.as_bytes().first() {
            Some(b'{') => "an object".to_owned(),
            Some(b'[') => "an array".to_owned(),
            Some(b'"') if self.text.len() > 40 => "a string".to_owned(),
            Some(b'"') => format!("the string {}", self.text),
            _ => format!("`{}`", self.text),
        };
        self.refuse(format!("expected {wanted}, but found {found}"))
    }

    pub fn is_null(self) -> bool {
        self.text == "null"
    }

    /// The value as a `T`, if it is one.
    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.text).ok()
    }

    /// The value as a `T`, which is described as `wanted`.
    pub fn expect<T: Deserialize<'a>>(self, wanted: &str) -> Checked<T> {
        self.get().ok_or_else(|| self.mismatch(wanted))
    }

    pub fn items(self, wanted: &str) -> Checked<Vec<Self>> {
        Ok(self.expect::<Vec<&RawValue>>(wanted)?.into_iter().map(|item| self.child(item)).collect())
    }

    /// The members of an object, in order. A key that stands twice is refused, since one of its values would be lost.
    pub fn members(self, wanted: &str) -> Checked<Vec<Member<'a>>> {
        let mut seen = std::collections::HashSet::new();
        let member = |(key, value)| {
            let (key, value) = (self.child(key), self.child(value));
            let name: String = key.expect("a name")?;
            match seen.insert(name.clone()) {
                true => Ok(Member { name, key, value }),
                false => Err(key.refuse(format!("`{name}` is given twice"))),
            }
        };
        self.expect::<Members>(wanted)?.0.into_iter().map(member).collect()
    }
}

pub struct Member<'a> {
    pub name: String,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

/// An object's keys and values as they are written, repeats included.
#[derive(Default)]
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
