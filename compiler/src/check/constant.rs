//! Evaluates checked expressions at compile time, with the arithmetic that the back ends use.

use std::cmp::Ordering;
use std::rc::Rc;

use gambol_bytecode::arithmetic::{self, LaneOp, Word};
use rustc_hash::FxHashMap;

use super::Analysis;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{
    BinaryOp, Body, BodyId, Call, Callee, Comparison, Conversion, ExprId, ExprKind, FieldId, FieldValue,
    Implementation, Input, LocalId, PatternId, PatternKind, TypeDefKind, TypeKind, UnaryOp, Value,
};
use crate::limits::MAX_CONSTANT_SIZE;
use crate::source::Span;
use crate::stack::with_room;

/// Why an expression has no value at compile time.
pub(super) enum Failure {
    /// A mistake in it has been reported.
    Reported,
    /// The part at this place is something that cannot be computed, which the words describe.
    NotConstant(Span, &'static str),
    TooLarge,
}

type Outcome<T = Value> = Result<T, Failure>;

/// How deeply defaults may build structs with further defaults.
const MAX_DEFAULT_DEPTH: usize = 256;

struct Evaluator<'a> {
    analysis: &'a Analysis,
    body: &'a Body,
    locals: FxHashMap<LocalId, Value>,
    /// What is left of [`MAX_CONSTANT_SIZE`], which bounds the work and the result alike.
    budget: usize,
    depth: usize,
}

impl Analysis {
    pub(super) fn evaluate(&self, body: &Body, expr: ExprId) -> Outcome {
        Evaluator { analysis: self, body, locals: FxHashMap::default(), budget: MAX_CONSTANT_SIZE, depth: 0 }
            .value(expr)
    }

    /// The value of a body that has to be constant. A failure is reported.
    pub(super) fn required_constant(&self, body: &Body) -> Option<Value> {
        let whole = body[body.root].span;
        let error = match self.evaluate(body, body.root) {
            Ok(value) => return Some(value),
            Err(Failure::Reported) => return None,
            Err(Failure::TooLarge) => {
                Diagnostic::new(Code::ConstantTooLarge, whole, "this constant is too large to compute")
            }
            Err(Failure::NotConstant(span, what)) => {
                let message = format!("a constant is computed at compile time, so it cannot {what}");
                let error =
                    Diagnostic::new(Code::NotConstant, if whole.contains(span) { span } else { whole }, message)
                        .with_help("a top-level `let` can hold any value, and is computed when the world starts");
                if whole.contains(span) { error } else { error.with_related(span, "this default does") }
            }
        };
        self.resolution.report(error);
        None
    }
}

