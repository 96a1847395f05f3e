//! The operators and library functions that programs are made of. A row is all that the generator, the printer and
//! the evaluator know of one: its source, its signature, and its meaning.

use std::sync::LazyLock;

use super::evaluate::{Evaluator, Leave, Outcome};
use super::types::{Bound, Type, Vector, signature};
use super::value::{Collection, Value};

pub struct Builtin {
    /// `$0` stands for the first operand, and `$T` for the type arguments.
    pub source: &'static str,
    pub signature: &'static str,
    pub generics: Vec<Bound>,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub run: fn(&mut Evaluator, &[Value]) -> Outcome,
}

impl Builtin {
    /// The built-in with this source, whose first operand may be a `first`.
    pub fn find(source: &str, first: &Type) -> &'static Self {
        let takes =
            |row: &Self| row.parameters.first().is_none_or(|own| own.bind(first, &mut vec![None; row.generics.len()]));
        BUILTINS.iter().find(|row| row.source == source && takes(row)).expect("there is such a built-in")
    }

    /// The operator, if this is `$0 OPERATOR $1`.
    pub fn infix(&self) -> Option<&'static str> {
        self.source.strip_prefix("$0 ")?.strip_suffix(" $1")
    }
}

macro_rules! builtins {
    ($run:ident; $($source:literal $signature:literal |$($operand:ident),*| $meaning:expr;)*) => {
        pub static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| vec![$({
            fn run($run: &mut Evaluator, operands: &[Value]) -> Outcome {
                let [$($operand),*] = operands else { panic!("`{}` got the wrong number of operands", $source) };
                let result = Value::from($meaning);
                $run.spend(result.size()).map(|()| result)
            }
            let (generics, parameters, result) = signature($signature);
            Builtin { source: $source, signature: $signature, generics, parameters, result, run }
        }),*]);
    };
}

