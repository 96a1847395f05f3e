//! Saving, loading and reloading.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};

use gambol::{HostItem, LoadError, Migrated};

use crate::callback::{GambolPending, answer};
use crate::foreign::{GambolBytes, GambolString, place, terminated};
use crate::program::{GambolProgram, PROGRAMS};
use crate::registry::lock;
use crate::session::{Reply, Session, WORLDS};
use crate::status::{Failure, GambolStatus, Outcome, guard, guard_with_warnings};
use crate::value::GambolEntity;
use crate::world::GambolWorld;

/// Saves or loads the engine's side of one item. It can refuse with `gambol_return_error`, and cannot use the world.
pub type GambolItemHook = Option<unsafe extern "C-unwind" fn(data: *mut c_void, item: *mut GambolItem)>;

/// Says what a `GambolItem` is. Later versions may add kinds.
pub type GambolItemKind = u32;

/// An object of an `extern class` that scripts can still reach, with its `key`.
pub const GAMBOL_ITEM_OBJECT: GambolItemKind = 1;
/// An `extern component`, with its `entity`. Loading one does not run `GAMBOL_ON_ADD`.
pub const GAMBOL_ITEM_COMPONENT: GambolItemKind = 2;
/// A call of an `extern task` that the engine has yet to end, with its `pending`.
pub const GAMBOL_ITEM_TASK: GambolItemKind = 3;

/// Something in a world whose state the engine has. It lasts until the hook returns. Later versions may add fields.
#[repr(C)]
pub struct GambolItem {
    /// The world that is being saved or loaded.
    world: GambolWorld,
    kind: GambolItemKind,
    /// The class or the task, with its module.
    name: GambolString,
    /// A hook that loads may change it.
    key: u64,
    entity: GambolEntity,
    pending: GambolPending,
    /// While loading, what was saved for it. That is as untrusted as the rest of the save.
    bytes: GambolBytes,
}

/// A hook with what it needs.
struct Courier<'a> {
    session: &'a Session,
    world: GambolWorld,
    hook: GambolItemHook,
    data: *mut c_void,
}

impl Courier<'_> {
    /// Shows an item to the hook, and gives the bytes that it returns.
    fn show(&self, item: &mut HostItem, bytes: &[u8]) -> Result<Vec<u8>, String> {
        let hook = self.hook.ok_or("only the engine knows that, and it has given no hook")?;
        let (kind, name, key, entity, bits) = match *item {
            HostItem::Object { class, key } => (GAMBOL_ITEM_OBJECT, class, key, 0, [0; 2]),
            HostItem::Component { class, entity } => (GAMBOL_ITEM_COMPONENT, class, 0, entity.to_bits(), [0; 2]),
            HostItem::Task { name, pending } => (GAMBOL_ITEM_TASK, name, 0, 0, pending),
            _ => return Err("C cannot be shown that".to_owned()),
        };
        let (world, name, bytes) = (self.world, terminated(name), GambolBytes::of(bytes));
        let pending = GambolPending::new(world, self.session, bits);
        let mut shown = GambolItem { world, kind, name: GambolString::of(&name), key, entity, pending, bytes };
        // SAFETY: C vouches for its hook, and what the item points at outlasts the call.
        let reply = self.session.call_back(None, || unsafe { hook(self.data, &mut shown) });
        if let HostItem::Object { key, .. } = item {
            *key = shown.key;
        }
        match reply {
            None => Ok(Vec::new()),
            Some(Reply::Bytes(bytes)) => Ok(bytes),
            Some(Reply::Error(message)) => Err(message),
            Some(Reply::Value(_)) => Err("the hook has returned a value, and not bytes".to_owned()),
        }
    }
}

/// Gives the whole state of a world, as the contents of a save file. `hook` is asked for each item of the engine's, and
/// may be null if there is none. The bytes last until the world's next `gambol_save`. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_save(
    world: GambolWorld,
    hook: GambolItemHook,
    data: *mut c_void,
    save: Option<&mut MaybeUninit<GambolBytes>>,
) -> GambolStatus {
    guard(|| {
        let (session, save) = (WORLDS.get(world.id)?, place(save, "`save`")?);
        let courier = Courier { session: &session, world, hook, data };
        let bytes =
            session.with_world(|it| it.save_with(|mut item| courier.show(&mut item, &[])).map_err(Failure::refused))?;
        save.write(GambolBytes::of(&bytes));
        lock(&session.given).save = bytes;
        Ok(())
    })
}

/// From the hook of `gambol_save`: sets the bytes for its item.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_return_bytes(world: GambolWorld, bytes: GambolBytes) -> GambolStatus {
    guard(|| answer(world, bytes.get("`bytes`").map(|bytes| Reply::Bytes(bytes.to_vec()))))
}

/// Replaces the state of a world with that in a save, which may come from older code. `hook` is given each item of the
/// engine's. After `GAMBOL_OK`, `gambol_message` names any tasks that had to be dropped. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_load(
    world: GambolWorld,
    save: GambolBytes,
    hook: GambolItemHook,
    data: *mut c_void,
) -> GambolStatus {
    guard_with_warnings(|| {
        let (session, save) = (WORLDS.get(world.id)?, save.get("`save`")?);
        let courier = Courier { session: &session, world, hook, data };
        session.with_world(|it| {
            // Even a load that is refused shows pending calls to its hook, so no era is used twice.
            static ERAS: AtomicU64 = AtomicU64::new(1);
            let before = session.era.swap(ERAS.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
            let loaded = it.load_with(save, |item, bytes| courier.show(item, bytes).map(drop));
            warnings(loaded.inspect_err(|_| session.era.store(before, Ordering::Relaxed)))
        })
    })
}

/// Moves a world to changed code, with its entities, tasks and the engine's items. It warns as `gambol_load` does. Not
/// from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_reload(world: GambolWorld, program: GambolProgram) -> GambolStatus {
    guard_with_warnings(|| {
        let (session, program) = (WORLDS.get(world.id)?, PROGRAMS.get(program.id)?);
        session.with_world(|world| warnings(world.reload(&*program)))
    })
}

fn warnings(migrated: Result<Migrated, LoadError>) -> Outcome<String> {
    migrated.map(|migrated| migrated.warnings.join("\n")).map_err(Failure::refused)
}
