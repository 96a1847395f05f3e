//! Nothing that is typed at the console, or written in a `.cues` file, does harm. An input that is refused changes
//! nothing, and one that is not means the same on both back ends.
//!
//! A case is lines. Each is one input of a console, and together they are a `.cues` file.

use gambol::{Backend, CompileOptions, Console, ConsoleError, Package, Program, World};

use super::scripts::{UNEVEN_BUDGETS, flags};
use super::text;
use crate::choices::{Choices, Chooser};
use crate::ways::{self, DT, Transcript};

const GAME: &str = r#"enum Mood { Calm, Cross }
component Health { var hp = 10; state Well { on update { hp += 1 } } }
class Crate<T> { var inside: T }
prefab Ogre { Health(hp: 30) }

var gold = 2
var hook: fn() -> int = || 0
let hero = Crate(vec3(1, 2, 3))

fn give(coins: int, times: int = 1) -> int { gold += coins * times; gold }
fn feel(mood: Mood?, who: Entity) { print((mood, who)) }
fn place(kind: Prefab, at: vec3, scale: float = 1, shown: bool = true) { print((spawn kind, at * scale, shown)) }
task say(line: string) { defer { print(line) }; wait_frames(2) }
task main() { spawn Ogre(name: "boss"); say("begun") }
"#;

/// What both a console and a `.cues` file accept.
const COMMANDS: &[&str] = &[
    "give 0xFF times=-2",
    "give $gold",
    "say \"you have $gold, ${gold}th\\n\"",
    "bg say 'as it \\ is' # note",
    "say don't\\ stop // note",
    "and say é",
    "feel Cross boss",
    "feel none nobody",
    "place Ogre 1,-0.5,1e3 shown=false scale=$hero.inside.x",
    "max 1 2.5",
    "wait 0.02",
];

/// What only a console accepts.
const INPUTS: &[&str] = &[
    "var n = give(3)",
    "let n = [gold: \"gold\"]",
    "n",
    "hook = || give(5)",
    "hook() / (gold - 2)",
    "class Bag { var inside = Crate(Mood.Calm) }; let bag = Bag()",
    "bag.inside",
    "fn give(coins: float) { print(coins) }",
    "component Doom { on update { entity.destroy() } }; let doomed = spawn { Doom() }",
    "let job = bg { say(\"late\"); gold = 0 }",
    "job.cancel()",
    "for i in 0..3 { say(\"{i}\") }",
    "give(9); spawn Ogre; fault(\"undone\")",
    "import std.ease",
    ":select boss",
    "entity.get<Health>()!.hp",
    ":help List.push",
    ":entities",
    ":tasks",
];

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let has_only_commands = choices.one_in(2);
    let lines = choices.many("line", 1..=5, |choices| {
        let samples = if has_only_commands || choices.one_in(4) { COMMANDS } else { INPUTS };
        let line = choices.pick(samples);
        if choices.one_in(2) { text::mutated(line, choices) } else { line.to_owned() }
    });
    lines.join("\n").into()
}

pub fn check(file: &[u8]) -> Result<(), String> {
    let lines = String::from_utf8_lossy(file);
    check_as_cues(&lines)?;
    let (interpreted, compiled) = (type_in(&lines, Backend::Interpreter)?, type_in(&lines, Backend::Jit)?);
    compiled.agrees_with(&interpreted, UNEVEN_BUDGETS).map_err(|difference| format!("jit: {difference}"))
}

fn check_as_cues(lines: &str) -> Result<(), String> {
    let game = GAME.replace("say(\"begun\")", "scene()");
    let package = Package::from_sources([("main.gam", &*game), ("scene.cues", lines)]);
    match package.compile(CompileOptions::default()) {
        Ok(compiled) => {
            let (settings, frames) = flags("--fuel 3000 --frames 12");
            Transcript::of(&ways::link(&compiled.bundle, Backend::Interpreter, &settings)?, &settings, frames);
            text::is_sound_report(&compiled.report)
        }
        Err(report) => text::is_sound_report(&report),
    }
}

/// Gives each line to a console, with a step of the world after it.
fn type_in(lines: &str, backend: Backend) -> Result<Transcript, String> {
    let (settings, transcript) = (flags("--fuel 3000").0, Transcript::default());
    let program = ways::link(&super::scripts::compile(GAME, true)?, backend, &settings)?;
    let mut world = program.start(&settings, transcript.clone()).map_err(|error| error.to_string())?;
    world.start_main();
    let link = move |bundle| Program::link(bundle, backend, &settings);
    let mut console = Console::new(ways::package(GAME), &world, link);
    // A `:step` may rightly take for ever.
    for line in lines.lines().filter(|line| !line.contains(":step")) {
        if backend == Backend::Interpreter {
            assists(&console, &world, line)?;
        }
        evaluates(&mut console, &mut world, line).map_err(|problem| format!("`{line}`: {problem}"))?;
        world.step(DT);
    }
    Ok(transcript)
}

fn assists(console: &Console, world: &World, line: &str) -> Result<(), String> {
    std::hint::black_box(Console::is_unfinished(line));
    [line.len() / 2, line.len()].into_iter().try_for_each(|cursor| {
        let start = console.complete(world, line, cursor).start;
        let is_within = start <= cursor && line.is_char_boundary(start);
        if is_within { Ok(()) } else { Err(format!("`{line}`: a completion at byte {cursor} starts at {start}")) }
    })
}

fn evaluates(console: &mut Console, world: &mut World, line: &str) -> Result<(), String> {
    let before = world.hash();
    match console.evaluate(world, line) {
        Err(error) if world.hash() != before => Err(format!("it changed the world, although it failed: {error}")),
        Err(ConsoleError::Compile(report)) => text::is_sound_report(&report),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_are_right_before_they_are_mutated() {
        let package = Package::from_sources([("main.gam", GAME), ("scene.cues", &COMMANDS.join("\n"))]);
        let report = package.check();
        assert!(!report.has_errors(), "{report}");
    }
}
