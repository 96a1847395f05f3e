//! Hover, definitions, implementations and references.

use super::describe::describe_hook;
use super::occurrences::{Occurrence, Target};
use super::{Description, View, touch, word_at};
use crate::hir::{Conversion, Definition, Event, ExprKind, Implementation, Type};
use crate::source::{FileId, Span, normalised};
use crate::syntax::ast;

impl View<'_> {
    /// What the word at `place` is, and where that word lies.
    pub fn hover(self, place: Span) -> Option<(Span, Description)> {
        let program = self.program;
        if let Some(Occurrence { span, target }) = self.target_at(place) {
            let mut description = self.describe(target, self.receiver_before(span));
            if let Some(narrowed) = self.narrowed_type(span) {
                description.heading += &format!(" // here {}", program.type_text(narrowed));
            }
            return Some((span, description));
        }
        if let Some((_, handler)) = program.handlers.iter().find(|(_, handler)| touch(handler.span, place))
            && let Event::Hook(hook) = handler.event
        {
            return Some((handler.span, describe_hook(hook)));
        }
        // What is left are the words that nothing declares: `self`, `entity`, and the lanes of vectors.
        let word = word_at(self.sources[place.file].text(), place);
        let written = self.ast(place.file).expressions.iter().find(|expr| match expr.kind {
            ast::ExprKind::SelfValue | ast::ExprKind::Name(_) => expr.span == word,
            ast::ExprKind::Member { name, .. } => name.is_some_and(|name| name.span == word),
            _ => false,
        })?;
        let exprs = self.bodies(place).flat_map(|body| body.exprs.iter());
        let values = exprs.filter(|(_, expr)| expr.span == written.span && !matches!(expr.kind, ExprKind::Convert(..)));
        let is_named = |kind: &ExprKind| match kind {
            ExprKind::Local(_) => matches!(written.kind, ast::ExprKind::SelfValue),
            other => matches!(other, ExprKind::Part(..) | ExprKind::EntityOf(_)),
        };
        let (_, value) = values.into_iter().find(|(_, expr)| is_named(&expr.kind))?;
        let heading = format!("{}: {}", self.sources.text(word), program.type_text(value.ty));
        Some((word, Description { heading, documentation: None }))
    }

    /// Where the name at `place` is declared.
    pub fn definition(self, place: Span) -> Option<Span> {
        Some(self.declaration(self.target_at(place)?.target))
    }

    /// Where the type of the value at `place` is declared.
    pub fn type_definition(self, place: Span) -> Option<Span> {
        let Occurrence { span, target } = self.target_at(place)?;
        let ty = self.type_of(target, self.receiver_before(span))?;
        let (def, _) = self.program.declaration(self.program.types.inside_optional(ty).unwrap_or(ty))?;
        Some(self.program[def].header.span)
    }

    /// The types that extend or implement the type at `place`, the methods that may run for the method there, or the
    /// handlers of the message there.
    pub fn implementations(self, place: Span) -> Vec<Span> {
        let program = self.program;
        let mut found: Vec<Span> = match self.target_at(place).map(|found| found.target) {
            Some(Target::Definition(Definition::Type(def))) => {
                let heirs =
                    program.type_defs.iter().filter(|&(other, _)| other != def && program.descends_from(other, def));
                let handlers = program.handlers.iter().filter(|(_, handler)| handler.event == Event::Message(def));
                heirs.map(|(_, heir)| heir.header.span).chain(handlers.map(|(_, handler)| handler.span)).collect()
            }
            Some(Target::Definition(Definition::Function(method))) if let Some(owner) = program[method].owner => {
                let heirs = program.type_defs.ids().filter(|&other| program.descends_from(other, owner));
                let runs = heirs.filter_map(|heir| match program.member(heir, program[method].header.name)? {
                    Definition::Function(own) => Some(&program[own]),
                    _ => None,
                });
                runs.filter(|own| own.implementation != Implementation::Abstract).map(|own| own.header.span).collect()
            }
            _ => Vec::new(),
        };
        found.sort();
        found.dedup();
        found
    }

    /// Each mention of what the name at `place` stands for, with whether that is a declaration. Those of a method
    /// include those of its overrides.
    pub fn references(self, place: Span) -> Vec<(Span, bool)> {
        self.target_at(place).map_or_else(Vec::new, |found| self.mentions(found.target, self.files()))
    }

    /// The [`references`](Self::references) in the same file.
    pub fn references_nearby(self, place: Span) -> Vec<(Span, bool)> {
        self.target_at(place).map_or_else(Vec::new, |found| self.mentions(found.target, [place.file].into_iter()))
    }

    pub(super) fn mentions(self, target: Target, files: impl Iterator<Item = FileId>) -> Vec<(Span, bool)> {
        let declarations: Vec<_> = self.family(target).into_iter().map(|relative| self.declaration(relative)).collect();
        let name = self.name_of(target).rsplit('.').next().unwrap_or_default();
        let may_mention = |&file: &FileId| match target {
            _ if file == declarations[0].file => true,
            Target::Local { .. } => false,
            _ => !self.is_library(file) && self.has_text(file, name),
        };
        let names = files.filter(may_mention).flat_map(|file| self.occurrences(self.whole(file)));
        let names = names.filter(|found| declarations.contains(&self.declaration(found.target)));
        names.map(|found| (found.span, declarations.contains(&found.span))).collect()
    }

    pub(super) fn has_text(self, file: FileId, name: &str) -> bool {
        normalised(self.sources[file].text()).contains(name)
    }

    /// The type of the value in front of the dot before the name at `name`.
    pub(super) fn receiver_before(self, name: Span) -> Option<Type> {
        let (ast, types) = (self.ast(name.file), &self.program.types);
        let receiver = ast.expressions.iter().find_map(|expr| match expr.kind {
            ast::ExprKind::Member { receiver, name: Some(member), .. } if member.span == name => {
                Some(ast[receiver].span)
            }
            _ => None,
        })?;
        let exprs = self.bodies(name).flat_map(|body| body.exprs.iter());
        let ty = exprs.filter(|(_, expr)| expr.span == receiver).last()?.1.ty;
        Some(types.inside_optional(ty).unwrap_or(ty))
    }

    /// The type to which the variable read at `span` is narrowed.
    fn narrowed_type(self, span: Span) -> Option<Type> {
        let exprs = self.bodies(span).flat_map(|body| body.exprs.iter()).map(|(_, expr)| expr);
        let narrows = |kind: &ExprKind| matches!(kind, ExprKind::Convert(Conversion::Unwrap | Conversion::Downcast, _));
        exprs.filter(|expr| expr.span == span && narrows(&expr.kind)).last().map(|expr| expr.ty)
    }
}
