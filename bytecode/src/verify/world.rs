//! Checks the tables through which the world runs a unit: roles, entries, prefabs and the task protocol.

use std::collections::HashSet;

use super::classes::{class_place, object_class};
use super::{Checked, VerifyError, check_all_assignable, check_assignable, check_each, look_up};
use crate::world::{Argument, Component, Handler, Prefab, Role, State, States, TaskProtocol};
use crate::*;

/// The primitives that hand their last argument, the list of parts, to the unit's own functions.
const PASSING_PARTS: [&str; 2] = ["prefab_draft", "prefab_build"];

pub(super) fn check(unit: &Unit) -> Result<(), VerifyError> {
    let at = |place: String| move |problem| VerifyError { place, problem };
    let frame =
        unit.tasks.map(|tasks| check_protocol(unit, tasks)).transpose().map_err(at("the task protocol".into()))?;
    let mut world = World { unit, frame, parts: None, slots: HashSet::new() };
    check_each(&unit.classes, class_place, |id, _| world.check_role(id))?;
    check_each(&unit.prefabs, |_, prefab| format!("prefab `{}`", prefab.name), |_, prefab| world.check_prefab(prefab))?;
    check_each(&unit.imports, |_, import| format!("import `{}`", import.name), |_, import| world.check_import(import))?;
    world.check_entries(unit.main, &[], Waiting::Allowed).map_err(at("`main`".into()))?;
    unit.tests.iter().try_for_each(|test| {
        world.check_entries([test.function], &[], Waiting::Allowed).map_err(at(format!("test `{}`", test.name)))
    })
}

/// Gives the type of a frame.
fn check_protocol(unit: &Unit, tasks: TaskProtocol) -> Checked<Scalar> {
    let frame_class = look_up(&unit.methods, tasks.resume)?.owner;
    let frame = Scalar::object(frame_class).zeroable();
    for (method, results) in [(tasks.start, &[frame][..]), (tasks.resume, &[frame]), (tasks.cancel, &[])] {
        let method = look_up(&unit.methods, method)?;
        require!(
            method.parameters.is_empty() && method.results == results,
            "`{}` has the wrong signature",
            method.name
        );
    }
    require!(unit.is_subclass(frame_class, unit.methods[tasks.cancel].owner), "a frame has no `cancel`");
    Ok(frame)
}

#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    Allowed,
    Forbidden,
}

struct World<'a> {
    unit: &'a Unit,
    /// The result of an entry that waits.
    frame: Option<Scalar>,
    /// The one type of every list of parts that the world passes on, once one has been seen.
    parts: Option<Scalar>,
    slots: HashSet<(&'a str, TypeId)>,
}

impl<'a> World<'a> {
    /// Checks that the world can call each of `entries` with `arguments`.
    fn check_entries(
        &self,
        entries: impl IntoIterator<Item = FunctionId>,
        arguments: &[Scalar],
        waiting: Waiting,
    ) -> Checked {
        for entry in entries {
            let entry = look_up(&self.unit.functions, entry)?;
            self.check_parameters(entry, arguments)?;
            let gives_frame = self.frame.is_some_and(|frame| entry.results == [frame]);
            let fits = entry.results.is_empty() || (gives_frame && waiting == Waiting::Allowed);
            require!(fits, "`{}` has results that this entry cannot have", entry.name);
        }
        Ok(())
    }

    fn check_parameters(&self, function: &Function, arguments: &[Scalar]) -> Checked {
        check_all_assignable(self.unit, "arguments", arguments.iter().copied(), function.parameters().iter().copied())
            .map_err(|problem| format!("calling `{}`: {problem}", function.name))
    }

