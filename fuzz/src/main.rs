//! Runs the properties for as long as you like, and writes each failure to a file.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, thread};

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gambol_fuzz::{Coverage, PROPERTIES, Property};

/// Tests Gambol on random programs, texts and bundles.
#[derive(Parser)]
struct Arguments {
    /// The properties to try in turn [default: all]
    #[arg(value_parser = PossibleValuesParser::new(PROPERTIES.iter().map(|property| property.name)).map(|name| Property::named(&name).unwrap()))]
    properties: Vec<&'static Property>,
    /// Stop after this many cases of each property
    #[arg(long)]
    cases: Option<u64>,
    /// Stop after this many seconds
    #[arg(long)]
    seconds: Option<u64>,
    /// Stop after this many failures
    #[arg(long, default_value_t = 1)]
    failures: usize,
    /// The seed of the first case; the others count up from it [default: the time]
    #[arg(long)]
    seed: Option<u64>,
    /// The most cases to try in shrinking a failure
    #[arg(long, default_value_t = 3000)]
    shrink: u32,
    /// The seconds after which a case counts as a hang
    #[arg(long, default_value_t = 120, value_name = "SECONDS")]
    patience: u64,
    /// The folder for failures
    #[arg(long, default_value = "target/fuzz")]
    out: PathBuf,
    /// Check each case in a process of its own, which is slower, but shrinks a crash or a hang too
    #[arg(long)]
    isolate: bool,
    /// Check this file, instead of making cases
    #[arg(long, value_name = "FILE", requires = "properties")]
    replay: Option<PathBuf>,
    /// Print the case of `--seed`, instead of checking it
    #[arg(long, requires = "properties", requires = "seed")]
    show: bool,
    /// Report how often the generator reaches each construct and instruction
    #[arg(long, exclusive = true)]
    coverage: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let passed = match &arguments.replay {
        Some(path) => replay(&arguments, path),
        None if arguments.coverage => write!(io::stdout(), "{}", Coverage::measure(1000, 200)).map(|()| true),
        None if arguments.show => {
            io::stdout().write_all(&arguments.properties[0].case(arguments.seed.unwrap_or_default())).map(|()| true)
        }
        None => fuzz(&arguments),
    };
    passed.map_or_else(|error| (eprintln!("error: {error}"), ExitCode::from(2)).1, |passed| u8::from(!passed).into())
}

fn replay(arguments: &Arguments, path: &Path) -> io::Result<bool> {
    let (file, _watchdog) = (fs::read(path)?, watchdog(arguments.patience));
    Ok(arguments
        .properties
        .iter()
        .try_for_each(|property| property.check(&file))
        .inspect_err(|reason| eprintln!("{reason}"))
        .is_ok())
}

/// Ends the process once it has been sent nothing for `patience` seconds, unless it has been dropped.
///
/// It counts the seconds one by one, so a time for which the process was stopped, or the machine asleep, is only one.
fn watchdog(patience: u64) -> Sender<()> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut silent_seconds = 0;
        while silent_seconds <= patience {
            match receiver.recv_timeout(Duration::from_secs(1)) {
                Ok(()) => silent_seconds = 0,
                Err(RecvTimeoutError::Timeout) => silent_seconds += 1,
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
        eprintln!("\nthe case does not end");
        process::exit(1);
    });
    sender
}

fn fuzz(arguments: &Arguments) -> io::Result<bool> {
    let properties =
        if arguments.properties.is_empty() { PROPERTIES.iter().collect() } else { arguments.properties.clone() };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let (first_seed, started) = (arguments.seed.unwrap_or(now.as_millis() as u64), Instant::now());
    // A case in a process of its own has the watchdog of that process.
    let watchdog = (!arguments.isolate).then(|| watchdog(arguments.patience));
    let has_time = || arguments.seconds.is_none_or(|seconds| started.elapsed().as_secs() < seconds);
    let (mut cases, mut failures, mut reported) = (0, 0, started);
    let progress = |cases, failures| {
        format!("{cases} cases of each from seed {first_seed}, {failures} failures, {} s", started.elapsed().as_secs())
    };
    let (interval, line_end) = if io::stderr().is_terminal() { (1, '\r') } else { (30, '\n') };
    fs::create_dir_all(&arguments.out)?;
    while arguments.cases.is_none_or(|most| cases < most) && failures < arguments.failures && has_time() {
        let seed = first_seed.wrapping_add(cases);
        for property in &properties {
            // The case is on disk while it runs, so it outlasts a crash.
            let path = arguments.out.join(format!("{}_{seed}.{}", property.name, property.extension));
            let outcome = property.try_seed(seed, arguments.shrink, |file| {
                watchdog.iter().for_each(|watchdog| _ = watchdog.send(()));
                fs::write(&path, file).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
                if arguments.isolate { check_apart(property, &path, arguments.patience) } else { property.check(file) }
            });
            match outcome {
                Ok(()) => fs::remove_file(&path)?,
                Err(failure) => {
                    fs::write(&path, failure.file)?;
                    eprintln!("\n{}: {}\n", path.display(), failure.reason);
                    failures += 1;
                }
            }
        }
        cases += 1;
        if reported.elapsed().as_secs() >= interval {
            eprint!("{}{line_end}", progress(cases, failures));
            reported = Instant::now();
        }
    }
    eprintln!("{}", progress(cases, failures));
    Ok(failures == 0)
}

fn check_apart(property: &Property, path: &Path, patience: u64) -> Result<(), String> {
    let arguments = [property.name, "--patience", &patience.to_string(), "--replay"];
    let output = env::current_exe().and_then(|program| Command::new(program).args(arguments).arg(path).output());
    let output = output.map_err(|error| format!("cannot start a process: {error}"))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim()))
    }
}
