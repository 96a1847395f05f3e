//! Runs scripts that were compiled with the game.

mod api;

use gambol::{Backend, Bundle, Settings, Stdio, lend};

const SCRIPTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/game.gamb"));

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let settings = Settings::default();
    let program = api::host().link(Bundle::from_bytes(SCRIPTS)?, Backend::Auto, &settings)?;
    let mut world = program.start(&settings, Stdio)?;
    world.start_main();

    let mut game = api::Game::default();
    while world.is_main_waiting() {
        lend(&mut game, || world.step(1.0 / 60.0));
    }
    println!("score: {}", game.score);
    Ok(())
}
