//! Worlds: starting, stepping and ending them.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use gambol::{Context, Scene, Settings, StartError, World};

use crate::foreign::{GambolBytes, GambolString, UserData, growing, place};
use crate::output::{GambolFaultHook, GambolPrintHook, Hooks};
use crate::program::{GambolProgram, PROGRAMS};
use crate::session::{Session, WORLDS};
use crate::status::{Failure, GAMBOL_ERROR_FAULT, GAMBOL_ERROR_SYSTEM, GambolStatus, Outcome, guard};

/// One running game. Any thread may use it, one at a time. An `id` of zero is null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolWorld {
    pub id: u64,
}

/// How a world starts. Zero is the default of each field.
#[repr(C)]
pub struct GambolSettings {
    size: usize,
    /// What the hooks below get, and callbacks as their `world_data`.
    data: *mut c_void,
    /// By default, lines go to standard output.
    on_print: GambolPrintHook,
    /// By default, faults go to standard error.
    on_fault: GambolFaultHook,
    /// Starts the world's random numbers.
    seed: u64,
    /// The limit of the heap in bytes, which is 4 GiB by default.
    max_memory: u64,
    /// The fuel for each call from the world into a script. It needs `GAMBOL_COUNT_FUEL`.
    fuel: u64,
    /// The fuel for each mod in each step. It needs that too.
    mod_fuel: u64,
    /// How many entities each mod may have.
    mod_entities: u64,
}

impl GambolWorld {
    /// Runs the body of a function that needs the world to be between steps.
    pub(crate) fn between_steps(self, body: impl FnOnce(&mut World) -> Outcome) -> GambolStatus {
        guard(|| WORLDS.get(self.id)?.with_world(body))
    }

    /// Runs the body of a function that a callback may use too.
    pub(crate) fn in_context(self, body: impl FnOnce(&mut Context) -> Outcome) -> GambolStatus {
        guard(|| WORLDS.get(self.id)?.with_context(body))
    }
}

impl GambolSettings {
    fn read(&self, tag: u64) -> Settings {
        let given = |number: u64| Some(number).filter(|&number| number > 0);
        let size = |number: u64| given(number).map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        let mut settings = Settings::default();
        (settings.tag, settings.seed) = (tag, self.seed);
        (settings.fuel, settings.mod_fuel) = (given(self.fuel), given(self.mod_fuel));
        settings.mod_entities = size(self.mod_entities);
        settings.max_memory = size(self.max_memory).unwrap_or(settings.max_memory);
        settings
    }
}

/// Makes a world, and starts its globals, which may call back. `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gambol_world_new(
    program: GambolProgram,
    settings: *const GambolSettings,
    world: Option<&mut MaybeUninit<GambolWorld>>,
) -> GambolStatus {
    guard(|| {
        // SAFETY: every field may be zero.
        let defaults: GambolSettings = unsafe { std::mem::zeroed() };
        // SAFETY: C vouches for it.
        let settings = if settings.is_null() { &defaults } else { unsafe { growing(settings, "`settings`") }? };
        let (program, world, data) = (PROGRAMS.get(program.id)?, place(world, "`world`")?, UserData(settings.data));
        // A global may call the engine, which then needs the handle already.
        let id = WORLDS.add(Session::new(data));
        match program.start(&settings.read(id), Hooks { data, print: settings.on_print, fault: settings.on_fault }) {
            Ok(started) => WORLDS.get(id)?.settle(started),
            Err(error) => return WORLDS.remove(id).and(Err(failure_to_start(error))),
        }
        world.write(GambolWorld { id });
        Ok(())
    })
}

fn failure_to_start(error: StartError) -> Failure {
    match error {
        StartError::NotMetered => Failure::argument("a budget of fuel needs a program with `GAMBOL_COUNT_FUEL`"),
        StartError::Faulted => Failure::new(GAMBOL_ERROR_FAULT, error),
        _ => Failure::new(GAMBOL_ERROR_SYSTEM, error),
    }
}

/// Frees a world, and runs no script or callback. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_world_free(world: GambolWorld) -> GambolStatus {
    guard(|| WORLDS.get(world.id)?.close().and_then(|()| WORLDS.remove(world.id)).map(drop))
}

/// Runs `main`, if there is one, to its end or its first wait. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_start_main(world: GambolWorld) -> GambolStatus {
    world.between_steps(|world| {
        world.start_main();
        Ok(())
    })
}

/// Runs one frame, given the seconds of real time that have passed. Faults go to `on_fault`. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_step(world: GambolWorld, seconds: f64) -> GambolStatus {
    world.between_steps(|world| {
        world.step(seconds);
        Ok(())
    })
}

/// Runs the `on draw` hooks. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_draw(world: GambolWorld) -> GambolStatus {
    world.between_steps(|world| {
        world.draw();
        Ok(())
    })
}

/// Tells whether a script has called `quit()` since this was last asked. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_take_quit(world: GambolWorld, requested: Option<&mut MaybeUninit<bool>>) -> GambolStatus {
    world.between_steps(|world| {
        place(requested, "`requested`")?.write(world.quit_requested());
        world.cancel_quit();
        Ok(())
    })
}

/// Spawns all the entities of a scene file, or none. Errors call it `name`. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_spawn_scene(world: GambolWorld, name: GambolString, contents: GambolBytes) -> GambolStatus {
    world.between_steps(|world| {
        let scene = Scene::from_bytes(name.get("`name`")?, contents.get("`contents`")?);
        scene.and_then(|scene| scene.spawn(world)).map_err(Failure::refused)
    })
}

/// Stops a mod for good, and frees what it holds. Not from a callback.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_disable(world: GambolWorld, package: GambolString) -> GambolStatus {
    world.between_steps(|world| Ok(world.disable(package.get("`package`")?)?))
}
