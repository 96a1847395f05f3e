//! The functions of which a unit has at most one: instances of bodies, and those that the compiler makes up.

use std::rc::Rc;

use gambol_bytecode::{ClassId, Function, FunctionId, MethodId, Scalar, TypeId, limits};

use super::builder::{Builder, Likeness, Quoting, Target};
use super::dispatch::Returns;
use super::{Job, Lowering, body, builder};
use crate::diagnostics::Code;
use crate::hir::{self, BodyId, FieldId, HandlerId, Hook, Instance, Type, TypeDefId, TypeList};
use crate::limits::MAX_INSTANCE_STEPS;
use crate::source::Symbol;

/// What a function is for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    /// A body of the source with its type arguments. It takes the body's inputs.
    Body(BodyId, TypeList),
    /// Calls a function of the host, so that it can stand in a method table.
    Foreign(Instance),
    /// Runs a task that has a result as one that has none, so that the host can start it.
    WithoutResult(hir::FunctionId),
    /// Hands the arguments of a new `extern` component to the host.
    Handover(TypeDefId),
    /// Has the signature of this method, and does nothing.
    Nothing(MethodId),
    /// Runs a handler that does not wait, with the signature of one that does.
    HandlerAsTask(HandlerId),
    /// Compares two values of a type.
    Equal(TypeId, Likeness),
    /// Orders two tuples.
    Less { ty: TypeId, or_equal: bool },
    /// The printed form of a value.
    Show(Type, Quoting),
    /// The printed form of an object without a `to_string`.
    ClassName(Type, TypeDefId),
    /// `fn(component, given fields) -> record`, for this state.
    Record(TypeDefId, Rc<[FieldId]>),
    /// The loop that runs a hook for all components of a class.
    Phase(TypeDefId, Hook),
    /// `fn(draft, parts)`, which builds this component.
    Build(TypeDefId),
    /// `fn(draft, parts)`, which stores a prefab's argument to this field of the draft.
    FillField(BodyId, FieldId),
    /// `fn(parts)`, which starts the shared field of this name with a prefab's argument.
    FillSlot(BodyId, Symbol),
    /// `fn(parts) -> slot?`, for the slot of this class.
    FindSlot(ClassId),
    /// `fn(slot, value)`, which stores to a slot of this class and tells the world if that changes it.
    ChangeSlot(ClassId),
    /// This method of the class that stands in for closures whose code is gone. It faults.
    Lost(ClassId, MethodId),
}

