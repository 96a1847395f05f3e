//! What the game offers to its scripts.

#[derive(Default)]
pub struct Game {
    pub score: i64,
}

pub fn host() -> gambol::Host {
    let mut host = gambol::Host::new();
    host.module("engine").function("add_score(points)", |game: &mut Game, points: i64| game.score += points);
    host
}
