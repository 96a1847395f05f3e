//! Type checking: from resolved declarations to typed bodies.
//!
//! A body is checked against signatures alone. The exceptions are the types of fields, globals and constants
//! that have none written, and the values of constants, which are worked out when something first asks.
//! Every body of the package is checked at once, and a body of the library when it is first used.

mod body;
mod bounds;
mod constant;
mod containment;
mod declarations;
mod exhaustive;
mod growth;
mod idle_methods;
mod incremental;
mod typing;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashSet;

pub(crate) use self::body::{Sight, Sighting};
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    Bodies, Body, BodyId, Bound, ConstantId, Definition, FieldId, GlobalId, Inferred, Program, Table, Type, Value,
};
use crate::resolve::{self, Findings, Input, Resolution};
use crate::source::{Span, Symbol};
use crate::stack::with_room;

/// A checked program. It is fit for lowering if no diagnostic is an error.
pub struct Analysis {
    resolution: Resolution,
    bodies: Table<BodyId, LazyBody>,
    /// The findings of finished pieces of work, which no second attempt at a body can take back.
    settled: RefCell<Findings>,
    /// Types without generic parameters that are known to satisfy a bound.
    satisfied: RefCell<FxHashSet<(Type, Bound)>>,
    /// The constants whose evaluation has begun.
    evaluated: RefCell<FxHashSet<ConstantId>>,
    /// The name that an editor writes at its cursor, and what was known where that was last met.
    cursor: Option<Symbol>,
    sighting: Cell<Option<Sighting>>,
}

#[derive(Default)]
struct LazyBody {
    checked: OnceCell<Body>,
    is_begun: Cell<bool>,
}

/// Resolves and checks a package.
pub fn analyse(input: Input) -> Analysis {
    let analysis = Analysis::new(input);
    analysis.infer_declarations();
    analysis.check_bodies(false);
    analysis.check_declarations();
    analysis.check_demands();
    analysis
}

impl Analysis {
    fn new(input: Input) -> Self {
        let resolution = resolve::resolve(input);
        let mut bodies = Table::default();
        for _ in resolution.program.bodies.ids() {
            bodies.push(LazyBody::default());
        }
        let settled = RefCell::new(resolution.findings.take());
        let (satisfied, evaluated, cursor, sighting) = Default::default();
        Self { resolution, bodies, settled, satisfied, evaluated, cursor, sighting }
    }

    /// The declarations.
    pub fn program(&self) -> &Program {
        &self.resolution.program
    }

    /// Checks every body of the library too.
    pub fn check_library(&self) {
        self.check_bodies(true);
    }

    /// The errors and warnings found since the last call, in the order of their places.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.settled.borrow_mut().diagnostics);
        diagnostics.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        diagnostics.dedup();
        diagnostics
    }

    /// What each name written outside bodies stands for; [`Body::references`] has the rest.
    pub fn references(&self) -> Vec<(Span, Definition)> {
        self.settled.borrow().references.clone()
    }

    fn check_bodies(&self, of_library: bool) {
        let program = self.program();
        for (id, _) in program.bodies.iter().filter(|(_, origin)| program[origin.module].is_library == of_library) {
            self.body(id);
        }
    }

    /// A body, or `None` if it is being checked and so depends on itself.
    fn try_body(&self, id: BodyId) -> Option<&Body> {
        let lazy = &self.bodies[id];
        if !lazy.is_begun.replace(true) {
            let body = self.apart(|| with_room(|| body::check(self, id)));
            lazy.checked.get_or_init(|| body);
        }
        lazy.checked.get()
    }

    /// Does a piece of work whose findings stand whatever becomes of the work that asked for it.
    fn apart<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.resolution.findings.take();
        let outcome = work();
        self.settled.borrow_mut().absorb(self.resolution.findings.replace(outer));
        outcome
    }

    fn field_type(&self, field: FieldId) -> Type {
        let declared = &self.program()[field];
        self.infer_type(Definition::Field(field), &declared.ty, declared.default)
    }

    fn global_type(&self, global: GlobalId) -> Type {
        let declared = &self.program()[global];
        self.infer_type(Definition::Global(global), &declared.ty, declared.initial)
    }

    fn infer_type(&self, definition: Definition, slot: &Inferred<Type>, value: Option<BodyId>) -> Type {
        if let Some(&known) = slot.known() {
            return known;
        }
        let Some(value) = value else { return *slot.settle(Type::ERROR) };
        let Some(body) = self.try_body(value) else {
            self.report_cycle(definition, "the type of", "write its type after its name");
            return *slot.settle(Type::ERROR);
        };
        *slot.settle(body.result)
    }

    /// The value of a constant with its type; `None` after an error.
    fn constant(&self, id: ConstantId) -> Option<(Value, Type)> {
        let constant = &self.program()[id];
        if constant.value.known().is_none() {
            // Evaluating may check the defaults of a struct, which may in turn name this constant.
            match self.try_body(constant.body).filter(|_| self.evaluated.borrow_mut().insert(id)) {
                Some(body) => {
                    constant.ty.settle(body.result);
                    constant.value.settle(self.apart(|| self.required_constant(body)));
                }
                None => {
                    self.report_cycle(Definition::Constant(id), "the value of", "give one of them a plain value");
                    constant.value.settle(None);
                }
            }
        }
        Some((constant.value.known()?.clone()?, constant.ty.get()))
    }

    fn report_cycle(&self, definition: Definition, aspect: &str, help: &str) {
        let Some(header) = self.program().header(definition) else { return };
        let message = format!("{aspect} `{}` depends on itself", self.resolution.text(header.name));
        let error = Diagnostic::new(Code::CyclicDefinition, header.span, message).with_help(help);
        self.settled.borrow_mut().diagnostics.push(error);
    }
}

impl Bodies for Analysis {
    fn body(&self, id: BodyId) -> &Body {
        let body = self.try_body(id).expect("no body is being checked when one is asked for from outside");
        self.check_demands();
        body
    }

    fn constant_value(&self, id: BodyId) -> Option<Value> {
        let body = self.body(id);
        self.evaluate(body, body.root).ok()
    }
}
