//! Values as C sees them, and their copies to and from [`Dynamic`].

use std::ffi::{CString, c_char};

use gambol::{Dynamic, Entity, Task};

use crate::foreign::{GambolString, array, terminated, utf8};
use crate::functions::{FUNCTIONS, GambolFunction};
use crate::status::{Failure, Outcome};

/// An entity of one world, or zero for none. Once that has been destroyed, the number never names another.
/// A load is the exception: it brings back the numbers of the save, so forget all others then.
pub type GambolEntity = u64;

/// A task of one world, in the same way.
pub type GambolTask = u64;

/// Says which member of a `GambolPayload` is meant. Later versions may add kinds.
pub type GambolKind = u32;

/// `none`, or no result. An optional that is present is its payload.
pub const GAMBOL_NONE: GambolKind = 0;
/// A `bool`, in `boolean`.
pub const GAMBOL_BOOL: GambolKind = 1;
/// An `int`, in `integer`. It can also be given for a `float`.
pub const GAMBOL_INT: GambolKind = 2;
/// A `float`, in `number`.
pub const GAMBOL_FLOAT: GambolKind = 3;
/// A `string`, in `text`.
pub const GAMBOL_STRING: GambolKind = 4;
/// A `vec2`, in `vector`.
pub const GAMBOL_VEC2: GambolKind = 5;
/// A `vec3`, in `vector`.
pub const GAMBOL_VEC3: GambolKind = 6;
/// A `vec4`, `quat` or `color`, in `vector`.
pub const GAMBOL_VEC4: GambolKind = 7;
/// An `ivec2`, in `ivector`.
pub const GAMBOL_IVEC2: GambolKind = 8;
/// An `ivec3`, in `ivector`.
pub const GAMBOL_IVEC3: GambolKind = 9;
/// An `Entity`, in `entity`.
pub const GAMBOL_ENTITY: GambolKind = 10;
/// A `Task`, in `task`.
pub const GAMBOL_TASK: GambolKind = 11;
/// A `Prefab`, whose name is in `text`.
pub const GAMBOL_PREFAB: GambolKind = 12;
/// In `key`: the engine's own key for an object of an `extern class`, or the entity of an `extern component`.
pub const GAMBOL_OBJECT: GambolKind = 13;
/// A tuple, `List` or `Set`, in `items`. A `Map` is a list of pairs.
pub const GAMBOL_LIST: GambolKind = 14;
/// A struct or a message, whose named fields are in `items`.
pub const GAMBOL_STRUCT: GambolKind = 15;
/// A value of an enum, in `variant`.
pub const GAMBOL_VARIANT: GambolKind = 16;
/// A function value of a script, in `function`.
pub const GAMBOL_FUNCTION: GambolKind = 17;
/// An object of a script's class, which cannot cross. The name of its class is in `text`.
pub const GAMBOL_OPAQUE: GambolKind = 18;

/// How deep values may lie inside each other, which also stops one that contains itself.
const DEEPEST_NESTING: usize = 256;

/// A value of any type. Its size will not change.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolValue {
    kind: GambolKind,
    /// The name of the field that it is the value of, or null.
    name: GambolString,
    r#as: GambolPayload,
}

/// The contents of a `GambolValue`.
#[derive(Clone, Copy)]
#[repr(C)]
pub union GambolPayload {
    /// Room for later kinds.
    reserved: [u64; 4],
    boolean: bool,
    integer: i64,
    number: f64,
    text: GambolText,
    vector: [f32; 4],
    ivector: [i32; 4],
    entity: GambolEntity,
    task: GambolTask,
    key: u64,
    items: GambolValues,
    variant: GambolVariant,
    function: GambolFunction,
}

/// Text of `length` bytes, which may hold zeros. When it comes from Gambol, a zero follows it too.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolText {
    data: *const c_char,
    length: usize,
}

/// An array of values. With a `count` of zero, `at` may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolValues {
    at: *const GambolValue,
    count: usize,
}

/// One case of an enum, with its named fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolVariant {
    name: GambolString,
    fields: GambolValues,
}

