//! A variable that starts as `0` is an `int`. When it is later given a `float`, the start is usually what is wrong:
//! converting each value instead would make a timer that never moves.

use super::Checker;
use super::locals::Origin;
use crate::diagnostics::Diagnostic;
use crate::hir::{Definition, ExprId, Place, PlaceRoot, Step, Type};
use crate::source::Span;
use crate::syntax::ast::{self, Ast, DeclarationKind, ExprKind as Syntax, StatementKind, UnaryOperator};

impl<'a> Checker<'a> {
    /// `value` as the type of the `place` that it is stored in; if it does not convert, that is reported.
    pub(super) fn coerce_for(&mut self, place: &Place, value: ExprId) -> ExprId {
        let is_narrowed = (self.ty(value), place.ty()) == (Type::FLOAT, Type::INT);
        let Some((number, start)) = is_narrowed.then(|| self.whole_start(place)).flatten() else {
            return self.coerce(value, place.ty());
        };
        let error = Diagnostic { help: None, ..self.mismatch(value, Type::INT) }
            .with_related(start, "this makes the variable an `int`")
            .with_note("if it is meant to be whole, `int(..)` drops the fraction, and `int(round(..))` rounds")
            .with_fix(format!("write `{number}.0`, to make it a `float`"), start, format!("{number}.0"));
        self.reject(error)
    }

    /// The declaration of a field or a global, where a fix may edit it.
    pub(super) fn written_variable(&self, definition: Definition) -> Option<&'a ast::Variable> {
        match &self.resolution.written(definition)?.kind {
            DeclarationKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The literal from which the variable at `place` has its type.
    fn whole_start(&self, place: &Place) -> Option<(i64, Span)> {
        let definition = match (place.root, place.path.last()) {
            (_, Some(&(Step::Field(field), _))) | (PlaceRoot::Field(_, field), None) => Definition::Field(field),
            (PlaceRoot::Global(global), None) => Definition::Global(global),
            (PlaceRoot::Local(local), None) => {
                let origin = self.variables.facts[local].origin;
                return self.ast.statements.iter().find_map(|statement| match statement.kind {
                    StatementKind::Let { keyword, ty: None, value, .. } if origin == Origin::Statement(keyword) => {
                        whole_literal(self.ast, value)
                    }
                    _ => None,
                });
            }
            _ => return None,
        };
        let variable = self.written_variable(definition).filter(|variable| variable.ty.is_none())?;
        whole_literal(&self.resolution.asts[self.program.header(definition)?.module], variable.value?)
    }
}

/// The digits of `expr`, if it is a whole number with or without a minus.
fn whole_literal(ast: &Ast, expr: ast::ExprId) -> Option<(i64, Span)> {
    let digits = match ast[expr].kind {
        Syntax::Unary { operator: UnaryOperator::Negate, operand } => &ast[operand],
        _ => &ast[expr],
    };
    if let Syntax::Int(number) = digits.kind { Some((number, digits.span)) } else { None }
}
