//! The types that scripts have built in, and that hold no others.

use std::any::TypeId;

use bevy_math::{IVec2, IVec3, Quat, Vec2, Vec3, Vec3A, Vec4};
use bevy_reflect::{PartialReflect, TypeInfo};
use gambol::Dynamic;

pub struct Leaf {
    id: TypeId,
    /// The name of the script's type.
    pub name: &'static str,
    /// Each conversion gives `None` for a value that does not fit.
    pub copy: fn(&dyn PartialReflect) -> Option<Dynamic>,
    pub build: fn(&Dynamic) -> Option<Box<dyn PartialReflect>>,
}

impl Leaf {
    pub fn of(info: &TypeInfo) -> Option<&'static Self> {
        LEAVES.iter().find(|leaf| leaf.id == info.type_id())
    }
}

/// For each group of Rust types: the script's type, the variant of [`Dynamic`], and the way into that and out of it.
macro_rules! leaves {
    ($($($ty:ty),+ => $name:literal, $variant:ident, $copy:expr, $build:expr;)*) => {
        &[$($(Leaf {
            id: TypeId::of::<$ty>(),
            name: $name,
            copy: |value| {
                let copy: fn(&$ty) -> Option<_> = $copy;
                copy(value.try_downcast_ref()?).map(Dynamic::$variant)
            },
            build: |value| {
                let Dynamic::$variant(payload) = value else { return None };
                let built: Option<$ty> = Some(payload).and_then($build);
                Some(Box::new(built?))
            },
        }),+),*]
    };
}

/// The lanes of a vector, if there are as many as it has.
fn from_lanes<V: From<[L; N]>, L: Copy, const N: usize>(lanes: &[L]) -> Option<V> {
    <[L; N]>::try_from(lanes).ok().map(V::from)
}

static LEAVES: &[Leaf] = leaves! {
    f32 => "float", Float, |&it| Some(it.into()), |&it| Some(it as f32);
    f64 => "float", Float, |&it| Some(it), |&it| Some(it);
    Vec3, Vec3A => "vec3", Vector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 3>(it);
    i8, i16, i32, u8, u16, u32 => "int", Int, |&it| Some(it.into()), |&it| it.try_into().ok();
    isize, u64, usize => "int", Int, |&it| it.try_into().ok(), |&it| it.try_into().ok();
    i64 => "int", Int, |&it| Some(it), |&it| Some(it);
    bool => "bool", Bool, |&it| Some(it), |&it| Some(it);
    String => "string", Text, |it| Some(it.clone()), |it| Some(it.clone());
    Vec2 => "vec2", Vector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 2>(it);
    Vec4 => "vec4", Vector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 4>(it);
    Quat => "quat", Vector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 4>(it).map(Quat::from_array);
    IVec2 => "ivec2", IntVector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 2>(it);
    IVec3 => "ivec3", IntVector, |it| Some(it.to_array().into()), |it| from_lanes::<_, _, 3>(it);
};
