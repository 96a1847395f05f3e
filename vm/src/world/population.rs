//! Spawning many entities from data, as a scene does: all of them or none, and all built before any `on create` runs.

use std::fmt;

use gambol_bytecode::arithmetic::{Lanes, Word};
use gambol_bytecode::world::{Argument, Prefab, Role};
use gambol_bytecode::{ClassId, PrefabId, Referent, Scalar, Type, TypeId};

use super::{EntityId, Index};
use crate::fault::{Fault, Outcome, Stop};
use crate::heap::{List, Map, Ref, Str};
use crate::machine::Machine;

/// One entity to spawn, much as `spawn prefab(name:, parent:) { components }` would say it.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    /// Its name, which may be empty.
    pub name: String,
    /// The position of its parent, which must come earlier.
    pub parent: Option<usize>,
    /// The prefab that it starts from.
    pub prefab: Option<PrefabId>,
    /// The classes of the entries of its block, each with its arguments.
    pub components: Vec<(ClassId, Arguments)>,
}

/// The cells of some fields, by name.
pub type Arguments = Vec<(String, Vec<Cell>)>;

/// The contents of one cell of a value. Each is checked against the cell that it goes into.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// `none`, or a cell that its value does not use.
    Zero,
    Int(i64),
    Float(f64),
    Bool(bool),
    Vector(Lanes),
    Text(String),
    Prefab(PrefabId),
    /// The entity of the blueprint at this position.
    Entity(usize),
    /// The cells of each element of a list or set, or of each key and value of a map.
    Collection(Vec<Vec<Cell>>),
}

/// Why none of the blueprints was spawned.
#[derive(Clone, Debug)]
pub struct PopulateError {
    /// The position of the blueprint that could not be built.
    pub blueprint: usize,
    /// What went wrong while it was.
    pub fault: Fault,
}

impl fmt::Display for PopulateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fault.message)
    }
}

impl std::error::Error for PopulateError {}

impl Machine {
    pub(super) fn populate(&mut self, blueprints: &[Blueprint]) -> Result<(), PopulateError> {
        self.holding(|machine| {
            // The records come first, so that any entity can refer to any other.
            let mut ids = Vec::new();
            let mut built = Vec::new();
            let outcome = machine
                .for_each_blueprint(blueprints, |machine, blueprint| {
                    machine.create_record(blueprint, &ids).map(|id| ids.push(id))
                })
                .and_then(|()| {
                    machine.for_each_blueprint(blueprints, |machine, blueprint| {
                        let parts = machine.build(blueprint, &ids)?;
                        parts
                            .map_or(Ok(Default::default()), |parts| {
                                machine.bind(&[], machine.objects_in(parts).into_iter())
                            })
                            .map(|it| built.push(it))
                    })
                });
            if outcome.is_err() {
                ids.into_iter().for_each(|id| machine.destroy(id));
                return outcome;
            }
            for (&id, parts) in ids.iter().zip(&built) {
                // A default that finds an entity by its name could have destroyed it.
                machine.living(id).into_iter().for_each(|entity| machine.attach(entity, parts));
            }
            machine.create(built.into_iter().flatten().collect());
            Ok(())
        })
    }

    /// Runs `work` on each blueprint as a call from the world, and stops at a fault, which is not reported but given.
    fn for_each_blueprint(
        &mut self,
        blueprints: &[Blueprint],
        mut work: impl FnMut(&mut Self, &Blueprint) -> Outcome,
    ) -> Result<(), PopulateError> {
        for (position, blueprint) in blueprints.iter().enumerate() {
            if let Some(fault) = self.as_world(|machine| work(machine, blueprint).err().and(machine.unwinding.take())) {
                return Err(PopulateError { blueprint: position, fault: fault.into_fault(self.program.unit()) });
            }
        }
        Ok(())
    }

    fn create_record(&mut self, blueprint: &Blueprint, earlier: &[EntityId]) -> Outcome<EntityId> {
        let parent = blueprint.parent.map(|position| earlier.get(position).copied().unwrap_or(EntityId::from_word(0)));
        let parent: Option<Index> = self.living_parent(parent)?;
        let name = Str::allocate(self, &blueprint.name)?;
        let entity = self.create_entity(name, parent);
        Ok(self.world.entities.key(entity))
    }

    /// Builds the parts of one entity, if it has any, into a list that `held` keeps.
    fn build(&mut self, blueprint: &Blueprint, ids: &[EntityId]) -> Outcome<Option<List>> {
        let no_prefab = Prefab::default();
        let prefab = blueprint.prefab.map_or(Ok(&no_prefab), |id| self.prefab(id.0.into()))?;
        let mut block = Prefab::default();
        for (entry, (class, arguments)) in (0..).zip(&blueprint.components) {
            self.program.unit().classes.get(*class).ok_or_else(|| self.misfit())?;
            block.components.push(*class);
            let argument =
                |(field, _): &(String, _)| Argument { component: Some(entry), field: field.clone(), fill: None };
            block.arguments.extend(arguments.iter().map(argument));
        }
        let Some(parts) = self.new_parts(prefab, &block)? else { return Ok(None) };
        self.holding(|machine| {
            let drafts = machine.draft(prefab, &block, parts)?;
            for (&position, (_, arguments)) in drafts.of_entry.iter().zip(&blueprint.components) {
                let draft = drafts.all[position];
                arguments.iter().try_for_each(|(field, value)| machine.fill_draft(draft, field, value, ids))?;
            }
            drafts.all.iter().try_for_each(|&draft| machine.build_draft(draft, parts)).map(|()| Some(parts))
        })
    }

