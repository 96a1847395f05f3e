//! Waiting tasks in a save. A task goes on only if every frame of every branch of it can.

use std::collections::BTreeMap;

use gambol_bytecode::{ClassId, ImportId, Type, TypeId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Unfinished;
use crate::host::HostWait;
use crate::machine::Machine;
use crate::save::image::{ObjectNumber, TextNumber, TypeNumber};
use crate::save::{Capture, LoadError, Loader, Loading};
use crate::world::schedule::{Alarm, Event, Ticket};
use crate::world::wait::DEEPEST_GROUP;
use crate::world::{Clock, Index, Key, Slab, Task};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedTask {
    key: u64,
    place: TaskPlace,
    /// The outermost one.
    frame: ObjectNumber,
    /// The boxed message that woke it.
    inbox: Option<ObjectNumber>,
    wait_number: u64,
    wait: SavedWait,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum TaskPlace {
    World,
    Component(ObjectNumber),
    /// The current state of this component.
    State(ObjectNumber),
    /// A branch of the earlier task or branch at this position, and whether its end cancels the others.
    Branch(u32, bool),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum SavedWait {
    Branches,
    Frame(u64),
    GameTime(i64),
    RealTime(i64),
    /// A message that is sent to the entity with this key.
    Sent(u64, TypeNumber),
    Broadcast(TypeNumber),
    /// The end of the task with this key.
    Ended(u64),
    Signal,
    /// Nothing in the world will wake it.
    Unscheduled,
    /// A call of the host's task with this name.
    Host(TextNumber),
}

const UNSOUND: LoadError = LoadError::Damaged("its tasks do not fit together");

impl Machine {
    /// Each task that is no branch: those of components, entity by entity, and then the world's.
    pub(in crate::world) fn root_tasks(&self) -> Vec<Index> {
        let (entities, tasks) = (&self.world.entities, &self.world.tasks);
        let parts = self.entities_by_age().into_iter().flat_map(|entity| entities[entity].parts());
        let unowned = tasks.indices().filter(|&task| tasks[task].owner.is_none() && tasks[task].parent.is_none());
        parts.flat_map(|part| self.ring(part.first_task())).chain(unowned).collect()
    }

    pub(super) fn save_tasks<'m>(&'m self, capture: &mut Capture<'m>) -> Vec<SavedTask> {
        let tasks = &self.world.tasks;
        let alarms: FxHashMap<Index, Alarm> = self.world.schedule.alarms(tasks).collect();
        let mut pending: Vec<(Index, Option<u32>)> = self.root_tasks().into_iter().rev().map(|it| (it, None)).collect();
        let mut saved = Vec::new();
        while let Some((task, parent)) = pending.pop() {
            let record = &tasks[task];
            let Some(frame) = record.frame else { continue };
            let first_branch = pending.len();
            pending.extend(self.ring(record.first_branch).map(|branch| (branch, Some(saved.len() as u32))));
            pending[first_branch..].reverse();
            let place = match (parent, record.owner.map(|owner| capture.object(owner.object()))) {
                (Some(parent), _) => TaskPlace::Branch(parent, record.decides_group),
                (None, Some(owner)) if record.belongs_to_state => TaskPlace::State(owner),
                (None, Some(owner)) => TaskPlace::Component(owner),
                (None, None) => TaskPlace::World,
            };
            let wait = match (alarms.get(&task), record.awaited.get()) {
                _ if record.first_branch.is_some() => SavedWait::Branches,
                (Some(&Alarm::Frame(frame)), _) => SavedWait::Frame(frame),
                (Some(&Alarm::Time(Clock::Game, due)), _) => SavedWait::GameTime(due),
                (Some(&Alarm::Time(Clock::Real, due)), _) => SavedWait::RealTime(due),
                (Some(&Alarm::Event(Event::Sent(entity))), Some(message)) => {
                    SavedWait::Sent(entity, capture.ty(message))
                }
                (Some(&Alarm::Event(Event::Broadcast(message))), _) => SavedWait::Broadcast(capture.ty(message)),
                (Some(&Alarm::Event(Event::Ended(other))), _) => SavedWait::Ended(other),
                _ if let Some(wait) = self.world.host.waits.get(&record.wait_number) => {
                    SavedWait::Host(capture.text(&self.program.unit().imports[wait.import].name))
                }
                _ if record.is_parked => SavedWait::Signal,
                _ => SavedWait::Unscheduled,
            };
            let types = self.program.unit().types.table();
            let message = record.inbox.filter(|boxed| matches!(types.get(boxed.ty()), Some(Type::Struct(_))));
            if message != record.inbox && record.is_waiting && alarms.contains_key(&task) {
                capture
                    .refuse("a task has yet to take a result from the host, which it does in the next step".to_owned());
            }
            let (frame, inbox) = (capture.object(frame), message.map(|boxed| capture.object(boxed)));
            let key = tasks.key(task).to_word();
            saved.push(SavedTask { key, place, frame, inbox, wait_number: record.wait_number, wait });
        }
        saved
    }
}

impl Loader<'_> {
    pub(super) fn load_tasks(&mut self) -> Loading<Unfinished> {
        let saved = &self.image.world;
        let keys: Vec<u64> = saved.tasks.iter().map(|task| task.key).collect();
        let (table, places) = Slab::with_keys(&mut self.machine.heap, &keys, &saved.free_tasks).ok_or(UNSOUND)?;
        self.machine.world.tasks = table;

        let (mut unfinished, mut dropped) = (Unfinished::default(), BTreeMap::<String, usize>::new());
        let (mut frames_seen, mut first, mut waiting) = (vec![false; self.image.objects.len()], 0, Vec::new());
        for tree in saved.tasks.chunk_by(|_, next| matches!(next.place, TaskPlace::Branch(..))) {
            let places = &places[first..first + tree.len()];
            if let Some(why) = self.obstacle(tree, &mut frames_seen)? {
                let name = self.function_of(tree[0].frame)?.to_owned();
                if let TaskPlace::State(owner) = tree[0].place
                    && name.ends_with(".on enter")
                {
                    let component = self.living_component(owner)?;
                    unfinished.interrupted.push((component.entity(), component.class()));
                    self.saved_reference(owner, "#state")?.into_iter().for_each(|record| self.restart(record));
                }
                if saved.lead_task == Some(tree[0].key) {
                    unfinished.lost_lead =
                        Some(format!("`{name}` would be dropped: {why}. Save again to go on without it"));
                }
                *dropped.entry(format!("the task `{name}` was dropped: {why}")).or_default() += 1;
                places.iter().for_each(|&task| _ = self.machine.world.tasks.remove(&mut self.machine.heap, task));
            } else {
                self.load_tree(tree, places, first)?;
                waiting.extend(tree.iter().zip(places.iter().copied()));
            }
            first += tree.len();
        }
        // The queue of an event is in the order of waiting.
        waiting.sort_by_key(|(task, _)| task.wait_number);
        waiting.into_iter().try_for_each(|(task, place)| self.schedule(task, place))?;
        let counted = |(warning, count)| if count > 1 { format!("{warning} ({count} tasks)") } else { warning };
        unfinished.warnings = dropped.into_iter().map(counted).collect();
        Ok(unfinished)
    }

    /// The function in which a frame waits.
    fn function_of(&self, frame: ObjectNumber) -> Loading<&str> {
        let name = self.class_name(self.saved_class(frame)?);
        Ok(name.rsplit_once('@').map_or(name, |(function, _)| function))
    }

    /// Why a task with its branches cannot go on, if it cannot.
    fn obstacle(&mut self, tree: &[SavedTask], frames_seen: &mut [bool]) -> Loading<Option<String>> {
        for task in tree {
            let mut next = Some(task.frame);
            while let Some(frame) = next {
                if frames_seen.get_mut(frame as usize).is_none_or(|is_seen| std::mem::replace(is_seen, true)) {
                    return Err(UNSOUND);
                }
                if let Some(problem) = self.frame_problem(frame)? {
                    let name = self.class_name(self.saved_class(frame)?);
                    let (function, wait) = name.rsplit_once('@').unwrap_or((name, ""));
                    return Ok(Some(format!("the wait `{wait}` of `{function}` {problem}")));
                }
                next = self.saved_reference(frame, "#callee")?;
            }
            if let SavedWait::Host(name) = task.wait
                && self.host_task(name)?.is_none()
            {
                return Ok(Some(format!("it waits for the host's `{}`, which is gone", self.image.text(name)?)));
            }
            if let Some(Err(name)) = self.awaited(task).transpose()? {
                return Ok(Some(format!("it waits for `{name}`, which is gone")));
            }
        }
        Ok(None)
    }

    /// The import of the host's task with a saved name.
    fn host_task(&self, name: TextNumber) -> Loading<Option<ImportId>> {
        let (name, mut imports) = (self.image.text(name)?, self.program.unit().imports.iter());
        Ok(imports
            .find(|(_, it)| it.name == name && name.contains('.') && it.type_arguments.len() == 1)
            .map(|(id, _)| id))
    }

    /// The message that a task waits for, or its name if this program lacks it.
    fn awaited(&self, task: &SavedTask) -> Option<Loading<Result<TypeId, String>>> {
        match task.wait {
            SavedWait::Sent(_, message) | SavedWait::Broadcast(message) => Some(self.message_type(message)),
            _ => None,
        }
    }

    /// `first` is the position of the tree among all tasks.
    fn load_tree(&mut self, tree: &[SavedTask], places: &[Index], first: usize) -> Loading {
        let unit = self.program.unit();
        let frame_class: ClassId = unit.methods[unit.tasks.ok_or(UNSOUND)?.resume].owner;
        for (position, (task, &place)) in tree.iter().zip(places).enumerate() {
            let mut record = Task::default();
            record.frame = Some(self.instance(task.frame, Some(frame_class))?);
            (record.has_begun, record.wait_number) = (true, task.wait_number);
            (record.is_waiting, record.is_parked) = (task.wait != SavedWait::Branches, task.wait == SavedWait::Signal);
            if let Some(inbox) = task.inbox {
                let ty = self.message_type(self.boxed_type(inbox)?)?.ok();
                record.inbox = ty.map(|ty| self.typed(inbox, ty)).transpose()?;
            }
            match task.place {
                TaskPlace::World => {}
                TaskPlace::Component(owner) | TaskPlace::State(owner) => {
                    record.owner = Some(self.living_component(owner)?);
                    record.belongs_to_state = matches!(task.place, TaskPlace::State(_));
                }
                TaskPlace::Branch(parent, decides_group) => {
                    let parent = (parent as usize).checked_sub(first).filter(|&parent| parent < position);
                    let parent = places[parent.ok_or(UNSOUND)?];
                    (record.parent, record.root, record.decides_group) = (Some(parent), Some(places[0]), decides_group);
                    record.depth = self.machine.world.tasks[parent].depth + 1;
                }
            }
            if record.depth > DEEPEST_GROUP || task.wait_number > self.image.world.waits_begun {
                return Err(UNSOUND);
            }
            *self.machine.task_mut(place) = record;
            self.machine.link_task(place, &record);
        }
        let tasks = &self.machine.world.tasks;
        let is_sound = places.iter().all(|&task| tasks[task].is_waiting != tasks[task].first_branch.is_some());
        if is_sound { Ok(()) } else { Err(UNSOUND) }
    }

    fn schedule(&mut self, saved: &SavedTask, task: Index) -> Loading {
        let awaited = self.awaited(saved).transpose()?.and_then(Result::ok);
        if let SavedWait::Host(name) = saved.wait {
            let wait = HostWait { task: Key::from_word(saved.key), import: self.host_task(name)?.ok_or(UNSOUND)? };
            self.machine.world.host.waits.insert(saved.wait_number, wait);
        }
        let (machine, ticket) = (&mut *self.machine, Ticket { number: saved.wait_number, task });
        machine.task_mut(task).awaited = crate::world::task::Awaited::new(awaited);
        let alarm = match (saved.wait, awaited) {
            (SavedWait::Frame(frame), _) => Alarm::Frame(frame),
            (SavedWait::GameTime(due), _) => Alarm::Time(Clock::Game, due),
            (SavedWait::RealTime(due), _) => Alarm::Time(Clock::Real, due),
            (SavedWait::Sent(entity, _), _) => {
                let listened_to = machine.living(Key::from_word(entity));
                listened_to.into_iter().for_each(|entity| machine.entity_mut(entity).may_have_listeners = true);
                Alarm::Event(Event::Sent(entity))
            }
            (SavedWait::Broadcast(_), Some(message)) => Alarm::Event(Event::Broadcast(message)),
            (SavedWait::Ended(key), _) => match machine.world.tasks.find(Key::from_word(key)) {
                Some(other) => {
                    machine.task_mut(other).may_have_joiners = true;
                    Alarm::Event(Event::Ended(key))
                }
                // It has been dropped, which is one way to end.
                None => Alarm::Frame(machine.world.clocks.frame + 1),
            },
            _ => return Ok(()),
        };
        machine.world.schedule.set(alarm, ticket);
        Ok(())
    }
}
