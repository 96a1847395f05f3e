//! The string primitives behind operators, interpolation and indexing. The library has the rest.

mod position;

use std::fmt::Write;

use gambol_bytecode::Scalar;

use crate::abi::Effects;
use crate::heap::{Ref, Str};
use crate::native::generic::Printables;
use crate::native::{Call, Natives, Outcome, Text};

/// No printed `int`, `float` or `bool` is longer.
const LONGEST_NUMBER: usize = 24;

pub(super) fn add_to(natives: &mut Natives) {
    position::add_to(natives);
    natives
        .add("text_add", text_add)
        .add("text_concat", text_concat)
        .add_with(Effects::Reads, "text_equal", text_equal)
        .add_with(Effects::Reads, "text_compare", text_compare);
}

fn text_add<'a>(call: &mut Call<'a>, a: Text<'a>, b: Text<'a>) -> Outcome<Text<'a>> {
    a.0.add(call.machine, b.0).map(Text::new)
}

fn text_equal(call: &mut Call, a: Text, b: Text) -> Outcome<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    call.spend_on_bytes(a.len()).map(|()| *a == *b)
}

fn text_compare(call: &mut Call, a: Text, b: Text) -> Outcome<i64> {
    // UTF-8 sorts by scalar value.
    call.spend_on_bytes(a.len().min(b.len())).map(|()| a.as_str().cmp(&b) as i64)
}

fn text_concat<'a>(call: &mut Call<'a>, Printables(words): Printables) -> Outcome<Text<'a>> {
    let parts = call.import.parameter_cells.iter().zip(words);
    // SAFETY: the only references among printables are strings.
    let text = |word| unsafe { Str::new(Ref::from_word_unchecked(word)) }.as_str();
    let length = |(cell, &word): (&Scalar, _)| if *cell == Scalar::STRING { text(word).len() } else { LONGEST_NUMBER };
    call.build_text(parts.clone().map(length).fold(0, usize::saturating_add), |out| {
        for (cell, &word) in parts {
            match cell {
                Scalar::Int => out.push_str(itoa::Buffer::new().format(word as i64)),
                Scalar::Float => write!(out, "{:?}", f64::from_bits(word)).expect("a `String` takes any text"),
                Scalar::Bool => out.push_str(if word == 0 { "false" } else { "true" }),
                _ => out.push_str(text(word)),
            }
        }
    })
}
