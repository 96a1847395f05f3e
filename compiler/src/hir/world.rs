//! Hooks, handlers, states, prefabs and spawns, and the rules by which they are inherited.

use super::{BodyId, ExprId, FieldId, HandlerId, Header, ModuleId, PrefabId, Program, Type, TypeDefId};
use crate::source::{Span, Symbol};

/// An `on` block of a component or of a state.
#[derive(Debug)]
pub struct Handler {
    /// The component or state in which it is written.
    pub owner: TypeDefId,
    /// The module that declares it.
    pub module: ModuleId,
    /// Where the name after `on` is written.
    pub span: Span,
    /// What makes it run.
    pub event: Event,
    /// Its code. [`Body::waits`](super::Body::waits) tells whether it waits.
    pub body: BodyId,
    /// The handler of a base component or base state that it directly replaces.
    pub overrides: Option<HandlerId>,
}

/// What makes a handler run. A component or state has at most one handler for each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// A step in the life of a component or state.
    Hook(Hook),
    /// A change to any of these shared fields; sorted, so the written order does not matter.
    Changed(Vec<FieldId>),
    /// A message of this type.
    Message(TypeDefId),
}

/// The steps in the life of a component or state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    /// `on create`.
    Create,
    /// `on start`.
    Start,
    /// `on fixed_update(dt)`.
    FixedUpdate,
    /// `on update(dt)`.
    Update,
    /// `on late_update(dt)`.
    LateUpdate,
    /// `on draw`.
    Draw,
    /// `on destroy`.
    Destroy,
    /// `on enter`.
    Enter,
    /// `on exit`.
    Exit,
}

impl Hook {
    /// Every hook, with the word that follows `on`.
    pub const ALL: [(Self, &str); 9] = [
        (Self::Create, "create"),
        (Self::Start, "start"),
        (Self::FixedUpdate, "fixed_update"),
        (Self::Update, "update"),
        (Self::LateUpdate, "late_update"),
        (Self::Draw, "draw"),
        (Self::Destroy, "destroy"),
        (Self::Enter, "enter"),
        (Self::Exit, "exit"),
    ];

    /// The word that follows `on`.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it is given the time step, a `float`.
    pub fn takes_time_step(self) -> bool {
        matches!(self, Self::FixedUpdate | Self::Update | Self::LateUpdate)
    }
}

/// A state's place in its component.
#[derive(Clone, Copy, Debug)]
pub struct StateInfo {
    /// The component in which it is written.
    pub component: TypeDefId,
    /// Its position in [`Program::states`] of that component and of every subclass. An
    /// `override state` has the slot of the state that it replaces.
    pub slot: u32,
    /// Whether it is marked `initial`.
    pub is_initial: bool,
}

/// A `prefab`.
#[derive(Debug)]
pub struct Prefab {
    /// Its name and place.
    pub header: Header,
    /// The prefab that it derives from.
    pub base: Option<PrefabId>,
    /// What it makes, with its base merged in. Every value is a [`SettingValue::Prefab`]. It need not
    /// be complete, since a spawn may add to it.
    pub blueprint: Blueprint,
}

/// The components of an entity that is to be spawned, and the values given to their fields.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    /// The classes, in the order in which they are added.
    pub components: Vec<TypeDefId>,
    /// The arguments that are not overridden, in the order in which they are evaluated.
    pub settings: Vec<Setting>,
}

/// One argument in a [`Blueprint`].
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// What it sets; no other setting of the blueprint has the same target.
    pub target: SettingTarget,
    /// The value, which has the type of the target.
    pub value: SettingValue,
}

/// What an argument of a spawn or prefab sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SettingTarget {
    /// A plain field of the component at this position in [`Blueprint::components`].
    Field(u32, FieldId),
    /// A shared slot, whether written `hp = 1` or `Health(hp: 1)`.
    Shared(Symbol),
}