impl Evaluator<'_> {
    fn spend(&mut self, amount: usize) -> Outcome<()> {
        self.budget = self.budget.checked_sub(amount).ok_or(Failure::TooLarge)?;
        Ok(())
    }

    /// Pays for a copy of a value, so that no constant doubles its way past the limit.
    fn pay_for(&mut self, value: &Value) -> Outcome {
        match value {
            Value::Text(text) => self.spend(text.len())?,
            Value::Some(inner) => _ = with_room(|| self.pay_for(inner))?,
            Value::Parts(parts) | Value::Variant(_, parts) => {
                self.spend(parts.len())?;
                parts.iter().try_for_each(|part| with_room(|| self.pay_for(part)).map(drop))?;
            }
            _ => {}
        }
        Ok(value.clone())
    }

    fn value(&mut self, id: ExprId) -> Outcome {
        self.spend(1)?;
        with_room(|| self.compute(id))
    }

    fn holds(&mut self, condition: ExprId) -> Outcome<bool> {
        Ok(self.value(condition)? == Value::Bool(true))
    }

    fn parts(&mut self, id: ExprId) -> Outcome<Rc<[Value]>> {
        if let Value::Parts(parts) = self.value(id)? { Ok(parts) } else { Err(Failure::Reported) }
    }

    fn compute(&mut self, id: ExprId) -> Outcome {
        let (program, expr) = (self.analysis.program(), &self.body[id]);
        let refuse = |what| Failure::NotConstant(expr.span, what);
        Ok(match &expr.kind {
            _ if program.types.has_error(expr.ty) => return Err(Failure::Reported),
            ExprKind::Error => return Err(Failure::Reported),
            ExprKind::Constant(value) => self.pay_for(value)?,
            ExprKind::Local(local) => {
                self.pay_for(&self.locals.get(local).cloned().ok_or(refuse("read a variable"))?)?
            }
            ExprKind::Global(_) => return Err(refuse("read a global")),
            ExprKind::Field(whole, field) => self.parts(*whole)?[program[*field].position as usize].clone(),
            ExprKind::Part(whole, position) => self.parts(*whole)?[*position as usize].clone(),
            ExprKind::Convert(conversion, operand) => {
                convert(*conversion, self.value(*operand)?, &program.types.kind(expr.ty))
                    .ok_or(refuse("use `!` on `none`"))?
            }
            ExprKind::Unary(op, operand) => unary(*op, &self.value(*operand)?).ok_or(Failure::Reported)?,
            ExprKind::Binary(op, left, right) => {
                binary(*op, &self.value(*left)?, &self.value(*right)?).ok_or(refuse("divide by zero"))?
            }
            ExprKind::Compare(comparison, left, right) => {
                Value::Bool(compare(*comparison, &self.value(*left)?, &self.value(*right)?))
            }
            ExprKind::And(left, right) => Value::Bool(self.holds(*left)? && self.holds(*right)?),
            ExprKind::Or(left, right) => Value::Bool(self.holds(*left)? || self.holds(*right)?),
            ExprKind::Matches(subject, pattern) => {
                let subject = self.value(*subject)?;
                Value::Bool(self.fits(subject, *pattern).ok_or(refuse("use this kind of pattern"))?)
            }
            ExprKind::If(condition, then, Some(otherwise)) => {
                let taken = if self.holds(*condition)? { then } else { otherwise };
                self.value(*taken)?
            }
            ExprKind::Block(statements, Some(value)) if statements.is_empty() => self.value(*value)?,
            ExprKind::Interpolate(parts) => {
                let printed =
                    parts.iter().map(|&part| print(&self.value(part)?).ok_or(refuse("print a value like this")));
                Value::Text(printed.collect::<Outcome<String>>()?.into())
            }
            ExprKind::Tuple(items) => Value::Parts(items.iter().map(|&item| self.value(item)).collect::<Outcome<_>>()?),
            ExprKind::Construct(_) if program.named_kind(expr.ty) == Some(TypeDefKind::Class) => {
                return Err(refuse("build an object"));
            }
            ExprKind::Construct(given) => {
                Value::Parts(self.build(&program[program.named(expr.ty).ok_or(Failure::Reported)?].fields, given)?)
            }
            ExprKind::Variant(position, given) => {
                let variants = &program[program.named(expr.ty).ok_or(Failure::Reported)?].variants;
                Value::Variant(*position, self.build(&variants[*position as usize].fields, given)?)
            }
            ExprKind::With(original, replaced) => {
                let mut parts = self.parts(*original)?.to_vec();
                for given in replaced {
                    parts[program[given.field].position as usize] = self.value(given.value)?;
                }
                Value::Parts(parts.into())
            }
            ExprKind::Call(call) => self.call(call, expr.span)?,
            ExprKind::List(_) | ExprKind::Map(_) => return Err(refuse("hold a collection")),
            ExprKind::Lambda(_) => return Err(refuse("hold a function")),
            _ => return Err(refuse("use more than literals, operators, constants and construction")),
        })
    }

    /// Tries the patterns that `??` and conversions turn into.
    fn fits(&mut self, value: Value, pattern: PatternId) -> Option<bool> {
        Some(match (&self.body[pattern].kind, value) {
            (PatternKind::Any, _) => true,
            (PatternKind::Bind(local), value) => {
                self.locals.insert(*local, value);
                true
            }
            (PatternKind::None, value) => value == Value::None,
            (PatternKind::Some(inner), Value::Some(value)) => self.fits(Value::clone(&value), *inner)?,
            (PatternKind::Some(_), _) => false,
            _ => return None,
        })
    }

    fn build(&mut self, fields: &[FieldId], given: &[FieldValue]) -> Outcome<Rc<[Value]>> {
        let program = self.analysis.program();
        let mut known = FxHashMap::default();
        for given in given {
            known.insert(Input::Field(given.field), self.value(given.value)?);
        }
        self.complete(known, fields.iter().map(|&field| (Input::Field(field), program[field].default)))
    }

    /// The values of `slots`, each of which is `known` or has a default that may read earlier ones.
    fn complete(
        &mut self,
        mut known: FxHashMap<Input, Value>,
        slots: impl Iterator<Item = (Input, Option<BodyId>)>,
    ) -> Outcome<Rc<[Value]>> {
        let mut values = Vec::new();
        for (slot, default) in slots {
            if !known.contains_key(&slot) {
                known.insert(slot, self.default(default.ok_or(Failure::Reported)?, &known)?);
            }
            values.push(known[&slot].clone());
        }
        Ok(values.into())
    }

    fn default(&mut self, id: BodyId, known: &FxHashMap<Input, Value>) -> Outcome {
        let circular = Failure::NotConstant(self.analysis.program()[id].span, "use a default that depends on itself");
        let body = self.analysis.try_body(id).filter(|_| self.depth < MAX_DEFAULT_DEPTH).ok_or(circular)?;
        let locals =
            body.inputs.iter().filter_map(|(input, local)| Some((*local, known.get(input)?.clone()))).collect();
        let mut inner = Evaluator { analysis: self.analysis, body, locals, budget: self.budget, depth: self.depth + 1 };
        let value = inner.value(body.root);
        self.budget = inner.budget;
        value
    }

    /// The calls that count as construction: of a vector, and `int(x)` and `float(n)`.
    fn call(&mut self, call: &Call, span: Span) -> Outcome {
        let refusal = Failure::NotConstant(span, "call a function");
        let Callee::Function(instance) = &call.callee else { return Err(refusal) };
        let function = &self.analysis.program()[instance.function];
        let Implementation::Intrinsic(intrinsic) = &function.implementation else { return Err(refusal) };
        let mut known = FxHashMap::default();
        for argument in &call.arguments {
            known.insert(Input::Parameter(argument.parameter), self.value(argument.value)?);
        }
        let slots = (0..)
            .zip(&function.parameters)
            .map(|(position, parameter)| (Input::Parameter(position), parameter.default));
        Ok(match (intrinsic.as_str(), &self.complete(known, slots)?[..]) {
            ("make_vector", lanes) => Value::Parts(lanes.iter().map(to_lane).collect()),
            ("to_int", [Value::Float(number)]) => Value::Int(apply(arithmetic::UnaryOp::FloatToInt, *number)),
            ("to_float", [Value::Int(number)]) => Value::Float(int_to_float(*number)),
            ("to_int" | "to_float", [same]) => same.clone(),
            _ => return Err(refusal),
        })
    }
}

