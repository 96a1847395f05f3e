//! What a unit tells the world: which classes are components, states and slots, and which functions are their hooks.
//!
//! The compiler turns components, states, prefabs and waiting functions into plain classes and functions, and the
//! world runs them through the tables here. In return it offers the primitives named below, which a unit imports.
//!
//! # Functions that wait
//!
//! A function that may wait has one more result, in front: a nullable *frame*. `none` means that it has ended, and the
//! other results count. Otherwise it has paused, the other results are zero, and the frame is an object whose class
//! ([`Role::Wait`]) stands for one wait and whose fields are the variables that are live there. A frame has two
//! methods: `resume` goes on, and has the results of the function; `cancel` runs the pending `defer` blocks. If the
//! wait is a call of another such function, the frame's first field is the callee's frame, which both methods pass to
//! first. So a task is one chain of objects, and the native stack holds nothing of it between steps.
//!
//! A chain ends at a primitive wait: an import that gives a `bool`, which says that the caller must pause.
//!
//! | Primitive | Does |
//! |---|---|
//! | `task_start(body: task()) -> Task` | `bg`, owned by the world |
//! | `task_start_in(body, component) -> Task` | `bg`, owned by a component |
//! | `task_start_in_state(body, component, state) -> Task` | `bg`, owned by one entry of a state |
//! | `wait_group(branches: List<task()>, race: bool) -> bool` | a primitive wait: `and` or `race` |
//! | `group_leave()` | makes the end of the running branch cancel the others, for `return` and `goto` |
//! | `task_check_receiver(component) -> bool` | for `resume` in a component's method: if the component is removed, has the task cancelled and gives `true`, upon which `resume` must give back its own frame |
//!
//! # Entries
//!
//! An *entry* is a function that the world calls. It has no result, or, where it may wait, only a frame of the class
//! that owns [`TaskProtocol::resume`]. A hook's first parameter is its component or state, or a supertype of that.
//!
//! # Building entities
//!
//! An entity is made of *parts*, which are components and slots, gathered in a list of any element type that fits
//! both. Nothing is attached until all are built, so a fault on the way leaves nothing behind.
//!
//! | Primitive | Does |
//! |---|---|
//! | `entity_spawn(name: string, parent: Entity?, parts) -> Entity` | binds, attaches and creates the parts |
//! | `entity_spawn_of(name: string, parent: Entity?, part, ..) -> Entity` | the same, without a list to allocate |
//! | `entity_slots(entity, parts)` | adds the entity's slots to `parts`, ahead of building a component to `add` |
//! | `entity_add(entity, parts)` | as `entity_spawn`, for the parts that the entity does not have yet |
//! | `prefab_draft(prefab: Prefab, block: Prefab, all, own, parts)` | merges a `spawn` block into a prefab: fills the list `all` with a draft for each component, and `own` with the draft of each of the block's entries, then runs the prefab's surviving arguments |
//! | `prefab_build(all, parts)` | calls each draft's `build` |
//! | `component_entity(component) -> Entity` | `entity` |
//! | `slot_changed(slot)` | call it on giving a slot a different value, if its `changed` flag is not set yet |
//! | `state_goto(component, from: state?, to: state)` | `goto`, once the `defer` blocks have run; `from` is the state in which it is written |

use serde::{Deserialize, Serialize};

use crate::{ClassId, FunctionId, MethodId, SiteId, TypeId};

/// What a class is to the world. Only concrete classes have a role other than `Plain` and `Enum`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// An ordinary class or interface, a closure, or the box of a captured variable.
    #[default]
    Plain,
    /// A component.
    Component(Box<Component>),
    /// The record of one entry into a state.
    State(Box<State>),
    /// One shared field of one entity. Its first field is the mutable `bool` `changed`, and its second the value.
    /// There is one such class for each name and type, and it has no subclass.
    Slot { name: String },
    /// The arguments for a component that is not built yet: an optional field for each of the component's arguments,
    /// under the same name. Drafts inherit from each other as their components do, and all cells may be zero.
    Draft {
        /// `fn(draft, parts)`: fills in defaults, and adds the component and the slots that it starts to `parts`.
        build: FunctionId,
    },
    /// A function that has paused at one wait.
    Wait { site: Option<SiteId> },
    /// An enum that is stored by reference, or one of its variants, which extend it and have only immutable fields.
    /// As map keys these compare by content.
    Enum,
}

