//! `spawn` and `add`.

use gambol_bytecode::{Instr, Literal, Reg, Regs, Scalar};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::BodyLowering;
use crate::hir::{
    Blueprint, ExprId, FieldId, FieldKind, FieldValue, SettingTarget, SettingValue, Spawn, SpawnOption, Type,
};
use crate::lower::builder::Construction;
use crate::lower::classes::ClassKey;
use crate::lower::imports::Primitive;
use crate::lower::world::{Assembly, Notice};

impl BodyLowering<'_, '_> {
    pub(super) fn spawn(&mut self, spawn: &Spawn) -> Regs {
        let prefab = spawn.prefab.map(|prefab| self.scalar(prefab));
        let (mut name, mut parent) = (None, None);
        for &option in &spawn.options {
            match option {
                SpawnOption::Name(value) => name = Some(self.scalar(value)),
                SpawnOption::Parent(value) => parent = Some(self.expr(value)),
            }
        }
        let (primitive, mut arguments, part_type) = match prefab {
            Some(prefab) => {
                let parts = self.code.new_list_of(ClassKey::Part);
                self.build_from_drafts(prefab, &spawn.blueprint, parts);
                (Primitive::ENTITY_SPAWN, smallvec![parts], self.code.lowering.list_of(ClassKey::Part))
            }
            None => (
                Primitive::ENTITY_SPAWN_OF,
                self.build_directly(&spawn.blueprint),
                self.code.lowering.class_type(ClassKey::Part),
            ),
        };
        let lowering = &mut *self.code.lowering;
        let parent_type = lowering.type_id(self.source.program.types.optional(Type::ENTITY));
        let mut parameters = vec![lowering.type_id(Type::STRING), parent_type];
        parameters.extend(arguments.iter().map(|_| part_type));
        let name = name.unwrap_or_else(|| self.code.string(""));
        arguments.insert_many(0, [name].into_iter().chain(parent.unwrap_or_else(|| self.code.zero_value(parent_type))));
        self.code.call_primitive_as(primitive, parameters, &arguments)
    }

    fn setting_value(&mut self, value: SettingValue) -> (Type, Regs) {
        match value {
            SettingValue::Written(expr) => (self.type_of(expr), self.expr(expr)),
            SettingValue::Prefab(argument) => self.code.prefab_argument(argument),
        }
    }

    /// Builds the parts of an entity all of whose components are known.
    fn build_directly(&mut self, blueprint: &Blueprint) -> Regs {
        let mut arguments = vec![FxHashMap::default(); blueprint.components.len()];
        let (mut parts, mut slots) = (Regs::new(), FxHashMap::default());
        for setting in &blueprint.settings {
            let (ty, value) = self.setting_value(setting.value);
            match setting.target {
                SettingTarget::Field(component, field) => drop(arguments[component as usize].insert(field, value)),
                SettingTarget::Shared(name) => {
                    let class = self.code.lowering.class(ClassKey::Slot(name, ty));
                    let slot = self.code.new_slot(class, &value);
                    parts.push(slot);
                    slots.insert(class, slot);
                }
            }
        }
        let mut assembly = Assembly::Known { parts, slots };
        for (&def, values) in blueprint.components.iter().zip(arguments) {
            self.code.build_component(Construction::new(self.source.program[def].ty, def, values), &mut assembly);
        }
        if let Assembly::Known { parts, .. } = assembly { parts } else { Regs::new() }
    }

    /// Builds the parts of an entity whose prefab is a value, with the spawn's `block` merged into it.
    fn build_from_drafts(&mut self, prefab: Reg, block: &Blueprint, parts: Reg) {
        let table = self.code.lowering.prefab_table(None, block);
        let id = self.code.lowering.unit.prefabs.push(table);
        let block_value = self.code.literal(Scalar::Prefab, Literal::Prefab(id));
        let [all, own] = [(); 2].map(|()| self.code.new_list_of(ClassKey::AnyDraft));
        self.code.call_primitive(Primitive::PREFAB_DRAFT, &[prefab, block_value, all, own, parts]);
        for setting in &block.settings {
            let (ty, value) = self.setting_value(setting.value);
            match setting.target {
                SettingTarget::Field(component, field) => {
                    let (any, index) = (self.code.lowering.class(ClassKey::AnyDraft), self.code.int(component.into()));
                    let draft = self.code.compute(Scalar::object(any), |dst| Instr::GetElement {
                        dst,
                        list: own,
                        index,
                        cell: 0,
                    });
                    self.code.fill_draft(draft, field, &value);
                }
                SettingTarget::Shared(name) => {
                    let class = self.code.lowering.class(ClassKey::Slot(name, ty));
                    self.code.start_slot(parts, class, &value);
                }
            }
        }
        self.code.call_primitive(Primitive::PREFAB_BUILD, &[all, parts]);
    }

    /// `entity.add(C(..))`, where `ty` is `C`.
    pub(super) fn add_component(&mut self, ty: Type, entity: ExprId, arguments: &[FieldValue]) -> Regs {
        let program = self.source.program;
        let entity = self.scalar(entity);
        let Some(mut construction) = self.construction(ty, arguments) else { return Regs::new() };
        let parts = self.code.new_list_of(ClassKey::Part);
        let is_shared = |field: FieldId| matches!(program[field].kind, FieldKind::Shared | FieldKind::RequiredShared);
        if program.all_fields(construction.def).into_iter().any(is_shared) {
            self.code.call_primitive(Primitive::ENTITY_SLOTS, &[entity, parts]);
        }
        for field in arguments.iter().map(|argument| argument.field).filter(|&field| is_shared(field)) {
            let value = construction.values.remove(&field).unwrap_or_default();
            self.code.set_or_start_slot(parts, field, &value, Notice::Change);
        }
        let component = self.code.build_component(construction, &mut Assembly::Listed { parts, draft: None });
        self.code.call_primitive(Primitive::ENTITY_ADD, &[entity, parts]);
        smallvec![component]
    }
}
