//! Moves a world to the new code whenever its source is saved, for `play` and for `run --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use gambol::internal::{Internals, details};
use gambol::{Bundle, Report, World};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::arguments::{Run, WorldFlags};
use crate::commands::{refuse, warn_of};
use crate::source::{Refusal, Source, Version};
use crate::{Status, console};

/// An editor saves in several steps, and a tool changes several files. They count as done after this long.
const SETTLING_TIME: Duration = Duration::from_millis(40);
/// A world that falls further behind the clock than this does not try to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(250);

/// Steps `world` in real time up to the frame `last`; or without one, until a waiting `main` runs to its end.
pub fn run(world: &mut World, mut running: Version, arguments: &Run, last: Option<u64>) -> Result<(), Status> {
    let mut watch = Watch::new(Source::new(&arguments.path, &arguments.compiler), &arguments.world)?;
    let period = Duration::try_from_secs_f64(arguments.world.dt).unwrap_or(Duration::MAX);
    let (mut last_step, mut ends_with_main) = (Instant::now(), last.is_none() && world.is_main_waiting());
    let is_interrupted = if arguments.save.is_some() { hear_interrupts()? } else { Arc::default() };
    while !world.quit_requested()
        && !is_interrupted.load(Ordering::Relaxed)
        && last.is_none_or(|last| world.frame() < last)
    {
        console::flush();
        while last_step.elapsed() < period {
            if is_interrupted.load(Ordering::Relaxed) {
                return Ok(());
            }
            watch.listen(period.saturating_sub(last_step.elapsed()).min(SETTLING_TIME));
            watch.reload_if_changed(world, &mut running);
        }
        watch.reload_if_changed(world, &mut running);
        ends_with_main &= world.is_main_waiting();
        last_step = if last_step.elapsed() > period + LONGEST_LAG { Instant::now() } else { last_step + period };
        world.step(arguments.world.dt);
        if ends_with_main && !world.is_main_waiting() {
            break;
        }
    }
    Ok(())
}

/// Has Ctrl-C set a flag, so that the world can still be saved. A second one ends the process, even inside a script.
fn hear_interrupts() -> Result<Arc<AtomicBool>, Status> {
    let is_interrupted = Arc::default();
    flag::register_conditional_default(SIGINT, Arc::clone(&is_interrupted))
        .and_then(|_| flag::register(SIGINT, Arc::clone(&is_interrupted)))
        .map_err(|error| refuse(format!("cannot listen for Ctrl-C: {error}")))?;
    Ok(is_interrupted)
}

/// Follows the files of a program, and keeps a world on their latest code that works.
pub struct Watch {
    source: Source,
    flags: WorldFlags,
    watcher: RecommendedWatcher,
    changes: Receiver<()>,
    /// Folders are watched and not files, since an editor may save by renaming another file over the old one.
    root: (PathBuf, RecursiveMode),
    /// The others that hold a file of the program.
    folders: BTreeSet<PathBuf>,
    changed_at: Option<Instant>,
    /// Whether the last change was refused.
    is_stale: bool,
    /// The code that the world has just refused, and when that was saved. If the same is saved again, `main` may be
    /// dropped for it.
    refused: Option<(Bundle, Option<SystemTime>)>,
}

impl Watch {
    pub fn new(source: Source, flags: &WorldFlags) -> Result<Self, Status> {
        let cannot_watch = |error| refuse(format!("cannot watch: {error}"));
        let (sender, changes) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // After an error, changes may have been missed.
            if event.ok().is_none_or(|event| matters(&event)) {
                _ = sender.send(());
            }
        });
        let mut watcher = watcher.map_err(cannot_watch)?;
        let root = match source.path() {
            folder if folder.is_dir() => (folder.to_owned(), RecursiveMode::Recursive),
            file => (folder_of(file).to_owned(), RecursiveMode::NonRecursive),
        };
        watcher.watch(&root.0, root.1).map_err(cannot_watch)?;
        // The first look finds the other folders, and any change that was made while the world was starting.
        let (changed_at, flags) = (Some(Instant::now()), flags.clone());
        Ok(Self {
            source,
            flags,
            watcher,
            changes,
            root,
            folders: BTreeSet::new(),
            changed_at,
            is_stale: false,
            refused: None,
        })
    }

    fn listen(&mut self, patience: Duration) {
        if self.changes.recv_timeout(patience).is_ok() {
            self.changes.try_iter().for_each(drop);
            self.changed_at = Some(Instant::now());
        }
    }

    /// Moves `world` on from the version that is `running`, if a change has settled. It reports how that went, and gives
    /// the same, unless there is nothing to say.
    pub fn reload_if_changed(&mut self, world: &mut World, running: &mut Version) -> Option<Result<(), Refusal>> {
        self.listen(Duration::ZERO);
        self.changed_at.take_if(|time| time.elapsed() >= SETTLING_TIME)?;
        // Nothing tells of a root that comes back, so while it is gone, this keeps looking.
        if !self.root.0.is_dir() {
            self.changed_at = Some(Instant::now());
            return None;
        }
        let reloaded = self.reload(world, running);
        let was_stale = std::mem::replace(&mut self.is_stale, reloaded.is_err());
        match &reloaded {
            Ok(is_new) if *is_new || was_stale => console::tell("reloaded\n"),
            Ok(_) => return None,
            Err(refusal) => {
                refusal.report();
                console::tell("the old code keeps running\n");
            }
        }
        Some(reloaded.map(drop))
    }

    /// Tells whether the code was new.
    fn reload(&mut self, world: &mut World, running: &mut Version) -> Result<bool, Refusal> {
        // A folder that was deleted and made again, as by a switch of branches, is another folder to the system.
        _ = self.watcher.watch(&self.root.0, self.root.1);
        self.folders.iter().for_each(|folder| _ = self.watcher.watch(folder, RecursiveMode::NonRecursive));
        let (version, refused) = (self.source.read_quietly(), self.refused.take());
        if let Ok(Version { report, .. }) | Err(Refusal::Source(report)) = &version {
            self.watch_folders_of(report);
        }
        let version = version?;
        if version.bundle == running.bundle {
            return Ok(false);
        }
        let program = self.flags.link(version.bundle.clone()).map_err(Refusal::because)?;
        let saved_at = self.last_saved(&version.report);
        let is_insisted_on = refused.is_some_and(|(bundle, earlier)| bundle == version.bundle && earlier != saved_at);
        let migrated = if is_insisted_on { world.reload(&program) } else { world.reload_keeping_main(&program) };
        self.refused = migrated.is_err().then(|| (version.bundle.clone(), saved_at));
        warn_of(&migrated.map_err(Refusal::because)?);
        *running = version;
        Ok(true)
    }

    /// When a file of the program itself was last written. Others in its folder set off a look too.
    fn last_saved(&self, report: &Report) -> Option<SystemTime> {
        let sources = details(report).sources.files().iter().map(|file| Path::new(file.path()));
        let files = sources.chain([self.source.path()]).filter_map(|path| path.metadata().ok());
        files.filter(|file| file.is_file()).filter_map(|file| file.modified().ok()).max()
    }

    fn watch_folders_of(&mut self, report: &Report) {
        let root = self.source.path().canonicalize().ok();
        // A file that is a link can change where it is, and where it leads.
        let files = details(report).sources.files().iter().map(|file| PathBuf::from(file.path()));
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
