//! Habits from other languages that parse as Gambol, so that only the checker can recognise them.
//!
//! Each gets one error that shows Gambol's way, in place of the errors that its parts would get.

use super::{Checker, Expect};
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::hir::{Definition, ExprId, ExprKind, Type, TypeKind, UnaryOp};
use crate::resolve::Lookup;
use crate::source::Span;
use crate::syntax::ast::{self, BinaryOperator, ExprKind as Syntax, TypeExprKind, UnaryOperator};

impl Checker<'_> {
    /// Checks the left side of `in` or `is`, which is `word`. A `!` before or after it would apply to it alone.
    pub(super) fn tested_operand(&mut self, written: ast::ExprId, word: &str, whole: Span) -> ExprId {
        let span = self.ast[written].span;
        match self.ast[written].kind {
            Syntax::Unwrap(operand) if self.ast[operand].span.end + 1 < span.end => {
                let mark = Span { start: span.end - 1, ..span };
                let edits = [Edit::new(whole.before(), "!("), Edit::new(mark, ""), Edit::new(whole.after(), ")")];
                let message = format!("Gambol has no `!{word}`: write `!(a {word} b)`");
                self.report(
                    Diagnostic::new(Code::ForeignSyntax, mark, message).with_edits("negate the whole test", edits),
                );
                self.infer(operand, Expect::Any)
            }
            Syntax::Unary { operator: UnaryOperator::Not, operand } => {
                let value = self.infer(operand, Expect::Hint(Type::BOOL));
                if self.is_invalid(value) || self.typing.converts(self.ty(value), Type::BOOL) {
                    let value = self.coerce(value, Type::BOOL);
                    return self.add(ExprKind::Unary(UnaryOp::Not, value), self.ty(value), span);
                }
                let edits = [Edit::new(self.ast[operand].span.before(), "("), Edit::new(whole.after(), ")")];
                let message = format!("this `!` applies only to what stands before `{word}`: write `!(a {word} b)`");
                self.report(
                    Diagnostic::new(Code::TypeMismatch, span, message).with_edits("negate the whole test", edits),
                );
                value
            }
            _ => self.infer(written, Expect::Any),
        }
    }

    /// Checks the ends of a range. Between strings, `..` was meant to join them.
    pub(super) fn range_ends(&mut self, start: ast::ExprId, end: ast::ExprId, span: Span) -> Option<[ExprId; 2]> {
        let ends = [start, end].map(|written| self.infer(written, Expect::Exactly(Type::INT)));
        if ends.iter().any(|&value| self.ty(value) == Type::STRING) {
            let error =
                Diagnostic::new(Code::TypeMismatch, span, "`..` makes a range of `int`s, and does not join text");
            self.report(error.with_help("put the value inside the string: `\"{hp} hp\"`"));
            return None;
        }
        Some(ends.map(|value| self.coerce(value, Type::INT)))
    }

    /// The error for `xs[a..b]`, if that is what `whole` is.
    pub(super) fn slicing(&self, collection: ExprId, index: ast::ExprId, whole: Span) -> Option<Diagnostic> {
        let Syntax::Binary { operator, left, right, .. } = self.ast[index].kind else { return None };
        let closing = match operator {
            BinaryOperator::Range => ")",
            BinaryOperator::RangeInclusive => " + 1)",
            _ => return None,
        };
        let (from, to) = (self.ast[left].span, self.ast[right].span);
        let edits = [
            Edit::new(self.span(collection).after().until(from), ".slice("),
            Edit::new(from.after().until(to), ", "),
            Edit::new(to.after().to(whole.after()), closing),
        ];
        let message = "an index is one `int`; a part is taken with `slice(from, to)`";
        matches!(self.types.kind(self.ty(collection)), TypeKind::List(_) | TypeKind::String).then(|| {
            Diagnostic::new(Code::TypeMismatch, self.ast[index].span, message).with_edits("call `slice`", edits)
        })
    }

    /// The error for `subject is Variant`, if `tested` names a variant of the subject's enum and no type.
    pub(super) fn variant_test(&self, subject: ExprId, tested: ast::TypeExprId) -> Option<Diagnostic> {
        let TypeExprKind::Named { path, .. } = &self.ast[tested].kind else { return None };
        let (name, def) = (path.last().symbol, self.program.named(self.typing.peel(self.ty(subject)).1)?);
        let &Definition::Variant(_, position) = self.program[def].members.get(&name)? else { return None };
        let is_variant = match path.segments[..] {
            [.., owner, _] => owner.symbol == self.program[def].header.name,
            _ => matches!(self.resolution.lookup(self.scope, name), Lookup::Missing),
        };
        let (written, fields) = (self.text(name), self.program[def].variants[position as usize].fields.len());
        let pattern =
            if fields == 0 { written.to_owned() } else { format!("{written}({})", vec!["_"; fields].join(", ")) };
        let message = format!("`{written}` is a variant, and `is` tests for a type");
        let error = Diagnostic::new(Code::WrongKindOfName, self.ast[tested].span, message);
        is_variant.then(|| error.with_help(format!("test it with a pattern: `if let {pattern} = value`")))
    }

    /// The error for calling a function that other languages have, if `callee` names one and nothing else.
    pub(super) fn foreign_call(
        &self,
        callee: ast::ExprId,
        arguments: &ast::Arguments,
        expect: Expect,
        whole: Span,
    ) -> Option<Diagnostic> {
        let ast = self.ast;
        let (head, member) = match ast[callee].kind {
            Syntax::Member { receiver, name: Some(name), .. } => (receiver, self.text(name.symbol)),
            _ => (callee, ""),
        };
        let Syntax::Name(symbol) = ast[head].kind else { return None };
        let (name, span) = (ast::Name { symbol, span: ast[head].span }, ast[callee].span);
        let is_foreign = || !ast.has_commands && self.is_undeclared(name, expect);
        let error = |ours: &str| {
            let message = format!("there is no name `{}` here; Gambol writes `{ours}`", self.text(symbol));
            Diagnostic::new(Code::UnknownName, name.span, message)
        };
        let opening = |first: &ast::Argument, text: &str| Edit::new(whole.until(ast[first.value].span), text);
        let closing =
            |last: &ast::Argument, text: &str| Edit::new(ast[last.value].span.after().to(whole.after()), text);
        let as_method = |receiver: &ast::Argument, method: &str| {
            let edits = match ast[receiver.value].kind {
                Syntax::Name(_) | Syntax::Member { .. } | Syntax::Call { .. } | Syntax::Index { .. } => {
                    [opening(receiver, ""), closing(receiver, &format!(".{method}()"))]
                }
                _ => [opening(receiver, "("), closing(receiver, &format!(").{method}()"))],
            };
            error(&format!("x.{method}()")).with_edits(format!("call the method `{method}`"), edits)
        };
        Some(match (self.text(symbol), member, &arguments.list[..]) {
            ("range", "", [end]) if is_foreign() => {
                error("0..n").with_edits("write a range", [opening(end, "0.."), closing(end, "")])
            }
            ("range", "", [start, end]) if is_foreign() => {
                let dots = Edit::new(ast[start.value].span.after().until(ast[end.value].span), "..");
                error("a..b").with_edits("write a range", [opening(start, ""), dots, closing(end, "")])
            }
            ("range", "", _) if is_foreign() => error("(a..b).step(n)"),
            ("len", "", [collection]) if is_foreign() => as_method(collection, "len"),
            ("Destroy", "", [entity]) if is_foreign() => as_method(entity, "destroy"),
            ("queue_free", "", []) if is_foreign() => error("entity.destroy()"),
            ("Debug", "Log", _) | ("Console", "WriteLine", _) | ("console", "log", _) if is_foreign() => {
                error("print(x)").with_fix("write `print`", span, "print")
            }
            _ => return None,
        })
    }

    /// Points to the first of `methods` that a `ty` has, since no declared type takes part in `[ ]`, `in` or `for`.
    pub(super) fn with_method_instead(&self, error: Diagnostic, ty: Type, methods: &[&str]) -> Diagnostic {
        let known = if self.resolution.can_suggest() { self.member_names(ty) } else { Vec::new() };
        match methods.iter().find(|method| known.contains(method)) {
            Some(method) => error.with_help(format!("call its method `{method}`")),
            None => error,
        }
    }
}