/// The methods by which the world runs a task that has no result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskProtocol {
    /// The one method of the function type `task()`. It takes nothing and gives a nullable frame.
    pub start: MethodId,
    /// A method of the frame. It takes nothing and gives a nullable frame.
    pub resume: MethodId,
    /// A method of the frame. It takes and gives nothing.
    pub cancel: MethodId,
}

/// A component class, with everything that it inherits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Component {
    /// `@order`, which comes first in update order.
    pub order: i64,
    /// The module that declares it, which comes second.
    pub module: String,
    /// Its place in that module, which comes third.
    pub position: u32,
    /// An entry that may wait.
    pub create: Option<FunctionId>,
    /// An entry that may wait.
    pub start: Option<FunctionId>,
    /// An entry that does not wait.
    pub destroy: Option<FunctionId>,
    pub phases: Phases,
    pub handlers: Vec<Handler>,
    pub watchers: Vec<Watcher>,
    /// The positions of the `require` fields. Each is a mutable, optional object (a component's class or interface, or
    /// a slot's class), which starts as `none` and is bound by the world before any script can see the component.
    pub requirements: Vec<u32>,
    pub states: Option<States>,
    /// The class of its draft.
    pub draft: Option<ClassId>,
}

/// The functions that run one phase for all components of a class. Each takes the `float` `dt`, `draw`'s too, and
/// loops over `NextTurn` with the hook inlined. After a fault the world calls it again, and it goes on with the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Phases {
    pub fixed_update: Option<PhaseLoop>,
    pub update: Option<PhaseLoop>,
    pub late_update: Option<PhaseLoop>,
    pub draw: Option<PhaseLoop>,
}

/// One of [`Phases`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhaseLoop {
    pub function: FunctionId,
    /// Whether each component has two turns, for its own hook and then its state's, so that a fault ends only one.
    pub two_turns: bool,
}

/// An `on Message` block.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub message: TypeId,
    /// An entry that may wait. It takes the component or state, then the cells of the message.
    pub function: FunctionId,
}

/// An `on changed` block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watcher {
    /// The positions of the component's fields that hold the slots. Each is an object, optional or not.
    pub fields: Vec<u32>,
    /// An entry that may wait.
    pub function: FunctionId,
}

/// How a component with states keeps them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct States {
    /// The position of the mutable, optional object that is the current state's record. The world sets it.
    pub field: u32,
    /// `fn(component) -> record`, which builds the record of the first state.
    pub initial: FunctionId,
}

/// A state, with everything that it inherits. Its entries take the record, which knows its component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub name: String,
    /// An entry that may wait.
    pub enter: Option<FunctionId>,
    /// An entry that does not wait.
    pub exit: Option<FunctionId>,
    pub handlers: Vec<Handler>,
}

/// A prefab with its bases merged in, or the block of a `spawn` whose prefab is not known until it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prefab {
    /// The name with its module; empty for a block.
    pub name: String,
    pub doc: String,
    /// In order. Those of a prefab are components with a draft. A block may also name an abstract one, to override
    /// fields of a subclass.
    pub components: Vec<ClassId>,
    /// In the order in which they are evaluated.
    pub arguments: Vec<Argument>,
}

/// One argument of a [`Prefab`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// The position of its component in the prefab, or `None` if it starts a shared field.
    pub component: Option<u32>,
    /// The name of the field.
    pub field: String,
    /// Evaluates it: `fn(draft, parts)` stores to the draft, and `fn(parts)` adds a slot. A block has none, since the
    /// function in which it stands evaluates its arguments.
    pub fill: Option<FunctionId>,
}

/// What `@export` tells an editor about a field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub doc: String,
    pub label: Option<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}
