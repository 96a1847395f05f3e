//! How the evaluator reads and changes what is stored. Every access finds its place afresh, and may fault.

use std::cell::RefCell;
use std::rc::Rc;

use super::builtins::index;
use super::evaluate::{Evaluator, Leave, Outcome, Scope};
use super::tree::{Assignment, Expr, Step};
use super::value::Value;

/// A variable, or the last shared thing on the way to a value, and the steps from there.
pub struct Place {
    root: Rc<RefCell<Value>>,
    path: Vec<Step<Value>>,
}

impl Place {
    pub fn load(&self) -> Outcome {
        self.path.iter().try_fold(self.root.borrow().clone(), |whole, step| inside(&whole, step))
    }

    pub fn store(&self, value: Value) -> Outcome {
        store(&mut self.root.borrow_mut(), &self.path, value).map(Value::from)
    }

    fn holding(value: Value) -> Self {
        Self { root: Rc::new(RefCell::new(value)), path: Vec::new() }
    }
}

impl Evaluator<'_> {
    /// Evaluates the operands of a place.
    pub(super) fn locate(&mut self, expr: &Expr, scope: &Scope) -> Outcome<Place> {
        let (whole, step) = match expr {
            Expr::Name(name) => {
                return Ok(match scope.find(name).or_else(|| self.globals.find(name)) {
                    Some(root) => Place { root, path: Vec::new() },
                    None => Place::holding(Value::Function(name.clone(), None)),
                });
            }
            Expr::Member(field) => return self.locate(&Expr::name("self").project(Step::Field(field.clone())), scope),
            Expr::Project(whole, step) => (self.locate(whole, scope)?, step),
            other => return self.evaluate(other, scope).map(Place::holding),
        };
        // An object or a collection is an operand, which is read now. A part of a value is not read until the access.
        let mut place = match (step, whole.load()) {
            (Step::Index(_), shared) | (Step::Field(_), shared @ Ok(Value::Object(_))) => Place::holding(shared?),
            (Step::Field(field), Err(fault)) if self.is_field_of_class(field) => return Err(fault),
            _ => whole,
        };
        place.path.push(match step {
            Step::Index(index) => Step::Index(self.evaluate(index, scope)?),
            Step::Field(name) => Step::Field(name.clone()),
            Step::Part(position) => Step::Part(*position),
            Step::Lane(lane) => Step::Lane(*lane),
            Step::Force => Step::Force,
        });
        Ok(place)
    }

    pub(super) fn assign(&mut self, target: &Expr, how: Assignment, value: &Expr, scope: &Scope) -> Outcome {
        if let Expr::Tuple(targets) = target {
            let values = self.evaluate(value, scope)?;
            for (target, value) in targets.iter().zip(values.parts()) {
                self.locate(target, scope)?.store(value.clone())?;
            }
            return Ok(Value::UNIT);
        }
        let place = self.locate(target, scope)?;
        let value = match how {
            Assignment::IfNone if place.load()?.present().is_some() => return Ok(Value::UNIT),
            Assignment::Plain | Assignment::IfNone => self.evaluate(value, scope)?,
            Assignment::Update(operator) => {
                let operands = [place.load()?, self.evaluate(value, scope)?];
                (operator.run)(self, &operands)?
            }
        };
        place.store(value)
    }
}

pub fn inside(whole: &Value, step: &Step<Value>) -> Outcome {
    Ok(match (whole, step) {
        (Value::Object(object), Step::Field(name)) => object.borrow_mut().field(name).clone(),
        (Value::Record(record), Step::Field(name)) => record.clone().field(name).clone(),
        (Value::List(list), Step::Index(at)) => list.items.borrow()[index(whole, at)?].clone(),
        (Value::Map(map), Step::Index(key)) => {
            map.items.borrow()[whole.position(key).ok_or(Leave::Fault)?].parts()[1].clone()
        }
        (_, Step::Part(position) | Step::Lane(position)) => whole.parts()[*position].clone(),
        _ => whole.present().ok_or(Leave::Fault)?,
    })
}

fn store(whole: &mut Value, path: &[Step<Value>], mut value: Value) -> Outcome<()> {
    let Some((step, rest)) = path.split_first() else {
        *whole = value;
        return Ok(());
    };
    if !rest.is_empty() {
        let mut part = inside(whole, step)?;
        store(&mut part, rest, value)?;
        value = part;
    }
    match (whole, step) {
        (Value::Object(object), Step::Field(name)) => *object.borrow_mut().field(name) = value,
        (Value::Record(record), Step::Field(name)) => *record.field(name) = value,
        (Value::Tuple(parts), Step::Part(position)) => parts[*position] = value,
        (Value::Vector(_, lanes), Step::Lane(lane)) => lanes[*lane] = value.narrowed(),
        (map @ Value::Map(_), Step::Index(key)) => map.put(key.clone(), value),
        (list, Step::Index(at)) => {
            let at = index(list, at)?;
            list.collection().change(|items| items[at] = value);
        }
        (Value::Optional(Some(inner)), _) => **inner = value,
        _ => return Err(Leave::Fault),
    }
    Ok(())
}
