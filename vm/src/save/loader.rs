//! Builds the objects of an [`Image`] in a new machine, as far as the new program reaches them.
//!
//! An object is allocated, as zeros, when a reference to it is first read, and filled later, so cycles and long chains
//! need no recursion. The collector is stopped meanwhile and no script runs, so nothing sees a half-built object; and
//! after any error the whole machine is thrown away.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Display;
use std::rc::Rc;

use gambol_bytecode::migration::STATEMENTS;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Id, Scalar, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::defaults::Defaults;
use super::error::{IF_RENAMED, LoadError, Loading};
use super::image::{Image, ObjectNumber, SavedShape, SavedType, TextNumber, TypeNumber};
use super::memo::Memo;
use super::plan::Planner;
use super::values::Target;
use super::wire::Reader;
use crate::fault::Outcome;
use crate::heap::{Map, Ref, Shape, Str};
use crate::link::Program;
use crate::machine::Machine;
use crate::world::{EntityId, Part};

/// The owner and the name of the field or global that is being loaded, for messages.
pub(super) type Place = (&'static str, &'static str);

pub(crate) struct Loader<'a> {
    pub machine: &'a mut Machine,
    pub program: &'static Program,
    pub image: &'a Image,
    pub(super) planner: Planner<'a>,
    pub(super) defaults: Defaults,
    pub(super) place: Place,
    /// The records of states that are to be entered again, whose `var` fields go back to their defaults.
    restarted: FxHashSet<ObjectNumber>,
    pub(super) contents: Vec<&'a [u8]>,
    pub(super) objects: Vec<Option<Ref>>,
    texts: Vec<Option<Str>>,
    /// For each saved class, the class that it becomes where a given one is expected.
    classes: Memo<Option<ClassId>, ClassId>,
    unfilled: VecDeque<(ObjectNumber, Ref, Place)>,
    /// Maps are indexed last, since a key is hashed through the objects that it holds.
    pub(super) unindexed: Vec<(Map, usize, Place)>,
    /// The objects that are variants of recursive enums.
    pub(super) variants: Vec<Ref>,
    /// The owner, the old name and the new one of each value that was dropped, and may only have been renamed.
    pub(super) suspected_renames: BTreeSet<(&'static str, Rc<str>, &'static str)>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(machine: &'a mut Machine, image: &'a Image) -> Loading<Self> {
        let (contents, program) = (image.checked_contents()?, machine.program);
        Ok(Self {
            planner: Planner::new(image, program),
            defaults: Defaults::default(),
            place: ("", ""),
            restarted: FxHashSet::default(),
            objects: vec![None; contents.len()],
            texts: vec![None; image.texts.len()],
            classes: Memo::new(image),
            unfilled: VecDeque::new(),
            unindexed: Vec::new(),
            variants: Vec::new(),
            suspected_renames: BTreeSet::new(),
            machine,
            program,
            image,
            contents,
        })
    }

    /// Refuses the save because of what the current place `does`.
    pub fn misfit(&self, does: impl Display) -> LoadError {
        LoadError::Incompatible(match self.place {
            ("", "") => format!("the world {does}"),
            ("", global) => format!("the global `{global}` {does}"),
            (slot, _) if slot.starts_with("#shared ") => {
                format!("the shared field `{}` {does}", slot["#shared ".len()..].split('<').next().unwrap_or(slot))
            }
            (component, "#state") => format!("a `{component}`, as its state, {does}"),
            (owner, field) => format!("the field `{owner}.{field}` {does}"),
        })
    }

    /// Turns a fault of the machine into a refusal.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Machine) -> Outcome<T>) -> Loading<T> {
        work(self.machine).map_err(|_| match self.machine.unwinding.take() {
            Some(fault) => LoadError::Faulted(fault.into_fault(self.program.unit())),
            None => LoadError::Damaged("it cannot be built"),
        })
    }

    pub fn text(&mut self, number: TextNumber) -> Loading<Str> {
        let text = self.image.text(number)?;
        match self.texts[number as usize] {
            Some(known) => Ok(known),
            None => {
                self.attempt(|machine| Str::allocate(machine, text)).map(|new| *self.texts[number as usize].insert(new))
            }
        }
    }

    fn shape(&self, number: ObjectNumber) -> Loading<SavedShape> {
        self.image.objects.get(number as usize).map(|it| it.shape).ok_or(LoadError::Damaged("an object is missing"))
    }

    /// The position of the saved class of an object.
    pub fn saved_class(&self, number: ObjectNumber) -> Loading<u32> {
        match self.shape(number)? {
            SavedShape::Instance(class) => Ok(class),
            SavedShape::Typed(_) => Err(LoadError::Damaged("a collection stands where an object should")),
        }
    }

    /// The new form of the name of a saved class.
    pub fn class_name(&self, saved: u32) -> &str {
        &self.planner.class_names[saved as usize]
    }

    /// The object in the field `name` of a saved one, if it has that field and something in it.
    pub fn saved_reference(&self, number: ObjectNumber, name: &str) -> Loading<Option<ObjectNumber>> {
        let class = &self.image.classes[self.saved_class(number)? as usize];
        let mut reader = Reader(self.contents[number as usize]);
        if class.is_part {
            reader.key()?;
        }
        for field in &class.record.fields {
            let _is_default = field.has_constant_default && reader.flag()?;
            match self.image.ty(field.ty) {
                _ if field.name != name => self.image.skip(field.ty, &mut reader)?,
                SavedType::Optional(_) if !reader.flag()? => break,
                _ => return reader.position().map(Some),
            }
        }
        Ok(None)
    }

    /// Why a saved frame cannot go on in this program, if it cannot.
    pub fn frame_problem(&mut self, number: ObjectNumber) -> Loading<Option<String>> {
        Ok(self.planner.match_code(self.saved_class(number)?).err())
    }

    /// Has the `var` fields of a state's record go back to their defaults.
    pub fn restart(&mut self, record: ObjectNumber) {
        self.restarted.insert(record);
    }

    /// The object, if anything has needed it.
    pub fn built(&self, number: ObjectNumber) -> Option<Ref> {
        *self.objects.get(number as usize)?
    }

    /// The object with this number, which must be an `expected` if there is one.
    pub fn instance(&mut self, number: ObjectNumber, expected: Option<ClassId>) -> Loading<Ref> {
        let (saved, program) = (self.saved_class(number)?, self.program);
        let fits = |class| expected.is_none_or(|expected| program.instances(expected).contains(class));
        if let Some(object) = self.built(number).filter(|object| fits(object.class())) {
            return Ok(object);
        }
        let class = match self.classes.get(saved, expected) {
            Some(known) => known,
            None => self.choose_class(saved, expected).map(|class| self.classes.insert(saved, expected, class))?,
        };
        let lost = expected.and_then(|expected| program.catalogue().lost_closures.get(&expected));
        if lost == Some(&class) && self.planner.successor(saved) != Some(class) {
            return self.lose_closure(saved, class);
        }
        if self.built(number).is_some() {
            return Err(self.misfit(format!("shares a `{}` with a place of another type", self.class_name(saved))));
        }
        let object = self.attempt(|machine| machine.allocate_zeroed(program.class_allocation(class)))?;
        if program.unit().classes[class].role == Role::Enum {
            self.variants.push(object);
        }
        Part::new(program, object).into_iter().for_each(Part::mark_removed);
        Ok(self.enqueue(number, object))
    }

    fn choose_class(&mut self, saved: u32, expected: Option<ClassId>) -> Loading<ClassId> {
        let (program, classes) = (self.program, &self.program.unit().classes);
        let fits = |class: &ClassId| expected.is_none_or(|expected| program.instances(expected).contains(*class));
        if let Some(&lost) = expected.and_then(|expected| program.catalogue().lost_closures.get(&expected)) {
            return Ok(self.planner.match_code(saved).ok().filter(fits).unwrap_or(lost));
        }
        let successor = self.planner.successor(saved);
        let found = successor.filter(fits).or(expected.filter(|&class| self.planner.is_same_generic(saved, class)));
        let name = self.class_name(saved);
        let is_part = |class: ClassId| matches!(classes[class].role, Role::Component(_) | Role::Slot { .. });
        match (found, successor.and(expected)) {
            (Some(class), _) if is_part(class) == self.image.classes[saved as usize].is_part => Ok(class),
            (Some(_), _) => {
                Err(self.misfit(format!("holds a `{name}`, which has changed between class and component")))
            }
            (None, _) if name.starts_with("#shared ") => Err(self.misfit("was shared, and no longer is")),
            (None, Some(expected)) => {
                Err(self.misfit(format!("holds a `{name}`, which is no `{}`", classes[expected].name)))
            }
            (None, None) => {
                Err(self.misfit(format!("still holds a `{name}`, which this program does not have; {IF_RENAMED}")))
            }
        }
    }

    fn lose_closure(&mut self, saved: u32, lost: ClassId) -> Loading<Ref> {
        let why = self.planner.match_code(saved).err().unwrap_or_else(|| "has another signature".to_owned());
        let message = format!("this closure did not survive a change of the code: `{}` {why}", self.class_name(saved));
        self.attempt(|machine| {
            let object = machine.allocate_zeroed(machine.program.class_allocation(lost))?;
            let message = Str::allocate(machine, &message)?.object().to_word();
            // SAFETY: the catalogue has checked that the class has one field, which is a string.
            unsafe { object.set_word(machine.program.first_field_word(lost), message) };
            Ok(object)
        })
    }

    /// The list, map or set with this number, or the box of a value, as one of type `ty`.
    pub fn typed(&mut self, number: ObjectNumber, ty: TypeId) -> Loading<Ref> {
        match (self.shape(number)?, self.built(number)) {
            (SavedShape::Instance(_), _) => Err(LoadError::Damaged("an object stands where a collection should")),
            (_, Some(object)) if object.shape() == Shape::Typed(ty) => Ok(object),
            (_, Some(_)) => Err(self.misfit("shares a collection with a place of another type")),
            (_, None) => {
                let object =
                    self.attempt(|machine| machine.allocate_zeroed(machine.program.collection_allocation(ty)))?;
                Ok(self.enqueue(number, object))
            }
        }
    }

    /// The message in this program that has the name of a saved one, or else that name.
    pub fn message_type(&self, saved: TypeNumber) -> Loading<Result<TypeId, String>> {
        let Some(SavedType::Struct(record)) = self.image.types.get(saved as usize) else {
            return Err(LoadError::Damaged("a message is no struct"));
        };
        let name = self.planner.renames.name(&record.name);
        Ok(self.program.catalogue().structs.get(&name).copied().ok_or(name))
    }

    /// The type of a boxed value.
    pub fn boxed_type(&self, number: ObjectNumber) -> Loading<TypeNumber> {
        match self.shape(number)? {
            SavedShape::Typed(ty) => Ok(ty),
            SavedShape::Instance(_) => Err(LoadError::Damaged("an object stands where a message should")),
        }
    }

    fn enqueue(&mut self, number: ObjectNumber, object: Ref) -> Ref {
        self.unfilled.push_back((number, object, self.place));
        *self.objects[number as usize].insert(object)
    }

    /// Statements that were typed at a console run only if this `is_reload`.
    pub(super) fn load_globals(&mut self, is_reload: bool) -> Loading {
        let (program, unit, image) = (self.program, self.program.unit(), self.image);
        // One that `@was` leads to a name takes it ahead of one that merely had that name.
        let mut by_name: Vec<_> = image.globals.iter().map(|it| (self.planner.renames.name(&it.name), it)).collect();
        by_name.sort_by_key(|(name, global)| *name != global.name);
        let saved: FxHashMap<_, _> = by_name.into_iter().collect();
        for (id, global) in unit.globals.iter() {
            let scalars = unit.types.cells(global.ty);
            let offsets: Vec<u32> =
                (0..scalars.len() as u32).map(|cell| program.global_word(id, cell) as u32).collect();
            // SAFETY: these are the cells of the global, which are zero.
            let target = unsafe { Target::new(self.machine.globals, &offsets) };
            let fingerprint = unit.migration.fingerprints.get(id.index()).copied();
            self.place = ("", &global.name);
            match saved.get(&global.name).filter(|saved| global.mutable || saved.fingerprint == fingerprint) {
                Some(saved) => {
                    let conversion = self.planner.conversion(saved.ty, global.ty);
                    self.read_value(&conversion, &mut Reader(&saved.value), target)?;
                }
                None if !is_reload && global.name.contains(STATEMENTS) && scalars == [Scalar::Task] => {}
                None => self.start_global(global.start, scalars, target)?,
            }
        }
        self.suspect_renamed_globals(&saved);
        self.machine.globals_started = unit.globals.len() as u32;
        Ok(())
    }

    /// Fills every object that has been allocated, and those that they lead to.
    pub(super) fn fill_objects(&mut self) -> Loading {
        while let Some((number, object, place)) = self.unfilled.pop_front() {
            let mut reader = Reader(self.contents[number as usize]);
            self.place = place;
            match self.shape(number)? {
                SavedShape::Instance(saved) => {
                    let (plan, part) = (self.planner.class(saved, object.class()), Part::new(self.program, object));
                    if self.image.classes[saved as usize].is_part {
                        let entity = EntityId::from_word(reader.key()?);
                        part.filter(|part| !part.is_alive()).into_iter().for_each(|part| part.set_entity(entity));
                    }
                    // SAFETY: these are the cells of a new object of the plan's class.
                    let target =
                        unsafe { Target::new(object.words(), &self.program.field_layout(object.class()).offsets) };
                    self.read_record(&plan, &mut reader, target, part, self.restarted.contains(&number))?;
                }
                SavedShape::Typed(saved) => self.fill_typed(object, saved, &mut reader)?,
            }
        }
        self.refuse_endless_enums()?;
        self.index_maps()
    }
}
