//! Pins how diagnostics read. Each file in `tests/diagnostics` has a snapshot of its human rendering beside it.
//!
//! After a deliberate change, run the tests with `INSTA_UPDATE=always`, and read the difference.

use std::path::Path;

use gambol::{Format, Package, Report};

fn check(source: impl Into<Vec<u8>>) -> Report {
    Package::from_sources([("main.gam", source)]).check()
}

fn assert_snapshot(name: &str, rendered: &str) {
    insta::with_settings!({ snapshot_path => "../diagnostics", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, rendered);
    });
}

#[test]
fn messages_read_as_their_snapshots_do() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnostics").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "gam") {
            assert_snapshot(
                &path.file_stem().unwrap().to_string_lossy(),
                &check(std::fs::read(&path).unwrap()).to_string(),
            );
        }
    }
}

#[test]
fn the_formats_for_tools_count_columns_in_scalar_values() {
    let report = check("fn main() {\r\n\tprint(\"😀é\"\r\n}\r\n");
    assert_snapshot("format_short", &report.render(Format::Short));
    let json: serde_json::Value = serde_json::from_str(&report.render(Format::Json)).unwrap();
    assert_snapshot("format_json", &format!("{json:#}"));
}

#[test]
fn colour_appears_only_when_it_is_asked_for() {
    let report = check("fn main() { print(1 }");
    assert!(report.render(Format::Human { colour: true }).contains('\x1B'));
    assert!(!report.render(Format::Human { colour: false }).contains('\x1B'));
}

#[test]
fn an_excerpt_holds_no_control_characters_and_keeps_its_line_number() {
    let rendered = check("// a\u{2028}b\u{85}c\nfn main() { print(\"\x1B[2J\" }").to_string();
    assert!(rendered.contains("main.gam:2:") && !rendered.contains('\x1B'), "{rendered}");
}

#[test]
fn a_huge_line_is_not_quoted() {
    let rendered = check(format!("let xs = [{}$]", "1, ".repeat(10_000))).to_string();
    assert!(rendered.len() < 500 && rendered.contains("main.gam:1:30011"), "{rendered}");
}
