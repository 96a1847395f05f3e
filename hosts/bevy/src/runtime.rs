//! The scripts' world, and the one way into it.
//!
//! Each side has entities of its own. Whatever runs scripts first has them [follow] what Bevy has changed, and then
//! [publishes](publish) what they have changed. Meanwhile Bevy's `World` is lent to the host's functions.

use bevy_app::AppExit;
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use bevy_time::{Fixed, Time, Virtual};
use gambol::{Context, Log, Program, Settings, lend};

use crate::api::Api;
use crate::report::attempt;
use crate::transform::Transforms;
use crate::{ScriptLinks, ScriptReport, follow, publish, report};

#[derive(Resource)]
pub struct Runtime {
    scripts: SyncCell<gambol::World>,
    transforms: Transforms,
    log: Log,
}

/// A run condition: whether the scripts have been loaded and started.
pub fn scripts_running(world: &World) -> bool {
    world.contains_resource::<Runtime>()
}

/// Runs `work` on the scripts' world, to call a function, read an exported field or complete a task.
///
/// It gives `None` before the scripts have started, and while they run. Each call brings the two worlds into step, which
/// visits every scripted `Transform`, so do a frame's work in one.
pub fn with_scripts<R>(world: &mut World, work: impl FnOnce(&mut Context) -> R) -> Option<R> {
    enter(world, |world, runtime| lend(world, || work(runtime.scripts.get())))
}

fn enter<R>(world: &mut World, work: impl FnOnce(&mut World, &mut Runtime) -> R) -> Option<R> {
    world.try_resource_scope(|world, runtime: Mut<Runtime>| {
        let runtime = runtime.into_inner();
        runtime.transforms.copy_in(world, runtime.scripts.get());
        follow::follow(world, runtime.scripts.get());
        let result = work(world, runtime);
        runtime.leave(world);
        result
    })
}

impl Runtime {
    fn leave(&mut self, world: &mut World) {
        publish::publish(world, self.scripts.get(), &self.transforms);
        self.transforms.copy_out(world, self.scripts.get());
        report::relay(world, &self.log);
    }
}

pub fn step(world: &mut World) {
    let stepped = enter(world, |world, runtime| {
        let scripts = runtime.scripts.get();
        let fixed_step = scripts.set_fixed_step(world.resource::<Time<Fixed>>().timestep().as_secs_f64());
        attempt(world, "follow Bevy's fixed step", fixed_step);
        world.resource::<Api>().deliveries.clone().into_iter().for_each(|deliver| deliver(world, scripts));

        let seconds = world.resource::<Time<Virtual>>().delta_secs_f64();
        lend(world, || {
            scripts.step(seconds);
            scripts.draw();
        });
        if scripts.quit_requested() {
            scripts.cancel_quit();
            world.write_message(AppExit::Success);
        }
    });
    if stepped.is_none() {
        follow::keep_waiting(world);
    }
}

/// Moves the running world to `program`, or else starts one.
pub fn run_program(world: &mut World, program: &Program, settings: &Settings) {
    if enter(world, |world, runtime| reload(world, runtime, program)).is_none() {
        start(world, program, settings);
    }
}

fn start(world: &mut World, program: &Program, settings: &Settings) {
    let log = Log::new();
    let started = lend(world, || program.start(settings, log.clone()));
    report::relay(world, &log);
    let Some(scripts) = attempt(world, "start the scripts", started) else {
        // The globals may have spawned entities, whose numbers the next world will use again.
        ScriptLinks::despawn_all(world);
        return follow::keep_waiting(world);
    };
    ScriptReport::Started.write(world);
    let transforms = Transforms::new(world, &scripts);
    let mut runtime = Runtime { scripts: SyncCell::new(scripts), transforms, log };
    runtime.leave(world);
    world.insert_resource(runtime);
    enter(world, |world, runtime| lend(world, || runtime.scripts.get().start_main()));
}

fn reload(world: &mut World, runtime: &mut Runtime, program: &Program) {
    let scripts = runtime.scripts.get();
    let migrated = lend(world, || scripts.reload(program));
    let Some(migrated) = attempt(world, "reload the scripts", migrated) else { return };
    migrated.warnings.into_iter().for_each(|warning| ScriptReport::Warning(warning).write(world));
    runtime.transforms.fetch_view(world, scripts);
    follow::retry_failed(world);
    ScriptReport::Reloaded.write(world);
}
