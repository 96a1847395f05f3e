//! How quickly `gambol lsp` answers in a package of 100,000 lines, and whether that lasts.
//!
//! It types into function bodies all over the package, through the real binary. After each edit it waits either for
//! completion or for diagnostics, so a time includes the edit, the transport and decoding the answer.

#[path = "../cli/tests/command_line/lsp/client.rs"]
mod client;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use self::client::{Client, at, range, uri};

const LINES: usize = 100_000;
const EDITS: usize = 10_000;
const EDITS_PER_ROW: usize = 2_000;
const EDITS_PER_PLACE: usize = 20;
/// After each row the typist rests, so that memory includes the check of the whole program that a pause sets off.
const PAUSE: Duration = Duration::from_secs(4);

/// The line that is typed over, and the column at which its value starts.
const SPOT: &str = "        let seen = ";

/// One feature of a game. `#` stands for its number, and `~` for that of one in the module before.
const FEATURE: &str = r#"
/// How a unit behaves.
enum Mood# { Calm, Angry(level: int), Fleeing(from: vec2) }

message Struck#(damage: int, from: vec2)

struct Stats# {
    var health = 10
    var speed = 1.5

    fn scaled(by: float) -> Stats# { self.with(speed: speed * by) }
}

component Unit# {
    @export var stats = Stats#()
    var mood = Mood#.Calm
    var path: List<vec2> = []

    on Struck#(blow) {
        stats.health -= blow.damage
        mood = if stats.health < 3 { Fleeing(blow.from) } else { Angry(blow.damage) }
    }

    on update(dt) {
        let pace = match mood {
            Calm => stats.speed
            Angry(level) => stats.scaled(by: float(level)).speed
            Fleeing(from) => from.length()
        }
        let seen = stats.health
        for index in 0..path.len() {
            path[index] += vec2(pace * dt, seen)
        }
    }
}

fn report#(units: List<Unit#>, others: List<before.Unit~>) -> string {
    let alive = units.filter(|unit| unit.stats.health > 0).map(|unit| unit.stats.speed)
    "{alive.len()} of {others.len()} move at {alive.sum():.2}"
}
"#;

fn main() {
    let features = std::env::var("GAMBOL_FEATURES_PER_FILE").map_or(12, |count| count.parse().expect("a number"));
    let count = LINES.div_ceil(features * FEATURE.lines().count());
    let folder = tempfile::tempdir().unwrap();
    let modules: Vec<_> = (0..count).map(|index| module(index, count, features)).collect();
    let path = |index: usize| folder.path().join(format!("part{index}.gam"));
    modules.iter().enumerate().for_each(|(index, text)| fs::write(path(index), text).unwrap());
    fs::write(folder.path().join("gambol.toml"), "").unwrap();
    println!("{} lines in {count} files", modules.iter().map(|text| text.lines().count()).sum::<usize>());

    let start = Instant::now();
    let check = Command::new(env!("CARGO_BIN_EXE_gambol")).arg("check").arg(folder.path()).status().unwrap();
    assert!(check.success());
    println!("gambol check: {:.0} ms", milliseconds(start));

    let start = Instant::now();
    let mut client = Client::start(Command::new(env!("CARGO_BIN_EXE_gambol")).arg("lsp"), Some(folder.path()));
    let (mut completions, mut diagnostics) = (Vec::new(), Vec::new());
    for place in 0..EDITS / EDITS_PER_PLACE {
        let index = place * 37 % count;
        let (file, text) = (uri(&path(index)), &modules[index]);
        let spots = text.lines().enumerate().filter(|(_, line)| line.starts_with(SPOT));
        let line = spots.map(|(number, _)| number).nth(place % features).unwrap();
        let published = |client: &mut Client, version: usize| {
            let message = client.receive(|it| it["params"]["uri"] == file && it["params"]["version"] == version);
            message["params"]["diagnostics"].as_array().unwrap().len()
        };
        client.open(&file, text);
        assert_eq!(published(&mut client, 0), 0);
        if place == 0 {
            println!("first diagnostics: {:.0} ms\n", milliseconds(start));
            println!("edits  completion p50 p95 (ms)  diagnostics p50 p95 (ms)  memory now, peak (MB)");
        }
        for version in 1..=EDITS_PER_PLACE {
            // Each mistake is a name that the server has never seen.
            let mistake = format!("stats.typo{place}_{version}");
            let typed = ["stats.", &mistake, "St", "stats.health"][(version - 1) % 4];
            let start = Instant::now();
            client.change(&file, version, range(line, SPOT.len(), 999), typed);
            if version % 2 == 1 {
                let answer = client.ask("textDocument/completion", at(&file, line, SPOT.len() + typed.len()));
                completions.push(milliseconds(start));
                assert!(answer["items"].as_array().is_some_and(|items| !items.is_empty()));
                published(&mut client, version);
            } else {
                assert_eq!(published(&mut client, version), usize::from(typed != "stats.health"));
                diagnostics.push(milliseconds(start));
            }
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": file } }));
        let edits = (place + 1) * EDITS_PER_PLACE;
        if edits.is_multiple_of(EDITS_PER_ROW) {
            std::thread::sleep(PAUSE);
            let [now, peak] = ["VmRSS:", "VmHWM:"].map(|field| megabytes(client.server.id(), field));
            println!(
                "{edits:5}  {:>23}  {:>24}  {now:>15} {peak:>5}",
                percentiles(&mut completions),
                percentiles(&mut diagnostics)
            );
        }
    }
}

/// The modules import one another in a ring, so each depends on all the others.
fn module(index: usize, count: usize, features: usize) -> String {
    let before = (index + count - 1) % count;
    let feature = |n| FEATURE.replace('#', &format!("{index}x{n}")).replace('~', &format!("{before}x{n}"));
    format!("import part{before} as before\n{}", (0..features).map(feature).collect::<String>())
}

fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// The median and the 95th percentile of `times`, which is left empty.
fn percentiles(times: &mut Vec<f64>) -> String {
    let mut times = std::mem::take(times);
    times.sort_by(f64::total_cmp);
    format!("{:5.1} {:5.1}", times[times.len() / 2], times[times.len() * 95 / 100])
}

/// A figure from Linux's account of a process.
fn megabytes(process: u32, field: &str) -> String {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.map_or("?".to_owned(), |kibibytes| (kibibytes * 1024 / 1_000_000).to_string())
}
