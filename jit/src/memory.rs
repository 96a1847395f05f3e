//! Memory for machine code, in regions that are filled from the front and freed together.
//!
//! No address is ever both writable and executable, and a page from which another thread may be running is never made
//! writable. Where the system can map one region twice, code is written through one view and run through the other, so
//! functions share pages and cost no system call. Elsewhere each function starts a page, which is then sealed.

use std::ffi::c_void;
use std::io;

use region::Protection;
use wasmtime_internal_jit_icache_coherence as instruction_cache;

/// It is only address space until it is filled, and well within the reach of a direct call on every processor.
const REGION_BYTES: usize = 8 << 20;
/// A cache line, which is more than Cranelift asks for a function or its constants.
const ALIGNMENT: usize = 64;

/// All the machine code of one program.
#[derive(Default)]
pub(crate) struct CodeMemory {
    /// Code is added to the last.
    regions: Vec<Region>,
}

impl CodeMemory {
    /// Makes sure that `bytes` of code can be appended, and gives the address at which they will run.
    pub fn make_room(&mut self, bytes: usize) -> io::Result<usize> {
        if let Some(region) = self.regions.last().filter(|region| bytes <= region.size - region.used) {
            return Ok(region.start + region.used);
        }
        let size = bytes.next_multiple_of(REGION_BYTES);
        let region = Region::with_two_views(size).or_else(|_| Region::with_one_view(size))?;
        Ok(self.regions.push_mut(region).start)
    }

    /// Whether a direct call reaches `address` from where the next code goes.
    pub fn is_near(&self, address: usize) -> bool {
        self.regions.last().is_some_and(|region| (region.start..region.start + region.size).contains(&address))
    }

    /// Adds code for which room has been made. Once this returns, any thread may run it.
    pub fn append(&mut self, code: &[u8]) -> io::Result<()> {
        self.regions.last_mut().ok_or(io::ErrorKind::OutOfMemory)?.append(code)
    }
}

struct Region {
    /// Where its code runs.
    start: usize,
    size: usize,
    used: usize,
    views: Views,
}

enum Views {
    #[cfg(target_os = "linux")]
    Two {
        writable: memmap2::MmapMut,
        _executable: memmap2::Mmap,
    },
    One(memmap2::MmapRaw),
}

impl Region {
    #[cfg(target_os = "linux")]
    fn with_two_views(size: usize) -> io::Result<Self> {
        use std::os::fd::FromRawFd;

        // SAFETY: the name ends in a zero, and a descriptor that the call gives has no other owner.
        let file = unsafe {
            match libc::memfd_create(c"gambol-code".as_ptr(), libc::MFD_CLOEXEC) {
                -1 => return Err(io::Error::last_os_error()),
                descriptor => std::fs::File::from_raw_fd(descriptor),
            }
        };
        file.set_len(size as u64)?;
        // SAFETY: the file has no name and is closed here, so only these views reach it, and Rust reads neither.
        let (writable, executable) =
            unsafe { (memmap2::MmapMut::map_mut(&file)?, memmap2::MmapOptions::new().map_exec(&file)?) };
        let start = executable.as_ptr().expose_provenance();
        Ok(Self { start, size, used: 0, views: Views::Two { writable, _executable: executable } })
    }

    #[cfg(not(target_os = "linux"))]
    fn with_two_views(_size: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn with_one_view(size: usize) -> io::Result<Self> {
        let pages = memmap2::MmapRaw::from(memmap2::MmapMut::map_anon(size)?);
        Ok(Self { start: pages.as_ptr().expose_provenance(), size, used: 0, views: Views::One(pages) })
    }

    fn append(&mut self, code: &[u8]) -> io::Result<()> {
        assert!(code.len() <= self.size - self.used);
        let address = std::ptr::with_exposed_provenance::<c_void>(self.start + self.used);
        let granule = match &mut self.views {
            #[cfg(target_os = "linux")]
            Views::Two { writable, .. } => {
                writable[self.used..][..code.len()].copy_from_slice(code);
                ALIGNMENT
            }
            // SAFETY: the pages from `used` on are still writable, hold nothing, and have room for the code.
            Views::One(pages) => unsafe {
                pages.as_mut_ptr().add(self.used).copy_from_nonoverlapping(code.as_ptr(), code.len());
                region::protect(address, code.len(), Protection::READ_EXECUTE).map_err(io::Error::other)?;
                region::page::size()
            },
        };
        self.used += code.len().next_multiple_of(granule);
        // SAFETY: the range is mapped, and no thread runs it yet.
        unsafe { instruction_cache::clear_cache(address, code.len()) }.map_err(io::Error::other)?;
        instruction_cache::pipeline_flush_mt().map_err(io::Error::other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn protection_at(address: usize) -> Protection {
        region::query(std::ptr::with_exposed_provenance::<u8>(address)).unwrap().protection()
    }

    #[test]
    fn appended_code_is_executable_and_not_writable() {
        for region in [Region::with_two_views(REGION_BYTES), Region::with_one_view(REGION_BYTES)].into_iter().flatten()
        {
            let mut memory = CodeMemory { regions: vec![region] };
            for byte in [1, 2] {
                let address = memory.make_room(100).unwrap();
                memory.append(&[byte; 100]).unwrap();
                assert_eq!(protection_at(address), Protection::READ_EXECUTE);
                // SAFETY: these bytes have just been appended.
                assert_eq!(unsafe { *std::ptr::with_exposed_provenance::<[u8; 100]>(address) }, [byte; 100]);
            }
        }
    }

    #[test]
    fn code_that_does_not_fit_starts_a_region_of_any_size() {
        let mut memory = CodeMemory::default();
        let first = memory.make_room(1).unwrap();
        memory.append(&[0]).unwrap();
        assert!(memory.is_near(first));
        let second = memory.make_room(REGION_BYTES + 1).unwrap();
        memory.append(&vec![0; REGION_BYTES + 1]).unwrap();
        assert!(memory.is_near(second) && !memory.is_near(first));
    }
}
