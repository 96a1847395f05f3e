//! Rollback netcode with the `ggrs` crate. Run it with `cargo run -p gambol-rollback-example`.
//!
//! A sync test rolls back in every frame, plays the last few again, and fails if any hash differs from the first time.
//! A real session makes the same three requests.

use std::error::Error;

use gambol::{Backend, CompileOptions, Package, Program, Settings, Snapshot, Stdio};
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};

const FRAMES: u64 = 10_000;
const PLAYERS: usize = 2;

#[derive(Debug)]
struct Duel;

impl ggrs::Config for Duel {
    /// A bit for each of right, left and throw.
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

/// Stands in for a player, who does something else four times a second.
fn buttons(player: usize, frame: u64) -> u8 {
    ((frame / 15 * 2 + player as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61) as u8
}

fn main() -> Result<(), Box<dyn Error>> {
    let compiled =
        Package::from_sources([("main.gam", include_str!("../duel.gam"))]).compile(CompileOptions::default())?;
    let settings = Settings::default();
    let mut world = Program::link(compiled.bundle, Backend::Auto, &settings)?.start(&settings, Stdio)?;
    world.start_main();
    let press = world.function::<fn(i64, i64)>("press")?;

    let builder = SessionBuilder::<Duel>::new().with_num_players(PLAYERS)?;
    let (mut session, mut rollbacks) = (builder.with_check_distance(7).start_synctest_session()?, 0);
    while world.frame() < FRAMES {
        (0..PLAYERS).try_for_each(|player| session.add_local_input(player, buttons(player, world.frame())))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(world.snapshot()), Some(world.hash().into()))
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    world.restore(&cell.load().ok_or("the session has lost a frame")?)?;
                    rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (player, (buttons, _)) in (0..).zip(inputs) {
                        press.call(&mut world, (player, buttons.into()))?;
                    }
                    world.step(1.0 / 60.0);
                }
            }
        }
    }
    let falls = world.function::<fn() -> Vec<i64>>("falls")?.call(&mut world, ())?;
    println!("in sync for {FRAMES} frames and {rollbacks} rollbacks; the fighters fell {falls:?} times");
    Ok(())
}
