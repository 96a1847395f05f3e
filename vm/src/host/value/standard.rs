//! [`Value`] for the types of Rust's own library.
//!
//! Hash maps are left out, since the order in which they would reach a script differs from run to run.

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, Shape, Sink, Source, Value};
use crate::host::Error;

macro_rules! integers {
    ($($ty:ident)*) => {$(
        #[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions, reason = "one macro makes them all")]
        impl Value for $ty {
            fn shape() -> Shape {
                Shape::Int
            }

            #[inline]
            fn read(from: Source<'_>) -> Result<Self, Error> {
                let number = from.word(|kind| matches!(kind, Kind::Int))?.cast_signed();
                Self::try_from(number).map_err(|_| out_of_range(number.into(), concat!("the host's `", stringify!($ty), "`")))
            }

            #[inline]
            fn write(&self, to: Sink<'_>) -> Result<(), Error> {
                let number = i64::try_from(*self).map_err(|_| out_of_range(*self as i128, "an `int`"))?;
                to.word(|kind| matches!(kind, Kind::Int), number.cast_unsigned())
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

#[cold]
fn out_of_range(number: i128, target: &str) -> Error {
    Error::mismatch(format!("{number} does not fit {target}"))
}

impl Value for f64 {
    fn shape() -> Shape {
        Shape::Float
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.word(|kind| matches!(kind, Kind::Float)).map(Self::from_bits)
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.word(|kind| matches!(kind, Kind::Float), self.to_bits())
    }
}

impl Value for f32 {
    fn shape() -> Shape {
        Shape::Float
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        f64::read(from).map(|wide| wide as Self)
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        f64::from(*self).write(to)
    }
}

impl Value for bool {
    fn shape() -> Shape {
        Shape::Bool
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.word(|kind| matches!(kind, Kind::Bool)).map(|word| word != 0)
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.word(|kind| matches!(kind, Kind::Bool), (*self).into())
    }
}

impl Value for String {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.text().map(str::to_owned)
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.text(self)
    }
}

impl<T: Value> Value for Option<T> {
    fn shape() -> Shape {
        Shape::Optional(T::shape().into())
    }

    #[inline]
    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.optional()?.map(T::read).transpose()
    }

    #[inline]
    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        self.as_ref().map_or(Ok(()), |value| value.write(to.present()?))
    }
}

impl<T: Value> Value for Vec<T> {
    fn shape() -> Shape {
        Shape::List(T::shape().into())
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.elements::<T, _>()
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.elements(self, T::write)
    }
}

impl<T: Value + Ord> Value for BTreeSet<T> {
    fn shape() -> Shape {
        Shape::Set(T::shape().into())
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.elements::<T, _>()
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.elements(self, T::write)
    }
}

impl<K: Value + Ord, V: Value> Value for BTreeMap<K, V> {
    fn shape() -> Shape {
        Shape::Map(K::shape().into(), V::shape().into())
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        from.elements::<(K, V), _>()
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        to.elements(self, |(key, value), to| {
            let mut pair = to.fields()?;
            pair.put(key).and_then(|()| pair.put(value))
        })
    }
}

impl Value for () {
    fn shape() -> Shape {
        Shape::Tuple(Vec::new())
    }

    #[inline]
    fn read(_: Source<'_>) -> Result<Self, Error> {
        Ok(())
    }

    #[inline]
    fn write(&self, _: Sink<'_>) -> Result<(), Error> {
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Value),*> Value for ($($ty,)*) {
            fn shape() -> Shape {
                Shape::Tuple(vec![$($ty::shape()),*])
            }

            #[inline]
            fn read(from: Source<'_>) -> Result<Self, Error> {
                let mut fields = from.fields()?;
                Ok(($(fields.take::<$ty>()?,)*))
            }

            #[inline]
            fn write(&self, to: Sink<'_>) -> Result<(), Error> {
                let mut fields = to.fields()?;
                $(fields.put(&self.$index)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
