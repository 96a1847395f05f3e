//! Reads the values of flags. Each error follows "invalid value" in a message.

use std::path::{Path, PathBuf};

pub fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number that is not negative, and fits in 64 bits")
}

/// A decimal or a fraction.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let (dividend, divisor) = text.split_once('/').unwrap_or((text, "1"));
    let quotient = dividend.parse::<f64>().and_then(|dividend| Ok(dividend / divisor.parse::<f64>()?));
    let is_duration = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
    quotient.ok().filter(is_duration).ok_or("expected a number of seconds above zero, such as `0.02` or `1/30`")
}

/// A whole number with a binary unit, or without one.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let (count, unit) = text.split_at(text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len()));
    let power = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let (count, power) =
        count.parse::<usize>().ok().zip(power).ok_or("expected a size such as `512K`, `64M` or `2G`")?;
    count.checked_mul(1 << power).ok_or("that is more than this machine can address")
}

pub fn bundle_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_source = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gam"))
        || path.ends_with("gambol.toml");
    if is_source { Err("that names a source file; a bundle's name ends in `.gamb`") } else { Ok(path) }
}

pub fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_picture = text.to_ascii_lowercase().ends_with(".png");
    if is_picture { Ok(text.into()) } else { Err("a screenshot's name ends in `.png`") }
}

pub fn save_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_program =
        [".gam", ".cues", ".gamb", "gambol.toml"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    if is_program || std::env::current_exe().is_ok_and(|own| is_same_file(&own, text.as_ref())) {
        return Err("that names a file of the program, which a save would replace");
    }
    Ok(text.into())
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
