//! The linker: turns a verified unit into a [`Program`], with every offset, dispatch table and import worked out.
//!
//! A bundle holds names and types but no layout, so all of this may change without changing the format.

mod calls;
mod dispatch;
mod imports;
mod layout;
mod roles;
mod shortcuts;

use std::fmt;
use std::sync::OnceLock;

use gambol_bytecode::{ClassId, FunctionId, GlobalId, ImportId, MethodId, StringId, Table, TypeId, Unit, Verified};

use self::calls::CallFacts;
use self::dispatch::Hierarchy;
pub use self::dispatch::{ClassSet, Dispatch};
pub use self::imports::{Effects, LinkedImport, NativeCode};
pub(crate) use self::imports::{Pattern, Signature};
use self::layout::Layouts;
pub use self::layout::{Allocation, CellLayout};
pub(crate) use self::layout::{ClassLayout, KeyWord, MapLayout, PART_WORDS, TypeLayout};
pub use self::roles::Receptions;
pub(crate) use self::roles::{ComponentInfo, Entry, Reception, Roles, StatesInfo};
use crate::heap::{Characters, List, StaticStr, Str};
use crate::host::{Bindings, Linked};
use crate::native::Natives;
use crate::save::Catalogue;

/// Choices that are fixed when a program is linked.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Whether code counts its fuel. It costs a little speed, and a world with a budget of fuel needs it.
    pub metered: bool,
}

/// Why a unit cannot run here: every import that the host lacks, types differently or does not grant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkError {
    problems: Vec<String>,
}

impl LinkError {
    /// A sentence for each thing that is wrong.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.join("\n"))
    }
}

impl std::error::Error for LinkError {}

/// A program that is ready to run. It never changes, so any number of worlds on any threads can share it.
pub struct Program {
    unit: Verified,
    options: LinkOptions,
    layouts: Layouts,
    hierarchy: Hierarchy,
    imports: Table<ImportId, LinkedImport>,
    strings: Table<StringId, StaticStr>,
    empty_string: StaticStr,
    pub(crate) characters: Characters,
    calls: CallFacts,
    pub(crate) roles: Roles,
    catalogue: OnceLock<Catalogue>,
    pub(crate) host: Linked,
}

impl Program {
    /// Links `unit` against the runtime's own primitives and `natives`.
    pub fn link(unit: Verified, natives: &Natives, options: LinkOptions) -> Result<Self, LinkError> {
        Self::link_with_host(unit, natives, &Bindings::default(), options)
    }

    /// Links `unit` against those, and against what a host offers.
    pub fn link_with_host(
        unit: Verified,
        natives: &Natives,
        bindings: &Bindings,
        options: LinkOptions,
    ) -> Result<Self, LinkError> {
        let too_long = || LinkError { problems: vec!["a string constant is too long".into()] };
        let hierarchy = Hierarchy::new(&unit);
        let layouts = Layouts::new(&unit);
        let mut problems = Vec::new();
        let mut host = Linked::new(&unit, bindings, &mut problems);
        let shortcut_of = |import: &_| shortcuts::of(import, &unit, &layouts, &hierarchy);
        let imports =
            imports::link(&unit, natives, shortcut_of, |id| host.link_import(&unit, bindings, id), &mut problems);
        if !problems.is_empty() {
            problems.dedup();
            return Err(LinkError { problems });
        }
        let strings = unit.strings.values().iter().map(|text| StaticStr::new(text)).collect::<Option<_>>();
        Ok(Self {
            options,
            strings: strings.ok_or_else(too_long)?,
            empty_string: StaticStr::new("").ok_or_else(too_long)?,
            characters: Characters::new(),
            calls: CallFacts::new(&unit, &hierarchy, &imports),
            roles: Roles::new(&unit, &layouts),
            catalogue: OnceLock::new(),
            host,
            layouts,
            hierarchy,
            imports,
            unit,
        })
    }

    /// The unit that it was linked from.
    #[inline]
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Whether its code counts fuel. If not, a back end drops every `Spend`.
    pub fn is_metered(&self) -> bool {
        self.options.metered
    }

    /// Where the cells of an object of `class` lie, from the start of the object. Subclasses agree with it.
    #[inline]
    pub fn field_layout(&self, class: ClassId) -> &CellLayout {
        &self.layouts.classes[class].value
    }

    /// How `New` gets the memory for `class`. The words between the header and [`Self::first_field_word`] start as zero.
    #[inline]
    pub fn class_allocation(&self, class: ClassId) -> Allocation {
        self.layouts.classes[class].allocation
    }

    /// The word of an object of `class` at which its fields start.
    #[inline]
    pub fn first_field_word(&self, class: ClassId) -> usize {
        self.layouts.classes[class].first_field_word
    }

