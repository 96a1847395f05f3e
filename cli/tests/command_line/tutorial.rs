//! Follows `docs/tutorial.md` as a reader does, and runs the game after each step.
//!
//! The word after a block's fence says what to do with it: `gambol FILE` is a whole file, `diff FILE` is an edit,
//! `sh` is commands, and `console` is typed into the game.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Outcome, Project};

const TUTORIAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tutorial.md");

struct Reader {
    home: Project,
    /// Where the reader's terminal is.
    folder: PathBuf,
    /// All that the commands and the console have answered.
    answers: String,
}

impl Reader {
    fn follow(&mut self, step: &str) {
        for block in step.split("```").skip(1).step_by(2) {
            let (fence, text) = block.split_once('\n').unwrap();
            match fence.split_once(' ').unwrap_or((fence, "")) {
                ("gambol", file) => fs::write(self.folder.join(file), text).unwrap(),
                ("diff", file) => text.split("@@\n").for_each(|hunk| self.edit(file, hunk)),
                ("sh", _) => text.lines().for_each(|line| self.enter(line)),
                ("console", _) => self.enter_in_console(text),
                _ => panic!("a reader cannot follow a `{fence}` block"),
            }
        }
    }

    fn edit(&self, file: &str, hunk: &str) {
        let without = |mark| {
            let lines = hunk.lines().filter(|line| !line.starts_with(mark));
            lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect::<String>()
        };
        let (old, new) = (without('+'), without('-'));
        let path = self.folder.join(file);
        let source = fs::read_to_string(&path).unwrap();
        assert_eq!(source.matches(&old).count(), 1, "the places in {file} that fit\n{hunk}");
        fs::write(path, source.replace(&old, &new)).unwrap();
    }

    fn enter(&mut self, line: &str) {
        match line.split_once(' ').unwrap() {
            ("cd", folder) => self.folder.push(folder),
            // There may be no display. The game is run without one after each step.
            ("gambol", "play") => {}
            ("gambol", arguments) => {
                let Outcome { out, err, .. } = self.gambol(arguments).ends(0, &[]);
                self.answers.extend([out, err]);
            }
            _ => panic!("a reader has no command `{line}`"),
        }
    }

    fn enter_in_console(&mut self, input: &str) {
        let typed = self.home.path("typed");
        fs::write(&typed, format!("{input}:entities\n")).unwrap();
        let outcome = Outcome::of(self.command("console").stdin(fs::File::open(typed).unwrap()));
        self.answers += &outcome.ends(0, &[]).out;
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.home.command(arguments);
        command.current_dir(&self.folder);
        command
    }

    fn gambol(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }
}

#[test]
fn the_tutorial_makes_a_game_that_runs_after_every_step() {
    let tutorial = fs::read_to_string(TUTORIAL).unwrap().replace("\r\n", "\n");
    let steps = tutorial.split("\n## ").filter(|section| section.starts_with(|first: char| first.is_ascii_digit()));
    let home = Project::with_main("");
    let mut reader = Reader { folder: home.path(""), home, answers: String::new() };
    for step in steps {
        println!("step {}", step.lines().next().unwrap());
        reader.follow(step);
        reader.gambol("check").prints("");
        reader.gambol("fmt --check").prints("");
        // Loading a save is the migration that a reload does, so this is the reader who plays on without restarting.
        let resume = if step.contains("F5") { "" } else { "--load game.save" };
        reader.gambol(&format!("run {resume} --frames 900 --save game.save")).prints("");
    }
    for answer in ["Bull (Aiming)", "3 passed, 0 failed"] {
        assert!(reader.answers.contains(answer), "{}", reader.answers);
    }
    assert!(reader.folder.join("rodeo").is_file());
}
