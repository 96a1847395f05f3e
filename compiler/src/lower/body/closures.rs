//! Lambdas, `bg`, and the branches of `and` and `race`. Each is a class whose fields are its captures.
//!
//! A branch runs as a task of its own, so it cannot itself `return` from the code around its group or `goto` for it. It
//! leaves what it would carry in a box, ends the group, and the code that waits for the group departs in its place.

use gambol_bytecode::{Class, ClassId, ClassKind, Reg, Regs, Scalar};

use super::control::{Departure, Leave};
use super::{BodyLowering, TYPED_INPUT};
use crate::hir::{Closure, ClosureId, ClosureKind, ExprId, ExprKind, Id, LocalId, Owner, Statement, Type, TypeKind};
use crate::lower::builder::Builder;
use crate::lower::classes::{ClassKey, bare_class, fixed_field};
use crate::lower::dispatch::Returns;
use crate::lower::imports::Primitive;
use crate::lower::landmarks::Sighted;

impl BodyLowering<'_, '_> {
    /// A new object for a lambda or the work of a `bg`, which has the function type `ty`.
    pub(super) fn closure(&mut self, id: ClosureId, ty: Type) -> Reg {
        let known = self.source.closures.borrow().get(&id).copied();
        let class = known.unwrap_or_else(|| self.define_closure(id, ty).0);
        self.source.closures.borrow_mut().insert(id, class);
        let cells = self.captured_cells(id);
        self.code.new_object(class, cells)
    }

    pub(super) fn background(&mut self, owner: Owner, id: ClosureId) -> Regs {
        let work = self.code.lowering.task_body_type();
        let (primitive, owners) = match owner {
            Owner::World => (Primitive::TASK_START, vec![]),
            Owner::Component(component) => (Primitive::TASK_START_IN, vec![component]),
            Owner::State(component, record) => (Primitive::TASK_START_IN_STATE, vec![component, record]),
        };
        let (mut parameters, mut arguments) = (vec![self.code.lowering.type_id(work)], vec![self.closure(id, work)]);
        for owner in owners {
            parameters.push(self.type_id_of(owner));
            arguments.push(self.scalar(owner));
        }
        self.code.call_primitive_as(primitive, parameters, &arguments)
    }

    /// `and`, or `race`.
    pub(super) fn group(&mut self, id: ExprId, branches: &[ClosureId], is_race: bool) {
        let work = self.code.lowering.task_body_type();
        let list_type = self.code.lowering.type_id(self.source.program.types.intern(TypeKind::List(work)));
        let list = self.code.new_collection(list_type);
        let mut boxes: Vec<(Leave, Reg)> = Vec::new();
        for &branch in branches {
            let (class, leaves) = self.define_closure(branch, work);
            let mut cells = self.captured_cells(branch);
            for leave in leaves {
                let known = boxes.iter().find(|(other, _)| *other == leave).map(|&(_, object)| object);
                cells.push(known.unwrap_or_else(|| {
                    let class = self.departure_box(leave);
                    let object = self.code.new_sparse_object(class, Default::default());
                    boxes.push((leave, object));
                    object
                }));
            }
            let object = self.code.new_object(class, cells);
            self.code.push(list, &[object]);
        }
        let race = self.code.bool(is_race);
        let must_pause = self.code.call_primitive(Primitive::WAIT_GROUP, &[list, race])[0];
        let waiting = self.waiting(id, if is_race { "race" } else { "and" }.to_owned());
        self.code.pause_if(must_pause, waiting);
        for (leave, object) in boxes {
            self.depart_for_branch(leave, object);
        }
    }

    /// The class of the box in which a branch leaves an optional of what `leave` carries.
    fn departure_box(&mut self, leave: Leave) -> ClassId {
        self.code.lowering.class(match leave {
            Leave::Return => ClassKey::Variable(self.source.program.types.optional(self.result)),
            Leave::Goto(host, _) => ClassKey::Transition(host),
        })
    }

    /// Departs if a branch has left something in `object`.
    fn depart_for_branch(&mut self, leave: Leave, object: Reg) {
        let (class, ty) = (self.departure_box(leave), self.carried_type(leave));
        let cells = self.code.lowering.unit.class_cells(class);
        let left = self.code.get_fields(object, 0, &cells);
        let (has_left, stays) = (self.code.is_present(left[0]), self.code.new_block());
        self.code.require(has_left, stays);
        let carried = self.code.inside(ty, &left);
        self.depart(leave, &carried);
        self.code.enter(stays);
    }

    /// The variables that a closure keeps.
    fn captures(&self, closure: &Closure) -> Vec<LocalId> {
        let unused = self.surroundings_of(closure).iter().filter(|local| !closure.captures.contains(local));
        closure.captures.iter().chain(unused).copied().collect()
    }

    /// A branch or a `bg` that waits has the surroundings of the code around it. A lambda keeps only what it uses.
    fn surroundings_of(&self, closure: &Closure) -> &[LocalId] {
        match closure.kind {
            ClosureKind::Branch => &self.surroundings,
            ClosureKind::Background if closure.waits && self.lone_call(closure.root).is_none() => &self.surroundings,
            _ => &[],
        }
    }

    fn captured_cells(&mut self, id: ClosureId) -> Regs {
        self.captures(&self.source.body[id]).into_iter().flat_map(|local| self.variable(local)).collect()
    }

