//! Disabling a package: taking its components, tasks and entities out of the world, and letting go of what it holds.
//!
//! None of its code runs meanwhile, since a package is disabled for the very reason that its code cannot be trusted.

use gambol_bytecode::{PackageId, Scalar, Type};

use super::emptying::Emptier;
use super::{EntityId, Part, World};
use crate::fault::Outcome;
use crate::host::{Error, ErrorKind};
use crate::machine::Machine;

impl World {
    /// Stops a mod or a dependency for good, and frees the memory that it holds.
    ///
    /// Its components are removed and its tasks are ended, without running their hooks or `defer` blocks. Then the
    /// entities that a mod has spawned are destroyed, which runs the game's `on destroy` hooks. From then on, spawning
    /// one of its components is a fault, and so is calling one of its functions from the host. A closure or an object
    /// that it has handed to other scripts still works.
    pub fn disable(&mut self, package: &str) -> Result<(), Error> {
        let found =
            self.machine.program.unit().packages.iter().find(|(_, known)| known.name == package).map(|(id, _)| id);
        let id = found.ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no package `{package}`")))?;
        self.run(|machine| machine.disable(id));
        Ok(())
    }

    /// The names of the packages that have been disabled, in that order.
    pub fn disabled(&self) -> impl Iterator<Item = &str> {
        self.machine.world.host.disabled.iter().map(|&id| self.machine.program.unit().packages[id].name.as_str())
    }
}

impl Machine {
    /// Refuses the class or function `name` if its package has been disabled.
    pub(crate) fn check_enabled(&self, name: &str) -> Result<(), String> {
        let unit = self.program.unit();
        match unit.package_of(name).filter(|package| self.world.host.disabled.contains(package)) {
            Some(package) => {
                Err(format!("`{name}` belongs to `{}`, which has been disabled", unit.packages[package].name))
            }
            None => Ok(()),
        }
    }

    fn disable(&mut self, package: PackageId) {
        if !self.world.host.disabled.contains(&package) {
            self.world.host.disabled.push(package);
        }
        // While a fault unwinds, the world does its bookkeeping and runs no script.
        self.as_world(|machine| {
            machine.raise(crate::FaultKind::Fuel, String::new());
            machine.holding(|machine| {
                let removed = machine.remove_components_of(package);
                machine.end_tasks_of(package);
                machine.unwinding = None;
                // The heap may well be full, and the empty values that replace the large ones need a little more.
                let limit = machine.heap.set_limit(usize::MAX);
                machine.empty_holdings_of(package, &removed).unwrap_or_default();
                machine.heap.set_limit(limit);
            });
        });
        self.destroy_entities_of(package);
        let unit = self.program.unit();
        self.drop_letters(
            |ty| matches!(&unit.types[ty], Type::Struct(it) if unit.package_of(&it.name) == Some(package)),
        );
        self.collect_fully();
    }

    /// Gives those components, which `held` has.
    fn remove_components_of(&mut self, package: PackageId) -> Vec<Part> {
        let (unit, order) = (self.program.unit(), &self.program.roles.update_order);
        let rosters = order.iter().zip(&self.world.rosters.0);
        let own = rosters.filter(|&(&class, _)| unit.package_of(&unit.classes[class].name) == Some(package));
        let doomed: Vec<Part> = own.flat_map(|(_, roster)| roster.components()).collect();
        self.held.extend(doomed.iter().map(|part| part.object()));
        doomed.iter().for_each(|&part| _ = self.remove(part));
        doomed
    }

    /// Destroys the entities of a mod. Any other that has been put under one of them loses its parent instead.
    fn destroy_entities_of(&mut self, package: PackageId) {
        let (entities, own) = (&self.world.entities, self.entities_of(package));
        let children = own.iter().flat_map(|&entity| self.children(entity));
        let guests = children.filter(|&child| entities[child].origin.package() != Some(package));
        let mut guests: Vec<_> = guests.collect();
        guests.sort_unstable_by_key(|&guest| entities[guest].serial);
        let [own, guests] =
            [own, guests].map(|all| Vec::<EntityId>::from_iter(all.into_iter().map(|it| entities.key(it))));
        for guest in guests {
            self.as_world(|machine| machine.set_parent(guest, None)).unwrap_or_default();
        }
        own.into_iter().for_each(|entity| self.destroy(entity));
    }

    /// Ends every task that would resume in the package's code.
    fn end_tasks_of(&mut self, package: PackageId) {
        let (sites, tasks) = (&self.program.unit().sites, &self.world.tasks);
        let waits_in_it = |&task: &_| self.wait_sites(task).iter().any(|&site| sites[site].package == Some(package));
        let doomed: Vec<_> = tasks.indices().filter(waits_in_it).map(|task| tasks.key(task)).collect();
        doomed.into_iter().for_each(|task| self.cancel(task));
    }

    /// Empties the globals of the package, its `removed` components, and the shared fields that only those declared.
    fn empty_holdings_of(&mut self, package: PackageId, removed: &[Part]) -> Outcome {
        let (unit, globals) = (self.program.unit(), self.globals);
        let slots: Vec<Part> = removed.iter().flat_map(|component| self.unused_slots(component.entity())).collect();
        let mut emptier = Emptier::new(self);
        removed.iter().chain(&slots).for_each(|&part| emptier.part(part));
        let mut first_word = 0;
        for global in unit.globals.values() {
            if unit.package_of(&global.name) == Some(package) {
                // SAFETY: globals lie one after another.
                unsafe { emptier.value(global.ty, globals.add(first_word))? };
            }
            first_word += Scalar::total_words(unit.types.cells(global.ty));
        }
        emptier.finish()
    }

    /// The slots of an entity that none of its components declares.
    fn unused_slots(&self, id: EntityId) -> impl Iterator<Item = Part> {
        let (program, unit) = (self.program, self.program.unit());
        let is_declared = move |slot: &Part| {
            let mut fields = self.parts_on(id).flat_map(|part| &unit.classes[part.class()].fields);
            fields.any(|field| unit.slot_of(field.ty).is_some_and(|(class, _)| class == slot.class()))
        };
        let parts = self.parts_on(id).filter_map(|object| Part::new(program, object));
        parts.filter(move |part| part.slot_name(program).is_some() && !is_declared(part))
    }
}
