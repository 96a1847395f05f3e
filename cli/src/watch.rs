//! `--watch`: steps a world in real time, and moves it to the new code whenever its source is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use gambol::{Bundle, Program, Report, World};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::arguments::Run;
use crate::commands::{as_bundle, open, refuse, warn_of};
use crate::{Status, console};

/// An editor saves in several steps, and a tool changes several files. They count as done after this long.
const SETTLING_TIME: Duration = Duration::from_millis(40);
/// A world that falls further behind the clock than this does not try to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(250);

/// Steps `world`, which runs `bundle`, up to the frame `last`; or without one, until a waiting `main` runs to its end.
pub fn run(world: &mut World, bundle: &[u8], arguments: &Run, last: Option<u64>) -> Result<(), Status> {
    let mut sources =
        Sources::new(arguments, bundle.to_owned()).map_err(|error| refuse(format!("cannot watch: {error}")))?;
    let period = Duration::try_from_secs_f64(arguments.world.dt).unwrap_or(Duration::MAX);
    let (mut last_step, mut ends_with_main) = (Instant::now(), last.is_none() && world.is_lead_waiting());
    while !world.quit_requested() && last.is_none_or(|last| world.frame() < last) {
        console::flush();
        while last_step.elapsed() < period {
            sources.listen(period.saturating_sub(last_step.elapsed()).min(SETTLING_TIME));
            sources.reload_if_settled(world);
        }
        sources.listen(Duration::ZERO);
        sources.reload_if_settled(world);
        ends_with_main &= world.is_lead_waiting();
        last_step = if last_step.elapsed() > period + LONGEST_LAG { Instant::now() } else { last_step + period };
        world.step(arguments.world.dt);
        if ends_with_main && !world.is_lead_waiting() {
            break;
        }
    }
    Ok(())
}

struct Sources<'a> {
    arguments: &'a Run,
    watcher: RecommendedWatcher,
    changes: Receiver<()>,
    /// Folders are watched and not files, since an editor may save by renaming another file over the old one.
    folders: BTreeSet<PathBuf>,
    changed_at: Option<Instant>,
    /// The bundle that the world runs.
    running: Vec<u8>,
    /// Whether the last change was refused.
    is_stale: bool,
}

impl<'a> Sources<'a> {
    fn new(arguments: &'a Run, running: Vec<u8>) -> notify::Result<Self> {
        let (sender, changes) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // After an error, changes may have been missed.
            if event.ok().is_none_or(|event| matters(&event)) {
                _ = sender.send(());
            }
        })?;
        match arguments.path.as_deref().unwrap_or(Path::new(".")) {
            root if root.is_dir() => watcher.watch(root, RecursiveMode::Recursive)?,
            file => watcher.watch(folder_of(file), RecursiveMode::NonRecursive)?,
        }
        // The first look finds the other folders, and any change that was made while the world was starting.
        let changed_at = Some(Instant::now());
        Ok(Self { arguments, watcher, changes, folders: BTreeSet::new(), changed_at, running, is_stale: false })
    }

    fn listen(&mut self, patience: Duration) {
        if self.changes.recv_timeout(patience).is_ok() {
            self.changes.try_iter().for_each(drop);
            self.changed_at = Some(Instant::now());
        }
    }

    fn reload_if_settled(&mut self, world: &mut World) {
        if self.changed_at.take_if(|time| time.elapsed() >= SETTLING_TIME).is_none() {
            return;
        }
        let was_stale = self.is_stale;
        let reloaded = self.compile().and_then(|bundle| self.reload(world, bundle));
        self.is_stale = reloaded.is_err();
        match reloaded {
            Ok(is_new) if is_new || was_stale => console::tell("reloaded\n"),
            Ok(_) => {}
            Err(_) => console::tell("the old code keeps running\n"),
        }
    }

    fn compile(&mut self) -> Result<Bundle, Status> {
        let path = self.arguments.path.as_deref();
        if let Some(bundle) = as_bundle(path) {
            return bundle;
        }
        let compiled = open(path).and_then(|package| package.compile(self.arguments.compiler.options()));
        self.watch_folders_of(compiled.as_ref().map_or_else(|report| report, |compiled| &compiled.report));
        compiled.map(|compiled| compiled.bundle).map_err(|report| {
            console::report(&report);
            Status::Failure
        })
    }

    fn watch_folders_of(&mut self, report: &Report) {
        let root = self.arguments.path.as_deref().unwrap_or(Path::new(".")).canonicalize().ok();
        // A file that is a link can change where it is, and where it leads.
        let files = report.sources.files().iter().map(|file| PathBuf::from(file.path()));
        let files = files.filter_map(|file| Some([file.canonicalize().ok()?, file])).flatten();
        for folder in files.filter_map(|file| folder_of(&file).canonicalize().ok()) {
            if !root.as_ref().is_some_and(|root| folder.starts_with(root))
                && self.folders.insert(folder.clone())
                && let Err(error) = self.watcher.watch(&folder, RecursiveMode::NonRecursive)
            {
                console::tell(&format!("warning: cannot watch {}: {error}\n", folder.display()));
            }
        }
    }

    /// Tells whether the code was new.
    fn reload(&mut self, world: &mut World, bundle: Bundle) -> Result<bool, Status> {
        let bytes = bundle.to_bytes();
        if bytes == self.running {
            return Ok(false);
        }
        let flags = &self.arguments.world;
        let program = Program::link(bundle, flags.backend(), &flags.settings()).map_err(refuse)?;
        warn_of(&world.reload(&program).map_err(refuse)?);
        self.running = bytes;
        Ok(true)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether an event may have changed the program. Compiling reads the files, which must not count.
fn matters(event: &notify::Event) -> bool {
    let is_input = |path: &PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        Some(extension) => matches!(extension, "gam" | "cues" | "toml" | Bundle::EXTENSION),
        None => !path.is_file(),
    };
    event.need_rescan() || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_input)
}
