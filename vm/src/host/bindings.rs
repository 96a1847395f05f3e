//! Links what a program imports from its host, and refuses what its packages have not been granted.

use std::any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use gambol_bytecode::disassemble::source_type_name;
use gambol_bytecode::host::{self, is_granted};
use gambol_bytecode::world::Role;
use gambol_bytecode::{ClassId, Import, ImportId, Instr, Type, TypeId, Unit, nearest};
use rustc_hash::FxHashMap;

use super::directory::Directory;
use super::tasks::start_task;
use super::value::{Forms, Matcher};
use super::{HostFunction, LinkedFunction, Shape};
use crate::link::{Effects, LinkedImport};

/// Everything that a host offers to scripts.
#[derive(Clone, Default)]
pub struct Bindings {
    /// Each function, task, getter and setter, by the name of its import.
    pub functions: BTreeMap<String, HostFunction>,
    /// The module of each of those that is not a member. It takes no grant to use an object that has been handed over.
    pub modules: BTreeMap<String, String>,
    /// What hears that a call of the task of this name was cancelled.
    pub cancellations: BTreeMap<String, HostFunction>,
    /// Each class and component, by its name with its module.
    pub classes: BTreeMap<String, HostClass>,
    /// What hears of messages. Each takes the message, after the entity unless it hears of broadcasts.
    pub listeners: Vec<HostFunction>,
    /// Whether the listeners are spared the messages that the host itself sends.
    pub ignores_own_messages: bool,
    /// What hears of changes to entities. Each takes the entity.
    pub watchers: Vec<(EntityChange, HostFunction)>,
    /// The modules that each package may import. A mod that is not listed may import none, and a dependency all.
    pub grants: BTreeMap<String, Vec<String>>,
}

/// What can happen to an entity, that a host with entities of its own has to follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntityChange {
    /// It exists, and has no component yet.
    Spawned,
    /// It has been given another parent, or none.
    Reparented,
    /// Its last component has gone.
    Destroyed,
}

/// An `extern class` or an `extern component`.
#[derive(Clone)]
pub struct HostClass {
    /// The `T` of its handles.
    pub rust_type: any::TypeId,
    /// Present for a component.
    pub component: Option<ComponentHooks<HostFunction>>,
}

/// What hears that an entity has gained or lost a component of the host. Each takes the entity.
#[derive(Clone)]
pub struct ComponentHooks<F> {
    /// Runs before any script can see the component.
    pub add: Option<F>,
    /// Runs once no script can use it any more.
    pub remove: Option<F>,
}

/// The host's side of a linked program.
pub(crate) struct Linked {
    pub forms: Forms,
    pub classes: FxHashMap<ClassId, any::TypeId>,
    pub components: FxHashMap<ClassId, ComponentHooks<LinkedFunction>>,
    pub cancellations: FxHashMap<ImportId, LinkedFunction>,
    /// By the message, and whether it is sent to an entity.
    pub listeners: FxHashMap<(TypeId, bool), Vec<LinkedFunction>>,
    pub ignores_own_messages: bool,
    pub watchers: Vec<(EntityChange, LinkedFunction)>,
    /// For each of the unit's exports, the form of its arguments.
    pub export_arguments: Vec<TypeId>,
    /// The same for each of its function types.
    pub callback_arguments: Vec<TypeId>,
    /// Tells this program from every other, for as long as a handle keeps a clone.
    pub identity: Arc<()>,
    pub(super) directory: OnceLock<Directory>,
}

