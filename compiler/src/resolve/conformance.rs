//! Whether a type has everything that its interfaces and abstract bases call for.

use rustc_hash::FxHashSet;

use super::{Resolver, listed};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Definition, FunctionId, Implementation, Receiver, TypeDefId, TypeDefKind};

impl Resolver {
    pub(super) fn check_conformance(&self, def: TypeDefId) {
        let program = &self.program;
        let base = program.lineage(def).nth(1);
        let mut settled_names = FxHashSet::default();
        let mut missing = Vec::new();
        for interface in program[def].interfaces.iter().filter_map(|&interface| program.named(interface)) {
            let is_new = base.is_none_or(|base| !program.descends_from(base, interface));
            for &wanted in &program[interface].functions {
                let name = program[wanted].header.name;
                match program.class_member(def, name) {
                    // An override is compared with what it replaces, which was compared with the interface.
                    Some(Definition::Function(own))
                        if !is_new && (program[own].owner != Some(def) || program[own].overrides.is_some()) => {}
                    Some(own) if is_new || program[def].members.contains_key(&name) => {
                        self.check_fulfils(def, own, wanted)
                    }
                    Some(_) => {}
                    None if settled_names.insert(name) => missing.extend(self.check_inherited_defaults(def, wanted)),
                    None => {}
                }
            }
        }
        let must_be_whole = !program[def].is_abstract && program[def].kind != TypeDefKind::Interface;
        if !must_be_whole || self.damaged_types.contains(&def) {
            return;
        }
        let is_open = |&method: &FunctionId| {
            program[method].implementation == Implementation::Abstract
                && program.class_member(def, program[method].header.name) == Some(Definition::Function(method))
        };
        let abstract_bases = program.lineage(def).skip(1).take_while(|&base| program[base].is_abstract);
        missing.extend(abstract_bases.flat_map(|base| program[base].functions.iter().copied()).filter(is_open));
        if !missing.is_empty() {
            self.report_missing(def, &missing);
        }
    }

    /// Checks that `member` of `def` can serve as the interface's method `wanted`.
    fn check_fulfils(&self, def: TypeDefId, member: Definition, wanted: FunctionId) {
        let program = &self.program;
        let problem = match member {
            Definition::Function(own) => match program[own].receiver {
                Receiver::Mutable => "a `mut fn`",
                Receiver::None => "a `static fn`",
                Receiver::Plain if program[own].generics.len() > program[own].inherited_generics => {
                    if program[wanted].generics.len() > program[wanted].inherited_generics {
                        return;
                    }
                    "a generic method"
                }
                Receiver::Plain => return self.check_same_signature(program[def].ty, own, wanted, false),
            },
            _ => "something that is not a method",
        };
        let span = program.header(member).map_or(program[def].header.span, |header| header.span);
        let message =
            format!("{problem} cannot implement `{}` of an interface", self.text(program[wanted].header.name));
        let error = Diagnostic::new(Code::SignatureMismatch, span, message);
        self.report(error.with_related(program[wanted].header.span, "the interface declares it here"));
    }

    /// Checks the interfaces' methods that share the name of `wanted`, for which `def` has no body of its own.
    /// Gives one of them if none has a default body.
    fn check_inherited_defaults(&self, def: TypeDefId, wanted: FunctionId) -> Option<FunctionId> {
        let program = &self.program;
        let name = program[wanted].header.name;
        let candidates = program.interface_methods(def, name);
        let has_body = |method: &FunctionId| program[*method].implementation != Implementation::Abstract;
        let defaults: Vec<_> = candidates.iter().copied().filter(has_body).collect();
        let base = program.lineage(def).nth(1);
        let is_old_news = base.is_some_and(|base| program.interface_methods(base, name) == candidates);
        match defaults[..] {
            [] => return candidates.first().copied(),
            _ if is_old_news => {}
            [default] => {
                for &other in candidates.iter().filter(|&&other| other != default) {
                    self.check_same_signature(program[def].ty, default, other, false);
                }
            }
            _ => {
                let sources =
                    listed(defaults.iter().filter_map(|&method| Some(self.type_name(program[method].owner?))));
                let (owner, name) = (self.type_name(def), self.text(name));
                let message = format!("`{owner}` gets competing default bodies for `{name}` from {sources}");
                let error = Diagnostic::new(Code::CompetingDefaults, program[def].header.span, message)
                    .with_help(format!("give `{owner}` a `{name}` of its own"));
                let point = |error: Diagnostic, &method: &FunctionId| {
                    error.with_related(program[method].header.span, "one is here")
                };
                self.report(defaults.iter().fold(error, point));
            }
        }
        None
    }

    fn report_missing(&self, def: TypeDefId, missing: &[FunctionId]) {
        let program = &self.program;
        let names = listed(missing.iter().map(|&method| self.text(program[method].header.name)));
        let message = format!("`{}` has to implement {names}", self.type_name(def));
        let mut error = Diagnostic::new(Code::MissingImplementation, program[def].header.span, message);
        for &method in missing {
            error = error.with_related(program[method].header.span, "declared here without a body");
        }
        if matches!(program[def].kind, TypeDefKind::Class | TypeDefKind::Component) {
            error = error.with_help("write what is missing, or make this type `abstract`");
        }
        self.report(error);
    }
}
