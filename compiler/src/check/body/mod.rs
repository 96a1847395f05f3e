//! Checks one body, and builds its typed form.
//!
//! Types flow both ways. Each expression is checked with an [`Expect`] from its surroundings, which is how
//! lambdas, `none`, empty collections and bare variants get a type, and it gives back a node with its own type.

mod arguments;
mod assign;
mod branches;
mod calls;
mod comparisons;
mod conditions;
mod construct;
mod convert;
mod cursor;
mod echo;
mod enclosing;
mod expressions;
mod flow;
mod habits;
mod inference;
mod lambdas;
mod literals;
mod locals;
mod members;
mod named_patterns;
mod names;
mod operators;
mod patterns;
mod slips;
mod spawn;
mod statements;
mod tasks;
mod whole_numbers;
mod words;
mod world;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) use self::cursor::{Sight, Sighting};
use self::flow::{Flow, Hindsight};
use self::locals::{Frame, FrameKind, Results, Variables};
use super::Analysis;
use super::typing::Typing;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Body, BodyId, BodyOwner, Event, Expr, ExprId, ExprKind, Hook, Id, Input, Pattern, PatternId, PatternKind, Program,
    Receiver, Referent, Table, Type, TypeDefId, Types, Value,
};
use crate::resolve::{BodySyntax, Resolution, Scope, Within};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, Ast};

/// What the surroundings of an expression want from it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    /// A value of any type.
    Any,
    /// Nothing: it stands as a statement.
    Discard,
    /// Probably this type, which may have holes. Another is no mistake.
    Hint(Type),
    /// Something that converts to this type.
    Exactly(Type),
}

impl Expect {
    fn ty(self) -> Option<Type> {
        match self {
            Self::Hint(ty) | Self::Exactly(ty) => Some(ty),
            Self::Any | Self::Discard => None,
        }
    }

    /// The same wish, without insisting on it.
    fn softened(self) -> Self {
        self.ty().map_or(Self::Any, Self::Hint)
    }

    /// What a function with this result wants from its body.
    fn result(ty: Type) -> Self {
        if ty == Type::UNIT { Self::Discard } else { Self::Exactly(ty) }
    }
}

/// A value that may not have been checked yet.
#[derive(Clone, Copy)]
enum Operand {
    Written(ast::ExprId),
    Checked(ExprId),
}

struct Checker<'a> {
    analysis: &'a Analysis,
    resolution: &'a Resolution,
    program: &'a Program,
    types: &'a Types,
    typing: Typing<'a>,
    ast: &'a Ast,
    scope: Scope,
    owner: BodyOwner,
    /// The type whose members are in scope; in a state, its component.
    host: Option<TypeDefId>,
    /// The state in which the body is written.
    state: Option<TypeDefId>,
    body: Body,
    variables: Variables,
    /// The body itself, then the closures and `defer` blocks around the current place.
    frames: Vec<Frame>,
    flow: Flow,
    hindsight: &'a Hindsight,
    /// The tests of the `?.` links so far in the current chain.
    links: Vec<ExprId>,
    /// Whether the current place is inside a larger expression, where nothing may wait.
    is_buried: bool,
    /// The call after the `bg` that is being checked, which waits in a task of its own.
    detached_call: Option<Span>,
    /// Mentions of `@write_only` variables that no assignment has claimed.
    write_only_reads: FxHashMap<ExprId, Symbol>,
    /// How many callbacks around the current place may be checked a second time.
    retry_depth: u32,
    /// Which `if` expressions need context. Each link of a chain asks about the rest.
    contextual_chains: RefCell<FxHashMap<ast::ExprId, bool>>,
}

/// Checks a body, reporting into the current findings.
pub(super) fn check(analysis: &Analysis, id: BodyId) -> Body {
    // Whether a `var` may narrow depends on code that comes later, so the first attempt assumes that it may.
    let no_hindsight = Hindsight::default();
    let mut first = Checker::new(analysis, id, &no_hindsight);
    first.check_whole(id);
    let Some(hindsight) = first.flow.hindsight() else { return first.finish() };
    analysis.resolution.findings.take();
    let mut second = Checker::new(analysis, id, &hindsight);
    second.check_whole(id);
    second.finish()
}

