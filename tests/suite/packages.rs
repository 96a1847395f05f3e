//! How files, folders and manifests become modules.

use std::fs;

use gambol::{Format, Package};
use tempfile::TempDir;

use crate::scripts::try_case;

const MAIN: (&str, &str) = ("main.gam", "fn main() { print(1) } // out: 1");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::Builder::new().prefix("my games ").tempdir().unwrap();
    for (path, contents) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    root
}

#[track_caller]
fn assert_runs(files: &[(&str, &str)], path: &str) {
    assert_eq!(try_case(&folder(files).path().join(path)), Ok(()));
}

/// The diagnostics of `path` in the short format, with paths from the folder that holds `files`.
fn problems(files: &[(&str, &str)], path: &str) -> String {
    let root = folder(files);
    let report = Package::open(root.path().join(path)).map_or_else(|report| report, |package| package.check());
    report.render(Format::Short).replace(&format!("{}/", root.path().display()).replace('\\', "/"), "")
}

#[track_caller]
fn assert_one_problem(files: &[(&str, &str)], path: &str, start: &str, words: &str) {
    let problems = problems(files, path);
    assert!(problems.lines().count() == 1 && problems.starts_with(start) && problems.contains(words), "{problems}");
}

#[test]
fn a_file_takes_only_what_it_imports_and_a_folder_everything() {
    let files = [MAIN, ("drafts/broken.gam", "fn"), (".backup/broken.gam", "fn"), ("notes.txt", "fn")];
    assert_runs(&files, "main.gam");
    assert_one_problem(&files, "", "drafts/broken.gam:1:", "error");
}

#[test]
fn a_manifest_above_a_file_sets_its_root() {
    let tool = ("tools/bake it.gam", "import ai.steering\nfn main() { print(steering.SPEED) } // out: 4");
    let steering = ("ai/steering.gam", "const SPEED = 4");
    assert_runs(&[tool, steering, ("gambol.toml", "")], tool.0);
    assert_one_problem(&[tool, steering], tool.0, "tools/bake it.gam:1:8:", "ai.steering");
}

#[test]
fn a_dependency_imports_from_its_own_root_its_own_dependencies_and_the_host() {
    let main =
        "import combat.damage\nimport util\nfn main() { print((damage.BASE, util.NAME)) } // out: (14, \"game\")";
    let damage =
        "import util\nimport maths.numbers\nimport engine\nconst BASE = util.HALF * numbers.TWO + engine.BONUS";
    let files = [
        ("game/gambol.toml", "[package]\nhost = \"api\"\n[dependencies]\ncombat = { path = \"../combat\" }"),
        ("game/main.gam", main),
        ("game/util.gam", "const NAME = \"game\""),
        ("game/api/engine.gam", "const BONUS = 4"),
        ("combat/gambol.toml", "[dependencies.maths]\npath = 'libs\\maths'"),
        ("combat/damage.gam", damage),
        ("combat/util.gam", "const HALF = 5"),
        ("combat/unused.gam", "fn"),
        ("combat/libs/maths/numbers.gam", "const TWO = 2"),
    ];
    assert_runs(&files, "game");
}

#[test]
fn a_module_may_share_its_name_with_one_of_the_library() {
    let main = "import core.list\nimport std.json\nfn main() { print([list.SIZE, json.SIZE]) } // out: [1, 2]";
    assert_runs(&[("main.gam", main), ("core/list.gam", "const SIZE = 1"), ("std/json.gam", "const SIZE = 2")], "");
}

#[test]
fn a_decomposed_file_name_matches_a_composed_import() {
    let files = [
        ("main.gam", "import caf\u{E9}\nfn main() { print(caf\u{E9}.A) } // out: 1"),
        ("cafe\u{301}.gam", "const A = 1"),
    ];
    assert_runs(&files, "");
    assert_runs(&files, "main.gam");
}

#[test]
fn an_import_in_the_wrong_letter_case_names_the_cause() {
    let files = [("main.gam", "import ai.steering\nconst A = steering.B"), ("AI/Steering.gam", "const B = 1")];
    for path in ["", "main.gam"] {
        assert_one_problem(&files, path, "main.gam:1:8:", "case matters, and the module is `AI.Steering`");
    }
}

#[test]
fn a_broken_manifest_names_the_place_and_the_cause() {
    for (manifest, place, words) in [
        ("[package]\nnmae = \"a\"", "2:1", "did you mean `name`?"),
        ("[dependancies]", "1:2", "did you mean `dependencies`?"),
        ("name = \"a\"", "1:1", "belongs under `[package]`"),
        ("[package]\nversion = 1", "2:11", "takes a string"),
        ("[package]\nname = “a”", "2:8", "curly quotes"),
        ("[package\n", "1:9", "not valid TOML"),
        ("[package]\nhost = \"api\"", "2:8", "no folder `api`"),
        ("[dependencies]\ncombat = \"1.0\"", "2:10", "needs a `path`"),
        ("[dependencies]\ncombat = { pth = \".\" }", "2:12", "did you mean `path`?"),
        ("[dependencies]\nmy-lib = { path = \".\" }", "2:1", "cannot name a dependency"),
        ("[dependencies]\nme = { path = \".\" }", "2:15", "cycle"),
    ] {
        assert_one_problem(&[MAIN, ("gambol.toml", manifest)], "", &format!("gambol.toml:{place}: error"), words);
    }
    assert_runs(&[MAIN, ("gambol.toml", "\u{FEFF}[package]\r\nname = \"a\"\r\n")], "");
}

#[test]
fn two_files_cannot_be_one_module() {
    let files = [MAIN, ("gambol.toml", "[package]\nhost = \"api\""), ("engine.gam", ""), ("api/engine.gam", "")];
    assert_one_problem(&files, "", "api/engine.gam:1:1:", "both the module `engine`");
}

#[test]
fn a_path_that_holds_no_program_is_refused() {
    assert_one_problem(&[MAIN], "mian.gam", "mian.gam:1:1:", "did you mean `main.gam`?");
    assert_one_problem(&[("notes.txt", "")], "notes.txt", "notes.txt:1:1:", "neither");
    assert_one_problem(&[("empty/notes.txt", "")], "empty", "empty:1:1:", "no `.gam` file");
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_walked_once() {
    let root = folder(&[MAIN, ("ai/steering.gam", "")]);
    std::os::unix::fs::symlink(root.path(), root.path().join("ai/up")).unwrap();
    assert!(!Package::open(root.path()).unwrap().check().has_errors());
}
