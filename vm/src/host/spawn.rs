//! Spawning entities and adding components from the host.

use std::borrow::Cow;

use gambol_bytecode::world::{Argument, Prefab};
use gambol_bytecode::{Type, nearest};

use super::value::with_words;
use super::{Context, Entity, Error, ErrorKind, Shape, Sink, Value};
use crate::heap::{List, Ref, Str};
use crate::machine::Machine;

/// What to spawn, as `spawn Prefab(name:, parent:) { components }` would say it. A prefab's name converts to one.
#[derive(Default)]
pub struct Spawn<'a> {
    prefab: Option<&'a str>,
    name: Cow<'a, str>,
    parent: Option<Entity>,
    components: Vec<Component<'a>>,
}

/// A component to build, as `Health(max: 5)` would say it. The name of its class converts to one.
pub struct Component<'a> {
    class: &'a str,
    arguments: Vec<(&'a str, Shape, Box<Write<'a>>)>,
}

type Write<'a> = dyn Fn(Sink<'_>) -> Result<(), Error> + 'a;

impl<'a> Spawn<'a> {
    /// An entity that starts without components.
    pub fn new() -> Self {
        Self::default()
    }

    /// An entity that starts from a prefab.
    pub fn prefab(prefab: &'a str) -> Self {
        Self { prefab: Some(prefab), ..Self::default() }
    }

    /// Gives it a name.
    pub fn name(self, name: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives it a parent.
    pub fn parent(self, parent: Entity) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Adds a component, or overrides fields of the prefab's component of that class.
    pub fn with(mut self, component: impl Into<Component<'a>>) -> Self {
        self.components.push(component.into());
        self
    }
}

impl<'a> Component<'a> {
    /// A component of the class of this name, whose fields have their defaults.
    pub fn new(class: &'a str) -> Self {
        Self { class, arguments: Vec::new() }
    }

    /// Gives a field a value.
    pub fn set<T: Value + 'a>(mut self, field: &'a str, value: T) -> Self {
        self.arguments.push((field, T::shape(), Box::new(move |to| value.write(to))));
        self
    }
}

impl<'a> From<&'a str> for Spawn<'a> {
    fn from(prefab: &'a str) -> Self {
        Self::prefab(prefab)
    }
}

impl<'a> From<&'a str> for Component<'a> {
    fn from(class: &'a str) -> Self {
        Self::new(class)
    }
}

impl<'a> From<&'a super::Class> for Component<'a> {
    fn from(class: &'a super::Class) -> Self {
        Self::new(class.path())
    }
}

impl Context {
    /// Spawns an entity, and runs its `on create` hooks. After an error nothing is left behind.
    pub fn spawn<'a>(&mut self, spawn: impl Into<Spawn<'a>>) -> Result<Entity, Error> {
        let Spawn { prefab, name, parent, components } = spawn.into();
        self.machine_mut().enter(|machine| {
            let (id, parts) = machine.attempt(|machine| {
                let parts = machine.build_for_host(None, prefab, &components)?;
                let name = Str::allocate(machine, &name)?;
                machine.held.push(name.object());
                let parts = parts.map(|parts| machine.objects_in(parts)).unwrap_or_default();
                Ok(machine.assemble(parts.into_iter(), name, parent.map(Entity::id))?)
            })?;
            machine.create(parts);
            Ok(Entity::of(id))
        })
    }

    /// Adds a component to an entity, and runs its `on create`.
    pub fn add<'a>(&mut self, entity: Entity, component: impl Into<Component<'a>>) -> Result<(), Error> {
        self.add_all(entity, Spawn::new().with(component))
    }

    /// Adds a prefab's components and others as a spawn would: all or none, and in any order of `require`. The entity
    /// keeps its own name and parent, and each component that it has in place of the prefab's of that class.
    pub fn add_all<'a>(&mut self, entity: Entity, spawn: impl Into<Spawn<'a>>) -> Result<(), Error> {
        let Spawn { prefab, components, .. } = spawn.into();
        self.machine_mut().enter(|machine| {
            machine.living(entity.id()).ok_or_else(|| Error::stale("the entity has been destroyed"))?;
            let parts = machine.attempt(|machine| {
                let parts = machine.build_for_host(Some(entity), prefab, &components)?;
                Ok(parts.map(|parts| machine.join(entity.id(), parts)).transpose()?)
            })?;
            machine.create(parts.unwrap_or_default());
            Ok(())
        })
    }

    /// Removes an entity's first component of a class, and tells whether it had one.
    pub fn remove(&mut self, entity: Entity, class: &str) -> Result<bool, Error> {
        let class = self.machine().program.directory().classes.find(class)?;
        Ok(self
            .machine_mut()
            .enter(|machine| machine.first_on(entity.id(), class).is_some_and(|it| machine.remove(it))))
    }
}

