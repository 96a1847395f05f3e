//! [`Value`] for vectors: arrays, and the types of `mint`, to which every maths crate converts.

use gambol_bytecode::VectorKind;

use super::{Shape, Sink, Source, Value};
use crate::host::Error;

/// A `quat`, as `[x, y, z, w]`. A plain `[f32; 4]` fits one too, but is declared as a `vec4`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat(pub [f32; 4]);

/// No rotation.
impl Default for Quat {
    fn default() -> Self {
        Self([0.0, 0.0, 0.0, 1.0])
    }
}

/// A `color`, as `[r, g, b, a]`. A plain `[f32; 4]` fits one too, but is declared as a `vec4`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub [f32; 4]);

macro_rules! arrays {
    ($($kind:ident = [$lane:ty; $count:literal] by $from_bits:ident, $to_bits:ident;)*) => {$(
        impl Value for [$lane; $count] {
            fn shape() -> Shape {
                Shape::Vector(VectorKind::$kind)
            }

            #[inline]
            fn read(from: Source<'_>) -> Result<Self, Error> {
                from.lanes().map(|lanes| std::array::from_fn(|lane| $from_bits(lanes[lane])))
            }

            #[inline]
            fn write(&self, to: Sink<'_>) -> Result<(), Error> {
                to.lanes(std::array::from_fn(|lane| self.get(lane).map_or(0, |value| value.$to_bits())))
            }
        }
    )*};
}

#[inline]
fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

#[inline]
fn int(bits: u32) -> i32 {
    bits.cast_signed()
}

arrays! {
    Vec2 = [f32; 2] by float, to_bits;
    Vec3 = [f32; 3] by float, to_bits;
    Vec4 = [f32; 4] by float, to_bits;
    IVec2 = [i32; 2] by int, cast_unsigned;
    IVec3 = [i32; 3] by int, cast_unsigned;
}

macro_rules! like_arrays {
    ($($kind:ident = $ty:ty as $array:ty;)*) => {$(
        impl Value for $ty {
            fn shape() -> Shape {
                Shape::Vector(VectorKind::$kind)
            }

            #[inline]
            fn read(from: Source<'_>) -> Result<Self, Error> {
                <$array>::read(from).map(Self::from)
            }

            #[inline]
            fn write(&self, to: Sink<'_>) -> Result<(), Error> {
                Into::<$array>::into(*self).write(to)
            }
        }
    )*};
}

like_arrays! {
    Quat = Quat as [f32; 4];
    Color = Color as [f32; 4];
    Vec2 = mint::Vector2<f32> as [f32; 2];
    Vec3 = mint::Vector3<f32> as [f32; 3];
    Vec4 = mint::Vector4<f32> as [f32; 4];
    Vec2 = mint::Point2<f32> as [f32; 2];
    Vec3 = mint::Point3<f32> as [f32; 3];
    IVec2 = mint::Vector2<i32> as [i32; 2];
    IVec3 = mint::Vector3<i32> as [i32; 3];
    Quat = mint::Quaternion<f32> as [f32; 4];
}

macro_rules! four_lanes {
    ($($ty:ident)*) => {$(
        impl From<[f32; 4]> for $ty {
            fn from(lanes: [f32; 4]) -> Self {
                Self(lanes)
            }
        }

        impl From<$ty> for [f32; 4] {
            fn from(value: $ty) -> Self {
                value.0
            }
        }
    )*};
}

four_lanes!(Quat Color);
