//! Disabling a package: taking its components and tasks out of the world, and letting go of what its globals hold.
//!
//! None of its code runs meanwhile, since a package is disabled for the very reason that its code cannot be trusted.

use gambol_bytecode::world::Role;
use gambol_bytecode::{PackageId, Referent, Scalar, Type, TypeId};
use rustc_hash::FxHashSet;

use super::{Part, World};
use crate::fault::Outcome;
use crate::heap::Ref;
use crate::host::{Error, ErrorKind};
use crate::machine::Machine;

impl World {
    /// Stops a mod or a dependency for good, and frees the memory that its globals and components hold.
    ///
    /// Its components are removed and its tasks are ended, without running their hooks or `defer` blocks. From then on,
    /// spawning one of its components is a fault, and so is calling one of its functions from the host. A closure or an
    /// object that it has handed to other scripts still works.
    pub fn disable(&mut self, package: &str) -> Result<(), Error> {
        let found = self.program().unit().packages.iter().find(|(_, known)| known.name == package).map(|(id, _)| id);
        let id = found.ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no package `{package}`")))?;
        self.run(|machine| machine.disable(id));
        Ok(())
    }

    /// The names of the packages that have been disabled, in that order.
    pub fn disabled(&self) -> impl Iterator<Item = &str> {
        self.machine.world.host.disabled.iter().map(|&id| self.program().unit().packages[id].name.as_str())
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
            machine.remove_components_of(package);
            machine.end_tasks_of(package);
            machine.unwinding = None;
            // The heap may well be full, and the empty collections that replace the large ones need a little more.
            let limit = machine.heap.set_limit(usize::MAX);
            machine.holding(|machine| machine.empty_globals_of(package)).unwrap_or_default();
            machine.heap.set_limit(limit);
        });
        self.collect_fully();
    }

    fn remove_components_of(&mut self, package: PackageId) {
        let (unit, order) = (self.program.unit(), &self.program.roles.update_order);
        let rosters = order.iter().zip(&self.world.rosters.0);
        let own = rosters.filter(|&(&class, _)| unit.package_of(&unit.classes[class].name) == Some(package));
        let doomed: Vec<Part> = own.flat_map(|(_, roster)| roster.components()).collect();
        self.visit_parts(doomed, |machine, part| _ = machine.remove(part));
    }

    /// Ends every task that would resume in the package's code.
    fn end_tasks_of(&mut self, package: PackageId) {
        let (sites, tasks) = (&self.program.unit().sites, &self.world.tasks);
        let waits_in_it = |&task: &_| self.wait_sites(task).iter().any(|&site| sites[site].package == Some(package));
        let doomed: Vec<_> = tasks.indices().filter(waits_in_it).map(|task| tasks.key(task)).collect();
        doomed.into_iter().for_each(|task| self.cancel(task));
    }

    /// Empties the globals of the package, and the fields of its own objects that those lead to.
    fn empty_globals_of(&mut self, package: PackageId) -> Outcome {
        let (program, unit) = (self.program, self.program.unit());
        let is_own = |name: &str| unit.package_of(name) == Some(package);
        let mut objects = Vec::new();
        let mut first_word = 0;
        for global in unit.globals.values() {
            if is_own(&global.name) {
                // SAFETY: globals lie one after another.
                unsafe { self.empty_value(global.ty, self.globals.add(first_word), &mut objects)? };
            }
            first_word += Scalar::total_words(unit.types.cells(global.ty));
        }
        let mut seen = FxHashSet::default();
        while let Some(object) = objects.pop() {
            let class = &unit.classes[object.class()];
            if class.role == Role::Plain && is_own(&class.name) && seen.insert(object.address()) {
                let mut word = program.first_field_word(object.class());
                for field in &class.fields {
                    // SAFETY: fields lie one after another, and `held` has the object.
                    unsafe { self.empty_value(field.ty, object.words().add(word), &mut objects)? };
                    word += Scalar::total_words(unit.types.cells(field.ty));
                }
            }
        }
        Ok(())
    }

    /// Makes an optional `none`, and replaces the strings and collections in any other value with empty ones. Objects
    /// cannot be replaced, so they go into `objects` and `held`.
    ///
    /// # Safety
    /// `words` is a value of type `ty`, which the collector can see, and no script is running.
    unsafe fn empty_value(&mut self, ty: TypeId, mut words: *mut u64, objects: &mut Vec<Ref>) -> Outcome {
        let (program, types) = (self.program, &self.program.unit().types);
        for cell in types.cells(ty) {
            // SAFETY: these are the words of this cell, and each gets a value of its type, through the barrier.
            unsafe {
                let old = cell.referent().and_then(|_| Ref::from_word(*words));
                self.heap.before_dropping(old);
                match (cell.referent(), old) {
                    _ if matches!(types[ty], Type::Optional(_)) => words.write_bytes(0, cell.words()),
                    (Some(Referent::String), Some(_)) => *words = program.empty_string().object().to_word(),
                    (Some(Referent::Collection(ty)), Some(_)) => {
                        *words = self.allocate_zeroed(program.collection_allocation(ty))?.to_word();
                    }
                    (_, object) => {
                        self.held.extend(object);
                        objects.extend(object);
                    }
                }
                words = words.add(cell.words());
            }
        }
        Ok(())
    }
}