pub(crate) type Fields = Vec<(String, Dynamic)>;

impl GambolValue {
    pub(crate) fn read(&self) -> Outcome<Dynamic> {
        self.read_at(0)
    }

    fn read_at(&self, depth: usize) -> Outcome<Dynamic> {
        let payload = &self.r#as;
        // SAFETY: C vouches that the kind says which member it has set.
        Ok(unsafe {
            match self.kind {
                GAMBOL_NONE => Dynamic::None,
                GAMBOL_BOOL => Dynamic::Bool(payload.boolean),
                GAMBOL_INT => Dynamic::Int(payload.integer),
                GAMBOL_FLOAT => Dynamic::Float(payload.number),
                GAMBOL_STRING => Dynamic::Text(payload.text.read()?),
                GAMBOL_VEC2 => Dynamic::Vector(payload.lanes(2)),
                GAMBOL_VEC3 => Dynamic::Vector(payload.lanes(3)),
                GAMBOL_VEC4 => Dynamic::Vector(payload.lanes(4)),
                GAMBOL_IVEC2 => Dynamic::IntVector(payload.lanes(2)),
                GAMBOL_IVEC3 => Dynamic::IntVector(payload.lanes(3)),
                GAMBOL_ENTITY => Dynamic::Entity(Entity::from_bits(payload.entity)),
                GAMBOL_TASK => Dynamic::Task(Task::from_bits(payload.task)),
                GAMBOL_PREFAB => Dynamic::Prefab(payload.text.read()?),
                GAMBOL_OBJECT => Dynamic::Handle(payload.key),
                GAMBOL_LIST => Dynamic::List(payload.items.list_at(depth + 1)?),
                GAMBOL_STRUCT => Dynamic::Struct(payload.items.fields_at(depth + 1)?),
                GAMBOL_VARIANT => {
                    let GambolVariant { name, fields } = &payload.variant;
                    Dynamic::Variant(name.get("the name of a variant")?.to_owned(), fields.fields_at(depth + 1)?)
                }
                GAMBOL_FUNCTION => Dynamic::Function((*FUNCTIONS.get(payload.function.id)?).clone()),
                GAMBOL_OPAQUE => Dynamic::Opaque(payload.text.read()?),
                other => return Err(Failure::argument(format_args!("{other} is no `GambolKind`"))),
            }
        })
    }
}

impl GambolPayload {
    /// # Safety
    /// That many lanes of type `T` have been set. The others need not be.
    unsafe fn lanes<T: Copy>(&self, count: usize) -> Vec<T> {
        // SAFETY: as the caller says. Every member of a union begins where the union does.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), count) }.to_vec()
    }
}

impl GambolText {
    fn read(&self) -> Outcome<String> {
        // SAFETY: C vouches for these.
        let bytes = unsafe { array(self.data.cast(), self.length, "a value's text") }?;
        utf8(bytes, "a value's text").map(str::to_owned)
    }
}

impl GambolValues {
    pub(crate) fn list(&self) -> Outcome<Vec<Dynamic>> {
        self.list_at(0)
    }

    pub(crate) fn fields(&self) -> Outcome<Fields> {
        self.fields_at(0)
    }

    fn list_at(&self, depth: usize) -> Outcome<Vec<Dynamic>> {
        self.values(depth)?.iter().map(|value| value.read_at(depth)).collect()
    }

    fn fields_at(&self, depth: usize) -> Outcome<Fields> {
        let field =
            |value: &GambolValue| Ok((value.name.get("the name of a field")?.to_owned(), value.read_at(depth)?));
        self.values(depth)?.iter().map(field).collect()
    }

    fn values(&self, depth: usize) -> Outcome<&[GambolValue]> {
        if depth > DEEPEST_NESTING {
            return Err(Failure::argument("the values lie too deep inside each other"));
        }
        // SAFETY: C vouches for these.
        unsafe { array(self.at, self.count, "an array of values") }
    }
}

