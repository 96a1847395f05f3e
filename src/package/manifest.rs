//! Reads `gambol.toml`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gambol_compiler::diagnostics::{Code, Diagnostic, Report};
use gambol_compiler::source::{FileId, Span, normalised};
use gambol_compiler::syntax::is_name;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::store::Store;
use super::{report_on_path, shown};

pub const FILE_NAME: &str = "gambol.toml";

const TABLES: [&str; 2] = ["package", "dependencies"];
const PACKAGE_KEYS: [&str; 3] = ["name", "version", "host"];

/// What a manifest says about where modules are.
#[derive(Default)]
pub struct Manifest {
    pub host: Option<Place>,
    pub dependencies: Vec<(String, Place)>,
    /// Every folder that it names, whether or not that exists.
    pub named: Vec<PathBuf>,
}

/// A folder that a manifest names, and that exists.
pub struct Place {
    pub folder: PathBuf,
    pub canonical: PathBuf,
    /// Where the manifest names it.
    pub span: Span,
}

/// The manifest of the package at `root`, as far as it can be read. A package need not have one.
pub fn read(store: Store<'_>, root: &Path, report: &mut Report) -> Manifest {
    let path = root.join(FILE_NAME);
    let Some(contents) = store.read(&path) else { return Manifest::default() };
    match contents.map(|bytes| report.sources.add_bytes(shown(&path), &bytes)) {
        Ok(Ok(file)) => {
            let Report { sources, diagnostics } = report;
            return Reader { store, root, file, diagnostics, named: Vec::new() }.manifest(sources[file].text());
        }
        Ok(Err(refusal)) => report.diagnostics.push(*refusal),
        Err(reason) => {
            report_on_path(report, Code::UnreadableSource, &path, format!("cannot read this file: {reason}"))
        }
    }
    Manifest::default()
}

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

struct Reader<'a> {
    store: Store<'a>,
    root: &'a Path,
    named: Vec<PathBuf>,
    file: FileId,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn manifest(mut self, text: &str) -> Manifest {
        let mut manifest = Manifest::default();
        let document = match DeTable::parse(text) {
            Ok(document) => document.into_inner(),
            Err(error) => {
                self.malformed(&error, text);
                return manifest;
            }
        };
        for (key, value) in &document {
            match key.get_ref().as_ref() {
                "package" => manifest.host = self.table(key, value).and_then(|table| self.package(table)),
                "dependencies" => {
                    let entries = self.table(key, value).into_iter().flatten();
                    manifest.dependencies = entries.filter_map(|(key, value)| self.dependency(key, value)).collect();
                }
                name if PACKAGE_KEYS.contains(&name) => {
                    let diagnostic = self.invalid(key.span(), format!("`{name}` belongs under `[package]`"));
                    self.diagnostics.push(diagnostic.with_help("add the line `[package]` above it"));
                }
                _ => self.unknown_key(key, &TABLES),
            }
        }
        Manifest { named: self.named, ..manifest }
    }

    fn malformed(&mut self, error: &toml::de::Error, text: &str) {
        let place = error.span().unwrap_or(0..0);
        let line = text
            .split('\n')
            .nth(text.bytes().take(place.start).filter(|&byte| byte == b'\n').count())
            .unwrap_or_default();
        let cause = if line.contains(['“', '”', '‘', '’']) {
            "text takes straight quotes (`\"`), not curly quotes"
        } else if line.contains('\u{A0}') {
            "this line holds a no-break space (U+00A0)"
        } else if line.trim_start().starts_with("//") {
            "a comment here starts with `#`"
        } else {
            error.message()
        };
        let diagnostic = self.invalid(place, format!("`{FILE_NAME}` is not valid TOML: {cause}"));
        let help = line.contains('\\').then(|| "write paths with `/`, which works on every platform".to_owned());
        self.diagnostics.push(Diagnostic { help, ..diagnostic });
    }

    /// Reads `[package]`, and gives its host folder.
    fn package(&mut self, table: &DeTable<'_>) -> Option<Place> {
        let mut host = None;
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "host" => host = self.place(key, value, "the host's declarations"),
                name if PACKAGE_KEYS.contains(&name) => drop(self.text(key, value)),
                _ => self.unknown_key(key, &PACKAGE_KEYS),
            }
        }
        host
    }

    fn dependency(&mut self, key: &Key<'_>, value: &Value<'_>) -> Option<(String, Place)> {
        let name = normalised(key.get_ref()).into_owned();
        if !is_name(&name) || name == "std" {
            let diagnostic = self
                .invalid(key.span(), format!("`{name}` cannot name a dependency, since `import` could not reach it"));
            self.diagnostics
                .push(diagnostic.with_help("use letters, digits and `_`, and neither `std` nor a reserved word"));
            return None;
        }
        let Some(table) = value.get_ref().as_table().filter(|table| !table.is_empty()) else {
            let diagnostic =
                self.invalid(value.span(), format!("the dependency `{name}` needs a `path` to its folder"));
            self.diagnostics.push(diagnostic.with_help(format!("write `{name} = {{ path = \"../{name}\" }}`")));
            return None;
        };
        let mut place = None;
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "path" => place = self.place(key, value, &format!("the dependency `{name}`")),
                _ => self.unknown_key(key, &["path"]),
            }
        }
        Some((name, place?))
    }

    fn place(&mut self, key: &Key<'_>, value: &Value<'_>, purpose: &str) -> Option<Place> {
        // A manifest that was written on Windows has to work everywhere.
        let folder = self.store.join(self.root, Path::new(&self.text(key, value)?.replace('\\', "/")));
        let span = Span::new(self.file, value.span());
        let canonical = self.store.canonical(&folder);
        self.named.push(folder.clone());
        if canonical.is_none() {
            let message = format!("there is no folder `{}` for {purpose}", shown(&folder));
            let note = format!("the path starts at the folder that holds this `{FILE_NAME}`");
            self.diagnostics.push(Diagnostic::new(Code::InvalidDependency, span, message).with_note(note));
        }
        Some(Place { folder, canonical: canonical?, span })
    }

    fn table<'v, 't>(&mut self, key: &Key<'_>, value: &'v Value<'t>) -> Option<&'v DeTable<'t>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            let name = key.get_ref();
            self.diagnostics
                .push(self.invalid(key.span(), format!("`{name}` is a table: start it with the line `[{name}]`")));
        }
        table
    }

    fn text<'v>(&mut self, key: &Key<'_>, value: &'v Value<'_>) -> Option<&'v str> {
        let text = value.get_ref().as_str();
        if text.is_none() {
            self.diagnostics.push(self.invalid(value.span(), format!("`{}` takes a string, in quotes", key.get_ref())));
        }
        text
    }

    fn unknown_key(&mut self, key: &Key<'_>, known: &[&str]) {
        let diagnostic = self.invalid(key.span(), format!("unknown key `{}` in `{FILE_NAME}`", key.get_ref()));
        let note = format!("the keys at this place are `{}`", known.join("`, `"));
        self.diagnostics.push(diagnostic.with_nearest(key.get_ref(), known.iter().copied()).with_note(note));
    }

    fn invalid(&self, place: Range<usize>, message: String) -> Diagnostic {
        Diagnostic::new(Code::InvalidManifest, Span::new(self.file, place), message)
    }
}
