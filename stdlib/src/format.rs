//! Formats in interpolations, such as `{x:>8.2}`, which mean what they mean in Rust.
//!
//! Rust's own formatter writes the digits. It cannot take a fill or flags at run time, and panics on a large width or
//! precision, so the signs and padding are added here, where their length is known before any of it is written.

use std::fmt::{LowerExp, UpperExp};

use gambol_vm::native::{Call, Natives, Outcome, Text};

use crate::text::push_repeated;

/// No float has a digit other than 0 beyond this many places.
const MOST_EXACT_PLACES: usize = 1074;

/// Adds a primitive that takes a value and then the parts of its format, as `gam/core/text.gam` declares them.
macro_rules! add_formatter {
    ($natives:ident, $name:ident, $value:ty, $lay_out:expr) => {{
        #[allow(clippy::too_many_arguments, reason = "the compiler passes each part of a format as a constant")]
        fn $name<'a>(
            call: &mut Call<'a>,
            value: $value,
            fill: i64,
            align: i64,
            plus: bool,
            alternate: bool,
            zero: bool,
            width: i64,
            precision: i64,
            kind: i64,
        ) -> Outcome<Text<'a>> {
            let (fill, kind) = (character(fill).unwrap_or(' '), character(kind).unwrap_or_default());
            let (align, width, precision) = (Align::from_code(align), size(width).unwrap_or(0), size(precision));
            $lay_out(call, value, &Format { fill, align, plus, alternate, zero, width, precision, kind })
        }
        $natives.add(stringify!($name), $name);
    }};
}

pub(crate) fn register(natives: &mut Natives) {
    add_formatter!(natives, format_int, i64, write_int);
    add_formatter!(natives, format_float, f64, write_float);
    add_formatter!(natives, format_text, Text<'a>, write_text);
    natives.add("text_of_lane", text_of_lane);
}

fn character(code: i64) -> Option<char> {
    u32::try_from(code).ok().and_then(char::from_u32)
}

/// A negative number means that the format gives none.
fn size(number: i64) -> Option<usize> {
    (number >= 0).then(|| usize::try_from(number).unwrap_or(usize::MAX))
}

fn text_of_lane<'a>(call: &mut Call<'a>, lane: f64) -> Outcome<Text<'a>> {
    call.text(&format!("{:?}", lane as f32))
}

fn write_int<'a>(call: &mut Call<'a>, value: i64, format: &Format) -> Outcome<Text<'a>> {
    call.spend(format.exact_places().unwrap_or(0))?;
    format.int(value).write(call, format)
}

fn write_float<'a>(call: &mut Call<'a>, value: f64, format: &Format) -> Outcome<Text<'a>> {
    call.spend(format.exact_places().unwrap_or(0))?;
    format.float(value).write(call, format)
}

fn write_text<'a>(call: &mut Call<'a>, text: Text<'a>, format: &Format) -> Outcome<Text<'a>> {
    call.spend_on_bytes(text.len())?;
    let characters = format.precision.map_or(text.scalar_count(), |most| most.min(text.scalar_count()));
    let shown = &text[..text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)];
    let padding = format.padding(characters, Align::Left);
    call.build_text(padding.bytes().saturating_add(shown.len()), |out| padding.surround(out, |out| out.push_str(shown)))
}

#[derive(Clone, Copy)]
enum Align {
    Left,
    Centre,
    Right,
}

