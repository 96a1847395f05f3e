//! Types as a script writes them.

use super::{Program, Type, TypeKind, VectorKind};

/// Past this many bytes the rest of a type is left out, which also bounds the work.
const LONGEST_TYPE_TEXT: usize = 400;

impl TypeKind {
    /// The name of a type that the compiler knows and the library declares with `@builtin`.
    pub fn builtin_name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::Entity => "Entity",
            Self::Task => "Task",
            Self::Prefab => "Prefab",
            Self::AnyComponent => "Component",
            Self::Vector(VectorKind::Vec2) => "vec2",
            Self::Vector(VectorKind::Vec3) => "vec3",
            Self::Vector(VectorKind::Vec4) => "vec4",
            Self::Vector(VectorKind::Quat) => "quat",
            Self::Vector(VectorKind::Color) => "color",
            Self::Vector(VectorKind::IVec2) => "ivec2",
            Self::Vector(VectorKind::IVec3) => "ivec3",
            Self::List(_) => "List",
            Self::Map(..) => "Map",
            Self::Set(_) => "Set",
            _ => return None,
        })
    }
}

impl Program {
    /// A type as a script would write it, for people to read. A very long one is cut short.
    pub fn type_text(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write_type(ty, &mut text);
        text
    }

    fn write_type(&self, ty: Type, text: &mut String) {
        let kind = self.types.kind(ty);
        match &kind {
            _ if text.len() > LONGEST_TYPE_TEXT => text.push_str(".."),
            TypeKind::Error => text.push('_'),
            TypeKind::Never => text.push_str("never"),
            TypeKind::Generic(generic) => text.push_str(self.text(self[*generic].name)),
            TypeKind::Optional(inner) => {
                match self.types.kind(*inner) {
                    TypeKind::Function(_) => self.write_list(["(", ")"], [*inner], text),
                    _ => crate::stack::with_room(|| self.write_type(*inner, text)),
                }
                text.push('?');
            }
            TypeKind::Tuple(_) => self.write_list(["(", ")"], kind.parts(), text),
            TypeKind::Function(function) => {
                let opening = if function.waits { "task(" } else { "fn(" };
                self.write_list([opening, ")"], function.parameters.iter().copied(), text);
                if function.result != Type::UNIT {
                    text.push_str(" -> ");
                    self.write_type(function.result, text);
                }
            }
            _ => {
                let declared = self.named(ty).map(|def| self.text(self[def].header.name));
                text.push_str(declared.or(kind.builtin_name()).unwrap_or_default());
                if kind.parts().next().is_some() {
                    self.write_list(["<", ">"], kind.parts(), text);
                }
            }
        }
    }

    fn write_list(&self, [opening, closing]: [&str; 2], types: impl IntoIterator<Item = Type>, text: &mut String) {
        text.push_str(opening);
        for (position, ty) in types.into_iter().enumerate() {
            if position > 0 {
                text.push_str(", ");
            }
            self.write_type(ty, text);
            if text.len() > LONGEST_TYPE_TEXT {
                break;
            }
        }
        text.push_str(closing);
    }
}
