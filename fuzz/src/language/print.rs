//! Writes a generated program as source.

use super::evaluate::Prediction;
use super::tree::*;
use super::types::{Bound, Type, angled, listed};
use super::value::Value;

/// Stands between statements until the text is laid out, since a string's braces must hold no line end.
const BREAK: &str = "\u{1}";

/// The source of `program`, with the comments by which a script test expects `prediction`.
pub fn source(program: &Program, prediction: Option<&Prediction>) -> String {
    let globals = program
        .globals
        .iter()
        .map(|global| format!("{} {}: {} = {}", global.keyword, global.name, global.ty, expr(&global.value)));
    let acts = program.acts.iter().enumerate().map(|(position, act)| {
        let faults = prediction.is_some_and(|prediction| prediction.faults[position]);
        format!("(bg {{ {act}() }}).join(){}", if faults { "    // fault:" } else { "" })
    });
    let declarations = (program.types.iter().map(|ty| declaration(program, ty)))
        .chain(globals)
        .chain(program.functions.iter().map(function))
        .chain(program.world.iter().map(expr))
        .chain([format!("task main() {}", braces(acts))]);
    let mut text = declarations.collect::<Vec<_>>().join("\n\n").replace(BREAK, "\n") + "\n";
    for line in prediction.iter().flat_map(|prediction| prediction.printed.lines()) {
        text.extend(["// out: ", line, "\n"]);
    }
    text
}

fn braces(lines: impl IntoIterator<Item = String>) -> String {
    let inner: String = lines.into_iter().flat_map(|line| [BREAK.to_owned(), line]).collect();
    if inner.is_empty() {
        "{}".to_owned()
    } else {
        format!("{{{}{BREAK}}}", inner.replace(BREAK, &format!("{BREAK}    ")))
    }
}

fn block(statements: &[Expr]) -> String {
    match &statements.iter().map(expr).collect::<Vec<_>>()[..] {
        [only] if only.len() < 40 && !only.contains(BREAK) => format!("{{ {only} }}"),
        lines => braces(lines.to_vec()),
    }
}

fn on_one_line(text: &str) -> String {
    text.split(BREAK).map(str::trim_start).fold(String::new(), |joined, line| {
        let is_open = joined.is_empty() || joined.ends_with(['{', ',']) || line.starts_with('}');
        joined + if is_open { " " } else { "; " } + line
    })[1..]
        .to_owned()
}

fn generics(bounds: &[Bound]) -> String {
    let parameter = |(index, bound): (usize, &Bound)| match bound {
        Bound::Eq | Bound::Ord | Bound::Hash => format!("T{index}: {bound:?}"),
        Bound::Interface(name) => format!("T{index}: {name}"),
        _ => format!("T{index}"),
    };
    angled(&bounds.iter().enumerate().map(parameter).collect::<Vec<_>>())
}

fn slot(Slot { name, ty, default, .. }: &Slot) -> String {
    format!("{name}: {ty}{}", default.as_ref().map_or(String::new(), |value| format!(" = {}", expr(value))))
}

fn declaration(program: &Program, ty: &Declaration) -> String {
    let keyword = ["struct", "class", "interface", "enum"][ty.kind as usize];
    let bases = listed(ty.base.iter().chain(&ty.interface));
    let inherited = ty.base.as_ref().map_or(0, |base| program.declaration(base).fields.len());
    let fields = ty.fields[inherited..].iter().map(|field| format!("{} {}", binder(field.mutable), slot(field)));
    let variants = ty.variants.iter().map(|(name, fields)| applied(name, fields.iter().map(slot)));
    let init = ty.init.iter().map(|body| format!("init {}", block(body)));
    let members = braces(fields.chain(variants).chain(init).chain(ty.methods.iter().map(function)));
    let colon = if bases.is_empty() { "" } else { " : " };
    format!("{keyword} {}{}{colon}{bases} {members}", ty.name, generics(&ty.generics))
}

fn function(Function { keywords, name, generics: bounds, parameters, result, body }: &Function) -> String {
    let result = if *result == Type::UNIT { String::new() } else { format!(" -> {result}") };
    let body = body.as_ref().map_or(String::new(), |body| format!(" {}", block(body)));
    format!("{keywords} {name}{}({}){result}{body}", generics(bounds), listed(parameters.iter().map(slot)))
}

fn binder(mutable: bool) -> &'static str {
    if mutable { "var" } else { "let" }
}

