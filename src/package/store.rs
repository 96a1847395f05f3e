//! Where a package is opened from: the disk, or files that an engine has read through a file system of its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::{Package, folder, manifest, open, read_source};
use crate::Report;

/// Gathers a package and its dependencies from archives, assets or any other store, which may be asynchronous.
///
/// ```
/// use gambol::PackageFiles;
///
/// let archive = [
///     ("game/gambol.toml", "[dependencies]\nmaths = { path = \"../maths\" }"),
///     ("game/main.gam", "import maths.series\nfn main() { print(series.SUM) }"),
///     ("maths/series.gam", "const SUM = 6"),
/// ];
/// let mut files = PackageFiles::new("game");
/// while let Some(folder) = files.next_folder() {
///     for (path, text) in archive.iter().filter(|(path, _)| std::path::Path::new(path).starts_with(&folder)) {
///         files.insert(path, *text);
///     }
/// }
/// assert!(files.open().unwrap().check().is_empty());
/// ```
#[derive(Clone, Debug)]
pub struct PackageFiles {
    root: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    requested: BTreeSet<PathBuf>,
}

impl PackageFiles {
    /// Begins with the package in the folder `root`.
    pub fn new(root: impl AsRef<Path>) -> Self {
        Self { root: Store::plain(root.as_ref()), files: BTreeMap::new(), requested: BTreeSet::new() }
    }

    /// The next folder that is needed. Before asking again, [`insert`](Self::insert) every file under it that is
    /// [wanted](Self::wants). A manifest may name any path, so refuse those that lie outside the store.
    pub fn next_folder(&mut self) -> Option<PathBuf> {
        let named = |root: &PathBuf| manifest::read(Store::Memory(&self.files), root, &mut Default::default()).named;
        let mut needed = std::iter::once(self.root.clone()).chain(self.requested.iter().flat_map(named));
        let next = needed.find(|folder| !self.requested.contains(folder))?;
        self.requested.insert(next.clone());
        Some(next)
    }

    /// Whether a file of this name can be part of a package.
    pub fn wants(path: &Path) -> bool {
        folder::is_source(path) || path.ends_with(manifest::FILE_NAME)
    }

    /// Adds a file by its path in the store.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.files.insert(Store::plain(path.as_ref()), contents.into());
    }

    /// Does what [`Package::open`] does for a folder.
    pub fn open(&self) -> Result<Package, Report> {
        open::folder_in(Store::Memory(&self.files), &self.root)
    }

    /// Does what [`Package::open`] does for a file, given its path from the root: the program is that and its imports.
    pub fn open_file(&self, path: impl AsRef<Path>) -> Result<Package, Report> {
        Ok(Package { entry: Some(folder::module_name(path.as_ref())), follows_entry: true, ..self.open()? })
    }
}

#[derive(Clone, Copy, Default)]
pub enum Store<'a> {
    #[default]
    Disk,
    /// Each file by its [plain](Self::plain) path.
    Memory(&'a BTreeMap<PathBuf, Vec<u8>>),
}

impl Store<'_> {
    fn plain(path: &Path) -> PathBuf {
        folder::join_unless_link(Path::new(""), path, |_| false)
    }

    pub fn join(self, folder: &Path, relative: &Path) -> PathBuf {
        match self {
            Self::Disk => folder::join(folder, relative),
            Self::Memory(_) => folder::join_unless_link(folder, relative, |_| false),
        }
    }

    /// The one name of a folder that exists.
    pub fn canonical(self, path: &Path) -> Option<PathBuf> {
        match self {
            Self::Disk => folder::or_current(path).canonicalize().ok().filter(|canonical| canonical.is_dir()),
            Self::Memory(files) => files.keys().any(|file| file != path && file.starts_with(path)).then(|| path.into()),
        }
    }

    /// The contents of a file, unless there is no such file.
    pub fn read(self, path: &Path) -> Option<Result<Vec<u8>, String>> {
        match self {
            Self::Disk => path.exists().then(|| read_source(path)),
            Self::Memory(files) => files.get(path).cloned().map(Ok),
        }
    }

    /// What a package has to keep of a file. One on disk is read again each time.
    pub fn kept(self, path: &Path) -> Option<Vec<u8>> {
        if let Self::Memory(files) = self { files.get(path).cloned() } else { None }
    }

    /// As [`folder::sources_under`].
    pub fn sources_under(self, root: &Path, excluded: HashSet<PathBuf>) -> Result<Vec<PathBuf>, (PathBuf, io::Error)> {
        let Self::Memory(files) = self else { return folder::sources_under(root, excluded) };
        let is_foreign =
            |folder: &Path| excluded.contains(folder) || files.contains_key(&folder.join(manifest::FILE_NAME));
        let own = |path: &PathBuf| {
            let relative = path.strip_prefix(root).ok()?;
            let mut folders = path.ancestors().skip(1).take_while(|&folder| folder != root);
            let is_hidden = relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
            (folder::is_source(path) && !is_hidden && !folders.any(is_foreign)).then(|| relative.to_owned())
        };
        Ok(files.keys().filter_map(own).collect())
    }
}
