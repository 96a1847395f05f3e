//! The numbers of which saved values are made.

use super::error::{LoadError, Loading};

const CUT_SHORT: LoadError = LoadError::Damaged("a value is cut short");

#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn flag(&mut self, flag: bool) {
        self.0.push(flag.into());
    }

    /// Seven bits to a byte, the lowest first.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// The sign goes in the lowest bit, so that a small negative number is short too.
    pub fn int(&mut self, int: i64) {
        self.number((int << 1 ^ int >> 63) as u64);
    }

    /// The place of an entity or task, then its generation.
    pub fn key(&mut self, key: u64) {
        self.number(key & u64::from(u32::MAX));
        self.number(key >> 32);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn bytes<const N: usize>(&mut self) -> Loading<[u8; N]> {
        let Some((taken, rest)) = self.0.split_first_chunk() else { return Err(CUT_SHORT) };
        self.0 = rest;
        Ok(*taken)
    }

    pub fn flag(&mut self) -> Loading<bool> {
        self.bytes().map(|[byte]| byte != 0)
    }

    pub fn number(&mut self) -> Loading<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.bytes()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(LoadError::Damaged("a number is too long"))
    }

    /// A position in some table. One that is too large for any stays too large.
    pub fn position(&mut self) -> Loading<u32> {
        self.number().map(|number| number.try_into().unwrap_or(u32::MAX))
    }

    /// The number of elements that follow, each of which takes a byte at least.
    pub fn count(&mut self) -> Loading<usize> {
        usize::try_from(self.number()?).ok().filter(|&count| count <= self.0.len()).ok_or(CUT_SHORT)
    }

    pub fn int(&mut self) -> Loading<i64> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    pub fn key(&mut self) -> Loading<u64> {
        Ok(self.number()? & u64::from(u32::MAX) | self.number()? << 32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ints_come_back_as_they_were() {
        for int in [0, 1, -1, 63, 64, -65, i64::MAX, i64::MIN] {
            let mut writer = Writer::default();
            writer.int(int);
            assert_eq!(Reader(&writer.0).int().unwrap(), int);
        }
        assert!(Reader(&[0x80; 11]).number().is_err());
    }
}
