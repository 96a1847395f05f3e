//! Carries the declarations of a module over to a new tree that differs from the old only inside bodies.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{BodySyntax, Input, MAX_SUGGESTIONS, ParsedModule, Resolution};
use crate::hir::{Id, ModuleId};
use crate::source::Shift;
use crate::syntax::ast::Ast;

impl Resolution {
    /// The sources of bodies that are expressions go stale, so those have to be checked already.
    pub fn rebase(&mut self, module: ModuleId, ast: Ast, shift: &Shift) {
        let program = &mut self.program;
        for def in program.type_defs.rows_mut() {
            shift.apply(&mut def.header.span);
            def.variants.iter_mut().for_each(|variant| shift.apply(&mut variant.header.span));
        }
        for function in program.functions.rows_mut().filter(|function| function.header.module == module) {
            shift.apply(&mut function.header.span);
            function.parameters.iter_mut().for_each(|parameter| shift.apply(&mut parameter.span));
        }
        let spans = (program.fields.rows_mut().map(|field| &mut field.header.span))
            .chain(program.globals.rows_mut().map(|global| &mut global.header.span))
            .chain(program.constants.rows_mut().map(|constant| &mut constant.header.span))
            .chain(program.aliases.rows_mut().map(|alias| &mut alias.header.span))
            .chain(program.prefabs.rows_mut().map(|prefab| &mut prefab.header.span))
            .chain(program.generics.rows_mut().map(|generic| &mut generic.span))
            .chain(program.handlers.rows_mut().map(|handler| &mut handler.span))
            .chain(program.tests.rows_mut().map(|test| &mut test.span))
            .chain(program.bodies.rows_mut().map(|body| &mut body.span));
        spans.for_each(|span| shift.apply(span));

        let blocks: FxHashMap<_, _> = self.asts[module].bodies().zip(ast.bodies()).collect();
        for source in self.sources.rows_mut().filter(|source| source.scope.module == module) {
            if let BodySyntax::Block(block) = &mut source.syntax {
                *block = blocks[block];
            }
            source.parameter.iter_mut().for_each(|parameter| shift.apply(&mut parameter.span));
        }
        self.imports[module].values_mut().for_each(|import| import.rebase(shift));
        self.asts[module] = Rc::new(ast);
        self.suggestions_left.set(MAX_SUGGESTIONS);
    }

    /// The trees and names that went in, so that they can be resolved again.
    pub fn into_input(self, unloaded_modules: Vec<String>) -> Input {
        let modules = self.program.modules.into_iter().zip(self.asts).map(|(module, ast)| ParsedModule {
            path: module.path,
            ast: Rc::unwrap_or_clone(ast),
            is_library: module.is_library,
        });
        let entry = self.program.entry.map(Id::index);
        Input { modules: modules.collect(), entry, names: self.program.names, unloaded_modules }
    }
}
