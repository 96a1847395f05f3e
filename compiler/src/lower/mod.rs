//! Turns a checked program into bytecode that is correct but not yet optimised.
//!
//! Lowering starts from the roots (public functions, globals, components, prefabs, messages and perhaps tests) and follows
//! what they use. Naming a function only reserves its id and queues the work, so generics are instantiated, and library
//! bodies checked, as far as they are reached and no further. Every type here is *concrete*: it has no generic
//! parameter left in it.
//!
//! | Layer | Job |
//! |---|---|
//! | [`Lowering`] | the tables of the unit: types, classes, methods, imports, and the [`world`]'s roles |
//! | [`builder`] | one function's blocks and registers, and the operations on values that need no source |
//! | [`body`] | walks the checked code of one body or closure, and drives a builder |
//!
//! Going past a limit records a refusal rather than unwinding. From then on every step gives a harmless stand-in, and
//! the unit is thrown away.

mod body;
mod builder;
mod classes;
mod constants;
mod dispatch;
mod externs;
mod host;
mod imports;
mod landmarks;
mod migration;
mod names;
mod routines;
mod types;
mod world;

use std::collections::VecDeque;

use gambol_bytecode::{self as bytecode, ClassId, FunctionId, GlobalId, Id, Site, SiteId, StringId, Unit};
use rustc_hash::FxHashMap;

use self::routines::Routine;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{self, Bodies, Program, Type, TypeDefKind};
use crate::limits::MAX_INSTANCES;
use crate::source::{SourceMap, Span};

/// What goes into a unit besides the program itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the `test` blocks do.
    pub tests: bool,
    /// Whether the imports for the `extern` declarations that nothing uses do.
    pub externs: bool,
}

/// Lowers a program that was checked without errors. The unit spends no fuel yet, so it has to go through the
/// optimiser before it can be verified.
///
/// # Errors
///
/// The program is past one of the limits.
pub fn lower(
    program: &Program,
    bodies: &dyn Bodies,
    sources: &SourceMap,
    options: Options,
) -> Result<Unit, Box<Diagnostic>> {
    let mut lowering = Lowering::new(program, bodies, sources);
    lowering.add_roots(options);
    lowering.finish()
}

/// A unit under construction.
struct Lowering<'p> {
    program: &'p Program,
    bodies: &'p dyn Bodies,
    sources: &'p SourceMap,
    unit: Unit,
    types: types::TypeTable,
    classes: classes::ClassTable,
    dispatch: dispatch::Dispatch,
    routines: FxHashMap<Routine, FunctionId>,
    globals: FxHashMap<hir::GlobalId, GlobalId>,
    imports: FxHashMap<bytecode::Import, bytecode::ImportId>,
    strings: FxHashMap<String, StringId>,
    sites: FxHashMap<(StringId, Span), SiteId>,
    landmarks: Vec<landmarks::Sighted>,
    /// Work that is still to do, each piece with the place that called for it.
    jobs: VecDeque<(Job, Span)>,
    /// The user's code that is being lowered, or that led to the library code that is.
    span: Span,
    /// How many generic functions and types have been instantiated.
    instances: usize,
    /// How many instructions the instances of generic functions have together.
    instance_steps: usize,
    refusal: Option<Box<Diagnostic>>,
}

enum Job {
    /// Generates the code of a function whose id is reserved.
    Generate(Routine, FunctionId),
    /// Gives a class that is built its defaults and its role.
    Describe(Type, ClassId),
    /// Adds what loading a saved value of a declared type needs.
    Admit(Type),
    /// Lets the host make objects of an `extern` type.
    Provide(Type),
}

impl<'p> Lowering<'p> {
    fn new(program: &'p Program, bodies: &'p dyn Bodies, sources: &'p SourceMap) -> Self {
        Self {
            program,
            bodies,
            sources,
            unit: Unit::default(),
            types: types::TypeTable::default(),
            classes: classes::ClassTable::default(),
            dispatch: dispatch::Dispatch::new(program),
            routines: FxHashMap::default(),
            globals: FxHashMap::default(),
            imports: FxHashMap::default(),
            strings: FxHashMap::default(),
            sites: FxHashMap::default(),
            landmarks: Vec::new(),
            jobs: VecDeque::new(),
            span: Span::default(),
            instances: 0,
            instance_steps: 0,
            refusal: None,
        }
    }

