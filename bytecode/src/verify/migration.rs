//! Checks the defaults that migration stores into fields, and the classes that it finds by their landmarks.

use super::{Checked, VerifyError, check_all_assignable, check_literal, look_up};
use crate::Unit;
use crate::migration::{FieldDefault, Initial};

pub(super) fn check(unit: &Unit) -> Result<(), VerifyError> {
    for route in &unit.migration.routes {
        let exist = route.landmarks.iter().try_for_each(|(class, _)| look_up(&unit.classes, *class).map(drop));
        exist.map_err(|problem| VerifyError { place: format!("the landmarks of `{}`", route.function), problem })?;
    }
    unit.migration.defaults.iter().try_for_each(|default| {
        let place = || format!("the default of field {} of {:?}", default.field, default.record);
        check_default(unit, default).map_err(|problem| VerifyError { place: place(), problem })
    })
}

fn check_default(unit: &Unit, default: &FieldDefault) -> Checked {
    let fields = unit.record_fields(default.record).ok_or("there is no such record")?;
    let &(_, ty) = fields.get(default.field as usize).ok_or("there is no such field")?;
    let cells = unit.types.cells(unit.slot_of(ty).map_or(ty, |(_, value)| value));
    match &default.value {
        Initial::Constant(literals) => {
            require!(literals.len() == cells.len(), "{} literals are given for {} cells", literals.len(), cells.len());
            literals.iter().zip(cells).try_for_each(|(&literal, &cell)| check_literal(unit, literal, cell))
        }
        Initial::Computed { function, inputs } => {
            require!(inputs.iter().all(|&input| input < default.field), "it reads a field that is not an earlier one");
            let results = &look_up(&unit.functions, *function)?.results;
            check_all_assignable(unit, "cells", results.iter().copied(), cells.iter().copied())
        }
    }
}
