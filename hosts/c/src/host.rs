//! Hosts: what the engine declares, and the callbacks that it binds to that.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Mutex;

use gambol::internal::{Arguments, Duty, StatedHost};
use gambol::{Context, Dynamic, Host, Pending, ProgramError, WorldTag};

use crate::callback::{Bound, GambolCallback};
use crate::foreign::{GambolString, place};
use crate::registry::{Registry, lock};
use crate::status::{Failure, GambolStatus, Outcome, guard};

pub(crate) static HOSTS: Registry<Mutex<Host>> = Registry::new("the host");

/// What an engine offers to scripts. An `id` of zero is null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolHost {
    pub id: u64,
}

/// What a callback does for a declaration, and so which arguments it gets. That of a member gets its object first.
pub type GambolDuty = u32;

/// Runs an `extern fn`, with its arguments.
pub const GAMBOL_ON_CALL: GambolDuty = 1;
/// Starts an `extern task`, with its arguments and `pending`.
pub const GAMBOL_ON_START: GambolDuty = 2;
/// Hears that a call of a task has ended without the engine, with only `pending`. It cannot use the world.
pub const GAMBOL_ON_CANCEL: GambolDuty = 3;
/// Reads a variable or a field.
pub const GAMBOL_ON_GET: GambolDuty = 4;
/// Writes a variable or a field, with the value.
pub const GAMBOL_ON_SET: GambolDuty = 5;
/// Stores a new `extern component`, with its entity, before its fields are set. It cannot use the world.
pub const GAMBOL_ON_ADD: GambolDuty = 6;
/// Drops such a component, with its entity. It cannot use the world.
pub const GAMBOL_ON_REMOVE: GambolDuty = 7;
/// Hears a message that is sent, with the entity and the message.
pub const GAMBOL_ON_SEND: GambolDuty = 8;
/// Hears a message that is broadcast, with the message.
pub const GAMBOL_ON_BROADCAST: GambolDuty = 9;

/// Makes a host that offers nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_host_new(host: Option<&mut MaybeUninit<GambolHost>>) -> GambolStatus {
    guard(|| {
        place(host, "`host`")?.write(GambolHost { id: HOSTS.add(Mutex::default()) });
        Ok(())
    })
}

/// Frees a host. Its programs and their worlds go on.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_host_free(host: GambolHost) -> GambolStatus {
    guard(|| HOSTS.remove(host.id).map(drop))
}

/// Adds the module that scripts import as `path`, from the source of its `extern` declarations. That can also hold
/// ordinary Gambol, and import the host's earlier modules.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_host_declare(host: GambolHost, path: GambolString, source: GambolString) -> GambolStatus {
    guard(|| {
        let (path, source) = (path.get("`path`")?, source.get("`source`")?);
        Ok(lock(&*HOSTS.get(host.id)?).declare(path, source).map_err(ProgramError::from)?)
    })
}

/// Has `callback` do a duty for what is declared at `path`, such as "engine.Sound.stop", in the programs that are made
/// from now on. `data` must last as long as their worlds.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_host_bind(
    host: GambolHost,
    duty: GambolDuty,
    path: GambolString,
    callback: GambolCallback,
    data: *mut c_void,
) -> GambolStatus {
    guard(|| bind(&mut lock(&*HOSTS.get(host.id)?), duty, path.get("`path`")?, Bound::new(callback, data)?))
}

/// Lets the mod `package` import a module. "engine.*" stands for `engine` and every module under it.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_host_grant(host: GambolHost, package: GambolString, path: GambolString) -> GambolStatus {
    guard(|| {
        lock(&*HOSTS.get(host.id)?).grant(package.get("`package`")?, [path.get("`path`")?]);
        Ok(())
    })
}

fn bind(host: &mut Host, duty: GambolDuty, path: &str, bound: Bound) -> Outcome {
    let function = move |tag: WorldTag, context: &mut Context, it: Arguments| bound.run(tag, Some(context), it, None);
    let listener =
        move |tag: WorldTag, context: &mut Context, it: Arguments| function(tag, context, it).and_then(nothing);
    let hook = move |tag: WorldTag, it: Arguments| bound.run(tag, None, it, None).and_then(nothing);
    let start = move |tag: WorldTag, context: &mut Context, pending: Pending<Dynamic>, it: Arguments| {
        bound.run(tag, Some(context), it, Some(pending)).and_then(nothing)
    };
    let cancel = move |tag: WorldTag, pending: Pending<Dynamic>| {
        bound.run(tag, None, Arguments::default(), Some(pending)).and_then(nothing)
    };
    Ok(match duty {
        GAMBOL_ON_CALL => host.bind(Duty::Function, path, function),
        GAMBOL_ON_START => host.bind(Duty::Task, path, start),
        GAMBOL_ON_CANCEL => host.bind(Duty::Cancel, path, cancel),
        GAMBOL_ON_GET => host.bind(Duty::Get, path, function),
        GAMBOL_ON_SET => host.bind(Duty::Set, path, function),
        GAMBOL_ON_ADD => host.bind(Duty::Add, path, hook),
        GAMBOL_ON_REMOVE => host.bind(Duty::Remove, path, hook),
        GAMBOL_ON_SEND => host.bind(Duty::Send, path, listener),
        GAMBOL_ON_BROADCAST => host.bind(Duty::Broadcast, path, listener),
        other => return Err(Failure::argument(format_args!("{other} is no `GambolDuty`"))),
    }?)
}

/// Refuses a result from a callback that has nobody to give it to.
fn nothing(result: Dynamic) -> Result<(), String> {
    match result {
        Dynamic::None => Ok(()),
        _ => Err("this callback of the host cannot return a value; a task ends with `gambol_complete`".to_owned()),
    }
}
