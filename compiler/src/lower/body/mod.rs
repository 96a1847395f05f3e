//! Lowers the checked code of one body, and of the closures inside it.

mod calls;
mod closures;
mod collections;
mod control;
mod expressions;
mod loops;
mod patterns;
mod places;
mod spawn;

use std::cell::RefCell;

use gambol_bytecode::{ClassId, Function, Reg, Regs, Scalar, TypeId};
use rustc_hash::FxHashMap;

use self::control::{Deferred, Departure, Loop};
use super::Lowering;
use super::builder::{Builder, Location, Storage};
use super::classes::{ClassKey, RECORD_COMPONENT};
use super::dispatch::Returns;
use crate::hir::{
    Body, BodyId, BodyOwner, ClosureId, ExprId, GenericId, Input, Instance, LocalId, Program, Receiver, Type,
    TypeDefKind, TypeList,
};
use crate::source::Span;

/// What stack traces call the statements of a console.
const TYPED_INPUT: &str = "the input";

/// A body with its type arguments: what all the functions that come from it have in common.
struct Source<'p> {
    program: &'p Program,
    body: &'p Body,
    generics: &'p [GenericId],
    arguments: TypeList,
    name: String,
    /// What stack traces call it. The library's code has no title, so that a trace shows the user's own lines only.
    title: Option<String>,
    /// The classes of its closures. One inside a `defer` block is met once for each way out.
    closures: RefCell<FxHashMap<ClosureId, ClassId>>,
    /// For each closure, its place among those of its kind, which is part of its name.
    closure_places: Vec<u32>,
}

/// The state of the walk over the code of one function.
struct BodyLowering<'l, 'p> {
    code: Builder<'l, 'p>,
    source: &'l Source<'p>,
    /// The registers of each variable, or of its box if closures share it.
    variables: FxHashMap<LocalId, Regs>,
    /// The pending `defer` blocks, oldest first.
    defers: Vec<Deferred>,
    /// The loops that a `break` here could leave, innermost last.
    loops: Vec<Loop>,
    /// How many loops are around the current place, counting one whose condition it is in.
    loop_depth: usize,
    /// The `return` and `goto` of this function, as far as they are used.
    departures: Vec<Departure>,
    /// What `return` gives. In a branch, that is the result of the code around its group.
    result: Type,
    /// `self`, in a method of a component and in the branches of one.
    guard: Option<LocalId>,
    /// `self` and the state's record, in a component's code. Frames keep them, so that an edit may begin to use a field.
    surroundings: Vec<LocalId>,
    /// The call that is all that this function does, if it is made up to do just that.
    tail_call: Option<ExprId>,
}

/// The function of a body, which takes the body's inputs.
pub(super) fn lower(lowering: &mut Lowering, id: BodyId, arguments: &TypeList) -> Function {
    let (program, body) = (lowering.program, lowering.bodies.body(id));
    let origin = program[id];
    let title = match program.is_typed_input(origin.owner) {
        true => Some(TYPED_INPUT.to_owned()),
        false => (!program[origin.module].is_library).then(|| lowering.body_title(id)),
    };
    let function = if let BodyOwner::Function(function) = origin.owner { Some(&program[function]) } else { None };
    if title.is_some() {
        lowering.span = function.map_or(origin.span, |function| function.header.span);
    }
    let generics: &[GenericId] = match origin.owner {
        BodyOwner::Function(function) | BodyOwner::ParameterDefault(function, _) => &program[function].generics,
        BodyOwner::FieldDefault(def, _) | BodyOwner::Init(def) => &program[def].generics,
        _ => &[],
    };
    let name = lowering.body_name(id, arguments);
    let (arguments, closures, closure_places) = (arguments.clone(), RefCell::default(), closure_places(body));
    let source = Source { program, body, generics, arguments, name, title, closures, closure_places };
    source.add_types(lowering);
    if lowering.is_refused() {
        return Function::default();
    }

    let receiver = source.input(Input::Receiver);
    let receiver_type = receiver.map(|local| source.concrete(body[local].ty));
    let changes_receiver = function.is_some_and(|function| function.receiver == Receiver::Mutable);
    let returns =
        Returns { ty: source.concrete(body.result), waits: function.map_or(body.waits, |function| function.waits) };
    let code = if changes_receiver {
        let results = lowering.cells_of([returns.ty].into_iter().chain(receiver_type));
        Builder::new(lowering, source.name.clone(), results)
    } else {
        Builder::returning(lowering, source.name.clone(), returns)
    };
    let mut walk = BodyLowering::new(code, &source, source.title.as_deref(), returns.ty);
    walk.take_inputs();
    if receiver_type.and_then(|ty| program.named_kind(ty)) == Some(TypeDefKind::Component) {
        walk.set_surroundings(receiver.into_iter().chain(source.input(Input::State)).collect());
        walk.set_guard(receiver.filter(|_| function.is_some()));
    }
    let value = walk.expr(body.root);
    let stored_back = receiver.filter(|_| changes_receiver).map(|local| walk.variable(local));
    walk.end_function(&value, &stored_back.unwrap_or_default());
    walk.code.finish()
}

