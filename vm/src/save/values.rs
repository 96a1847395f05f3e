//! Reads saved values into the cells of new objects, as their plans say.

use gambol_bytecode::Scalar;
use gambol_bytecode::migration::VARIABLE_BOX;
use smallvec::SmallVec;

use super::catalogue::FieldKind;
use super::error::{IF_RENAMED, Loading};
use super::image::NO_SUCH_VARIANT;
use super::loader::Loader;
use super::plan::{Conversion, RecordPlan};
use super::wire::Reader;
use crate::world::Part;

/// Cells to be written, which lie at the word `offsets` from `start`.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    start: *mut u64,
    offsets: &'a [u32],
}

impl<'a> Target<'a> {
    /// # Safety
    /// The cells exist until the load ends, and the target is used only with plans and values made for their type.
    pub unsafe fn new(start: *mut u64, offsets: &'a [u32]) -> Self {
        Self { start, offsets }
    }

    /// The cells from this one on.
    pub fn from(self, cell: usize) -> Self {
        Self { offsets: &self.offsets[cell..], ..self }
    }

    /// The address of the first cell.
    pub fn address(self) -> *mut u64 {
        self.start.wrapping_add(self.offsets[0] as usize)
    }

    /// The first word of the first cell.
    pub fn get(self) -> u64 {
        // SAFETY: the cell exists.
        unsafe { self.address().read() }
    }

    /// Writes the one or two words of the first cell.
    pub fn set(self, words: &[u64]) {
        // SAFETY: the cell exists, and these words were made for its type.
        unsafe { crate::heap::copy_words(words, self.address()) }
    }
}

impl Loader<'_> {
    pub(super) fn read_value(&mut self, conversion: &Conversion, reader: &mut Reader, target: Target) -> Loading {
        let word = match conversion {
            Conversion::Int => reader.int()? as u64,
            Conversion::IntToFloat => (reader.int()? as f64).to_bits(),
            Conversion::Float => u64::from_le_bytes(reader.bytes()?),
            Conversion::Bool => reader.flag()?.into(),
            Conversion::Text => self.text(reader.position()?)?.object().to_word(),
            Conversion::Key => reader.key()?,
            Conversion::Prefab => self.read_prefab(reader)?,
            Conversion::Object(class) => self.instance(reader.position()?, Some(*class))?.to_word(),
            Conversion::Collection(ty) => self.typed(reader.position()?, *ty)?.to_word(),
            Conversion::Vector(kind) => {
                let mut words = [0; 2];
                for lane in 0..kind.lanes() {
                    words[lane / 2] |= u64::from(u32::from_le_bytes(reader.bytes()?)) << (lane % 2 * 32);
                }
                target.set(&words[..Scalar::Vector(*kind).words()]);
                return Ok(());
            }
            Conversion::Nothing => return reader.flag().map(drop),
            Conversion::Optional { was_optional, has_flag, inner } => {
                if *was_optional && !reader.flag()? {
                    return Ok(());
                }
                if *has_flag {
                    target.set(&[1]);
                }
                return self.read_value(inner, reader, target.from(usize::from(*has_flag)));
            }
            Conversion::Tuple(items) => {
                let mut rest = target;
                for (item, cells) in items {
                    self.read_value(item, reader, rest)?;
                    rest = rest.from(*cells);
                }
                return Ok(());
            }
            Conversion::Struct(plan) => {
                let _filler = plan.steps.is_empty() && reader.flag()?;
                return self.read_record(plan, reader, target, None, false);
            }
            Conversion::Enum(variants) => {
                let variant = variants.get(reader.position()? as usize).ok_or(NO_SUCH_VARIANT)?;
                let variant = variant.as_ref().map_err(|why| self.misfit(why))?;
                let offsets: SmallVec<[u32; 8]> = variant.cells.iter().map(|&cell| target.offsets[cell]).collect();
                self.read_record(&variant.record, reader, Target { offsets: &offsets, ..target }, None, false)?;
                variant.position.into()
            }
            Conversion::Reboxed(reboxing) => return self.read_reboxed(reboxing, reader, target),
            Conversion::Impossible(why) => return Err(self.misfit(why)),
        };
        target.set(&[word]);
        Ok(())
    }

    fn read_prefab(&mut self, reader: &mut Reader) -> Loading<u64> {
        let name = self.planner.renames.name(self.image.text(reader.position()?)?);
        match self.program.catalogue().prefabs.get(&name) {
            Some(prefab) => Ok(prefab.0.into()),
            None if name.is_empty() => Ok(0),
            None => {
                Err(self.misfit(format!("holds the prefab `{name}`, which this program does not have; {IF_RENAMED}")))
            }
        }
    }

    /// Reads the fields of an object, struct or variant. `part` is the object, if it is a part. If it `restarts`, its
    /// `var` fields go back to their defaults.
    pub(super) fn read_record(
        &mut self,
        plan: &RecordPlan,
        reader: &mut Reader,
        target: Target,
        part: Option<Part>,
        restarts: bool,
    ) -> Loading {
        let outer = self.place;
        let mut defaulted = SmallVec::<[usize; 16]>::from_slice(&plan.added);
        for step in &plan.steps {
            let held_default = step.has_constant_default && reader.flag()?;
            let Some((position, conversion)) = &step.target else {
                if let Some((old, new)) = step.lookalike.as_ref().filter(|_| !held_default) {
                    self.suspected_renames.insert((plan.owner, old.clone(), &plan.fields[*new].name));
                }
                self.image.skip(step.ty, reader)?;
                continue;
            };
            let field = &plan.fields[*position];
            let takes_default = field.initial.is_some() && (held_default || restarts && field.is_mutable);
            let changes_type = matches!(**conversion, Conversion::Impossible(_));
            if takes_default && field.kind == FieldKind::Plain && !changes_type {
                self.image.skip(step.ty, reader)?;
                defaulted.push(*position);
                continue;
            }
            // A captured variable is best known by the place that leads to it.
            self.place = if plan.owner.starts_with(VARIABLE_BOX) { outer } else { (plan.owner, &field.name) };
            if changes_type && matches!(field.kind, FieldKind::Shared(_) | FieldKind::Required(_)) {
                return Err(self.misfit("was a plain field, and is now shared or required"));
            }
            self.read_value(conversion, reader, target.from(field.cells.start))?;
            if takes_default && matches!(field.kind, FieldKind::Shared(_)) {
                self.retune_slot(plan, *position, target)?;
            }
        }
        defaulted.sort_unstable();
        for position in defaulted {
            self.place = (plan.owner, &plan.fields[position].name);
            self.start_field(plan.fields, position, target, part)?;
        }
        self.place = outer;
        Ok(())
    }
}
