//! Checks the tables through which a host calls a unit and makes its objects.

use super::tables::{check_type_ids, check_width};
use super::{Checked, VerifyError, check_all_assignable, look_up};
use crate::host::{ExportedFunction, FunctionType, Signature};
use crate::world::Role;
use crate::*;

pub(super) fn check(unit: &Unit) -> Result<(), VerifyError> {
    let at = |place: String| move |problem| VerifyError { place, problem };
    for export in &unit.exports {
        check_export(unit, export).map_err(at(format!("the export `{}`", export.name)))?;
    }
    for ty in &unit.function_types {
        check_function_type(unit, ty).map_err(at(format!("the function type of {:?}", ty.call)))?;
    }
    unit.externs.iter().try_for_each(|&id| check_extern(unit, id).map_err(at(format!("the extern {id:?}"))))
}

fn check_export(unit: &Unit, export: &ExportedFunction) -> Checked {
    let function = look_up(&unit.functions, export.function)?;
    check_signature(unit, &export.signature, function.parameters(), &function.results)
}

fn check_function_type(unit: &Unit, ty: &FunctionType) -> Checked {
    let method = look_up(&unit.methods, ty.call)?;
    check_signature(unit, &ty.signature, &method.parameters, &method.results)
}

fn check_signature(unit: &Unit, signature: &Signature, parameters: &[Scalar], results: &[Scalar]) -> Checked {
    check_width(unit, "parameters", signature.parameters.iter().copied(), limits::CALL_WORDS)?;
    check_type_ids(unit, [signature.result])?;
    let given = unit.types.cells_of(signature.parameters.iter().copied());
    check_all_assignable(unit, "arguments", given.into_iter(), parameters.iter().copied())?;
    let declared = unit.types.cells(signature.result);
    if !signature.waits {
        return check_all_assignable(unit, "results", results.iter().copied(), declared.iter().copied());
    }
    let gives_frame = unit.tasks.is_some_and(|tasks| unit.methods[tasks.resume].results == results);
    require!(gives_frame && declared.is_empty(), "it waits, but does not give the frame of a task without a result");
    Ok(())
}

fn check_extern(unit: &Unit, id: ClassId) -> Checked {
    let class = look_up(&unit.classes, id)?;
    let holds_key = matches!(&class.fields[..], [key] if unit.types[key.ty] == Type::Int && !key.mutable);
    let is_object = class.kind == ClassKind::Concrete && class.role == Role::Plain && holds_key;
    require!(
        is_object || matches!(class.role, Role::Component(_)),
        "it is neither a component nor an object with a key"
    );
    Ok(())
}