builtins! { run;
    "$0 + $1" "(int, int) -> int" |a, b| add(a, b)?;
    "$0 - $1" "(int, int) -> int" |a, b| subtract(a, b)?;
    "$0 * $1" "(int, int) -> int" |a, b| multiply(a, b)?;
    "$0 / $1" "(int, int) -> int" |a, b| divide(a, b)?;
    "$0 % $1" "(int, int) -> int" |a, b| a.int().wrapping_rem(nonzero(b)?);
    "$0 & $1" "(int, int) -> int" |a, b| a.int() & b.int();
    "$0 | $1" "(int, int) -> int" |a, b| a.int() | b.int();
    "$0 ^ $1" "(int, int) -> int" |a, b| a.int() ^ b.int();
    "$0 << $1" "(int, int) -> int" |a, b| a.int() << b.int().rem_euclid(64);
    "$0 >> $1" "(int, int) -> int" |a, b| a.int() >> b.int().rem_euclid(64);
    "-$0" "(int) -> int" |a| a.int().wrapping_neg();
    "~$0" "(int) -> int" |a| !a.int();
    "abs($0)" "(int) -> int" |a| a.int().wrapping_abs();
    "sign($0)" "(int) -> int" |a| a.int().signum();
    "min($0, $1)" "(int, int) -> int" |a, b| a.int().min(b.int());
    "max($0, $1)" "(int, int) -> int" |a, b| a.int().max(b.int());
    "mod($0, $1)" "(int, int) -> int" |a, b| modulo(a.int().into(), nonzero(b)?.into());
    "int($0)" "(float) -> int" |a| a.float() as i64;
    "$0.count_ones()" "(int) -> int" |a| i64::from(a.int().count_ones());
    "$0.shift_right_unsigned($1)" "(int, int) -> int" |a, b| (a.int() as u64 >> b.int().rem_euclid(64)) as i64;

    "$0 + $1" "(float, float) -> float" |a, b| add(a, b)?;
    "$0 - $1" "(float, float) -> float" |a, b| subtract(a, b)?;
    "$0 * $1" "(float, float) -> float" |a, b| multiply(a, b)?;
    "$0 / $1" "(float, float) -> float" |a, b| divide(a, b)?;
    "$0 % $1" "(float, float) -> float" |a, b| a.float() % b.float();
    "$0 * $1" "(float, int) -> float" |a, b| a.float() * b.int() as f64;
    "$0 - $1" "(int, float) -> float" |a, b| a.int() as f64 - b.float();
    "-$0" "(float) -> float" |a| -a.float();
    "float($0)" "(int) -> float" |a| a.int() as f64;
    "abs($0)" "(float) -> float" |a| a.float().abs();
    "sqrt($0)" "(float) -> float" |a| a.float().sqrt();
    "floor($0)" "(float) -> float" |a| a.float().floor();
    "ceil($0)" "(float) -> float" |a| a.float().ceil();
    "trunc($0)" "(float) -> float" |a| a.float().trunc();
    "round($0)" "(float) -> float" |a| a.float().round();
    "min($0, $1)" "(float, float) -> float" |a, b| ordered(a.float(), b.float())[0];
    "max($0, $1)" "(float, float) -> float" |a, b| ordered(a.float(), b.float())[1];

    "$0 ^ $1" "(bool, bool) -> bool" |a, b| a != b;
    "$0 | $1" "(bool, bool) -> bool" |a, b| a.bool() | b.bool();
    "$0 & $1" "(bool, bool) -> bool" |a, b| a.bool() & b.bool();
    "!$0" "(bool) -> bool" |a| !a.bool();
    "$0 == $1" "(int, int) -> bool" |a, b| a == b;
    "$0 != $1" "(int, int) -> bool" |a, b| a != b;
    "$0 < $1" "(int, int) -> bool" |a, b| a < b;
    "$0 <= $1" "(int, int) -> bool" |a, b| a <= b;
    "$0 > $1" "(int, int) -> bool" |a, b| a > b;
    "$0 >= $1" "(int, int) -> bool" |a, b| a >= b;
    "$0 == $1" "(float, float) -> bool" |a, b| a == b;
    "$0 != $1" "(float, float) -> bool" |a, b| a != b;
    "$0 < $1" "(float, float) -> bool" |a, b| a < b;
    "$0 >= $1" "(float, float) -> bool" |a, b| a >= b;
    "$0 == $1" "(E, E) -> bool" |a, b| a == b;
    "$0 != $1" "(E, E) -> bool" |a, b| a != b;
    "$0 < $1" "(O, O) -> bool" |a, b| a < b;
    "$0 >= $1" "(O, O) -> bool" |a, b| a >= b;
    "$0 in $1..$2" "(int, int, int) -> bool" |n, from, to| (from.int()..to.int()).contains(&n.int());
    "is_nan($0)" "(float) -> bool" |a| a.float().is_nan();

    "vec2($0, $1)" "(float, float) -> vec2" |x, y| vector(&[x, y]);
    "vec3($0, $1, $2)" "(float, float, float) -> vec3" |x, y, z| vector(&[x, y, z]);
    "vec4($0, $1, $2, $3)" "(float, float, float, float) -> vec4" |x, y, z, w| vector(&[x, y, z, w]);
    "ivec2($0, $1)" "(int, int) -> ivec2" |x, y| vector(&[x, y]);
    "ivec3($0, $1, $2)" "(int, int, int) -> ivec3" |x, y, z| vector(&[x, y, z]);
    "$0 + $1" "(V, V) -> V" |a, b| lanewise(a, b, add)?;
    "$0 - $1" "(V, V) -> V" |a, b| lanewise(a, b, subtract)?;
    "$0 * $1" "(V, V) -> V" |a, b| lanewise(a, b, multiply)?;
    "$0 / $1" "(V, V) -> V" |a, b| lanewise(a, b, divide)?;
    "$0 * $1" "(V, float) -> V" |a, b| lanewise(a, b, multiply)?;
    "$0 / $1" "(V, float) -> V" |a, b| lanewise(a, b, divide)?;
    "-$0" "(V) -> V" |a| lanewise(a, &Value::Float(-1.0), multiply)?;
    "$0.dot($1)" "(V, V) -> float" |a, b| dot(a, b)?;
    "$0.length()" "(V) -> float" |a| f64::from((dot(a, a)?.float() as f32).sqrt());
    "$0 + $1" "(W, W) -> W" |a, b| lanewise(a, b, add)?;
    "$0 - $1" "(W, W) -> W" |a, b| lanewise(a, b, subtract)?;
    "$0 * $1" "(W, W) -> W" |a, b| lanewise(a, b, multiply)?;
    "$0 * $1" "(W, int) -> W" |a, b| lanewise(a, b, multiply)?;
    "$0 / $1" "(W, int) -> W" |a, b| lanewise(a, b, divide)?;

    "$0 + $1" "(string, string) -> string" |a, b| [a.text(), b.text()].concat();
    "$0.replace(\"a\", $1)" "(string, string) -> string" |text, new| text.text().replace('a', new.text());
    "$0.len()" "(string) -> int" |text| text.text().chars().count();
    "$0.upper()" "(string) -> string" |text| text.text().to_uppercase();
    "$0.trim()" "(string) -> string" |text| text.text().trim();
    "$0.chars()" "(string) -> List<string>" |text| characters(text);
    "$0.to_int()" "(string) -> int?" |text| text.text().parse::<i64>().ok();
    "$0.starts_with($1)" "(string, string) -> bool" |text, part| text.text().starts_with(part.text());
    "$0 in $1" "(string, string) -> bool" |part, text| text.text().contains(part.text());
    "$0.join($1)" "(List<S>, string) -> string" |list, gap| {
        list.items().iter().map(Value::shown).collect::<Vec<_>>().join(gap.text())
    };

    "List<$T>()" "() -> List<T>" | | Vec::new();
    "List.filled(3, $0)" "(T) -> List<T>" |item| vec![item.clone(); 3];
    "$0 + $1" "(List<T>, List<T>) -> List<T>" |a, b| [a.items(), b.items()].concat();
    "$0.len()" "(List<T>) -> int" |list| list.items().len();
    "$0.get($1)" "(List<T>, int) -> T?" |list, i| index(list, i).ok().map(|i| list.items()[i].clone());
    "$0.last()" "(List<T>) -> T?" |list| list.items().pop();
    "$0.pop()" "(List<T>) -> T?" |list| list.collection().change(Vec::pop);
    "$0.copy()" "(List<T>) -> List<T>" |list| list.items();
    "$0.push($1)" "(List<T>, T) -> ()" |list, item| list.collection().change(|all| all.push(item.clone()));
    "$0.insert(0, $1)" "(List<T>, T) -> ()" |list, item| list.collection().change(|all| all.insert(0, item.clone()));
    "$0.reverse()" "(List<T>) -> ()" |list| list.collection().change(|all| all.reverse());
    "$0.sort()" "(List<O>) -> ()" |list| list.collection().change(|all| all.sort_by(|a, b| a.partial_cmp(b).unwrap()));
    "$0.index_of($1)" "(List<E>, E) -> int?" |list, item| list.position(item);
    "$0.extend($1)" "(List<T>, List<T>) -> ()" |list, more| {
        let more = more.items();
        list.collection().change(|all| all.extend(more))
    };
    "$0.map($1)" "(List<T>, fn(T) -> U) -> List<U>" |list, f| {
        let mut results = Vec::new();
        run.walk(list, |run, item| run.apply(f, vec![item]).map(|result| results.push(result)))?;
        results
    };
    "$0.filter($1)" "(List<T>, fn(T) -> bool) -> List<T>" |list, keep| {
        let mut kept = Vec::new();
        run.walk(list, |run, item| run.apply(keep, vec![item.clone()]).map(|yes| kept.extend(yes.bool().then_some(item))))?;
        kept
    };
    "$0.fold($1, $2)" "(List<T>, U, fn(U, T) -> U) -> U" |list, start, f| {
        let mut total = start.clone();
        run.walk(list, |run, item| run.apply(f, vec![total.clone(), item]).map(|next| total = next))?;
        total
    };

    "Map<$T>()" "() -> Map<K, T>" | | Value::Map(Collection::new(Vec::new()));
    "$0.len()" "(Map<K, T>) -> int" |map| map.items().len();
    "$0 in $1" "(K, Map<K, T>) -> bool" |key, map| map.position(key).is_some();
    "$0.get($1)" "(Map<K, T>, K) -> T?" |map, key| map.position(key).map(|at| map.items()[at].parts()[1].clone());
    "$0.remove($1)" "(Map<K, T>, K) -> T?" |map, key| take(map, key).map(|entry| entry.parts()[1].clone());
    "$0.values()" "(Map<K, T>) -> List<T>" |map| map.items().iter().map(|pair| pair.parts()[1].clone()).collect::<Vec<_>>();
    "$0.clear()" "(Map<K, T>) -> ()" |map| map.collection().change(Vec::clear);
    "Set.of($0)" "(List<K>) -> Set<K>" |list| {
        let set = Value::Set(Collection::new(Vec::new()));
        list.items().iter().for_each(|item| _ = add_member(&set, item));
        set
    };
    "$0.len()" "(Set<K>) -> int" |set| set.items().len();
    "$0.contains($1)" "(Set<K>, K) -> bool" |set, item| set.position(item).is_some();
    "$0.add($1)" "(Set<K>, K) -> bool" |set, item| add_member(set, item);
    "$0.remove($1)" "(Set<K>, K) -> bool" |set, item| take(set, item).is_some();
    "$0.to_list()" "(Set<K>) -> List<K>" |set| set.items();

    "print($0)" "(S) -> ()" |value| run.print(value)?;
}

