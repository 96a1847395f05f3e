//! Walks a world's heap into an [`Image`].
//!
//! Everything is numbered in the order in which it is first met, and what scripts cannot observe is left out, so equal
//! states give equal images whatever the back end, the optimiser and the collector did.

use std::ops::Range;

use gambol_bytecode::migration::Record;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Id, Literal, PrefabId, Scalar, Type, TypeId, VectorKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::catalogue::{FieldInfo, FieldKind};
use super::error::SaveError;
use super::image::*;
use super::wire::Writer;
use crate::heap::{List, Map, Ref, Shape, Str};
use crate::link::{CellLayout, Program, TypeLayout};
use crate::machine::Machine;
use crate::world::Part;

/// What an image is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Save,
    /// It also has the closures that the host holds.
    Reload,
    /// It leaves out what only migration needs.
    Hash,
}

/// The cells of a live value, which lie at the word `offsets` from `start`.
#[derive(Clone, Copy)]
struct Cells<'a> {
    start: *const u64,
    offsets: &'a [u32],
}

impl Cells<'_> {
    fn part(self, cells: Range<usize>) -> Self {
        Self { offsets: &self.offsets[cells], ..self }
    }

    /// The first word of the first cell, or with `1` the second word of a wide vector.
    fn word(self, word: usize) -> u64 {
        // SAFETY: this module makes `Cells` only from the layouts of live objects, and reads each by its own type.
        unsafe { self.start.add(self.offsets[0] as usize + word).read() }
    }

    fn reference(self) -> Option<Ref> {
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

pub(crate) struct Capture<'m> {
    machine: &'m Machine,
    program: &'m Program,
    pub purpose: Purpose,
    image: Image,
    writer: Writer,
    type_numbers: FxHashMap<TypeId, TypeNumber>,
    /// Collection types that have a number, but no description yet.
    open_collections: Vec<TypeId>,
    class_numbers: FxHashMap<ClassId, u32>,
    text_numbers: FxHashMap<&'m str, TextNumber>,
    object_numbers: FxHashMap<usize, ObjectNumber>,
    objects: Vec<Ref>,
    problem: Option<String>,
}

impl Machine {
    /// Also gives the object for each number. After an error the image is good only for a hash.
    pub(super) fn capture(&self, purpose: Purpose) -> (Image, Result<Vec<Option<Ref>>, SaveError>) {
        let mut capture = Capture {
            machine: self,
            program: self.program,
            purpose,
            image: Image::default(),
            writer: Writer::default(),
            type_numbers: FxHashMap::default(),
            open_collections: Vec::new(),
            class_numbers: FxHashMap::default(),
            text_numbers: FxHashMap::default(),
            object_numbers: FxHashMap::default(),
            objects: Vec::new(),
            problem: None,
        };
        if purpose != Purpose::Hash {
            let migration = &self.program.unit().migration;
            capture.image.entry_module = migration.entry_module.clone();
            capture.image.renames = migration.renames.iter().map(|it| (it.old.clone(), it.new.clone())).collect();
        }
        capture.image.world = self.save_tables(&mut capture);
        capture.write_globals();
        if purpose == Purpose::Reload {
            capture.image.callbacks = self.capture_callbacks(&mut capture);
        }
        capture.write_objects();
        let objects = capture.objects.into_iter().map(Some).collect();
        (capture.image, capture.problem.map_or(Ok(objects), |reason| Err(SaveError { reason })))
    }
}

impl<'m> Capture<'m> {
    pub fn object(&mut self, object: Ref) -> ObjectNumber {
        *self.object_numbers.entry(object.address()).or_insert_with(|| {
            self.objects.push(object);
            self.objects.len() as ObjectNumber - 1
        })
    }

    pub fn text(&mut self, text: &'m str) -> TextNumber {
        *self.text_numbers.entry(text).or_insert_with(|| {
            self.image.texts.push(text.to_owned());
            self.image.texts.len() as TextNumber - 1
        })
    }

    pub fn ty(&mut self, ty: TypeId) -> TypeNumber {
        let number = self.describe(ty, 0);
        while let Some(collection) = self.open_collections.pop() {
            self.image.types[self.type_numbers[&collection] as usize] = match self.program.unit().types[collection] {
                Type::Map(key, value) => SavedType::Map(self.describe(key, 0), self.describe(value, 0)),
                Type::Set(member) => SavedType::Set(self.describe(member, 0)),
                Type::List(element) => SavedType::List(self.describe(element, 0)),
                _ => continue,
            };
        }
        number
    }

    /// Records that the world cannot be saved. The walk goes on, since a hash needs no more than it can get.
    pub fn refuse(&mut self, reason: String) {
        self.problem.get_or_insert(reason);
    }

