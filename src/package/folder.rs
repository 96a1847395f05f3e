//! Finds source files in folders.
//!
//! Names are compared with a folder's listing and never handed to the file system, so an import in the wrong letter
//! case fails everywhere, and not only after the game has moved to Linux.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use gambol_compiler::source::normalised;
use gambol_compiler::syntax::CUES_EXTENSION;

use super::manifest;

/// The extension of a source file.
pub const EXTENSION: &str = "gam";

/// `path`, or `.` if it is empty. The current folder is kept as the empty path, so that its files show without `./`.
pub fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// `folder` joined with `relative`, without any `.`, and without any `..` that can go without changing its meaning.
pub fn join(folder: &Path, relative: &Path) -> PathBuf {
    join_unless_link(folder, relative, Path::is_symlink)
}

/// Does the same, in a file system whose links `is_link` knows.
pub fn join_unless_link(folder: &Path, relative: &Path, is_link: fn(&Path) -> bool) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in folder.join(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if joined.file_name().is_some() && !is_link(&joined) => drop(joined.pop()),
            _ => joined.push(component),
        }
    }
    joined
}

/// The module of the file at `relative` in its package: `ai.steering` for `ai/steering.gam`.
pub fn module_name(relative: &Path) -> String {
    let without_extension = relative.with_extension("");
    let segments: Vec<_> =
        without_extension.iter().filter(|&segment| segment != ".").map(|segment| segment.to_string_lossy()).collect();
    normalised(&segments.join(".")).into_owned()
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION || extension == CUES_EXTENSION)
}

/// The names in `folder`, in order. Hidden ones, such as `.git` and editors' lock files, are left out.
fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = or_current(folder).read_dir()?.map(|entry| Ok(PathBuf::from(entry?.file_name())));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_os_str().as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names)
}

/// The paths from `root` of all source files under it, but for those in another package or in a folder of `excluded`,
/// whose paths are canonical. The error names the folder that cannot be read.
pub fn sources_under(root: &Path, mut excluded: HashSet<PathBuf>) -> Result<Vec<PathBuf>, (PathBuf, io::Error)> {
    let (mut sources, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(relative) = folders.pop() {
        let folder = join(root, &relative);
        let in_folder = |error| (folder.clone(), error);
        // Entering each folder only once keeps a loop of links finite.
        let is_new = excluded.insert(or_current(&folder).canonicalize().map_err(in_folder)?);
        if relative != Path::new("") && (!is_new || folder.join(manifest::FILE_NAME).is_file()) {
            continue;
        }
        for name in listing(&folder).map_err(in_folder)? {
            if folder.join(&name).is_dir() {
                folders.push(relative.join(name));
            } else if is_source(&name) {
                sources.push(relative.join(name));
            }
        }
    }
    sources.sort();
    Ok(sources)
}

/// The modules of the `.cues` files that stand directly in `folder`.
pub fn cues_in(folder: &Path) -> Vec<String> {
    let is_cues = |name: &&PathBuf| name.extension().is_some_and(|extension| extension == CUES_EXTENSION);
    listing(folder).unwrap_or_default().iter().filter(is_cues).map(|name| module_name(name)).collect()
}

/// The file of `module` under `root`, or else the modules that stand where it would, whatever the letter case.
pub fn search(root: &Path, module: &str) -> Result<PathBuf, Vec<String>> {
    let mut relative = PathBuf::new();
    let folders = module.rsplit_once('.').into_iter().flat_map(|(folders, _)| folders.split('.'));
    for segment in folders {
        let names = listing(&root.join(&relative)).unwrap_or_default();
        let spelling = |name: &PathBuf| normalised(&name.to_string_lossy()).into_owned();
        let alike = names.iter().filter(|name| spelling(name).to_lowercase() == segment.to_lowercase());
        relative.push(alike.min_by_key(|name| spelling(name) != segment).ok_or_else(Vec::new)?);
    }
    let names = listing(&root.join(&relative)).unwrap_or_default();
    let sources: Vec<PathBuf> = names.iter().filter(|name| is_source(name)).map(|name| relative.join(name)).collect();
    match sources.iter().find(|source| module_name(source) == module) {
        Some(source) => Ok(root.join(source)),
        None => Err(sources.iter().map(|source| module_name(source)).collect()),
    }
}
