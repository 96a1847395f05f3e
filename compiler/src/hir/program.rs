//! The table of every declaration, and look-ups of the library's names.

use gambol_bytecode::migration::STATEMENTS;
use rustc_hash::FxHashMap;

use super::ids::index_by;
use super::{
    Alias, AliasId, Body, BodyId, BodyOrigin, BodyOwner, Constant, ConstantId, Definition, Field, FieldId, Function,
    FunctionId, Generic, GenericId, Global, GlobalId, Handler, HandlerId, Header, Instance, Module, ModuleId, Prefab,
    PrefabId, Table, Test, TestId, Type, TypeDef, TypeDefId, TypeKind, TypeList, Types, Value,
};
use crate::source::{Names, Symbol};

/// Gives the checked code of a [`Program`].
pub trait Bodies {
    /// A body, which is checked now if it has not been yet.
    fn body(&self, id: BodyId) -> &Body;

    /// The value of a body, such as a field's default, if it could be that of a `const`.
    fn constant_value(&self, id: BodyId) -> Option<Value>;
}

/// Every declaration of a package and of the library modules that it can see. Index it with any id.
#[derive(Default)]
pub struct Program {
    /// The text of names.
    pub names: Names,
    /// The types.
    pub types: Types,
    /// The modules.
    pub modules: Table<ModuleId, Module>,
    /// The module that holds `main`, if anything does.
    pub entry: Option<ModuleId>,
    /// Every module, in the order in which globals start: the `core` modules, then the entry's
    /// imports depth first, the entry, and the remaining files by path.
    pub start_order: Vec<ModuleId>,
    /// The declared types and states; those of one module are in source order.
    pub type_defs: Table<TypeDefId, TypeDef>,
    /// The generic parameters.
    pub generics: Table<GenericId, Generic>,
    /// The fields.
    pub fields: Table<FieldId, Field>,
    /// The functions and methods.
    pub functions: Table<FunctionId, Function>,
    /// The hooks and message handlers.
    pub handlers: Table<HandlerId, Handler>,
    /// The top-level variables.
    pub globals: Table<GlobalId, Global>,
    /// The constants.
    pub constants: Table<ConstantId, Constant>,
    /// The type aliases.
    pub aliases: Table<AliasId, Alias>,
    /// The prefabs.
    pub prefabs: Table<PrefabId, Prefab>,
    /// The tests.
    pub tests: Table<TestId, Test>,
    /// Where each body is written.
    pub bodies: Table<BodyId, BodyOrigin>,
    /// The items of the `core` modules that are not `private`.
    pub prelude: FxHashMap<Symbol, Definition>,
    /// The `@builtin` declarations, by the [`builtin_name`](TypeKind::builtin_name) of their type.
    pub builtins: FxHashMap<&'static str, TypeDefId>,
}

index_by! {
    Program:
    ModuleId => modules: Module,
    TypeDefId => type_defs: TypeDef,
    GenericId => generics: Generic,
    FieldId => fields: Field,
    FunctionId => functions: Function,
    HandlerId => handlers: Handler,
    GlobalId => globals: Global,
    ConstantId => constants: Constant,
    AliasId => aliases: Alias,
    PrefabId => prefabs: Prefab,
    TestId => tests: Test,
    BodyId => bodies: BodyOrigin,
}

impl Program {
    /// The text of a name.
    pub fn text(&self, name: Symbol) -> &str {
        &self.names[name]
    }

    /// The `main` of the entry module: a function or task without parameters or result.
    pub fn main(&self) -> Option<FunctionId> {
        match self[self.entry?].items.get(&self.names.get("main")?)? {
            Definition::Function(main) => Some(*main),
            _ => None,
        }
    }

    /// Whether a body is statements that were typed at a console.
    pub fn is_typed_input(&self, owner: BodyOwner) -> bool {
        matches!(owner, BodyOwner::Global(global) if self.text(self[global].header.name).starts_with(STATEMENTS))
    }

    /// The name and place of a definition; modules and generic parameters have none.
    pub fn header(&self, definition: Definition) -> Option<&Header> {
        Some(match definition {
            Definition::Module(_) | Definition::Generic(_) => return None,
            Definition::Type(id) => &self[id].header,
            Definition::Alias(id) => &self[id].header,
            Definition::Function(id) => &self[id].header,
            Definition::Global(id) => &self[id].header,
            Definition::Constant(id) => &self[id].header,
            Definition::Prefab(id) => &self[id].header,
            Definition::Field(id) => &self[id].header,
            Definition::Variant(id, position) => &self[id].variants[position as usize].header,
        })
    }

    /// The declaration of a named or built-in type, with its type arguments.
    pub fn declaration(&self, ty: Type) -> Option<(TypeDefId, TypeList)> {
        match self.types.kind(ty) {
            TypeKind::Named(def, arguments) => Some((def, arguments)),
            kind => Some((*self.builtins.get(kind.builtin_name()?)?, kind.parts().collect())),
        }
    }

    /// An item of the `core` modules, `@internal` or not.
    pub fn library_item(&self, name: &str) -> Option<Definition> {
        self.prelude.get(&self.names.get(name)?).copied()
    }

    /// A free function of the `core` modules, such as `text_add`.
    pub fn library_function(&self, name: &str) -> Option<FunctionId> {
        match self.library_item(name)? {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    /// A method or static function of `ty` that has no generic parameters of its own, such as a
    /// map's `at` or a struct's `to_string`. It is the one that runs when the type is exactly `ty`.
    pub fn method(&self, ty: Type, name: &str) -> Option<Instance> {
        let found = self.find_function(ty, self.names.get(name)?)?;
        (found.arguments.len() == self[found.function].generics.len()).then_some(found)
    }
}
