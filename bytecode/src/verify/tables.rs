//! Checks the tables of types, signatures, globals, imports and sites.

use super::{Checked, VerifyError, check_all_assignable, check_each, look_up};
use crate::*;

/// Checks that every type and signature names only what exists, and is within its limit.
pub(super) fn check_references(unit: &Unit) -> Result<(), VerifyError> {
    check_each(unit.types.table(), |id, _| format!("{id:?}"), |id, ty| check_type(unit, id, ty))?;
    check_each(&unit.sites, |id, _| format!("{id:?}"), |id, site| check_site(unit, id, site))?;
    check_each(&unit.methods, |_, method| format!("method `{}`", method.name), |_, method| check_method(unit, method))?;
    check_each(&unit.imports, |_, import| format!("import `{}`", import.name), |_, import| check_import(unit, import))?;
    check_each(
        &unit.functions,
        |_, function| format!("function `{}`", function.name),
        |_, function| check_signature(unit, function),
    )
}

/// Checks what needs a sound class hierarchy.
pub(super) fn check_values(unit: &Unit) -> Result<(), VerifyError> {
    check_each(&unit.globals, |_, global| format!("global `{}`", global.name), |_, global| check_global(unit, global))
}

/// [`Types`] has seen to the types that are held in place.
fn check_type(unit: &Unit, id: TypeId, ty: &Type) -> Checked {
    let spread_as_collection = unit.types.cells(id) == [Scalar::Ref(Referent::Collection(id))];
    require!(is_collection(ty) == spread_as_collection, "its cells belong to another type");
    match *ty {
        Type::List(element) | Type::Set(element) => check_type_ids(unit, [element]),
        Type::Map(key, value) => check_type_ids(unit, [key, value]),
        Type::Object(class) => look_up(&unit.classes, class).map(drop),
        _ => Ok(()),
    }
}

fn is_collection(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Map(..) | Type::Set(_))
}

pub(super) fn check_type_ids(unit: &Unit, ids: impl IntoIterator<Item = TypeId>) -> Checked {
    ids.into_iter().try_for_each(|id| look_up(unit.types.table(), id).map(drop))
}

/// Checks that values of the types `ids`, which `what` names, exist and take at most `limit` words together.
pub(super) fn check_width(unit: &Unit, what: &str, ids: impl IntoIterator<Item = TypeId>, limit: usize) -> Checked {
    let mut words = 0;
    for id in ids {
        look_up(unit.types.table(), id)?;
        words += Scalar::total_words(unit.types.cells(id));
        require!(words <= limit, "its {what} take more than {limit} words");
    }
    Ok(())
}

fn check_scalars(unit: &Unit, scalars: &[Scalar]) -> Checked {
    for scalar in scalars {
        match scalar.referent() {
            Some(Referent::Collection(id)) => {
                require!(is_collection(look_up(unit.types.table(), id)?), "{id:?} is not a list, map or set");
            }
            Some(Referent::Object(class)) => look_up(&unit.classes, class).map(drop)?,
            Some(Referent::String) | None => {}
        }
    }
    Ok(())
}

fn check_call_width(argument_words: usize, results: &[Scalar]) -> Checked {
    let limit = limits::CALL_WORDS;
    require!(argument_words <= limit, "its parameters take more than {limit} words");
    require!(Scalar::total_words(results) <= limit, "its results take more than {limit} words");
    Ok(())
}

fn check_site(unit: &Unit, id: SiteId, site: &Site) -> Checked {
    look_up(&unit.strings, site.function)?;
    look_up(&unit.strings, site.file)?;
    site.package.map(|package| look_up(&unit.packages, package)).transpose()?;
    require!(site.inlined_at.is_none_or(|call| call < id), "it is inlined at a site that is not an earlier one");
    Ok(())
}

fn check_method(unit: &Unit, method: &Method) -> Checked {
    look_up(&unit.classes, method.owner)?;
    check_scalars(unit, &method.parameters)?;
    check_scalars(unit, &method.results)?;
    check_call_width(1 + Scalar::total_words(&method.parameters), &method.results)
}

fn check_import(unit: &Unit, import: &Import) -> Checked {
    check_type_ids(unit, import.type_arguments.iter().copied().chain([import.result]))?;
    check_width(unit, "parameters", import.parameters.iter().copied(), limits::CALL_WORDS)
}

fn check_signature(unit: &Unit, function: &Function) -> Checked {
    require!(function.parameter_count as usize <= function.registers.len(), "it has more parameters than registers");
    check_scalars(unit, function.registers.values())?;
    check_scalars(unit, &function.results)?;
    check_call_width(Scalar::total_words(function.parameters()), &function.results)
}

fn check_global(unit: &Unit, global: &Global) -> Checked {
    check_type_ids(unit, [global.ty])?;
    let start = look_up(&unit.functions, global.start)?;
    require!(start.parameter_count == 0, "`{}`, which starts it, has parameters", start.name);
    check_all_assignable(unit, "cells", start.results.iter().copied(), unit.types.cells(global.ty).iter().copied())
}
