//! How the evaluator calls functions and builds values.

use std::cell::RefCell;
use std::rc::Rc;

use super::evaluate::{Evaluator, Leave, Outcome, Scope};
use super::tree::{Argument, Callee, Expr, Function, Kind, Slot};
use super::value::{Record, Value};

/// How deep calls may nest before the evaluator gives up.
const DEPTH: usize = 30;

type Given = Vec<(Option<String>, Value)>;

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, callee: &Callee, arguments: &[Argument], scope: &Scope) -> Outcome {
        if let Callee::Mutation(name) = callee {
            let place = self.locate(&arguments[0].1, scope)?;
            let given = self.arguments(&arguments[1..], scope)?;
            let (result, changed) = self.invoke(self.method_of(&place.load()?, name), Some(place.load()?), given)?;
            return place.store(changed).map(|_| result);
        }
        let mut given = self.arguments(arguments, scope)?;
        let (function, receiver) = match callee {
            Callee::Function(name) => (self.function(name), None),
            Callee::Method(name) | Callee::Mutation(name) => {
                (self.method_of(&given[0].1, name), Some(given.remove(0).1))
            }
            Callee::Super(class, name) => (self.method(class, name), Some(self.evaluate(&Expr::name("self"), scope)?)),
            Callee::Value => {
                return self.apply(&given.remove(0).1, given.into_iter().map(|(_, value)| value).collect());
            }
            Callee::Construct(name) => return self.construct(name, given),
            Callee::With => {
                let Value::Record(mut record) = given.remove(0).1 else { unreachable!("only a struct has `with`") };
                given.into_iter().for_each(|(field, value)| *record.field(&field.unwrap_or_default()) = value);
                return Ok(Value::Record(record));
            }
            Callee::Variant(ty, name, _) => {
                let variants = &self.program.declaration(ty).variants;
                let position = variants.iter().position(|own| own.0 == *name).expect("the variant is declared");
                let fields = self.fill(&variants[position].1, given)?;
                return Ok(Value::Record(
                    Record { ty: ty.clone(), variant: Some((position, name.clone())), fields }.into(),
                ));
            }
        };
        Ok(self.invoke(function, receiver, given)?.0)
    }

    /// Calls a function value.
    pub(super) fn apply(&mut self, function: &Value, arguments: Vec<Value>) -> Outcome {
        let given = arguments.iter().map(|value| (None, value.clone())).collect();
        match function {
            Value::Closure(lambda, captured) => {
                let mut scope = captured.clone();
                lambda.parameters.iter().zip(arguments).for_each(|((name, _), value)| scope.declare(name, value));
                self.body(&lambda.body, scope)
            }
            Value::Function(name, None) => Ok(self.invoke(self.function(name), None, given)?.0),
            Value::Function(name, Some(object)) => {
                Ok(self.invoke(self.method_of(object, name), Some(Value::clone(object)), given)?.0)
            }
            other => panic!("the generator called {other}"),
        }
    }

    fn arguments(&mut self, arguments: &[Argument], scope: &Scope) -> Outcome<Given> {
        arguments.iter().map(|(name, value)| Ok((name.clone(), self.evaluate(value, scope)?))).collect()
    }

    fn function(&self, name: &str) -> &'a Function {
        self.program.functions.iter().find(|function| function.name == name).expect("the function is declared")
    }

    fn method_of(&self, receiver: &Value, name: &str) -> &'a Function {
        self.method(&receiver.type_name().expect("the receiver has a declared type"), name)
    }

    fn method(&self, ty: &str, name: &str) -> &'a Function {
        let mut methods = self.program.supertypes(ty).into_iter().flat_map(|above| &above.methods);
        methods.find(|method| method.name == name).expect("the method is declared")
    }

    /// A value for each slot: its argument, or else its default, which sees the slots before it.
    fn fill(&mut self, slots: &[Slot], given: Given) -> Outcome<Vec<(String, Value)>> {
        let mut earlier = Scope::default();
        let values = slots.iter().enumerate().map(|(position, slot)| {
            let by_position = given.get(position).filter(|(name, _)| name.is_none());
            let value = match by_position.or_else(|| given.iter().find(|(name, _)| name.as_ref() == Some(&slot.name))) {
                Some((_, value)) => value.clone(),
                None => self.body(slot.default.as_slice(), earlier.clone())?,
            };
            earlier.declare(&slot.name, value.clone());
            Ok((slot.name.clone(), value))
        });
        values.collect()
    }

    /// Gives the result, and what has become of the receiver.
    fn invoke(&mut self, function: &Function, receiver: Option<Value>, given: Given) -> Outcome<(Value, Value)> {
        let mut scope = Scope::default();
        scope.declare("self", receiver.unwrap_or(Value::UNIT));
        self.fill(&function.parameters, given)?.into_iter().for_each(|(name, value)| scope.declare(&name, value));
        let result = self.body(function.body.as_deref().unwrap_or_default(), scope.clone())?;
        Ok((result, self.evaluate(&Expr::name("self"), &scope)?))
    }

    fn body(&mut self, body: &[Expr], scope: Scope) -> Outcome {
        self.depth += 1;
        let outcome = if self.depth > DEPTH { Err(Leave::GiveUp) } else { self.block(body, scope) };
        self.depth -= 1;
        if let Err(Leave::Return(value)) = outcome { Ok(value) } else { outcome }
    }

    fn construct(&mut self, name: &str, given: Given) -> Outcome {
        let declaration = self.program.declaration(name);
        let record = Record { ty: name.to_owned(), variant: None, fields: self.fill(&declaration.fields, given)? };
        if declaration.kind == Kind::Struct {
            return Ok(Value::Record(record.into()));
        }
        let (object, mut scope) = (Value::Object(Rc::new(RefCell::new(record))), Scope::default());
        scope.declare("self", object.clone());
        for init in self.program.supertypes(name).into_iter().rev().filter_map(|class| class.init.as_ref()) {
            self.body(init, scope.clone())?;
        }
        Ok(object)
    }
}
