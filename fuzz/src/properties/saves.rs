//! Saving, loading and rolling back change nothing; a reload migrates or is refused whole; a forged save is harmless.
//!
//! A case is a script. Its comments may say how to forge its save, and a second script to reload it as may follow it.

use gambol::internal::Collector;
use gambol::{Backend, Program, Settings, World};

use super::scripts::{BUDGETS, compile, flags};
use super::text;
use crate::choices::{Choices, Chooser};
use crate::generate;
use crate::ways::{self, DT, Transcript};

const FRAMES: u64 = 8;
const FORGE: &str = "// forge byte ";
const RELOAD: &str = "// reload as:\n";

/// Where a save's checksum lies. All that follows it is summed.
const CHECKSUM: std::ops::Range<usize> = 20..24;

fn program(choices: &mut Choices) -> String {
    choices.pick(&[generate::world, generate::world, generate::core])(choices).0
}

pub fn generate(choices: &mut Choices) -> Vec<u8> {
    let source = choices.part("program", program);
    let forgeries = choices.many("forgery", 0..=40, |choices| {
        format!("{FORGE}{} {}\n", choices.below(1 << 16), choices.pick(&[1, 255, 2, 254, 3, 7, 16, 128]))
    });
    (source + &forgeries.concat()).into()
}

pub fn generate_reload(choices: &mut Choices) -> Vec<u8> {
    let [old, mut new] = choices.with_variation(program);
    if choices.one_in(3) {
        new = choices.part("edits", |choices| text::mutated(&old, choices));
    }
    let [old, new] = if choices.one_in(2) { [new, old] } else { [old, new] };
    format!("{old}{RELOAD}{new}").into()
}

fn settings() -> Settings {
    let (mut settings, _) = flags("--fuel 20000");
    settings.collector = Collector::Interleaved;
    settings
}

/// The program unoptimised in the interpreter, and optimised in the JIT.
fn link_both(source: &str) -> Result<[Program; 2], String> {
    let link = |optimise, backend| ways::link(&compile(source, optimise)?, backend, &settings());
    Ok([link(false, Backend::Interpreter)?, link(true, Backend::Jit)?])
}

fn save(world: &World) -> Result<Vec<u8>, String> {
    world.save().map_err(|error| format!("it cannot be saved in frame {}: {error}", world.frame()))
}

/// Plays `program`, with `between` before each step, and gives the hash at the end.
fn play(
    program: &Program,
    mut between: impl FnMut(&mut World, &Transcript) -> Result<(), String>,
) -> Result<(Transcript, Option<u64>), String> {
    let transcript = Transcript::default();
    let Ok(mut world) = program.start(&settings(), transcript.clone()) else { return Ok((transcript, None)) };
    world.start_main();
    for _ in 0..FRAMES {
        between(&mut world, &transcript)?;
        world.step(DT);
    }
    let hash = Some(world.hash()).filter(|_| !BUDGETS.iter().any(|&budget| transcript.ran_out_of(budget)));
    Ok((transcript, hash))
}

fn same_play(way: &str, run: (Transcript, Option<u64>), expected: &(Transcript, Option<u64>)) -> Result<(), String> {
    run.0.agrees_with(&expected.0, BUDGETS).map_err(|difference| format!("{way}: {difference}"))?;
    if run.1.zip(expected.1).is_some_and(|(a, b)| a != b) { Err(format!("{way}: the hash differs")) } else { Ok(()) }
}

