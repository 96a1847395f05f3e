//! The world's view of each class: update order, and hooks and handlers with field positions turned into offsets.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use gambol_bytecode::world::{self, PhaseLoop, Role};
use gambol_bytecode::{Class, ClassId, FunctionId, Referent, Table, TypeId, Unit};

use super::layout::Layouts;

/// A function that the world calls.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub function: FunctionId,
    /// Whether it gives a frame, and so has to run as a task.
    pub waits: bool,
}

impl Entry {
    pub fn new(unit: &Unit, function: FunctionId) -> Self {
        Self { function, waits: !unit.functions[function].results.is_empty() }
    }
}

/// What one component or state class does with one type of message.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reception {
    pub handler: Option<Entry>,
    /// For a component that has states, the word that holds the current record.
    pub state_word: Option<NonZeroU32>,
}

impl Reception {
    /// Whether a component may have a handler, in some state.
    #[inline]
    pub fn is_possible(self) -> bool {
        self.handler.is_some() || self.state_word.is_some()
    }
}

/// What each class does with one type of message, so that a `send` needs no search.
pub struct Receptions {
    /// Whether the host is told of those that are sent to an entity.
    pub(crate) host_listens: bool,
    first_class: u32,
    by_class: Box<[Reception]>,
}

impl Receptions {
    #[inline]
    pub(crate) fn of(&self, class: ClassId) -> Reception {
        self.by_class.get(class.0.wrapping_sub(self.first_class) as usize).copied().unwrap_or_default()
    }
}

pub(crate) struct ComponentInfo {
    pub class: ClassId,
    /// Its place in update order.
    pub rank: usize,
    pub order: i64,
    pub create: Option<Entry>,
    pub start: Option<Entry>,
    pub destroy: Option<Entry>,
    /// Fixed update, update, late update and draw.
    pub phases: [Option<PhaseLoop>; 4],
    /// Each `on changed`, with the words that hold the slots that it watches.
    pub watchers: Box<[(Box<[usize]>, Entry)]>,
    pub requirements: Box<[Requirement]>,
    pub states: Option<StatesInfo>,
    pub draft: Option<ClassId>,
}

pub(crate) struct Requirement {
    pub field: usize,
    pub word: usize,
    pub class: ClassId,
}

#[derive(Clone, Copy)]
pub(crate) struct StatesInfo {
    /// The word that holds the current record.
    pub word: usize,
    /// The class of that field.
    pub class: ClassId,
    pub initial: FunctionId,
}

pub(crate) struct StateInfo {
    pub enter: Option<Entry>,
    pub exit: Option<Entry>,
}

pub(crate) struct Roles {
    components: Table<ClassId, Option<Box<ComponentInfo>>>,
    states: Table<ClassId, Option<Box<StateInfo>>>,
    /// Made for each type when it is first sent.
    receptions: Table<TypeId, OnceLock<Receptions>>,
    /// The component classes, by rank.
    pub update_order: Vec<ClassId>,
    /// For each phase, the classes that take part in it, by rank.
    pub phases: [Vec<ClassId>; 4],
}

impl Roles {
    pub(super) fn new(unit: &Unit, layouts: &Layouts) -> Self {
        let mut ranked = Vec::new();
        let mut states = Table::default();
        for (id, class) in unit.classes.iter() {
            states.push(match &class.role {
                Role::State(state) => Some(Box::new(StateInfo {
                    enter: state.enter.map(|function| Entry::new(unit, function)),
                    exit: state.exit.map(|function| Entry::new(unit, function)),
                })),
                _ => None,
            });
            if let Role::Component(component) = &class.role {
                ranked.push((id, component));
            }
        }
        ranked.sort_by_key(|&(_, component)| (component.order, &component.module, component.position));

        let mut components: Table<_, _> = unit.classes.ids().map(|_| None).collect();
        let mut phases: [Vec<ClassId>; 4] = Default::default();
        for (rank, &(class, component)) in ranked.iter().enumerate() {
            let info = component_info(unit, layouts, class, rank, component);
            for (classes, phase) in phases.iter_mut().zip(info.phases) {
                classes.extend(phase.map(|_| class));
            }
            components[class] = Some(Box::new(info));
        }
        let receptions = unit.types.table().ids().map(|_| OnceLock::new()).collect();
        Self { components, states, receptions, update_order: ranked.iter().map(|entry| entry.0).collect(), phases }
    }

    #[inline]
    pub fn component(&self, class: ClassId) -> Option<&ComponentInfo> {
        self.components.get(class)?.as_deref()
    }

    #[inline]
    pub fn receptions(&self, unit: &Unit, message: TypeId, host_listens: impl Fn() -> bool) -> &Receptions {
        self.receptions[message].get_or_init(|| {
            let reception = |(id, class): (ClassId, &Class)| {
                let handlers = match &class.role {
                    Role::Component(component) => &component.handlers[..],
                    Role::State(state) => &state.handlers,
                    _ => &[],
                };
                let handler = handlers.iter().find(|it| it.message == message).map(|it| Entry::new(unit, it.function));
                let states = self.component(id).and_then(|info| info.states);
                Reception { handler, state_word: states.and_then(|states| NonZeroU32::new(states.word as u32)) }
            };
            let all: Vec<_> = unit.classes.iter().map(reception).collect();
            let first = all.iter().position(|reception| reception.is_possible()).unwrap_or(0);
            let end = all.iter().rposition(|reception| reception.is_possible()).map_or(0, |last| last + 1);
            Receptions { host_listens: host_listens(), first_class: first as u32, by_class: all[first..end].into() }
        })
    }

    #[inline]
    pub fn state(&self, class: ClassId) -> Option<&StateInfo> {
        self.states.get(class)?.as_deref()
    }
}

fn component_info(
    unit: &Unit,
    layouts: &Layouts,
    class: ClassId,
    rank: usize,
    component: &world::Component,
) -> ComponentInfo {
    let entry = |function| Entry::new(unit, function);
    let object_field = |field: u32| {
        let (layout, cell) = (&layouts.classes[class].value, unit.first_cell(class, field as usize));
        let Some(Referent::Object(class)) = layout.cells[cell].referent() else {
            unreachable!("the verifier checks that the fields which a component's tables name are objects")
        };
        (layout.offsets[cell] as usize, class)
    };
    let watcher =
        |it: &world::Watcher| (it.fields.iter().map(|&field| object_field(field).0).collect(), entry(it.function));
    let requirement = |&field: &u32| {
        let (word, class) = object_field(field);
        Requirement { field: field as usize, word, class }
    };
    let world::Phases { fixed_update, update, late_update, draw } = component.phases;
    ComponentInfo {
        class,
        rank,
        order: component.order,
        create: component.create.map(entry),
        start: component.start.map(entry),
        destroy: component.destroy.map(entry),
        phases: [fixed_update, update, late_update, draw],
        watchers: component.watchers.iter().map(watcher).collect(),
        requirements: component.requirements.iter().map(requirement).collect(),
        states: component.states.map(|states| {
            let (word, class) = object_field(states.field);
            StatesInfo { word, class, initial: states.initial }
        }),
        draft: component.draft,
    }
}
