//! Pairs the arguments of a call or construction with what they fill, and checks their values.

use super::inference::{Evidence, Inference};
use super::{Checker, Expect, Operand};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, ExprId, GenericId, Type, TypeList};
use crate::resolve::{Findings, counted, listed};
use crate::source::{Span, Symbol};
use crate::syntax::ast;

/// How deeply callbacks that may be checked twice can nest. Each level doubles the work.
const MAX_RETRY_DEPTH: u32 = 4;

/// The arguments of one call.
pub(super) struct Arguments {
    pub list: Vec<(Option<ast::Name>, Operand)>,
    /// The whole call.
    pub span: Span,
}

/// A parameter or a field that an argument can fill.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub name: Symbol,
    pub has_default: bool,
}

/// Why the type arguments of a call are not known.
pub(super) enum Undecided {
    /// A mistake in an argument has been reported.
    Reported,
    /// Nothing tells the arguments for these parameters.
    Unknown(Vec<GenericId>),
}

impl Arguments {
    pub fn written(written: &ast::Arguments, span: Span) -> Self {
        let list = written.list.iter().map(|argument| (argument.name, Operand::Written(argument.value))).collect();
        Self { list, span }
    }

    pub fn positional(operands: impl IntoIterator<Item = Operand>, span: Span) -> Self {
        Self { list: operands.into_iter().map(|operand| (None, operand)).collect(), span }
    }
}

