//! Reads a JSON value as a value of a script's type.

use gambol_bytecode::{EnumType, Member, Scalar, Type, TypeId, Unit, VectorKind};
use gambol_vm::Cell;

use super::Reader;
use super::json::{Checked, Node};
use super::names::unknown;

impl Reader<'_> {
    /// The cells of the value of type `ty` that `node` writes.
    pub(super) fn value(&self, ty: TypeId, node: Node) -> Checked<Vec<Cell>> {
        let types = &self.unit.types;
        let cell = match &types[ty] {
            Type::Int => Cell::Int(whole_number(node)?),
            Type::Float => Cell::Float(number(node)?),
            Type::Bool => Cell::Bool(node.expect("`true` or `false`")?),
            Type::String => Cell::Text(node.expect("a string")?),
            Type::Vector(kind) => vector(*kind, node)?,
            Type::Prefab => Cell::Prefab(self.prefabs.find(node, &node.expect::<String>("the name of a prefab")?)?),
            Type::Entity => Cell::Entity(self.entities.find(node, &node.expect::<String>("the name of an entity")?)?),
            Type::Optional(_) if node.is_null() => return Ok(vec![Cell::Zero; types.cells(ty).len()]),
            &Type::Optional(payload) => {
                let flag = (!types.is_reference(payload)).then_some(Cell::Bool(true));
                return Ok(flag.into_iter().chain(self.value(payload, node)?).collect());
            }
            Type::Tuple(members) => return self.tuple(members, node),
            Type::Struct(declared) => return self.fields(Unit::short_name(&declared.name), &declared.fields, node),
            Type::Enum(declared) => return self.variant(ty, declared, node),
            &(Type::List(element) | Type::Set(element)) => {
                let items = node.items("an array")?.into_iter();
                Cell::Collection(items.map(|item| self.value(element, item)).collect::<Checked<_>>()?)
            }
            &Type::Map(key, value) => Cell::Collection(self.entries(key, value, node)?),
            Type::Task | Type::Object(_) => {
                let name = gambol_bytecode::disassemble::source_type_name(self.unit, ty);
                return Err(node.refuse(format!("a scene cannot write a value of type `{name}`")));
            }
        };
        Ok(vec![cell])
    }

    fn tuple(&self, members: &[TypeId], node: Node) -> Checked<Vec<Cell>> {
        let items = sized_array(node, members.len()..=members.len(), &format!("an array of {} values", members.len()))?;
        let values = members.iter().zip(items).map(|(&ty, item)| self.value(ty, item));
        Ok(values.collect::<Checked<Vec<_>>>()?.concat())
    }

    /// The fields of a struct or a variant, all of which must be given.
    fn fields(&self, owner: &str, fields: &[Member], node: Node) -> Checked<Vec<Cell>> {
        let given = node.members(&format!("an object with the fields of `{owner}`"))?;
        let names = || fields.iter().map(|field| field.name.as_str());
        if let Some(stray) = given.iter().find(|member| !names().any(|name| name == member.name)) {
            return Err(unknown(stray.key, &format!("`{owner}` field"), &stray.name, names()));
        }
        let values = fields.iter().map(|Member { name, ty }| match given.iter().find(|member| member.name == *name) {
            Some(member) => self.value(*ty, member.value),
            None => Err(node.refuse(format!("this `{owner}` lacks its field `{name}`"))),
        });
        Ok(values.collect::<Checked<Vec<_>>>()?.concat())
    }

    /// `"Dot"`, or `{"Circle": {"radius": 2}}`.
    fn variant(&self, ty: TypeId, declared: &EnumType, node: Node) -> Checked<Vec<Cell>> {
        let title = Unit::short_name(&declared.name);
        let wanted = format!("the name of a variant of `{title}`");
        let (written, place, payload) = match node.get::<String>() {
            Some(name) => (name, node, None),
            None => match <[_; 1]>::try_from(node.members(&wanted)?) {
                Ok([member]) => (member.name, member.key, Some(member.value)),
                Err(_) => return Err(node.mismatch(&wanted)),
            },
        };
        let name = written.strip_prefix(title).and_then(|rest| rest.strip_prefix('.')).unwrap_or(&written);
        let names = || declared.variants.iter().map(|variant| variant.name.as_str());
        let tag = names().position(|known| known == name);
        let tag = tag.ok_or_else(|| unknown(place, &format!("`{title}` called"), name, names()))?;
        let variant = &declared.variants[tag];
        let payload = match (payload, variant.fields.first()) {
            (Some(payload), _) => self.fields(name, &variant.fields, payload)?,
            (None, None) => Vec::new(),
            (None, Some(Member { name: field, .. })) => {
                return Err(node.refuse(format!("`{name}` has fields; write {{\"{name}\": {{\"{field}\": ..}}}}")));
            }
        };

        let mut cells = vec![Cell::Zero; self.unit.types.cells(ty).len()];
        cells[0] = Cell::Int(tag as i64);
        for (position, cell) in self.unit.types.payload_positions(ty, variant).into_iter().zip(payload) {
            cells[position] = cell;
        }
        Ok(cells)
    }

    /// An object, if the keys are written as strings, or else an array of pairs.
    fn entries(&self, key: TypeId, value: TypeId, node: Node) -> Checked<Vec<Vec<Cell>>> {
        match node.items("") {
            Ok(pairs) => pairs.into_iter().map(|pair| self.tuple(&[key, value], pair)).collect(),
            Err(_) => (node.members("an object, or an array of pairs")?.into_iter())
                .map(|member| {
                    let number = member.name.parse().ok().filter(|_| self.unit.types[key] == Type::Int);
                    let key =
                        number.map_or_else(|| self.value(key, member.key), |number| Ok(vec![Cell::Int(number)]))?;
                    Ok([key, self.value(value, member.value)?].concat())
                })
                .collect(),
        }
    }
}

