//! The library's source as files, since an editor can go to a definition only in one.
//!
//! The source is part of the binary. A file is written to the user's cache when something first points into it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gambol_stdlib::MODULES;

use crate::places::shown;

/// What the paths of the library's files start with in the compiler.
const PREFIX: &str = "<library>/";

/// It is named after the contents, so that two versions of Gambol never share a file.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(variable("HOME")?.join(".cache"))).unwrap_or_else(std::env::temp_dir);
    let mut hasher = DefaultHasher::new();
    MODULES.hash(&mut hasher);
    cache.join("gambol").join(format!("library-{:016x}", hasher.finish()))
});

pub fn is_source_path(path: &str) -> bool {
    path.starts_with(PREFIX)
}

/// The compiler's path for `file`, if that is one of the library's.
pub fn source_path(file: &Path) -> Option<String> {
    Some(format!("{PREFIX}{}", shown(file.strip_prefix(&*FOLDER).ok()?)))
}

/// The file that holds the library's source at `path`, unless it cannot be written.
pub fn file(path: &str) -> Option<PathBuf> {
    let relative = path.strip_prefix(PREFIX)?;
    let module = relative.strip_suffix(".gam")?.replace('/', ".");
    let (file, (_, text)) = (FOLDER.join(relative), MODULES.iter().find(|(name, _)| *name == module)?);
    if fs::read(&file).ok().as_deref() != Some(text.as_bytes()) {
        fs::create_dir_all(file.parent()?).and_then(|()| fs::write(&file, text)).ok()?;
    }
    Some(file)
}
