//! `gambol play` in a real window, with real key presses. These need Xvfb, xdotool and Mesa, so `.ci/play` runs them.

mod desk;

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use self::desk::Desk;
use crate::Project;
use crate::play::{ASTEROIDS, faces};

const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Reports its input, and counts the presses of Space.
const PROBE: &str = r#"
    import play.draw
    import play.input
    var presses = 0
    component Probe {
        on update {
            for key in input.Key.values() {
                if input.pressed(key) { print("{key} down at {input.mouse()}") }
                if input.released(key) { print("{key} up") }
            }
            if input.wheel() != 0 { print("wheel {input.wheel()}") }
            if input.pressed(Space) { presses += 1; print("presses: {presses}") }
            if input.pressed(Q) { quit() }
        }
        on draw { draw.clear(color(0, 1, 0)) }
    }
    fn main() { spawn { Probe() }; print("begun") }"#;

fn is_trouble([red, green, _]: [u8; 3]) -> bool {
    red > green
}

/// The size of a screenshot, and a way to get at its pixels.
fn picture(path: &Path) -> ((u32, u32), impl Fn(u32, u32) -> [u8; 3] + use<>) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let (mut bytes, size) = (vec![0; reader.output_buffer_size().unwrap()], reader.info().size());
    reader.next_frame(&mut bytes).unwrap();
    (size, move |x, y| bytes.as_chunks().0[(y * size.0 + x) as usize])
}

#[test]
#[ignore = "needs Xvfb"]
fn a_screenshot_shows_each_kind_of_drawing_from_source_and_from_a_built_game() {
    let source = r#"
        import play.draw
        import play.window
        component Scene {
            on update { draw.clear(color(0, 0, 1)) }
            on draw {
                draw.rect(vec2(10, 10), vec2(frame(), 20), color(0, 1, 0))
                draw.circle(vec2(100, 20), 10, color(1, 0, 0, 0.2))
                draw.text("█", vec2(200, 20), size: 40, anchor: vec2(0.5, 0.5))
                draw.sprite("faces.png", vec2(80, 180), vec2(10, 10), region: vec4(16, 0, 16, 16), smooth: false)
                draw.set_camera(draw.Camera(vec2(5000, 0), zoom: 10))
                draw.polygon([vec2(4999, -1), vec2(5001, -1), vec2(5000, 2)], color.BLACK)
            }
        }
        fn main() { window.open("Scene", 640, 400); spawn { Scene() } }"#;
    let (desk, project) = (Desk::new(), Project::with_main(source).with("faces.png", faces()));
    desk.start(project.command("play --frames 30 --screenshot source.png")).ends(0);
    let (size, pixel) = picture(&project.path("source.png"));
    assert_eq!(size, (640, 400));
    assert_eq!([pixel(39, 20), pixel(40, 20), pixel(100, 20), pixel(200, 20)], [GREEN, BLUE, [51, 0, 204], [255; 3]]);
    assert_eq!([pixel(5, 105), pixel(75, 115), pixel(320, 210)], [BLUE, [0x58, 0xD6, 0xFF], [0; 3]]);

    project.gambol("build --exe -o game").prints("");
    let elsewhere = Project::with_main("");
    let game = |screenshot: &str| {
        let mut command = Command::new(project.path("game"));
        command.args(["--frames", "30", "--screenshot", screenshot]).current_dir(elsewhere.path(""));
        desk.start(command)
    };
    game("built.png").ends(0);
    assert!(fs::read(elsewhere.path("built.png")).unwrap() == fs::read(project.path("source.png")).unwrap());
    let unwritable = game("no/such.png");
    unwritable.says("cannot write `no/such.png`");
    unwritable.ends(1);
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_and_the_mouse_reach_scripts_at_any_size_of_window() {
    let (desk, project) = (Desk::new(), Project::with_main(PROBE));
    let game = desk.start(project.command("play"));
    desk.shows(900, 500, |pixel| pixel == GREEN);
    for (action, report) in [
        ("keydown Left", "Left down"),
        ("keyup Left", "Left up"),
        ("key 7", "Digit7 down"),
        ("mousemove 300 200 click 1", "MouseLeft down at vec2(300.0, 200.0)"),
        ("click 5", "wheel -1.0"),
    ] {
        desk.act(action);
        game.says(report);
    }
    desk.act("search --name Gambol windowsize 480 470");
    desk.shows(10, 10, |pixel| pixel == [0; 3]);
    desk.act("mousemove 100 150 click 3");
    game.says("MouseRight down at vec2(200.0, 100.0)");
    desk.act("keydown q");
    game.says("Q down");
    game.ends(0);
}

#[test]
#[ignore = "needs Xvfb"]
fn an_error_shows_over_the_running_game_until_a_save_mends_it() {
    let (desk, project) = (Desk::new(), Project::with_main(PROBE));
    let game = desk.start(project.command("play"));
    desk.shows(955, 535, |pixel| pixel == GREEN);

    fs::write(project.path("main.gam"), PROBE.replace("draw.clear", "draw.claer")).unwrap();
    game.says("the old code keeps running");
    desk.shows(955, 535, is_trouble);
    desk.act("key space");
    game.says("presses: 1");

    let with_an_image = PROBE.replace("color(0, 1, 0))", "color(0, 0, 1)); draw.sprite(\"late.png\", vec2.ZERO)");
    fs::write(project.path("main.gam"), with_an_image).unwrap();
    game.says("late.png`: there is no such file");
    desk.shows(955, 5, |pixel| pixel == BLUE);
    desk.shows(955, 535, is_trouble);
    fs::write(project.path("late.png"), faces()).unwrap();
    desk.shows(955, 535, |pixel| pixel == BLUE);
    desk.act("key space");
    game.says("presses: 2");

    desk.act("key F5");
    game.says("begun");
    desk.act("key space");
    game.says("presses: 1");
}

#[test]
#[ignore = "needs Xvfb"]
fn asteroids_is_played_and_changed_from_the_console() {
    let (desk, project) = (Desk::new(), Project::with_main(""));
    let mut command = project.command("play");
    command.arg(ASTEROIDS);
    let game = desk.start(command);
    let is_letterbox = |pixel| pixel == [0; 3];
    desk.shows(300, 5, |pixel| !is_letterbox(pixel));
    desk.act("key Return");
    desk.shows(300, 5, is_letterbox);
    desk.act("key Return");
    desk.shows(300, 5, |pixel| !is_letterbox(pixel));

    desk.act("key grave");
    desk.enter("bg { wait_until(|| first<Game>()!.score > 0); print(\"scored\"); quit() }");
    desk.enter("first<Game>()!.ships = 99; first<Game>()!.state_name()");
    game.says("Playing");
    desk.act("key Escape keydown space keydown Left");
    game.says("scored");
    game.ends(0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_display_that_cannot_be_used_is_an_error() {
    let (desk, project) = (Desk::new(), Project::with_main("").with("libX11.so", "").with("libX11.so.6", ""));
    let mut command = project.command("play --frames 1");
    // The window's libraries are looked for here first, and these are empty.
    command.env("LD_LIBRARY_PATH", project.path(""));
    let game = desk.start(command);
    game.says("cannot open a window");
    game.ends(1);
}
