//! A prompt into a live world, for `gambol console` and for a game's own overlay.
//!
//! Each input is compiled as one more module of the package, and the world is reloaded into that program, whose new
//! globals do what was typed. So the compiler checks it like any other code, and an error of any kind is a reload that
//! was refused, which changes nothing.

mod assist;

use std::collections::HashSet;
use std::fmt;

use gambol_bytecode::migration::STATEMENTS;
use gambol_compiler::syntax;
use gambol_vm::{Internals, LoadError, World};

pub use self::assist::Suggestions;
use crate::headless::Headless;
use crate::package::prompt_module;
use crate::{Bundle, CompileOptions, Fault, LinkError, Package, Program, Report};

/// Evaluates what a person types against a running world, and keeps their variables.
///
/// The world must run the same package. What the input prints, and the values of its expressions, go to the world's
/// [`Output`](crate::Output). Evaluating code reloads the world, so it outdates snapshots.
///
/// ```
/// # use gambol::{Backend, Console, Fault, Output, Package, Program, Settings};
/// # struct Log;
/// # impl Output for Log {
/// #     fn print(&mut self, line: &str) { assert_eq!(line, "12") }
/// #     fn fault(&mut self, fault: Fault) { panic!("{fault}") }
/// # }
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let package = Package::from_sources([("main.gam", "var gold = 2\nfn give(coins: int) { gold += coins }")]);
/// let link = |bundle| Program::link(bundle, Backend::Auto, &Settings::default());
/// let mut world = link(package.compile(Default::default())?.bundle)?.start(&Settings::default(), Log)?;
/// let mut console = Console::new(package, &world, link);
/// console.evaluate(&mut world, "give 10")?;
/// console.evaluate(&mut world, "gold")?;
/// # Ok(())
/// # }
/// ```
pub struct Console {
    /// With the inputs that later ones may need.
    package: Package,
    link: Box<dyn FnMut(Bundle) -> Result<Program, LinkError> + Send>,
    /// How each input is compiled.
    pub options: CompileOptions,
    /// The seconds that each step of `:step` stands for.
    pub dt: f64,
    /// The numbers of the inputs in `package`.
    kept: Vec<usize>,
    /// The number of the last input that was compiled.
    count: usize,
}

/// Why an input did nothing.
#[derive(Debug)]
#[non_exhaustive]
pub enum ConsoleError {
    /// It has mistakes.
    Compile(Report),
    /// It faulted, and all that it had done to the world was undone.
    Fault(Fault),
    /// It cannot be carried out, for this reason.
    Refused(String),
}

/// The console's own commands, each with its argument and what it does.
const DIRECTIVES: [(&str, &str, &str); 5] = [
    (":select", "NAME", "binds `entity` to the oldest entity of that name"),
    (":step", "[N]", "runs N frames, or one"),
    (":entities", "", "lists the entities, with their components and states"),
    (":tasks", "", "lists the tasks, and where each waits"),
    (":help", "[NAME]", "shows a declaration and its documentation"),
];

impl Console {
    /// A console for `world`, which runs `package`. In a game, that is the package [with its host](Package::with_host), and
    /// `link` calls [`Host::link`](crate::Host::link).
    ///
    /// It goes on with the source as it is now. After a hot reload, make a new one.
    pub fn new(
        mut package: Package,
        world: &World,
        link: impl FnMut(Bundle) -> Result<Program, LinkError> + Send + 'static,
    ) -> Self {
        let unit = world.program().unit();
        package.pin(&unit.migration.modules);
        // The numbers go on from those of an earlier console, whose variables the world may still have.
        let earlier = unit.migration.modules.iter().filter_map(|module| module.rsplit_once('#')?.1.parse().ok());
        let (link, options, count) = (Box::new(link), CompileOptions::default(), earlier.max().unwrap_or(0));
        Self { package, link, options, dt: 1.0 / 60.0, kept: Vec::new(), count }
    }

    /// Whether `input` goes on in another line, as after an open bracket.
    pub fn is_unfinished(input: &str) -> bool {
        !input.trim_start().starts_with(':') && syntax::is_unfinished(input)
    }

    /// Carries out declarations, statements, commands or one of the console's own `:` commands. It gives the lines of the
    /// console's own reply, which for code is only warnings.
    pub fn evaluate(&mut self, world: &mut World, input: &str) -> Result<Vec<String>, ConsoleError> {
        let input = input.trim_start_matches('\u{feff}').trim();
        let (word, argument) =
            input.split_once(char::is_whitespace).map_or((input, ""), |(word, rest)| (word, rest.trim()));
        match (word, argument) {
            ("", _) => Ok(Vec::new()),
            (":entities", "") => Ok(or_else(world.describe_entities(), "there are no entities")),
            (":tasks", "") => Ok(or_else(world.describe_tasks(), "no task is waiting")),
            (":step", count) => self.step(world, count),
            (":select", name) if !name.is_empty() => self.select(world, name),
            (":help", "") => Ok(overview()),
            (":help", name) => self.help(world, name),
            _ if word.starts_with(':') => Err(ConsoleError::Refused(match DIRECTIVES.iter().find(|it| it.0 == word) {
                Some((name, argument, _)) => format!("write it as `{}`", format!("{name} {argument}").trim_end()),
                None => format!("there is no `{word}`{}", did_you_mean(word, DIRECTIVES.iter().map(|it| it.0))),
            })),
            _ => self.run(world, input),
        }
    }