// The generator uses these only where it asks for them.
pub static WAIT: Builtin = special("wait_frames(1)", |_, _| Ok(Value::UNIT));
pub static FAULT: Builtin = special("fault(\"stop\")", |_, _| Err(Leave::Fault));
/// These two keep a number from the optimiser, which would otherwise leave little for the back ends to compute.
pub static HIDDEN_INT: Builtin = special("($0 + random_int(0, 0))", |_, operands| Ok(operands[0].clone()));
pub static HIDDEN_FLOAT: Builtin = special("($0 * time_scale())", |_, operands| Ok(operands[0].clone()));
pub static IS_PRESENT: Builtin = special("$0 != none", |_, operands| Ok(operands[0].present().is_some().into()));
// These would make too many programs fault, with operands at random.
pub static CHARACTER_AT: Builtin = special("$0[$1]", |_, operands| Ok(character(operands)?.to_string().into()));
pub static CODE_AT: Builtin = special("$0.code_at($1)", |_, operands| Ok((character(operands)? as usize).into()));
pub static CLEAR: Builtin = special("$0.clear()", |_, operands| {
    operands[0].collection().change(Vec::clear);
    Ok(Value::UNIT)
});
pub static SWAP_REMOVE: Builtin = special("$0.swap_remove($1)", |_, operands| {
    index(&operands[0], &operands[1]).map(|at| operands[0].collection().change(|all| all.swap_remove(at)))
});

