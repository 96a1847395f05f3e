//! What can be written in a command: its name, a word for the parameter at the cursor, or a variable after `$`.

use super::offer::{Distance, Offer};
use crate::editor::occurrences::Target;
use crate::editor::{Description, SymbolKind};
use crate::hir::{Definition, FunctionId, Type};
use crate::syntax::ast::{Argument, ExprKind};

impl Offer<'_> {
    pub fn command(&mut self) {
        let (view, cursor) = (self.view, self.cursor);
        let ast = view.ast(cursor.file);
        let Some((callee, arguments)) = ast.expressions.iter().find_map(|expr| match &expr.kind {
            ExprKind::Call { callee, arguments } if expr.span.contains(cursor) => {
                Some((ast[*callee].span, &arguments.list))
            }
            _ => None,
        }) else {
            return;
        };
        let is_callee = callee.contains(cursor);
        view.bodies(cursor).for_each(drop);
        if let Some(sighting) = view.analysis.sighting() {
            self.sighted(sighting, &[], false, false);
            // A command cannot import, and has no use for types or the keywords of expressions.
            self.items.retain(|(_, item)| {
                use SymbolKind::{Constant, Field, Function, Method, Module, Variable};
                let suits = if is_callee {
                    matches!(item.kind, Function | Method)
                } else {
                    matches!(item.kind, Variable | Constant | Field)
                };
                item.edit.is_none() && (suits || item.kind == Module)
            });
            self.add_keywords(if callee == cursor { &["and", "bg"] } else { &[] }, None);
        } else if let Some(position) = arguments.iter().position(|it| ast[it.value].span == cursor)
            && let Some(Target::Definition(Definition::Function(function))) =
                view.target_at(callee.after()).map(|it| it.target)
        {
            self.words(function, arguments, position);
        }
    }

    /// The words for the argument at `position`, and the names of the parameters that have none yet.
    fn words(&mut self, function: FunctionId, arguments: &[Argument], position: usize) {
        let (view, parameters) = (self.view, &self.view.program[function].parameters);
        let name = arguments[position].name.map(|name| name.symbol);
        let parameter = name.map_or(parameters.get(position), |name| parameters.iter().find(|it| it.name == name));
        if let Some(parameter) = parameter {
            let inner = view.program.types.inside_optional(parameter.ty);
            self.takes_entity_name = inner.unwrap_or(parameter.ty) == Type::ENTITY;
            for word in view.analysis.resolution().words_for(self.module, inner.unwrap_or(parameter.ty)) {
                self.add(word, SymbolKind::Variant, Description::default(), None, Distance::Local);
            }
            self.add_keywords(if inner.is_some() { &["none"] } else { &[] }, None);
        }
        for (at, parameter) in parameters.iter().enumerate().skip(position).filter(|_| name.is_none()) {
            if !arguments.iter().any(|given| given.name.is_some_and(|given| given.symbol == parameter.name)) {
                let label = format!("{}=", view.program.text(parameter.name));
                self.add_target(&label, Target::Parameter(function, at), None, Distance::Member);
            }
        }
    }
}
