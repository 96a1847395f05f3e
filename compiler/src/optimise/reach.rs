//! Finds the functions that can run, and drops those that cannot, with the sites and strings that only they used.

use gambol_bytecode::migration::Initial;
use gambol_bytecode::world::{Handler, Role};
use gambol_bytecode::*;

use super::graph::filled;

/// The functions that can run, each after those that it calls (recursion aside).
///
/// Making an object counts as calling its methods, so a closure comes before the function that it may be inlined into.
pub fn callees_first(unit: &mut Unit) -> Vec<FunctionId> {
    let mut pending = Vec::new();
    for_each_root(unit, |&mut root| pending.push(Visit::Enter(root)));
    pending.reverse();

    let mut entered = filled(&unit.functions, false);
    let mut made = filled(&unit.classes, false);
    let mut order = Vec::new();
    while let Some(visit) = pending.pop() {
        match visit {
            Visit::Leave(id) => order.push(id),
            Visit::Enter(id) if std::mem::replace(&mut entered[id], true) => {}
            Visit::Enter(id) => {
                pending.push(Visit::Leave(id));
                for step in unit.functions[id].steps() {
                    match step.instr {
                        Instr::Call { function, .. } => pending.push(Visit::Enter(function)),
                        Instr::New { class, .. } if !std::mem::replace(&mut made[class], true) => {
                            pending.extend(unit.classes[class].methods.iter().map(|entry| Visit::Enter(entry.1)));
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    order
}

enum Visit {
    Enter(FunctionId),
    Leave(FunctionId),
}

/// Visits each place outside code that names a function, the starts of the globals first.
fn for_each_root(unit: &mut Unit, mut visit: impl FnMut(&mut FunctionId)) {
    fn handlers(handlers: &mut [Handler]) -> impl Iterator<Item = &mut FunctionId> {
        handlers.iter_mut().map(|handler| &mut handler.function)
    }
    unit.globals.values_mut().iter_mut().for_each(|global| visit(&mut global.start));
    for class in unit.classes.values_mut() {
        class.methods.iter_mut().for_each(|entry| visit(&mut entry.1));
        match &mut class.role {
            Role::Component(component) => {
                let component = &mut **component;
                let phases = &mut component.phases;
                let loops = [&mut phases.fixed_update, &mut phases.update, &mut phases.late_update, &mut phases.draw];
                ([&mut component.create, &mut component.start, &mut component.destroy].into_iter().flatten())
                    .chain(loops.into_iter().flatten().map(|phase| &mut phase.function))
                    .chain(handlers(&mut component.handlers))
                    .chain(component.watchers.iter_mut().map(|watcher| &mut watcher.function))
                    .chain(component.states.iter_mut().map(|states| &mut states.initial))
                    .for_each(&mut visit);
            }
            Role::State(state) => {
                state.enter.iter_mut().chain(&mut state.exit).chain(handlers(&mut state.handlers)).for_each(&mut visit);
            }
            Role::Draft { build } => visit(build),
            Role::Plain | Role::Slot { .. } | Role::Wait { .. } | Role::Enum => {}
        }
    }
    for default in &mut unit.migration.defaults {
        if let Initial::Computed { function, .. } = &mut default.value {
            visit(function);
        }
    }
    let arguments = unit.prefabs.values_mut().iter_mut().flat_map(|prefab| &mut prefab.arguments);
    (arguments.flat_map(|argument| &mut argument.fill))
        .chain(&mut unit.main)
        .chain(unit.exports.iter_mut().map(|export| &mut export.function))
        .chain(unit.tests.iter_mut().map(|test| &mut test.function))
        .for_each(visit);
}

/// Drops the functions, sites and strings that nothing reaches.
pub fn drop_unreached(unit: &mut Unit) {
    let mut reached = filled(&unit.functions, false);
    callees_first(unit).into_iter().for_each(|id| reached[id] = true);
    let new_ids = keep_only(&mut unit.functions, &reached);
    for_each_root(unit, |id| *id = new_ids[*id]);
    for step in steps_mut(&mut unit.functions) {
        if let Instr::Call { function, .. } = &mut step.instr {
            *function = new_ids[*function];
        }
    }
    drop_unreached_sites(unit);
    unit.drop_unused_strings();
}

/// Numbers the rest in the order of their first use, since that in which threads added them is left to chance.
fn drop_unreached_sites(unit: &mut Unit) {
    let old = std::mem::take(&mut unit.sites);
    let mut new_ids: Table<SiteId, Option<SiteId>> = filled(&old, None);
    let mut chain = Vec::new();
    for used in site_uses(&mut unit.functions, &mut unit.classes) {
        let frames = std::iter::successors(Some(*used), |&site| old[site].inlined_at);
        chain.extend(frames.take_while(|&site| new_ids[site].is_none()));
        // A site comes after the call at which it is inlined.
        while let Some(site) = chain.pop() {
            let inlined_at = old[site].inlined_at.and_then(|call| new_ids[call]);
            new_ids[site] = Some(unit.sites.push(Site { inlined_at, ..old[site] }));
        }
        *used = new_ids[*used].unwrap_or(*used);
    }
}

fn steps_mut(functions: &mut Table<FunctionId, Function>) -> impl Iterator<Item = &mut Step> {
    let blocks = functions.values_mut().iter_mut().flat_map(|function| function.blocks.values_mut());
    blocks.flat_map(|block| &mut block.steps)
}

fn site_uses<'a>(
    functions: &'a mut Table<FunctionId, Function>,
    classes: &'a mut Table<ClassId, Class>,
) -> impl Iterator<Item = &'a mut SiteId> {
    let waits = classes.values_mut().iter_mut().filter_map(|class| match &mut class.role {
        Role::Wait { site } => site.as_mut(),
        _ => None,
    });
    steps_mut(functions).flat_map(|step| &mut step.site).chain(waits)
}

/// Drops the entries that are not `kept`, and gives the new id of each that is.
fn keep_only<I: Id, T>(table: &mut Table<I, T>, kept: &Table<I, bool>) -> Table<I, I> {
    let entries = std::mem::take(table).into_values().into_iter().zip(kept.values());
    entries.map(|(entry, &is_kept)| if is_kept { table.push(entry) } else { I::from_index(0) }).collect()
}
