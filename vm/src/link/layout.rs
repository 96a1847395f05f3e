//! Where cells lie in objects, elements and globals, and which of them the collector must follow.

use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, GlobalId, Id, Referent, Scalar, Table, Type, TypeId, Unit, VectorKind};

use crate::heap::{self, List, Map, Shape};

/// The words in front of the fields of a component or a slot: the header, and three that the world keeps.
pub(crate) const PART_WORDS: usize = 4;
/// A key of more words takes fuel to hash.
const MOST_PLAIN_KEY_WORDS: usize = 4;

/// How to get the memory for one kind of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub(crate) header: u64,
    pub(crate) space: u32,
    pub(crate) size: u32,
}

impl Allocation {
    fn in_size_class(shape: Shape, words: usize) -> Self {
        let space = heap::size_class(words * 8);
        Self { header: shape.header(0), space, size: heap::class_size(space as usize) as u32 }
    }

    pub(super) fn of_buffer(words: usize) -> Option<Self> {
        (words * 8 <= heap::LARGEST_PAGED_BLOB).then(|| Self::in_size_class(Shape::Buffer, words))
    }

    /// The object's first word.
    pub fn header(self) -> u64 {
        self.header
    }

    /// The index of the [`Run`](crate::abi::Run) from which it comes.
    pub fn space(self) -> u32 {
        self.space
    }

    /// The bytes by which it moves that run's cursor, which may be more than it uses.
    pub fn size(self) -> u32 {
        self.size
    }
}

/// Cells that lie one after another.
#[derive(Clone, Debug)]
pub struct CellLayout {
    /// The type of each cell.
    pub cells: Box<[Scalar]>,
    /// The word at which each cell lies.
    pub offsets: Box<[u32]>,
    /// The word after the last cell.
    pub words: usize,
    /// The words that hold references.
    pub references: Box<[u32]>,
}

impl CellLayout {
    /// Lays out `cells` from the word `start` on.
    pub fn new(cells: &[Scalar], start: usize) -> Self {
        let mut words = start;
        let offsets: Box<[u32]> = cells
            .iter()
            .map(|cell| {
                words += cell.words();
                (words - cell.words()) as u32
            })
            .collect();
        let references = cells.iter().zip(&offsets).filter_map(|(cell, &at)| cell.referent().map(|_| at)).collect();
        Self { cells: cells.into(), offsets, words, references }
    }
}

/// How one word of a map's key is hashed and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyWord {
    /// By the bits under this mask, which for a reference is by identity.
    Bits(u64),
    /// As a string, or `none`.
    Text,
    /// As an enum that is stored by reference, or `none`.
    Variant,
}

impl KeyWord {
    pub fn is_reference(self) -> bool {
        !matches!(self, Self::Bits(_))
    }

    fn of(unit: &Unit, cells: &[Scalar]) -> Vec<Self> {
        let mut words = Vec::new();
        for &cell in cells {
            match (cell, cell.referent()) {
                (_, Some(Referent::String)) => words.push(Self::Text),
                (_, Some(Referent::Object(class))) if unit.classes[class].role == Role::Enum => {
                    words.push(Self::Variant);
                }
                (Scalar::Vector(VectorKind::Vec3 | VectorKind::IVec3), _) => {
                    words.extend([Self::Bits(u64::MAX), Self::Bits(u32::MAX.into())]);
                }
                _ => words.extend(std::iter::repeat_n(Self::Bits(u64::MAX), cell.words())),
            }
        }
        words
    }
}

pub(crate) struct ClassLayout {
    pub allocation: Allocation,
    pub first_field_word: usize,
    pub value: CellLayout,
    /// For the variant of an enum, the meaning of each of its words as a key, starting with its header.
    pub key_words: Box<[KeyWord]>,
}

pub(crate) struct MapLayout {
    pub key: Box<[KeyWord]>,
    /// See [`Program::plain_key`](super::Program::plain_key).
    pub plain_key: Option<Box<[u64]>>,
    /// The hash, the key and the value.
    pub entry: CellLayout,
}

