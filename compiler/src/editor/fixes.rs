//! Quick fixes: those that diagnostics carry, laid out to suit the text, and the members that a type lacks.

use super::View;
use super::occurrences::Target;
use crate::diagnostics::{Code, Diagnostic, Edit, Fix};
use crate::hir::{Definition, TypeDefKind};
use crate::source::Span;
use crate::syntax::ast::DeclarationKind;
use crate::syntax::token::Kind;

const INDENT: &str = "    ";

impl View<'_> {
    /// The ways to remove `diagnostic`.
    pub fn fixes(self, diagnostic: &Diagnostic) -> Vec<Fix> {
        let mut fixes = diagnostic.fixes.clone();
        if diagnostic.code == Code::MissingImplementation {
            fixes.extend(self.add_missing_members(diagnostic));
        }
        for edit in fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
            if edit.replacement.is_empty() {
                self.widen_to_lines(edit);
            } else if edit.replacement.starts_with('\n') {
                self.indent_lines(edit);
            }
        }
        fixes
    }

    fn add_missing_members(self, diagnostic: &Diagnostic) -> Option<Fix> {
        let program = self.program;
        let Target::Definition(Definition::Type(def)) = self.target_at(diagnostic.span)?.target else { return None };
        let methods = diagnostic.related.iter().filter_map(|label| {
            let (id, method) = program.functions.iter().find(|(_, method)| method.header.span == label.span)?;
            let modifier = if program[method.owner?].kind == TypeDefKind::Interface { "" } else { "override " };
            let heading = self.function_heading(id, Some(program[def].ty));
            Some(format!("\n{modifier}{heading} {{ fault(\"not implemented\") }}"))
        });
        let declaration = self.ast(diagnostic.span.file).declarations.iter().find(|declaration| {
            matches!(&declaration.kind, DeclarationKind::Type(declared) if declared.name.span == diagnostic.span)
        })?;
        let (written, methods) = (self.sources.text(declaration.span), methods.collect::<String>());
        let edit = match written.strip_suffix('}') {
            Some(open) => Edit::new(
                Span {
                    end: declaration.span.end - 1,
                    start: declaration.span.start + open.len() as u32,
                    ..declaration.span
                },
                methods,
            ),
            None => {
                Edit::new(declaration.span.after(), format!(" {{{}\n}}", methods.replace('\n', &format!("\n{INDENT}"))))
            }
        };
        Some(Fix { message: "add the missing members".to_owned(), edits: vec![edit] })
    }

    /// Makes an edit that adds lines at the end of a block put them after its last line, at its depth.
    fn indent_lines(self, edit: &mut Edit) {
        let (source, at) = (&self.sources[edit.span.file], edit.span.start);
        let (text, tokens) = (source.text(), crate::syntax::tokens(edit.span.file, source.text()));
        let mut blocks = tokens.iter().filter(|token| token.kind == Kind::OpenBrace && token.span.end <= at).rev();
        let around = blocks.find_map(|opener| {
            let closer = opener.closer? as usize;
            (tokens[closer].span.start >= at).then_some((opener, tokens[closer]))
        });
        let Some((opener, closer)) = around else { return };
        let line = &text[source.line_start(opener.span.start) as usize..];
        let outer = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let step = if outer.starts_with('\t') { "\t" } else { INDENT };
        let lines = edit.replacement.replace('\n', &format!("\n{outer}{step}"));
        let (start, end) = (text[..closer.span.start as usize].trim_end().len(), closer.span.start as usize);
        *edit = Edit::new(Span::new(edit.span.file, start..end), format!("{lines}\n{outer}"));
    }

    /// Makes an edit that deletes all of a line's text delete the line.
    fn widen_to_lines(self, edit: &mut Edit) {
        let source = &self.sources[edit.span.file];
        let start = source.line_start(edit.span.start);
        let before = &source.text()[start as usize..edit.span.start as usize];
        if before.trim().is_empty() && source.text()[edit.span.end as usize..].starts_with('\n') {
            edit.span = Span { start, end: edit.span.end + 1, ..edit.span };
        }
    }
}
