//! Checking a program a piece at a time, and again after an edit, for an editor.

use super::typing::Typing;
use super::{Analysis, LazyBody, Sighting};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Bodies, BodyId, Definition, ModuleId, Type};
use crate::resolve::{BodySyntax, Input, Resolution, Within};
use crate::source::{FileId, Names, Shift, Span, Symbol};
use crate::syntax::ast::Ast;

impl Analysis {
    /// Checks all but the blocks of functions, handlers and tests, on which no other declaration depends.
    /// Wherever the name `cursor` is used, the checker takes a [`Sighting`].
    pub(crate) fn of_declarations(input: Input, cursor: Symbol) -> Self {
        let mut analysis = Self { cursor: Some(cursor), ..Self::new(input) };
        analysis.infer_declarations();
        let program = analysis.program();
        for (id, origin) in program.bodies.iter() {
            if !program[origin.module].is_library && !analysis.is_block(id) {
                analysis.body(id);
            }
        }
        analysis.apart(|| analysis.check_signatures());
        analysis.check_demands();
        analysis.resolution.remember_used_imports();
        analysis
    }

    pub(crate) fn resolution(&self) -> &Resolution {
        &self.resolution
    }

    pub(crate) fn into_resolution(self) -> Resolution {
        self.resolution
    }

    pub(crate) fn names_mut(&mut self) -> &mut Names {
        &mut self.resolution.program.names
    }

    /// It lasts as long as the body that it came from, which is not checked again if the same place is asked about.
    pub(crate) fn sighting(&self) -> Option<Sighting> {
        let sighting = self.sighting.take();
        self.sighting.set(sighting.clone());
        sighting
    }

    pub(crate) fn converts(&self, from: Type, to: Type) -> bool {
        Typing::new(&self.resolution, Within::Module).converts(from, to)
    }

    pub(crate) fn bodies_in(&self, module: ModuleId) -> impl Iterator<Item = BodyId> {
        self.program().bodies.iter().filter(move |(_, origin)| origin.module == module).map(|(id, _)| id)
    }

    /// The part of [`references`](Self::references) that lies in `file`.
    pub(crate) fn references_in(&self, file: FileId) -> Vec<(Span, Definition)> {
        self.settled.borrow().references.iter().copied().filter(|(span, _)| span.file == file).collect()
    }

    /// Checks what is left of `module`. Call it once, and again after each [`replace_blocks`](Self::replace_blocks).
    pub(crate) fn check_module(&self, module: ModuleId) {
        for id in self.bodies_in(module) {
            self.body(id);
        }
        self.apart(|| self.warn_of_unused_imports([module]));
    }

    /// The errors and warnings of what has been checked so far.
    pub(crate) fn diagnostics_so_far(&self) -> Vec<Diagnostic> {
        self.check_growth();
        self.warn_of_idle_methods();
        let mut diagnostics = self.resolution.findings.take().diagnostics;
        diagnostics.extend_from_slice(&self.settled.borrow().diagnostics);
        diagnostics.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        diagnostics.dedup();
        diagnostics
    }

    /// Takes a new tree for `module`, in which `shift` has replaced just the [blocks](Ast::bodies), and forgets all
    /// that came from those.
    pub(crate) fn replace_blocks(&mut self, module: ModuleId, ast: Ast, shift: &Shift) {
        for id in self.bodies_in(module).collect::<Vec<_>>() {
            if self.is_block(id) {
                self.bodies[id] = LazyBody::default();
            } else if let Some(body) = self.bodies[id].checked.get_mut() {
                let spans = (body.exprs.rows_mut().map(|expr| &mut expr.span))
                    .chain(body.patterns.rows_mut().map(|pattern| &mut pattern.span))
                    .chain(body.locals.rows_mut().map(|local| &mut local.span))
                    .chain(body.references.iter_mut().map(|(span, _)| span));
                spans.for_each(|span| shift.apply(span));
            }
        }
        self.sighting.set(None);
        let settled = self.settled.get_mut();
        settled.diagnostics.retain(|diagnostic| {
            let is_unused_import = diagnostic.code == Code::UnusedImport && diagnostic.span.file == shift.file;
            !is_unused_import && !shift.replaces(diagnostic.span)
        });
        for Diagnostic { span, related, fixes, .. } in &mut settled.diagnostics {
            let edits = fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
            edits
                .chain(related.iter_mut().map(|label| &mut label.span))
                .chain([span])
                .for_each(|span| shift.apply(span));
        }
        settled.generic_uses.retain(|used| !shift.replaces(used.span));
        settled.generic_uses.iter_mut().for_each(|used| shift.apply(&mut used.span));
        settled.references.iter_mut().for_each(|(span, _)| shift.apply(span));
        self.resolution.rebase(module, ast, shift);
    }

    fn is_block(&self, body: BodyId) -> bool {
        matches!(self.resolution.sources[body].syntax, BodySyntax::Block(_))
    }
}