    /// How `NewCollection` gets the memory for a list, map or set. All words after the header start as zero.
    #[inline]
    pub fn collection_allocation(&self, ty: TypeId) -> Allocation {
        self.type_layout(ty).allocation(ty)
    }

    /// Where the cells of one element of the list type `list` lie. Elements follow each other without gaps.
    #[inline]
    pub fn element_layout(&self, list: TypeId) -> &CellLayout {
        match self.type_layout(list) {
            TypeLayout::List(element) => element,
            _ => unreachable!("the verifier lets only a list be used as one"),
        }
    }

    /// How to get the first buffer of a list of the type `list`, and its capacity, unless it is too large for a run.
    pub fn first_buffer(&self, list: TypeId) -> Option<(Allocation, usize)> {
        let words = 1 + List::LEAST_CAPACITY * self.element_layout(list).words;
        Allocation::of_buffer(words).map(|allocation| (allocation, List::LEAST_CAPACITY))
    }

    /// Where the cells of the key, and then of the value, lie in one entry of a map or set.
    pub fn entry_layout(&self, map: TypeId) -> &CellLayout {
        &self.map_layout(map).entry
    }

    /// If the keys of a map or set are *plain*, which is a few words that are compared as bits, the mask of each word.
    pub fn plain_key(&self, map: TypeId) -> Option<&[u64]> {
        self.map_layout(map).plain_key.as_deref()
    }

    /// The word among the globals at which one cell of `global` lies.
    pub fn global_word(&self, global: GlobalId, cell: u32) -> usize {
        let layout = &self.layouts.globals;
        layout.offsets[self.layouts.first_global_cells[global] + cell as usize] as usize
    }

    /// If `import` is `send`, what takes its message. Its arguments are then an entity and the cells of that.
    pub fn receptions_of_send(&self, import: ImportId) -> Option<&Receptions> {
        shortcuts::message_sent_by(&self.unit().imports[import]).map(|message| self.receptions(message))
    }

    #[inline]
    pub(crate) fn receptions(&self, message: TypeId) -> &Receptions {
        self.roles.receptions(self.unit(), message, || self.host.listeners.contains_key(&(message, true)))
    }

    /// Whether `function` can run while globals are still starting. No other function needs to check for that.
    pub fn may_run_early(&self, function: FunctionId) -> bool {
        self.calls.may_run_early[function]
    }

    /// Whether the collector can run during a call of `function`.
    pub fn may_collect(&self, function: FunctionId) -> bool {
        self.calls.may_collect[function]
    }

    /// Whether the collector can run during a call of `method`, on any class.
    pub fn method_may_collect(&self, method: MethodId) -> bool {
        self.calls.method_may_collect[method]
    }

    /// Every concrete class that has `method`, in order, with its function.
    pub fn implementations(&self, method: MethodId) -> &[(ClassId, FunctionId)] {
        self.hierarchy.implementations(method)
    }

    /// The table by which `CallMethod` finds its function. It lies at one address for as long as the program lives.
    #[inline]
    pub fn dispatch(&self, method: MethodId) -> &Dispatch {
        self.hierarchy.dispatch(method)
    }

    /// The concrete classes whose objects are a `class`. It lies at one address for as long as the program lives.
    #[inline]
    pub fn instances(&self, class: ClassId) -> &ClassSet {
        self.hierarchy.instances(class)
    }

    /// The primitive behind an import. It lies at one address for as long as the program lives.
    #[inline]
    pub fn import(&self, import: ImportId) -> &LinkedImport {
        &self.imports[import]
    }

    /// The word that refers to a string constant, in every world.
    pub fn string_word(&self, string: StringId) -> u64 {
        self.strings[string].get().object().to_word()
    }

    /// The address of the constant strings of each ASCII character, which lie one after another.
    pub fn characters(&self) -> u64 {
        self.characters.get(0).object().to_word()
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| Catalogue::new(&self.unit))
    }

    pub(crate) fn empty_string(&self) -> Str {
        self.empty_string.get()
    }

    #[inline]
    pub(crate) fn class(&self, class: ClassId) -> &ClassLayout {
        &self.layouts.classes[class]
    }

    #[inline]
    pub(crate) fn type_layout(&self, ty: TypeId) -> &TypeLayout {
        &self.layouts.types[ty]
    }

    #[inline]
    pub(crate) fn map_layout(&self, ty: TypeId) -> &MapLayout {
        match self.type_layout(ty) {
            TypeLayout::Map(map) => map,
            _ => unreachable!("the linker lets only a map or set be used as one"),
        }
    }

    pub(crate) fn global_words(&self) -> usize {
        self.layouts.globals.words
    }

    pub(crate) fn global_references(&self) -> &[u32] {
        &self.layouts.globals.references
    }

    /// The cell size of each space after the size classes.
    pub(crate) fn component_sizes(&self) -> impl Iterator<Item = usize> {
        self.layouts.component_sizes.iter().copied()
    }
}
