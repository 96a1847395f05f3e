//! The `.gamb` file: a unit as bytes.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | the format's version |
//! | 8 | the length of the sections |
//! | 4 | the CRC-32 of the sections |
//! | the rest | sections: a tag of 4 bytes, a length of 8, then that many bytes in postcard's encoding |
//!
//! Numbers in headers are little-endian. A reader skips a section that it does not know if its tag starts with a small
//! letter, and refuses the file otherwise. So the format can gain sections without a new version.

mod strip;

use std::fmt;

use crate::Unit;

/// The first bytes of every bundle. They are not valid UTF-8, and show a transfer that changed line ends.
pub const MAGIC: [u8; 8] = *b"\x89GAMB\r\n\x1a";
/// The version that this crate writes and reads. It grows whenever the encoding of a known section changes.
pub const VERSION: u32 = 1;

type Tag = [u8; 4];

const UNIT: Tag = *b"UNIT";

/// Why bytes cannot be read as a bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BundleError {
    /// They do not start with [`MAGIC`].
    NotABundle,
    /// They end early.
    Truncated,
    /// They have this version, which is not [`VERSION`].
    Version(u32),
    /// They have a section with this tag, which cannot be skipped.
    UnknownSection(String),
    /// They are not what was written, for this reason.
    Damaged(&'static str),
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABundle => f.write_str("the file is not a Gambol bundle"),
            Self::Truncated => f.write_str("the bundle is truncated"),
            Self::Version(found) => {
                let (age, remedy) =
                    if *found > VERSION { ("a newer", "update Gambol") } else { ("an older", "build it again") };
                write!(f, "the bundle has {age} format (version {found}, not {VERSION}); {remedy}")
            }
            Self::UnknownSection(tag) => write!(f, "the bundle has a newer section, `{tag}`; update Gambol"),
            Self::Damaged(reason) => write!(f, "the bundle is damaged: {reason}"),
        }
    }
}

impl std::error::Error for BundleError {}

/// Whether `bytes` start as a bundle does.
pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// Writes `unit` as a bundle. Equal units give equal bytes.
pub fn encode(unit: &Unit) -> Vec<u8> {
    let content = postcard::to_allocvec(unit).expect("a unit holds only what postcard can write");
    frame(&[(UNIT, &content)])
}

/// Reads a bundle. The checksum finds accidents only, so the unit must still be [verified](crate::verify).
pub fn decode(bytes: &[u8]) -> Result<Unit, BundleError> {
    let mut sections = checked_sections(bytes)?;
    let mut unit = None;
    while !sections.is_empty() {
        match take_section(&mut sections).ok_or(BundleError::Damaged("a section runs past its end"))? {
            (UNIT, _) if unit.is_some() => return Err(BundleError::Damaged("it holds two units")),
            (UNIT, content) => match postcard::take_from_bytes(content) {
                Ok((read, [])) => unit = Some(read),
                _ => return Err(BundleError::Damaged("its unit cannot be read")),
            },
            (tag, _) if tag[0].is_ascii_lowercase() => {}
            (tag, _) => return Err(BundleError::UnknownSection(tag.escape_ascii().to_string())),
        }
    }
    unit.ok_or(BundleError::Damaged("it holds no unit"))
}

fn frame(sections: &[(Tag, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (tag, content) in sections {
        body.extend(tag);
        body.extend((content.len() as u64).to_le_bytes());
        body.extend(*content);
    }
    let (length, checksum) = (body.len() as u64, crc32fast::hash(&body));
    [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
}

/// Checks the header, and gives what follows it.
fn checked_sections(bytes: &[u8]) -> Result<&[u8], BundleError> {
    let Some(mut rest) = bytes.strip_prefix(&MAGIC) else {
        let cut_short = !bytes.is_empty() && MAGIC.starts_with(bytes);
        return Err(if cut_short { BundleError::Truncated } else { BundleError::NotABundle });
    };
    let version = take(&mut rest).map(u32::from_le_bytes).ok_or(BundleError::Truncated)?;
    if version != VERSION {
        return Err(BundleError::Version(version));
    }
    let length = take(&mut rest).map(u64::from_le_bytes).ok_or(BundleError::Truncated)?;
    let checksum = take(&mut rest).map(u32::from_le_bytes).ok_or(BundleError::Truncated)?;
    match (rest.len() as u64).cmp(&length) {
        std::cmp::Ordering::Less => Err(BundleError::Truncated),
        std::cmp::Ordering::Greater => Err(BundleError::Damaged("it is longer than its header says")),
        std::cmp::Ordering::Equal if crc32fast::hash(rest) == checksum => Ok(rest),
        std::cmp::Ordering::Equal => Err(BundleError::Damaged("its checksum does not match")),
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_section<'a>(bytes: &mut &'a [u8]) -> Option<(Tag, &'a [u8])> {
    let tag = take(bytes)?;
    let length = usize::try_from(u64::from_le_bytes(take(bytes)?)).ok()?;
    Some((tag, bytes.split_off(..length)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit() -> Unit {
        crate::assemble("fn main()\n text: string = Const(\"hi\")\n Fault text @3\n Unreachable").unwrap()
    }

    #[test]
    fn a_unit_comes_back_as_it_was() {
        let bytes = encode(&unit());
        assert!(is_bundle(&bytes));
        assert_eq!(decode(&bytes), Ok(unit()));
        assert_eq!(encode(&decode(&bytes).unwrap()), bytes);
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = encode(&unit());
        for length in 1..bytes.len() {
            assert_eq!(decode(&bytes[..length]), Err(BundleError::Truncated));
        }
        for bit in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&flipped).is_err(), "bit {bit}");
        }
        assert!(matches!(decode(&[&bytes[..], b"\n"].concat()), Err(BundleError::Damaged(_))));
        assert_eq!(decode(b"fn main() {}"), Err(BundleError::NotABundle));
    }

    #[test]
    fn a_newer_version_is_named() {
        let mut bytes = encode(&unit());
        bytes[MAGIC.len()] += 1;
        let message = decode(&bytes).unwrap_err().to_string();
        assert!(message.contains(&format!("a newer format (version {}", VERSION + 1)), "{message}");
    }

    #[test]
    fn only_an_optional_section_may_be_unknown() {
        let content = postcard::to_allocvec(&unit()).unwrap();
        assert_eq!(decode(&frame(&[(*b"note", b"text"), (UNIT, &content)])), Ok(unit()));
        let required = frame(&[(UNIT, &content), (*b"MORE", b"")]);
        assert_eq!(decode(&required), Err(BundleError::UnknownSection("MORE".into())));
        assert_eq!(decode(&frame(&[])), Err(BundleError::Damaged("it holds no unit")));
        assert_eq!(decode(&frame(&[(UNIT, &content[1..])])), Err(BundleError::Damaged("its unit cannot be read")));
    }
}