impl Linked {
    /// Links all but the imports.
    pub fn new(unit: &Unit, bindings: &Bindings, problems: &mut Vec<String>) -> Self {
        let mut forms = Forms::new(unit);
        let mut arguments = |signature: &host::Signature| forms.add_record(unit, &signature.parameters);
        let mut linked = Self {
            export_arguments: unit.exports.iter().map(|export| arguments(&export.signature)).collect(),
            callback_arguments: unit.function_types.iter().map(|ty| arguments(&ty.signature)).collect(),
            watchers: (bindings.watchers.iter())
                .map(|(change, hook)| (*change, hook.link("a hook for entities", &[forms.entity], forms.unit, &forms)))
                .collect(),
            forms,
            classes: FxHashMap::default(),
            components: FxHashMap::default(),
            cancellations: FxHashMap::default(),
            listeners: FxHashMap::default(),
            ignores_own_messages: bindings.ignores_own_messages,
            identity: Arc::default(),
            directory: OnceLock::new(),
        };
        check_grants(unit, bindings, problems);
        let hooks = bindings.classes.values().flat_map(|class| &class.component).flat_map(|it| [&it.add, &it.remove]);
        let watchers = bindings.watchers.iter().map(|(_, hook)| hook);
        if hooks.flatten().chain(bindings.cancellations.values()).chain(watchers).any(|it| it.description().calls_back)
        {
            problems.push("a hook of the host takes a `Context`, but runs where no script can".to_owned());
        }
        problems.extend(unit.externs.iter().filter_map(|&class| linked.link_class(unit, bindings, class).err()));
        bindings.listeners.iter().for_each(|listener| linked.link_listener(unit, listener, problems));
        linked
    }

    fn link_class(&mut self, unit: &Unit, bindings: &Bindings, id: ClassId) -> Result<(), String> {
        let name = &unit.classes[id].name;
        let is_component = matches!(unit.classes[id].role, Role::Component(_));
        match bindings.classes.get(name).filter(|class| class.component.is_some() == is_component) {
            Some(class) => {
                let link = |hook: &Option<HostFunction>| {
                    hook.as_ref().map(|hook| hook.link(name, &[self.forms.entity], self.forms.unit, &self.forms))
                };
                let hooks =
                    class.component.as_ref().map(|it| ComponentHooks { add: link(&it.add), remove: link(&it.remove) });
                self.components.extend(hooks.map(|hooks| (id, hooks)));
                self.classes.insert(id, class.rust_type);
                Ok(())
            }
            None if is_component => {
                Err(format!("the program needs the component `{name}`, which this host does not provide"))
            }
            // Only the host makes such objects, so there will simply be none.
            None => Ok(()),
        }
    }

    fn link_listener(&mut self, unit: &Unit, listener: &HostFunction, problems: &mut Vec<String>) {
        let Some((shape, recipient)) = listener.description().parameters.split_last() else { return };
        let (wanted, path) = match shape {
            Shape::Declared(describe) => (describe().name, None),
            Shape::Stated(stated) if let Some(path) = stated.path() => (Unit::short_name(path), Some(path)),
            _ => return,
        };
        for (ty, name) in messages_called(unit, wanted).filter(|&(_, name)| path.is_none_or(|path| path == name)) {
            let mut matcher = Matcher::new(unit, &self.classes);
            if !matcher.fits(shape, ty) {
                problems
                    .push(format!("the host listens for another `{name}` than the program has{}", matcher.detail()));
                continue;
            }
            let parameters: Vec<_> = recipient.iter().map(|_| self.forms.entity).chain([ty]).collect();
            let linked = listener.link(&format!("on {name}"), &parameters, self.forms.unit, &self.forms);
            self.listeners.entry((ty, !recipient.is_empty())).or_default().push(linked);
        }
    }

