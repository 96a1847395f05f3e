//! The names of a unit's types, classes and functions. A save matches by them, so they depend on nothing but the
//! declarations that they stand for.

use super::Lowering;
use crate::hir::{
    BodyId, BodyOwner, Event, FieldId, FunctionId, HandlerId, Header, PrefabId, SettingTarget, SettingValue, Type,
    TypeDefId, TypeKind,
};
use crate::stack::with_room;

impl Lowering<'_> {
    /// A top-level item with its module: `rules.Damage`.
    pub(super) fn item_name(&self, header: &Header) -> String {
        format!("{}.{}", self.program[header.module].path, self.program.text(header.name))
    }

    /// A type with the module of each declared type in it: `List<main.Pool<int>>`.
    pub(super) fn type_name(&self, ty: Type) -> String {
        let program = self.program;
        with_room(|| match program.types.kind(ty) {
            TypeKind::Optional(inner) => match program.types.kind(inner) {
                TypeKind::Function(_) => format!("({})?", self.type_name(inner)),
                _ => format!("{}?", self.type_name(inner)),
            },
            TypeKind::Tuple(items) => format!("({})", self.type_names(&items)),
            TypeKind::Function(function) => {
                let keyword = if function.waits { "task" } else { "fn" };
                let taking = format!("{keyword}({})", self.type_names(&function.parameters));
                match function.result {
                    Type::UNIT => taking,
                    result => format!("{taking} -> {}", self.type_name(result)),
                }
            }
            TypeKind::Named(def, arguments) => {
                let module = &program[program[def].header.module].path;
                format!("{module}.{}{}", self.def_title(def), self.type_arguments_name(&arguments))
            }
            kind => {
                let arguments: Vec<_> = kind.parts().collect();
                format!("{}{}", kind.builtin_name().unwrap_or("never"), self.type_arguments_name(&arguments))
            }
        })
    }

    fn type_names(&self, types: &[Type]) -> String {
        types.iter().map(|&ty| self.type_name(ty)).collect::<Vec<_>>().join(", ")
    }

    /// `<int, string>`, or nothing.
    pub(super) fn type_arguments_name(&self, arguments: &[Type]) -> String {
        if arguments.is_empty() { String::new() } else { format!("<{}>", self.type_names(arguments)) }
    }

    pub(super) fn field_name(&self, field: FieldId) -> &str {
        self.program.text(self.program[field].header.name)
    }

    /// A declared type as its own module knows it. A state goes with its component: `Ogre.Idle`.
    pub(super) fn def_title(&self, def: TypeDefId) -> String {
        let name = self.program.text(self.program[def].header.name);
        match self.program[def].state {
            Some(state) => format!("{}.{name}", self.def_title(state.component)),
            None => name.to_owned(),
        }
    }

    /// A function as its own module knows it: `Health.heal`.
    pub(super) fn function_title(&self, function: FunctionId) -> String {
        let function = &self.program[function];
        let name = self.program.text(function.header.name);
        function.owner.map_or_else(|| name.to_owned(), |owner| format!("{}.{name}", self.def_title(owner)))
    }

    /// What a stack trace calls a body.
    pub(super) fn body_title(&self, body: BodyId) -> String {
        let program = self.program;
        match program[body].owner {
            BodyOwner::Function(function) => self.function_title(function),
            BodyOwner::ParameterDefault(function, position) => {
                let parameter = program.text(program[function].parameters[position as usize].name);
                format!("{}.{parameter}", self.function_title(function))
            }
            BodyOwner::FieldDefault(def, field) => {
                let variant = program[def].variants.iter().find(|variant| variant.fields.contains(&field));
                let variant = variant.map(|variant| format!(".{}", program.text(variant.header.name)));
                format!("{}{}.{}", self.def_title(def), variant.unwrap_or_default(), self.field_name(field))
            }
            BodyOwner::Init(def) => format!("{}.init", self.def_title(def)),
            BodyOwner::Handler(handler) => self.handler_title(handler),
            BodyOwner::Global(global) => program.text(program[global].header.name).to_owned(),
            BodyOwner::Constant(constant) => program.text(program[constant].header.name).to_owned(),
            BodyOwner::PrefabArgument(prefab) => self.prefab_argument_title(prefab, body),
            BodyOwner::Test(test) => format!("test {:?}", program[test].title),
            BodyOwner::Attribute => "attribute".to_owned(),
        }
    }

    fn handler_title(&self, handler: HandlerId) -> String {
        let handler = &self.program[handler];
        let event = match &handler.event {
            Event::Hook(hook) => hook.name().to_owned(),
            Event::Message(message) => self.def_title(*message),
            Event::Changed(fields) => {
                let names: Vec<_> = fields.iter().map(|&field| self.field_name(field)).collect();
                format!("changed({})", names.join(", "))
            }
        };
        format!("{}.on {event}", self.def_title(handler.owner))
    }

    fn prefab_argument_title(&self, prefab: PrefabId, body: BodyId) -> String {
        let prefab = &self.program[prefab];
        let name = self.program.text(prefab.header.name);
        let mut settings = prefab.blueprint.settings.iter();
        let setting = settings.find(|setting| matches!(setting.value, SettingValue::Prefab(value) if value == body));
        match setting.map(|setting| setting.target) {
            Some(SettingTarget::Field(component, field)) => {
                let component = self.def_title(prefab.blueprint.components[component as usize]);
                format!("{name}.{component}.{}", self.field_name(field))
            }
            Some(SettingTarget::Shared(slot)) => format!("{name}.{}", self.program.text(slot)),
            None => name.to_owned(),
        }
    }
}
