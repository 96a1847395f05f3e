//! The object, state or variant around a body: its members by their bare names, and when it is there to be read.

use super::Checker;
use super::names::Meaning;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{BodyOwner, Definition, ExprId, FieldId, FieldKind, Input, Receiver, TypeDefId};
use crate::resolve::Lookup;
use crate::source::{Span, Symbol};
use crate::syntax::ast;

impl Checker<'_> {
    /// The member of that name of the state, variant or type around the body.
    pub(super) fn own_member(&self, name: Symbol) -> Option<Definition> {
        let program = self.program;
        let host = self.host?;
        if let BodyOwner::FieldDefault(_, field) = self.owner
            && let Some(variant) = program[host].variants.iter().find(|variant| variant.fields.contains(&field))
            && let Some(&sibling) = variant.fields.iter().find(|&&sibling| program[sibling].header.name == name)
        {
            return Some(Definition::Field(sibling));
        }
        let member =
            self.state.and_then(|state| program.class_member(state, name)).or_else(|| program.member(host, name))?;
        let gives_way = !self.resolution.is_visible(self.scope.module, member)
            && (self.resolution.is_hidden(self.scope.module, member)
                || !matches!(self.resolution.lookup(self.scope, name), Lookup::Missing));
        (!gives_way).then_some(member)
    }

    /// Whether this is a default of the same object as `field`, which is not built at that point.
    pub(super) fn is_out_of_reach(&self, field: FieldId) -> bool {
        self.defaulted_beside(field).is_some_and(|own| self.program[field].position >= self.program[own].position)
    }

    /// The field whose default this is, if it belongs to the same object or record as `field`.
    fn defaulted_beside(&self, field: FieldId) -> Option<FieldId> {
        let BodyOwner::FieldDefault(_, own) = self.owner else { return None };
        let is_in_state = |field: FieldId| self.program[self.program[field].owner].state.is_some();
        (is_in_state(own) == is_in_state(field)).then_some(own)
    }

    pub(super) fn bare_member(&mut self, member: Definition, name: ast::Name) -> Meaning {
        let (program, span) = (self.program, name.span);
        let Some(host) = self.host else { return self.no_meaning(span) };
        let own_arguments = || program.declaration(program[host].ty).map(|(_, arguments)| arguments);
        match member {
            Definition::Field(field) if self.defaulted_beside(field).is_some() => {
                self.resolution.note_use(self.scope.module, span, member);
                Meaning::Value(self.earlier_field(field, self.state.unwrap_or(host), span))
            }
            Definition::Field(field) if program[program[field].owner].state.is_some() => {
                self.resolution.note_use(self.scope.module, span, member);
                let record = self.state_record(span).unwrap_or_else(|| self.invalid(span));
                Meaning::Value(self.field(record, field, span))
            }
            Definition::Function(function) if program[function].receiver == Receiver::None => {
                self.member_of_type(host, own_arguments(), name)
            }
            Definition::Field(_) | Definition::Function(_) => {
                match self.receiver(&format!("`{}`", self.text(name.symbol)), span) {
                    Some(receiver) => self.member_of_value(receiver, name, span),
                    None => self.no_meaning(span),
                }
            }
            _ => self.member_of_type(host, None, name),
        }
    }

    fn earlier_field(&mut self, field: FieldId, def: TypeDefId, span: Span) -> ExprId {
        let header = &self.program[field].header;
        let problem = if matches!(self.program[field].kind, FieldKind::Sibling | FieldKind::RequiredShared) {
            "is bound only once every component is built"
        } else if self.is_out_of_reach(field) {
            "has no value yet, since a default sees only the fields above it"
        } else {
            let ty = self.field_type(self.program[def].ty, field);
            let local = self.input(Input::Field(field), Some(header.name), ty, header.span);
            return self.read(local, span);
        };
        let error = Diagnostic::new(Code::HalfBuiltObject, span, format!("`{}` {problem}", self.text(header.name)));
        self.reject(error.with_related(header.span, "declared here"))
    }

    /// Reads `self`, for the sake of `what`. If there is none, that is reported.
    pub(super) fn receiver(&mut self, what: &str, span: Span) -> Option<ExprId> {
        if let Some(host) = self.host.filter(|_| self.has_receiver()) {
            let local = self.input(Input::Receiver, None, self.program.self_type(host), span);
            return Some(self.read_narrowed(local, span));
        }
        let error = |code, place| Diagnostic::new(code, span, format!("{what} cannot be used {place}"));
        self.report(match self.owner {
            BodyOwner::FieldDefault(..) => {
                error(Code::HalfBuiltObject, "in a default, since the object is not built yet")
                    .with_help("finish the work in `init` or `on create`, or build the object in a `static fn`")
            }
            BodyOwner::Function(_) if self.host.is_some() => {
                error(Code::NoSelf, "in a `static fn`, which has no object")
            }
            _ => error(Code::NoSelf, "outside a method, since there is no object here"),
        });
        None
    }

    /// Reads the record of the state whose handler this is.
    pub(super) fn state_record(&mut self, span: Span) -> Option<ExprId> {
        let state = self.state.filter(|_| matches!(self.owner, BodyOwner::Handler(_)))?;
        let local = self.input(Input::State, None, self.program[state].ty, span);
        Some(self.read(local, span))
    }
}
