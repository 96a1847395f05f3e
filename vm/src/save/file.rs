//! A save as bytes. `docs/saves.md` describes the format.

use super::error::{LoadError, Loading};
use super::image::Image;

/// Not valid UTF-8, and changed by a transfer that converts line ends.
const MAGIC: [u8; 8] = *b"\x89GAMS\r\n\x1a";
pub(super) const VERSION: u32 = 1;

pub(super) fn encode(image: &Image) -> Vec<u8> {
    let body = body(image);
    let (length, checksum) = (body.len() as u64, crc32fast::hash(&body));
    [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
}

pub(super) fn body(image: &Image) -> Vec<u8> {
    postcard::to_allocvec(image).expect("an image holds only what postcard can write")
}

/// The checksum finds accidents only, so nothing in the image is to be trusted.
pub(super) fn decode(bytes: &[u8]) -> Loading<Image> {
    let Some(mut rest) = bytes.strip_prefix(&MAGIC) else {
        return Err(if MAGIC.starts_with(bytes) { LoadError::Truncated } else { LoadError::NotASave });
    };
    match u32::from_le_bytes(take(&mut rest)?) {
        VERSION => {}
        other => return Err(LoadError::Version(other)),
    }
    let (length, checksum) = (u64::from_le_bytes(take(&mut rest)?), u32::from_le_bytes(take(&mut rest)?));
    if (rest.len() as u64) < length {
        return Err(LoadError::Truncated);
    }
    if rest.len() as u64 != length || crc32fast::hash(rest) != checksum {
        return Err(LoadError::Damaged("its checksum does not match"));
    }
    match postcard::take_from_bytes(rest) {
        Ok((image, [])) => Ok(image),
        _ => Err(LoadError::Damaged("its contents cannot be read")),
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Loading<[u8; N]> {
    bytes.split_off(..N).and_then(|taken| taken.try_into().ok()).ok_or(LoadError::Truncated)
}
