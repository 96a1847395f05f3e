//! The primitives behind the methods of `string`.

mod quote;

use gambol_vm::native::{Call, Natives, Outcome, Text, Texts};

/// A change of case makes at most this many bytes of one.
const MOST_GROWTH_BY_CASE: usize = 3;

pub(crate) fn register(natives: &mut Natives) {
    natives
        .add("text_quote", quote::quote)
        .add("text_from_code", from_code)
        .add("text_starts_with", starts_with)
        .add("text_ends_with", ends_with)
        .add("text_split", split)
        .add("text_lines", lines)
        .add("text_join", join)
        .add("text_trim", trim)
        .add("text_upper", upper)
        .add("text_lower", lower)
        .add("text_replace", replace)
        .add("text_repeat", repeat)
        .add("text_to_int", parse::<i64>)
        .add("text_to_float", parse::<f64>);
}

fn from_code<'a>(call: &mut Call<'a>, code: i64) -> Outcome<Text<'a>> {
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => call.text(character.encode_utf8(&mut [0; 4])),
        None => Err(call.fault(format!("{code} is not the number of a Unicode character"))),
    }
}

fn starts_with<'a>(call: &mut Call<'a>, text: Text<'a>, part: Text<'a>) -> Outcome<bool> {
    call.spend_on_bytes(part.len())?;
    Ok(text.starts_with(part.as_str()))
}

fn ends_with<'a>(call: &mut Call<'a>, text: Text<'a>, part: Text<'a>) -> Outcome<bool> {
    call.spend_on_bytes(part.len())?;
    Ok(text.ends_with(part.as_str()))
}

fn split<'a>(call: &mut Call<'a>, text: Text<'a>, separator: Text<'a>) -> Outcome<Texts<'a>> {
    call.spend_on_bytes(text.len() + separator.len())?;
    match *separator.as_bytes() {
        [byte] => call.texts(split_at_ascii(&text, byte)),
        _ => call.texts(text.split(separator.as_str())),
    }
}

/// Fields and words are short, so a plain scan finds their ends sooner than a general search gets going. Counting them
/// first lets the list be made at its full size.
fn split_at_ascii(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let separators = text.bytes().filter(|&byte| byte == separator).count();
    let mut rest = text;
    (0..=separators).map(move |_| {
        let end = rest.bytes().position(|byte| byte == separator).unwrap_or(rest.len());
        let part = &rest[..end];
        rest = rest.get(end + 1..).unwrap_or_default();
        part
    })
}

fn lines<'a>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Texts<'a>> {
    call.spend_on_bytes(text.len())?;
    call.texts(text.lines())
}

fn join<'a>(call: &mut Call<'a>, parts: Texts<'a>, separator: Text<'a>) -> Outcome<Text<'a>> {
    let parts = parts.iter(call);
    call.spend(parts.len())?;
    let between = separator.len().saturating_mul(parts.len().saturating_sub(1));
    let bytes = parts.clone().fold(between, |total, part| total.saturating_add(part.len()));
    call.build_text(bytes, |joined| {
        for (index, part) in parts.enumerate() {
            if index > 0 {
                joined.push_str(&separator);
            }
            joined.push_str(&part);
        }
    })
}

fn trim<'a>(call: &mut Call<'a>, text: Text<'a>, start: bool, end: bool) -> Outcome<Text<'a>> {
    call.spend_on_bytes(text.len())?;
    let trimmed = if start { text.trim_start() } else { text.as_str() };
    let trimmed = if end { trimmed.trim_end() } else { trimmed };
    if trimmed.len() == text.len() { Ok(text) } else { call.text(trimmed) }
}

fn upper<'a>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Text<'a>> {
    change_case(call, text, str::to_uppercase)
}

fn lower<'a>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Text<'a>> {
    change_case(call, text, str::to_lowercase)
}

fn change_case<'a>(call: &mut Call<'a>, text: Text<'a>, change: fn(&str) -> String) -> Outcome<Text<'a>> {
    let most_bytes = if text.is_ascii() {
        text.len()
    } else {
        // Each character is looked up in Unicode's tables.
        call.spend(text.scalar_count())?;
        text.len().saturating_mul(MOST_GROWTH_BY_CASE)
    };
    call.build_text(most_bytes, |changed| changed.push_str(&change(&text)))
}

fn replace<'a>(call: &mut Call<'a>, text: Text<'a>, old: Text<'a>, new: Text<'a>) -> Outcome<Text<'a>> {
    call.spend_on_bytes(text.len() + old.len())?;
    let mut count = 0;
    for _ in text.matches(old.as_str()) {
        call.spend(1)?;
        count += 1;
    }
    if count == 0 {
        return Ok(text);
    }
    let bytes = (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    call.build_text(bytes, |replaced| {
        for (index, kept) in text.split(old.as_str()).enumerate() {
            if index > 0 {
                replaced.push_str(&new);
            }
            replaced.push_str(kept);
        }
    })
}

fn repeat<'a>(call: &mut Call<'a>, text: Text<'a>, count: i64) -> Outcome<Text<'a>> {
    if count < 0 {
        return Err(call.fault(format!("a string cannot be repeated {count} times")));
    }
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    call.build_text(text.len().saturating_mul(count), |repeated| push_repeated(repeated, &text, count))
}

/// Appends `count` copies of `text` by doubling, so the time goes by the bytes and not by `count`.
pub(crate) fn push_repeated(target: &mut String, text: &str, count: usize) {
    let (start, bytes) = (target.len(), text.len() * count);
    if bytes > 0 {
        target.push_str(text);
    }
    while let written = target.len() - start
        && written < bytes
    {
        target.extend_from_within(start..start + written.min(bytes - written));
    }
}

fn parse<'a, Number: std::str::FromStr>(call: &mut Call<'a>, text: Text<'a>) -> Outcome<Option<Number>> {
    call.spend(text.len())?;
    Ok(text.parse().ok())
}
