//! Spreads values that are known at compile time over cells.

use gambol_bytecode::arithmetic::{Word, narrow_to_lane};
use gambol_bytecode::{ClassId, Literal, Scalar, limits};

use super::Lowering;
use super::types::{Member, PayloadHome};
use crate::hir::{Type, TypeKind, Value};
use crate::stack::with_room;

/// One cell of a constant.
#[derive(Clone)]
pub(super) enum ConstantCell {
    Literal(Literal),
    /// A variant of a recursive enum, which has to be built from its cells.
    Object(ClassId, Vec<ConstantCell>),
}

impl Lowering<'_> {
    /// The cells of `value`, or `None` if the program is refused.
    pub(super) fn constant_cells(&mut self, value: &Value, ty: Type) -> Option<Vec<ConstantCell>> {
        // Constants share their parts, so a few lines can describe more objects than any function could build.
        let mut budget = limits::FUNCTION_STEPS;
        let cells = self.spread(value, ty, &mut budget);
        if budget == 0 {
            self.refuse_long_function();
        }
        cells
    }

    /// The cells of `value`, if it needs no object.
    pub(super) fn literals(&mut self, value: &Value, ty: Type) -> Option<Vec<Literal>> {
        let as_literal = |cell| if let ConstantCell::Literal(literal) = cell { Some(literal) } else { None };
        self.constant_cells(value, ty)?.into_iter().map(as_literal).collect()
    }

    fn spread(&mut self, value: &Value, ty: Type, budget: &mut usize) -> Option<Vec<ConstantCell>> {
        *budget = budget.checked_sub(1)?;
        let id = self.type_id(ty);
        if self.is_refused() {
            return None;
        }
        let zeros = vec![ConstantCell::Literal(Literal::Zero); self.unit.types.cells(id).len()];
        let is_vector = matches!(self.program.types.kind(ty), TypeKind::Vector(_));
        let literal = match (value, self.unit.types.cells(id).first()) {
            (&Value::Bool(value), _) => Literal::Bool(value),
            // An integer literal may stand for a `T: Number` that has turned out to be `float`.
            (&Value::Int(value), Some(Scalar::Float)) => Literal::Float((value as f64).to_bits()),
            (&Value::Int(value), _) => Literal::Int(value),
            (Value::Float(value), _) => Literal::Float(value.to_bits()),
            (Value::Text(text), _) => Literal::String(self.string(text)),
            (&Value::Prefab(prefab), _) => Literal::Prefab(Self::prefab_id(prefab)),
            (Value::None, _) => return Some(zeros),
            (Value::Some(value), _) => {
                let inner = self.program.types.inside_optional(ty)?;
                let mut cells = with_room(|| self.spread(value, inner, budget))?;
                if cells.len() < zeros.len() {
                    cells.insert(0, ConstantCell::Literal(Literal::Bool(true)));
                }
                return Some(cells);
            }
            (Value::Parts(lanes), Some(&Scalar::Vector(kind))) if is_vector => {
                Literal::Vector(std::array::from_fn(|lane| match lanes.get(lane) {
                    Some(Value::Int(value)) => narrow_to_lane(kind, value.to_word()),
                    Some(Value::Float(value)) => narrow_to_lane(kind, value.to_word()),
                    _ => 0,
                }))
            }
            (Value::Parts(parts), _) => {
                let members = self.members(ty);
                return self.spread_members(parts, &members, budget);
            }
            (Value::Variant(position, payload), _) => {
                let variant = self.variant(ty, *position);
                let payload = self.spread_members(payload, &variant.members, budget)?;
                return Some(match &variant.home {
                    PayloadHome::Object(class) => vec![ConstantCell::Object(*class, payload)],
                    PayloadHome::InPlace(positions) => {
                        let mut cells = zeros;
                        cells[0] = ConstantCell::Literal(Literal::Int(i64::from(*position)));
                        positions.iter().zip(payload).for_each(|(&position, cell)| cells[position] = cell);
                        cells
                    }
                });
            }
        };
        Some(vec![ConstantCell::Literal(literal)])
    }

    fn spread_members(
        &mut self,
        values: &[Value],
        members: &[Member],
        budget: &mut usize,
    ) -> Option<Vec<ConstantCell>> {
        let mut cells = Vec::new();
        for (value, member) in values.iter().zip(members) {
            cells.extend(with_room(|| self.spread(value, member.ty, budget))?);
        }
        Some(cells)
    }
}
