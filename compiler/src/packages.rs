//! Dependencies and mods: refuses what a package has not been granted, and records in the unit whose code is whose.

use std::collections::{BTreeMap, BTreeSet};

use gambol_bytecode::host::{self, is_granted, is_within};
use gambol_bytecode::{Id, PackageId, Unit};

use crate::diagnostics::{Code, Diagnostic, Report};
use crate::modules::{Membership, Modules};
use crate::resolve::{Input, ParsedModule};
use crate::source::Names;
use crate::syntax::ast::{DeclarationKind, ModifierKind};

/// The packages of a program other than its own, by name.
pub(crate) struct Packages(BTreeMap<String, Package>);

#[derive(Default)]
struct Package {
    is_mod: bool,
    imports: BTreeSet<String>,
    /// The path of each of its files, as sites have it.
    files: Vec<String>,
}

impl Packages {
    /// Reads the imports of every module that belongs to a dependency or a mod, and reports those that are not allowed.
    pub fn check(modules: &dyn Modules, input: &Input, report: &mut Report) -> Self {
        let mut packages = BTreeMap::<String, Package>::new();
        for module in input.modules.iter().filter(|module| !module.is_library) {
            let Some(membership) = modules.membership(&module.path) else { continue };
            let package = packages.entry(membership.package.to_owned()).or_default();
            package.is_mod = membership.is_mod;
            package.files.push(report.sources[module.ast.file].path().to_owned());
            package.imports.extend(check_module(module, membership, &input.names, &mut report.diagnostics));
        }
        Self(packages)
    }

    /// Lists the packages in `unit`, and gives each site its own.
    pub fn record_in(self, unit: &mut Unit) {
        let mut owners = BTreeMap::new();
        for (name, Package { is_mod, imports, files }) in self.0 {
            let id = PackageId::from_index(unit.packages.len());
            owners.extend(files.into_iter().map(|file| (file, id)));
            unit.packages.push(host::Package { name, is_mod, imports: imports.into_iter().collect() });
        }
        for site in unit.sites.values_mut() {
            site.package = owners.get(&unit.strings[site.file]).copied();
        }
    }
}

/// Gives the modules of other packages that `module` imports.
fn check_module(
    module: &ParsedModule,
    Membership { package, is_mod, grants }: Membership,
    names: &Names,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<String> {
    let mut imported = Vec::new();
    for declaration in module.ast.items.iter().map(|&item| &module.ast[item]) {
        if is_mod && declaration.is(ModifierKind::Extern) {
            let message = format!("the mod `{package}` cannot declare anything `extern`");
            let error = Diagnostic::new(Code::NotGranted, declaration.span, message);
            diagnostics.push(error.with_help("import the host's own declaration of it"));
        }
        let DeclarationKind::Import(import) = &declaration.kind else { continue };
        let path = import.path.segments.iter().map(|name| &names[name.symbol]).collect::<Vec<_>>().join(".");
        if is_within(&path, package) {
            continue;
        }
        if let Some(grants) = grants.filter(|grants| !is_granted(grants, &path)) {
            let message = format!("the package `{package}` may not import `{path}`");
            let note = match grants {
                [] => "the host grants it no module".to_owned(),
                _ => format!("the host grants it `{}`", grants.join("`, `")),
            };
            diagnostics.push(Diagnostic::new(Code::NotGranted, import.path.span(), message).with_note(note));
        }
        imported.push(path);
    }
    imported
}
