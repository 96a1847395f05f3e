//! Says what a generated program must print, by walking its tree.

use std::cell::RefCell;
use std::rc::Rc;

use super::builtins::characters;
use super::places::inside;
use super::tree::*;
use super::value::{Collection, Value};

/// The work after which the evaluator gives up.
const STEPS: usize = 30_000;

/// Why an expression gives no value.
pub enum Leave {
    Return(Value),
    Break,
    Continue,
    Fault,
    /// The program is too long-winded to judge, or uses the world.
    GiveUp,
}

pub type Outcome<T = Value> = Result<T, Leave>;

/// What a run must show.
pub struct Prediction {
    pub printed: String,
    /// For each act, whether it faults.
    pub faults: Vec<bool>,
}

/// The variables in sight, innermost first.
#[derive(Clone, Default)]
pub struct Scope(Option<Rc<Binding>>);

/// A variable, and those that were in sight before it.
type Binding = (String, Rc<RefCell<Value>>, Scope);

impl Scope {
    pub(super) fn declare(&mut self, name: &str, value: Value) {
        *self = Self(Some(Rc::new((name.to_owned(), Rc::new(RefCell::new(value)), self.clone()))));
    }

    pub(super) fn find(&self, name: &str) -> Option<Rc<RefCell<Value>>> {
        let mut links = std::iter::successors(self.0.as_deref(), |link| link.2.0.as_deref());
        links.find(|link| link.0 == name).map(|link| Rc::clone(&link.1))
    }
}

pub struct Evaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) globals: Scope,
    printed: String,
    steps: usize,
    pub(super) depth: usize,
}

/// Runs `program`. There is no prediction if the evaluator gives up, or a global faults.
pub fn predict(program: &Program) -> Option<Prediction> {
    let mut run = Evaluator { program, globals: Scope::default(), printed: String::new(), steps: 0, depth: 0 };
    for global in &program.globals {
        let value = run.evaluate(&global.value, &Scope::default()).ok()?;
        run.globals.declare(&global.name, value);
    }
    let faults = program.acts.iter().map(|act| match run.apply(&Value::Function(act.clone(), None), Vec::new()) {
        Err(Leave::GiveUp) => None,
        outcome => Some(outcome.is_err()),
    });
    let faults = faults.collect::<Option<_>>()?;
    Some(Prediction { printed: run.printed, faults })
}

