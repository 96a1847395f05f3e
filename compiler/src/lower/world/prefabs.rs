//! The tables of prefabs, and the drafts through which the world builds components that are chosen at run time.

use gambol_bytecode::world::{Argument, Prefab};
use gambol_bytecode::{Function, Reg, Regs, Scalar, TypeId};

use super::{Assembly, Notice};
use crate::hir::{
    Blueprint, BodyId, FieldId, FieldKind, Header, Setting, SettingTarget, SettingValue, Type, TypeDefId,
};
use crate::lower::Lowering;
use crate::lower::builder::{Builder, Construction};
use crate::lower::classes::ClassKey;
use crate::lower::routines::Routine;
use crate::source::Symbol;

impl Lowering<'_> {
    pub(in crate::lower) fn add_prefabs(&mut self) {
        for (_, prefab) in self.program.prefabs.iter() {
            self.span = prefab.header.span;
            let table = self.prefab_table(Some(&prefab.header), &prefab.blueprint);
            self.unit.prefabs.push(table);
        }
    }

    /// The table of a prefab, or without a header that of a spawn's block.
    pub(in crate::lower) fn prefab_table(&mut self, header: Option<&Header>, blueprint: &Blueprint) -> Prefab {
        let program = self.program;
        let class = |&def: &TypeDefId| match program[def].is_abstract {
            true => self.source_class(program[def].ty),
            false => self.built_class(program[def].ty),
        };
        Prefab {
            components: blueprint.components.iter().map(class).collect(),
            arguments: blueprint.settings.iter().map(|setting| self.prefab_argument(setting)).collect(),
            name: header.map(|header| self.item_name(header)).unwrap_or_default(),
            doc: header.and_then(|header| header.doc.clone()).unwrap_or_default(),
        }
    }

    fn prefab_argument(&mut self, setting: &Setting) -> Argument {
        let body = if let SettingValue::Prefab(body) = setting.value { Some(body) } else { None };
        let (component, field, fill) = match setting.target {
            SettingTarget::Field(component, field) => {
                (Some(component), self.field_name(field), body.map(|body| Routine::FillField(body, field)))
            }
            SettingTarget::Shared(name) => {
                (None, self.program.text(name), body.map(|body| Routine::FillSlot(body, name)))
            }
        };
        Argument { component, field: field.to_owned(), fill: fill.map(|fill| self.routine(fill)) }
    }

    /// See [`Routine::Build`].
    pub(in crate::lower) fn build_function(&mut self, def: TypeDefId) -> Function {
        let program = self.program;
        let (ty, class) = (program[def].ty, self.class(ClassKey::Draft(def)));
        let name = format!("{}#build", self.type_name(ty));
        let mut code = Builder::new(self, name, Vec::new());
        let (draft, parts) = (code.parameter(Scalar::object(class)), code.parts_parameter());
        for field in program.all_fields(def) {
            if matches!(program[field].kind, FieldKind::Shared | FieldKind::RequiredShared) {
                let (ty, drafted) = code.drafted(draft, field);
                let is_given = code.is_present(drafted[0]);
                code.when(is_given, |code| {
                    let value = code.inside(ty, &drafted);
                    code.set_or_start_slot(parts, field, &value, Notice::Nothing);
                });
            }
        }
        let mut assembly = Assembly::Listed { parts, draft: Some(draft) };
        code.build_component(Construction::new(ty, def, Default::default()), &mut assembly);
        code.finish_with(&[])
    }

    /// See [`Routine::FillField`].
    pub(in crate::lower) fn fill_field_function(&mut self, argument: BodyId, field: FieldId) -> Function {
        let class = self.class(ClassKey::Draft(self.program[field].owner));
        let name = format!("{}#fill", self.body_name(argument, &[]));
        let mut code = Builder::new(self, name, Vec::new());
        let (draft, _) = (code.parameter(Scalar::object(class)), code.parts_parameter());
        let (_, value) = code.prefab_argument(argument);
        code.fill_draft(draft, field, &value);
        code.finish_with(&[])
    }

    /// See [`Routine::FillSlot`].
    pub(in crate::lower) fn fill_slot_function(&mut self, argument: BodyId, slot: Symbol) -> Function {
        let name = format!("{}#fill", self.body_name(argument, &[]));
        let mut code = Builder::new(self, name, Vec::new());
        let parts = code.parts_parameter();
        let (ty, value) = code.prefab_argument(argument);
        let class = code.lowering.class(ClassKey::Slot(slot, ty));
        code.start_slot(parts, class, &value);
        code.finish_with(&[])
    }
}

impl Builder<'_, '_> {
    /// Evaluates an argument that is written in a prefab, and tells its type.
    pub(in crate::lower) fn prefab_argument(&mut self, argument: BodyId) -> (Type, Regs) {
        let ty = self.lowering.bodies.body(argument).result;
        (ty, self.evaluate(argument, [].into(), ty, |_, _| Regs::new()))
    }

    /// Stores an argument to a draft whose component has `field`.
    pub(in crate::lower) fn fill_draft(&mut self, draft: Reg, field: FieldId, value: &[Reg]) {
        let (draft, first_cell, ty) = self.draft_field(draft, field);
        let given = self.wrap(ty, value);
        self.set_fields(draft, first_cell, &given);
    }

    /// The type of `field`, and the optional of it that a draft holds.
    pub(in crate::lower) fn drafted(&mut self, draft: Reg, field: FieldId) -> (TypeId, Regs) {
        let (draft, first_cell, ty) = self.draft_field(draft, field);
        let optional = self.lowering.optional_type(ty);
        let cells = self.lowering.unit.types.cells(optional).to_vec();
        (ty, self.get_fields(draft, first_cell, &cells))
    }

    /// A draft as one that has `field`, the first cell of that field in it, and the type of the field.
    fn draft_field(&mut self, draft: Reg, field: FieldId) -> (Reg, u32, TypeId) {
        let declared = &self.lowering.program[field];
        let (class, ty) =
            (self.lowering.class(ClassKey::Draft(declared.owner)), self.lowering.type_id(declared.ty.get()));
        let first_cell = self.lowering.field_place(class, field).map_or(0, |place| place.first_cell);
        (self.cast(draft, class), first_cell, ty)
    }
}
