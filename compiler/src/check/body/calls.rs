//! Calls of functions, methods and function values.

use super::arguments::{Arguments, Slot};
use super::inference::Inference;
use super::members::Special;
use super::names::{Meaning, Usage};
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic, Edit};
use crate::hir::{
    Argument, Call, Callee, Definition, ExprId, ExprKind, FunctionId, Implementation, Instance, Program, Receiver,
    Type, TypeDefKind, TypeKind, TypeList,
};
use crate::resolve::{Within, counted};
use crate::source::Span;
use crate::syntax::ast;

/// A named function, with what is known of it before its arguments are.
#[derive(Clone)]
pub(super) struct Callable {
    pub function: FunctionId,
    /// Its type arguments, as far as they are known.
    pub known: Vec<Option<Type>>,
    /// How many of those come from a type that exists, and so meet their bounds.
    trusted: usize,
    pub receiver: Option<ExprId>,
    /// Whether the receiver's class chooses what runs.
    is_virtual: bool,
    /// Where its name is written.
    pub span: Span,
}

impl Callable {
    /// A function that has no receiver.
    pub fn free(program: &Program, function: FunctionId, span: Span) -> Self {
        let known = vec![None; program[function].generics.len()];
        Self { function, known, trusted: 0, receiver: None, is_virtual: false, span }
    }

    /// The same, as a member of a type with these type arguments.
    pub fn inheriting(mut self, arguments: &[Type]) -> Self {
        self.known.iter_mut().zip(arguments).for_each(|(known, &argument)| *known = Some(argument));
        Self { trusted: arguments.len(), ..self }
    }

