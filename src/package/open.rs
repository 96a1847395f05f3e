//! Goes from a path to the files of a package, of its host and of its dependencies.

use std::collections::btree_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gambol_compiler::diagnostics::{self, Code, Diagnostic, nearest};
use gambol_compiler::syntax::CUES_EXTENSION;

use super::manifest::{self, Place};
use super::store::Store;
use super::{ENTRY_MODULE, File, Owner, Package, folder, report_on_path, shown};
use crate::files::reason;
use crate::{Bundle, Report};

/// How long a chain of dependencies may be.
const MAX_DEPENDENCY_DEPTH: usize = 64;

pub fn path(path: &Path) -> Result<Package, Report> {
    let path = folder::join(Path::new(""), path);
    let parent = path.parent().unwrap_or(Path::new(""));
    let mut opener = Opener::default();
    match folder::or_current(&path).metadata() {
        Ok(metadata) if metadata.is_dir() => match package_around(&path) {
            Some(around) => opener = around,
            None => opener.whole_folder(&path),
        },
        Ok(_) if path.ends_with(manifest::FILE_NAME) => opener.whole_folder(parent),
        // Cues import nothing, and can call whatever their package has.
        Ok(_) if path.extension().is_some_and(|extension| extension == CUES_EXTENSION) => {
            opener.whole_folder(&root_above(parent).unwrap_or_else(|| parent.to_owned()));
        }
        Ok(_) if folder::is_source(&path) => opener.single_file(&path, parent),
        Ok(_) if path.extension().is_some_and(|extension| extension == Bundle::EXTENSION) => {
            opener
                .refuse(&path, "this is a compiled bundle, and source is needed: a `.gam` file or a folder".to_owned());
        }
        Ok(_) => opener.refuse(&path, "this is neither a `.gam` file nor a package folder".to_owned()),
        Err(error) => opener
            .refuse(&path, format!("cannot read `{}`: {}{}", shown(&path), reason(&error), suggestion(&path, parent))),
    }
    opener.finish()
}

pub fn folder_in(store: Store<'_>, root: &Path) -> Result<Package, Report> {
    let mut opener = Opener { store, ..Opener::default() };
    opener.whole_folder(root);
    opener.finish()
}

/// The package of which the files in `subfolder` are a part, unless they make one of their own.
fn package_around(subfolder: &Path) -> Option<Opener<'static>> {
    let root = root_above(subfolder).filter(|_| folder::search(subfolder, ENTRY_MODULE).is_err())?;
    let canonical = |path: &Path| folder::or_current(path).canonicalize().ok();
    let relative = canonical(subfolder)?.strip_prefix(canonical(&root)?).ok()?.to_owned();
    relative.file_name()?;
    let mut opener = Opener::default();
    opener.whole_folder(&root);
    // The files of a hidden folder, of the host and of a dependency are not the package's own.
    let mut own = opener.package.files.values().filter(|file| file.owner == Owner::Package);
    own.find(|file| file.path.starts_with(root.join(&relative)))?;
    let inside = folder::module_name(&relative.join(ENTRY_MODULE));
    inside.strip_suffix(ENTRY_MODULE)?.clone_into(&mut opener.package.subfolder);
    Some(opener)
}

/// Asks whether the source file whose name is closest to that of `missing` was meant.
fn suggestion(missing: &Path, parent: &Path) -> String {
    let stem = missing.file_stem().unwrap_or_default().to_string_lossy();
    let meant = match folder::search(parent, &stem) {
        Ok(source) => Some(source).filter(|source| source != missing),
        Err(others) => nearest(&stem, others.iter().map(String::as_str))
            .map(|name| parent.join(format!("{name}.{}", folder::EXTENSION))),
    };
    meant.map(|source| format!("; did you mean `{}`?", shown(&source))).unwrap_or_default()
}

/// The nearest folder with a manifest, from `start` upward, as a path that is relative if `start` is.
pub fn root_above(start: &Path) -> Option<PathBuf> {
    let canonical = folder::or_current(start).canonicalize().ok()?;
    let levels = canonical.ancestors().position(|folder| folder.join(manifest::FILE_NAME).is_file())?;
    Some(folder::join(start, &std::iter::repeat_n("..", levels).collect::<PathBuf>()))
}

#[derive(Default)]
struct Opener<'a> {
    store: Store<'a>,
    package: Package,
    report: diagnostics::Report,
    /// The canonical folder of each dependency.
    dependency_folders: HashMap<String, PathBuf>,
    /// The canonical folders of the packages whose dependencies are being added, outermost first.
    chain: Vec<PathBuf>,
    host_folders: HashSet<PathBuf>,
}

