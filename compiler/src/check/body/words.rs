//! The words of a command, which mean what their parameter's type says.

use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{BodyOwner, Definition, ExprId, Type, TypeDefId, TypeDefKind, TypeKind, Value, VectorKind};
use crate::resolve::Lookup;
use crate::source::{Span, Symbol};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn word(&mut self, text: &str, is_quoted: bool, expect: Expect, span: Span) -> ExprId {
        let Some(wanted) = expect.ty().filter(|&ty| !self.typing.has_hole(ty)) else {
            let guess = [Type::INT, Type::FLOAT, Type::BOOL].into_iter().filter(|_| !is_quoted);
            let guess = guess.chain([Type::STRING]).find_map(|ty| Some((self.plain_word(text, ty)?, ty)));
            return guess.map_or(self.invalid(span), |(value, ty)| self.constant(value, ty, span));
        };
        let (layers, ty) = self.typing.peel(wanted);
        if self.types.has_error(ty) {
            return self.invalid(span);
        }
        if layers > 0 && text == "none" && !is_quoted {
            return self.constant(Value::None, wanted, span);
        }
        if let Some(value) = self.plain_word(text, ty) {
            let quotes = u32::from(is_quoted);
            self.note_named_word(&value, ty, text, Span { start: span.start + quotes, end: span.end - quotes, ..span });
            return self.constant(value, ty, span);
        }
        if ty == Type::ENTITY {
            let name = self.constant(Value::Text(text.into()), Type::STRING, span);
            return self.call_library("entity_named", &[Operand::Checked(name)], span);
        }
        if matches!(expect, Expect::Hint(_)) {
            return self.word(text, is_quoted, Expect::Any, span);
        }
        let message = format!("`{}` is needed here, and the word `{text}` is not one", self.show(ty));
        let error = Diagnostic::new(Code::TypeMismatch, span, message);
        let choices = self.resolution.words_for(self.scope.module, ty);
        let help = match self.types.kind(ty) {
            _ if self.names_variable(text) => format!("to read the variable, write `${text}`"),
            TypeKind::Int => "write a whole number".to_owned(),
            TypeKind::Float => "write a number".to_owned(),
            TypeKind::Vector(VectorKind::Color) => "write it as `#FF8800` or `1,0.5,0`".to_owned(),
            TypeKind::Vector(_) => "write its numbers with commas and no spaces, as in `1,2.5`".to_owned(),
            _ if choices.is_empty() => "keep the value in a variable, and pass it as `$name`".to_owned(),
            _ => format!(
                "write one of {}",
                choices.iter().take(12).map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ")
            ),
        };
        self.reject(self.resolution.suggest(error, text, choices).with_help(help))
    }

    /// Lets an editor follow a word that names a variant or a prefab, unless it is spelled with escapes.
    fn note_named_word(&self, value: &Value, ty: Type, text: &str, span: Span) {
        let last = text.rfind('.').map_or(0, |dot| dot + 1) as u32;
        match (value, self.program.named(ty)) {
            _ if span.range().len() != text.len() => {}
            (&Value::Prefab(prefab), _) => self.resolution.refer(span, Definition::Prefab(prefab)),
            (&Value::Variant(position, _), Some(def)) => {
                if last > 0 {
                    self.resolution.refer(Span { end: span.start + last - 1, ..span }, Definition::Type(def));
                }
                self.resolution.refer(Span { start: span.start + last, ..span }, Definition::Variant(def, position));
            }
            _ => {}
        }
    }

    fn names_variable(&self, text: &str) -> bool {
        matches!(self.named(text), Some(Definition::Global(_) | Definition::Constant(_)))
    }

    fn named(&self, text: &str) -> Option<Definition> {
        match self.resolution.lookup(self.scope, self.program.names.get(text)?) {
            Lookup::Found(found) => Some(found),
            Lookup::Failed | Lookup::Missing => None,
        }
    }

    /// The constant of type `ty` that a word spells.
    fn plain_word(&self, text: &str, ty: Type) -> Option<Value> {
        let program = self.program;
        match self.types.kind(ty) {
            TypeKind::String => Some(Value::Text(text.into())),
            TypeKind::Int => whole_number(text).map(Value::Int),
            TypeKind::Float => number(text).map(Value::Float),
            TypeKind::Bool => text.parse().ok().map(Value::Bool),
            TypeKind::Vector(kind) => vector(text, kind),
            TypeKind::Prefab => match self.named(text)? {
                Definition::Prefab(prefab) => Some(Value::Prefab(prefab)),
                _ => None,
            },
            TypeKind::Named(def, _) if program[def].kind == TypeDefKind::Enum => {
                let name = text.strip_prefix(&format!("{}.", self.text(program[def].header.name))).unwrap_or(text);
                self.variant_called(def, name).map(|position| Value::Variant(position, [].into()))
            }
            _ => None,
        }
    }

    /// The variant without fields that has this name, or else the only one that has it but for letter case and `_`.
    fn variant_called(&self, def: TypeDefId, name: &str) -> Option<u32> {
        let plain = (0..).zip(&self.program[def].variants).filter(|(_, variant)| variant.fields.is_empty());
        let named = plain.map(|(position, variant)| (position, self.text(variant.header.name)));
        let loosely = |name: &str| name.to_lowercase().replace('_', "");
        let exact = named.clone().find(|&(_, it)| it == name);
        let only_alike = || {
            let mut alike = named.filter(|(_, it)| loosely(it) == loosely(name));
            alike.next().filter(|_| alike.next().is_none())
        };
        exact.or_else(only_alike).map(|(position, _)| position)
    }

    /// At a console, a variable's value may use the earlier one of the same name.
    pub(super) fn hidden_by_own_global(&self, name: Symbol) -> Option<Definition> {
        let is_own = matches!(self.owner, BodyOwner::Global(global) if self.program[global].header.name == name);
        let mut earlier = (is_own && self.ast.dialect == ast::Dialect::Prompt)
            .then(|| self.resolution.imported(self.scope.module))?;
        earlier.find(|&(other, _)| other == name).map(|(_, definition)| definition)
    }
}

