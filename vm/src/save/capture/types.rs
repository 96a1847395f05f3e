//! Describes in an image the types and classes of what it holds.

use gambol_bytecode::migration::Record;
use gambol_bytecode::{ClassId, Type, TypeId};

use super::{Capture, Purpose, saved_fields};
use crate::save::catalogue::FieldInfo;
use crate::save::image::{SavedField, SavedRecord, SavedRoute, SavedType, Spot, TypeNumber};

impl Capture<'_> {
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

    /// Where a frame or closure is written. This adds the routes that it takes to find that again.
    pub(super) fn spot(&mut self, class: ClassId) -> Option<Spot> {
        let (catalogue, routes) = (self.program.catalogue(), &self.program.unit().migration.routes);
        let own = *catalogue.spots.get(&class).filter(|_| self.purpose != Purpose::Hash)?;
        let closure = catalogue.classes.get(&routes[own.route as usize].function);
        let closure = closure.and_then(|closure| catalogue.spots.get(closure)).map(|&spot| self.add_route(spot, None));
        Some(self.add_route(own, closure))
    }

    /// Gives the image the route of a spot in the unit, and gives that spot in the image.
    fn add_route(&mut self, spot: Spot, closure: Option<Spot>) -> Spot {
        let route = *self.route_numbers.entry(spot.route).or_insert_with(|| {
            let route = &self.program.unit().migration.routes[spot.route as usize];
            let landmarks = route.landmarks.iter().map(|(_, landmark)| landmark.clone()).collect();
            self.image.routes.push(SavedRoute { function: route.function.clone(), closure, landmarks });
            self.image.routes.len() as u32 - 1
        });
        Spot { route, ..spot }
    }

    pub(super) fn describe_record(&mut self, name: &str, record: Record, depth: usize) -> SavedRecord {
        let fields = saved_fields(self.program, record);
        let describe = |field: &FieldInfo| SavedField {
            name: field.name.clone(),
            ty: if depth == 0 { self.ty(field.ty) } else { self.describe(field.ty, depth) },
            has_constant_default: self.tracked_default(field).is_some(),
        };
        SavedRecord { name: name.to_owned(), fields: fields.map(describe).collect() }
    }
}