    /// An empty list for the parts of `spawn prefab { block }`, unless that has none. `held` has it.
    pub(crate) fn new_parts(&mut self, prefab: &Prefab, block: &Prefab) -> Outcome<Option<List>> {
        if prefab.components.is_empty() && prefab.arguments.is_empty() && block.components.is_empty() {
            return Ok(None);
        }
        self.parts_type().ok_or_else(|| self.misfit()).and_then(|ty| List::allocate(self, ty, 0)).map(Some)
    }

    /// The type of the list in which this program's functions gather parts.
    fn parts_type(&self) -> Option<TypeId> {
        let (unit, roles) = (self.program.unit(), &self.program.roles);
        let draft = roles.update_order.iter().find_map(|&class| roles.component(class)?.draft)?;
        let Role::Draft { build } = unit.classes[draft].role else { return None };
        let Referent::Collection(list) = unit.functions[build].parameters().last()?.referent()? else { return None };
        let holds_objects = |element| matches!(unit.types[element], Type::Object(_));
        matches!(unit.types[list], Type::List(element) if holds_objects(element)).then_some(list)
    }

    fn fill_draft(&mut self, draft: Ref, name: &str, value: &[Cell], ids: &[EntityId]) -> Outcome {
        let (unit, class) = (self.program.unit(), draft.class());
        let fields = &unit.classes[class].fields;
        let position = fields.iter().position(|field| field.name == name).ok_or_else(|| self.misfit())?;
        let Type::Optional(given) = unit.types[fields[position].ty] else { return Err(self.misfit()) };
        let mut words = if unit.types.is_reference(given) { Vec::new() } else { vec![true.to_word()] };
        self.write_cells(unit.types.cells(given), value, ids, &mut words)?;
        // SAFETY: the words are those of a present optional of the field's type.
        unsafe { self.store_field(draft, position, &words) };
        Ok(())
    }

    /// Where the field at `position` of an instance begins.
    pub(crate) fn field_words(&self, instance: Ref, position: usize) -> *mut u64 {
        let (layout, cell) =
            (self.program.field_layout(instance.class()), self.program.unit().first_cell(instance.class(), position));
        instance.words().wrapping_add(layout.offsets.get(cell).map_or(layout.words, |&word| word as usize))
    }

    /// Stores to that field, through the write barrier.
    ///
    /// # Safety
    /// `words` are a value of the field's type.
    pub(crate) unsafe fn store_field(&mut self, instance: Ref, position: usize, words: &[u64]) {
        let references = &self.program.field_layout(instance.class()).references;
        // SAFETY: the layout is the instance's own, and the caller vouches for the words.
        unsafe {
            crate::heap::references_in(instance.words(), references)
                .for_each(|old| self.heap.before_dropping(Some(old)));
            crate::heap::copy_words(words, self.field_words(instance, position));
        }
    }

    /// Adds to `words` a value with the cells `scalars`. What that allocates goes into `held`.
    fn write_cells(&mut self, scalars: &[Scalar], cells: &[Cell], ids: &[EntityId], words: &mut Vec<u64>) -> Outcome {
        if scalars.len() != cells.len() {
            return Err(self.misfit());
        }
        for (&scalar, cell) in scalars.iter().zip(cells) {
            let pair = match (cell, scalar, scalar.referent()) {
                (Cell::Zero, ..) if scalar == scalar.zeroable() => [0, 0],
                (Cell::Int(value), Scalar::Int, _) => [value.to_word(), 0],
                (Cell::Float(value), Scalar::Float, _) => [value.to_word(), 0],
                (Cell::Bool(value), Scalar::Bool, _) => [value.to_word(), 0],
                (Cell::Vector(lanes), Scalar::Vector(_), _) => {
                    [0, 2].map(|low| u64::from(lanes[low]) | u64::from(lanes[low + 1]) << 32)
                }
                (Cell::Prefab(prefab), Scalar::Prefab, _) => [prefab.0.into(), 0],
                (&Cell::Entity(position), Scalar::Entity, _) if position < ids.len() => [ids[position].to_word(), 0],
                (Cell::Text(text), _, Some(Referent::String)) => {
                    let string = Str::allocate(self, text)?.object();
                    self.held.push(string);
                    [string.to_word(), 0]
                }
                (Cell::Collection(elements), _, Some(Referent::Collection(ty))) => {
                    [self.collection(ty, elements, ids)?.to_word(), 0]
                }
                _ => return Err(self.misfit()),
            };
            words.extend_from_slice(&pair[..scalar.words()]);
        }
        Ok(())
    }

    fn collection(&mut self, ty: TypeId, elements: &[Vec<Cell>], ids: &[EntityId]) -> Outcome<Ref> {
        let types = &self.program.unit().types;
        let (key, value) = match types[ty] {
            Type::Map(key, value) => (Some(key), Some(value)),
            Type::Set(key) => (Some(key), None),
            Type::List(element) => (None, Some(element)),
            _ => return Err(self.misfit()),
        };
        let scalars = types.cells_of(key.into_iter().chain(value));
        let collection = self.allocate_zeroed(self.program.collection_allocation(ty))?;
        self.held.push(collection);
        for element in elements {
            let mut words = Vec::new();
            self.write_cells(&scalars, element, ids, &mut words)?;
            // SAFETY: the collection is of type `ty`, the words have just been checked against it, and `held` has
            // their references.
            unsafe {
                match key.map(|key| words.split_at(Scalar::total_words(types.cells(key)))) {
                    Some((key, value)) => Map::new(collection).insert(self, key, value).map(drop)?,
                    None => List::new(collection).push(self, &words)?,
                }
            }
        }
        Ok(collection)
    }

    fn misfit(&mut self) -> Stop {
        self.fault("the blueprint does not fit this program")
    }
}
