//! Places in a string.
//!
//! Scripts count characters, and a string holds UTF-8. In ASCII the two agree, and a position takes constant time to
//! find; in other text it takes a scan, which is paid for. So the library's own loops go by byte offsets.

use crate::abi::Effects;
use crate::native::{Call, Natives, Outcome, Text};

pub(super) fn add_to(natives: &mut Natives) {
    natives
        .add_plain("text_length", length)
        .add("text_at", at)
        .add_with(Effects::Reads, "text_code_at", code_at)
        .add("text_slice", slice)
        .add_with(Effects::Reads, "text_find", find)
        .add_plain("text_byte_length", byte_length)
        .add_plain("text_byte_at", byte_at)
        .add("text_char_at_byte", char_at_byte)
        .add("text_slice_bytes", slice_bytes);
}

fn length(text: Text<'_>) -> i64 {
    text.scalar_count() as i64
}

fn at<'a>(call: &mut Call<'a>, text: Text<'a>, index: i64) -> Outcome<Text<'a>> {
    let character = character_at(call, text, index)?;
    call.text(character.encode_utf8(&mut [0; 4]))
}

fn code_at<'a>(call: &mut Call<'a>, text: Text<'a>, index: i64) -> Outcome<i64> {
    character_at(call, text, index).map(|character| u32::from(character).into())
}

fn character_at<'a>(call: &mut Call<'a>, text: Text<'a>, index: i64) -> Outcome<char> {
    let length = length(text);
    let offset = if (0..length).contains(&index) { advance(call, text, 0, index as usize)? } else { text.len() };
    let character = text[offset..].chars().next();
    character.ok_or_else(|| call.fault(format!("index {index} is out of range for a string of length {length}")))
}

fn slice<'a>(call: &mut Call<'a>, text: Text<'a>, from: i64, to: i64) -> Outcome<Text<'a>> {
    let length = length(text);
    if from < 0 || from > to || to > length {
        return Err(call.fault(format!("the slice {from}..{to} is out of range for a string of length {length}")));
    }
    let start = advance(call, text, 0, from as usize)?;
    let end = advance(call, text, start, (to - from) as usize)?;
    call.text(&text[start..end])
}

/// Gives -1 if `part` does not occur.
fn find<'a>(call: &mut Call<'a>, text: Text<'a>, part: Text<'a>) -> Outcome<i64> {
    call.spend_on_bytes(text.len() + part.len())?;
    let position = |offset| if text.is_ascii() { offset } else { text[..offset].chars().count() };
    Ok(text.find(part.as_str()).map_or(-1, |offset| position(offset) as i64))
}

/// The offset that lies `count` characters after the offset `start`. The text has that many.
fn advance<'a>(call: &mut Call<'a>, text: Text<'a>, start: usize, count: usize) -> Outcome<usize> {
    if text.is_ascii() {
        return Ok(start + count);
    }
    call.spend_on_bytes(count.saturating_mul(char::MAX.len_utf8()).min(text.len()))?;
    // `nth` skips whole blocks of bytes without decoding them.
    let mut rest = text[start..].chars();
    if let Some(last) = count.checked_sub(1) {
        rest.nth(last);
    }
    Ok(text.len() - rest.as_str().len())
}

fn byte_length(text: Text<'_>) -> i64 {
    text.len() as i64
}

/// Gives -1 outside the text.
fn byte_at(text: Text<'_>, offset: i64) -> i64 {
    usize::try_from(offset).ok().and_then(|offset| text.as_bytes().get(offset)).map_or(-1, |&byte| byte.into())
}

fn char_at_byte<'a>(call: &mut Call<'a>, text: Text<'a>, offset: i64) -> Outcome<Text<'a>> {
    match between(&text, offset, byte_length(text)).and_then(|rest| rest.chars().next()) {
        Some(character) => call.text(character.encode_utf8(&mut [0; 4])),
        None => Err(call.fault(format!("no character starts at byte {offset}"))),
    }
}

fn slice_bytes<'a>(call: &mut Call<'a>, text: Text<'a>, from: i64, to: i64) -> Outcome<Text<'a>> {
    match between(&text, from, to) {
        Some(part) => call.text(part),
        None => Err(call.fault(format!("the bytes {from}..{to} are not whole characters of the string"))),
    }
}

fn between(text: &str, from: i64, to: i64) -> Option<&str> {
    text.get(usize::try_from(from).ok()?..usize::try_from(to).ok()?)
}