    /// Links an import that is not a primitive.
    pub fn link_import(&mut self, unit: &Unit, bindings: &Bindings, id: ImportId) -> Result<LinkedImport, String> {
        let import = &unit.imports[id];
        let Some(function) = bindings.functions.get(&import.name) else {
            let near = nearest(&import.name, bindings.functions.keys().map(String::as_str));
            let hint = near.map(|near| format!("; it has {}", title(near))).unwrap_or_default();
            return Err(format!("the program needs {}, which this host does not provide{hint}", title(&import.name)));
        };
        let description = function.description();
        let (result, waits) = declared_result(unit, import);
        let nothing = Shape::Tuple(Vec::new());
        let given = description.pending.as_ref().or(description.result.as_ref()).unwrap_or(&nothing);
        let mut matcher = Matcher::new(unit, &self.classes);
        if waits != description.pending.is_some()
            || !matcher.all_fit(&description.parameters, &import.parameters)
            || !matcher.fits(given, result)
        {
            let declared = import.parameters.iter().map(|&ty| source_type_name(unit, ty));
            return Err(format!(
                "the program declares {} as `{}`, but this host has it as `{}`{}",
                title(&import.name),
                spell_signature(waits, declared, source_type_name(unit, result)),
                spell_signature(
                    description.pending.is_some(),
                    description.parameters.iter().map(Shape::to_string),
                    given.to_string()
                ),
                matcher.detail(),
            ));
        }

        let on_cancel = bindings.cancellations.get(&import.name);
        self.cancellations
            .extend(on_cancel.map(|hook| (id, hook.link(&import.name, &[], self.forms.unit, &self.forms))));
        let allocates = unit.types.cells(import.result).iter().any(|cell| cell.referent().is_some());
        let effects = match (description.calls_back, allocates) {
            (true, _) => Effects::RunsScripts,
            (false, true) => Effects::Allocates,
            (false, false) => Effects::Reads,
        };
        let linked =
            function.link(&import.name, &import.parameters, if waits { self.forms.unit } else { result }, &self.forms);
        Ok(LinkedImport::of_host(if waits { start_task } else { linked.entry }, effects, id, import, linked))
    }
}

/// The messages that the host can mean by `name`. A mod's are not among them, or it could imitate one that it was denied.
pub(super) fn messages_called<'a>(unit: &'a Unit, name: &'a str) -> impl Iterator<Item = (TypeId, &'a str)> {
    unit.types.table().iter().filter_map(move |(id, ty)| match ty {
        Type::Struct(it) if it.is_message && Unit::short_name(&it.name) == name && !unit.is_from_mod(&it.name) => {
            Some((id, it.name.as_str()))
        }
        _ => None,
    })
}

/// What the source says that an import gives, and whether it is a task.
pub(super) fn declared_result(unit: &Unit, import: &Import) -> (TypeId, bool) {
    match (import.type_arguments.first().map(|&boxed| &unit.types[boxed]), &unit.types[import.result]) {
        (Some(Type::Tuple(only)), Type::Bool) if only.len() == 1 => (only[0], true),
        _ => (import.result, false),
    }
}

pub(super) fn title(import: &str) -> String {
    match import.rsplit_once('.') {
        Some((variable, "get")) if variable.contains('.') => format!("a way to read `{variable}`"),
        Some((variable, "set")) if variable.contains('.') => format!("a way to write `{variable}`"),
        _ => format!("`{import}`"),
    }
}

fn spell_signature(waits: bool, parameters: impl Iterator<Item = String>, result: String) -> String {
    let arrow = if result == "()" { String::new() } else { format!(" -> {result}") };
    format!("{}({}){arrow}", if waits { "task" } else { "fn" }, parameters.collect::<Vec<_>>().join(", "))
}

/// Checks both what each package says that it imports, and which of the host's functions its code calls.
fn check_grants(unit: &Unit, bindings: &Bindings, problems: &mut Vec<String>) {
    let grants_of = |package: &host::Package| match bindings.grants.get(&package.name) {
        Some(grants) => Some(&grants[..]),
        None => package.is_mod.then_some(&[][..]),
    };
    if unit.packages.values().iter().all(|package| grants_of(package).is_none()) {
        return;
    }
    let declared = unit.packages.iter().flat_map(|(id, package)| package.imports.iter().map(move |it| (id, &it[..])));
    let called = unit.functions.values().iter().flat_map(|function| function.steps()).filter_map(|step| {
        let Instr::CallImport { import, .. } = step.instr else { return None };
        let package = unit.sites[step.site?].package?;
        let module = bindings.modules.get(&unit.imports[import].name)?.as_str();
        (unit.packages[package].is_mod || !host::is_within(module, &unit.packages[package].name))
            .then_some((package, module))
    });
    for (package, module) in declared.chain(called).collect::<BTreeSet<_>>() {
        let package = &unit.packages[package];
        if grants_of(package).is_some_and(|grants| !is_granted(grants, module)) {
            problems
                .push(format!("the package `{}` imports `{module}`, which this host does not grant it", package.name));
        }
    }
}
