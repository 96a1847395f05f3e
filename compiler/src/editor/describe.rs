//! Declarations as an editor shows them: their kind, their heading as a script would write it, and their comment.

use std::fmt::Write;

use super::View;
use super::occurrences::Target;
use crate::hir::{
    BodyId, Bound, Definition, FieldId, FieldKind, FunctionId, GenericId, Hook, Receiver, Type, TypeDefId, TypeDefKind,
};
use crate::resolve::kind_noun;

/// What sort of thing a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Module,
    Struct,
    Enum,
    Variant,
    Class,
    Interface,
    Component,
    Message,
    State,
    Prefab,
    Alias,
    TypeParameter,
    Function,
    Method,
    /// A hook or a message's handler.
    Handler,
    Test,
    Field,
    Constant,
    Variable,
    Parameter,
    Keyword,
}

/// What is shown of a declaration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// Its heading in Gambol, such as `fn heal(amount: int = 5) -> bool`.
    pub heading: String,
    /// Its `///` comment, which is Markdown.
    pub documentation: Option<String>,
}

/// A value that is written out in more bytes than this is shown as `..`.
const LONGEST_VALUE: usize = 60;

impl<'a> View<'a> {
    pub(super) fn name_of(self, target: Target) -> &'a str {
        let program = self.program;
        match target {
            Target::Local { name, .. } => program.text(name),
            Target::Parameter(function, position) => program.text(program[function].parameters[position].name),
            Target::Definition(Definition::Module(module)) => &program[module].path,
            Target::Definition(Definition::Generic(generic)) => program.text(program[generic].name),
            Target::Definition(other) => program.header(other).map_or("", |header| program.text(header.name)),
        }
    }

    pub(super) fn kind_of(self, target: Target) -> SymbolKind {
        let definition = match target {
            Target::Local { is_parameter: false, .. } => return SymbolKind::Variable,
            Target::Local { .. } | Target::Parameter(..) => return SymbolKind::Parameter,
            Target::Definition(definition) => definition,
        };
        match definition {
            Definition::Module(_) => SymbolKind::Module,
            Definition::Type(def) => match self.program[def].kind {
                TypeDefKind::Struct => SymbolKind::Struct,
                TypeDefKind::Message => SymbolKind::Message,
                TypeDefKind::Enum => SymbolKind::Enum,
                TypeDefKind::Class => SymbolKind::Class,
                TypeDefKind::Component => SymbolKind::Component,
                TypeDefKind::Interface => SymbolKind::Interface,
                TypeDefKind::State => SymbolKind::State,
            },
            Definition::Alias(_) => SymbolKind::Alias,
            Definition::Generic(_) => SymbolKind::TypeParameter,
            Definition::Function(function) if self.program[function].owner.is_some() => SymbolKind::Method,
            Definition::Function(_) => SymbolKind::Function,
            Definition::Global(_) => SymbolKind::Variable,
            Definition::Constant(_) => SymbolKind::Constant,
            Definition::Prefab(_) => SymbolKind::Prefab,
            Definition::Field(_) => SymbolKind::Field,
            Definition::Variant(..) => SymbolKind::Variant,
        }
    }

    /// The type of `target`, or of what calling it gives. For a member, `receiver` fills in its owner's generics.
    pub(super) fn type_of(self, target: Target, receiver: Option<Type>) -> Option<Type> {
        let program = self.program;
        let (owner, written) = match target {
            Target::Local { ty, .. } => (None, ty),
            Target::Parameter(function, position) => {
                (program[function].owner, program[function].parameters[position].ty)
            }
            Target::Definition(definition) => match definition {
                Definition::Module(_) | Definition::Generic(_) => return None,
                Definition::Type(def) | Definition::Variant(def, _) => (Some(def), program[def].ty),
                Definition::Alias(alias) => (None, program[alias].target.get()),
                Definition::Function(function) => (program[function].owner, program[function].result),
                Definition::Global(global) => (None, program[global].ty.get()),
                Definition::Constant(constant) => (None, program[constant].ty.get()),
                Definition::Prefab(_) => (None, Type::PREFAB),
                Definition::Field(field) => (Some(program[field].owner), program[field].ty.get()),
            },
        };
        let filled = receiver.zip(owner).map(|(receiver, owner)| program.as_member_of(receiver, owner, written));
        Some(filled.filter(|&filled| filled != Type::ERROR).unwrap_or(written))
    }

    pub(super) fn describe(self, target: Target, receiver: Option<Type>) -> Description {
        Description { heading: self.heading(target, receiver), documentation: self.documentation(target) }
    }

    /// A method without a comment has that of what it overrides or implements.
    fn documentation(self, target: Target) -> Option<String> {
        let (program, Target::Definition(definition)) = (self.program, target) else { return None };
        let header = program.header(definition)?;
        header.doc.clone().or_else(|| {
            let Definition::Function(method) = definition else { return None };
            let replaced = std::iter::successors(program[method].overrides, |&method| program[method].overrides);
            let models = replaced.chain(program.interface_methods(program[method].owner?, header.name));
            models.into_iter().find_map(|model| program[model].header.doc.clone())
        })
    }

    fn heading(self, target: Target, receiver: Option<Type>) -> String {
        let (program, name) = (self.program, self.name_of(target));
        let typed = || format!("{name}: {}", program.type_text(self.type_of(target, receiver).unwrap_or(Type::ERROR)));
        let keyword = |is_mutable| if is_mutable { "var" } else { "let" };
        let definition = match target {
            Target::Local { is_parameter: false, is_mutable, .. } => {
                return format!("{} {}", keyword(is_mutable), typed());
            }
            Target::Local { .. } => return typed(),
            Target::Parameter(..) => return self.slot_text(target, receiver),
            Target::Definition(definition) => definition,
        };
        match definition {
            Definition::Module(_) => format!("import {name}"),
            Definition::Generic(generic) => self.generic_text(generic),
            Definition::Type(def) => self.type_heading(def),
            Definition::Alias(alias) => {
                let (generics, ty) = (self.generics_text(&program[alias].generics), program[alias].target.get());
                format!("type {name}{generics} = {}", program.type_text(ty))
            }
            Definition::Function(function) => self.function_heading(function, receiver),
            Definition::Global(global) => {
                let origin = if program[global].initial.is_none() { "extern " } else { "" };
                format!("{origin}{} {}", keyword(program[global].is_mutable), typed())
            }
            Definition::Constant(constant) => {
                format!("const {}{}", typed(), self.value_text(Some(program[constant].body)))
            }
            Definition::Prefab(prefab) => {
                let components = program[prefab].blueprint.components.iter();
                let entries: Vec<_> =
                    components.map(|&def| format!("{}()", program.type_text(program[def].ty))).collect();
                format!("prefab {name} {{ {} }}", entries.join("; "))
            }
            Definition::Field(field) => format!("{} {}", self.field_keyword(field), self.slot_text(target, receiver)),
            Definition::Variant(def, _) => {
                format!("{}.{name}{}", program.text(program[def].header.name), self.payload_text(target, receiver))
            }
        }
    }

    fn field_keyword(self, field: FieldId) -> &'static str {
        match (self.program[field].kind, self.program[field].is_mutable) {
            (FieldKind::Plain, true) => "var",
            (FieldKind::Plain, false) => "let",
            (FieldKind::Shared, true) => "shared var",
            (FieldKind::Shared, false) => "shared let",
            (FieldKind::Sibling, _) => "require",
            (FieldKind::RequiredShared, _) => "require shared",
        }
    }

    fn type_heading(self, def: TypeDefId) -> String {
        let (program, declared, target) = (self.program, &self.program[def], Target::Definition(Definition::Type(def)));
        let modifiers = [(declared.is_extern, "extern "), (declared.is_abstract, "abstract ")];
        let mut text: String = modifiers.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
        let _ = write!(
            text,
            "{} {}{}",
            kind_noun(declared.kind),
            self.name_of(target),
            self.generics_text(&declared.generics)
        );
        if declared.kind == TypeDefKind::Message {
            text += &self.payload_text(target, None);
        }
        let bases: Vec<_> =
            declared.base.iter().chain(&declared.interfaces).map(|&base| program.type_text(base)).collect();
        if bases.is_empty() { text } else { format!("{text} : {}", bases.join(", ")) }
    }

    pub(super) fn function_heading(self, function: FunctionId, receiver: Option<Type>) -> String {
        let (before, parameters, after) = self.heading_in_parts(Definition::Function(function), receiver);
        format!("{before}{}{after}", parameters.join(", "))
    }

    /// How `callee` is called: the text before its parameters, each of those, and the text after them.
    pub(super) fn heading_in_parts(self, callee: Definition, receiver: Option<Type>) -> (String, Vec<String>, String) {
        let target = Target::Definition(callee);
        let parameters = self.slots(target).into_iter().map(|slot| self.slot_text(slot, receiver)).collect();
        let name = self.name_of(target);
        let Definition::Function(function) = callee else { return (format!("{name}("), parameters, ")".into()) };
        let function = &self.program[function];
        let modifier = match function.receiver {
            Receiver::None if function.owner.is_some() => "static ",
            Receiver::Mutable => "mut ",
            _ => "",
        };
        let keyword = if function.waits { "task" } else { "fn" };
        let generics = self.generics_text(&function.generics[function.inherited_generics..]);
        let after = match self.type_of(target, receiver) {
            Some(Type::UNIT) | None => ")".to_owned(),
            Some(result) => format!(") -> {}", self.program.type_text(result)),
        };
        (format!("{modifier}{keyword} {name}{generics}("), parameters, after)
    }

    /// `name: Type = default`, for a parameter or a field.
    pub(super) fn slot_text(self, slot: Target, receiver: Option<Type>) -> String {
        let default = match slot {
            Target::Parameter(function, position) => self.program[function].parameters[position].default,
            Target::Definition(Definition::Field(field)) => {
                let def = receiver.and_then(|receiver| self.program.named(receiver));
                self.program.default_of(def.unwrap_or(self.program[field].owner), field).map(|(body, _)| body)
            }
            _ => None,
        };
        let ty = self.program.type_text(self.type_of(slot, receiver).unwrap_or(Type::ERROR));
        format!("{}: {ty}{}", self.name_of(slot), self.value_text(default))
    }

    fn payload_text(self, target: Target, receiver: Option<Type>) -> String {
        let fields: Vec<_> = self.slots(target).into_iter().map(|field| self.slot_text(field, receiver)).collect();
        if fields.is_empty() { String::new() } else { format!("({})", fields.join(", ")) }
    }

    fn value_text(self, value: Option<BodyId>) -> String {
        let Some(text) = value.map(|value| self.sources.text(self.program[value].span)) else { return String::new() };
        format!(" = {}", if text.len() > LONGEST_VALUE || text.contains('\n') { ".." } else { text })
    }

    fn generics_text(self, generics: &[GenericId]) -> String {
        let each: Vec<_> = generics.iter().map(|&generic| self.generic_text(generic)).collect();
        if each.is_empty() { String::new() } else { format!("<{}>", each.join(", ")) }
    }

    fn generic_text(self, generic: GenericId) -> String {
        let (program, name) = (self.program, self.program.text(self.program[generic].name));
        let bounds = program[generic].bounds.iter().map(|bound| match bound {
            Bound::Type(ty) => program.type_text(*ty),
            built_in => format!("{built_in:?}"),
        });
        let bounds: Vec<_> = bounds.collect();
        if bounds.is_empty() { name.to_owned() } else { format!("{name}: {}", bounds.join(" + ")) }
    }
}

pub(super) fn describe_hook(hook: Hook) -> Description {
    let when = match hook {
        Hook::Create => "Runs as soon as the entity is built. It may wait.",
        Hook::Start => "Runs once, before the component's first update. It may wait.",
        Hook::FixedUpdate => "Runs for each fixed step of game time, before `update`.",
        Hook::Update => "Runs once each frame. `dt` is the frame's game time in seconds.",
        Hook::LateUpdate => "Runs once each frame, after every `update`.",
        Hook::Draw => "Runs when the host draws.",
        Hook::Destroy => "Runs when the component is removed, or its entity is destroyed.",
        Hook::Enter => "Runs when the state is entered. It may wait, and is cancelled when the state is left.",
        Hook::Exit => "Runs when the state is left.",
    };
    let parameter = if hook.takes_time_step() { "(dt)" } else { "" };
    Description { heading: format!("on {}{parameter}", hook.name()), documentation: Some(when.to_owned()) }
}
