//! Registers the members of an `extern class` or an `extern component`.

use std::any::{Any, TypeId};
use std::sync::Arc;

use gambol_vm::host::{ComponentHooks, HostFunction, IntoHostFunction, Shape};

use super::item::{Item, ItemKind, Receiver, Scope, assert_gives_nothing};
use crate::{Handle, Value};

type Find<S, T> = dyn Fn(&mut S, Handle<T>) -> Option<&mut T> + Send + Sync;

/// A class or a component of a [`Host`](crate::Host) whose objects are `T`s in the lent state `S`.
///
/// A member's closure takes what that of [a function](crate::HostModule) does, and its object in one of two ways:
///
/// - As a `&mut T` or `&T`. A handle that has gone stale is then a fault before the closure runs.
/// - As a [`Handle<T>`](Handle) in front of the script's arguments, which leaves it free to take the `&mut S` too.
///
/// A method that takes neither is a `static fn`.
pub struct HostType<'a, S, T> {
    /// The module, whose last item is this type.
    module: Scope<'a>,
    find: Arc<Find<S, T>>,
    /// The name of the member that was registered last, if any.
    last: Option<String>,
}

impl<'a, S: Any, T: Any> HostType<'a, S, T> {
    pub(super) fn new(
        module: Scope<'a>,
        find: impl Fn(&mut S, Handle<T>) -> Option<&mut T> + Send + Sync + 'static,
    ) -> Self {
        Self { module, find: Arc::new(find), last: None }
    }

    fn scope_for(&mut self, signature: &str) -> Scope<'_> {
        self.last = signature.split('(').next().map(|name| name.trim().to_owned());
        self.scope()
    }

    fn scope(&mut self) -> Scope<'_> {
        let Scope { bindings, items, module, path } = &mut self.module;
        let Some(Item { name, kind: ItemKind::Type { members, .. }, .. }) = items.last_mut() else {
            unreachable!("nothing can be added to the module while this borrows it")
        };
        Scope { bindings, items: members, module, path: format!("{path}.{name}") }
    }

    fn member<Types>(&self, function: impl IntoHostFunction<Types>) -> (HostFunction, Receiver) {
        let (description, own) = (function.describe(), TypeId::of::<T>());
        if description.borrows.contains(&own) {
            let find = Arc::clone(&self.find);
            return (HostFunction::method(move |state, handle| find(state, handle), function), Receiver::First);
        }
        let takes_handle = matches!(description.parameters[..], [Shape::Object(first, _), ..] if first == own);
        (HostFunction::new(function), if takes_handle { Receiver::First } else { Receiver::Static })
    }

    /// Documents the member that was registered last, or before any, the type itself.
    pub fn doc(&mut self, text: &str) -> &mut Self {
        match self.last.clone() {
            Some(member) => self.scope().document(&member, text),
            None => self.module.items.last_mut().into_iter().for_each(|own| own.doc = text.to_owned()),
        }
        self
    }

    /// Adds a field that scripts read and write: `|sound| &mut sound.volume`.
    #[track_caller]
    pub fn field<V: Value + Clone + 'static>(&mut self, name: &str, place: fn(&mut T) -> &mut V) -> &mut Self {
        self.getter(name, move |object: &mut T| place(object).clone());
        self.setter(name, move |object: &mut T, value: V| *place(object) = value)
    }

    /// Lets scripts read a field. Without a [`setter`](Self::setter) it is a `let`.
    #[track_caller]
    pub fn getter<Types>(&mut self, name: &str, get: impl IntoHostFunction<Types>) -> &mut Self {
        let (getter, receiver) = self.member(get);
        assert!(receiver == Receiver::First, "the getter of `{name}` must take its object");
        self.scope_for(name).getter(name, getter, receiver);
        self
    }

    /// Lets scripts write a field. Without a [`getter`](Self::getter) it is a `@write_only var`.
    #[track_caller]
    pub fn setter<Types>(&mut self, name: &str, set: impl IntoHostFunction<Types>) -> &mut Self {
        let (setter, receiver) = self.member(set);
        assert!(receiver == Receiver::First, "the setter of `{name}` must take its object");
        self.scope_for(name).setter(name, setter, receiver);
        self
    }

    /// Adds a method. The signature is as for [`HostModule::function`](crate::HostModule::function).
    #[track_caller]
    pub fn method<Types>(&mut self, signature: &str, method: impl IntoHostFunction<Types>) -> &mut Self {
        let (method, receiver) = self.member(method);
        self.scope_for(signature).function(signature, method, false, receiver);
        self
    }

    /// Adds a method that waits, as [`HostModule::task`](crate::HostModule::task) does.
    #[track_caller]
    pub fn task<Types>(&mut self, signature: &str, start: impl IntoHostFunction<Types>) -> &mut Self {
        let (start, receiver) = self.member(start);
        self.scope_for(signature).function(signature, start, true, receiver);
        self
    }

    /// As [`HostModule::on_cancel`](crate::HostModule::on_cancel), for the task that was registered last.
    #[track_caller]
    pub fn on_cancel<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.scope().on_cancel(HostFunction::new(hook));
        self
    }

    /// Stores a new component, before it is given its arguments and before any `on create` of its entity runs. `hook`
    /// takes lent state and the [`Entity`](crate::Entity).
    #[track_caller]
    pub fn on_add<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.set_hook(HostFunction::new(hook), |hooks| &mut hooks.add)
    }

    /// Drops a component that has been removed, or whose entity has run its last `on destroy`.
    #[track_caller]
    pub fn on_remove<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.set_hook(HostFunction::new(hook), |hooks| &mut hooks.remove)
    }

    #[track_caller]
    fn set_hook(
        &mut self,
        hook: HostFunction,
        place: fn(&mut ComponentHooks<HostFunction>) -> &mut Option<HostFunction>,
    ) -> &mut Self {
        assert_gives_nothing(&hook, "the hook of a component");
        let fits = matches!(hook.description().parameters[..], [Shape::Entity]) && !hook.description().calls_back;
        assert!(fits, "the hook of a component takes only lent state and the `Entity`");
        let Scope { bindings, path, .. } = self.scope();
        let hooks = bindings.classes.get_mut(&path).and_then(|class| class.component.as_mut());
        *place(hooks.unwrap_or_else(|| panic!("`{path}` is not a component"))) = Some(hook);
        self
    }
}
