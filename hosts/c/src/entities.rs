//! Entities, their components and their fields.

use std::mem::MaybeUninit;

use gambol::{Component, Entity, Spawn};

use crate::foreign::{GambolString, array, growing, place};
use crate::status::{GambolStatus, Outcome};
use crate::value::{Fields, GambolEntity, GambolValue, GambolValues};
use crate::world::GambolWorld;

/// What to spawn. Every field but `size` may be zero.
#[repr(C)]
pub struct GambolSpawn {
    size: usize,
    /// The prefab to start from.
    prefab: GambolString,
    /// The name of the entity.
    name: GambolString,
    /// Components to add, or whose fields override the prefab's.
    components: *const GambolComponent,
    /// How many there are.
    component_count: usize,
    /// Its parent.
    parent: GambolEntity,
}

/// A component to build.
#[repr(C)]
pub struct GambolComponent {
    /// Its class, which needs its module only if it is ambiguous or a mod's.
    class_name: GambolString,
    /// Named values for those of its fields that are not to have their defaults.
    fields: GambolValues,
}

impl GambolComponent {
    fn read(&self) -> Outcome<(&str, Fields)> {
        Ok((self.class_name.get("`class_name`")?, self.fields.fields()?))
    }
}

fn build<'a>((class, fields): &'a (&str, Fields)) -> Component<'a> {
    fields.iter().fold(Component::new(class), |component, (name, value)| component.set(name, value.clone()))
}

/// Spawns an entity, and runs its `on create` hooks. After an error nothing is left behind. `entity` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gambol_spawn(
    world: GambolWorld,
    spawn: *const GambolSpawn,
    entity: Option<&mut MaybeUninit<GambolEntity>>,
) -> GambolStatus {
    world.in_context(|world| {
        // SAFETY: C vouches for it.
        let given = unsafe { growing(spawn, "`spawn`") }?;
        // SAFETY: and for these.
        let components = unsafe { array(given.components, given.component_count, "`components`") }?;
        let components = components.iter().map(GambolComponent::read).collect::<Outcome<Vec<_>>>()?;
        let mut spawn = given.prefab.optional("`prefab`")?.map_or_else(Spawn::new, Spawn::prefab);
        if given.parent != 0 {
            spawn = spawn.parent(Entity::from_bits(given.parent));
        }
        spawn = spawn.name(given.name.optional("`name`")?.unwrap_or_default());
        let spawned = world.spawn(components.iter().map(build).fold(spawn, Spawn::with))?;
        entity.into_iter().for_each(|entity| _ = entity.write(spawned.to_bits()));
        Ok(())
    })
}

/// Destroys an entity and its children at once. One that is gone already is left alone.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_destroy(world: GambolWorld, entity: GambolEntity) -> GambolStatus {
    world.in_context(|world| {
        world.destroy(Entity::from_bits(entity));
        Ok(())
    })
}

/// Tells whether an entity has not been destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_is_alive(
    world: GambolWorld,
    entity: GambolEntity,
    alive: Option<&mut MaybeUninit<bool>>,
) -> GambolStatus {
    world.in_context(|world| place(alive, "`alive`").map(|it| _ = it.write(world.is_alive(Entity::from_bits(entity)))))
}

/// Finds the oldest living entity that has a name, or else gives zero.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_find(
    world: GambolWorld,
    name: GambolString,
    entity: Option<&mut MaybeUninit<GambolEntity>>,
) -> GambolStatus {
    world.in_context(|world| {
        let found = world.find(name.get("`name`")?);
        place(entity, "`entity`").map(|it| _ = it.write(found.map_or(0, Entity::to_bits)))
    })
}

/// Adds a component to an entity, and runs its `on create`.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_add(world: GambolWorld, entity: GambolEntity, component: GambolComponent) -> GambolStatus {
    world.in_context(|world| Ok(world.add(Entity::from_bits(entity), build(&component.read()?))?))
}

/// Removes an entity's first component of a class, and tells whether it had one. `removed` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_remove(
    world: GambolWorld,
    entity: GambolEntity,
    class_name: GambolString,
    removed: Option<&mut MaybeUninit<bool>>,
) -> GambolStatus {
    world.in_context(|world| {
        let had_one = world.remove(Entity::from_bits(entity), class_name.get("`class_name`")?)?;
        removed.into_iter().for_each(|removed| _ = removed.write(had_one));
        Ok(())
    })
}

/// Reads an `@export` field, such as "Health.max", or a shared one, such as "hp". What `value` points at lasts until the
/// world next gives a value.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_get(
    world: GambolWorld,
    entity: GambolEntity,
    field: GambolString,
    value: Option<&mut MaybeUninit<GambolValue>>,
) -> GambolStatus {
    world.giving(|world| {
        Ok((Some(place(value, "`value`")?), world.get(Entity::from_bits(entity), field.get("`field`")?)?))
    })
}

/// Writes such a field.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_set(
    world: GambolWorld,
    entity: GambolEntity,
    field: GambolString,
    value: GambolValue,
) -> GambolStatus {
    world.in_context(|world| Ok(world.set(Entity::from_bits(entity), field.get("`field`")?, value.read()?)?))
}