impl Evaluator<'_> {
    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps += steps;
        if self.steps > STEPS { Err(Leave::GiveUp) } else { Ok(()) }
    }

    pub(super) fn print(&mut self, value: &Value) -> Outcome<()> {
        self.printed.extend([&value.shown(), "\n"]);
        self.spend(value.size())
    }

    pub(super) fn is_field_of_class(&self, field: &str) -> bool {
        self.program.types.iter().any(|ty| ty.kind == Kind::Class && ty.fields.iter().any(|own| own.name == field))
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Outcome {
        self.spend(1)?;
        Ok(match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Name(_) | Expr::Member(_) | Expr::Project(..) => {
                let value = self.locate(expr, scope)?.load()?;
                self.spend(value.size() / 4).map(|()| value)?
            }
            Expr::FieldIfPresent(whole, field, is_optional) => match self.evaluate(whole, scope)?.present() {
                Some(whole) if *is_optional => inside(&whole, &Step::Field(field.clone()))?,
                Some(whole) => Some(inside(&whole, &Step::Field(field.clone()))?).into(),
                None => Value::NONE,
            },
            Expr::Tuple(parts) => Value::Tuple(self.each(parts, scope)?),
            Expr::List(items) => self.each(items, scope)?.into(),
            Expr::Map(entries) => {
                let map = Value::Map(Collection::new(Vec::new()));
                self.each(entries, scope)?.chunks(2).for_each(|pair| map.put(pair[0].clone(), pair[1].clone()));
                map
            }
            Expr::Interpolation(parts) => {
                let shown = parts.iter().map(|part| Ok(self.evaluate(part, scope)?.shown()));
                shown.collect::<Outcome<Vec<_>>>()?.join(" ").into()
            }
            Expr::Convert(conversion, inner) => match (conversion, self.evaluate(inner, scope)?) {
                (Conversion::ToFloat, value) => (value.int() as f64).into(),
                (Conversion::ToOptional, value) => Some(value).into(),
                (Conversion::ToOptionalFloat, value) => value.present().map(|value| value.int() as f64).into(),
                (Conversion::Narrowed, value) => value.present().expect("a narrowed variable has a value"),
            },
            Expr::Builtin(builtin, _, operands) => {
                let operands = self.each(operands, scope)?;
                (builtin.run)(self, &operands)?
            }
            Expr::Call(callee, _, arguments) => self.call(callee, arguments, scope)?,
            Expr::BoundMethod(object, name) => {
                Value::Function(name.clone(), Some(self.evaluate(object, scope)?.into()))
            }
            Expr::Lambda(lambda) => Value::Closure(Rc::clone(lambda), scope.clone()),
            Expr::And(a, b) => (self.evaluate(a, scope)?.bool() && self.evaluate(b, scope)?.bool()).into(),
            Expr::Or(a, b) => (self.evaluate(a, scope)?.bool() || self.evaluate(b, scope)?.bool()).into(),
            Expr::Coalesce(a, b) => self.evaluate(a, scope)?.present().map_or_else(|| self.evaluate(b, scope), Ok)?,
            Expr::Is(value, class) => self.evaluate(value, scope).map(|value| self.is(&value, class))?.into(),
            Expr::As(value, class) => match self.evaluate(value, scope)? {
                value if !self.is(&value, class) => Value::NONE,
                optional @ Value::Optional(_) => optional,
                object => Some(object).into(),
            },
            Expr::If(conditions, then, otherwise) => match self.hold(conditions, scope)? {
                Some(inner) => self.block(then, inner)?,
                None => self.block(otherwise, scope.clone())?,
            },
            Expr::Match(subject, arms) => self.evaluate(subject, scope).and_then(|it| self.choose(&it, arms, scope))?,
            Expr::Do(block) => self.block(block, scope.clone())?,
            Expr::Return(None) => return Err(Leave::Return(Value::UNIT)),
            Expr::Return(Some(value)) => return Err(Leave::Return(self.evaluate(value, scope)?)),
            Expr::Break => return Err(Leave::Break),
            Expr::Continue => return Err(Leave::Continue),
            Expr::Assign(target, how, value) => self.assign(target, *how, value, scope)?,
            Expr::While(conditions, body) => until_break(|| {
                loop {
                    let inner = self.hold(conditions, scope)?.ok_or(Leave::Break)?;
                    self.pass(body, inner)?;
                }
            })?,
            Expr::For(pattern, walk, body) => self.for_each(pattern, walk, body, scope)?,
            Expr::Let { .. } | Expr::Defer(_) => unreachable!("only a block holds these"),
            Expr::Verbatim(..) | Expr::Braces(_) => return Err(Leave::GiveUp),
        })
    }

    fn each(&mut self, exprs: &[Expr], scope: &Scope) -> Outcome<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(expr, scope)).collect()
    }

    pub(super) fn block(&mut self, block: &[Expr], mut scope: Scope) -> Outcome {
        let mut deferred = Vec::new();
        let outcome = block.iter().try_fold(Value::UNIT, |_, statement| {
            match statement {
                Expr::Let { pattern, value, .. } => {
                    let value = self.evaluate(value, &scope)?;
                    self.fits(pattern, &value, &mut scope);
                }
                Expr::Defer(block) => deferred.push((block, scope.clone())),
                other => return self.evaluate(other, &scope),
            }
            Ok(Value::UNIT)
        });
        if !matches!(outcome, Err(Leave::Fault | Leave::GiveUp)) {
            deferred.into_iter().rev().try_for_each(|(block, scope)| self.block(block, scope).map(drop))?;
        }
        outcome
    }

    /// The scope with the conditions' variables, if they all hold.
    fn hold(&mut self, conditions: &[Condition], scope: &Scope) -> Outcome<Option<Scope>> {
        let mut inner = scope.clone();
        for (name, expr) in conditions {
            match (name, self.evaluate(expr, &inner)?) {
                (Some(name), Value::Optional(Some(value))) => inner.declare(name, *value),
                (None, Value::Bool(true)) => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(inner))
    }

    fn is(&self, value: &Value, class: &str) -> bool {
        value.type_name().is_some_and(|own| self.program.is_subtype(&own, class))
    }

    fn choose(&mut self, subject: &Value, arms: &[Arm], scope: &Scope) -> Outcome {
        for Arm { pattern, guard, body } in arms {
            let mut inner = scope.clone();
            if self.fits(pattern, subject, &mut inner)
                && guard.as_ref().map_or(Ok(true), |guard| self.evaluate(guard, &inner).map(|holds| holds.bool()))?
            {
                return self.block(body, inner);
            }
        }
        unreachable!("a match covers every value")
    }

    fn fits(&self, pattern: &Pattern, value: &Value, scope: &mut Scope) -> bool {
        match pattern {
            Pattern::Anything => true,
            Pattern::Instance(_, class) if !self.is(value, class) => false,
            Pattern::Bind(name) | Pattern::Instance(name, _) => {
                scope.declare(name, value.clone());
                true
            }
            Pattern::Equal(literal) => literal == value,
            Pattern::Range(from, to) => (*from..=*to).contains(&value.int()),
            Pattern::Present(inner) => value.present().is_some_and(|value| self.fits(inner, &value, scope)),
            Pattern::Tuple(parts) => parts.iter().zip(value.parts()).all(|(part, value)| self.fits(part, value, scope)),
            Pattern::Variant(name, parts) => {
                let Value::Record(record) = value else { return false };
                record.variant.as_ref().is_some_and(|variant| variant.1 == *name)
                    && parts.iter().zip(&record.fields).all(|(part, field)| self.fits(part, &field.1, scope))
            }
            Pattern::Either(a, b) => self.fits(a, value, scope) || self.fits(b, value, scope),
        }
    }

    fn pass(&mut self, body: &[Expr], scope: Scope) -> Outcome<()> {
        self.spend(1)?;
        match self.block(body, scope) {
            Err(Leave::Continue) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// Visits the items of a collection as they are by then, and faults once it has gained or lost any.
    pub(super) fn walk(&mut self, over: &Value, mut visit: impl FnMut(&mut Self, Value) -> Outcome<()>) -> Outcome<()> {
        let collection = over.collection();
        let (version, length) = (collection.version.get(), collection.items.borrow().len());
        (0..length).try_for_each(|position| {
            let item = collection.items.borrow()[position].clone();
            visit(self, item)?;
            if collection.version.get() == version { Ok(()) } else { Err(Leave::Fault) }
        })
    }

    fn for_each(&mut self, pattern: &Pattern, walk: &Walk, body: &[Expr], scope: &Scope) -> Outcome {
        let items = match walk {
            Walk::Items(items) | Walk::Enumerated(items) => match self.evaluate(items, scope)? {
                text @ Value::Text(_) => characters(&text).into(),
                collection => collection,
            },
            Walk::Range { from, to, inclusive, reversed, step } => {
                let from = i128::from(self.evaluate(from, scope)?.int());
                let end = i128::from(self.evaluate(to, scope)?.int()) + i128::from(*inclusive);
                self.spend((end - from).clamp(0, STEPS as i128 + 1) as usize)?;
                let mut numbers: Vec<_> = (from..end).step_by(*step).map(|number| Value::Int(number as i64)).collect();
                if *reversed {
                    numbers.reverse();
                }
                numbers.into()
            }
        };
        let mut position = -1;
        until_break(|| {
            self.walk(&items, |run, item| {
                position += 1;
                let is_numbered = matches!(walk, Walk::Enumerated(_));
                let item = if is_numbered { Value::Tuple(vec![Value::Int(position), item]) } else { item };
                let mut inner = scope.clone();
                run.fits(pattern, &item, &mut inner);
                run.pass(body, inner)
            })
        })
    }
}

fn until_break(run: impl FnOnce() -> Outcome<()>) -> Outcome {
    match run() {
        Ok(()) | Err(Leave::Break) => Ok(Value::UNIT),
        Err(other) => Err(other),
    }
}
