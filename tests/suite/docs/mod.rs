//! Keeps the manual true: its examples run, and its generated pages match their sources.

mod library;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use gambol::Package;
use gambol_compiler::diagnostics::Code;

use crate::scripts::assert_all_pass;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Each `gambol` block of a page, with the number of its first line.
fn examples(page: &str) -> Vec<(usize, String)> {
    let mut lines = (1..).zip(page.lines());
    let mut found = Vec::new();
    while let Some((number, _)) = lines.find(|(_, line)| *line == "```gambol") {
        let code = lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```");
        found.push((number + 1, code.flat_map(|line| [line, "\n"]).collect()));
    }
    found
}

/// Writes an example out as a package. A `// file: PATH` line starts another file.
fn write_package(folder: &Path, example: &str) {
    let named =
        if example.starts_with("// file: ") { example.to_owned() } else { format!("// file: main.gam\n{example}") };
    for (name, text) in named.split("// file: ").filter_map(|file| file.split_once('\n')) {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}

#[test]
fn every_example_does_what_its_comments_say() {
    let scratch = tempfile::tempdir().unwrap();
    let mut cases = Vec::new();
    for page in pages(&root().join("docs")).into_iter().chain([root().join("README.md")]) {
        for (line, example) in examples(&std::fs::read_to_string(&page).unwrap()) {
            // These need the host of the `gambol` command, whose tests check them.
            if example.contains("import play.") {
                continue;
            }
            let folder = scratch.path().join(page.strip_prefix(root()).unwrap()).join(format!("line {line}"));
            write_package(&folder, &example);
            if ["// out:", "// error:", "// warning:", "// fault:"].iter().any(|mark| example.contains(mark)) {
                cases.push(folder);
            } else {
                let report = Package::open(&folder).unwrap().check();
                assert!(!report.has_errors(), "{report}");
            }
        }
    }
    assert_all_pass(&cases);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages(&root().join("docs")).into_iter().chain([root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = text.split('`').step_by(2).collect::<String>();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let exists = target.contains("://") || page.parent().unwrap().join(target).exists();
            assert!(exists, "{} links to {target}", page.display());
        }
    }
}

/// Checks that `page` goes on as `generated` after its introduction, which ends where `first` stands.
fn assert_generated(page: &str, first: &str, generated: &str) {
    let path = root().join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{generated}", &text[..text.find(first).unwrap()]);
    if std::env::var_os("GAMBOL_UPDATE_DOCS").is_some() {
        std::fs::write(path, wanted).unwrap();
    } else {
        assert!(text == wanted, "{page} is out of date; run the tests with GAMBOL_UPDATE_DOCS=1");
    }
}

#[test]
fn the_library_reference_is_made_from_the_doc_comments() {
    assert_generated("docs/library.md", "[Basics]", &library::reference());
}

#[test]
fn the_list_of_diagnostics_is_made_from_their_table() {
    let mut table = "| Code | Meaning |\n|---|---|\n".to_owned();
    Code::ALL.iter().for_each(|code| writeln!(table, "| {code} | {} |", code.summary()).unwrap());
    assert_generated("docs/diagnostics.md", "| Code |", &table);
}
