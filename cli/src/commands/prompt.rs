//! `gambol console`.

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use gambol::{Console, ConsoleError, Log, Package, Program, Settings, World, lend, write_save};
use gambol_play::Stage;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};

use super::run::Terminal;
use super::{refuse, reject};
use crate::arguments::{CompilerFlags, Prompt, WorldFlags, save_path};
use crate::source::{Version, open};
use crate::{Status, console};

/// The commands that a terminal has and a game's overlay has not.
const OWN_HELP: [&str; 2] = ["  :save FILE    saves the world, for `--load`", "  :quit         leaves"];

pub fn prompt(arguments: &Prompt) -> Result<(), Status> {
    let package = open(arguments.path.as_deref()).map_err(reject)?;
    let Version { bundle, folder, .. } = Version::of(package.clone(), arguments.compiler.options())?;
    let program = arguments.world.link(bundle).map_err(refuse)?;
    lend(&mut Stage::new(folder), || prompt_into(package, &program, arguments))
}

fn prompt_into(package: Package, program: &Program, arguments: &Prompt) -> Result<(), Status> {
    let (terminal, settings) = (Terminal::default(), arguments.world.settings());
    let world = terminal.open(program, &settings, &arguments.start)?;
    let console = new_console(package, &world, &arguments.world, &arguments.compiler);
    let session = Session { live: RefCell::new((console, world)), program: program.clone(), settings };
    if io::stdin().is_terminal() {
        return converse(&session).map_err(|error| refuse(format!("cannot use the terminal: {error}")));
    }
    match read_piped(&session).map_err(|error| refuse(format!("cannot read the input: {error}")))? {
        Status::Success => terminal.status().exit(),
        first_error => Err(first_error),
    }
}

pub fn new_console(package: Package, world: &World, flags: &WorldFlags, compiler: &CompilerFlags) -> Console {
    let linker = flags.clone();
    let mut console = Console::new(package, world, move |bundle| linker.link(bundle));
    (console.options, console.dt) = (compiler.options(), flags.dt);
    console
}

struct Session {
    /// The line editor asks for completions while the loop that reads holds this too.
    live: RefCell<(Console, World)>,
    /// The package's own code, without what has been typed.
    program: Program,
    settings: Settings,
}

impl Session {
    fn evaluate(&self, input: &str) -> Status {
        let (console, world) = &mut *self.live.borrow_mut();
        let outcome = match input.trim().strip_prefix(":save").filter(|rest| !rest.starts_with(char::is_alphabetic)) {
            Some(file) => self.save(world, file.trim()).map(|()| Vec::new()).map_err(ConsoleError::Refused),
            None => console.evaluate(world, input),
        };
        let status = match outcome {
            Ok(lines) => {
                let own = OWN_HELP.into_iter().filter(|_| input.trim() == ":help");
                lines.iter().map(String::as_str).chain(own).for_each(|line| _ = console::print(&[line, "\n"]));
                Status::Success
            }
            Err(ConsoleError::Compile(report)) => reject(report),
            Err(error) => {
                console::tell(&format!("{error}\n"));
                if matches!(error, ConsoleError::Fault(_)) { Status::Faulted } else { Status::Failure }
            }
        };
        console::flush();
        status
    }

    fn goes_on(&self, input: &str) -> bool {
        !self.live.borrow().1.quit_requested() && input.trim() != ":quit"
    }

    fn save(&self, world: &World, file: &str) -> Result<(), String> {
        let file =
            ['"', '\''].into_iter().find_map(|quote| file.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(file);
        if file.is_empty() {
            return Err("write it as `:save FILE`".to_owned());
        }
        let (path, save) = (save_path(file)?, world.save().map_err(|error| error.to_string())?);
        let (_, migrated) = self.program.load(&save, &self.settings, Log::default()).map_err(|error| {
            format!("nothing was saved, since the package could not load it without this console: {error}")
        })?;
        migrated
            .warnings
            .iter()
            .for_each(|warning| console::tell(&format!("warning: when this is loaded, {warning}\n")));
        write_save(path, &save).map_err(|error| format!("{file}: {error}"))
    }
}

/// Goes on past errors, and gives the status of the first.
fn read_piped(session: &Session) -> io::Result<Status> {
    console::flush();
    let (mut status, mut input, mut stdin) = (Status::Success, Vec::new(), io::stdin().lock());
    loop {
        let has_ended = stdin.read_until(b'\n', &mut input)? == 0;
        let text = String::from_utf8_lossy(&input).replace("\r\n", "\n");
        if !has_ended && Console::is_unfinished(&text) {
            continue;
        }
        if session.goes_on(&text) {
            let outcome = session.evaluate(&text);
            status = if status == Status::Success { outcome } else { status };
        }
        if has_ended || !session.goes_on(&text) {
            return Ok(status);
        }
        input.clear();
    }
}

fn converse(session: &Session) -> rustyline::Result<()> {
    let config =
        Config::builder().auto_add_history(true).completion_type(CompletionType::List).max_history_size(1000)?;
    let mut editor = Editor::<&Session, FileHistory>::with_config(config.build())?;
    editor.set_helper(Some(session));
    // History is a convenience, so a file that cannot be read or written is no error.
    let history = history_file();
    history.iter().for_each(|file| _ = editor.load_history(file));
    console::tell("Type `:help` for help, and `:quit` or Ctrl-D to leave.\n");
    while session.goes_on("") {
        match editor.readline("> ") {
            Ok(input) if session.goes_on(&input) => {
                history.iter().for_each(|file| _ = editor.append_history(file));
                session.evaluate(&input);
            }
            Err(ReadlineError::Interrupted) => {}
            Ok(_) | Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    std::env::var_os("GAMBOL_HISTORY")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".gambol_history")))
}

impl Completer for &Session {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let (console, world) = &*self.live.borrow();
        let suggestions = console.complete(world, line, cursor);
        Ok((suggestions.start, suggestions.words))
    }
}

impl Validator for &Session {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if Console::is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::hint::Hinter for &Session {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for &Session {}

impl rustyline::Helper for &Session {}