impl Checker<'_> {
    /// The position of the slot that each argument fills, in the order written. `callee` calls its slots by `noun`.
    /// After a mistake the values are checked for mistakes of their own, and nothing is given.
    pub(super) fn pair_arguments(
        &mut self,
        callee: Definition,
        noun: &str,
        slots: &[Slot],
        arguments: &Arguments,
    ) -> Option<Vec<(usize, Operand)>> {
        match self.try_pairing(callee, noun, slots, arguments) {
            Ok(pairs) => Some(pairs),
            Err(error) => {
                let is_unparsed = |&(_, operand): &(_, Operand)| match operand {
                    Operand::Written(expr) => matches!(self.ast[expr].kind, ast::ExprKind::Error),
                    Operand::Checked(_) => false,
                };
                let is_damaged =
                    matches!(callee, Definition::Type(def) if self.resolution.damaged_types.contains(&def));
                if !is_damaged && !arguments.list.iter().any(is_unparsed) {
                    self.report(self.resolution.with_declaration(*error, callee));
                }
                self.abandon(arguments);
                None
            }
        }
    }

    fn try_pairing(
        &self,
        callee: Definition,
        noun: &str,
        slots: &[Slot],
        arguments: &Arguments,
    ) -> Result<Vec<(usize, Operand)>, Box<Diagnostic>> {
        let refuse = |span, message: String| Diagnostic::new(Code::InvalidArgument, span, message);
        let title = || self.callee_title(callee);
        let for_commands = |help: &str| self.ast.has_commands.then(|| help.to_owned());
        let mut is_filled = vec![false; slots.len()];
        let mut pairs = Vec::with_capacity(arguments.list.len());
        let mut has_named = false;
        for (index, &(name, operand)) in arguments.list.iter().enumerate() {
            let position = match name {
                None if has_named => {
                    let message = "an argument without a name cannot follow a named one".to_owned();
                    return Err(refuse(self.operand_span(operand), message).with_help("name this one too").into());
                }
                None if index >= slots.len() => {
                    let most = if slots.iter().any(|slot| slot.has_default) { "at most " } else { "" };
                    let (takes, given) = (counted(slots.len(), "argument"), arguments.list.len());
                    let message = format!("{} takes {most}{takes}, but is given {given}", title());
                    let help = for_commands("words that go together need straight quotes, as in `\"Good morning\"`");
                    return Err(Diagnostic { help, ..refuse(self.operand_span(operand), message) }.into());
                }
                None => index,
                Some(name) => {
                    let written = self.text(name.symbol);
                    let Some(position) = slots.iter().position(|slot| slot.name == name.symbol) else {
                        let error = refuse(name.span, format!("{} has no {noun} `{written}`", title()));
                        let error = Diagnostic { help: for_commands("put a word that holds `=` in quotes"), ..error };
                        let known = slots.iter().map(|slot| self.text(slot.name));
                        return Err(self.resolution.suggest(error, written, known).into());
                    };
                    if is_filled[position] {
                        return Err(refuse(name.span, format!("`{written}` is given a value twice")).into());
                    }
                    has_named = true;
                    position
                }
            };
            is_filled[position] = true;
            pairs.push((position, operand));
        }
        let unfilled = slots.iter().zip(is_filled).filter(|(slot, is_filled)| !is_filled && !slot.has_default);
        let missing: Vec<_> = unfilled.map(|(slot, _)| self.text(slot.name)).collect();
        if missing.is_empty() {
            return Ok(pairs);
        }
        Err(refuse(arguments.span, format!("{} needs a value for {}", title(), listed(missing))).into())
    }

    /// How a message names what is called. A built-in type is built by a function that scripts do not see.
    pub(super) fn callee_name(&self, callee: Definition) -> &str {
        let program = self.program;
        match callee {
            Definition::Function(function) if self.resolution.is_hidden(self.scope.module, callee) => {
                let owner = program[function].owner.map(|owner| program[owner].header.name);
                self.text(owner.unwrap_or(program[function].header.name))
            }
            _ => program.header(callee).map_or("", |header| self.text(header.name)),
        }
    }

    fn callee_title(&self, callee: Definition) -> String {
        format!("`{}`", self.callee_name(callee))
    }

    pub(super) fn operand_span(&self, operand: Operand) -> Span {
        match operand {
            Operand::Written(expr) => self.ast[expr].span,
            Operand::Checked(value) => self.span(value),
        }
    }

    /// Gives up on a call, after checking its arguments for mistakes of their own.
    pub(super) fn abandon(&mut self, arguments: &Arguments) -> ExprId {
        arguments.list.iter().for_each(|&(_, operand)| self.check_loosely(operand));
        self.invalid(arguments.span)
    }

    /// Checks values against their declared types, and gives them with the type arguments that they lead to.
    pub(super) fn check_values(
        &mut self,
        inference: &mut Inference,
        wanted: &[(Type, Operand)],
    ) -> Result<(Vec<ExprId>, TypeList), Undecided> {
        self.learn_from_bounds(inference);
        let mut order: Vec<_> = (0..wanted.len()).collect();
        if !inference.is_settled() {
            order.sort_by_key(|&index| self.patience(wanted[index].1));
            wanted.iter().for_each(|&(declared, operand)| self.learn_from_lambda(inference, declared, operand));
        }
        let mut check_all = |checker: &mut Self| {
            let check = |&index: &usize| {
                let (declared, operand) = wanted[index];
                match checker.with_float_result(inference, declared).filter(|_| checker.retry_depth < MAX_RETRY_DEPTH) {
                    Some(widened) => (index, checker.check_widening_callback(inference, widened, declared, operand)),
                    None => (index, checker.check_value(inference, declared, operand)),
                }
            };
            order.iter().map(check).collect::<Vec<_>>()
        };
        let mut values = match wanted {
            [(_, first), .., (_, last)] if !order.is_sorted() => {
                self.out_of_order(self.operand_span(*first).to(self.operand_span(*last)), check_all)
            }
            _ => check_all(self),
        };
        values.sort_unstable_by_key(|&(index, _)| index);
        let arguments = match self.conclude(inference) {
            Ok(arguments) => arguments,
            Err(_) if values.iter().any(|&(_, value)| self.is_invalid(value)) => return Err(Undecided::Reported),
            Err(unknown) => {
                // A value that should have told a type and did not has the wrong shape, which is the thing to report.
                let shape = |index: usize| self.expectation(inference, wanted[index].0).ty();
                let mut shapes = values.iter().filter_map(|&(index, value)| Some((value, shape(index)?)));
                let Some((value, shape)) = shapes.find(|&(_, shape)| self.typing.has_hole(shape)) else {
                    return Err(Undecided::Unknown(unknown));
                };
                self.report(self.mismatch(value, shape));
                return Err(Undecided::Reported);
            }
        };
        let generics = inference.generics();
        let convert = |(index, value): (usize, ExprId)| {
            self.coerce(value, self.types.substitute(wanted[index].0, generics, &arguments))
        };
        Ok((values.into_iter().map(convert).collect(), arguments))
    }

    fn check_value(&mut self, inference: &mut Inference, declared: Type, operand: Operand) -> ExprId {
        if self.patience(operand) > 0 {
            self.settle_callback_inputs(inference, declared);
        }
        let expect = self.expectation(inference, declared);
        let value = self.infer_operand(operand, expect);
        if !matches!(expect, Expect::Exactly(_)) {
            let evidence = if self.is_literal(value) { Evidence::Literal } else { Evidence::Value };
            self.learn(inference, declared, self.ty(value), evidence);
            self.learn_from_bounds(inference);
        }
        value
    }

    /// Checks a callback such as that of `weights.fold(0, ..)`: with `int`, and if that fails, with `float`.
    fn check_widening_callback<'g>(
        &mut self,
        inference: &mut Inference<'g>,
        mut widened: Inference<'g>,
        declared: Type,
        operand: Operand,
    ) -> ExprId {
        let resolution = self.resolution;
        let attempt = |checker: &mut Self, inference: &mut Inference| {
            let earlier = resolution.findings.take();
            checker.retry_depth += 1;
            let value = checker.check_value(inference, declared, operand);
            checker.retry_depth -= 1;
            (value, resolution.findings.replace(earlier))
        };
        let fails = |findings: &Findings| findings.diagnostics.iter().any(Diagnostic::is_error);
        let mut outcome = attempt(self, inference);
        if fails(&outcome.1) {
            let second = attempt(self, &mut widened);
            if !fails(&second.1) {
                (outcome, *inference) = (second, widened);
            }
        }
        resolution.findings.borrow_mut().absorb(outcome.1);
        outcome.0
    }

    /// How long an argument waits for the others: lambdas go after plain values, and what has no type by itself last.
    fn patience(&self, operand: Operand) -> u8 {
        match operand {
            Operand::Written(expr) if self.needs_context(expr) => 2,
            Operand::Written(expr) => u8::from(matches!(self.ast[expr].kind, ast::ExprKind::Lambda(_))),
            Operand::Checked(_) => 0,
        }
    }

    /// What stands in for a use of `callee` whose type arguments are not known.
    pub(super) fn undecided(&mut self, why: Undecided, callee: Definition, expect: Expect, span: Span) -> ExprId {
        if let Undecided::Unknown(unknown) = why {
            self.report_unknown_types(&unknown, self.callee_name(callee), expect, span);
        }
        self.invalid(span)
    }
}
