//! Waiting, and the code that runs as a task of its own: `bg`, `and` and `race`.

use super::locals::{Frame, FrameKind, Results};
use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BodyOwner, Call, Callee, ClosureId, ClosureKind, Definition, Event, ExprId, ExprKind, Owner, Receiver, Statement,
    Type,
};
use crate::source::Span;
use crate::syntax::ast::{self, DeclarationKind, ExprKind as Syntax, StatementKind};

impl Checker<'_> {
    /// Records that `what`, at `span`, waits. If nothing may wait there, that is reported.
    pub(super) fn note_wait(&mut self, what: &str, span: Span) {
        if self.detached_call == Some(span) {
            return;
        }
        self.frame().waits = true;
        if !self.frame().may_wait {
            self.report(self.cannot_wait(what, span));
        } else if self.is_buried {
            let error = Diagnostic::new(
                Code::HiddenWait,
                span,
                format!("{what} waits, so it cannot be part of a larger expression"),
            );
            self.report(error.with_help("give it a line of its own with `let`, so that the pause is easy to see"));
        }
    }

    fn cannot_wait(&self, what: &str, span: Span) -> Diagnostic {
        let (place, remedy) = match (self.frames[self.frames.len() - 1].kind, self.owner) {
            (FrameKind::Defer, _) => ("a `defer` block".to_owned(), None),
            (FrameKind::Closure(_), _) => ("a plain lambda".to_owned(), Some("or write `task` in front of the lambda")),
            (FrameKind::Body, BodyOwner::Function(function)) => (
                format!("`fn {}`", self.text(self.program[function].header.name)),
                Some("or declare it with `task` in place of `fn`"),
            ),
            (FrameKind::Body, BodyOwner::Handler(handler)) if let Event::Hook(hook) = self.program[handler].event => {
                (format!("`on {}`", hook.name()), None)
            }
            (FrameKind::Body, BodyOwner::Init(_)) => ("`init`".to_owned(), None),
            (FrameKind::Body, _) if self.program.is_typed_input(self.owner) => (
                "what stands before a `let` or `var` in one input".to_owned(),
                Some("or enter the rest after it has ended"),
            ),
            (FrameKind::Body, _) => ("an initial value".to_owned(), None),
        };
        let message = format!("{what} waits, and {place} cannot; start it in the background with `bg`");
        let error = Diagnostic::new(Code::CannotWait, span, message);
        match (remedy, self.keyword_of_plain_function()) {
            (Some(remedy), Some(keyword)) => error.with_fix(remedy, keyword, "task"),
            _ => remedy.into_iter().fold(error, Diagnostic::with_help),
        }
    }

    /// The `fn` of the function whose own code this is, if `task` could take its place.
    fn keyword_of_plain_function(&self) -> Option<Span> {
        let (BodyOwner::Function(id), [_]) = (self.owner, &self.frames[..]) else { return None };
        let DeclarationKind::Function(written) = &self.resolution.written(Definition::Function(id))?.kind else {
            return None;
        };
        let function = &self.program[id];
        (function.overrides.is_none() && function.receiver != Receiver::Mutable).then_some(written.keyword)
    }

    /// `bg call()` or `bg { }`.
    pub(super) fn background(&mut self, work: ast::ExprId, span: Span) -> ExprId {
        let frame = Frame::new(FrameKind::Closure(ClosureKind::Background), true, Results::Known(Type::UNIT));
        let mut bindings = Vec::new();
        let (root, frame) = match self.ast[work].kind {
            Syntax::Block(block) => self.framed(frame, |checker| checker.block(block, Expect::Discard)),
            _ => {
                let Some((mut call, result)) = self.detached(work) else { return self.invalid(span) };
                let held: Vec<_> = operands(&mut call).into_iter().map(|operand| self.hold(*operand)).collect();
                bindings.extend(held.iter().map(|&(_, binding)| binding));
                self.framed(frame, |checker| {
                    let span = checker.ast[work].span;
                    for (operand, &(local, _)) in operands(&mut call).into_iter().zip(&held) {
                        *operand = checker.read(local, checker.span(*operand));
                    }
                    checker.frame().waits = call.waits;
                    let call = checker.add(ExprKind::Call(call), result, span);
                    checker.add(ExprKind::Block(vec![Statement::Expr(call)], None), Type::UNIT, span)
                })
            }
        };
        let root = self.convert(root, Type::UNIT);
        let (closure, owner) = (self.add_closure(frame, Vec::new(), root, span), self.owner_of_work(span));
        let task = self.add(ExprKind::Background(owner, closure), Type::TASK, span);
        if bindings.is_empty() { task } else { self.after(bindings, task, span) }
    }

    /// Checks the call after `bg`, and gives it with the type of its result. A `?.` in it skips the whole `bg`.
    fn detached(&mut self, work: ast::ExprId) -> Option<(Box<Call>, Type)> {
        let span = self.ast[work].span;
        let outer = self.detached_call.replace(span);
        let value = self.link(work, Expect::Any);
        self.detached_call = outer;
        let message = match &self.body[value].kind {
            ExprKind::Call(call) if matches!(call.callee, Callee::Mutating(..)) => {
                "a `mut fn` cannot be started with `bg`"
            }
            ExprKind::Call(call) if matches!(self.ast[work].kind, Syntax::Call { .. }) => {
                return Some((call.clone(), self.ty(value)));
            }
            _ if self.is_invalid(value) => return None,
            _ => "`bg` takes a call or a block",
        };
        self.report(
            Diagnostic::new(Code::InvalidBranch, span, message)
                .with_help("write `bg { .. }` to run any code as a task"),
        );
        None
    }

    /// Statements joined by `and`, or those of a `race`.
    pub(super) fn group(&mut self, written: &[ast::StatementId], is_race: bool, span: Span) -> ExprId {
        self.note_wait(if is_race { "`race`" } else { "`and`" }, span);
        let (branches, leaving): (Vec<_>, Vec<_>) =
            written.iter().map(|&statement| self.group_branch(statement)).unzip();
        if branches.is_empty() {
            return self.fail(Code::InvalidBranch, span, "a `race` without branches would never end");
        }
        let leaves = if is_race { !leaving.contains(&false) } else { leaving.contains(&true) };
        let kind = if is_race { ExprKind::Race(branches) } else { ExprKind::All(branches) };
        self.add(kind, if leaves { Type::NEVER } else { Type::UNIT }, span)
    }

    /// A branch, and whether it never comes to its end.
    fn group_branch(&mut self, statement: ast::StatementId) -> (ClosureId, bool) {
        let (ast, span) = (self.ast, self.ast[statement].span);
        let is_fit = match &ast[statement].kind {
            StatementKind::Expr(expr) => {
                matches!(ast[*expr].kind, Syntax::Call { .. } | Syntax::Assign { .. } | Syntax::Do(_) | Syntax::Error)
            }
            StatementKind::Group(_) | StatementKind::Race(_) | StatementKind::Error => true,
            _ => false,
        };
        if !is_fit {
            let error = Diagnostic::new(Code::InvalidBranch, span, "a branch is a call, an assignment or a `do { }`");
            self.report(error.with_help("put this inside `do { }`"));
        }
        let frame = Frame::new(FrameKind::Closure(ClosureKind::Branch), true, Results::Outer);
        let (code, frame) = self.framed(frame, |checker| match checker.statement(statement) {
            Statement::Expr(code) => code,
            Statement::Let(..) | Statement::Defer(_) => checker.invalid(span),
        });
        let root = self.convert(code, Type::UNIT);
        (self.add_closure(frame, Vec::new(), root, span), self.ty(code) == Type::NEVER)
    }
}

/// What a call evaluates before it starts, in order.
fn operands(call: &mut Call) -> Vec<&mut ExprId> {
    let leading = match &mut call.callee {
        Callee::Method(_, operand) | Callee::Virtual(_, operand) | Callee::Value(operand) => vec![operand],
        Callee::Super(_, Owner::Component(component)) => vec![component],
        Callee::Super(_, Owner::State(component, record)) => vec![component, record],
        Callee::Function(_) | Callee::Mutating(..) | Callee::Super(_, Owner::World) => Vec::new(),
    };
    leading.into_iter().chain(call.arguments.iter_mut().map(|argument| &mut argument.value)).collect()
}
