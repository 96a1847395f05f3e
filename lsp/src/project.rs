//! One program: which files it has on disk and in buffers, and their analysis.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use gambol::Package;
use gambol::internal::details;
use gambol_compiler::diagnostics::Report;
use gambol_compiler::editor::Workspace;
use gambol_compiler::source::normalised;
use gambol_compiler::{ModuleFile, Modules};
use gambol_stdlib::MODULES;
use tower_lsp_server::ls_types::Diagnostic;

use crate::document::Document;
use crate::library;
use crate::places::shown;

const MANIFEST: &str = "gambol.toml";
const ENTRY: &str = "main.gam";

/// What `gambol check` would be given for a program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Package(PathBuf),
    Lone(PathBuf),
}

impl Root {
    /// The package that `folder` is part of: the nearest with a manifest, or else with a `main.gam`. That name is
    /// common enough to turn up in a home folder, so it counts only inside the editor's `workspaces`.
    pub fn around(folder: &Path, workspaces: &[PathBuf]) -> Option<Self> {
        let mut above = folder.ancestors().filter(|folder| folder.is_absolute());
        let is_open = |folder: &Path| workspaces.iter().any(|workspace| folder.starts_with(workspace));
        let root = above.clone().find(|folder| folder.join(MANIFEST).is_file());
        let root = root.or_else(|| above.find(|folder| is_open(folder) && folder.join(ENTRY).is_file()));
        root.map(|root| Self::Package(root.to_owned()))
    }

    fn path(&self) -> &Path {
        let (Self::Package(path) | Self::Lone(path)) = self;
        path
    }

    fn folder(&self) -> &Path {
        match self {
            Self::Package(folder) => folder,
            Self::Lone(file) => file.parent().unwrap_or(file),
        }
    }
}

pub struct Project {
    pub workspace: Workspace,
    /// Why the package cannot be opened. Then its buffers are analysed by themselves, and only this is reported.
    pub refusal: Option<Report>,
    /// Whether its errors have yet to be looked for or published.
    pub is_stale: bool,
    /// The errors and warnings by path.
    pub diagnostics: BTreeMap<String, Vec<Diagnostic>>,
    pub whole_check: WholeCheck,
    files: Files,
    /// When each file on disk was last changed, and its size.
    stamps: BTreeMap<String, Option<(SystemTime, u64)>>,
}

/// How far the program has been taken through all of `gambol check`, on a thread of its own.
pub enum WholeCheck {
    Due,
    Running { thread: JoinHandle<Report>, is_outdated: bool },
    Done,
}

impl Project {
    pub fn open(root: &Root, documents: &BTreeMap<String, Document>) -> Self {
        let (files, refusal) = Files::find(root, documents);
        let workspace = Workspace::new(Box::new(files.clone()), MODULES);
        let (diagnostics, stamps) = Default::default();
        let mut project =
            Self { workspace, refusal, is_stale: true, diagnostics, whole_check: WholeCheck::Due, files, stamps };
        documents.iter().for_each(|(path, document)| project.set_text(path, document));
        project.stamps = project.read_stamps(root);
        project
    }

    pub fn set_text(&mut self, path: &str, document: &Document) {
        if !library::is_source_path(path) {
            self.workspace.set_text(path, document.source());
        }
        self.is_stale = true;
        match &mut self.whole_check {
            WholeCheck::Running { is_outdated, .. } => *is_outdated = true,
            other => *other = WholeCheck::Due,
        }
    }

    pub fn has_file(&mut self, path: &str) -> bool {
        self.workspace.view().file(path).is_some()
    }

    /// Whether a file that no buffer stands in for has been made, changed or deleted since this was last asked.
    pub fn has_changed_on_disk(&mut self, root: &Root, documents: &BTreeMap<String, Document>) -> bool {
        let stamps = self.read_stamps(root);
        let mut on_disk = stamps.iter().filter(|(path, _)| !documents.contains_key(*path));
        let has_changed = on_disk.any(|(path, now)| self.stamps.get(path).is_some_and(|before| before != now));
        self.stamps = stamps;
        has_changed
            || matches!(root, Root::Package(folder) if {
                let listing = open(folder).map(|package| package.known(&[])).ok();
                listing != self.refusal.is_none().then(|| self.files.package.known(&[]))
            })
    }

    /// Starts all of `gambol check` on the program as it stands.
    pub fn start_whole_check(&mut self, documents: &BTreeMap<String, Document>) {
        let buffers = documents.iter().map(|(path, document)| (path.clone(), document.source())).collect();
        let files = Files { buffers, ..self.files.clone() };
        let thread = std::thread::Builder::new().spawn(move || gambol_compiler::check(&files, MODULES));
        self.whole_check = thread.map_or(WholeCheck::Done, |thread| WholeCheck::Running { thread, is_outdated: false });
    }