    fn check_role(&mut self, id: ClassId) -> Checked {
        let unit = self.unit;
        let class = &unit.classes[id];
        if !matches!(class.role, Role::Plain | Role::Enum) {
            require!(class.kind == ClassKind::Concrete, "only a concrete class can have its role");
        }
        if let Some(base) = class.base.map(|base| &unit.classes[base]) {
            require!(!matches!(base.role, Role::Slot { .. }), "it extends a slot");
            require!(base.role != Role::Enum || class.role == Role::Enum, "it extends an enum, but is no variant");
        }
        match &class.role {
            Role::Plain => Ok(()),
            Role::Component(component) => self.check_component(id, component),
            Role::State(state) => self.check_state(id, state),
            Role::Slot { name } => self.check_slot(class, name),
            Role::Draft { build } => {
                let zeroable = unit.class_cells(id).iter().all(|&cell| cell == cell.zeroable());
                require!(zeroable, "a cell of a draft cannot be zero");
                self.check_builder(*build, Some(id))
            }
            Role::Wait { site } => site.map_or(Ok(()), |site| look_up(&unit.sites, site).map(drop)),
            Role::Enum => {
                require!(class.kind != ClassKind::Interface, "an interface cannot be an enum");
                require!(class.fields.iter().all(|field| !field.mutable), "an enum has a mutable field");
                Ok(())
            }
        }
    }

    fn check_slot(&mut self, class: &Class, name: &'a str) -> Checked {
        let [changed, value] = &class.fields[..] else { return Err("a slot must have two fields".into()) };
        require!(changed.mutable && self.unit.types[changed.ty] == Type::Bool, "a slot must start with a mutable bool");
        require!(self.slots.insert((name, value.ty)), "another slot has its name and type");
        Ok(())
    }

    fn check_component(&self, id: ClassId, component: &Component) -> Checked {
        let receiver = [Scalar::object(id)];
        let watchers = component.watchers.iter().map(|watcher| watcher.function);
        let may_wait = component.create.into_iter().chain(component.start).chain(watchers);
        self.check_entries(may_wait, &receiver, Waiting::Allowed)?;
        self.check_entries(component.destroy, &receiver, Waiting::Forbidden)?;
        let phases = &component.phases;
        let loops = [phases.fixed_update, phases.update, phases.late_update, phases.draw].into_iter().flatten();
        self.check_entries(loops.map(|phase| phase.function), &[Scalar::Float], Waiting::Forbidden)?;
        self.check_handlers(id, &component.handlers)?;

        for &position in component.watchers.iter().flat_map(|watcher| &watcher.fields) {
            let field = self.field(id, position)?;
            let role = object_class(self.unit, field.ty).map(|class| &self.unit.classes[class].role);
            require!(matches!(role, Some(Role::Slot { .. })), "the watched field `{}` holds no slot", field.name);
        }
        for &position in &component.requirements {
            self.bound_field(id, position)?;
        }
        component.states.map_or(Ok(()), |states| self.check_states(id, states))?;
        component.draft.map_or(Ok(()), |draft| self.check_draft_of(id, draft))
    }

    fn field(&self, class: ClassId, position: u32) -> Checked<&Field> {
        self.unit.classes[class].fields.get(position as usize).ok_or_else(|| format!("it has no field {position}"))
    }

    /// Gives the type of a field that the world sets.
    fn bound_field(&self, class: ClassId, position: u32) -> Checked<Scalar> {
        let field = self.field(class, position)?;
        match *self.unit.types.cells(field.ty) {
            [cell @ Scalar::Nullable(_)] if field.mutable && object_class(self.unit, field.ty).is_some() => Ok(cell),
            _ => Err(format!("the world sets `{}`, which is not a mutable, optional object", field.name)),
        }
    }

    fn check_states(&self, id: ClassId, states: States) -> Checked {
        let current = self.bound_field(id, states.field)?;
        let initial = look_up(&self.unit.functions, states.initial)?;
        self.check_parameters(initial, &[Scalar::object(id)])?;
        let [record @ Scalar::Ref(_)] = initial.results[..] else {
            return Err(format!("`{}` does not give the record of a state", initial.name));
        };
        check_assignable(self.unit, record, current).map_err(|problem| format!("its first state: {problem}"))
    }

