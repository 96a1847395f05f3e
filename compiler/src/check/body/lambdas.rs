//! Function values: lambdas, and named functions, methods and variants that are not called.

use super::arguments::{Arguments, Undecided};
use super::calls::Callable;
use super::inference::{Evidence, Inference};
use super::locals::{Frame, FrameKind, Origin, Results};
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    ClosureKind, Definition, ExprId, ExprKind, FunctionType, GenericId, LocalId, PatternKind, Receiver, Statement,
    Type, TypeDefId, TypeKind, TypeList,
};
use crate::resolve::counted;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax};

impl Checker<'_> {
    fn expected_function(&self, expect: Expect) -> Option<FunctionType> {
        match self.types.kind(self.typing.peel(expect.ty()?).1) {
            TypeKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Learns from the types that a lambda writes for its parameters, since nothing else could be passed to those.
    pub(super) fn learn_from_lambda(&mut self, inference: &mut Inference, declared: Type, operand: Operand) {
        let (ast, Operand::Written(expr)) = (self.ast, operand) else { return };
        let Syntax::Lambda(lambda) = &ast[ast.unparenthesised(expr)].kind else { return };
        let Some(callback) = self.expected_function(Expect::Hint(declared)) else { return };
        for (&input, written) in callback.parameters.iter().zip(&lambda.parameters) {
            if let Some(written) = written.ty.map(|ty| self.resolve_type(ty)) {
                self.learn(inference, input, written, Evidence::Same);
            }
        }
    }

    pub(super) fn lambda(&mut self, lambda: &ast::Lambda, expect: Expect, span: Span) -> ExprId {
        let mut expected = self.expected_function(expect);
        let misfit = self.lambda_misfit(lambda, expected.as_ref(), expect, span);
        let is_excused = misfit.is_some() || expect.ty().is_some_and(|ty| self.types.has_error(ty));
        expected.take_if(|function| function.parameters.len() != lambda.parameters.len());
        let may_wait = lambda.is_task || expected.as_ref().is_some_and(|function| function.waits);
        let results = match (lambda.result, expected.as_ref().map(|function| function.result)) {
            (Some(written), _) => Results::Known(self.resolve_type(written)),
            (None, Some(result)) if result == Type::UNIT || matches!(expect, Expect::Exactly(_)) => {
                Results::Known(result)
            }
            (None, None) if is_excused => Results::Known(Type::ERROR),
            (None, hint) => Results::Open(hint.filter(|&hint| hint != self.resolution.hole), Vec::new()),
        };
        let frame = Frame::new(FrameKind::Closure(ClosureKind::Lambda), may_wait, results);
        let ((parameters, root), frame) = self.framed(frame, |checker| {
            let mut unpacking = Vec::new();
            let parameter = |(position, written): (usize, &ast::LambdaParameter)| {
                let expected = expected.as_ref().map(|function| function.parameters[position]);
                checker.lambda_parameter(written, expected, is_excused, &mut unpacking)
            };
            let parameters: Vec<_> = lambda.parameters.iter().enumerate().map(parameter).collect();
            let value = checker.lambda_body(lambda.body);
            (
                parameters,
                if unpacking.is_empty() { value } else { checker.after(unpacking, value, checker.span(value)) },
            )
        });
        match misfit {
            Some(error) => self.reject(error),
            None => self.closure_value(frame, parameters, root, lambda.is_task, span),
        }
    }

    /// What is wrong with a lambda for its place, as far as that shows without looking at its code.
    fn lambda_misfit(
        &self,
        lambda: &ast::Lambda,
        expected: Option<&FunctionType>,
        expect: Expect,
        span: Span,
    ) -> Option<Diagnostic> {
        let error = |message| Diagnostic::new(Code::TypeMismatch, span, message);
        let Some(expected) = expected else {
            let Expect::Exactly(wanted) = expect else { return None };
            return (wanted != Type::ERROR)
                .then(|| error(format!("this is a function, but `{}` is needed here", self.show(wanted))));
        };
        if expected.parameters.len() != lambda.parameters.len() {
            let (has, gets) =
                (counted(lambda.parameters.len(), "parameter"), counted(expected.parameters.len(), "argument"));
            let error = error(format!("this lambda has {has}, but it will be called with {gets}"));
            let is_tuple = |&only: &Type| matches!(self.types.kind(only), TypeKind::Tuple(_));
            return Some(match &expected.parameters[..] {
                [only] if is_tuple(only) => error.with_help("to take a tuple apart, write `|(a, b)|`"),
                _ => error.with_help("write `_` for an argument that is not needed"),
            });
        }
        (expected.waits && !lambda.is_task).then(|| {
            error("this is a plain lambda, but a task is needed here".to_owned()).with_fix(
                "add `task`",
                span.before(),
                "task ",
            )
        })
    }

    fn lambda_parameter(
        &mut self,
        written: &ast::LambdaParameter,
        expected: Option<Type>,
        is_excused: bool,
        unpacking: &mut Vec<Statement>,
    ) -> LocalId {
        let span = self.ast[written.pattern].span;
        let ty = written.ty.map(|ty| self.resolve_type(ty)).or(expected.filter(|&ty| !self.typing.has_hole(ty)));
        if ty.is_none() && !is_excused {
            self.type_needed("this parameter", "|amount: int| ..", span);
        }
        let ty = ty.unwrap_or(Type::ERROR);
        let pattern = self.declare_pattern(written.pattern, ty, Origin::Parameter, false);
        if let PatternKind::Bind(local) = self.body[pattern].kind {
            return local;
        }
        let whole = self.new_local(None, ty, span, Origin::Hidden);
        unpacking.push(Statement::Let(pattern, self.read(whole, span)));
        whole
    }

    /// Checks the code of the lambda whose frame is the current one, and gives it the type of the result.
    fn lambda_body(&mut self, body: ast::ExprId) -> ExprId {
        let value = match self.ast[body].kind {
            Syntax::Block(block) => self.block_expecting(block, Self::expected_of_result),
            _ => self.branch_value(body, self.expected_of_result()),
        };
        let (hint, returns) = match std::mem::replace(&mut self.frame().results, Results::Forbidden) {
            Results::Open(hint, returns) => (hint, returns),
            Results::Known(result) => return self.coerce(value, result),
            Results::Outer | Results::Forbidden => return value,
        };
        let operands: Vec<_> = returns.iter().map(|&(_, operand)| operand).chain([Operand::Checked(value)]).collect();
        let (values, common) = self.unify(
            operands.len(),
            hint.map_or(Expect::Any, Expect::Hint),
            |_, position| matches!(operands[position], Operand::Written(_)),
            |checker, position, expect| checker.infer_operand(operands[position], expect),
        );
        let hint = hint.filter(|&hint| !self.typing.has_hole(hint) && self.typing.converts(common, hint));
        let result = hint.unwrap_or(if common == Type::NEVER { Type::UNIT } else { common });
        let values: Vec<_> = values.into_iter().map(|value| self.convert(value, result)).collect();
        for (&(node, _), &value) in returns.iter().zip(&values) {
            self.body.exprs[node].kind = ExprKind::Return(value);
        }
        values[returns.len()]
    }

    fn expected_of_result(&self) -> Expect {
        self.expected_of_result_in(self.frames.len() - 1)
    }

    /// What the frame at `position` wants as its result, by the `return`s seen so far.
    pub(super) fn expected_of_result_in(&self, position: usize) -> Expect {
        match &self.frames[position].results {
            Results::Known(result) => Expect::result(*result),
            Results::Open(hint, returns) => {
                let checked = |&(_, operand): &(_, Operand)| {
                    if let Operand::Checked(value) = operand { Some(self.ty(value)) } else { None }
                };
                hint.or_else(|| returns.iter().find_map(checked)).map_or(Expect::Any, Expect::Hint)
            }
            Results::Outer | Results::Forbidden => Expect::Any,
        }
    }

    fn closure_value(
        &mut self,
        frame: Frame,
        parameters: Vec<LocalId>,
        root: ExprId,
        waits: bool,
        span: Span,
    ) -> ExprId {
        let inputs = parameters.iter().map(|&local| self.body[local].ty).collect();
        let ty =
            self.types.intern(TypeKind::Function(FunctionType { parameters: inputs, result: self.ty(root), waits }));
        let closure = self.add_closure(frame, parameters, root, span);
        self.add(ExprKind::Lambda(closure), ty, span)
    }

    /// A named function or method as a value.
    pub(super) fn function_value(&mut self, mut callable: Callable, expect: Expect, span: Span) -> ExprId {
        let (function, callee) = (&self.program[callable.function], Definition::Function(callable.function));
        if function.receiver == Receiver::Mutable {
            let message = format!("`{}` is a `mut fn`, so it can only be called", self.text(function.header.name));
            return self.fail(Code::MutatingMethod, callable.span, message);
        }
        let parameters = function.parameters.iter().map(|parameter| parameter.ty).collect();
        let declared = FunctionType { parameters, result: function.result, waits: function.waits };
        let (inputs, types) = match self.instantiate(&declared, &function.generics, &callable.known, expect) {
            Ok(instance) => instance,
            Err(why) => return self.undecided(why, callee, expect, span),
        };
        callable.known = types.iter().copied().map(Some).collect();
        let held = callable.receiver.map(|receiver| self.hold(receiver));
        let value = self.forwarder(&inputs, function.waits, span, |checker, arguments| {
            callable.receiver = held.map(|(receiver, _)| checker.read(receiver, span));
            checker.call_named(callable, arguments, Expect::Any)
        });
        held.map_or(value, |(_, binding)| self.after(vec![binding], value, span))
    }

    /// A variant without `( )`: its value, or if it has a payload, the function that builds one.
    pub(super) fn variant_value(
        &mut self,
        def: TypeDefId,
        known: Option<TypeList>,
        position: u32,
        expect: Expect,
        span: Span,
    ) -> ExprId {
        let (enumeration, fields) = (&self.program[def], &self.program[def].variants[position as usize].fields);
        let wants_enum = expect.ty().is_some_and(|ty| self.program.named(self.typing.peel(ty).1) == Some(def));
        if fields.is_empty() || wants_enum {
            return self.construct_variant(def, known, position, &Arguments::positional([], span), expect);
        }
        let parameters = fields.iter().map(|&field| self.analysis.field_type(field)).collect();
        let declared = FunctionType { parameters, result: enumeration.ty, waits: false };
        let known: Vec<_> = known.iter().flat_map(|known| known.iter().copied().map(Some)).collect();
        match self.instantiate(&declared, &enumeration.generics, &known, expect) {
            Ok((inputs, types)) => self.forwarder(&inputs, false, span, |checker, arguments| {
                checker.construct_variant(def, Some(types), position, arguments, Expect::Any)
            }),
            Err(why) => self.undecided(why, Definition::Type(def), expect, span),
        }
    }

    /// The parameter types and the type arguments with which a generic function is the one that is expected.
    fn instantiate(
        &self,
        declared: &FunctionType,
        generics: &[GenericId],
        known: &[Option<Type>],
        expect: Expect,
    ) -> Result<(Vec<Type>, TypeList), Undecided> {
        let mut inference = Inference::new(generics, known);
        if let Some(expected) = expect.ty() {
            let whole = self.types.intern(TypeKind::Function(declared.clone()));
            self.learn(&mut inference, whole, self.typing.peel(expected).1, Evidence::Same);
        }
        let types = self.conclude(&inference).map_err(Undecided::Unknown)?;
        Ok((declared.parameters.iter().map(|&ty| self.types.substitute(ty, generics, &types)).collect(), types))
    }

    /// A closure that hands its parameters to `call`.
    fn forwarder(
        &mut self,
        inputs: &[Type],
        waits: bool,
        span: Span,
        call: impl FnOnce(&mut Self, &Arguments) -> ExprId,
    ) -> ExprId {
        let frame = Frame::new(FrameKind::Closure(ClosureKind::Forwarder), waits, Results::Forbidden);
        let ((parameters, root), frame) = self.framed(frame, |checker| {
            let parameters: Vec<_> =
                inputs.iter().map(|&ty| checker.new_local(None, ty, span, Origin::Hidden)).collect();
            let reads = parameters.iter().map(|&local| Operand::Checked(checker.read(local, span)));
            let arguments = Arguments::positional(reads, span);
            let value = call(checker, &arguments);
            (parameters, checker.storable(value))
        });
        self.closure_value(frame, parameters, root, waits, span)
    }
}
