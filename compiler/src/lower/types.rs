//! The unit's types, and where the parts of a value lie among its cells.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use gambol_bytecode::{self as bytecode, ClassId, Referent, Scalar, TypeId, VectorKind, limits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::ClassKey;
use super::{Job, Lowering};
use crate::diagnostics::Code;
use crate::hir::{self, FieldId, Type, TypeDefKind, TypeKind};
use crate::limits::MAX_TYPE_SIZE;
use crate::stack::with_room;

/// What is known about the types that have been added to the unit.
#[derive(Default)]
pub(super) struct TypeTable {
    ids: FxHashMap<Type, TypeId>,
    sources: FxHashMap<TypeId, Type>,
    by_shape: FxHashMap<bytecode::Type, TypeId>,
    members: FxHashMap<Type, Rc<[Member]>>,
    variants: FxHashMap<(Type, u32), Rc<VariantShape>>,
    /// Collections and classes that have an id, but whose contents are still to be added.
    incomplete: VecDeque<Incomplete>,
    /// How many definitions are under way, one inside another.
    depth: usize,
}

pub(super) enum Incomplete {
    Collection(Type, TypeId),
    Class(Type, ClassId),
}

/// An item of a tuple, or a field of a struct or variant.
#[derive(Clone)]
pub(super) struct Member {
    pub ty: Type,
    /// Its cells among those of all the members.
    pub cells: Range<usize>,
}

/// One variant of an enum.
pub(super) struct VariantShape {
    pub members: Vec<Member>,
    pub home: PayloadHome,
}

/// Where a variant keeps the cells of its members.
pub(super) enum PayloadHome {
    /// At these positions among the cells of the enum.
    InPlace(Vec<usize>),
    /// In an object of this class, because the enum contains itself.
    Object(ClassId),
}

