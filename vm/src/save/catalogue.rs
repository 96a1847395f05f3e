//! A program as saves see it: everything by name, and every field with what it starts as.

use std::ops::Range;

use gambol_bytecode::migration::{Initial, Record, lost_closure_name};
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, ClassKind, Literal, PrefabId, Table, Type, TypeId, Unit};
use rustc_hash::FxHashMap;

use super::image::Spot;

pub(crate) struct Catalogue {
    /// Interfaces and abstract classes included.
    pub classes: FxHashMap<String, ClassId>,
    pub structs: FxHashMap<String, TypeId>,
    pub prefabs: FxHashMap<String, PrefabId>,
    /// For each function type, the class of its closures whose code is gone.
    pub lost_closures: FxHashMap<ClassId, ClassId>,
    /// The position of each function's route in the unit.
    pub routes: FxHashMap<String, usize>,
    /// Where among those routes each frame and closure is.
    pub spots: FxHashMap<ClassId, Spot>,
    class_fields: Table<ClassId, Box<[FieldInfo]>>,
    /// Those of structs and variants.
    value_fields: FxHashMap<Record, Box<[FieldInfo]>>,
}

/// A field of a class, struct or variant.
pub(crate) struct FieldInfo {
    pub name: String,
    pub ty: TypeId,
    /// Among the cells of all the fields.
    pub cells: Range<usize>,
    pub is_mutable: bool,
    pub kind: FieldKind,
    pub initial: Option<Initial>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FieldKind {
    Plain,
    /// A `shared var`, which holds a slot of this class.
    Shared(ClassId),
    /// A `require`, which holds a part of this class.
    Required(ClassId),
    /// A component's current state, which it may be without.
    State,
    /// The `changed` flag of a slot, which follows from the world's queue.
    Changed,
}

impl FieldInfo {
    pub fn constant_default(&self) -> Option<&[Literal]> {
        if let Some(Initial::Constant(literals)) = &self.initial { Some(literals) } else { None }
    }
}

impl Catalogue {
    pub fn new(unit: &Unit) -> Self {
        let classes: FxHashMap<_, _> = unit.classes.iter().map(|(id, class)| (class.name.clone(), id)).collect();
        let lost = |(id, class): (ClassId, &gambol_bytecode::Class)| {
            let lost = *classes.get(&lost_closure_name(&class.name))?;
            let is_sound = unit.classes[lost].kind == ClassKind::Concrete
                && unit.classes[lost].role == Role::Plain
                && unit.is_subclass(lost, id)
                && unit.class_cells(lost) == [gambol_bytecode::Scalar::STRING];
            is_sound.then_some((id, lost))
        };
        let mut records = Vec::new();
        let mut structs = FxHashMap::default();
        for (id, ty) in unit.types.table().iter() {
            match ty {
                Type::Struct(of) => {
                    records.push(Record::Struct(id));
                    structs.insert(of.name.clone(), id);
                }
                Type::Enum(of) => records.extend((0..of.variants.len() as u32).map(|at| Record::Variant(id, at))),
                _ => {}
            }
        }
        let mut class_fields: Table<_, _> =
            unit.classes.ids().map(|it| describe_fields(unit, Record::Class(it))).collect();
        let mut value_fields: FxHashMap<_, _> = records.into_iter().map(|it| (it, describe_fields(unit, it))).collect();
        for default in &unit.migration.defaults {
            let fields = match default.record {
                Record::Class(class) => Some(&mut class_fields[class]),
                other => value_fields.get_mut(&other),
            };
            fields.into_iter().for_each(|fields| fields[default.field as usize].initial = Some(default.value.clone()));
        }
        let named_prefabs = unit.prefabs.iter().filter(|(_, prefab)| !prefab.name.is_empty());
        let (mut routes, mut spots) = (FxHashMap::default(), FxHashMap::default());
        for (route, of) in (0..).zip(&unit.migration.routes) {
            routes.insert(of.function.clone(), route as usize);
            spots.extend((0..).zip(&of.landmarks).map(|(position, (class, _))| (*class, Spot { route, position })));
        }
        Self {
            routes,
            spots,
            lost_closures: unit.classes.iter().filter_map(lost).collect(),
            prefabs: named_prefabs.map(|(id, prefab)| (prefab.name.clone(), id)).collect(),
            classes,
            structs,
            class_fields,
            value_fields,
        }
    }

    /// The name of the function type of a closure.
    pub fn signature<'u>(&self, unit: &'u Unit, class: ClassId) -> Option<&'u str> {
        let interface = unit.classes[class].interfaces.first().filter(|it| self.lost_closures.contains_key(it))?;
        Some(&unit.classes[*interface].name)
    }

    pub fn fields(&self, record: Record) -> &[FieldInfo] {
        match record {
            Record::Class(class) => &self.class_fields[class],
            other => &self.value_fields[&other],
        }
    }
}

fn describe_fields(unit: &Unit, record: Record) -> Box<[FieldInfo]> {
    let mut end = 0;
    let describe = |(position, (name, ty)): (usize, (&str, TypeId))| {
        let cells = end..end + unit.types.cells(ty).len();
        end = cells.end;
        let mut field =
            FieldInfo { name: name.to_owned(), ty, cells, is_mutable: false, kind: FieldKind::Plain, initial: None };
        if let Record::Class(class) = record {
            let declared = &unit.classes[class].fields[position];
            (field.is_mutable, field.kind) = (declared.mutable, field_kind(unit, class, position));
            field.initial = declared.default.clone().map(Initial::Constant);
        }
        field
    };
    let mut fields: Box<[_]> = unit.record_fields(record).into_iter().flatten().enumerate().map(describe).collect();
    fields.iter_mut().filter(|field| field.kind == FieldKind::Changed).for_each(|field| field.initial = None);
    fields
}

fn field_kind(unit: &Unit, class: ClassId, position: usize) -> FieldKind {
    let ty = unit.classes[class].fields[position].ty;
    match (&unit.classes[class].role, unit.types.cells(ty).first().and_then(|cell| cell.referent())) {
        (Role::Slot { .. }, _) if position == 0 => FieldKind::Changed,
        (Role::Component(component), Some(gambol_bytecode::Referent::Object(held))) => {
            if component.requirements.contains(&(position as u32)) {
                FieldKind::Required(held)
            } else if component.states.is_some_and(|states| states.field as usize == position) {
                FieldKind::State
            } else {
                unit.slot_of(ty).map_or(FieldKind::Plain, |(slot, _)| FieldKind::Shared(slot))
            }
        }
        _ => FieldKind::Plain,
    }
}