fn whole_number(text: &str) -> Option<i64> {
    let plain = if text.starts_with('_') { return None } else { text.replace('_', "") };
    match plain.split_at_checked(2) {
        Some(("0x", digits)) => in_radix(digits, 16),
        Some(("0b", digits)) => in_radix(digits, 2),
        Some(("-0", digits)) if digits.starts_with(['x', 'b']) => whole_number(&plain[1..]).map(i64::wrapping_neg),
        _ => plain.parse().ok(),
    }
}

fn in_radix(digits: &str, radix: u32) -> Option<i64> {
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(u64::cast_signed)
}

fn number(text: &str) -> Option<f64> {
    let fraction =
        || text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite() && !text.starts_with('_'));
    whole_number(text).map(|whole| whole as f64).or_else(fraction)
}

/// The lanes of `RRGGBB` or `RRGGBBAA`.
fn hex_lanes(digits: &str) -> Option<Vec<Value>> {
    let lane = |at| Some(Value::Float(f64::from(in_radix(digits.get(at..at + 2)?, 16)? as f32 / 255.0)));
    (0..digits.len()).step_by(2).map(lane).collect()
}

/// A colour may leave out its alpha.
fn vector(text: &str, kind: VectorKind) -> Option<Value> {
    let lane = |lane: &str| match kind {
        VectorKind::IVec2 | VectorKind::IVec3 => {
            Some(Value::Int(i32::try_from(whole_number(lane.trim())?).ok()?.into()))
        }
        _ => Some(Value::Float(f64::from(number(lane.trim())? as f32))),
    };
    let mut lanes = match text.strip_prefix('#') {
        Some(digits) if kind == VectorKind::Color => hex_lanes(digits)?,
        _ => text.split(',').map(lane).collect::<Option<Vec<_>>>()?,
    };
    lanes.extend((kind == VectorKind::Color && lanes.len() == 3).then_some(Value::Float(1.0)));
    let count = match kind {
        VectorKind::Vec2 | VectorKind::IVec2 => 2,
        VectorKind::Vec3 | VectorKind::IVec3 => 3,
        VectorKind::Vec4 | VectorKind::Quat | VectorKind::Color => 4,
    };
    (lanes.len() == count).then(|| Value::Parts(lanes.into()))
}