impl Lowering<'_> {
    /// The id of a type. All that the type refers to is in the unit by then, unless a definition is under way.
    pub(super) fn type_id(&mut self, ty: Type) -> TypeId {
        if let Some(&known) = self.types.ids.get(&ty) {
            return known;
        }
        self.defining(|lowering| {
            let id = lowering.add_type(ty).unwrap_or_else(|| lowering.stand_in());
            lowering.types.ids.insert(ty, id);
            lowering.types.sources.entry(id).or_insert(ty);
            if lowering.program.named(ty).is_some() {
                lowering.queue(Job::Admit(ty));
            }
            id
        })
    }

    pub(super) fn type_ids(&mut self, types: &[Type]) -> Vec<TypeId> {
        types.iter().map(|&ty| self.type_id(ty)).collect()
    }

    /// Runs `define` with the contents of collections and classes put off until the outermost definition ends. That
    /// is what lets a type refer to itself.
    pub(super) fn defining<T>(&mut self, define: impl FnOnce(&mut Self) -> T) -> T {
        self.types.depth += 1;
        let defined = with_room(|| define(self));
        while self.types.depth == 1
            && let Some(incomplete) = self.types.incomplete.pop_front()
        {
            match incomplete {
                Incomplete::Collection(ty, id) => self.complete_collection(ty, id),
                Incomplete::Class(ty, class) => self.complete_class(ty, class),
            }
        }
        self.types.depth -= 1;
        defined
    }

    pub(super) fn complete_later(&mut self, incomplete: Incomplete) {
        self.types.incomplete.push_back(incomplete);
    }

    /// The source type of a collection or object that came from one.
    pub(super) fn source_type(&self, id: TypeId) -> Type {
        self.types.sources[&id]
    }

    /// The id of a type that may have no name in source, such as an optional frame.
    pub(super) fn shape_id(&mut self, shape: bytecode::Type) -> TypeId {
        if let Some(&known) = self.types.by_shape.get(&shape) {
            return known;
        }
        let Ok(id) = self.unit.types.push(shape.clone()) else {
            let message = format!("a value here takes more than {} words of 8 bytes", limits::VALUE_WORDS);
            self.refuse(Code::ValueTooLarge, message, "keep part of it in a class or a list, which takes one word");
            return self.stand_in();
        };
        self.types.by_shape.insert(shape, id);
        id
    }

    pub(super) fn object_type(&mut self, class: ClassId) -> TypeId {
        self.shape_id(bytecode::Type::Object(class))
    }

    pub(super) fn optional_type(&mut self, inner: TypeId) -> TypeId {
        self.shape_id(bytecode::Type::Optional(inner))
    }

    /// The type whose one cell is `scalar`.
    pub(super) fn scalar_type(&mut self, scalar: Scalar) -> TypeId {
        let shape = match scalar {
            Scalar::Int => bytecode::Type::Int,
            Scalar::Float => bytecode::Type::Float,
            Scalar::Bool => bytecode::Type::Bool,
            Scalar::Vector(kind) => bytecode::Type::Vector(kind),
            Scalar::Entity => bytecode::Type::Entity,
            Scalar::Task => bytecode::Type::Task,
            Scalar::Prefab => bytecode::Type::Prefab,
            Scalar::Ref(Referent::String) => bytecode::Type::String,
            Scalar::Ref(Referent::Object(class)) => bytecode::Type::Object(class),
            Scalar::Ref(Referent::Collection(id)) => return id,
            Scalar::Nullable(referent) => bytecode::Type::Optional(self.scalar_type(Scalar::Ref(referent))),
        };
        self.shape_id(shape)
    }

    /// The cells of a value of type `ty`.
    pub(super) fn cells(&mut self, ty: Type) -> &[Scalar] {
        let id = self.type_id(ty);
        self.unit.types.cells(id)
    }

    /// The cells of one value of each type.
    pub(super) fn cells_of(&mut self, types: impl IntoIterator<Item = Type>) -> Vec<Scalar> {
        let ids: Vec<_> = types.into_iter().map(|ty| self.type_id(ty)).collect();
        self.unit.types.cells_of(ids)
    }

    /// The items of a tuple, or the fields of a struct.
    pub(super) fn members(&mut self, ty: Type) -> Rc<[Member]> {
        if let Some(known) = self.types.members.get(&ty) {
            return known.clone();
        }
        let members: Rc<[Member]> = self.lay_out(self.parts_in_place(ty)).into();
        self.types.members.insert(ty, members.clone());
        members
    }

    /// The variant at `position` of the enum `ty`.
    pub(super) fn variant(&mut self, ty: Type, position: u32) -> Rc<VariantShape> {
        if let Some(known) = self.types.variants.get(&(ty, position)) {
            return known.clone();
        }
        let id = self.type_id(ty);
        let home = match &self.unit.types[id] {
            bytecode::Type::Enum(of) => {
                PayloadHome::InPlace(self.unit.types.payload_positions(id, &of.variants[position as usize]))
            }
            _ => PayloadHome::Object(self.class(ClassKey::Variant(ty, position))),
        };
        let fields = &self.variants_of(ty)[position as usize].fields;
        let shape = Rc::new(VariantShape { members: self.lay_out(self.field_types(ty, fields)), home });
        self.types.variants.insert((ty, position), shape.clone());
        shape
    }

    /// Whether `ty` is an enum whose values are objects.
    pub(super) fn is_boxed_enum(&mut self, ty: Type) -> bool {
        self.program.named_kind(ty) == Some(TypeDefKind::Enum) && self.cells(ty)[0] != Scalar::Int
    }

    fn lay_out(&mut self, types: Vec<Type>) -> Vec<Member> {
        let mut end = 0;
        let place = |ty| {
            let start = end;
            end += self.cells(ty).len();
            Member { ty, cells: start..end }
        };
        types.into_iter().map(place).collect()
    }

    /// What a refused type is lowered to. It has one cell, as code that takes it for an optional expects.
    fn stand_in(&mut self) -> TypeId {
        self.shape_id(bytecode::Type::Bool)
    }

    fn add_type(&mut self, ty: Type) -> Option<TypeId> {
        let program = self.program;
        if program.types.size(ty) > MAX_TYPE_SIZE || self.types.depth > MAX_TYPE_SIZE as usize {
            let message = format!("a type here is made of more than {MAX_TYPE_SIZE} other types");
            self.refuse(Code::TypeTooLarge, message, "check for generics that wrap their arguments again and again");
        }
        let kind = program.types.kind(ty);
        if kind.parts().next().is_some() {
            self.count_instance();
        }
        if self.is_refused() && (kind.parts().next().is_some() || program.named(ty).is_some()) {
            return None;
        }
        let shape = match kind {
            TypeKind::Bool => bytecode::Type::Bool,
            TypeKind::Int => bytecode::Type::Int,
            TypeKind::Float => bytecode::Type::Float,
            TypeKind::String => bytecode::Type::String,
            TypeKind::Entity => bytecode::Type::Entity,
            TypeKind::Task => bytecode::Type::Task,
            TypeKind::Prefab => bytecode::Type::Prefab,
            TypeKind::Vector(kind) => bytecode::Type::Vector(vector_kind(kind)),
            TypeKind::Optional(inner) => bytecode::Type::Optional(self.type_id(inner)),
            TypeKind::Tuple(items) => bytecode::Type::Tuple(items.iter().map(|&item| self.type_id(item)).collect()),
            TypeKind::List(_) | TypeKind::Map(..) | TypeKind::Set(_) => {
                let id = self.unit.types.reserve_collection();
                self.complete_later(Incomplete::Collection(ty, id));
                return Some(id);
            }
            TypeKind::Named(def, _) if matches!(program[def].kind, TypeDefKind::Struct | TypeDefKind::Message) => {
                bytecode::Type::Struct(bytecode::StructType {
                    name: self.type_name(ty),
                    doc: program[def].header.doc.clone().unwrap_or_default(),
                    is_message: program[def].kind == TypeDefKind::Message,
                    fields: self.named_members(ty, &program[def].fields),
                })
            }
            TypeKind::Named(def, _) if program[def].kind == TypeDefKind::Enum && !self.contains_itself(ty) => {
                let name = self.type_name(ty);
                let lower_variant = |variant: &hir::Variant| bytecode::Variant {
                    name: program.text(variant.header.name).to_owned(),
                    fields: self.named_members(ty, &variant.fields),
                };
                let variants = program[def].variants.iter().map(lower_variant).collect();
                bytecode::Type::Enum(bytecode::EnumType { name, variants })
            }
            TypeKind::Named(..) | TypeKind::Function(_) | TypeKind::AnyComponent => {
                bytecode::Type::Object(self.class(ClassKey::Source(ty)))
            }
            // There is no value of these types, so they need no cells.
            TypeKind::Never | TypeKind::Error | TypeKind::Generic(_) => bytecode::Type::Struct(bytecode::StructType {
                name: "never".to_owned(),
                doc: String::new(),
                is_message: false,
                fields: Vec::new(),
            }),
        };
        Some(self.shape_id(shape))
    }

    fn complete_collection(&mut self, ty: Type, id: TypeId) {
        let collection = match self.program.types.kind(ty) {
            TypeKind::Map(key, value) => bytecode::Type::Map(self.type_id(key), self.type_id(value)),
            TypeKind::Set(member) => bytecode::Type::Set(self.type_id(member)),
            _ => bytecode::Type::List(self.type_id(self.element_type(ty))),
        };
        self.unit.types.define_collection(id, collection);
    }

    /// The elements of a list, the members of a set, or the values of a map.
    pub(super) fn element_type(&self, collection: Type) -> Type {
        self.program.types.kind(collection).parts().last().unwrap_or(Type::NEVER)
    }

    fn named_members(&mut self, ty: Type, fields: &[FieldId]) -> Vec<bytecode::Member> {
        let lower_field = |&field: &FieldId| bytecode::Member {
            name: self.field_name(field).to_owned(),
            ty: self.type_id(self.program.field_type(ty, field)),
        };
        fields.iter().map(lower_field).collect()
    }

    fn field_types(&self, ty: Type, fields: &[FieldId]) -> Vec<Type> {
        fields.iter().map(|&field| self.program.field_type(ty, field)).collect()
    }

    /// The types that a value of `ty` would hold without a reference in between, if no enum were an object.
    fn parts_in_place(&self, ty: Type) -> Vec<Type> {
        match self.program.types.kind(ty) {
            kind @ (TypeKind::Optional(_) | TypeKind::Tuple(_)) => kind.parts().collect(),
            TypeKind::Named(def, _) => match self.program[def].kind {
                TypeDefKind::Struct | TypeDefKind::Message => self.field_types(ty, &self.program[def].fields),
                _ => self.variants_of(ty).iter().flat_map(|variant| self.field_types(ty, &variant.fields)).collect(),
            },
            _ => Vec::new(),
        }
    }

    fn contains_itself(&self, ty: Type) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = self.parts_in_place(ty);
        while let Some(part) = pending.pop() {
            if part == ty {
                return true;
            }
            // A type that is too large is refused when its turn comes.
            if self.program.types.size(part) <= MAX_TYPE_SIZE && seen.insert(part) {
                pending.extend(self.parts_in_place(part));
            }
        }
        false
    }
}

impl<'p> Lowering<'p> {
    /// The declarations of the variants of `ty`; none unless it is an enum.
    pub(super) fn variants_of(&self, ty: Type) -> &'p [hir::Variant] {
        let program = self.program;
        program.named(ty).map_or(&[], |def| &program[def].variants)
    }
}

fn vector_kind(kind: hir::VectorKind) -> VectorKind {
    match kind {
        hir::VectorKind::Vec2 => VectorKind::Vec2,
        hir::VectorKind::Vec3 => VectorKind::Vec3,
        hir::VectorKind::Vec4 => VectorKind::Vec4,
        hir::VectorKind::Quat => VectorKind::Quat,
        hir::VectorKind::Color => VectorKind::Color,
        hir::VectorKind::IVec2 => VectorKind::IVec2,
        hir::VectorKind::IVec3 => VectorKind::IVec3,
    }
}