/// Owns whatever the values that it has made for C point at. This crate never reads those values back.
#[derive(Default)]
pub(crate) struct Arena {
    texts: Vec<Vec<u8>>,
    names: Vec<CString>,
    arrays: Vec<Vec<GambolValue>>,
    functions: Vec<u64>,
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.functions.iter().for_each(|&id| _ = FUNCTIONS.remove(id));
    }
}

// SAFETY: the pointers in its values lead only to what it owns.
unsafe impl Send for Arena {}

impl Arena {
    pub fn value(&mut self, value: Dynamic) -> GambolValue {
        fn padded<T: Copy + Default>(lanes: &[T]) -> [T; 4] {
            std::array::from_fn(|lane| lanes.get(lane).copied().unwrap_or_default())
        }

        let mut payload = GambolPayload { reserved: [0; 4] };
        let kind;
        match value {
            Dynamic::None => kind = GAMBOL_NONE,
            Dynamic::Bool(it) => (kind, payload.boolean) = (GAMBOL_BOOL, it),
            Dynamic::Int(it) => (kind, payload.integer) = (GAMBOL_INT, it),
            Dynamic::Float(it) => (kind, payload.number) = (GAMBOL_FLOAT, it),
            Dynamic::Text(it) => (kind, payload.text) = (GAMBOL_STRING, self.text(it)),
            Dynamic::Vector(it) => (kind, payload.vector) = (GAMBOL_VEC2 + it.len() as u32 - 2, padded(&it)),
            Dynamic::IntVector(it) => (kind, payload.ivector) = (GAMBOL_IVEC2 + it.len() as u32 - 2, padded(&it)),
            Dynamic::Entity(it) => (kind, payload.entity) = (GAMBOL_ENTITY, it.to_bits()),
            Dynamic::Task(it) => (kind, payload.task) = (GAMBOL_TASK, it.to_bits()),
            Dynamic::Prefab(it) => (kind, payload.text) = (GAMBOL_PREFAB, self.text(it)),
            Dynamic::Handle(it) => (kind, payload.key) = (GAMBOL_OBJECT, it),
            Dynamic::List(it) => (kind, payload.items) = (GAMBOL_LIST, self.list(it)),
            Dynamic::Struct(it) => (kind, payload.items) = (GAMBOL_STRUCT, self.fields(it)),
            Dynamic::Variant(name, fields) => {
                kind = GAMBOL_VARIANT;
                payload.variant = GambolVariant { name: self.name(&name), fields: self.fields(fields) };
            }
            Dynamic::Function(it) => {
                let id = FUNCTIONS.add(it);
                self.functions.push(id);
                (kind, payload.function) = (GAMBOL_FUNCTION, GambolFunction { id });
            }
            Dynamic::Opaque(it) => (kind, payload.text) = (GAMBOL_OPAQUE, self.text(it)),
            other => (kind, payload.text) = (GAMBOL_OPAQUE, self.text(format!("{other:?}"))),
        }
        GambolValue { kind, name: GambolString::NULL, r#as: payload }
    }

    pub fn list(&mut self, items: Vec<Dynamic>) -> GambolValues {
        let values = items.into_iter().map(|item| self.value(item)).collect();
        self.keep(values)
    }

    pub fn name(&mut self, name: &str) -> GambolString {
        self.names.push(terminated(name));
        self.names.last().map_or(GambolString::NULL, |kept| GambolString::of(kept))
    }

    pub fn text(&mut self, text: String) -> GambolText {
        let (length, mut bytes) = (text.len(), text.into_bytes());
        bytes.push(0);
        let data = bytes.as_ptr().cast();
        self.texts.push(bytes);
        GambolText { data, length }
    }

    fn fields(&mut self, fields: Fields) -> GambolValues {
        let values =
            fields.into_iter().map(|(name, it)| GambolValue { name: self.name(&name), ..self.value(it) }).collect();
        self.keep(values)
    }

    fn keep(&mut self, values: Vec<GambolValue>) -> GambolValues {
        let lent = GambolValues { at: values.as_ptr(), count: values.len() };
        self.arrays.push(values);
        lent
    }
}
