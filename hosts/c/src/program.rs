//! Programs: scripts that have been compiled or loaded, and linked with a host.

use std::mem::MaybeUninit;
use std::path::Path;

use gambol::{Backend, Bundle, Host, Package, Program, ProgramError, Settings};

use crate::foreign::{GambolBytes, GambolString, array, growing, place};
use crate::host::{GambolHost, HOSTS};
use crate::registry::{Registry, lock};
use crate::status::{Failure, GambolStatus, Outcome, guard, guard_with_warnings};

pub(crate) static PROGRAMS: Registry<Program> = Registry::new("the program");

/// Scripts that are ready to run. Worlds on any number of threads can share one. An `id` of zero is null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolProgram {
    pub id: u64,
}

/// A flag of `GambolSource`: counts fuel, without which a world can have no budget of it.
pub const GAMBOL_COUNT_FUEL: u64 = 1;
/// A flag of `GambolSource`: makes no machine code.
pub const GAMBOL_INTERPRET: u64 = 2;

/// Where a program comes from. Set one of `path`, `files` and `bundle`.
#[repr(C)]
pub struct GambolSource {
    size: usize,
    /// A package folder, a `.gam` file or a `.gamb` bundle.
    path: GambolString,
    /// Source in memory: for each file, its path from the package's root and its text.
    files: GambolPairs,
    /// The contents of a `.gamb` file.
    bundle: GambolBytes,
    /// For each mod to compile with the source, its name and its folder.
    mods: GambolPairs,
    /// Any of `GAMBOL_COUNT_FUEL` and `GAMBOL_INTERPRET`.
    flags: u64,
}

/// An array of pairs. With a `count` of zero, `at` may be null.
#[repr(C)]
pub struct GambolPairs {
    at: *const GambolPair,
    count: usize,
}

/// A name, and the text that goes with it.
#[repr(C)]
pub struct GambolPair {
    name: GambolString,
    text: GambolString,
}

/// Compiles or loads scripts, and links them with `host`. After `GAMBOL_OK`, `gambol_message` has any warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gambol_program_new(
    host: GambolHost,
    source: *const GambolSource,
    program: Option<&mut MaybeUninit<GambolProgram>>,
) -> GambolStatus {
    guard_with_warnings(|| {
        // SAFETY: C vouches for it.
        let (source, program) = (unsafe { growing(source, "`source`") }?, place(program, "`program`")?);
        if source.flags & !(GAMBOL_COUNT_FUEL | GAMBOL_INTERPRET) != 0 {
            return Err(Failure::argument("`flags` has a bit that only a newer library knows"));
        }
        let backend = if source.flags & GAMBOL_INTERPRET == 0 { Backend::Auto } else { Backend::Interpreter };
        let mut settings = Settings::default();
        settings.fuel = (source.flags & GAMBOL_COUNT_FUEL != 0).then_some(u64::MAX);
        // Other threads need not wait for the compiler.
        let host = lock(&*HOSTS.get(host.id)?).clone();
        let (bundle, warnings) = source.bundle(&host)?;
        let linked = host.link(bundle, backend, &settings).map_err(ProgramError::from)?;
        program.write(GambolProgram { id: PROGRAMS.add(linked) });
        Ok(warnings)
    })
}

/// Frees a program. Its worlds go on.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_program_free(program: GambolProgram) -> GambolStatus {
    guard(|| PROGRAMS.remove(program.id).map(drop))
}

impl GambolSource {
    /// The bytecode, and the compiler's warnings.
    fn bundle(&self, host: &Host) -> Outcome<(Bundle, String)> {
        let (path, files) = (self.path.optional("`path`")?.map(Path::new), self.files.get("`files`")?);
        let (bytes, mods) = (self.bundle.is_given().then_some(self.bundle.get("`bundle`")?), self.mods.get("`mods`")?);
        let is_bundle = |path: &Path| path.extension().is_some_and(|extension| extension == Bundle::EXTENSION);
        let loaded = match (path, &files[..], bytes) {
            (Some(path), [], None) if is_bundle(path) => Bundle::read(path),
            (None, [], Some(bytes)) => Bundle::from_bytes(bytes),
            (Some(path), [], None) => {
                return Ok(compile(host, Package::open(path).map_err(ProgramError::from)?, &mods)?);
            }
            (None, [_, ..], None) => return Ok(compile(host, Package::from_sources(files), &mods)?),
            _ => return Err(Failure::argument("a source needs just one of `path`, `files` and `bundle`")),
        };
        if !mods.is_empty() {
            return Err(Failure::argument("a mod is compiled with the game's source, and cannot join a bundle"));
        }
        Ok((loaded.map_err(ProgramError::from)?, String::new()))
    }
}

fn compile(host: &Host, mut package: Package, mods: &[(&str, &str)]) -> Result<(Bundle, String), ProgramError> {
    mods.iter().try_for_each(|(name, folder)| package.add_mod(name, folder))?;
    let compiled = host.compile(&package)?;
    let warnings = if compiled.report.is_empty() { String::new() } else { compiled.report.to_string() };
    Ok((compiled.bundle, warnings))
}

impl GambolPairs {
    fn get(&self, what: &str) -> Outcome<Vec<(&str, &str)>> {
        // SAFETY: C vouches for these.
        let (pairs, what) = (unsafe { array(self.at, self.count, what) }?, format!("a text in {what}"));
        pairs.iter().map(|pair| Ok((pair.name.get(&what)?, pair.text.get(&what)?))).collect()
    }
}
