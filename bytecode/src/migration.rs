//! What a unit keeps so that a world which was saved under other code can go on under this.
//!
//! Most of that is names, which the other tables hold. The made-up ones are part of the format of saves:
//!
//! | Name | Stands for |
//! |---|---|
//! | `main.Ogre.on enter@wait#2` | the frame of a function at its second call of `wait` |
//! | `main.run#lambda1`, `#bg1`, `#branch1`, `#function1` | a closure, by its place among those of its kind |
//! | `#var<int>` | the box of a captured variable |
//! | `#shared hp<int>` | the slot of a shared field |
//! | `#lost<fn(int)>` | a closure whose code is gone; calling it faults with the text in its one field |
//! | `#callee` | the first field of a frame that waits for another |
//! | `#for1.items`, `#for1.version`, `#for1.entry` | the collection that a frame's outermost loop walks, its version when the loop began, and in a map or set the number of the current entry |

use serde::{Deserialize, Serialize};

use crate::world::Role;
use crate::{ClassId, FunctionId, Literal, Type, TypeId, Unit};

/// The tables that only migration reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Migration {
    /// The module with `main`, if any. It takes the place of that of a save, unless `modules` still has the other.
    pub entry_module: String,
    /// All but the library's.
    pub modules: Vec<String>,
    pub renames: Vec<Rename>,
    /// Every default, but for the constant ones that [`Field::default`](crate::Field::default) holds.
    pub defaults: Vec<FieldDefault>,
    /// For each global, a digest of its initial expression that ignores layout and comments.
    pub fingerprints: Vec<u64>,
    pub routes: Vec<Route>,
}

/// The waits and closures of one function in the order written, each with its class. The closures inside a closure count
/// as those of the outermost function, and its waits as its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Its name, which for a closure is also that of its class.
    pub function: String,
    pub landmarks: Vec<(ClassId, Landmark)>,
}

/// What a wait or closure is known by after an edit. The digests ignore blanks and comments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    /// How the name of its class goes on after the function's, without the number: `@wait` or `#lambda`.
    pub kind: String,
    /// A digest of its source.
    pub text: u32,
    /// Two bits for each of its first words, so that similar sources have many in common.
    pub words: u64,
    /// A digest of the line that leads up to it.
    pub before: u32,
    /// A digest of the line that follows it.
    pub after: u32,
}

impl Landmark {
    /// Whether it is a wait, and not a closure.
    pub fn is_wait(&self) -> bool {
        self.kind.starts_with('@')
    }
}

/// One `@was`. Both names are whole paths without type arguments, such as `main.Ogre.speed`, and name the owner as it is
/// called now. The owner of a shared field's slot is [`SHARED`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rename {
    pub old: String,
    pub new: String,
}

/// Stands for the owner of a slot in a [`Rename`].
pub const SHARED: &str = "#shared";

/// How the name of the box of a captured variable starts.
pub const VARIABLE_BOX: &str = "#var<";

/// How the names of the globals start whose initial expressions are statements typed at a console. Only a reload starts
/// one, so loading a save does not run them again.
pub const STATEMENTS: &str = "#statements";

/// Something that has named fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Record {
    Class(ClassId),
    Struct(TypeId),
    /// The variant at this position of an enum that is stored in place.
    Variant(TypeId, u32),
}

/// What the field at one position of a record starts as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldDefault {
    pub record: Record,
    pub field: u32,
    pub value: Initial,
}

/// A first value. For a shared field it is that of the slot's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Initial {
    Constant(Vec<Literal>),
    /// What `function` gives for the values of the fields at the positions `inputs`. The world checks those against its
    /// parameters at each call.
    Computed {
        function: FunctionId,
        inputs: Vec<u32>,
    },
}

/// The name of the class that stands in for unmatched closures of a function type.
pub fn lost_closure_name(function_type: &str) -> String {
    format!("#lost<{function_type}>")
}

impl Unit {
    /// The name and type of each field of `record`, or `None` if there is no such record.
    pub fn record_fields(&self, record: Record) -> Option<Vec<(&str, TypeId)>> {
        let members = match record {
            Record::Class(class) => {
                return Some(self.classes.get(class)?.fields.iter().map(|field| (&*field.name, field.ty)).collect());
            }
            Record::Struct(ty) | Record::Variant(ty, _) => match (record, self.types.table().get(ty)?) {
                (Record::Struct(_), Type::Struct(of)) => &of.fields,
                (Record::Variant(_, position), Type::Enum(of)) => &of.variants.get(position as usize)?.fields,
                _ => return None,
            },
        };
        Some(members.iter().map(|member| (&*member.name, member.ty)).collect())
    }

    /// If a field of type `ty` is a shared one, the class of its slot and the type of the value in that.
    pub fn slot_of(&self, ty: TypeId) -> Option<(ClassId, TypeId)> {
        let inner = if let Type::Optional(inner) = self.types[ty] { inner } else { ty };
        let Type::Object(id) = self.types[inner] else { return None };
        let class = &self.classes[id];
        matches!(class.role, Role::Slot { .. }).then_some((id, class.fields.get(1)?.ty))
    }
}
