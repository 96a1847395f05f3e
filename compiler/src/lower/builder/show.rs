//! The printed forms of values.

use gambol_bytecode::{Function, Reg, Regs, Scalar};
use smallvec::smallvec;

use super::{Builder, Target};
use crate::hir::{FieldId, Type, TypeDefId, TypeDefKind, TypeKind};
use crate::lower::Lowering;
use crate::lower::dispatch::Selector;
use crate::lower::imports::Primitive;
use crate::lower::routines::Routine;

/// How many pieces one call joins. It keeps few registers alive, however long the text is.
const PIECES_PER_CALL: usize = 64;

/// Whether a string is printed as it is, or as source would write it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::lower) enum Quoting {
    Bare,
    Quoted,
}

/// Strings, numbers and `bool`s that are about to be joined.
#[derive(Default)]
pub(in crate::lower) struct Text {
    pieces: Vec<Reg>,
}

impl Builder<'_, '_> {
    /// The printed form of a value.
    pub fn show(&mut self, ty: Type, value: &[Reg], quoting: Quoting) -> Reg {
        let mut text = Text::default();
        self.append_value(&mut text, ty, value, quoting);
        self.join(text)
    }

    /// Adds the form that a value has now, whatever happens to it before the text is joined.
    pub fn append_value(&mut self, text: &mut Text, ty: Type, value: &[Reg], quoting: Quoting) {
        let program = self.lowering.program;
        let piece = match program.types.kind(ty) {
            TypeKind::String if quoting == Quoting::Quoted => self.call_library("text_quote", &[], value)[0],
            TypeKind::Int | TypeKind::Float | TypeKind::Bool | TypeKind::String => value[0],
            TypeKind::Function(_) => self.string(&program.type_text(ty)),
            TypeKind::Never | TypeKind::Error | TypeKind::Generic(_) => return,
            _ if program.is_object(ty) => {
                let method = self.lowering.method(Selector::Show(ty));
                self.call_for(Target::Method(method), value.into(), Type::STRING)[0]
            }
            TypeKind::Optional(_) => self.call_routine(Routine::Show(ty, quoting), value, &[Scalar::STRING])[0],
            TypeKind::Tuple(_) | TypeKind::Named(..) => match self.lowering.custom_show(ty) {
                Some(to_string) => self.call_instance(&to_string, value.into(), None)[0],
                None => self.call_routine(Routine::Show(ty, Quoting::Quoted), value, &[Scalar::STRING])[0],
            },
            _ => self.call_library_method(ty, "show", value)[0],
        };
        self.append(text, piece);
    }

    pub fn join(&mut self, text: Text) -> Reg {
        match text.pieces[..] {
            [] => self.string(""),
            [only] if self.scalar_of(only) == Scalar::STRING => only,
            _ => self.call_primitive(Primitive::TEXT_CONCAT, &text.pieces)[0],
        }
    }

    fn append(&mut self, text: &mut Text, piece: Reg) {
        text.pieces.push(piece);
        if text.pieces.len() == PIECES_PER_CALL {
            let joined = self.join(std::mem::take(text));
            text.pieces.push(joined);
        }
    }

    /// `name(label: member, ..)`, or without labels `(member, ..)`.
    fn show_members(&mut self, name: &str, labels: &[FieldId], members: Vec<(Type, Regs)>) -> Reg {
        let mut text = Text::default();
        let mut between = format!("{name}(");
        for (position, (ty, value)) in members.iter().enumerate() {
            between += if position > 0 { ", " } else { "" };
            between.extend(labels.get(position).map(|&field| format!("{}: ", self.lowering.field_name(field))));
            let piece = self.string(&std::mem::take(&mut between));
            self.append(&mut text, piece);
            self.append_value(&mut text, *ty, value, Quoting::Quoted);
        }
        let closing = self.string(&(between + ")"));
        self.append(&mut text, closing);
        self.join(text)
    }

    fn show_optional(&mut self, inner: Type, value: &[Reg], quoting: Quoting) -> Reg {
        let present = self.is_present(value[0]);
        let show_inside = |code: &mut Self| {
            let id = code.lowering.type_id(inner);
            let inside = code.inside(id, value);
            smallvec![code.show(inner, &inside, quoting)]
        };
        self.choose(present, &[Scalar::STRING], show_inside, |code| smallvec![code.string("none")])[0]
    }

    /// Ends the call with the printed form of an enum value.
    fn give_variant_text(&mut self, ty: Type, value: &[Reg]) {
        let program = self.lowering.program;
        for (position, variant) in (0..).zip(self.lowering.variants_of(ty)) {
            let is_this_variant = self.is_variant(ty, position, value);
            self.when(is_this_variant, |code| {
                let name = program.text(variant.header.name);
                let types = variant.fields.iter().map(|&field| program.field_type(ty, field));
                let members: Vec<_> = types.zip(code.payload(ty, position, value)).collect();
                let text = if members.is_empty() {
                    code.string(name)
                } else {
                    code.show_members(name, &variant.fields, members)
                };
                code.give(&[text]);
            });
        }
    }
}

/// See [`Routine::Show`]. The type is an optional, a tuple, a struct or an enum.
pub(in crate::lower) fn show_function(lowering: &mut Lowering, ty: Type, quoting: Quoting) -> Function {
    let program = lowering.program;
    let purpose = if quoting == Quoting::Bare { "show" } else { "show_nested" };
    let name = format!("#{purpose}<{}>", lowering.type_name(ty));
    let mut code = Builder::new(lowering, name, vec![Scalar::STRING]);
    let value = code.value_parameter(ty);
    if let Some(inner) = program.types.inside_optional(ty) {
        let text = code.show_optional(inner, &value, quoting);
        return code.finish_with(&[text]);
    }
    let def = program.named(ty).map(|def| &program[def]);
    if def.is_some_and(|def| def.kind == TypeDefKind::Enum) {
        code.give_variant_text(ty, &value);
        return code.finish();
    }
    let (name, labels) = def.map_or(("", &[][..]), |def| (program.text(def.header.name), &def.fields));
    let members =
        code.lowering.members(ty).iter().map(|member| (member.ty, value[member.cells.clone()].into())).collect();
    let text = code.show_members(name, labels, members);
    code.finish_with(&[text])
}

/// See [`Routine::ClassName`].
pub(in crate::lower) fn class_name_function(lowering: &mut Lowering, ty: Type, def: TypeDefId) -> Function {
    let program = lowering.program;
    let name = format!("#show<{}>", lowering.type_name(ty));
    let mut code = Builder::new(lowering, name, vec![Scalar::STRING]);
    code.value_parameter(ty);
    let text = code.string(program.text(program[def].header.name));
    code.finish_with(&[text])
}