    fn step(&self, world: &mut World, count: &str) -> Result<Vec<String>, ConsoleError> {
        let count = if count.is_empty() { Ok(1) } else { count.parse::<u64>() };
        let count = count.map_err(|_| ConsoleError::Refused("`:step` takes a number of frames".to_owned()))?;
        let headless = Headless { dt: self.dt, frames: Some(world.frame().saturating_add(count)) };
        while headless.step(world) {}
        Ok(Vec::new())
    }

    fn select(&mut self, world: &mut World, name: &str) -> Result<Vec<String>, ConsoleError> {
        let name = ['"', '\''].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(name);
        if world.find(name).is_none() {
            let hint = did_you_mean(name, entity_names(world));
            return Err(ConsoleError::Refused(format!("no entity is called `{name}`{hint}")));
        }
        self.run(world, &format!("let entity = find(\"{}\")!", name.escape_unicode()))
    }

    fn run(&mut self, world: &mut World, input: &str) -> Result<Vec<String>, ConsoleError> {
        self.forget_what_is_gone(world);
        self.count += 1;
        self.package.add_prompt(self.count, input);
        let known: HashSet<String> = lasting_classes(world).map(str::to_owned).collect();
        let outcome = self.compile_and_reload(world, input);
        if outcome.is_ok() && (syntax::declares(input) || lasting_classes(world).any(|class| !known.contains(class))) {
            self.kept.push(self.count);
        } else {
            self.package.remove_prompt(self.count);
        }
        outcome
    }

    fn compile_and_reload(&mut self, world: &mut World, input: &str) -> Result<Vec<String>, ConsoleError> {
        let compiled = self.package.compile(self.options).map_err(|report| {
            let mut report = report.without_warnings();
            if let Some(first) = report.0.diagnostics.first_mut() {
                first.notes.extend(hint(input).map(str::to_owned));
            }
            ConsoleError::Compile(report)
        })?;
        let program = (self.link)(compiled.bundle).map_err(|error| ConsoleError::Refused(error.to_string()))?;
        match world.reload(&program) {
            Ok(migrated) => Ok(migrated.warnings.iter().map(|warning| format!("warning: {warning}")).collect()),
            Err(LoadError::Faulted(fault)) => Err(ConsoleError::Fault(fault)),
            Err(other) => Err(ConsoleError::Refused(other.to_string())),
        }
    }

    /// If the world has been reloaded without the earlier inputs, compiling them again would run them again.
    fn forget_what_is_gone(&mut self, world: &World) {
        let unit = world.program().unit();
        if self.kept.last().is_some_and(|&last| !unit.migration.modules.contains(&prompt_module(last))) {
            self.kept.drain(..).for_each(|number| self.package.remove_prompt(number));
        }
    }
}

/// The classes of which the world may hold objects. An input that adds one is kept, since only its code describes those.
fn lasting_classes(world: &World) -> impl Iterator<Item = &str> {
    let is_spent = |name: &str| name.contains(STATEMENTS) && name.ends_with("#bg1");
    world.program().unit().classes.values().iter().map(|class| &*class.name).filter(move |name| !is_spent(name))
}

/// What else an input that does not compile may have been meant as.
fn hint(input: &str) -> Option<&'static str> {
    let is_plea = ["help", "?", "exit"].contains(&input);
    is_plea
        .then_some("the console's own commands start with a colon, as `:help` does")
        .or(syntax::doubtful_reading(input))
}

fn entity_names(world: &World) -> impl Iterator<Item = &str> {
    world.entities().into_iter().map(|entity| world.name(entity)).filter(|name| !name.is_empty())
}

fn or_else(lines: Vec<String>, otherwise: &str) -> Vec<String> {
    if lines.is_empty() { vec![otherwise.to_owned()] } else { lines }
}

fn did_you_mean<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> String {
    gambol_bytecode::nearest(written, known).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

fn overview() -> Vec<String> {
    let opening = "Type statements, declarations, or a command such as `say \"Hello\" $name`.".to_owned();
    let directives =
        DIRECTIVES.iter().map(|(name, argument, does)| format!("  {:<14}{does}", format!("{name} {argument}")));
    [opening].into_iter().chain(directives).collect()
}

impl fmt::Display for ConsoleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(report) => report.fmt(formatter),
            Self::Fault(fault) => fault.fmt(formatter),
            Self::Refused(reason) => write!(formatter, "error: {reason}"),
        }
    }
}

impl std::error::Error for ConsoleError {}
