//! Calls, and changes of state.

use super::{ExprId, FieldValue, HandlerId, Instance, Place, TypeDefId};

/// A call. It evaluates the callee's operands, the arguments, and then, in parameter order, the
/// [defaults](super::Parameter::default) of the named function's remaining parameters.
#[derive(Clone, Debug)]
pub struct Call {
    /// What is called.
    pub callee: Callee,
    /// The arguments in the order written.
    pub arguments: Vec<Argument>,
    /// Whether it waits.
    pub waits: bool,
}

/// An argument of a call.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// The position of the parameter that it fills, not counting `self`.
    pub parameter: u32,
    /// Its value.
    pub value: ExprId,
}

/// What a call runs.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A free or static function.
    Function(Instance),
    /// Exactly this method, on this receiver: one of a struct, enum or built-in type, a generic or `extern`
    /// one, or `super.name()`.
    Method(Instance, ExprId),
    /// The receiver's own [implementation](super::Program::implementation) of this method. For a method of a
    /// class, the receiver has the type of that class. For one of an interface it has the type of the
    /// instance's last argument, which may turn out to be a struct, an enum, a class or an interface.
    Virtual(Instance, ExprId),
    /// A `mut fn`. The place's operands come before the arguments; it is read after them, and stored on return.
    Mutating(Instance, Place),
    /// A function value.
    Value(ExprId),
    /// `super()` in a handler. The one argument, if the event has a parameter, is the handler's own.
    Super(SuperTarget, Owner),
}

/// What `super()` runs.
#[derive(Clone, Copy, Debug)]
pub enum SuperTarget {
    /// Exactly this handler, on the same component and, if it is a state's, the same record.
    Handler(HandlerId),
    /// From a state: the handler that the component's actual class has for this message outside its
    /// states. There is one. The call waits if that of any subclass does.
    ComponentHandler(TypeDefId),
}

/// The place in which code is written. The operands read the body's [`Input::Receiver`] and [`Input::State`].
#[derive(Clone, Copy, Debug)]
pub enum Owner {
    /// Outside any component's methods and handlers.
    World,
    /// In a component.
    Component(ExprId),
    /// In a state: the component, and the record.
    State(ExprId, ExprId),
}

/// A `goto`.
#[derive(Clone, Debug)]
pub struct Goto {
    /// Where it is written; never the world.
    pub from: Owner,
    /// The target as that component knows it. What is entered is the state that the component's actual
    /// class has in the same slot: this one or one that extends it, whose other fields all have defaults.
    pub state: TypeDefId,
    /// Values for the new record's fields.
    pub arguments: Vec<FieldValue>,
}
