//! The plain values by which the host and a world name each other's things.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::value::Kind;
use super::{Error, HostWait, Shape, Sink, Source, Value};
use crate::machine::Machine;

/// Declares a handle that is one word in scripts too.
macro_rules! keys {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u64);

        impl $name {
            /// The handle as a number, which stays good across a save, a snapshot and a reload.
            pub fn to_bits(self) -> u64 {
                self.0
            }

            /// The handle for what [`to_bits`](Self::to_bits) gave. Any other number is harmless.
            pub fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }

        impl Value for $name {
            fn shape() -> Shape {
                Shape::$name
            }

            #[inline]
            fn read(from: Source<'_>) -> Result<Self, Error> {
                from.word(|kind| matches!(kind, Kind::$name)).map(Self)
            }

            #[inline]
            fn write(&self, to: Sink<'_>) -> Result<(), Error> {
                to.word(|kind| matches!(kind, Kind::$name), self.0)
            }
        }
    )*};
}

keys! {
    /// An entity of one world. Once that has been destroyed, the handle never names another.
    Entity;
    /// A task of one world. Once that has ended, the handle never names another.
    Task;
}

/// An object of the host as scripts hold it: an `extern class` or `extern component` that was registered for `T`.
///
/// It is only the host's own key. The same key is always the same object to scripts, so a host that reuses its slots
/// puts a generation in the key.
pub struct Handle<T>(u64, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    /// The object that the host knows by `key`.
    pub fn new(key: u64) -> Self {
        Self(key, PhantomData)
    }

    /// The component of `entity`.
    pub fn of(entity: Entity) -> Self {
        Self::new(entity.0)
    }

    /// The host's key for an object.
    pub fn key(self) -> u64 {
        self.0
    }

    /// The entity of a component.
    pub fn entity(self) -> Entity {
        Entity(self.0)
    }
}

impl<T: Any> Value for Handle<T> {
    fn shape() -> Shape {
        Shape::Object(TypeId::of::<T>(), type_name::<T>())
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.host_key().map(Self::new)
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.host_key(self.0)
    }
}

/// A call of an `extern task` that waits for the host to [`complete`](super::Context::complete) it with a `T`.
///
/// It belongs to the world that made the call, through reloads and rollbacks. It is stale in any other, and after a load.
pub struct Pending<T = ()>((u64, [u64; 2]), PhantomData<fn(T)>);

impl<T> Pending<T> {
    pub(super) fn new(machine: &Machine, bits: [u64; 2]) -> Self {
        Self((machine.scratch.identity, bits), PhantomData)
    }

    /// The call as numbers, which a save keeps. [`Context::pending`](super::Context::pending) gives a handle for them.
    pub fn to_bits(self) -> [u64; 2] {
        self.0.1
    }

    /// The wait, if it is one of this machine's and is not over.
    pub(super) fn wait_in(self, machine: &Machine) -> Result<HostWait, Error> {
        if self.0.0 != machine.scratch.identity {
            return Err(Error::stale("the task was started in another world, or before a load"));
        }
        machine.host_wait(self.0.1).ok_or_else(|| Error::stale("the task has ended or has been cancelled"))
    }
}

/// A derive would ask these of `T` too.
macro_rules! plain_data {
    ($($name:ident)*) => {$(
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    )*};
}

plain_data!(Handle Pending);
