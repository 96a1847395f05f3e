//! The examples and notes that end each command's `--help`.

pub const GAMBOL: &str = "\
Examples:
  gambol new coins     # start a game
  gambol play coins    # play it, and edit coins/main.gam meanwhile
  gambol help play     # read about one command

Exit codes: 0 success, 1 the input was refused or a test failed, 2 wrong usage, 3 a script faulted.";

pub const NEW: &str = "\
Examples:
  gambol new coins    # then `gambol play coins`
  gambol new .        # in the current folder, which must be empty";

pub const PLAY: &str = "\
Examples:
  gambol play                                       # the game around the current folder
  gambol play coins --seed 7                        # with other random numbers
  gambol play --frames 60 --screenshot title.png    # take a picture after one second

In the window, F1 opens the console and F5 starts the game again.";

pub const RUN: &str = "\
Examples:
  gambol run hello.gam                        # until `main` has ended
  gambol run --frames 600 --profile           # ten seconds of the game, and where the time went
  gambol run --frames 60 --save early.save    # stop after one second
  gambol run --frames 60 --load early.save    # and go on from there
  gambol run --watch                          # in real time, with hot reload

A `fn main()` ends at once, so without `--frames` no `on update` runs.";

pub const CHECK: &str = "\
Examples:
  gambol check                   # the package around the current folder
  gambol check boss.gam          # one file, and what it imports
  gambol check --format short    # path:line:column: error[CODE]: message

It writes to standard error. Warnings alone leave the exit code at 0.";

pub const EXPLAIN: &str = "\
Examples:
  gambol explain E304    # or e304, or 304
  gambol explain         # list the codes";

pub const TEST: &str = r#"Examples:
  gambol test           # every test of the package around the current folder
  gambol test boss      # those with "boss" in their name or module

A test stands in any source file, and may wait. It passes unless something faults:
  test "time passes" { wait(2); assert_eq(time(), 2) }"#;

pub const BUILD: &str = "\
Examples:
  gambol build -o game.gamb           # for an engine to load, or for `gambol run game.gamb`
  gambol build coins --exe -o game    # a program for players, on this kind of computer";

pub const FMT: &str = "\
Examples:
  gambol fmt                # the package around the current folder
  gambol fmt boss.gam ai    # a file and a folder
  gambol fmt --check        # only name the files that would change";

pub const CONSOLE: &str = "\
Examples:
  gambol console                      # start the game, and stop before its first frame
  gambol console --load early.save    # look around in a save

Enter any Gambol code. Time stands still until `:step 60`, and `:help` lists the other commands.";

pub const INSPECT: &str = "\
Examples:
  gambol inspect                        # what a scene or an editor can use
  gambol inspect game.gamb --json       # the same of a bundle, for a tool
  gambol inspect boss.gam --bytecode    # what the compiler made of it";

pub const LSP: &str = "\
Examples:
  gambol lsp    # the command to give your editor, as the language server of `.gam` and `.cues` files";

pub const COMPLETIONS: &str = "\
Examples:
  gambol completions bash > ~/.local/share/bash-completion/completions/gambol
  gambol completions zsh > ~/.zfunc/_gambol    # with `fpath+=~/.zfunc` before `compinit` in ~/.zshrc
  gambol completions fish > ~/.config/fish/completions/gambol.fish
  gambol completions powershell >> $PROFILE

Make the folder first if it is missing, and open a new terminal afterwards.";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::arguments::Arguments;

    #[test]
    fn every_command_has_examples_that_it_accepts() {
        for command in Arguments::command().get_subcommands() {
            let name = command.get_name();
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  gambol ")).collect();
            assert!(!examples.is_empty(), "`{name}` has no example");
            for example in examples {
                let words: Vec<_> = example.split(['#', '>']).next().unwrap().split_whitespace().collect();
                assert_eq!(words[1], name);
                Arguments::try_parse_from(words).unwrap_or_else(|error| panic!("{example}\n{error}"));
            }
        }
    }
}
