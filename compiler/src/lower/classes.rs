//! The unit's classes: those that the source declares, and those that stand for the rest of the language.
//!
//! A declared class stays abstract until some code builds it, so that methods are lowered only for objects that exist.

use gambol_bytecode::migration::VARIABLE_BOX;
use gambol_bytecode::world::{Export, Role};
use gambol_bytecode::{self as bytecode, Class, ClassId, ClassKind, Field, Scalar, TypeId, limits};
use rustc_hash::FxHashMap;

use super::types::Incomplete;
use super::{Job, Lowering};
use crate::diagnostics::Code;
use crate::hir::{self, FieldId, FieldKind, Type, TypeDefId, TypeDefKind, TypeKind, Value};
use crate::source::Symbol;

/// The cell of a slot that says whether it has changed.
pub(super) const SLOT_CHANGED: u32 = 0;
/// The first cell of a slot's value.
pub(super) const SLOT_VALUE: u32 = 1;
/// The cell of a state's record that holds its component.
pub(super) const RECORD_COMPONENT: u32 = 0;

/// A class of which the unit has at most one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ClassKey {
    /// A class, component, interface, state, function type or recursive enum.
    Source(Type),
    /// The variant at this position of a recursive enum.
    Variant(Type, u32),
    /// The box in which closures share a variable of this type.
    Variable(Type),
    /// The base of the waits of every function with this result.
    Frame(Type),
    /// The interface of components and slots, which make up an entity.
    Part,
    /// The shared field of this name and type.
    Slot(Symbol, Type),
    /// The base of the records of every state of this component, which is the first of its line to have any.
    Record(TypeDefId),
    /// The box through which a branch hands a `goto` among that component's states to the code around its group.
    Transition(TypeDefId),
    /// The interface of all drafts.
    AnyDraft,
    /// The draft of this component.
    Draft(TypeDefId),
}

#[derive(Default)]
pub(super) struct ClassTable {
    ids: FxHashMap<ClassKey, ClassId>,
    layouts: FxHashMap<ClassId, Layout>,
}

/// Where the fields of a declared class, or of a draft, have gone. Made-up fields may lie between them.
#[derive(Clone, Default)]
struct Layout {
    fields: FxHashMap<FieldId, FieldPlace>,
    /// A component's current state.
    state: Option<FieldPlace>,
}

/// Where a field is in its class.
#[derive(Clone, Copy)]
pub(super) struct FieldPlace {
    pub position: u32,
    pub first_cell: u32,
}

/// A class that has nothing but a name yet.
pub(super) fn bare_class(name: String, kind: ClassKind) -> Class {
    let (interfaces, fields, methods) = Default::default();
    Class { name, doc: String::new(), kind, base: None, interfaces, fields, methods, role: Role::Plain }
}

/// A field that keeps the value with which its object was made.
pub(super) fn fixed_field(name: impl Into<String>, ty: TypeId) -> Field {
    Field { name: name.into(), ty, mutable: false, default: None, export: None }
}

/// A field that may be stored to.
pub(super) fn mutable_field(name: impl Into<String>, ty: TypeId) -> Field {
    Field { mutable: true, ..fixed_field(name, ty) }
}