    /// The same method, whatever the receiver's class has in its place.
    pub fn exactly(self) -> Self {
        Self { is_virtual: false, ..self }
    }
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, written: &ast::Arguments, expect: Expect, span: Span) -> ExprId {
        let arguments = Arguments::written(written, span);
        if let Some(error) = self.foreign_call(callee, written, expect, span) {
            self.report(error);
            return self.abandon(&arguments);
        }
        match self.meaning(callee, expect, Usage::Call) {
            Meaning::Function(callable) => self.call_named(callable, &arguments, expect),
            Meaning::Type(def, known) => self.construct(def, known, &arguments, expect),
            Meaning::Variant(def, known, position) => self.construct_variant(def, known, position, &arguments, expect),
            Meaning::Special(Special::With(original)) => self.with(original, written, span),
            Meaning::Special(Special::Values(def)) if self.takes_nothing("values", &arguments) => {
                self.values(def, span)
            }
            Meaning::Special(Special::Index(value)) if self.takes_nothing("index", &arguments) => {
                self.add(ExprKind::VariantIndex(value), Type::INT, span)
            }
            Meaning::Special(Special::InState(value, component)) => self.in_state(value, component, written, span),
            Meaning::Special(Special::Add(entity)) => self.add_component(entity, written, span),
            Meaning::Special(Special::Values(_) | Special::Index(_)) => self.abandon(&arguments),
            Meaning::Super => self.call_super(&arguments),
            Meaning::Module(module) if let Some(task) = self.resolution.task_of_cues(module) => {
                self.call_named(Callable::free(self.program, task, self.ast[callee].span), &arguments, expect)
            }
            other @ (Meaning::Value(_) | Meaning::Module(_)) => {
                let function = self.value_of(other, Expect::Any, self.ast[callee].span);
                self.call_value(function, &arguments)
            }
        }
    }

    /// Whether a call of `name` has no arguments; if it has, that is reported.
    pub(super) fn takes_nothing(&self, name: &str, arguments: &Arguments) -> bool {
        if let Some(&(_, first)) = arguments.list.first() {
            self.error(Code::InvalidArgument, self.operand_span(first), format!("`{name}` takes no arguments"));
        }
        arguments.list.is_empty()
    }

    /// The method `function` of `receiver`, which has it through the type or bound `face`.
    pub(super) fn method(&mut self, function: FunctionId, receiver: ExprId, face: Type, span: Span) -> Callable {
        let (program, callable) = (self.program, Callable::free(self.program, function, span));
        let Some(owner) = program[function].owner else { return callable };
        let (def, method) = (&program[owner], &program[function]);
        let mut inherited = match program.as_ancestor(face, owner) {
            Some(arguments) => arguments.to_vec(),
            None => vec![Type::ERROR; def.generics.len()],
        };
        if def.kind == TypeDefKind::Interface {
            inherited.push(self.ty(receiver));
            return Callable { receiver: Some(receiver), is_virtual: true, ..callable.inheriting(&inherited) };
        }
        let receiver = self.convert(receiver, self.types.substitute(def.ty, &def.generics, &inherited));
        let is_virtual = program.named(def.ty).is_some()
            && program.is_object(def.ty)
            && method.generics.len() == method.inherited_generics
            && matches!(method.implementation, Implementation::Body(_) | Implementation::Abstract);
        Callable { receiver: Some(receiver), is_virtual, ..callable.inheriting(&inherited) }
    }

    /// `callable` with arguments for its own generic parameters. A wrong number is reported.
    pub(super) fn give_type_arguments(&self, mut callable: Callable, given: &[Type], span: Span) -> Option<Callable> {
        let program = self.program;
        // The library has no overloading either, so `query` of three types is a function of its own.
        if given.len() == 3 && Some(callable.function) == program.library_function("query") {
            callable = Callable::free(program, program.library_function("query3")?, callable.span);
        }
        let own = &mut callable.known[program[callable.function].inherited_generics..];
        let is_right =
            self.resolution.check_argument_count(Definition::Function(callable.function), own.len(), given.len(), span);
        own.iter_mut().zip(given).for_each(|(known, &argument)| *known = Some(argument));
        is_right.then_some(callable)
    }

    pub(super) fn call_named(&mut self, callable: Callable, arguments: &Arguments, expect: Expect) -> ExprId {
        let (function, span) = (&self.program[callable.function], arguments.span);
        let callee = Definition::Function(callable.function);
        let slot =
            |parameter: &crate::hir::Parameter| Slot { name: parameter.name, has_default: parameter.default.is_some() };
        let slots: Vec<_> = function.parameters.iter().map(slot).collect();
        let is_print = Some(callable.function) == self.program.library_function("print");
        if is_print && arguments.list.is_empty() {
            let error = Diagnostic::new(Code::InvalidArgument, span, "`print` needs something to print");
            return self.reject(error.with_help("for an empty line, write `print(\"\")`"));
        }
        let Some(pairs) = self.pair_arguments(callee, "parameter", &slots, arguments) else {
            return self.invalid(span);
        };
        let wanted: Vec<_> =
            pairs.iter().map(|&(position, operand)| (function.parameters[position].ty, operand)).collect();
        let mut inference = Inference::new(&function.generics, &callable.known);
        self.learn_from_expectation(&mut inference, function.result, expect);
        let (values, types) = match self.check_values(&mut inference, &wanted) {
            Ok(checked) => checked,
            Err(why) => return self.undecided(why, callee, expect, span),
        };
        if is_print {
            values.iter().for_each(|&value| self.warn_of_printed_function(value));
        }
        let used = Within::Function(callable.function);
        self.resolution.note_instantiation(self.scope, used, callable.trusted, &types, span);
        let result = self.types.substitute(function.result, &function.generics, &types);
        if function.waits {
            self.note_wait(&format!("`{}`", self.text(function.header.name)), span);
        }
        let Some(callee) = self.callee(&callable, types) else { return self.invalid(span) };
        let argument = |((position, _), value)| Argument { parameter: position as u32, value };
        let arguments = pairs.into_iter().zip(values).map(argument).collect();
        self.add(ExprKind::Call(Box::new(Call { callee, arguments, waits: function.waits })), result, span)
    }

    fn callee(&mut self, callable: &Callable, arguments: TypeList) -> Option<Callee> {
        let (function, instance) =
            (&self.program[callable.function], Instance { function: callable.function, arguments });
        Some(match callable.receiver {
            None => Callee::Function(instance),
            Some(receiver) if function.receiver == Receiver::Mutable => {
                Callee::Mutating(instance, self.place_changed_by(receiver, Some(function.header.name))?)
            }
            Some(receiver) if callable.is_virtual => Callee::Virtual(instance, receiver),
            Some(receiver) => Callee::Method(instance, receiver),
        })
    }

    /// Calls a method that an operator stands for, whether scripts can name it or not.
    pub(super) fn call_method(&mut self, receiver: ExprId, name: &str, operands: &[Operand], span: Span) -> ExprId {
        let Some((function, face)) = self.method_named(self.ty(receiver), name) else {
            return self.library_lacks(name, span);
        };
        let callable = self.method(function, receiver, face, span);
        self.call_named(callable, &Arguments::positional(operands.iter().copied(), span), Expect::Any)
    }

    /// The method of that name of a `ty`, and the type or bound that has it.
    pub(super) fn method_named(&self, ty: Type, name: &str) -> Option<(FunctionId, Type)> {
        let name = self.program.names.get(name)?;
        self.typing.faces(ty).into_iter().find_map(|face| {
            match self.program.member(self.program.declaration(face)?.0, name)? {
                Definition::Function(function) => Some((function, face)),
                _ => None,
            }
        })
    }

    /// Calls a function of the library, whether scripts can name it or not.
    pub(super) fn call_library(&mut self, name: &str, operands: &[Operand], span: Span) -> ExprId {
        let Some(function) = self.program.library_function(name) else { return self.library_lacks(name, span) };
        let arguments = Arguments::positional(operands.iter().copied(), span);
        self.call_named(Callable::free(self.program, function, span), &arguments, Expect::Any)
    }

    pub(super) fn library_lacks(&mut self, name: &str, span: Span) -> ExprId {
        self.fail(Code::LibraryMismatch, span, format!("the library has no `{name}`"))
    }

    fn call_value(&mut self, function: ExprId, arguments: &Arguments) -> ExprId {
        let (ty, span) = (self.ty(function), arguments.span);
        let TypeKind::Function(signature) = self.types.kind(ty) else {
            if !self.is_invalid(function) {
                self.report(self.not_callable(function, arguments));
            }
            return self.abandon(arguments);
        };
        if let Some(name) = arguments.list.iter().find_map(|&(name, _)| name) {
            self.error(
                Code::InvalidArgument,
                name.span,
                "a function value takes its arguments by position, without names",
            );
            return self.abandon(arguments);
        }
        if arguments.list.len() != signature.parameters.len() {
            let (takes, given) = (counted(signature.parameters.len(), "argument"), arguments.list.len());
            self.error(
                Code::InvalidArgument,
                span,
                format!("this `{}` takes {takes}, but is given {given}", self.show(ty)),
            );
            return self.abandon(arguments);
        }
        let argument = |(parameter, (&(_, operand), &ty))| {
            let value = self.infer_operand(operand, Expect::Exactly(ty));
            Argument { parameter, value: self.coerce(value, ty) }
        };
        let arguments = (0..).zip(arguments.list.iter().zip(signature.parameters.iter())).map(argument).collect();
        if signature.waits {
            self.note_wait("this task", span);
        }
        let call = Call { callee: Callee::Value(function), arguments, waits: signature.waits };
        self.add(ExprKind::Call(Box::new(call)), signature.result, span)
    }

    fn not_callable(&self, value: ExprId, arguments: &Arguments) -> Diagnostic {
        let (ty, span) = (self.ty(value), self.span(value));
        if let TypeKind::Function(_) = self.types.kind(self.typing.peel(ty).1) {
            return self.unchecked_optional(value);
        }
        let error =
            Diagnostic::new(Code::NotCallable, span, format!("this is `{}`, which cannot be called", self.show(ty)));
        let brackets = Span { start: span.end, ..arguments.span };
        match (ty, arguments.list.is_empty()) {
            (Type::PREFAB, true) if !self.ast.has_commands => error.with_edits(
                "make its entity with `spawn`",
                [Edit::new(span.before(), "spawn "), Edit::new(brackets, "")],
            ),
            (Type::PREFAB, _) => {
                error.with_help("make its entity with `spawn`, as in `spawn Goblin { Health(hp: 3) }`")
            }
            (_, true) => error.with_fix("remove the `( )`", brackets, ""),
            (_, false) => error,
        }
    }
}
