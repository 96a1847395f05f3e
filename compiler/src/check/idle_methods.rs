//! Methods that were meant as hooks. Other engines call a method for its name, and Gambol never does.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::Analysis;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, Event, Function, FunctionId, Hook, Implementation, Receiver, Type, TypeDefKind};
use crate::resolve::hook_meant_by;
use crate::source::Symbol;
use crate::syntax::ast::{DeclarationKind, ExprKind};

impl Analysis {
    /// Warns of each method of a component that looks like a hook, and whose name no code mentions.
    pub(super) fn warn_of_idle_methods(&self) {
        let mentioned = LazyCell::new(|| self.mentioned_names());
        for (id, method) in self.program().functions.iter() {
            if let Some(hook) = self.hook_imitated_by(method).filter(|_| !mentioned.contains(&method.header.name)) {
                self.resolution.report(self.idle_method(id, hook));
            }
        }
    }

    /// The hook whose name and shape `method` has, if its component lacks that hook and nothing calls for the method.
    fn hook_imitated_by(&self, method: &Function) -> Option<Hook> {
        let (program, name) = (self.program(), method.header.name);
        let owner = method.owner.filter(|&owner| program[owner].kind == TypeDefKind::Component)?;
        let hook = hook_meant_by(program.text(name)).filter(|hook| !matches!(hook, Hook::Enter | Hook::Exit))?;
        let is_alike = matches!(method.implementation, Implementation::Body(_))
            && method.receiver == Receiver::Plain
            && method.result == Type::UNIT
            && method.parameters.len() <= usize::from(hook.takes_time_step());
        let is_called_for = method.overrides.is_some() || !program.interface_methods(owner, name).is_empty();
        let has_hook = program.handlers(owner).iter().any(|&handler| program[handler].event == Event::Hook(hook));
        (is_alike && !is_called_for && !has_hook).then_some(hook)
    }

    /// It goes by the text, so that an editor need not have checked every body.
    fn mentioned_names(&self) -> FxHashSet<Symbol> {
        let scripts = self.program().modules.iter().filter(|(_, module)| !module.is_library);
        let expressions = scripts.flat_map(|(id, _)| &self.resolution.asts[id].expressions);
        let names = expressions.filter_map(|expr| match expr.kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Member { name, .. } => Some(name?.symbol),
            _ => None,
        });
        names.collect()
    }

    fn idle_method(&self, id: FunctionId, hook: Hook) -> Diagnostic {
        let (program, method) = (self.program(), &self.program()[id]);
        let parameter = method.parameters.first().map(|step| format!("({})", program.text(step.name)));
        let heading = format!("on {}{}", hook.name(), parameter.unwrap_or_default());
        let message = format!("nothing calls `{}`; did you mean `{heading}`?", program.text(method.header.name));
        let warning = Diagnostic::new(Code::Suspicious, method.header.span, message)
            .with_note("the world runs `on` blocks, and never calls a method because of its name");
        let written = self.resolution.written(Definition::Function(id));
        match written.filter(|declaration| declaration.modifiers.is_empty()).map(|declaration| &declaration.kind) {
            Some(DeclarationKind::Function(function)) if let Some(body) = function.body => {
                let replaced = function.keyword.until(self.resolution.asts[method.header.module][body].span);
                warning.with_fix(format!("write `{heading}`"), replaced, format!("{heading} "))
            }
            _ => warning,
        }
    }
}