/// Many tools write every number as a float, so `3.0` is whole, as long as a float holds it exactly.
fn whole_number(node: Node) -> Checked<i64> {
    let exact = node.get::<f64>().filter(|number| number.fract() == 0.0 && number.abs() < 2f64.powi(53));
    node.get().or(exact.map(|number| number as i64)).ok_or_else(|| node.mismatch("a whole number that fits an `int`"))
}

/// JSON has no infinity and no NaN, so those are the strings that `print` gives.
fn number(node: Node) -> Checked<f64> {
    let spelled = node.get::<&str>().filter(|text| ["inf", "-inf", "NaN"].contains(text));
    spelled.and_then(|text| text.parse().ok()).map_or_else(|| node.expect("a number"), Ok)
}

fn vector(kind: VectorKind, node: Node) -> Checked<Cell> {
    let fewest = if kind == VectorKind::Color { 3 } else { kind.lanes() };
    let wanted = format!("one `{}`, as an array of {} numbers", kind.name(), kind.lanes());
    // A colour without its last lane is opaque.
    let mut lanes = [0, 0, 0, 1f32.to_bits()];
    for (lane, item) in lanes.iter_mut().zip(sized_array(node, fewest..=kind.lanes(), &wanted)?) {
        *lane = match kind.lane() {
            Scalar::Int => match i32::try_from(whole_number(item)?) {
                Ok(number) => number.cast_unsigned(),
                Err(_) => return Err(item.mismatch("a whole number that fits in 32 bits")),
            },
            _ => (number(item)? as f32).to_bits(),
        };
    }
    Ok(Cell::Vector(lanes))
}

fn sized_array<'a>(node: Node<'a>, lengths: std::ops::RangeInclusive<usize>, wanted: &str) -> Checked<Vec<Node<'a>>> {
    let items = node.items(wanted)?;
    match lengths.contains(&items.len()) {
        true => Ok(items),
        false => Err(node.refuse(format!("expected {wanted}, but this has {}", items.len()))),
    }
}
