//! What a unit needs in order to take over a world from other code; see [`gambol_bytecode::migration`].

use std::hash::Hasher;

use gambol_bytecode::migration::{FieldDefault, Initial, Record, Rename, SHARED, lost_closure_name};
use gambol_bytecode::{self as bytecode, Class, ClassId, ClassKind, Function, MethodId, Scalar};
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;

use super::Lowering;
use super::builder::Builder;
use super::classes::{RECORD_COMPONENT, bare_class, fixed_field};
use super::routines::Routine;
use super::types::PayloadHome;
use crate::hir::{BodyId, ExprKind, FieldId, FieldKind, Header, Input, Type, TypeDefId, TypeDefKind, Value};
use crate::syntax;

impl Lowering<'_> {
    pub(super) fn add_migration_roots(&mut self) {
        let program = self.program;
        for (_, def) in program.type_defs.iter() {
            let is_object = matches!(def.kind, TypeDefKind::Class | TypeDefKind::State);
            if is_object && def.generics.is_empty() && !def.is_extern && !program[def.header.module].is_library {
                self.span = def.header.span;
                self.type_id(def.ty);
            }
        }
        let modules = program.modules.iter().filter(|(_, module)| !module.is_library);
        self.unit.migration.modules = modules.map(|(_, module)| module.path.clone()).collect();
        self.unit.migration.entry_module = program.entry.map(|entry| program[entry].path.clone()).unwrap_or_default();
        self.add_renames();
    }

    /// Makes sure that a saved value of `ty` can be loaded, even if no code makes one any more.
    pub(super) fn admit(&mut self, ty: Type) {
        let program = self.program;
        let Some(def) = program.named(ty).filter(|&def| !program[def].is_extern) else { return };
        match program[def].kind {
            TypeDefKind::Class | TypeDefKind::State if !program[def].is_abstract => drop(self.built_class(ty)),
            TypeDefKind::Struct | TypeDefKind::Message => {
                let record = Record::Struct(self.type_id(ty));
                self.add_defaults(record, ty, def, (0..).zip(program[def].fields.iter().copied()).collect());
            }
            TypeDefKind::Enum => {
                for (position, variant) in (0..).zip(&program[def].variants) {
                    if variant.fields.iter().any(|&field| program[field].default.is_some()) {
                        let record = match self.variant(ty, position).home {
                            PayloadHome::Object(class) => Record::Class(class),
                            PayloadHome::InPlace(_) => Record::Variant(self.type_id(ty), position),
                        };
                        self.add_defaults(record, ty, def, (0..).zip(variant.fields.iter().copied()).collect());
                    }
                }
            }
            _ => {}
        }
    }

    /// Records the defaults of a built class that are not constants.
    pub(super) fn add_class_defaults(&mut self, ty: Type, def: TypeDefId, class: ClassId) {
        let placed = |field| Some((self.field_place(class, field)?.position, field));
        let fields = self.program.all_fields(def).into_iter().filter_map(placed).collect();
        self.add_defaults(Record::Class(class), ty, def, fields);
    }

    /// `fields` are those of `record`, each with its position there.
    fn add_defaults(&mut self, record: Record, ty: Type, def: TypeDefId, fields: Vec<(u32, FieldId)>) {
        let (program, bodies) = (self.program, self.bodies);
        let positions: FxHashMap<FieldId, u32> = fields.iter().map(|&(position, field)| (field, position)).collect();
        for (position, field) in fields {
            let is_recorded = matches!(record, Record::Class(class)
                if self.unit.classes[class].fields.get(position as usize).is_none_or(|it| it.default.is_some()));
            let Some((body, written_in)) = program.default_of(def, field).filter(|_| !is_recorded) else { continue };
            let constant = bodies.constant_value(body);
            let value = match constant.and_then(|value| self.literals(&value, program.field_type(ty, field))) {
                Some(literals) => Initial::Constant(literals),
                None => {
                    let input = |&(input, _): &(Input, _)| match input {
                        Input::Field(earlier) => positions.get(&earlier).copied().unwrap_or_default(),
                        _ => RECORD_COMPONENT,
                    };
                    let arguments = program.as_ancestor(ty, written_in).unwrap_or_default();
                    let function = self.routine(Routine::Body(body, arguments));
                    Initial::Computed { function, inputs: bodies.body(body).inputs.iter().map(input).collect() }
                }
            };
            self.unit.migration.defaults.push(FieldDefault { record, field: position, value });
        }
    }

    fn add_renames(&mut self) {
        let program = self.program;
        let path = |header: &Header, owner: Option<TypeDefId>| match owner {
            Some(def) => format!("{}.{}", program[program[def].header.module].path, self.def_title(def)),
            None => program[header.module].path.clone(),
        };
        let mut renames = Vec::new();
        let mut note = |header: &Header, owner: &dyn Fn() -> String| {
            let within = |name: &str| format!("{}.{name}", owner());
            let new = program.text(header.name);
            let whole = |old: &String| if old.contains('.') { old.clone() } else { within(old) };
            renames.extend(header.was.iter().map(|old| Rename { old: whole(old), new: within(new) }));
        };
        for (id, def) in program.type_defs.iter() {
            note(&def.header, &|| path(&def.header, def.state.map(|state| state.component)));
            let own_path = || path(&def.header, Some(id));
            for field in def.fields.iter().map(|&field| &program[field]) {
                note(&field.header, &own_path);
                if matches!(field.kind, FieldKind::Shared | FieldKind::RequiredShared) {
                    note(&field.header, &|| SHARED.to_owned());
                }
            }
            for variant in &def.variants {
                note(&variant.header, &own_path);
                let variant_path = || format!("{}.{}", own_path(), program.text(variant.header.name));
                variant.fields.iter().for_each(|&field| note(&program[field].header, &variant_path));
            }
        }
        let functions = program.functions.iter().map(|(_, function)| (&function.header, function.owner));
        let globals = program.globals.iter().map(|(_, global)| (&global.header, None));
        let prefabs = program.prefabs.iter().map(|(_, prefab)| (&prefab.header, None));
        functions.chain(globals).chain(prefabs).for_each(|(header, owner)| note(header, &|| path(header, owner)));
        self.unit.migration.renames = renames;
    }

    /// A digest of the tokens of an expression, and of the values of the constants that it names.
    pub(super) fn fingerprint(&self, body: BodyId) -> u64 {
        let mut digest = XxHash64::with_seed(0);
        for word in syntax::words(self.sources.text(self.program[body].span)) {
            digest.write(word.as_bytes());
            digest.write_u8(0);
        }
        let exprs = self.bodies.body(body).exprs.iter();
        let mut pending: Vec<&Value> = exprs
            .filter_map(|(_, expr)| if let ExprKind::Constant(value) = &expr.kind { Some(value) } else { None })
            .collect();
        // Constants share their parts, so a small one can stand for a tree that would take for ever to walk.
        for _ in 0..crate::limits::MAX_CONSTANT_SIZE {
            let Some(value) = pending.pop() else { break };
            match value {
                Value::Bool(value) => digest.write_u8(u8::from(*value)),
                Value::Int(value) => digest.write(&value.to_le_bytes()),
                Value::Float(value) => digest.write(format!("{value:?}").as_bytes()),
                Value::Text(text) => digest.write(text.as_bytes()),
                Value::None => {}
                Value::Some(value) => pending.push(value),
                Value::Parts(parts) => pending.extend(parts.iter()),
                Value::Variant(position, payload) => {
                    digest.write(&position.to_le_bytes());
                    pending.extend(payload.iter());
                }
                Value::Prefab(prefab) => digest.write(self.item_name(&self.program[*prefab].header).as_bytes()),
            }
            digest.write_u8(0xFF);
        }
        digest.finish()
    }

    /// Adds the class of the closures of one function type whose code is gone.
    pub(super) fn add_lost_closure(&mut self, call: MethodId) {
        let interface = self.unit.methods[call].owner;
        let class = self.add_class(bare_class(String::new(), ClassKind::Concrete));
        self.unit.classes[class] = Class {
            interfaces: vec![interface],
            fields: vec![fixed_field("why", self.shape_id(bytecode::Type::String))],
            methods: vec![(call, self.routine(Routine::Lost(class, call)))],
            ..bare_class(lost_closure_name(&self.unit.classes[interface].name), ClassKind::Concrete)
        };
    }

    /// See [`Routine::Lost`].
    pub(super) fn lost_function(&mut self, class: ClassId, call: MethodId) -> Function {
        let (name, method) = (self.unit.classes[class].name.clone(), self.unit.methods[call].clone());
        let mut code = Builder::new(self, name, method.results.clone());
        let closure = code.parameter(Scalar::object(class));
        code.parameters(&method.parameters);
        let why = code.get_field(closure, 0, Scalar::STRING);
        code.fault(why);
        code.finish()
    }

    /// Numbers the classes that share a name, as the closures of two `on changed(hp)` blocks do.
    pub(super) fn tell_namesakes_apart(&mut self) {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for class in self.unit.classes.values_mut() {
            let count = *counts.entry(class.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                class.name = format!("{}#{count}", class.name);
            }
        }
    }
}
