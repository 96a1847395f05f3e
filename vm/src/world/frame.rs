//! One step of the world, phase by phase.

use gambol_bytecode::arithmetic::Word;

use super::part::Flag;
use super::{Clock, Owner, Part};
use crate::abi::Turns;
use crate::fault::Outcome;
use crate::heap::Ref;
use crate::machine::Machine;

/// Components that start may spawn more that start in the same phase, each on fresh fuel. Past this many generations
/// the rest start in the next frame, so that such a chain cannot hold up the game for ever.
const MOST_START_WAVES: usize = 10_000;

/// The phases in which components take turns, in the order of `ComponentInfo::phases`.
#[derive(Clone, Copy)]
enum Phase {
    FixedUpdate,
    Update,
    LateUpdate,
    Draw,
}

impl Machine {
    pub(super) fn step(&mut self, dt: f64) {
        let world = &mut self.world;
        world.clocks.advance(dt);
        // No task is running, so any that are left here were cancelled before their turn came.
        world.overdue_branches.clear();
        // What is due is settled before any script runs, so that whatever begins to wait now waits for a later frame.
        let letters = world.post.take_due(world.clocks.now(Clock::Game));
        let sleepers = world.schedule.take_due(&world.clocks);

        self.start_components();
        letters.into_iter().for_each(|letter| self.deliver_letter(letter));
        let (fixed_steps, length) = self.world.clocks.take_fixed_steps();
        self.world.clocks.running_step = Some(length);
        (0..fixed_steps).for_each(|_| self.run_phase(Phase::FixedUpdate));
        self.world.clocks.running_step = None;
        self.run_phase(Phase::Update);
        self.wake_sleepers(&sleepers);
        self.world.schedule.recycle(sleepers);
        self.run_phase(Phase::LateUpdate);
        self.report_changes();
        self.collect_between_steps();
    }

    pub(super) fn draw(&mut self) {
        self.run_phase(Phase::Draw);
    }

    fn start_components(&mut self) {
        for generation in 0..MOST_START_WAVES {
            let world = &mut self.world;
            let older = world.dormant.take_woken();
            if older.is_empty() && world.unstarted.parts().is_empty() {
                return;
            }
            let wave = older.into_iter().chain(world.unstarted.take());
            // Hooks that spawn their like and then spend a budget would multiply that cost with each generation.
            let (overruns, mut put_off) = (self.overruns, Vec::new());
            let has_run_away = |machine: &Self| generation > 0 && machine.overruns != overruns;
            self.visit_parts(wave, |machine, part| match has_run_away(machine) {
                true => put_off.push(part),
                false => machine.start_component(part),
            });
            if has_run_away(self) {
                return self.put_off_starting(put_off);
            }
        }
        if let Some(next) = self.world.unstarted.parts().first() {
            let class = self.program.unit().classes[next.class()].short_name();
            let message = format!(
                "`on start` hooks have spawned {MOST_START_WAVES} generations of components in one frame; `{class}` starts in the next"
            );
            self.as_world(|machine| machine.fault(message));
        }
    }

    /// Has `components`, which are older than any that wait to start, start in the next frame.
    fn put_off_starting(&mut self, components: Vec<Part>) {
        let world = &mut self.world;
        for part in components.into_iter().chain(world.unstarted.take()) {
            if world.dormant.contains(part) { world.dormant.wake(part) } else { world.unstarted.push(part) }
        }
    }

    fn start_component(&mut self, component: Part) {
        // A fault of fuel, memory or depth may have cut its spawn short.
        if component.is(Flag::Uncreated) {
            self.create_component(component);
        }
        self.enter_first_state(component);
        let (Some(entity), Some(info)) = (self.living(component.entity()), component.info(self.program)) else {
            return;
        };
        if !component.is_alive() {
            return;
        }
        if !self.world.entities[entity].active {
            return self.world.dormant.push(component);
        }
        self.world.dormant.remove(component);
        component.set(Flag::Started, true);
        self.set_takes_turns(component, true);
        // SAFETY: this is one of the component's own hooks.
        unsafe { self.run_hook(info.start, Owner::Component(component)) };
    }

