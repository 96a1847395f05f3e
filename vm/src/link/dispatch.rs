//! Tables indexed by class id, for method calls and `is` tests.
//!
//! Each covers only the ids from its first class to its last, and is made when first used. Methods of classes, of
//! interfaces and of function types all cost the same: one load of the class id, and one from the table. Nothing here
//! depends on how classes are numbered, so a program can be extended without renumbering the objects of a live world.

use std::sync::OnceLock;

use gambol_bytecode::{ClassId, ClassKind, FunctionId, MethodId, Table, Unit};

/// The function that each class has for one method.
pub struct Dispatch {
    /// The lowest id of a class that has the method.
    pub first_class: u32,
    /// Indexed by class id less `first_class`. The entries of classes that lack the method mean nothing.
    pub functions: Box<[FunctionId]>,
}

impl Dispatch {
    /// The function of a class that has the method.
    #[inline]
    pub fn function(&self, class: ClassId) -> FunctionId {
        self.functions[(class.0 - self.first_class) as usize]
    }
}

/// A set of concrete classes.
pub struct ClassSet {
    /// The lowest id of a member.
    pub first_class: u32,
    /// Indexed by class id less `first_class`. Ids outside it are not members.
    pub members: Box<[bool]>,
}

impl ClassSet {
    /// Whether `class` is a member.
    #[inline]
    pub fn contains(&self, class: ClassId) -> bool {
        self.members.get(class.0.wrapping_sub(self.first_class) as usize) == Some(&true)
    }

    /// The members, in order.
    pub fn iter(&self) -> impl Iterator<Item = ClassId> {
        (self.first_class..).zip(&self.members).filter_map(|(id, &member)| member.then_some(ClassId(id)))
    }
}

/// A sparse list, in order of class, and the dense table that is made from it.
struct Lazy<Entry, Dense> {
    entries: Vec<(ClassId, Entry)>,
    dense: OnceLock<Dense>,
}

impl<Entry: Copy, Dense> Lazy<Entry, Dense> {
    fn new() -> Self {
        Self { entries: Vec::new(), dense: OnceLock::new() }
    }

    #[inline]
    fn get(&self, gap: Entry, make: impl FnOnce(u32, Box<[Entry]>) -> Dense) -> &Dense {
        self.dense.get_or_init(|| {
            let first = self.entries.first().map_or(0, |entry| entry.0.0);
            let mut table = Vec::new();
            for &(class, entry) in &self.entries {
                table.resize((class.0 - first) as usize, gap);
                table.push(entry);
            }
            make(first, table.into())
        })
    }
}

pub(super) struct Hierarchy {
    methods: Table<MethodId, Lazy<FunctionId, Dispatch>>,
    classes: Table<ClassId, Lazy<bool, ClassSet>>,
}

impl Hierarchy {
    pub fn new(unit: &Unit) -> Self {
        let mut methods: Table<_, Lazy<_, _>> = unit.methods.ids().map(|_| Lazy::new()).collect();
        let mut classes: Table<_, Lazy<_, _>> = unit.classes.ids().map(|_| Lazy::new()).collect();
        for (id, class) in unit.classes.iter().filter(|(_, class)| class.kind == ClassKind::Concrete) {
            class.methods.iter().for_each(|&(method, function)| methods[method].entries.push((id, function)));
            unit.supertypes(id).for_each(|above| classes[above].entries.push((id, true)));
        }
        Self { methods, classes }
    }

    pub fn implementations(&self, method: MethodId) -> &[(ClassId, FunctionId)] {
        &self.methods[method].entries
    }

    #[inline]
    pub fn dispatch(&self, method: MethodId) -> &Dispatch {
        self.methods[method].get(FunctionId(u32::MAX), |first_class, functions| Dispatch { first_class, functions })
    }

    #[inline]
    pub fn instances(&self, class: ClassId) -> &ClassSet {
        self.classes[class].get(false, |first_class, members| ClassSet { first_class, members })
    }
}
