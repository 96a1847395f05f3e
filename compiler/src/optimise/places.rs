//! Sets of the places in memory that code may read or write.
//!
//! A place is coarse: one cell of all objects of a class, one cell of all elements of a type of list, and so on. A set
//! is a fixed number of bits, so that it costs nothing to join or compare two. In a large program several places share
//! a bit, which loses only precision.

use std::ops::{BitOr, BitOrAssign, Range};

use gambol_bytecode::*;

use super::graph::filled;

const FIELD_BITS: Range<usize> = 0..56;
const ELEMENT_BITS: Range<usize> = 56..76;
const LENGTH_BITS: Range<usize> = 76..96;
const GLOBAL_BITS: Range<usize> = 96..119;
const LOCAL_BITS: Range<usize> = 120..128;

/// A set of places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Places(u128);

impl Places {
    /// How many bits a set has.
    pub const BITS: usize = u128::BITS as usize;
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);
    /// Written by whatever removes or moves the elements of a list. Pushing does neither.
    pub const POSITIONS: Self = Self(1 << GLOBAL_BITS.end);

    fn numbered(number: usize, bits: Range<usize>) -> Self {
        Self(1 << (bits.start + number % bits.len()))
    }

    /// The length of the collection with this number among those that a function makes, before it is shared.
    pub fn local_length(number: usize) -> Self {
        Self::numbered(number, LOCAL_BITS)
    }

    /// The places among these that another function can see.
    pub fn shared(self) -> Self {
        Self(self.0 & ((1 << LOCAL_BITS.start) - 1))
    }

    /// Whether the two sets have a place in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The positions of the bits that are set.
    pub fn bits(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(lowest)
        })
    }
}

impl BitOr for Places {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Places {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Places> for Places {
    fn from_iter<Sets: IntoIterator<Item = Self>>(sets: Sets) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

/// The place of each cell of a unit. What is immutable is in none.
pub struct PlaceMap {
    fields: Table<ClassId, Vec<Places>>,
    globals: Table<GlobalId, Vec<Places>>,
    /// For each type of collection, its number among them, and that of its first cell among those of all lists.
    collections: Table<TypeId, (usize, usize)>,
}

impl PlaceMap {
    /// Numbers the cells of `unit`.
    pub fn of(unit: &Unit) -> Self {
        let cells = |ty, mutable: bool, count: &mut usize, bits: Range<usize>| -> Vec<Places> {
            let mut next = || {
                *count += 1;
                Places::numbered(*count, bits.clone())
            };
            unit.types.cells(ty).iter().map(|_| if mutable { next() } else { Places::NONE }).collect()
        };

        let mut bases_first: Vec<_> = unit.classes.ids().collect();
        bases_first.sort_by_cached_key(|&class| unit.lineage(class).count());
        let mut fields = filled(&unit.classes, Vec::new());
        let mut count = 0;
        for id in bases_first {
            let class = &unit.classes[id];
            fields[id] = class.base.map(|base| fields[base].clone()).unwrap_or_default();
            for field in &class.fields[class.base.map_or(0, |base| unit.classes[base].fields.len())..] {
                fields[id].extend(cells(field.ty, field.mutable, &mut count, FIELD_BITS));
            }
        }

        let globals =
            unit.globals.values().iter().map(|global| cells(global.ty, global.mutable, &mut count, GLOBAL_BITS));
        let mut next = (0, 0);
        let collections = unit.types.table().values().iter().map(|ty| {
            let own = next;
            match ty {
                Type::List(element) => next = (own.0 + 1, own.1 + unit.types.cells(*element).len()),
                Type::Map(..) | Type::Set(_) => next.0 += 1,
                _ => {}
            }
            own
        });
        Self { fields, globals: globals.collect(), collections: collections.collect() }
    }

    /// One cell of every object of type `object`.
    pub fn field(&self, object: Scalar, cell: u32) -> Places {
        match object.referent() {
            Some(Referent::Object(class)) => self.fields[class][cell as usize],
            _ => Places::ALL,
        }
    }

    /// One cell of a global.
    pub fn global(&self, global: GlobalId, cell: u32) -> Places {
        self.globals[global][cell as usize]
    }

    /// One cell of every element of every list of type `list`.
    pub fn element(&self, list: Scalar, cell: u32) -> Places {
        self.numbers(list).map_or(Places::ALL, |(_, first)| Places::numbered(first + cell as usize, ELEMENT_BITS))
    }

    /// The length and version of every collection of type `collection`.
    pub fn length(&self, collection: Scalar) -> Places {
        self.numbers(collection).map_or(Places::ALL, |(number, _)| Places::numbered(number, LENGTH_BITS))
    }

    fn numbers(&self, collection: Scalar) -> Option<(usize, usize)> {
        if let Referent::Collection(ty) = collection.referent()? { Some(self.collections[ty]) } else { None }
    }
}
