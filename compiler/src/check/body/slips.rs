//! Code that is well typed but is probably not what was meant.

use super::Checker;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Arm, Callee, ClosureKind, ExprId, ExprKind, PatternId, PatternKind, Type, TypeKind, Value};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast::{self, ExprKind as Syntax, StatementKind};

/// Each arm is compared with the first so many before it, which keeps the work linear.
const ARMS_COMPARED: usize = 256;

impl Checker<'_> {
    /// Warns if `value`, which stands as a statement, is a call of the library that only works something out.
    pub(super) fn warn_of_dropped_result(&self, value: ExprId) {
        let ExprKind::Call(call) = &self.body[value].kind else { return };
        let (Callee::Function(instance) | Callee::Method(instance, _)) = &call.callee else { return };
        let (program, function) = (self.program, &self.program[instance.function]);
        let only_computes = match function.owner.map(|owner| program[owner].ty) {
            Some(ty) => {
                self.is_range(ty)
                    || matches!(
                        self.types.kind(ty),
                        TypeKind::Int | TypeKind::Float | TypeKind::String | TypeKind::Vector(_)
                    )
            }
            None => {
                program[function.header.module].is_library && program[function.header.module].path == "core.numbers"
            }
        };
        if only_computes && !matches!(function.result, Type::UNIT | Type::NEVER) {
            let name = self.callee_name(crate::hir::Definition::Function(instance.function));
            let message = format!("`{name}` changes nothing, and the value that it gives is dropped");
            let help = "store the result; if a `-` on the next line goes on from here, put it at the end of this one";
            self.report(Diagnostic::new(Code::DroppedResult, self.span(value), message).with_help(help));
        }
    }

    /// Warns if `value`, which is about to be printed, is a function that takes nothing and was only named.
    pub(super) fn warn_of_printed_function(&self, value: ExprId) {
        let closure = match self.body[value].kind {
            ExprKind::Block(_, Some(last)) => &self.body[last].kind,
            ref other => other,
        };
        if let ExprKind::Lambda(closure) = *closure
            && self.body[closure].kind == ClosureKind::Forwarder
            && self.body[closure].parameters.is_empty()
        {
            let warning =
                Diagnostic::new(Code::Suspicious, self.span(value), "this prints a function without calling it");
            self.report(warning.with_fix("add `( )`", self.span(value).after(), "()"));
        }
    }

    /// Warns if the `-` at `span` and its operand are written as `--x`.
    pub(super) fn warn_of_decrement(&self, operand: ast::ExprId, span: Span) {
        if let Syntax::Unary { operator: ast::UnaryOperator::Negate, .. } = self.ast[operand].kind
            && self.ast[operand].span.start == span.start + 1
        {
            let warning = Diagnostic::new(Code::Suspicious, span, "Gambol has no `--`, so this only negates twice");
            self.report(warning.with_help("to count down, write `-= 1` as a statement of its own"));
        }
    }

    /// Whether statements joined by `and` are really one condition over several lines. If so, that is reported.
    pub(super) fn is_worded_condition(&self, branches: &[ast::StatementId]) -> bool {
        let ast = self.ast;
        let [_, second, ..] = *branches else { return false };
        let is_condition = matches!(ast[second].kind, StatementKind::Expr(test) if matches!(
            ast[ast.unparenthesised(test)].kind,
            Syntax::Binary { .. } | Syntax::Unary { .. } | Syntax::Is { .. } | Syntax::Name(_) | Syntax::Member { .. }
        ));
        if is_condition {
            let error =
                Diagnostic::new(Code::ForeignSyntax, ast[second].span, "conditions are joined with `&&`, not `and`");
            self.report(
                error
                    .with_note("`and` starts a statement of its own, which then runs side by side with the one before"),
            );
        }
        is_condition
    }

    /// Warns if a name that binds a `ty` is also one of its variants.
    pub(super) fn warn_of_binding_variant(&self, name: ast::Name, ty: Type) {
        if let Some(def) = self.program.named(ty)
            && let Some(crate::hir::Definition::Variant(..)) = self.program[def].members.get(&name.symbol)
        {
            let (written, owner) = (self.text(name.symbol), self.resolution.type_name(def));
            let message =
                format!("`{written}` starts with a small letter, so it is a new variable that fits every value");
            let warning = Diagnostic::new(Code::Suspicious, name.span, message);
            self.report(warning.with_fix("name the variant", name.span, format!("{owner}.{written}")));
        }
    }

    /// Warns of the first arm that an earlier one leaves nothing for.
    pub(super) fn warn_of_covered_arm(&self, arms: &[Arm]) {
        let cover_of = |position: usize| {
            let mut earlier = arms[..position.min(ARMS_COMPARED)].iter().filter(|arm| arm.guard.is_none());
            earlier.find(|arm| self.covers(arm.pattern, arms[position].pattern)).map(|cover| (cover, &arms[position]))
        };
        if let Some((cover, dead)) = (1..arms.len()).find_map(cover_of) {
            let warning = Diagnostic::new(Code::Unreachable, self.body[dead.pattern].span, "this arm is never reached");
            self.report(warning.with_related(self.body[cover.pattern].span, "this takes all its values first"));
        }
    }

    /// Whether every value that fits `narrow` plainly fits `wide`.
    fn covers(&self, wide: PatternId, narrow: PatternId) -> bool {
        use PatternKind::{Any, Bind, Either, Equals, Instance, Range, Tuple, Variant};
        let all = |wide: &[_], narrow: &[_]| wide.iter().zip(narrow).all(|(&wide, &narrow)| self.covers(wide, narrow));
        with_room(|| match (&self.body[wide].kind, &self.body[narrow].kind) {
            (Any | Bind(_), _) | (PatternKind::None, PatternKind::None) => true,
            (_, Either(_)) => false,
            (Either(choices), _) => choices.iter().take(ARMS_COMPARED).any(|&choice| self.covers(choice, narrow)),
            (Equals(wide), Equals(narrow)) => wide == narrow,
            (Range(Value::Int(first), Value::Int(end), inclusive), Equals(Value::Int(only))) => {
                first <= only && (only < end || only == end && *inclusive)
            }
            (PatternKind::Some(wide), PatternKind::Some(narrow)) => self.covers(*wide, *narrow),
            (Tuple(wide), Tuple(narrow)) => all(wide, narrow),
            (Variant(one, wide), Variant(other, narrow)) => one == other && all(wide, narrow),
            (Instance(wide), Instance(narrow)) => {
                self.typing.descends(self.body[*narrow].ty, self.body[*wide].ty) && self.covers(*wide, *narrow)
            }
            _ => false,
        })
    }

    /// Warns of a key of a map literal that is a literal and has come before.
    pub(super) fn warn_of_repeated_key(&self, keys: &[ExprId]) {
        let mut seen = rustc_hash::FxHashMap::default();
        for &key in keys {
            let identity = match &self.body[key].kind {
                ExprKind::Constant(Value::Int(number)) => (*number, ""),
                ExprKind::Constant(Value::Text(text)) => (0, &**text),
                ExprKind::Variant(position, payload) if payload.is_empty() => (i64::from(*position), ""),
                _ => continue,
            };
            if let Some(first) = seen.insert(identity, self.span(key)) {
                let warning = Diagnostic::new(
                    Code::Suspicious,
                    self.span(key),
                    "this key replaces an earlier entry of the same map",
                );
                return self.report(warning.with_related(first, "first given here"));
            }
        }
    }
}
