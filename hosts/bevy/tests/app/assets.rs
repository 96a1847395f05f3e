//! Packages and bundles on disk, under Bevy's own file watcher.

use std::path::Path;

use bevy_asset::AssetPlugin;
use bevy_transform::components::Transform;
use gambol::Package;
use gambol_bevy::{GambolPlugin, Script, ScriptApp, scripts_running};
use tempfile::TempDir;

use crate::{Game, assert_says};

fn write(assets: &Path, path: &str, contents: impl AsRef<[u8]>) {
    let path = assets.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

fn game_of(files: &[(&str, &str)], scripts: &'static str) -> (Game, TempDir) {
    let assets = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(assets.path(), path, text));
    let file_path = assets.path().to_str().unwrap().to_owned();
    (Game::new(AssetPlugin { file_path, ..AssetPlugin::default() }, GambolPlugin::new(scripts)), assets)
}

fn is_error(line: &str) -> bool {
    line.starts_with("error")
}

/// A component that counts the frames, goes to `height`, and prints that once it is there.
fn climber(imports: &str, height: &str) -> String {
    format!(
        "import bevy\n{imports}
        component Climber {{
            var frames = 0
            require transform: bevy.Transform
            on update {{
                frames += 1
                if transform.translation.y != {height} {{ print(\"at {{{height}}}\") }}
                transform.translation = vec3(frames, {height}, 0)
            }}
        }}"
    )
}

#[test]
fn a_package_reloads_when_any_of_its_files_is_saved_and_outlasts_an_error() {
    let main = climber("import rules.jump\nimport maths.units", "jump.HEIGHT * units.METRE");
    let files = [
        ("game/gambol.toml", "[dependencies]\nmaths = { path = \"../maths\" }"),
        ("game/main.gam", &main),
        ("game/rules/jump.gam", "const HEIGHT = 1.0"),
        ("maths/units.gam", "const METRE = 1.0"),
    ];
    let (mut game, assets) = game_of(&files, "game");
    let entity = game.spawn((Script::new("Climber"), Transform::default()));
    game.wait_for(|line| line == "at 1.0");

    write(assets.path(), "game/rules/jump.gam", "const HEIGHT = tall");
    assert_says(&game.wait_for(is_error), "game/rules/jump.gam:1:16");
    let frames = game.get::<Transform>(entity).unwrap().translation.x;
    game.update();
    assert_eq!(game.get::<Transform>(entity).unwrap().translation.x, frames + 1.0);

    write(assets.path(), "game/rules/jump.gam", "const HEIGHT = 2.0");
    game.wait_for(|line| line == "at 2.0");
    write(assets.path(), "maths/units.gam", "const METRE = 3.0");
    game.wait_for(|line| line == "at 6.0");
    assert!(game.get::<Transform>(entity).unwrap().translation.x > frames + 2.0);
}

#[test]
fn a_package_that_begins_with_an_error_starts_once_that_is_mended() {
    let (mut game, assets) = game_of(&[("game/gambol.toml", ""), ("game/main.gam", "import height")], "game");
    game.spawn((Script::new("Climber"), Transform::default()));
    assert_says(&game.wait_for(is_error), "height");
    assert!(!scripts_running(game.world()));
    write(assets.path(), "game/height.gam", "const TOP = 4.0");
    write(assets.path(), "game/main.gam", climber("import height", "height.TOP"));
    game.wait_for(|line| line == "at 4.0");
}

#[test]
fn a_bundle_that_was_built_from_the_declarations_loads_and_reloads() {
    let (mut game, assets) = game_of(&[], "game.gamb");
    let project = tempfile::tempdir().unwrap();
    game.app.script_host().write_declarations(project.path().join("api")).unwrap();
    write(project.path(), "gambol.toml", "[package]\nhost = \"api\"");
    let build = |height| {
        write(project.path(), "main.gam", climber("", height));
        let compiled = Package::open(project.path()).unwrap().compile(Default::default()).unwrap();
        compiled.bundle.write(assets.path().join("game.gamb")).unwrap();
    };
    build("1.0");
    game.spawn((Script::new("Climber"), Transform::default()));
    game.wait_for(|line| line == "at 1.0");
    write(assets.path(), "game.gamb", "torn");
    assert_says(&game.wait_for(is_error), "not a");
    build("2.0");
    game.wait_for(|line| line == "at 2.0");
}

#[test]
fn a_reload_that_is_refused_leaves_the_old_code_running() {
    crate::each_way(
        |_| (),
        "component Old { on update { print(1) } }",
        |game| {
            game.spawn(Script::new("Old"));
            assert_says(&game.load("component New {}"), "cannot reload the scripts");
            game.said();
            assert_eq!(game.frame(), ["1"]);
        },
    );
}

#[test]
fn what_cannot_be_loaded_says_why() {
    let files = [
        ("loose/main.gam", ""),
        ("greedy/gambol.toml", "[dependencies]\nout = { path = \"../../out\" }"),
        ("needy/gambol.toml", "[dependencies]\nlost = { path = \"../lost\" }"),
    ];
    let refusals = [
        ("loose", "gambol.toml"),
        ("loose/main.gam", "load the folder that has the `gambol.toml`"),
        ("greedy", "lies outside the assets"),
        ("needy", "there is no folder `lost`"),
    ];
    for (scripts, words) in refusals {
        let (mut game, _assets) = game_of(&files, scripts);
        assert_says(&game.wait_for(is_error), words);
    }
}
