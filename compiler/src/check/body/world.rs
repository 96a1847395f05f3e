//! What components do: `goto`, `in_state` and `super()` in a handler.

use super::arguments::Arguments;
use super::locals::FrameKind;
use super::{Checker, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Argument, BodyOwner, Call, Callee, ClosureKind, Event, ExprId, ExprKind, FieldKind, FieldValue, Goto, HandlerId,
    Input, Owner, SuperTarget, Type, TypeDefId, TypeDefKind,
};
use crate::resolve::listed;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};

impl Checker<'_> {
    /// The component whose `self` the body has.
    fn own_component(&self) -> Option<TypeDefId> {
        self.host.filter(|&host| self.program[host].kind == TypeDefKind::Component && self.has_receiver())
    }

    /// The place in which the current code is written, which owns the tasks that it starts.
    pub(super) fn owner_of_work(&mut self, span: Span) -> Owner {
        let Some(component) = self.own_component() else { return Owner::World };
        let receiver = self.input(Input::Receiver, None, self.program[component].ty, span);
        let receiver = self.read(receiver, span);
        self.state_record(span).map_or(Owner::Component(receiver), |record| Owner::State(receiver, record))
    }

    pub(super) fn goto(&mut self, name: ast::Name, written: &ast::Arguments, span: Span) -> ExprId {
        if let Some(place) = self.obstacle_to_goto() {
            let error = Diagnostic::new(Code::InvalidJump, span, format!("`goto` cannot be used in {place}"));
            self.report(
                error.with_note("`goto` leaves a component's handler or method at once, as a plain `return` does"),
            );
        }
        let Some(state) = self.own_component().and_then(|component| self.resolution.state_named(component, name))
        else {
            return self.abandon(&Arguments::written(written, span));
        };
        let arguments = self.required_fields(state, written, span).unwrap_or_default();
        let from = self.owner_of_work(span);
        self.add(ExprKind::Goto(Box::new(Goto { from, state, arguments })), Type::NEVER, span)
    }

    /// The kind of code around the current place, if `goto` cannot leave it.
    fn obstacle_to_goto(&self) -> Option<&'static str> {
        let is_sealed = |kind: &FrameKind| !matches!(kind, FrameKind::Body | FrameKind::Closure(ClosureKind::Branch));
        match self.owner {
            _ if self.own_component().is_none() => Some("code that belongs to no component"),
            _ if let Some(kind) = self.frames.iter().map(|frame| frame.kind).rfind(is_sealed) => Some(kind.noun()),
            BodyOwner::Function(method) if self.program[method].result != Type::UNIT => {
                Some("a method that has a result")
            }
            BodyOwner::Function(_) | BodyOwner::Handler(_) => None,
            _ => Some("a default"),
        }
    }

    /// Checks the named arguments for a component or state, which have to include every plain field without a default.
    pub(super) fn required_fields(
        &mut self,
        def: TypeDefId,
        written: &ast::Arguments,
        span: Span,
    ) -> Option<Vec<FieldValue>> {
        let program = self.program;
        let values = self.named_fields(def, program[def].ty, written)?;
        let is_missing = |&field: &_| {
            program.default_of(def, field).is_none()
                && program[field].kind == FieldKind::Plain
                && !program[def].is_extern
                && !self.types.has_error(self.analysis.field_type(field))
                && !values.iter().any(|given| given.field == field)
        };
        let missing: Vec<_> = program.all_fields(def).into_iter().filter(is_missing).collect();
        if !missing.is_empty() {
            let names = listed(missing.iter().map(|&field| self.text(program[field].header.name)));
            let message = format!("`{}` needs a value for {names}", self.resolution.type_name(def));
            let error = Diagnostic::new(Code::InvalidArgument, span, message);
            self.report(error.with_related(program[missing[0]].header.span, "this has no default"));
        }
        Some(values)
    }

    /// `value.in_state(State)`, where `value` is a `component`.
    pub(super) fn in_state(
        &mut self,
        value: ExprId,
        component: TypeDefId,
        written: &ast::Arguments,
        span: Span,
    ) -> ExprId {
        let name = match written.list[..] {
            [ast::Argument { name: None, value }] if let Syntax::Name(symbol) = self.ast[value].kind => {
                ast::Name { symbol, span: self.ast[value].span }
            }
            _ => {
                return self.fail(
                    Code::InvalidArgument,
                    written.span,
                    "`in_state` takes the name of a state, as in `in_state(Idle)`",
                );
            }
        };
        let Some(state) = self.resolution.state_named(component, name) else { return self.invalid(span) };
        let value = self.convert(value, self.program[component].ty);
        self.add(ExprKind::InState(value, self.program.slot(state)), Type::BOOL, span)
    }

    /// `super()`.
    pub(super) fn call_super(&mut self, arguments: &Arguments) -> ExprId {
        let span = arguments.span;
        let BodyOwner::Handler(handler) = self.owner else {
            let error =
                Diagnostic::new(Code::InvalidSuper, span, "`super()` runs a replaced handler, and this is not one");
            self.report(
                error.with_help("a replaced method is called as `super.name()`; a base class is built by itself"),
            );
            return self.abandon(arguments);
        };
        if let Some(&(_, Operand::Written(first))) = arguments.list.first() {
            self.error(
                Code::InvalidSuper,
                self.ast[first].span,
                "`super()` takes no arguments; it passes on the handler's own",
            );
            return self.abandon(arguments);
        }
        let Some((target, waits)) = self.replaced_handler(handler) else {
            if self.typing.is_damaged(self.program[self.program[handler].owner].ty) {
                return self.invalid(span);
            }
            return self.fail(
                Code::InvalidSuper,
                span,
                "this handler replaces no other, so `super()` has nothing to run",
            );
        };
        if waits {
            self.note_wait("the replaced handler", span);
        }
        let callee = Callee::Super(target, self.owner_of_work(span));
        let argument = self.program.event_parameter(&self.program[handler].event).map(|ty| {
            let parameter = self.input(Input::Parameter(0), None, ty, span);
            Argument { parameter: 0, value: self.read(parameter, span) }
        });
        self.add(
            ExprKind::Call(Box::new(Call { callee, arguments: Vec::from_iter(argument), waits })),
            Type::UNIT,
            span,
        )
    }

    /// What `super()` runs in `handler`, and whether that may wait.
    fn replaced_handler(&self, handler: HandlerId) -> Option<(SuperTarget, bool)> {
        let (program, event) = (self.program, &self.program[handler].event);
        let waits = |other: HandlerId| self.analysis.try_body(program[other].body).is_some_and(|body| body.waits);
        if let Some(replaced) = program[handler].overrides {
            return Some((SuperTarget::Handler(replaced), waits(replaced)));
        }
        let (&Event::Message(message), Some(component)) = (event, self.state.and(self.host)) else { return None };
        let own = program.handler_for(component, event)?;
        let mut others = program.handlers.iter().filter(|(_, other)| other.event == *event);
        let any_waits =
            others.any(|(id, other)| (id == own || program.descends_from(other.owner, component)) && waits(id));
        Some((SuperTarget::ComponentHandler(message), any_waits))
    }
}
