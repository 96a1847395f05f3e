//! Variables, the blocks that scope them, and the closures that capture them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Changes;
use super::{Checker, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Closure, ClosureId, ClosureKind, ExprId, ExprKind, Input, Local, LocalId, PatternKind, Statement, Table, Type,
};
use crate::source::{Span, Symbol};
use crate::syntax::ast;

/// The variables of a body, and which of them are in scope.
#[derive(Default)]
pub(super) struct Variables {
    pub facts: Table<LocalId, Variable>,
    /// For each name, the variables that have it with their depth of block, innermost last.
    visible: FxHashMap<Symbol, Vec<(LocalId, usize)>>,
    /// The names in `visible`, in order of declaration.
    declared: Vec<Symbol>,
    depth: usize,
    inputs: FxHashMap<Input, LocalId>,
}

/// What the checker knows of a variable besides its [`Local`].
pub(super) struct Variable {
    pub origin: Origin,
    pub reads: u32,
    /// The position of the frame that declares it.
    frame: usize,
}

/// How a variable is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// By `let` or `var`, whose keyword is here.
    Statement(Span),
    Parameter,
    Loop,
    Pattern,
    /// By the checker.
    Hidden,
}

/// Code that has its own loops, and its own rules for waiting and leaving.
pub(super) struct Frame {
    pub kind: FrameKind,
    pub may_wait: bool,
    pub waits: bool,
    pub results: Results,
    /// The loops around the current place.
    pub loops: Vec<Loop>,
    captures: Vec<LocalId>,
    captured: FxHashSet<LocalId>,
}

/// A loop that is being checked.
pub(super) struct Loop {
    /// The state of the flow in front of its body.
    pub mark: usize,
    /// What has been shown since then, at each `break` so far; `None` where that is too much to keep.
    pub breaks: Vec<Option<Changes>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Body,
    Closure(ClosureKind),
    Defer,
}

/// What a `return` in a frame gives.
pub(super) enum Results {
    Known(Type),
    /// The type, for which there may be a hint, is being inferred from these `return` nodes and their values.
    Open(Option<Type>, Vec<(ExprId, Operand)>),
    /// Whatever the frame around it gives.
    Outer,
    Forbidden,
}

impl FrameKind {
    /// What a message calls such code.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Body => "a function",
            Self::Closure(ClosureKind::Lambda | ClosureKind::Forwarder) => "a lambda",
            Self::Closure(ClosureKind::Background) => "a `bg` block",
            Self::Closure(ClosureKind::Branch) => "a branch of `and` or `race`",
            Self::Defer => "a `defer` block",
        }
    }
}

impl Frame {
    pub fn new(kind: FrameKind, may_wait: bool, results: Results) -> Self {
        let captured = FxHashSet::default();
        Self { kind, may_wait, waits: false, results, loops: Vec::new(), captures: Vec::new(), captured }
    }
}

