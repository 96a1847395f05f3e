//! The world's tables in a save.
//!
//! Only what cannot be worked out again is kept. Loading rebuilds every link, roster and queue through the world's own
//! operations, so a forged save cannot make them disagree. Entities and tasks keep their keys, so those that scripts and
//! the host hold stay good.

mod entities;
mod tasks;

use serde::{Deserialize, Serialize};

use self::entities::SavedEntity;
use self::tasks::SavedTask;
use super::clock::SavedClocks;
use super::part::Flag;
use super::{Clocks, Key, Owner, Part};
use crate::machine::Machine;
use crate::save::image::ObjectNumber;
use crate::save::{Capture, LoadError, Loader, Loading, Migrated, Purpose};

/// No counter of a real world gets here, and one that started here could not overflow.
const HIGHEST_COUNT: u64 = 1 << 62;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedWorld {
    clocks: SavedClocks,
    seed: u64,
    random: Option<[u64; 4]>,
    quit_requested: bool,
    entities_created: u64,
    /// Oldest first.
    entities: Vec<SavedEntity>,
    /// The keys of the unused places in the table of entities, in the reverse order of their next use.
    free_entities: Vec<u64>,
    unstarted: Vec<ObjectNumber>,
    dormant: Vec<ObjectNumber>,
    dormant_may_start: bool,
    changed_slots: Vec<ObjectNumber>,
    /// In the order of delivery.
    letters: Vec<SavedLetter>,
    waits_begun: u64,
    /// Each task, followed by its branches. Those of one owner are in the order started.
    tasks: Vec<SavedTask>,
    free_tasks: Vec<u64>,
    lead_task: Option<u64>,
    disabled_packages: Vec<String>,
    /// The name of each mod that has entities, with their keys.
    mods_entities: Vec<(String, Vec<u64>)>,
}

#[derive(Serialize, Deserialize)]
struct SavedLetter {
    due: i64,
    recipient: u64,
    message: ObjectNumber,
}

/// What is left to do once the loaded world is whole, since it runs scripts.
#[derive(Default)]
pub(crate) struct Unfinished {
    pub warnings: Vec<String>,
    /// Why `main` cannot go on, if it cannot.
    pub lost_lead: Option<String>,
    /// The entities and classes of the components whose state lost its `on enter`.
    interrupted: Vec<(super::EntityId, gambol_bytecode::ClassId)>,
}

