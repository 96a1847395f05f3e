//! What a save holds, and what happens to bytes that are not one.

use gambol::{Backend, CompileOptions, LoadError, Package, Program, Settings};

use super::{EVERYTHING, Game, link, settings};
use crate::recorder::Recorder;

const HEADER: usize = 24;

fn halfway() -> Game {
    let mut game = Game::start(EVERYTHING);
    game.run(30);
    game
}

fn load(program: &Program, save: &[u8], settings: &Settings) -> Result<Game, LoadError> {
    let recorder = Recorder::default();
    let (world, _) = program.load(save, settings, recorder.clone())?;
    Ok(Game { world, recorder, source: String::new() })
}

#[test]
fn a_save_moves_between_back_ends_and_builds() {
    let mut original = halfway();
    let (save, hash) = (original.world.save().unwrap(), original.world.hash());
    let rest = original.run(30);
    assert!(rest.contains("bell rung|cheered|potion 1 true true false 3 (NaN, -0.0, ivec2(1, -2)"), "{rest}");
    for (backend, optimise) in [(Backend::Jit, true), (Backend::Interpreter, false)] {
        let mut options = CompileOptions::default();
        options.optimise = optimise;
        let bundle = Package::from_sources([("main.gam", EVERYTHING)]).compile(options).unwrap().bundle;
        let program = Program::link(bundle.stripped().unwrap(), backend, &settings()).unwrap();
        let mut loaded = load(&program, &save, &settings()).unwrap();
        assert_eq!((loaded.world.hash(), loaded.world.save().unwrap()), (hash, save.clone()));
        assert_eq!(loaded.run(30), rest);
        assert_eq!(loaded.world.hash(), original.world.hash());
    }
}

#[test]
fn a_save_of_each_format_version_still_loads() {
    let rest = halfway().run(30);
    for version in 1..=u32::from(halfway().world.save().unwrap()[8]) {
        let save =
            &std::fs::read(format!("{}/tests/saves/version-{version}.save", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut game = Game::start(EVERYTHING);
        game.run(3);
        assert_eq!(game.world.load(save).unwrap().warnings, [""; 0]);
        assert_eq!((game.world.frame(), game.run(30)), (30, rest.clone()));
    }
}

#[test]
fn the_hash_follows_the_state_and_not_its_history() {
    let hash = |body: &str| {
        let source = format!("var xs = [1]\nvar m = [1: \"a\"]\nvar x = 0.0\nfn main() {{ {body} }}");
        Game::start(&source).world.hash()
    };
    let detour =
        "for i in 2..99 { xs.push(i); m[i] = \"b\" }; for i in 2..99 { xs.pop(); m.remove(i) }; m[1] = \"A\".lower()";
    assert_eq!(hash(""), hash(detour));
    assert_eq!(hash("x = NAN"), hash("x = -(x / x)"));
    for change in ["xs[0] = 2", "m[1] = \"b\"", "x = -0.0", "random()", "set_time_scale(2)", "bg wait(1)"] {
        assert_ne!(hash(""), hash(change), "{change}");
    }
}

#[test]
fn cut_flipped_and_foreign_bytes_are_refused() {
    let mut game = halfway();
    let save = game.world.save().unwrap();
    for length in 0..save.len() {
        assert!(matches!(game.world.load(&save[..length]), Err(LoadError::Truncated)), "{length}");
    }
    for position in 0..save.len() {
        let mut flipped = save.clone();
        flipped[position] ^= 1 << (position % 8);
        assert!(game.world.load(&flipped).is_err(), "{position}");
    }
    assert!(matches!(game.world.load(b"{\"level\": 3}"), Err(LoadError::NotASave)));
    let newer = [&save[..8], &[2], &save[9..]].concat();
    assert!(game.world.load(&newer).unwrap_err().to_string().contains("newer format (version 2"));
    assert_eq!(game.world.save().unwrap(), save);
}

#[test]
fn a_forged_save_is_refused_or_harmless() {
    let save = halfway().world.save().unwrap();
    let mut settings = Settings::default();
    (settings.fuel, settings.max_memory, settings.check_invariants) = (Some(100_000), 64 << 20, true);
    let program = link(EVERYTHING, Backend::Interpreter, &settings);
    let mut accepted = 0;
    for position in HEADER..save.len() {
        for forged_byte in [save[position].wrapping_add(1), save[position].wrapping_sub(1), 0, 0xFF] {
            let mut forged = save.clone();
            forged[position] = forged_byte;
            let checksum = crc32fast::hash(&forged[HEADER..]);
            forged[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
            if let Ok(mut game) = load(&program, &forged, &settings) {
                game.world.collect_garbage();
                game.run(25);
                game.world.save().unwrap();
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "only {accepted} forgeries got as far as running");
}

#[test]
fn long_chains_need_no_stack_and_memory_has_its_limit() {
    let source = "class Link { let next: Link? }\nvar head: Link? = none\nfn main() { for _ in 0..200000 { head = Link(head) } }";
    let mut settings = Settings::default();
    let game = Game::start_with(source, Backend::Interpreter, &settings);
    let (save, program) = (game.world.save().unwrap(), link(source, Backend::Interpreter, &settings));
    assert_eq!(load(&program, &save, &settings).unwrap().world.hash(), game.world.hash());
    settings.max_memory = 1 << 20;
    assert!(load(&program, &save, &settings).err().unwrap().to_string().contains("out of memory"));
}
