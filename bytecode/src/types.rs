//! Types, and how a value of each is spread over cells.
//!
//! There are two levels. A [`Type`] is what the source says, names included, and describes everything that is stored:
//! fields, globals and elements. A [`Scalar`] is what fits in one register or one *cell* of an object, and is all that
//! instructions deal in. [`Types::cells`] goes from the first to the second:
//!
//! - A tuple or struct is the cells of its members, in order, so `()` has none.
//! - An optional reference is one nullable cell. Any other optional is a `bool`, then the payload.
//! - An enum is an `int` (the variant's position), then payload cells, which variants share where their scalars agree.
//!
//! References in a payload are nullable, and an unused payload cell is zero. No cell ever changes its scalar, so the
//! collector needs no tags, and reading the wrong variant's payload is harmless.

use serde::{Deserialize, Serialize};

use crate::{ClassId, Id, Table, TypeId, limits};

/// A type of the source language, with its type arguments filled in.
///
/// Function types, and enums that contain themselves, are classes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Int,
    Float,
    Bool,
    String,
    Vector(VectorKind),
    Entity,
    Task,
    Prefab,
    Optional(TypeId),
    Tuple(Vec<TypeId>),
    Struct(StructType),
    Enum(EnumType),
    List(TypeId),
    Map(TypeId, TypeId),
    Set(TypeId),
    Object(ClassId),
}

/// A struct or a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StructType {
    /// The name with its module and type arguments, such as `rules.Damage`.
    pub name: String,
    pub doc: String,
    pub is_message: bool,
    pub fields: Vec<Member>,
}

/// An enum that is stored in place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EnumType {
    /// The name with its module and type arguments.
    pub name: String,
    pub variants: Vec<Variant>,
}

/// One case of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub fields: Vec<Member>,
}

/// A field of a struct or variant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
}

/// The values with 32-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VectorKind {
    Vec2,
    Vec3,
    Vec4,
    Quat,
    Color,
    IVec2,
    IVec3,
}

impl VectorKind {
    /// The number of lanes. Lanes past these may hold anything, and nothing may depend on them.
    #[inline]
    pub fn lanes(self) -> usize {
        match self {
            Self::Vec2 | Self::IVec2 => 2,
            Self::Vec3 | Self::IVec3 => 3,
            Self::Vec4 | Self::Quat | Self::Color => 4,
        }
    }

    /// What a lane reads as: `Int` or `Float`.
    #[inline]
    pub fn lane(self) -> Scalar {
        if matches!(self, Self::IVec2 | Self::IVec3) { Scalar::Int } else { Scalar::Float }
    }

    /// The type's name in source.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
            Self::Vec4 => "vec4",
            Self::Quat => "quat",
            Self::Color => "color",
            Self::IVec2 => "ivec2",
            Self::IVec3 => "ivec3",
        }
    }
}

/// The type of one register or cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Int,
    Float,
    /// A whole word that is 0 or 1.
    Bool,
    Vector(VectorKind),
    Entity,
    Task,
    Prefab,
    Ref(Referent),
    /// A reference or `none`, which is zero.
    Nullable(Referent),
}

/// What a reference points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Referent {
    String,
    /// A list, map or set of exactly this type.
    Collection(TypeId),
    /// An object of this class, or of one that extends or implements it.
    Object(ClassId),
}

impl Scalar {
    /// A string that is never `none`.
    pub const STRING: Self = Self::Ref(Referent::String);

    /// An object of `class` that is never `none`.
    pub fn object(class: ClassId) -> Self {
        Self::Ref(Referent::Object(class))
    }

    /// The 64-bit words that a cell of this type takes.
    #[inline]
    pub fn words(self) -> usize {
        match self {
            Self::Vector(kind) if kind.lanes() > 2 => 2,
            _ => 1,
        }
    }

    /// What this points at, if it is a reference, nullable or not.
    pub fn referent(self) -> Option<Referent> {
        match self {
            Self::Ref(referent) | Self::Nullable(referent) => Some(referent),
            _ => None,
        }
    }