impl Lowering<'_> {
    /// The id of a function, whose code may still be to come.
    pub(super) fn routine(&mut self, routine: Routine) -> FunctionId {
        if let Some(&known) = self.routines.get(&routine) {
            return known;
        }
        if let Routine::Body(_, arguments) = &routine
            && !arguments.is_empty()
        {
            self.count_instance();
            // Even an argument of which the body has no value must be within the limits, since it is named.
            self.type_ids(arguments);
        }
        let id = self.unit.functions.push(Function::default());
        self.routines.insert(routine.clone(), id);
        self.queue(Job::Generate(routine, id));
        id
    }

    /// The function of a body that has no generic parameters.
    pub(super) fn plain_body(&mut self, body: BodyId) -> FunctionId {
        self.routine(Routine::Body(body, Rc::new([])))
    }

    pub(super) fn handler(&mut self, handler: HandlerId) -> FunctionId {
        self.plain_body(self.program[handler].body)
    }

    pub(super) fn generate(&mut self, routine: &Routine) -> Function {
        match *routine {
            Routine::Body(body, ref arguments) => {
                let function = body::lower(self, body, arguments);
                if !arguments.is_empty() {
                    self.count_instance_steps(function.steps().count());
                }
                function
            }
            Routine::Foreign(ref instance) => self.foreign_function(instance),
            Routine::WithoutResult(function) => self.without_result_function(function),
            Routine::Handover(component) => self.handover_function(component),
            Routine::Nothing(method) => self.empty_method(method),
            Routine::HandlerAsTask(handler) => self.handler_as_task(handler),
            Routine::Equal(ty, likeness) => builder::equal_function(self, ty, likeness),
            Routine::Less { ty, or_equal } => builder::less_function(self, ty, or_equal),
            Routine::Show(ty, quoting) => builder::show_function(self, ty, quoting),
            Routine::ClassName(ty, def) => builder::class_name_function(self, ty, def),
            Routine::Record(state, ref given) => self.record_function(state, given),
            Routine::Phase(component, hook) => self.phase_function(component, hook),
            Routine::Build(component) => self.build_function(component),
            Routine::FillField(argument, field) => self.fill_field_function(argument, field),
            Routine::FillSlot(argument, name) => self.fill_slot_function(argument, name),
            Routine::FindSlot(slot) => self.find_slot_function(slot),
            Routine::ChangeSlot(slot) => self.change_slot_function(slot),
            Routine::Lost(class, call) => self.lost_function(class, call),
        }
    }

    fn foreign_function(&mut self, instance: &Instance) -> Function {
        let function = &self.program[instance.function];
        let returns = Returns { ty: self.in_instance(instance, function.result), waits: function.waits };
        let parameters = self.cells_of(self.parameter_types(instance));
        let name = self.foreign_name(instance);
        let mut code = Builder::returning(self, name, returns);
        let arguments = code.parameters(&parameters);
        let result = code.call_instance(instance, arguments, None);
        code.finish_with(&result)
    }

    fn empty_method(&mut self, method: MethodId) -> Function {
        let method = self.unit.methods[method].clone();
        let name = format!("{}.{}", self.unit.classes[method.owner].name, method.name);
        let mut code = Builder::new(self, name, method.results.clone());
        code.parameter(Scalar::object(method.owner));
        code.parameters(&method.parameters);
        let results = code.zeros(&method.results);
        code.finish_with(&results)
    }

    fn handler_as_task(&mut self, id: HandlerId) -> Function {
        let handler = &self.program[id];
        let component = self.program[handler.owner].ty;
        let parameters = self.cells_of([component].into_iter().chain(self.program.event_parameter(&handler.event)));
        let name = format!("{}#task", self.body_name(handler.body, &[]));
        let function = self.handler(id);
        let mut code = Builder::returning(self, name, Returns { ty: Type::UNIT, waits: true });
        let arguments = code.parameters(&parameters);
        code.call(Target::Function(function), arguments, &[]);
        code.finish_with(&[])
    }

    /// The name of a body's function, with its module and type arguments.
    pub(super) fn body_name(&self, body: BodyId, arguments: &[Type]) -> String {
        let module = &self.program[self.program[body].module].path;
        format!("{module}.{}{}", self.body_title(body), self.type_arguments_name(arguments))
    }

    fn count_instance_steps(&mut self, steps: usize) {
        self.instance_steps += steps;
        if self.instance_steps > MAX_INSTANCE_STEPS {
            let message =
                format!("the program's generic functions grow to more than {MAX_INSTANCE_STEPS} instructions");
            self.refuse(Code::TooManyInstances, message, "an interface serves many types with one copy of the code");
        }
    }

    pub(super) fn check_call_width(&mut self, words: usize) {
        if words > limits::CALL_WORDS {
            let message = format!("the arguments of a call take more than {} words of 8 bytes", limits::CALL_WORDS);
            self.refuse(Code::ValueTooLarge, message, "pass some of them in an object or a list");
        }
    }

    pub(super) fn refuse_long_function(&mut self) {
        let message = format!("this code needs more than {} instructions in one function", limits::FUNCTION_STEPS);
        self.refuse(Code::FunctionTooLarge, message, "split it into several functions");
    }

    pub(super) fn refuse_crowded_function(&mut self) {
        let message = "this function keeps too many variables alive across too many branches".to_owned();
        self.refuse(Code::FunctionTooLarge, message, "split it into several functions");
    }
}
