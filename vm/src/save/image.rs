//! A world as plain data, with its own description and no id or address of any program.
//!
//! These types, in postcard's encoding, are the format of a save: any change but a new last variant needs a new version.

use gambol_bytecode::migration::Landmark;
use serde::{Deserialize, Serialize};

use super::error::{LoadError, Loading};
use super::host::KeptCallback;
use super::wire::Reader;
use crate::world::saved::SavedWorld;

/// How deeply a value may nest in place. It bounds the recursion over values and types.
pub(super) const DEEPEST_TYPE: usize = 256;

/// A position in [`Image::types`].
pub(crate) type TypeNumber = u32;
/// A position in [`Image::objects`].
pub(crate) type ObjectNumber = u32;
/// A position in [`Image::texts`].
pub(crate) type TextNumber = u32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Image {
    /// The module with the `main` of the program that wrote it.
    pub entry_module: String,
    /// The old and new name of each `@was` of that program, which therefore must not be followed again.
    pub renames: Vec<(String, String)>,
    /// A type comes after those that it holds in place.
    pub types: Vec<SavedType>,
    pub classes: Vec<SavedClass>,
    /// Those of the functions that its frames and closures are in.
    pub routes: Vec<SavedRoute>,
    /// Each string once.
    pub texts: Vec<String>,
    pub objects: Vec<SavedObject>,
    /// The contents of the objects, one after another.
    pub contents: Vec<u8>,
    pub globals: Vec<SavedGlobal>,
    pub world: SavedWorld,
    /// What the host's hook gave for each of its items.
    pub host_data: Vec<(HostSubject, Vec<u8>)>,
    /// Only a reload has these.
    #[serde(skip)]
    pub callbacks: Vec<KeptCallback>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum HostSubject {
    Object(ObjectNumber),
    /// The wait with this number.
    Wait(u64),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum SavedType {
    Int,
    Float,
    Bool,
    String,
    /// Its name in source, and its number of lanes.
    Vector(String, u8),
    Entity,
    Task,
    Prefab,
    Optional(TypeNumber),
    Tuple(Vec<TypeNumber>),
    Struct(SavedRecord),
    Enum(String, Vec<SavedRecord>),
    List(TypeNumber),
    Map(TypeNumber, TypeNumber),
    Set(TypeNumber),
    /// The name of the declared class, interface or function type.
    Object(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedRecord {
    pub name: String,
    pub fields: Vec<SavedField>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedField {
    pub name: String,
    pub ty: TypeNumber,
    /// If so, a byte in front of each value says whether it is that default.
    pub has_constant_default: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedClass {
    pub record: SavedRecord,
    /// Whether it is a component or a slot, whose contents start with its entity.
    pub is_part: bool,
    /// For a closure, the name of its function type.
    pub signature: Option<String>,
    /// For a closure or a frame, where it is written.
    pub spot: Option<Spot>,
}

/// A [`Route`](gambol_bytecode::migration::Route).
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedRoute {
    pub function: String,
    /// If the function is a closure, where that is written, on an earlier route.
    pub closure: Option<Spot>,
    pub landmarks: Vec<Landmark>,
}

/// A position in [`Image::routes`], and one among the landmarks there.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub route: u32,
    pub position: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SavedObject {
    pub shape: SavedShape,
    /// How many bytes of [`Image::contents`] are its own.
    pub length: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum SavedShape {
    /// An object of the class at this position of [`Image::classes`].
    Instance(u32),
    /// A list, map or set of this type, or one boxed value of it.
    Typed(TypeNumber),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedGlobal {
    pub name: String,
    pub ty: TypeNumber,
    /// That of its initial expression, if it is a `let`.
    pub fingerprint: Option<u64>,
    pub value: Vec<u8>,
}

impl SavedType {
    /// The types that a value holds in place, or for a collection those of its elements.
    fn parts(&self) -> Vec<TypeNumber> {
        match self {
            Self::Optional(inner) | Self::List(inner) | Self::Set(inner) => vec![*inner],
            Self::Map(key, value) => vec![*key, *value],
            Self::Tuple(items) => items.clone(),
            Self::Struct(record) => record.fields.iter().map(|field| field.ty).collect(),
            Self::Enum(_, variants) => variants.iter().flat_map(|it| &it.fields).map(|field| field.ty).collect(),
            _ => Vec::new(),
        }
    }

    fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(..) | Self::Set(_))
    }
}

impl Image {
    /// Checks every number that names a type or a class, after which they can be used as indices, and gives the
    /// contents of each object.
    pub(super) fn checked_contents(&self) -> Loading<Vec<&[u8]>> {
        let exists = |ty: TypeNumber| (ty as usize) < self.types.len();
        let mut depths: Vec<usize> = Vec::new();
        for ty in &self.types {
            let depth_of = |part| match ty.is_collection() {
                true => exists(part).then_some(0),
                false => depths.get(part as usize).map(|depth| depth + 1),
            };
            let depth = ty.parts().into_iter().try_fold(0, |deepest, part| Some(depth_of(part)?.max(deepest)));
            depths.push(depth.filter(|&depth| depth <= DEEPEST_TYPE).ok_or(LoadError::Damaged("a type is unsound"))?);
        }
        let fields = self.classes.iter().flat_map(|class| &class.record.fields).map(|field| field.ty);
        if !fields.chain(self.globals.iter().map(|global| global.ty)).all(exists) {
            return Err(LoadError::Damaged("a field has no type"));
        }
        let mut rest = &self.contents[..];
        let cut = |object: &SavedObject| {
            let has_shape = match object.shape {
                SavedShape::Instance(class) => (class as usize) < self.classes.len(),
                SavedShape::Typed(ty) => exists(ty),
            };
            rest.split_off(..usize::try_from(object.length).ok()?).filter(|_| has_shape)
        };
        self.objects.iter().map(cut).collect::<Option<_>>().ok_or(LoadError::Damaged("an object is unsound"))
    }

    pub(super) fn ty(&self, ty: TypeNumber) -> &SavedType {
        &self.types[ty as usize]
    }

    pub(crate) fn text(&self, text: TextNumber) -> Loading<&str> {
        self.texts.get(text as usize).map(String::as_str).ok_or(LoadError::Damaged("a string is missing"))
    }

    /// Reads past one value. Every value takes a byte at least, so this takes time in proportion to the input.
    pub(super) fn skip(&self, ty: TypeNumber, reader: &mut Reader) -> Loading {
        match self.ty(ty) {
            SavedType::Float => reader.bytes::<8>().map(drop),
            SavedType::Bool => reader.flag().map(drop),
            SavedType::Vector(_, lanes) => (0..*lanes.max(&1)).try_for_each(|_| reader.bytes::<4>().map(drop)),
            SavedType::Entity | SavedType::Task => reader.key().map(drop),
            SavedType::Optional(inner) if reader.flag()? => self.skip(*inner, reader),
            SavedType::Optional(_) => Ok(()),
            SavedType::Tuple(items) if items.is_empty() => reader.flag().map(drop),
            SavedType::Tuple(items) => items.iter().try_for_each(|&item| self.skip(item, reader)),
            SavedType::Struct(record) if record.fields.is_empty() => reader.flag().map(drop),
            SavedType::Struct(record) => self.skip_fields(record, reader),
            SavedType::Enum(_, variants) => {
                self.skip_fields(variants.get(reader.position()? as usize).ok_or(NO_SUCH_VARIANT)?, reader)
            }
            _ => reader.number().map(drop),
        }
    }

    fn skip_fields(&self, record: &SavedRecord, reader: &mut Reader) -> Loading {
        record.fields.iter().try_for_each(|field| {
            let _is_default = field.has_constant_default && reader.flag()?;
            self.skip(field.ty, reader)
        })
    }

    /// A type as source writes it, down to `depth` levels.
    pub(super) fn type_name(&self, ty: TypeNumber, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "..".to_owned() };
        let name = |part: &TypeNumber| self.type_name(*part, depth);
        match self.ty(ty) {
            SavedType::Int => "int".to_owned(),
            SavedType::Float => "float".to_owned(),
            SavedType::Bool => "bool".to_owned(),
            SavedType::String => "string".to_owned(),
            SavedType::Entity => "Entity".to_owned(),
            SavedType::Task => "Task".to_owned(),
            SavedType::Prefab => "Prefab".to_owned(),
            SavedType::Optional(inner) => format!("{}?", name(inner)),
            SavedType::Tuple(items) => format!("({})", items.iter().take(8).map(name).collect::<Vec<_>>().join(", ")),
            SavedType::List(element) => format!("List<{}>", name(element)),
            SavedType::Set(member) => format!("Set<{}>", name(member)),
            SavedType::Map(key, value) => format!("Map<{}, {}>", name(key), name(value)),
            SavedType::Struct(SavedRecord { name, .. })
            | SavedType::Vector(name, _)
            | SavedType::Enum(name, _)
            | SavedType::Object(name) => name.chars().take(200).collect(),
        }
    }
}

pub(super) const NO_SUCH_VARIANT: LoadError = LoadError::Damaged("an enum holds a variant that it does not have");
