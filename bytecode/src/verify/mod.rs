//! The verifier, which stands between a bundle of unknown origin and the `unsafe` code that runs it.
//!
//! It enforces what the documentation of this crate states. The stages run in a fixed order, and each relies on those
//! before it: first every table names only what exists, then the classes form a sound hierarchy, and only then are
//! types compared. The constants in [`limits`](crate::limits) keep the work in proportion to the size of the unit.

/// Ends a check with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

mod classes;
mod code;
mod host;
mod instructions;
mod migration;
mod tables;
#[cfg(test)]
mod tests;
mod world;

use std::fmt;
use std::ops::Deref;

use crate::disassemble::scalar_name;
use crate::{Id, Literal, Referent, Scalar, Table, Unit};

/// A unit that has passed [`verify`]. It cannot be changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Unit);

impl Verified {
    /// Gives up the guarantee, to change the unit.
    pub fn into_unit(self) -> Unit {
        self.0
    }
}

impl Deref for Verified {
    type Target = Unit;

    #[inline]
    fn deref(&self) -> &Unit {
        &self.0
    }
}

/// The first rule that a unit breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The item, and for code the block and step, such as ``function `main.fib`, block2, step 3 (Call)``.
    pub place: String,
    /// What is wrong there.
    pub problem: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid bytecode in {}: {}", self.place, self.problem)
    }
}

impl std::error::Error for VerifyError {}

/// Checks that `unit` is safe to link and run.
pub fn verify(unit: Unit) -> Result<Verified, VerifyError> {
    tables::check_references(&unit)?;
    classes::check_hierarchy(&unit)?;
    tables::check_values(&unit)?;
    classes::check_members(&unit)?;
    world::check(&unit)?;
    migration::check(&unit)?;
    host::check(&unit)?;
    code::check(&unit)?;
    Ok(Verified(unit))
}

/// The outcome of one check. The error is the problem, and whoever runs the check adds the place.
type Checked<T = ()> = Result<T, String>;

/// Runs `check` on every entry of `table`, and names the first that fails by `place`.
fn check_each<'a, I: Id, T>(
    table: &'a Table<I, T>,
    place: impl Fn(I, &T) -> String,
    mut check: impl FnMut(I, &'a T) -> Checked,
) -> Result<(), VerifyError> {
    table.iter().try_for_each(|(id, entry)| {
        check(id, entry).map_err(|problem| VerifyError { place: place(id, entry), problem })
    })
}

fn look_up<I: Id + fmt::Debug, T>(table: &Table<I, T>, id: I) -> Checked<&T> {
    table.get(id).ok_or_else(|| format!("{id:?} does not exist"))
}

fn check_assignable(unit: &Unit, from: Scalar, to: Scalar) -> Checked {
    require!(
        from == to || unit.is_assignable(from, to),
        "expected {}, found {}",
        scalar_name(unit, to),
        scalar_name(unit, from)
    );
    Ok(())
}

/// Checks that the `given` values, which `what` names in the plural, match the `wanted` ones in number and type.
fn check_all_assignable(
    unit: &Unit,
    what: &str,
    given: impl ExactSizeIterator<Item = Scalar>,
    wanted: impl ExactSizeIterator<Item = Scalar>,
) -> Checked {
    require!(given.len() == wanted.len(), "{} {what} are given where {} are taken", given.len(), wanted.len());
    given.zip(wanted).try_for_each(|(from, to)| check_assignable(unit, from, to))
}

fn check_literal(unit: &Unit, literal: Literal, cell: Scalar) -> Checked {
    let fits = match literal {
        Literal::Zero => !matches!(cell, Scalar::Ref(_)),
        Literal::Int(_) => cell == Scalar::Int,
        Literal::Float(_) => cell == Scalar::Float,
        Literal::Bool(_) => cell == Scalar::Bool,
        Literal::Vector(_) => matches!(cell, Scalar::Vector(_)),
        Literal::String(id) => look_up(&unit.strings, id).map(|_| cell.referent() == Some(Referent::String))?,
        Literal::Prefab(id) => look_up(&unit.prefabs, id).map(|_| cell == Scalar::Prefab)?,
    };
    require!(fits, "the literal {literal:?} is not of type {}", scalar_name(unit, cell));
    Ok(())
}