const fn special(source: &'static str, run: fn(&mut Evaluator, &[Value]) -> Outcome) -> Builtin {
    Builtin { source, signature: "", generics: Vec::new(), parameters: Vec::new(), result: Type::UNIT, run }
}

macro_rules! arithmetic {
    ($($name:ident: $wrapping:ident $operator:tt,)*) => {$(
        fn $name(a: &Value, b: &Value) -> Outcome {
            Ok(if let Value::Int(a) = a { a.$wrapping(b.int()).into() } else { (a.float() $operator b.float()).into() })
        }
    )*};
}

arithmetic!(add: wrapping_add +, subtract: wrapping_sub -, multiply: wrapping_mul *,);

fn divide(a: &Value, b: &Value) -> Outcome {
    Ok(if let Value::Int(a) = a { a.wrapping_div(nonzero(b)?).into() } else { (a.float() / b.float()).into() })
}

fn nonzero(divisor: &Value) -> Outcome<i64> {
    Some(divisor.int()).filter(|&divisor| divisor != 0).ok_or(Leave::Fault)
}

fn modulo(a: i128, b: i128) -> i64 {
    ((a % b + b) % b) as i64
}

/// The smaller and the larger.
fn ordered(a: f64, b: f64) -> [f64; 2] {
    match a.total_cmp(&b) {
        _ if a.is_nan() || b.is_nan() => [f64::NAN; 2],
        order if order.is_le() => [a, b],
        _ => [b, a],
    }
}

fn vector(lanes: &[&Value]) -> Value {
    let kind = Vector { lanes: lanes.len(), of_ints: matches!(lanes[0], Value::Int(_)) };
    Value::Vector(kind, lanes.iter().map(|lane| lane.narrowed()).collect())
}

/// A double has more than twice the bits of a lane, so working in doubles and rounding gives the 32-bit result.
fn lanewise(a: &Value, b: &Value, operation: fn(&Value, &Value) -> Outcome) -> Outcome {
    let other = |lane: usize| if let Value::Vector(_, lanes) = b { lanes[lane].clone() } else { b.narrowed() };
    let lanes = a.parts().iter().enumerate().map(|(lane, own)| operation(own, &other(lane)));
    Ok(vector(&lanes.collect::<Outcome<Vec<_>>>()?.iter().collect::<Vec<_>>()))
}

fn dot(a: &Value, b: &Value) -> Outcome {
    let products = lanewise(a, b, multiply)?;
    products.parts()[1..].iter().try_fold(products.parts()[0].clone(), |sum, next| Ok(add(&sum, next)?.narrowed()))
}

pub fn characters(text: &Value) -> Vec<Value> {
    text.text().chars().map(|character| character.to_string().into()).collect()
}

/// The character of the first operand at the position that the second gives.
fn character(operands: &[Value]) -> Outcome<char> {
    usize::try_from(operands[1].int()).ok().and_then(|at| operands[0].text().chars().nth(at)).ok_or(Leave::Fault)
}

pub fn index(list: &Value, index: &Value) -> Outcome<usize> {
    let length = list.collection().items.borrow().len();
    usize::try_from(index.int()).ok().filter(|&index| index < length).ok_or(Leave::Fault)
}

fn take(collection: &Value, key: &Value) -> Option<Value> {
    collection.position(key).map(|position| collection.collection().change(|all| all.remove(position)))
}

fn add_member(set: &Value, item: &Value) -> bool {
    set.position(item).is_none().then(|| set.collection().change(|all| all.push(item.clone()))).is_some()
}