/// `name`, with `parts` in brackets if there are any.
fn applied(name: &str, parts: impl Iterator<Item = String>) -> String {
    let parts = listed(parts);
    if parts.is_empty() { name.to_owned() } else { format!("{name}({parts})") }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Float(value) if value.is_nan() => "NAN".to_owned(),
        Value::Float(value) if value.is_infinite() => value.to_string().to_uppercase(),
        other => other.to_string(),
    }
}

/// An expression that can stand next to any operator.
fn operand(inner: &Expr) -> String {
    let is_closed = match inner {
        Expr::Convert(_, inner) => return operand(inner),
        Expr::Literal(value) => !literal(value).starts_with('-'),
        Expr::Builtin(builtin, ..) => builtin.source.ends_with(')') || builtin.infix() == Some("<"),
        Expr::Lambda(lambda) => lambda.parameters.is_empty(),
        Expr::Name(_) | Expr::Member(_) | Expr::Project(..) | Expr::Call(..) | Expr::BoundMethod(..) => true,
        Expr::Tuple(_) | Expr::List(_) | Expr::Map(_) | Expr::Interpolation(_) | Expr::Braces(_) => true,
        _ => false,
    };
    if is_closed { expr(inner) } else { format!("({})", expr(inner)) }
}

/// Puts `operands` into `source`, in parentheses unless they are whole arguments or values.
fn fill(source: &str, operands: &[Expr]) -> String {
    let mut pieces = source.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (inner, rest) = (&operands[usize::from(piece.as_bytes()[0] - b'0')], &piece[1..]);
        let is_whole = !text.is_empty() && rest.starts_with([',', ')']) || text.ends_with(" = ") && rest.is_empty();
        text + &if is_whole { expr(inner) } else { operand(inner) } + rest
    })
}

fn conditions(conditions: &[Condition]) -> String {
    let condition = |(name, value): &Condition| match (name, value) {
        (Some(name), _) => format!("let {name} = {}", operand(value)),
        (None, Expr::Builtin(..)) => expr(value),
        (None, _) => operand(value),
    };
    conditions.iter().map(condition).collect::<Vec<_>>().join(" && ")
}

pub fn expr(whole: &Expr) -> String {
    let all = |parts: &[Expr]| listed(parts.iter().map(expr));
    match whole {
        Expr::Literal(value) => literal(value),
        Expr::Name(name) | Expr::Member(name) => name.clone(),
        Expr::Project(whole, step) => {
            operand(whole)
                + &match step {
                    Step::Field(name) => format!(".{name}"),
                    Step::Part(position) => format!(".{position}"),
                    Step::Lane(lane) => format!(".{}", &"xyzw"[*lane..=*lane]),
                    Step::Index(index) => format!("[{}]", expr(index)),
                    Step::Force => "!".to_owned(),
                }
        }
        Expr::FieldIfPresent(whole, field, _) => format!("{}?.{field}", operand(whole)),
        Expr::BoundMethod(object, method) => format!("{}.{method}", operand(object)),
        Expr::Tuple(parts) => format!("({})", all(parts)),
        Expr::List(items) => format!("[{}]", all(items)),
        Expr::Map(entries) if entries.is_empty() => "[:]".to_owned(),
        Expr::Map(entries) => format!("[{}]", listed(entries.chunks(2).map(|entry| fill("$0: $1", entry)))),
        Expr::Interpolation(parts) => {
            let holes: Vec<_> = parts.iter().map(|part| format!("{{{}}}", on_one_line(&operand(part)))).collect();
            format!("\"{}\"", holes.join(" "))
        }
        Expr::Convert(_, inner) => expr(inner),
        // `f(a < b, c > (d))` would read as a generic call.
        Expr::Builtin(builtin, _, operands) if builtin.infix() == Some("<") => {
            format!("({})", fill("$0 < $1", operands))
        }
        Expr::Builtin(builtin, types, operands) => fill(&builtin.source.replace("$T", &listed(types)), operands),
        Expr::Call(callee, types, arguments) => call(callee, &angled(types), arguments),
        Expr::Lambda(lambda) => {
            let parameters = lambda.parameters.iter().map(|(name, ty)| format!("{name}{}", annotation(ty)));
            let text = format!("|{}| {}", listed(parameters), block(&lambda.body));
            // At the start of a line, `||` would continue the line before.
            if lambda.parameters.is_empty() { format!("({text})") } else { text }
        }
        Expr::And(a, b) => format!("{} && {}", operand(a), operand(b)),
        Expr::Or(a, b) => format!("{} || {}", operand(a), operand(b)),
        Expr::Coalesce(a, b) => format!("{} ?? {}", operand(a), operand(b)),
        Expr::Is(value, class) => format!("{} is {class}", operand(value)),
        Expr::As(value, class) => format!("{} as {class}", operand(value)),
        Expr::If(tests, then, otherwise) if otherwise.is_empty() => format!("if {} {}", conditions(tests), block(then)),
        Expr::If(tests, then, otherwise) => {
            format!("if {} {} else {}", conditions(tests), block(then), block(otherwise))
        }
        Expr::Match(subject, arms) => format!("match {} {}", operand(subject), braces(arms.iter().map(arm))),
        Expr::Do(body) => format!("do {}", block(body)),
        Expr::Return(None) => "return".to_owned(),
        Expr::Return(Some(value)) => format!("return {}", expr(value)),
        Expr::Break => "break".to_owned(),
        Expr::Continue => "continue".to_owned(),
        Expr::Let { mutable, pattern: names, ty, value } => {
            format!("{} {}{} = {}", binder(*mutable), pattern(names), annotation(ty), expr(value))
        }
        Expr::Assign(place, how, value) => {
            let operator = match how {
                Assignment::Plain => "",
                Assignment::IfNone => "??",
                Assignment::Update(builtin) => builtin.infix().unwrap_or_default(),
            };
            format!("{} {operator}= {}", expr(place), expr(value))
        }
        Expr::While(tests, body) => format!("while {} {}", conditions(tests), block(body)),
        Expr::For(names, over, body) => format!("for {} in {} {}", pattern(names), walk(over), block(body)),
        Expr::Defer(body) => format!("defer {}", block(body)),
        Expr::Verbatim(source, operands) => fill(&source.replace('\n', BREAK), operands),
        Expr::Braces(body) => braces(body.iter().map(expr)),
    }
}