/// The layout of the objects whose [`Shape`] is a type.
pub(crate) enum TypeLayout {
    List(CellLayout),
    Map(MapLayout),
    /// Any other type, as the world boxes a message: this follows the header.
    Boxed(CellLayout),
}

impl TypeLayout {
    fn new(unit: &Unit, ty: TypeId) -> Self {
        let types = &unit.types;
        let map = |key, value: Option<TypeId>| {
            let entry = CellLayout::new(&types.cells_of([key].into_iter().chain(value)), 1);
            let key = KeyWord::of(unit, types.cells(key));
            let masks = key.iter().map(|word| if let KeyWord::Bits(mask) = *word { Some(mask) } else { None });
            let plain_key = masks.collect::<Option<_>>().filter(|_| key.len() <= MOST_PLAIN_KEY_WORDS);
            Self::Map(MapLayout { key: key.into(), plain_key, entry })
        };
        match types[ty] {
            Type::List(element) => Self::List(CellLayout::new(types.cells(element), 0)),
            Type::Map(key, value) => map(key, Some(value)),
            Type::Set(key) => map(key, None),
            _ => Self::Boxed(CellLayout::new(types.cells(ty), 0)),
        }
    }

    #[inline]
    pub fn allocation(&self, ty: TypeId) -> Allocation {
        let words = match self {
            Self::List(_) => List::WORDS,
            Self::Map(_) => Map::WORDS,
            Self::Boxed(value) => 1 + value.words,
        };
        Allocation::in_size_class(Shape::Typed(ty), words)
    }
}

pub(super) struct Layouts {
    pub classes: Table<ClassId, ClassLayout>,
    pub types: Table<TypeId, TypeLayout>,
    pub globals: CellLayout,
    pub first_global_cells: Table<GlobalId, usize>,
    pub component_sizes: Vec<usize>,
}

impl Layouts {
    pub fn new(unit: &Unit) -> Self {
        // A field lies at one offset in every subclass, so a whole family has the world's words if any member needs them.
        let family = |class| unit.lineage(class).last().unwrap_or(class).index();
        let mut is_part_family = vec![false; unit.classes.len()];
        for (id, class) in unit.classes.iter() {
            is_part_family[family(id)] |= matches!(class.role, Role::Component(_) | Role::Slot { .. });
        }
        let mut component_sizes = Vec::new();
        let classes =
            unit.classes.ids().map(|id| class_layout(unit, id, is_part_family[family(id)], &mut component_sizes));

        let mut global_cells = Vec::new();
        let first_global_cells = unit.globals.values().iter().map(|global| {
            global_cells.extend_from_slice(unit.types.cells(global.ty));
            global_cells.len() - unit.types.cells(global.ty).len()
        });
        Self {
            classes: classes.collect(),
            types: unit.types.table().ids().map(|ty| TypeLayout::new(unit, ty)).collect(),
            first_global_cells: first_global_cells.collect(),
            globals: CellLayout::new(&global_cells, 0),
            component_sizes,
        }
    }
}

fn class_layout(unit: &Unit, class: ClassId, is_part: bool, component_sizes: &mut Vec<usize>) -> ClassLayout {
    let first_field_word = if is_part { PART_WORDS } else { 1 };
    let mut value = CellLayout::new(&unit.class_cells(class), first_field_word);
    if is_part {
        value.references = value.references.iter().copied().chain([crate::world::NEXT_PART as u32]).collect();
    }
    let mut allocation = Allocation::in_size_class(Shape::Instance(class), value.words);
    let mut key_words = vec![KeyWord::Bits(u32::MAX.into())];
    match unit.classes[class].role {
        Role::Component(_) => {
            allocation.space = (heap::SIZE_CLASSES + component_sizes.len()) as u32;
            allocation.size = value.words as u32 * 8;
            component_sizes.push(value.words * 8);
        }
        Role::Enum => {
            key_words.resize(first_field_word, KeyWord::Bits(0));
            key_words.extend(KeyWord::of(unit, &value.cells));
        }
        _ => {}
    }
    ClassLayout { allocation, first_field_word, value, key_words: key_words.into() }
}