    fn add_roots(&mut self, options: Options) {
        let program = self.program;
        self.add_globals();
        for (_, def) in program.type_defs.iter().filter(|(_, def)| !program[def.header.module].is_library) {
            self.span = def.header.span;
            match def.kind {
                TypeDefKind::Component if !def.is_abstract && (!def.is_extern || def.is_kept) => {
                    self.built_class(def.ty);
                }
                TypeDefKind::Message if def.generics.is_empty() => drop(self.type_id(def.ty)),
                _ => {}
            }
        }
        self.add_prefabs();
        self.add_migration_roots();
        if let Some(main) = program.main()
            && let hir::Implementation::Body(body) = program[main].implementation
        {
            self.span = program[main].header.span;
            self.unit.main = Some(self.plain_body(body));
        }
        self.add_exports();
        if options.externs {
            self.add_externs();
        }
        for (_, test) in program.tests.iter().filter(|(_, test)| options.tests && !program[test.module].is_library) {
            self.span = test.span;
            let (module, name) = (program[test.module].path.clone(), test.title.clone());
            let function = self.plain_body(test.body);
            self.unit.tests.push(bytecode::Test { module, name, function });
        }
    }

    fn add_globals(&mut self) {
        let program = self.program;
        for &id in program.start_order.iter().flat_map(|&module| &program[module].globals) {
            let global = &program[id];
            let Some(initial) = global.initial else { continue };
            self.span = global.header.span;
            let entry = bytecode::Global {
                name: self.item_name(&global.header),
                ty: self.type_id(global.ty.get()),
                mutable: global.is_mutable,
                start: self.plain_body(initial),
            };
            self.globals.insert(id, self.unit.globals.push(entry));
            self.unit.migration.fingerprints.push(self.fingerprint(initial));
        }
    }

    fn finish(mut self) -> Result<Unit, Box<Diagnostic>> {
        while !self.is_refused()
            && let Some((job, span)) = self.jobs.pop_front()
        {
            self.span = span;
            match job {
                Job::Generate(routine, id) => self.unit.functions[id] = self.generate(&routine),
                Job::Describe(ty, class) => self.describe(ty, class),
                Job::Admit(ty) => self.admit(ty),
                Job::Provide(ty) => self.provide(ty),
            }
        }
        self.finish_dispatch();
        self.tell_namesakes_apart();
        self.add_routes();
        self.refusal.map_or(Ok(self.unit), Err)
    }

    fn queue(&mut self, job: Job) {
        self.jobs.push_back((job, self.span));
    }

    /// Gives up on the program. Only the first reason is kept, since the rest may follow from its stand-ins.
    fn refuse(&mut self, code: Code, message: String, help: &str) {
        self.refusal.get_or_insert_with(|| Box::new(Diagnostic::new(code, self.span, message).with_help(help)));
    }

    fn is_refused(&self) -> bool {
        self.refusal.is_some()
    }

    fn count_instance(&mut self) {
        self.instances += 1;
        if self.instances > MAX_INSTANCES {
            let message = format!("the program uses its generics with more than {MAX_INSTANCES} sets of types");
            self.refuse(Code::TooManyInstances, message, "an interface serves many types with one copy of the code");
        }
    }

    fn string(&mut self, text: &str) -> StringId {
        if let Some(&known) = self.strings.get(text) {
            return known;
        }
        let id = self.unit.strings.push(text.to_owned());
        self.strings.insert(text.to_owned(), id);
        id
    }

    /// The frame of a stack trace that points at the current span, in the function called `function`.
    fn site(&mut self, function: StringId) -> SiteId {
        let key = (function, self.span.before());
        if let Some(&known) = self.sites.get(&key) {
            return known;
        }
        let sources = self.sources;
        let position = sources.position(self.span);
        let file = self.string(sources[self.span.file].path());
        let site =
            Site { function, file, line: position.line, column: position.column, package: None, inlined_at: None };
        *self.sites.entry(key).or_insert(self.unit.sites.push(site))
    }

    /// Named prefabs come first in the unit, in the program's order.
    fn prefab_id(prefab: hir::PrefabId) -> bytecode::PrefabId {
        bytecode::PrefabId::from_index(hir::Id::index(prefab))
    }
}
