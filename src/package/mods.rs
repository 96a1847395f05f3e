//! What a host adds to a package before it is compiled: its own declarations, its grants, and mods.

use std::path::{Path, PathBuf};

use gambol_bytecode::host::is_within;
use gambol_compiler::Membership;
use gambol_compiler::diagnostics::Code;
use gambol_compiler::syntax::is_name;

use super::store::Store;
use super::{File, Owner, Package, folder, manifest, refusal};
use crate::files::reason;
use crate::{Host, Report};

const LIBRARY_ROOTS: [&str; 2] = ["std", "core"];

impl Package {
    /// Adds the declarations of each module of `host` for which the package has no file, and has the compiler refuse
    /// what the host has not [granted](Host::grant).
    pub fn with_host(mut self, host: &Host) -> Self {
        self.declare(host, Owner::Host);
        self.grants = host.bindings.grants.clone();
        self
    }

    /// Lets the package import the modules of `host`, unless it has a host already, from its `gambol.toml` or from
    /// [`with_host`](Self::with_host). Only those that it does import become part of the program.
    ///
    /// This suits a tool that opens any package, and has an API for those that are written for no engine.
    pub fn with_default_host(mut self, host: &Host) -> Self {
        if self.files.values().all(|file| file.owner != Owner::Host) {
            self.declare(host, Owner::DefaultHost);
        }
        self
    }

    fn declare(&mut self, host: &Host, owner: Owner) {
        for (module, source) in host.declarations() {
            let is_loose = self.loose_folder.as_ref().is_some_and(|root| folder::search(root, &module).is_ok());
            if !is_loose && self.files.get(&module).is_none_or(|file| file.owner == Owner::Mod) {
                let path = format!("<host>/{}.{}", module.replace('.', "/"), folder::EXTENSION).into();
                self.files.insert(module, File { path, owner, contents: Some(source.into()) });
            }
        }
    }

    /// A package of one module that a host is about to declare.
    pub(crate) fn of_declarations(module: &str, source: &str) -> Result<Self, Report> {
        let path = PathBuf::from(format!("{}.{}", module.replace('.', "/"), folder::EXTENSION));
        if !module.split('.').all(is_name) || LIBRARY_ROOTS.iter().any(|root| is_within(module, root)) {
            let message =
                format!("`{module}` cannot name a module: use names with dots between, outside `std` and `core`");
            return Err(refusal(Code::InvalidModulePath, &path, message));
        }
        Ok(Self::from_sources([(path, source)]))
    }

    /// Adds every `.gam` file under `root` as the mod `name`, so that its `main.gam` is the module `name.main`.
    ///
    /// A mod imports its own modules, and those of the game, the host and other packages that it has been granted. The
    /// folders that its `gambol.toml` names are for its author's tools, and are never read here.
    pub fn add_mod(&mut self, name: &str, root: impl AsRef<Path>) -> Result<(), Report> {
        let root = root.as_ref();
        if self.holds_code_under(root) {
            let message = format!(
                "the mod `{name}` lies inside the game's folder, where it is the game's own code and needs no grant"
            );
            return Err(refusal(Code::InvalidDependency, root, message));
        }
        let manifest = manifest::read(Store::Disk, root, &mut Default::default());
        let named = manifest.host.into_iter().chain(manifest.dependencies.into_iter().map(|(_, place)| place));
        let sources =
            folder::sources_under(root, named.map(|place| place.canonical).collect()).map_err(|(folder, error)| {
                refusal(Code::UnreadableSource, &folder, format!("cannot read this folder: {}", reason(&error)))
            })?;
        self.insert_mod(name, root, sources.into_iter().map(|relative| (relative, None)).collect())
    }

    /// Whether a file of the game itself lies under `folder`.
    fn holds_code_under(&self, folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else { return false };
        let mut own = self.files.values().filter(|file| file.owner == Owner::Package && file.contents.is_none());
        own.any(|file| file.path.canonicalize().is_ok_and(|path| path.starts_with(&folder)))
    }

    /// Does the same with files in memory, each with its path from the mod's root.
    pub fn add_mod_sources<P: Into<PathBuf>, C: Into<Vec<u8>>>(
        &mut self,
        name: &str,
        sources: impl IntoIterator<Item = (P, C)>,
    ) -> Result<(), Report> {
        let files = sources.into_iter().map(|(path, contents)| (path.into(), Some(contents.into())));
        self.insert_mod(name, Path::new(name), files.collect())
    }

    fn insert_mod(&mut self, name: &str, root: &Path, files: Vec<(PathBuf, Option<Vec<u8>>)>) -> Result<(), Report> {
        let is_loose = |folder: &PathBuf| folder.join(name).is_dir() || folder::search(folder, name).is_ok();
        let problem = if !is_name(name) || LIBRARY_ROOTS.contains(&name) {
            format!("`{name}` cannot name a mod: use letters, digits and `_`, and not `std`, `core` or a reserved word")
        } else if self.files.keys().any(|module| is_within(module, name)) || self.loose_folder.iter().any(is_loose) {
            name_is_taken(name)
        } else if files.is_empty() {
            format!("the mod `{name}` has no `.gam` file")
        } else {
            for (relative, contents) in files {
                let module = format!("{name}.{}", folder::module_name(&relative));
                self.files.insert(module, File { path: root.join(relative), owner: Owner::Mod, contents });
            }
            self.mods.push(name.to_owned());
            return Ok(());
        };
        Err(refusal(Code::InvalidDependency, root, problem))
    }

    /// Refuses a mod under whose name the host has added modules since. Those would count as the mod's own.
    pub(super) fn check_mod_names(&self) -> Result<(), Report> {
        for (module, file) in self.files.iter().filter(|(_, file)| file.owner != Owner::Mod) {
            if let Some(name) = self.mods.iter().find(|name| is_within(module, name)) {
                return Err(refusal(Code::InvalidDependency, &file.path, name_is_taken(name)));
            }
        }
        Ok(())
    }

    pub(super) fn membership_of<'a>(&'a self, module: &'a str) -> Option<Membership<'a>> {
        let is_mod = match self.files.get(module)?.owner {
            Owner::Mod => true,
            Owner::Dependency => false,
            Owner::Package | Owner::Host | Owner::DefaultHost | Owner::Console => return None,
        };
        let package = module.split('.').next()?;
        let grants = self.grants.get(package).map(Vec::as_slice).or(is_mod.then_some(&[]));
        Some(Membership { package, is_mod, grants })
    }
}

fn name_is_taken(name: &str) -> String {
    format!("`{name}` cannot name a mod, since a module or a package has that name")
}
