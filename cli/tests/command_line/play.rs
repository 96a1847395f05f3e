//! The `play` modules under the commands that have no window, and `gambol new`.

use std::fs;
use std::path::Path;

use crate::{Outcome, Project};

pub const ASTEROIDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/asteroids");

/// An image of 32 by 16.
pub fn faces() -> Vec<u8> {
    fs::read(Path::new(ASTEROIDS).join("assets/faces.png")).unwrap()
}

#[test]
fn scripted_input_shows_in_the_next_frame() {
    let source = r#"
        import play.input
        component Probe {
            on update {
                let keys = [input.down(A), input.pressed(A), input.released(A)].map(|it| if it { 1 } else { 0 })
                print("{keys.join("")} {input.axis(A, B)} {input.mouse().x} {input.wheel()}")
            }
        }
        task main() {
            spawn { Probe() }
            input.press(A); input.move_mouse(vec2(7, 0)); input.turn_wheel(2)
            assert(!input.down(A))
            wait_frames(1)
            input.press(A); input.press(B)
            wait_frames(1)
            input.release_all()
            wait_frames(1)
            input.tap(A)
            wait_frames(2)
        }"#;
    let frames = "110 -1.0 7.0 2.0\n100 0.0 7.0 0.0\n001 0.0 7.0 0.0\n111 -1.0 7.0 0.0\n000 0.0 7.0 0.0\n";
    Project::with_main(source).gambol("run").prints(frames);
}

#[test]
fn input_and_the_window_are_saved_with_the_world() {
    let source = r#"
        import play.input
        import play.window
        task main() {
            window.open("Saved", 320, 200)
            input.press(Space)
            wait_frames(5)
            print((input.down(Space), input.pressed(Space), window.title(), window.size()))
        }"#;
    let project = Project::with_main(source);
    project.gambol("run --frames 2 --save game.save").prints("");
    project.gambol("run --load game.save").prints("(true, false, \"Saved\", vec2(320.0, 200.0))\n");
}

#[test]
fn drawing_without_a_window_measures_but_shows_nothing() {
    let source = r#"
        import play.draw
        fn main() {
            let camera = draw.Camera(vec2(100, 0), zoom: 2, rotation: PI / 2)
            draw.set_camera(camera)
            draw.sprite("art/faces.png", vec2.ZERO)
            let point = camera.to_screen(vec2(110, 0))
            print((point, camera.to_world(point).distance(vec2(110, 0)) < 0.001))
            print((draw.image_size("art/faces.png"), draw.text_size("a\nb", 30).y))
        }"#;
    let project = Project::with_main("").with("game/main.gam", source).with("game/art/faces.png", faces());
    let expected = "(vec2(480.0, 250.0), true)\n(vec2(32.0, 16.0), 60.0)\n";
    project.gambol("run game").prints(expected);
    project.gambol("run game/main.gam").prints(expected);
    project.gambol("build game -o game/game.gamb").prints("");
    project.gambol("run game/game.gamb").prints(expected);
}

#[test]
fn a_bad_image_is_a_fault_that_says_why() {
    for (path, reason) in [
        ("ship.png", "ship.png`: there is no such file"),
        ("main.gam", "not a valid PNG file"),
        ("../ship.png", "inside the game's folder"),
        ("", "it is not a file"),
    ] {
        let project = Project::with_main(format!("import play.draw\nfn main() {{ draw.sprite({path:?}, vec2.ZERO) }}"));
        project.gambol("run").ends(3, &["cannot read the image", reason, "main.gam:2"]);
    }
}

#[test]
fn the_modules_are_offered_only_where_nothing_else_has_their_place() {
    let source = "import play.draw\nfn main() { draw.circle(vec2.ZERO, 1) }";
    let own = Project::with_main(source).with("play/draw.gam", "fn circle(at: vec2, size: int) { print(size) }");
    own.gambol("run").prints("1\n");
    own.gambol("run main.gam").prints("1\n");

    let hosted = Project::with_main(source).with("gambol.toml", "[package]\nhost = \"api\"").with("api/engine.gam", "");
    hosted.gambol("check").ends(1, &["play.draw"]);

    let dependent = Project::with_main("import kit.shapes\nfn main() { shapes.main() }").with("kit/shapes.gam", source);
    dependent.with("gambol.toml", "[dependencies]\nkit = { path = \"kit\" }").gambol("run").prints("");
}

#[test]
fn without_a_display_play_and_a_built_game_say_so() {
    let project = Project::with_main("import play.window\nfn main() { window.open(\"Game\") }");
    project.gambol("play --screenshot a.png").ends(2, &["--frames"]);
    project.gambol("play --frames 1 --screenshot main.gam").ends(2, &["`.png`"]);
    if cfg!(target_os = "linux") {
        project.gambol("build --exe -o game").prints("");
        for mut command in [project.command("play"), std::process::Command::new(project.path("game"))] {
            Outcome::of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")).ends(1, &["there is no display"]);
        }
    }
}

#[test]
fn a_new_game_is_clean_and_passes_its_test() {
    let project = Project::with_main("");
    project.gambol("new games/{my}game").ends(0, &["gambol play games/"]);
    project.gambol("check games/{my}game").prints("");
    project.gambol("fmt --check games/{my}game").prints("");
    project.gambol("test games/{my}game").ends(0, &["1 passed, 0 failed"]);
    for taken in ["games", "main.gam"] {
        project.gambol(&format!("new {taken}")).ends(1, &["is there already"]);
    }
}

#[test]
fn asteroids_is_clean_and_passes_its_tests_on_both_back_ends() {
    let project = Project::with_main("");
    let gambol = |arguments| Outcome::of(project.command(arguments).arg(ASTEROIDS));
    gambol("check").prints("");
    gambol("fmt --check").prints("");
    gambol("test --max-frames 9000 --backend interp").ends(0, &["12 passed"]);
    gambol("test --max-frames 9000").ends(0, &["12 passed"]);
}

#[test]
fn the_examples_in_the_manual_are_clean_and_pass_their_tests() {
    let examples: Vec<_> = include_str!("../../../docs/play.md").split("```gambol\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let project = Project::with_main(example.split("```").next().unwrap());
        project.gambol("check").prints("");
        project.gambol("test").ends(0, &[]);
    }
}