impl<'a> Checker<'a> {
    fn new(analysis: &'a Analysis, id: BodyId, hindsight: &'a Hindsight) -> Self {
        let resolution = &analysis.resolution;
        let (program, scope) = (&resolution.program, resolution.sources[id].scope);
        let enclosing = match scope.within {
            Within::Type(def) => Some(def),
            Within::Function(function) => program[function].owner,
            Within::Module | Within::Alias(_) => None,
        };
        let component_of_state = enclosing.and_then(|def| program[def].state).map(|state| state.component);
        Self {
            analysis,
            resolution,
            program,
            types: &program.types,
            typing: Typing::new(resolution, scope.within),
            ast: &resolution.asts[scope.module],
            scope,
            owner: program[id].owner,
            host: component_of_state.or(enclosing),
            state: component_of_state.and(enclosing),
            body: Body {
                inputs: Vec::new(),
                root: ExprId::at(0),
                result: Type::ERROR,
                waits: false,
                exprs: Table::default(),
                patterns: Table::default(),
                locals: Table::default(),
                closures: Table::default(),
                references: Vec::new(),
            },
            variables: Variables::default(),
            frames: Vec::new(),
            flow: Flow::default(),
            hindsight,
            links: Vec::new(),
            is_buried: false,
            detached_call: None,
            write_only_reads: FxHashMap::default(),
            retry_depth: 0,
            contextual_chains: RefCell::default(),
        }
    }

    fn check_whole(&mut self, id: BodyId) {
        let source = self.resolution.sources[id];
        let expected = self.expected_result(id);
        let results = match source.syntax {
            BodySyntax::Block(_) => Results::Known(expected.unwrap_or(Type::UNIT)),
            BodySyntax::Expr(_) => Results::Forbidden,
        };
        self.frames.push(Frame::new(FrameKind::Body, self.may_wait(), results));
        self.body.root = match (source.syntax, expected) {
            (BodySyntax::Block(block), _) => {
                let result = expected.unwrap_or(Type::UNIT);
                self.declare_inputs(self.program[id].span, source.parameter);
                let root = self.block(block, Expect::result(result));
                self.coerce(root, result)
            }
            (BodySyntax::Expr(value), Some(ty)) => self.check(value, ty),
            (BodySyntax::Expr(value), None) => {
                let value = self.infer(value, Expect::Any);
                self.storable(value)
            }
        };
        self.body.result = expected.unwrap_or(self.ty(self.body.root));
        self.body.waits = self.frames[0].waits;
        if let Some((repeated, span)) = source.repeated_type
            && repeated != self.body.result
            && !self.types.has_error(repeated)
            && !self.types.has_error(self.body.result)
        {
            let message =
                format!("this field is inherited with the type `{}`, and keeps it", self.show(self.body.result));
            self.error(Code::InvalidOverride, span, message);
        }
    }

    /// The type that the body has to give, unless it is the body that decides.
    fn expected_result(&self, id: BodyId) -> Option<Type> {
        let program = self.program;
        match self.owner {
            BodyOwner::Function(function) => Some(program[function].result),
            BodyOwner::ParameterDefault(function, position) => Some(program[function].parameters[position as usize].ty),
            BodyOwner::FieldDefault(def, field) if program[field].owner != def => {
                Some(self.field_type(program[def].ty, field))
            }
            BodyOwner::FieldDefault(_, field) => program[field].ty.known().copied(),
            BodyOwner::Global(global) => program[global].ty.known().copied(),
            BodyOwner::Constant(constant) => program[constant].ty.known().copied(),
            BodyOwner::PrefabArgument(_) => {
                self.resolution.sources[id].sets.map(|field| self.analysis.field_type(field))
            }
            BodyOwner::Init(_) | BodyOwner::Handler(_) | BodyOwner::Test(_) => Some(Type::UNIT),
            BodyOwner::Attribute => None,
        }
    }