fn annotation(ty: &Option<Type>) -> String {
    ty.as_ref().map_or(String::new(), |ty| format!(": {ty}"))
}

fn call(callee: &Callee, types: &str, arguments: &[Argument]) -> String {
    let argument =
        |(name, value): &Argument| name.as_ref().map_or(String::new(), |name| format!("{name}: ")) + &expr(value);
    let from = |first: usize| listed(arguments[first..].iter().map(argument));
    match callee {
        Callee::Function(name) | Callee::Construct(name) => format!("{name}{types}({})", from(0)),
        Callee::Method(name) | Callee::Mutation(name) => format!("{}.{name}({})", operand(&arguments[0].1), from(1)),
        Callee::With => format!("{}.with({})", operand(&arguments[0].1), from(1)),
        Callee::Value => format!("{}({})", operand(&arguments[0].1), from(1)),
        Callee::Super(_, name) => format!("super.{name}({})", from(0)),
        Callee::Variant(_, name, true) => applied(name, arguments.iter().map(argument)),
        Callee::Variant(ty, name, false) => applied(&format!("{ty}{types}.{name}"), arguments.iter().map(argument)),
    }
}

fn walk(over: &Walk) -> String {
    match over {
        Walk::Items(items) => operand(items),
        Walk::Enumerated(list) => format!("{}.enumerate()", operand(list)),
        Walk::Range { from, to, inclusive, reversed, step } => {
            let range = format!("{}..{}{}", operand(from), if *inclusive { "=" } else { "" }, operand(to));
            let stepped = if *step > 1 { format!(".step({step})") } else { String::new() };
            let methods = stepped + if *reversed { ".rev()" } else { "" };
            if methods.is_empty() { range } else { format!("({range}){methods}") }
        }
    }
}

fn arm(Arm { pattern: shape, guard, body }: &Arm) -> String {
    let guard = guard.as_ref().map_or(String::new(), |guard| format!(" if {}", operand(guard)));
    format!("{}{guard} => {},", pattern(shape), block(body))
}

fn pattern(whole: &Pattern) -> String {
    match whole {
        Pattern::Anything => "_".to_owned(),
        Pattern::Bind(name) => name.clone(),
        Pattern::Equal(value) => literal(value),
        Pattern::Range(from, to) => format!("{from}..={to}"),
        Pattern::Present(inner) => pattern(inner),
        Pattern::Tuple(parts) => format!("({})", listed(parts.iter().map(pattern))),
        Pattern::Variant(name, parts) => applied(name, parts.iter().map(pattern)),
        Pattern::Instance(name, class) => format!("{name}: {class}"),
        Pattern::Either(a, b) => format!("{} | {}", pattern(a), pattern(b)),
    }
}
