//! Primitives for entities, components, messages, states and prefabs.

use gambol_bytecode::{ClassId, TypeId, Unit};

use crate::abi::Effects::{Allocates, ChangesCollections, Reads, RunsScripts};
use crate::heap::List;
use crate::native::generic::{
    Cells, Elements, Entities, Instance, MoreObjects, Object, Objects, Pairs, PrefabWord, Triples,
};
use crate::native::{Call, Natives, Outcome, Text};
use crate::world::{EntityId, Part};

pub(super) fn add_to(natives: &mut Natives) {
    natives
        .add_with(Reads, "entity_alive", |call: &mut Call, id: EntityId| Ok(call.machine.living(id).is_some()))
        .add_with(Reads, "entity_name", entity_name)
        .add_with(Allocates, "entity_show", entity_show)
        .add_with(Reads, "entity_parent", |call: &mut Call, id: EntityId| Ok(call.machine.parent_of(id)))
        .add_with(Allocates, "entity_children", entity_children)
        .add_with(RunsScripts, "entity_set_parent", |call: &mut Call, id: EntityId, parent: Option<EntityId>| {
            call.machine.set_parent(id, parent)
        })
        .add_with(Reads, "entity_enabled", |call: &mut Call, id: EntityId| Ok(call.machine.is_enabled(id)))
        .add_with(RunsScripts, "entity_set_enabled", |call: &mut Call, id: EntityId, enabled: bool| {
            call.machine.set_enabled(id, enabled)
        })
        .add_with(Reads, "entity_find", entity_find)
        .add_with(RunsScripts, "entity_destroy", entity_destroy);
    natives
        .add_with(Reads, "entity_get", |call: &mut Call, id: EntityId| Ok(first_on(call, id)?.map(instance)))
        .add_with(Reads, "entity_has", |call: &mut Call, id: EntityId| Ok(first_on(call, id)?.is_some()))
        .add_with(Allocates, "entity_get_all", entity_get_all)
        .add_with(RunsScripts, "entity_remove", entity_remove)
        .add_with(RunsScripts, "entity_detach", entity_detach)
        .add_with(Reads, "component_entity", |call: &mut Call, Object(it): Object| {
            Ok(call.machine.component(it)?.entity())
        })
        .add_with(Reads, "component_alive", |call: &mut Call, Object(it): Object| {
            Ok(call.machine.component(it)?.is_alive())
        })
        .add_with(Reads, "component_first", component_first)
        .add_with(Allocates, "component_all", |call: &mut Call| query::<1>(call).map(Elements))
        .add_with(Allocates, "component_query", |call: &mut Call| query::<2>(call).map(Pairs))
        .add_with(Allocates, "component_query3", |call: &mut Call| query::<3>(call).map(Triples))
        .add_with(Allocates, "component_state_name", component_state_name)
        .add_with(RunsScripts, "state_goto", state_goto)
        .add_with(RunsScripts, "slot_changed", |call: &mut Call, Object(slot): Object| call.machine.note_change(slot));
    natives
        .add_with(RunsScripts, "entity_send", entity_send)
        .add_with(Allocates, "entity_send_after", entity_send_after)
        .add_with(RunsScripts, "broadcast", broadcast)
        .add_with(Reads, "consume", consume);
    natives
        .add_with(RunsScripts, "entity_spawn", entity_spawn)
        .add_with(RunsScripts, "entity_spawn_of", entity_spawn_of)
        .add_with(ChangesCollections, "entity_slots", |call: &mut Call, id: EntityId, Objects(parts): Objects| {
            call.machine.gather_slots(id, parts)
        })
        .add_with(RunsScripts, "entity_add", |call: &mut Call, id: EntityId, Objects(parts): Objects| {
            call.machine.add_parts(id, parts)
        })
        .add_with(RunsScripts, "prefab_draft", prefab_draft)
        .add_with(RunsScripts, "prefab_build", |call: &mut Call, Objects(drafts): Objects, Objects(parts): Objects| {
            call.machine.build_drafts(drafts, parts)
        })
        .add_with(Allocates, "prefab_name", prefab_name);
}

impl Call<'_> {
    /// The type that the signature's first variable stands for.
    pub(super) fn type_argument(&mut self) -> Outcome<TypeId> {
        self.import.variables[0].ty.ok_or_else(|| self.fault("this primitive needs a type argument"))
    }

    fn class_argument(&mut self, variable: usize) -> Outcome<ClassId> {
        self.import.variables[variable].class.ok_or_else(|| self.fault("only components can be looked up"))
    }
}

fn instance(part: Part) -> Instance {
    Instance(part.object())
}

/// Makes the primitive's result, a list with `words` words in each element.
///
/// # Safety
/// `elements` are well typed for the result, and the collector can see their references.
unsafe fn result_list(call: &mut Call, words: usize, elements: &[u64]) -> Outcome<List> {
    call.spend(elements.len())?;
    let list = List::allocate(call.machine, call.import.result, 0)?;
    // SAFETY: as the caller says.
    unsafe { list.extend(call.machine, elements.len() / words, elements) }.map(|()| list)
}

fn entity_name<'a>(call: &mut Call<'a>, id: EntityId) -> Outcome<Text<'a>> {
    Ok(Text::new(call.machine.name_of(id)))
}

fn entity_show<'a>(call: &mut Call<'a>, id: EntityId) -> Outcome<Text<'a>> {
    let shown = call.machine.describe(id);
    call.text(&shown)
}