pub fn check(file: &[u8]) -> Result<(), String> {
    let source = String::from_utf8_lossy(file);
    let (programs, mut saves) = (link_both(&source)?, Vec::new());
    let straight = play(&programs[0], |world, _| save(world).map(|save| saves.push(save)))?;
    same_play("jit", play(&programs[1], |_, _| Ok(()))?, &straight)?;

    let loaded = play(&programs[0], |world, transcript| {
        let loaded = programs[1 - world.frame() as usize % 2].load(&save(world)?, &settings(), transcript.clone());
        let (loaded, migrated) = loaded.map_err(|error| format!("its own save is refused: {error}"))?;
        match migrated.warnings.first() {
            Some(warning) => Err(format!("its own save gives a warning: {warning}")),
            None if std::mem::replace(world, loaded).hash() != world.hash() => {
                Err("a load changes the hash".to_owned())
            }
            None => Ok(()),
        }
    });
    same_play("loaded in each frame", loaded?, &straight)?;

    moves_to_a_stripped_build(&source, &programs[0], &saves)?;

    let rolled_back = play(&programs[source.len() % 2], |world, transcript| {
        let (snapshot, events) = (world.snapshot(), transcript.events().len());
        (0..2).for_each(|_| world.step(3.0 * DT));
        transcript.truncate(events);
        world.restore(&snapshot).map_err(|error| error.to_string())
    });
    same_play("rolled back in each frame", rolled_back?, &straight)?;

    let forgeries = source.lines().filter_map(|line| line.strip_prefix(FORGE)?.split_once(' '));
    let mut forgeries = forgeries.filter_map(|(position, change)| position.parse().ok().zip(change.parse().ok()));
    forgeries.try_for_each(|(position, change): (usize, u8)| {
        let Some(mut forged) = saves.get(position % 3).cloned() else { return Ok(()) };
        let body = &mut forged[CHECKSUM.end..];
        // The state comes after the names and types, and is the likelier to be accepted.
        let at = body.len() - 1 - position % (body.len() >> (position % 2));
        body[at] = body[at].wrapping_add(change);
        let checksum = crc32fast::hash(body);
        forged[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
        let loaded = programs[position / 2 % 2].load(&forged, &settings(), Transcript::default());
        loaded.map_or(Ok(()), |(mut world, _)| goes_on(&mut world))
    })
}

fn moves_to_a_stripped_build(source: &str, plain: &Program, saves: &[Vec<u8>]) -> Result<(), String> {
    let bundle = compile(source, true)?.stripped().map_err(|error| format!("it cannot be stripped: {error}"))?;
    let stripped = ways::link(&bundle, Backend::Interpreter, &settings())?;
    saves.iter().step_by(3).try_for_each(|save| {
        let [a, b] = [&stripped, plain].map(|program| {
            let loaded = program.load(save, &settings(), Transcript::default());
            loaded.map(|(world, _)| world.hash()).map_err(|error| format!("stripped, its save is refused: {error}"))
        });
        if a? == b? { Ok(()) } else { Err("stripped: the hash differs".to_owned()) }
    })
}

/// Steps a world of which nothing is known, but that it must stay sound.
fn goes_on(world: &mut World) -> Result<(), String> {
    world.collect_garbage();
    (0..4).for_each(|_| world.step(DT));
    save(world).map(drop)
}

pub fn check_reload(file: &[u8]) -> Result<(), String> {
    let file = String::from_utf8_lossy(file);
    let (old, new) = file.split_once(RELOAD).unwrap_or((&file, &file));
    let (Ok(old), Ok(new)) = (link_both(old), link_both(new)) else { return Ok(()) };
    for frame in [0, 1, 3] {
        let [first, second] = [0, 1].map(|way| {
            play(&old[way], |world, _| {
                if world.frame() != frame {
                    return Ok(());
                }
                let before = save(world)?;
                match world.reload(&new[way]) {
                    Ok(_) => world
                        .load(&save(world)?)
                        .map(drop)
                        .map_err(|error| format!("the migrated save is refused: {error}")),
                    Err(_) if save(world)? == before => Ok(()),
                    Err(error) => Err(format!("a reload changed the world, although it was refused: {error}")),
                }
            })
        });
        same_play(&format!("jit, reloaded in frame {frame}"), second?, &first?)?;
    }
    Ok(())
}
