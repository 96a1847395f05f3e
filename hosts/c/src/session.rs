//! Who may use a world, and when.
//!
//! C has one handle for a world, and uses it between steps, from its callbacks, and perhaps by mistake from another
//! thread. So a call *takes* the world out of its session and puts it back, and no lock is held while a script runs. Around
//! a callback, the running world's context is put there instead, for that thread alone to take in the same way.

use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::thread;

use gambol::{Context, Dynamic, World};

use crate::foreign::UserData;
use crate::registry::{Registry, lock};
use crate::status::{Failure, GAMBOL_ERROR_BUSY, GAMBOL_ERROR_PANIC, Outcome};
use crate::value::Arena;

pub(crate) static WORLDS: Registry<Session> = Registry::new("the world");

pub(crate) struct Session {
    pub data: UserData,
    /// Changes with each load, after which the world may use the bits of a pending call for another.
    pub era: AtomicU64,
    access: Mutex<Access>,
    /// What C was last given.
    pub given: Mutex<Given>,
}

#[derive(Default)]
pub(crate) struct Given {
    pub value: Arena,
    pub save: Vec<u8>,
}

enum Access {
    Idle(Box<World>),
    /// A call has taken what was here.
    Taken,
    InCallback(Visit),
    /// A panic has unwound through it.
    Lost,
}

/// A callback that is under way.
struct Visit {
    thread: usize,
    /// Absent where no script can run.
    context: Option<NonNull<Context>>,
    reply: Option<Reply>,
}

// SAFETY: the context is followed only on `thread`.
unsafe impl Send for Visit {}

/// What a callback has answered.
pub(crate) enum Reply {
    Value(Dynamic),
    Bytes(Vec<u8>),
    Error(String),
}

/// What a call has taken from a session. Dropping it puts that back.
struct Turn<'a>(&'a Session, Access);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let taken = std::mem::replace(&mut self.1, Access::Taken);
        let is_lost = thread::panicking() && matches!(taken, Access::Idle(_));
        *lock(&self.0.access) = if is_lost { Access::Lost } else { taken };
    }
}

impl Session {
    /// The session of a world that is about to [start](Self::settle).
    pub fn new(data: UserData) -> Self {
        Self { data, era: AtomicU64::new(0), access: Mutex::new(Access::Taken), given: Mutex::default() }
    }

    pub fn settle(&self, world: World) {
        *lock(&self.access) = Access::Idle(Box::new(world));
    }

    /// Ends the world, unless it is running.
    pub fn close(&self) -> Outcome {
        let mut access = lock(&self.access);
        match *access {
            Access::Idle(_) | Access::Lost => *access = Access::Taken,
            _ => return Err(busy("the world is running, and cannot be freed")),
        }
        Ok(())
    }

    /// Runs `work` on a world that is between steps.
    pub fn with_world<R>(&self, work: impl FnOnce(&mut World) -> Outcome<R>) -> Outcome<R> {
        match &mut self.take()?.1 {
            Access::Idle(world) => work(world),
            _ => Err(busy("a callback cannot do this to the world that is calling it")),
        }
    }

    /// Runs `work` on a world that is between steps, or is calling back.
    pub fn with_context<R>(&self, work: impl FnOnce(&mut Context) -> Outcome<R>) -> Outcome<R> {
        match &mut self.take()?.1 {
            Access::Idle(world) => work(world),
            // SAFETY: `call_back` has lent it until its callback returns, which is after this. Taking the visit has left
            // nobody else with it.
            Access::InCallback(Visit { context: Some(context), .. }) => work(unsafe { context.as_mut() }),
            _ => Err(busy("this callback runs where no script can, so it cannot use the world")),
        }
    }

    /// Runs a callback of the engine's, which may use `context` meanwhile.
    pub fn call_back(&self, context: Option<&mut Context>, callback: impl FnOnce()) -> Option<Reply> {
        let visit = Visit { thread: this_thread(), context: context.map(NonNull::from), reply: None };
        *lock(&self.access) = Access::InCallback(visit);
        // Should C++ throw, the context must not stay within reach.
        let _restore = Turn(self, Access::Taken);
        callback();
        if let Access::InCallback(visit) = &mut *lock(&self.access) { visit.reply.take() } else { None }
    }

    /// Answers the innermost callback, unless that has failed already.
    pub fn reply(&self, reply: Reply) -> Outcome {
        match &mut self.take()?.1 {
            Access::InCallback(Visit { reply: Some(Reply::Error(_)), .. }) => {}
            Access::InCallback(visit) => visit.reply = Some(reply),
            _ => return Err(Failure::argument("the world is not in a callback")),
        }
        Ok(())
    }

    fn take(&self) -> Outcome<Turn<'_>> {
        let mut access = lock(&self.access);
        match &*access {
            Access::Lost => Err(Failure::new(GAMBOL_ERROR_PANIC, "a bug in Gambol has ended this world")),
            Access::Taken => Err(busy("the world is running")),
            Access::InCallback(visit) if visit.thread != this_thread() => {
                Err(busy("the world is running on another thread"))
            }
            _ => Ok(Turn(self, std::mem::replace(&mut *access, Access::Taken))),
        }
    }
}

/// Tells living threads apart. `thread::current` would allocate for the engine's main thread, and never free that.
fn this_thread() -> usize {
    thread_local!(static MARKER: u8 = const { 0 });
    MARKER.with(|marker| std::ptr::from_ref(marker).addr())
}

fn busy(why: &str) -> Failure {
    Failure::new(GAMBOL_ERROR_BUSY, why)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use gambol::{Backend, Package, Program, Settings, Stdio};

    use super::*;
    use crate::status::{gambol_message, guard};

    /// No C can make Gambol panic, so the engine in `example` cannot test this.
    #[test]
    fn a_panic_is_an_error_and_leaves_a_world_that_can_only_be_freed() {
        let bundle = Package::from_sources([("main.gam", "")]).compile(Default::default()).unwrap().bundle;
        let program = Program::link(bundle, Backend::Interpreter, &Settings::default()).unwrap();
        let session = Session::new(UserData(std::ptr::null_mut()));
        session.settle(program.start(&Settings::default(), Stdio).unwrap());

        assert_eq!(guard(|| session.with_world(|_| panic!("out of {}", "order"))), GAMBOL_ERROR_PANIC);
        // SAFETY: the message ends in a zero.
        assert_eq!(unsafe { CStr::from_ptr(gambol_message()) }, c"a bug in Gambol: out of order");
        assert_eq!(guard(|| session.with_context(|_| Ok(()))), GAMBOL_ERROR_PANIC);
        session.close().unwrap();
    }
}