    fn is_too_deep(&mut self, depth: usize) -> bool {
        if depth > DEEPEST_TYPE {
            self.refuse(format!("a value is nested more than {DEEPEST_TYPE} levels deep"));
        }
        depth > DEEPEST_TYPE
    }

    fn describe(&mut self, id: TypeId, depth: usize) -> TypeNumber {
        if let Some(&known) = self.type_numbers.get(&id) {
            return known;
        }
        let unit = self.program.unit();
        // Structs without cells can nest to any size, and say nothing, so their insides are left out.
        let is_empty = unit.types.cells(id).is_empty();
        let saved = match &unit.types[id] {
            _ if self.is_too_deep(depth) => SavedType::Bool,
            Type::Int => SavedType::Int,
            Type::Float => SavedType::Float,
            Type::Bool => SavedType::Bool,
            Type::String => SavedType::String,
            Type::Vector(kind) => SavedType::Vector(kind.name().to_owned(), kind.lanes() as u8),
            Type::Entity => SavedType::Entity,
            Type::Task => SavedType::Task,
            Type::Prefab => SavedType::Prefab,
            Type::Optional(inner) => SavedType::Optional(self.describe(*inner, depth + 1)),
            Type::Tuple(_) if is_empty => SavedType::Tuple(Vec::new()),
            Type::Tuple(items) => SavedType::Tuple(items.iter().map(|&item| self.describe(item, depth + 1)).collect()),
            Type::Struct(of) if is_empty => {
                SavedType::Struct(SavedRecord { name: of.name.clone(), fields: Vec::new() })
            }
            Type::Struct(of) => SavedType::Struct(self.describe_record(&of.name, Record::Struct(id), depth + 1)),
            Type::Enum(of) => {
                let variants = (0..).zip(&of.variants);
                let variants =
                    variants.map(|(at, it)| self.describe_record(&it.name, Record::Variant(id, at), depth + 1));
                SavedType::Enum(of.name.clone(), variants.collect())
            }
            Type::List(_) | Type::Map(..) | Type::Set(_) => {
                self.open_collections.push(id);
                SavedType::List(0)
            }
            Type::Object(class) => SavedType::Object(unit.classes[*class].name.clone()),
        };
        self.image.types.push(saved);
        *self.type_numbers.entry(id).or_insert(self.image.types.len() as TypeNumber - 1)
    }

    fn describe_record(&mut self, name: &str, record: Record, depth: usize) -> SavedRecord {
        let fields = saved_fields(self.program, record);
        let describe = |field: &FieldInfo| SavedField {
            name: field.name.clone(),
            ty: if depth == 0 { self.ty(field.ty) } else { self.describe(field.ty, depth) },
            has_constant_default: self.tracked_default(field).is_some(),
        };
        SavedRecord { name: name.to_owned(), fields: fields.map(describe).collect() }
    }

