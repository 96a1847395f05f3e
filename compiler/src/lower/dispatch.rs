//! Methods that are chosen at run time.
//!
//! A method enters the unit when some code calls it virtually, and a class when some code builds it. Whichever comes
//! second makes the entry in the class's table, so no function is lowered that no call can reach.

use std::rc::Rc;

use gambol_bytecode::world::TaskProtocol;
use gambol_bytecode::{ClassId, FunctionId, Method, MethodId, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::classes::ClassKey;
use super::routines::Routine;
use crate::hir::{
    self, Event, FieldId, FunctionType, Hook, Implementation, Instance, Program, Type, TypeDefId, TypeKind,
};

/// What a virtual call asks of its receiver.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Selector {
    /// A method of the source, with the class or interface that first declares it.
    Declared(hir::FunctionId, Type),
    /// The printed form of an object of this type.
    Show(Type),
    /// Asks a component for a new record of its version of this state, with these fields given.
    Record(TypeDefId, Rc<[FieldId]>),
    /// Runs a hook of a state, on the record of any state of this component.
    StateHook(TypeDefId, Hook),
    /// Runs the handler that a component has for a message outside its states.
    Handler { component: TypeDefId, message: TypeDefId, waits: bool },
}

/// The result of a call as the source sees it.
#[derive(Clone, Copy)]
pub(super) struct Returns {
    pub ty: Type,
    pub waits: bool,
}

/// The class and methods of the frames of all functions with one result.
#[derive(Clone, Copy)]
pub(super) struct FrameProtocol {
    pub class: ClassId,
    pub resume: MethodId,
    pub cancel: MethodId,
}

#[derive(Default)]
pub(super) struct Dispatch {
    methods: FxHashMap<Selector, MethodId>,
    /// The methods that each class or interface owns.
    owned: FxHashMap<ClassId, Vec<(Selector, MethodId)>>,
    /// The built classes under each class or interface.
    built: FxHashMap<ClassId, Vec<(Type, ClassId)>>,
    call_methods: FxHashMap<ClassId, MethodId>,
    frames: FxHashMap<Type, FrameProtocol>,
    overridden_methods: FxHashSet<hir::FunctionId>,
    overridden_states: FxHashSet<TypeDefId>,
}

impl Dispatch {
    pub fn new(program: &Program) -> Self {
        let replaced_state =
            |state| program.lineage(state).nth(1).filter(|&base| program.slot(base) == program.slot(state));
        let states = program.type_defs.iter().flat_map(|(_, def)| &def.states);
        Self {
            overridden_methods: program.functions.iter().filter_map(|(_, function)| function.overrides).collect(),
            overridden_states: states.copied().filter_map(replaced_state).collect(),
            ..Self::default()
        }
    }

    pub fn is_state_overridden(&self, state: TypeDefId) -> bool {
        self.overridden_states.contains(&state)
    }
}

/// How a call of a method finds its function.
pub(super) enum Resolution {
    Exactly(Instance),
    Virtually(Selector),
}

