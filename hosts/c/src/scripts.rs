//! Setting scripts off: messages, functions and tasks.

use std::mem::MaybeUninit;

use gambol::{Context, Dynamic, Entity, Task};

use crate::foreign::{GambolString, place};
use crate::registry::lock;
use crate::session::WORLDS;
use crate::status::{GambolStatus, Outcome, guard};
use crate::value::{Arena, GambolEntity, GambolTask, GambolValue, GambolValues};
use crate::world::GambolWorld;

impl GambolWorld {
    /// Runs the body of a function that gives C a value, if it has a place for that.
    pub(crate) fn giving<'a>(
        self,
        body: impl FnOnce(&mut Context) -> Outcome<(Option<&'a mut MaybeUninit<GambolValue>>, Dynamic)>,
    ) -> GambolStatus {
        guard(|| {
            let (session, mut arena) = (WORLDS.get(self.id)?, Arena::default());
            if let (Some(place), value) = session.with_context(body)? {
                place.write(arena.value(value));
                lock(&session.given).value = arena;
            }
            Ok(())
        })
    }
}

/// Sends a message to an entity, with a named value for each of its fields. A destroyed entity ignores it.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_send(
    world: GambolWorld,
    entity: GambolEntity,
    message: GambolString,
    fields: GambolValues,
) -> GambolStatus {
    world.in_context(|world| {
        let (message, fields) = (message.get("`message`")?, Dynamic::Struct(fields.fields()?));
        Ok(world.send_by_name(Entity::from_bits(entity), message, &fields)?)
    })
}

/// Sends a message to every component that takes it.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_broadcast(world: GambolWorld, message: GambolString, fields: GambolValues) -> GambolStatus {
    world
        .in_context(|world| Ok(world.broadcast_by_name(message.get("`message`")?, &Dynamic::Struct(fields.fields()?))?))
}

/// Calls a public function with all its arguments, or runs a task to its first wait and gives its `GAMBOL_TASK`. `result`
/// may be null. What it points at lasts until the world next gives a value.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_call(
    world: GambolWorld,
    function: GambolString,
    arguments: GambolValues,
    result: Option<&mut MaybeUninit<GambolValue>>,
) -> GambolStatus {
    world.giving(|world| Ok((result, world.call_by_name(function.get("`function`")?, &arguments.list()?)?)))
}

/// Tells whether a task has ended in any way.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_is_done(
    world: GambolWorld,
    task: GambolTask,
    done: Option<&mut MaybeUninit<bool>>,
) -> GambolStatus {
    world.in_context(|world| place(done, "`done`").map(|it| _ = it.write(world.is_done(Task::from_bits(task)))))
}

/// Cancels a task, which runs its `defer` blocks. One that has ended is left alone.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_cancel(world: GambolWorld, task: GambolTask) -> GambolStatus {
    world.in_context(|world| {
        world.cancel(Task::from_bits(task));
        Ok(())
    })
}
