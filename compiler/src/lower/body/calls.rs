//! Calls: their arguments and defaults, and the choice of what runs.

use gambol_bytecode::{Reg, Regs};

use super::BodyLowering;
use crate::hir::{
    Call, Callee, Conversion, ExprId, ExprKind, Implementation, Input, Instance, Owner, Place, SuperTarget, Type,
};
use crate::lower::builder::{Target, Waiting};
use crate::lower::dispatch::{Resolution, Returns, Selector};
use crate::lower::routines::Routine;
use crate::source::Span;

impl BodyLowering<'_, '_> {
    pub(super) fn call(&mut self, id: ExprId, call: &Call) -> Regs {
        match call.callee {
            Callee::Function(ref function) => self.call_named(id, call, function, None),
            Callee::Method(ref method, receiver) | Callee::Virtual(ref method, receiver) => {
                self.at(self.method_span(id, receiver), |walk| walk.call_named(id, call, method, Some(receiver)))
            }
            Callee::Mutating(ref method, ref place) => self.call_mutating(call, method, place, self.type_of(id)),
            Callee::Value(function) => {
                let method = self.code.lowering.call_method(self.type_of(function));
                let function = self.scalar(function);
                self.call_positional(id, call, Target::Method(method), function, "call")
            }
            Callee::Super(target, owner) => self.call_super(id, call, target, owner),
        }
    }

    /// What the wait `id`, which is at this point, has to know.
    pub(super) fn waiting(&mut self, id: ExprId, callee: String) -> Waiting {
        let cancelled = self.code.cancelled().filter(|_| !self.defers.is_empty());
        let cleanup = cancelled.map(|cancelled| self.path_to(cancelled, 0));
        let (written, is_tail) = (self.source.body[id].span, self.tail_call == Some(id));
        Waiting { callee, written, cleanup, is_tail, is_in_loop: self.loop_depth > 0 }
    }

    /// Where a trace points for a method call: in a chain that spans lines, at the line of this link.
    fn method_span(&self, call: ExprId, receiver: ExprId) -> Span {
        let (whole, receiver) = (self.source.body[call].span, self.source.body[receiver].span);
        if !whole.contains(receiver) {
            return whole;
        }
        let link = Span { start: receiver.end, ..whole };
        let text = self.code.lowering.sources.text(link);
        let gap = &text[..text.len() - text.trim_start().len()];
        if gap.contains('\n') { Span { start: link.start + gap.len() as u32, ..link } } else { whole }
    }

    fn call_named(&mut self, id: ExprId, call: &Call, function: &Instance, receiver: Option<ExprId>) -> Regs {
        let function = self.instance(function);
        let receiver_value = receiver.map(|receiver| self.expr(receiver)).unwrap_or_default();
        let written = self.written_arguments(call, &function);
        let arguments = self.complete_arguments(&function, receiver_value, written);
        let waits = self.source.program[function.function].waits;
        let title = waits.then(|| self.code.lowering.function_title(function.function));
        let waiting = title.map(|title| self.waiting(id, title));
        let resolution = match call.callee {
            Callee::Virtual(_, receiver) => self.code.lowering.resolve(&function, self.known_type(receiver)),
            _ => Resolution::Exactly(function),
        };
        match resolution {
            Resolution::Exactly(function) => self.code.call_instance(&function, arguments, waiting),
            Resolution::Virtually(selector) => {
                let method = Target::Method(self.code.lowering.method(selector));
                self.code.invoke(method, arguments, Returns { ty: self.type_of(id), waits }, waiting)
            }
        }
    }

    /// The type that a receiver had before it was converted to the class that declares the method.
    fn known_type(&self, receiver: ExprId) -> Type {
        match self.source.body[receiver].kind {
            ExprKind::Convert(Conversion::Upcast, object) => self.type_of(object),
            _ => self.type_of(receiver),
        }
    }

    /// Evaluates the arguments in the order written, and gives them in that of the parameters.
    fn written_arguments(&mut self, call: &Call, function: &Instance) -> Vec<Option<Regs>> {
        let mut written = vec![None; self.source.program[function.function].parameters.len()];
        for argument in &call.arguments {
            written[argument.parameter as usize] = Some(self.expr(argument.value));
        }
        written
    }

    /// The cells of the receiver and of every argument, after running the defaults of those that are not written.
    fn complete_arguments(&mut self, function: &Instance, receiver: Regs, written: Vec<Option<Regs>>) -> Regs {
        let mut values: Vec<Regs> = Vec::with_capacity(written.len());
        for (parameter, written) in self.source.program[function.function].parameters.iter().zip(written) {
            let input = |_: &mut _, input| match input {
                Input::Parameter(earlier) => values[earlier as usize].clone(),
                _ => receiver.clone(),
            };
            let default = || {
                let ty = self.code.lowering.in_instance(function, parameter.ty);
                Some(self.code.evaluate(parameter.default?, function.arguments.clone(), ty, input))
            };
            let value = written.or_else(default).unwrap_or_default();
            values.push(value);
        }
        receiver.into_iter().chain(values.into_iter().flatten()).collect()
    }

    /// A `mut fn` gives its receiver back after its result.
    fn call_mutating(&mut self, call: &Call, method: &Instance, place: &Place, result: Type) -> Regs {
        let (method, target) = (self.instance(method), self.target(place));
        let written = self.written_arguments(call, &method);
        let receiver = self.load(&target);
        let receiver_cells = receiver.len();
        let arguments = self.complete_arguments(&method, receiver, written);
        let Implementation::Body(body) = self.source.program[method.function].implementation else {
            return self.unreachable(result);
        };
        let cells = self.code.lowering.cells_of([result, self.source.concrete(place.ty())]);
        let results = self.code.call_routine(Routine::Body(body, method.arguments), &arguments, &cells);
        let (result, receiver) = results.split_at(results.len() - receiver_cells);
        self.store(&target, receiver);
        result.into()
    }

    fn call_super(&mut self, id: ExprId, call: &Call, target: SuperTarget, owner: Owner) -> Regs {
        let program = self.source.program;
        let (target, receiver) = match (target, owner) {
            (SuperTarget::Handler(handler), Owner::State(_, record))
                if program[program[handler].owner].state.is_some() =>
            {
                (Target::Function(self.code.lowering.handler(handler)), record)
            }
            (SuperTarget::Handler(handler), Owner::Component(component) | Owner::State(component, _)) => {
                (Target::Function(self.code.lowering.handler(handler)), component)
            }
            (SuperTarget::ComponentHandler(message), Owner::Component(receiver) | Owner::State(receiver, _)) => {
                let Some(component) = program.named(self.type_of(receiver)) else { return Regs::new() };
                let selector = Selector::Handler { component, message, waits: call.waits };
                (Target::Method(self.code.lowering.method(selector)), receiver)
            }
            (_, Owner::World) => return Regs::new(),
        };
        let receiver = self.scalar(receiver);
        self.call_positional(id, call, target, receiver, "super")
    }

    /// Finishes a call that has neither named arguments nor defaults.
    fn call_positional(&mut self, id: ExprId, call: &Call, target: Target, receiver: Reg, callee: &str) -> Regs {
        let written = call.arguments.iter().flat_map(|argument| self.expr(argument.value));
        let arguments = [receiver].into_iter().chain(written).collect();
        let waiting = call.waits.then(|| self.waiting(id, callee.to_owned()));
        self.code.invoke(target, arguments, Returns { ty: self.type_of(id), waits: call.waits }, waiting)
    }
}