/// Where the value of a [`Setting`] is written.
#[derive(Clone, Copy, Debug)]
pub enum SettingValue {
    /// In a prefab: a body without inputs.
    Prefab(BodyId),
    /// In the spawn's own block.
    Written(ExprId),
}

/// A `spawn`. It evaluates the prefab, the options, the settings, and then the defaults.
#[derive(Clone, Debug)]
pub struct Spawn {
    /// The prefab, if it is known only at run time. Then `blueprint` holds just the spawn's block, one
    /// component for each entry, and has to be merged into the prefab and checked there. Otherwise
    /// `blueprint` is the whole entity, and is known to be complete.
    pub prefab: Option<ExprId>,
    /// The options, in the order written.
    pub options: Vec<SpawnOption>,
    /// What to make.
    pub blueprint: Blueprint,
}

/// An option of a `spawn`.
#[derive(Clone, Copy, Debug)]
pub enum SpawnOption {
    /// `name:`, a `string`.
    Name(ExprId),
    /// `parent:`, an `Entity?`.
    Parent(ExprId),
}

impl Program {
    /// The `@order` of a component, written or inherited.
    pub fn order(&self, component: TypeDefId) -> i64 {
        self.lineage(component).find_map(|def| self[def].order.known().copied()).unwrap_or(0)
    }

    /// The handlers that run for a component or state, inherited ones included and replaced ones left
    /// out. A replacement takes the position of the handler that it replaces.
    pub fn handlers(&self, owner: TypeDefId) -> Vec<HandlerId> {
        let mut effective = Vec::new();
        let mut positions = rustc_hash::FxHashMap::default();
        for &handler in self.lineage_from_root(owner).flat_map(|def| &self[def].handlers) {
            let position = *positions.entry(&self[handler].event).or_insert(effective.len());
            match effective.get_mut(position) {
                Some(replaced) => *replaced = handler,
                None => effective.push(handler),
            }
        }
        effective
    }

    /// The handler that a component or state runs for `event`, its own or inherited.
    pub fn handler_for(&self, owner: TypeDefId, event: &Event) -> Option<HandlerId> {
        let mut candidates = self.lineage(owner).flat_map(|def| &self[def].handlers);
        candidates.find(|&&handler| self[handler].event == *event).copied()
    }

    /// The type of a handler's parameter, if its event has one.
    pub fn event_parameter(&self, event: &Event) -> Option<Type> {
        match event {
            Event::Hook(hook) => hook.takes_time_step().then_some(Type::FLOAT),
            Event::Changed(_) => None,
            Event::Message(message) => Some(self[*message].ty),
        }
    }

    /// The states of a component by [`slot`](StateInfo::slot), after every `override state`.
    pub fn states(&self, component: TypeDefId) -> Vec<TypeDefId> {
        let mut effective = Vec::new();
        for &state in self.lineage_from_root(component).flat_map(|def| &self[def].states) {
            match effective.get_mut(self.slot(state) as usize) {
                Some(replaced) => *replaced = state,
                None => effective.push(state),
            }
        }
        effective
    }

    /// The [`slot`](StateInfo::slot) of a state.
    pub fn slot(&self, state: TypeDefId) -> u32 {
        self[state].state.map_or(0, |info| info.slot)
    }

    /// The slot of the state in which a component starts: the one that the nearest class marks
    /// `initial`, or else the first. `None` if it has no states.
    pub fn initial_slot(&self, component: TypeDefId) -> Option<u32> {
        let mut states = self.lineage(component).flat_map(|def| &self[def].states).peekable();
        states.peek()?;
        Some(states.filter_map(|&state| self[state].state).find(|info| info.is_initial).map_or(0, |info| info.slot))
    }

    /// Whether `in_state` of the state in `slot` holds while a component is in `state`.
    pub fn state_is_within(&self, state: TypeDefId, slot: u32) -> bool {
        self.lineage(state).any(|ancestor| self.slot(ancestor) == slot)
    }
}
