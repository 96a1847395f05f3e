//! Where the parts of a value of each type lie among its words, worked out when a program is linked.

use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, EnumType, Id, Scalar, Table, Type, TypeId, Unit, VectorKind};
use rustc_hash::FxHashMap;

use crate::link::CellLayout;

#[derive(Clone)]
pub(crate) struct Form {
    pub ty: TypeId,
    pub kind: Kind,
    pub words: usize,
    /// The words that hold references which cannot be `none`. Zero is a value of every other.
    pub required: Box<[u32]>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Int,
    Float,
    Bool,
    Text,
    Vector(VectorKind),
    Entity,
    Task,
    Prefab,
    Optional {
        payload: TypeId,
        has_flag: bool,
    },
    /// A tuple, a struct, or the parameters of a function.
    Record(Box<[TypeId]>),
    Enum(Box<[Payload]>),
    List,
    Map,
    HostObject(ClassId),
    HostComponent(ClassId),
    /// The position of the type among the unit's function types.
    Function(usize),
    /// An object that cannot cross.
    Object,
}

/// The fields of one variant.
#[derive(Clone)]
pub(crate) struct Payload {
    pub fields: Box<[TypeId]>,
    /// For each word of the fields, the word of the enum that holds it.
    pub places: Box<[u32]>,
}

/// The form of each of a unit's types, and after those of some that only the boundary needs.
pub(crate) struct Forms {
    table: Table<TypeId, Form>,
    /// For a list or a set, the form of an element. For a map, that of a pair of a key and a value.
    elements: FxHashMap<TypeId, TypeId>,
    pub unit: TypeId,
    pub entity: TypeId,
    pub task: TypeId,
}

impl Forms {
    pub fn new(unit: &Unit) -> Self {
        let functions = unit.function_types.iter().enumerate();
        let functions: FxHashMap<_, _> = functions.map(|(index, ty)| (unit.methods[ty.call].owner, index)).collect();
        let mut is_extern = vec![false; unit.classes.len()];
        unit.externs.iter().for_each(|class| is_extern[class.0 as usize] = true);
        let object = |class: ClassId| match (is_extern[class.0 as usize], &unit.classes[class].role) {
            (true, Role::Component(_)) => Kind::HostComponent(class),
            (true, _) => Kind::HostObject(class),
            (false, _) => functions.get(&class).map_or(Kind::Object, |&index| Kind::Function(index)),
        };
        let types = unit.types.table();
        let mut table = Table::default();
        types.ids().for_each(|id| _ = add(&mut table, kind_of(unit, id, object), unit.types.cells(id)));
        let mut forms = Self {
            unit: add(&mut table, Kind::Record([].into()), &[]),
            entity: add(&mut table, Kind::Entity, &[Scalar::Entity]),
            task: add(&mut table, Kind::Task, &[Scalar::Task]),
            elements: FxHashMap::default(),
            table,
        };
        for (id, ty) in types.iter() {
            let element = match *ty {
                Type::List(element) | Type::Set(element) => element,
                Type::Map(key, value) => forms.add_record(unit, &[key, value]),
                _ => continue,
            };
            forms.elements.insert(id, element);
        }
        forms
    }

    /// Adds a tuple of some of the unit's types.
    pub fn add_record(&mut self, unit: &Unit, members: &[TypeId]) -> TypeId {
        add(&mut self.table, Kind::Record(members.into()), &unit.types.cells_of(members.iter().copied()))
    }

    /// The element of a collection.
    pub fn element(&self, collection: TypeId) -> TypeId {
        self.elements[&collection]
    }
}

impl std::ops::Index<TypeId> for Forms {
    type Output = Form;

    #[inline]
    fn index(&self, ty: TypeId) -> &Form {
        &self.table[ty]
    }
}

fn add(table: &mut Table<TypeId, Form>, kind: Kind, cells: &[Scalar]) -> TypeId {
    let (ty, layout) = (TypeId::from_index(table.len()), CellLayout::new(cells, 0));
    let required = cells.iter().zip(layout.offsets).filter(|(cell, _)| matches!(cell, Scalar::Ref(_)));
    table.push(Form { ty, kind, words: layout.words, required: required.map(|(_, word)| word).collect() })
}

fn kind_of(unit: &Unit, id: TypeId, object: impl Fn(ClassId) -> Kind) -> Kind {
    match &unit.types[id] {
        Type::Int => Kind::Int,
        Type::Float => Kind::Float,
        Type::Bool => Kind::Bool,
        Type::String => Kind::Text,
        &Type::Vector(kind) => Kind::Vector(kind),
        Type::Entity => Kind::Entity,
        Type::Task => Kind::Task,
        Type::Prefab => Kind::Prefab,
        &Type::Optional(payload) => Kind::Optional { payload, has_flag: !unit.types.is_reference(payload) },
        Type::Tuple(items) => Kind::Record(items[..].into()),
        Type::Struct(declared) => Kind::Record(declared.fields.iter().map(|field| field.ty).collect()),
        Type::Enum(declared) => Kind::Enum(payloads(unit, id, declared)),
        Type::List(_) => Kind::List,
        Type::Map(..) | Type::Set(_) => Kind::Map,
        &Type::Object(class) => object(class),
    }
}

fn payloads(unit: &Unit, id: TypeId, declared: &EnumType) -> Box<[Payload]> {
    let layout = CellLayout::new(unit.types.cells(id), 0);
    let words_of = |cell: usize| layout.offsets[cell]..layout.offsets[cell] + layout.cells[cell].words() as u32;
    let payloads = declared.variants.iter().map(|variant| Payload {
        fields: variant.fields.iter().map(|field| field.ty).collect(),
        places: unit.types.payload_positions(id, variant).into_iter().flat_map(words_of).collect(),
    });
    payloads.collect()
}

/// Runs `work` on `count` words that are zero, which for most values lie on the stack.
#[inline(always)]
pub(crate) fn with_words<R>(count: usize, work: impl FnOnce(&mut [u64]) -> R) -> R {
    let (mut few, mut many) = ([0; 12], None);
    work(match few.get_mut(..count) {
        Some(words) => words,
        None => many.insert(vec![0; count]),
    })
}
