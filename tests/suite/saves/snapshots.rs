//! Rolling back.

use gambol::internal::Collector;
use gambol::{Backend, Settings};

use super::{EVERYTHING, Game};

#[test]
fn a_world_goes_back_and_forward_between_its_snapshots() {
    let mut game = Game::start(EVERYTHING);
    game.run(10);
    let (early, early_hash) = (game.world.snapshot(), game.world.hash());
    let rest = game.run(50);
    let (late, late_hash) = (game.world.snapshot(), game.world.hash());
    for _ in 0..2 {
        game.world.restore(&early).unwrap();
        assert_eq!((game.world.frame(), game.world.hash()), (10, early_hash));
        assert_eq!(game.run(50), rest);
        game.world.restore(&early).unwrap();
        game.world.restore(&late).unwrap();
        assert_eq!(game.world.hash(), late_hash);
    }
}

#[test]
fn a_snapshot_keeps_what_the_collector_has_freed_since() {
    let source = r#"
        var big = List.filled(5000, "first")
        var small: List<List<int>> = []
        task main() {
            while true {
                wait_frames(1)
                print("{big[4999]} {small.len()}")
                big = List.filled(5000, "frame {frame()}")
                small = List.generate(frame() * 500, |i| [i])
            }
        }"#;
    for collector in [Collector::Paced, Collector::Interleaved] {
        let mut settings = Settings::default();
        settings.collector = collector;
        let mut game = Game::start_with(source, Backend::Jit, &settings);
        game.run(2);
        let (snapshot, memory) = (game.world.snapshot(), game.world.memory_in_use());
        let rest = game.run(40);
        game.world.collect_garbage();
        game.world.restore(&snapshot).unwrap();
        assert_eq!(game.world.memory_in_use(), memory);
        assert_eq!(game.run(40), rest);
        drop(game);
        std::thread::spawn(move || assert_eq!(snapshot.frame(), 2)).join().unwrap();
    }
}

#[test]
fn a_snapshot_fits_only_its_own_world_and_code() {
    let (mut game, mut other) = (Game::start(EVERYTHING), Game::start(EVERYTHING));
    let snapshot = game.world.snapshot();
    assert!(other.world.restore(&snapshot).is_err());
    game.refuses(&[("var gone: Entity? = none", "var gone: Entity? = none\nlet x = [1][2]")], &["out of range"]);
    assert!(game.world.restore(&snapshot).is_ok());
    game.edit(&[]);
    assert!(game.world.restore(&snapshot).is_err());
}
