//! Builds structs, variants and objects from their arguments and defaults.

use gambol_bytecode::{ClassId, Reg, Regs};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Builder;
use crate::hir::{FieldId, Input, Type, TypeDefId};
use crate::lower::routines::Routine;

/// A value whose fields are being worked out.
pub(in crate::lower) struct Construction {
    pub ty: Type,
    pub def: TypeDefId,
    /// The arguments, and the defaults so far.
    pub values: FxHashMap<FieldId, Regs>,
    /// For the record of a state, its component.
    pub component: Option<Reg>,
}

impl Construction {
    pub fn new(ty: Type, def: TypeDefId, values: FxHashMap<FieldId, Regs>) -> Self {
        Self { ty, def, values, component: None }
    }
}

impl Builder<'_, '_> {
    /// Builds a struct, a message or an object of a plain class.
    pub fn construct(&mut self, mut construction: Construction) -> Regs {
        let program = self.lowering.program;
        let Construction { ty, def, .. } = construction;
        let cells = self.field_cells(&mut construction, &program.all_fields(def));
        if !program.is_object(ty) {
            return cells;
        }
        let class = self.lowering.built_class(ty);
        let object = self.new_object(class, cells);
        for ancestor in program.lineage_from_root(def) {
            if let Some((init, arguments)) = program[ancestor].init.zip(program.as_ancestor(ty, ancestor)) {
                self.call_routine(Routine::Body(init, arguments), &[object], &[]);
            }
        }
        smallvec![object]
    }

    /// The cells of `fields`, in order, after running the defaults of those that have no value yet.
    pub fn field_cells(&mut self, construction: &mut Construction, fields: &[FieldId]) -> Regs {
        let mut cells = Regs::new();
        for &field in fields {
            if !construction.values.contains_key(&field) {
                let value = self.default_value(construction, field);
                construction.values.insert(field, value);
            }
            cells.extend_from_slice(&construction.values[&field]);
        }
        cells
    }

    /// Runs the default of a field. Having none is a fault, which only a spawn that the checker cannot see meets.
    pub fn default_value(&mut self, construction: &Construction, field: FieldId) -> Regs {
        let program = self.lowering.program;
        let ty = program.field_type(construction.ty, field);
        let Some((body, written_in)) = program.default_of(construction.def, field) else {
            let (owner, name) = (self.lowering.def_title(construction.def), self.lowering.field_name(field));
            let message = self.string(&format!("`{owner}` needs a value for its field `{name}`"));
            self.fault(message);
            return self.registers_for(ty);
        };
        let type_arguments = program.as_ancestor(construction.ty, written_in).unwrap_or_default();
        self.evaluate(body, type_arguments, ty, |_, input| match input {
            Input::Field(earlier) => construction.values.get(&earlier).cloned().unwrap_or_default(),
            _ => construction.component.into_iter().collect(),
        })
    }

    /// An object whose fields have the given cells, by position, and are zero where none are given.
    pub fn new_sparse_object(&mut self, class: ClassId, mut given: FxHashMap<u32, Regs>) -> Reg {
        let types: Vec<_> = self.lowering.unit.classes[class].fields.iter().map(|field| field.ty).collect();
        let field_cells = |(position, ty)| given.remove(&position).unwrap_or_else(|| self.zero_value(ty));
        let cells = (0..).zip(types).flat_map(field_cells).collect();
        self.new_object(class, cells)
    }
}
