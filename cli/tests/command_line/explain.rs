//! `gambol explain`: that each code has a text, and that its examples are true.

use std::collections::BTreeSet;

use gambol::Package;
use gambol::internal::diagnostics::Code;

use crate::Project;

/// The codes whose examples are told in words, since they are huge, are not text, or need a host or a broken compiler.
const WITHOUT_SOURCE: [&str; 13] =
    ["E001", "E015", "E600", "E601", "E602", "E604", "E651", "E652", "E653", "E661", "E700", "E704", "E900"];

/// The indented lines that follow `label`.
fn example(explanation: &str, label: &str) -> Option<String> {
    let lines = explanation.split_once(&format!("\n{label}:\n\n"))?.1.lines();
    let source = lines.map_while(|line| if line.is_empty() { Some(line) } else { line.strip_prefix("    ") });
    Some(source.flat_map(|line| [line, "\n"]).collect())
}

/// The codes that an example gives. It is `main.gam`, unless `// file: PATH` lines divide it into files.
fn codes_of(example: &str) -> BTreeSet<String> {
    let project = match example.strip_prefix("// file: ") {
        None => Project::with_main(example),
        Some(files) => files.split("// file: ").fold(Project::with_main(""), |project, file| {
            let (path, text) = file.split_once('\n').unwrap();
            project.with(path, text)
        }),
    };
    let report = Package::open(project.path("")).map_or_else(|report| report, |package| package.check());
    report.diagnostics().map(|diagnostic| diagnostic.code().to_owned()).collect()
}

#[test]
fn every_code_has_an_example_that_gives_it_and_one_that_does_not() {
    let project = Project::with_main("");
    for &code in Code::ALL {
        let explanation = project.gambol(&format!("explain {code}")).ends(0, &[]).out;
        assert!(explanation.starts_with(&format!("{code}: {}\n\n", code.summary())), "{explanation}");
        assert!(explanation.split("\n\n").count() >= 3 && !explanation.contains("```"), "{explanation}");

        let examples = example(&explanation, "Wrong").zip(example(&explanation, "Mended"));
        assert_eq!(examples.is_none(), WITHOUT_SOURCE.contains(&code.as_str()), "{explanation}");
        if let Some((wrong, mended)) = examples {
            assert_eq!(codes_of(&wrong), [code.to_string()].into(), "{explanation}");
            assert_eq!(codes_of(&mended), [].into(), "{explanation}");
        }
    }
}

#[test]
fn a_code_can_be_written_loosely() {
    let project = Project::with_main("");
    for (written, code) in [("e100", "E100:"), ("100", "E100:"), ("10", "E010:"), ("w1", "W001:"), ("008", "E008:")] {
        assert!(project.gambol(&format!("explain {written}")).out.starts_with(code), "{written}");
    }
    project.gambol("explain 001").ends(1, &["E001", "W001"]);
    for unknown in ["E999", "W100", "E", "0", "é", "E1000", "X100"] {
        project.gambol(&format!("explain {unknown}")).ends(1, &[&format!("no code `{unknown}`"), "gambol explain"]);
    }
}

#[test]
fn without_a_code_it_lists_them_all() {
    let list = Project::with_main("").gambol("explain").ends(0, &[]).out;
    let listed: Vec<_> = list.lines().map(|line| line.split_once(": ").unwrap()).collect();
    assert_eq!(listed, Code::ALL.iter().map(|code| (code.as_str(), code.summary())).collect::<Vec<_>>());
}

#[test]
fn errors_for_a_person_end_by_pointing_to_the_first_ones_explanation() {
    let project = Project::with_main("import std.ease\nfn main() { oops }\nlet lives: int = true");
    for command in ["check", "run", "test", "build -o game.gamb"] {
        let last_line = project.gambol(command).ends(1, &["2 errors"]).err.lines().last().unwrap().to_owned();
        assert!(last_line.contains("`gambol explain E100`"), "{last_line}");
    }
    for format in ["short", "json"] {
        assert!(!project.gambol(&format!("check --format {format}")).err.contains("gambol explain"));
    }
    assert!(!Project::with_main("import std.ease").gambol("check").ends(0, &["W002"]).err.contains("gambol explain"));
}