impl Align {
    fn from_code(code: i64) -> Option<Self> {
        match code {
            1 => Some(Self::Left),
            2 => Some(Self::Centre),
            3 => Some(Self::Right),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Format {
    fill: char,
    align: Option<Align>,
    plus: bool,
    alternate: bool,
    zero: bool,
    width: usize,
    precision: Option<usize>,
    /// One of `xXboeE`; anything else means decimal.
    kind: char,
}

impl Format {
    fn int(&self, value: i64) -> Number {
        // Other bases show the bits, so they have no minus sign.
        let bits = |prefix, digits| Number {
            sign: self.sign(false),
            prefix: if self.alternate { prefix } else { "" },
            digits,
            ..Number::default()
        };
        let (sign, magnitude) = (self.sign(value < 0), value.unsigned_abs());
        match self.kind {
            'x' => bits("0x", format!("{value:x}")),
            'X' => bits("0x", format!("{value:X}")),
            'b' => bits("0b", format!("{value:b}")),
            'o' => bits("0o", format!("{value:o}")),
            'e' | 'E' => self.fraction(sign, self.scientific(magnitude)),
            _ => Number { sign, digits: magnitude.to_string(), ..Number::default() },
        }
    }

    fn float(&self, value: f64) -> Number {
        let sign = if value.is_nan() { "" } else { self.sign(value.is_sign_negative()) };
        let magnitude = value.abs();
        match (self.kind, self.exact_places()) {
            ('e' | 'E', _) if value.is_finite() => self.fraction(sign, self.scientific(magnitude)),
            (_, Some(places)) if value.is_finite() => self.fraction(sign, format!("{magnitude:.places$}")),
            // As `print` writes it, which keeps the `.0` that Rust's `{}` drops.
            _ => Number { sign, digits: format!("{magnitude:?}"), ..Number::default() },
        }
    }

    fn scientific(&self, magnitude: impl LowerExp + UpperExp) -> String {
        match (self.kind, self.exact_places()) {
            ('e', None) => format!("{magnitude:e}"),
            ('e', Some(places)) => format!("{magnitude:.places$e}"),
            (_, None) => format!("{magnitude:E}"),
            (_, Some(places)) => format!("{magnitude:.places$E}"),
        }
    }

    /// Completes `digits`, which have the exact places, to the whole precision.
    fn fraction(&self, sign: &'static str, mut digits: String) -> Number {
        let exponent = digits.split_off(digits.find(['e', 'E']).unwrap_or(digits.len()));
        let trailing_zeros = self.precision.map_or(0, |places| places.saturating_sub(MOST_EXACT_PLACES));
        Number { sign, prefix: "", digits, trailing_zeros, exponent }
    }

    fn exact_places(&self) -> Option<usize> {
        self.precision.map(|places| places.min(MOST_EXACT_PLACES))
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus) {
            (true, _) => "-",
            (false, true) => "+",
            (false, false) => "",
        }
    }

    fn padding(&self, characters: usize, default: Align) -> Padding {
        let missing = self.width.saturating_sub(characters);
        let before = match self.align.unwrap_or(default) {
            Align::Left => 0,
            Align::Centre => missing / 2,
            Align::Right => missing,
        };
        Padding { fill: self.fill, before, after: missing - before }
    }
}

/// The parts of a number in the order written, all of them ASCII.
#[derive(Default)]
struct Number {
    sign: &'static str,
    prefix: &'static str,
    digits: String,
    trailing_zeros: usize,
    exponent: String,
}

impl Number {
    fn len(&self) -> usize {
        let written = self.sign.len() + self.prefix.len() + self.digits.len() + self.exponent.len();
        written.saturating_add(self.trailing_zeros)
    }

    fn write<'a>(&self, call: &mut Call<'a>, format: &Format) -> Outcome<Text<'a>> {
        let most_bytes = format.padding(self.len(), Align::Right).bytes().saturating_add(self.len());
        call.build_text(most_bytes, |out| self.push_padded(out, format))
    }

    fn push_padded(&self, out: &mut String, format: &Format) {
        let leading_zeros = if format.zero { format.width.saturating_sub(self.len()) } else { 0 };
        format.padding(self.len() + leading_zeros, Align::Right).surround(out, |out| {
            out.extend([self.sign, self.prefix]);
            push_repeated(out, "0", leading_zeros);
            out.push_str(&self.digits);
            push_repeated(out, "0", self.trailing_zeros);
            out.push_str(&self.exponent);
        });
    }
}

struct Padding {
    fill: char,
    before: usize,
    after: usize,
}

impl Padding {
    fn bytes(&self) -> usize {
        (self.before + self.after).saturating_mul(self.fill.len_utf8())
    }

    fn surround(&self, out: &mut String, write: impl FnOnce(&mut String)) {
        let mut encoded = [0; 4];
        let fill = self.fill.encode_utf8(&mut encoded);
        push_repeated(out, fill, self.before);
        write(out);
        push_repeated(out, fill, self.after);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that `$values` come out of each `Format` as they do out of the Rust format beside it.
    macro_rules! agrees_with_rust {
        ($lay_out:ident, $values:expr, $($rust:literal => { $($field:ident: $setting:expr),* })*) => {$(
            let format = Format { $($field: $setting,)* ..Format { fill: ' ', ..Format::default() } };
            for value in $values {
                let mut text = String::new();
                format.$lay_out(value).push_padded(&mut text, &format);
                assert_eq!(text, format!($rust, value), "in the format {}", $rust);
            }
        )*};
    }

    #[test]
    fn ints_agree_with_rust() {
        agrees_with_rust!(int, [0, 7, -42, 1500, i64::MIN, i64::MAX],
            "{:6}" => { width: 6 }
            "{:é^+7}" => { fill: 'é', align: Some(Align::Centre), plus: true, width: 7 }
            "{:<06}" => { align: Some(Align::Left), zero: true, width: 6 }
            "{:+#010x}" => { plus: true, alternate: true, zero: true, width: 10, kind: 'x' }
            "{:#X}" => { alternate: true, kind: 'X' }
            "{:#b}" => { alternate: true, kind: 'b' }
            "{:o}" => { kind: 'o' }
            "{:.2}" => { precision: Some(2) }
            "{:9e}" => { width: 9, kind: 'e' }
            "{:.2000E}" => { precision: Some(2000), kind: 'E' }
        );
    }

    #[test]
    fn floats_agree_with_rust() {
        agrees_with_rust!(float, [0.0, -0.0, 2.5, -0.125, 1e21, 5e-324, f64::MAX, f64::NEG_INFINITY, -f64::NAN],
            "{:8?}" => { width: 8 }
            "{:.0}" => { precision: Some(0) }
            "{:+09.2}" => { plus: true, zero: true, width: 9, precision: Some(2) }
            "{:*<9.1}" => { fill: '*', align: Some(Align::Left), width: 9, precision: Some(1) }
            "{:.2000}" => { precision: Some(2000) }
            "{:E}" => { kind: 'E' }
            "{:2100.2000e}" => { width: 2100, precision: Some(2000), kind: 'e' }
        );
    }
}
