//! Compiles the scripts, against the very API that the game registers.

#[path = "src/api.rs"]
mod api;

fn main() -> Result<(), gambol::ProgramError> {
    let folder = std::env::var_os("OUT_DIR").expect("Cargo runs this script");
    gambol::Package::open("scripts")?
        .with_host(&api::host())
        .build_for_cargo(std::path::Path::new(&folder).join("game.gamb"))
}