impl Machine {
    pub(crate) fn save_tables<'m>(&'m self, capture: &mut Capture<'m>) -> SavedWorld {
        let world = &self.world;
        // Components are numbered in update order, which is all that a save needs to say about the rosters.
        world
            .rosters
            .0
            .iter()
            .flat_map(|roster| roster.components())
            .for_each(|part| _ = capture.object(part.object()));
        let mut queue = |parts: &[Part]| {
            parts.iter().filter(|part| part.is_alive()).map(|part| capture.object(part.object())).collect()
        };
        let (unstarted, dormant, changed_slots) =
            (queue(world.unstarted.parts()), queue(&world.dormant.parts()), queue(world.changed_slots.parts()));
        let letters = world.post.in_order().into_iter().filter(|&(_, to, _)| self.living(Key::from_word(to)).is_some());
        let letters =
            letters.map(|(due, recipient, boxed)| SavedLetter { due, recipient, message: capture.object(boxed) });
        let letters = letters.collect();
        let is_whole = capture.purpose != Purpose::Hash;
        SavedWorld {
            clocks: world.clocks.save(),
            seed: world.seed,
            random: world.random,
            quit_requested: world.quit_requested,
            entities_created: world.entities_created,
            entities: self.save_entities(capture),
            free_entities: if is_whole { world.entities.free_keys() } else { Vec::new() },
            dormant_may_start: world.dormant.any_may_start(),
            waits_begun: world.schedule.waits_begun,
            tasks: self.save_tasks(capture),
            free_tasks: if is_whole { world.tasks.free_keys() } else { Vec::new() },
            lead_task: world.lead_task.filter(|&task| !self.has_ended(task)).map(Key::to_word),
            disabled_packages: world
                .host
                .disabled
                .iter()
                .map(|&it| self.program.unit().packages[it].name.clone())
                .collect(),
            mods_entities: self.save_origins(),
            unstarted,
            dormant,
            changed_slots,
            letters,
        }
    }

    pub(crate) fn finish_loading(&mut self, unfinished: Unfinished) -> Migrated {
        for (entity, class) in unfinished.interrupted {
            let component = self.instances_on(entity, class).find(|part| part.class() == class && part.is_alive());
            self.visit_parts(component, Self::enter_state_again);
        }
        // A component that has just been given states is in none.
        let components: Vec<Part> = self.world.rosters.0.iter().flat_map(|roster| roster.components()).collect();
        self.visit_parts(components.into_iter().filter(|part| part.is(Flag::Started)), Self::enter_first_state);
        Migrated { warnings: unfinished.warnings }
    }

    /// Cancels what is left of the tasks of the current state, and runs its `on enter` from the top.
    fn enter_state_again(&mut self, component: Part) {
        let Some(record) = self.current_state(component) else { return };
        self.holding(|machine| {
            machine.held.push(record);
            machine.cancel_tasks_of(component, |task| task.belongs_to_state);
            if component.is_alive() && machine.current_state(component) == Some(record) {
                let enter = machine.program.roles.state(record.class()).and_then(|state| state.enter);
                // SAFETY: this is one of the state's own hooks.
                unsafe { machine.run_hook(enter, Owner::State(component, record)) };
            }
        });
    }
}

impl Loader<'_> {
    pub(crate) fn load_tables(&mut self) -> Loading<Unfinished> {
        let (saved, world) = (&self.image.world, &mut self.machine.world);
        let clocks = Clocks::load(&saved.clocks).ok_or(LoadError::Damaged("its clocks are unsound"))?;
        if [clocks.frame, saved.entities_created, saved.waits_begun].iter().any(|&count| count > HIGHEST_COUNT) {
            return Err(LoadError::Damaged("a counter is out of range"));
        }
        (world.clocks, world.seed, world.random) = (clocks, saved.seed, saved.random);
        world.quit_requested = saved.quit_requested;
        (world.entities_created, world.schedule.waits_begun) = (saved.entities_created, saved.waits_begun);
        world.lead_task = saved.lead_task.map(Key::from_word);
        let package = |name: &String| self.program.unit().packages.iter().find(|(_, it)| it.name == *name);
        world.host.disabled = saved.disabled_packages.iter().filter_map(package).map(|(id, _)| id).collect();

        self.load_entities()?;
        self.load_origins()?;
        for &number in &saved.unstarted {
            self.living_component(number).map(|part| self.machine.world.unstarted.push(part))?;
        }
        for &number in &saved.dormant {
            let part = self.living_component(number)?;
            self.machine.world.dormant.push(part);
            if saved.dormant_may_start {
                self.machine.world.dormant.wake(part);
            }
        }
        // A slot that no component declares any more has been dropped.
        for &number in &saved.changed_slots {
            self.built(number).map_or(Ok(()), |slot| self.attempt(|machine| machine.note_change(slot)))?;
        }
        for letter in &saved.letters {
            let ty = self.message_type(self.boxed_type(letter.message)?)?.map_err(|name| {
                self.misfit(format!("has a delayed `{name}` on its way, which this program does not have"))
            })?;
            let boxed = self.typed(letter.message, ty)?;
            self.machine.post_letter(letter.due, Key::from_word(letter.recipient), boxed);
        }
        self.load_tasks()
    }

    fn living_component(&self, number: ObjectNumber) -> Loading<Part> {
        let part = self.built(number).and_then(|object| Part::new(self.program, object));
        part.filter(|part| part.is_alive() && part.info(self.program).is_some())
            .ok_or(LoadError::Damaged("it names a component that no entity holds"))
    }
}