    /// Enters script code once for each class. The compiled loop moves `turns` on, so after a fault it is simply
    /// called again.
    fn run_phase(&mut self, phase: Phase) {
        self.apply_reenabling();
        let roles = &self.program.roles;
        let dt = self.world.clocks.delta_seconds().to_word();
        for info in roles.phases[phase as usize].iter().filter_map(|&class| roles.component(class)) {
            let Some(phase_loop) = info.phases[phase as usize] else { continue };
            self.turns = self.world.rosters.0[info.rank].turns(info.class, phase_loop.two_turns);
            let mut reached = None;
            // A loop that took no turn at all, for want of fuel to start it, would take none the next time either.
            while self.turns.next < self.turns.end && reached.replace(self.turns.next) != Some(self.turns.next) {
                // SAFETY: the verifier has checked that a phase's loop takes one `float` and gives nothing.
                let ran =
                    self.with_activity(None, |machine| unsafe { machine.call(phase_loop.function, &[dt], &mut []) });
                ran.0.unwrap_or_default();
            }
            self.turns = Turns::NONE;
            self.world.rosters.0[info.rank].close_gaps_if_many();
        }
    }

    /// Queues a slot that has been given a different value.
    pub(crate) fn note_change(&mut self, slot: Ref) -> Outcome {
        let slot = Part::new(self.program, slot).filter(|part| part.slot_name(self.program).is_some());
        let slot = slot.ok_or_else(|| self.fault("this object is not a shared field"))?;
        if slot.is_alive() && !slot.is(Flag::Queued) {
            slot.set_changed(self.program, true);
            self.world.changed_slots.push(slot);
        }
        Ok(())
    }

    /// Runs each `on changed` that watches a queued slot, once, in update order.
    fn report_changes(&mut self) {
        let program = self.program;
        let mut due = Vec::new();
        for slot in self.world.changed_slots.take() {
            slot.set_changed(program, false);
            let Some(entity) = self.living(slot.entity()) else { continue };
            for component in self.world.entities[entity].parts().filter(|part| part.is_alive()) {
                let Some(info) = component.info(program) else { continue };
                // SAFETY: the linker found the words of these object fields.
                let holds_slot = |&word: &usize| unsafe { component.object().reference(word) } == Some(slot.object());
                let watchers = info.watchers.iter().enumerate().filter(|(_, (words, _))| words.iter().any(holds_slot));
                let place = |number| (info.rank, component.roster_position(), number);
                due.extend(watchers.map(|(number, &(_, hook))| (place(number), component, hook)));
            }
        }
        due.sort_unstable_by_key(|entry| entry.0);
        due.dedup_by_key(|entry| entry.0);
        let mut hooks = due.iter().map(|entry| entry.2);
        self.visit_parts(due.iter().map(|entry| entry.1), |machine, component| {
            let hook = hooks.next().filter(|_| component.is_alive());
            // SAFETY: this is one of the component's own hooks.
            unsafe { machine.run_hook(hook, Owner::Component(component)) };
        });
    }

    /// Whether no step can ever run a script again.
    pub(super) fn is_stalled(&self) -> bool {
        let (world, roles) = (&self.world, &self.program.roles);
        let game_time_passes = world.clocks.scale() > 0.0;
        let stepped = roles.phases[..Phase::Draw as usize].iter().flatten();
        let has_hooks =
            stepped.filter_map(|&class| roles.component(class)).any(|it| world.rosters.0[it.rank].len() > 0);
        let has_queued = world.dormant.any_may_start()
            || !world.unstarted.parts().is_empty()
            || !world.changed_slots.parts().is_empty()
            || !world.host.waits.is_empty()
            || world.post.letters.len() > 0;
        !(has_hooks || has_queued || world.schedule.has_alarms(&world.tasks, game_time_passes))
    }
}