    /// A component that replaces its base in a prefab takes over the functions that fill the base's draft.
    fn check_draft_of(&self, component: ClassId, draft: ClassId) -> Checked {
        let role = &look_up(&self.unit.classes, draft)?.role;
        require!(matches!(role, Role::Draft { .. }), "its draft does not have that role");
        let inherited = self.unit.lineage(component).skip(1).find_map(|base| self.draft_of(base));
        let extends = inherited.is_none_or(|inherited| self.unit.is_subclass(draft, inherited));
        require!(extends, "its draft does not extend that of its base");
        Ok(())
    }

    fn draft_of(&self, class: ClassId) -> Option<ClassId> {
        if let Role::Component(component) = &self.unit.classes[class].role { component.draft } else { None }
    }

    fn check_state(&self, id: ClassId, state: &State) -> Checked {
        self.check_entries(state.enter, &[Scalar::object(id)], Waiting::Allowed)?;
        self.check_entries(state.exit, &[Scalar::object(id)], Waiting::Forbidden)?;
        self.check_handlers(id, &state.handlers)
    }

    fn check_handlers(&self, receiver: ClassId, handlers: &[Handler]) -> Checked {
        let mut handled = HashSet::new();
        for &Handler { message, function } in handlers {
            let is_message = matches!(look_up(self.unit.types.table(), message)?, Type::Struct(of) if of.is_message);
            require!(is_message, "it handles {message:?}, which is not a message");
            require!(handled.insert(message), "it handles {message:?} twice");
            let arguments = [&[Scalar::object(receiver)], self.unit.types.cells(message)].concat();
            self.check_entries([function], &arguments, Waiting::Allowed)?;
        }
        Ok(())
    }

    /// Checks a `fn(draft, parts)`, or without a draft a `fn(parts)`.
    fn check_builder(&mut self, id: FunctionId, draft: Option<ClassId>) -> Checked {
        let function = look_up(&self.unit.functions, id)?;
        let &parts = function.parameters().last().ok_or_else(|| format!("`{}` takes no parts", function.name))?;
        self.check_parts(parts)?;
        let arguments: Vec<_> = draft.map(Scalar::object).into_iter().chain([parts]).collect();
        self.check_entries([id], &arguments, Waiting::Forbidden)
    }

    fn check_parts(&mut self, parts: Scalar) -> Checked {
        let types = &self.unit.types;
        let lists_objects = matches!(parts, Scalar::Ref(Referent::Collection(list))
            if matches!(types[list], Type::List(element) if matches!(types[element], Type::Object(_))));
        require!(lists_objects, "the parts are not a list of objects");
        require!(*self.parts.get_or_insert(parts) == parts, "the parts have another type elsewhere");
        Ok(())
    }

    fn check_import(&mut self, import: &Import) -> Checked {
        if !PASSING_PARTS.contains(&import.name.as_str()) {
            return Ok(());
        }
        match import.parameters.last().map(|&parts| self.unit.types.cells(parts)) {
            Some(&[parts]) => self.check_parts(parts),
            _ => Err("it takes no parts".into()),
        }
    }

    fn check_prefab(&mut self, prefab: &Prefab) -> Checked {
        let is_block = prefab.name.is_empty();
        for &id in &prefab.components {
            let class = look_up(&self.unit.classes, id)?;
            let fits = self.draft_of(id).is_some() || (is_block && class.kind == ClassKind::Abstract);
            require!(fits, "`{}` is not a component with a draft", class.name);
        }
        for argument in &prefab.arguments {
            require!(argument.fill.is_none() == is_block, "only a block's arguments go without a function");
            self.check_argument(prefab, argument)?;
        }
        Ok(())
    }

    fn check_argument(&mut self, prefab: &Prefab, argument: &Argument) -> Checked {
        let component = argument.component.map(|position| {
            prefab.components.get(position as usize).ok_or_else(|| format!("it has no component {position}"))
        });
        let draft = component.transpose()?.and_then(|&component| self.draft_of(component));
        argument.fill.map_or(Ok(()), |fill| self.check_builder(fill, draft))
    }
}
