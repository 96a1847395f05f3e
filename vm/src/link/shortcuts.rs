//! Decides which imports a back end may serve by itself: those that have a [`Shortcut`], and `send`.

use gambol_bytecode::world::Role;
use gambol_bytecode::{Import, Type, TypeId, Unit};

use super::dispatch::Hierarchy;
use super::layout::{Layouts, TypeLayout};
use crate::abi::Shortcut;

/// That of an import which has been linked to one of the runtime's own primitives, and so has its signature.
pub(super) fn of(import: &Import, unit: &Unit, layouts: &Layouts, hierarchy: &Hierarchy) -> Option<Shortcut> {
    let first = *import.parameters.first()?;
    let map = if let TypeLayout::Map(map) = &layouts.types[first] { Some(map) } else { None };
    let has_plain_key = map.is_some_and(|map| map.plain_key.is_some());
    let is_component = || match unit.types[first] {
        Type::Object(class) => {
            hierarchy.instances(class).iter().all(|it| matches!(unit.classes[it].role, Role::Component(_)))
        }
        _ => false,
    };
    Some(match import.name.as_str() {
        "text_length" => Shortcut::TextLength,
        "text_byte_length" => Shortcut::TextByteLength,
        "text_code_at" => Shortcut::TextCodeAt,
        "text_at" | "text_char_at_byte" => Shortcut::TextAt,
        "text_equal" => Shortcut::TextEqual,
        "list_truncate" => Shortcut::ListTruncate,
        "map_get" if has_plain_key => Shortcut::MapGet,
        "map_has" if has_plain_key => Shortcut::MapHas,
        "map_set" if has_plain_key => Shortcut::MapSet,
        "set_add" if has_plain_key && matches!(unit.types[first], Type::Set(_)) => Shortcut::MapSet,
        "map_next" => Shortcut::MapNext,
        "map_key_at" => Shortcut::MapKeyAt,
        "map_value_at" => Shortcut::MapValueAt,
        "component_entity" if is_component() => Shortcut::ComponentEntity,
        "component_alive" if is_component() => Shortcut::ComponentAlive,
        _ => return None,
    })
}

/// The type of message that a linked import sends to one entity, if it does.
pub(super) fn message_sent_by(import: &Import) -> Option<TypeId> {
    import.parameters.last().copied().filter(|_| import.name == "entity_send")
}