fn entity_children(call: &mut Call, id: EntityId) -> Outcome<Entities> {
    let children: Vec<_> = call.machine.children_of(id).into_iter().map(EntityId::to_word).collect();
    // SAFETY: the result is a list of entities.
    unsafe { result_list(call, 1, &children) }.map(Entities)
}

fn entity_find(call: &mut Call, name: Text) -> Outcome<Option<EntityId>> {
    call.spend_on_bytes(name.len()).map(|()| call.machine.find(name.0))
}

fn entity_destroy(call: &mut Call, id: EntityId) -> Outcome {
    call.machine.destroy(id);
    Ok(())
}

#[inline]
fn first_on(call: &mut Call, id: EntityId) -> Outcome<Option<Part>> {
    let class = call.class_argument(0)?;
    Ok(call.machine.first_on(id, class))
}

fn entity_get_all(call: &mut Call, id: EntityId) -> Outcome<Elements> {
    let class = call.class_argument(0)?;
    let found: Vec<_> = call.machine.instances_on(id, class).map(|part| part.object().to_word()).collect();
    // SAFETY: these are instances of the element's class, and their entity holds them.
    unsafe { result_list(call, 1, &found) }.map(Elements)
}

fn entity_remove(call: &mut Call, id: EntityId) -> Outcome<bool> {
    Ok(first_on(call, id)?.is_some_and(|component| call.machine.remove(component)))
}

fn entity_detach(call: &mut Call, id: EntityId, Object(component): Object) -> Outcome {
    let component = call.machine.component(component)?;
    if component.entity() == id {
        call.machine.remove(component);
    }
    Ok(())
}

fn component_first(call: &mut Call) -> Outcome<Option<Instance>> {
    let class = call.class_argument(0)?;
    Ok(call.machine.in_update_order(class).next().map(instance))
}

/// Each component of the first class whose entity also has the others, with those.
fn query<const CLASSES: usize>(call: &mut Call) -> Outcome<List> {
    let mut classes = [ClassId(0); CLASSES];
    for (variable, class) in classes.iter_mut().enumerate() {
        *class = call.class_argument(variable)?;
    }
    let (mut rows, mut passed_over) = (Vec::new(), 0);
    call.machine.in_update_order(classes[0]).for_each(|component| {
        let mut row = [component.object().to_word(); CLASSES];
        for (word, &class) in row.iter_mut().zip(&classes).skip(1) {
            let Some(sibling) = call.machine.first_on(component.entity(), class) else { return passed_over += 1 };
            *word = sibling.object().to_word();
        }
        rows.push(row);
    });
    call.spend(passed_over)?;
    // SAFETY: each row has an instance of each class, in order, and their entities hold them.
    unsafe { result_list(call, CLASSES, rows.as_flattened()) }
}

fn component_state_name<'a>(call: &mut Call<'a>, Object(component): Object) -> Outcome<Text<'a>> {
    let component = call.machine.component(component)?;
    let name = call.machine.state_name(component);
    call.text(name)
}

#[inline(always)]
fn state_goto(call: &mut Call, Object(component): Object, from: Option<Object>, Object(to): Object) -> Outcome {
    let component = call.machine.component(component)?;
    call.machine.goto(component, from.map(|record| record.0), to)
}

#[inline(always)]
fn entity_send(call: &mut Call, id: EntityId, Cells(message): Cells<0>) -> Outcome {
    let ty = call.type_argument()?;
    // SAFETY: the words are a value of that type, and arguments are roots.
    unsafe { call.machine.send(id, ty, message) }
}

fn entity_send_after(call: &mut Call, id: EntityId, seconds: f64, Cells(message): Cells<0>) -> Outcome {
    let ty = call.type_argument()?;
    // SAFETY: the words are a value of that type, and arguments are roots.
    unsafe { call.machine.send_after(id, seconds, ty, message) }
}

fn broadcast(call: &mut Call, Cells(message): Cells<0>) -> Outcome {
    let ty = call.type_argument()?;
    // SAFETY: the words are a value of that type, and arguments are roots.
    unsafe { call.machine.broadcast(ty, message) }
}

fn consume(call: &mut Call) -> Outcome {
    call.machine.world.activity.consumed = true;
    Ok(())
}

fn entity_spawn(call: &mut Call, name: Text, parent: Option<EntityId>, Objects(parts): Objects) -> Outcome<EntityId> {
    call.machine.spawn(call.machine.objects_in(parts).into_iter(), name.0, parent)
}

fn entity_spawn_of(call: &mut Call, name: Text, parent: Option<EntityId>, parts: MoreObjects) -> Outcome<EntityId> {
    call.machine.spawn(parts.iter(), name.0, parent)
}

fn prefab_draft(
    call: &mut Call,
    PrefabWord(prefab): PrefabWord,
    PrefabWord(block): PrefabWord,
    Objects(all): Objects,
    Objects(own): Objects,
    Objects(parts): Objects,
) -> Outcome {
    let (prefab, block) = (call.machine.prefab(prefab)?, call.machine.prefab(block)?);
    let drafts = call.machine.draft(prefab, block, parts)?;
    drafts.all.iter().try_for_each(|&draft| call.machine.push_object(all, draft))?;
    drafts.of_entry.iter().try_for_each(|&position| call.machine.push_object(own, drafts.all[position]))
}

fn prefab_name<'a>(call: &mut Call<'a>, PrefabWord(prefab): PrefabWord) -> Outcome<Text<'a>> {
    let prefab = call.machine.prefab(prefab)?;
    call.text(Unit::short_name(&prefab.name))
}
