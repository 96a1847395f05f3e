//! Checks the class hierarchy, fields and method tables.

use super::tables::check_width;
use super::{Checked, VerifyError, check_assignable, check_each, check_literal, look_up};
use crate::world::Role;
use crate::*;

pub(super) fn class_place(_: ClassId, class: &Class) -> String {
    format!("class `{}`", class.name)
}

/// Checks that [`Unit::supertypes`] ends, and that what it gives is complete, which makes subtyping transitive.
pub(super) fn check_hierarchy(unit: &Unit) -> Result<(), VerifyError> {
    check_each(&unit.classes, class_place, |_, class| check_links(unit, class))?;
    check_each(&unit.classes, class_place, |id, _| {
        let limit = limits::SUPERTYPES;
        require!(unit.supertypes(id).nth(limit + 1).is_none(), "it extends itself, or has over {limit} supertypes");
        Ok(())
    })?;
    let mut listed_by = unit.classes.ids().map(|_| None).collect();
    check_each(&unit.classes, class_place, |id, _| check_interfaces(unit, id, &mut listed_by))
}

fn check_links(unit: &Unit, class: &Class) -> Checked {
    if class.kind == ClassKind::Interface {
        require!(class.base.is_none() && class.fields.is_empty(), "an interface has a base or fields");
    }
    if let Some(base) = class.base {
        require!(look_up(&unit.classes, base)?.kind != ClassKind::Interface, "its base is an interface");
    }
    for &interface in &class.interfaces {
        let interface = look_up(&unit.classes, interface)?;
        require!(interface.kind == ClassKind::Interface, "`{}` is not an interface", interface.name);
    }
    check_width(unit, "fields", class.fields.iter().map(|field| field.ty), limits::OBJECT_WORDS)
}

/// `listed_by` holds the last class that was seen to list each interface.
fn check_interfaces(unit: &Unit, id: ClassId, listed_by: &mut Table<ClassId, Option<ClassId>>) -> Checked {
    let class = &unit.classes[id];
    for &interface in &class.interfaces {
        // The lists are closed, so every cycle of interfaces shows as one that lists itself.
        require!(interface != id, "it extends itself");
        require!(listed_by[interface].replace(id) != Some(id), "it lists `{}` twice", unit.classes[interface].name);
    }
    for &above in class.base.iter().chain(&class.interfaces) {
        for &inherited in &unit.classes[above].interfaces {
            require!(listed_by[inherited] == Some(id), "it inherits `{}` unlisted", unit.classes[inherited].name);
        }
    }
    Ok(())
}

/// Checks the fields and method table of every class.
pub(super) fn check_members(unit: &Unit) -> Result<(), VerifyError> {
    let mut declared: Table<ClassId, usize> = unit.classes.ids().map(|_| 0).collect();
    unit.methods.values().iter().for_each(|method| declared[method.owner] += 1);
    check_each(&unit.classes, class_place, |id, class| {
        check_inherited_fields(unit, class)?;
        for field in &class.fields {
            check_default(unit, field).map_err(|problem| format!("the default of `{}`: {problem}", field.name))?;
        }
        check_method_table(unit, id, unit.supertypes(id).map(|above| declared[above]).sum())
    })
}

fn check_inherited_fields(unit: &Unit, class: &Class) -> Checked {
    let inherited = class.base.map_or(&[][..], |base| &unit.classes[base].fields);
    require!(class.fields.len() >= inherited.len(), "it has fewer fields than its base");
    for (field, original) in class.fields.iter().zip(inherited) {
        let same = field.ty == original.ty && field.mutable == original.mutable;
        require!(same, "the field `{}` differs from that of its base", field.name);
    }
    Ok(())
}

/// The class of a field of type `ty` that holds an object, optional or not.
pub(super) fn object_class(unit: &Unit, ty: TypeId) -> Option<ClassId> {
    let inner = if let Type::Optional(inner) = unit.types[ty] { inner } else { ty };
    if let Type::Object(class) = unit.types[inner] { Some(class) } else { None }
}

fn check_default(unit: &Unit, field: &Field) -> Checked {
    let Some(literals) = &field.default else { return Ok(()) };
    let slot_value = object_class(unit, field.ty)
        .map(|class| &unit.classes[class])
        .filter(|class| matches!(class.role, Role::Slot { .. }))
        .and_then(|slot| slot.fields.get(1));
    let cells = unit.types.cells(slot_value.unwrap_or(field).ty);
    require!(literals.len() == cells.len(), "{} literals are given for {} cells", literals.len(), cells.len());
    literals.iter().zip(cells).try_for_each(|(&literal, &cell)| check_literal(unit, literal, cell))
}

/// A table of `wanted` different methods, each owned by a supertype, is complete.
fn check_method_table(unit: &Unit, id: ClassId, wanted: usize) -> Checked {
    let class = &unit.classes[id];
    require!(class.methods.is_sorted_by(|a, b| a.0 < b.0), "its methods are repeated or not sorted");
    if class.kind == ClassKind::Concrete {
        require!(class.methods.len() == wanted, "it implements {} of {wanted} methods", class.methods.len());
    }
    for &(method, function) in &class.methods {
        let (method, function) = (look_up(&unit.methods, method)?, look_up(&unit.functions, function)?);
        require!(unit.is_subclass(id, method.owner), "`{}` is not one of its methods", method.name);
        let receiver = match function.parameters() {
            [receiver, rest @ ..] if rest == method.parameters && function.results == method.results => *receiver,
            _ => return Err(format!("`{}` lacks the signature of the method `{}`", function.name, method.name)),
        };
        check_assignable(unit, Scalar::object(id), receiver)
            .map_err(|problem| format!("the receiver of `{}`: {problem}", function.name))?;
    }
    Ok(())
}
