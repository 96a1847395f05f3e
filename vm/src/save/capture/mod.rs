//! Walks a world's heap into an [`Image`].
//!
//! Everything is numbered in the order in which it is first met, and what scripts cannot observe is left out, so equal
//! states give equal images whatever the back end, the optimiser and the collector did.

mod types;
mod values;

use gambol_bytecode::migration::Record;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Id, Literal, Table, Type, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::values::Cells;
use super::catalogue::{FieldInfo, FieldKind};
use super::error::SaveError;
use super::image::*;
use super::wire::Writer;
use crate::heap::{List, Map, Ref, Shape};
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

pub(crate) struct Capture<'m> {
    machine: &'m Machine,
    program: &'m Program,
    pub purpose: Purpose,
    image: Image,
    writer: Writer,
    type_numbers: FxHashMap<TypeId, TypeNumber>,
    /// Collection types that have a number, but no description yet.
    open_collections: Vec<TypeId>,
    class_numbers: Table<ClassId, Option<u32>>,
    /// From positions in the unit to those in the image.
    route_numbers: FxHashMap<u32, u32>,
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
            class_numbers: self.program.unit().classes.ids().map(|_| None).collect(),
            route_numbers: FxHashMap::default(),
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
        SavedShape::Instance(self.class_numbers[class].unwrap_or_else(|| {
            let record = self.describe_record(&program.unit().classes[class].name, record, 0);
            let signature = program.catalogue().signature(program.unit(), class).map(str::to_owned);
            let spot = self.spot(class);
            self.image.classes.push(SavedClass { record, is_part: part.is_some(), signature, spot });
            *self.class_numbers[class].insert(self.image.classes.len() as u32 - 1)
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
            (_, Type::Map(..) | Type::Set(_)) => {
                // SAFETY: its type says that it is a map or set.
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
}

fn saved_fields(program: &Program, record: Record) -> impl Iterator<Item = &FieldInfo> {
    program.catalogue().fields(record).iter().filter(|field| field.kind != FieldKind::Changed)
}
