//! Fills loaded lists, maps, sets and boxes, and makes sure that their keys can be hashed.

use gambol_bytecode::world::Role;
use gambol_bytecode::{Referent, Scalar, Type};
use rustc_hash::FxHashMap;

use super::error::{LoadError, Loading};
use super::image::{SavedType, TypeNumber};
use super::loader::Loader;
use super::values::Target;
use super::wire::Reader;
use crate::heap::{List, Map, Ref};
use crate::link::TypeLayout;

impl Loader<'_> {
    pub(super) fn fill_typed(&mut self, object: Ref, saved: TypeNumber, reader: &mut Reader) -> Loading {
        let (program, ty, place) = (self.program, object.ty(), self.place);
        let types = &program.unit().types;
        let (keys, values) = match (self.image.ty(saved), &types[ty]) {
            (&SavedType::List(from), &Type::List(to)) => (None, Some((from, to))),
            (&SavedType::Set(from), &Type::Set(to)) => (Some((from, to)), None),
            (&SavedType::Map(a, b), &Type::Map(key, value)) => (Some((a, key)), Some((b, value))),
            (_, Type::List(_) | Type::Set(_) | Type::Map(..)) => {
                return Err(self.misfit(self.planner.mismatch(saved, ty)));
            }
            _ => (None, Some((saved, ty))),
        };
        let (start, count, layout) = match program.type_layout(ty) {
            TypeLayout::Boxed(value) => (object.words().wrapping_add(1), 1, value),
            TypeLayout::List(element) => {
                let count = reader.count()?;
                // SAFETY: it is a new list, whose elements are written below.
                (self.attempt(|machine| unsafe { List::new(object).lay_out(machine, count) })?, count, element)
            }
            TypeLayout::Map(layout) => {
                // SAFETY: it is a new map or set.
                let (count, map) = (reader.count()?, unsafe { Map::new(object) });
                self.unindexed.push((map, count, place));
                (self.attempt(|machine| map.lay_out(machine, count))?, count, &layout.entry)
            }
        };
        let key_cells = keys.map_or(0, |(_, key)| types.cells(key).len());
        let [keys, values] = [keys, values].map(|pair| pair.map(|(from, to)| self.planner.conversion(from, to)));
        for index in 0..count {
            // SAFETY: there is zeroed room for `count` values with this layout.
            let target = unsafe { Target::new(start.add(index * layout.words), &layout.offsets) };
            let computed = self.defaults.computed_fields();
            keys.iter().try_for_each(|key| self.read_value(key, reader, target))?;
            if self.defaults.computed_fields() > computed {
                return Err(self.misfit("holds keys with a new field whose default is not a constant"));
            }
            values.iter().try_for_each(|value| self.read_value(value, reader, target.from(key_cells)))?;
        }
        Ok(())
    }

    /// No script can make an enum that contains itself, and hashing one would never end.
    pub(super) fn refuse_endless_enums(&self) -> Loading {
        let (program, classes) = (self.program, &self.program.unit().classes);
        let inner = |variant: Ref| {
            let layout = program.field_layout(variant.class());
            let is_enum =
                |cell: &Scalar| matches!(cell.referent(), Some(Referent::Object(it)) if classes[it].role == Role::Enum);
            let cells = layout.cells.iter().zip(&layout.offsets).filter(move |(cell, _)| is_enum(cell));
            // SAFETY: these cells are references.
            cells.filter_map(move |(_, &offset)| unsafe { variant.reference(offset as usize) })
        };
        // Peels off the variants that no remaining one holds. Only a cycle leaves any.
        let mut holders: FxHashMap<usize, usize> = FxHashMap::default();
        self.variants
            .iter()
            .flat_map(|&it| inner(it))
            .for_each(|held| *holders.entry(held.address()).or_default() += 1);
        let mut loose: Vec<Ref> =
            self.variants.iter().copied().filter(|it| !holders.contains_key(&it.address())).collect();
        while let Some(variant) = loose.pop() {
            for held in inner(variant) {
                if holders.get_mut(&held.address()).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
                    holders.remove(&held.address());
                    loose.push(held);
                }
            }
        }
        if holders.is_empty() { Ok(()) } else { Err(LoadError::Damaged("an enum contains itself")) }
    }

    pub(super) fn index_maps(&mut self) -> Loading {
        // Keys can be forged to collide, or to share their parts many times over, so their cost has a bound.
        let allowance = (1 << 28) + 1024 * self.image.contents.len() as i64;
        let budget = std::mem::replace(&mut self.machine.fuel_budget, allowance);
        self.machine.fuel = allowance;
        for (map, count, place) in std::mem::take(&mut self.unindexed) {
            self.place = place;
            // SAFETY: `fill_typed` has written that many entries, and the objects in their keys are complete.
            if !self.attempt(|machine| unsafe { map.index_entries(machine, count) })? {
                return Err(self.misfit("holds two keys that are now equal"));
            }
        }
        self.machine.fuel_budget = budget;
        Ok(())
    }
}
