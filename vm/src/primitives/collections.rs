//! Primitives for lists, maps and sets. Indexing a list and pushing to it are instructions.

use crate::abi::{Effects, Trap};
use crate::heap::{List, Map};
use crate::native::generic::{Cells, Elements};
use crate::native::{Call, Natives, Outcome};

pub(super) fn add_to(natives: &mut Natives) {
    natives
        .add_with(Effects::ChangesCollections, "list_reserve", list_reserve)
        .add_with(Effects::ChangesCollections, "list_truncate", list_truncate)
        .add_with(Effects::ChangesCollections, "list_insert", list_insert)
        .add_with(Effects::ChangesCollections, "list_remove", list_remove)
        .add_with(Effects::ChangesCollections, "list_append", list_append)
        .add_with(Effects::ChangesCollections, "list_fill", list_fill)
        .add_with(Effects::Reads, "map_get", map_get)
        .add_with(Effects::Reads, "map_has", map_has)
        .add_with(Effects::Reads, "map_next", map_next)
        .add_with(Effects::Reads, "map_key_at", map_key_at)
        .add_with(Effects::Reads, "map_value_at", map_value_at)
        .add_with(Effects::ChangesCollections, "map_set", map_set)
        .add_with(Effects::ChangesCollections, "set_add", set_add)
        .add_with(Effects::ChangesCollections, "map_remove", map_remove)
        .add_with(Effects::ChangesCollections, "map_clear", map_clear);
}

/// `index`, if it is below `bound`.
fn checked(call: &mut Call, list: List, index: i64, bound: usize) -> Outcome<usize> {
    let in_range = usize::try_from(index).ok().filter(|&index| index < bound);
    in_range.ok_or_else(|| call.machine.trap(Trap::OutOfRange { index, length: list.len() as u64 }))
}

fn counted(call: &mut Call, count: i64) -> Outcome<usize> {
    if count < 0 {
        return Err(call.fault(format!("a list cannot have {count} elements")));
    }
    Ok(usize::try_from(count).unwrap_or(usize::MAX))
}

/// Pays for writing or moving `count` elements.
fn spend_on_elements(call: &mut Call, count: usize) -> Outcome {
    call.spend(count.saturating_mul(call.import.variables[0].words.max(1)) / 2)
}

fn list_reserve(call: &mut Call, Elements(list): Elements, extra: i64) -> Outcome {
    let extra = counted(call, extra)?;
    list.reserve(call.machine, extra)
}

fn list_truncate(call: &mut Call, Elements(list): Elements, length: i64) -> Outcome {
    let length = counted(call, length)?.min(list.len());
    list.remove(call.machine, length..list.len());
    Ok(())
}

fn list_insert(call: &mut Call, Elements(list): Elements, index: i64, Cells(value): Cells<0>) -> Outcome {
    let index = checked(call, list, index, list.len() + 1)?;
    spend_on_elements(call, list.len() - index)?;
    // SAFETY: the signature makes the value an element, and arguments are roots.
    unsafe { list.insert(call.machine, index, 1, value) }
}

fn list_remove(call: &mut Call, Elements(list): Elements, index: i64) -> Outcome {
    let index = checked(call, list, index, list.len())?;
    spend_on_elements(call, list.len() - index)?;
    list.remove(call.machine, index..index + 1);
    Ok(())
}

fn list_append(call: &mut Call, Elements(list): Elements, Elements(source): Elements, from: i64, to: i64) -> Outcome {
    let from = checked(call, source, from, source.len() + 1)?;
    let to = checked(call, source, to, source.len() + 1)?;
    if from > to {
        return Err(call.fault(format!("the range {from}..{to} ends before it starts")));
    }
    if source.object().ty() != list.object().ty() {
        return Err(call.fault("the two lists are of different types"));
    }
    spend_on_elements(call, to - from)?;
    list.append(call.machine, source, from..to)
}

fn list_fill(call: &mut Call, Elements(list): Elements, count: i64, Cells(value): Cells<0>) -> Outcome {
    let count = counted(call, count)?;
    spend_on_elements(call, count)?;
    // SAFETY: the signature makes the value an element, and arguments are roots.
    unsafe { list.insert(call.machine, list.len(), count, value) }
}

#[inline(always)]
fn map_get<'a>(call: &mut Call<'a>, map: Map, Cells(key): Cells<0>) -> Outcome<Option<Cells<'a, 1>>> {
    // SAFETY: the signature makes this a key, and the value is copied out before the map can change.
    Ok(unsafe { map.get(call.machine, key) }?.map(Cells))
}

#[inline(always)]
fn map_has(call: &mut Call, map: Map, Cells(key): Cells<0>) -> Outcome<bool> {
    // SAFETY: the signature makes this a key.
    Ok(unsafe { map.get(call.machine, key) }?.is_some())
}

fn map_set(call: &mut Call, map: Map, Cells(key): Cells<0>, Cells(value): Cells<1>) -> Outcome {
    // SAFETY: the signature makes these a key and a value, and arguments are roots.
    unsafe { map.insert(call.machine, key, value) }.map(drop)
}

fn set_add(call: &mut Call, set: Map, Cells(key): Cells<0>) -> Outcome<bool> {
    if call.import.variables[1].words != 0 {
        return Err(call.fault("a key cannot be added to a map without a value"));
    }
    // SAFETY: the signature makes this a key, a value takes no words, and arguments are roots.
    unsafe { set.insert(call.machine, key, &[]) }
}

fn map_remove(call: &mut Call, map: Map, Cells(key): Cells<0>) -> Outcome<bool> {
    // SAFETY: the signature makes this a key.
    unsafe { map.remove(call.machine, key) }
}

fn map_clear(call: &mut Call, map: Map) -> Outcome {
    map.clear(call.machine);
    Ok(())
}

fn map_next(call: &mut Call, map: Map, cursor: i64) -> Outcome<i64> {
    let found = map.next(call.machine, usize::try_from(cursor).unwrap_or(usize::MAX))?;
    Ok(found.map_or(-1, |entry| entry as i64))
}

fn entry<'a>(call: &mut Call<'a>, map: Map, entry: i64) -> Outcome<(&'a [u64], &'a [u64])> {
    let found = usize::try_from(entry).ok().and_then(|entry| map.at(call.machine, entry));
    found.ok_or_else(|| call.machine.trap(Trap::CollectionChanged))
}

fn map_key_at<'a>(call: &mut Call<'a>, map: Map, number: i64) -> Outcome<Cells<'a, 0>> {
    Ok(Cells(entry(call, map, number)?.0))
}

fn map_value_at<'a>(call: &mut Call<'a>, map: Map, number: i64) -> Outcome<Cells<'a, 1>> {
    Ok(Cells(entry(call, map, number)?.1))
}
