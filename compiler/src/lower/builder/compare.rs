//! Equality and order.
//!
//! Unused payload cells are zero, so two values of any type compare cell by cell, whatever their cells stand for.

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::world::Role;
use gambol_bytecode::{BlockId, Function, Instr, Referent, Reg, Regs, Scalar, TypeId};
use smallvec::smallvec;

use super::Builder;
use crate::hir::Comparison;
use crate::lower::Lowering;
use crate::lower::routines::Routine;

/// What it takes for two values to count as equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::lower) enum Likeness {
    /// That `==` holds.
    Equal,
    /// That storing one over the other changes no shared field: collections go by identity, and NaN is like NaN.
    Unchanged,
}

impl Builder<'_, '_> {
    pub fn compare(&mut self, comparison: Comparison, ty: TypeId, a: &[Reg], b: &[Reg]) -> Reg {
        match (comparison, self.lowering.unit.types.cells(ty)) {
            (Comparison::Equal, _) => self.equal(ty, Likeness::Equal, a, b),
            (Comparison::NotEqual, [Scalar::Int]) => self.binary(BinaryOp::NotEqualInt, a[0], b[0]),
            (Comparison::NotEqual, [Scalar::Float]) => self.binary(BinaryOp::NotEqualFloat, a[0], b[0]),
            (Comparison::NotEqual, _) => {
                let equal = self.equal(ty, Likeness::Equal, a, b);
                self.unary(UnaryOp::Not, equal)
            }
            (Comparison::Less, _) => self.less(ty, false, a, b),
            (Comparison::LessOrEqual, _) => self.less(ty, true, a, b),
            (Comparison::Greater, _) => self.less(ty, false, b, a),
            (Comparison::GreaterOrEqual, _) => self.less(ty, true, b, a),
        }
    }

    pub fn equal(&mut self, ty: TypeId, likeness: Likeness, a: &[Reg], b: &[Reg]) -> Reg {
        match *self.lowering.unit.types.cells(ty) {
            [cell] => self.equal_cells(cell, likeness, a[0], b[0]),
            _ => self.call_routine(Routine::Equal(ty, likeness), &[a, b].concat(), &[Scalar::Bool])[0],
        }
    }

    fn less(&mut self, ty: TypeId, or_equal: bool, a: &[Reg], b: &[Reg]) -> Reg {
        match (a, b) {
            (&[a], &[b]) => self.less_cells(or_equal, a, b),
            _ => self.call_routine(Routine::Less { ty, or_equal }, &[a, b].concat(), &[Scalar::Bool])[0],
        }
    }

    fn equal_cells(&mut self, cell: Scalar, likeness: Likeness, a: Reg, b: Reg) -> Reg {
        match cell {
            Scalar::Int => self.binary(BinaryOp::EqualInt, a, b),
            Scalar::Bool => self.binary(BinaryOp::EqualBool, a, b),
            Scalar::Float => self.equal_floats(likeness, a, b),
            Scalar::Vector(kind) => {
                let mut all = self.bool(true);
                for lane in 0..kind.lanes() as u8 {
                    let (a, b) = (self.lane(a, lane), self.lane(b, lane));
                    let equal = self.equal_cells(kind.lane(), likeness, a, b);
                    all = self.binary(BinaryOp::AndBool, all, equal);
                }
                all
            }
            Scalar::Ref(referent) if self.goes_by_content(referent, likeness) => {
                let ty = self.lowering.scalar_type(cell);
                match referent {
                    Referent::String => self.call_library("text_equal", &[], &[a, b])[0],
                    Referent::Collection(_) => {
                        self.call_library_method(self.lowering.source_type(ty), "equals", &[a, b])[0]
                    }
                    Referent::Object(_) => self.call_routine(Routine::Equal(ty, likeness), &[a, b], &[Scalar::Bool])[0],
                }
            }
            Scalar::Nullable(referent) if self.goes_by_content(referent, likeness) => {
                let (has_a, has_b) = (self.is_present(a), self.is_present(b));
                let has_both = self.binary(BinaryOp::AndBool, has_a, has_b);
                let by_content = |code: &mut Self| {
                    let (a, b) = (code.unwrap(a), code.unwrap(b));
                    smallvec![code.equal_cells(Scalar::Ref(referent), likeness, a, b)]
                };
                let by_absence = |code: &mut Self| smallvec![code.binary(BinaryOp::EqualBool, has_a, has_b)];
                self.choose(has_both, &[Scalar::Bool], by_content, by_absence)[0]
            }
            Scalar::Entity | Scalar::Task | Scalar::Prefab | Scalar::Ref(_) | Scalar::Nullable(_) => {
                self.compute(Scalar::Bool, |dst| Instr::Same { dst, a, b })
            }
        }
    }

