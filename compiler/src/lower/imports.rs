//! What the unit needs from outside: the library's primitives, the world's, and the host's functions.

use gambol_bytecode::{Import, ImportId, Scalar, TypeId};

use super::Lowering;
use crate::hir::{Implementation, Instance, Receiver, Type};

/// A primitive of the runtime that has no declaration in the library; see [`gambol_bytecode::world`].
#[derive(Clone, Copy)]
pub(super) struct Primitive {
    name: &'static str,
    pub result: Type,
    pure: bool,
}

impl Primitive {
    pub const TEXT_CONCAT: Self = Self::pure("text_concat", Type::STRING);
    pub const TASK_START: Self = Self::acting("task_start", Type::TASK);
    pub const TASK_START_IN: Self = Self::acting("task_start_in", Type::TASK);
    pub const TASK_START_IN_STATE: Self = Self::acting("task_start_in_state", Type::TASK);
    pub const TASK_CHECK_RECEIVER: Self = Self::acting("task_check_receiver", Type::BOOL);
    pub const WAIT_GROUP: Self = Self::acting("wait_group", Type::BOOL);
    pub const GROUP_LEAVE: Self = Self::acting("group_leave", Type::UNIT);
    pub const ENTITY_SPAWN: Self = Self::acting("entity_spawn", Type::ENTITY);
    pub const ENTITY_SPAWN_OF: Self = Self::acting("entity_spawn_of", Type::ENTITY);
    pub const ENTITY_SLOTS: Self = Self::acting("entity_slots", Type::UNIT);
    pub const ENTITY_ADD: Self = Self::acting("entity_add", Type::UNIT);
    pub const PREFAB_DRAFT: Self = Self::acting("prefab_draft", Type::UNIT);
    pub const PREFAB_BUILD: Self = Self::acting("prefab_build", Type::UNIT);
    pub const COMPONENT_ENTITY: Self = Self::pure("component_entity", Type::ENTITY);
    pub const COMPONENT_ALIVE: Self = Self::pure("component_alive", Type::BOOL);
    pub const SLOT_CHANGED: Self = Self::acting("slot_changed", Type::UNIT);
    pub const STATE_GOTO: Self = Self::acting("state_goto", Type::UNIT);

    const fn pure(name: &'static str, result: Type) -> Self {
        Self { name, result, pure: true }
    }

    const fn acting(name: &'static str, result: Type) -> Self {
        Self { name, result, pure: false }
    }
}

impl Lowering<'_> {
    pub(super) fn primitive_import(&mut self, primitive: Primitive, parameters: Vec<TypeId>) -> ImportId {
        let (name, result) = (primitive.name.to_owned(), self.type_id(primitive.result));
        self.import(Import { name, type_arguments: Vec::new(), parameters, result, pure: primitive.pure })
    }

    pub(super) fn host_import(&mut self, name: String, parameters: &[Type], result: Type) -> ImportId {
        let (parameters, result) = (self.type_ids(parameters), self.type_id(result));
        self.import(Import { name, type_arguments: Vec::new(), parameters, result, pure: false })
    }

    /// The import of a `@native` or `extern` function. That of a task starts it, and tells whether to pause.
    pub(super) fn foreign_import(&mut self, instance: &Instance) -> ImportId {
        let function = &self.program[instance.function];
        let result = if function.waits { Type::BOOL } else { self.in_instance(instance, function.result) };
        let type_arguments = match function.implementation {
            Implementation::Extern if function.waits => {
                vec![self.boxed_result(self.in_instance(instance, function.result))]
            }
            _ => self.type_ids(&instance.arguments),
        };
        let import = Import {
            name: self.foreign_name(instance),
            type_arguments,
            parameters: self.type_ids(&self.parameter_types(instance)),
            result: self.type_id(result),
            pure: matches!(function.implementation, Implementation::Native { is_pure: true, .. }),
        };
        self.import(import)
    }

    pub(super) fn foreign_name(&self, instance: &Instance) -> String {
        let function = &self.program[instance.function];
        match &function.implementation {
            Implementation::Native { name, .. } => name.clone(),
            _ => format!("{}.{}", self.program[function.header.module].path, self.function_title(instance.function)),
        }
    }

    /// What a function takes, its receiver first.
    pub(super) fn parameter_types(&self, instance: &Instance) -> Vec<Type> {
        let function = &self.program[instance.function];
        let owner = function.owner.filter(|_| function.receiver != Receiver::None);
        let receiver = owner.map(|owner| self.program.self_type(owner));
        let declared = receiver.into_iter().chain(function.parameters.iter().map(|parameter| parameter.ty));
        declared.map(|ty| self.in_instance(instance, ty)).collect()
    }

    pub(super) fn import(&mut self, import: Import) -> ImportId {
        if let Some(&known) = self.imports.get(&import) {
            return known;
        }
        self.check_call_width(Scalar::total_words(&self.unit.types.cells_of(import.parameters.iter().copied())));
        let id = self.unit.imports.push(import.clone());
        self.imports.insert(import, id);
        id
    }
}