impl Checker<'_> {
    /// Runs `check` in a block of its own.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.variables.declared.len();
        self.variables.depth += 1;
        let outcome = check(self);
        let variables = &mut self.variables;
        variables.depth -= 1;
        for name in variables.declared.drain(mark..) {
            variables.visible.get_mut(&name).and_then(Vec::pop);
        }
        outcome
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Runs `check` in a new frame, and gives that frame back too. Its code runs at another time, so it shows nothing.
    pub(super) fn framed<T>(&mut self, frame: Frame, check: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let position = self.frames.len();
        self.frames.push(frame);
        let was_buried = std::mem::replace(&mut self.is_buried, false);
        let mark = self.flow.mark();
        let outcome = self.scoped(check);
        self.flow.rewind(mark);
        self.is_buried = was_buried;
        (outcome, self.frames.remove(position))
    }

    pub(super) fn add_closure(
        &mut self,
        frame: Frame,
        parameters: Vec<LocalId>,
        root: ExprId,
        span: Span,
    ) -> ClosureId {
        let kind = if let FrameKind::Closure(kind) = frame.kind { kind } else { ClosureKind::Lambda };
        let (captures, waits, result) = (frame.captures, frame.waits, self.ty(root));
        self.body.closures.push(Closure { kind, parameters, captures, root, result, waits, span })
    }

    /// Makes a variable, which no name finds until it is revealed.
    pub(super) fn new_local(&mut self, name: Option<Symbol>, ty: Type, span: Span, origin: Origin) -> LocalId {
        self.variables.facts.push(Variable { origin, reads: 0, frame: self.frames.len() - 1 });
        self.body.locals.push(Local { name, span, ty, is_mutable: false, is_captured: false })
    }

    /// The variable that holds one of the body's inputs.
    pub(super) fn input(&mut self, input: Input, name: Option<Symbol>, ty: Type, span: Span) -> LocalId {
        if let Some(&known) = self.variables.inputs.get(&input) {
            return known;
        }
        let local = self.new_local(name, ty, span, Origin::Parameter);
        self.variables.facts[local].frame = 0;
        self.variables.inputs.insert(input, local);
        self.body.inputs.push((input, local));
        local
    }

    pub(super) fn is_receiver(&self, local: LocalId) -> bool {
        self.variables.inputs.get(&Input::Receiver) == Some(&local)
    }

    /// Brings a variable into the current block.
    pub(super) fn reveal(&mut self, local: LocalId) {
        let Local { name: Some(name), span, .. } = self.body[local] else { return };
        let depth = self.variables.depth;
        // A function's own parameters, at depth 0, were compared when it was declared.
        if let Some(&(first, _)) =
            self.variables.visible.get(&name).and_then(|all| all.last()).filter(|last| last.1 == depth && depth > 0)
        {
            self.resolution.duplicate(ast::Name { symbol: name, span }, self.body[first].span, "in this block");
        }
        self.variables.visible.entry(name).or_default().push((local, depth));
        self.variables.declared.push(name);
    }

    pub(super) fn visible_local(&self, name: Symbol) -> Option<LocalId> {
        Some(self.variables.visible.get(&name)?.last()?.0)
    }

    pub(super) fn visible_names(&self) -> &[Symbol] {
        &self.variables.declared
    }

    /// Reads a variable as its declared type, capturing it in the closures between here and its declaration.
    pub(super) fn read(&mut self, local: LocalId, span: Span) -> ExprId {
        self.variables.facts[local].reads += 1;
        let declared_in = self.variables.facts[local].frame;
        if declared_in + 1 < self.frames.len() && self.body[local].is_mutable {
            self.flow.note_shared(self.body[local].span);
        }
        for position in (declared_in + 1..self.frames.len()).rev() {
            let frame = &mut self.frames[position];
            if frame.kind == FrameKind::Defer {
                continue;
            } else if !frame.captured.insert(local) {
                break;
            }
            frame.captures.push(local);
            let was_captured = std::mem::replace(&mut self.body.locals[local].is_captured, true);
            if !was_captured && self.body[local].is_mutable && self.is_receiver(local) {
                let error =
                    Diagnostic::new(Code::MutatingMethod, span, "a `mut fn` cannot capture `self` in a lambda or `bg`");
                self.report(error.with_help("copy what is needed into a `let` first"));
            }
        }
        self.add(ExprKind::Local(local), self.body[local].ty, span)
    }

    /// A hidden variable that holds `value`, with the statement that binds it.
    pub(super) fn hold(&mut self, value: ExprId) -> (LocalId, Statement) {
        let (ty, span) = (self.ty(value), self.span(value));
        let local = self.new_local(None, ty, span, Origin::Hidden);
        (local, Statement::Let(self.add_pattern(PatternKind::Bind(local), ty, span), value))
    }

    /// Runs `statements`, then gives `value`.
    pub(super) fn after(&mut self, statements: Vec<Statement>, value: ExprId, span: Span) -> ExprId {
        self.add(ExprKind::Block(statements, Some(value)), self.ty(value), span)
    }

    /// A body with a mistake is left out, since the use may be in what could not be understood.
    pub(super) fn warn_of_unused_variables(&self) {
        let has_errors = self.resolution.findings.borrow().diagnostics.iter().any(Diagnostic::is_error);
        if has_errors || self.body.exprs.iter().any(|(_, expr)| expr.ty == Type::ERROR) {
            return;
        }
        for (id, local) in self.body.locals.iter() {
            let (facts, name) = (&self.variables.facts[id], local.name.map_or("_", |name| self.text(name)));
            if facts.reads == 0 && facts.origin != Origin::Parameter && !name.starts_with('_') {
                let warning =
                    Diagnostic::new(Code::UnusedVariable, local.span, format!("the value of `{name}` is never used"));
                self.report(warning.with_help(format!("if that is meant, call it `_` or `_{name}`")));
            }
        }
    }
}