    fn goes_by_content(&self, referent: Referent, likeness: Likeness) -> bool {
        match referent {
            Referent::String => true,
            Referent::Collection(_) => likeness == Likeness::Equal,
            Referent::Object(class) => self.lowering.unit.classes[class].role == Role::Enum,
        }
    }

    fn equal_floats(&mut self, likeness: Likeness, a: Reg, b: Reg) -> Reg {
        let equal = self.binary(BinaryOp::EqualFloat, a, b);
        if likeness == Likeness::Equal {
            return equal;
        }
        let [a_is_nan, b_is_nan] = [a, b].map(|number| self.binary(BinaryOp::NotEqualFloat, number, number));
        let both_are_nan = self.binary(BinaryOp::AndBool, a_is_nan, b_is_nan);
        self.binary(BinaryOp::OrBool, equal, both_are_nan)
    }

    /// Goes on if all cells are equal, and else to `different`.
    fn require_equal(&mut self, cells: &[Scalar], likeness: Likeness, a: &[Reg], b: &[Reg], different: BlockId) {
        for (&cell, (&a, &b)) in cells.iter().zip(a.iter().zip(b)) {
            let equal = self.equal_cells(cell, likeness, a, b);
            self.require(equal, different);
        }
    }

    fn less_cells(&mut self, or_equal: bool, a: Reg, b: Reg) -> Reg {
        let [for_ints, for_floats] = match or_equal {
            true => [BinaryOp::LessOrEqualInt, BinaryOp::LessOrEqualFloat],
            false => [BinaryOp::LessInt, BinaryOp::LessFloat],
        };
        match self.scalar_of(a) {
            Scalar::Float => self.binary(for_floats, a, b),
            Scalar::STRING => {
                let (order, zero) = (self.call_library("text_compare", &[], &[a, b])[0], self.int(0));
                self.binary(for_ints, order, zero)
            }
            _ => self.binary(for_ints, a, b),
        }
    }

    fn give_bool(&mut self, value: bool) {
        let value = self.bool(value);
        self.give(&[value]);
    }
}

/// See [`Routine::Equal`].
pub(in crate::lower) fn equal_function(lowering: &mut Lowering, id: TypeId, likeness: Likeness) -> Function {
    let (ty, cells) = (lowering.source_type(id), lowering.unit.types.cells(id).to_vec());
    let purpose = if likeness == Likeness::Equal { "equal" } else { "unchanged" };
    let name = format!("#{purpose}<{}>", lowering.type_name(ty));
    let mut code = Builder::new(lowering, name, vec![Scalar::Bool]);
    let (a, b, different) = (code.parameters(&cells), code.parameters(&cells), code.new_block());
    if code.lowering.is_boxed_enum(ty) {
        for position in 0..code.lowering.variants_of(ty).len() as u32 {
            let is_this_variant = code.is_variant(ty, position, &a);
            code.when(is_this_variant, |code| {
                let is_same_variant = code.is_variant(ty, position, &b);
                code.require(is_same_variant, different);
                let [a, b]: [Regs; 2] =
                    [&a, &b].map(|value| code.payload(ty, position, value).into_iter().flatten().collect());
                let cells: Vec<_> = a.iter().map(|&reg| code.scalar_of(reg)).collect();
                code.require_equal(&cells, likeness, &a, &b, different);
                code.give_bool(true);
            });
        }
    } else {
        code.require_equal(&cells, likeness, &a, &b, different);
        code.give_bool(true);
    }
    code.enter(different);
    code.give_bool(false);
    code.finish()
}

/// See [`Routine::Less`]. The first cells that differ decide.
pub(in crate::lower) fn less_function(lowering: &mut Lowering, id: TypeId, or_equal: bool) -> Function {
    let cells = lowering.unit.types.cells(id).to_vec();
    let purpose = if or_equal { "less_or_equal" } else { "less" };
    let name = format!("#{purpose}<{}>", lowering.type_name(lowering.source_type(id)));
    let mut code = Builder::new(lowering, name, vec![Scalar::Bool]);
    let (a, b) = (code.parameters(&cells), code.parameters(&cells));
    for (&cell, (&a, &b)) in cells.iter().zip(a.iter().zip(&b)) {
        let equal = code.equal_cells(cell, Likeness::Equal, a, b);
        let differ = code.unary(UnaryOp::Not, equal);
        code.when(differ, |code| {
            let less = code.less_cells(false, a, b);
            code.give(&[less]);
        });
    }
    code.give_bool(or_equal);
    code.finish()
}