    /// Adds the class and function of a closure. A branch also tells the ways by which it may leave, for each of which
    /// its class has one more field, a box.
    fn define_closure(&mut self, id: ClosureId, ty: Type) -> (ClassId, Vec<Leave>) {
        let (source, closure) = (self.source, &self.source.body[id]);
        let (word, title) = match closure.kind {
            ClosureKind::Lambda => ("lambda", source.title.as_ref().map(|title| format!("lambda in {title}"))),
            ClosureKind::Forwarder => ("function", None),
            ClosureKind::Background if source.title.as_deref() == Some(TYPED_INPUT) => ("bg", source.title.clone()),
            ClosureKind::Background => ("bg", source.title.as_ref().map(|title| format!("bg in {title}"))),
            ClosureKind::Branch => ("branch", source.title.as_ref().map(|title| format!("branch in {title}"))),
        };
        let name = format!("{}#{word}{}", source.name, source.closure_places[id.index()]);
        let captures = self.captures(closure);
        let class = self.closure_class(name.clone(), ty, &captures);
        let landmark = Sighted { function: source.name.clone(), kind: format!("#{word}"), class, span: closure.span };
        self.code.lowering.landmarks.push(landmark);

        let is_branch = closure.kind == ClosureKind::Branch;
        let returns = match source.program.types.kind(ty) {
            TypeKind::Function(function) => Returns { ty: function.result, waits: function.waits },
            _ => Returns { ty: source.concrete(closure.result), waits: closure.waits },
        };
        let (result, guard) = if is_branch { (self.result, self.guard) } else { (returns.ty, None) };
        let surroundings = self.surroundings_of(closure).to_vec();
        let (function, leaves) = self.at(closure.span, |outer| {
            let code = Builder::returning(outer.code.lowering, name, returns);
            let mut walk = BodyLowering::new(code, source, title.as_deref(), result);
            let object = walk.enter_closure(class, closure, &captures);
            walk.set_surroundings(surroundings);
            walk.set_guard(guard);
            let value = walk.expr(closure.root);
            let leaves = walk.departures.iter().filter(|_| is_branch).map(|departure| departure.leave).collect();
            if is_branch {
                walk.end_branch(object, class);
            } else {
                walk.end_function(if returns.ty == Type::UNIT { &[] } else { &value }, &[]);
            }
            (walk.code.finish(), leaves)
        });
        let lowering = &mut *self.code.lowering;
        let entry = (lowering.call_method(ty), lowering.unit.functions.push(function));
        lowering.unit.classes[class].methods.push(entry);
        (class, leaves)
    }

    fn closure_class(&mut self, name: String, ty: Type, captures: &[LocalId]) -> ClassId {
        let field = |(position, &local): (usize, &LocalId)| {
            let name = self.local_name(local).map_or_else(|| format!("#{}", position + 1), str::to_owned);
            fixed_field(name, self.held_type(local))
        };
        let fields = captures.iter().enumerate().map(field).collect();
        let interfaces = vec![self.code.lowering.source_class(ty)];
        self.code.lowering.add_class(Class { interfaces, fields, ..bare_class(name, ClassKind::Concrete) })
    }

    /// Takes the parameters of a closure, and reads its captures. Gives the closure's own object.
    fn enter_closure(&mut self, class: ClassId, closure: &Closure, captures: &[LocalId]) -> Reg {
        let object = self.code.parameter(Scalar::object(class));
        closure.parameters.iter().for_each(|&local| self.take_parameter(local));
        let cells = self.code.lowering.unit.class_cells(class);
        let mut captured = self.code.get_fields(object, 0, &cells).into_iter();
        for &local in captures {
            let ty = self.held_type(local);
            let count = self.code.lowering.unit.types.cells(ty).len();
            self.declare(local, captured.by_ref().take(count).collect());
        }
        // The frames of a task are all that says whose it is, so those of a dependency or a mod are never left out.
        let (modules, file) = (&self.source.program.modules, self.source.body[closure.root].span.file);
        let is_in_package = || modules.iter().any(|(_, module)| module.file == file && module.package.is_some());
        if matches!(closure.kind, ClosureKind::Forwarder | ClosureKind::Background) && !is_in_package() {
            self.tail_call = self.lone_call(closure.root);
        }
        object
    }

    /// The call that is all of `root`, unless the user has written a block around it, whose line a trace should keep.
    fn lone_call(&self, root: ExprId) -> Option<ExprId> {
        let body = self.source.body;
        let call = match &body[root].kind {
            ExprKind::Block(statements, None) => match statements[..] {
                [Statement::Expr(only)] if body[only].span == body[root].span => only,
                _ => return None,
            },
            _ => root,
        };
        matches!(body[call].kind, ExprKind::Call(_)).then_some(call)
    }

    fn end_branch(&mut self, object: Reg, class: ClassId) {
        self.code.give(&[]);
        for (position, Departure { leave, block, carried }) in
            std::mem::take(&mut self.departures).into_iter().enumerate()
        {
            let (box_class, ty) = (self.departure_box(leave), self.carried_type(leave));
            let name = if leave == Leave::Return { "#return".to_owned() } else { format!("#goto{}", position + 1) };
            let field = fixed_field(name, self.code.lowering.object_type(box_class));
            let place = self.code.lowering.add_field(class, field);
            self.code.lowering.check_class(class);
            self.code.enter(block);
            let box_object = self.code.get_field(object, place.first_cell, Scalar::object(box_class));
            let left = self.code.wrap(ty, &carried);
            self.code.set_fields(box_object, 0, &left);
            self.code.call_primitive(Primitive::GROUP_LEAVE, &[]);
            self.code.give(&[]);
        }
    }
}
