//! Works out, once for each pair of a saved type and a new one, how the one becomes the other.
//!
//! A plan may have impossible parts. They refuse a save only if it holds a value that takes them, so a variant that
//! nobody uses can be removed, and an empty list can change its type.

use std::rc::Rc;

use gambol_bytecode::migration::Record;
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, ClassKind, Type, TypeId, Unit, VectorKind, disassemble};
use rustc_hash::{FxHashMap, FxHashSet};

use super::boxes::Reboxing;
use super::catalogue::{FieldInfo, FieldKind};
use super::error::IF_RENAMED;
use super::image::{Image, SavedRecord, SavedType, TypeNumber};
use super::memo::Memo;
use super::renames::{Renames, without_arguments};
use super::routes::Destinations;
use crate::link::Program;

pub(super) enum Conversion {
    Int,
    IntToFloat,
    Float,
    Bool,
    Text,
    Vector(VectorKind),
    Key,
    Prefab,
    /// From one empty tuple to another.
    Nothing,
    Object(ClassId),
    Collection(TypeId),
    /// To an optional, from one if `was_optional`. `has_flag` says that it starts with a `bool`.
    Optional {
        was_optional: bool,
        has_flag: bool,
        inner: Rc<Conversion>,
    },
    /// Each item with its number of cells.
    Tuple(Vec<(Rc<Conversion>, usize)>),
    Struct(RecordPlan),
    /// For each saved variant, its plan or the reason why it has none.
    Enum(Vec<Result<VariantPlan, String>>),
    Reboxed(Reboxing),
    Impossible(String),
}

pub(super) struct VariantPlan {
    pub position: u32,
    /// Where the cells of its fields lie among those of the enum.
    pub cells: Vec<usize>,
    pub record: RecordPlan,
}

pub(super) struct RecordPlan {
    pub owner: &'static str,
    pub fields: &'static [FieldInfo],
    /// One for each saved field.
    pub steps: Vec<FieldStep>,
    /// The positions of the fields that the save lacks.
    pub added: Vec<usize>,
}

pub(super) struct FieldStep {
    pub ty: TypeNumber,
    pub has_constant_default: bool,
    /// The position of the field that it goes to, unless it is dropped.
    pub target: Option<(usize, Rc<Conversion>)>,
    /// If it is dropped while a field of its type is added, its name and the position of that.
    pub lookalike: Option<(Rc<str>, usize)>,
}

pub(super) struct Planner<'a> {
    pub image: &'a Image,
    program: &'static Program,
    pub renames: Renames<'a>,
    conversions: FxHashMap<(TypeNumber, TypeId), Rc<Conversion>>,
    classes: Memo<ClassId, Rc<RecordPlan>>,
    /// The new form of the name of each saved class.
    pub class_names: Vec<String>,
    destinations: Destinations,
    pub saved_classes: FxHashMap<&'a str, u32>,
    code_matches: FxHashMap<u32, Result<ClassId, String>>,
}

impl<'a> Planner<'a> {
    pub fn new(image: &'a Image, program: &'static Program) -> Self {
        let renames = Renames::between(image, program.unit());
        Self {
            class_names: image.classes.iter().map(|class| renames.name(&class.record.name)).collect(),
            saved_classes: image.classes.iter().map(|class| &*class.record.name).zip(0..).collect(),
            destinations: Destinations::new(image, program, &renames),
            conversions: FxHashMap::default(),
            classes: Memo::new(image),
            code_matches: FxHashMap::default(),
            image,
            program,
            renames,
        }
    }

