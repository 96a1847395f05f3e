//! A program and its bundle as one file.
//!
//! The file is a copy of a runner, then the bundle, then the bundle's length as 8 little-endian bytes, then [`MARK`].
//! Systems load a program from its start, and ignore what follows it.
//!
//! A file that is cut short loses its mark, and would pass for a runner that never had a bundle. So the copy also has one
//! byte changed inside the runner, in its [`LABEL`].

use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::{Bundle, BundleError, files};

const MARK: [u8; 8] = *b"\x89GAMBEXE";
const TRAILER_BYTES: u64 = 16;

/// Its last byte says whether the program should carry a bundle. Every use is through `black_box`, so that the runner has
/// these bytes in one place, and reads them from there.
static LABEL: [u8; 32] = *b"\x89Gambol runner, with a bundle: N";
const CARRIES: u8 = b'Y';

/// Changes the label in the bytes of a runner. On macOS a program whose signed pages have changed does not start at all.
fn label(runner: &mut [u8]) {
    let label = black_box(&LABEL);
    if cfg!(not(target_os = "macos"))
        && let Some(start) = runner.windows(label.len()).position(|bytes| bytes == label)
    {
        runner[start + label.len() - 1] = CARRIES;
    }
}

impl Bundle {
    /// Writes a copy of the program `runner` that carries this bundle, which it finds by [`attached`](Self::attached).
    /// The file at `path` is replaced in one step.
    pub fn write_executable(&self, runner: impl AsRef<Path>, path: impl AsRef<Path>) -> Result<(), BundleError> {
        let write = || {
            let (mut program, bundle) = (std::fs::read(&runner)?, self.to_bytes());
            label(&mut program);
            let contents = [&program[..], &bundle, &(bundle.len() as u64).to_le_bytes(), &MARK].concat();
            files::replace(path.as_ref(), &contents, Some(runner.as_ref().metadata()?.permissions()))
        };
        write().map_err(BundleError::Write)
    }

    /// The bundle that the running program carries, if it was written with one.
    pub fn attached() -> Option<Result<Self, BundleError>> {
        let should_carry = black_box(&LABEL).last() == Some(&CARRIES);
        match std::env::current_exe().and_then(File::open) {
            Ok(file) => Self::at_end_of(file).or(should_carry.then_some(Err(BundleError::Detached))),
            Err(error) => should_carry.then_some(Err(BundleError::Read(error))),
        }
    }

    fn at_end_of(mut file: File) -> Option<Result<Self, BundleError>> {
        let mut trailer = [[0; 8]; 2];
        let end = file.seek(SeekFrom::End(-TRAILER_BYTES.cast_signed())).ok()?;
        file.read_exact(trailer.as_flattened_mut()).ok().filter(|()| trailer[1] == MARK)?;
        let mut read = |length: u64| -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(end.saturating_sub(length)))?;
            (&file).take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        Some(read(u64::from_le_bytes(trailer[0])).map_err(BundleError::Read).and_then(|bytes| Self::from_bytes(&bytes)))
    }
}