impl Lowering<'_> {
    /// Decides what runs when `method` is called on a `receiver` or an object of a subclass.
    pub(super) fn resolve(&self, method: &Instance, receiver: Type) -> Resolution {
        let program = self.program;
        let is_object = program.is_object(receiver);
        let known = program.implementation(receiver, method.function).filter(|found| {
            // A subclass may give its own body for an interface's default without saying `override`.
            let is_default = program[found.function].owner.is_some_and(|owner| program[owner].implementer.is_some());
            !is_object || !(is_default || self.dispatch.overridden_methods.contains(&found.function))
        });
        if let Some(found) = known {
            return Resolution::Exactly(found);
        }
        let root = program.root_method(method.function);
        let declaring = program[root].owner.and_then(|owner| Some((owner, program.as_ancestor(receiver, owner)?)));
        match declaring {
            Some((owner, arguments)) if is_object => {
                Resolution::Virtually(Selector::Declared(root, program.types.intern(TypeKind::Named(owner, arguments))))
            }
            _ => Resolution::Exactly(method.clone()),
        }
    }

    pub(super) fn method(&mut self, selector: Selector) -> MethodId {
        if let Some(&known) = self.dispatch.methods.get(&selector) {
            return known;
        }
        let declaration = self.declare(&selector);
        let owner = declaration.owner;
        let method = self.add_method(declaration);
        self.dispatch.methods.insert(selector.clone(), method);
        for (ty, class) in self.dispatch.built.get(&owner).cloned().unwrap_or_default() {
            self.implement(ty, class, &selector, method);
        }
        self.dispatch.owned.entry(owner).or_default().push((selector, method));
        method
    }

    /// Gives a class that has just turned out to be built its functions for the methods that are known so far.
    pub(super) fn implement_methods(&mut self, ty: Type, class: ClassId) {
        for above in self.unit.supertypes(class).collect::<Vec<_>>() {
            self.dispatch.built.entry(above).or_default().push((ty, class));
            for (selector, method) in self.dispatch.owned.get(&above).cloned().unwrap_or_default() {
                self.implement(ty, class, &selector, method);
            }
        }
    }

    /// The one method of a function type.
    pub(super) fn call_method(&mut self, function_type: Type) -> MethodId {
        let class = self.source_class(function_type);
        self.dispatch.call_methods[&class]
    }

    pub(super) fn add_call_method(&mut self, function: &FunctionType, class: ClassId) {
        let parameters = self.cells_of(function.parameters.iter().copied());
        let results = self.result_cells(Returns { ty: function.result, waits: function.waits });
        let method = self.add_method(Method { name: "call".to_owned(), owner: class, parameters, results });
        self.dispatch.call_methods.insert(class, method);
        self.add_lost_closure(method);
        if !function.waits || function.result == Type::UNIT {
            let signature =
                self.signature(&function.parameters, Returns { ty: function.result, waits: function.waits });
            self.unit.function_types.push(gambol_bytecode::host::FunctionType { call: method, signature });
        }
    }

    /// `task()`: the type of the work of a `bg`, and of a branch.
    pub(super) fn task_body_type(&self) -> Type {
        let function = FunctionType { parameters: Rc::new([]), result: Type::UNIT, waits: true };
        self.program.types.intern(TypeKind::Function(function))
    }

    /// The results of a function, as the bytecode sees them.
    pub(super) fn result_cells(&mut self, returns: Returns) -> Vec<Scalar> {
        let cells = self.cells(returns.ty).to_vec();
        if !returns.waits {
            return cells;
        }
        let frame = Scalar::object(self.class(ClassKey::Frame(returns.ty)));
        [frame].into_iter().chain(cells).map(Scalar::zeroable).collect()
    }

    pub(super) fn frame_protocol(&mut self, result: Type) -> FrameProtocol {
        if let Some(&known) = self.dispatch.frames.get(&result) {
            return known;
        }
        let class = self.class(ClassKey::Frame(result));
        let methods = [("resume", self.result_cells(Returns { ty: result, waits: true })), ("cancel", Vec::new())];
        let [resume, cancel] = methods.map(|(name, results)| {
            self.add_method(Method { name: name.to_owned(), owner: class, parameters: Vec::new(), results })
        });
        let protocol = *self.dispatch.frames.entry(result).or_insert(FrameProtocol { class, resume, cancel });
        // The world's protocol names these two, and they must be in the unit while there is still time to lower code.
        self.frame_protocol(Type::UNIT);
        self.source_class(self.task_body_type());
        protocol
    }

    /// Sorts the method tables, and tells the world how to run tasks.
    pub(super) fn finish_dispatch(&mut self) {
        if !self.dispatch.frames.is_empty() {
            let FrameProtocol { resume, cancel, .. } = self.frame_protocol(Type::UNIT);
            self.unit.tasks = Some(TaskProtocol { start: self.call_method(self.task_body_type()), resume, cancel });
        }
        self.unit.classes.values_mut().iter_mut().for_each(|class| class.methods.sort_unstable());
    }

    fn add_method(&mut self, method: Method) -> MethodId {
        self.check_call_width(1 + Scalar::total_words(&method.parameters));
        self.unit.methods.push(method)
    }

    fn declare(&mut self, selector: &Selector) -> Method {
        let program = self.program;
        let (name, owner, parameters, results): (_, _, Vec<Type>, _) = match *selector {
            Selector::Declared(id, owner) => {
                let function = &program[id];
                let concrete = |ty| program.named(owner).map_or(ty, |def| program.as_member_of(owner, def, ty));
                let parameters = function.parameters.iter().map(|parameter| concrete(parameter.ty)).collect();
                let results = self.result_cells(Returns { ty: concrete(function.result), waits: function.waits });
                (program.text(function.header.name).to_owned(), self.source_class(owner), parameters, results)
            }
            Selector::Show(ty) => ("#show".to_owned(), self.source_class(ty), Vec::new(), vec![Scalar::STRING]),
            Selector::Record(state, ref given) => {
                let component = self.component_of(state);
                let parameters = given.iter().map(|&field| program[field].ty.get()).collect();
                let results = vec![Scalar::object(self.record_class(component))];
                (self.record_title(state, given), self.source_class(program[component].ty), parameters, results)
            }
            Selector::StateHook(component, hook) => {
                let parameters = program.event_parameter(&Event::Hook(hook)).into_iter().collect();
                (format!("on {}", hook.name()), self.record_class(component), parameters, Vec::new())
            }
            Selector::Handler { component, message, waits } => {
                let name = format!("on {}", self.type_name(program[message].ty));
                let results = self.result_cells(Returns { ty: Type::UNIT, waits });
                (name, self.source_class(program[component].ty), vec![program[message].ty], results)
            }
        };
        Method { name, owner, parameters: self.cells_of(parameters), results }
    }

    fn implement(&mut self, ty: Type, class: ClassId, selector: &Selector, method: MethodId) {
        let function = self.implementation(ty, selector).unwrap_or_else(|| self.routine(Routine::Nothing(method)));
        self.unit.classes[class].methods.push((method, function));
    }

    /// The function of the built class `ty` for a method, unless it has nothing to do there.
    fn implementation(&mut self, ty: Type, selector: &Selector) -> Option<FunctionId> {
        let program = self.program;
        let def = program.named(ty)?;
        let declared = |instance: Instance| match program[instance.function].implementation {
            Implementation::Body(body) => Routine::Body(body, instance.arguments),
            _ => Routine::Foreign(instance),
        };
        let routine = match *selector {
            Selector::Declared(method, _) => declared(program.implementation(ty, method)?),
            Selector::Show(_) => self.custom_show(ty).map_or(Routine::ClassName(ty, def), declared),
            Selector::Record(state, ref given) => {
                Routine::Record(program.states(def)[program.slot(state) as usize], given.clone())
            }
            Selector::StateHook(_, hook) => return Some(self.handler(program.handler_for(def, &Event::Hook(hook))?)),
            Selector::Handler { message, waits, .. } => {
                let handler = program.handler_for(def, &Event::Message(message))?;
                if waits == self.bodies.body(program[handler].body).waits {
                    return Some(self.handler(handler));
                }
                Routine::HandlerAsTask(handler)
            }
        };
        Some(self.routine(routine))
    }

    /// The `fn to_string() -> string` of `ty`, if it has one.
    pub(super) fn custom_show(&self, ty: Type) -> Option<Instance> {
        let found = self.program.method(ty, "to_string")?;
        let function = &self.program[found.function];
        let fits = function.receiver == hir::Receiver::Plain && function.parameters.is_empty() && !function.waits;
        (fits && self.in_instance(&found, function.result) == Type::STRING).then_some(found)
    }

    /// A type of a function's signature, with the arguments of `instance` filled in.
    pub(super) fn in_instance(&self, instance: &Instance, ty: Type) -> Type {
        self.program.types.substitute(ty, &self.program[instance.function].generics, &instance.arguments)
    }
}