fn apply<A: Word, R: Word>(op: arithmetic::UnaryOp, operand: A) -> R {
    R::from_word(op.apply(operand.to_word()))
}

pub(super) fn int_to_float(number: i64) -> f64 {
    apply(arithmetic::UnaryOp::IntToFloat, number)
}

/// A number as a vector's lane holds it.
pub(super) fn to_lane(number: &Value) -> Value {
    match *number {
        Value::Float(number) => Value::Float(apply(arithmetic::UnaryOp::RoundToLane, number)),
        Value::Int(number) => {
            let kind = gambol_bytecode::VectorKind::IVec2;
            Value::Int(i64::from_word(arithmetic::widen_lane(kind, arithmetic::narrow_to_lane(kind, number.to_word()))))
        }
        ref other => other.clone(),
    }
}

fn convert(conversion: Conversion, value: Value, to: &TypeKind) -> Option<Value> {
    Some(match (conversion, value, to) {
        (Conversion::FromInt, Value::Int(number), TypeKind::Float) => Value::Float(int_to_float(number)),
        (Conversion::Wrap, value, _) => Value::Some(Rc::new(value)),
        (Conversion::Unwrap, Value::Some(inner), _) => Value::clone(&inner),
        (Conversion::Splat, number, TypeKind::Vector(kind)) => {
            Value::Parts(vec![to_lane(&number); kind.lanes().len()].into())
        }
        _ => return None,
    })
}