    fn tracked_default<'f>(&self, field: &'f FieldInfo) -> Option<&'f [Literal]> {
        field.constant_default().filter(|_| self.purpose != Purpose::Hash)
    }

    fn write_globals(&mut self) {
        let program = self.program;
        for (id, global) in program.unit().globals.iter() {
            let cells = 0..program.unit().types.cells(global.ty).len() as u32;
            let offsets: Vec<u32> = cells.map(|cell| program.global_word(id, cell) as u32).collect();
            self.write_value(global.ty, Cells { start: self.machine.globals, offsets: &offsets }, 0);
            let is_tracked = !global.mutable && self.purpose != Purpose::Hash;
            let fingerprint = program.unit().migration.fingerprints.get(id.index()).copied().filter(|_| is_tracked);
            let (ty, value) = (self.ty(global.ty), std::mem::take(&mut self.writer.0));
            self.image.globals.push(SavedGlobal { name: global.name.clone(), ty, fingerprint, value });
        }
    }

    fn write_objects(&mut self) {
        while let Some(&object) = self.objects.get(self.image.objects.len()) {
            let start = self.writer.0.len();
            let shape = match object.shape() {
                Shape::Instance(class) => self.write_instance(object, class),
                _ => self.write_typed(object, object.ty()),
            };
            self.image.objects.push(SavedObject { shape, length: (self.writer.0.len() - start) as u64 });
        }
        self.image.contents = std::mem::take(&mut self.writer.0);
    }

    fn write_instance(&mut self, object: Ref, class: ClassId) -> SavedShape {
        let (program, record) = (self.program, Record::Class(class));
        let part = Part::new(program, object);
        part.iter().for_each(|part| self.writer.key(part.entity().to_word()));
        let cells = Cells { start: object.words(), offsets: &program.field_layout(class).offsets };
        let is_frame = matches!(program.unit().classes[class].role, Role::Wait { .. });
        for field in saved_fields(program, record) {
            match is_frame.then(|| self.loop_cursor(class, field, cells)).flatten() {
                Some(position) => self.writer.int(position as i64),
                None => self.write_field(field, cells, 0),
            }
        }
        SavedShape::Instance(self.class_numbers.get(&class).copied().unwrap_or_else(|| {
            let record = self.describe_record(&program.unit().classes[class].name, record, 0);
            let signature = program.catalogue().signature(program.unit(), class).map(str::to_owned);
            self.image.classes.push(SavedClass { record, is_part: part.is_some(), signature });
            *self.class_numbers.entry(class).or_insert(self.image.classes.len() as u32 - 1)
        }))
    }

    /// A loaded collection has version 0 and no gaps, so the cursor of a paused loop is saved as it would be in that.
    fn loop_cursor(&self, frame: ClassId, field: &FieldInfo, cells: Cells) -> Option<usize> {
        let (name, role) = field.name.rsplit_once('.').filter(|(_, role)| matches!(*role, "version" | "entry"))?;
        let (types, fields) = (&self.program.unit().types, self.program.catalogue().fields(Record::Class(frame)));
        let items = fields.iter().find(|it| it.name.strip_suffix(".items") == Some(name))?;
        if types[field.ty] != Type::Int || field.initial.is_some() {
            return None;
        }
        let (word, collection) = (cells.part(field.cells.clone()).word(0), cells.part(items.cells.clone()));
        match (role, &types[items.ty]) {
            ("version", Type::List(_) | Type::Map(..) | Type::Set(_)) => {
                Some(usize::from(collection.reference()?.extra() != word as u32))
            }
            // SAFETY: its type says that it is a map or set.
            (_, Type::Map(..) | Type::Set(_)) => {
                Some(unsafe { Map::new(collection.reference()?) }.rank(self.machine, word))
            }
            _ => None,
        }
    }

    fn write_typed(&mut self, object: Ref, ty: TypeId) -> SavedShape {
        let (program, machine) = (self.program, self.machine);
        let types = &program.unit().types;
        let write_all = |capture: &mut Self, start, layout: &CellLayout, parts: &[TypeId]| {
            capture.write_values(parts, Cells { start, offsets: &layout.offsets }, 0);
        };
        let parts: SmallVec<[TypeId; 2]> = match types[ty] {
            Type::List(only) | Type::Set(only) => [only].into_iter().collect(),
            Type::Map(key, value) => [key, value].into(),
            _ => [ty].into_iter().collect(),
        };
        match program.type_layout(ty) {
            TypeLayout::Boxed(value) => write_all(self, object.words().wrapping_add(1), value, &parts),
            TypeLayout::List(element) => {
                // SAFETY: its shape says that it is a list, and nothing changes during a capture.
                let (count, words) = unsafe { (List::new(object).len(), List::new(object).words(machine)) };
                self.writer.number(count as u64);
                (0..count).for_each(|index| write_all(self, words[index * element.words..].as_ptr(), element, &parts));
            }
            TypeLayout::Map(layout) => {
                // SAFETY: its shape says that it is a map or set.
                let map = unsafe { Map::new(object) };
                self.writer.number(map.entries(machine).count() as u64);
                map.entries(machine).for_each(|entry| write_all(self, entry, &layout.entry, &parts));
            }
        }
        SavedShape::Typed(self.ty(ty))
    }

    fn write_values(&mut self, types: &[TypeId], mut cells: Cells, depth: usize) {
        for &ty in types {
            self.write_value(ty, cells, depth);
            cells = cells.part(self.program.unit().types.cells(ty).len()..cells.offsets.len());
        }
    }

    fn write_field(&mut self, field: &FieldInfo, record: Cells, depth: usize) {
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
            let words = super::literal_words(self.program, literal);
            let constant = Cells { start: words.as_ptr(), offsets: &[0] };
            match (literal, scalar) {
                (Literal::String(id), _) => cell.reference().is_some() && cell.text() == unit.strings[id],
                (_, Scalar::Vector(kind)) => cell.lanes(kind).eq(constant.lanes(kind)),
                (_, Scalar::Float) => float_bits(cell.word(0)) == float_bits(words[0]),
                _ => cell.word(0) == words[0],
            }
        })
    }

    fn write_value(&mut self, ty: TypeId, cells: Cells, depth: usize) {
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

fn saved_fields(program: &Program, record: Record) -> impl Iterator<Item = &FieldInfo> {
    program.catalogue().fields(record).iter().filter(|field| field.kind != FieldKind::Changed)
}

/// All NaNs count as one.
fn float_bits(word: u64) -> u64 {
    if f64::from_bits(word).is_nan() { 0x7FF8_0000_0000_0000 } else { word }
}
