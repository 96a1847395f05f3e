//! The states of a component: their slots, and which state each starts from.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::parents_first;
use super::{Resolution, Resolver};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, TypeDefId};
use crate::source::Span;
use crate::syntax::ast::{self, DeclarationKind, ModifierKind};

impl Resolver {
    /// Resolves the states of a component whose base has been through this already.
    pub(super) fn resolve_states(&mut self, component: TypeDefId) {
        let own = self.program[component].states.clone();
        if own.is_empty() {
            return;
        }
        let mut bases = self.assign_slots(component, &own);
        let ast = self.ast(self.program[component].header.module);
        for &state in &own {
            let DeclarationKind::State(written) = &ast[self.type_syntax[state].declaration].kind else { continue };
            let Some(name) = written.base else { continue };
            let Entry::Vacant(vacant) = bases.entry(state) else {
                let message = "an `override state` starts from the state that it replaces, so it names no other";
                self.error(Code::InvalidState, name.span, message);
                continue;
            };
            if let Some(base) = self.state_named(component, name) {
                vacant.insert((base, name.span));
            } else {
                self.damaged_types.insert(state);
            }
        }
        let mut waiting: FxHashSet<_> = own.iter().copied().collect();
        for state in parents_first(own.iter().copied(), |state| bases.get(&state).map(|&(base, _)| base).into_iter()) {
            if !waiting.contains(&state) {
                continue;
            }
            match bases.get(&state) {
                Some(&(base, span)) if waiting.contains(&base) => self.inheritance_cycle(state, span),
                Some(&(base, span)) => _ = self.extend(state, self.program[base].ty, span),
                None => {}
            }
            waiting.remove(&state);
            self.inherit(state);
            self.resolve_handlers(state);
        }
        self.check_entry_without_arguments(component, &own);
    }

    /// Gives each state its slot, and tells which inherited state each one replaces.
    fn assign_slots(&mut self, component: TypeDefId, own: &[TypeDefId]) -> FxHashMap<TypeDefId, (TypeDefId, Span)> {
        let inherited = self.program.lineage(component).nth(1).map_or_else(Vec::new, |base| self.program.states(base));
        let mut by_name: FxHashMap<_, _> =
            inherited.iter().map(|&state| (self.program[state].header.name, state)).collect();
        let mut next_slot = inherited.len() as u32;
        let mut replaced = FxHashMap::default();
        let mut initial = None;
        let ast = self.ast(self.program[component].header.module);
        for &state in own {
            let declaration = &ast[self.type_syntax[state].declaration];
            let (symbol, span) = (self.program[state].header.name, self.program[state].header.span);
            let earlier = by_name.insert(symbol, state);
            let is_own = |other: TypeDefId| self.program[other].state.is_some_and(|info| info.component == component);
            match (earlier, declaration.is(ModifierKind::Override)) {
                (Some(first), _) if is_own(first) => {
                    self.duplicate(ast::Name { symbol, span }, self.program[first].header.span, "as a state");
                }
                (Some(base), says_override) => {
                    if !says_override {
                        let what = format!("the state `{}`", self.text(symbol));
                        self.missing_override(&what, span, declaration.span, self.program[base].header.span);
                    }
                    replaced.insert(state, (base, span));
                }
                (None, true) => {
                    let known = inherited.iter().map(|&state| self.type_name(state)).collect();
                    self.needless_override(component, "state", self.text(symbol), span, known);
                    self.damaged_types.insert(state);
                }
                (None, false) => {}
            }
            if let Some(first) = declaration.modifier(ModifierKind::Initial).and_then(|word| initial.replace(word)) {
                let error = Diagnostic::new(Code::InvalidState, span, "a component has one `initial` state at most");
                self.report(error.with_related(first, "another is marked here"));
            }
            let slot = earlier.map_or(next_slot, |earlier| self.program.slot(earlier));
            next_slot += u32::from(earlier.is_none());
            if let Some(info) = &mut self.program.type_defs[state].state {
                info.slot = slot;
            }
        }
        replaced
    }

    /// Some entries into a state cannot set its fields, so those need defaults.
    fn check_entry_without_arguments(&self, component: TypeDefId, own: &[TypeDefId]) {
        let program = &self.program;
        let initial = program.initial_slot(component);
        for &state in own {
            let replaces = program.lineage(state).nth(1).is_some_and(|base| program.slot(base) == program.slot(state));
            let (fields, reason) = match (replaces, initial == Some(program.slot(state))) {
                (false, true) => (program.all_fields(state), "is entered first, without a `goto`"),
                (true, _) => (program[state].fields.clone(), "can be entered by a `goto` in the base component"),
                (false, false) => continue,
            };
            for field in fields.into_iter().filter(|&field| program.default_of(state, field).is_none()) {
                let (name, header) = (self.type_name(state), &program[field].header);
                let message = format!("`{}` needs a default, since `{name}` {reason}", self.text(header.name));
                self.error(Code::InvalidState, header.span, message);
            }
        }
    }
}

impl Resolution {
    /// The state of that name, as `component` knows it. A failure is reported.
    pub fn state_named(&self, component: TypeDefId, name: ast::Name) -> Option<TypeDefId> {
        let program = &self.program;
        let states = || program.lineage(component).flat_map(|def| program[def].states.iter().copied());
        let found = states().find(|&state| program[state].header.name == name.symbol);
        if let Some(state) = found {
            self.refer(name.span, Definition::Type(state));
        } else if !self.damaged_types.contains(&component) {
            let written = self.text(name.symbol);
            let message = format!("`{}` has no state `{written}`", self.type_name(component));
            let error = Diagnostic::new(Code::UnknownState, name.span, message);
            self.report(self.suggest(error, written, states().map(|state| self.type_name(state))));
        }
        found
    }
}
