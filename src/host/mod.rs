//! The API that an engine offers to its scripts.
//!
//! Registering a closure yields both the function that the linker binds and the `extern` declaration that the compiler
//! and the editor read, so the two cannot drift apart.

mod declarations;
mod item;
mod load;
mod module;
#[cfg(feature = "compiler")]
mod stated;
mod types;

use std::collections::BTreeMap;

use gambol_vm::host::{Bindings, EntityChange, HostFunction, IntoHostFunction, Shape};

use self::item::Item;
pub use self::load::ProgramError;
pub use self::module::HostModule;
#[cfg(feature = "compiler")]
pub use self::stated::StatedHost;
pub use self::types::HostType;

/// Everything that an engine offers to scripts: its modules, the messages that it hears, and what each package may use.
///
/// ```
/// struct Game { score: i64 }
///
/// let mut host = gambol::Host::new();
/// host.module("engine")
///     .function("add_score(points)", |game: &mut Game, points: i64| game.score += points)
///     .doc("Adds to the player's score.");
///
/// assert!(host.declarations()["engine"].ends_with("/// Adds to the player's score.\nextern fn add_score(points: int)\n"));
/// ```
///
/// # Panics
///
/// Registering panics on a mistake in the engine's own code, such as a name that is taken, or a signature that names
/// more parameters than its closure has.
#[derive(Clone, Default)]
pub struct Host {
    pub(crate) bindings: Bindings,
    modules: BTreeMap<String, Vec<Item>>,
    /// The modules whose declarations the engine has written itself.
    sources: BTreeMap<String, String>,
    /// What `declare` has learnt from `sources`, for `bind`.
    #[cfg(feature = "compiler")]
    stated: gambol_vm::host::Stated,
}

impl Host {
    /// A host that offers nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The module that scripts import as `path`, such as `engine` or `engine.audio`.
    pub fn module(&mut self, path: &str) -> HostModule<'_> {
        HostModule::new(self, path)
    }

    /// Hears each message of one type that is sent to an entity, after its handlers, unless one of those consumes it.
    ///
    /// From the script, `listener` takes the [`Entity`](crate::Entity) and then the message. That may be one that the
    /// scripts declare, or the host's own.
    #[track_caller]
    pub fn on_send<Types>(&mut self, listener: impl IntoHostFunction<Types>) -> &mut Self {
        let listener = HostFunction::new(listener);
        let fits = matches!(listener.description().parameters[..], [Shape::Entity, Shape::Declared(_)]);
        assert!(fits, "a listener for `on_send` takes an `Entity` and then a message");
        self.listen(listener)
    }

    /// Hears each message of one type that is broadcast. From the script, `listener` takes only the message.
    #[track_caller]
    pub fn on_broadcast<Types>(&mut self, listener: impl IntoHostFunction<Types>) -> &mut Self {
        let listener = HostFunction::new(listener);
        let fits = matches!(listener.description().parameters[..], [Shape::Declared(_)]);
        assert!(fits, "a listener for `on_broadcast` takes a message");
        self.listen(listener)
    }

    /// Has every listener hear only what scripts send. An engine that passes messages both ways would else get an echo.
    pub fn ignore_own_messages(&mut self) -> &mut Self {
        self.bindings.ignores_own_messages = true;
        self
    }

    #[track_caller]
    fn listen(&mut self, listener: HostFunction) -> &mut Self {
        item::assert_gives_nothing(&listener, "a listener");
        self.bindings.listeners.push(listener);
        self
    }

    /// Hears of each new entity, before it has any component. `hook` takes lent state and the [`Entity`](crate::Entity).
    #[track_caller]
    pub fn on_spawn<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.watch(EntityChange::Spawned, HostFunction::new(hook))
    }

    /// Hears of each entity that `set_parent` has moved, in the same way.
    #[track_caller]
    pub fn on_set_parent<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.watch(EntityChange::Reparented, HostFunction::new(hook))
    }

    /// Hears of each entity that has been destroyed, after its children and its components, in the same way.
    #[track_caller]
    pub fn on_destroy<Types>(&mut self, hook: impl IntoHostFunction<Types>) -> &mut Self {
        self.watch(EntityChange::Destroyed, HostFunction::new(hook))
    }

    #[track_caller]
    fn watch(&mut self, change: EntityChange, hook: HostFunction) -> &mut Self {
        item::assert_gives_nothing(&hook, "a hook for entities");
        let fits = matches!(hook.description().parameters[..], [Shape::Entity]) && !hook.description().calls_back;
        assert!(fits, "a hook for entities takes only lent state and the `Entity`");
        self.bindings.watchers.push((change, hook));
        self
    }

    /// Lets a mod or a dependency import `modules`, besides its own and those granted before. `engine.*` stands for
    /// `engine` and every module under it.
    ///
    /// A mod may import nothing that it has not been granted. A dependency may import anything until it is named here.
    pub fn grant<S: Into<String>>(&mut self, package: &str, modules: impl IntoIterator<Item = S>) -> &mut Self {
        self.bindings.grants.entry(package.to_owned()).or_default().extend(modules.into_iter().map(Into::into));
        self
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Host").field("modules", &self.modules.keys()).finish_non_exhaustive()
    }
}
