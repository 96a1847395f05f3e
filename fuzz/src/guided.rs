//! What the cargo-fuzz targets in `fuzz/guided` do with an input. They panic where a property does not hold.

use gambol_bytecode::bundle::MAGIC;

use crate::Property;

/// Checks any bytes as a source file.
pub fn source(bytes: &[u8]) {
    insist("text", bytes);
}

/// Checks any bytes as a bundle, as they are, and again with a checksum that fits them.
pub fn bundle(bytes: &[u8]) {
    let Some((header, sections)) = bytes.split_at_checked(MAGIC.len() + 16) else { return insist("bundles", bytes) };
    let (length, checksum) = (sections.len() as u64, crc32fast::hash(sections));
    let sealed = [&header[..MAGIC.len() + 4], &length.to_le_bytes(), &checksum.to_le_bytes(), sections].concat();
    if sealed != bytes {
        insist("bundles", bytes);
    }
    insist("bundles", &sealed);
}

fn insist(property: &str, file: &[u8]) {
    if let Err(reason) = Property::named(property).expect("there is such a property").check(file) {
        panic!("{reason}");
    }
}