    pub fn unit(&self) -> &'static Unit {
        self.program.unit()
    }

    /// The class that takes the place of a saved one, if objects of it can be made. Frames and closures have no names of
    /// their own, and are found by their landmarks.
    pub fn successor(&self, saved: u32) -> Option<ClassId> {
        let class = match self.image.classes[saved as usize].spot {
            Some(spot) => self.destinations.of(spot)?,
            None => *self.program.catalogue().classes.get(&self.class_names[saved as usize])?,
        };
        (self.unit().classes[class].kind == ClassKind::Concrete).then_some(class)
    }

    /// Whether `class` is the saved one but for its type arguments, as when a captured `int` has become a `float`.
    pub fn is_same_generic(&self, saved: u32, class: ClassId) -> bool {
        let class = &self.unit().classes[class];
        class.kind == ClassKind::Concrete
            && without_arguments(&class.name) == without_arguments(&self.class_names[saved as usize])
    }

    pub fn class(&mut self, saved: u32, class: ClassId) -> Rc<RecordPlan> {
        if let Some(known) = self.classes.get(saved, class) {
            return known;
        }
        let unit = self.unit();
        let owners: Vec<&str> = unit.lineage(class).map(|owner| &*unit.classes[owner].name).collect();
        let plan = self.record(&self.image.classes[saved as usize].record, Record::Class(class), owners[0], &owners);
        self.classes.insert(saved, class, Rc::new(plan))
    }

    pub fn conversion(&mut self, from: TypeNumber, to: TypeId) -> Rc<Conversion> {
        if let Some(known) = self.conversions.get(&(from, to)) {
            return known.clone();
        }
        let conversion =
            Rc::new(self.work_out(from, to).unwrap_or_else(|| Conversion::Impossible(self.mismatch(from, to))));
        self.conversions.entry((from, to)).or_insert(conversion).clone()
    }

    pub fn mismatch(&self, from: TypeNumber, to: TypeId) -> String {
        let (saved, new) = (self.image.type_name(from, 4), disassemble::type_name(self.unit(), to));
        format!("holds a value of type `{saved}`, which cannot become `{new}`")
    }

    fn work_out(&mut self, from: TypeNumber, to: TypeId) -> Option<Conversion> {
        let (image, types) = (self.image, &self.unit().types);
        let is_named = |saved: &str, new: &str| without_arguments(&self.renames.name(saved)) == without_arguments(new);
        Some(match (image.ty(from), &types[to]) {
            (SavedType::Int, Type::Int) => Conversion::Int,
            (SavedType::Int, Type::Float) => Conversion::IntToFloat,
            (SavedType::Float, Type::Float) => Conversion::Float,
            (SavedType::Bool, Type::Bool) => Conversion::Bool,
            (SavedType::String, Type::String) => Conversion::Text,
            (SavedType::Vector(name, _), Type::Vector(kind)) if name == kind.name() => Conversion::Vector(*kind),
            (SavedType::Entity, Type::Entity) | (SavedType::Task, Type::Task) => Conversion::Key,
            (SavedType::Prefab, Type::Prefab) => Conversion::Prefab,
            (SavedType::Object(_), Type::Object(class)) => Conversion::Object(*class),
            (SavedType::List(_), Type::List(_))
            | (SavedType::Map(..), Type::Map(..))
            | (SavedType::Set(_), Type::Set(_)) => Conversion::Collection(to),
            (saved, &Type::Optional(inner)) => {
                let (was_optional, from) = match *saved {
                    SavedType::Optional(saved_inner) => (true, saved_inner),
                    _ if matches!(types[inner], Type::Optional(_)) => return None,
                    _ => (false, from),
                };
                Conversion::Optional {
                    was_optional,
                    has_flag: !types.is_reference(inner),
                    inner: self.conversion(from, inner),
                }
            }
            (SavedType::Tuple(saved), Type::Tuple(_)) if saved.is_empty() => {
                types.cells(to).is_empty().then_some(Conversion::Nothing)?
            }
            (SavedType::Tuple(saved), Type::Tuple(items)) if saved.len() == items.len() => {
                let item = |(&from, &to)| (self.conversion(from, to), types.cells(to).len());
                Conversion::Tuple(saved.iter().zip(items).map(item).collect())
            }
            (SavedType::Struct(saved), Type::Struct(of)) if is_named(&saved.name, &of.name) => {
                Conversion::Struct(self.record(saved, Record::Struct(to), &of.name, &[&of.name]))
            }
            (SavedType::Enum(name, saved), Type::Enum(of)) if is_named(name, &of.name) => {
                let positions: FxHashMap<&str, u32> = of.variants.iter().map(|it| &*it.name).zip(0..).collect();
                let variant = |saved: &SavedRecord| {
                    let name = self.renames.member(&of.name, &saved.name).unwrap_or(&saved.name);
                    let missing =
                        || format!("holds the variant `{}.{name}`, which no longer exists; {IF_RENAMED}", of.name);
                    let position = *positions.get(name).ok_or_else(missing)?;
                    let owner = format!("{}.{name}", of.name);
                    let record = self.record(saved, Record::Variant(to, position), &of.name, &[&owner]);
                    Ok(VariantPlan {
                        position,
                        cells: types.payload_positions(to, &of.variants[position as usize]),
                        record,
                    })
                };
                Conversion::Enum(saved.iter().map(variant).collect())
            }
            _ => return None,
        })
    }

    /// `owners` are the names under which a field's `@was` may be filed.
    fn record(&mut self, saved: &SavedRecord, record: Record, owner: &'static str, owners: &[&str]) -> RecordPlan {
        let fields = self.program.catalogue().fields(record);
        let savable = fields.iter().enumerate().filter(|(_, field)| field.kind != FieldKind::Changed);
        let mut unclaimed: FxHashMap<&str, usize> = savable.map(|(position, field)| (&*field.name, position)).collect();
        let renamed = |name| owners.iter().find_map(|owner| self.renames.member(owner, name));
        // A field that `@was` leads to a name takes it ahead of one that merely had that name.
        let mut targets: Vec<_> =
            saved.fields.iter().map(|it| renamed(&it.name).map(|new| unclaimed.remove(new))).collect();
        for (target, field) in targets.iter_mut().zip(&saved.fields) {
            target.get_or_insert_with(|| unclaimed.remove(&*field.name));
        }
        let claimed: FxHashSet<usize> = targets.iter().flatten().flatten().copied().collect();
        let is_frame = matches!(record, Record::Class(it) if matches!(self.unit().classes[it].role, Role::Wait { .. }));
        let mut convert = |from, to| match is_frame.then(|| self.reboxing(from, to)).flatten() {
            Some(reboxing) => Rc::new(Conversion::Reboxed(reboxing)),
            None => self.conversion(from, to),
        };
        let steps = saved.fields.iter().zip(targets).map(|(field, target)| FieldStep {
            ty: field.ty,
            has_constant_default: field.has_constant_default,
            target: target.flatten().map(|position| (position, convert(field.ty, fields[position].ty))),
            lookalike: None,
        });
        let added = (0..fields.len()).filter(|position| !claimed.contains(position)).collect();
        let mut plan = RecordPlan { owner, fields, steps: steps.collect(), added };
        if !is_frame {
            self.pair_lookalikes(saved, &mut plan);
        }
        plan
    }

    /// The class in which a saved frame or closure goes on, or the reason why there is none.
    pub fn match_code(&mut self, saved: u32) -> Result<ClassId, String> {
        if let Some(known) = self.code_matches.get(&saved) {
            return known.clone();
        }
        let found = self.successor(saved).ok_or_else(|| "is gone".to_owned()).and_then(|class| {
            let plan = self.class(saved, class);
            let is_frame = matches!(self.unit().classes[class].role, Role::Wait { .. });
            let signature = self.image.classes[saved as usize].signature.as_ref().map(|it| self.renames.name(it));
            if signature.as_deref() != self.program.catalogue().signature(self.unit(), class) {
                return Err("has another signature".to_owned());
            }
            if let Some(&added) = plan.added.first() {
                return Err(format!("now needs `{}`, which it did not keep", plan.fields[added].name));
            }
            for step in &plan.steps {
                let (field, from, to) = match &step.target {
                    Some((position, how)) => match (&plan.fields[*position], &**how) {
                        (field, Conversion::Reboxed(value)) => (field, value.from, value.to),
                        (field, _) => (field, step.ty, field.ty),
                    },
                    None if is_frame => continue,
                    None => return Err("captures other variables".to_owned()),
                };
                if !self.always_fits(from, to) {
                    return Err(format!("keeps `{}`, whose type has changed", field.name));
                }
            }
            Ok(class)
        });
        self.code_matches.entry(saved).or_insert(found).clone()
    }

    /// Whether the one type becomes the other as far as can be told without a value. It does not look inside declared
    /// types, since what goes wrong there refuses the whole save.
    pub fn always_fits(&mut self, from: TypeNumber, to: TypeId) -> bool {
        let (image, unit) = (self.image, self.unit());
        let (mut pending, mut seen) = (vec![(from, to)], FxHashSet::default());
        while let Some((from, to)) = pending.pop() {
            if !seen.insert((from, to)) {
                continue;
            }
            match (image.ty(from), &unit.types[to]) {
                _ if matches!(*self.conversion(from, to), Conversion::Impossible(_)) => return false,
                (&SavedType::Optional(from), &Type::Optional(to))
                | (&SavedType::List(from), &Type::List(to))
                | (&SavedType::Set(from), &Type::Set(to)) => pending.push((from, to)),
                (_, &Type::Optional(to)) => pending.push((from, to)),
                (&SavedType::Map(a, b), &Type::Map(key, value)) => pending.extend([(a, key), (b, value)]),
                (SavedType::Tuple(saved), Type::Tuple(items)) => {
                    pending.extend(saved.iter().copied().zip(items.iter().copied()));
                }
                (SavedType::Object(name), &Type::Object(class)) => {
                    let namesake = self.program.catalogue().classes.get(&self.renames.name(name));
                    if namesake.is_some_and(|&namesake| unit.is_subclass(namesake, class)) {
                        continue;
                    }
                    let saved = self.saved_classes.get(name.as_str()).copied();
                    let Some(saved) = saved.filter(|&saved| self.is_same_generic(saved, class)) else { return false };
                    let plan = self.class(saved, class);
                    let kept = plan.steps.iter().filter_map(|step| Some((step.ty, step.target.as_ref()?.0)));
                    pending.extend(kept.map(|(from, position)| (from, plan.fields[position].ty)));
                }
                _ => {}
            }
        }
        true
    }
}