impl Lowering<'_> {
    pub(super) fn class(&mut self, key: ClassKey) -> ClassId {
        if let Some(&known) = self.classes.ids.get(&key) {
            return known;
        }
        self.defining(|lowering| {
            let class = lowering.outline(key);
            let id = lowering.add_class(class);
            lowering.classes.ids.insert(key, id);
            match key {
                ClassKey::Source(ty) => lowering.complete_later(Incomplete::Class(ty, id)),
                ClassKey::Draft(component) => lowering.complete_draft(component, id),
                _ => {}
            }
            id
        })
    }

    /// The class of an object or function type.
    pub(super) fn source_class(&mut self, ty: Type) -> ClassId {
        self.class(ClassKey::Source(ty))
    }

    /// The type of the objects of a class.
    pub(super) fn class_type(&mut self, key: ClassKey) -> TypeId {
        let class = self.class(key);
        self.object_type(class)
    }

    /// The class of a declared type of which objects are made.
    pub(super) fn built_class(&mut self, ty: Type) -> ClassId {
        let class = self.source_class(ty);
        if self.unit.classes[class].kind != ClassKind::Concrete {
            self.unit.classes[class].kind = ClassKind::Concrete;
            self.implement_methods(ty, class);
            self.queue(Job::Describe(ty, class));
        }
        class
    }

    pub(super) fn add_class(&mut self, class: Class) -> ClassId {
        let id = self.unit.classes.push(class);
        self.check_class(id);
        id
    }

    /// Adds a field at the end of a class that has no subclass yet.
    pub(super) fn add_field(&mut self, class: ClassId, field: Field) -> FieldPlace {
        let position = self.unit.classes[class].fields.len();
        let first_cell = self.unit.first_cell(class, position) as u32;
        self.unit.classes[class].fields.push(field);
        FieldPlace { position: position as u32, first_cell }
    }

    /// Where a declared field is in a class that has it, or in the draft of one.
    pub(super) fn field_place(&self, class: ClassId, field: FieldId) -> Option<FieldPlace> {
        self.classes.layouts.get(&class)?.fields.get(&field).copied()
    }

    /// Where a component keeps its current state, if it has states.
    pub(super) fn state_place(&self, class: ClassId) -> Option<FieldPlace> {
        self.classes.layouts.get(&class)?.state
    }

    /// The class of the slot of a shared field.
    pub(super) fn slot_class(&mut self, field: FieldId) -> ClassId {
        let field = &self.program[field];
        self.class(ClassKey::Slot(field.header.name, field.ty.get()))
    }

    pub(super) fn check_class(&mut self, class: ClassId) {
        let name = self.unit.classes[class].short_name();
        if Scalar::total_words(&self.unit.class_cells(class)) > limits::OBJECT_WORDS {
            let message = format!("`{name}` has to keep more than {} words of 8 bytes", limits::OBJECT_WORDS);
            self.refuse(Code::ValueTooLarge, message, "keep part of it in another class or a list");
        } else if self.unit.supertypes(class).nth(limits::SUPERTYPES).is_some() {
            let message = format!("`{name}` has {} or more bases and interfaces", limits::SUPERTYPES);
            self.refuse(Code::TypeTooLarge, message, "hold some of them in fields instead");
        }
    }

    /// All of a class that can be told without a cycle. Supertypes get their ids first, and so are completed first.
    fn outline(&mut self, key: ClassKey) -> Class {
        let boxing =
            |name, ty| Class { fields: vec![mutable_field("value", ty)], ..bare_class(name, ClassKind::Concrete) };
        match key {
            ClassKey::Source(ty) => self.outline_source(ty),
            ClassKey::Variant(ty, position) => {
                let variant = &self.variants_of(ty)[position as usize];
                let name = format!("{}.{}", self.type_name(ty), self.program.text(variant.header.name));
                let fields = variant.fields.iter().map(|&field| self.declared_field(ty, field)).collect();
                let base = Some(self.source_class(ty));
                Class { base, fields, role: Role::Enum, ..bare_class(name, ClassKind::Concrete) }
            }
            ClassKey::Variable(ty) => boxing(format!("{VARIABLE_BOX}{}>", self.type_name(ty)), self.type_id(ty)),
            ClassKey::Frame(result) => bare_class(format!("#frame<{}>", self.type_name(result)), ClassKind::Abstract),
            ClassKey::Part => bare_class("#part".to_owned(), ClassKind::Interface),
            ClassKey::Slot(name, ty) => {
                let name = self.program.text(name).to_owned();
                let fields = [("changed", Type::BOOL), ("value", ty)];
                Class {
                    interfaces: vec![self.class(ClassKey::Part)],
                    fields: fields.map(|(name, ty)| mutable_field(name, self.type_id(ty))).into(),
                    role: Role::Slot { name: name.clone() },
                    ..bare_class(format!("#shared {name}<{}>", self.type_name(ty)), ClassKind::Concrete)
                }
            }
            ClassKey::Record(host) => {
                let host = self.program[host].ty;
                let fields = vec![fixed_field("#component", self.type_id(host))];
                Class { fields, ..bare_class(format!("{}#state", self.type_name(host)), ClassKind::Abstract) }
            }
            ClassKey::Transition(host) => {
                let transition = self.transition_type(host);
                boxing(format!("{}#goto", self.type_name(self.program[host].ty)), self.optional_type(transition))
            }
            ClassKey::AnyDraft => bare_class("#draft".to_owned(), ClassKind::Interface),
            ClassKey::Draft(component) => Class {
                base: self.program.lineage(component).nth(1).map(|base| self.class(ClassKey::Draft(base))),
                interfaces: vec![self.class(ClassKey::AnyDraft)],
                ..bare_class(format!("{}#draft", self.type_name(self.program[component].ty)), ClassKind::Abstract)
            },
        }
    }

    fn outline_source(&mut self, ty: Type) -> Class {
        let program = self.program;
        let mut class = bare_class(self.type_name(ty), ClassKind::Interface);
        if ty == Type::ANY_COMPONENT {
            class.interfaces.push(self.class(ClassKey::Part));
        }
        let Some(def) = program.named(ty).map(|def| &program[def]) else { return class };
        class.doc = def.header.doc.clone().unwrap_or_default();
        if def.kind == TypeDefKind::Enum {
            return Class { kind: ClassKind::Abstract, role: Role::Enum, ..class };
        }
        if def.kind != TypeDefKind::Interface {
            class.kind = ClassKind::Abstract;
        }
        class.base = match (program.base_of(ty), def.state) {
            (Some(base), _) => Some(self.source_class(base)),
            (None, Some(state)) => Some(self.record_class(state.component)),
            (None, None) => None,
        };
        class.interfaces.extend(program.interfaces_of(ty).into_iter().map(|interface| self.source_class(interface)));
        if def.kind == TypeDefKind::Component {
            class.interfaces.extend([self.source_class(Type::ANY_COMPONENT), self.class(ClassKey::Part)]);
        }
        class
    }

    /// Adds the fields of a declared class, or the method of a function type.
    pub(super) fn complete_class(&mut self, ty: Type, class: ClassId) {
        let program = self.program;
        let def = match program.types.kind(ty) {
            TypeKind::Function(function) => return self.add_call_method(&function, class),
            TypeKind::Named(def, _) => def,
            _ => return,
        };
        for position in 0..program[def].variants.len() {
            self.class(ClassKey::Variant(ty, position as u32));
        }
        let mut layout = self.inherit(class);
        let is_host_object = program[def].is_extern && program[def].kind == TypeDefKind::Class;
        for &field in program[def].fields.iter().filter(|_| !is_host_object) {
            let mut lowered = self.declared_field(ty, field);
            if program[def].is_extern {
                (lowered.ty, lowered.mutable) = (self.optional_type(lowered.ty), false);
            }
            layout.fields.insert(field, self.add_field(class, lowered));
        }
        if is_host_object && program[def].base.is_none() {
            let key = fixed_field("#handle", self.type_id(Type::INT));
            self.add_field(class, key);
        }
        if program[def].is_extern && !program[def].is_abstract {
            self.queue(Job::Provide(ty));
        }
        if layout.state.is_none() && !program[def].states.is_empty() {
            let record = self.class_type(ClassKey::Record(def));
            let field = mutable_field("#state", self.optional_type(record));
            layout.state = Some(self.add_field(class, field));
        }
        self.classes.layouts.insert(class, layout);
        self.check_declared_class(def, class);
    }

    fn complete_draft(&mut self, component: TypeDefId, class: ClassId) {
        let program = self.program;
        let mut layout = self.inherit(class);
        for &field in program[component].fields.iter().filter(|&&field| program[field].kind != FieldKind::Sibling) {
            let ty = self.type_id(program.types.optional(program[field].ty.get()));
            layout.fields.insert(field, self.add_field(class, mutable_field(self.field_name(field), ty)));
        }
        self.classes.layouts.insert(class, layout);
        self.check_declared_class(component, class);
    }

    /// Blames the declaration, unless it is the library's.
    fn check_declared_class(&mut self, def: TypeDefId, class: ClassId) {
        let header = &self.program[def].header;
        let user = self.span;
        if !self.program[header.module].is_library {
            self.span = header.span;
        }
        self.check_class(class);
        self.span = user;
    }

    /// Gives `class` the fields of its base, and says where they are.
    fn inherit(&mut self, class: ClassId) -> Layout {
        let Some(base) = self.unit.classes[class].base.filter(|_| !self.is_refused()) else { return Layout::default() };
        let inherited = self.unit.classes[base].fields.iter().map(|field| Field { default: None, ..field.clone() });
        self.unit.classes[class].fields = inherited.collect();
        self.classes.layouts.get(&base).cloned().unwrap_or_default()
    }

    fn declared_field(&mut self, owner: Type, id: FieldId) -> Field {
        let field = &self.program[id];
        let held = match field.kind {
            FieldKind::Plain | FieldKind::Sibling => self.type_id(self.program.field_type(owner, id)),
            FieldKind::Shared | FieldKind::RequiredShared => {
                let slot = self.slot_class(id);
                self.object_type(slot)
            }
        };
        let (ty, mutable) = match field.kind {
            FieldKind::Plain => (held, field.is_mutable),
            FieldKind::Shared => (held, false),
            FieldKind::Sibling | FieldKind::RequiredShared => (self.optional_type(held), true),
        };
        let export = field.export.known().map(|export| Box::new(lower_export(field, export)));
        bytecode::Field { name: self.field_name(id).to_owned(), ty, mutable, default: None, export }
    }

    /// Records the constant defaults and the role of a class that is built.
    pub(super) fn describe(&mut self, ty: Type, class: ClassId) {
        let program = self.program;
        let Some(def) = program.named(ty) else { return };
        for field in program.all_fields(def) {
            if let Some(place) = self.field_place(class, field)
                && let Some((body, _)) = program.default_of(def, field)
                && let Some(value) = self.bodies.constant_value(body)
            {
                let literals = self.literals(&value, program.field_type(ty, field));
                self.unit.classes[class].fields[place.position as usize].default = literals;
            }
        }
        self.add_class_defaults(ty, def, class);
        self.unit.classes[class].role = match program[def].kind {
            TypeDefKind::Component => Role::Component(Box::new(self.component_role(def, class))),
            TypeDefKind::State => Role::State(Box::new(self.state_role(def))),
            _ => Role::Plain,
        };
    }
}

fn lower_export(field: &hir::Field, export: &hir::Export) -> Export {
    let number = |value: &Option<Value>| match *value {
        Some(Value::Int(whole)) => Some(whole as f64),
        Some(Value::Float(number)) => Some(number),
        _ => None,
    };
    Export {
        doc: field.header.doc.clone().unwrap_or_default(),
        label: export.label.clone(),
        min: number(&export.min),
        max: number(&export.max),
        step: number(&export.step),
    }
}
