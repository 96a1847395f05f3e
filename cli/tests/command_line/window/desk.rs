//! A virtual screen with a keyboard and a mouse, and a game that is being played on it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Long enough for a busy machine that draws without a graphics card.
const PATIENCE: Duration = Duration::from_secs(90);
const WIDTH: usize = 1280;

/// A process that ends with its test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server of its own. It has no window manager, so a window opens in the top left corner.
pub struct Desk {
    _server: Process,
    display: String,
    /// Where the server keeps its pixels.
    folder: TempDir,
}

/// A running game, and the lines that it writes to either stream.
pub struct Playing {
    process: Process,
    lines: Receiver<String>,
}

impl Desk {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command.args(format!("-displayfd 1 -noreset -nolisten tcp -screen 0 {WIDTH}x800x24").split(' '));
        command.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(command.spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    pub fn start(&self, mut command: Command) -> Playing {
        // Keys go to the window under the pointer.
        self.act("mousemove 50 50");
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), mpsc::channel());
        command.env("DISPLAY", &self.display).stdout(writer.try_clone().unwrap()).stderr(writer);
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Playing { process: Process(command.spawn().unwrap()), lines }
    }

    /// Carries out commands of `xdotool`.
    pub fn act(&self, commands: &str) {
        self.xdotool(commands.split(' '));
    }

    /// Types a line, and Enter.
    pub fn enter(&self, line: &str) {
        self.xdotool(["type", line].into_iter());
        self.act("key Return");
    }

    fn xdotool<'a>(&self, arguments: impl Iterator<Item = &'a str>) {
        let status = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is installed").success());
    }

    /// Waits until a pixel of the screen has a colour for which `is_wanted` holds.
    #[track_caller]
    pub fn shows(&self, x: usize, y: usize, is_wanted: impl Fn([u8; 3]) -> bool) {
        let start = Instant::now();
        loop {
            // The file ends with the rows of pixels.
            let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
            let row = file.rchunks(WIDTH * 4).nth(799 - y).unwrap();
            let pixel = [2, 1, 0].map(|lane| row[x * 4 + lane]);
            if is_wanted(pixel) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "the pixel stays {pixel:?}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Playing {
    /// Waits for a line that holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) {
        let mut passed = Vec::new();
        while !passed.last().is_some_and(|line: &String| line.contains(text)) {
            passed.push(self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no `{text}` in {passed:#?}")));
        }
    }

    /// Waits for the game to end with `code`, having said nothing more.
    #[track_caller]
    pub fn ends(mut self, code: i32) {
        assert_eq!(self.lines.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
        assert_eq!(self.process.0.wait().unwrap().code(), Some(code));
    }
}
