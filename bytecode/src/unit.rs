//! A compiled package: its tables of types, classes, functions, globals and imports.

use serde::{Deserialize, Serialize};

use crate::migration::Migration;
use crate::world::{Export, Prefab, Role, TaskProtocol};
use crate::*;

/// A compiled package. Nothing in it is trusted until it has been verified.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub types: Types,
    pub classes: Table<ClassId, Class>,
    pub methods: Table<MethodId, Method>,
    pub functions: Table<FunctionId, Function>,
    /// In the order in which they start.
    pub globals: Table<GlobalId, Global>,
    pub imports: Table<ImportId, Import>,
    pub strings: Table<StringId, String>,
    pub sites: Table<SiteId, Site>,
    pub prefabs: Table<PrefabId, Prefab>,
    pub migration: Migration,
    pub exports: Vec<host::ExportedFunction>,
    pub function_types: Vec<host::FunctionType>,
    /// The classes and components that the [host](crate::host#classes-of-the-host) provides.
    pub externs: Vec<ClassId>,
    pub packages: Table<PackageId, host::Package>,
    /// Present if any function waits.
    pub tasks: Option<TaskProtocol>,
    /// An [entry](crate::world#entries) without parameters.
    pub main: Option<FunctionId>,
    pub tests: Vec<Test>,
}

/// A class or an interface. A function type is an interface with one method, and a closure a class that implements it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// The name with its module and type arguments, such as `creeps.Health` or `main.Pool<int>`.
    pub name: String,
    pub doc: String,
    pub kind: ClassKind,
    /// Not an interface, and absent for one.
    pub base: Option<ClassId>,
    /// Every interface that it implements or extends, directly or not, those of its base included.
    pub interfaces: Vec<ClassId>,
    /// Every field, those of its base first and with the same types and mutability. An interface has none.
    pub fields: Vec<Field>,
    /// For a concrete class, its function for every method of itself and its supertypes, sorted by method. The
    /// function's first parameter is this class or a supertype, and the rest of its signature is the method's.
    pub methods: Vec<(MethodId, FunctionId)>,
    pub role: Role,
}

/// Whether a class can be built, and whether it has fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClassKind {
    Concrete,
    Abstract,
    Interface,
}

/// A field of a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub ty: TypeId,
    /// If not, its cells keep the values that `New` gave them, and passes may rely on that.
    pub mutable: bool,
    /// The cells of its default, if that is a constant. For a shared field, those of the slot's value.
    pub default: Option<Vec<Literal>>,
    pub export: Option<Box<Export>>,
}

/// A method whose function depends on the class of the receiver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    /// The class or interface that first declares it, which is the type of the receiver.
    pub owner: ClassId,
    /// The parameters after the receiver.
    pub parameters: Vec<Scalar>,
    pub results: Vec<Scalar>,
}

/// A top-level `let` or `var`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    /// The name with its module.
    pub name: String,
    pub ty: TypeId,
    pub mutable: bool,
    /// Takes nothing, and gives the cells of the first value.
    pub start: FunctionId,
}

/// A function that the unit needs from outside. The linker finds it by name and checks these types against it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    /// A primitive's bare name, or a host function's name with its module.
    pub name: String,
    /// The type arguments of a generic primitive, in the order declared.
    pub type_arguments: Vec<TypeId>,
    pub parameters: Vec<TypeId>,
    pub result: TypeId,
    /// A hint for the optimiser, which no back end trusts: the call changes nothing that a script can read, and runs no
    /// script code. It may still fault.
    pub pure: bool,
}

/// One frame of a stack trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The function as a script's author knows it, such as `Health.on Damage`.
    pub function: StringId,
    /// The path of the source file; empty once stripped.
    pub file: StringId,
    /// From 1; 0 once stripped.
    pub line: u32,
    /// From 1, in Unicode scalar values; 0 once stripped.
    pub column: u32,
    /// The package whose code this is, unless that is the program's own or the library. Stripping keeps it.
    pub package: Option<PackageId>,
    /// The call at which this code was inlined. It is an earlier site.
    pub inlined_at: Option<SiteId>,
}

/// A `test` block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub module: String,
    pub name: String,
    /// An [entry](crate::world#entries) without parameters.
    pub function: FunctionId,
}

impl Class {
    /// The name as source writes it in its own module: `Pool<int>` for `main.Pool<int>`.
    pub fn short_name(&self) -> &str {
        Unit::short_name(&self.name)
    }

    /// The function that objects of this class have for `method`.
    pub fn implementation(&self, method: MethodId) -> Option<FunctionId> {
        self.methods.binary_search_by_key(&method, |entry| entry.0).ok().map(|found| self.methods[found].1)
    }
}

impl Unit {
    /// A qualified name without its module.
    pub fn short_name(name: &str) -> &str {
        let before_arguments = name.find(['<', '(']).unwrap_or(name.len());
        name[..before_arguments].rfind('.').map_or(name, |dot| &name[dot + 1..])
    }

    /// The dependency or mod that declares the item with this qualified name.
    pub fn package_of(&self, name: &str) -> Option<PackageId> {
        self.packages.iter().find(|(_, package)| host::is_within(name, &package.name)).map(|(id, _)| id)
    }

    /// Whether a mod declares the item with this qualified name.
    pub fn is_from_mod(&self, name: &str) -> bool {
        self.package_of(name).is_some_and(|package| self.packages[package].is_mod)
    }

    /// The cells of an object of `class`, as `New`, `GetField` and `SetField` count them.
    pub fn class_cells(&self, class: ClassId) -> Vec<Scalar> {
        self.types.cells_of(self.classes[class].fields.iter().map(|field| field.ty))
    }

    /// The number of the first cell of the field at position `field` of `class`.
    pub fn first_cell(&self, class: ClassId, field: usize) -> usize {
        self.classes[class].fields[..field].iter().map(|earlier| self.types.cells(earlier.ty).len()).sum()
    }

    /// `class`, then its base, and so on up.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].base)
    }

    /// `class`, and every class and interface above it.
    pub fn supertypes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.lineage(class).chain(self.classes[class].interfaces.iter().copied())
    }

    /// Whether every `class` is an `other`.
    pub fn is_subclass(&self, class: ClassId, other: ClassId) -> bool {
        self.supertypes(class).any(|above| above == other)
    }

    /// Whether every value of type `from` is a value of type `to`.
    pub fn is_assignable(&self, from: Scalar, to: Scalar) -> bool {
        match (from, to) {
            (Scalar::Ref(from), Scalar::Ref(to) | Scalar::Nullable(to))
            | (Scalar::Nullable(from), Scalar::Nullable(to)) => match (from, to) {
                (Referent::Object(from), Referent::Object(to)) => self.is_subclass(from, to),
                _ => from == to,
            },
            _ => from == to,
        }
    }
}