    /// The nearest type of which zero is a value: a reference becomes nullable, and the rest stay.
    pub fn zeroable(self) -> Self {
        self.referent().map_or(self, Self::Nullable)
    }

    /// The 64-bit words that `cells` take together.
    pub fn total_words(cells: &[Self]) -> usize {
        cells.iter().map(|cell| cell.words()).sum()
    }
}

/// Why a type cannot be added to a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeError {
    /// It takes more than [`limits::VALUE_WORDS`].
    TooWide,
    /// It holds, in place, a type that is not in the table yet.
    Unordered,
}

impl std::fmt::Display for TypeError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooWide => write!(f, "a value takes more than {} words", limits::VALUE_WORDS),
            Self::Unordered => f.write_str("a type contains itself or a later type"),
        }
    }
}

/// A unit's types, each with its cells.
///
/// A type comes after those that it holds in place, so no value contains itself. Only a collection may name a later
/// type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Type>", into = "Vec<Type>")]
pub struct Types {
    types: Table<TypeId, Type>,
    cells: Table<TypeId, Box<[Scalar]>>,
}

impl Types {
    /// Adds a type. Types are compared by id, so the caller must add each only once.
    pub fn push(&mut self, ty: Type) -> Result<TypeId, TypeError> {
        let cells = self.spread(&ty)?;
        self.cells.push(cells.into());
        Ok(self.types.push(ty))
    }

    /// Adds a collection whose elements are not known yet, as in `struct Node { let children: List<Node> }`.
    pub fn reserve_collection(&mut self) -> TypeId {
        let id = TypeId::from_index(self.types.len());
        self.cells.push([Scalar::Ref(Referent::Collection(id))].into());
        self.types.push(Type::List(id))
    }

    /// Says which list, map or set a reserved id stands for.
    pub fn define_collection(&mut self, id: TypeId, collection: Type) {
        debug_assert!(matches!(collection, Type::List(_) | Type::Map(..) | Type::Set(_)));
        self.types[id] = collection;
    }

    /// The types themselves.
    pub fn table(&self) -> &Table<TypeId, Type> {
        &self.types
    }

    /// The cells of a value of type `id`.
    pub fn cells(&self, id: TypeId) -> &[Scalar] {
        &self.cells[id]
    }

    /// The cells of one value of each type, one after another.
    pub fn cells_of(&self, ids: impl IntoIterator<Item = TypeId>) -> Vec<Scalar> {
        ids.into_iter().flat_map(|id| self.cells(id)).copied().collect()
    }

    /// Whether `id?` is one nullable cell, with no `bool` in front.
    pub fn is_reference(&self, id: TypeId) -> bool {
        matches!(self.types[id], Type::String | Type::List(_) | Type::Map(..) | Type::Set(_) | Type::Object(_))
    }

    /// For each cell of the fields of `variant`, its position among the cells of the enum `id`.
    pub fn payload_positions(&self, id: TypeId, variant: &Variant) -> Vec<usize> {
        place_payload(&mut self.cells(id).to_vec(), &self.cells_of(variant.fields.iter().map(|field| field.ty)))
    }

    fn spread(&self, ty: &Type) -> Result<Vec<Scalar>, TypeError> {
        let own_id = TypeId::from_index(self.types.len());
        let cells = match ty {
            Type::Int => vec![Scalar::Int],
            Type::Float => vec![Scalar::Float],
            Type::Bool => vec![Scalar::Bool],
            Type::String => vec![Scalar::STRING],
            Type::Vector(kind) => vec![Scalar::Vector(*kind)],
            Type::Entity => vec![Scalar::Entity],
            Type::Task => vec![Scalar::Task],
            Type::Prefab => vec![Scalar::Prefab],
            Type::List(_) | Type::Map(..) | Type::Set(_) => vec![Scalar::Ref(Referent::Collection(own_id))],
            Type::Object(class) => vec![Scalar::object(*class)],
            Type::Tuple(items) => self.concatenate(items.iter().copied())?,
            Type::Struct(of) => self.concatenate(of.fields.iter().map(|field| field.ty))?,
            Type::Optional(inner) => {
                let payload = self.concatenate([*inner])?.into_iter().map(Scalar::zeroable);
                (!self.is_reference(*inner)).then_some(Scalar::Bool).into_iter().chain(payload).collect()
            }
            Type::Enum(of) => {
                let mut cells = vec![Scalar::Int];
                for variant in &of.variants {
                    place_payload(&mut cells, &self.concatenate(variant.fields.iter().map(|field| field.ty))?);
                    check_width(&cells)?;
                }
                cells
            }
        };
        check_width(&cells).map(|()| cells)
    }