fn closure_places(body: &Body) -> Vec<u32> {
    let mut counts = FxHashMap::default();
    let kinds = body.closures.iter().map(|(_, closure)| std::mem::discriminant(&closure.kind));
    kinds.map(|kind| *counts.entry(kind).and_modify(|count| *count += 1).or_insert(1)).collect()
}

impl Source<'_> {
    fn concrete(&self, ty: Type) -> Type {
        self.program.types.substitute(ty, self.generics, &self.arguments)
    }

    fn input(&self, wanted: Input) -> Option<LocalId> {
        self.body.inputs.iter().find(|(input, _)| *input == wanted).map(|&(_, local)| local)
    }

    /// Adds every type that the body mentions, so that one past a limit is refused before any code takes it apart.
    fn add_types(&self, lowering: &mut Lowering) {
        let Self { body, program, .. } = *self;
        let exprs = body.exprs.iter().map(|(_, expr)| (expr.ty, expr.span));
        let patterns = body.patterns.iter().map(|(_, pattern)| (pattern.ty, pattern.span));
        let locals = body.locals.iter().map(|(_, local)| (local.ty, local.span));
        let whole = lowering.span;
        for (written, span) in locals.chain(patterns).chain(exprs) {
            let ty = self.concrete(written);
            // Such types are left in rows that the checker tried and gave up.
            if !program.types.has_error(ty) && !program.types.has_generic(ty) {
                lowering.span = if self.title.is_some() { span } else { whole };
                lowering.type_id(ty);
            }
        }
        lowering.span = whole;
    }
}

impl<'l, 'p> BodyLowering<'l, 'p> {
    fn new(mut code: Builder<'l, 'p>, source: &'l Source<'p>, title: Option<&str>, result: Type) -> Self {
        if let Some(title) = title {
            code.set_title(title);
        }
        let (variables, defers, loops, departures, surroundings) = Default::default();
        Self {
            code,
            source,
            variables,
            defers,
            loops,
            loop_depth: 0,
            departures,
            result,
            guard: None,
            surroundings,
            tail_call: None,
        }
    }

    /// Makes the inputs the parameters. The handler of a state takes only its record, which knows the component.
    fn take_inputs(&mut self) {
        let record = self.source.input(Input::State);
        for &(input, local) in &self.source.body.inputs {
            if input != Input::Receiver || record.is_none() {
                self.take_parameter(local);
            }
        }
        if let Some((record, receiver)) = record.zip(self.source.input(Input::Receiver)) {
            let (record_type, record) = (self.local_type(record), self.variable(record)[0]);
            let record_class = self.code.lowering.source_class(record_type);
            let host = self.code.lowering.unit.class_cells(record_class)[RECORD_COMPONENT as usize];
            let component = self.code.get_field(record, RECORD_COMPONENT, host);
            let class = self.code.lowering.source_class(self.local_type(receiver));
            let component = self.code.cast(component, class);
            self.bind(receiver, &[component]);
        }
    }

