//! States. Each is a class, and each entry into one makes an object of it: the *record*.

use std::rc::Rc;

use gambol_bytecode::world::State;
use gambol_bytecode::{self as bytecode, ClassId, Function, Reg, Regs, Scalar, TypeId};

use crate::hir::{FieldId, Hook, Type, TypeDefId};
use crate::lower::Lowering;
use crate::lower::builder::{Builder, Construction, Target};
use crate::lower::classes::ClassKey;
use crate::lower::dispatch::Selector;
use crate::lower::routines::Routine;

impl Lowering<'_> {
    /// The component in which a state is written.
    pub(in crate::lower) fn component_of(&self, state: TypeDefId) -> TypeDefId {
        self.program[state].state.map_or(state, |info| info.component)
    }

    /// The first class in the line of `component` that has states, and so holds the current one.
    pub(in crate::lower) fn state_host(&self, component: TypeDefId) -> TypeDefId {
        self.program.lineage(component).filter(|&def| !self.program[def].states.is_empty()).last().unwrap_or(component)
    }

    /// The class that the records of all the states of `component` extend.
    pub(in crate::lower) fn record_class(&mut self, component: TypeDefId) -> ClassId {
        self.class(ClassKey::Record(self.state_host(component)))
    }

    /// The arguments of `state_goto` as a tuple.
    pub(in crate::lower) fn transition_type(&mut self, host: TypeDefId) -> TypeId {
        let (component, record) = (self.type_id(self.program[host].ty), self.class_type(ClassKey::Record(host)));
        let parts = vec![component, self.optional_type(record), record];
        self.shape_id(bytecode::Type::Tuple(parts))
    }

    pub(in crate::lower) fn state_role(&mut self, def: TypeDefId) -> State {
        State {
            name: self.program.text(self.program[def].header.name).to_owned(),
            enter: self.hook(def, Hook::Enter),
            exit: self.hook(def, Hook::Exit),
            handlers: self.message_handlers(def),
        }
    }

    /// `Ogre.Stunned(seconds)`, for a `goto` that gives that field.
    pub(in crate::lower) fn record_title(&self, state: TypeDefId, given: &[FieldId]) -> String {
        let names: Vec<_> = given.iter().map(|&field| self.field_name(field)).collect();
        format!("{}({})", self.type_name(self.program[state].ty), names.join(", "))
    }

    /// See [`Routine::Record`].
    pub(in crate::lower) fn record_function(&mut self, state: TypeDefId, given: &[FieldId]) -> Function {
        let program = self.program;
        let (ty, owner) = (program[state].ty, self.component_of(state));
        let (class, any_record) = (self.built_class(ty), self.record_class(owner));
        let name = self.record_title(state, given);
        let mut code = Builder::new(self, name, vec![Scalar::object(any_record)]);
        let component = code.value_parameter(program[owner].ty)[0];
        let values = given.iter().map(|&field| (field, code.value_parameter(program[field].ty.get()))).collect();
        let mut construction = Construction { ty, def: state, values, component: Some(component) };
        let fields = code.field_cells(&mut construction, &program.all_fields(state));
        let record = code.new_object(class, [component].into_iter().chain(fields).collect());
        code.finish_with(&[record])
    }
}

impl Builder<'_, '_> {
    /// A new record of `state`, or of what the class of `component` has in its place. `arguments` are in field order.
    pub(in crate::lower) fn new_record(
        &mut self,
        component: Reg,
        state: TypeDefId,
        arguments: Vec<(FieldId, Regs)>,
    ) -> Reg {
        let lowering = &mut *self.lowering;
        let given: Rc<[FieldId]> = arguments.iter().map(|&(field, _)| field).collect();
        let target = if lowering.dispatch.is_state_overridden(state) {
            Target::Method(lowering.method(Selector::Record(state, given)))
        } else {
            Target::Function(lowering.routine(Routine::Record(state, given)))
        };
        let record = Scalar::object(lowering.record_class(lowering.component_of(state)));
        let cells = [component].into_iter().chain(arguments.into_iter().flat_map(|(_, value)| value)).collect();
        self.call(target, cells, &[record])[0]
    }

    /// The record of the state that `component`, a `def`, is in, or `none`.
    pub(super) fn current_record(&mut self, component: Reg, def: TypeDefId) -> Reg {
        let class = self.lowering.source_class(self.lowering.program[def].ty);
        let cell = self.lowering.state_place(class).map_or(0, |place| place.first_cell);
        let record = self.lowering.record_class(def);
        self.get_field(component, cell, Scalar::object(record).zeroable())
    }

    /// Whether `component`, of type `ty`, is in the state of this slot. Every state that overrides that one or derives
    /// from it extends the first that was declared there.
    pub(in crate::lower) fn in_state(&mut self, component: Reg, ty: Type, slot: u32) -> Reg {
        let program = self.lowering.program;
        let first_in_slot = |def| {
            let mut declared = program.lineage_from_root(def).flat_map(|def| &program[def].states);
            Some((def, *declared.find(|&&state| program.slot(state) == slot)?))
        };
        let Some((def, state)) = program.named(ty).and_then(first_in_slot) else { return self.bool(false) };
        let (record, class) = (self.current_record(component, def), self.lowering.source_class(program[state].ty));
        self.is_instance(record, class)
    }
}