    fn may_wait(&self) -> bool {
        match self.owner {
            BodyOwner::Function(function) => self.program[function].waits,
            BodyOwner::Handler(handler) => match self.program[handler].event {
                Event::Hook(hook) => matches!(hook, Hook::Create | Hook::Start | Hook::Enter),
                Event::Changed(_) | Event::Message(_) => true,
            },
            BodyOwner::Test(_) => true,
            _ => false,
        }
    }

    /// Whether the body has a `self`.
    fn has_receiver(&self) -> bool {
        match self.owner {
            BodyOwner::Function(function) | BodyOwner::ParameterDefault(function, _) => {
                self.program[function].receiver != Receiver::None
            }
            BodyOwner::FieldDefault(..) => self.state.is_some(),
            BodyOwner::Init(_) | BodyOwner::Handler(_) => true,
            _ => false,
        }
    }

    fn declare_inputs(&mut self, span: Span, handler_parameter: Option<ast::Name>) {
        let program = self.program;
        if let Some(host) = self.host.filter(|_| self.has_receiver()) {
            let receiver = self.input(Input::Receiver, None, program.self_type(host), span);
            self.body.locals[receiver].is_mutable =
                matches!(self.owner, BodyOwner::Function(function) if program[function].receiver == Receiver::Mutable);
        }
        if let Some(state) = self.state {
            self.input(Input::State, None, program[state].ty, span);
        }
        let parameters = match self.owner {
            BodyOwner::Function(function) => {
                let declared = program[function].parameters.iter();
                declared.map(|parameter| (Some(parameter.name), parameter.ty, parameter.span)).collect()
            }
            BodyOwner::Handler(handler) => {
                let ty = program.event_parameter(&program[handler].event).or(handler_parameter.map(|_| Type::ERROR));
                let (name, span) = handler_parameter.map_or((None, span), |name| (Some(name.symbol), name.span));
                Vec::from_iter(ty.map(|ty| (name, ty, span)))
            }
            _ => Vec::new(),
        };
        for (position, (name, ty, span)) in (0..).zip(parameters) {
            let local = self.input(Input::Parameter(position), name, ty, span);
            self.reveal(local);
        }
    }

    fn finish(mut self) -> Body {
        for (&read, &name) in &self.write_only_reads {
            let message = format!("`{}` is `@write_only`: it can be set with `=`, but not read", self.text(name));
            self.error(Code::WriteOnly, self.span(read), message);
        }
        self.warn_of_unused_variables();
        let references = std::mem::take(&mut self.resolution.findings.borrow_mut().references);
        self.body.references.extend(references.into_iter().map(|(span, found)| (span, Referent::Definition(found))));
        self.body
    }

    fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let ty = self.resolution.limit_size(ty, span);
        self.body.exprs.push(Expr { kind, ty, span })
    }

    fn add_pattern(&mut self, kind: PatternKind, ty: Type, span: Span) -> PatternId {
        self.body.patterns.push(Pattern { kind, ty, span })
    }

    fn constant(&mut self, value: Value, ty: Type, span: Span) -> ExprId {
        self.add(ExprKind::Constant(value), ty, span)
    }

    /// What stands in for an expression whose mistake has been reported.
    fn invalid(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Error, Type::ERROR, span)
    }

    /// Reports a mistake, and gives what stands in for the expression.
    fn reject(&mut self, error: Diagnostic) -> ExprId {
        let span = error.span;
        self.report(error);
        self.invalid(span)
    }

    fn fail(&mut self, code: Code, span: Span, message: impl Into<String>) -> ExprId {
        self.reject(Diagnostic::new(code, span, message))
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.resolution.report(diagnostic);
    }

    fn error(&self, code: Code, span: Span, message: impl Into<String>) {
        self.resolution.error(code, span, message);
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.body[expr].ty
    }

    fn span(&self, expr: ExprId) -> Span {
        self.body[expr].span
    }

    fn is_invalid(&self, expr: ExprId) -> bool {
        self.types.has_error(self.ty(expr))
    }

    fn text(&self, name: Symbol) -> &'a str {
        self.program.text(name)
    }

    fn show(&self, ty: Type) -> String {
        self.program.type_text(ty)
    }

    fn resolve_type(&self, written: ast::TypeExprId) -> Type {
        self.resolution.resolve_type(self.scope, written)
    }
}