    fn take_parameter(&mut self, local: LocalId) {
        let regs = self.code.value_parameter(self.local_type(local));
        self.declare(local, regs);
    }

    fn set_surroundings(&mut self, locals: Vec<LocalId>) {
        let regs: Regs = locals.iter().flat_map(|&local| self.variable(local)).collect();
        self.code.keep_always(&regs);
        self.surroundings = locals;
    }

    /// `receiver` is among the surroundings.
    fn set_guard(&mut self, receiver: Option<LocalId>) {
        self.guard = receiver;
        if let Some(receiver) = receiver {
            let component = self.variable(receiver)[0];
            self.code.guard_with(component);
        }
    }

    fn type_of(&self, expr: ExprId) -> Type {
        self.source.concrete(self.source.body[expr].ty)
    }

    fn type_id_of(&mut self, expr: ExprId) -> TypeId {
        self.code.lowering.type_id(self.type_of(expr))
    }

    fn local_type(&self, local: LocalId) -> Type {
        self.source.concrete(self.source.body[local].ty)
    }

    fn instance(&self, instance: &Instance) -> Instance {
        let arguments = instance.arguments.iter().map(|&argument| self.source.concrete(argument)).collect();
        Instance { function: instance.function, arguments }
    }

    /// Runs `lower` with faults and refusals pointing at `span`, if that is in the user's code.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.code.lowering.span;
        if self.source.title.is_some() {
            self.code.lowering.span = span;
        }
        let lowered = lower(self);
        self.code.lowering.span = outer;
        lowered
    }

    /// The class of the box in which a variable lives, if closures share it and it can change.
    fn box_of(&mut self, local: LocalId) -> Option<ClassId> {
        let variable = &self.source.body[local];
        let key = ClassKey::Variable(self.local_type(local));
        (variable.is_captured && variable.is_mutable).then(|| self.code.lowering.class(key))
    }

    /// The type of what the registers of a variable hold.
    fn held_type(&mut self, local: LocalId) -> TypeId {
        match self.box_of(local) {
            Some(class) => self.code.lowering.object_type(class),
            None => self.code.lowering.type_id(self.local_type(local)),
        }
    }

    /// The name under which a frame or closure keeps a variable, unless the checker made the variable up.
    fn local_name(&self, local: LocalId) -> Option<&'p str> {
        let is = |input| self.source.input(input) == Some(local);
        match self.source.body[local].name {
            Some(name) => Some(self.source.program.text(name)),
            None if is(Input::Receiver) => Some("self"),
            None if is(Input::State) => Some("#state"),
            None => None,
        }
    }

    fn declare(&mut self, local: LocalId, regs: Regs) {
        if self.code.cancelled().is_some()
            && let Some(name) = self.local_name(local)
        {
            let ty = self.held_type(local);
            self.code.name_variable(name, ty, &regs);
        }
        self.variables.insert(local, regs);
    }

    /// The registers of a variable. Every alternative of a pattern binds it to the same ones.
    fn variable(&mut self, local: LocalId) -> Regs {
        if let Some(known) = self.variables.get(&local) {
            return known.clone();
        }
        let ty = self.held_type(local);
        let cells: Vec<Scalar> = self.code.lowering.unit.types.cells(ty).to_vec();
        let regs = self.code.registers(&cells);
        self.declare(local, regs.clone());
        regs
    }

    /// Gives a variable its first value. A shared one gets a new box, so each pass of a loop has its own.
    fn bind(&mut self, local: LocalId, value: &[Reg]) {
        let regs = self.variable(local);
        match self.box_of(local) {
            Some(class) => {
                let object = self.code.new_object(class, value.into());
                self.code.assign(&regs, &[object]);
            }
            None => self.code.assign(&regs, value),
        }
    }

    fn local_location(&mut self, local: LocalId) -> Location {
        let regs = self.variable(local);
        let storage = match self.box_of(local) {
            Some(_) => Storage::Field { object: regs[0], first_cell: 0 },
            None if self.source.body[local].is_mutable => Storage::Variable(regs),
            None => Storage::Value(regs),
        };
        Location { storage, ty: self.local_type(local) }
    }
}
