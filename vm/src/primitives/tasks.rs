//! Primitives for clocks, tasks and waits. A wait gives `true` if its caller must pause.

use crate::abi::Effects::{Reads, RunsScripts};
use crate::native::generic::{Bodies, Body, Cells, Object, Sleepers};
use crate::native::{Call, Natives, Outcome};
use crate::world::{Clock, EntityId, Key, Owner, TaskId};

pub(super) fn add_to(natives: &mut Natives) {
    natives
        .add_with(Reads, "frame", |call: &mut Call| Ok(call.machine.world.clocks.frame as i64))
        .add_with(Reads, "time", |call: &mut Call| Ok(call.machine.world.clocks.seconds(Clock::Game)))
        .add_with(Reads, "real_time", |call: &mut Call| Ok(call.machine.world.clocks.seconds(Clock::Real)))
        .add_with(Reads, "delta_time", |call: &mut Call| Ok(call.machine.world.clocks.delta_seconds()))
        .add_with(Reads, "time_scale", |call: &mut Call| Ok(call.machine.world.clocks.scale()))
        .add_with(Reads, "set_time_scale", |call: &mut Call, scale: f64| {
            call.machine.world.clocks.set_scale(scale).map_err(|why| call.fault(why))
        })
        .add_with(Reads, "set_fixed_step", |call: &mut Call, seconds: f64| {
            call.machine.world.clocks.set_fixed_step(seconds).map_err(|why| call.fault(why))
        });
    natives
        .add_with(Reads, "wait", |call: &mut Call, seconds: f64| call.machine.wait_seconds(Clock::Game, seconds))
        .add_with(Reads, "wait_real", |call: &mut Call, seconds: f64| call.machine.wait_seconds(Clock::Real, seconds))
        .add_with(Reads, "wait_frames", |call: &mut Call, count: i64| call.machine.wait_frames(count.max(1) as u64))
        .add_with(Reads, "wait_again", |call: &mut Call| call.machine.wait_again())
        .add_with(Reads, "stop_if_cancelled", |call: &mut Call| call.machine.must_stop())
        .add_with(Reads, "wait_message", wait_message)
        .add_with(Reads, "take_message", take_message)
        .add_with(Reads, "host_result", crate::host::host_result)
        .add_with(Reads, "wait_group", wait_group)
        .add_with(Reads, "group_leave", |call: &mut Call| call.machine.leave_group())
        .add_with(Reads, "task_join", |call: &mut Call, task: TaskId| call.machine.wait_for_end(task))
        .add_with(Reads, "task_park", |call: &mut Call| call.machine.park())
        .add_with(Reads, "task_next_ticket", task_next_ticket)
        .add_with(Reads, "task_is_parked", |call: &mut Call, task: TaskId, number: i64| {
            Ok(call.machine.parked(task, number as u64).is_some())
        })
        .add_with(RunsScripts, "task_wake_all", task_wake_all);
    natives
        .add_with(RunsScripts, "task_start", |call: &mut Call, Body(body): Body| {
            Ok(call.machine.start_in_background(body, Owner::World))
        })
        .add_with(RunsScripts, "task_start_in", |call: &mut Call, Body(body): Body, Object(component): Object| {
            let owner = Owner::Component(call.machine.component(component)?);
            Ok(call.machine.start_in_background(body, owner))
        })
        .add_with(RunsScripts, "task_start_in_state", task_start_in_state)
        .add_with(RunsScripts, "task_cancel", task_cancel)
        .add_with(Reads, "task_done", |call: &mut Call, task: TaskId| Ok(call.machine.has_ended(task)))
        .add_with(Reads, "task_check_receiver", |call: &mut Call, Object(receiver): Object| {
            let component = call.machine.component(receiver)?;
            if component.is_alive() { Ok(false) } else { call.machine.cancel_running_task() }
        });
}

fn task_start_in_state(
    call: &mut Call,
    Body(body): Body,
    Object(of): Object,
    Object(record): Object,
) -> Outcome<TaskId> {
    let owner = Owner::State(call.machine.component(of)?, record);
    Ok(call.machine.start_in_background(body, owner))
}

fn task_cancel(call: &mut Call, task: TaskId) -> Outcome {
    call.machine.cancel(task);
    Ok(())
}

fn wait_group(call: &mut Call, Bodies(branches): Bodies, race: bool) -> Outcome<bool> {
    call.spend(branches.len())?;
    let bodies = call.machine.objects_in(branches);
    call.machine.wait_for_group(bodies, race)
}

fn wait_message(call: &mut Call, entity: Option<EntityId>) -> Outcome<bool> {
    let message = call.type_argument()?;
    call.machine.wait_for_message(message, entity)
}

fn take_message<'a>(call: &mut Call<'a>) -> Outcome<Cells<'a, 0>> {
    let (ty, words) = (call.type_argument()?, call.import.variables[0].words);
    let message = call.machine.take_message(ty)?;
    // SAFETY: the box holds a value of this type after its header, and the collector does not run before it is copied.
    Ok(Cells(unsafe { std::slice::from_raw_parts(message.words().add(1), words) }))
}

fn task_next_ticket(call: &mut Call) -> Outcome<(TaskId, i64)> {
    call.machine.next_ticket().map(|(task, number)| (task, number as i64))
}

fn task_wake_all(call: &mut Call, Sleepers(sleepers): Sleepers) -> Outcome {
    // Paying could fault, and no sleeper may be lost, so the list is read either way. Making it was paid for.
    // SAFETY: the words are copied before any script can change the list.
    let words = unsafe { sleepers.words(call.machine) }.to_vec();
    for sleeper in words.chunks_exact(2) {
        if let Some(ticket) = call.machine.parked(Key::from_word(sleeper[0]), sleeper[1]) {
            call.machine.wake(ticket, None);
        }
    }
    Ok(())
}
