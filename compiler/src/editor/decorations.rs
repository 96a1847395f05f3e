//! What an editor draws over the text: the colours of names, and hints between them.

use rustc_hash::FxHashSet;

use super::occurrences::{Occurrence, Target};
use super::{SymbolKind, View, touch};
use crate::hir::{ClosureKind, Definition, ExprKind, Receiver, Type};
use crate::source::Span;
use crate::syntax::ast::{self, Ast, DeclarationKind, PatternKind, StatementKind};

/// A name, with what decides its colour.
#[derive(Debug)]
pub struct Highlight {
    pub span: Span,
    pub kind: SymbolKind,
    pub is_declaration: bool,
    /// Whether it is a variable or field that cannot be assigned.
    pub is_read_only: bool,
    pub is_static: bool,
    /// Whether it is a `task`.
    pub waits: bool,
    pub is_from_library: bool,
}

/// Something that the text leaves unsaid.
#[derive(Debug, PartialEq, Eq)]
pub enum Hint {
    /// The variable or field named here has this inferred type.
    Type(Span, String),
    /// This call waits.
    Waits(Span),
}

impl View<'_> {
    /// The names that touch `area`, in order.
    pub fn highlights(self, area: Span) -> Vec<Highlight> {
        let program = self.program;
        let library: FxHashSet<_> =
            program.modules.iter().filter(|(_, it)| it.is_library).map(|(_, it)| it.file).collect();
        let highlight = |Occurrence { span, target }| {
            let function =
                if let Target::Definition(Definition::Function(id)) = target { Some(&program[id]) } else { None };
            Highlight {
                span,
                kind: self.kind_of(target),
                is_declaration: span == self.declaration(target),
                is_read_only: match target {
                    Target::Local { is_mutable, .. } => !is_mutable,
                    Target::Definition(Definition::Global(global)) => !program[global].is_mutable,
                    Target::Definition(Definition::Field(field)) => !program[field].is_mutable,
                    other => matches!(other, Target::Parameter(..) | Target::Definition(Definition::Constant(_))),
                },
                is_static: function.is_some_and(|it| it.owner.is_some() && it.receiver == Receiver::None),
                waits: function.is_some_and(|function| function.waits),
                is_from_library: library.contains(&self.declaration(target).file),
            }
        };
        self.occurrences(area).into_iter().map(highlight).collect()
    }

    /// The hints in `area`, in order.
    pub fn hints(self, area: Span) -> Vec<Hint> {
        let (program, annotated) = (self.program, annotated_names(self.ast(area.file)));
        let inferred = self.occurrences(area).into_iter().filter_map(|Occurrence { span, target }| {
            let is_inferred = match target {
                Target::Local { .. } => true,
                Target::Definition(Definition::Field(field)) => program[field].default.is_some(),
                other => matches!(other, Target::Definition(Definition::Global(_) | Definition::Constant(_))),
            };
            let is_wanted = is_inferred && span == self.declaration(target) && !annotated.contains(&span);
            let ty = self.type_of(target, None).filter(|&ty| is_wanted && ty != Type::ERROR)?;
            Some(Hint::Type(span, program.type_text(ty)))
        });
        let exprs = self.bodies(area).flat_map(|body| {
            // The call after `bg` waits in a task of its own.
            let detached = body.closures.iter().filter(|(_, closure)| closure.kind == ClosureKind::Background);
            let detached: Vec<_> = detached.map(|(_, closure)| closure.span.end).collect();
            body.exprs.iter().map(|(_, expr)| expr).filter(move |expr| !detached.contains(&expr.span.end))
        });
        let waits =
            exprs.filter(|expr| matches!(&expr.kind, ExprKind::Call(call) if call.waits) && touch(expr.span, area));
        // A task that is used as a value is a closure with a call that nobody wrote.
        let is_written = |span: &Span| self.sources.text(*span).ends_with(')');
        let mut hints: Vec<_> =
            inferred.chain(waits.map(|call| call.span).filter(is_written).map(Hint::Waits)).collect();
        hints.sort_by_key(|(Hint::Type(span, _) | Hint::Waits(span))| span.end);
        hints.dedup();
        hints
    }
}

/// The names that are declared with a type, or in a pattern that has one.
fn annotated_names(ast: &Ast) -> FxHashSet<Span> {
    let mut names = FxHashSet::default();
    let mut typed: Vec<ast::PatternId> = Vec::new();
    for declaration in &ast.declarations {
        let fields: Vec<&ast::Parameter> = match &declaration.kind {
            DeclarationKind::Variable(variable) => {
                names.extend(variable.ty.map(|_| variable.name.span));
                continue;
            }
            DeclarationKind::Handler(handler) => handler.parameters.iter().collect(),
            DeclarationKind::Type(it) => it.fields.iter().chain(it.variants.iter().flat_map(|it| &it.fields)).collect(),
            _ => continue,
        };
        names.extend(fields.iter().filter(|field| field.ty.is_some()).map(|field| field.name.span));
    }
    for statement in &ast.statements {
        if let StatementKind::Let { pattern, ty: Some(_), .. } = statement.kind {
            typed.push(pattern);
        }
    }
    for expr in &ast.expressions {
        match &expr.kind {
            ast::ExprKind::Let { pattern, ty: Some(_), .. } => typed.push(*pattern),
            ast::ExprKind::Lambda(lambda) => {
                typed.extend(lambda.parameters.iter().filter_map(|it| it.ty.and(Some(it.pattern))))
            }
            _ => {}
        }
    }
    while let Some(pattern) = typed.pop() {
        match &ast[pattern].kind {
            PatternKind::Name(name) => names.extend([name.span]),
            PatternKind::Parenthesised(inner) => typed.push(*inner),
            PatternKind::Tuple(items) => typed.extend(items),
            _ => {}
        }
    }
    names.extend(ast.patterns.iter().filter_map(|pattern| match pattern.kind {
        PatternKind::Typed { name, .. } => Some(name?.span),
        _ => None,
    }));
    names
}
