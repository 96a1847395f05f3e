//! The repository's own scripts, from which texts and bundles are mutated.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

/// The text of each, in the order of their paths.
pub static SCRIPTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let (root, mut scripts) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Vec::new());
    ["examples", "tests"].into_iter().for_each(|folder| gather(&root.join(folder), &mut scripts));
    scripts.retain(|text| (1..20_000).contains(&text.len()));
    scripts
});

fn gather(path: &Path, scripts: &mut Vec<String>) {
    if let Ok(entries) = path.read_dir() {
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths.iter().filter(|path| !path.ends_with("target")).for_each(|path| gather(path, scripts));
    } else if path.extension().is_some_and(|extension| extension == "gam") {
        scripts.extend(fs::read_to_string(path));
    }
}