    fn read_stamps(&mut self, root: &Root) -> BTreeMap<String, Option<(SystemTime, u64)>> {
        let sources = self.workspace.view().sources().files().iter().map(|file| file.path().to_owned());
        // A lone file's folder is never listed, but it changes when a file is made in it.
        let guide = if let Root::Package(folder) = root { folder.join(MANIFEST) } else { root.folder().to_owned() };
        let stamp = |path: &str| fs::metadata(path).and_then(|facts| Ok((facts.modified()?, facts.len()))).ok();
        let paths = sources.filter(|path| !library::is_source_path(path)).chain([shown(&guide)]);
        paths.map(|path| (path.clone(), stamp(&path))).collect()
    }
}

/// A package, with the files that belong to it only in an editor.
#[derive(Clone, Default)]
struct Files {
    package: Package,
    /// The paths of further modules: buffers that were never saved, and the importers of a lone file.
    extra: BTreeMap<String, String>,
    /// Text that stands in for the disk, by path. A workspace keeps its own.
    buffers: BTreeMap<String, String>,
}

impl Files {
    fn find(root: &Root, documents: &BTreeMap<String, Document>) -> (Self, Option<Report>) {
        let (package, refusal) = match (open(root.path()), root) {
            (Ok(package), _) => (package, None),
            (Err(report), Root::Package(folder))
                if report.sources.files().iter().all(|it| it.path() != shown(folder)) =>
            {
                (Package::default(), Some(report))
            }
            // The only files are buffers.
            (Err(_), _) => (gambol_play::offer_to(Package::default()), None),
        };
        let own = documents.iter().filter(|(path, document)| document.root == *root && !library::is_source_path(path));
        let mut paths: Vec<_> = own.map(|(path, _)| PathBuf::from(path)).collect();
        if let Root::Lone(file) = root {
            paths.extend(importers(file));
        }
        let known = package.known(&[]);
        let is_listed = |path: &Path| {
            let candidates =
                known.iter().filter(|module| module.rsplit('.').next() == path.file_stem().and_then(|it| it.to_str()));
            candidates.filter_map(|module| package.read(module)).any(|file| file.path == shown(path))
        };
        let unlisted = paths.iter().filter(|path| !is_listed(path));
        let extra = unlisted.filter_map(|path| {
            let relative = path.strip_prefix(root.folder()).ok()?.with_extension("");
            let key = documents.keys().find(|key| Path::new(key) == path).cloned().unwrap_or_else(|| shown(path));
            Some((normalised(&shown(&relative).replace('/', ".")).into_owned(), key))
        });
        let extra = extra.collect();
        (Self { package, extra, buffers: BTreeMap::new() }, refusal)
    }
}

/// Opens a package as the commands do.
fn open(path: &Path) -> Result<Package, Report> {
    Package::open(path).map(gambol_play::offer_to).map_err(|report| details(&report).clone())
}

/// The scripts next to `file` that import it. A rename has to reach them.
fn importers(file: &Path) -> Vec<PathBuf> {
    let (Some(module), Some(Ok(entries))) =
        (file.file_stem().and_then(|it| it.to_str()), file.parent().map(fs::read_dir))
    else {
        return Vec::new();
    };
    let imports = |text: String| text.lines().any(|line| line.split([' ', '{', ';']).take(2).eq(["import", module]));
    let scripts =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "gam"));
    scripts.filter(|script| script.is_file() && fs::read_to_string(script).is_ok_and(imports)).collect()
}

impl Modules for Files {
    fn entry(&self) -> Option<&str> {
        self.package.entry()
    }

    fn roots(&self) -> Vec<String> {
        self.package.roots().into_iter().chain(self.extra.keys().cloned()).collect()
    }

    fn read(&self, module: &str) -> Option<ModuleFile<'_>> {
        let ModuleFile { path, contents } = match self.extra.get(module) {
            Some(path) => {
                ModuleFile { path: path.clone(), contents: fs::read(path).map(Cow::Owned).map_err(|it| it.to_string()) }
            }
            None => self.package.read(module)?,
        };
        let contents = self.buffers.get(&path).map_or(contents, |text| Ok(Cow::Borrowed(text.as_bytes())));
        Some(ModuleFile { path, contents })
    }

    fn qualifier<'a>(&self, importer: &'a str, imported: &str) -> Option<&'a str> {
        self.package.qualifier(importer, imported)
    }

    fn known(&self, missing: &[String]) -> Vec<String> {
        self.package.known(missing)
    }
}
