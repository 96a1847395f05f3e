//! Registers the functions, tasks, variables and types of one module.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::BuildHasher;

use gambol_vm::host::{ComponentHooks, HostClass, HostFunction, IntoHostFunction, Shape};

use super::item::{ItemKind, Receiver, Scope};
use super::{Host, HostType};
use crate::{Entity, Handle, Value};

/// One module of a [`Host`], to which things are added.
///
/// Write out the type of each parameter of a closure, since that says what it gets:
///
/// | Parameter | Gets |
/// |---|---|
/// | a [`Value`], or `&str` | the script's next argument |
/// | `&mut State`, `&State` | what the host has [lent](crate::lend) |
/// | `&mut Context` | the [`Context`](crate::Context), to call back into scripts |
/// | `WorldTag` | the [tag](crate::WorldTag) of the world that is calling |
/// | `Pending<T>` | for a task, the [handle](crate::Pending) that completes it |
///
/// A closure gives a [`Value`], or a `Result` whose error becomes the message of a fault. A panic is a fault too.
pub struct HostModule<'a> {
    host: &'a mut Host,
    path: String,
    /// The name of what was registered last.
    last: String,
}

impl<'a> HostModule<'a> {
    pub(super) fn new(host: &'a mut Host, path: &str) -> Self {
        host.modules.entry(path.to_owned()).or_default();
        Self { host, path: path.to_owned(), last: String::new() }
    }

    /// The scope in which the item that `signature` names is about to be registered.
    fn scope_for(&mut self, signature: &str) -> Scope<'_> {
        self.last = signature.split('(').next().unwrap_or_default().trim().to_owned();
        self.scope()
    }

    fn scope(&mut self) -> Scope<'_> {
        let Host { bindings, modules, .. } = &mut *self.host;
        Scope {
            bindings,
            items: modules.entry(self.path.clone()).or_default(),
            module: &self.path,
            path: self.path.clone(),
        }
    }

    /// Documents what was registered last. Editors show it on hover.
    #[track_caller]
    pub fn doc(&mut self, text: &str) -> &mut Self {
        let last = self.last.clone();
        self.scope().document(&last, text);
        self
    }

    /// Has the compiler and the editor read `source`, in place of the declarations that registering makes.
    ///
    /// It can give a type to what crosses as a [`Dynamic`](crate::Dynamic), and can hold ordinary Gambol too. Linking
    /// checks it against what has been registered.
    pub fn declared_as(&mut self, source: impl Into<String>) -> &mut Self {
        self.host.sources.insert(self.path.clone(), source.into());
        self
    }

    /// Adds an `extern fn`. The signature names the parameters, and may give defaults: `"roll(sides, times = 1)"`.
    #[track_caller]
    pub fn function<Types>(&mut self, signature: &str, function: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope_for(signature).function(signature, HostFunction::new(function), false, Receiver::Absent);
        self
    }

    /// Adds an `extern task`. `start` takes a [`Pending`](crate::Pending), and the script waits until the host gives
    /// that to [`complete`](crate::Context::complete) or [`fail`](crate::Context::fail).
    #[track_caller]
    pub fn task<Types>(&mut self, signature: &str, start: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope_for(signature).function(signature, HostFunction::new(start), true, Receiver::Absent);
        self
    }

    /// Hears when a call of the task that was registered last ends without the host: it was cancelled, or a fault ended
    /// its task. `hook` can take lent state and the [`Pending`](crate::Pending).
    #[track_caller]
    pub fn on_cancel<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope().on_cancel(HostFunction::new(hook));
        self
    }

    /// Adds an `extern var` that scripts read and write, in lent state: `|game: &mut Game| &mut game.gravity`.
    #[track_caller]
    pub fn variable<S: Any, V: Value + Clone + 'static>(
        &mut self,
        name: &str,
        place: fn(&mut S) -> &mut V,
    ) -> &mut Self {
        self.getter(name, move |state: &mut S| place(state).clone());
        self.setter(name, move |state: &mut S, value: V| *place(state) = value)
    }

    /// Lets scripts read a variable. Without a [`setter`](Self::setter) it is an `extern let`.
    #[track_caller]
    pub fn getter<Types>(&mut self, name: &str, get: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope_for(name).getter(name, HostFunction::new(get), Receiver::Absent);
        self
    }

    /// Lets scripts write a variable. Without a [`getter`](Self::getter) it is a `@write_only extern var`.
    #[track_caller]
    pub fn setter<Types>(&mut self, name: &str, set: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope_for(name).setter(name, HostFunction::new(set), Receiver::Absent);
        self
    }

    /// Declares a struct, a message or an enum here.
    ///
    /// One that is only mentioned by other declarations needs no call: it goes in the first module that mentions it.
    #[track_caller]
    pub fn value<T: Value>(&mut self) -> &mut Self {
        let Shape::Declared(describe) = T::shape() else { panic!("`{}` needs no declaration", T::shape()) };
        self.scope_for(describe().name).declare(describe().name, ItemKind::Value(describe));
        self
    }

    /// Adds an `extern class`, whose objects are `T`s in lent state. Scripts hold [`Handle`]s, and `find` gives the
    /// object for the key of one. If that is gone, the script that uses it faults.
    #[track_caller]
    pub fn class<S: Any, T: Any>(&mut self, name: &str, find: fn(&mut S, u64) -> Option<&mut T>) -> HostType<'_, S, T> {
        self.add_type(name, false, move |state, handle| find(state, handle.key()))
    }

    /// Adds an `extern component` that is stored in a map in lent state. A new one starts as `T::default()`.
    #[track_caller]
    pub fn component<S: Any, T: Any + Default, H: BuildHasher + 'static>(
        &mut self,
        name: &str,
        map: fn(&mut S) -> &mut HashMap<Entity, T, H>,
    ) -> HostType<'_, S, T> {
        let mut component = self.add_type(name, true, move |state, handle| map(state).get_mut(&handle.entity()));
        component.on_add(move |state: &mut S, entity: Entity| _ = map(state).entry(entity).or_default());
        component.on_remove(move |state: &mut S, entity: Entity| _ = map(state).remove(&entity));
        component
    }

    /// Adds an `extern component` that is stored in any other way. `find` gives that of an entity, and
    /// [`on_add`](HostType::on_add) and [`on_remove`](HostType::on_remove) keep the storage in step with the world.
    #[track_caller]
    pub fn component_with<S: Any, T: Any>(
        &mut self,
        name: &str,
        find: fn(&mut S, Entity) -> Option<&mut T>,
    ) -> HostType<'_, S, T> {
        self.add_type(name, true, move |state, handle| find(state, handle.entity()))
    }

    #[track_caller]
    fn add_type<S: Any, T: Any>(
        &mut self,
        name: &str,
        is_component: bool,
        find: impl Fn(&mut S, Handle<T>) -> Option<&mut T> + Send + Sync + 'static,
    ) -> HostType<'_, S, T> {
        let (mut scope, rust_type) = (self.scope_for(name), TypeId::of::<T>());
        let is_new = scope.bindings.classes.values().all(|class| class.rust_type != rust_type);
        assert!(is_new, "`{}` is registered as two types", std::any::type_name::<T>());
        scope.declare(name, ItemKind::Type { rust_type, is_component, members: Vec::new() });
        let component = is_component.then_some(ComponentHooks { add: None, remove: None });
        scope.bindings.classes.insert(format!("{}.{name}", scope.path), HostClass { rust_type, component });
        HostType::new(scope, find)
    }
}