    fn concatenate(&self, members: impl IntoIterator<Item = TypeId>) -> Result<Vec<Scalar>, TypeError> {
        let mut cells = Vec::new();
        for member in members {
            cells.extend(self.cells.get(member).ok_or(TypeError::Unordered)?);
            if cells.len() > limits::VALUE_WORDS {
                return Err(TypeError::TooWide);
            }
        }
        Ok(cells)
    }
}

fn check_width(cells: &[Scalar]) -> Result<(), TypeError> {
    if Scalar::total_words(cells) > limits::VALUE_WORDS { Err(TypeError::TooWide) } else { Ok(()) }
}

/// Gives each cell of one variant's payload the first cell of the enum that has its scalar and that the variant has
/// not taken yet, adding cells where there is none.
fn place_payload(cells: &mut Vec<Scalar>, payload: &[Scalar]) -> Vec<usize> {
    let mut positions: Vec<usize> = Vec::with_capacity(payload.len());
    for wanted in payload.iter().map(|cell| cell.zeroable()) {
        let after = positions.iter().rev().find(|&&taken| cells[taken] == wanted).map_or(1, |taken| taken + 1);
        let position = (after..cells.len()).find(|&free| cells[free] == wanted).unwrap_or_else(|| {
            cells.push(wanted);
            cells.len() - 1
        });
        positions.push(position);
    }
    positions
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl TryFrom<Vec<Type>> for Types {
    type Error = TypeError;

    fn try_from(list: Vec<Type>) -> Result<Self, TypeError> {
        let mut types = Self::default();
        for ty in list {
            types.push(ty)?;
        }
        Ok(types)
    }
}

impl From<Types> for Vec<Type> {
    fn from(types: Types) -> Self {
        types.types.into_values()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variant(fields: &[TypeId]) -> Variant {
        Variant { name: String::new(), fields: fields.iter().map(|&ty| Member { name: String::new(), ty }).collect() }
    }

    #[test]
    fn only_an_optional_reference_goes_without_a_flag() {
        let mut types = Types::default();
        let string = types.push(Type::String).unwrap();
        let maybe = types.push(Type::Optional(string)).unwrap();
        let twice = types.push(Type::Optional(maybe)).unwrap();
        assert_eq!(types.cells(maybe), [Scalar::Nullable(Referent::String)]);
        assert_eq!(types.cells(twice), [Scalar::Bool, Scalar::Nullable(Referent::String)]);
    }

    #[test]
    fn variants_share_cells_of_one_scalar() {
        let mut types = Types::default();
        let [int, float] = [Type::Int, Type::Float].map(|ty| types.push(ty).unwrap());
        let variants = vec![variant(&[]), variant(&[float]), variant(&[int, float, float])];
        let shape = types.push(Type::Enum(EnumType { name: String::new(), variants: variants.clone() })).unwrap();
        assert_eq!(types.cells(shape), [Scalar::Int, Scalar::Float, Scalar::Int, Scalar::Float]);
        assert_eq!(types.payload_positions(shape, &variants[2]), [2, 1, 3]);
    }

    #[test]
    fn a_value_neither_contains_itself_nor_doubles_for_ever() {
        let mut types = Types::default();
        assert_eq!(types.push(Type::Optional(TypeId(0))), Err(TypeError::Unordered));
        let int = types.push(Type::Int).unwrap();
        let doubled = (0..20).try_fold(int, |half, _| types.push(Type::Tuple(vec![half, half])));
        assert_eq!(doubled, Err(TypeError::TooWide));
    }
}
