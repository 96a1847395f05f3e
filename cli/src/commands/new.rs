//! `gambol new`.

use std::path::Path;
use std::{fs, io};

use super::refuse;
use crate::arguments::New;
use crate::{Status, console};

/// The game, whose window is called [`TITLE`].
const MAIN: &str = include_str!("../../template/main.gam");
const TITLE: &str = "New game";

pub fn new(New { name: folder }: &New) -> Result<(), Status> {
    let shown = folder.display().to_string();
    let refusal = |error: io::Error| refuse(format!("cannot make `{shown}`: {error}"));
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(refuse(format!("`{shown}` is there already, and is not an empty folder")));
    }
    fs::create_dir_all(folder).map_err(refusal)?;
    let name = name_of(&folder.canonicalize().map_err(refusal)?);
    fs::write(folder.join("gambol.toml"), format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n"))
        .map_err(refusal)?;
    fs::write(folder.join("main.gam"), MAIN.replace(TITLE, &name)).map_err(refusal)?;
    let path = if shown.contains(' ') { format!("\"{shown}\"") } else { shown };
    console::tell(&format!("Made a game. Play it with `gambol play {path}`, and edit its `main.gam` meanwhile.\n"));
    Ok(())
}

/// The folder's name, with `_` for whatever a string in Gambol or TOML would have to escape.
fn name_of(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.replace(|letter: char| letter.is_control() || "\"\\{".contains(letter), "_")
}
