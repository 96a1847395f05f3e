//! Writes a constant as a scene file would.

use gambol_bytecode::{Literal, Member, Scalar, Type, TypeId, Unit, VectorKind};
use serde_json::{Value, json};

/// A constant with more levels than this is left out, which keeps the recursion shallow for any bundle.
const DEEPEST: usize = 32;

/// The value of type `ty` that has `cells`, unless JSON has no way to say it.
pub fn value(unit: &Unit, ty: TypeId, cells: &[Literal]) -> Option<Value> {
    Writer { unit, depth: 0 }.value(ty, cells)
}

/// JSON has no infinity and no NaN, so those are written as the strings that `print` gives.
pub fn float(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    unit: &'a Unit,
    depth: usize,
}

impl Writer<'_> {
    fn value(self, ty: TypeId, cells: &[Literal]) -> Option<Value> {
        let (unit, inner) = (self.unit, Self { depth: self.depth + 1, ..self });
        if self.depth > DEEPEST {
            return None;
        }
        Some(match (&unit.types.table()[ty], cells) {
            (Type::Int, [cell]) => integer(cell).into(),
            (Type::Float, [Literal::Float(bits)]) => float(f64::from_bits(*bits)),
            (Type::Float, _) => float(0.0),
            (Type::Bool, _) => (cells == [Literal::Bool(true)]).into(),
            (Type::String, [Literal::String(text)]) => unit.strings[*text].as_str().into(),
            (Type::Prefab, [Literal::Prefab(prefab)]) => Unit::short_name(&unit.prefabs[*prefab].name).into(),
            (Type::Vector(kind), [Literal::Vector(lanes)]) => vector(*kind, *lanes),
            (Type::Vector(kind), _) => vector(*kind, [0; 4]),
            (Type::Optional(_), [Literal::Zero | Literal::Bool(false), ..]) => Value::Null,
            (Type::Optional(payload), _) if unit.types.is_reference(*payload) => inner.value(*payload, cells)?,
            (Type::Optional(payload), [_, present @ ..]) => inner.value(*payload, present)?,
            (Type::Tuple(members), _) => inner.values(members.iter().copied(), cells)?.into(),
            (Type::Struct(declared), _) => inner.object(&declared.fields, cells)?,
            (Type::Enum(declared), [tag, ..]) => {
                let variant = declared.variants.get(usize::try_from(integer(tag)).ok()?)?;
                if variant.fields.is_empty() {
                    return Some(variant.name.as_str().into());
                }
                let positions = unit.types.payload_positions(ty, variant);
                let payload: Option<Vec<_>> = positions.iter().map(|&position| cells.get(position).copied()).collect();
                json!({ &variant.name: inner.object(&variant.fields, &payload?)? })
            }
            _ => return None,
        })
    }

    fn values(self, types: impl Iterator<Item = TypeId>, mut cells: &[Literal]) -> Option<Vec<Value>> {
        types.map(|ty| self.value(ty, cells.split_off(..self.unit.types.cells(ty).len())?)).collect()
    }

    fn object(self, fields: &[Member], cells: &[Literal]) -> Option<Value> {
        let values = self.values(fields.iter().map(|field| field.ty), cells)?;
        Some(fields.iter().map(|field| field.name.as_str()).zip(values).collect())
    }
}

fn integer(cell: &Literal) -> i64 {
    if let Literal::Int(value) = cell { *value } else { 0 }
}

fn vector(kind: VectorKind, lanes: [u32; 4]) -> Value {
    // By way of its shortest digits, so that a lane of 0.1 does not become 0.10000000149011612.
    let float_lane = |bits| float(f32::from_bits(bits).to_string().parse().unwrap_or(f64::NAN));
    let lane = |&bits: &u32| if kind.lane() == Scalar::Int { bits.cast_signed().into() } else { float_lane(bits) };
    lanes[..kind.lanes()].iter().map(lane).collect::<Value>()
}
