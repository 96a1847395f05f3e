//! `Transform`, of which scripts have a copy.
//!
//! Every moving thing reads and writes it in every frame, and two calls to the host would cost many times the work itself.
//! So it is an ordinary script component. What Bevy has changed is copied in before scripts run, and what differs
//! afterwards is copied out, in one pass over Bevy's tables.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use gambol::value::{Shape, Sink, Source};
use gambol::{Context, Error, ErrorKind, Value, View};

use crate::ScriptEntity;
use crate::api::{Api, MODULE};
use crate::publish::Change;
use crate::report::attempt;

const CLASS: &str = "bevy.Transform";

/// The translation, the rotation and the scale.
type Fields = (Vector<3>, Vector<4>, Vector<3>);

/// An array that crosses faster. In a `Result`, two lanes of a plain one share their place with the error. They are then
/// stored apart and loaded together, which stalls the processor for longer than all the rest of a copy takes.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Vector<const N: usize>([f32; N]);

impl<const N: usize> Value for Vector<N>
where
    [f32; N]: Value,
{
    fn shape() -> Shape {
        <[f32; N]>::shape()
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.vector_bits().map(|bits| Self(std::array::from_fn(|lane| f32::from_bits((bits >> (32 * lane)) as u32))))
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        self.0.write(to)
    }
}

impl<const N: usize> Vector<N> {
    /// The bits decide, or a transform with a NaN in it would change in every frame.
    #[inline]
    fn differs_from(self, other: Self) -> bool {
        (0..N).any(|lane| self.0[lane].to_bits() != other.0[lane].to_bits())
    }
}

pub fn register(api: &mut Api) {
    let came_or_went = |world: &mut World, id: gambol::Entity| Change::Transform(id).record(world);
    api.host.module(MODULE).function("transform_came_or_went", came_or_went);
    api.declare_component::<Transform>("Transform", include_str!("transform.gam").to_owned());
}

/// The scripts' copy of `transform`.
pub fn component(transform: &Transform) -> gambol::Component<'static> {
    let (translation, rotation, scale) = fields_of(transform);
    gambol::Component::new(CLASS).set("translation", translation).set("rotation", rotation).set("scale", scale)
}

#[inline]
fn fields_of(Transform { translation, rotation, scale }: &Transform) -> Fields {
    (Vector(translation.to_array()), Vector(rotation.to_array()), Vector(scale.to_array()))
}

#[inline]
fn transform_of((Vector(translation), Vector(rotation), Vector(scale)): Fields) -> Transform {
    Transform { translation: Vec3::from(translation), rotation: Quat::from_array(rotation), scale: Vec3::from(scale) }
}

/// Marks a transform as changed only if it is.
#[inline]
fn update(mut transform: Mut<Transform>, new: Fields) {
    let old = fields_of(&transform);
    if old.0.differs_from(new.0) || old.1.differs_from(new.1) || old.2.differs_from(new.2) {
        *transform = transform_of(new);
    }
}

pub struct Transforms {
    /// `None` for a bundle that was compiled without the module `bevy`.
    view: Option<View<Fields>>,
    scripted: QueryState<(&'static ScriptEntity, &'static mut Transform), Allow<Disabled>>,
    /// The tick after which a change to a `Transform` is news to the scripts.
    agreed: Tick,
}

impl Transforms {
    pub fn new(world: &mut World, scripts: &Context) -> Self {
        let mut transforms =
            Self { view: None, scripted: world.query_filtered(), agreed: world.increment_change_tick() };
        transforms.fetch_view(world, scripts);
        transforms
    }

    pub fn fetch_view(&mut self, world: &mut World, scripts: &Context) {
        self.view = match scripts.view(CLASS) {
            Err(error) if error.kind() == ErrorKind::Unknown => None,
            view => attempt(world, "share `Transform` with the scripts", view),
        };
    }

    /// Gives scripts each transform that Bevy has changed.
    pub fn copy_in(&mut self, world: &mut World, scripts: &mut Context) {
        self.copy(world, scripts, |_, _, _, _| {});
    }

    /// Gives Bevy each transform that scripts have changed. Where Rust has written one while they ran, that stands.
    pub fn copy_out(&mut self, world: &mut World, scripts: &mut Context) {
        self.copy(world, scripts, |view, scripts, id, transform| {
            if let Ok(Some(fields)) = view.get(scripts, id) {
                update(transform, fields);
            }
        });
    }

    /// Copies in each transform that Bevy has changed, and hands the others to `unchanged`.
    #[inline]
    fn copy(
        &mut self,
        world: &mut World,
        scripts: &mut Context,
        unchanged: impl Fn(&View<Fields>, &mut Context, gambol::Entity, Mut<Transform>),
    ) {
        let Some(view) = &self.view else { return };
        world.last_change_tick_scope(self.agreed, |world| {
            for (link, transform) in self.scripted.iter_mut(world) {
                if transform.is_changed() {
                    // Plain numbers always fit, and the view is fetched again with each reload.
                    _ = view.set(scripts, link.id(), &fields_of(&transform));
                } else {
                    unchanged(view, scripts, link.id(), transform);
                }
            }
        });
        self.agreed = world.increment_change_tick();
    }

    /// Gives Bevy's entity the transform that a script has added, or takes the one that it has removed.
    pub fn publish(&self, mut entity: EntityWorldMut, scripts: &mut Context, id: gambol::Entity) {
        let Some(Ok(fields)) = self.view.as_ref().map(|view| view.get(scripts, id)) else { return };
        match (fields, entity.get_mut::<Transform>()) {
            (Some(fields), Some(transform)) => update(transform, fields),
            (Some(fields), None) => _ = entity.insert(transform_of(fields)),
            (None, _) => _ = entity.remove::<Transform>(),
        }
    }
}
