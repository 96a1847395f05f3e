//! Reflected types as Gambol source.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy_reflect::enums::VariantInfo;

use super::{Field, Info, Kind, name_of, variant_fields};

/// The structs and enums that components and messages hold. They have a module of their own, since one Rust type can be
/// both a component and the field of another.
#[derive(Clone, Default)]
pub struct Values {
    declared: BTreeMap<&'static str, (TypeId, String)>,
}

impl Values {
    pub const MODULE: &str = "bevy.values";
    const QUALIFIER: &str = "values.";

    pub fn source(&self) -> Option<String> {
        let paragraphs: Vec<_> = self.declared.values().map(|(_, source)| source.as_str()).collect();
        (!paragraphs.is_empty()).then(|| paragraphs.join("\n"))
    }

    /// The type of a field as another module writes it. That declares each type in it, or none if any cannot cross.
    pub fn spell(&mut self, field: &Field) -> Result<String, String> {
        let mut extended = self.clone();
        let spelling = extended.spell_type(field.ty()?, Self::QUALIFIER)?;
        *self = extended;
        Ok(spelling)
    }

    /// The fields of a message as another module writes them.
    pub fn payload(&mut self, fields: &[Field]) -> Result<String, String> {
        self.parenthesised(fields, Self::QUALIFIER)
    }

    fn spell_type(&mut self, info: Info, qualifier: &str) -> Result<String, String> {
        Ok(match Kind::of(info)? {
            Kind::Leaf(leaf) => leaf.name.to_owned(),
            Kind::Entity => "Entity".to_owned(),
            Kind::Optional(payload) if matches!(Kind::of(payload)?, Kind::Optional(_)) => {
                return Err("scripts have no optional of an optional".to_owned());
            }
            Kind::Optional(payload) => self.spell_type(payload, qualifier)? + "?",
            Kind::List(item) => format!("List<{}>", self.spell_type(item, qualifier)?),
            Kind::Tuple(items) => {
                let items = items.iter().map(|item| self.spell_type(item.ty()?, qualifier));
                format!("({})", items.collect::<Result<Vec<_>, _>>()?.join(", "))
            }
            Kind::Struct(fields) => self.declare(info, "struct", qualifier, |values| {
                Ok(values.members(&fields, "")?.iter().map(|member| format!("var {member}")).collect())
            })?,
            Kind::Enum(variants) => self.declare(info, "enum", qualifier, |values| {
                let line =
                    |it: &VariantInfo| Ok(it.name().to_owned() + &values.parenthesised(&variant_fields(it), "")?);
                variants.iter().map(line).collect()
            })?,
        })
    }

    /// Declares a type with these lines in it, unless that has been done, and gives its name.
    fn declare(
        &mut self,
        info: Info,
        keyword: &str,
        qualifier: &str,
        lines: impl FnOnce(&mut Self) -> Result<Vec<String>, String>,
    ) -> Result<String, String> {
        let (name, id) = (name_of(info), info.type_id());
        match self.declared.get(name) {
            Some((other, _)) if *other != id => return Err(format!("another type is called `{name}` too")),
            Some(_) => {}
            None => {
                // It may hold a list of itself.
                self.declared.insert(name, (id, String::new()));
                let body: String = lines(self)?.iter().map(|line| format!("    {line}\n")).collect();
                self.declared.insert(name, (id, format!("{keyword} {name} {{\n{body}}}\n")));
            }
        }
        Ok(format!("{qualifier}{name}"))
    }

    fn parenthesised(&mut self, fields: &[Field], qualifier: &str) -> Result<String, String> {
        let members = self.members(fields, qualifier)?;
        Ok(if members.is_empty() { String::new() } else { format!("({})", members.join(", ")) })
    }

    fn members(&mut self, fields: &[Field], qualifier: &str) -> Result<Vec<String>, String> {
        fields.iter().map(|field| Ok(format!("{}: {}", field.name, self.spell_type(field.ty()?, qualifier)?))).collect()
    }
}