pub(super) fn unary(op: UnaryOp, operand: &Value) -> Option<Value> {
    use arithmetic::UnaryOp::{NegateFloat, NegateInt, Not, NotInt};
    Some(match (op, operand) {
        (UnaryOp::Not, Value::Bool(truth)) => Value::Bool(apply(Not, *truth)),
        (UnaryOp::Complement, Value::Int(number)) => Value::Int(apply(NotInt, *number)),
        (UnaryOp::Negate, Value::Int(number)) => Value::Int(apply(NegateInt, *number)),
        (UnaryOp::Negate, Value::Float(number)) => Value::Float(apply(NegateFloat, *number)),
        (UnaryOp::Negate, Value::Parts(lanes)) => {
            Value::Parts(lanes.iter().map(|lane| Some(to_lane(&unary(op, lane)?))).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// `None` for a division by zero.
fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    use arithmetic::BinaryOp as Op;
    let (on_ints, on_floats) = match op {
        BinaryOp::Add => (Op::AddInt, Some(Op::AddFloat)),
        BinaryOp::Subtract => (Op::SubInt, Some(Op::SubFloat)),
        BinaryOp::Multiply => (Op::MulInt, Some(Op::MulFloat)),
        BinaryOp::Divide => (Op::DivInt, Some(Op::DivFloat)),
        BinaryOp::Remainder => (Op::RemInt, Some(Op::RemFloat)),
        BinaryOp::BitAnd => (Op::AndInt, None),
        BinaryOp::BitOr => (Op::OrInt, None),
        BinaryOp::BitXor => (Op::XorInt, None),
        BinaryOp::ShiftLeft => (Op::ShiftLeft, None),
        BinaryOp::ShiftRight => (Op::ShiftRight, None),
    };
    Some(match (left, right) {
        (Value::Int(a), Value::Int(b)) => Value::Int(Word::from_word(on_ints.apply(a.to_word(), b.to_word())?)),
        (Value::Bool(a), Value::Bool(b)) => Value::Bool(Word::from_word(on_ints.apply(a.to_word(), b.to_word())?)),
        (Value::Float(a), Value::Float(b)) => {
            Value::Float(Word::from_word(on_floats?.apply(a.to_word(), b.to_word())?))
        }
        (Value::Text(a), Value::Text(b)) => Value::Text(format!("{a}{b}").into()),
        (Value::Parts(a), Value::Parts(b)) => {
            Value::Parts(a.iter().zip(b.iter()).map(|(a, b)| on_lanes(op, a, b)).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn on_lanes(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let (Value::Float(a), Value::Float(b)) = (left, right) else { return Some(to_lane(&binary(op, left, right)?)) };
    let op = match op {
        BinaryOp::Add => LaneOp::Add,
        BinaryOp::Subtract => LaneOp::Sub,
        BinaryOp::Multiply => LaneOp::Mul,
        _ => LaneOp::Div,
    };
    let kind = gambol_bytecode::VectorKind::Vec4;
    let [a, b] = [a, b].map(|number| [arithmetic::narrow_to_lane(kind, number.to_word()); 4]);
    Some(Value::Float(Word::from_word(arithmetic::widen_lane(kind, op.apply_to_floats(a, b)[0]))))
}

pub(super) fn compare(comparison: Comparison, left: &Value, right: &Value) -> bool {
    match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => order(left, right).is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => order(left, right).is_some_and(Ordering::is_le),
        Comparison::Greater => order(left, right).is_some_and(Ordering::is_gt),
        Comparison::GreaterOrEqual => order(left, right).is_some_and(Ordering::is_ge),
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => a.partial_cmp(b),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => a.partial_cmp(b),
        (Value::Variant(a, _), Value::Variant(b, _)) => a.partial_cmp(b),
        (Value::Parts(a), Value::Parts(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| with_room(|| order(a, b)));
            orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
        }
        _ => None,
    }
}

fn print(value: &Value) -> Option<String> {
    match value {
        Value::Bool(truth) => Some(truth.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Float(number) => Some(format!("{number:?}")),
        Value::Text(text) => Some(text.to_string()),
        _ => None,
    }
}
