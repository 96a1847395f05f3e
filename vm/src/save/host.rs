//! What a world holds for its host: the host's objects, components and pending tasks, and its callbacks.
//!
//! A save has the numbers by which the host knows them, and whatever bytes the host's hook adds for each. A reload
//! needs no hook, since the host has kept its side.

use std::collections::BTreeMap;
use std::fmt;

use gambol_bytecode::Unit;
use rustc_hash::FxHashSet;

use super::error::{LoadError, Loading, SaveError};
use super::image::{HostSubject, Image, ObjectNumber};
use super::{Capture, Loader};
use crate::heap::Ref;
use crate::host::Entity;
use crate::machine::Machine;
use crate::world::Part;

/// Something in a world whose state the host has. Each name has its module, as in `engine.Sound`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostItem<'a> {
    /// An object of an `extern class` that scripts can still reach.
    Object {
        /// Its class.
        class: &'a str,
        /// The key of its `Handle`. A hook that loads may change it.
        key: u64,
    },
    /// An `extern component`. Loading one does not run `on_add`.
    Component {
        /// Its class.
        class: &'a str,
        /// The entity that has it.
        entity: Entity,
    },
    /// A call of an `extern task` that the host has yet to complete.
    Task {
        /// What was called.
        name: &'a str,
        /// The bits of its `Pending`. After a load, `Context::pending` gives the handle for them.
        pending: [u64; 2],
    },
}

pub(super) type SaveHook<'h> = &'h mut dyn FnMut(HostItem) -> Result<Vec<u8>, String>;
pub(crate) type LoadHook<'h> = &'h mut dyn FnMut(&mut HostItem, &[u8]) -> Result<(), String>;

impl fmt::Display for HostItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object { class, key } => write!(f, "the host's `{class}` with the key {key}"),
            Self::Component { class, .. } => write!(f, "the host's component `{class}`"),
            Self::Task { name, .. } => write!(f, "a pending call of the host's task `{name}`"),
        }
    }
}

impl Machine {
    /// The host's items among `objects`, with those objects, and then its pending tasks.
    fn host_items(&self, objects: &[Option<Ref>]) -> Vec<(HostSubject, HostItem<'static>, Option<Ref>)> {
        let (program, unit): (_, &'static Unit) = (self.program, self.program.unit());
        let externs: FxHashSet<_> = unit.externs.iter().copied().collect();
        let of_object = |(number, object): (ObjectNumber, &Option<Ref>)| {
            let object = object.filter(|object| externs.contains(&object.class()))?;
            let class = &unit.classes[object.class()].name;
            let item = match Part::new(program, object) {
                Some(part) => {
                    HostItem::Component { class, entity: Entity(part.is_alive().then(|| part.entity().to_word())?) }
                }
                None => {
                    // SAFETY: the verifier has checked that the one field of an `extern class` is an `int`.
                    HostItem::Object { class, key: unsafe { object.word(program.first_field_word(object.class())) } }
                }
            };
            Some((HostSubject::Object(number), item, Some(object)))
        };
        let tasks = self.world.host.waits.iter().map(|(&number, wait)| {
            let item = HostItem::Task { name: &unit.imports[wait.import].name, pending: [wait.task.to_word(), number] };
            (HostSubject::Wait(number), item, None)
        });
        (0..).zip(objects).filter_map(of_object).chain(tasks).collect()
    }

    /// Has `hook` add the host's side to an image, whose objects are `objects`.
    pub(super) fn save_host_items(
        &self,
        image: &mut Image,
        objects: &[Option<Ref>],
        hook: SaveHook,
    ) -> Result<(), SaveError> {
        for (subject, item, _) in self.host_items(objects) {
            let bytes = hook(item).map_err(|why| SaveError { reason: format!("it holds {item}: {why}") })?;
            image.host_data.push((subject, bytes));
        }
        Ok(())
    }

    /// Adds the closures that the host holds to the image for a reload.
    pub(super) fn capture_callbacks(&self, capture: &mut Capture) -> Vec<KeptCallback> {
        let unit = self.program.unit();
        let callbacks = self.world.host.callbacks().map(|(place, kept)| {
            let interface = unit.methods[unit.function_types[kept.ty].call].owner;
            let function_type = unit.classes[interface].name.clone();
            KeptCallback { place, token: kept.token.clone(), closure: capture.object(kept.closure), function_type }
        });
        callbacks.collect()
    }

    /// Tells the host of each of its tasks that waited for a task which `successor` has dropped.
    pub(super) fn abandon_dropped_host_waits(&mut self, successor: &Machine) {
        let dropped: Vec<u64> =
            self.world.host.waits.keys().copied().filter(|it| !successor.world.host.waits.contains_key(it)).collect();
        dropped.into_iter().for_each(|number| self.abandon_host_wait(number));
    }
}

/// A closure that the host holds, on its way through a reload.
pub(crate) struct KeptCallback {
    place: usize,
    token: std::sync::Arc<()>,
    closure: ObjectNumber,
    function_type: String,
}

impl Loader<'_> {
    /// One whose function type is gone becomes stale.
    pub(super) fn load_callbacks(&mut self) -> Loading {
        let unit = self.program.unit();
        for callback in &self.image.callbacks {
            let name = self.planner.renames.name(&callback.function_type);
            let mut interfaces = unit.function_types.iter().map(|ty| unit.methods[ty.call].owner).enumerate();
            if let Some((ty, interface)) = interfaces.find(|&(_, interface)| unit.classes[interface].name == name) {
                let closure = self.instance(callback.closure, Some(interface))?;
                self.machine.world.host.keep_again(callback.place, callback.token.clone(), closure, ty);
            }
        }
        Ok(())
    }

    /// Hands each item that has been loaded to `hook`, and makes each of the host's keys lead to its object again.
    pub(super) fn load_host_items(&mut self, mut hook: Option<LoadHook>) -> Loading {
        let data: BTreeMap<_, _> = self.image.host_data.iter().map(|(subject, bytes)| (*subject, &bytes[..])).collect();
        for (subject, mut item, object) in self.machine.host_items(&self.objects) {
            let (shown, bytes) = (item, data.get(&subject).copied().unwrap_or_default());
            let outcome = hook.as_mut().map_or(Ok(()), |hook| hook(&mut item, bytes));
            outcome.map_err(|why| LoadError::Incompatible(format!("it holds {shown}: {why}")))?;
            if let (HostItem::Object { .. }, HostItem::Object { key, .. }, Some(object)) = (shown, item, object) {
                // SAFETY: the one field of an `extern class` is an `int`.
                unsafe { object.set_word(self.program.first_field_word(object.class()), key) };
                if self.machine.world.host.objects.insert((object.class(), key), object).is_some() {
                    return Err(LoadError::Incompatible(format!("it holds {item} twice")));
                }
            }
        }
        Ok(())
    }
}
