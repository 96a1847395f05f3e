//! Writes live values by their types, which leaves out unused cells and lanes.

use std::ops::Range;

use gambol_bytecode::migration::Record;
use gambol_bytecode::{Literal, PrefabId, Scalar, Type, TypeId, VectorKind};

use super::{Capture, saved_fields};
use crate::heap::{Ref, Str};
use crate::save::catalogue::FieldInfo;
use crate::save::literal_words;

/// The cells of a live value, which lie at the word `offsets` from `start`.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub start: *const u64,
    pub offsets: &'a [u32],
}

impl Cells<'_> {
    pub fn part(self, cells: Range<usize>) -> Self {
        Self { offsets: &self.offsets[cells], ..self }
    }

    /// The first word of the first cell, or with `1` the second word of a wide vector.
    pub fn word(self, word: usize) -> u64 {
        // SAFETY: this module makes `Cells` only from the layouts of live objects, and reads each by its own type.
        unsafe { self.start.add(self.offsets[0] as usize + word).read() }
    }

    pub fn reference(self) -> Option<Ref> {
        // SAFETY: this is called only for a cell that holds a reference, and a live object's references are live.
        unsafe { Ref::from_word(self.word(0)) }
    }

    fn text<'t>(self) -> &'t str {
        // SAFETY: this is called only for a cell that holds a string.
        self.reference().map_or("", |text| unsafe { Str::new(text) }.as_str())
    }

    fn lanes(self, kind: VectorKind) -> impl Iterator<Item = u32> {
        let canonical = move |bits: u32| {
            if kind.lane() == Scalar::Float && f32::from_bits(bits).is_nan() { 0x7FC0_0000 } else { bits }
        };
        (0..kind.lanes()).map(move |lane| canonical((self.word(lane / 2) >> (lane % 2 * 32)) as u32))
    }
}

impl Capture<'_> {
    pub(super) fn write_values(&mut self, types: &[TypeId], mut cells: Cells, depth: usize) {
        for &ty in types {
            self.write_value(ty, cells, depth);
            cells = cells.part(self.program.unit().types.cells(ty).len()..cells.offsets.len());
        }
    }

    pub(super) fn write_field(&mut self, field: &FieldInfo, record: Cells, depth: usize) {
        let cells = record.part(field.cells.clone());
        if let Some(default) = self.tracked_default(field) {
            let is_default = match self.program.unit().slot_of(field.ty) {
                Some((class, ty)) => cells.reference().is_some_and(|slot| {
                    let offsets = &self.program.field_layout(class).offsets[1..];
                    self.holds(default, ty, Cells { start: slot.words(), offsets })
                }),
                None => self.holds(default, field.ty, cells),
            };
            self.writer.flag(is_default);
        }
        self.write_value(field.ty, cells, depth);
    }

    /// Whether a value of type `ty` is the constant `literals`.
    fn holds(&self, literals: &[Literal], ty: TypeId, value: Cells) -> bool {
        let unit = self.program.unit();
        literals.iter().zip(unit.types.cells(ty)).enumerate().all(|(position, (&literal, &scalar))| {
            let cell = value.part(position..position + 1);
            let words = literal_words(self.program, literal);
            let constant = Cells { start: words.as_ptr(), offsets: &[0] };
            match (literal, scalar) {
                (Literal::String(id), _) => cell.reference().is_some() && cell.text() == unit.strings[id],
                (_, Scalar::Vector(kind)) => cell.lanes(kind).eq(constant.lanes(kind)),
                (_, Scalar::Float) => float_bits(cell.word(0)) == float_bits(words[0]),
                _ => cell.word(0) == words[0],
            }
        })
    }

    pub(super) fn write_value(&mut self, ty: TypeId, cells: Cells, depth: usize) {
        let program = self.program;
        let unit = program.unit();
        match &unit.types[ty] {
            _ if unit.types.cells(ty).is_empty() || self.is_too_deep(depth) => self.writer.flag(false),
            Type::Int => self.writer.int(cells.word(0) as i64),
            Type::Float => self.writer.bytes(&float_bits(cells.word(0)).to_le_bytes()),
            Type::Bool => self.writer.flag(cells.word(0) != 0),
            Type::Vector(kind) => cells.lanes(*kind).for_each(|lane| self.writer.bytes(&lane.to_le_bytes())),
            Type::Entity | Type::Task => self.writer.key(cells.word(0)),
            Type::String => {
                let text = self.text(cells.text());
                self.writer.number(text.into());
            }
            Type::Prefab => {
                let name = self.text(unit.prefabs.get(PrefabId(cells.word(0) as u32)).map_or("", |it| &it.name));
                self.writer.number(name.into());
            }
            Type::Optional(inner) => {
                self.writer.flag(cells.word(0) != 0);
                if cells.word(0) != 0 {
                    let payload = usize::from(!unit.types.is_reference(*inner))..cells.offsets.len();
                    self.write_value(*inner, cells.part(payload), depth + 1);
                }
            }
            Type::Tuple(items) => self.write_values(items, cells, depth + 1),
            Type::Struct(_) => {
                saved_fields(program, Record::Struct(ty)).for_each(|field| self.write_field(field, cells, depth + 1));
            }
            Type::Enum(of) => {
                let position = cells.word(0);
                self.writer.number(position);
                let Some(variant) = usize::try_from(position).ok().and_then(|at| of.variants.get(at)) else {
                    return self.refuse(format!("a `{}` holds no variant", of.name));
                };
                if !variant.fields.is_empty() {
                    let offsets: Vec<u32> =
                        unit.types.payload_positions(ty, variant).iter().map(|&at| cells.offsets[at]).collect();
                    let payload = Cells { offsets: &offsets, ..cells };
                    saved_fields(program, Record::Variant(ty, position as u32))
                        .for_each(|field| self.write_field(field, payload, depth + 1));
                }
            }
            Type::List(_) | Type::Map(..) | Type::Set(_) | Type::Object(_) => match cells.reference() {
                Some(object) => {
                    let number = self.object(object);
                    self.writer.number(number.into());
                }
                None => self.refuse("a value lacks an object that its type promises".to_owned()),
            },
        }
    }
}

/// All NaNs count as one.
fn float_bits(word: u64) -> u64 {
    if f64::from_bits(word).is_nan() { 0x7FF8_0000_0000_0000 } else { word }
}
