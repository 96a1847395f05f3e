//! The source of the library and of the `play` modules as files, since an editor can go to a definition only in one.
//!
//! The source is part of the binary. A file is written to the user's cache when something first points into it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gambol_stdlib::MODULES;

use crate::places::shown;

/// What the paths of these files start with in the compiler.
const PREFIXES: [&str; 2] = ["<library>/", "<host>/"];

/// The text of each by its path in the compiler.
static SOURCES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let path = |prefix: &str, module: &str| format!("{prefix}{}.gam", module.replace('.', "/"));
    let [library, host] = PREFIXES;
    let play = gambol_play::host().declarations().into_iter().map(|(module, text)| (path(host, &module), text));
    MODULES.iter().map(|&(module, text)| (path(library, module), text.to_owned())).chain(play).collect()
});

/// It is named after the contents, so that two versions of Gambol never share a file.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(variable("HOME")?.join(".cache"))).unwrap_or_else(std::env::temp_dir);
    let mut hasher = DefaultHasher::new();
    SOURCES.hash(&mut hasher);
    cache.join("gambol").join(format!("library-{:016x}", hasher.finish()))
});

pub fn is_source_path(path: &str) -> bool {
    PREFIXES.iter().any(|prefix| path.starts_with(prefix))
}

/// The compiler's path for `file`, if that is one of these.
pub fn source_path(file: &Path) -> Option<String> {
    let relative = shown(file.strip_prefix(&*FOLDER).ok()?);
    PREFIXES.iter().map(|prefix| format!("{prefix}{relative}")).find(|path| SOURCES.contains_key(path))
}

/// The file that holds the source at `path`, unless it cannot be written.
pub fn file(path: &str) -> Option<PathBuf> {
    let (text, file) = (SOURCES.get(path)?, FOLDER.join(path.split_once('/')?.1));
    if fs::read(&file).ok().as_deref() != Some(text.as_bytes()) {
        fs::create_dir_all(file.parent()?).and_then(|()| fs::write(&file, text)).ok()?;
    }
    Some(file)
}