impl Opener<'_> {
    fn finish(mut self) -> Result<Package, Report> {
        self.report.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        if self.report.has_errors() { Err(Report(self.report)) } else { Ok(self.package) }
    }

    fn refuse(&mut self, path: &Path, message: String) {
        report_on_path(&mut self.report, Code::UnreadableSource, path, message);
    }

    fn whole_folder(&mut self, root: &Path) {
        self.add_package(root, None);
        self.package.root = matches!(self.store, Store::Disk).then(|| root.to_owned());
        self.package.choose_main_as_entry();
        if !self.report.has_errors() && self.package.files.values().all(|file| file.owner == Owner::Dependency) {
            self.refuse(root, "there is no `.gam` file in this folder, or under it".to_owned());
        }
    }

    fn single_file(&mut self, path: &Path, parent: &Path) {
        let name = Path::new(path.file_name().unwrap_or_default());
        let canonical = |folder: &Path| folder::or_current(folder).canonicalize().unwrap_or_default();
        let root = root_above(parent);
        self.package.root = Some(root.as_deref().unwrap_or(parent).to_owned());
        let module = match root {
            Some(root) => {
                self.add_package(&root, None);
                let within_root = canonical(parent).strip_prefix(canonical(&root)).map(|folder| folder.join(name));
                let within_root = within_root.unwrap_or_else(|_| name.to_owned());
                // A file in the host's folder or in a dependency already has a name.
                let listed = self.package.files.iter().find(|(_, file)| file.path == root.join(&within_root));
                listed.map_or_else(|| folder::module_name(&within_root), |(module, _)| module.clone())
            }
            None => {
                self.package.loose_folder = Some(parent.to_owned());
                folder::module_name(name)
            }
        };
        let file = File { path: path.to_owned(), owner: Owner::Package, contents: None };
        self.package.files.entry(module.clone()).or_insert(file).path = path.to_owned();
        (self.package.entry, self.package.follows_entry) = (Some(module), true);
    }

    /// Adds the package at `root`, which is the program's own unless it has a name as a dependency.
    fn add_package(&mut self, root: &Path, dependency: Option<&str>) {
        let manifest = manifest::read(self.store, root, &mut self.report);
        let places = manifest.host.iter().chain(manifest.dependencies.iter().map(|(_, place)| place));
        let owner = if dependency.is_some() { Owner::Dependency } else { Owner::Package };
        self.add_folder(root, dependency, owner, places.map(|place| place.canonical.clone()).collect());

        // There is one host, however many packages carry a copy of its declarations, and the first copy counts.
        let canonical = self.store.canonical(root).unwrap_or_default();
        if let Some(host) = manifest.host.filter(|host| host.canonical != canonical)
            && self.host_folders.insert(host.canonical)
        {
            self.add_folder(&host.folder, None, Owner::Host, HashSet::new());
        }
        if let Some(name) = dependency {
            let names = manifest.dependencies.iter().map(|(name, _)| name.clone());
            self.package.dependencies.insert(name.to_owned(), names.collect());
        }
        self.chain.push(canonical);
        for (name, place) in manifest.dependencies {
            self.add_dependency(name, place);
        }
        self.chain.pop();
    }

    fn add_dependency(&mut self, name: String, place: Place) {
        let problem = match self.dependency_folders.get(&name) {
            _ if self.chain.contains(&place.canonical) => {
                format!("the dependency `{name}` makes a cycle: a package cannot depend on itself")
            }
            _ if self.chain.len() > MAX_DEPENDENCY_DEPTH => {
                format!("dependencies are nested too deeply: the limit is {MAX_DEPENDENCY_DEPTH}")
            }
            Some(known) if *known == place.canonical => return,
            Some(known) => format!("`{name}` already names another dependency, the one in `{}`", shown(known)),
            None => {
                self.dependency_folders.insert(name.clone(), place.canonical);
                return self.add_package(&place.folder, Some(&name));
            }
        };
        self.report.diagnostics.push(Diagnostic::new(Code::InvalidDependency, place.span, problem));
    }

    fn add_folder(&mut self, root: &Path, prefix: Option<&str>, owner: Owner, excluded: HashSet<PathBuf>) {
        let sources = match self.store.sources_under(root, excluded) {
            Ok(sources) => sources,
            Err((folder, error)) => {
                return self.refuse(&folder, format!("cannot read this folder: {}", reason(&error)));
            }
        };
        for relative in sources {
            let module = folder::module_name(&Path::new(prefix.unwrap_or_default()).join(&relative));
            let path = root.join(relative);
            match self.package.files.entry(module) {
                Entry::Vacant(vacancy) => drop(vacancy.insert(File { contents: self.store.kept(&path), path, owner })),
                Entry::Occupied(first) if owner == Owner::Host && first.get().owner == Owner::Host => {}
                Entry::Occupied(first) => {
                    let message =
                        format!("this file and `{}` are both the module `{}`", shown(&first.get().path), first.key());
                    report_on_path(&mut self.report, Code::InvalidModulePath, &path, message);
                }
            }
        }
    }
}