impl Machine {
    /// Builds the parts of an entity, if there are any, into a list that `held` keeps.
    fn build_for_host(
        &mut self,
        joining: Option<Entity>,
        prefab: Option<&str>,
        components: &[Component],
    ) -> Result<Option<List>, Error> {
        let (program, no_prefab, mut block) = (self.program, Prefab::default(), Prefab::default());
        let prefab = prefab.map(|name| program.directory().prefabs.find(name)).transpose()?;
        let prefab = prefab.map_or(&no_prefab, |id| &program.unit().prefabs[id]);
        for (entry, component) in (0..).zip(components) {
            block.components.push(self.program.directory().classes.find(component.class)?);
            let fields = component.arguments.iter().map(|argument| argument.0.to_owned());
            block.arguments.extend(fields.map(|field| Argument { component: Some(entry), field, fill: None }));
        }
        let Some(parts) = self.new_parts(prefab, &block)? else { return Ok(None) };
        if let Some(entity) = joining {
            self.gather_slots(entity.id(), parts)?;
        }
        let drafts = self.draft(prefab, &block, parts)?;
        for (&position, component) in drafts.of_entry.iter().zip(components) {
            for (field, shape, write) in &component.arguments {
                self.give_argument(drafts.all[position], component.class, field, shape, write)?;
            }
        }
        for (position, &draft) in drafts.all.iter().enumerate() {
            let is_named = drafts.of_entry.contains(&position);
            if is_named || !joining.is_some_and(|entity| self.has_built(entity, draft)) {
                self.build_draft(draft, parts)?;
            }
        }
        Ok(Some(parts))
    }

    /// Whether an entity has a component of the class that `draft` is for.
    fn has_built(&self, entity: Entity, draft: Ref) -> bool {
        let mut present = self.parts_on(entity.id()).filter_map(|part| self.program.roles.component(part.class()));
        present.any(|info| info.draft == Some(draft.class()))
    }

    fn give_argument(
        &mut self,
        draft: Ref,
        class: &str,
        field: &str,
        shape: &Shape,
        write: &Write,
    ) -> Result<(), Error> {
        let unit = self.program.unit();
        let fields = &unit.classes[draft.class()].fields;
        let Some(position) = fields.iter().position(|known| known.name == field) else {
            let near = nearest(field, fields.iter().map(|known| known.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(Error::new(ErrorKind::Unknown, format!("`{class}` has no field `{field}`{hint}")));
        };
        let optional = fields[position].ty;
        let given = if let Type::Optional(given) = unit.types[optional] { given } else { optional };
        self.check_shape(shape, given, format_args!("`{class}.{field}`"))?;
        with_words(self.program.host.forms[optional].words, |words| {
            self.write_value(optional, words, |to| write(to.present()?))
                .map_err(|error| error.within(format_args!("`{class}.{field}`")))?;
            // SAFETY: the words have just been written as a value of the field's type.
            unsafe { self.store_field(draft, position, words) };
            Ok(())
        })
    }
}
