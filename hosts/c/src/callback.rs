//! Calls from a world into the engine, and the engine's answers.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use gambol::internal::Arguments;
use gambol::{Context, Dynamic, Pending, WorldTag};

use crate::foreign::{GambolString, UserData, is_null};
use crate::session::{Reply, Session, WORLDS};
use crate::status::{Failure, GAMBOL_ERROR_STALE, GambolStatus, Outcome, guard};
use crate::value::{Arena, GambolValue, GambolValues};
use crate::world::GambolWorld;

/// A function of the engine's. It answers with `gambol_return` or `gambol_return_error`, and must neither throw nor jump
/// out. It runs on the scripts' stack, of which it has at least 1 MiB.
pub type GambolCallback = Option<unsafe extern "C-unwind" fn(call: *const GambolCall)>;

/// One call of a callback. It lasts, with all that it points at, until that returns. Later versions may add fields.
#[repr(C)]
pub struct GambolCall {
    /// The world that is calling.
    world: GambolWorld,
    /// What was bound with the callback.
    data: *mut c_void,
    /// The `data` of the world's settings.
    world_data: *mut c_void,
    /// They have just the types that were declared, with defaults filled in.
    arguments: GambolValues,
    /// For a task, this call of it.
    pending: GambolPending,
}

/// A call of an `extern task` that waits for the engine. It is plain data, and stays good across a reload.
/// After a load it is stale, and the hook of that gives a new one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolPending {
    world: GambolWorld,
    bits: [u64; 3],
}

impl GambolPending {
    pub(crate) fn new(world: GambolWorld, session: &Session, [task, wait]: [u64; 2]) -> Self {
        Self { world, bits: [task, wait, session.era.load(Ordering::Relaxed)] }
    }

    fn find(self, world: &Context) -> Outcome<Pending<Dynamic>> {
        let [task, wait, era] = self.bits;
        if era != WORLDS.get(self.world.id)?.era.load(Ordering::Relaxed) {
            return Err(Failure::new(GAMBOL_ERROR_STALE, "the task was started before a load"));
        }
        Ok(world.pending([task, wait])?)
    }
}

/// A callback with its data.
#[derive(Clone, Copy)]
pub(crate) struct Bound(unsafe extern "C-unwind" fn(*const GambolCall), UserData);

impl Bound {
    pub fn new(callback: GambolCallback, data: *mut c_void) -> Outcome<Self> {
        Ok(Self(callback.ok_or_else(|| is_null("`callback`"))?, UserData(data)))
    }

    /// Gives the callback's result, or the message of the script's fault.
    pub fn run(
        self,
        WorldTag(id): WorldTag,
        context: Option<&mut Context>,
        Arguments(arguments): Arguments,
        pending: Option<Pending<Dynamic>>,
    ) -> Result<Dynamic, String> {
        let (session, mut arena) = (WORLDS.get(id).map_err(|failure| failure.message)?, Arena::default());
        let (world, Self(callback, data)) = (GambolWorld { id }, self);
        let pending = GambolPending::new(world, &session, pending.map(Pending::to_bits).unwrap_or_default());
        let call =
            GambolCall { world, data: data.0, world_data: session.data.0, arguments: arena.list(arguments), pending };
        // SAFETY: C vouches for its callback, and the arena outlasts the call.
        match session.call_back(context, || unsafe { callback(&call) }) {
            None => Ok(Dynamic::None),
            Some(Reply::Value(value)) => Ok(value),
            Some(Reply::Error(message)) => Err(message),
            Some(Reply::Bytes(_)) => Err("the host has returned bytes, which only a hook for saves can".to_owned()),
        }
    }
}

/// From a callback: sets its result. One that does not fit the declaration is a fault of the script, as is the lack of one.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_return(world: GambolWorld, result: GambolValue) -> GambolStatus {
    guard(|| answer(world, result.read().map(Reply::Value)))
}

/// From a callback or a hook: makes it fail with `message` once it returns, whatever else it answers.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_return_error(world: GambolWorld, message: GambolString) -> GambolStatus {
    guard(|| answer(world, message.get("`message`").map(|message| Reply::Error(message.to_owned()))))
}

/// Few callbacks will check the status of their answer, so one that cannot be read makes the callback fail too.
pub(crate) fn answer(world: GambolWorld, reply: Outcome<Reply>) -> Outcome {
    let session = WORLDS.get(world.id)?;
    match reply {
        Ok(reply) => session.reply(reply),
        Err(failure) => {
            session.reply(Reply::Error(format!("the host's answer is bad: {}", failure.message))).and(Err(failure))
        }
    }
}

/// Ends a call of an `extern task` with its result. The script goes on at once, inside this call.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_complete(pending: GambolPending, result: GambolValue) -> GambolStatus {
    pending.world.in_context(|world| {
        let pending = pending.find(world)?;
        Ok(world.complete(pending, result.read()?)?)
    })
}

/// Ends such a call with a fault, at the place where the script waits.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_fail(pending: GambolPending, message: GambolString) -> GambolStatus {
    pending.world.in_context(|world| {
        let pending = pending.find(world)?;
        Ok(world.fail(pending, message.get("`message`")?)?)
    })
}
